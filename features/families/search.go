package families

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"neurovenn/assemblies"
)

// search adds, revises and drops families while that is worth it. Each round
// clusters what the families so far leave unexplained, so that they may cross.
//
// At first the neurons' stray responses stand in for every family, so that no one
// family gains much. They are therefore let in at a discount, which is then withdrawn.
func (m *model) search(ctx context.Context) {
	const rounds, steps = 4, 6
	for range steps {
		m.learn()
	}
	m.discount = m.Discount
	for range rounds {
		if !m.offer(ctx, m.clusters()) {
			break
		}
		m.sweep(ctx)
	}
	m.discount = 1
	m.prune(ctx)
}

// amend offers the proposals and puts in the given families. It reports whether it added any.
func (m *model) amend(ctx context.Context, proposals, given []assemblies.Set) (added bool) {
	if added = m.offer(ctx, proposals); added {
		m.prune(ctx)
	}
	for _, set := range given {
		for _, f := range slices.Clone(m.families) {
			if set.Contains(f.concepts) {
				m.remove(f)
			}
		}
		m.add(m.fit(set, slices.Repeat([]float64{1}, len(set))))
	}
	return added || len(given) > 0
}

// settleSizes refits the families in turn. Strays and a family's narrowest members
// look alike, so their numbers settle slowly.
func (m *model) settleSizes(ctx context.Context) {
	const steps = 12
	for step, moved := 0, 1.0; step < steps && moved > 0.005 && ctx.Err() == nil; step++ {
		m.learn()
		moved = 0
		for _, f := range slices.Clone(m.families) {
			m.remove(f)
			again := m.refit(f)
			m.add(again)
			moved += math.Abs(again.size/f.size-1) / float64(len(m.families))
		}
	}
}

// prune sweeps until every family is worth its price.
func (m *model) prune(ctx context.Context) {
	for dropped := true; dropped && len(m.families) > 0; {
		dropped = m.sweep(ctx)
	}
}

// offer grows a family from each set that is new, and adds those that are worth their price.
func (m *model) offer(ctx context.Context, sets []assemblies.Set) (added bool) {
	for _, set := range sets {
		if ctx.Err() != nil || len(set) < 2 || m.tried[set.Key()] || slices.ContainsFunc(m.families, func(f *family) bool { return f.concepts.Contains(set) }) {
			continue
		}
		m.tried[set.Key()] = true
		if f := m.grow(set, slices.Repeat([]float64{1}, len(set))); m.admits(f) {
			m.add(f)
			added = true
		}
	}
	return added
}

func (m *model) admits(f *family) bool {
	var sure, drive float64
	var likely []int
	for i := range f.links {
		l := &f.links[i]
		if sure += l.member * l.member; l.member > 0.5 {
			likely, drive = append(likely, m.cells[l.cell].neuron), drive+l.drive
		}
	}
	return m.worth(f) > 0 && sure >= m.MinMembers && m.Witness(likely, f.concepts, drive/float64(len(likely))*stat.Mean(f.weights, nil))
}

// sweep revises each family beside the others, the least worthy first, and
// reports whether it dropped any.
func (m *model) sweep(ctx context.Context) (dropped bool) {
	m.learn()
	m.learn()
	for _, f := range slices.SortedStableFunc(slices.Values(m.families), func(a, b *family) int { return cmp.Compare(m.worth(a), m.worth(b)) }) {
		if ctx.Err() != nil {
			return false
		}
		m.remove(f)
		if f = m.grow(f.concepts, f.weights); m.admits(f) {
			m.add(f)
		} else {
			dropped = true
		}
	}
	return dropped
}
