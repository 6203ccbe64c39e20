package ingest_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"neurovenn/ingest/format"
	"neurovenn/recording"
	"neurovenn/simulate"
)

// A session's units lie in order on its channels. Each channel also has spikes that are no unit's.
const (
	sampleRate      = 30_000
	perChannel      = 3
	waveformSamples = 6 // of a waveform
	stray           = -1
)

// session is a recording whose spikes lie on samples.
type session struct {
	Trains   [][]int64
	Onsets   []float64
	Concepts []string
}

// newSession moves a simulated recording's spikes onto samples, and returns it as a session too.
func newSession(r *simulate.Recorded) session {
	var s session
	for u, train := range r.Trains {
		var samples []int64
		for _, t := range train {
			samples = append(samples, int64(math.Round(t.Seconds()*sampleRate)))
		}
		samples, r.Trains[u] = slices.Compact(samples), nil
		for _, sample := range samples {
			r.Trains[u] = append(r.Trains[u], recording.Seconds(float64(sample)/sampleRate))
		}
		s.Trains = append(s.Trains, samples)
	}
	for _, trial := range r.Recording.Trials {
		s.Onsets, s.Concepts = append(s.Onsets, trial.Onset.Seconds()), append(s.Concepts, r.Recording.Concepts[trial.Concept].Name)
	}
	return s
}

// smallSession returns a simulated recording with so many units, and the same as a session.
func smallSession(t testing.TB, units int) (*simulate.Recorded, session) {
	study := simulate.DefaultStudy()
	study.Recordings, study.Units, study.Concepts, study.Regions, study.Trials, study.Shown = 1, units, 4, 0, 6, 1
	cohort, err := study.Draw()
	noError(t, err)
	r := cohort.Record(0)
	return r, newSession(r)
}

// waveformOf returns a unit's mean waveform.
func waveformOf(unit int) []float64 { return []float64{0, 1, float64(-20 - unit), 8, 2, 0} }

// Channels returns the number of channels.
func (s session) Channels() int { return (len(s.Trains) + perChannel - 1) / perChannel }

type spike struct {
	sample int64
	unit   int
	scale  float64 // of its waveform; the mean is 1 for each unit
}

// spikes returns those of some units, and stray ones among them, in order of time.
func (s session) spikes(first, end int) (all []spike) {
	for unit := first; unit < min(end, len(s.Trains)); unit++ {
		n := len(s.Trains[unit])
		for i, sample := range s.Trains[unit] {
			all = append(all, spike{sample, unit, 1 + (float64(i)-float64(n-1)/2)/float64(n)})
		}
	}
	for _, onset := range s.Onsets {
		all = append(all, spike{int64((onset + 0.5) * sampleRate), stray, 5})
	}
	slices.SortStableFunc(all, func(a, b spike) int { return cmp.Compare(a.sample, b.sample) })
	return all
}

func (s session) onChannel(channel int) []spike {
	return s.spikes(channel*perChannel, (channel+1)*perChannel)
}

func ofSpikes[T format.Number](spikes []spike, value func(spike) T) []T {
	values := make([]T, len(spikes))
	for i, s := range spikes {
		values[i] = value(s)
	}
	return values
}

// classes numbers a channel's units from first.
func classes(spikes []spike, first, ofStray float64) []float64 {
	return ofSpikes(spikes, func(s spike) float64 {
		if s.unit == stray {
			return ofStray
		}
		return first + float64(s.unit%perChannel)
	})
}

func times(spikes []spike, ticksPerSecond float64) []float64 {
	return ofSpikes(spikes, func(s spike) float64 { return float64(s.sample) * ticksPerSecond / sampleRate })
}

func waveforms(name string, spikes []spike) matVariable {
	v := matVariable{Name: name}
	for i := range waveformSamples {
		v.Columns = append(v.Columns, ofSpikes(spikes, func(s spike) float64 { return s.scale * waveformOf(s.unit)[i] }))
	}
	return v
}

// TrialRows returns the rows of a trial list, each after a prefix.
func (s session) TrialRows(prefix string) string {
	var rows strings.Builder
	for i, onset := range s.Onsets {
		fmt.Fprintf(&rows, "%s%.9f,%s\n", prefix, onset, s.Concepts[i])
	}
	return rows.String()
}

// SpikeRows returns the rows of a spike table with unit and time, each after a prefix.
func (s session) SpikeRows(prefix string) string {
	var rows strings.Builder
	for _, spike := range s.spikes(0, len(s.Trains)) {
		if spike.unit != stray {
			fmt.Fprintf(&rows, "%s%d,%v\n", prefix, spike.unit, float64(spike.sample)/sampleRate)
		}
	}
	return rows.String()
}
