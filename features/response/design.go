package response

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"neurovenn/features/counts"
	"neurovenn/features/response/internal/selective"
	"neurovenn/option"
	"neurovenn/recording"
)

const (
	// MaxPSTHValues limits concepts × bins, the size of one unit's PSTH.
	MaxPSTHValues = 20_000_000

	// Labels are shuffled for enough units to make about this many tests in a recording.
	shuffledTests = 30_000
)

// Design is what the units of one recording share. It is read-only, and safe
// for concurrent use.
type Design struct {
	rec    *recording.Recording
	opt    Options
	stride int          // labels are shuffled for one unit in this many
	grid   *counts.Grid // nil without spike times
	test   selective.Test
	valid  []int32 // the trials of a unit that has no times of observation of its own
}

// NewDesign checks that the trials of rec can be analysed with opt. It refuses
// windows that would credit a response to another concept than its own.
// The recording must not change while the design is in use.
func NewDesign(rec *recording.Recording, opt Options) (*Design, error) {
	if err := cmp.Or(opt.Validate(), checkTrials(rec)); err != nil {
		return nil, err
	}
	d := &Design{rec: rec, opt: opt, stride: max(1, len(rec.Units)*len(rec.Concepts)/shuffledTests)}
	d.test = selective.Test{
		Thresholds: selective.DefaultThresholds(), Parts: selective.Parts(opt.Window), Reach: max(opt.Window.End, 1),
		Blocked: blocked(rec.Trials, len(rec.Concepts)),
	}
	if !rec.NoBaseline {
		d.test.Baseline = opt.Baseline.Length()
	}
	if rec.Counted {
		return d.forCounts()
	}
	if rec.NoBaseline {
		if err := d.dropBaseline(); err != nil {
			return nil, err
		}
	}
	if bins := d.opt.bins(); len(rec.Concepts)*bins > MaxPSTHValues {
		return nil, option.Errorf("%s %g gives %d bins for each of %d concepts; the limit is %d in all",
			binOption, opt.Bin.Seconds(), bins, len(rec.Concepts), MaxPSTHValues)
	}
	if err := d.checkSpacing(); err != nil {
		return nil, err
	}
	d.grid = counts.NewGrid(d.opt.Reach(), opt.Bin, slices.Concat(d.test.Parts, []recording.Span{d.opt.Baseline, opt.Window})...)
	d.valid = d.observed(&recording.Unit{})
	return d, nil
}

// observed returns the trials on which u was observed.
func (d *Design) observed(u *recording.Unit) []int32 {
	trials, reach := make([]int32, 0, len(d.rec.Trials)), d.opt.Reach()
	for i := range d.rec.Trials {
		if onset := d.rec.Trials[i].Onset; d.rec.Observed(u, reach.Shift(onset)) ||
			d.rec.Observed(u, d.opt.Baseline.Shift(onset)) && d.rec.Observed(u, d.opt.Window.Shift(onset)) {
			trials = append(trials, int32(i))
		}
	}
	return trials
}

// dropBaseline leaves an empty baseline at the first bin that the recording kept, so that the bins stay those of other recordings.
func (d *Design) dropBaseline() error {
	o, from := &d.opt, d.rec.KeptFrom
	start := o.Baseline.Start + (from-o.Baseline.Start+o.Bin-1)/o.Bin*o.Bin
	if d.Blocked() || o.Criterion == Binwise || start > o.Window.Start {
		return option.Errorf("no spikes were kept before %g s from the onset, but blocks and the binwise criterion need a baseline, "+
			"and the window must begin after that; choose a %s and a %s that lie within what was kept",
			from.Seconds(), baselineOption, windowOption)
	}
	o.Baseline = recording.Span{Start: start, End: start}
	return nil
}

// forCounts is for [Analyzer.AnalyzeCounts]: the spikes were counted elsewhere, in the
// window and perhaps in the baseline. The trials need their order, but no onsets.
func (d *Design) forCounts() (*Design, error) {
	switch {
	case d.opt.Criterion == Binwise:
		return nil, option.Errorf("%s %s needs spike times, and this recording has counts alone", option.Name("Criterion"), Binwise)
	case d.Blocked() && d.rec.NoBaseline:
		return nil, errors.New("concepts come in blocks, where drift passes for a response unless each trial has a baseline count; " +
			"if they were not shown so, number the trials in the order of time")
	}
	d.test.Parts = []recording.Span{d.opt.Window}
	return d, nil
}

func checkTrials(rec *recording.Recording) error {
	for i, trial := range rec.Trials {
		switch {
		case trial.Concept < 0 || trial.Concept >= len(rec.Concepts):
			return fmt.Errorf("trial %d shows concept %d, but there are %d", trial.Index, trial.Concept, len(rec.Concepts))
		case rec.Stimuli != nil && (trial.Stimulus < 0 || trial.Stimulus >= len(rec.Stimuli) ||
			rec.Stimuli[trial.Stimulus].Concept != trial.Concept):
			return fmt.Errorf("trial %d shows stimulus %d, which is none of its concept's", trial.Index, trial.Stimulus)
		case i > 0 && trial.Onset < rec.Trials[i-1].Onset:
			return fmt.Errorf("trial %d is out of order: onsets must ascend", trial.Index)
		}
	}
	return nil
}

// BinStarts returns where each PSTH bin starts, from onset. The last bin ends
// with the window, so it may be shorter than the others.
func (d *Design) BinStarts() []recording.Time {
	if d.grid == nil {
		return nil
	}
	return slices.Clone(d.grid.BinEdges[:len(d.grid.BinEdges)-1])
}

// Blocked reports whether each concept's trials cluster in time. If so, the
// default test scores each trial's change from its own baseline.
func (d *Design) Blocked() bool { return d.test.Blocked }

// SmallestP returns the least p-value that the default test can give in this design,
// however a unit fires. If it is not below alpha, no concept can be called.
func (d *Design) SmallestP() float64 {
	least, trials := 1.0, min(len(d.rec.Trials), 1)+len(gaps(d.rec.Trials, false))
	for _, n := range repeats(d.rec.Trials, len(d.rec.Concepts)) {
		least = min(least, d.test.SmallestP(min(int(n), trials), trials))
	}
	return least
}
