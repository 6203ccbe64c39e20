package report

import (
	"cmp"
	"context"
	"slices"

	"neurovenn/export/figures"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/recording"
	"neurovenn/schemas"
)

type unitKey struct {
	Recording shortened `json:"recording"`
	Unit      int       `json:"unit"`
}

// cell is a unit. Its neuron, family and region are -1 if it has none.
type cell struct {
	unitKey
	ID                int      `json:"id"`
	SourceID          string   `json:"source"`
	Electrode         string   `json:"electrode,omitempty"`
	Area              string   `json:"area,omitempty"`
	Neuron            int      `json:"neuron"`
	Nonselective      bool     `json:"nonselective,omitempty"`
	Calls             []int    `json:"calls"`
	Alone             []string `json:"alone,omitempty"` // stimuli that it responds to, but not to their concept
	Measures          [5]rough `json:"measures"`        // rate, ISI violations, presence ratio, SNR and depth of selectivity
	Z                 rounded  `json:"z"`               // its highest
	Family            int      `json:"family"`
	FamilyProbability maybe    `json:"familyProbability"`
	Region            int      `json:"region"`
	Probability       maybe    `json:"probability"`

	detail *detail
	round  int // in which it is dealt to a concept
}

// detail is a concept cell's tests and spikes.
type detail struct {
	ID       int       `json:"id"`       // the cell's
	Panels   []panel   `json:"panels"`   // its responses, the strongest first, then some concepts that it ignores
	Concepts []int     `json:"concepts"` // all that it saw, by falling rate
	Rates    []rounded `json:"rates"`
	Errors   []rough   `json:"errors"`
	Baseline maybe     `json:"baseline"`
	End      maybe     `json:"end"` // of the trials

	Intervals []float64 `json:"intervals,omitempty"` // counts in bins of 1 ms
	Waveform  []rough   `json:"waveform,omitempty"`
}

// panel is a row of the responses, with the raster of its concept or of one of the concept's stimuli.
type panel struct {
	Concept  int      `json:"concept"`
	Trials   int      `json:"trials"`
	Rate     rounded  `json:"rate"`
	Baseline maybe    `json:"baseline"`
	P        rounded  `json:"p"`
	Latency  maybe    `json:"latency"`
	Tested   [2]maybe `json:"tested"` // the part of the window that gave P
	Called   bool     `json:"called,omitempty"`

	Stimuli    int `json:"stimuli,omitempty"`    // if there are several
	Responding int `json:"responding,omitempty"` // those to which the unit responds

	Stimulus *stimulus  `json:"stimulus,omitempty"`
	Picture  string     `json:"picture,omitempty"` // its name, unless that is the concept's
	Spikes   [][]uint16 `json:"spikes"`            // by trial, the ticks from one to the next; the first counts from the baseline's start
}

// stimulus is a row of stimulus_responses.
type stimulus struct {
	Name   string  `json:"name"`
	Trials int     `json:"trials"`
	Rate   rounded `json:"rate"`
	Error  rough   `json:"error"`
	P      rounded `json:"p"`
	Called bool    `json:"called,omitempty"`
}

// nearMiss is a test with a low p-value that made no call.
type nearMiss struct {
	unitKey
	panel
	Nonselective bool `json:"nonselective,omitempty"`
}

