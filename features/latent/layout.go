package latent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"neurovenn/features/counts"
	"neurovenn/option"
	"neurovenn/recording"
)

// Binning says how trials are cut into bins.
type Binning struct {
	Bin    recording.Time
	Window recording.Span // from each onset; zero for trials that run from start to stop
}

// Layout is where a recording's trials lie in time. It has those that
// hold a whole bin, and in which some unit was observed.
type Layout struct {
	Bin    recording.Time
	Trials []recording.Trial
	Spans  []recording.Span // of each trial's whole bins, in ascending order of start

	Short, Unobserved int // trials left out

	rec *recording.Recording
}

// NewLayout places the bins, and refuses a problem past the limits before any spike is read.
// Without a window, a trial ends at its stop, or at the next presentation in its row.
func NewLayout(rec *recording.Recording, b Binning, dims int) (*Layout, error) {
	if b.Bin <= 0 {
		return nil, errors.New("a bin must have a positive width")
	}
	l := &Layout{Bin: b.Bin, rec: rec}
	bins, longest := 0, 0
	for i, span := range b.spans(rec.Trials) {
		n := max(span.Length()/b.Bin, 0)
		span.End = span.Start + n*b.Bin
		switch {
		case n == 0:
			l.Short++
		case !slices.ContainsFunc(rec.Units, func(u recording.Unit) bool { return rec.Observed(&u, span) }):
			l.Unobserved++
		default:
			l.Trials, l.Spans = append(l.Trials, rec.Trials[i]), append(l.Spans, span)
			bins, longest = bins+int(min(n, maxValues)), max(longest, int(n))
		}
	}
	if len(l.Trials) == 0 && l.Unobserved > 0 {
		return nil, errors.New("no unit was observed throughout any trial")
	}
	if len(l.Trials) == 0 {
		return nil, option.Errorf("no trial has a stop time at least one bin (%g s) after its onset: give %s",
			b.Bin.Seconds(), option.Name("Window"))
	}
	if err := checkSize(len(rec.Units), bins, longest, dims); err != nil {
		return nil, option.Errorf("%w: use a wider %s, or narrow %s, %s or %s",
			err, option.Name("Bin"), option.Name("Window"), option.Name("Trials"), option.Name("Units"))
	}
	return l, nil
}

func (b Binning) spans(trials []recording.Trial) []recording.Span {
	spans, next := make([]recording.Span, len(trials)), map[int]recording.Time{}
	for i, t := range slices.Backward(trials) {
		spans[i] = recording.Span{Start: t.Onset, End: t.Stop}
		if b.Window != (recording.Span{}) {
			spans[i] = b.Window.Shift(t.Onset)
		} else if onset, ok := next[t.SourceRow]; ok {
			spans[i].End = min(t.Stop, onset)
		}
		next[t.SourceRow] = t.Onset
	}
	return spans
}

// NewData returns trials without spikes, which say what units are missing from them.
func (l *Layout) NewData() Data {
	d := Data{Units: len(l.rec.Units), Trials: make([]Trial, len(l.Spans))}
	for i, span := range l.Spans {
		t := Trial{Values: make([]float32, int(span.Length()/l.Bin)*d.Units), Concept: l.Trials[i].Concept}
		d.Trials[i] = t.without(d.Units, func(u int) bool { return !l.rec.Observed(&l.rec.Units[u], span) })
	}
	return d
}

// Count adds one unit's ascending spikes to data from NewData.
func (l *Layout) Count(d Data, unit int, spikes []recording.Time) {
	for i, span := range l.Spans {
		for _, spike := range counts.Find(spikes, span) {
			d.Trials[i].Values[int((spike-span.Start)/l.Bin)*d.Units+unit]++
		}
	}
}

// Role is what a trial is used for.
type Role string

// The roles.
const (
	Train      Role = "train"
	Validation Role = "validation" // decides when training stops
	Test       Role = "test"       // only scored
	Unused     Role = "unused"     // shares time with a trial that must be kept apart from it
	Seen       Role = "seen"       // shares time with a trial to which a saved model was fitted
)

// MinTrials is the fewest trials that can be split.
const MinTrials = 10

const validationFraction = 0.15 // of the trials that are not for testing

// Split gives each trial a role, spreading each concept's trials evenly over the roles.
// No moment has two roles: where trials overlap, runs of them are dealt together,
// and those at the seams are left unused.
func (l *Layout) Split(heldOut float64, seed uint64) ([]Role, error) {
	n := len(l.Trials)
	if n < MinTrials {
		return nil, fmt.Errorf("it takes %d usable trials to train and test on, and it has %d", MinTrials, n)
	}
	if !(heldOut > 0 && heldOut < 1) {
		return nil, fmt.Errorf("a proportion of %g of the trials cannot be held out", heldOut)
	}
	run := min(max(8*l.overlaps()/n, 1), n/MinTrials)
	rng := stream(seed, splitting, 0)
	order := rng.Perm((n + run - 1) / run)
	if run == 1 {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(l.Trials[a].Concept, l.Trials[b].Concept) })
	}
	roles := slices.Repeat([]Role{Train}, n)
	deal := func(role Role, fraction float64, least int) {
		var rest []int
		wanted, offset := max(int(math.Round(fraction*float64(len(order)))), least), rng.IntN(len(order))
		for i, first := range order {
			if (offset+i*wanted)%len(order) >= wanted {
				rest = append(rest, first)
				continue
			}
			for t := first * run; t < min((first+1)*run, n); t++ {
				roles[t] = role
			}
		}
		order = rest
	}
	deal(Test, min(heldOut, 1-2/float64(len(order))), 2)
	deal(Validation, validationFraction, 1)
	l.separate(roles, Test)
	l.separate(roles, Validation)
	if !slices.Contains(roles, Train) || !slices.Contains(roles, Validation) {
		return nil, option.Errorf("the %d trials overlap so much that none can be held out: shorten %s", n, option.Name("Window"))
	}
	return roles, nil
}

// overlaps counts the pairs of trials that share time.
func (l *Layout) overlaps() (pairs int) {
	compareStart := func(s recording.Span, t recording.Time) int { return cmp.Compare(s.Start, t) }
	for i, span := range l.Spans {
		later, _ := slices.BinarySearchFunc(l.Spans[i+1:], span.End, compareStart)
		pairs += later
	}
	return pairs
}

// separate takes out of use the trials that would let training see those of a role.
func (l *Layout) separate(roles []Role, apart Role) {
	for i, overlaps := range l.Overlapping(l.Time(roles, apart)) {
		if overlaps && roles[i] != apart && roles[i] != Test {
			roles[i] = Unused
		}
	}
}

// Time returns the moments of the trials with one of the wanted roles, as disjoint spans.
func (l *Layout) Time(roles []Role, wanted ...Role) []recording.Span {
	var spans []recording.Span
	for _, i := range Having(roles, wanted...) {
		spans = append(spans, l.Spans[i])
	}
	return recording.Union(spans)
}

// Overlapping reports for each trial whether it shares time with ascending, disjoint spans.
func (l *Layout) Overlapping(spans []recording.Span) []bool {
	found := make([]bool, len(l.Spans))
	for i, span := range l.Spans {
		for len(spans) > 0 && spans[0].End <= span.Start {
			spans = spans[1:]
		}
		found[i] = len(spans) > 0 && spans[0].Overlaps(span)
	}
	return found
}

// Having returns the trials with one of the wanted roles.
func Having(roles []Role, wanted ...Role) (trials []int) {
	for i, role := range roles {
		if slices.Contains(wanted, role) {
			trials = append(trials, i)
		}
	}
	return trials
}
