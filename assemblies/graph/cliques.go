package graph

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// adjacency holds each concept's neighbours.
type adjacency []*bitset.BitSet

func (g Graph) adjacency() adjacency {
	a := seq.Make(g.Concepts, func(int) *bitset.BitSet { return bitset.New(uint(g.Concepts)) })
	for _, e := range g.Edges {
		a[e[0]].SetTo(uint(e[1]), e[0] != e[1])
		a[e[1]].SetTo(uint(e[0]), e[0] != e[1])
	}
	return a
}

const attempts = 30

// cliques covers the edges with cliques, no more at a concept than it has room for.
// That is NP-hard, so it is greedy: it serves one concept after another, the
// busiest first, and after a failure starts again with the one that failed.
func (g Graph) cliques(ctx context.Context, degrees []int, opt Options) ([]assemblies.Set, error) {
	adjacent, order, room := g.adjacency(), seq.Falling(degrees), opt.GuaranteedDegree()
	random := rand.New(rand.NewPCG(0, 0))
	for attempt := 1; ; attempt++ {
		c := cover{adjacent: adjacent, open: g.adjacency(), loads: make([]int, g.Concepts), room: room, random: random}
		stuck := slices.IndexFunc(order, func(concept int) bool { return ctx.Err() != nil || !c.serve(concept) })
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case stuck < 0:
			return c.cliques, nil
		case attempt == attempts:
			sure := opt.Below - 1 + slices.Max(degrees)*(opt.AtLeast-opt.Below+1)
			return nil, &NotFoundError{Concept: order[stuck], Degree: degrees[order[stuck]], Room: room, SureSize: sure}
		}
		order = slices.Concat(order[stuck:stuck+1], order[:stuck], order[stuck+1:])
	}
}

// cover is a clique cover in the making.
type cover struct {
	adjacent adjacency
	open     adjacency // the edges that no clique holds yet
	loads    []int     // the cliques that each concept is in
	room     int
	cliques  []assemblies.Set
	random   *rand.Rand // breaks ties, which a fixed rule would break alike in every clique
}

// serve covers the open edges of one concept, and reports whether there was room.
func (c *cover) serve(concept int) bool {
	for c.open[concept].Any() && c.loads[concept] < c.room {
		clique := c.grow(uint(concept))
		if clique.Count() == 1 {
			return false
		}
		for member := range clique.EachSet() {
			c.open[member].InPlaceDifference(clique)
			c.loads[member]++
		}
		c.cliques = append(c.cliques, assemblies.SetOf(clique))
	}
	return c.open[concept].None()
}

// grow builds a clique around a concept. Each step takes the candidate that
// covers the most open edges, and of equals the one that leaves the most
// candidates. A member always covers an open edge, so no concept is in more
// cliques than it has edges.
func (c *cover) grow(next uint) *bitset.BitSet {
	clique, candidates := bitset.New(uint(len(c.open))), c.adjacent[next].Clone()
	for !clique.Test(next) { // until no candidate is left
		clique.Set(next)
		candidates.InPlaceIntersection(c.adjacent[next])
		var best [3]uint
		for candidate := range candidates.EachSet() {
			if covered := c.open[candidate].IntersectionCardinality(clique); covered > 0 && c.loads[candidate] < c.room {
				merit := [3]uint{covered, c.adjacent[candidate].IntersectionCardinality(candidates), uint(c.random.Int())}
				if slices.Compare(merit[:], best[:]) > 0 {
					next, best = candidate, merit
				}
			}
		}
	}
	return clique
}
