package simplecell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// How a cell is recorded.
const (
	Step      = 10 * recording.Millisecond // what one step of the model stands for
	PeakRate  = 100.0                      // Hz, at the crest of the preferred grating
	MaxTrials = 10_000                     // of each direction

	onScreen = recording.Second
	period   = 2 * recording.Second
)

// Record shows the cell each direction trials times, in a random order, at its
// best frequencies. The concepts are the directions, in degrees. The one unit
// fires as a Poisson process whose rate is the rectified output, and is silent
// between gratings.
func (c *Cell) Record(trials int) (*recording.Recording, []recording.Time) {
	rec := &recording.Recording{Numbered: true, Units: []recording.Unit{{SourceID: "0", Area: "primary visual cortex"}}}
	names := seq.Make(Directions, func(direction int) string { return fmt.Sprint(Degrees(direction)) })
	directions := seq.Places(names)
	rec.Concepts = seq.Map(slices.Sorted(slices.Values(names)), func(name string) recording.Concept { return recording.Concept{Name: name} })
	random := rand.New(rand.NewPCG(c.Options.Seed, spikeStream))
	hertz := c.TemporalFrequency / Step.Seconds()
	var spikes []recording.Time
	for i, slot := range random.Perm(Directions * trials) {
		concept, onset := slot%Directions, recording.Time(i+1)*period
		rec.Trials = append(rec.Trials, recording.Trial{Index: i, SourceRow: i, Concept: concept, Onset: onset, Stop: onset + onScreen})
		amplitude, phase := c.Amplitudes[directions[rec.Concepts[concept].Name]], random.Float64()
		for t := random.ExpFloat64() / PeakRate; t < onScreen.Seconds(); t += random.ExpFloat64() / PeakRate {
			if random.Float64() < amplitude*math.Cos(2*math.Pi*(hertz*t+phase)) {
				spikes = append(spikes, onset+recording.Seconds(t))
			}
		}
	}
	return rec, spikes
}
