// Package family searches the correlations between concepts for sets that share their neurons.
//
// If a family has w neurons, of which each responds to concept c with probability θ(c), it adds
// w·Π θ(c) to the intersection of any distinct concepts, and so a block to the correlations.
// Blocks may overlap. The search whitens the leading components, cuts an average-linkage tree
// at its most stable clusters, and lets each cluster take in the concepts that are like it.
package family

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies/internal/lattice"
)

const (
	// A concept joins a family if its mean correlation with the members is at least half of their own,
	// which is where a block of constant height fits best in least squares. It leaves below a quarter.
	joins, leaves = 0.5, 0.25
	twins         = 0.8  // the Jaccard index from which two families are one
	unexplained   = 0.75 // the share of its correlations that a family of the second pass must have outside those of the first
)

// Matrix is symmetric, and stored by rows.
type Matrix struct {
	N      int
	Values []float64
}

func (m Matrix) row(i int) []float64 { return m.Values[i*m.N:][:m.N] }

// Search returns candidate families, the most compact first. It does not test them. The correlations
// have ones on the diagonal, and noise is the sampling variance of a row's entries, summed.
//
// A tree holds each concept once, so a second pass looks for the families that cross those of the first.
func Search(correlations Matrix, noise float64) (families [][]int) {
	if correlations.N < 3 {
		return nil
	}
	m := whitened(correlations, noise)
	m.centre()
	left := Matrix{m.N, slices.Clone(m.Values)}
	for pass := range 2 {
		var found [][]int
		for _, cluster := range stableClusters(left) {
			if set := m.settle(cluster); len(set) >= 2 && (pass == 0 || left.within(set) > unexplained*m.within(set)) {
				found = append(found, set)
			}
		}
		strength := func(set []int) float64 { return m.within(set) * float64(len(set)) }
		slices.SortStableFunc(found, func(a, b []int) int { return cmp.Compare(strength(b), strength(a)) })
		for _, set := range found {
			if !slices.ContainsFunc(families, func(known []int) bool { return jaccard(known, set) >= twins }) {
				families = append(families, set)
				left.erase(set)
			}
		}
	}
	return families
}

// centre makes the diagonal 0, and so the mean of the other entries.
func (m Matrix) centre() {
	floats.AddConst(-(floats.Sum(m.Values)-float64(m.N))/float64(m.N*(m.N-1)), m.Values)
	for i := range m.N {
		m.row(i)[i] = 0
	}
}

// within is the mean entry between the members of a set.
func (m Matrix) within(set []int) (mean float64) {
	for _, a := range set {
		for _, b := range set {
			mean += m.row(a)[b]
		}
	}
	return mean / float64(len(set)*(len(set)-1))
}

func (m Matrix) erase(set []int) {
	for _, a := range set {
		for _, b := range set {
			m.row(a)[b] = 0
		}
	}
}

// settle adds and drops one concept at a time, the clearest case first, until none joins or leaves.
func (m Matrix) settle(set []int) []int {
	sums := make([]float64, m.N)
	for _, c := range set {
		floats.Add(sums, m.row(c))
	}
	for range m.N {
		k, own := float64(len(set)), 0.0
		for _, c := range set {
			own += sums[c] / (k * (k - 1))
		}
		if !(own > 0) {
			return nil
		}
		best, most, sign := -1, 0.0, 0.0
		for c, sum := range sums {
			margin, step := sum/k-joins*own, 1.0
			if _, member := slices.BinarySearch(set, c); member {
				margin, step = leaves*own-sum/(k-1), -1
			}
			if margin > most {
				best, most, sign = c, margin, step
			}
		}
		if best < 0 {
			break
		}
		set = lattice.Toggle(set, best)
		floats.AddScaled(sums, sign, m.row(best))
	}
	return set
}

func jaccard(a, b []int) float64 {
	common := lattice.NewPattern(a).Overlap(lattice.NewPattern(b))
	return float64(common) / float64(len(a)+len(b)-common)
}
