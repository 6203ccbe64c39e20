package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"neurovenn/assemblies"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// triple is a row of the intersections table.
type triple struct {
	Concepts []int    `json:"concepts"`
	Observed int      `json:"observed"`
	Tested   int      `json:"tested"`
	Size     estimate `json:"size"`

	leads bool // its concepts are among the first of a family
}

// pair is a row of the intersections, with its row of the associations.
type pair struct {
	triple
	Expected   maybe    `json:"expected"`
	Overlap    estimate `json:"overlap"`
	Q          maybe    `json:"q"`
	Associated bool     `json:"associated,omitempty"`
}

// readOverlaps reads the intersections of up to three concepts, and the pairs' associations.
func (s *study) readOverlaps(ctx context.Context) error {
	if s.Settings.Order == 0 {
		return nil
	}
	head, err := s.tables.Head(schemas.Intersections.File())
	var tested map[string][][]string
	err = cmp.Or(err, json.Unmarshal([]byte(head.Metadata[schemas.TestedKey]), &tested))
	for name, sets := range tested {
		for _, concepts := range sets {
			s.pool(name).Shown.add(s.pool(name).ids(concepts))
		}
	}
	pairs := map[[2]*concept]*pair{}
	return errors.Join(err,
		columnar.EachIfAny(ctx, s.tables, schemas.Intersections, func(row *schemas.Intersection) {
			p, names := s.pool(row.Pool), row.Concepts[:max(slices.Index(row.Concepts[:], ""), 0)]
			x := triple{Concepts: p.ids(names), Observed: row.Observed, Tested: row.Tested, Size: within(row.Size, row.Low, row.High)}
			switch len(names) {
			case 1:
				c := p.concept(names[0])
				c.Called, c.Tested, c.Size = x.Observed, x.Tested, x.Size
			case 2:
				pairs[[2]*concept{p.concept(names[0]), p.concept(names[1])}] = p.addPair(x, math.NaN())
			case 3:
				p.Triples.add(x)
			}
		}),
		columnar.EachIfAny(ctx, s.tables, schemas.Associations, func(row *schemas.Association) {
			p := s.pool(row.Pool)
			a, b := p.concept(row.Concept1), p.concept(row.Concept2)
			if x := pairs[[2]*concept{a, b}]; x != nil {
				*x = pair{x.triple, maybe(row.Expected), within(row.Overlap, row.Low, row.High), maybe(row.QValue), row.Associated}
			}
			if row.Associated {
				p.Associated++
				a.Partners++
				b.Partners++
			}
		}))
}

// addPair adds one that has not been tested.
func (p *storedPool) addPair(x triple, overlap float64) *pair {
	added := &pair{triple: x, Expected: unknown(), Overlap: exactly(overlap), Q: unknown()}
	p.Pairs.add(added)
	return added
}

// implyOverlaps sums the regions of a bare table, whose own rows are not in the folder.
func (p *storedPool) implyOverlaps() {
	const withPairs, withTriples = 120, 30 // of its largest assemblies
	regions := assemblies.NewIncidence(len(p.concepts),
		seq.Map(p.Regions.all, func(r *region) assemblies.Set { return r.Concepts }),
		seq.Map(p.Regions.all, func(r *region) float64 { return float64(r.Size[0]) }))
	sizes := seq.Make(len(p.concepts), func(id int) float64 { return regions.Weight([]int{id}) })
	for id, c := range p.Concepts.all {
		c.Size = exactly(sizes[id])
	}
	ids := seq.Falling(sizes)
	for i, a := range first(ids, withPairs) {
		for j, b := range ids[:i] {
			size := regions.Weight([]int{b, a})
			p.addPair(triple{Concepts: []int{b, a}, Size: exactly(size)}, 2*size/(sizes[a]+sizes[b]))
			for _, c := range ids[:j*oneIf(i < withTriples)] {
				p.Triples.add(triple{Concepts: []int{c, b, a}, Size: exactly(regions.Weight([]int{c, b, a}))})
			}
		}
	}
}

// rankOverlaps puts first the associated pairs, and the triples to which a family's page leads.
func (p *storedPool) rankOverlaps() {
	slices.SortStableFunc(p.Pairs.all, func(a, b *pair) int {
		if a.Associated && b.Associated {
			return cmp.Compare(b.Overlap[0], a.Overlap[0])
		}
		return cmp.Or(trueFirst(a.Associated, b.Associated), b.Observed-a.Observed, cmp.Compare(b.Overlap[0], a.Overlap[0]))
	})
	const leading = 5
	leads := map[[3]int]bool{}
	for _, f := range p.Families.all {
		if top := first(f.Concepts, leading); len(top) >= 3 {
			for _, i := range combin.Permutations(len(top), 3) {
				leads[[3]int{top[i[0]], top[i[1]], top[i[2]]}] = true
			}
		}
	}
	for i, x := range p.Triples.all {
		p.Triples.all[i].leads = leads[[3]int(x.Concepts)]
	}
	slices.SortFunc(p.Triples.all, func(a, b triple) int {
		return cmp.Or(trueFirst(a.leads, b.leads), b.Observed-a.Observed, cmp.Compare(b.Size[0], a.Size[0]))
	})
}
