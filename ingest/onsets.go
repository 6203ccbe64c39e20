package ingest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"neurovenn/internal/label"
	"neurovenn/internal/median"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// checkPrecision refuses float32 times so late on the clock that rounding has
// moved spikes in and out of their windows, and tells of those that stripe a PSTH.
func (s *Checked) checkPrecision() error {
	const coarse, tooCoarse = 0.002, 0.05 // seconds
	trials := s.recording.Trials
	latest := max(-trials[0].Onset, trials[len(trials)-1].Onset).Seconds()
	for _, times := range []struct {
		name   string
		single bool
		clock
	}{{s.units.Name, s.units.Single, s.spikeClock}, {s.plan.onsetName(), s.plan.single, s.onsetClock}} {
		ticks := float32(latest * times.rate)
		switch step := float64(math.Nextafter32(ticks, math.MaxFloat32)-ticks) / times.rate; {
		case times.single && step > tooCoarse:
			return fmt.Errorf("%s: the times are float32, which is coarser than 50 ms at %.3g s; "+
				"write them again from the originals, as float64", times.name, latest)
		case times.single && step >= coarse:
			s.report.note("%s is float32, whose precision is only %.0f ms this late on the clock", times.name, step*1e3)
		}
	}
	return nil
}

// checkOnsets refuses onsets that cannot be moments on the recording's clock.
func (s *Checked) checkOnsets() error {
	const (
		mostAtOnce = 8       // concepts on a screen
		leastGap   = 10 * ms // one frame of a fast screen
		// Seconds, read in the spikes' milliseconds, come out below this.
		leastInheritedGap = 60 * ms
	)
	trials := s.recording.Trials
	gaps := intervals(onsetsOf(trials))
	if len(trials) > 1 && (len(gaps) == 0 || (len(gaps)+1)*mostAtOnce < len(trials)) {
		cause := "the onsets are all equal"
		if len(gaps) > 0 {
			cause = fmt.Sprintf("%d trials have only %d different onsets", len(trials), len(gaps)+1)
		}
		return option.Errorf("%s: %s; give %s a column of times on the spikes' clock, in the unit of %s",
			s.plan.onsetName(), cause, optOnsets, optOnsetUnit)
	}
	least := leastGap
	if s.OnsetUnit == "" && s.onsetClock.rate > 1 {
		least = leastInheritedGap
	}
	if gap := cmp.Or(median.Of(intervals(onsetsOf(s.withoutRepeats()))), median.Of(gaps)); len(gaps) > 0 && gap < least {
		return s.onsetClock.wrongUnit("%s: the onsets are only %.2g milliseconds apart when %s",
			s.plan.onsetName(), gap.Seconds()*1e3, s.onsetClock.reading())
	}
	return nil
}

// checkPlaceholders refuses a label that stands for "not shown", which gives itself away by always having the same onset.
func (s *Checked) checkPlaceholders() error {
	const suspicious = 3
	onsets := make([][]recording.Time, len(s.recording.Concepts))
	for _, t := range s.recording.Trials {
		onsets[t.Concept] = append(onsets[t.Concept], t.Onset)
	}
	for concept, times := range onsets {
		if name := s.recording.Concepts[concept].Name; len(times) >= suspicious && times[0] == times[len(times)-1] && !s.mapped[name] {
			return option.Errorf("%s: all %d trials of %q begin at %g s; if that label means that nothing was shown, give %s=%s",
				s.plan.conceptName(), len(times), name, times[0].Seconds(), optExclude, label.Quote(name))
		}
	}
	return nil
}

// noteCrowding tells of trials so close together that a window holds all of the next one,
// and of concepts that share an onset, in case that is a slip.
func (s *Checked) noteCrowding() {
	gaps := intervals(onsetsOf(s.recording.Trials))
	if gap := median.Of(gaps); gap > 0 && 2*gap <= s.Reach.End {
		s.report.note("the onsets are %.2g s apart, so a window that ends at %g s also counts the responses to later trials; "+
			"see %s and %s", gap.Seconds(), s.Reach.End.Seconds(), optWindow, optBaseline)
	}
	if all, trials := len(s.recording.Trials), len(gaps)+1; trials < all {
		s.report.note("%d presentations share %d onsets, and those with one onset count as one trial with several concepts", all, trials)
	}
}

