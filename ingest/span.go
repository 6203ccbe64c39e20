package ingest

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"neurovenn/recording"
)

// outsideSpikes returns the spans, before the first spike and after the last,
// that leave trials unobserved. It reads units only until their spikes surround
// all the trials, which the first few usually do.
func (s *Source) outsideSpikes(plan *schedule) ([]recording.Span, error) {
	trials := s.recording.Trials
	needed := s.reach(trials[0])
	for _, trial := range trials {
		needed = needed.Hull(s.reach(trial))
	}
	for start, end := 0, 1; start < len(s.facts); start, end = end, 2*end {
		var batch []int
		for index := start; index < min(end, len(s.facts)); index++ {
			batch = append(batch, index)
		}
		if err := s.readTrains(batch); err != nil {
			return nil, err
		}
		if span, spikes := s.spikeSpan(); spikes > 0 && span.Covers(needed) {
			return nil, nil
		}
	}
	span, spikes := s.spikeSpan()
	if spikes == 0 {
		return nil, fmt.Errorf("%s: none of the units has any spikes", s.population.name)
	}
	if err := s.checkSpikes(); err != nil {
		return nil, err
	}
	outside, lost := s.beyond(span, spikes, trials)
	if 2*lost > len(trials) {
		return nil, fmt.Errorf("%d of %d trials lie outside the span of the spikes: %s runs from %.6g s to %.6g s, but %s from %.6g s to %.6g s; "+
			"they must be on one clock, in the units given by --time-unit and --onset-unit", lost, len(trials),
			plan.onsetName(), trials[0].Onset.Seconds(), trials[len(trials)-1].Onset.Seconds(),
			s.population.name, span.Start.Seconds(), span.End.Seconds())
	}
	return outside, nil
}

// beyond returns the spans that hold the trials which the spikes do not reach,
// and how many those are. Such a trial lies wholly outside the span of the
// spikes, or sticks out by more than a plausible silence of all units at once.
func (o Options) beyond(span recording.Span, spikes int, trials []recording.Trial) (outside []recording.Span, lost int) {
	// A Poisson train is silent for this many mean intervals once in a million times.
	const silentIntervals = 14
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

// readTrains reads the units at the given positions on all cores, for their
// facts alone. Of several failures it returns the earliest unit's.
func (s *Source) readTrains(indexes []int) error {
	errs := make([]error, len(indexes))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(indexes), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			var times []recording.Time
			for i := int(next.Add(1)) - 1; i < len(indexes); i = int(next.Add(1)) - 1 {
				if times, errs[i] = s.readTrain(indexes[i], times); errs[i] != nil {
					return
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
