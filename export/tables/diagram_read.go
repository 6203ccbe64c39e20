package tables

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sort"

	"neurovenn/assemblies"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// NamedRegion is a region with the names of its concepts.
type NamedRegion struct {
	schemas.Region
	Names []string
}

// NamedFamily is a family with the names of its concepts, in order, and the proportion of each.
type NamedFamily struct {
	schemas.Family
	Names  []string
	Shares []float64
}

// PoolDiagram is the regions and the families of one pool, each in order of their numbers.
type PoolDiagram struct {
	Pool     string
	Regions  []NamedRegion
	Families []NamedFamily
}

// ErrNoRegions is the fault of a folder that has not been through the recover stage.
var ErrNoRegions = errors.New("the folder holds no regions yet: finish it with `pipeline intersect` and `pipeline recover`")

// ReadDiagrams joins the regions and the families in a folder to their concepts.
func ReadDiagrams(ctx context.Context, in columnar.Folder) (pools []PoolDiagram, err error) {
	if _, err := in.Head(schemas.Regions.File()); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoRegions
	}
	type key struct {
		pool   string
		number int
	}
	ofRegion, ofFamily, shares, places := map[key][]string{}, map[key][]string{}, map[key][]float64{}, map[string]int{}
	pool := func(name string) *PoolDiagram {
		if _, known := places[name]; !known {
			places[name], pools = len(pools), append(pools, PoolDiagram{Pool: name})
		}
		return &pools[places[name]]
	}
	err = cmp.Or(
		columnar.Each(ctx, in, schemas.RegionConcepts, func(c *schemas.RegionConcept) {
			k := key{c.Pool, c.Region}
			ofRegion[k] = append(ofRegion[k], c.Concept)
		}),
		columnar.EachIfAny(ctx, in, schemas.FamilyConcepts, func(c *schemas.FamilyConcept) {
			k := key{c.Pool, c.Family}
			ofFamily[k], shares[k] = append(ofFamily[k], c.Concept), append(shares[k], c.Share)
		}),
		columnar.Each(ctx, in, schemas.Regions, func(r *schemas.Region) {
			p := pool(r.Pool)
			p.Regions = append(p.Regions, NamedRegion{*r, ofRegion[key{r.Pool, r.Region}]})
		}),
		columnar.EachIfAny(ctx, in, schemas.Families, func(f *schemas.Family) {
			p, k := pool(f.Pool), key{f.Pool, f.Family}
			p.Families = append(p.Families, NamedFamily{*f, ofFamily[k], shares[k]})
		}))
	return pools, err
}

// Number returns the pool's concepts and any more in order of name, and over those its
// regions and the families that are not just regions.
func (p PoolDiagram) Number(more ...string) (concepts []string, diagram assemblies.Diagram, families []assemblies.Family) {
	concepts = slices.Clone(more)
	for _, r := range p.Regions {
		concepts = append(concepts, r.Names...)
	}
	for _, f := range p.Families {
		concepts = append(concepts, f.Names...)
	}
	concepts = slices.Compact(slices.Sorted(slices.Values(concepts)))
	number := func(names []string) assemblies.Set {
		return seq.Distinct(names, func(name string) int { return sort.SearchStrings(concepts, name) })
	}
	diagram = seq.Map(p.Regions, func(r NamedRegion) assemblies.Region {
		return assemblies.Region{Concepts: number(r.Names), Size: r.Size}
	})
	for _, named := range p.Families {
		f := assemblies.Family{Concepts: number(named.Names), Size: named.Size}
		f.Shares = seq.Map(f.Concepts, func(c int) float64 { return named.Shares[slices.Index(named.Names, concepts[c])] })
		if !f.IsRegion() {
			families = append(families, f)
		}
	}
	return concepts, diagram, families
}
