package ingest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"neurovenn/features/counts"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// markUnobserved fills in when no unit was observed, and counts the trials that this costs. Some must be left.
func (s *Checked) markUnobserved() error {
	r, clock := &s.recording, s.onsetClock
	if s.TrialList != "" {
		clock = s.spikeClock // the list's unit says nothing of the source's tables
	}
	invalid, err := clock.spans(s.units.Invalid)
	if err != nil {
		return err
	}
	for i, span := range invalid {
		invalid[i].End = max(span.End, span.Start+1) // an instant spoils the trial around it too
	}
	quiet := &silence{onsets: onsetsOf(r.Trials), reach: s.Reach, common: []recording.Span{always}}
	outside, settled, err := s.outsideSpikes(quiet)
	if err != nil {
		return err
	}
	cut, silentAtRest := quiet.cut()
	if cut.Start < 0 && cut.End < s.Reach.End && !s.ConceptsOptional && !r.NoBaseline {
		r.NoBaseline, r.KeptFrom = true, min(0, cut.End+s.Reach.Length()/phaseBins) // the next bin is kept only in part
		s.report.note("spikes are kept only from %.2g s in each trial, so there is no baseline", r.KeptFrom.Seconds())
		s.Reach.Start = r.KeptFrom
		return s.markUnobserved()
	}
	if err := s.invalidate(append(invalid, outside...), "obs_intervals and /intervals/invalid_times"); err != nil || settled {
		return err
	}
	if cut.Length() > 0 {
		return s.neverObserved(cut, "the spikes, which seem to be kept only within trials")
	}
	if pauses, lost := quiet.pauses(s.spikeSpan()), s.report.TrialsUnobserved; !silentAtRest && len(pauses) > 0 {
		if err = s.invalidate(pauses, "the pauses in which all units are silent"); s.report.TrialsUnobserved > lost {
			s.report.note("all units are silent in %s, the first at %.6g s",
				english.Plain(len(pauses), "pause"), pauses[0].Start.Seconds())
		}
	}
	return err
}

// invalidate adds to the spans in which no unit was observed.
func (s *Checked) invalidate(spans []recording.Span, evidence string) error {
	r := &s.recording
	if spans = recording.Union(slices.Concat(spans, r.Invalid)); len(spans) > 0 {
		r.Invalid = spans
	}
	s.report.TrialsUnobserved = 0
	for _, trial := range r.Trials {
		reach := s.Reach.Shift(trial.Onset)
		s.report.TrialsUnobserved += bit(!slices.ContainsFunc(r.Units, func(u recording.Unit) bool { return r.Observed(&u, reach) }))
	}
	if s.report.TrialsUnobserved == len(r.Trials) {
		return s.neverObserved(s.Reach, evidence)
	}
	return nil
}

func (s *Checked) neverObserved(around recording.Span, evidence string) error {
	return option.Errorf("no unit was observed from %.3g s to %.3g s around any onset, going by %s; "+
		"choose a %s and a %s that lie within what was observed",
		around.Start.Seconds(), around.End.Seconds(), evidence, optBaseline, optWindow)
}

// outsideSpikes returns the spans, before the first spike and after the last,
// that leave trials unobserved. It reads units only until their spikes surround
// all the trials and settle that none was in a pause, which the first few usually do.
func (s *Checked) outsideSpikes(quiet *silence) (_ []recording.Span, settled bool, _ error) {
	trials := s.recording.Trials
	needed := s.reach(trials[0])
	for _, trial := range trials {
		needed = needed.Hull(s.reach(trial))
	}
	for start, end := 0, 1; start < len(s.facts); start, end = end, 2*end {
		batch := upTo(min(end, len(s.facts)))[start:]
		if err := s.readTrains(batch, quiet.add); err != nil {
			return nil, false, err
		}
		if span, spikes := s.spikeSpan(); spikes > 0 && span.Covers(needed) && quiet.settled(needed) {
			return nil, true, nil
		}
	}
	span, spikes := s.spikeSpan()
	if spikes == 0 {
		return nil, false, fmt.Errorf("%s: none of the units has any spikes", s.units.Name)
	}
	if err := s.checkSpikes(); err != nil {
		return nil, false, err
	}
	outside, lost := s.beyond(span, spikes, trials)
	if 2*lost > len(trials) {
		return nil, false, option.Errorf("%d of %d trials lie outside the span of the spikes: "+
			"%s runs from %.6g s to %.6g s, but %s from %.6g s to %.6g s; "+
			"they must be on one clock, in the units given by %s and %s", lost, len(trials),
			s.plan.onsetName(), trials[0].Onset.Seconds(), trials[len(trials)-1].Onset.Seconds(),
			s.units.Name, span.Start.Seconds(), span.End.Seconds(), optTimeUnit, optOnsetUnit)
	}
	return outside, false, nil
}