// readUnits lists each pool's units. Those that respond get their tests and rasters.
func (s *study) readUnits(ctx context.Context, t timing) error {
	highest, assigned := map[*figures.Unit]float64{}, map[unitKey]schemas.Assignment{}
	all, err := figures.Read(ctx, s.tables, func(u *figures.Unit, row *schemas.Response) {
		highest[u] = max(highest[u], row.Z)
		s.poolOf[row.Recording].addTest(u, row)
	})
	if err := cmp.Or(err, columnar.EachIfAny(ctx, s.tables, schemas.Assignments, func(row *schemas.Assignment) {
		assigned[unitKey{shortened(row.Recording), row.Unit}] = *row
	})); err != nil {
		return err
	}
	id := 0
	for _, rec := range all.Recordings {
		p := s.poolOf[rec.Name]
		if !slices.Contains(s.Pools, p) { // the page has no room for it
			continue
		}
		for _, u := range rec.Units {
			key := unitKey{shortened(rec.Name), u.Unit.Unit}
			a, isAssigned := assigned[key]
			if !isAssigned {
				a.Region, a.Family = -1, -1
			}
			c := &cell{
				unitKey: key, ID: id, SourceID: u.SourceID, Electrode: u.Electrode, Area: u.Area, Neuron: u.Neuron,
				Nonselective: u.Nonselective, Calls: []int{}, Z: rounded(highest[u]),
				Family: a.Family, FamilyProbability: maybe(a.FamilyProbability), Region: a.Region, Probability: maybe(a.Probability),
				Measures: [5]rough{rough(u.Rate), rough(u.ISIViolations), rough(u.PresenceRatio), rough(u.SNR), rough(u.Selectivity)},
			}
			if id++; u.Responds() {
				p.addDetail(c, u, t, rec.End)
			}
			p.addCell(c)
		}
	}
	for _, p := range s.Pools {
		for _, m := range p.misses {
			if at := slices.IndexFunc(m.Of.Misses, func(x *figures.Panel) bool { return x.Concept == m.Concept }); at >= 0 {
				m.Panel = m.Of.Misses[at] // which has the raster
			}
			p.Closest.add(nearMiss{unitKey{shortened(m.Recording), m.Unit}, t.panel(p, m.Panel), m.Of.Nonselective})
		}
	}
	return nil
}

// The histogram of z-scores has bins of 0.5 from −5 to 10, and its ends take the rest.
const (
	evidenceBins  = 30
	evidenceStart = -5
	evidenceStep  = 0.5
)

// addTest counts a test, and keeps it if it is among the pool's few that came closest to a call.
func (p *storedPool) addTest(u *figures.Unit, row *schemas.Response) {
	const few = 6
	c := p.concept(row.Concept)
	c.Tested, c.Called = c.Tested+1, c.Called+oneIf(row.Responsive)
	p.Evidence[int(min(max((row.Z-evidenceStart)/evidenceStep, 0), evidenceBins-1))]++
	if !row.Responsive && (len(p.misses) < few || row.PValue < p.misses[few-1].PValue) {
		p.misses = append(p.misses, figures.Miss{Panel: &figures.Panel{Response: *row, Picture: row.Concept}, Of: u})
		slices.SortStableFunc(p.misses, func(a, b figures.Miss) int { return cmp.Compare(a.PValue, b.PValue) })
		p.misses = first(p.misses, few)
	}
}

// addCell needs the regions in the order of their numbers.
func (p *storedPool) addCell(c *cell) {
	p.Nonselective += oneIf(c.Nonselective)
	to := &p.Others
	if c.detail != nil || c.Family >= 0 {
		to = &p.Cells
	}
	if c.Region >= 0 && c.Region < p.Regions.Total {
		r := p.Regions.all[c.Region]
		if r.Units++; len(r.Concepts) > 0 {
			to = &p.Cells
		}
	}
	to.add(c)
}

// addDetail also lists the unit's calls, the strongest first.
func (p *storedPool) addDetail(c *cell, u *figures.Unit, t timing, end float64) {
	d := &detail{ID: c.ID, End: maybe(end), Intervals: u.Intervals, Baseline: maybe(u.Baseline())}
	d.Waveform = seq.Map(u.Waveform, func(x float64) rough { return rough(x) })
	for _, source := range u.Panels {
		panel := t.panel(p, source)
		if d.Panels = append(d.Panels, panel); panel.Called && !slices.Contains(c.Calls, panel.Concept) {
			c.Calls = append(c.Calls, panel.Concept)
		}
	}
	for _, s := range u.Stimuli {
		if s.Responsive && !slices.Contains(c.Calls, p.concept(s.Concept).ID) {
			c.Alone = append(c.Alone, s.Stimulus)
		}
	}
	for _, r := range u.ByRate() {
		d.Concepts = append(d.Concepts, p.concept(r.Concept).ID)
		d.Rates, d.Errors = append(d.Rates, rounded(r.Rate)), append(d.Errors, rough(r.RateSE))
	}
	c.detail = d
	p.Details.Total++
}

