package memory

import (
	"fmt"
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// Link is how the state in which one concept's cues settle bears on another
// concept. Only links that call up or merge are kept.
type Link struct {
	Concept int
	Overlap float64 // proportion of the cued assembly that is also in Concept's

	// Drive is the mean input to Concept's neurons outside the cued assembly, over
	// the mean input to those that fire. If none is outside, all of its neurons count.
	Drive float64
	// CallsUp says that most of those neurons get net excitation, so that only
	// the competition keeps them silent.
	CallsUp bool
	// Merged says that both concepts' cues settle in one state: the two correlate by Success or more.
	Merged bool
}

// The bits of a neuron's mark.
const (
	excitedBit = iota // it gets net excitation in the settled state
	cuedBit           // it is in the cued assembly
	firingBit         // it is in the settled state
)

// tally sums the input to some neurons.
type tally struct {
	neurons, excited int
	input            float64
}

// tally returns the sums over p and over its neurons in the cued assembly, and how many of p fire.
func (w *worker) tally(p Pattern) (all, cued tally, firing int) {
	for _, neuron := range p.Neurons {
		mark, input := int(w.marks[neuron]), w.field.input[neuron]
		excited, in := mark>>excitedBit&1, mark>>cuedBit&1
		all = tally{all.neurons + 1, all.excited + excited, all.input + input}
		cued = tally{cued.neurons + in, cued.excited + in&excited, cued.input + float64(in)*input}
		firing += mark >> firingBit
	}
	return all, cued, firing
}

// noExcitation is an input that cancels but for rounding.
const noExcitation = 1e-6

// mark sets each neuron's input and mark for the state in which a concept's cues settle. It returns the concepts that
// the state could call up, merge with or be nearest to: those that it overlaps or mostly excites, those whose own
// states it overlaps, and the smallest, which correlates best of the rest.
func (w *worker) mark(cued int) assemblies.Set {
	f, state := w.field, w.settled[cued]
	f.restart(w.assemblies[cued])
	if f.excite(state); f.confined() {
		if perPattern, common := f.reach.inhibition(state, 1); -(perPattern+common) > noExcitation || f.reach.coreSize > 0 {
			f.reach.room = -1 // it may excite even neurons outside the field
		}
		excited := seq.Filter(f.neurons, func(i int) bool { return f.input[i] > noExcitation })
		votes := make([]int, len(w.assemblies))
		f.include(f.reach.pre, excited, func(c int) bool {
			votes[c]++
			return 2*votes[c] > len(w.assemblies[c].Neurons)
		})
		f.include(w.settledIn(), state.Neurons, always)
		f.excite(state)
	}
	for _, neuron := range f.neurons {
		if f.input[neuron] > noExcitation {
			w.marks[neuron] = 1 << excitedBit
		}
	}
	for _, neuron := range w.assemblies[cued].Neurons {
		w.marks[neuron] |= 1 << cuedBit
	}
	for _, neuron := range state.Neurons {
		w.marks[neuron] |= 1 << firingBit
	}
	return f.patterns.Union(assemblies.Set{w.smallest})
}

// link compares one settled state with the assemblies and the other settled states.
func (w *worker) link(cued int) error {
	o := &w.outcomes[cued]
	if !o.Tested() {
		return nil
	}
	others := w.mark(cued)
	own, _, _ := w.tally(w.settled[cued])
	nearest, k := math.Inf(-1), float64(own.neurons)
	for _, c := range others {
		assembly := w.assemblies[c]
		size := float64(len(assembly.Neurons))
		correlation := func(both int) float64 { return pearson(float64(w.neurons), float64(both), k, k, size, size) }
		rest, shared, firing := w.tally(assembly)
		if r := correlation(firing); r > nearest || r == nearest && c == cued {
			nearest, o.Nearest = r, c
		}
		if c == cued || size < MinAssembly {
			continue
		}
		if shared.neurons < rest.neurons {
			rest = tally{rest.neurons - shared.neurons, rest.excited - shared.excited, rest.input - shared.input}
		}
		alike := seq.Sum(w.settled[c].Neurons, func(neuron int) int { return int(w.marks[neuron] >> firingBit) })
		link := Link{
			Concept: c, Overlap: float64(shared.neurons) / k, Drive: rest.input / float64(rest.neurons) / (own.input / k),
			CallsUp: 2*rest.excited > rest.neurons, Merged: correlation(alike) >= Success,
		}
		if link.CallsUp || link.Merged {
			o.Links = append(o.Links, link)
		}
	}
	for _, neuron := range w.field.neurons {
		w.marks[neuron] = 0
	}
	if w.links.Add(int64(len(o.Links))) > MaxLinks {
		return fmt.Errorf("more than %d pairs of concepts call up each other or merge, which is the limit", MaxLinks)
	}
	return nil
}

// DropUnsupported removes the links that scaling up has made of a few neurons of diagram d.
// classes are the concepts of its families and of its regions that are shared.
//
// If those regions are not all of d, the rest are single neurons' own patterns, and a link
// must lie within a class. If they are, and d counts whole units, its minimum support is [assemblies.MinObserved].
func (r *Report) DropUnsupported(d assemblies.Diagram, classes []assemblies.Set) {
	isClass, inClasses := seq.Set(classes, assemblies.Set.Key), assemblies.NewIncidence(len(r.Concepts), classes, nil)
	sample := slices.ContainsFunc(d, func(r assemblies.Region) bool { return len(r.Concepts) > 0 && !isClass[r.Concepts.Key()] })
	counts := !slices.ContainsFunc(d, func(r assemblies.Region) bool { return r.Size != math.Round(r.Size) })
	for c := range r.Concepts {
		o := &r.Concepts[c]
		o.Links = slices.DeleteFunc(o.Links, func(l Link) bool {
			few := l.Overlap > 0 && l.Overlap*o.Units < assemblies.MinObserved-0.5
			return few && (counts || sample) || sample && !inClasses.Covers(assemblies.Set{c}.Flip(l.Concept))
		})
	}
}
