package recording

import (
	"cmp"
	"math"
	"slices"
)

// Time is a moment on a recording's clock, or a duration, in nanoseconds.
// Real spikes sit exactly on window edges, where sums of floating-point
// seconds miscount; whole numbers compare exactly.
type Time int64

// Common durations.
const (
	Millisecond Time = 1e6
	Second      Time = 1e9
)

// Seconds returns the Time nearest to s seconds, for |s| below 9e9.
func Seconds(s float64) Time {
	// Scaling only the fraction keeps the precision of wall-clock times.
	whole := math.Trunc(s)
	return Time(whole)*Second + Time(math.RoundToEven((s-whole)*1e9))
}

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / 1e9 }

// Span is the half-open interval [Start, End).
type Span struct{ Start, End Time }

// Length returns the duration of s.
func (s Span) Length() Time { return s.End - s.Start }

// Shift returns s moved later by t.
func (s Span) Shift(t Time) Span { return Span{s.Start + t, s.End + t} }

// Covers reports whether all of other lies within s.
func (s Span) Covers(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Overlaps reports whether s and other share a moment.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Hull returns the shortest span that covers both s and other.
func (s Span) Hull(other Span) Span { return Span{min(s.Start, other.Start), max(s.End, other.End)} }

// Union returns the moments in any of spans, as ascending and disjoint spans.
// It reuses the memory of spans, and is nil only if spans is.
func Union(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	union := spans[:0]
	for _, s := range spans {
		if last := len(union) - 1; last >= 0 && s.Start <= union[last].End {
			union[last].End = max(union[last].End, s.End)
		} else if s.Length() > 0 {
			union = append(union, s)
		}
	}
	return union
}

// Intersection returns the moments in both a and b, each of which is ascending and disjoint.
func Intersection(a, b []Span) (both []Span) {
	for len(a) > 0 && len(b) > 0 {
		if a[0].Overlaps(b[0]) {
			both = append(both, Span{max(a[0].Start, b[0].Start), min(a[0].End, b[0].End)})
		}
		if a[0].End < b[0].End {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}
