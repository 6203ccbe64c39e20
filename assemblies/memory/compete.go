package memory

import (
	"math"
	"math/rand/v2"

	"neurovenn/assemblies"

	"gonum.org/v1/gonum/floats"
)

// compete is k-winners-take-all: it lets the k neurons with the largest input fire; of equals, the first.
// Graded ones fire by how far they pass the next neuron, scaled so that the rates sum to k.
func (f *field) compete() (p Pattern) {
	k := min(f.k, len(f.neurons))
	if k <= 0 {
		return p
	}
	if f.graded {
		return f.thresholdLinear(k)
	}
	threshold, equals := largest(f.input, f.neurons, k)
	p.Neurons = make([]int, 0, k)
	for _, i := range f.neurons {
		if v := f.input[i]; v > threshold {
			p.Neurons = append(p.Neurons, i)
		} else if v == threshold && equals > 0 {
			p.Neurons, equals = append(p.Neurons, i), equals-1
		}
	}
	return p
}

func (f *field) thresholdLinear(k int) (p Pattern) {
	threshold, _ := largest(f.input, f.neurons, min(k+1, len(f.neurons)))
	for _, i := range f.neurons {
		if f.input[i] > threshold {
			p.Neurons, p.Rates = append(p.Neurons, i), append(p.Rates, f.input[i]-threshold)
		}
	}
	floats.Scale(float64(k)/floats.Sum(p.Rates), p.Rates)
	return p
}

// largest returns the k-th largest of the values at some places, and how many of the k largest are equal to it.
// It keeps up to 2k candidates, and halves them when they are too many, so most values cost one comparison.
func largest(values []float64, places []int, k int) (kth float64, equals int) {
	kth = math.Inf(-1)
	kept := make([]float64, 0, 2*k+32)
	for _, i := range places {
		if values[i] > kth {
			if kept = append(kept, values[i]); len(kept) == cap(kept) {
				kth, kept = partition(kept, k), kept[:k]
			}
		}
	}
	kth = partition(kept, k)
	return kth, floats.Count(func(v float64) bool { return v == kth }, kept[:k])
}

// partition moves the k largest values to the front, and returns the least of them. It is Hoare's selection.
func partition(values []float64, k int) float64 {
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[k-1], low, high
		for i <= j {
			for values[i] > pivot {
				i++
			}
			for values[j] < pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < k-1 {
			low = i
		}
		if k-1 < i {
			high = j
		}
	}
	return values[k-1]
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
	f := field{k: r.winners, input: make([]float64, len(r.weights[0])), neurons: assemblies.All(len(r.weights[0]))}
	for at, neuron := range input.Neurons {
		floats.AddScaled(f.input, input.rate(at), r.weights[neuron])
	}
	return f.compete()
}
