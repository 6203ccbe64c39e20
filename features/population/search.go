package population

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
)

// search maximises the penalised log likelihood, by adding, swapping and dropping classes.
type search struct {
	*mixture
	ctx      context.Context
	workers  []*worker
	discount float64 // the proportion of its penalty that a class must gain for now
	settled  bool    // no region is swapped any more
	regions  int     // at the start of the round
}

const (
	leastMembers  = 2.5 // visible ones, that a region must have
	unlikely      = 0.3 // of its likelihood in the background: a neuron with less has no part in the search for a class
	largestRegion = 40  // concepts
	familyFreedom = 3   // the penalty on a family's breadths and rates
	mostRounds    = 8
	chanceGain    = 1.5 // what a region gains by chance, over a family that explains it
)

func newSearch(ctx context.Context, x *pool.Neurons, allOrNone []float64, jobs int) *search {
	s := &search{mixture: newMixture(newHits(x, allOrNone)), ctx: ctx, discount: 1}
	s.workers = seq.Make(parallel.Workers(jobs), func(int) *worker { return s.newWorker() })
	return s
}

// each shares tasks among the workers. The caller checks the context.
func (s *search) each(tasks int, do func(w *worker, task int)) {
	_ = parallel.Each(s.ctx, tasks, len(s.workers), func(worker, task int) { do(s.workers[worker], task) })
}

func (w *worker) prepare(c *class) *class { return w.evaluate(c, unlikely) }

// run searches for regions, and then weighs some families against them. It returns the families that it dropped.
// The proposals are regions to try first.
//
// The regions' penalty rises in two steps, from a tenth to its full value. The background
// would otherwise absorb each region before the others are added. So would the families, which therefore come last.
func (s *search) run(families, proposals []assemblies.Set) (dropped []*class) {
	all := make([]*class, len(families))
	s.each(len(all), func(w *worker, i int) { all[i] = w.prepare(s.newFamily(families[i])) })
	if s.ctx.Err() != nil {
		return nil
	}
	s.admit(all) // to fit their levels, before regions take their neurons
	s.refit(4)
	for _, f := range all {
		f.weight = 0
	}
	if s.fitWeights(); s.patternsRecur() {
		for _, c := range s.of(background) {
			c.handicap = 3
		}
	}
	for _, s.discount = range []float64{0.1, 0.5} {
		if s.round(proposals); len(s.of(region)) == 0 {
			break
		}
		proposals = nil
	}
	if s.round(nil) {
		s.round(nil)
	}
	s.discount = 1
	s.grade()
	s.admit(all)
	s.refit(1)
	s.absorb(all)
	s.prune(region, family)
	s.each(len(all), func(w *worker, i int) { // the regions that are left no longer count in the concepts' weights
		for l, level := range s.newFamily(families[i]).levels {
			all[i].levels[l].chance = level.chance
		}
		w.prepare(all[i])
	})
	s.fitWeights()
	for round := 0; round < mostRounds && s.round(nil); round++ {
		s.absorb(all)
	}
	return slices.DeleteFunc(all, func(f *class) bool { return f.weight > 0 })
}

func (s *search) admit(families []*class) {
	for _, f := range families {
		f.weight, s.classes = leastMembers/f.exposure, append(s.classes, f)
	}
	s.fitWeights()
}

// grade makes one region of two that differ by a concept, if it fits as well with weaker responses to that concept.
// Otherwise a favourite and its weak associate would be split by where the threshold falls.
func (s *search) grade() {
	w := s.workers[0]
	for _, r := range s.of(region) {
		for place := range r.concepts {
			rest, best := s.region(r.concepts.Flip(r.concepts[place])), move{}
			for steps := 1; rest != nil && r.weight > 0 && steps <= 3; steps++ {
				graded := newRegion(r.concepts)
				graded.lower = make([]int, len(r.concepts))
				copy(graded.lower, r.lower)
				graded.lower[place] = steps
				if mv := w.try(w.prepare(graded), r, rest); mv.gain > best.gain {
					best = mv
				}
			}
			if best.add != nil {
				s.apply(best)
				r = best.add
			}
		}
	}
	s.fitWeights()
}

