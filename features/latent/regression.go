package latent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// regression is y ~ Normal(A·x, Q), for y and x of these lengths. It gives the step from
// one latent state to the next and, with x the constant 1, the first state or a cluster.
type regression struct{ Out, In int }

// parameterisation is a way to hold A and Q: as point estimates, or as a posterior.
type parameterisation interface {
	size() int
	// start returns the parameters for a and a diagonal q, as if from so many pairs (x, y).
	start(a, q []float64, pairs float64) []float64
	expected(parameters []float64) conditional
}

// conditional is the natural form of Normal(A·x, Q), or its expectation over A and Q.
type conditional struct {
	regression
	Precision []float64 // Q⁻¹
	Cross     []float64 // Q⁻¹·A
	Quadratic []float64 // A'·Q⁻¹·A
	LogDet    float64   // log det Q⁻¹

	logNormaliser float64 // of the distribution of A and Q, if they have one, up to a constant
}

// moments are sums over pairs (x, y), as views of one vector.
type moments struct {
	XX, YX, YY []float64
	Count      *float64
}

// size is that of the moments.
func (s regression) size() int { return s.In*s.In + s.Out*s.In + s.Out*s.Out + 1 }

// moments names the parts of a vector.
func (s regression) moments(v []float64) moments {
	count := &v[len(v)-1]
	return moments{take(&v, s.In*s.In), take(&v, s.Out*s.In), take(&v, s.Out*s.Out), count}
}

// momentsOf returns the moments of count pairs that follow a and q, with E[x·x'] = I.
func (s regression) momentsOf(a, q []float64, count float64) []float64 {
	v := slices.Concat(diagonal(s.In, 1), a, q, []float64{1})
	floats.Add(s.moments(v).YY, mulT(a, a, s.In))
	return floats.ScaleTo(v, count, v)
}

func (s regression) conditional(a, precision []float64, logDet float64) conditional {
	cross := mul(precision, a, s.Out)
	return conditional{regression: s, Precision: precision, Cross: cross, Quadratic: tMul(a, cross, s.Out), LogDet: logDet}
}

// parameters returns A and Q.
func (l conditional) parameters() (a, q []float64) {
	q, _ = invert(l.Precision, l.Out)
	return mul(q, l.Cross, l.Out), q
}

// logDensity returns Σ log p(y | x) for pairs with the given moments, without the terms in 2π.
func (l conditional) logDensity(sums []float64) float64 {
	m := l.moments(sums)
	return dot(m.YX, l.Cross) + (*m.Count*l.LogDet-dot(m.XX, l.Quadratic)-dot(m.YY, l.Precision))/2
}

// aScale is A per unit of its free parameters. Adam moves all parameters alike,
// and slow dynamics need A to within a hundredth.
const aScale = 0.25

// pointEstimate holds a regression as plain parameters: A/aScale, then the free form of Q⁻¹ (see rootSize).
type pointEstimate struct{ regression }

func (p pointEstimate) size() int { return p.Out*p.In + rootSize(p.Out) }

func (p pointEstimate) start(a, q []float64, _ float64) []float64 {
	parameters := make([]float64, p.size())
	floats.ScaleTo(parameters[:len(a)], 1/aScale, a)
	for i := range p.Out {
		parameters[len(a)+i] = -math.Log(q[i*p.Out+i]) / 2
	}
	return parameters
}

func (p pointEstimate) unpack(parameters []float64) (a, root []float64) {
	a, root = make([]float64, p.Out*p.In), make([]float64, p.Out*p.Out)
	setRoot(root, parameters[len(a):], p.Out)
	return floats.ScaleTo(a, aScale, parameters[:len(a)]), root
}

func (p pointEstimate) expected(parameters []float64) conditional {
	a, root := p.unpack(parameters)
	return p.conditional(a, tMul(root, root, p.Out), 2*total(parameters[len(a):][:p.Out]))
}

// gradient returns that of the logDensity of the moments.
func (p pointEstimate) gradient(parameters, sums []float64) []float64 {
	n, k, m := p.Out, p.In, p.moments(sums)
	a, root := p.unpack(parameters)
	missed := floats.SubTo(make([]float64, n*k), m.YX, mul(a, m.XX, k)) // Σ (y - A·x)·x'
	scatter := mulT(missed, a, k)                                       // -Σ (y - A·x)·(y - A·x)'
	floats.Add(scatter, mulT(a, m.YX, k))
	floats.Sub(scatter, m.YY)
	dA, dFree := mul(tMul(root, root, n), missed, n), make([]float64, rootSize(n))
	floats.Scale(aScale, dA)
	rootGradient(dFree, root, mul(root, scatter, n), n)
	floats.AddConst(*m.Count, dFree[:n])
	return append(dA, dFree...)
}

// conjugate is a regression whose (A, Q) is matrix-normal inverse-Wishart: Q ~ InverseWishart(Ψ, ν),
// and A has mean M, row covariance Q and column covariance K. Its parameters are the
// natural ones, η = (K⁻¹, M·K⁻¹, Ψ + M·K⁻¹·M', ν), which are laid out as moments.
type conjugate struct {
	regression
	Prior []float64
}

// newConjugate returns one whose prior has M = a, K = I/weight and
// E[Q⁻¹] = I/variance, with as few degrees of freedom as give Q a mean.
func newConjugate(s regression, a []float64, weight, variance float64) conjugate {
	freedom := float64(s.Out + 2)
	prior := s.momentsOf(a, diagonal(s.Out, freedom*variance/weight), weight)
	*s.moments(prior).Count = freedom
	return conjugate{s, prior}
}

func (c conjugate) start(a, q []float64, pairs float64) []float64 {
	return floats.AddTo(make([]float64, c.size()), c.momentsOf(a, q, pairs), c.Prior)
}

func (c conjugate) expected(eta []float64) conditional {
	n, m := c.Out, c.moments(eta)
	k, logDetXX := invert(m.XX, c.In)
	mean := mul(m.YX, k, c.In)
	precision, logDetPsi := invert(floats.SubTo(make([]float64, n*n), m.YY, mulT(mean, m.YX, c.In)), n)
	floats.Scale(*m.Count, precision)
	form := c.conditional(mean, precision, float64(n)*math.Ln2-logDetPsi)
	floats.AddScaled(form.Quadratic, float64(n), k)
	form.logNormaliser = (*m.Count*form.LogDet - float64(n)*logDetXX) / 2
	for i := range n {
		half := (*m.Count - float64(i)) / 2
		if !(half > 0) {
			half = math.NaN()
		}
		logGamma, _ := math.Lgamma(half)
		form.LogDet += mathext.Digamma(half)
		form.logNormaliser += logGamma
	}
	return form
}

// divergence returns KL(η ‖ prior).
func (c conjugate) divergence(eta []float64) float64 {
	form := c.expected(eta)
	return form.logDensity(eta) - form.logDensity(c.Prior) - form.logNormaliser + c.expected(c.Prior).logNormaliser
}

// naturalGradient returns prior + moments - η, for the moments of all the data.
func (c conjugate) naturalGradient(eta, sums []float64) []float64 {
	gradient := floats.AddTo(make([]float64, len(eta)), c.Prior, sums)
	floats.Sub(gradient, eta)
	return gradient
}
