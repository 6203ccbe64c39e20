package latent

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// ErrOverflow reports data so unlike the training data that a result is not a number.
var ErrOverflow = errors.New("the model gives no finite result on these data")

// Trajectory is the posterior of one trial's states, as a row of dimensions for each bin.
// Over the training trials the dimensions are uncorrelated, with mean 0 and variance 1,
// and the first is the one about which the units say most.
type Trajectory struct{ Mean, SD []float64 }

// Infer returns the trajectory of each trial.
func (m *Model) Infer(ctx context.Context, data Data, r Run) ([]Trajectory, error) {
	if err := data.check(m.Units, m.Dims, m.Noise); err != nil {
		return nil, err
	}
	n, prior, paths := m.Dims, m.dynamics(&m.Weights), make([]Trajectory, len(data.Trials))
	err := r.each(ctx, len(paths), func(a *arena, i int) {
		q := prior.infer(a, m.evidence(a, data.Trials[i]))
		covariances, _ := q.covariances()
		path := Trajectory{Mean: make([]float64, len(q.Mean)), SD: make([]float64, len(q.Mean))}
		for t := range q.bins {
			mulVec(block(path.Mean, t, n), m.Axes, floats.SubTo(a.zeros(n), block(q.Mean, t, n), m.Origin))
			half := mul(m.Axes, block(covariances, t, n*n), n)
			for d := range n {
				path.SD[t*n+d] = math.Sqrt(dot(block(half, d, n), m.Axes[d*n:]))
			}
		}
		paths[i] = path
	})
	if slices.ContainsFunc(paths, func(t Trajectory) bool { return !finite(t.Mean...) || !finite(t.SD...) }) {
		return nil, ErrOverflow
	}
	return paths, err
}

// each shares the work on some trials among the jobs.
func (r Run) each(ctx context.Context, trials int, do func(a *arena, trial int)) error {
	arenas := make([]arena, max(r.Jobs, 1))
	return parallel.Each(ctx, trials, len(arenas), func(worker, i int) {
		r.beat()
		arenas[worker].reset()
		do(&arenas[worker], i)
	})
}

func (m *Model) evidence(a *arena, t Trial) evidence {
	e, _ := m.encode(a, &m.Weights, t)
	return e
}

// orient chooses the axes, since a model is the same under any linear change of its states.
// They diagonalise both the states' covariance and that of their posterior means.
func (m *Model) orient(train Data, r Run) {
	n, prior, a := m.Dims, m.dynamics(&m.Weights), new(arena)
	var means []float64
	covariance := make([]float64, n*n)
	for _, t := range train.sample() {
		r.beat()
		a.reset()
		q := prior.infer(a, m.evidence(a, t))
		covariances, _ := q.covariances()
		addRows(covariance, covariances)
		means = append(means, q.Mean...)
	}
	bins := len(means) / n
	m.Origin = make([]float64, n)
	addRows(m.Origin, floats.ScaleTo(slices.Clone(means), 1/float64(bins), means))
	floats.Sub(means, slices.Repeat(m.Origin, bins))
	ofMeans := tMul(means, means, bins)
	floats.Add(covariance, ofMeans)
	for _, axis := range generalizedEigenvectors(ofMeans, covariance, n) {
		skew := seq.Sum(mul(means, axis, n), func(x float64) float64 { return x * x * x })
		floats.Scale(math.Copysign(math.Sqrt(float64(bins)), skew), axis) // the long tail points up
		m.Axes = append(m.Axes, axis...)
	}
}

// Forecast returns the expected values of the bins that follow a trial, as a row of units for each.
func (m *Model) Forecast(past Trial, bins int, seed uint64) ([]float64, error) {
	if err := (Data{Units: m.Units, Trials: []Trial{past}}).check(m.Units, m.Dims, m.Noise); err != nil {
		return nil, err
	}
	known := len(past.Values) / m.Units
	if bins < 1 || checkSize(m.Units, known+bins, known+bins, m.Dims) != nil {
		return nil, fmt.Errorf("cannot forecast %d bins", bins)
	}
	const draws = 64
	e := m.evidence(new(arena), past)
	e.R, e.P = append(e.R, make([]float64, bins*m.Dims)...), append(e.P, make([]float64, bins*m.Dims*m.Dims)...)
	expected := m.expect(m.dynamics(&m.Weights).infer(new(arena), e), draws, stream(seed, scoring, 0))[known*m.Units:]
	if !finite(expected...) {
		return nil, ErrOverflow
	}
	return expected, nil
}

// expect returns the posterior mean of each unit's value in each bin, from draws in opposite pairs.
func (m *Model) expect(q *posterior, draws int, rng *rand.Rand) []float64 {
	z, means, a := q.zeros(len(q.Mean)), q.zeros(q.bins*m.Units), new(arena)
	for draw := range draws {
		if draw%2 == 0 {
			q.sample(fillNormal(z, rng))
		} else {
			floats.Scale(-1, z)
			floats.AddScaled(z, 2, q.Mean)
		}
		a.reset()
		f, _ := m.decoder().forward(a, m.Decoder, z)
		if m.Noise == Poisson {
			simd.Exp(f, f)
		}
		floats.AddScaled(means, 1/float64(draws), f)
	}
	for i := 0; m.Noise == Gaussian && i < len(means); i++ {
		if u := i % m.Units; !m.unknown(u) {
			means[i] = m.Centre[u] + means[i]/m.Gain[u]
		}
	}
	return means
}
