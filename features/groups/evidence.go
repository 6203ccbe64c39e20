package groups

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/features/population"
)

// Origins returns where each of a pool's neurons was first recorded.
func Origins(p *pool.Pool, neurons *pool.Neurons) []Origin {
	all := make([]Origin, len(neurons.All))
	for u, n := range neurons.Of {
		if r := p.Recordings[p.Units[u].Recording]; all[n].Recording == "" {
			all[n] = Origin{Subject: r.Subject, Recording: r.Name, Area: neurons.All[n].Area}
		}
	}
	return all
}

// NewEvidence takes the sizes from the model's posterior, but not the intersections: a prior
// that knows nothing of the groups would pull them together. With h = 1 for a hit, and f the
// chance of a hit for an ignored concept, (h₁ − f)(h₂ − f) averages 0 unless a neuron responds to both.
// Its sum is divided by what it averages if the neuron does.
func NewEvidence(m *population.Model) Evidence {
	e := Evidence{Concepts: m.Pool.Concepts, Origins: Origins(m.Pool, m.Neurons)}
	hits := make([]assemblies.Set, len(m.All))
	var tests, allHits float64
	for n, neuron := range m.All {
		e.Seen, e.Called = append(e.Seen, neuron.Seen), append(e.Called, len(neuron.Called) > 0)
		for i, z := range neuron.Z {
			if z > pool.CallZ {
				hits[n] = append(hits[n], neuron.Seen[i])
			}
		}
		tests, allHits = tests+float64(len(neuron.Z)), allHits+float64(len(hits[n]))
	}
	responses := make([][]assemblies.Set, len(m.All))
	var rates, scales, divisors []float64
	for draw := range population.Draws {
		var members, found, pairs, foundPairs float64
		for n, set := range m.Responses(draw) {
			k, h := float64(len(set)), float64(len(set.Common(hits[n])))
			responses[n], members, found, pairs, foundPairs = append(responses[n], set), members+k, found+h, pairs+k*(k-1), foundPairs+h*(h-1)
		}
		// Each rate starts from one made-up observation, so that a small study's is not 0.
		f, one := (allHits-found+1)/(tests-members+1000), (found+1)/(members+1)
		scale := max((foundPairs+one*one)/(pairs+1)-2*f*one+f*f, f)
		rates, scales, divisors = append(rates, f), append(scales, scale), append(divisors, math.Log(scale*(members+1)))
	}
	f, scale := stat.Mean(rates, nil), stat.Mean(scales, nil)
	e.MissError, e.FalseCallError = stat.StdDev(divisors, nil), 2*math.Sqrt(stat.Variance(rates, nil)+f/max(tests, 1))/math.Sqrt(scale)
	place := make([]int, len(e.Concepts))
	e.Expected = func(neurons []int) []float64 {
		seen := e.Seen[neurons[0]]
		k := len(seen)
		for i, c := range seen {
			place[c] = i
		}
		both := make([]float64, k*k)
		for _, n := range neurons {
			for _, a := range hits[n] {
				for _, b := range hits[n] {
					both[place[a]*k+place[b]]++
				}
			}
		}
		for i := range k {
			for j := range i {
				net := both[i*k+j] - f*(both[i*k+i]+both[j*k+j]) + f*f*float64(len(neurons))
				both[i*k+j], both[j*k+i] = net/scale, net/scale
			}
		}
		for i := range k {
			both[i*k+i] = 0
		}
		for _, n := range neurons {
			for _, set := range responses[n] {
				for _, c := range set {
					both[place[c]*(k+1)] += 1.0 / population.Draws
				}
			}
		}
		return both
	}
	return e
}
