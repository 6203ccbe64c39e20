package memory

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// Pattern is a state of a network: the neurons that fire, and how fast.
type Pattern struct {
	Neurons []int     // ascending
	Rates   []float64 // parallel to Neurons; nil if all are 1
}

func (p Pattern) rate(i int) float64 {
	if p.Rates == nil {
		return 1
	}
	return p.Rates[i]
}

func (p Pattern) fires() bool { return len(p.Neurons) > 0 }

// sums returns Σr and Σr².
func (p Pattern) sums() (sum, squares float64) {
	for i := range p.Neurons {
		sum, squares = sum+p.rate(i), squares+p.rate(i)*p.rate(i)
	}
	return sum, squares
}

func (p Pattern) equal(q Pattern) bool {
	return slices.Equal(p.Neurons, q.Neurons) && slices.Equal(p.Rates, q.Rates)
}

// Correlation returns Pearson's correlation of two patterns over n neurons, or 0 if either is flat.
func Correlation(p, q Pattern, n int) float64 {
	product := 0.0
	for i, j := 0, 0; i < len(p.Neurons) && j < len(q.Neurons); {
		switch {
		case p.Neurons[i] < q.Neurons[j]:
			i++
		case p.Neurons[i] > q.Neurons[j]:
			j++
		default:
			product, i, j = product+p.rate(i)*q.rate(j), i+1, j+1
		}
	}
	pSum, pSquares := p.sums()
	qSum, qSquares := q.sums()
	return pearson(float64(n), product, pSum, pSquares, qSum, qSquares)
}

func pearson(n, product, xSum, xSquares, ySum, ySquares float64) float64 {
	spread := (n*xSquares - xSum*xSum) * (n*ySquares - ySum*ySum)
	if spread <= 0 {
		return 0
	}
	return (n*product - xSum*ySum) / math.Sqrt(spread)
}

// Binary returns a pattern in which k random neurons of n fire at rate 1.
func Binary(random *rand.Rand, n, k int) Pattern { return Pattern{Neurons: choose(random, n, k)} }

// Graded returns a pattern in which k random neurons of n have the rates 2i/(k+1), for i = 1..k.
func Graded(random *rand.Rand, n, k int) Pattern {
	p := Binary(random, n, k)
	p.Rates = seq.Map(random.Perm(k), func(i int) float64 { return 2 * float64(i+1) / float64(k+1) })
	return p
}

// Part returns a cue that keeps a random fraction of the firing neurons, and at least one.
func (p Pattern) Part(random *rand.Rand, fraction float64) Pattern {
	k := len(p.Neurons)
	kept := choose(random, k, min(k, max(1, portion(k, fraction))))
	cue := Pattern{Neurons: seq.Pick(p.Neurons, kept)}
	if p.Rates != nil {
		cue.Rates = seq.Pick(p.Rates, kept)
	}
	return cue
}

// Moved returns an exemplar of a binary prototype: a random fraction of its ones
// is moved to neurons, of n, that the prototype leaves silent.
func (p Pattern) Moved(random *rand.Rand, n int, fraction float64) Pattern {
	k := len(p.Neurons)
	moved := min(portion(k, fraction), n-k)
	kept, silent := assemblies.Set(seq.Pick(p.Neurons, choose(random, k, k-moved))), assemblies.All(n).Minus(p.Neurons)
	return Pattern{Neurons: kept.Union(seq.Pick(silent, choose(random, n-k, moved)))}
}

func portion(n int, fraction float64) int { return int(math.Round(fraction * float64(n))) }

// choose returns k of 0..n−1, ascending, by Floyd's method.
func choose(random *rand.Rand, n, k int) []int {
	taken := bitset.New(uint(n))
	for last := n - k; last < n; last++ {
		i := random.IntN(last + 1)
		if taken.Test(uint(i)) {
			i = last
		}
		taken.Set(uint(i))
	}
	return assemblies.SetOf(taken)
}

// Recoder expands patterns onto more neurons, of which fewer fire. As in the
// dentate gyrus, that pulls similar patterns apart before they are stored.
type Recoder struct {
	weights [][]float64 // by input, then output
	winners int
}

// NewRecoder joins inputs to outputs by fixed Gaussian weights, which sum to zero on each output.
func NewRecoder(inputs, outputs, winners int, seed uint64) *Recoder {
	random := rand.New(rand.NewPCG(seed, recodingStream))
	r := &Recoder{make([][]float64, inputs), winners}
	sums := make([]float64, outputs)
	for i := range r.weights {
		r.weights[i] = seq.Make(outputs, func(int) float64 { return random.NormFloat64() })
		floats.Add(sums, r.weights[i])
	}
	for _, row := range r.weights {
		floats.AddScaled(row, -1/float64(inputs), sums)
	}
	return r
}

// Recode returns the binary pattern of the outputs that an input excites most.
func (r *Recoder) Recode(input Pattern) Pattern {
	f := field{k: r.winners, input: make([]float64, len(r.weights[0])), neurons: assemblies.All(len(r.weights[0]))}
	for at, neuron := range input.Neurons {
		floats.AddScaled(f.input, input.rate(at), r.weights[neuron])
	}
	return f.compete()
}
