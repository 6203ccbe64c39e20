package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/internal/median"
	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// GridBin is the time step of the grid cells' position.
const GridBin = 50 * recording.Millisecond

const maxGridValues = 100_000_000

// GridCells is a population with periodic tuning to one hidden position z, after
// Gao et al. (2016). Each trial starts at z = 0, and z(t+1) ~ Normal(0.99·z(t), 0.01).
// A unit's count has the mean exp(2·sin(ω·z + φ) - 2), with a random phase φ;
// ω is 1 for the first half of the units, and 3 for the rest.
type GridCells struct {
	Units, Trials, Bins int
	Seed                uint64
}

// DefaultGridCells returns 170 trials of 6 s from 100 units.
func DefaultGridCells() GridCells { return GridCells{Units: 100, Trials: 170, Bins: 120} }

// GridRun is what grid cells did. With more trials, a seed gives the same units and the same first trials.
type GridRun struct {
	GridCells
	Phases    []float64   // by unit
	Positions [][]float64 // by trial and bin
	Counts    [][]float32 // by trial, a row of units for each bin
}

// Validate refuses sizes that cannot be simulated.
func (g GridCells) Validate() error {
	if min(g.Units, g.Trials, g.Bins) < 1 || float64(g.Units)*float64(g.Trials)*float64(g.Bins) > maxGridValues {
		return fmt.Errorf("%d units, %d trials and %d bins: each must be positive, and their product at most %d",
			g.Units, g.Trials, g.Bins, maxGridValues)
	}
	return nil
}

// Draw simulates the trials.
func (g GridCells) Draw() (*GridRun, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(g.Seed, 1))
	run := &GridRun{GridCells: g, Phases: seq.Make(g.Units, func(int) float64 { return 2 * math.Pi * random.Float64() })}
	for range g.Trials {
		positions, counts, z := make([]float64, g.Bins), make([]float32, 0, g.Bins*g.Units), 0.0
		for t := range positions {
			positions[t] = z
			for u := range g.Units {
				counts = append(counts, float32(distuv.Poisson{Lambda: run.Rate(u, z), Src: random}.Rand()))
			}
			z = 0.99*z + 0.1*random.NormFloat64()
		}
		run.Positions, run.Counts = append(run.Positions, positions), append(run.Counts, counts)
	}
	return run, nil
}

// Rate returns a unit's mean count in a bin at position z.
func (r *GridRun) Rate(unit int, z float64) float64 {
	frequency := 1.0
	if unit >= r.Units/2 {
		frequency = 3
	}
	return math.Exp(2*math.Sin(frequency*z+r.Phases[unit]) - 2)
}

// WriteNWB saves the run as spikes, at random times within their bins. A trial's
// concept is "left" or "right", the side of 0 on which it spent most time.
func (r *GridRun) WriteNWB(path string) error {
	const margin = recording.Millisecond / 1000 // from a bin's edges, for readers that round differently
	random := rand.New(rand.NewPCG(r.Seed, 2))
	sides := []recording.Concept{{Name: "left"}, {Name: "right"}}
	rec := &recording.Recording{Subject: "gridcells", Concepts: sides, Units: make([]recording.Unit, r.Units)}
	trains, length := make([][]recording.Time, r.Units), recording.Time(r.Bins)*GridBin
	for i, counts := range r.Counts {
		trial := recording.Trial{Index: i, SourceRow: i, Onset: recording.Time(i) * (length + recording.Second)}
		trial.Stop = trial.Onset + length
		if median.Of(slices.Clone(r.Positions[i])) > 0 {
			trial.Concept = 1
		}
		rec.Trials = append(rec.Trials, trial)
		for j, count := range counts {
			u, start := j%r.Units, trial.Onset+recording.Time(j/r.Units)*GridBin
			for range int(count) {
				trains[u] = append(trains[u], start+margin+recording.Time(random.Int64N(int64(GridBin-2*margin))))
			}
		}
	}
	for _, train := range trains {
		slices.Sort(train)
	}
	return WriteNWB(path, rec, trains)
}
