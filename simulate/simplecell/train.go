package simplecell

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The schedules of learning.
const (
	averagedSteps = 2000
	averagedRate  = 0.4

	sampledSteps        = 4_000_000
	frozenSteps         = 20_000 // during which only the moments are learnt
	firstRate, lastRate = 1e-3, 1e-5
	momentRate          = 5e-5
)

// Each use of a seed has a random stream of its own.
const (
	wiringStream = iota + 1
	movieStream
	spikeStream
)

// Cell is a trained simple cell.
type Cell struct {
	Options Options
	Field   *mat.Dense // the receptive field: the weight of each source, in a row for each lag
	Selectivity
}

// Train grows a cell from random weights. The same options give the same cell.
func Train(ctx context.Context, opt Options) (*Cell, error) {
	if err := opt.Validate(); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(opt.Seed, wiringStream))
	p := newPathway(opt.Arbor, math.Pi*random.Float64())
	w := newWeights(p, opt.Limit, random)
	train := trainAveraged
	if opt.Mode == Sampled {
		train = trainSampled
	}
	if err := train(ctx, p, w, opt); err != nil {
		return nil, err
	}
	cell := &Cell{Options: opt, Field: mat.NewDense(Lags, sources, nil)}
	p.field(cell.Field, w.net(make([]float64, p.inputs())))
	cell.Selectivity = probe(cell.Field)
	return cell, nil
}

// trainSampled adds η·x·(u + ε·u³·m2/m4) for each frame, where m2 and m4 are the running means of u² and u⁴.
func trainSampled(ctx context.Context, p *pathway, w *weights, opt Options) error {
	steps := cmp.Or(opt.Steps, sampledSteps)
	rate, decay := firstRate, math.Pow(lastRate/firstRate, 1/float64(steps))
	next := watch(p, opt.Input, opt.Seed)
	var m2, m4 float64
	for step := 1; step <= steps; step++ {
		if step%4096 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		x := next()
		u := w.output(x)
		pace := max(1/float64(step), momentRate)
		m2, m4 = m2+pace*(u*u-m2), m4+pace*(u*u*u*u-m4)
		if step > frozenSteps {
			w.learn(rate*(u+opt.Epsilon*u*u*u*m2/m4), x)
		}
		rate *= decay
	}
	return nil
}

// trainAveraged adds the mean of the sampled update.
func trainAveraged(ctx context.Context, p *pathway, w *weights, opt Options) error {
	expect := expectation(p, opt.Input)
	net, update := make([]float64, p.inputs()), make([]float64, p.inputs())
	for range cmp.Or(opt.Steps, averagedSteps) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		expect(update, w.net(net), opt.Epsilon)
		w.learn(averagedRate, update)
	}
	return nil
}

// expectation returns a function that sets update to E[x·(u + ε·u³·m2/m4)].
func expectation(p *pathway, input Input) func(update, net []float64, epsilon float64) {
	if input == Gratings {
		return newGratingBank(p).expect
	}
	// For independent sources s of excess kurtosis k, and u = Σg·s:
	// E[s·u] = g, E[s·u³] = 3·m2·g + k·g³, m2 = Σg² and m4 = 3·m2² + k·Σg⁴.
	k := map[Input]float64{Sparse: 3/flashProbability - 3, Laplace: 3, Gaussian: 0, Uniform: -1.2}[input]
	field := mat.NewDense(Lags, sources, nil)
	g := field.RawMatrix().Data
	return func(update, net []float64, epsilon float64) {
		p.field(field, net)
		var m2, fourth float64
		for _, v := range g {
			m2, fourth = m2+v*v, fourth+v*v*v*v
		}
		mix := epsilon * m2 / (3*m2*m2 + k*fourth)
		for j, v := range g {
			g[j] += mix * (3*m2*v + k*v*v*v)
		}
		p.project(update, field)
	}
}

// weights are the synapses, each divided by √A: the ON ones and then the OFF
// ones. None is negative, and their squares sum to 1.
type weights struct {
	all, on, off []float64
	limits       []float64 // parallel to all; nil for none
}

func newWeights(p *pathway, limit float64, random *rand.Rand) *weights {
	n := p.inputs()
	all, mean := make([]float64, 2*n), make([]float64, 2*n)
	for i := range all {
		mean[i] = p.arbor[i%p.sites()]
		all[i] = mean[i] * (0.8 + 0.4*random.Float64())
	}
	floats.Scale(1/floats.Norm(all, 2), all)
	w := &weights{all: all, on: all[:n], off: all[n:]}
	if limit > 0 {
		w.limits = floats.ScaleTo(mean, limit/floats.Norm(mean, 2), mean)
	}
	return w
}

func (w *weights) net(dst []float64) []float64 { return floats.SubTo(dst, w.on, w.off) }

// output returns u = Σw·x, given the ON inputs.
func (w *weights) output(x []float64) float64 { return floats.Dot(w.on, x) - floats.Dot(w.off, x) }

// learn adds gain·x to the ON weights and takes it from the OFF ones, clips them at zero, and rescales.
func (w *weights) learn(gain float64, x []float64) {
	on, off := w.on[:len(x)], w.off[:len(x)]
	for i, input := range x {
		change := gain * input
		on[i], off[i] = max(on[i]+change, 0), max(off[i]-change, 0)
	}
	floats.Scale(1/math.Sqrt(floats.Dot(w.all, w.all)), w.all)
	if w.limits != nil {
		w.saturate()
	}
}

// saturate holds each weight at its limit, and raises the free ones until the
// squares sum to 1 again or none is free.
func (w *weights) saturate() {
	for {
		held, free, exceeded := 0.0, 0.0, false
		for i, v := range w.all {
			if limit := w.limits[i]; v >= limit {
				w.all[i], held, exceeded = limit, held+limit*limit, exceeded || v > limit
			} else {
				free += v * v
			}
		}
		if !exceeded || free == 0 {
			return
		}
		scale := math.Sqrt(max(1-held, free) / free)
		for i, v := range w.all {
			if v < w.limits[i] {
				w.all[i] *= scale
			}
		}
	}
}
