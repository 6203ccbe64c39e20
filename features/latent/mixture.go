package latent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"neurovenn/internal/simd"
)

// MixtureOptions say what mixture to fit. Only Dims and Clusters are required.
type MixtureOptions struct {
	Dims     int
	Clusters int   // at most; the prior empties those that are not needed
	Noise    Noise // default Gaussian
	Hidden   []int // default 40, 40
	Steps    int   // default 6000
	Seed     uint64
}

const (
	maxClusters     = 1000
	concentration   = 0.05 // of the Dirichlet prior, over all clusters
	meanWeight      = 0.05 // of the prior on a cluster's mean, in points
	clusterVariance = 0.1  // of a cluster, a priori
)

// Mixture is the SVAE whose latents come from Gaussian clusters, and have no dynamics.
// The decoder can bend a cluster, so one can cover a shape that would take many Gaussians.
type Mixture struct {
	networks *Model
	prior    conjugate // of each cluster
	clusters []*cluster
}

// cluster is the posterior of one: normal inverse-Wishart, with its part of a Dirichlet over the weights.
type cluster struct {
	conditional
	eta              []float64
	alpha, logWeight float64
	learned          []float64 // the moments of its points in a minibatch
}

// FitMixture clusters the bins of all trials, each as a point of its own.
func FitMixture(ctx context.Context, data Data, o MixtureOptions) (*Mixture, error) {
	const size, rate = 50, 0.003 // of a minibatch, and of Adam
	if o.Hidden == nil {
		o.Hidden = []int{40, 40}
	}
	shared := Options{Kind: SVAE, Noise: cmp.Or(o.Noise, Gaussian), Dims: o.Dims, Hidden: o.Hidden, Steps: cmp.Or(o.Steps, 6000)}
	if err := shared.Validate(); err != nil {
		return nil, err
	}
	if err := data.check(data.Units, o.Dims, shared.Noise); err != nil {
		return nil, err
	}
	if o.Clusters < 1 || o.Clusters > maxClusters {
		return nil, fmt.Errorf("%d clusters, where 1 to %d are possible", o.Clusters, maxClusters)
	}
	nets, points, rng := newModel(data, shared), data.points(), stream(o.Seed, training, 0)
	m := &Mixture{networks: nets, prior: newConjugate(regression{o.Dims, 1}, make([]float64, o.Dims), meanWeight, clusterVariance)}
	w := m.start(Data{data.Units, points}, o.Clusters, rng)
	learn := func(a *arena, e evidence) *posterior { // the bound holds each point's responsibilities fixed
		q, responsibilities, sums := m.infer(a, e)
		for k, c := range m.clusters {
			addScaled(c.learned, responsibilities[k]*float64(len(points))/size, sums)
		}
		return q
	}
	gradient, drawn, memory, optimiser := nets.newGradient(*w), make([]Trial, size), new(arena), new(adam)
	for step := range shared.Steps {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		for i := range drawn {
			drawn[i] = points[rng.IntN(len(points))]
		}
		clear(gradient.all)
		b := batch{drawn, drawn, fillNormal(make([]float64, size*o.Dims), rng)}
		if !finite(nets.bound(memory, gradient, w, learn, b)) {
			return nil, errors.New("the fit diverged")
		}
		pace := min(1, 4*(1-float64(step)/float64(shared.Steps)))
		optimiser.step(w.all, gradient.networks(), pace*rate)
		m.follow(pace * naturalRate / 2)
	}
	return m, nil
}

// points returns each bin as a trial.
func (d Data) points() (points []Trial) {
	for _, t := range d.Trials {
		for row := range slices.Chunk(t.Values, d.Units) {
			points = append(points, Trial{Values: row, Missing: t.Missing})
		}
	}
	return points
}

