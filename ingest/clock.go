package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"neurovenn/internal/label"
	"neurovenn/internal/median"
	"neurovenn/internal/simd"
	"neurovenn/option"
	"neurovenn/recording"
)

const ms = recording.Millisecond

// maxSeconds bounds times so that any two can be subtracted. It is the year 2112 as a wall-clock time.
const maxSeconds = 4.5e9

// always covers every time that a clock yields.
var always = recording.Span{Start: -maxSeconds * recording.Second, End: maxSeconds * recording.Second}

// clock turns a file's numbers into times.
type clock struct {
	rate   float64     // ticks per second
	unit   string      // as typed; empty if it is the default
	option option.Name // that sets unit
}

func parseClock(name option.Name, unit string) (clock, error) {
	typed := strings.ToLower(strings.TrimSpace(unit))
	if rate, named := map[string]float64{"": 1, "s": 1, "ms": 1e3, "us": 1e6, "µs": 1e6, "μs": 1e6}[typed]; named {
		return clock{rate, unit, name}, nil
	}
	number, isRate := strings.CutSuffix(typed, "hz")
	if kilo, ok := strings.CutSuffix(number, "k"); ok {
		number = strings.TrimSpace(kilo) + "e3"
	}
	rate, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if !isRate || err != nil || !(rate >= 1 && rate <= 1e9) {
		return clock{}, option.Errorf("%s %q: give s, ms, us, or a rate from 1Hz to 1e9Hz such as 32000Hz", name, unit)
	}
	return clock{rate, unit, name}, nil
}

// holds reports whether x ticks is a possible time. NaN is not.
func (c clock) holds(x float64) bool { return math.Abs(x) < maxSeconds*c.rate }

// time converts ticks for which holds is true.
func (c clock) time(x float64) recording.Time {
	// Dividing only the remainder keeps the precision of large counts.
	whole := math.Trunc(x / c.rate)
	rest := math.FMA(-whole, c.rate, x)
	return recording.Time(whole)*recording.Second + recording.Time(math.RoundToEven(rest*1e9/c.rate))
}

// reading says how times were understood.
func (c clock) reading() string {
	if c.rate == 1 {
		return "read as seconds"
	}
	return "read as " + c.unit
}

// errUnit is in the chain of a refusal that the right unit of time would settle.
var errUnit = errors.New("say what the times count")

func (c clock) wrongUnit(format string, args ...any) error {
	return option.Errorf(format+"; %w with %s: s, ms, us or a rate such as 32000Hz", append(args, errUnit, c.option)...)
}

func (c clock) impossible(where string, x float64) error {
	if math.IsInf(x, 0) {
		return fmt.Errorf("%s: holds an infinite time; a missing one must be NaN", where)
	}
	return c.wrongUnit("%s: %g is not a possible time when %s", where, x, c.reading())
}

// spans converts intervals, either end of which may be infinite. It is nil only if their bounds are.
func (c clock) spans(in recording.Intervals) ([]recording.Span, error) {
	if in.Bounds == nil {
		return nil, nil
	}
	spans := make([]recording.Span, len(in.Bounds))
	for i, bounds := range in.Bounds {
		if !(bounds[0] <= bounds[1]) {
			return nil, fmt.Errorf("%s: %v to %v is not an interval, so it is unknown which trials were observed; correct the file",
				in.Name, bounds[0], bounds[1])
		}
		for k, end := range []*recording.Time{&spans[i].Start, &spans[i].End} {
			switch x := bounds[k]; {
			case c.holds(x):
				*end = c.time(x)
			case math.IsInf(x, 0):
				*end = recording.Seconds(math.Copysign(maxSeconds, x))
			default:
				return nil, c.impossible(in.Name, x)
			}
		}
	}
	return spans, nil
}

// times fills dst, which has room, with the ticks that are possible times, and reports whether each is later than the last.
func (c clock) times(dst []recording.Time, ticks []float64) (_ []recording.Time, rising bool) {
	dst, rising = dst[:len(ticks)], true
	n, last, limit := 0, always.Start, maxSeconds*c.rate
	if c.rate == 1 {
		if n = simd.RisingNanoseconds(dst, ticks); n > 0 {
			last = dst[n-1]
		}
	}
	for _, x := range ticks[n:] {
		if !(x < limit && x > -limit) {
			continue
		}
		var t recording.Time
		if c.rate == 1 {
			t = recording.Seconds(x) // the same as c.time, but inlined
		} else {
			t = c.time(x)
		}
		if t <= last {
			rising = false
		}
		dst[n], last = t, t
		n++
	}
	return dst[:n], rising
}

