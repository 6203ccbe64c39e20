package population

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"neurovenn/features/association"
	"neurovenn/features/pool"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
)

// restore takes back the dropped families whose concepts still go together among the neurons in no region. Graded
// tuning shows in correlations well before it does in responses, and the background can imitate a pool's only family.
func (s *search) restore(scores *association.Scores, dropped []*class) {
	dropped = slices.DeleteFunc(dropped, func(f *class) bool { // the twin of a listed region would only take its neurons
		return s.region(f.concepts) != nil && s.Enough(s.Observed(f.concepts, len(f.concepts), true))
	})
	if len(dropped) > 0 && len(s.of(region)) > 0 {
		scores = scores.Without(func(n int) bool { return s.probability(n, region) > 0.5 })
	}
	s.admit(slices.DeleteFunc(dropped, func(f *class) bool {
		return scores.Test(f.concepts).Evidence() < s.Penalty(f.concepts) || !scores.Enough(scores.Observed(f.concepts, 2, false))
	}))
	s.refit(1)
	s.prune(region)
}

// weigh lists the classes with their scores and their support. A family's evidence is that of its correlations.
// A region's is the log likelihood that it gains, and it recurs where it also beats each region that differs by a concept.
func (m *Model) weigh(s *search, scores *association.Scores, seed uint64) {
	families, regions, bootstrap := s.of(family), s.of(region), m.Bootstrap(seed)
	m.Families, m.Regions = make([]Class, len(families)), make([]Class, len(regions))
	s.each(len(families), func(_ *worker, i int) {
		set := families[i].concepts
		test, penalty := scores.TestByNeuron(set), m.Penalty(set)
		by := changes(bootstrap, test.Terms)
		recurs := func(b int) bool { return test.EvidenceWith(by[b]) > penalty }
		m.Families[i] = Class{Concepts: set, Score: test.Evidence() - penalty, Support: support(recurs)}
	})
	s.each(len(regions), func(w *worker, i int) {
		r := regions[i]
		rivals := []move{w.without(r)}
		for _, set := range s.neighbours(r) {
			if s.testable(set) && s.region(set) == nil {
				rivals = append(rivals, w.try(w.prepare(newRegion(set)), r))
			}
		}
		var beaten [pool.Resamples]bool
		for _, rival := range rivals {
			for b, change := range changes(bootstrap, rival.terms) {
				beaten[b] = beaten[b] || s.net(rival)+change > 0
			}
		}
		m.Regions[i] = Class{Concepts: r.concepts, Score: s.score(r, rivals[0]), Support: support(func(b int) bool { return !beaten[b] })}
		if slices.ContainsFunc(families, func(f *class) bool { return f.concepts.Contains(r.concepts) }) {
			m.Regions[i].Score -= familyFreedom // a family's few breadths fit it only so well, and shuffles cannot show that
		}
	})
}

// support is the proportion of the resampled pools in which a class recurs.
func support(recurs func(resample int) bool) float64 {
	return float64(len(seq.Where(pool.Resamples, recurs))) / pool.Resamples
}

// score is −log p for a region, less its penalty. Its weight cannot be negative, so by
// chance its gain is 0 or half of a χ² with one degree of freedom.
func (s *search) score(r *class, without move) float64 {
	gain := max(-without.gain, 0.1)
	return gain + math.Log(4*math.Pi*gain)/2 - s.Penalty(r.concepts)
}

// changes returns how a sum over neurons would change in each resampled pool.
func changes(bootstrap pool.Bootstrap, terms []association.Term) (by [pool.Resamples]float64) {
	for _, term := range terms {
		for b, times := range bootstrap[term.Neuron] {
			by[b] += term.Value * (float64(times) - 1)
		}
	}
	return by
}

// Shuffled is the scores that came out in all the shuffles together. Those of pairs are −log p, and low ones are left out.
type Shuffled struct {
	Shuffles                 int
	Pairs, Families, Regions []float64
}

// shuffle repeats the tests of pairs and the searches on each of the neurons' shuffles.
func shuffle(ctx context.Context, scores *association.Scores, opt pool.Options) (Shuffled, error) {
	n := scores.Shuffles()
	pairs, families, regions := make([][]float64, n), make([][]float64, n), make([][]float64, n)
	err := parallel.For(ctx, n, opt.Jobs, func(_, i int) error {
		x := scores.Shuffled(i)
		tests, proposed, err := proposeFamilies(ctx, scores.Surrogate(x, rand.New(rand.NewPCG(opt.Seed, uint64(1000+i)))), 1)
		for _, p := range tests {
			if p.Evidence > -math.Log(opt.Level()) {
				pairs[i] = append(pairs[i], p.Evidence)
			}
		}
		families[i] = seq.Map(proposed, func(f Class) float64 { return f.Score })
		s := newSearch(ctx, x, nil, 1)
		s.run(nil, nil)
		regions[i] = seq.Map(s.of(region), func(r *class) float64 { return s.score(r, s.workers[0].without(r)) })
		return err
	})
	return Shuffled{n, slices.Concat(pairs...), slices.Concat(families...), slices.Concat(regions...)}, err
}
