// Package graph builds assemblies whose overlaps form a given association
// graph, after Anari et al. (2018).
//
// All assemblies have one size. Associated pairs share at least some number of
// units, and all other pairs fewer than a smaller number.
package graph

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// Realize refuses a graph or a size past these limits.
const (
	MaxConcepts = 10_000
	MaxEdges    = 1_000_000
	MaxSize     = 100_000_000
)

// Graph says which of the concepts 0..Concepts-1 are associated. An edge has
// no direction, and may be repeated. One from a concept to itself says nothing.
type Graph struct {
	Concepts int
	Edges    [][2]int
}

// Options are the rules that the assemblies must meet.
type Options struct {
	Size    int `json:"size"`     // units in each assembly, K
	Below   int `json:"below"`    // a pair with no edge shares fewer than this, a
	AtLeast int `json:"at-least"` // a pair with an edge shares at least this, b
}

// DefaultOptions returns assemblies of 1,000 units that share under 4%, or at least 8%.
func DefaultOptions() Options { return Options{Size: 1000, Below: 40, AtLeast: 80} }

// Validate returns an error that names the first unusable option.
func (o Options) Validate() error {
	switch {
	case o.Size < 1 || o.Size > MaxSize:
		return option.Errorf("%s is %d, but must be 1 to %d units", option.Name("Size"), o.Size, MaxSize)
	case o.AtLeast < 1 || o.AtLeast > o.Size:
		return option.Errorf("%s is %d, but must be 1 to %s, which is %d", option.Name("AtLeast"), o.AtLeast, option.Name("Size"), o.Size)
	case o.Below < 1 || o.Below > o.AtLeast:
		return option.Errorf("%s is %d, but must be 1 to %s, which is %d", option.Name("Below"), o.Below, option.Name("AtLeast"), o.AtLeast)
	}
	return nil
}

// GuaranteedDegree returns (K−a+1)/(b−a+1). Realize never fails on a graph in
// which no concept has more edges. It is also the most groups that one concept can be in.
func (o Options) GuaranteedDegree() int { return (o.Size - o.Below + 1) / (o.AtLeast - o.Below + 1) }

// Realization is a verified set of assemblies.
type Realization struct {
	Diagram assemblies.Diagram // sorted by falling size; every size is whole
	Edges   int                // distinct ones
	Degree  int                // the most edges of one concept
	Groups  int                // of units that an edge, or a clique, has to itself
	Core    int                // units that all concepts with an edge share
}

// NotFoundError says that no assemblies were found, which does not prove that there are none.
type NotFoundError struct {
	Concept  int // one whose edges did not fit
	Degree   int // of that concept
	Room     int // the cliques that it can be in
	SureSize int // the least Size for which the graph is within the guaranteed degree
}

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("found no way to cover the %d edges of concept %d with %d cliques", e.Degree, e.Concept, e.Room)
}

// Realize returns assemblies with just the associations of g, or a *NotFoundError.
//
// Each edge gets a group of units of its own or, past the guaranteed degree,
// each clique of a cover does. If b units to a group would overfill an assembly,
// a common core of fewer than a units takes over part of every group. The core
// is the smallest that makes room, and private units fill each assembly up.
func Realize(ctx context.Context, g Graph, opt Options) (Realization, error) {
	err := cmp.Or(opt.Validate(), g.check())
	if err != nil {
		return Realization{}, err
	}
	var groups []assemblies.Set
	degrees := make([]int, g.Concepts)
	for c, neighbours := range g.adjacency() {
		for other := range neighbours.EachSet() {
			if degrees[c]++; c < int(other) {
				groups = append(groups, assemblies.Set{c, int(other)})
			}
		}
	}
	r := Realization{Edges: len(groups), Degree: slices.Max(degrees)}
	if r.Degree > opt.GuaranteedDegree() {
		if groups, err = g.cliques(ctx, degrees, opt); err != nil {
			return Realization{}, err
		}
	}
	r.Groups = len(groups)
	r.Diagram, r.Core = allot(groups, g.Concepts, opt)
	if err := Verify(r.Diagram, g, opt); err != nil {
		return Realization{}, fmt.Errorf("the assemblies that were built fail their check: %w", err)
	}
	return r, nil
}

// allot gives units to the core, to each group and to each concept alone.
func allot(groups []assemblies.Set, concepts int, opt Options) (d assemblies.Diagram, core int) {
	loads := make([]int, concepts)
	for _, c := range slices.Concat(groups...) {
		loads[c]++
	}
	// The least core for which core + most·(b − core) ≤ K.
	if most := slices.Max(loads); most*opt.AtLeast > opt.Size {
		core = (most*opt.AtLeast - opt.Size + most - 2) / (most - 1)
	}
	add := func(set assemblies.Set, size int) {
		if size > 0 {
			d = append(d, assemblies.Region{Concepts: set, Size: float64(size)})
		}
	}
	for _, group := range groups {
		add(group, opt.AtLeast-core)
	}
	var linked assemblies.Set
	for c, load := range loads {
		private := opt.Size
		if load > 0 {
			linked, private = append(linked, c), private-core-load*(opt.AtLeast-core)
		}
		add(assemblies.Set{c}, private)
	}
	add(linked, core)
	d.Sort()
	return d, core
}

func (g Graph) check() error {
	if g.Concepts < 1 || g.Concepts > MaxConcepts || len(g.Edges) > MaxEdges {
		return fmt.Errorf("a graph has 1 to %d concepts and at most %d edges, not %d and %d",
			MaxConcepts, MaxEdges, g.Concepts, len(g.Edges))
	}
	for _, e := range g.Edges {
		if min(e[0], e[1]) < 0 || max(e[0], e[1]) >= g.Concepts {
			return fmt.Errorf("the edge %v is not between two of %d concepts", e, g.Concepts)
		}
	}
	return nil
}

// Verify returns an error unless, in d, every assembly has the size that opt
// asks for and every pair overlaps as g says. It counts from the regions alone,
// and uses nothing of how Realize builds them.
func Verify(d assemblies.Diagram, g Graph, opt Options) error {
	if err := g.check(); err != nil {
		return err
	}
	for i, r := range d {
		if r.Size < 1 || r.Size != math.Trunc(r.Size) {
			return fmt.Errorf("region %d has %g units", i, r.Size)
		}
		if !r.Concepts.Valid(g.Concepts) {
			return fmt.Errorf("region %d must list concepts below %d in ascending order", i, g.Concepts)
		}
	}
	adjacent, shared := g.adjacency(), make([]float64, g.Concepts)
	for c, regions := range seq.Invert(g.Concepts, d, func(r assemblies.Region) []int { return r.Concepts }) {
		clear(shared)
		for _, r := range seq.Pick(d, regions) {
			for _, other := range r.Concepts {
				shared[other] += r.Size
			}
		}
		if shared[c] != float64(opt.Size) {
			return fmt.Errorf("concept %d has %g units, not %d", c, shared[c], opt.Size)
		}
		for other, units := range shared[:c] {
			switch associated := adjacent[c].Test(uint(other)); {
			case associated && units < float64(opt.AtLeast):
				return fmt.Errorf("concepts %d and %d are associated, but share only %g units", other, c, units)
			case !associated && units >= float64(opt.Below):
				return fmt.Errorf("concepts %d and %d are not associated, but share %g units", other, c, units)
			}
		}
	}
	return nil
}
