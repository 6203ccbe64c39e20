package latent

import (
	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/simd"
)

// dynamics is the distribution of the first state, and of each later one given the one before.
type dynamics struct{ First, Step conditional }

// evidence holds r(t) and P(t) for consecutive bins.
type evidence struct{ R, P []float64 }

// take cuts off the evidence of the first bins.
func (e *evidence) take(bins, dims int) evidence {
	return evidence{take(&e.R, bins*dims), take(&e.P, bins*dims*dims)}
}

// posterior is the Gaussian over one trial's latent states,
//
//	q(z) ∝ p(z)·Π exp(r(t)'·z(t) - z(t)'·P(t)·z(t)/2) = Normal(μ, J⁻¹),
//
// where p is a linear dynamical system, and (r, P) is the evidence of each bin. Its precision J = L·L'
// is block-tridiagonal, so all the work is linear in the bins.
type posterior struct {
	evidence
	Mean        []float64 // μ(t)
	LogEvidence float64   // log ∫ p(z)·Π exp(…) dz

	*arena
	bins, dims int
	inverse    []float64 // G(t), the inverse of L's diagonal block
	link       []float64 // U(t) = G(t)·A'·Q⁻¹; L's block below the diagonal is -U(t)'
}

// infer factors J and finds the mean. If J is not positive definite, LogEvidence is not finite.
func (d dynamics) infer(a *arena, e evidence) *posterior {
	n := d.First.Out
	q := &posterior{evidence: e, arena: a, bins: len(e.R) / n, dims: n, inverse: a.repeat(e.P, 1), link: a.zeros(len(e.P))}
	coupling, square, logDet := transpose(a.zeros(n*n), d.Step.Cross, n), a.zeros(n*n), 0.0
	addScaled(q.inverse[:n*n], 1, d.First.Precision)
	for t := range q.bins - 1 {
		g, u, next := block(q.inverse, t, n*n), block(q.link, t, n*n), block(q.inverse, t+1, n*n)
		addScaled(g, 1, d.Step.Quadratic)
		logDet += inverseCholesky(g, n)
		simd.Mul(u, g, coupling, n, n, n)
		simd.TMul(square, u, u, n, n, n)
		for i, explained := range square {
			next[i] += d.Step.Precision[i] - explained
		}
		clear(square)
	}
	logDet += inverseCholesky(block(q.inverse, q.bins-1, n*n), n)

	shift := a.repeat(e.R, 1)
	addScaled(shift[:n], 1, d.First.Cross)
	half := q.forward(shift)
	withoutSteps := dot(half, half) - logDet + d.First.LogDet - d.First.Quadratic[0]
	q.LogEvidence = (withoutSteps + float64(q.bins-1)*d.Step.LogDet) / 2
	q.Mean = q.backward(half)
	return q
}

// forward returns L⁻¹·x, and spoils x.
func (q *posterior) forward(x []float64) []float64 {
	n, y := q.dims, q.zeros(len(x))
	for t := range q.bins {
		if t > 0 {
			tMulVec(block(x, t, n), q.link[(t-1)*n*n:], block(y, t-1, n))
		}
		mulVec(block(y, t, n), q.inverse[t*n*n:], block(x, t, n))
	}
	return y
}

// backward returns L'⁻¹·x, and spoils x.
func (q *posterior) backward(x []float64) []float64 {
	n, y := q.dims, q.zeros(len(x))
	for t := q.bins - 1; t >= 0; t-- {
		if t+1 < q.bins {
			mulVec(block(x, t, n), q.link[t*n*n:], block(y, t+1, n))
		}
		tMulVec(block(y, t, n), q.inverse[t*n*n:], block(x, t, n))
	}
	return y
}

// sample replaces standard normal noise with a draw from q, and returns it.
func (q *posterior) sample(z []float64) []float64 {
	return floats.AddTo(z, q.backward(z), q.Mean)
}

// addPrecisionTimes adds P·z to y, and returns it.
func (q *posterior) addPrecisionTimes(y, z []float64) []float64 {
	for t := range q.bins {
		mulVec(block(y, t, q.dims), q.P[t*q.dims*q.dims:], block(z, t, q.dims))
	}
	return y
}

