package response

import (
	"cmp"
	"fmt"

	"neurovenn/option"
	"neurovenn/recording"
)

// Criterion is a rule for calling a response.
type Criterion string

// The criteria. The two published ones are for comparison with papers.
const (
	Permutation Criterion = "permutation" // a concept's trials exceed the unit's other trials
	Binwise     Criterion = "binwise"     // rank-sum of overlapping bins against the baseline
	ANOVA       Criterion = "anova"       // one-way ANOVA, then the best concept against the rest
)

// DefaultAlpha returns the level at which c is usually applied: 0.05 for ANOVA,
// which makes one test of each unit, and 0.001 for the criteria that test every concept.
func (c Criterion) DefaultAlpha() float64 {
	if c == ANOVA {
		return 0.05
	}
	return 0.001
}

// Limits on Options.
const (
	MaxOffset = 600 * recording.Second // from onset to any edge of a window
	MinLength = recording.Millisecond  // of the window and of the baseline
	MaxBins   = 5000                   // of a PSTH
	MaxAlpha  = 0.1
)

// Options says where spikes are counted and what counts as a response.
// Spans are half-open, and measured from a trial's onset.
type Options struct {
	Window, Baseline recording.Span
	Bin              recording.Time // width of a PSTH bin
	Alpha            float64        // false-call rate per unit and concept; for ANOVA, per unit
	Criterion        Criterion
	Seed             uint64 // of the shuffled labels; no call depends on it
}

// DefaultOptions returns a window of 0.1 to 1 s, a baseline of −0.5 to 0 s,
// bins of 50 ms, and the permutation test at 0.001.
func DefaultOptions() Options {
	const ms = recording.Millisecond
	return Options{
		Window:    recording.Span{Start: 100 * ms, End: 1000 * ms},
		Baseline:  recording.Span{Start: -500 * ms, End: 0},
		Bin:       50 * ms,
		Alpha:     Permutation.DefaultAlpha(),
		Criterion: Permutation,
	}
}

// Usual reports whether responses are called by the default test, at its default level.
func (o Options) Usual() bool {
	return o.Criterion == Permutation && o.Alpha == Permutation.DefaultAlpha()
}

// Validate returns an error that names the first unusable option.
func (o Options) Validate() error {
	if err := cmp.Or(validateSpan(windowOption, o.Window), validateSpan(baselineOption, o.Baseline)); err != nil {
		return err
	}
	switch {
	case o.Baseline.End > o.Window.Start:
		return option.Errorf("%s must end by the start of %s", setting(baselineOption, o.Baseline), setting(windowOption, o.Window))
	case o.Bin <= 0 || o.Bin > 2*MaxOffset:
		return option.Errorf("%s %g must be above 0 and at most %g seconds", binOption, o.Bin.Seconds(), (2 * MaxOffset).Seconds())
	case o.bins() > MaxBins:
		return option.Errorf("%s %g cuts %s s into %d bins; the limit is %d",
			binOption, o.Bin.Seconds(), spanText(o.Reach()), o.bins(), MaxBins)
	case !(o.Alpha > 0 && o.Alpha <= MaxAlpha):
		return option.Errorf("%s %g must be above 0 and at most %g", option.Name("Alpha"), o.Alpha, MaxAlpha)
	case o.Criterion != Permutation && o.Criterion != Binwise && o.Criterion != ANOVA:
		return option.Errorf("%s %q must be %s, %s or %s", option.Name("Criterion"), o.Criterion, Permutation, Binwise, ANOVA)
	}
	return nil
}

func validateSpan(name option.Name, s recording.Span) error {
	if min(s.Start, s.End) < -MaxOffset || max(s.Start, s.End) > MaxOffset {
		return option.Errorf("%s must lie within %g s of the onset; it is in seconds, not milliseconds",
			setting(name, s), MaxOffset.Seconds())
	}
	if s.Length() < MinLength {
		return option.Errorf("%s must end at least %g s after it starts", setting(name, s), MinLength.Seconds())
	}
	return nil
}

// Reach returns the span around an onset that holds every spike counted.
func (o Options) Reach() recording.Span { return o.Baseline.Hull(o.Window) }

// bins returns the number of PSTH bins, of which the last may be short.
func (o Options) bins() int { return int((o.Reach().Length() + o.Bin - 1) / o.Bin) }

const windowOption, baselineOption, binOption option.Name = "Window", "Baseline", "Bin"

func setting(name option.Name, s recording.Span) option.Text {
	return option.Textf("%s %s", name, spanText(s))
}

// spanText writes s as start:end, in seconds.
func spanText(s recording.Span) string {
	return fmt.Sprintf("%g:%g", s.Start.Seconds(), s.End.Seconds())
}
