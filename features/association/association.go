// Package association measures whether the neurons that respond to one concept tend to respond
// to another. It works from graded evidence, and assumes no model of the population.
package association

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// Pair is two concepts that some neuron saw together, with A < B.
type Pair struct {
	assemblies.Correlation
	Evidence float64 // −log p
	Expected float64 // the neurons that chance would have called for both
}

// sums is what the neurons that saw two concepts add up to.
type sums struct {
	cumulants
	chanceCalls float64
}

func (a *sums) add(b sums) {
	a.cumulants = cumulants{a.statistic + b.statistic, a.variance + b.variance, a.skew + b.skew}
	a.chanceCalls += b.chanceCalls
}

// Pairs tests every pair that was shown together, as [Scores.Test] does, in the order of A and then B.
func (s *Scores) Pairs(ctx context.Context, jobs int) ([]Pair, error) {
	// Among neurons that saw the same concepts, all pairs share some sums, and each concept has its Σ α·x².
	shared, margins := make([]sums, len(s.Shown)), make([][]float64, len(s.Shown))
	for g, shown := range s.Shown {
		margins[g] = make([]float64, len(shown))
		pairs := float64(max(1, len(shown)*(len(shown)-1)))
		for _, n := range s.Members[g] {
			k, calls := &s.kernels[n], float64(len(s.All[n].Called))
			shared[g].add(sums{cumulants{-k.beta, k.variance, k.skew}, calls * (calls - 1) / pairs})
			simd.MulAdd(margins[g], k.alpha, s.centred[n], s.centred[n])
		}
	}
	rows := make([][]Pair, s.Concepts)
	scratch := seq.Make(parallel.Workers(jobs), func(int) []sums { return make([]sums, s.Concepts) })
	err := parallel.Each(ctx, s.Concepts, jobs, func(worker, a int) {
		with := scratch[worker] // by the other concept
		for g := range s.Coverage.Containing([]int{a}) {
			at, _ := slices.BinarySearch(s.Shown[g], a)
			products := slices.Clone(margins[g][at+1:])
			floats.AddConst(margins[g][at], products)
			for _, n := range s.Members[g] {
				simd.Axpy(products, s.centred[n][at], s.centred[n][at+1:])
			}
			for i, b := range s.Shown[g][at+1:] {
				with[b].add(shared[g])
				with[b].statistic += products[i]
			}
		}
		for _, b := range s.Coverage.PartnersAbove(a) {
			rows[a], with[b] = append(rows[a], s.pair(a, b, with[b])), sums{}
		}
	})
	return slices.Concat(rows...), err
}

func (s *Scores) pair(a, b int, t sums) Pair {
	first, second := &s.concepts[a], &s.concepts[b]
	scale := first.length * second.length
	p := Pair{assemblies.Correlation{A: a, B: b, Value: t.statistic / scale, Variance: t.variance / (scale * scale)},
		t.evidence(), t.chanceCalls * first.calls * second.calls}
	if p.Evidence > -math.Log(0.01) { // short of that, one neuron's weight does no harm
		p.Evidence = s.Test(assemblies.Set{a, b}).Evidence()
	}
	return p
}
