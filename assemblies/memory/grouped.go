package memory

import (
	"github.com/bits-and-blooms/bitset"

	"neurovenn/assemblies"
	"neurovenn/internal/simd"
)

// mostGroups bounds the weights between groups at 128 MiB.
const mostGroups = 4096

// groups are the neurons of a whole, binary network that are in the same patterns, as those
// of a region are. Where each is in many, it is quicker to keep Σ post·pre between groups
// than to go through the patterns, and to follow only the neurons that change.
type groups struct {
	*factored
	of       []int       // by neuron
	products [][]float64 // by two groups: the patterns that they are both in
}

// grouped returns the groups of a network of binary patterns, or nil if they would not help.
func (n *Network) grouped() *groups {
	f, whole := n.recurrent.(*factored)
	if !whole {
		return nil
	}
	g, index, memberships := &groups{factored: f}, map[string]int{}, 0
	var patterns []*bitset.BitSet
	for _, in := range f.pre {
		members := make(assemblies.Set, len(in))
		for i, m := range in {
			members[i] = m.pattern
		}
		key := members.Key()
		if _, known := index[key]; !known {
			index[key], patterns = len(patterns), append(patterns, members.Bits())
		}
		if g.of, memberships = append(g.of, index[key]), memberships+len(in); len(patterns) > mostGroups {
			return nil
		}
	}
	if len(patterns)*len(patterns) > 32*memberships {
		return nil
	}
	for _, p := range patterns {
		row := make([]float64, len(patterns))
		for j, q := range patterns {
			row[j] = float64(p.IntersectionCardinality(q))
		}
		g.products = append(g.products, row)
	}
	return g
}

// follower is the synapses of groups for one goroutine, which remember its last state.
// All that it sums are whole numbers, so nothing drifts.
type follower struct {
	*groups
	firing, next, sums []float64 // by group; sums is products·firing
}

func (g *groups) follower() *follower {
	n := len(g.products)
	return &follower{g, make([]float64, n), make([]float64, n), make([]float64, n)}
}

func (f *follower) drive(h []float64, state Pattern, gain float64) {
	overlap := 0.0
	clear(f.next)
	for _, neuron := range state.Neurons {
		f.next[f.of[neuron]]++
		overlap += f.postSums[neuron]
		h[neuron] -= f.self[neuron] * gain
	}
	for group, firing := range f.next {
		if change := firing - f.firing[group]; change != 0 {
			simd.Axpy(f.sums, change, f.products[group])
		}
	}
	f.firing, f.next = f.next, f.firing
	for neuron, group := range f.of {
		h[neuron] += gain * f.sums[group]
	}
	f.inhibit(h, gain*float64(len(state.Neurons)), gain*overlap)
}
