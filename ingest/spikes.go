package ingest

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"neurovenn/features/counts"
	"neurovenn/internal/median"
	"neurovenn/internal/parallel"
	"neurovenn/recording"
)

// trainFacts is what reading one unit showed, for the checks that need many.
type trainFacts struct {
	read       bool
	spikes     int
	nans       int
	fillers    int            // padding, and repeats of one instant
	span       recording.Span // from the first spike to the last
	interval   recording.Time // a typical one between spikes; 0 if there are too few
	fractional bool           // some stored time is not a whole number
	unsorted   bool
	restarts   bool
}

// Spikes returns the spike times of Recording().Units[unit], ascending and
// without NaN, in the memory of dst if that is large enough. Goroutines may
// call it at once, and then read in parallel.
func (s *Checked) Spikes(unit int, dst []recording.Time) ([]recording.Time, error) {
	return s.readTrain(s.recording.Units[unit].Index, dst)
}

var tickBuffers = sync.Pool{New: func() any { return new([]float64) }}

// readTrain is Spikes by position in the file.
func (s *Checked) readTrain(index int, dst []recording.Time) ([]recording.Time, error) {
	if s.units.Counted {
		return nil, errors.New("it holds counts alone, and this needs spike times")
	}
	buffer := tickBuffers.Get().(*[]float64)
	defer tickBuffers.Put(buffer)
	train := &s.units.Trains[index]
	stored, err := train.Read(*buffer)
	if err = cmp.Or(err, checkSize(s.units, train.ID, len(stored))); err != nil {
		return nil, err
	}
	*buffer = stored

	facts := trainFacts{read: true, fillers: len(stored)}
	facts.fractional = slices.ContainsFunc(stored, func(x float64) bool { return x > math.Floor(x) })
	stored = dropPadding(stored)
	times, rising := s.spikeClock.times(slices.Grow(dst[:0], len(stored)), stored)
	if len(times) < len(stored) {
		if i := slices.IndexFunc(stored, func(x float64) bool { return !s.spikeClock.holds(x) && !math.IsNaN(x) }); i >= 0 {
			return nil, s.spikeClock.impossible(s.units.Name, stored[i])
		}
	}
	if facts.nans = len(stored) - len(times); !rising {
		if facts.unsorted = !slices.IsSorted(times); facts.unsorted {
			facts.restarts = restarts(times)
			slices.Sort(times)
		}
		times = dropDoubles(times)
	}
	facts.fillers -= facts.nans + len(times)
	times = dropArtifacts(times, s.artifacts)
	if facts.spikes = len(times); len(times) > 0 {
		facts.span, facts.interval = recording.Span{Start: times[0], End: times[len(times)-1]}, typicalInterval(times)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.facts[index] = facts
	return times, nil
}

// restarts reports whether a train runs forwards, but somewhere falls most of
// the way back to its beginning. A shuffled train, which steps back at every
// other spike, does not, nor does one with a few neighbours swapped.
func restarts(times []recording.Time) bool {
	first, steps, fell := slices.Min(times), 0, false
	for i := 1; i < len(times); i++ {
		if back := times[i-1] - times[i]; back > 0 {
			steps++
			fell = fell || i > 2 && back > recording.Second && back > times[i]-first
		}
	}
	return fell && 3*steps < len(times)
}

// typicalInterval is the median of a sample of the intervals between spikes,
// which long pauses in a recording do not move.
func typicalInterval(times []recording.Time) recording.Time {
	var sample [31]recording.Time
	n := min(len(sample), len(times)-1)
	for k := range n {
		i := k * (len(times) - 1) / n
		sample[k] = times[i+1] - times[i]
	}
	return median.Of(sample[:n])
}

// spikeSpan returns the span and the number of the spikes read so far.
func (s *Checked) spikeSpan() (span recording.Span, spikes int) {
	for _, f := range s.facts {
		if spikes == 0 {
			span, spikes = f.span, f.spikes
		} else if f.spikes > 0 {
			span, spikes = span.Hull(f.span), spikes+f.spikes
		}
	}
	return span, spikes
}

// readTrains reads the units at the given positions on all cores, and shows each to look.
func (s *Checked) readTrains(indexes []int, look func([]recording.Time)) error {
	times := make([][]recording.Time, parallel.Workers(0))
	return parallel.For(context.Background(), len(indexes), len(times), func(worker, i int) (err error) {
		times[worker], err = s.readTrain(indexes[i], times[worker])
		look(times[worker])
		return err
	})
}

// isFiller reports whether a time is one that writers put where they have none.
func isFiller(x float64) bool { return x == 0 || x == -1 }

// dropPadding removes the zeros, or the -1s, that fill a train up to the length of others.
// A single one counts only where it is out of order.
func dropPadding(stored []float64) []float64 {
	if len(stored) < 2 {
		return stored
	}
	for _, x := range []float64{stored[len(stored)-1], stored[0]} {
		last := len(stored) - 1
		if isFiller(x) && last > 0 && (stored[0] == x && stored[1] == x || stored[last] == x && stored[last-1] >= x) {
			stored = slices.DeleteFunc(stored, func(y float64) bool { return y == x })
		}
	}
	return stored
}

// dropDoubles counts once the spikes of an ascending train that share an instant,
// as after two clusters are merged. A clock with steps of 2 ms or more can put
// true spikes together, so its are kept.
func dropDoubles(times []recording.Time) []recording.Time {
	const coarse = 2 * ms
	var step recording.Time // the greatest common divisor of the intervals
	for i := 1; i < len(times) && (step == 0 || step >= coarse); i++ {
		for rest := times[i] - times[i-1]; rest > 0; {
			step, rest = rest, step%rest
		}
	}
	if step >= coarse {
		return times
	}
	return slices.Compact(times)
}

// instant is how far apart two channels may see one artifact.
const instant = ms / 2

// findArtifacts finds the instants at which most of a sample of the units fire, if there
// are far more of those than when each unit is moved by a few milliseconds.
func (s *Checked) findArtifacts() (err error) {
	const sampled, fewestUnits, fewest, excess = 9, 4, 10, 20
	units := len(s.recording.Units)
	if units < fewestUnits {
		return nil
	}
	trains := make([][]recording.Time, min(sampled, units))
	for i := range trains {
		if trains[i], err = s.Spikes(i*units/len(trains), nil); err != nil {
			return err
		}
	}
	most := max(len(trains)/2+1, fewestUnits)
	found := sharedInstants(trains, most)
	if len(found) < fewest {
		return nil
	}
	// The move is an interval that occurs, so that the spikes stay on the steps of a coarse clock.
	all, move := slices.Sorted(slices.Values(slices.Concat(trains...))), always.End
	for i, t := range all {
		if later := counts.From(all[i:], t+4*instant); len(later) > 0 {
			move = min(move, later[0]-t)
		}
	}
	for i, train := range trains {
		for k := range train {
			train[k] += recording.Time(i) * min(move, recording.Second)
		}
	}
	switch {
	case len(found) < excess*len(sharedInstants(trains, most)):
	case 2*most*len(found) > len(all):
		s.report.note("most units fire at the same instants most of the time, so they are copies or artifacts")
	default:
		s.artifacts = found
		s.report.note("most units fire together at %d instants, the first at %.6g s; those spikes are dropped as artifacts",
			len(found), found[0].Start.Seconds())
	}
	return nil
}

// sharedInstants returns when at least so many trains fire, which is over half. Two
// that are neighbours in a ring must then be among them, so only theirs are looked at.
func sharedInstants(trains [][]recording.Time, most int) (found []recording.Span) {
	for i, train := range trains {
		next := trains[(i+1)%len(trains)]
		for _, t := range train {
			if next = counts.From(next, t-instant); len(next) == 0 || next[0] >= t+instant {
				continue
			}
			around, firing := recording.Span{Start: t - instant, End: t + instant}, 0
			for _, other := range trains {
				firing += bit(len(counts.Within(other, around)) > 0)
			}
			if firing >= most {
				found = append(found, around)
			}
		}
	}
	return recording.Union(found)
}

// dropArtifacts removes from an ascending train the spikes within some ascending spans.
func dropArtifacts(times []recording.Time, spans []recording.Span) []recording.Time {
	if spans == nil {
		return times
	}
	kept := times[:0]
	for _, span := range spans {
		before := len(times) - len(counts.From(times, span.Start))
		kept, times = append(kept, times[:before]...), counts.From(times[before:], span.End)
	}
	return append(kept, times...)
}