// beyond returns the spans that hold the trials which the spikes do not reach,
// and how many those are. Such a trial lies wholly outside the span of the
// spikes, or sticks out by more than a plausible silence of all units at once.
func (o Options) beyond(span recording.Span, spikes int, trials []recording.Trial) (outside []recording.Span, lost int) {
	silence := span.Length() / recording.Time(max(spikes, silentIntervals)) * silentIntervals
	if spikes < silentIntervals {
		silence = o.reach(trials[0]).Length()
	}
	before, after := recording.Span{Start: always.Start, End: always.Start}, recording.Span{Start: always.End, End: always.End}
	for _, trial := range trials {
		switch r := o.reach(trial); {
		case r.End <= span.Start || span.Start-r.Start > silence:
			before.End = r.Start + 1
			lost++
		case r.Start > span.End || r.End-span.End > silence:
			after.Start = min(after.Start, r.End-1)
			lost++
		}
	}
	// Whichever of a lost trial's windows are asked about, the implausible silence is in them too.
	if before.Length() > 0 {
		before.End = max(before.End, span.Start-min(silence, span.Start-always.Start))
	}
	if after.Length() > 0 {
		after.Start = min(after.Start, span.End+min(silence, always.End-span.End))
	}
	return []recording.Span{before, after}, lost
}

const (
	// A Poisson train is silent for this many mean intervals once in a million times.
	silentIntervals = 14
	// A shorter silence may be a state of the brain, and spoils at most part of one trial.
	leastPause = recording.Second
	phaseBins  = 100
)

// silence is what the units read so far show of when the whole recording was silent.
type silence struct {
	onsets []recording.Time
	reach  recording.Span

	mu     sync.Mutex
	common []recording.Span   // in which no unit fired; each at least half of leastPause
	own    [][]recording.Span // likewise for each unit that has spikes
	phases [phaseBins]int     // spikes by their time within reach, over all trials
}

