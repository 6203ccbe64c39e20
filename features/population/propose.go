package population

import (
	"cmp"
	"maps"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/internal/seq"
)

// ownPatterns proposes what the neurons outside any region respond to, the commonest patterns first.
func (s *search) ownPatterns() []assemblies.Set {
	const likelyZ = 2.5
	sets, weights := map[string]assemblies.Set{}, map[string]float64{}
	for n := range s.All {
		if outside := s.probability(n, background) + s.probability(n, family); outside > 0.3 && len(s.reached(n, pool.CallZ)) > 0 {
			set := s.reached(n, likelyZ)
			sets[set.Key()] = set
			weights[set.Key()] += outside
		}
	}
	return seq.Map(heaviest(weights, 150+s.Concepts), func(key string) assemblies.Set { return sets[key] })
}

// heaviest returns up to n keys, by falling weight.
func heaviest[Key cmp.Ordered](weights map[Key]float64, n int) []Key {
	keys := slices.Sorted(maps.Keys(weights))
	slices.SortStableFunc(keys, func(a, b Key) int { return cmp.Compare(weights[b], weights[a]) })
	return keys[:min(len(keys), n)]
}

// neighbours returns the sets near a region that are none yet: the region less each of its concepts, plus each of the few
// for which its likely neurons have most evidence, and joined with each region that could be another part of the same one.
func (s *search) neighbours(r *class) (sets []assemblies.Set) {
	const additions = 4
	const nearby = 2      // concepts that such a part may add
	const lenience = 0.02 // a neuron with one more response than the region has must still count as likely
	votes := map[int]float64{}
	for _, one := range r.cells {
		member := r.weight * one.likelihood / (r.weight*one.likelihood + s.reference[one.index]*lenience)
		for i := 0; member > concerned && i < len(s.byNeuron[one.index]); i++ {
			if h := s.byNeuron[one.index][i]; !r.concepts.Has(int(h.concept)) {
				votes[int(h.concept)] += member * min(h.z-hitZ, 3)
			}
		}
	}
	for _, c := range append(heaviest(votes, additions), r.concepts...) {
		sets = append(sets, r.concepts.Flip(c))
	}
	for _, other := range s.of(region) {
		if extra := other.concepts.Minus(r.concepts); len(extra) <= nearby && 2*len(extra) <= len(other.concepts) {
			sets = append(sets, r.concepts.Union(extra))
		}
	}
	return sets
}

// testable reports whether a set could be a region. Every two of its concepts must have
// been shown together, or nothing could tell it from two smaller ones.
func (h *hits) testable(set assemblies.Set) bool {
	for i, a := range set {
		for _, b := range set[i:] {
			if !h.Coverage.Covers(assemblies.Set{a, b}) {
				return false
			}
		}
	}
	return len(set) > 0 && len(set) <= largestRegion
}
