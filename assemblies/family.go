package assemblies

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"neurovenn/assemblies/internal/family"
	"neurovenn/assemblies/internal/lattice"
)

// Family is a set of concepts of which the same neurons each respond to some, and to at
// least one. A region is the case in which every share is 1.
type Family struct {
	Concepts Set
	Shares   []float64 // by place in Concepts: of its neurons, those that respond to the concept
	Size     float64   // in neurons
}

// IsRegion reports whether each of the family's neurons responds to all of its concepts.
func (f Family) IsRegion() bool {
	return !slices.ContainsFunc(f.Shares, func(share float64) bool { return share < 1 })
}

// Correlation is that of two concepts over the neurons, with its sampling variance.
type Correlation struct {
	A, B            int
	Value, Variance float64
}

// MaxSearched limits the concepts among which families are sought. Past it, those with the highest correlations are.
const MaxSearched = 2500

// SearchFamilies returns the sets of concepts that stand out as blocks in their correlations, the most
// compact first. The sets may overlap, and are not tested. A pair that is not given counts as uncorrelated.
func SearchFamilies(concepts int, pairs iter.Seq[Correlation]) (sets []Set) {
	highest := make([]float64, concepts)
	for p := range pairs {
		highest[p.A], highest[p.B] = max(highest[p.A], p.Value), max(highest[p.B], p.Value)
	}
	searched := lattice.Range(concepts)
	slices.SortStableFunc(searched, func(a, b int) int { return cmp.Compare(highest[b], highest[a]) })
	n := min(concepts, MaxSearched)
	slices.Sort(searched[:n])
	m, place, noise := family.Matrix{N: n, Values: make([]float64, n*n)}, make([]int, concepts), 0.0
	for i, c := range searched {
		if place[c] = i; i < n {
			m.Values[i*(n+1)] = 1
		}
	}
	for p := range pairs {
		if a, b := place[p.A], place[p.B]; max(a, b) < n {
			m.Values[a*n+b], m.Values[b*n+a], noise = p.Value, p.Value, noise+2*p.Variance/float64(n)
		}
	}
	for _, set := range family.Search(m, noise) {
		for i := range set {
			set[i] = searched[set[i]]
		}
		sets = append(sets, set)
	}
	return sets
}

// Penalty is the log of the number of sets that could have been proposed in place of one of k among
// n concepts, with a prior on k. It is the log likelihood that the best of them gains by chance.
func Penalty(n, k int) float64 {
	logFactorial := func(n int) float64 { x, _ := math.Lgamma(float64(n + 1)); return x }
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k) + math.Log(float64(k+1))
}

// ProposeFamilies returns the sets of concepts in a table that share more neurons than chance
// explains, largest first. It recovers no diagram, so a cluster of regions comes as one family.
// Only its pairs and triples are used.
func ProposeFamilies(ctx context.Context, t Table, opt Options) (families []Family, err error) {
	if err := cmp.Or(opt.check(), t.check()); err != nil {
		return nil, err
	}
	for _, b := range t.pairs().blocks() {
		families = append(families, b.Family)
	}
	return largestFirst(families), ctx.Err()
}

// withItsFamilies returns a recovery that fits, with the families among its regions. Each region
// counts once in the search, so that a family is many patterns on the same concepts, and never one large region.
func (f fitted) withItsFamilies() Recovery {
	regions, once := make([]lattice.Region, len(f.Diagram)), slices.Clone(f.Diagram)
	for i, r := range f.Diagram {
		regions[i], once[i].Size = lattice.Region{Pattern: lattice.NewPattern(r.Concepts), Size: r.Size}, 1
	}
	var supports [][]int
	for _, b := range once.Intersections(f.table.Concepts, MinOrder).pairs().blocks() {
		supports = append(supports, b.Concepts)
	}
	certain := f.Verdict == Unique || f.Verdict == Fits && 2*len(f.Diagram) <= f.misfit.Live
	found, shared := family.InDiagram(supports, regions, certain)
	for _, one := range found {
		f.Families = append(f.Families, Family{one.Concepts, one.Shares, one.Size})
	}
	f.Families, f.Shared = largestFirst(f.Families), shared
	return f.Recovery
}

func largestFirst(families []Family) []Family {
	slices.SortStableFunc(families, func(a, b Family) int { return cmp.Compare(b.Size, a.Size) })
	return families
}

// sampled reports whether the sizes are estimates from neurons that the table counts.
func (t Table) sampled() bool {
	return slices.ContainsFunc(t.Rows, func(row Intersection) bool { return row.Tested > 0 })
}
