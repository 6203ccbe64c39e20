package assemblies

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Both layouts must agree with sums taken straight from the definition.
func TestLayoutsAgreeWithTheDefinition(t *testing.T) {
	const used = 9
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		draw := func(count int) Set { return slices.Sorted(slices.Values(random.Perm(used)[:count])) }
		order, tested := 2+int(seed%4), []Set{draw(6), draw(5)}
		var listed, all []entry
		for set := range All(used).subsets(order) {
			e := entry{set: slices.Clone(set)}
			if random.IntN(5) == 0 {
				e.weight = float64(random.IntN(3))
				e.size = e.weight * random.Float64()
				listed = append(listed, e)
			} else if len(set) > 0 && slices.ContainsFunc(tested, func(in Set) bool { return in.Contains(set) }) {
				e.weight = 0.5
			}
			all = append(all, e)
		}
		p, q := draw(7), draw(6)
		var product, squares, slope float64
		for _, e := range all {
			residual := e.size
			if p.Contains(e.set) {
				residual -= 2
			}
			squares += e.weight * residual * residual
			if q.Contains(e.set) {
				slope += e.weight * residual
				if p.Contains(e.set) {
					product += e.weight
				}
			}
		}
		for _, concepts := range []int{used, 500} {
			l, err := newLattice(header{
				concepts: concepts, order: order, tested: NewIncidence(concepts, tested, nil),
				stated: true, usualWeight: [MaxOrder + 1]float64{0.5, 0.5, 0.5, 0.5, 0.5, 0.5},
			}, listed)
			if err != nil || l.full != (concepts == used) {
				t.Fatalf("seed %d, %d concepts: wrong layout, or %v", seed, concepts, err)
			}
			misfit := l.compare(Diagram{{p, 2}})
			got := []float64{newSolver(l, nil).products(p, p.Bits(), q.Bits())[0], misfit.squares, misfit.slope(q)}
			want := []float64{product, squares, slope}
			if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
				t.Errorf("seed %d, %d concepts: got %v, want %v", seed, concepts, got, want)
			}
		}
	}
}

// wholeTable lists every set of the first concepts, of stored in all, with a size.
func wholeTable(t *testing.T, concepts, stored, order int, tolerance float64, size func(Set) float64) *lattice {
	var entries []entry
	for set := range All(concepts).subsets(order) {
		entries = append(entries, entry{slices.Clone(set), size(set), 1})
	}
	l, err := newLattice(header{
		concepts: stored, order: order, tested: NewIncidence(stored, nil, nil),
		usualWeight: [...]float64{1, 1, 1, 1, 1, 1}, tolerance: tolerance,
	}, entries)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func ample(t *testing.T) *budget { return &budget{ctx: t.Context(), limit: 1e9, jobs: 2} }
