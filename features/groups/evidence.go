package groups

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/features/population"
)

// Evidence is what a model of one pool's neurons says of them.
type Evidence struct {
	Pool     string
	Concepts []string
	Neurons  []Neuron

	// With h = 1 for a hit, and f the chance of a hit for an ignored concept, (h₁ − f)(h₂ − f) averages 0
	// unless a neuron responds to both concepts. Scale is what it averages if the neuron does.
	FalseHit, Scale float64

	// The standard errors that the model's rates of missed and of false calls give every overlap: relative, and absolute.
	MissError, FalseCallError float64
}

// Neuron is the evidence on one neuron. Only that on the concepts in Seen counts.
type Neuron struct {
	Origin
	Seen, Hits assemblies.Set
	Responds   map[int]float64 // the probability, by concept
	Called     bool            // it is a concept cell
}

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

// NewEvidence takes the sizes from the model's posterior, but not the intersections:
// a prior that knows nothing of the groups would pull them together.
func NewEvidence(m *population.Model) Evidence {
	e := Evidence{Pool: m.Pool.Name, Concepts: m.Pool.Concepts}
	var tests, hits float64
	for n, origin := range Origins(m.Pool, m.Neurons) {
		own := Neuron{origin, m.All[n].Seen, m.All[n].Hits(), m.Responds[n], len(m.All[n].Called) > 0}
		e.Neurons, tests, hits = append(e.Neurons, own), tests+float64(len(own.Seen)), hits+float64(len(own.Hits))
	}
	var rates, scales, divisors []float64
	for draw := range population.Draws {
		var members, found, pairs, foundPairs float64
		for n, set := range m.Responses(draw) {
			k, h := float64(len(set)), float64(len(set.Common(e.Neurons[n].Hits)))
			members, found, pairs, foundPairs = members+k, found+h, pairs+k*(k-1), foundPairs+h*(h-1)
		}
		// Each rate starts from one made-up observation, so that a small study's is not 0.
		f, one := (hits-found+1)/(tests-members+1000), (found+1)/(members+1)
		scale := max((foundPairs+one*one)/(pairs+1)-2*f*one+f*f, f)
		rates, scales, divisors = append(rates, f), append(scales, scale), append(divisors, math.Log(scale*(members+1)))
	}
	e.FalseHit, e.Scale, e.MissError = stat.Mean(rates, nil), stat.Mean(scales, nil), stat.StdDev(divisors, nil)
	e.FalseCallError = 2 * math.Sqrt(stat.Variance(rates, nil)+e.FalseHit/max(tests, 1)) / math.Sqrt(e.Scale)
	return e
}

// overlaps takes neurons that saw the same concepts. Given the places of two of those, its
// result estimates how many of the neurons respond to both, and the mean of how many respond to each.
func (e Evidence) overlaps(neurons []int) func(i, j int) (shared, size float64) {
	seen, f := e.Neurons[neurons[0]].Seen, e.FalseHit
	k := len(seen)
	hits, sizes := make([]float64, k*k), make([]float64, k)
	for _, n := range neurons {
		own := e.Neurons[n].Hits.Common(seen)
		for _, a := range own {
			for _, b := range own {
				hits[place(seen, a)*k+place(seen, b)]++
			}
		}
		for c, probability := range e.Neurons[n].Responds {
			if i, found := slices.BinarySearch(seen, c); found {
				sizes[i] += probability
			}
		}
	}
	return func(i, j int) (shared, size float64) {
		return (hits[i*k+j] - f*(hits[i*k+i]+hits[j*k+j]) + f*f*float64(len(neurons))) / e.Scale, (sizes[i] + sizes[j]) / 2
	}
}
