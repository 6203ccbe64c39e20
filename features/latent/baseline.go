package latent

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// ScoreBaselines fits two models without latents to train and validation, and scores them as Model.Score does:
// first each unit's mean count, then its PSTH, the mean count by concept and time in the trial.
// The PSTH is the constant rate times a profile over all trials, times one for the concept;
// how much each profile is smoothed and shrunk is chosen on validation.
func ScoreBaselines(ctx context.Context, train, validation, test Data, r Run) ([]Score, error) {
	for _, d := range []Data{train, validation, test} {
		if err := d.check(train.Units, 1, Poisson); err != nil {
			return nil, err
		}
	}
	_, seen := train.means(itself)
	test = test.without(func(unit int) bool { return seen[unit] == 0 })
	constant, psth := baselineLikelihoods(ctx, train, validation, test, r)
	return newBaselines(ctx, test, constant, psth)
}

// CrossBaselines scores the baselines where there are no training trials: it deals
// at least three trials into up to five folds, and predicts each from the others.
func CrossBaselines(ctx context.Context, data Data, r Run) ([]Score, error) {
	if err := data.check(data.Units, 1, Poisson); err != nil {
		return nil, err
	}
	folds := min(len(data.Trials), 5)
	if folds < 3 {
		return nil, errors.New("the baselines need three trials")
	}
	trials := slices.Clone(data.Trials)
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Concept, b.Concept) })
	var constant, psth []float64
	scored := Data{Units: data.Units}
	for fold := range folds {
		parts := slices.Repeat([]Data{{Units: data.Units}}, 3) // test, validation, train
		for i, t := range trials {
			part := &parts[min((i+fold)%folds, 2)]
			part.Trials = append(part.Trials, t)
		}
		c, p := baselineLikelihoods(ctx, parts[2], parts[1], parts[0], r)
		constant, psth, scored.Trials = append(constant, c...), append(psth, p...), append(scored.Trials, parts[0].Trials...)
	}
	return newBaselines(ctx, scored, constant, psth)
}

// newBaselines takes both scores of a baseline from the same rates, since it never looks at the trial that it predicts.
func newBaselines(ctx context.Context, test Data, constant, psth []float64) ([]Score, error) {
	ofConstant, constantErr := newScore(schemas.ConstantBaseline, 0, test, constant, constant)
	ofPSTH, psthErr := newScore(schemas.PSTHBaseline, 0, test, psth, psth)
	if err := cmp.Or(context.Cause(ctx), constantErr, psthErr); err != nil {
		return nil, err
	}
	return []Score{ofConstant, ofPSTH}, nil
}

// baselineLikelihoods returns the log likelihoods of each test trial, without the terms in log x!.
func baselineLikelihoods(ctx context.Context, train, validation, test Data, r Run) (constant, psth []float64) {
	both, lengths := Data{Units: train.Units, Trials: slices.Concat(train.Trials, validation.Trials)}, map[int]int{}
	for _, t := range slices.Concat(both.Trials, test.Trials) {
		lengths[t.Concept] = max(lengths[t.Concept], len(t.Values)/test.Units)
	}
	concepts := slices.Sorted(maps.Keys(lengths))
	// choose returns the smoothing under which the validation trials are likeliest.
	choose := func(logLikelihood func(s smoothing, taught, tried histograms) float64) smoothing {
		candidates := smoothings()
		fits := make([]float64, len(candidates))
		for u := 0; u < train.Units && ctx.Err() == nil; u++ {
			r.beat()
			taught, tried := newHistograms(train, u, lengths), newHistograms(validation, u, lengths)
			for i, s := range candidates {
				fits[i] += logLikelihood(s, taught, tried)
			}
		}
		return candidates[floats.MaxIdx(fits)]
	}
	overall := choose(func(s smoothing, taught, tried histograms) float64 {
		return tried.all.logLikelihood(s.refine(taught.constant, taught.all))
	})
	byConcept := choose(func(s smoothing, taught, tried histograms) float64 {
		rates := overall.refine(taught.constant, taught.all)
		return seq.Sum(concepts, func(c int) float64 { return tried.of[c].logLikelihood(s.refine(rates, taught.of[c])) })
	})
	constant, psth = make([]float64, len(test.Trials)), make([]float64, len(test.Trials))
	for u := 0; u < train.Units && ctx.Err() == nil; u++ {
		r.beat()
		taught := newHistograms(both, u, lengths)
		shared := overall.refine(taught.constant, taught.all)
		for i, t := range test.Trials {
			rates := byConcept.refine(shared, taught.of[t.Concept])
			for bin := 0; t.observed(u) && bin < len(t.Values)/test.Units; bin++ {
				count := float64(t.Values[bin*test.Units+u])
				constant[i] += poissonTerm(count, taught.constant[bin])
				psth[i] += poissonTerm(count, rates[bin])
			}
		}
	}
	return constant, psth
}

