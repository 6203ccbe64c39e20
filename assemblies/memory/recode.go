package memory

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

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
		for range outputs {
			r.weights[i] = append(r.weights[i], random.NormFloat64())
		}
		floats.Add(sums, r.weights[i])
	}
	for _, row := range r.weights {
		floats.AddScaled(row, -1/float64(inputs), sums)
	}
	return r
}

// Recode returns the binary pattern of the outputs that an input excites most.
func (r *Recoder) Recode(input Pattern) Pattern {
	h := make([]float64, len(r.weights[0]))
	for at, neuron := range input.Neurons {
		floats.AddScaled(h, input.rate(at), r.weights[neuron])
	}
	return compete(h, r.winners, false)
}
