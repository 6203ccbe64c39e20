// Package population models the neurons of a pool, and draws up their families and their Venn diagram.
//
// A neuron is silent, or in one class. It has a strength and a background rate r, and responds to concept c with
// the noisy-OR probability
//
//	p(c) = 1 − (1 − r(c))·(1 − θ(c)),
//
// where θ is 0 outside its class's concepts. Within them it is 1 for a region, and for a family it follows the neuron's
// breadth. In the background it is 0 throughout. The neuron's likelihood is Π (1 − p(c) + p(c)·ratio(c)) over the
// concepts that it saw.
package population

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/association"
	"neurovenn/features/pool"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
)

// MinShown is the proportion of a pool's concepts that its neurons must have seen, for sizes to be extended to all of them.
const MinShown = 0.25

// Model is what a pool's neurons show. Every size in every table comes from its one posterior.
type Model struct {
	*pool.Neurons
	Pool *pool.Pool

	// What the neurons show without the model:
	Tests []association.Pair
	Table assemblies.Table

	Method            string // by which the recovery core proposed regions; "" if it did not
	Families, Regions []Class
	Draws             [Draws][]Pattern  // a silent neuron has none
	Responds          []map[int]float64 // by neuron and concept that it saw, the probability of a response
	// Local says that sizes count only the neurons that saw some of a class's concepts,
	// because the recordings show too different concepts to extend them to the others.
	Local    bool
	Shuffled Shuffled
}

// Class is a family or a region of the model. It need not be a finding.
type Class struct {
	Concepts assemblies.Set
	Score    float64        // its evidence less its penalty: −log p, allowing for every set that could be proposed
	Support  float64        // the proportion of resampled pools in which it recurs
	Sizes    [Draws]float64 // the neurons drawn in it
}

// Fit joins units into neurons, and fits the model to those.
func Fit(ctx context.Context, p *pool.Pool, opt pool.Options) (*Model, error) {
	return FitNeurons(ctx, p, p.Neurons(pool.Defaults(), opt.Jobs), opt)
}

// FitNeurons estimates the intersections without the model, lets the recovery core propose families
// and regions from them, weighs those by the neurons' likelihood, and draws from the posterior.
func FitNeurons(ctx context.Context, p *pool.Pool, x *pool.Neurons, opt pool.Options) (*Model, error) {
	if err := cmp.Or(opt.Validate(), ctx.Err()); err != nil {
		return nil, err
	}
	m, scores := &Model{Neurons: x, Pool: p}, association.NewScores(x)
	err := parallel.For(ctx, 2, opt.Jobs, func(_, task int) (err error) {
		if task == 0 {
			return m.fit(ctx, scores, opt)
		}
		m.Shuffled, err = shuffle(ctx, scores, opt)
		return err
	})
	return m, err
}

func (m *Model) fit(ctx context.Context, scores *association.Scores, opt pool.Options) (err error) {
	var proposed []Class
	if m.Tests, proposed, err = proposeFamilies(ctx, scores, opt.Jobs); err != nil {
		return err
	}
	if m.Table, err = scores.Intersections(ctx, opt.MaxOrder()); err != nil {
		return err
	}
	regions, err := m.proposeRegions(ctx, opt)
	if err != nil {
		return err
	}
	s := newSearch(ctx, m.Neurons, scores.AllOrNone, opt.Jobs)
	var families []assemblies.Set
	for _, f := range proposed {
		if f.Score > 0 && m.Enough(m.Observed(f.Concepts, 2, false)) {
			families = append(families, f.Concepts)
		}
	}
	s.restore(scores, s.run(families, regions))
	m.weigh(s, scores, opt.Seed)
	m.sample(s, opt.Seed)
	m.Responds = seq.Make(len(m.All), func(int) map[int]float64 { return map[int]float64{} })
	for draw := range Draws {
		for n, concepts := range m.Responses(draw) {
			for _, c := range concepts {
				m.Responds[n][c] += 1.0 / Draws
			}
		}
	}
	return ctx.Err()
}

// proposeFamilies tests the pairs, and scores the sets that the recovery core finds in their correlations.
func proposeFamilies(ctx context.Context, scores *association.Scores, jobs int) ([]association.Pair, []Class, error) {
	if scores.Neurons.Pairs() > pool.MaxPairs {
		return nil, nil, nil
	}
	pairs, err := scores.Pairs(ctx, jobs)
	if err != nil {
		return nil, nil, err
	}
	correlations := seq.Map(pairs, func(p association.Pair) assemblies.Correlation { return p.Correlation })
	return pairs, seq.Map(assemblies.SearchFamilies(scores.Concepts, correlations), func(set assemblies.Set) Class {
		return Class{Concepts: set, Score: scores.Test(set).Evidence() - scores.Penalty(set)}
	}), nil
}