func (q *silence) add(times []recording.Time) {
	if len(times) == 0 {
		return
	}
	var gaps []recording.Span
	last := always.Start
	for _, t := range times {
		if t-last >= leastPause/2 {
			gaps = append(gaps, recording.Span{Start: last, End: t})
		}
		last = t
	}
	gaps = append(gaps, recording.Span{Start: last, End: always.End})
	var phases [phaseBins]int32
	for _, onset := range q.onsets {
		times = counts.Histogram(phases[:], times, q.reach.Shift(onset))
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.own = append(q.own, gaps)
	q.common = slices.DeleteFunc(recording.Intersection(q.common, gaps), func(s recording.Span) bool { return s.Length() < leastPause/2 })
	for bin, n := range phases {
		q.phases[bin] += int(n)
	}
}

// settled reports whether no further unit could leave any of needed unobserved.
func (q *silence) settled(needed recording.Span) bool {
	return !slices.Contains(q.phases[:], 0) &&
		!slices.ContainsFunc(q.common, func(s recording.Span) bool { return s.Length() >= leastPause && s.Overlaps(needed) })
}

// cut returns the part of reach in which no trial has a spike, if that is far
// beyond chance and lies before the onset or at the end: the file keeps spikes
// only within its trials. If spikes begin only well after the onset, the units
// are instead silent at rest, and no silence says anything.
func (q *silence) cut() (unobserved recording.Span, silentAtRest bool) {
	within := func(start, end int) int {
		return seq.Sum(q.phases[start:min(end, phaseBins)], func(n int) int { return n })
	}
	spikes, filled := within(0, phaseBins), seq.Count(q.phases[:], func(n int) bool { return n > 0 })
	if filled < phaseBins/10 { // too few spikes to tell, or locked to the onsets
		return recording.Span{}, false
	}
	at := func(bin int) recording.Time { return q.reach.Start + q.reach.Length()*recording.Time(bin)/phaseBins }
	for start, end := 0, 0; start < phaseBins; start = end + 1 {
		for end = start; end < phaseBins && q.phases[end] == 0; {
			end++
		}
		// Spikes come in bursts, so this asks for thrice what would rule out a Poisson train.
		if end-start < 3 || (end-start)*spikes < 3*silentIntervals*filled {
			continue
		}
		const leastLatency = 20 * ms
		if at(start) < 0 && at(end) > leastLatency+recording.Time(silentIntervals*filled)*(at(1)-at(0))/recording.Time(spikes) {
			return recording.Span{}, true
		}
		// Responses raise the mean rate, so any gap but the whole baseline must also stand out from units at rest:
		// the bins after it, or the first ones. At one rate, all n spikes fall there with a chance of (1 + gap / rest)⁻ⁿ.
		const rest = phaseBins / 10
		n := within(end%phaseBins, end%phaseBins+rest)
		standsOut := start == 0 && at(end+1) > 0 || float64(n)*math.Log1p(float64(end-start)/rest) >= silentIntervals
		if standsOut && (at(start) < 0 || end == phaseBins) {
			return recording.Span{Start: at(start), End: at(end)}, false
		}
	}
	return recording.Span{}, false
}

// pauses returns the silences within the span of all spikes that stand apart from
// the recording's ordinary ones: ten times as long as any of them, or twice as
// long and beyond what chance would give, both from independent units and from
// the tail of the ordinary silences, as units that burst together have.
func (q *silence) pauses(span recording.Span, spikes int) []recording.Span {
	gaps := seq.Filter(q.common, span.Covers)
	slices.SortFunc(gaps, func(a, b recording.Span) int { return cmp.Compare(a.Length(), b.Length()) })
	ordinary, active := leastPause/2, span.Length()
	for _, gap := range gaps {
		active -= gap.Length()
	}
	for i, gap := range gaps {
		const rare = 1e-4
		interval := active / recording.Time(spikes) // the mean one, were this and all longer gaps pauses
		if length := gap.Length(); length >= 2*ordinary && length > silentIntervals*interval && spikes >= 100 &&
			(length >= 10*ordinary || q.expected(length, span) < rare && tailChance(gaps[:i], length) < rare) {
			pauses := gaps[i:]
			for k, p := range pauses { // the recording went on a little past the last spike
				margin := min(silentIntervals*interval, p.Length()/3)
				pauses[k] = recording.Span{Start: p.Start + margin, End: p.End - margin}
			}
			return recording.Union(pauses)
		}
		ordinary, active = gap.Length(), active+gap.Length()
	}
	return nil
}

// expected returns how many common silences of at least length L there would be
// if each unit kept its own intervals but fired independently of the others:
// Σᵤ nᵤ Πᵥ≠ᵤ sᵥ, where unit u has nᵤ such intervals, and sᵥ = Σ max(0, interval − L) / T
// is the chance that v is silent for L from a random moment.
func (q *silence) expected(length recording.Time, span recording.Span) (count float64) {
	allSilent := 1.0
	for _, gaps := range q.own {
		n, silent := 0.0, 0.0
		for _, gap := range gaps {
			if spare := min(gap.End, span.End) - max(gap.Start, span.Start) - length; spare >= 0 {
				n, silent = n+1, silent+spare.Seconds()/span.Length().Seconds()
			}
		}
		count, allSilent = count*silent+allSilent*n, allSilent*silent
	}
	return count
}

// tailChance returns the chance that the longest silence reaches length, given the
// next longest, x: (length/x)^(−1/γ) in a power-law tail, with Hill's estimate
// of γ from the ten longest of the ascending ordinary ones.
func tailChance(ordinary []recording.Span, length recording.Time) float64 {
	if len(ordinary) == 0 {
		return 0
	}
	base, top := leastPause/2, ordinary
	if n := len(ordinary) - 10; n > 0 {
		base, top = ordinary[n-1].Length(), ordinary[n:]
	}
	gamma := 0.0
	for _, gap := range top {
		gamma += math.Log(gap.Length().Seconds()/base.Seconds()) / float64(len(top))
	}
	return math.Pow(length.Seconds()/top[len(top)-1].Length().Seconds(), -1/gamma)
}
