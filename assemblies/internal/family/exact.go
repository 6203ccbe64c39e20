package family

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"neurovenn/assemblies/internal/lattice"
)

// Family is a set of concepts with its neurons, in the table's own units.
type Family struct {
	Concepts []int
	Shares   []float64 // of its neurons, those that respond to each concept
	Size     float64   // the neurons that respond to at least one
}

// Patterns is how many patterns, for each of its concepts, a family's neurons must spread over.
// With fewer, regions describe them as briefly.
const Patterns = 2

// InDiagram finds which of some sets of concepts are families of a diagram that is known, and
// says which regions are shared: those that no family explains. If the diagram is the only one
// for its table, a region that is commoner than its family explains is taken out of it.
func InDiagram(supports [][]int, regions []lattice.Region, certain bool) (families []Family, shared []bool) {
	shared = slices.Repeat([]bool{true}, len(regions))
	within := make([][]int, len(supports)) // regions, by support
	homes := make([]float64, len(regions)) // how many supports hold each region, which share it equally
	for s, support := range supports {
		pattern := lattice.NewPattern(support)
		for i, r := range regions {
			if len(r.Members) > 0 && r.Overlap(pattern) == len(r.Members) {
				within[s], homes[i] = append(within[s], i), homes[i]+1
			}
		}
	}
	for s, support := range supports {
		members, needed := within[s], max(len(within[s])/2, Patterns*len(support))
		for len(members) > needed {
			parts := make([]lattice.Region, len(members))
			for k, i := range members {
				parts[k] = lattice.Region{Pattern: regions[i].Pattern, Size: regions[i].Size / homes[i]}
			}
			f := tally(support, parts)
			if worst, surprise := f.commonest(parts); certain && surprise > 2+float64(len(support))*math.Ln2 {
				members = slices.Delete(members, worst, worst+1)
				continue
			}
			families = append(families, f)
			for _, i := range members {
				shared[i] = false
			}
			break
		}
	}
	return families, shared
}

// tally returns the family whose neurons are those of regions.
func tally(support []int, regions []lattice.Region) Family {
	f := Family{Size: lattice.Mass(regions)}
	for _, c := range support {
		share := 0.0
		for _, r := range regions {
			if r.Has(c) {
				share += r.Size / f.Size
			}
		}
		if share > 0 {
			f.Concepts, f.Shares = append(f.Concepts, c), append(f.Shares, min(share, 1))
		}
	}
	return f
}

// commonest returns the region whose size is the greatest surprise to f. The number of concepts that a
// neuron responds to is taken as beta-binomial, and which they are goes by the odds of their shares.
func (f Family) commonest(regions []lattice.Region) (worst int, surprise float64) {
	k := len(f.Concepts)
	odds, sums, counts := map[int]float64{}, make([]float64, k+1), make([]float64, k+1)
	sums[0] = 1 // of the products of so many odds
	for i, c := range f.Concepts {
		odds[c] = f.Shares[i] / max(1-f.Shares[i], 0.5/(f.Size+1))
		for j := i + 1; j > 0; j-- {
			sums[j] += odds[c] * sums[j-1]
		}
	}
	for _, r := range regions {
		counts[len(r.Members)] += r.Size
	}
	law := breadth(counts)
	for i, r := range regions {
		expected := f.Size * math.Exp(law[len(r.Members)]) / sums[len(r.Members)]
		for _, c := range r.Members {
			expected *= odds[c]
		}
		// Any neuron has some pattern, however rare, so the first is no surprise.
		if s := Surprise(r.Size-1, expected); s > surprise {
			worst, surprise = i, s
		}
	}
	return worst, surprise
}

// breadth returns the log probabilities of the likeliest beta-binomial distribution for counts of 1, 2, ...
// Only those with one peak are tried, or a region of all the concepts would explain itself.
func breadth(counts []float64) (best []float64) {
	k, shapes := float64(len(counts)-1), floats.LogSpan(make([]float64, 16), 1, 100)
	highest := math.Inf(-1)
	for _, a := range shapes {
		for _, b := range shapes {
			law := make([]float64, len(counts))
			for j := 1.0; j <= k; j++ {
				law[int(j)] = mathext.Lbeta(j+a, k-j+b) - mathext.Lbeta(j+1, k-j+1)
			}
			floats.AddConst(-floats.LogSumExp(law[1:]), law[1:])
			if fit := floats.Dot(law, counts); fit > highest {
				best, highest = law, fit
			}
		}
	}
	return best
}

// Surprise is the log likelihood ratio of a Poisson count against a lower mean, or 0 if it is no higher.
func Surprise(count, mean float64) float64 {
	if count <= mean {
		return 0
	}
	return count*math.Log(count/mean) - (count - mean)
}
