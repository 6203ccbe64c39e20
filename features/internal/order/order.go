// Package order finds structure in the order of trials that a test on
// shuffled labels would mistake for a response.
package order

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"neurovenn/recording"
)

// Blocked reports whether each concept's trials cluster in time, at any scale.
//
// Slow drift inflates the variance of a concept's sum in proportion to how many
// more trials of the same concept lie near a trial than in a random order.
// Trials are blocked if that excess is both large and beyond chance.
func Blocked(trials []recording.Trial, concepts int) bool {
	n := float64(len(trials))
	var alike, runs, shown float64 // alike: the chance that two trials show one concept
	for _, count := range repeats(trials, concepts) {
		alike += count * (count - 1) / (n * (n - 1))
		shown += min(count, 1)
	}
	if shown < 2 || alike == 0 {
		return false
	}
	for i := range trials {
		if i == 0 || trials[i].Concept != trials[i-1].Concept {
			runs++
		}
	}
	if runs == shown && n >= 2*shown {
		return true
	}
	near := make([]int, concepts)
	for reach := 1; reach <= len(trials)/3; reach *= 2 {
		clear(near)
		var pairs, expected float64
		for i, trial := range trials {
			pairs += float64(near[trial.Concept])
			expected += float64(min(i, reach)) * alike
			near[trial.Concept]++
			if i >= reach {
				near[trials[i-reach].Concept]--
			}
		}
		if excess := pairs - expected; 2*excess/n > 0.5 && excess > 5*math.Sqrt(expected*(1-alike)) {
			return true
		}
	}
	return false
}

// RepeatGap returns the usual short time between onsets when a concept follows
// itself. It reports false unless at least a quarter of the trials do so.
func RepeatGap(trials []recording.Trial) (recording.Time, bool) {
	var gaps []recording.Time
	for i := 1; i < len(trials); i++ {
		if gap := trials[i].Onset - trials[i-1].Onset; gap > 0 && trials[i].Concept == trials[i-1].Concept {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 || len(gaps) < len(trials)/4 {
		return 0, false
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/4], true
}

// Succession is a concept that predictably follows another.
type Succession struct {
	First, Next int            // concepts
	Gap         recording.Time // a window that ends by this reaches into no such trial
}

const (
	maxLag     = 8    // trials ahead that are searched for a succession
	falseAlarm = 1e-5 // per lag and test: a random order must not be refused
	minExcess  = 0.25 // share of a concept's trials, beyond chance, that makes a succession matter
)

// Predictable looks for a concept that starts less than reach after another far
// more often than in a random order.
func Predictable(trials []recording.Trial, concepts int, reach recording.Time) (Succession, bool) {
	counts := repeats(trials, concepts)
	var steps []int
	for lag := 1; lag <= maxLag; lag++ {
		steps = steps[:0]
		for i := lag; i < len(trials); i++ {
			first, next := &trials[i-lag], &trials[i]
			if gap := next.Onset - first.Onset; 0 < gap && gap < reach && first.Concept != next.Concept {
				steps = append(steps, first.Concept*concepts+next.Concept)
			}
		}
		slices.Sort(steps)
		if step, ok := commonStep(steps, counts, float64(len(trials))); ok {
			return Succession{step / concepts, step % concepts, shortestGap(trials)}, true
		}
	}
	return Succession{}, false
}

// commonStep returns the sorted steps' most surprising one, if it is too common
// by itself, or if steps recur too much overall, as when a long list is run twice.
func commonStep(steps []int, counts []float64, trials float64) (step int, ok bool) {
	concepts := len(counts)
	least, recurring, chance := 1.0, 0.0, 0.0
	for len(steps) > 0 {
		n, _ := slices.BinarySearch(steps, steps[0]+1)
		times, first, share := float64(n), counts[steps[0]/concepts], counts[steps[0]%concepts]/trials
		// Each other trial of the first concept repeats this step with probability about share.
		again := (counts[steps[0]%concepts] - 1) / trials
		chance -= times * math.Expm1(-(first-1)*again)
		if n > 1 {
			recurring += times
		}
		if n > 1 && times/first-share >= minExcess {
			if p := mathext.RegIncBeta(times, first-times+1, share); p < least {
				least, step = p, steps[0]
			}
		}
		steps = steps[n:]
	}
	excess := recurring - chance
	return step, least*float64(concepts*concepts) < falseAlarm ||
		least < 1 && excess > minExcess*trials && excess > 6*math.Sqrt(2*chance)
}

// shortestGap returns the shortest time from one concept's onset to another's.
func shortestGap(trials []recording.Trial) recording.Time {
	var gaps []recording.Time
	for i := 1; i < len(trials); i++ {
		if gap := trials[i].Onset - trials[i-1].Onset; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/100] // a stray glitch does not set the window
}

func repeats(trials []recording.Trial, concepts int) []float64 {
	counts := make([]float64, concepts)
	for _, trial := range trials {
		counts[trial.Concept]++
	}
	return counts
}