// start makes the networks nearly each other's inverse, through the principal
// components. It centres each cluster on a point, with an equal part of them all.
func (m *Mixture) start(points Data, clusters int, rng *rand.Rand) *Weights {
	nets, n, units := m.networks, m.networks.Dims, points.Units
	w, sample := nets.blank(points, rng).clone(), points.sample()
	nets.Weights = *w
	rows, _ := nets.read(new(arena), sample...)
	inputs := series{units, [][]float64{rows}}
	basis, k := inputs.subspace(n, 0, 0, rng, func() {})
	axes := inputs.inBasis(basis, generalizedEigenvectors(inputs.project(basis, k).covariance(0, 0), diagonal(k, 1), k), n)
	encoder, _ := nets.encoder().layers(w.Encoder)
	decoder, _ := nets.decoder().layers(w.Decoder)
	copy(decoder.w, slices.Concat(axes...))
	floats.Scale(math.Sqrt(float64(units)), transpose(encoder.w, decoder.w, n))
	floats.AddConst(2, encoder.bias[n:][:n])
	floats.AddConst(-2, w.LogSD)
	each := float64(len(points.Trials)) / float64(clusters)
	for range clusters {
		centre, _ := nets.encoder().forward(new(arena), w.Encoder, block(rows, rng.IntN(len(sample)), units))
		eta := m.prior.start(centre[:n], diagonal(n, clusterVariance), each)
		m.clusters = append(m.clusters, &cluster{eta: eta, alpha: each, learned: make([]float64, len(eta))})
	}
	m.follow(0)
	return w
}

// infer alternates between a point's q(z) and the clusters' responsibilities for it until
// they agree, starting from the evidence alone. It also returns the point's moments.
func (m *Mixture) infer(a *arena, e evidence) (q *posterior, responsibilities, sums []float64) {
	const maxRounds, tolerance = 20, 1e-4
	n, logP := m.prior.Out, a.zeros(len(m.clusters))
	responsibilities = a.zeros(len(m.clusters))
	prior := m.prior.conditional(a.zeros(n), diagonal(n, meanWeight), 0)
	for round, change := 0, 1.0; ; round++ {
		q = dynamics{First: prior}.infer(a, e)
		sums = slices.Concat([]float64{1}, q.Mean, tMul(q.inverse, q.inverse, n), []float64{1})
		simd.TMul(m.prior.moments(sums).YY, q.Mean, q.Mean, n, 1, n)
		if round == maxRounds || change < tolerance {
			return q, responsibilities, sums
		}
		for k, c := range m.clusters {
			logP[k] = c.logWeight + c.logDensity(sums)
		}
		all := floats.LogSumExp(logP)
		prior.Precision, prior.Cross, change = a.zeros(n*n), a.zeros(n), 0
		for k, c := range m.clusters {
			p := math.Exp(logP[k] - all)
			change, responsibilities[k] = change+math.Abs(p-responsibilities[k]), p
			addScaled(prior.Precision, p, c.Precision)
			addScaled(prior.Cross, p, c.Cross)
		}
	}
}

// follow takes a natural-gradient step towards what the clusters have learned.
func (m *Mixture) follow(rate float64) {
	for _, c := range m.clusters {
		floats.AddScaled(c.eta, rate, m.prior.naturalGradient(c.eta, c.learned))
		c.alpha += rate * (concentration/float64(len(m.clusters)) + *m.prior.moments(c.learned).Count - c.alpha)
		c.conditional, c.logWeight = m.prior.expected(c.eta), mathext.Digamma(c.alpha)
		clear(c.learned)
	}
}

// Assign returns, for each bin of each trial in turn, the probability of each cluster.
func (m *Mixture) Assign(data Data) (all [][]float64, err error) {
	if err := data.check(m.networks.Units, m.networks.Dims, m.networks.Noise); err != nil {
		return nil, err
	}
	for _, point := range data.points() {
		_, probabilities, _ := m.infer(new(arena), m.networks.evidence(new(arena), point))
		if !finite(probabilities...) {
			return nil, ErrOverflow
		}
		all = append(all, probabilities)
	}
	return all, nil
}
