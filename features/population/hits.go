package population

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/internal/seq"
)

type byStrength = pool.ByStrength

// hitZ is the z-score under which a test counts only as a miss.
const hitZ = 1.5

// hit is a test that reached hitZ.
type hit struct {
	neuron, concept int32
	z               float64
	ratio           *byStrength // of the likelihoods if the neuron responds and if it does not
}

// hits is the neurons' evidence, and its likelihood under the background alone.
// A group is the neurons that saw one of Shown.
type hits struct {
	*pool.Neurons
	ratios              *pool.Likelihood
	byNeuron, byConcept [][]hit
	groupsOf            [][]int // by concept

	rates [][]float64 // by step and concept, the background's probability of a response
	// The likelihoods of a neuron, up to a factor that keeps them finite:
	background [][]byStrength // by step and neuron
	silent     []float64
}

// newHits takes each neuron's probability of being all-or-none. Only such a one can do without a background, as a
// region's neurons do.
func newHits(x *pool.Neurons, allOrNone []float64) *hits {
	h := &hits{
		Neurons: x, ratios: pool.NewLikelihood(hitZ, nullShare(x)),
		byNeuron: make([][]hit, len(x.All)), byConcept: make([][]hit, x.Concepts),
		groupsOf: seq.Invert(x.Concepts, x.Shown, func(shown assemblies.Set) []int { return shown }),
	}
	for n, neuron := range x.All {
		for i, z := range neuron.Z {
			if c := neuron.Seen[i]; z >= hitZ {
				one := hit{int32(n), int32(c), z, h.ratios.Ratio(z)}
				h.byNeuron[n], h.byConcept[c] = append(h.byNeuron[n], one), append(h.byConcept[c], one)
			}
		}
	}
	h.setRates()
	h.setBackground()
	const certain = 3 // faint grading cannot be told from none, so a third is as good as certainty
	for n, probability := range allOrNone {
		floats.Scale(min(1, certain*probability), h.background[0][n][:])
	}
	return h
}

// nullShare estimates how cautious the response test is, from the z-scores just short of a
// hit. Were it taken for exact, the hits of weak members would all be put down to chance.
func nullShare(x *pool.Neurons) float64 {
	const nearZ = hitZ - 0.5
	normal := 1 - distuv.UnitNormal.CDF(nearZ)/distuv.UnitNormal.CDF(hitZ)
	near, misses := 1.0, 1.0
	for _, neuron := range x.All {
		for _, z := range neuron.Z {
			if z < hitZ {
				if misses++; z >= nearZ {
					near++
				}
			}
		}
	}
	// Two standard errors towards exact, so that a small pool supposes no weak members by chance.
	return min(max((near+2*math.Sqrt(near))/misses/normal, 0.75), 1)
}

// reached returns the concepts for which a neuron's z-score is at least so high.
func (h *hits) reached(neuron int, z float64) (set assemblies.Set) {
	for _, one := range h.byNeuron[neuron] {
		if one.z >= z {
			set = append(set, int(one.concept))
		}
	}
	return set
}

// setRates spans from a trace, which is all that a region's neurons have, to most of what a neuron sees.
//
// The rate of single responses favours no concept, so an excess of them is a region. The higher
// ones follow the concepts' popularity, so two concepts are no region merely because both are popular.
func (h *hits) setRates() {
	shown, even := max(h.MeanShown(), 1), slices.Repeat([]float64{1}, h.Concepts)
	add := func(responses float64, popularity []float64) {
		rates := seq.Map(popularity, func(weight float64) float64 { return min(0.98, -math.Expm1(-responses/shown*weight)) })
		h.rates = append(h.rates, rates)
	}
	add(0.001, even)
	add(0.1, even)
	for responses, popularity := 1.0, h.popularity(); responses <= 2.5*shown; responses *= 2.4 {
		add(responses, popularity)
	}
}

// popularity is each concept's weight among the neurons with several clear responses, where a neuron responds
// with probability 1 − exp(−breadth·popularity). Iterative proportional fitting matches both margins.
// Neurons count whatever their class, or the background would imitate any region that is yet to be found.
func (h *hits) popularity() []float64 {
	const prior = 2 // responses, observed and expected
	var broad []int
	var responses, breadths []float64
	got := slices.Repeat([]float64{prior}, h.Concepts)
	for n, neuron := range h.All {
		if pattern := h.reached(n, pool.CallZ); len(pattern) >= 2 {
			broad, responses = append(broad, n), append(responses, float64(len(pattern)))
			breadths = append(breadths, float64(len(pattern))/float64(len(neuron.Seen)))
			for _, c := range pattern {
				got[c]++
			}
		}
	}
	popularity := slices.Repeat([]float64{1}, h.Concepts)
	for range 5 {
		expected := make([]float64, h.Concepts)
		for i, n := range broad {
			sum := 0.0
			for _, c := range h.All[n].Seen {
				p := -math.Expm1(-breadths[i] * popularity[c])
				sum, expected[c] = sum+p, expected[c]+p
			}
			breadths[i] *= responses[i] / sum
		}
		for c := range popularity {
			popularity[c] *= got[c] / (expected[c] + prior*popularity[c])
		}
	}
	return popularity
}

// setBackground works out Π (1 − rate + rate·ratio) over the concepts that each neuron saw.
func (h *hits) setBackground() {
	highest := make([]float64, len(h.All))
	for _, rates := range h.rates {
		logs := make([]byStrength, len(h.All))
		for group, shown := range h.Shown {
			for g, miss := range h.ratios.Miss {
				allMissed := seq.Sum(shown, func(c int) float64 { return math.Log1p(rates[c] * (miss - 1)) })
				for _, n := range h.Members[group] {
					sum, product := allMissed, 1.0
					for _, one := range h.byNeuron[n] {
						r := rates[one.concept]
						if product *= (1 - r + r*one.ratio[g]) / (1 - r + r*miss); product > 1e200 {
							sum, product = sum+math.Log(product), 1
						}
					}
					logs[n][g] = sum + math.Log(product)
					highest[n] = max(highest[n], logs[n][g])
				}
			}
		}
		h.background = append(h.background, logs)
	}
	for n, offset := range highest {
		h.silent = append(h.silent, math.Exp(-offset))
		for _, logs := range h.background {
			for g, x := range logs[n] {
				logs[n][g] = math.Exp(x - offset)
			}
		}
	}
}
