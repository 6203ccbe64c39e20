// Package response finds the concepts to which a unit responds.
//
// A [Design] holds what the units of one recording share. Each goroutine takes
// an [Analyzer] from it and passes the units through one at a time.
package response

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"neurovenn/features/counts"
	"neurovenn/features/response/internal/selective"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// The spans in which each trial's spikes are counted, after the default test's parts of the window.
const (
	inBaseline = selective.Baseline + iota
	inWindow
)

// UnitResult is all that is learnt from one unit.
type UnitResult struct {
	Trials                 []int32                    // indices into Recording.Trials that were observed, ascending
	Counts, BaselineCounts []int32                    // parallel to Trials
	Responses              []Response                 // one per concept seen, ascending
	Stimuli                []schemas.StimulusResponse // one per stimulus seen, of the concepts that have several; without the unit
	PSTH                   []float64                  // len(Responses) × bins, in Hz
	Nonselective           bool                       // the unit responds to every concept alike

	// PValue is that of responding to no concept at all: Simes' combination of the
	// default test's p-values, whatever the criterion. It is NaN if no trial was observed.
	PValue float64

	// The calls that the same criterion makes with the unit's labels shuffled,
	// and out of how many. In a very large recording most units have neither.
	ShuffledCalls, ShuffledTests int
}

// Response is how one unit responded to one concept.
type Response struct {
	Concept            int     // index into Recording.Concepts
	Trials             int     // on which the unit was observed
	Rate, BaselineRate float64 // Hz
	RateSE             float64 // over the trials; NaN for one
	Latency            float64 // seconds from onset; NaN unless Responsive, and the trials show when
	PValue             float64 // of the criterion; below Alpha just when Responsive

	Window recording.Span // the part of the window that gave PValue

	// Z is the default test's graded evidence, whatever the criterion: finite,
	// about standard normal for a concept that the unit ignores, and large for a response.
	Z float64

	Responsive, Suppressed bool

	Stimuli, StimuliResponding int // shown for the concept, and responded to; −1 if the trials name none
}

// Analyzer analyses the units of one recording, one at a time. It holds
// scratch space, so each goroutine needs its own.
type Analyzer struct {
	design *Design
	result UnitResult
	tester selective.Tester

	// Of the trials on which the latest unit was observed:
	byConcept, byStimulus *selective.Layout // the second is nil unless some concept has several stimuli
	onsets                []recording.Time
	tallies               []counts.Tally
	schedule              *counts.Schedule // made when it is first needed
	bins                  []int32          // as that counts them
}

// NewAnalyzer returns an Analyzer for the design's recording.
func (d *Design) NewAnalyzer() *Analyzer {
	return &Analyzer{design: d, tester: selective.Tester{Test: &d.test}}
}

// Analyze counts and tests the ascending spikes of Recording.Units[unit].
// The result is valid until the next call, and must not be changed.
func (a *Analyzer) Analyze(unit int, spikes []recording.Time) *UnitResult {
	d, r, trials := a.design, &a.result, a.design.valid
	if u := &d.rec.Units[unit]; u.Observed != nil {
		trials = d.observed(u)
	}
	a.arrange(trials)
	if a.schedule == nil {
		a.schedule = counts.NewSchedule(d.grid, a.onsets, a.byConcept.GroupOf)
		a.bins = make([]int32, len(r.Responses)*len(d.grid.BinEdges))
	}
	edges := d.grid.BinEdges
	clear(a.bins)
	clear(a.tallies)
	a.schedule.Count(a.tallies, a.bins, spikes)
	for i := range a.tallies {
		r.Counts[i], r.BaselineCounts[i] = a.tallies[i][inWindow], a.tallies[i][inBaseline]
	}
	a.test(unit, spikes)
	for g := range r.Responses {
		c, psth := &r.Responses[g], r.PSTH[g*(len(edges)-1):]
		for b, count := range a.bins[g*len(edges):][:len(edges)-1] {
			psth[b] = float64(count) * float64(recording.Second) / (float64(c.Trials) * float64(edges[b+1]-edges[b]))
		}
		if c.Responsive && !d.rec.NoBaseline {
			c.Latency = a.latency(spikes, g)
		}
	}
	return r
}

// AnalyzeCounts tests a unit of a recording that is Counted. The trials are
// ascending indices into Recording.Trials, and the counts are parallel to them;
// baselines is nil if the design has none: the result's BaselineCounts then mean nothing,
// and its baseline rates are NaN. The result has no PSTH and no latencies.
func (a *Analyzer) AnalyzeCounts(unit int, trials, windows, baselines []int32) *UnitResult {
	a.arrange(trials)
	copy(a.result.Counts, windows)
	copy(a.result.BaselineCounts, baselines)
	for i, count := range windows {
		a.tallies[i] = counts.Tally{selective.Broad: count, inWindow: count, inBaseline: a.result.BaselineCounts[i]}
	}
	a.test(unit, nil)
	return &a.result
}

// TrialsOf returns where the trials of one of the latest result's Responses lie in its Trials, ascending.
func (a *Analyzer) TrialsOf(response int) []int32 {
	return a.byConcept.Group(a.byConcept.Order, response)
}

