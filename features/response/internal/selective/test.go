// Package selective is the default response test. A trial's score is modelled as
//
//	score = polynomial in time + other events that reach the window + shown concept + noise.
//
// The first two terms are fitted to the reference: the trials of the concepts that
// neither excite nor suppress the unit. Each concept's summed residual is then
// compared with its distribution under permutation of the residuals.
// docs/responses.md gives the method, in the order of [Tester.Run].
package selective

import (
	"math"

	"neurovenn/recording"
)

// A trial's tally counts the overlapping parts of the window, and then the baseline.
const (
	NumParts    = 5
	Broad       = 0    // covers nearly all of the window
	early, late = 1, 4 // do not overlap
	Baseline    = NumParts
)

// Parts returns the parts of window. For 0.1–1 s they are 0.2–1, 0.1–0.4,
// 0.25–0.6, 0.3–0.8 and 0.5–1 s: responses come early or late, brief or long.
func Parts(window recording.Span) (parts []recording.Span) {
	for _, eighteenths := range [NumParts][2]recording.Time{Broad: {2, 18}, early: {0, 6}, {3, 10}, {4, 14}, late: {8, 18}} {
		part := recording.Span{Start: window.Length() * eighteenths[0] / 18, End: window.Length() * eighteenths[1] / 18}
		parts = append(parts, part.Shift(window.Start))
	}
	return parts
}

// Test is the test as all units of a recording get it.
type Test struct {
	Thresholds
	Parts    []recording.Span // all of [Parts], or the window alone
	Reach    recording.Time   // from an onset to the window's end
	Baseline recording.Time   // its length; 0 if there is none
	Blocked  bool             // score each trial against its own baseline
}

// ratio returns the length of part k over that of the baseline.
func (t *Test) ratio(k int) float64 { return float64(t.Parts[k].Length()) / float64(t.Baseline) }

// SmallestP returns the least p-value of a concept shown on n of the trials:
// that of its n trials scoring highest, in a part of the window that was chosen for it.
func (t *Test) SmallestP(n, trials int) float64 {
	return PValue(t.bestOfParts(deviate(math.Exp(-logChoose(trials, n))), maxCorrelation))
}

// bestOfParts turns the largest of the parts' deviates into one that is again
// standard normal. Parts correlate as they overlap, so the correction is less than
// Bonferroni's. The cubic follows the quantiles of the largest of five normals with
// those correlations. The power follows how they fall when the rate varies from
// trial to trial, so that even the early and the late part correlate, by shared.
func (t *Test) bestOfParts(z, shared float64) float64 {
	if len(t.Parts) == 1 {
		return z
	}
	x := min(max(z, -1), 5)
	correction := 0.9878 + x*(-0.2532+x*(0.02659-x*0.000589))
	if shared > 0 {
		correction *= math.Exp(max(0.65-0.18*x, 0.15) * math.Log(1-shared))
	}
	return z - correction
}
