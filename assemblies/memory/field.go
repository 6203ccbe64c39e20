package memory

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
)

// field is the input to a network's neurons, in which one goroutine runs one cue after another.
type field struct {
	synapses
	graded   bool
	k        int            // neurons fire
	input    []float64      // by neuron
	overlaps []float64      // by pattern; zero between uses
	neurons  assemblies.Set // those whose input is worked out, and which compete
	patterns assemblies.Set // those that a state may overlap
	reach    *reach         // nil if all of them always count
	stable   *Pattern       // the last state that an update left as it was, and so need not update again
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
	f.widen(state.Neurons)
	f.clear()
	f.drive(f, state, 1)
}

func (f *field) recall(state Pattern) Pattern {
	for i := 0; i < updates && (f.stable == nil || !state.equal(*f.stable)); i++ {
		f.excite(state)
		next := f.compete()
		if next.equal(state) {
			f.stable = &next
		}
		state = next
	}
	return state
}

// reach confines the field of a fully connected network to the patterns that its states have overlapped, so that
// an update costs what a cue touches. A neuron in none of those is only inhibited, and the less the fewer patterns it is in.
// So if k fire, no such neuron can win but among the 2k quietest: k that do not fire now, and get at least as much.
type reach struct {
	*factored
	quietest          []int          // by rising number of patterns, then by number
	everyNeuron       assemblies.Set // that is in a pattern, or among the quietest
	everyPattern      assemblies.Set
	neurons, patterns bitset.BitSet
	room              int // for more memberships; below 0, the field has everything
}

// reach returns that of a network of which up to k neurons fire, or nil if it is not fully connected.
func (n *Network) reach(k int) *reach {
	stored, whole := n.recurrent.(*factored)
	if !whole {
		return nil
	}
	f := n.field(2 * k)
	floats.ScaleTo(f.input, -1, stored.postSums)
	quietest := f.compete().Neurons
	every := slices.DeleteFunc(f.neurons, func(i int) bool { return stored.postSums[i] == 0 }).Union(quietest)
	slices.SortStableFunc(quietest, func(i, j int) int { return cmp.Compare(stored.postSums[i], stored.postSums[j]) })
	return &reach{factored: stored, quietest: quietest, everyNeuron: every, everyPattern: f.patterns}
}

// restart prepares the field for states like an assembly.
func (f *field) restart(assembly Pattern) {
	f.k, f.stable = len(assembly.Neurons), nil
	if r := f.reach; r != nil {
		r.room = len(r.everyNeuron)
		r.patterns.ClearAll()
		r.neurons.ClearAll()
		r.take(r.quietest[:min(2*f.k, len(r.quietest))])
		f.widen(assembly.Neurons)
	}
}

func (r *reach) take(neurons []int) {
	for _, neuron := range neurons {
		r.neurons.Set(uint(neuron))
	}
}

// confined reports whether the field leaves out any neuron that could fire.
func (f *field) confined() bool { return f.reach != nil && f.reach.room >= 0 }

// widen adds the patterns that hold any of some neurons.
func (f *field) widen(neurons []int) {
	if f.confined() {
		f.include(f.reach.pre, neurons, always)
	}
}

func always(int) bool { return true }

// include adds to a confined field the patterns that an index lists for some neurons, once one is admitted.
func (f *field) include(index [][]membership, neurons []int, admit func(pattern int) bool) {
	r, before := f.reach, f.reach.patterns.Count()
	for i := 0; i < len(neurons) && r.room >= 0; i++ {
		for _, m := range index[neurons[i]] {
			if r.room >= 0 && !r.patterns.Test(uint(m.pattern)) && admit(m.pattern) {
				r.patterns.Set(uint(m.pattern))
				r.take(r.post[m.pattern].Neurons)
				r.room -= len(r.post[m.pattern].Neurons)
			}
		}
	}
	if r.room < 0 {
		f.neurons, f.patterns = r.everyNeuron, r.everyPattern
	} else if r.patterns.Count() > before {
		f.neurons, f.patterns = assemblies.SetOf(&r.neurons), assemblies.SetOf(&r.patterns)
	}
}
