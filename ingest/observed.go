package ingest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"neurovenn/recording"
)

// readObserved gives each unit its obs_intervals.
func (p *population) readObserved(t *table, clock clock, report *Report) error {
	n, err := t.group.find("obs_intervals")
	if n == nil {
		return err
	}
	bounds, err := readColumn(n)
	if err != nil || bounds.len() == 0 {
		return err
	}
	shape := n.data.Shape
	if bounds.texts != nil || len(shape) == 0 || shape[len(shape)-1] != 2 || len(bounds.numbers) != n.data.Len() {
		return n.errorf("has the shape %v, where rows of a start and a stop time are needed", shape)
	}
	pairs := &column{numbers: make([]float64, bounds.len()/2)}
	index, err := n.find(n.path + "_index")
	if index != nil {
		pairs.ends, err = readIndex(index, pairs.len())
	}
	if err = cmp.Or(err, t.checkRows(n.path, pairs.rows())); err != nil {
		return err
	}
	spikes, unstated := column{ends: p.ends}, 0
	for i := range p.units {
		first, end := pairs.row(i)
		if from, to := spikes.row(i); first == end && from < to {
			unstated++ // it fired, so it was observed
			continue
		}
		spans := make([]recording.Span, end-first)
		for k := range spans {
			if spans[k], err = clock.span(n.path, bounds.numbers[2*(first+k)], bounds.numbers[2*(first+k)+1]); err != nil {
				return err
			}
		}
		p.units[i].Observed = recording.Union(spans)
	}
	if unstated > 0 {
		report.note("%s with spikes but no obs_intervals, taken as observed throughout", count(unstated, "unit"))
	}
	return nil
}

// readInvalid returns the spans that the file marks as not to be analysed.
func readInvalid(top *node, clock clock) ([]recording.Span, error) {
	n, err := top.find(invalidTimes)
	if n == nil {
		return nil, err
	}
	t := tableAt(n)
	var bounds [2][]float64
	for i, name := range []string{"start_time", "stop_time"} {
		c, err := t.column(name)
		if err != nil {
			return nil, err
		}
		if bounds[i] = c.numbers; len(c.numbers) != t.rows {
			return nil, fmt.Errorf("%s: is not a vector of times", c.name)
		}
	}
	spans := make([]recording.Span, t.rows)
	for i := range spans {
		if spans[i], err = clock.span(n.path, bounds[0][i], bounds[1][i]); err != nil {
			return nil, err
		}
		spans[i].End = max(spans[i].End, spans[i].Start+1) // an instant spoils the trial around it too
	}
	return spans, nil
}

// span converts an interval, either end of which may be infinite.
func (c clock) span(where string, start, stop float64) (recording.Span, error) {
	if !(start <= stop) {
		return recording.Span{}, fmt.Errorf("%s: %v to %v is not an interval, so it is unknown which trials were observed; correct the file", where, start, stop)
	}
	var ends [2]recording.Time
	for i, x := range []float64{start, stop} {
		switch {
		case c.holds(x):
			ends[i] = c.time(x)
		case math.IsInf(x, 1):
			ends[i] = always.End
		case math.IsInf(x, -1):
			ends[i] = always.Start
		default:
			return recording.Span{}, c.impossible(where, x)
		}
	}
	return recording.Span{Start: ends[0], End: ends[1]}, nil
}

// countUnobserved counts the trials on which no unit was observed. Some trial must have been.
func (s *Source) countUnobserved() error {
	r := &s.recording
	for _, trial := range r.Trials {
		reach := s.Reach.Shift(trial.Onset)
		if !slices.ContainsFunc(r.Units, func(u recording.Unit) bool { return r.Observed(&u, reach) }) {
			s.report.TrialsUnobserved++
		}
	}
	if s.report.TrialsUnobserved == len(r.Trials) {
		return fmt.Errorf("no unit was observed from %g s to %g s around any onset, going by obs_intervals and %s; "+
			"choose a --baseline and a --window that lie within what was observed", s.Reach.Start.Seconds(), s.Reach.End.Seconds(), invalidTimes)
	}
	return nil
}
