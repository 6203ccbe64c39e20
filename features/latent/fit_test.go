package latent_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/features/latent"
	"neurovenn/simulate"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// parts splits data in order: 68% to train on, 12% to validate and 20% to test.
func parts(d latent.Data) (train, validation, test latent.Data) {
	a, b := len(d.Trials)*68/100, len(d.Trials)*80/100
	part := func(trials []latent.Trial) latent.Data { return latent.Data{Units: d.Units, Trials: trials} }
	return part(d.Trials[:a]), part(d.Trials[a:b]), part(d.Trials[b:])
}

func trialsOf(units int, values [][]float32) latent.Data {
	d := latent.Data{Units: units}
	for _, v := range values {
		d.Trials = append(d.Trials, latent.Trial{Values: v})
	}
	return d
}

func gridCells(t testing.TB, cells simulate.GridCells) (*simulate.GridRun, latent.Data) {
	run, err := cells.Draw()
	check(t, err)
	return run, trialsOf(run.Units, run.Counts)
}

// poisson draws trials of two concepts with the given rates.
func poisson(units, trials, bins int, rate func(trial, bin, unit int) float64) latent.Data {
	d, rng := latent.Data{Units: units}, rand.New(rand.NewPCG(1, 1))
	for i := range trials {
		t := latent.Trial{Concept: i % 2}
		for j := range bins * units {
			t.Values = append(t.Values, float32(distuv.Poisson{Lambda: rate(i, j/units, j%units), Src: rng}.Rand()))
		}
		d.Trials = append(d.Trials, t)
	}
	return d
}

type fitted struct {
	Model   *latent.Model
	History latent.History
	Score   latent.Score
	Paths   []latent.Trajectory // of the test trials
}

func fit(t testing.TB, d latent.Data, o latent.Options) (f fitted) {
	t.Helper()
	train, validation, test := parts(d)
	var err error
	f.Model, f.History, err = latent.Fit(t.Context(), train, validation, o)
	check(t, err)
	f.Score, err = f.Model.Score(t.Context(), test, o.Run)
	check(t, err)
	f.Paths, err = f.Model.Infer(t.Context(), test, o.Run)
	check(t, err)
	return f
}

// rSquared is the proportion of the last trials' true positions that a line through the 1-D paths explains.
func rSquared(paths []latent.Trajectory, positions [][]float64) float64 {
	var means []float64
	for _, p := range paths {
		means = append(means, p.Mean...)
	}
	r := stat.Correlation(means, slices.Concat(positions[len(positions)-len(paths):]...), nil)
	return r * r
}

func TestAPlantedLatentIsRecovered(t *testing.T) {
	run, data := gridCells(t, simulate.GridCells{Units: 40, Trials: 100, Bins: 60, Seed: 5})
	linear := 0.0
	for _, kind := range []latent.Kind{latent.PLDS, latent.PfLDS, latent.SVAE} {
		f := fit(t, data, latent.Options{Kind: kind, Dims: 1, Hidden: []int{16}, Steps: 500})
		if kind == latent.PLDS {
			linear = f.Score.BitsPerSpike
			continue
		}
		a, _ := f.Model.Dynamics()
		if r2 := rSquared(f.Paths, run.Positions); r2 < 0.9 || f.Score.BitsPerSpike < linear+0.05 || math.Abs(a[0]-0.99) > 0.02 {
			t.Errorf("%s: R² %.3f, A %.3f, and %.3f bits per spike against PLDS's %.3f", kind, r2, a, f.Score.BitsPerSpike, linear)
		}
	}
}

func TestResultsDependOnNeitherJobsNorMissingValues(t *testing.T) {
	_, data := gridCells(t, simulate.GridCells{Units: 9, Trials: 30, Bins: 20})
	fill := func(value float32) latent.Data {
		for i := range data.Trials {
			trial := &data.Trials[i]
			trial.Missing = make([]bool, data.Units)
			trial.Missing[i%data.Units] = true
			for j := i % data.Units; j < len(trial.Values); j += data.Units {
				trial.Values[j] = value
			}
		}
		return data
	}
	for _, kind := range []latent.Kind{latent.PfLDS, latent.SVAE} {
		o := latent.Options{Kind: kind, Dims: 3, Hidden: []int{8}, Steps: 100}
		want := fit(t, fill(0), o)
		o.Jobs = 5
		if got := fit(t, fill(float32(math.NaN())), o); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", kind, got.Score, want.Score)
		}
	}
}

func TestUnobservedTrialsDoNotLowerARate(t *testing.T) {
	data := poisson(4, 60, 10, func(_, _, _ int) float64 { return 2 })
	for i := range data.Trials[:30] {
		data.Trials[i].Missing = []bool{true, false, false, false}
		for j := 0; j < 40; j += 4 {
			data.Trials[i].Values[j] = 0
		}
	}
	f := fit(t, data, latent.Options{Kind: latent.PLDS, Dims: 1, Hidden: []int{4}, Steps: 200})
	rates, err := f.Model.Forecast(data.Trials[0], 1, 0)
	if check(t, err); math.Abs(rates[0]-2) > 0.4 {
		t.Errorf("the rates are %.2f, want 2", rates)
	}
}

