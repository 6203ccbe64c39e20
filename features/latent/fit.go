// Package latent fits low-dimensional trajectories to a population's activity.
//
// In every model a latent state z follows linear Gaussian dynamics, and a decoder
// turns it into each unit's rate. A recognition network reads each bin as Gaussian
// evidence about z, which gives a posterior in time linear in the trial's length.
// PLDS and PfLDS follow Gao et al. (2016), and the structured variational
// autoencoder, with its mixture form, Johnson et al. (2016).
//
// Fit is never given the test trials, so Model.Score on them is held out. The same
// data and options give the same bits for any number of jobs.
package latent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Kind is a family of models.
type Kind string

// The families.
const (
	PLDS  Kind = "plds"  // the decoder is linear
	PfLDS Kind = "pflds" // the decoder is a network
	SVAE  Kind = "svae"  // as PfLDS, with Bayesian dynamics
)

// Noise is how observations scatter about the decoder's output f.
type Noise string

// The kinds of noise.
const (
	Poisson  Noise = "poisson"  // counts with mean exp(f)
	Gaussian Noise = "gaussian" // with a variance for each unit
)

// Options say what to fit, and how. Only Dims is required.
type Options struct {
	Kind   Kind    // default PfLDS
	Noise  Noise   // default Poisson
	Dims   int     // of the latent state, 1 to MaxDims
	Hidden []int   // widths of the networks' tanh layers; default 32, 32
	Rate   float64 // Adam's first step size; default 0.01
	Steps  int     // stop here if early stopping has not; default 6000, or 20 passes over the data if that is more

	Run

	ascent func(c conjugate, eta, sums []float64) []float64 // of an SVAE's dynamics; default the natural gradient
}

// Run is how any long computation is carried out.
type Run struct {
	Seed      uint64
	Jobs      int    // default 1; results do not depend on it
	Heartbeat func() // if set, it is called after each small piece of work, from any goroutine
}

func (r Run) beat() {
	if r.Heartbeat != nil {
		r.Heartbeat()
	}
}

func (o Options) withDefaults() Options {
	o.Kind, o.Noise, o.Rate = cmp.Or(o.Kind, PfLDS), cmp.Or(o.Noise, Poisson), cmp.Or(o.Rate, 0.01)
	if o.Hidden == nil {
		o.Hidden = []int{32, 32}
	}
	if o.ascent == nil {
		o.ascent = conjugate.naturalGradient
	}
	return o
}

// Validate finds the faults that show without the data.
func (o Options) Validate() error {
	const maxLayers, maxWidth = 8, 1024
	o = o.withDefaults()
	switch {
	case !slices.Contains([]Kind{PLDS, PfLDS, SVAE}, o.Kind):
		return fmt.Errorf("unknown model %q", o.Kind)
	case o.Noise != Poisson && o.Noise != Gaussian:
		return fmt.Errorf("unknown noise %q", o.Noise)
	case o.Dims < 1 || o.Dims > MaxDims:
		return fmt.Errorf("%d dimensions, where 1 to %d are possible", o.Dims, MaxDims)
	case len(o.Hidden) == 0 || len(o.Hidden) > maxLayers || slices.Min(o.Hidden) < 1 || slices.Max(o.Hidden) > maxWidth:
		return fmt.Errorf("a network needs 1 to %d hidden layers, each 1 to %d wide", maxLayers, maxWidth)
	case !(o.Rate > 0) || o.Steps < 0:
		return fmt.Errorf("the step size (%g) and the number of steps (%d) must be positive", o.Rate, o.Steps)
	}
	return nil
}

// purpose keeps the random streams of one seed apart.
type purpose uint64

const (
	starting purpose = iota
	ordering
	training
	validating
	scoring
	splitting
)

// stream returns the index-th random stream for a purpose.
func stream(seed uint64, p purpose, index int) *rand.Rand {
	const golden = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG((seed+1)*golden+uint64(p), (uint64(index)+1)*golden))
}

// fillNormal fills x with standard normal noise, and returns it.
func fillNormal(x []float64, rng *rand.Rand) []float64 {
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

// History is how a fit went.
type History struct {
	Checks    []Check
	Steps     int
	Converged bool // early stopping ended it, not the limit on steps
	Setbacks  int  // times it diverged, and went on from its best weights with smaller steps
}

// Check is the evidence lower bound, in nats per bin and without the terms in log x!.
type Check struct {
	Step              int
	Train, Validation float64
}

// Fit trains a model on train until its bound on validation stops rising,
// and returns the weights that did best there.
func Fit(ctx context.Context, train, validation Data, o Options) (*Model, History, error) {
	if err := o.Validate(); err != nil {
		return nil, History{}, err
	}
	o = o.withDefaults()
	if err := train.check(train.Units, o.Dims, o.Noise); err != nil {
		return nil, History{}, fmt.Errorf("training: %w", err)
	}
	if err := validation.check(train.Units, o.Dims, o.Noise); err != nil {
		return nil, History{}, fmt.Errorf("validation: %w", err)
	}
	if _, longest := train.lengths(); longest < 2 {
		return nil, History{}, errors.New("no trial has two bins, so there are no dynamics to fit")
	}
	m := newModel(train, o)
	if o.Steps == 0 {
		o.Steps = max(6000, 20*min(train.Bins()/shardBins, len(train.Trials))/shards)
	}
	arenas := make([]arena, max(o.Jobs, 1))
	var winner *trainer
	for _, start := range m.starts(train, o) {
		t := newTrainer(m, start, train, validation, o, arenas)
		if err := t.climb(ctx, min(raceSteps, o.Steps)); err != nil {
			return nil, History{}, err
		}
		if winner == nil || t.record > winner.record {
			winner = t
		}
	}
	if err := winner.climb(ctx, o.Steps); err != nil {
		return nil, History{}, err
	}
	if !finite(winner.record) {
		return nil, winner.History, errors.New("the fit diverged from its very start")
	}
	m.Weights = *winner.best
	m.orient(train, o.Run)
	if err := m.Validate(); err != nil {
		return nil, winner.History, err
	}
	return m, winner.History, nil
}
