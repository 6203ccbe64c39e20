package report

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"neurovenn/schemas"
)

// The histogram of z-scores has bins of 0.5 from −5 to 10, and its ends take the rest.
const (
	evidenceBins  = 30
	evidenceStart = -5
	evidenceStep  = 0.5
)

// nearMisses is how many tests that made no call a pool lists.
const nearMisses = 8

// unit is a row of the units table, while its other rows are gathered.
type unit struct {
	cell
	member bool // of a region that has concepts
	seen   []int
}

func (r *reader) unit(recording string, index int) *unit {
	key := unitKey{recording, index}
	if r.units[key] == nil {
		r.units[key] = &unit{cell: cell{unitKey: key, Calls: []int{}, Z: rounded(math.Inf(-1)), Region: -1}}
	}
	return r.units[key]
}

// readUnits takes each unit's rows to follow one another, as ingest writes them.
func (r *reader) readUnits(ctx context.Context) error {
	var u *unit
	var p *pool
	shown := map[shownKey]int{}
	err := errors.Join(
		scan(ctx, r.dir, schemas.Units, func(row *schemas.Unit) {
			if p := r.byRecording[row.Recording]; p != nil {
				u := r.unit(row.Recording, row.Unit)
				u.SourceID, u.Area, u.Repeated = row.SourceID, row.Area, row.Repeated
				p.Nonselective += oneIf(row.Nonselective)
			}
		}),
		scan(ctx, r.dir, schemas.Responses, func(row *schemas.Response) {
			if u == nil || row.Unit != u.Unit || row.Recording != u.Recording {
				p.finish(u, shown)
				p, u = r.byRecording[row.Recording], r.unit(row.Recording, row.Unit)
			}
			if p != nil {
				p.addResponse(u, row)
			}
		}))
	if err != nil {
		return err
	}
	p.finish(u, shown)
	return r.readRasters(ctx)
}

func (p *pool) addResponse(u *unit, row *schemas.Response) {
	c := p.concept(row.Concept)
	if !u.Repeated {
		c.Tested, c.Called = c.Tested+1, c.Called+oneIf(row.Responsive)
	}
	if !math.IsNaN(row.Z) {
		p.Evidence[int(min(max((row.Z-evidenceStart)/evidenceStep, 0), evidenceBins-1))]++
		u.Z = max(u.Z, rounded(row.Z))
	}
	test := response{
		Concept: c.ID, Trials: row.Trials, Rate: rounded(row.Rate), Baseline: rounded(row.BaselineRate),
		P: rounded(row.PValue), Latency: rounded(row.Latency), Called: row.Responsive, z: row.Z,
	}
	if u.seen = append(u.seen, c.ID); row.Responsive {
		u.Calls = append(u.Calls, c.ID)
	} else {
		p.offerMiss(nearMiss{u.unitKey, test})
	}
	if row.RasterTrials > 0 {
		u.panels = append(u.panels, &panel{test, slices.Repeat([][]uint16{{}}, row.RasterTrials)})
	}
}

func (p *pool) offerMiss(miss nearMiss) {
	closest := p.Closest.Items
	if len(closest) == nearMisses && miss.P >= closest[nearMisses-1].P {
		return
	}
	at, _ := slices.BinarySearchFunc(closest, miss.P, func(m nearMiss, p rounded) int { return cmp.Or(cmp.Compare(m.P, p), -1) })
	p.Closest.Items = first(slices.Insert(closest, at, miss), nearMisses)
	p.Closest.Total = len(p.Closest.Items)
}

type shownKey struct {
	pool     *pool
	concepts string
}

// finish files a unit whose responses have all been added.
func (p *pool) finish(u *unit, shown map[shownKey]int) {
	if p == nil {
		return
	}
	slices.Sort(u.seen)
	var packed []byte
	for _, c := range u.seen {
		packed = binary.AppendUvarint(packed, uint64(c))
	}
	key := shownKey{p, string(packed)}
	if _, known := shown[key]; !known {
		shown[key] = len(p.Shown.Items)
		p.Shown.add(shownSet{ID: shown[key], Concepts: u.seen})
	}
	u.Shown, u.seen = shown[key], nil
	p.Shown.Items[u.Shown].Neurons += oneIf(!u.Repeated)
	if len(u.Calls) > 0 || u.member {
		slices.SortStableFunc(u.panels, func(a, b *panel) int { return cmp.Or(oneIf(b.Called)-oneIf(a.Called), cmp.Compare(b.z, a.z)) })
		u.ID = len(p.Cells.Items)
		p.Cells.add(u.cell)
	}
}

// rankCells deals cells from the regions in turn, each region's strongest first,
// so that however few the page keeps, they show as many regions as can be.
func (p *pool) rankCells() {
	const headStart = 3 // rounds in which only shared regions are dealt from
	cells := p.Cells.Items
	slices.SortStableFunc(cells, func(a, b cell) int {
		return cmp.Or(oneIf(b.panels != nil)-oneIf(a.panels != nil), cmp.Compare(b.Z, a.Z))
	})
	dealt, round := map[int]int{}, make([]int, len(cells))
	for _, r := range p.Regions.Items {
		dealt[r.ID] = headStart * oneIf(!r.Shared)
	}
	for _, c := range cells {
		round[c.ID] = dealt[c.Region]
		dealt[c.Region]++
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return round[a.ID] - round[b.ID] })
	for _, c := range cells {
		p.Rasters.Total += oneIf(c.panels != nil)
	}
}