// histogram is one unit's spikes, and the trials in which it was observed, by bin in the trial.
type histogram struct{ spikes, trials []float64 }

func (h histogram) logLikelihood(rates []float64) (sum float64) {
	for bin, rate := range rates {
		sum += poissonTerm(h.spikes[bin], rate) - (h.trials[bin]-1)*rate
	}
	return sum
}

// histograms are those of a unit, for each concept and for all together.
type histograms struct {
	of       map[int]histogram
	all      histogram
	constant []float64 // its mean count, with half a spike added, for each bin
}

// newHistograms takes the bins of each concept's longest trial.
func newHistograms(d Data, unit int, lengths map[int]int) histograms {
	empty := func(bins int) histogram { return histogram{make([]float64, bins), make([]float64, bins)} }
	of, all := map[int]histogram{}, empty(slices.Max(slices.Collect(maps.Values(lengths))))
	for concept, bins := range lengths {
		of[concept] = empty(bins)
	}
	for _, t := range d.Trials {
		for _, h := range []histogram{all, of[t.Concept]} {
			for i, bin := unit, 0; i < len(t.Values) && t.observed(unit); i, bin = i+d.Units, bin+1 {
				h.spikes[bin] += float64(t.Values[i])
				h.trials[bin]++
			}
		}
	}
	return histograms{of, all, slices.Repeat([]float64{(total(all.spikes) + 0.5) / max(total(all.trials), 1)}, len(all.spikes))}
}

// smoothing estimates a profile as (spikes + prior)/(expected spikes + prior), both summed over nearby bins.
type smoothing struct {
	decay float64 // of the kernel, from one bin to the next
	prior float64 // in spikes
}

func smoothings() (all []smoothing) {
	for _, width := range []float64{0.25, 0.5, 1, 2, 4, 8, 32} {
		for _, prior := range []float64{0.5, 2, 8, 32, 128, 1e9} {
			all = append(all, smoothing{math.Exp(-1 / width), prior})
		}
	}
	return all
}

// refine returns rates times the profile by which a histogram departs from them.
func (s smoothing) refine(rates []float64, h histogram) []float64 {
	n := len(h.spikes)
	spikes, expected := s.blur(slices.Clone(h.spikes)), s.blur(floats.MulTo(make([]float64, n), h.trials, rates[:n]))
	for bin, rate := range rates[:n] {
		expected[bin] = rate * (spikes[bin] + s.prior) / (expected[bin] + s.prior)
	}
	return expected
}

// blur convolves x with decay^|lag|, as if it were zero outside, and returns it.
func (s smoothing) blur(x []float64) []float64 {
	for i := 1; i < len(x); i++ {
		x[i] += s.decay * x[i-1]
	}
	for i := len(x) - 2; i >= 0; i-- {
		x[i] = (1-s.decay*s.decay)*x[i] + s.decay*x[i+1]
	}
	return x
}