// arrange groups the observed trials and makes room for their counts, unless they are those of the last unit.
func (a *Analyzer) arrange(trials []int32) {
	if a.byConcept != nil && slices.Equal(trials, a.result.Trials) {
		return
	}
	d, n := a.design, len(trials)
	concepts, stimuli := make([]int, n), make([]int, n)
	a.onsets, a.tallies, a.schedule = make([]recording.Time, n), make([]counts.Tally, n), nil
	for i, at := range trials {
		trial := &d.rec.Trials[at]
		a.onsets[i], concepts[i], stimuli[i] = trial.Onset, trial.Concept, trial.Stimulus
	}
	a.byConcept = d.test.NewLayout(concepts, len(d.rec.Concepts), a.onsets)
	if len(d.rec.Stimuli) > len(d.rec.Concepts) {
		a.byStimulus, a.byConcept.Stimuli = d.test.NewLayout(stimuli, len(d.rec.Stimuli), a.onsets), stimuli
	}
	seen := len(a.byConcept.Labels)
	a.result = UnitResult{
		Trials: slices.Clone(trials), Counts: make([]int32, n), BaselineCounts: make([]int32, n),
		Responses: make([]Response, seen), PSTH: make([]float64, seen*len(d.BinStarts())),
	}
}

// test describes each concept's counts, and makes the calls of the chosen criterion.
// The rest of the default test's outcome stands whatever that is.
func (a *Analyzer) test(unit int, spikes []recording.Time) {
	d, r, layout := a.design, &a.result, a.byConcept
	a.tester.AtRest = sync.OnceValue(func() selective.Rest { return a.atRest(&d.rec.Units[unit], spikes) })
	calls, nonselective := a.tester.Run(layout, a.tallies, layout.Order)
	ps, criterion := pValues(calls), a.criterion(spikes)
	r.Nonselective, r.PValue = nonselective, simes(ps)
	if d.opt.Criterion != Permutation {
		ps = criterion(layout.Order)
	}
	for g, call := range calls {
		c := a.describe(a.TrialsOf(g))
		c.Concept, c.PValue, c.Z, c.Window = layout.Labels[g], ps[g], call.Z, d.test.Parts[call.Part]
		if d.opt.Criterion != Permutation && d.grid != nil {
			c.Window = d.opt.Tested()
		}
		c.Responsive = c.PValue < d.opt.Alpha
		c.Suppressed = call.Suppressed && !c.Responsive
		r.Responses[g] = c
	}
	a.testStimuli()
	r.ShuffledCalls, r.ShuffledTests = 0, 0
	if unit%d.stride == 0 {
		shuffled := criterion(layout.Shuffle(rand.New(rand.NewPCG(d.opt.Seed, uint64(d.rec.Units[unit].Index)))))
		r.ShuffledCalls, r.ShuffledTests = floats.Count(func(p float64) bool { return p < d.opt.Alpha }, shuffled), len(shuffled)
	}
}

// describe returns the rates on some observed trials.
func (a *Analyzer) describe(trials []int32) Response {
	var sum, squares, baseline int
	counts, baselines := a.result.Counts, a.result.BaselineCounts
	for _, i := range trials {
		sum, squares, baseline = sum+int(counts[i]), squares+int(counts[i])*int(counts[i]), baseline+int(baselines[i])
	}
	n, total, seconds := float64(len(trials)), float64(sum), a.design.opt.Window.Length().Seconds()
	return Response{
		Trials: len(trials), Latency: math.NaN(),
		Rate: total / (n * seconds), RateSE: math.Sqrt((n*float64(squares)-total*total)/(n-1)) / (n * seconds),
		BaselineRate: float64(baseline) / (n * a.design.test.Baseline.Seconds()), // 0/0 if there is none
	}
}

// atRest counts the spikes in as long a time again before each baseline, as far as the previous trial's window leaves it free.
// Some files hold spikes only around trials, so the time before the earliest of them does not count.
func (a *Analyzer) atRest(u *recording.Unit, spikes []recording.Time) (rest selective.Rest) {
	rec, opt := a.design.rec, &a.design.opt
	if opt.Baseline.End > 0 { // a baseline after the onset means a stream with no rest
		return rest
	}
	const enough = 200 // trials, evenly spaced
	step, reach := max(1, len(a.onsets)/enough), recording.Time(0)
	var free []recording.Time
	for i := 0; i < len(a.onsets); i += step {
		span := opt.Baseline.Shift(a.onsets[i] - opt.Baseline.Length())
		if trial := a.result.Trials[i]; trial > 0 {
			span.Start = max(span.Start, rec.Trials[trial-1].Onset+opt.Window.End)
		}
		if span.Start >= span.End || !rec.Observed(u, span) {
			span.Start = span.End
		}
		spikes = counts.From(spikes, span.Start)
		if within := counts.Within(spikes, span); len(within) > 0 {
			rest.Spikes, reach = rest.Spikes+float64(len(within)), max(reach, span.End-within[0])
		}
		free = append(free, span.Length())
	}
	for i, length := range free {
		rest.Expected += float64(min(reach, length)) / float64(opt.Baseline.Length()) * float64(a.result.BaselineCounts[i*step])
	}
	return rest
}
