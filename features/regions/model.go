// Package regions models the neurons of a pool, and draws up their families and their Venn diagram.
package regions

import (
	"context"
	"iter"
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/association"
	"neurovenn/features/families"
	"neurovenn/features/mixture"
	"neurovenn/features/pool"
)

// Thresholds holds those of each step.
type Thresholds struct {
	Neurons  pool.Thresholds
	Families families.Thresholds
	Regions  mixture.Thresholds
}

// Defaults returns the thresholds that every command uses.
func Defaults() Thresholds {
	return Thresholds{pool.Defaults(), families.Defaults(), mixture.Defaults()}
}

// Model is what a pool's neurons show by themselves. Every size in every table
// comes from its one posterior.
type Model struct {
	*pool.Neurons
	Pool       *pool.Pool
	Tests      association.Pairs
	Families   families.Result
	Fit        *mixture.Result
	thresholds Thresholds
	search     *families.Search
}

// Fit fits the model with the default thresholds.
func Fit(ctx context.Context, p *pool.Pool, opt pool.Options) (*Model, error) {
	return Defaults().Fit(ctx, p, opt)
}

// Fit joins units into neurons, and fits the model to those.
func (t Thresholds) Fit(ctx context.Context, p *pool.Pool, opt pool.Options) (*Model, error) {
	return t.FitNeurons(ctx, p, p.Neurons(t.Neurons, opt.Jobs), opt)
}

// FitNeurons tests the pairs of concepts, finds the families, and then the regions.
func (t Thresholds) FitNeurons(ctx context.Context, p *pool.Pool, x *pool.Neurons, opt pool.Options) (_ *Model, err error) {
	m := &Model{Neurons: x, Pool: p, thresholds: t}
	if m.Pairs() <= pool.MaxPairs {
		if m.Tests, err = association.Test(ctx, m.Neurons, opt.Jobs); err != nil {
			return nil, err
		}
	}
	if m.search, err = families.NewSearch(ctx, x, families.Options{Thresholds: t.Families, Seed: opt.Seed, Jobs: opt.Jobs}); err != nil {
		return nil, err
	}
	if m.Families, err = m.search.Fit(ctx, nil, nil); err != nil {
		return nil, err
	}
	if m.Fit, err = mixture.Fit(ctx, m.Neurons, mixture.Options{Thresholds: t.Regions, Families: m.Families, Seed: opt.Seed, Jobs: opt.Jobs}); err != nil {
		return nil, err
	}
	if wider := m.widened(); len(wider) > 0 {
		m.Families, err = m.search.Fit(ctx, nil, wider)
	}
	return m, err
}

// widened returns the families that gained concepts in the region model.
func (m *Model) widened() []assemblies.Set {
	return slices.DeleteFunc(slices.Clone(m.Fit.Families), func(set assemblies.Set) bool {
		return slices.ContainsFunc(m.Families.Families, func(f families.Family) bool { return slices.Equal(f.Concepts, set) })
	})
}

// Extent is the number of neurons of which a size speaks, if so many were tested.
func (m *Model) Extent(tested float64) float64 {
	if m.Fit.Local {
		return tested
	}
	return float64(len(m.All))
}

// Answers yields, for one draw from the posterior, each neuron that answers
// something and those of the concepts that it saw which it answers.
func (m *Model) Answers(draw int) iter.Seq2[int, assemblies.Set] {
	return func(yield func(int, assemblies.Set) bool) {
		for _, p := range m.Fit.Draws[draw] {
			set, seen := p.Concepts, m.All[p.Neuron].Seen
			if p.Region >= 0 && !seen.Contains(set) {
				set = setMinus(set, setMinus(set, seen))
			}
			if len(set) > 0 && !yield(int(p.Neuron), set) {
				return
			}
		}
	}
}

// Interval returns the mean of some draws, and the range of the middle 95%.
func Interval(draws *[mixture.Draws]float64) (mean, low, high float64) {
	const tail = mixture.Draws / 40
	var lowest, highest [tail]float64 // of the draws and of their negatives, ascending
	keep := func(best *[tail]float64, x float64) {
		for i := tail - 1; i >= 0 && x < best[i]; i-- {
			if i+1 < tail {
				best[i+1] = best[i]
			}
			best[i] = x
		}
	}
	for i := range tail {
		lowest[i], highest[i] = math.Inf(1), math.Inf(1)
	}
	for _, x := range draws {
		mean += x
		keep(&lowest, x)
		keep(&highest, -x)
	}
	mean /= mixture.Draws
	return mean, min(mean, lowest[tail-1]), max(mean, -highest[tail-1])
}
