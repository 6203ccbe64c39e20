// Package screen ranks the concepts of a screening, and picks those for the next experiment.
package screen

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"neurovenn/internal/seq"
)

// Test is one unit's evidence for one concept. Units of one neuron give the same Neuron.
type Test struct {
	Neuron     int
	Concept    string
	Z          float64
	Responsive bool
}

// Concept is how well a concept drove a recording's neurons.
type Concept struct {
	Name    string
	Neurons []int   // that respond to it, ascending
	Z       float64 // the highest of any unit
	Picked  bool
}

// Choice is a recording's concepts, the best first.
type Choice struct {
	Concepts []Concept
	Neurons  int  // that respond to any concept
	Driven   int  // that respond to a picked one
	Proved   bool // no other set of that size drives more
}

// Picks returns the picked concepts, the best first.
func (c Choice) Picks() []Concept {
	return seq.Filter(c.Concepts, func(concept Concept) bool { return concept.Picked })
}

// Choose ranks concepts by the neurons that respond to them, then by their
// highest z-score. It picks n that together drive the most neurons; if fewer
// drive them all, the best of the others make up the number.
func Choose(tests []Test, n int) Choice {
	var choice Choice
	for name, own := range seq.Group(tests, func(t Test) string { return t.Concept }) {
		responses := seq.Filter(own, func(t Test) bool { return t.Responsive })
		neurons := seq.Distinct(responses, func(t Test) int { return t.Neuron })
		highest := slices.Max(seq.Map(own, func(t Test) float64 { return t.Z }))
		choice.Concepts = append(choice.Concepts, Concept{Name: name, Neurons: neurons, Z: highest})
	}
	slices.SortFunc(choice.Concepts, func(a, b Concept) int {
		return cmp.Or(len(b.Neurons)-len(a.Neurons), cmp.Compare(b.Z, a.Z), cmp.Compare(a.Name, b.Name))
	})
	neurons := map[int]int{}
	sets := seq.Map(choice.Concepts, func(c Concept) *bitset.BitSet {
		set := new(bitset.BitSet)
		for _, neuron := range c.Neurons {
			set.Set(uint(seq.Number(neurons, neuron)))
		}
		return set
	})
	var best []int
	best, choice.Driven, choice.Proved = maxCover(sets, len(neurons), n)
	choice.Neurons = len(neurons)
	spare := n - len(best)
	for i := range choice.Concepts {
		c := &choice.Concepts[i]
		if c.Picked = slices.Contains(best, i); !c.Picked && spare > 0 {
			c.Picked, spare = true, spare-1
		}
	}
	return choice
}

// maxWork bounds the search, in words of sets compared. It takes about a second.
const maxWork = 30_000_000

// maxCover finds the n sets with the largest union, by branch and bound. Its first solution is
// the greedy one, with ties going to the earlier set, and only a larger union replaces it.
func maxCover(sets []*bitset.BitSet, elements, n int) (best []int, most int, proved bool) {
	type candidate struct{ set, gain int } // the gain is how many elements it would add
	work := 0
	var extend func(chosen []int, union *bitset.BitSet, covered int, candidates []candidate)
	extend = func(chosen []int, union *bitset.BitSet, covered int, candidates []candidate) {
		if covered > most {
			best, most = slices.Clone(chosen), covered
		}
		if len(chosen) == n {
			return
		}
		useful := make([]candidate, 0, len(candidates))
		for _, next := range candidates {
			if next.gain = int(sets[next.set].DifferenceCardinality(union)); next.gain > 0 {
				useful = append(useful, next)
			}
		}
		work += len(candidates) * len(union.Words())
		slices.SortFunc(useful, func(a, b candidate) int { return cmp.Or(b.gain-a.gain, a.set-b.set) })
		for i, next := range useful {
			// A set adds no more later than it would now, so the largest gains bound the union.
			bound := covered
			for _, later := range useful[i:min(i+n-len(chosen), len(useful))] {
				bound += later.gain
			}
			if min(bound, elements) <= most || i > 0 && work > maxWork {
				return
			}
			extend(append(chosen, next.set), union.Union(sets[next.set]), covered+next.gain, useful[i+1:])
		}
	}
	extend(nil, bitset.New(uint(elements)), 0, seq.Make(len(sets), func(i int) candidate { return candidate{set: i} }))
	return best, most, work <= maxWork
}
