package latent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"neurovenn/features/counts"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// Binning says how trials are cut into bins.
type Binning struct {
	Bin    recording.Time
	Window recording.Span // from each onset; zero for trials that run from start to stop
}

// Layout is a recording's trials, cut into bins. It has those that
// hold a whole bin, and in which some unit was observed.
type Layout struct {
	Bin    recording.Time
	Trials []recording.Trial
	Spans  []recording.Span // of each trial's whole bins, in ascending order of start
	Data   Data             // each trial's counts, which Count fills in
	Roles  []Role           // each trial's, which is Test until Split or SetAside changes it

	Short, Unobserved int // trials left out
}

// NewLayout places the bins, and refuses a problem past the limits before any spike is read.
// Without a window, a trial ends at its stop, or at the next presentation in its row.
func NewLayout(rec *recording.Recording, b Binning, dims int) (*Layout, error) {
	if b.Bin <= 0 {
		return nil, errors.New("a bin must have a positive width")
	}
	l := &Layout{Bin: b.Bin, Data: Data{Units: len(rec.Units)}}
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
	for i, span := range l.Spans {
		t := Trial{Values: make([]float32, int(span.Length()/l.Bin)*len(rec.Units)), Concept: l.Trials[i].Concept}
		t = t.without(len(rec.Units), func(u int) bool { return !rec.Observed(&rec.Units[u], span) })
		l.Data.Trials, l.Roles = append(l.Data.Trials, t), append(l.Roles, Test)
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

// Count adds one unit's ascending spikes to Data.
func (l *Layout) Count(unit int, spikes []recording.Time) {
	for i, span := range l.Spans {
		for _, spike := range counts.Find(spikes, span) {
			l.Data.Trials[i].Values[int((spike-span.Start)/l.Bin)*l.Data.Units+unit]++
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
func (l *Layout) Split(heldOut float64, seed uint64) error {
	n := len(l.Trials)
	if n < MinTrials {
		return fmt.Errorf("it takes %d usable trials to train and test on, and it has %d", MinTrials, n)
	}
	if !(heldOut > 0 && heldOut < 1) {
		return fmt.Errorf("a proportion of %g of the trials cannot be held out", heldOut)
	}
	run := min(max(8*l.overlaps()/n, 1), n/MinTrials)
	rng := stream(seed, splitting, 0)
	order := rng.Perm((n + run - 1) / run)
	if run == 1 {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(l.Trials[a].Concept, l.Trials[b].Concept) })
	}
	l.Roles = slices.Repeat([]Role{Train}, n)
	deal := func(role Role, fraction float64, least int) {
		var rest []int
		wanted, offset := max(int(math.Round(fraction*float64(len(order)))), least), rng.IntN(len(order))
		for i, first := range order {
			if (offset+i*wanted)%len(order) >= wanted {
				rest = append(rest, first)
				continue
			}
			for t := first * run; t < min((first+1)*run, n); t++ {
				l.Roles[t] = role
			}
		}
		order = rest
	}
	deal(Test, min(heldOut, 1-2/float64(len(order))), 2)
	deal(Validation, validationFraction, 1)
	l.SetAside(l.Time(Test), Unused, Train, Validation)
	l.SetAside(l.Time(Validation), Unused, Train)
	if !slices.Contains(l.Roles, Train) || !slices.Contains(l.Roles, Validation) {
		return option.Errorf("the %d trials overlap so much that none can be held out: shorten %s", n, option.Name("Window"))
	}
	return nil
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

// SetAside gives a new role to the trials that have one of the old ones, and share time with some ascending, disjoint spans.
func (l *Layout) SetAside(spans []recording.Span, role Role, old ...Role) {
	for i, span := range l.Spans {
		for len(spans) > 0 && spans[0].End <= span.Start {
			spans = spans[1:]
		}
		if len(spans) > 0 && spans[0].Overlaps(span) && slices.Contains(old, l.Roles[i]) {
			l.Roles[i] = role
		}
	}
}

// Time returns the moments of the trials with one of the wanted roles, as disjoint spans.
func (l *Layout) Time(wanted ...Role) []recording.Span {
	return recording.Union(seq.Pick(l.Spans, l.having(wanted...)))
}

// Part returns the trials with a role, which share their memory with Data.
func (l *Layout) Part(role Role) Data {
	return Data{l.Data.Units, seq.Pick(l.Data.Trials, l.having(role))}
}

func (l *Layout) having(wanted ...Role) (trials []int) {
	return seq.Where(len(l.Roles), func(i int) bool { return slices.Contains(wanted, l.Roles[i]) })
}