// logRatio returns log p(z) - log q(z).
func (q *posterior) logRatio(z []float64) float64 {
	return q.LogEvidence - dot(z, q.R) + dot(z, q.addPrecisionTimes(q.zeros(len(z)), z))/2
}

// covariances returns each S(t,t) = Cov(z(t), z(t)), and Σ S(t+1,t). With F(t) = G(t)'·U(t),
// S(t+1,t) = S(t+1,t+1)·F(t)' and S(t,t) = G(t)'·G(t) + F(t)·S(t+1,t).
func (q *posterior) covariances() (byBin, lagged []float64) {
	n := q.dims
	byBin, lagged = q.zeros(len(q.P)), q.zeros(n*n)
	gain, square := q.zeros(n*n), q.zeros(n*n)
	for t := q.bins - 1; t >= 0; t-- {
		g, s := block(q.inverse, t, n*n), block(byBin, t, n*n)
		simd.TMul(s, g, g, n, n, n)
		if t+1 < q.bins {
			simd.TMul(gain, q.link[t*n*n:], g, n, n, n)
			simd.Mul(square, byBin[(t+1)*n*n:], gain, n, n, n)
			simd.TMul(s, gain, square, n, n, n)
			addScaled(lagged, 1, square)
			clear(gain)
			clear(square)
		}
	}
	return byBin, lagged
}

// gradient gives an unbiased gradient of the bound with respect to the evidence, from a sample z and the slope of
// log p(x | z) there. It replaces the slope with v = J⁻¹·(slope - r + P·z), and z with c = (z + μ)/2.
// The gradient is v for r, and -(v·c' + c·v')/2 for P. It needs no derivative of the factorisation,
// and vanishes where the evidence is exact.
func (q *posterior) gradient(slope, z []float64) (v, c []float64) {
	floats.Sub(slope, q.R)
	copy(slope, q.backward(q.forward(q.addPrecisionTimes(slope, z))))
	floats.Add(z, q.Mean)
	return slope, floats.ScaleTo(z, 0.5, z)
}

// addMoments adds the expected moments of the first state and of the steps.
func (q *posterior) addMoments(first, step moments) {
	n := q.dims
	covariances, lagged := q.covariances()
	first.XX[0]++
	*first.Count++
	*step.Count += float64(q.bins - 1)
	addScaled(first.YX, 1, q.Mean)
	addScaled(first.YY, 1, covariances)
	addScaled(step.YX, 1, lagged)
	addRows(step.XX, covariances[:len(covariances)-n*n])
	addRows(step.YY, covariances[n*n:])
	q.addProducts(first, step, q.Mean, q.Mean)
}

// addCorrection adds the effect of the prior on the bound by way of q, from the results of gradient.
// The prior's whole gradient is then that of its log density of the moments.
func (q *posterior) addCorrection(first, step moments, v, c []float64) {
	addScaled(first.YX, 1, v)
	q.addProducts(first, step, v, c)
	q.addProducts(first, step, c, v)
}

// addProducts adds a(s)·b(t)' to each moment of z(s)·z(t)'.
func (q *posterior) addProducts(first, step moments, a, b []float64) {
	n, steps := q.dims, q.bins-1
	simd.TMul(first.YY, a, b, n, 1, n)
	simd.TMul(step.XX, a, b, n, steps, n)
	simd.TMul(step.YX, a[n:], b, n, steps, n)
	simd.TMul(step.YY, a[n:], b[n:], n, steps, n)
}

// filter is the Kalman filter. It visits each bin with the distribution of its state from the
// earlier bins alone, and with that updated by the bin's own evidence. Both hold until the next visit.
func (d dynamics) filter(e evidence, visit func(t int, predicted, updated *posterior)) {
	n, memory := d.First.Out, new(arena)
	mean, covariance := d.First.parameters()
	a, q := d.Step.parameters()
	for t := range len(e.R) / n {
		memory.reset()
		precision, logDet := invert(covariance, n)
		ahead := dynamics{First: d.First.conditional(mean, precision, -logDet)}
		updated := ahead.infer(memory, e.take(1, n))
		visit(t, ahead.infer(memory, evidence{memory.zeros(n), memory.zeros(n * n)}), updated)
		moved := mulT(updated.inverse, a, n)
		mean, covariance = mul(a, updated.Mean, n), tMul(moved, moved, n)
		floats.Add(covariance, q)
	}
}