// round adds and drops once, and reports whether that changed anything.
func (s *search) round(proposals []assemblies.Set) (changed bool) {
	s.refit(1)
	s.regions = len(s.of(region))
	changed = s.grow(slices.Concat(proposals, s.ownPatterns()))
	return s.prune(region, family) || changed
}

// patternsRecur reports whether most clear concept cells have a pattern that several others have too. The background
// stands for patterns too many to list, but it can also imitate a small diagram, such as five categories of sixty
// neurons. Among very many cells and few concepts all patterns recur, so many patterns must also coincide more than
// random sets of their sizes.
func (s *search) patternsRecur() bool {
	const clearZ, several, most, many = 4.5, 3, 0.8, 4
	const spoilt = 0.1 // the proportion of patterns that false responses may spoil, so that among few concepts few are missed
	patterns, bySize, popularity := map[string]float64{}, map[int]float64{}, make([]float64, s.Concepts)
	var cells, recurring, combinations, coinciding float64
	z := min(pool.CallZ, -distuv.UnitNormal.Quantile(spoilt/max(s.MeanShown(), 1)))
	for n := range s.All {
		if len(s.reached(n, clearZ)) == 0 {
			continue
		}
		set := s.reached(n, z)
		for _, c := range set {
			popularity[c]++
		}
		if patterns[set.Key()]++; len(set) > 1 {
			coinciding += patterns[set.Key()] - 1
			if bySize[len(set)]++; patterns[set.Key()] == several {
				combinations++
			}
		}
	}
	for _, neurons := range patterns {
		if cells += neurons; neurons >= several {
			recurring += neurons
		}
	}
	return recurring > most*cells && (combinations <= many || coinciding > 1.5*chanceCoincidences(bySize, popularity, cells))
}

// chanceCoincidences returns how many pairs of cells have the same pattern if each concept is drawn independently. With odds w,
// two sets of k concepts are the same with the probability e(k, w²) / e(k, w)², where e is the elementary symmetric polynomial.
func chanceCoincidences(bySize map[int]float64, popularity []float64, cells float64) (pairs float64) {
	const largest = 12
	plain, squared := [largest + 1]float64{1}, [largest + 1]float64{1}
	for _, n := range popularity {
		w := n / (cells - n + 1)
		for k := largest; k > 0; k-- {
			plain[k], squared[k] = plain[k]+w*plain[k-1], squared[k]+w*w*squared[k-1]
		}
	}
	for k := range plain {
		if n := bySize[k]; n > 1 {
			pairs += n * (n - 1) / 2 * squared[k] / (plain[k] * plain[k])
		}
	}
	return pairs
}

// penalty is what a class must gain for now. It falls with the number of regions, as a threshold on the false discovery rate does.
func (s *search) penalty(c *class) float64 {
	if c.kind == family {
		return s.Penalty(c.concepts) + familyFreedom
	}
	return s.discount * max(s.Penalty(c.concepts)+1-math.Log(float64(s.regions+1)), 1)
}

// net is a move's gain, less the change in the penalties.
func (s *search) net(mv move) float64 {
	for _, c := range mv.drop {
		mv.gain += s.penalty(c)
	}
	if mv.add == nil {
		return mv.gain
	}
	if mv.weights[0]*mv.add.exposure < leastMembers {
		return math.Inf(-1)
	}
	return mv.gain - s.penalty(mv.add)
}

// bestMove adds a region beside the others, or in the place of those that lose most to it.
func (s *search) bestMove(w *worker, add *class) move {
	const mostRivals, leastLoss = 3, 0.1
	best := w.try(add)
	if s.settled {
		return best
	}
	var rivals []*class
	left := map[*class]float64{} // of their weights
	for k, c := range best.classes[1:] {
		if left[c] = best.weights[k+1] / c.weight; c.kind == region && left[c] < 1-leastLoss {
			rivals = append(rivals, c)
		}
	}
	slices.SortStableFunc(rivals, func(a, b *class) int { return cmp.Compare(left[a], left[b]) })
	for k := range min(len(rivals), mostRivals) {
		if swap := w.try(add, rivals[:k+1]...); s.net(swap) > s.net(best) {
			best = swap
		}
	}
	return best
}

