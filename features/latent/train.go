package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
)

// The schedule. A check tries the mean of the weights since the last one, which is far less noisy than they are.
const (
	raceSteps   = 300 // the starts compete for so long, and then only the best goes on
	warmSteps   = 50  // only the decoder learns, so that it meets the start before the start can drift
	checkSteps  = 50
	patience    = 4    // checks without progress that make a plateau
	progress    = 2e-3 // the least gain that counts, as a fraction of all gained so far
	plateaus    = 2    // the last ends the fit; the others slow it down
	slowdown    = 4
	maxSetbacks = 12
	naturalRate = 0.2
)

// A minibatch is a fixed number of shards, which are summed in order: so it
// is shared among the cores, and yet does not depend on their number.
const (
	shards    = 8
	shardBins = 64 // a shard takes whole trials until it has this many bins

	// A check takes at least this many validation bins, repeating trials with other noise,
	// and at most that many.
	leastCheckBins = 2_000
	mostCheckBins  = 10_000
)

// dealer returns a function that deals shards of shuffled trials, and shuffles again when they run out.
func (d Data) dealer(rng *rand.Rand) func() (shard []Trial, bins int) {
	var left []int
	return func() (shard []Trial, bins int) {
		for ; bins < shardBins; left = left[1:] {
			if len(left) == 0 {
				left = rng.Perm(len(d.Trials))
			}
			shard = append(shard, d.Trials[left[0]])
			bins += len(d.Trials[left[0]].Values) / d.Units
		}
		return shard, bins
	}
}

// trainer climbs the bound from one start.
type trainer struct {
	History
	options   Options
	model     *Model
	arenas    []arena // by worker
	deal      func() ([]Trial, int)
	bins      float64   // of all training trials
	checked   [][]Trial // the shards of a check
	checkBins int

	weights, mean, best *Weights
	gradients           []*Weights // by shard
	adam                adam
	pace                float64 // the fraction of the first step sizes still in use

	first, record, mark float64 // validation bounds: at the start, the best, and at the last progress
	stale, plateaus     int
}

func newTrainer(m *Model, start Weights, train, validation Data, o Options, arenas []arena) *trainer {
	t := &trainer{
		options: o, model: m, arenas: arenas, deal: train.dealer(stream(o.Seed, ordering, 0)),
		bins: float64(train.Bins()), weights: start.clone(), mean: start.clone(), best: start.clone(), pace: 1,
	}
	t.gradients = seq.Make(shards, func(int) *Weights { return m.newGradient(start) })
	deal, bins := validation.dealer(stream(o.Seed, ordering, 1)), validation.Bins()
	for want := min((leastCheckBins+bins-1)/bins*bins, mostCheckBins); t.checkBins < want; {
		shard, bins := deal()
		t.checked, t.checkBins = append(t.checked, shard), t.checkBins+bins
	}
	if t.first = t.validate(&start); !finite(t.first) {
		t.first, t.Setbacks = math.Inf(-1), maxSetbacks
	}
	t.record, t.mark = t.first, t.first
	return t
}

// climb trains until the given step, or until there is no more to gain.
func (t *trainer) climb(ctx context.Context, until int) error {
	for t.Steps < until && !t.Converged && t.Setbacks < maxSetbacks {
		steps, bound := min(checkSteps, until-t.Steps), 0.0
		clear(t.mean.all)
		for i := 0; i < steps && finite(bound); i++ {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			t.options.beat()
			bound += t.step() / float64(steps)
			floats.AddScaled(t.mean.all, 1/float64(steps), t.weights.all)
		}
		t.check(bound)
	}
	return nil
}

// bound sums those of some shards, each with the next random stream of a purpose. In training it also sets their gradients.
func (t *trainer) bound(w *Weights, shards [][]Trial, p purpose, firstStream int) float64 {
	m, bounds := t.model, make([]float64, len(shards))
	prior := m.dynamics(w)
	_ = parallel.Each(context.Background(), len(shards), len(t.arenas), func(worker, i int) { // it is too short to interrupt
		var gradient *Weights
		if p == training {
			gradient = t.gradients[i]
			clear(gradient.all)
		}
		b := m.newBatch(shards[i], stream(t.options.Seed, p, firstStream+i))
		bounds[i] = m.bound(&t.arenas[worker], gradient, w, prior.infer, b)
	})
	return total(bounds)
}

// validate returns the bound per validation bin, always with the same noise.
func (t *trainer) validate(w *Weights) float64 {
	return t.bound(w, t.checked, validating, 0) / float64(t.checkBins)
}

// step follows one minibatch, and returns its estimate of the bound per training bin.
func (t *trainer) step() float64 {
	dealt, bins := make([][]Trial, shards), 0
	for i := range dealt {
		shard, more := t.deal()
		dealt[i], bins = shard, bins+more
	}
	w, sum, batches := t.weights, t.gradients[0], t.bins/float64(bins)
	bound := batches * t.bound(w, dealt, training, t.Steps*shards)
	for _, part := range t.gradients[1:] {
		floats.Add(sum.all, part.all)
	}
	floats.Scale(batches, sum.all)
	t.Steps++
	first, step := t.model.parameterisations()
	ofFirst, firstDivergence := t.follow(first, w.First, sum.First)
	ofStep, stepDivergence := t.follow(step, w.Step, sum.Step)
	gradient := append(sum.networks(), slices.Concat(ofFirst, ofStep)...)
	if t.Steps <= warmSteps {
		clear(gradient[:len(w.Encoder)])
		clear(gradient[len(w.networks()):])
	}
	t.adam.step(w.all, gradient, t.pace*t.options.Rate)
	return (bound - firstDivergence - stepDivergence) / t.bins
}

// follow learns A and Q from the states' moments. For point estimates it returns a gradient for Adam.
// A posterior it moves itself, and it returns the divergence from the prior that this had.
func (t *trainer) follow(p parameterisation, parameters, sums []float64) (gradient []float64, divergence float64) {
	c, isPosterior := p.(conjugate)
	if !isPosterior {
		return p.(pointEstimate).gradient(parameters, sums), 0
	}
	divergence = c.divergence(parameters)
	if t.Steps > warmSteps {
		floats.AddScaled(parameters, t.pace*naturalRate, t.options.ascent(c, parameters, sums))
	}
	return nil, divergence
}

func (t *trainer) check(trainBound float64) {
	bound := math.NaN()
	if finite(trainBound) && finite(t.mean.all...) {
		bound = t.validate(t.mean)
	}
	if !finite(bound) || bound < t.first-math.Abs(t.first) {
		t.Setbacks++
		t.retreat()
		return
	}
	t.Checks = append(t.Checks, Check{Step: t.Steps, Train: trainBound, Validation: bound})
	if bound > t.record {
		t.record = bound
		copy(t.best.all, t.mean.all)
	}
	if t.stale++; bound > t.mark+progress*(t.mark-t.first) {
		t.mark, t.stale = bound, 0
	}
	if t.stale == patience {
		t.plateaus++
		t.Converged = t.plateaus == plateaus
		t.retreat()
	}
}

// retreat goes back to the best weights, and on from there with smaller steps.
func (t *trainer) retreat() {
	copy(t.weights.all, t.best.all)
	t.adam, t.pace, t.stale = adam{}, t.pace/slowdown, 0
}
