package latent

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/simd"
)

// batch is a few trials. Their bins are stacked, so that each network runs once for all of them.
type batch struct {
	trials []Trial
	shown  []Trial   // as the recognition network sees them
	noise  []float64 // standard normal, a row of dimensions for each bin
}

// newBatch hides units from the recognition network in half of the trials. It thus
// learns to do without any of them, and to find what the units have in common.
func (m *Model) newBatch(trials []Trial, rng *rand.Rand) batch {
	shown := slices.Clone(trials)
	for i, t := range trials {
		if m.Noise == Poisson && rng.IntN(2) == 0 {
			chance := rng.Float64() / 2
			shown[i] = t.without(m.Units, func(int) bool { return rng.Float64() < chance })
		}
	}
	return batch{trials, shown, fillNormal(make([]float64, Data{m.Units, trials}.Bins()*m.Dims), rng)}
}

// prior gives a trial's posterior from its evidence.
type prior func(*arena, evidence) *posterior

// bound returns a one-sample estimate of a batch's evidence lower bound, without the terms in log x!. It spoils the noise.
// Unless gradient is nil, it adds the networks' gradients to it, and the moments of the states to its First and Step.
func (m *Model) bound(a *arena, gradient, w *Weights, infer prior, b batch) (bound float64) {
	a.reset()
	e, encoderBack := m.encode(a, w, b.shown...)
	z, rest, posteriors := b.noise, b.noise, make([]*posterior, len(b.trials))
	for i, t := range b.trials {
		q := infer(a, e.take(len(t.Values)/m.Units, m.Dims))
		posteriors[i], bound = q, bound+q.logRatio(q.sample(take(&rest, len(q.Mean))))
	}
	f, decoderBack := m.decoder().forward(a, w.Decoder, z)
	df, at := a.zeros(len(f)), 0
	for _, t := range b.trials {
		if m.Noise == Poisson {
			bound += m.poisson(df[at:], f[at:], &t)
		} else {
			bound += m.gaussian(gradient, w, df[at:], f[at:], &t)
		}
		at += len(t.Values)
	}
	if gradient == nil {
		return bound
	}
	slope := a.zeros(len(z))
	decoderBack(gradient.Decoder, slope, df)
	first, step := regression{m.Dims, 1}.moments(gradient.First), regression{m.Dims, m.Dims}.moments(gradient.Step)
	at = 0
	for _, q := range posteriors {
		end := at + len(q.Mean)
		v, c := q.gradient(slope[at:end], z[at:end])
		q.addMoments(first, step)
		if m.Kind != SVAE { // without it, a natural step always leaves a valid distribution
			q.addCorrection(first, step, v, c)
		}
		at = end
	}
	encoderBack(gradient.Encoder, slope, z)
	return bound
}

// unknown reports whether training never observed a unit.
func (m *Model) unknown(unit int) bool { return m.Gain[unit] <= 0 }

// usable appends the units whose values in a trial are of use to the model.
func (m *Model) usable(units []int, t *Trial) []int {
	for u := range m.Units {
		if !m.unknown(u) && t.observed(u) {
			units = append(units, u)
		}
	}
	return units
}

// read returns the recognition network's inputs, and for each bin the proportion of the known units that are in it.
// A missing unit is left at its mean, and the others are scaled up for it.
func (m *Model) read(a *arena, trials ...Trial) (inputs, coverage []float64) {
	units := m.usable(make([]int, 0, m.Units), &Trial{})
	bins, known := Data{m.Units, trials}.Bins(), float64(len(units))
	inputs, coverage = a.zeros(bins*m.Units), a.zeros(bins)[:0]
	for _, t := range trials {
		units = m.usable(units[:0], &t)
		scale := known / float64(max(len(units), 1)) / math.Sqrt(float64(m.Units))
		for values := t.Values; len(values) > 0; values = values[m.Units:] {
			row, noise, centre, gain := block(inputs, len(coverage), m.Units), m.Noise, m.Centre, m.Gain
			for _, u := range units {
				row[u] = (noise.steady(values[u]) - centre[u]) * gain[u] * scale
			}
			coverage = append(coverage, float64(len(units))/max(known, 1))
		}
	}
	return inputs, coverage
}