// Each unit has its own gain in each trial: its past predicts it, but the other units cannot.
func TestCosmoothingNeverSeesTheUnitItPredicts(t *testing.T) {
	gains := rand.New(rand.NewPCG(2, 2)).Perm(4 * 200)
	data := poisson(4, 200, 10, func(trial, _, unit int) float64 { return 0.2 + 3*float64(gains[4*trial+unit]%2) })
	f := fit(t, data, latent.Options{Kind: latent.PLDS, Dims: 4, Hidden: []int{4}, Steps: 300})
	train, validation, test := parts(data)
	b, err := latent.ScoreBaselines(t.Context(), train, validation, test, latent.Run{})
	if check(t, err); f.Score.BitsPerSpike > 0.02 || f.Score.OneStepAhead < b[0].OneStepAhead+0.2 {
		t.Errorf("got %+v, beside a constant rate's %+v", f.Score, b[0])
	}
}

func TestAwkwardDataGiveNumbers(t *testing.T) {
	// Unit 0 is silent, 1 fires only in the test trials, 2 bursts there, and 3 is observed only there.
	data := poisson(6, 25, 30, func(trial, bin, unit int) float64 {
		switch {
		case unit == 0, unit == 1 && trial < 20:
			return 0
		case unit == 2 && trial == 24 && bin == 0:
			return 500
		}
		return 0.3
	})
	for i := range data.Trials {
		trial := &data.Trials[i]
		trial.Values, trial.Missing = trial.Values[:6*(1+i*7%30)], []bool{false, false, false, i < 20, false, false}
	}
	data.Trials[22].Missing = slices.Repeat([]bool{true}, 6)
	for _, kind := range []latent.Kind{latent.PLDS, latent.PfLDS, latent.SVAE} {
		for _, o := range []latent.Options{{Dims: 7, Rate: 0.01}, {Dims: 2, Rate: 1e3}} {
			o.Kind, o.Hidden, o.Steps = kind, []int{4}, 100
			f := fit(t, data, o)
			sum := f.Score.BitsPerSpike + f.Score.StandardError + f.Score.OneStepAhead
			for _, p := range f.Paths {
				sum += stat.Mean(p.Mean, nil) + math.Log(slices.Min(p.SD))
			}
			if math.IsNaN(sum) || math.IsInf(sum, 0) || (f.History.Setbacks > 0) != (o.Rate > 1) {
				t.Errorf("%s at rate %g: %+v after %d setbacks", kind, o.Rate, f.Score, f.History.Setbacks)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	good := trialsOf(2, [][]float32{{0, 1, 2, 0}})
	for want, bad := range map[string]latent.Data{
		"no units or no trials": {Units: 2},
		"rows of 2 units":       trialsOf(2, [][]float32{{0, 1, 2}}),
		"value -1":              trialsOf(2, [][]float32{{0, 1, 2, -1}}),
		"no trial has two bins": trialsOf(2, [][]float32{{0, 1}}),
		"the limit is 19493":    trialsOf(2, [][]float32{make([]float32, 40_000)}),
	} {
		if _, _, err := latent.Fit(t.Context(), bad, good, latent.Options{Dims: 32}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := latent.Fit(ctx, good, good, latent.Options{Dims: 1, Run: latent.Run{Heartbeat: cancel}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestThePSTHNearsTheTrueRates(t *testing.T) {
	// In the second half of one concept's trials, the rate is 2 in place of 0.2.
	data := poisson(5, 300, 10, func(trial, bin, _ int) float64 { return 0.2 + 1.8*float64(trial%2*(bin/5)) })
	const mean = 0.75*0.2 + 0.25*2
	truth := (0.75*0.2*math.Log2(0.2/mean) + 0.25*2*math.Log2(2/mean)) / mean
	train, validation, test := parts(data)
	held, err := latent.ScoreBaselines(t.Context(), train, validation, test, latent.Run{})
	check(t, err)
	crossed, err := latent.CrossBaselines(t.Context(), data, latent.Run{})
	check(t, err)
	for _, b := range [][]latent.Score{held, crossed} {
		if constant, psth := b[0].BitsPerSpike, b[1].BitsPerSpike; math.Abs(psth-truth) > 0.06 || constant > 0 || constant < -0.02 {
			t.Errorf("got %+v, want 0 and %.3f bits per spike", b, truth)
		}
	}
}

func TestToysAreLearned(t *testing.T) {
	if purity, _ := pinwheel(t, 7, 1500); purity < 0.9 {
		t.Errorf("the pinwheel's clusters have purity %.2f", purity)
	}
	m, _, test := bouncingDot(t, 7, latent.Options{Kind: latent.SVAE, Steps: 250})
	if forecast, meanImage := forecastErrors(t, m, test); forecast > meanImage/2 {
		t.Errorf("the dot's forecast has error %.3f, and the mean image %.3f", forecast, meanImage)
	}
}
