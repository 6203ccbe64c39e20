package memory

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// field is the input to a network's neurons, in which one goroutine runs one cue after another.
type field struct {
	synapses
	graded   bool
	k        int            // neurons fire
	input    []float64      // by neuron
	overlaps []float64      // by pattern
	neurons  assemblies.Set // those whose input is worked out, and which compete
	patterns assemblies.Set // those that a state may overlap
	reach    *reach         // nil if all of them always count
}

func (n *Network) field(k int) *field {
	return &field{
		synapses: n.recurrent, graded: n.opt.Graded, k: k, neurons: assemblies.All(n.opt.Neurons), patterns: assemblies.All(n.patterns),
		input: make([]float64, n.opt.Neurons), overlaps: make([]float64, n.patterns),
	}
}

func (f *field) clear() {
	for _, neuron := range f.neurons {
		f.input[neuron] = 0
	}
}

// excite sets the input to what a state gives.
func (f *field) excite(state Pattern) {
	if f.confined() {
		f.confine(state)
	} else {
		f.clear()
	}
	f.drive(f, state, 1)
}

func (f *field) recall(state Pattern) Pattern {
	for i, before := 0, state; i == 0 || i < updates && !state.equal(before); i++ {
		f.excite(state)
		before, state = state, f.compete()
	}
	return state
}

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
	p.Neurons = seq.Filter(f.neurons, func(i int) bool { return f.input[i] > threshold })
	p.Rates = seq.Map(p.Neurons, func(i int) float64 { return f.input[i] - threshold })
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
