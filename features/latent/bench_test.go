package latent_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"neurovenn/features/latent"
	"neurovenn/simulate"
)

func eachSeed(b *testing.B, run func(b *testing.B, seed uint64)) {
	for seed := uint64(1); seed <= 3; seed++ {
		b.Run(fmt.Sprintf("seed=%d", seed), func(b *testing.B) { run(b, seed) })
	}
}

// BenchmarkGridCells fits each model with one dimension, on one core.
func BenchmarkGridCells(b *testing.B) {
	eachSeed(b, func(b *testing.B, seed uint64) {
		cells := simulate.DefaultGridCells()
		cells.Seed = seed
		run, data := gridCells(b, cells)
		for _, kind := range []latent.Kind{latent.PLDS, latent.PfLDS, latent.SVAE} {
			b.Run(string(kind), func(b *testing.B) {
				var f fitted
				for b.Loop() {
					f = fit(b, data, latent.Options{Kind: kind, Dims: 1, Run: latent.Run{Seed: seed}})
				}
				b.ReportMetric(f.Score.BitsPerSpike, "bits/spike")
				b.ReportMetric(rSquared(f.Paths, run.Positions), "R²")
				b.ReportMetric(f.Score.OneStepAhead, "one-step")
				b.ReportMetric(exactFilter(run, len(f.Paths)), "exact-one-step")
			})
		}
	})
}

// exactFilter returns the one-step-ahead log likelihood of the last trials under the true model, on a fine grid of positions.
func exactFilter(run *simulate.GridRun, trials int) (sum float64) {
	const points = 301
	grid := floats.Span(make([]float64, points), -3, 3)
	var logRates, moves [points][]float64
	var totals [points]float64
	for i, z := range grid {
		for u := range run.Units {
			logRates[i], totals[i] = append(logRates[i], math.Log(run.Rate(u, z))), totals[i]+run.Rate(u, z)
		}
		for _, next := range grid {
			moves[i] = append(moves[i], math.Exp(-(next-0.99*z)*(next-0.99*z)/0.02))
		}
		floats.Scale(1/floats.Sum(moves[i]), moves[i])
	}
	for _, counts := range run.Counts[run.Trials-trials:] {
		belief := make([]float64, points)
		belief[points/2] = 1
		for row := range slices.Chunk(counts, run.Units) {
			x, next := make([]float64, run.Units), make([]float64, points)
			for u, count := range row {
				logFactorial, _ := math.Lgamma(float64(count) + 1)
				x[u], sum = float64(count), sum-logFactorial
			}
			for i := range belief {
				belief[i] *= math.Exp(floats.Dot(x, logRates[i]) - totals[i])
			}
			evidence := floats.Sum(belief)
			for i, p := range belief {
				floats.AddScaled(next, p/evidence, moves[i])
			}
			belief, sum = next, sum+math.Log(evidence)
		}
	}
	return sum / float64(trials*run.Bins*run.Units)
}

func bouncingDot(t testing.TB, seed uint64, o latent.Options) (*latent.Model, latent.History, latent.Data) {
	train, validation, test := parts(trialsOf(dotPixels, dotFilms(148, 50, seed)))
	o.Noise, o.Dims, o.Hidden, o.Seed = latent.Gaussian, 10, []int{50}, seed
	m, history, err := latent.Fit(t.Context(), train, validation, o)
	check(t, err)
	return m, history, test
}

// forecastErrors returns the mean squared errors on each film's second half, given its first.
func forecastErrors(t testing.TB, m *latent.Model, test latent.Data) (forecast, meanImage float64) {
	for _, film := range test.Trials {
		half := len(film.Values) / 2
		expected, err := m.Forecast(latent.Trial{Values: film.Values[:half]}, half/m.Units, 0)
		check(t, err)
		for i, v := range film.Values[half:] {
			forecast += math.Pow(float64(v)-expected[i], 2) / float64(half*len(test.Trials))
			meanImage += math.Pow(float64(v)-m.Centre[i%m.Units], 2) / float64(half*len(test.Trials))
		}
	}
	return forecast, meanImage
}

