package report

import (
	"context"
	"slices"

	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/recording"
	"neurovenn/schemas"
)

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

	reach          recording.Span
	bin, storedBin recording.Time // on the page, and in the psth table
}

func newTiming(o response.Options) timing {
	seconds := func(s recording.Span) [2]float64 { return [2]float64{s.Start.Seconds(), s.End.Seconds()} }
	needed := func(whole, part recording.Time) recording.Time { return (whole + part - 1) / part }
	reach := o.Reach()
	bin := min(o.Bin*needed(needed(reach.Length(), o.Bin), maxBins), reach.Length())
	bins := needed(reach.Length(), bin)
	return timing{
		Baseline: seconds(o.Baseline), Window: seconds(o.Window),
		Bin: bin.Seconds(), Bins: int(bins), TicksPerBin: int(needed(minTicks, bins)), reach: reach, bin: bin, storedBin: o.Bin,
	}
}

func (t *timing) tick(seconds float64) uint16 {
	return uint16((recording.Seconds(seconds) - t.reach.Start) * recording.Time(t.TicksPerBin) / t.bin)
}

// readRasters fills the panels that the responses announced.
func (r *reader) readRasters(ctx context.Context) error {
	var last schemas.Spike
	var target *panel
	var previous uint16
	return columnar.EachIfAny(ctx, r.tables, schemas.Rasters.Only("recording", "unit", "concept", "repeat", "time"), func(row *schemas.Spike) {
		if row.Unit != last.Unit || row.Concept != last.Concept || row.Recording != last.Recording {
			target = r.panel(row)
		}
		if last = *row; target == nil || row.Repeat >= len(target.Spikes) {
			return
		}
		trial, tick := &target.Spikes[row.Repeat], r.Timing.tick(row.Time)
		if len(*trial) == 0 {
			previous = 0
		}
		*trial, previous = append(*trial, tick-previous), tick
	})
}

func (r *reader) panel(row *schemas.Spike) *panel {
	u := r.unit(row.Recording, row.Unit)
	if at := slices.IndexFunc(u.panels, func(p *panel) bool { return p.Concept == u.pool.conceptIDs[row.Concept] }); at >= 0 {
		return u.panels[at]
	}
	return nil
}
