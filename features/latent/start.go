package latent

import (
	"math"
	"math/rand/v2"

	"neurovenn/features/latent/internal/dense"
	"neurovenn/features/latent/internal/linear"
	"neurovenn/features/latent/internal/spectral"
)

// sampleBins is how many bins suffice to choose a start, or the axes.
const sampleBins = 30_000

// newModel returns a model without weights, scaled to the data.
func newModel(train Data, o Options) *Model {
	m := &Model{Kind: o.Kind, Noise: o.Noise, Units: train.Units, Dims: o.Dims, Hidden: o.Hidden}
	var bins []float64
	m.Centre, bins = train.means(func(_ int, v float64) float64 { return o.Noise.steady(float32(v)) })
	variances, _ := train.means(func(u int, v float64) float64 {
		deviation := o.Noise.steady(float32(v)) - m.Centre[u]
		return deviation * deviation
	})
	floor := 0.02 // so that the rare spike of a quiet unit does not shout
	if o.Noise == Gaussian {
		floor = max(1e-4*total(variances)/float64(m.Units), 1e-100)
	}
	m.Gain, m.Pseudocount = make([]float64, m.Units), make([]float64, m.Units)
	for u, n := range bins {
		if n > 0 {
			m.Gain[u], m.Pseudocount[u] = 1/math.Sqrt(variances[u]+floor), 0.5/n
		}
	}
	return m
}

// sample returns trials from all over the data, with about sampleBins bins.
func (d Data) sample() []Trial {
	var trials []Trial
	for _, i := range stream(0, ordering, 2).Perm(len(d.Trials))[:min(len(d.Trials), 1+len(d.Trials)*sampleBins/d.Bins())] {
		trials = append(trials, d.Trials[i])
	}
	return trials
}

// starts returns weights under which the latents are linear readouts of the units:
// those with the most shared variance, and the slowest. The second kind finds the
// state itself where tuning is periodic, and the first only its harmonics.
func (m *Model) starts(train Data, o Options) []*vector {
	p := m.newPass()
	series := spectral.Series{Width: m.Units, Heartbeat: o.beat}
	for _, t := range train.sample() {
		p.inputs = nil
		p.read(&t)
		series.Trials = append(series.Trials, p.inputs)
	}
	var starts []*vector
	for _, components := range series.Components(m.Dims, stream(o.Seed, starting, 0)) {
		starts = append(starts, m.start(train, components, stream(o.Seed, starting, 1)))
	}
	return starts
}

// blank returns networks whose outputs are the same for any input.
func (m *Model) blank(train Data, rng *rand.Rand) *vector {
	w := m.newVector(false)
	m.encoder().Randomize(w.Encoder, 1, rng)
	m.decoder().Randomize(w.Decoder, math.Sqrt(float64(m.Dims))/1.5, rng)
	if m.Noise == Poisson {
		rates, _ := train.means(itself)
		for u, rate := range rates {
			if m.Gain[u] > 0 {
				m.decoder().Bias(w.Decoder)[u] = math.Log(rate + m.Pseudocount[u])
			}
		}
	}
	return w
}

// start makes each latent follow one component, with unit variance.
func (m *Model) start(train Data, components []spectral.Component, rng *rand.Rand) *vector {
	n, w := m.Dims, m.blank(train, rng)
	readout, logScales := m.encoder().Shortcut(w.Encoder), m.encoder().Bias(w.Encoder)[n:]
	a, q := make([]float64, n*n), make([]float64, n*n)
	for i, c := range components {
		for u, weight := range c.Weights {
			readout[u*n+i] = weight
		}
		logScales[i] = -math.Log(c.Noise) / 2
		a[i*n+i], q[i*n+i] = c.Persistence, 1-c.Persistence*c.Persistence
	}
	first, step := m.shapes()
	origin, identity := make([]float64, n), dense.Diagonal(n, 1)
	if m.Kind != SVAE {
		linear.Point{Shape: first}.Set(w.First, origin, identity)
		linear.Point{Shape: step}.Set(w.Step, a, q)
		return w
	}
	firstLaw, stepLaw := m.conjugates()
	trials := float64(len(train.Trials))
	copy(w.First, first.MomentsOf(origin, identity, trials))
	copy(w.Step, step.MomentsOf(a, q, float64(train.Bins())-trials))
	dense.AddScaled(w.First, 1, firstLaw.Prior)
	dense.AddScaled(w.Step, 1, stepLaw.Prior)
	return w
}
