package response

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"neurovenn/option"
	"neurovenn/recording"
)

const (
	minRun     = 4   // runs this many times as long as in a random order are blocks
	minNearby  = 0.5 // more runs of the same concept near a run than in a random order
	beyondLuck = 5   // standard deviations by which either must exceed chance
)

// blocked reports whether each concept's trials cluster in time: in one run
// each, in long runs, or in one stretch of the recording. Short runs, such as
// priming makes, are no blocks.
func blocked(trials []recording.Trial, concepts int) bool {
	runs := slices.CompactFunc(slices.Clone(trials), func(a, b recording.Trial) bool { return a.Concept == b.Concept })
	n, changes := float64(len(trials)), float64(len(runs)-1)
	alike, shown := chanceAlike(trials, concepts)
	if shown < 2 || alike == 0 {
		return false
	}
	expected := (n - 1) * (1 - alike)
	return len(runs) == shown && len(trials) >= 2*shown ||
		minRun*changes <= expected && expected-changes > beyondLuck*math.Sqrt(expected*alike) ||
		gathered(runs, concepts)
}

// gathered reports whether, at any scale, more runs of the same concept lie near
// a run than in a random order. Drift inflates the variance of a concept's sum in proportion.
func gathered(runs []recording.Trial, concepts int) bool {
	alike, _ := chanceAlike(runs, concepts)
	near := make([]int, concepts)
	for reach := 1; reach <= len(runs)/3; reach *= 2 {
		clear(near)
		var pairs, expected float64
		for i, run := range runs {
			pairs += float64(near[run.Concept])
			expected += float64(min(i, reach)) * alike
			near[run.Concept]++
			if i >= reach {
				near[runs[i-reach].Concept]--
			}
		}
		if excess := pairs - expected; 2*excess > minNearby*float64(len(runs)) && excess > beyondLuck*math.Sqrt(expected*(1-alike)) {
			return true
		}
	}
	return false
}

// chanceAlike returns the chance that two trials show one concept, and how many concepts are shown.
func chanceAlike(trials []recording.Trial, concepts int) (alike float64, shown int) {
	n := float64(len(trials))
	for _, count := range repeats(trials, concepts) {
		if count > 0 {
			alike, shown = alike+count*(count-1)/(n*(n-1)), shown+1
		}
	}
	return alike, shown
}

// gaps returns the times from each onset to the next, ascending. With repeated, it takes only those where a concept follows itself.
func gaps(trials []recording.Trial, repeated bool) (all []recording.Time) {
	for i := 1; i < len(trials); i++ {
		if gap := trials[i].Onset - trials[i-1].Onset; gap > 0 && (!repeated || trials[i].Concept == trials[i-1].Concept) {
			all = append(all, gap)
		}
	}
	slices.Sort(all)
	return all
}

func repeats(trials []recording.Trial, concepts int) []float64 {
	counts := make([]float64, concepts)
	for _, trial := range trials {
		counts[trial.Concept]++
	}
	return counts
}

// checkSpacing refuses trials that are too close for the windows, given their order.
func (d *Design) checkSpacing() error {
	trials, window, baseline := d.rec.Trials, d.opt.Window, d.opt.Baseline
	// At least a quarter of the trials must follow their own concept, and a quarter of
	// the baseline may hold the end of the last response: that costs little.
	if all := gaps(trials, true); d.Blocked() && len(all) >= max(1, len(trials)/4) {
		if gap := all[len(all)/4]; window.End-(gap+baseline.Start) > baseline.Length()/4 {
			window, baseline = fitBoth(window, baseline, gap)
			return option.Errorf("concepts come in blocks, so each trial is compared with its own baseline, "+
				"but trials are %g s apart and the baseline would hold the previous trial's response; use %s %s",
				gap.Seconds(), setting(windowOption, window), setting(baselineOption, baseline))
		}
	}
	// The last hundredth is allowed for jitter in the onsets.
	if p, ok := predictable(trials, len(d.rec.Concepts), window.End-window.End/100); ok {
		fit := fitWindow(window, p.gap)
		advice := setting(windowOption, fit)
		if baseline.End > fit.Start {
			advice = option.Textf("%s %s", advice, setting(baselineOption, baseline.Shift(-baseline.End)))
		}
		return option.Errorf("%s reaches into the next trial, %g s later, and the order is predictable (%q follows %q): "+
			"one response would be credited to both; use %s",
			setting(windowOption, window), p.gap.Seconds(), d.rec.Concepts[p.next].Name, d.rec.Concepts[p.first].Name, advice)
	}
	return nil
}