// BenchmarkBouncingDot forecasts 25 frames from 25. The pixel noise alone gives an error of 0.01.
func BenchmarkBouncingDot(b *testing.B) {
	eachSeed(b, func(b *testing.B, seed uint64) {
		for b.Loop() {
			m, _, test := bouncingDot(b, seed, latent.Options{Kind: latent.SVAE})
			forecast, meanImage := forecastErrors(b, m, test)
			b.ReportMetric(forecast, "forecast-mse")
			b.ReportMetric(meanImage, "mean-image-mse")
		}
	})
}

// BenchmarkNaturalGradient counts the steps to a training bound on the bouncing dot, where the
// pixel noise allows at most 17.7 nats per frame. Its rivals are the plain gradient of the same
// parameters at several step sizes, and Adam on point estimates of the dynamics.
func BenchmarkNaturalGradient(b *testing.B) {
	const goal = 14
	eachSeed(b, func(b *testing.B, seed uint64) {
		race := func(name string, o latent.Options) {
			b.Run(name, func(b *testing.B) {
				var h latent.History
				for o.Steps = 1500; b.Loop(); {
					_, h, _ = bouncingDot(b, seed, o)
				}
				steps, best := math.Inf(1), math.Inf(-1) // infinite if it never gets there
				for _, c := range h.Checks {
					if best = max(best, c.Train); c.Train >= goal {
						steps = min(steps, float64(c.Step))
					}
				}
				b.ReportMetric(steps, "steps")
				b.ReportMetric(best, "best-bound")
				b.ReportMetric(float64(h.Setbacks), "setbacks")
			})
		}
		race("natural", latent.Options{Kind: latent.SVAE})
		for _, rate := range []float64{1, 3, 10, 30, 100} {
			race(fmt.Sprint("plain=", rate), latent.Options{Kind: latent.SVAE}.WithPlainGradient(rate))
		}
		race("adam", latent.Options{Kind: latent.PfLDS})
	})
}

// pinwheel returns the share of points in a cluster that their own arm leads, and the clusters in use.
func pinwheel(t testing.TB, seed uint64, steps int) (purity float64, used int) {
	const arms, clusters = 5, 15
	points, labels := pinwheelPoints(arms, 100, seed)
	data := trialsOf(2, [][]float32{points})
	m, err := latent.FitMixture(t.Context(), data, latent.MixtureOptions{Dims: 2, Clusters: clusters, Steps: steps, Seed: seed})
	check(t, err)
	shares, err := m.Assign(data)
	check(t, err)
	var counts [clusters][arms]int
	for i, s := range shares {
		counts[floats.MaxIdx(s)][labels[i]]++
	}
	for _, byArm := range counts {
		most := slices.Max(byArm[:])
		purity, used = purity+float64(most)/float64(len(labels)), used+min(most, 1)
	}
	return purity, used
}

func BenchmarkPinwheel(b *testing.B) {
	eachSeed(b, func(b *testing.B, seed uint64) {
		for b.Loop() {
			purity, used := pinwheel(b, seed, 0)
			b.ReportMetric(purity, "purity")
			b.ReportMetric(float64(used), "clusters")
		}
	})
}

// BenchmarkScaling fits with one pass over the training trials from each start, too few steps for
// early stopping, then scores and infers. Linear growth is a time per bin that does not rise.
func BenchmarkScaling(b *testing.B) {
	for _, size := range [][2]int{{200, 64}, {800, 64}, {3200, 64}, {200, 256}, {200, 1024}} {
		b.Run(fmt.Sprintf("trials=%d/bins=%d", size[0], size[1]), func(b *testing.B) {
			_, data := gridCells(b, simulate.GridCells{Units: 50, Trials: size[0], Bins: size[1]})
			train, _, _ := parts(data)
			for b.Loop() {
				fit(b, data, latent.Options{Dims: 2, Steps: len(train.Trials) / 8})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*data.Bins()), "ns/bin")
		})
	}
}
