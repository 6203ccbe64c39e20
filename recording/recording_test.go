package recording_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"neurovenn/recording"
)

func Example() {
	onset, spike := 0.1, 0.3
	window := recording.Span{Start: recording.Seconds(0.2), End: recording.Second}.Shift(recording.Seconds(onset))
	fmt.Println("in floats, the spike is in the window:", spike >= onset+0.2)
	fmt.Println("in Time:", recording.Seconds(spike) >= window.Start)

	r := recording.Recording{Units: []recording.Unit{{}, {Observed: []recording.Span{{End: recording.Second}}}}}
	fmt.Println("observed:", r.Observed(&r.Units[0], window), r.Observed(&r.Units[1], window))
	// Output:
	// in floats, the spike is in the window: false
	// in Time: true
	// observed: true false
}

func TestSeconds(t *testing.T) {
	for s, want := range map[float64]recording.Time{
		0.3: 300_000_000, -0.5: -500_000_000, 2821.07176225: 2_821_071_762_250, 1.7e9 + 0.25: 1_700_000_000_250_000_000, 4e-10: 0,
	} {
		if got := recording.Seconds(s); got != want {
			t.Errorf("Seconds(%v) = %d, want %d", s, got, want)
		}
	}
}

// On a clock of 30 ticks, spans can be checked moment by moment.
func TestObservedAgreesWithEachMoment(t *testing.T) {
	const ticks = 30
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, longest int64) (spans []recording.Span, covered [2 * ticks]bool) {
		spans = []recording.Span{}
		for range n {
			s := recording.Span{End: recording.Time(random.Int64N(longest))}.Shift(recording.Time(random.IntN(ticks)))
			for at := s.Start; at < s.End; at++ {
				covered[at] = true
			}
			spans = append(spans, s)
		}
		return recording.Union(spans), covered
	}
	for range 300 {
		invalid, isInvalid := draw(random.IntN(4), 4)
		observed, isObserved := draw(random.IntN(6), 15)
		r, unit := recording.Recording{Invalid: invalid}, recording.Unit{Observed: observed}
		for start := range recording.Time(ticks) {
			want := true
			for end := start + 1; end < ticks; end++ {
				want = want && isObserved[end-1] && !isInvalid[end-1]
				if s := (recording.Span{Start: start, End: end}); r.Observed(&unit, s) != want {
					t.Fatalf("%v within %v and outside %v: want %v", s, observed, invalid, want)
				}
			}
		}
	}
}
