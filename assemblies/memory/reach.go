package memory

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// reach confines the field of a fully connected network to the patterns that its states
// have overlapped, so that an update costs what a cue touches. A neuron in none of those is
// only inhibited, and the less the fewer patterns it is in. So if k fire, no such neuron
// can win but among the 2k quietest, of which k do not fire now and get at least as much.
//
// A core, such as that of a realized graph, is neurons that are all in the same large
// set of patterns. They bring none into the field: each excites a neuron once for
// each pattern that the two share, so the quietest are kept for each such number.
type reach struct {
	*factored
	core         bitset.BitSet // the patterns that hold the core, if there is one
	coreSize     float64       // their number
	withCore     []float64     // by neuron: how many of them it is in
	quietest     [][]int       // for each value of withCore: by rising number of patterns, then by number
	everyNeuron  assemblies.Set
	everyPattern assemblies.Set

	neurons, patterns bitset.BitSet // in one field
	beyond            []float64     // by neuron: the core's patterns that hold it and are not in the field
	room              int           // for more memberships; below 0, the field has everything that could fire
	grown             bool          // since the field last listed them
}

// newReach returns the reach for up to k firing neurons, and uses up f, a field of them all.
// The core is the neurons in most patterns, if those are many.
func newReach(s *factored, f *field, k int, mayHaveCore bool) *reach {
	r := &reach{factored: s, withCore: make([]float64, len(f.input)), everyPattern: f.patterns}
	if most := s.pre[floats.MaxIdx(s.preSums)]; mayHaveCore && len(most) > max(len(f.patterns)/4, 16) {
		for _, m := range most {
			r.core.Set(uint(m.pattern))
			s.post[m.pattern].addTo(r.withCore, 1)
		}
		r.coreSize = float64(len(most))
	}
	classes := seq.Invert(int(r.coreSize)+1, r.withCore, func(n float64) []int { return []int{int(n)} })
	floats.ScaleTo(f.input, -1, s.postSums)
	for _, class := range classes {
		if quietest := (&field{k: 2 * k, input: f.input, neurons: class}).compete().Neurons; quietest != nil {
			slices.SortStableFunc(quietest, func(i, j int) int { return cmp.Compare(s.postSums[i], s.postSums[j]) })
			r.quietest = append(r.quietest, quietest)
		}
	}
	r.everyNeuron = slices.DeleteFunc(f.neurons, func(i int) bool { return s.postSums[i] == 0 }).Union(slices.Concat(r.quietest...))
	return r
}

func (r *reach) inCore(neuron int) bool { return r.coreSize > 0 && r.withCore[neuron] == r.coreSize }

func (r *reach) take(neurons []int) {
	for _, neuron := range neurons {
		r.neurons.Set(uint(neuron))
	}
	r.room, r.grown = r.room-len(neurons), true
}

// restart prepares the field for states like an assembly.
func (f *field) restart(assembly Pattern) {
	f.k = len(assembly.Neurons)
	if r := f.reach; r != nil {
		r.room = len(r.everyNeuron)
		r.patterns.ClearAll()
		r.neurons.ClearAll()
		for _, quietest := range r.quietest {
			r.take(quietest[:min(2*f.k, len(quietest))])
		}
		f.include(r.pre, assembly.Neurons, always)
	}
}

// confined reports whether the field leaves out any neuron that could fire.
func (f *field) confined() bool { return f.reach != nil && f.reach.room >= 0 }

func always(int) bool { return true }

// include adds to the field the patterns that an index lists for some neurons, once one is admitted.
func (f *field) include(index [][]membership, neurons []int, admit func(pattern int) bool) {
	r := f.reach
	for _, neuron := range neurons {
		if r.room < 0 || r.inCore(neuron) {
			continue
		}
		for _, m := range index[neuron] {
			if r.room >= 0 && !r.patterns.Test(uint(m.pattern)) && admit(m.pattern) {
				r.patterns.Set(uint(m.pattern))
				r.take(r.post[m.pattern].Neurons)
			}
		}
	}
	if r.room < 0 {
		f.neurons, f.patterns = r.everyNeuron, r.everyPattern
	} else if r.grown {
		f.neurons, f.patterns, r.grown = assemblies.SetOf(&r.neurons), assemblies.SetOf(&r.patterns), false
		for _, i := range f.neurons {
			r.beyond[i] = r.withCore[i]
		}
		for p := range r.core.Intersection(&r.patterns).EachSet() {
			r.post[p].addTo(r.beyond, -1)
		}
	}
}

// confine widens a confined field for a state, and sets its input to
// what the core gives through the patterns outside it.
func (f *field) confine(state Pattern) {
	f.include(f.reach.pre, state.Neurons, always)
	firing := 0.0
	for _, neuron := range state.Neurons {
		if f.confined() && f.reach.inCore(neuron) {
			firing++
		}
	}
	for _, i := range f.neurons {
		f.input[i] = firing * f.reach.beyond[i]
	}
}