// checkSpikes refuses spike times that cannot be what they were read as, going by the units read so far.
func (s *Checked) checkSpikes() error {
	const (
		longRecording = 6 * 3600 * recording.Second
		// Milliseconds read as seconds put even a fast unit's spikes further apart.
		longInterval = 5 * recording.Second
		// Sparse units in a night's recording can too, if the user confirms the seconds.
		longStatedInterval = 60 * recording.Second
		enoughSpikes       = 10
	)
	var typical []recording.Time
	fractional, active, restarting := false, 0, 0
	for _, f := range s.facts {
		fractional = fractional || f.fractional
		if f.interval > 0 {
			typical = append(typical, f.interval)
		}
		if f.spikes >= enoughSpikes {
			active, restarting = active+1, restarting+bit(f.restarts)
		}
	}
	name, clock, longest := s.units.Name, s.spikeClock, longInterval
	if clock.unit != "" && clock.rate == 1 {
		longest = longStatedInterval
	}
	switch span, spikes := s.spikeSpan(); {
	case spikes >= enoughSpikes && !fractional && clock.unit == "":
		return clock.wrongUnit("%s: the spike times are all whole numbers, so they cannot be seconds", name)
	case span.Length() > longRecording && median.Of(typical) > longest:
		return clock.wrongUnit("%s: when %s, the recording lasts %.0f hours with a spike every %.0f seconds",
			name, clock.reading(), span.Length().Seconds()/3600, median.Of(typical).Seconds())
	case restarting > 1 && 5*restarting >= 4*active:
		return fmt.Errorf("%s: the clock restarts in %d of %d units, so sorting would mix separate stretches of the recording; "+
			"put them on one clock, or in separate files", name, restarting, active)
	}
	return nil
}

// checkChannels refuses a channel whose spikes lie apart from the others', last far longer or shorter, or are as long but displaced.
func (s *Checked) checkChannels() error {
	const enough = 100 // spikes, so that a tenth of a channel's span is never empty by chance
	type channel struct {
		spikes int
		span   recording.Span
		active float64 // seconds that its spikes fill at their typical interval, which a stray one does not change
	}
	channels, trials := map[string]channel{}, s.recording.Trials
	for _, u := range s.recording.Units {
		if f := s.facts[u.Index]; f.spikes > 0 && u.Observed == nil {
			name := "source_id!=" + u.SourceID
			if u.Electrode != "" {
				name = "electrode!=" + u.Electrode
			}
			c := channels[name]
			c.active = max(c.active, f.interval.Seconds()*float64(f.spikes))
			channels[name] = channel{c.spikes + f.spikes, cmp.Or(c.span, f.span).Hull(f.span), c.active}
		}
	}
	// The typical span is that of the channels that cover most of the trials.
	var starts, ends []recording.Time
	task := recording.Span{Start: trials[0].Onset, End: trials[len(trials)-1].Onset}
	for _, c := range channels {
		if 2*(min(c.span.End, task.End)-max(c.span.Start, task.Start)) > task.Length() {
			starts, ends = append(starts, c.span.Start), append(ends, c.span.End)
		}
	}
	if starts == nil {
		return nil
	}
	usual := recording.Span{Start: median.Of(starts)}
	usual.End, _ = median.Pair(ends)
	tenth := usual.Length() / 10
	for _, name := range slices.Sorted(maps.Keys(channels)) {
		c := channels[name]
		early, late := c.span.Start-usual.Start, c.span.End-usual.End
		apart := c.span.End < usual.Start-tenth || c.span.Start > usual.End+tenth
		scaled := c.active > 10*usual.Length().Seconds() || c.span.Length() < min(tenth, recording.Time(c.spikes)*ms)
		displaced := max(early, late) < -tenth || min(early, late) > tenth
		if c.spikes >= enough/10 && (apart || scaled) || c.spikes >= enough && displaced && max(early-late, late-early) < tenth {
			return option.Errorf("the spikes of %s run from %.6g s to %.6g s, but the others' from %.6g s to %.6g s, "+
				"so they are on another clock; correct them, or leave them out with %s %s", strings.Replace(name, "!=", " ", 1),
				c.span.Start.Seconds(), c.span.End.Seconds(), usual.Start.Seconds(), usual.End.Seconds(), optUnits, label.Quote(name))
		}
	}
	return nil
}
