package latent

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmat"

	"neurovenn/internal/simd"
)

func normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func randomMoments(s regression, rng *rand.Rand, pairs int) []float64 {
	v, x, y := make([]float64, s.size()), normals(rng, pairs*s.In), normals(rng, pairs*s.Out)
	m := s.moments(v)
	simd.TMul(m.XX, x, x, s.In, pairs, s.In)
	simd.TMul(m.YX, y, x, s.Out, pairs, s.In)
	simd.TMul(m.YY, y, y, s.Out, pairs, s.Out)
	*m.Count = float64(pairs)
	return v
}

func TestGradientsAgreeWithFiniteDifferences(t *testing.T) {
	rng, central := rand.New(rand.NewPCG(1, 1)), &fd.Settings{Formula: fd.Central}
	for _, s := range []regression{{1, 1}, {3, 1}, {3, 3}} {
		sums, p := randomMoments(s, rng, 9), pointEstimate{s}
		parameters := normals(rng, p.size())
		got := p.gradient(parameters, sums)
		want := fd.Gradient(nil, func(x []float64) float64 {
			form := p.expected(x)
			return form.logDensity(sums)
		}, parameters, central)
		if !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("point %v: got %v, want %v", s, got, want)
		}

		c := newConjugate(s, normals(rng, s.Out*s.In), 2, 0.5)
		eta, direction := floats.AddTo(make([]float64, c.size()), c.Prior, randomMoments(s, rng, 5)), randomMoments(s, rng, 2)
		slope := fd.Derivative(func(h float64) float64 {
			at := floats.AddScaledTo(make([]float64, len(eta)), eta, h, direction)
			form := c.expected(at)
			return form.logDensity(sums) - c.divergence(at)
		}, 0, central)
		if got := floats.Dot(c.plainGradient(eta, sums), direction); math.Abs(got-slope) > 1e-5 {
			t.Errorf("conjugate %v: slope %g, want %g", s, got, slope)
		}
		if kl := c.divergence(eta); kl <= 0 || c.divergence(c.Prior) != 0 {
			t.Errorf("conjugate %v: divergence %g, and %g from itself", s, kl, c.divergence(c.Prior))
		}
	}
}

func TestExpectationsAgreeWithSampling(t *testing.T) {
	const draws, weight, variance = 40_000, 2.0, 0.5
	rng, s, mean := rand.New(rand.NewPCG(1, 2)), regression{2, 2}, []float64{0.9, -0.4, 0.3, 0.7}
	c := newConjugate(s, mean, weight, variance)
	wishart, _ := distmat.NewWishart(mat.NewSymDense(2, diagonal(2, 1/(4*variance))), 4, rng)
	flat := func(l conditional) []float64 {
		return append(append(append([]float64{l.LogDet}, l.Precision...), l.Cross...), l.Quadratic...)
	}
	want := make([]float64, 13)
	for range draws {
		var drawn mat.SymDense
		wishart.RandSymTo(&drawn)
		precision := mat.DenseCopyOf(&drawn).RawMatrix().Data
		root, a := append([]float64(nil), precision...), make([]float64, 4)
		logDet := inverseCholesky(root, 2)
		simd.TMul(a, root, normals(rng, 4), 2, 2, 2)
		floats.AddScaledTo(a, mean, 1/math.Sqrt(weight), a)
		floats.AddScaled(want, 1.0/draws, flat(s.conditional(a, precision, logDet)))
	}
	if got := flat(c.expected(c.Prior)); floats.Distance(got, want, math.Inf(1)) > 0.05 {
		t.Errorf("got %.3f, want %.3f", got, want)
	}
}

// plainGradient returns the Euclidean gradient in η: the natural one times the
// Fisher information, which is the derivative along it of the expected statistics.
func (c conjugate) plainGradient(eta, sums []float64) []float64 {
	const nudge = 1e-5
	natural, gradient := c.naturalGradient(eta, sums), make([]float64, len(eta))
	g := c.moments(gradient)
	for _, step := range []float64{nudge, -nudge} {
		form, weight := c.expected(floats.AddScaledTo(make([]float64, len(eta)), eta, step, natural)), 1/(2*step)
		floats.AddScaled(g.XX, -weight/2, form.Quadratic)
		floats.AddScaled(g.YX, weight, form.Cross)
		floats.AddScaled(g.YY, -weight/2, form.Precision)
		*g.Count += weight / 2 * form.LogDet
	}
	return gradient
}

// WithPlainGradient makes an SVAE's dynamics follow their plain gradient with a step size, in place of the natural one.
func (o Options) WithPlainGradient(rate float64) Options {
	o.ascent = func(c conjugate, eta, sums []float64) []float64 {
		gradient := c.plainGradient(eta, sums)
		return floats.ScaleTo(gradient, rate/naturalRate, gradient)
	}
	return o
}