func onsetsOf(trials []recording.Trial) []recording.Time {
	return seq.Map(trials, func(t recording.Trial) recording.Time { return t.Onset })
}

// intervals returns those between the different ones of some ascending times.
func intervals[T recording.Time | float64](times []T) (gaps []T) {
	for i := 1; i < len(times); i++ {
		if gap := times[i] - times[i-1]; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// noteLaterOnsets tells of a column that seems to put the stimulus well after
// the start of most rows, which is the onset only by default.
func (s *Checked) noteLaterOnsets() {
	const late = 0.05 // seconds
	if len(s.Onsets) > 0 || s.plan.onsets != "start_time" {
		return
	}
	for _, name := range seq.Filter(s.plan.table.Names(), stimulusOnsetName.MatchString) {
		c, err := s.plan.table.Column(name)
		if err != nil || c.Ends != nil || c.Numbers == nil {
			continue
		}
		within := 0
		for _, p := range s.plan.shown {
			within += bit(c.Numbers[p.row] >= p.onset+late*s.onsetClock.rate && c.Numbers[p.row] < p.stop)
		}
		if 2*within > len(s.plan.shown) {
			s.report.note("the onsets are start_time, but %s is later; if that is when the stimulus came on, give %s %[1]s",
				label.Quote(name), optOnsets)
			return
		}
	}
}

// checkRestart refuses trials, in the order of their rows, that go back in time and then run
// on among the earlier ones, nearer to those than any two that follow each other.
func (s *Checked) checkRestart() error {
	const few, enoughRuns = 3, 20
	const fewest = 10 // trials in a run, on average; with fewer, the rows are in some other order
	trials := slices.SortedFunc(slices.Values(s.recording.Trials), func(a, b recording.Trial) int { return a.Index - b.Index })
	var gaps []recording.Time
	var back []int
	changes := 0
	for i, t := range trials[1:] {
		switch gap := t.Onset - trials[i].Onset; {
		case gap > bounce:
			gaps = append(gaps, gap)
		case gap < 0 && t.SourceRow != trials[i].SourceRow:
			back = append(back, i+1)
		}
		changes += bit(t.Concept != trials[i].Concept)
	}
	if back == nil || len(gaps) < fewest*len(back) || changes <= 2*len(back) { // sorted by concept
		return nil
	}
	slices.Sort(gaps)
	least := gaps[len(gaps)/100]
	var earlier []recording.Time
	among, crowded, between := 0, 0, 0
	ends := append(slices.Clone(back[1:]), len(trials))
	for k, start := range back[:min(len(back), enoughRuns)] {
		earlier = append(earlier, onsetsOf(trials[len(earlier):start])...)
		slices.Sort(earlier)
		for _, t := range trials[start:ends[k]] {
			if i, _ := slices.BinarySearch(earlier, t.Onset); i > 0 && i < len(earlier) {
				apart := min(t.Onset-earlier[i-1], earlier[i]-t.Onset)
				among, crowded, between = among+1, crowded+bit(apart > bounce && apart < least/4), between+bit(apart < least*3/5)
			}
		}
	}
	what := fmt.Sprintf("the onsets go back from %.6g s to %.6g s at row %d, and then overlap earlier trials",
		trials[back[0]-1].Onset.Seconds(), trials[back[0]].Onset.Seconds(), trials[back[0]].SourceRow)
	switch {
	case between < max(few, among/20):
	case crowded >= max(few, among/20) && 10*crowded < 9*among: // nearly all are so near where the columns of a wide table were stacked
		return fmt.Errorf("%s: %s, so their clock restarts; "+
			"add each block's start to its onsets or, if they are right, sort the rows by onset", s.plan.onsetName(), what)
	default:
		s.report.note("%s; if their clock restarts there, add each block's start to its onsets", what)
	}
	return nil
}
