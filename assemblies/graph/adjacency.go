package graph

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"neurovenn/assemblies"
)

// row is a set of concepts, one bit each.
type row []uint64

func (r row) add(c int) { r[c/64] |= 1 << (c % 64) }

func (r row) count() int { return r.shared(r) }

func (r row) shared(other row) (n int) {
	for i, word := range r {
		n += bits.OnesCount64(word & other[i])
	}
	return n
}

func (r row) keep(other row) {
	for i := range r {
		r[i] &= other[i]
	}
}

func (r row) remove(other row) {
	for i := range r {
		r[i] &^= other[i]
	}
}

func (r row) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range r {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// adjacency holds each concept's neighbours.
type adjacency []row

func (g Graph) check() error {
	if g.Concepts < 1 || g.Concepts > MaxConcepts || len(g.Edges) > MaxEdges {
		return fmt.Errorf("a graph has 1 to %d concepts and at most %d edges, not %d and %d", MaxConcepts, MaxEdges, g.Concepts, len(g.Edges))
	}
	for _, e := range g.Edges {
		if min(e[0], e[1]) < 0 || max(e[0], e[1]) >= g.Concepts {
			return fmt.Errorf("the edge %v is not between two of %d concepts", e, g.Concepts)
		}
	}
	return nil
}

func (g Graph) adjacency() (adjacency, error) {
	if err := g.check(); err != nil {
		return nil, err
	}
	a := make(adjacency, g.Concepts)
	for c := range a {
		a[c] = make(row, (g.Concepts+63)/64)
	}
	for _, e := range g.Edges {
		if e[0] != e[1] {
			a[e[0]].add(e[1])
			a[e[1]].add(e[0])
		}
	}
	return a, nil
}

func (a adjacency) clone() (b adjacency) {
	for _, r := range a {
		b = append(b, slices.Clone(r))
	}
	return b
}

func (a adjacency) edges() (pairs []assemblies.Set) {
	for c, r := range a {
		for other := range r.all() {
			if c < other {
				pairs = append(pairs, assemblies.Set{c, other})
			}
		}
	}
	return pairs
}
