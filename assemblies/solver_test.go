package assemblies

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// problem is least squares for a table of noisy sizes with unequal weights. It is checked by sums over the table's sets.
type problem struct{ *solver }

func newProblem(t *testing.T, seed uint64, concepts int) problem {
	random := rand.New(rand.NewPCG(seed, 0))
	truth := plant(random, concepts, 2*concepts)
	l := wholeTable(t, concepts, concepts, triples, 0, func(set Set) float64 { return intersection(truth, set) + 0.2*random.NormFloat64() })
	return problem{newSolver(l.reweighted(func(int) float64 { return 0.5 + random.Float64() }), nil)}
}

// misfit returns the weighted sum of squares, and the residual's product with a pattern's column.
func (p problem) misfit(pattern Set) (squares, slope float64) {
	d := diagramOf(p.patterns, p.sizes)
	for r, packed := range p.table.sets {
		residual := p.table.size[r] - intersection(d, packed.unpack())
		if squares += p.table.weight[r] * residual * residual; holds(pattern, packed.unpack()) {
			slope += p.table.weight[r] * residual
		}
	}
	return squares, slope
}

func (p problem) solve() {
	for progress := true; progress; {
		progress = false
		for _, pattern := range subsets(p.table.concepts, p.table.concepts) {
			_, slope := p.misfit(pattern)
			progress = slope > 0 && p.offer(p.column(pattern), slope, 1e-20) || progress
		}
	}
}

// At the optimum, and only there, no size is negative, no column has a
// positive slope, and those in use have none at all.
func TestSolutionsAreOptimal(t *testing.T) {
	for seed := range uint64(50) {
		p := newProblem(t, seed, 4+int(seed%4))
		p.solve()
		for _, pattern := range subsets(p.table.concepts, p.table.concepts) {
			_, slope := p.misfit(pattern)
			if at := slices.IndexFunc(p.patterns, pattern.equal); slope > 1e-8 || at >= 0 && (slope < -1e-8 || p.sizes[at] < 0) {
				t.Fatalf("seed %d: pattern %v, at %d, has slope %g", seed, pattern, at, slope)
			}
		}
	}
}

func TestLossIsWhatDropCosts(t *testing.T) {
	p := newProblem(t, 1, 7)
	if p.solve(); len(p.patterns) < 10 {
		t.Fatalf("only %d regions to drop", len(p.patterns))
	}
	for len(p.patterns) > 1 {
		p.free = len(p.patterns) - 1
		k := len(p.patterns) / 2
		before, _ := p.misfit(nil)
		loss := p.loss(k)
		p.drop(k)
		if after, _ := p.misfit(nil); math.Abs(after-before-loss) > 1e-9 {
			t.Fatalf("the sum of squares rose by %g, not %g", after-before, loss)
		}
	}
}

// The odd patterns of four concepts have the same triples as the even ones.
func TestADependentColumnIsRefused(t *testing.T) {
	p := newProblem(t, 1, 4)
	for i, pattern := range subsets(4, 4) {
		if p.place(Region{pattern, 1}); len(p.patterns) != min(i+1, 15) {
			t.Errorf("%d of %d columns were placed", len(p.patterns), i+1)
		}
	}
}
