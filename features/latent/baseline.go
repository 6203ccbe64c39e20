package latent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Baselines are the scores of two models without latents. Neither looks at
// the trial it predicts, so both of its scores come from the same rates.
type Baselines struct {
	Constant Score // each unit's mean count
	PSTH     Score // its mean count by concept and time in the trial, smoothed and shrunk
}

// ScoreBaselines fits the baselines to train and validation, and scores them as Model.Score does.
// The PSTH is the constant rate times a profile over all trials, times one for the concept;
// how much each profile is smoothed and shrunk is chosen on validation.
func ScoreBaselines(ctx context.Context, train, validation, test Data, r Run) (Baselines, error) {
	for _, d := range []Data{train, validation, test} {
		if err := d.check(train.Units, 1, Poisson); err != nil {
			return Baselines{}, err
		}
	}
	_, seen := train.means(itself)
	test = test.without(func(unit int) bool { return seen[unit] == 0 })
	constant, psth := baselineLikelihoods(ctx, train, validation, test, r)
	return newBaselines(ctx, test, constant, psth)
}

// CrossBaselines scores the baselines where there are no training trials: it deals
// at least three trials into up to five folds, and predicts each from the others.
func CrossBaselines(ctx context.Context, data Data, r Run) (Baselines, error) {
	if err := data.check(data.Units, 1, Poisson); err != nil {
		return Baselines{}, err
	}
	folds := min(len(data.Trials), 5)
	if folds < 3 {
		return Baselines{}, errors.New("the baselines need three trials")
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

func newBaselines(ctx context.Context, test Data, constant, psth []float64) (b Baselines, err error) {
	if ctx.Err() != nil {
		return b, context.Cause(ctx)
	}
	if b.Constant, err = newScore(test, constant, constant); err != nil {
		return b, err
	}
	b.PSTH, err = newScore(test, psth, psth)
	return b, err
}

// baselineLikelihoods returns the log likelihoods of each test trial, without the terms in log x!.
func baselineLikelihoods(ctx context.Context, train, validation, test Data, r Run) (constant, psth []float64) {
	both := Data{Units: train.Units, Trials: slices.Concat(train.Trials, validation.Trials)}
	cells := newCells(both, test)
	var chosen []smoothing
	for _, byConcept := range []bool{false, true} {
		candidates := smoothings(byConcept)
		fits := make([]float64, len(candidates))
		for u := 0; u < train.Units && ctx.Err() == nil; u++ {
			r.beat()
			taught, tried := cells.tally(train, u), cells.tally(validation, u)
			rates := cells.rates(taught, chosen)
			for i, s := range candidates {
				fits[i] += tried.logLikelihood(cells.refine(rates, taught, s))
			}
		}
		chosen = append(chosen, candidates[floats.MaxIdx(fits)])
	}
	constant, psth = make([]float64, len(test.Trials)), make([]float64, len(test.Trials))
	for u := 0; u < train.Units && ctx.Err() == nil; u++ {
		r.beat()
		taught := cells.tally(both, u)
		cells.addLogLikelihoods(constant, test, u, cells.rates(taught, nil))
		cells.addLogLikelihoods(psth, test, u, cells.rates(taught, chosen))
	}
	return constant, psth
}
