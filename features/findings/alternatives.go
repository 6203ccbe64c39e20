package findings

import (
	"slices"

	"neurovenn/assemblies"
)

const maxAlternatives = 5

// alternatives returns diagrams that no recording could tell from this one.
//
// If no concept of A∖B was shown with one of B∖A, then one neuron in A∪B and one
// in A∩B look, in every recording, like one in A and one in B. Moving all of the
// smaller region that way makes no more regions, if A∩B is one already.
func (a *Analysis) alternatives() (diagrams []assemblies.Diagram) {
	shared, index := a.Shared(), map[string]int{}
	for i, r := range shared {
		index[r.Concepts.Key()] = i
	}
	for i, larger := range shared {
		for j := i + 1; j < len(shared) && len(diagrams) < maxAlternatives; j++ {
			smaller := shared[j]
			onlyLarger, onlySmaller := larger.Concepts.Minus(smaller.Concepts), smaller.Concepts.Minus(larger.Concepts)
			together := func(shown assemblies.Set) bool {
				return slices.ContainsFunc(onlyLarger, shown.Has) && slices.ContainsFunc(onlySmaller, shown.Has)
			}
			if len(onlyLarger) == 0 || len(onlySmaller) == 0 || slices.ContainsFunc(a.Intersections.Tested, together) {
				continue
			}
			common := larger.Concepts.Common(smaller.Concepts)
			k, exists := index[common.Key()]
			if !exists && len(common) > 0 {
				continue
			}
			diagram := make(assemblies.Diagram, len(shared))
			for at, r := range shared {
				diagram[at] = assemblies.Region{Concepts: r.Concepts, Size: r.Size}
			}
			diagram[i].Size -= smaller.Size
			diagram[j].Concepts = larger.Concepts.Union(smaller.Concepts)
			if exists {
				diagram[k].Size += smaller.Size
			}
			diagrams = append(diagrams, slices.DeleteFunc(diagram, func(r assemblies.Region) bool { return r.Size <= 0 }))
		}
	}
	return diagrams
}
