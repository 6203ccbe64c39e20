package latent

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"neurovenn/internal/simd"
)

// system is a random prior with potentials, in both our form and gonum's.
type system struct {
	n, bins      int
	prior        dynamics
	evidence     evidence
	m1, q1, a, q *mat.Dense
}

func scaledNormals(rng *rand.Rand, n int, sd float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = sd * rng.NormFloat64()
	}
	return x
}

func eachSystem(visit func(s system, rng *rand.Rand)) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		n, bins := 1+rng.IntN(6), 1+rng.IntN(7)
		first, step := pointEstimate{regression{Out: n, In: 1}}, pointEstimate{regression{Out: n, In: n}}
		prior := dynamics{first.expected(scaledNormals(rng, first.size(), 0.5)), step.expected(scaledNormals(rng, step.size(), 0.5))}
		s := system{n: n, bins: bins, prior: prior}
		s.evidence = evidence{R: scaledNormals(rng, bins*n, 1), P: make([]float64, bins*n*n)}
		for t := range bins {
			root := scaledNormals(rng, n*n, float64(rng.IntN(3))) // sometimes no evidence at all
			simd.TMul(block(s.evidence.P, t, n*n), root, root, n, n, n)
		}
		m1, q1 := s.prior.First.parameters()
		a, q := s.prior.Step.parameters()
		s.m1, s.q1, s.a, s.q = mat.NewDense(n, 1, m1), mat.NewDense(n, n, q1), mat.NewDense(n, n, a), mat.NewDense(n, n, q)
		visit(s, rng)
	}
}

func times(factors ...mat.Matrix) (m *mat.Dense) {
	m = new(mat.Dense)
	m.Product(factors...)
	return m
}

func plus(a mat.Matrix, sign float64, b mat.Matrix) (m *mat.Dense) {
	m = new(mat.Dense)
	m.Scale(sign, b)
	m.Add(m, a)
	return m
}

func inverse(a mat.Matrix) (m *mat.Dense) {
	m = new(mat.Dense)
	if err := m.Inverse(a); err != nil {
		panic(err)
	}
	return m
}

func agree(t *testing.T, what string, got []float64, want mat.Matrix) {
	t.Helper()
	if values := mat.DenseCopyOf(want).RawMatrix().Data; !floats.EqualApprox(got, values, 1e-9) {
		t.Fatalf("%s: got %v, want %v", what, got, values)
	}
}

func logDensity(z []float64, mean, covariance *mat.Dense) float64 {
	normal, _ := distmv.NewNormal(mean.RawMatrix().Data, mat.NewSymDense(len(z), covariance.RawMatrix().Data), nil)
	return normal.LogProb(z)
}

func TestPosteriorAgreesWithADenseSolve(t *testing.T) {
	eachSystem(func(s system, rng *rand.Rand) {
		n, size := s.n, s.n*s.bins
		part := func(m *mat.Dense, i, j int) *mat.Dense { return m.Slice(i*n, i*n+n, j*n, j*n+n).(*mat.Dense) }
		// difference·z = shift + noise
		difference, noise := mat.NewDense(size, size, diagonal(size, 1)), mat.NewDense(size, size, nil)
		shift, potentials := mat.NewDense(size, 1, nil), mat.NewDense(size, size, nil)
		shift.Copy(s.m1)
		for i := range s.bins {
			part(potentials, i, i).Copy(mat.NewDense(n, n, block(s.evidence.P, i, n*n)))
			if part(noise, i, i).Copy(s.q1); i > 0 {
				part(noise, i, i).Copy(s.q)
				part(difference, i, i-1).Scale(-1, s.a)
			}
		}
		priorMean, priorPrecision := times(inverse(difference), shift), times(difference.T(), inverse(noise), difference)
		covariance := inverse(plus(priorPrecision, 1, potentials))
		mean := times(covariance, plus(times(priorPrecision, priorMean), 1, mat.NewDense(size, 1, s.evidence.R)))

		q := s.prior.infer(new(arena), s.evidence)
		covariances, _ := q.covariances()
		agree(t, "mean", q.Mean, mean)
		second, lagged := plus(covariance, 1, times(mean, mean.T())), mat.NewDense(n, n, nil)
		for i := range s.bins {
			if agree(t, "covariance", block(covariances, i, n*n), part(covariance, i, i)); i > 0 {
				lagged.Add(lagged, part(second, i, i-1))
			}
		}
		first := s.prior.First.moments(make([]float64, s.prior.First.size()))
		step := s.prior.Step.moments(make([]float64, s.prior.Step.size()))
		q.addMoments(first, step)
		agree(t, "first moment", first.YY, part(second, 0, 0))
		agree(t, "lagged moment", step.YX, lagged)

		z := scaledNormals(rng, size, 1)
		whitened := -(floats.Dot(z, z) + float64(size)*math.Log(2*math.Pi) + math.Log(mat.Det(covariance))) / 2
		got := q.logRatio(q.sample(z))
		if want := logDensity(z, priorMean, inverse(priorPrecision)) - logDensity(z, mean, covariance); math.Abs(got-want) > 1e-7 {
			t.Fatalf("log p - log q = %g, want %g", got, want)
		}
		if want := logDensity(z, mean, covariance); math.Abs(whitened-want) > 1e-7 {
			t.Fatalf("the sample has log density %g, and its noise %g", want, whitened)
		}
	})
}

func TestPosteriorAgreesWithAKalmanSmoother(t *testing.T) {
	eachSystem(func(s system, _ *rand.Rand) {
		type gaussian struct{ mean, covariance *mat.Dense }
		n, predicted := s.n, []gaussian{{s.m1, s.q1}}
		var filtered []gaussian
		for i := range s.bins {
			before, p := predicted[i], mat.NewDense(n, n, block(s.evidence.P, i, n*n))
			covariance := inverse(plus(inverse(before.covariance), 1, p))
			mean := plus(before.mean, 1, times(covariance, plus(mat.NewDense(n, 1, block(s.evidence.R, i, n)), -1, times(p, before.mean))))
			filtered = append(filtered, gaussian{mean, covariance})
			predicted = append(predicted, gaussian{times(s.a, mean), plus(times(s.a, covariance, s.a.T()), 1, s.q)})
		}
		s.prior.filter(s.evidence, func(i int, ahead, updated *posterior) {
			covariance, _ := ahead.covariances()
			agree(t, "predicted mean", ahead.Mean, predicted[i].mean)
			agree(t, "predicted covariance", covariance, predicted[i].covariance)
			agree(t, "filtered mean", updated.Mean, filtered[i].mean)
		})

		q := s.prior.infer(new(arena), s.evidence)
		covariances, _ := q.covariances()
		later := predicted[s.bins]
		for i := s.bins - 1; i >= 0; i-- { // Rauch, Tung and Striebel's backward pass
			now, next := filtered[i], predicted[i+1]
			gain := times(now.covariance, s.a.T(), inverse(next.covariance))
			later = gaussian{
				plus(now.mean, 1, times(gain, plus(later.mean, -1, next.mean))),
				plus(now.covariance, 1, times(gain, plus(later.covariance, -1, next.covariance), gain.T())),
			}
			agree(t, "smoothed mean", block(q.Mean, i, n), later.mean)
			agree(t, "smoothed covariance", block(covariances, i, n*n), later.covariance)
		}
	})
}