// steady gives counts about the same variance at any rate, which tames bursts.
func (n Noise) steady(value float32) float64 {
	if n == Poisson {
		return float64(float32(math.Sqrt(float64(value))))
	}
	return float64(value)
}

// encode turns trials into evidence: P = coverage·R'·R, and r = P·mean. From the results
// of [posterior.gradient], backward adds the recognition network's gradient to dWeights.
func (m *Model) encode(a *arena, w *Weights, trials ...Trial) (_ evidence, backward func(dWeights, v, c []float64)) {
	n, width := m.Dims, m.encoder().Out
	inputs, coverages := m.read(a, trials...)
	outputs, networkBack := m.encoder().forward(a, w.Encoder, inputs)
	bins := len(coverages)
	e, roots := evidence{a.zeros(bins * n), a.zeros(bins * n * n)}, a.zeros(bins*n*n)
	for t, coverage := range coverages {
		out, root, precision := block(outputs, t, width), block(roots, t, n*n), block(e.P, t, n*n)
		setRoot(root, out[n:], n)
		simd.TMul(precision, root, root, n, n, n)
		floats.Scale(coverage, precision)
		mulVec(block(e.R, t, n), precision, out[:n])
	}
	return e, func(dWeights, v, c []float64) {
		dOutputs, square, dRoot := a.zeros(len(outputs)), a.zeros(n*n), a.zeros(n*n)
		for t, coverage := range coverages {
			mean, dOut, root := outputs[t*width:][:n], block(dOutputs, t, width), block(roots, t, n*n)
			v, c := block(v, t, n), block(c, t, n)
			mulVec(dOut[:n], e.P[t*n*n:], v)
			for i := range n {
				for j := range n {
					square[i*n+j] = coverage * (v[i]*mean[j] - (v[i]*c[j] + c[i]*v[j]) + mean[i]*v[j])
				}
			}
			clear(dRoot)
			simd.Mul(dRoot, root, square, n, n, n)
			rootGradient(dOut[n:], root, dRoot, n)
		}
		networkBack(dWeights, nil, dOutputs)
	}
}

// poisson returns log p(x | z) for a trial whose log rates are the first of f, and sets their gradient df.
func (m *Model) poisson(df, f []float64, t *Trial) (sum float64) {
	simd.Exp(df, f[:len(t.Values)])
	gain, pseudocount := m.Gain[:m.Units], m.Pseudocount[:m.Units]
	for at := 0; at < len(t.Values); at += m.Units {
		df, f, values := df[at:][:m.Units], f[at:][:m.Units], t.Values[at:][:m.Units]
		for u, rate := range df {
			df[u] = 0
			if gain[u] > 0 && t.observed(u) {
				count := float64(values[u]) + pseudocount[u]
				sum += count*f[u] - rate
				df[u] = count - rate
			}
		}
	}
	return sum
}

// gaussian is as poisson, and also adds the gradient of LogSD.
func (m *Model) gaussian(gradient, w *Weights, df, f []float64, t *Trial) (sum float64) {
	bins := float64(len(t.Values) / m.Units)
	for _, u := range m.usable(nil, t) {
		precision, squares := math.Exp(-2*w.LogSD[u]), 0.0
		for i := u; i < len(t.Values); i += m.Units {
			miss := (float64(t.Values[i])-m.Centre[u])*m.Gain[u] - f[i]
			df[i] = miss * precision
			squares += miss * df[i]
		}
		sum += bins*(math.Log(m.Gain[u]/math.Sqrt(2*math.Pi))-w.LogSD[u]) - squares/2
		if gradient != nil {
			gradient.LogSD[u] += squares - bins
		}
	}
	return sum
}
