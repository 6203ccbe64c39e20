package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"neurovenn/schemas"
)

// dataRoom bounds the bytes of the extract. With the bounds on the plain HTML,
// it keeps a page under 15 MB.
const dataRoom = 8_000_000

// reader gathers the extract from the tables. It passes over the rows of pools
// that the page has no room for.
type reader struct {
	dir         string
	timing      *timing
	byName      map[string]*pool
	byRecording map[string]*pool
	units       map[unitKey]*unit
}

// extract returns the page's data, as JSON of at most about room bytes.
func extract(ctx context.Context, s *study, room int) ([]byte, error) {
	d := data{Order: s.Settings.Order, FDR: s.Settings.FDR, Pools: []*pool{}}
	if s.Settings.Testing != nil {
		d.Timing, d.Alpha = newTiming(*s.Settings.Testing), s.Settings.Testing.Alpha
	}
	r := reader{s.dir, d.Timing, map[string]*pool{}, map[string]*pool{}, map[unitKey]*unit{}}
	for _, row := range s.Pools {
		p := &pool{
			Name: shortName(row.Pool.Pool), Verdict: row.Verdict, Standing: row.Standing(), Explanation: shorten(row.Explanation(), 2*maxMessage),
			Recordings: row.Recordings, ConceptCells: row.Cells, conceptIDs: map[string]int{}, shownIDs: map[string]int{},
		}
		r.byName[row.Pool.Pool], d.Pools = p, append(d.Pools, p)
	}
	err := errors.Join(
		scan(ctx, s.dir, schemas.Recordings, func(row *schemas.Recording) { r.byRecording[row.Recording] = r.byName[row.Pool] }),
		r.readRegions(ctx), r.readAlternatives(ctx), r.readUnits(ctx), r.readRasters(ctx), r.readNearMisses(ctx, d.Pools), r.readOverlaps(ctx))
	if err != nil {
		return nil, err
	}
	for _, p := range d.Pools {
		p.rank()
	}
	if err := d.fit(room); err != nil {
		return nil, err
	}
	return json.Marshal(d)
}

// rank puts the most important items of each list first.
func (p *pool) rank() {
	p.rankCells()
	inRegion := make([]int, len(p.Concepts.Items))
	for _, r := range p.Regions.Items {
		for _, c := range r.Concepts {
			inRegion[c] |= oneIf(r.Shared)
		}
	}
	slices.SortStableFunc(p.Concepts.Items, func(a, b concept) int { return cmp.Or(inRegion[b.ID]-inRegion[a.ID], b.Called-a.Called) })
	slices.SortStableFunc(p.Shown.Items, func(a, b shownSet) int { return len(b.Concepts) - len(a.Concepts) })
	slices.SortStableFunc(p.Regions.Items, func(a, b region) int { return cmp.Or(oneIf(b.Shared)-oneIf(a.Shared), cmp.Compare(b.Size, a.Size)) })
	slices.SortStableFunc(p.Pairs.Items, func(a, b pair) int {
		if a.Associated && b.Associated {
			return cmp.Compare(b.Overlap, a.Overlap)
		}
		// An overlap that rests on one neuron can be 100%.
		return cmp.Or(oneIf(b.Associated)-oneIf(a.Associated), b.Observed-a.Observed, cmp.Compare(b.Overlap, a.Overlap))
	})
}

// fit cuts the lists to their shares of the room. Rasters get all that is left.
func (d *data) fit(room int) error {
	const slack = 256 // for the counts and keys that a pool has besides its head
	heads, err := json.Marshal(headsOf(d.Pools))
	percent := room / 100
	b := budget{left: room - len(heads) - slack*(len(d.Pools)+1), err: err}
	spend(&b, 14*percent, d.Pools, func(p *pool) *list[concept] { return &p.Concepts })
	spend(&b, 14*percent, d.Pools, func(p *pool) *list[region] { return &p.Regions })
	spend(&b, 35*percent, d.Pools, func(p *pool) *list[cell] { return &p.Cells })
	spend(&b, 12*percent, d.Pools, func(p *pool) *list[pair] { return &p.Pairs })
	spend(&b, 8*percent, d.Pools, func(p *pool) *list[shownSet] { return &p.Shown })
	spend(&b, 2*percent, d.Pools, func(p *pool) *list[alternative] { return &p.Alternatives })
	spend(&b, 2*percent, d.Pools, func(p *pool) *list[nearMiss] { return &p.Closest })
	for _, p := range d.Pools {
		p.listRasters()
	}
	spend(&b, room, d.Pools, func(p *pool) *list[raster] { return &p.Rasters })
	return b.err
}

// headsOf returns the pools' texts and histograms.
func headsOf(pools []*pool) []pool {
	heads := make([]pool, len(pools))
	for i, p := range pools {
		heads[i] = pool{Name: p.Name, Standing: p.Standing, Explanation: p.Explanation, Evidence: p.Evidence}
	}
	return heads
}
