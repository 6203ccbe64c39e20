package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"neurovenn/export/tables"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// extract returns the page's data, as JSON of at most room bytes.
func extract(ctx context.Context, s *study, room int) (text []byte, err error) {
	d := &data{Kind: s.Kind, Doubt: DoubtRule(), Order: s.Settings.Order, FDR: s.Settings.FDR, Pools: append([]*storedPool{}, s.Pools...)}
	switch s.Kind {
	case studyKind:
		err = s.readPools(ctx, d)
	case compareKind:
		err = d.Changes.read(ctx, s.tables)
	case latentsKind:
		d.Dynamics, err = s.readDynamics(ctx)
	}
	if err != nil {
		return nil, err
	}
	d.fit(room)
	return json.Marshal(d)
}

func (s *study) readPools(ctx context.Context, d *data) error {
	if d.Bare = s.Settings.Testing == nil; !d.Bare {
		d.Timing, d.Alpha = newTiming(*s.Settings.Testing), s.Settings.Testing.Alpha
	}
	for _, a := range s.Areas {
		d.Areas.add(rowOf(&schemas.Areas, a))
	}
	for _, a := range s.Accuracies {
		s.pool(a.Pool).Decoding.add(rowOf(&schemas.Decoding, a))
	}
	if err := errors.Join(s.readClasses(ctx), s.readAlternatives(ctx), s.readUnits(ctx, d.Timing), s.readOverlaps(ctx)); err != nil {
		return err
	}
	for _, p := range s.pools {
		if d.Bare {
			p.implyOverlaps()
		}
		p.rankCells()
		p.rankClasses()
		p.rankOverlaps()
	}
	return s.readSquares(ctx)
}

// class is what families and regions have in common.
type class struct {
	ID         int      `json:"id"`
	Concepts   []int    `json:"concepts"`
	Size       estimate `json:"size"`
	Support    maybe    `json:"support"`
	Recordings int      `json:"recordings"`
	Subjects   int      `json:"subjects"`
	Observed   int      `json:"observed"` // −1 if not known
	Q          maybe    `json:"q"`
	Doubtful   bool     `json:"doubtful,omitempty"`
}

type family struct {
	class
	Shares []rounded `json:"shares"` // of its concepts, falling
}

type region struct {
	class
	Shared bool `json:"shared"`
	Units  int  `json:"units"` // assigned to it
}

func (s *study) readClasses(ctx context.Context) error {
	diagrams, err := tables.ReadDiagrams(ctx, s.tables)
	if errors.Is(err, tables.ErrNoRegions) {
		return nil
	}
	for _, d := range diagrams {
		p := s.pool(d.Pool)
		for _, r := range d.Regions {
			p.Regions.add(&region{class: s.class(p, r.Region.Region, r.AsFamily(), r.Names, r.Shared), Shared: r.Shared})
		}
		for _, f := range d.Families {
			order := seq.Falling(f.Shares)
			shares := seq.Map(order, func(i int) rounded { return rounded(f.Shares[i]) })
			p.Families.add(family{s.class(p, f.Family.Family, f.Family, seq.Pick(f.Names, order), true), shares})
		}
	}
	return err
}

// class gives a support only to a finding.
func (s *study) class(p *storedPool, id int, f schemas.Family, names []string, isFinding bool) class {
	c := class{
		ID: id, Concepts: p.ids(names), Size: within(f.Size, f.Low, f.High), Support: unknown(),
		Recordings: f.Recordings, Subjects: f.Subjects, Observed: f.Observed, Q: maybe(f.QValue),
	}
	if s.Total.Subjects == 0 {
		c.Subjects = -1
	}
	if isFinding {
		c.Support, c.Doubtful = maybe(f.Support), isDoubtful(f)
		for _, name := range names {
			p.concept(name).inClass = true
		}
	}
	return c
}

// rankClasses puts first the shared regions, and the concepts that are in a class.
func (p *storedPool) rankClasses() {
	slices.SortStableFunc(p.Regions.all, func(a, b *region) int {
		return cmp.Or(trueFirst(a.Shared, b.Shared), cmp.Compare(b.Size[0], a.Size[0]))
	})
	slices.SortStableFunc(p.Concepts.all, func(a, b *concept) int { return cmp.Or(trueFirst(a.inClass, b.inClass), b.Called-a.Called) })
	for i, c := range p.Concepts.all {
		c.rank = i
	}
}

// alternative is a region of another diagram that fits as well.
type alternative struct {
	Diagram  int   `json:"diagram"`
	Concepts []int `json:"concepts"`
	Size     maybe `json:"size"`
}

func (s *study) readAlternatives(ctx context.Context) error {
	var last schemas.Alternative
	var a *alternative
	return columnar.EachIfAny(ctx, s.tables, schemas.Alternatives, func(row *schemas.Alternative) {
		if row.Pool != last.Pool || row.Diagram != last.Diagram || row.Region != last.Region {
			a = &alternative{row.Diagram, []int{}, maybe(row.Size)}
			s.pool(row.Pool).Alternatives.add(a)
		}
		if last = *row; row.Concept != "" {
			a.Concepts = append(a.Concepts, s.pool(row.Pool).concept(row.Concept).ID)
		}
	})
}

// mapped is how many of a pool's leading concepts its squares have.
const mapped = 200

// square holds thousandths for the pairs of a pool's first concepts, row by row.
// Similarities have only the cells below the diagonal.
type square struct {
	Area    string  `json:"area"`
	Across  string  `json:"across,omitempty"` // of confusions
	Side    int     `json:"side"`
	Neurons [2]int  `json:"neurons"` // the fewest and the most behind a similarity
	Values  []maybe `json:"values"`
}

// readSquares reads the similarities and the confusions, once the concepts have been ranked.
func (s *study) readSquares(ctx context.Context) error {
	squareOf := func(l *list[*square], area, across string, side, cells, neurons int) *square {
		at := slices.IndexFunc(l.all, func(m *square) bool { return m.Area == area && m.Across == across })
		if at < 0 {
			at = len(l.all)
			l.add(&square{area, across, side, [2]int{neurons, neurons}, slices.Repeat([]maybe{unknown()}, cells)})
		}
		return l.all[at]
	}
	return cmp.Or(
		columnar.EachIfAny(ctx, s.tables, schemas.Similarities, func(row *schemas.Similarity) {
			p := s.pool(row.Pool)
			if a, b, n := p.concept(row.Concept1).rank, p.concept(row.Concept2).rank, min(len(p.concepts), mapped); max(a, b) < n {
				m := squareOf(&p.Similarities, row.Area, "", n, n*(n-1)/2, row.Neurons)
				m.Values[max(a, b)*(max(a, b)-1)/2+min(a, b)] = maybe(math.Round(1000 * row.Similarity))
				m.Neurons = [2]int{min(m.Neurons[0], row.Neurons), max(m.Neurons[1], row.Neurons)}
			}
		}),
		columnar.EachIfAny(ctx, s.tables, schemas.Confusions, func(row *schemas.Confusion) {
			p := s.pool(row.Pool)
			if a, b, n := p.concept(row.Concept).rank, p.concept(row.Decoded).rank, min(len(p.concepts), mapped); max(a, b) < n {
				squareOf(&p.Confusions, row.Area, row.Across, n, n*n, 0).Values[a*n+b] = maybe(math.Round(1000 * row.Proportion))
			}
		}))
}