// proposeRegions returns those of the diagram that the recovery core finds in the model-free intersections.
func (m *Model) proposeRegions(ctx context.Context, opt pool.Options) ([]assemblies.Set, error) {
	const effort = 0.002     // on noisy estimates, what the core finds after its first steps is noise
	const mostRows = 100_000 // a larger table comes from broadly tuned neurons, which have no exact regions
	if len(m.Table.Rows) > mostRows || m.Table.Order < assemblies.MinOrder || m.Concepts > assemblies.MaxConcepts {
		return nil, nil
	}
	table := m.Table
	table.Rows = seq.Map(table.Rows, func(row assemblies.Intersection) assemblies.Intersection {
		stdErr := float64(len(m.All)) / float64(max(row.Tested, 1)) * math.Sqrt(row.ModelFree/4+1)
		return assemblies.Intersection{Concepts: row.Concepts, Size: row.Size, StdErr: stdErr}
	})
	regions, method, err := assemblies.ProposeRegions(ctx, table,
		assemblies.Options{Method: opt.Method, Seed: opt.Seed, Jobs: opt.Jobs, Effort: effort})
	m.Method = string(method)
	return regions[:min(len(regions), 150+m.Concepts)], err
}

// sample works the classes out in full, and draws from the posterior.
func (m *Model) sample(s *search, seed uint64) {
	const runnerUp = 0.3 // of its penalty
	// Candidates that fell short take part too, or the neurons of a region that was missed would swell the others.
	if s.settled, s.discount = true, runnerUp; len(m.Regions) > 0 {
		s.grow(s.ownPatterns())
	}
	classes := s.of(region)
	for _, f := range s.of(family) { // so that the draws vary in how broad its neurons are
		classes = append(classes, f.byBreadth()...)
	}
	s.each(len(classes), func(w *worker, i int) { w.evaluate(classes[i], 0.01) })
	s.classes = append(s.of(silent, background), classes...)
	s.fitWeights()
	s.refit(10)
	var members, visible float64
	for _, r := range s.of(region) {
		members, visible = members+r.weight, visible+r.visible()/float64(len(m.All))
	}
	// Sizes are local too if the pool has too few silent neurons to hold the members that were not seen.
	m.Local = m.MeanShown() < MinShown*float64(m.Concepts) || members > 1.1 && members > 1.5*visible
	sampler := newSampler(s.mixture, len(m.Regions), m.Local)
	s.each(Chains, func(_ *worker, c int) {
		sampler.run(m.Draws[c*Draws/Chains:][:Draws/Chains], rand.New(rand.NewPCG(seed, uint64(100+c))))
	})
	// A region holds every neuron that saw all concepts and has just its pattern, also one that came by it in another class.
	plusOne := map[string]int16{} // by a region's concepts, its number
	for i, r := range m.Regions {
		plusOne[r.Concepts.Key()] = int16(i + 1)
	}
	for d, patterns := range m.Draws {
		for i := range patterns {
			p := &patterns[i]
			if p.Region < 0 && len(m.All[p.Neuron].Seen) == m.Concepts {
				p.Region = plusOne[p.Concepts.Key()] - 1
			}
			if p.Region >= 0 {
				m.Regions[p.Region].Sizes[d]++
			}
		}
	}
}

// Extent is the number of neurons of which a size speaks, if so many were tested.
func (m *Model) Extent(tested float64) float64 {
	if m.Local {
		return tested
	}
	return float64(len(m.All))
}

// Responses yields, for one draw from the posterior, each neuron that responds to
// something, and those of the concepts that it saw to which it responds.
func (m *Model) Responses(draw int) iter.Seq2[int, assemblies.Set] {
	return func(yield func(int, assemblies.Set) bool) {
		for _, p := range m.Draws[draw] {
			set, seen := p.Concepts, m.All[p.Neuron].Seen
			if p.Region >= 0 && !seen.Contains(set) {
				set = set.Common(seen)
			}
			if len(set) > 0 && !yield(int(p.Neuron), set) {
				return
			}
		}
	}
}

// Interval returns the mean of some draws, and the range of the middle 95%.
func Interval(draws *[Draws]float64) (mean, low, high float64) {
	const tail = Draws / 40
	sorted := *draws
	slices.Sort(sorted[:])
	mean = seq.Sum(draws[:], func(x float64) float64 { return x }) / Draws
	return mean, min(mean, sorted[tail-1]), max(mean, sorted[Draws-tail])
}