// rankCells deals cells to the concepts in turn, each concept's strongest first,
// so that however few the page keeps, they show as many concepts as can be.
func (p *storedPool) rankCells() {
	cells, dealt := p.Cells.all, map[int]int{}
	drawn := func(c *cell) bool { return c.detail != nil && len(c.detail.Panels[0].Spikes) > 0 }
	slices.SortStableFunc(cells, func(a, b *cell) int { return cmp.Or(trueFirst(drawn(a), drawn(b)), cmp.Compare(b.Z, a.Z)) })
	for _, c := range cells {
		c.round = len(cells)
		for _, concept := range c.Calls {
			c.round = min(c.round, dealt[concept])
			dealt[concept]++
		}
	}
	slices.SortStableFunc(cells, func(a, b *cell) int { return a.round - b.round })
}

const (
	maxBins  = 75   // of a PSTH on the page; narrower ones are joined
	minTicks = 1500 // from the baseline's start to the window's end
)

// timing is the time axis of rasters, in seconds from onset. Spike times are
// rounded down to ticks that divide a bin, so a PSTH of them is exact.
type timing struct {
	Baseline    [2]float64 `json:"baseline"`
	Window      [2]float64 `json:"window"`
	Bin         float64    `json:"bin"`
	Bins        int        `json:"bins"`
	TicksPerBin int        `json:"ticksPerBin"`

	reach recording.Span
	bin   recording.Time
}

func newTiming(o response.Options) timing {
	seconds := func(s recording.Span) [2]float64 { return [2]float64{s.Start.Seconds(), s.End.Seconds()} }
	needed := func(whole, part recording.Time) recording.Time { return (whole + part - 1) / part }
	reach := o.Reach()
	bin := min(o.Bin*needed(needed(reach.Length(), o.Bin), maxBins), reach.Length())
	bins := needed(reach.Length(), bin)
	return timing{
		Baseline: seconds(o.Baseline), Window: seconds(o.Window),
		Bin: bin.Seconds(), Bins: int(bins), TicksPerBin: int(needed(minTicks, bins)), reach: reach, bin: bin,
	}
}

func (t timing) panel(p *storedPool, from *figures.Panel) panel {
	stored := panel{
		Concept: p.concept(from.Concept).ID, Trials: from.Trials, Rate: rounded(from.Rate), Baseline: maybe(from.BaselineRate),
		P: rounded(from.PValue), Latency: maybe(from.Latency), Tested: [2]maybe{maybe(from.WindowStart), maybe(from.WindowEnd)},
		Called: from.Responsive, Picture: when(from.Picture != from.Concept, from.Picture), Spikes: [][]uint16{},
	}
	if from.Stimuli > 1 {
		stored.Stimuli, stored.Responding = from.Stimuli, from.StimuliResponding
	}
	if s := from.Stimulus; s != nil {
		stored.Stimulus = &stimulus{s.Stimulus, s.Trials, rounded(s.Rate), rough(s.RateSE), rounded(s.PValue), s.Responsive}
	}
	for _, times := range from.Spikes {
		steps, previous := make([]uint16, len(times)), uint16(0)
		for i, time := range times {
			tick := uint16((recording.Seconds(time) - t.reach.Start) * recording.Time(t.TicksPerBin) / t.bin)
			steps[i], previous = tick-previous, tick
		}
		stored.Spikes = append(stored.Spikes, steps)
	}
	return stored
}