// fitWindow shortens window to end within gap.
func fitWindow(window recording.Span, gap recording.Time) recording.Span {
	end := wholeMilliseconds(gap)
	if window.Start > end/2 {
		window.Start = wholeMilliseconds(end / 5)
	}
	return recording.Span{Start: window.Start, End: end}
}

// fitBoth shortens window and baseline so that together they last no more than gap.
func fitBoth(window, baseline recording.Span, gap recording.Time) (_, _ recording.Span) {
	if room := wholeMilliseconds(gap * 4 / 5); window.End > room {
		window = fitWindow(window, room)
	}
	end := min(0, window.Start)
	start := max(end-baseline.Length(), -wholeMilliseconds(gap-window.End))
	return window, recording.Span{Start: start, End: end}
}

func wholeMilliseconds(t recording.Time) recording.Time { return t - t%recording.Millisecond }

// succession is one concept after another. A window that ends by gap reaches into no such trial.
type succession struct {
	first, next int
	gap         recording.Time
}

const (
	maxLag     = 8    // trials ahead that are searched for a succession
	falseAlarm = 1e-5 // per lag and test: a random order must not be refused
	minExcess  = 0.25 // proportion of a concept's trials, beyond chance, that makes a succession matter
)

// predictable looks for a concept that starts less than reach after another far
// more often than in a random order.
func predictable(trials []recording.Trial, concepts int, reach recording.Time) (succession, bool) {
	shown := repeats(trials, concepts)
	for lag := 1; lag <= maxLag; lag++ {
		var steps []int
		shortest := map[int]recording.Time{}
		for i := lag; i < len(trials); i++ {
			first, next := &trials[i-lag], &trials[i]
			if gap := next.Onset - first.Onset; 0 < gap && gap < reach && first.Concept != next.Concept {
				step := first.Concept*concepts + next.Concept
				steps, shortest[step] = append(steps, step), min(gap, cmp.Or(shortest[step], reach))
			}
		}
		if step, ok := commonStep(steps, shown, float64(len(trials))); ok {
			all := gaps(trials, false) // the window must also fit all but 1% of these
			s := succession{step / concepts, step % concepts, min(shortest[step], all[len(all)/100])}
			if closer, ok := predictable(trials, concepts, s.gap); ok {
				s.gap = closer.gap
			}
			return s, true
		}
	}
	return succession{}, false
}

// commonStep returns the most surprising of the steps, if it is too common
// by itself, or if steps recur too much overall, as when a long list is run twice.
func commonStep(steps []int, shown []float64, trials float64) (common int, ok bool) {
	concepts, least := len(shown), 1.0
	var pairs, chance float64 // of trials that make the same step
	slices.Sort(steps)
	for step, n := range runs(steps) {
		times, first, next := float64(n), shown[step/concepts], shown[step%concepts]
		again := (next - 1) / trials // the probability that another trial of the first concept repeats this step
		pairs, chance = pairs+times*(times-1)/2, chance+times*(first-1)*again/2
		if n > 1 && times/first-next/trials >= minExcess {
			if p := mathext.RegIncBeta(times, first-times+1, next/trials); p < least {
				least, common = p, step
			}
		}
	}
	return common, least*float64(concepts*concepts) < falseAlarm ||
		least < 1 && pairs-chance > max(minExcess*trials/2, chance, 8*math.Sqrt(chance)+8)
}