// greedy tries a move for each candidate, side by side. Those with a net gain are then tried
// again, the best first, and made if they still gain more than the least. It reports whether any was.
func (s *search) greedy(candidates []*class, least float64, try func(*worker, *class) (mv move, net float64)) (changed bool) {
	nets := make([]float64, len(candidates))
	s.each(len(candidates), func(w *worker, i int) {
		if _, nets[i] = try(w, candidates[i]); !(nets[i] > 0) {
			candidates[i] = nil // to free its cells
		}
	})
	for _, i := range seq.Falling(nets) {
		if nets[i] > 0 && s.ctx.Err() == nil {
			if mv, net := try(s.workers[0], candidates[i]); net > least {
				s.apply(mv)
				changed = true
			}
		}
	}
	s.fitWeights()
	return changed
}

// grow tries some regions, and the neighbours of those in the mixture. It adds those that gain their penalty.
func (s *search) grow(proposals []assemblies.Set) (changed bool) {
	known := map[string]bool{}
	for _, r := range s.of(region) {
		known[r.concepts.Key()], proposals = true, append(proposals, s.neighbours(r)...)
	}
	var candidates []*class
	for _, set := range proposals {
		if !known[set.Key()] && s.testable(set) {
			known[set.Key()], candidates = true, append(candidates, newRegion(set))
		}
	}
	return s.greedy(candidates, 0.1, func(w *worker, c *class) (move, float64) {
		if c.exposure == 0 { // it is yet to be evaluated
			w.prepare(c)
		}
		mv := s.bestMove(w, c)
		// However many faint z-scores add up to a region, two neurons must have been seen to respond to two of its
		// concepts, or to its only one. To be a finding it needs more.
		if s.net(mv) > 0 && len(s.Observed(c.concepts, min(2, len(c.concepts)), false)) < 2 {
			return mv, 0
		}
		return mv, s.net(mv)
	})
}

// prune drops the classes of some kinds that do not gain their penalty.
func (s *search) prune(kinds ...kind) (changed bool) {
	return s.greedy(s.of(kinds...), 0, func(w *worker, c *class) (move, float64) {
		mv := w.try(nil, c)
		if c.kind == region && c.visible() < leastMembers {
			return mv, max(s.net(mv), 0.1)
		}
		return mv, s.net(mv)
	})
}

// absorb puts a family in the place of the regions within it, if those gain no more over it than chance
// gives them. The largest stay, as long as each gains its penalty over the family.
func (s *search) absorb(families []*class) {
	for _, f := range families {
		within := seq.Filter(s.of(region), func(r *class) bool { return f.concepts.Contains(r.concepts) })
		if len(within) <= len(f.concepts) {
			continue
		}
		slices.SortStableFunc(within, func(a, b *class) int { return cmp.Compare(b.weight, a.weight) })
		try := func(regions []*class) move {
			if f.weight > 0 {
				regions = append(slices.Clone(regions), f)
			}
			return s.workers[0].try(new(*f), regions...)
		}
		mv := try(within)
		for len(within) > len(f.concepts)+1 {
			fewer := try(within[1:])
			if fewer.gain-mv.gain < s.penalty(within[0]) {
				break
			}
			mv, within = fewer, within[1:]
		}
		for _, r := range within {
			mv.gain += max(chanceGain, s.penalty(r)/2) // the search chose it for its gain
		}
		if mv.gain > 0 {
			s.apply(mv)
			s.classes = slices.DeleteFunc(s.classes, func(c *class) bool { return c == f || c == mv.add })
			f.weight, s.classes = mv.add.weight, append(s.classes, f)
			s.fitWeights()
		}
	}
}
