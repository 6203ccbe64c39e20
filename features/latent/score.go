package latent

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/simd"
	"neurovenn/schemas"
)

// ErrNoSpikes reports test trials on which nothing can be scored.
var ErrNoSpikes = errors.New("the held-out trials hold no spike")

// Score says how well spike counts were predicted. BitsPerSpike is the gain in log likelihood over each unit's mean
// count in the scored trials, when a model predicts each quarter of the units from the other three (co-smoothing).
// OneStepAhead is log p(a bin | the earlier bins). Recording is left to the caller.
type Score = schemas.LatentScore

// Score tests a model of counts on trials that Fit was not given.
func (m *Model) Score(ctx context.Context, test Data, r Run) (Score, error) {
	if m.Noise != Poisson {
		return Score{}, errors.New("only models of counts are scored")
	}
	if err := test.check(m.Units, m.Dims, m.Noise); err != nil {
		return Score{}, err
	}
	test = m.Known(test)
	prior := m.dynamics(&m.Weights)
	smoothed, ahead := make([]float64, len(test.Trials)), make([]float64, len(test.Trials))
	err := r.each(ctx, len(test.Trials), func(a *arena, i int) {
		rng := stream(r.Seed, scoring, i)
		smoothed[i], ahead[i] = m.cosmooth(a, prior, test.Trials[i], rng), m.predict(a, prior, test.Trials[i], rng)
	})
	if err != nil {
		return Score{}, err
	}
	return newScore(string(m.Kind), m.Dims, test, smoothed, ahead)
}

// Known returns the data with the units that the model never observed marked as missing.
func (m *Model) Known(d Data) Data { return d.without(m.unknown) }

// newScore takes each trial's log likelihoods, without the terms in log x!.
func newScore(model string, dims int, test Data, smoothed, ahead []float64) (Score, error) {
	means, bins := test.means(itself)
	gains, spikes, factorials := make([]float64, len(smoothed)), make([]float64, len(smoothed)), 0.0
	for i, t := range test.Trials {
		gains[i] = smoothed[i]
		for j, v := range t.Values {
			if u, count := j%test.Units, float64(v); t.observed(u) {
				gains[i] -= poissonTerm(count, means[u])
				spikes[i] += count
				if count > 1 {
					logFactorial, _ := math.Lgamma(count + 1)
					factorials += logFactorial
				}
			}
		}
	}
	all := total(spikes)
	if all == 0 {
		return Score{}, ErrNoSpikes
	}
	nats, scatter, n := total(gains)/all, 0.0, float64(len(gains))
	for i, gain := range gains {
		scatter += (gain - nats*spikes[i]) * (gain - nats*spikes[i])
	}
	score := Score{
		Model: model, Dims: dims, Trials: len(gains), Spikes: int(all),
		BitsPerSpike: nats / math.Ln2, StandardError: math.Sqrt(scatter*n/max(n-1, 1)) / all / math.Ln2,
		OneStepAhead: (total(ahead) - factorials) / total(bins),
	}
	if !finite(score.BitsPerSpike, score.StandardError, score.OneStepAhead) {
		return Score{}, ErrOverflow
	}
	return score, nil
}

// poissonTerm returns log p(count) + log count!.
func poissonTerm(count, rate float64) float64 {
	if count == 0 {
		return -rate
	}
	return count*math.Log(rate) - rate
}

// cosmooth returns the log likelihood of each unit's counts at rates inferred without its fold.
func (m *Model) cosmooth(a *arena, prior dynamics, t Trial, rng *rand.Rand) (sum float64) {
	const folds, draws = 4, 16
	for fold := range min(folds, m.Units) {
		a.reset()
		held := func(unit int) bool { return unit%folds == fold }
		for i, rate := range m.expect(prior.infer(a, m.evidence(a, t.without(m.Units, held))), draws, rng) {
			if u := i % m.Units; held(u) && t.observed(u) {
				sum += poissonTerm(float64(t.Values[i]), rate)
			}
		}
	}
	return sum
}

// predict returns Σ log p(x(t) | earlier bins). Each is an integral over the predicted state.
// Half of its samples are drawn from where x(t) points and are weighted back, which
// keeps the estimate from collapsing when many units make the likelihood narrow.
func (m *Model) predict(a *arena, prior dynamics, t Trial, rng *rand.Rand) (sum float64) {
	const draws = 32
	a.reset()
	units := m.usable(nil, &t)
	prior.filter(m.evidence(a, t), func(bin int, predicted, updated *posterior) {
		z, logWeights := fillNormal(updated.zeros(draws*m.Dims), rng), updated.zeros(draws)
		for s := range draws {
			proposal := [2]*posterior{predicted, updated}[s%2]
			logWeights[s] = math.Ln2 - floats.LogSumExp([]float64{0, -updated.logRatio(proposal.sample(block(z, s, m.Dims)))})
		}
		f, _ := m.decoder().forward(updated.arena, m.Decoder, z)
		rates, counts := updated.zeros(m.Units), t.Values[bin*m.Units:]
		for s := range draws {
			logRates := block(f, s, m.Units)
			simd.Exp(rates, logRates)
			for _, u := range units {
				logWeights[s] += float64(counts[u])*logRates[u] - rates[u]
			}
		}
		sum += floats.LogSumExp(logWeights) - math.Log(draws)
	})
	return sum
}
