package assemblies

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/internal/seq"
)

// Family is a set of concepts of which the same neurons each respond to some, and to at
// least one. A region is the case in which every probability is 1.
type Family struct {
	Concepts Set
	Shares   []float64 // by place in Concepts: the probability that one of its neurons responds to the concept
	Size     float64   // in neurons
}

// IsRegion reports whether each of the family's neurons responds to all of its concepts.
func (f Family) IsRegion() bool {
	return !slices.ContainsFunc(f.Shares, func(p float64) bool { return p < 1 })
}

// Penalty is the log of the number of sets that could have been proposed in place of one of k among
// n concepts, with a prior on k. It is the log likelihood that the best of them gains by chance.
func Penalty(n, k int) float64 {
	return combin.LogGeneralizedBinomial(float64(n), float64(k)) + math.Log(float64(k+1))
}

func sortFamilies(families []Family) {
	slices.SortStableFunc(families, func(a, b Family) int { return cmp.Compare(b.Size, a.Size) })
}

// breadthCorrelation is the correlation ρ between a neuron's leanings towards the concepts of its family. The
// proportion of them to which neurons respond then has a standard deviation of about 0.2, around a mean of 0.4.
const breadthCorrelation = 0.25

// Sampler returns a function that draws the concepts of one of the family's neurons.
//
// It is a one-factor probit model: a neuron responds to concept c if √ρ·b + √(1−ρ)·e(c) < Φ⁻¹(λ·θ(c)), for standard
// normal b and e. So some neurons are broad and others narrow. One that responds to nothing is drawn
// again, and λ is the chance of not being so, which leaves the probabilities θ as they are given.
// The family must be Valid.
func (f Family) Sampler() func(*rand.Rand) Set {
	const grid, leastLambda = 64, 0.02
	own, common := math.Sqrt(1-breadthCorrelation), math.Sqrt(breadthCorrelation)
	limits, lambda := make([]float64, len(f.Shares)), 1.0
	for range 40 {
		for i, p := range f.Shares {
			limits[i] = distuv.UnitNormal.Quantile(max(lambda, leastLambda) * p)
		}
		lambda = 1
		for point := range grid {
			b, silent := distuv.UnitNormal.Quantile((float64(point)+0.5)/grid), 1.0
			for _, limit := range limits {
				silent *= distuv.UnitNormal.Survival((limit - common*b) / own)
			}
			lambda -= silent / grid
		}
	}
	return func(random *rand.Rand) (set Set) {
		for len(set) == 0 {
			b := random.NormFloat64()
			for i, limit := range limits {
				if common*b+own*random.NormFloat64() < limit {
					set = append(set, f.Concepts[i])
				}
			}
		}
		return set
	}
}

// Valid reports whether the family has a finite size that is not negative, and a probability up
// to 1 for each of its concepts, which are below concepts. These must add up to at least a half,
// as those of neurons that each respond to something add up to at least 1.
func (f Family) Valid(concepts int) bool {
	valid := seq.Filter(f.Shares, func(p float64) bool { return p >= 0 && p <= 1 })
	return f.Concepts.Valid(concepts) && len(f.Shares) == len(f.Concepts) && len(valid) == len(f.Shares) &&
		floats.Sum(valid) >= 0.5 && f.Size >= 0 && f.Size <= math.MaxFloat32
}

// familyPatterns is how many patterns, for each of its concepts, a family's neurons must spread over.
// With fewer, regions describe them as briefly.
const familyPatterns = 2

// withItsFamilies returns a recovery that fits, with the families among its regions.
// Each region counts once in the search, so that a family is many patterns on the same
// concepts, and never one large region. If the table determines the diagram and none
// ties with it, a region that is commoner than its family explains is taken out of it.
func (r Recovery) withItsFamilies(concepts int, determined bool) Recovery {
	patterns := r.Diagram.patterns()
	blocks := diagramOf(patterns, slices.Repeat([]float64{1}, len(patterns))).Intersections(concepts, MinOrder).pairs().blocks()
	within := make([]Set, len(blocks))      // regions, by block
	homes := make([]float64, len(patterns)) // how many blocks hold each region, which is divided equally among them
	for b, block := range blocks {
		for i, p := range patterns {
			if len(p) > 0 && block.Concepts.Contains(p) {
				within[b], homes[i] = append(within[b], i), homes[i]+1
			}
		}
	}
	certain := determined && r.Verdict != Ambiguous
	r.Shared = slices.Repeat([]bool{true}, len(patterns))
	for b, block := range blocks {
		members, needed := within[b], max(len(within[b])/2, familyPatterns*len(block.Concepts))
		for len(members) > needed {
			parts := Diagram(seq.Map(members, func(i int) Region { return Region{patterns[i], r.Diagram[i].Size / homes[i]} }))
			family := parts.asFamily(block.Concepts)
			if worst, ratio := family.commonest(parts); certain && ratio > 2+float64(len(block.Concepts))*math.Ln2 {
				members = slices.Delete(members, worst, worst+1)
				continue
			}
			r.Families = append(r.Families, family)
			for _, i := range members {
				r.Shared[i] = false
			}
			break
		}
	}
	sortFamilies(r.Families)
	return r
}

// asFamily returns the family on some concepts whose neurons are those of d.
func (d Diagram) asFamily(concepts Set) Family {
	f := Family{Size: d.total()}
	for _, c := range concepts {
		if size := seq.Filter(d, func(r Region) bool { return r.Concepts.Has(c) }).total(); size > 0 {
			f.Concepts, f.Shares = append(f.Concepts, c), append(f.Shares, size/f.Size)
		}
	}
	return f
}

// commonest returns the region whose size is least likely under f, with its log likelihood ratio.
// The number of concepts that a neuron responds to is taken as beta-binomial, and which they are goes by their odds.
func (f Family) commonest(regions Diagram) (worst int, ratio float64) {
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
		counts[len(r.Concepts)] += r.Size
	}
	logBreadth := fitBreadth(counts)
	for i, r := range regions {
		expected := f.Size * math.Exp(logBreadth[len(r.Concepts)]) / sums[len(r.Concepts)]
		for _, c := range r.Concepts {
			expected *= odds[c]
		}
		// Any neuron has some pattern, however rare, so the first is no evidence.
		if s := poissonExcess(r.Size-1, expected); s > ratio {
			worst, ratio = i, s
		}
	}
	return worst, ratio
}

// fitBreadth returns the log probabilities of the likeliest beta-binomial distribution for counts of 1, 2, ...
// Only those with one peak are tried, or a region of all the concepts would explain itself.
func fitBreadth(counts []float64) (best []float64) {
	k, shapes := float64(len(counts)-1), floats.LogSpan(make([]float64, 16), 1, 100)
	highest := math.Inf(-1)
	for _, a := range shapes {
		for _, b := range shapes {
			logP := make([]float64, len(counts))
			for j := 1.0; j <= k; j++ {
				logP[int(j)] = mathext.Lbeta(j+a, k-j+b) - mathext.Lbeta(j+1, k-j+1)
			}
			floats.AddConst(-floats.LogSumExp(logP[1:]), logP[1:])
			if fit := floats.Dot(logP, counts); fit > highest {
				best, highest = logP, fit
			}
		}
	}
	return best
}

// poissonExcess is the log likelihood ratio of a Poisson count against a lower mean, or 0 if it is no higher.
func poissonExcess(count, mean float64) float64 {
	if count <= mean {
		return 0
	}
	return count*math.Log(count/mean) - (count - mean)
}
