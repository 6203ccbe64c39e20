package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"neurovenn/features/counts"
	"neurovenn/features/response"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// The bounds on the rasters table, as schemas.Rasters states them.
const (
	rasterSpikes  = 1_000_000 // per recording
	rasterIgnored = 3         // concepts per cell
	rasterMisses  = 40        // concepts per block
	rasterTrials  = 500       // per concept
)

// rasterChoice keeps whole the rasters of as many of a block's strongest cells as fit,
// and for some concepts that of the test which came closest to a call.
type rasterChoice struct {
	*block
	room    int                // for more spikes
	dropped float64            // the strength of the strongest cell that did not fit, so no weaker one is gathered
	cells   []rasterCell       // the strongest first
	closest map[int]rasterCell // by concept
	floor   float64            // the least strength among the rasterMisses closest, so no weaker test is gathered
}

type rasterCell struct {
	strength float64
	trials   []rasterTrial
	spikes   []recording.Time // of one trial after another
}

// rasterTrial is a row of a raster.
type rasterTrial struct {
	*recording.Trial
	response int // row of the block's responses
	spikes   int
}

// offer considers the latest unit, whose responses are the next of the block.
func (c *rasterChoice) offer(result *response.UnitResult, responds bool) {
	var chosen []int
	if responds {
		chosen = rasterConcepts(result.Responses)
		c.keep(c.collect(result, chosen...))
	}
	for i := range result.Responses {
		r := &result.Responses[i]
		if best, known := c.closest[r.Concept]; r.Responsive || r.Z <= c.dropped || r.Z < c.floor || known && r.Z <= best.strength {
			continue
		}
		c.closest[r.Concept] = rasterCell{strength: r.Z}
		if !slices.Contains(chosen, i) {
			c.closest[r.Concept] = c.collect(result, i)
		}
	}
	if misses := c.misses(); len(misses) == rasterMisses {
		c.floor = c.closest[misses[rasterMisses-1]].strength
	}
}

// misses forgets all but the concepts that came closest, and returns those, the closest first.
func (c *rasterChoice) misses() []int {
	concepts := slices.SortedFunc(maps.Keys(c.closest), func(a, b int) int {
		return cmp.Or(cmp.Compare(c.closest[b].strength, c.closest[a].strength), a-b)
	})
	for _, concept := range concepts[min(len(concepts), rasterMisses):] {
		delete(c.closest, concept)
	}
	return concepts[:len(c.closest)]
}

// collect takes the spikes of some of the unit's responses. The trials of a concept's stimuli follow one another.
func (c *rasterChoice) collect(result *response.UnitResult, responses ...int) rasterCell {
	cell, reach := rasterCell{strength: math.Inf(-1)}, c.Testing.Reach()
	for _, r := range responses {
		cell.strength = max(cell.strength, result.Responses[r].Z)
	}
	if cell.strength <= c.dropped {
		return rasterCell{}
	}
	for _, r := range responses {
		shown := make([]rasterTrial, 0, result.Responses[r].Trials)
		for _, at := range c.analyzer.TrialsOf(r) {
			shown = append(shown, rasterTrial{Trial: &c.rec.Trials[result.Trials[at]], response: len(c.responses) + r})
		}
		slices.SortStableFunc(shown, func(a, b rasterTrial) int { return a.Stimulus - b.Stimulus })
		shown = shown[:min(len(shown), rasterTrials)]
		for i, trial := range shown {
			spikes := counts.Find(c.spikes, reach.Shift(trial.Onset))
			shown[i].spikes, cell.spikes = len(spikes), append(cell.spikes, spikes...)
			if len(cell.spikes) > rasterSpikes {
				return rasterCell{}
			}
		}
		cell.trials = append(cell.trials, shown...)
	}
	return cell
}

// keep adds a cell, and drops the weakest ones until all fit.
func (c *rasterChoice) keep(cell rasterCell) {
	if cell.trials == nil {
		return
	}
	at := sort.Search(len(c.cells), func(i int) bool { return c.cells[i].strength < cell.strength })
	c.cells, c.room = slices.Insert(c.cells, at, cell), c.room-len(cell.spikes)
	for last := len(c.cells) - 1; c.room < 0 && last > 0; last-- {
		c.room, c.dropped = c.room+len(c.cells[last].spikes), max(c.dropped, c.cells[last].strength)
		c.cells = c.cells[:last]
	}
}

// finish notes the choice in the block's responses, and returns the spikes.
func (c *rasterChoice) finish() []schemas.Spike {
	for _, concept := range c.misses() {
		c.keep(c.closest[concept])
	}
	slices.SortFunc(c.cells, func(a, b rasterCell) int { return a.trials[0].response - b.trials[0].response })
	c.rasters = c.rasters[:0]
	for _, cell := range c.cells {
		for _, trial := range cell.trials {
			r := &c.responses[trial.response]
			for _, spike := range cell.spikes[:trial.spikes] {
				c.rasters = append(c.rasters, schemas.Spike{
					Recording: r.Recording, Unit: r.Unit, Trial: trial.Index, Concept: r.Concept, Repeat: r.RasterTrials,
					Time: (spike - trial.Onset).Seconds(), Stimulus: c.rec.StimulusOf(trial.Trial),
				})
			}
			cell.spikes = cell.spikes[trial.spikes:]
			r.RasterTrials++
		}
	}
	return c.rasters
}

// rasterConcepts picks a cell's responses, also those to a stimulus alone, then its most ordinary other
// concepts: showing the weakest would flatter the cell.
func rasterConcepts(responses []response.Response) []int {
	var called, ignored []int
	for i, r := range responses {
		if r.Responsive || r.StimuliResponding > 0 {
			called = append(called, i)
		} else if !r.Suppressed {
			ignored = append(ignored, i)
		}
	}
	slices.SortStableFunc(ignored, func(a, b int) int { return cmp.Compare(math.Abs(responses[a].Z), math.Abs(responses[b].Z)) })
	return append(called, ignored[:min(len(ignored), rasterIgnored)]...)
}
