package measure

import (
	"cmp"
	"math"
	"slices"

	"neurovenn/features/counts"
	"neurovenn/features/response"
	"neurovenn/schemas"
)

// The bounds on the rasters table, as schemas.Rasters states them.
const (
	rasterSpikes  = 1_000_000 // per recording
	rasterIgnored = 3         // concepts per cell
	rasterTrials  = 500       // per concept
)

// rasterChoice keeps whole the rasters of as many of a block's strongest concept cells as fit.
type rasterChoice struct {
	room, used int
	cells      []rasterCell // in order of unit
	rows       []schemas.Spike
	times      []float64 // scratch
}

type rasterCell struct {
	strength float64
	trials   []rasterTrial
	times    []float64
}

// rasterTrial is a row of a raster.
type rasterTrial struct {
	response int // row of the block's responses
	trial    int
	spikes   int // that it has in times
}

func (c *rasterChoice) reset(blockUnits, allUnits int) {
	c.room, c.used, c.cells = rasterSpikes*blockUnits/allUnits, 0, c.cells[:0]
}

// offer considers the thread's current unit, a concept cell whose responses start at firstRow.
func (c *rasterChoice) offer(t *thread, result *response.UnitResult, firstRow int) {
	cell := rasterCell{strength: math.Inf(-1), times: c.times[:0]}
	for _, r := range rasterConcepts(result.Responses) {
		cell.strength = max(cell.strength, result.Responses[r].Z)
		rest, shown := t.spikes, t.analyzer.TrialsOf(r)
		for _, at := range shown[:min(len(shown), rasterTrials)] {
			trial := &t.rec.Trials[result.Trials[at]]
			reach := t.Testing.Reach().Shift(trial.Onset)
			rest = counts.From(rest, reach.Start)
			spikes := counts.Within(rest, reach)
			for _, spike := range spikes {
				cell.times = append(cell.times, (spike - trial.Onset).Seconds())
			}
			cell.trials = append(cell.trials, rasterTrial{firstRow + r, trial.Index, len(spikes)})
			if len(cell.times) > rasterSpikes {
				return
			}
		}
	}
	c.times, cell.times = cell.times, slices.Clone(cell.times)
	c.cells, c.used = append(c.cells, cell), c.used+len(cell.times)
	for c.used > c.room && len(c.cells) > 1 {
		weakest := 0
		for i := range c.cells {
			if c.cells[i].strength <= c.cells[weakest].strength {
				weakest = i
			}
		}
		c.used -= len(c.cells[weakest].times)
		c.cells = slices.Delete(c.cells, weakest, weakest+1)
	}
}

// finish notes the choice in the block's responses, and returns the spikes.
func (c *rasterChoice) finish(responses []schemas.Response) []schemas.Spike {
	c.rows = slices.Grow(c.rows[:0], c.used)
	for _, cell := range c.cells {
		for _, trial := range cell.trials {
			r := &responses[trial.response]
			for _, time := range cell.times[:trial.spikes] {
				c.rows = append(c.rows, schemas.Spike{Recording: r.Recording, Unit: r.Unit, Trial: trial.trial, Concept: r.Concept, Repeat: r.RasterTrials, Time: time})
			}
			cell.times = cell.times[trial.spikes:]
			r.RasterTrials++
		}
	}
	return c.rows
}

// rasterConcepts picks a cell's responses, then its most ordinary other
// concepts: showing the weakest would flatter the cell.
func rasterConcepts(responses []response.Response) []int {
	var called, ignored []int
	for i, r := range responses {
		if r.Responsive {
			called = append(called, i)
		} else if !r.Suppressed {
			ignored = append(ignored, i)
		}
	}
	slices.SortStableFunc(ignored, func(a, b int) int { return cmp.Compare(math.Abs(responses[a].Z), math.Abs(responses[b].Z)) })
	return append(called, ignored[:min(len(ignored), rasterIgnored)]...)
}
