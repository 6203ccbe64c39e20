package association

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A z-score is an effect plus standard normal noise. A neuron's effects are
//
//	(1 − rate)·N(0, spread²) + rate·N(4, 2²):
//
// graded tuning, and clear responses. How many neurons have each spread and rate is learnt from the
// pool, by empirical Bayes. So a posterior mean acts as a threshold where responses are sparse, and is linear where they are dense.
const (
	spreads, rates       = 4, 6
	kinds                = spreads * rates
	lowestZ, highestZ    = -6, 10
	binsPerZ             = 20
	leastResponse        = 1.5 // the effect from which a neuron counts as responding
	responseMean, rangeZ = 4, 2
)

// Effects estimates the effects behind a neuron's z-scores. It knows nothing of which concepts go together.
type Effects struct {
	weights [kinds]float64
	bins    [(highestZ-lowestZ)*binsPerZ + 1]struct{ logDensity, mean, probability [kinds]float64 } // by kind of neuron
}

func bin(z float64) int { return int((min(max(z, lowestZ), highestZ)-lowestZ)*binsPerZ + 0.5) }

// FitEffects learns from the z-scores of each neuron, by expectation–maximisation.
func FitEffects(neurons [][]float64) *Effects {
	const iterations, mostNeurons = 50, 5000
	e := &Effects{}
	for k := range kinds {
		spread, rate := [spreads]float64{0.01, 0.5, 1, 2}[k/rates], [rates]float64{0, 0.01, 0.04, 0.15, 0.4, 0.8}[k%rates]
		e.weights[k] = 1.0 / kinds
		for b := range e.bins {
			z := lowestZ + float64(b)/binsPerZ
			var density, mean, probability float64
			for _, part := range [][3]float64{{1 - rate, 0, spread * spread}, {rate, responseMean, rangeZ * rangeZ}} {
				centre, variance := part[1], part[2]
				weight, shrink := part[0]*distuv.Normal{Mu: centre, Sigma: math.Sqrt(1 + variance)}.Prob(z), variance/(1+variance)
				posterior := distuv.Normal{Mu: centre + shrink*(z-centre), Sigma: math.Sqrt(shrink)}
				density, mean = density+weight, mean+weight*posterior.Mu
				probability += weight * posterior.Survival(leastResponse)
			}
			own := &e.bins[b]
			own.logDensity[k], own.mean[k], own.probability[k] = math.Log(density), mean/density, probability/density
		}
	}
	var likelihoods [][kinds]float64
	for n := 0; n < len(neurons); n += 1 + len(neurons)/mostNeurons {
		likelihoods = append(likelihoods, e.posterior(neurons[n]))
	}
	for range iterations {
		var counts [kinds]float64
		for n := range likelihoods {
			floats.AddScaled(counts[:], 1/floats.Dot(likelihoods[n][:], e.weights[:]), likelihoods[n][:])
		}
		for k, count := range counts {
			e.weights[k] = (e.weights[k]*count + 1e-3) / float64(len(likelihoods)+1)
		}
	}
	return e
}

// posterior is that of a neuron's kind.
func (e *Effects) posterior(scores []float64) (p [kinds]float64) {
	for _, z := range scores {
		floats.Add(p[:], e.bins[bin(z)].logDensity[:])
	}
	highest := floats.Max(p[:])
	for k := range p {
		p[k] = e.weights[k] * math.Exp(p[k]-highest)
	}
	floats.Scale(1/floats.Sum(p[:]), p[:])
	return p
}

// Estimate returns the posterior mean of each effect of a neuron, the probability that it is a
// response, and the probability that the neuron is all-or-none: that its tuning is not graded.
func (e *Effects) Estimate(scores []float64) (means, probabilities []float64, allOrNone float64) {
	kind := e.posterior(scores)
	means, probabilities = make([]float64, len(scores)), make([]float64, len(scores))
	for i, z := range scores {
		means[i], probabilities[i] = floats.Dot(kind[:], e.bins[bin(z)].mean[:]), floats.Dot(kind[:], e.bins[bin(z)].probability[:])
	}
	return means, probabilities, max(floats.Sum(kind[:rates]), 0.01)
}
