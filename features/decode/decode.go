// Package decode reads concepts from population vectors: how well a classifier
// tells them apart, and how similar they are. docs/decoding.md gives the methods.
package decode

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/schemas"
)

// Options steers decoding. The zero value is the default.
type Options struct {
	Neurons  int    `json:"neurons,omitempty"` // drawn from each area that has them; 0 takes all
	Shuffles int    `json:"permutations"`      // behind the p-value; 0 means DefaultShuffles
	Seed     uint64 `json:"seed"`
	Jobs     int    `json:"-"` // 0 means all cores; no result depends on it
}

const (
	// DefaultShuffles gives p-values down to 0.005.
	DefaultShuffles = 200
	// MaxShuffles limits Options.Shuffles.
	MaxShuffles = 10_000
	// MaxWork limits neurons × concepts², to which the time is proportional.
	MaxWork = 1_000_000_000

	// A run classifies at least runTests pseudo-trials. Each shuffle is one run, and the accuracy is the mean of realRuns.
	runTests, realRuns = 512, 25
	mostFolds          = 10 // before neurons and trials are drawn anew
	mostReplicates     = 20
)

// Validate returns an error that names the first unusable option. Nil is valid.
func (o *Options) Validate() error {
	if o == nil {
		return nil
	}
	return cmp.Or(option.Within("Neurons", o.Neurons, 0, math.MaxInt32), option.Within("Shuffles", o.Shuffles, 0, MaxShuffles))
}

// Across is what is held out for testing.
type Across string

// The two tests.
const (
	Trials  Across = "trials"
	Stimuli Across = "stimuli" // the classifier never saw the test trial's stimulus
)

// Recording is the trials of one session, in the order of time.
type Recording struct {
	Concepts []int    // numbered across the pool; −1 for a trial to leave out
	Stimuli  []string // parallel to Concepts
}

// Neuron is one distinct cell.
type Neuron struct {
	groups.Origin
	Session int       // index of its Recording
	Scores  []float32 // by trial: the square root of its count, or NaN if it was not observed
}

// Decode cross-validates a classifier on pseudo-populations of a pool's neurons, and then of each area's:
// across trials, and across stimuli if concepts have several. The pool gives the names.
func Decode(ctx context.Context, p *pool.Pool, recordings []Recording, neurons []Neuron, o Options) (
	rows []schemas.Accuracy, confusions []schemas.Confusion, err error,
) {
	o.Shuffles = cmp.Or(o.Shuffles, DefaultShuffles)
	for _, across := range []Across{Trials, Stimuli} {
		d := newDesign(recordings, neurons, across, o)
		k := len(d.concepts)
		if k < 2 {
			continue
		}
		var row schemas.Accuracy
		var proportions []float64
		for i, s := range groups.Samples(d.eligible, func(n int) groups.Origin { return neurons[n].Origin }) {
			if len(s.Neurons) < o.Neurons {
				continue
			}
			if i == 0 || len(s.Neurons) < len(d.eligible) { // an area with all of them has the same result
				if row, proportions, err = d.decode(ctx, s); err != nil {
					return nil, nil, err
				}
			}
			row.Pool, row.Area = p.Name, s.Area
			rows = append(rows, row)
			for at, proportion := range proportions {
				confusions = append(confusions, schemas.Confusion{
					Pool: p.Name, Area: s.Area, Across: row.Across,
					Concept: p.Concepts[d.concepts[at/k]], Decoded: p.Concepts[d.concepts[at%k]], Proportion: proportion,
				})
			}
		}
	}
	return rows, confusions, nil
}

// decoding is that of one sample, with the tallies of its runs on the real labels.
type decoding struct {
	*design
	sample     groups.Sample
	size       int // of a pseudo-population
	confusions []atomic.Int32
	without    []atomic.Int32 // by replicate: the tests that were correct without it
}

// decode returns a sample's accuracy, and its confusions by shown and then decoded class.
func (d *design) decode(ctx context.Context, s groups.Sample) (row schemas.Accuracy, confusions []float64, err error) {
	classes, size := len(d.concepts), cmp.Or(d.Neurons, len(s.Neurons))
	if size*classes*classes > MaxWork {
		return row, nil, option.Errorf("%d concepts from %d neurons are past the limit of %d for neurons × concepts²; draw fewer with %s",
			classes, size, MaxWork, option.Name("Neurons"))
	}
	x := &decoding{d, s, size, make([]atomic.Int32, classes*classes), make([]atomic.Int32, min(s.Replicates, mostReplicates))}
	folds, correct := (runTests+classes-1)/classes, make([]float64, realRuns+d.Shuffles)
	err = parallel.Each(ctx, len(correct), d.Jobs, func(_, run int) { correct[run] = float64(x.run(run, folds)) })
	if err != nil {
		return row, nil, err
	}
	tests, right, null := float64(realRuns*folds*classes), floats.Sum(correct[:realRuns]), correct[realRuns:]
	asHigh := floats.Count(func(n float64) bool { return n*realRuns >= right }, null)
	floats.Scale(realRuns/tests, null)
	accuracy := x.interval(right/tests, tests, stat.PopVariance(null, nil))
	confusions = seq.Make(classes*classes, func(i int) float64 { return float64(x.confusions[i].Load()) / float64(realRuns*folds) })
	return schemas.Accuracy{
		Across: string(d.across), Neurons: size, Available: len(s.Neurons), Concepts: classes, Chance: 1 / float64(classes),
		Accuracy: accuracy.Value, Low: accuracy.Low, High: accuracy.High, Replicates: s.Level,
		PValue: float64(1+asHigh) / float64(1+d.Shuffles),
	}, confusions, nil
}

// interval is the jackknife's, from how many tests were correct without each replicate. The size of the population is
// fixed, so what a replicate takes away merely by its size is no error. Blocks of neurons share their trials, whose noise is added.
// Near chance the jackknife fails, so the variance is at least that of the shuffles.
func (d *decoding) interval(accuracy, tests, least float64) groups.Estimate {
	s, n := d.sample, len(d.without)
	sizes := make([]float64, n)
	for _, replicate := range s.Replicate {
		sizes[replicate%n]++
	}
	shifts := seq.Make(n, func(r int) float64 { return accuracy - float64(d.without[r].Load())/tests })
	floats.AddScaled(shifts, -floats.Sum(shifts)/float64(len(s.Neurons)), sizes)
	variance := floats.Dot(shifts, shifts) * float64(n-1) / float64(n)
	sessions := seq.Distinct(s.Neurons, func(n int) int { return d.neurons[n].Session })
	trials := seq.Sum(sessions, func(session int) int { return d.sessions[session].trials })
	if s.Level == groups.Neurons {
		variance += accuracy * (1 - accuracy) / float64(trials)
	}
	return groups.Proportion(accuracy, max(variance, least), min(float64(trials), tests), sizes)
}

// Method describes decoding for a paper.
func Method() string {
	return fmt.Sprintf("Concepts were decoded from pseudo-populations, in which neurons that were recorded together "+
		"kept the same trials. The classifier was a diagonal linear discriminant on the square roots of the counts, "+
		"with each neuron's concept means shrunk by its own signal-to-noise ratio. "+
		"Each fold held out one trial of every concept, with its immediate repeats, or, across stimuli, "+
		"all trials of one of its stimuli, and everything was fitted to the rest. "+
		"Neurons and folds were drawn anew until at least %d pseudo-trials had been classified. "+
		"The interval came from a jackknife over subjects, recordings or blocks of neurons. "+
		"For the p-value, these runs' labels were shuffled within each recording or, across stimuli, the stimuli among the concepts.",
		realRuns*runTests)
}
