package latent

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// tinyModel returns a model with arbitrary weights, and a trial of three bins that lacks a unit.
func tinyModel(kind Kind, noise Noise, dims int) (*Model, *Weights, []Trial) {
	data := Data{Units: 3, Trials: []Trial{
		{Values: []float32{1, 9, 0, 3, 9, 1, 0, 9, 2}, Missing: []bool{false, true, false}},
		{Values: []float32{0, 1, 1, 2, 0, 0}},
	}}
	o := Options{Kind: kind, Noise: noise, Dims: dims, Hidden: []int{3}}
	m := newModel(data, o)
	w := m.starts(data, o)[0].clone()
	fillNormal(w.networks(), stream(1, starting, 0))
	if kind != SVAE {
		fillNormal(w.all, stream(1, starting, 0))
		floats.Scale(0.3, w.all)
	} else {
		floats.Scale(0.3, w.networks())
	}
	m.Weights = *w
	return m, w, data.Trials[:1]
}

// The estimator is unbiased, not exact at each sample: so both it and the bound
// are averaged over the noise, by Gauss-Hermite quadrature.
func TestGradientAgreesWithFiniteDifferences(t *testing.T) {
	const nodes, size = 5, 3 * 2
	var at, weights [nodes]float64
	quad.Hermite{}.FixedLocations(at[:], weights[:], math.Inf(-1), math.Inf(1))
	for _, c := range []Options{{Kind: PLDS, Noise: Poisson}, {Kind: PfLDS, Noise: Poisson}, {Kind: SVAE, Noise: Gaussian}} {
		m, w, trials := tinyModel(c.Kind, c.Noise, 2)
		a, one, b := new(arena), m.newGradient(*w), batch{trials, trials, make([]float64, size)}
		average := func(w, sum *Weights) (bound float64) {
			prior := m.dynamics(w).infer
			for point := range int(math.Pow(nodes, size)) {
				weight := 1.0
				for i, rest := 0, point; i < size; i, rest = i+1, rest/nodes {
					b.noise[i], weight = math.Sqrt2*at[rest%nodes], weight*weights[rest%nodes]/math.SqrtPi
				}
				if sum == nil {
					bound += weight * m.bound(a, nil, w, prior, b)
					continue
				}
				clear(one.all)
				m.bound(a, one, w, prior, b)
				floats.AddScaled(sum.all, weight, one.all)
			}
			return bound
		}
		sum, gradient := m.newGradient(*w), w.clone()
		clear(sum.all)
		average(w, sum)
		copy(gradient.all, sum.networks())
		parts := 3
		if first, step := m.parameterisations(); c.Kind != SVAE {
			copy(gradient.First, first.(pointEstimate).gradient(w.First, sum.First))
			copy(gradient.Step, step.(pointEstimate).gradient(w.Step, sum.Step))
			parts = 5
		}
		for part := range parts {
			const h = 1e-5
			d, moved := w.clone(), w.clone()
			clear(d.all)
			fillNormal([][]float64{d.Encoder, d.Decoder, d.LogSD, d.First, d.Step}[part], stream(2, starting, part))
			want := 0.0
			for _, step := range []float64{h, -h} {
				floats.AddScaledTo(moved.all, w.all, step, d.all)
				want += average(moved, nil) / (2 * step)
			}
			if got := floats.Dot(gradient.all, d.all); !(math.Abs(got-want) <= 2e-3*math.Abs(want)) {
				t.Errorf("%s, %s, part %d: slope %g, want %g", c.Kind, c.Noise, part, got, want)
			}
		}
	}
}

func TestOneStepAheadAgreesWithIntegration(t *testing.T) {
	m, _, trials := tinyModel(PfLDS, Poisson, 1)
	prior, trial := m.dynamics(&m.Weights), trials[0]
	want := 0.0
	for bin := range 3 {
		censored := Trial{Values: slices.Concat(trial.Values[:3*bin], []float32{7, 7, 7}), Missing: trial.Missing}
		var ahead distuv.Normal
		prior.filter(m.evidence(new(arena), censored), func(_ int, predicted, _ *posterior) {
			variance, _ := predicted.covariances()
			ahead = distuv.Normal{Mu: predicted.Mean[0], Sigma: math.Sqrt(variance[0])}
		})
		want += math.Log(quad.Fixed(func(z float64) float64 {
			f, _ := m.decoder().forward(new(arena), m.Decoder, []float64{z})
			x := trial.Values[3*bin:]
			logLikelihood := poissonTerm(float64(x[0]), math.Exp(f[0])) + poissonTerm(float64(x[2]), math.Exp(f[2]))
			return ahead.Prob(z) * math.Exp(logLikelihood)
		}, -10, 10, 200, nil, 0))
	}
	const repeats = 500
	got := 0.0
	for i := range repeats {
		got += m.predict(new(arena), prior, trial, stream(1, scoring, i)) / repeats
	}
	if !(math.Abs(got-want) < 0.02) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestScoreByHand(t *testing.T) {
	// One unit fires 2 and 0, so its mean is 1, and it is predicted at 2 and 0.5. The other is missing.
	missing := []bool{false, true}
	test := Data{Units: 2, Trials: []Trial{{Values: []float32{2, 5}, Missing: missing}, {Values: []float32{0, 5}, Missing: missing}}}
	terms := []float64{2*math.Ln2 - 2, -0.5}
	got, err := newScore("plds", 1, test, terms, terms)
	bits, ahead := (2*math.Ln2-2.5+2)/(2*math.Ln2), (2*math.Ln2-2.5-math.Ln2)/2
	if err != nil || got.Spikes != 2 || math.Abs(got.BitsPerSpike-bits) > 1e-12 || math.Abs(got.OneStepAhead-ahead) > 1e-12 {
		t.Errorf("got %+v (%v), want %g bits and %g", got, err, bits, ahead)
	}
}

// Dynamics returns A and Q of z(t+1) ~ Normal(A·z(t), Q), row by row, in the model's own coordinates.
func (m *Model) Dynamics() (a, q []float64) { return m.dynamics(&m.Weights).Step.parameters() }
