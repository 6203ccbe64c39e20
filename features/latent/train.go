package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/parallel"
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

// deck deals trials in a shuffled order, and shuffles again when they run out.
type deck struct {
	Data
	rng  *rand.Rand
	left []int
}

// deal returns a shard, and its bins.
func (d *deck) deal() (shard []Trial, bins int) {
	for ; bins < shardBins; d.left = d.left[1:] {
		if len(d.left) == 0 {
			d.left = d.rng.Perm(len(d.Trials))
		}
		shard = append(shard, d.Trials[d.left[0]])
		bins += len(d.Trials[d.left[0]].Values) / d.Units
	}
	return shard, bins
}

// trainer climbs the bound from one start.
type trainer struct {
	History
	options   Options
	model     *Model
	arenas    []arena // by worker
	train     deck
	bins      float64   // of train
	checked   [][]Trial // the shards of a check
	checkBins int

	weights, mean, best *vector
	gradients           []*vector // by shard
	adam                adam
	pace                float64 // the fraction of the first step sizes still in use

	first, record, mark float64 // validation bounds: at the start, the best, and at the last progress
	stale, plateaus     int
}

func newTrainer(m *Model, start Weights, train, validation Data, o Options, arenas []arena) *trainer {
	t := &trainer{
		options: o, model: m, arenas: arenas, train: deck{Data: train, rng: stream(o.Seed, ordering, 0)},
		bins: float64(train.Bins()), weights: start.vector(), mean: start.vector(), best: start.vector(), pace: 1,
	}
	for range shards {
		t.gradients = append(t.gradients, m.newGradient(start))
	}
	checking, bins := deck{Data: validation, rng: stream(o.Seed, ordering, 1)}, validation.Bins()
	for want := min((leastCheckBins+bins-1)/bins*bins, mostCheckBins); t.checkBins < want; {
		shard, bins := checking.deal()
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
			clear(t.gradients[i].all)
			gradient = &t.gradients[i].Weights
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

// minibatch estimates the bound on all the training data, with the networks' gradients and the states' moments.
func (t *trainer) minibatch() (bound float64, sum *vector) {
	dealt, bins := make([][]Trial, shards), 0
	for i := range dealt {
		shard, more := t.train.deal()
		dealt[i], bins = shard, bins+more
	}
	bound, sum = t.bound(&t.weights.Weights, dealt, training, t.Steps*shards), t.gradients[0]
	for _, part := range t.gradients[1:] {
		floats.Add(sum.all, part.all)
	}
	batches := t.bins / float64(bins)
	floats.Scale(batches, sum.all)
	return batches * bound, sum
}

// step follows one minibatch, and returns its bound per bin.
func (t *trainer) step() float64 {
	bound, sum := t.minibatch()
	w, gradient := t.weights, sum.networks()
	t.Steps++
	warm := t.Steps > warmSteps
	if t.model.Kind == SVAE {
		first, step := t.model.conjugates()
		if bound -= first.divergence(w.First) + step.divergence(w.Step); warm {
			t.follow(first, w.First, sum.First)
			t.follow(step, w.Step, sum.Step)
		}
	} else {
		first, step := t.model.pointEstimates()
		gradient = append(gradient, slices.Concat(first.gradient(w.First, sum.First), step.gradient(w.Step, sum.Step))...)
	}
	if !warm {
		clear(gradient[:len(w.Encoder)])
		clear(gradient[len(w.networks()):])
	}
	t.adam.step(w.all, gradient, t.pace*t.options.Rate)
	return bound / t.bins
}

// follow moves the natural parameters of a posterior over A and Q.
func (t *trainer) follow(c conjugate, eta, sums []float64) {
	if t.options.PlainRate > 0 {
		floats.AddScaled(eta, t.pace*t.options.PlainRate, c.plainGradient(eta, sums))
		return
	}
	floats.AddScaled(eta, t.pace*naturalRate, c.naturalGradient(eta, sums))
}

func (t *trainer) check(trainBound float64) {
	bound := math.NaN()
	if finite(trainBound) && finite(t.mean.all...) {
		bound = t.validate(&t.mean.Weights)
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
