package pool

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A z-score of the response test gives a likelihood ratio: the neuron responds to the concept, against it ignores it.
//
// An ignored concept has z ~ N(0, 1), and a response z ~ N(μ, 1), where μ is log-normal about the neuron's
// strength. A z-score under a threshold is censored: all that is kept is that it was a miss. That makes the evidence
// sparse, and frees it from the body of the null, which is far from normal for a unit with few spikes.

// Strengths is how many strengths a neuron may have.
const Strengths = 5

// ByStrength holds one number for each strength.
type ByStrength [Strengths]float64

// Dot returns Σ a·b.
func (a *ByStrength) Dot(b *ByStrength) float64 {
	return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] + a[4]*b[4]
}

// AddScaled adds factor·b to a.
func (a *ByStrength) AddScaled(factor float64, b *ByStrength) {
	for g := range a {
		a[g] += factor * b[g]
	}
}

// UsualStrengths is a mix of strengths, for a model that does not fit its own.
func UsualStrengths() ByStrength { return ByStrength{0.1, 0.25, 0.3, 0.25, 0.1} }

// FitStrengths is the M step for the distribution of strengths, from how many neurons were seen at each, out of how
// many would be if all had it. The weakest can hardly be told from chance hits, so they are held to half of the next.
func FitStrengths(seen, exposed ByStrength) (mix ByStrength) {
	const prior = 2 // usual neurons
	for g, usual := range UsualStrengths() {
		mix[g] = (seen[g] + prior*usual) / (max(exposed[g], 0) + prior)
	}
	mix[0] = min(mix[0], mix[1]/2)
	floats.Scale(1/floats.Sum(mix[:]), mix[:])
	return mix
}

const (
	spread   = 0.2  // the standard deviation of log μ, among one neuron's responses
	anyShare = 0.03 // of a neuron's responses have any strength
	outliers = 1e-7 // of ignored concepts look like responses
	topZ     = 12   // higher z-scores say no more than this one
	step     = 0.02 // of the table of likelihood ratios
)

// Likelihood holds the likelihood ratios of one threshold.
type Likelihood struct {
	Threshold float64    // the least z-score of a hit
	Found     ByStrength // the chance that a response is a hit
	Miss      ByStrength // the likelihood ratio of a miss
	hit       []ByStrength
}

// NewLikelihood tabulates the ratios. The test is exact in its far tail, but may be
// cautious short of it: nullShare is the density of an ignored concept's z-score
// up to 3.5, as a proportion of the normal one.
func NewLikelihood(threshold, nullShare float64) *Likelihood {
	null := func(z float64) float64 {
		exact := min(max(z-3.5, 0), 1)
		return distuv.UnitNormal.Prob(z)*(nullShare+(1-nullShare)*exact) + outliers/topZ
	}
	l := &Likelihood{Threshold: threshold, hit: make([]ByStrength, int((topZ-threshold)/step)+1)}
	l.Found = overShifts(func(shift float64) float64 { return distuv.UnitNormal.CDF(shift - threshold) })
	nullMiss := 1.0
	for i := range l.hit {
		z := threshold + step*(float64(i)+0.5)
		nullMiss -= step * null(z)
		for g, density := range overShifts(func(shift float64) float64 { return distuv.UnitNormal.Prob(z - shift) }) {
			l.hit[i][g] = density / null(z)
		}
	}
	for g, found := range l.Found {
		l.Miss[g] = (1 - found) / nullMiss
	}
	return l
}

// Ratio returns the likelihood ratio of a z-score. The caller must not change it.
func (l *Likelihood) Ratio(z float64) *ByStrength {
	if z < l.Threshold {
		return &l.Miss
	}
	return &l.hit[int((min(z, topZ)-l.Threshold)/step)]
}

// overShifts averages f over the μ of each strength, by three-point Gauss-Hermite quadrature.
func overShifts(f func(shift float64) float64) ByStrength {
	mean := ByStrength{1.6, 2.8, 4.1, 6, 9}
	far := math.Exp(math.Sqrt(3) * spread)
	all := 0.0
	for g, shift := range mean {
		mean[g] = (f(shift/far) + 4*f(shift) + f(shift*far)) / 6
		all += mean[g] / Strengths
	}
	for g := range mean {
		mean[g] += anyShare * (all - mean[g])
	}
	return mean
}
