package mixture

import (
	"context"
	"maps"
	"slices"

	"neurovenn/assemblies"
)

// The background stands for patterns that are too many to list. But it can also
// imitate a small diagram, such as five concepts with sixty units each, and no
// region of that would earn its price. So where most concept cells have a pattern
// that recurs, staying in the background costs a toll, and those patterns are listed.
const (
	listedShare = 2.0 / 3
	listingToll = 3
)

// listable reports whether some patterns recur in the background, and most of the
// pool's visible members are in those or in regions.
func (m *model) listable() bool {
	var all, inRegions, recurring float64
	for j, n := range m.expect() {
		if all += n; m.classes[j].isRegion() {
			inRegions += n
		}
	}
	w := m.newWorkspace()
	for _, set := range m.recurring() {
		c := w.region(set)
		scattered := m.scattered(c)
		for _, cell := range c.cells {
			recurring += scattered[m.group[cell.index]] * cell.ratio / m.mix[cell.index]
		}
	}
	return recurring > 0 && inRegions+recurring >= listedShare*all
}

// recurring returns the patterns that enough of the background's units show clearly.
func (m *model) recurring() (sets []assemblies.Set) {
	patterns, units := map[string]assemblies.Set{}, map[string]float64{}
	for u := range m.Units {
		if set := m.pattern(u, clearZ); len(set) > 0 {
			key := set.Key()
			patterns[key] = set
			units[key] += m.inBackground(u)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(patterns)) {
		if units[key] >= minMembers {
			sets = append(sets, patterns[key])
		}
	}
	return sets
}

// list searches on with the toll.
func (m *model) list(ctx context.Context) error {
	proposals := m.recurring()
	m.toll = listingToll
	m.rebuild()
	m.fitWeights()
	if err := m.climb(ctx, proposals); err != nil {
		return err
	}
	m.settle()
	return nil
}
