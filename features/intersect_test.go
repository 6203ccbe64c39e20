package features_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/findings"
	"neurovenn/features/pool"
)

func TestIntersectionCountsMatchBruteForce(t *testing.T) {
	plan := planting{concepts: 9, recordings: 70, units: 3, shown: 6, shift: 5, member: among(0.6, assemblies.Set{0, 1, 2, 3, 4, 5}, assemblies.Set{4, 7})}
	units, _ := plan.plant(*shift)
	units[0] = pool.Unit{Seen: units[1].Seen[:2], Z: []float64{0, 0}}
	for order := assemblies.MinOrder; order <= assemblies.MaxOrder; order++ {
		got := analysePool(t, plan.concepts, units, pool.Options{Order: order})
		var want []assemblies.Intersection
		for mask := range 1 << plan.concepts {
			var row assemblies.Intersection
			for c := range plan.concepts {
				if mask>>c&1 == 1 {
					row.Concepts = append(row.Concepts, c)
				}
			}
			for _, unit := range units {
				if unit.Seen.Contains(row.Concepts) {
					row.Tested++
				}
				if unit.Called.Contains(row.Concepts) {
					row.Observed++
				}
			}
			if listed := slices.ContainsFunc(got.Tested, func(s assemblies.Set) bool { return s.Contains(row.Concepts) }); listed != (row.Tested > 0) {
				t.Fatalf("%v was seen by %d units, but within Tested is %v", row.Concepts, row.Tested, listed)
			}
			if k := len(row.Concepts); k <= order && (row.Observed > 0 || k <= 2 && row.Tested > 0) {
				want = append(want, row)
			}
		}
		slices.SortFunc(want, func(a, b assemblies.Intersection) int {
			return 2*(len(a.Concepts)-len(b.Concepts)) + slices.Compare(a.Concepts, b.Concepts)
		})
		if !slices.EqualFunc(got.Rows, want, func(a, b assemblies.Intersection) bool {
			return slices.Equal(a.Concepts, b.Concepts) && a.Observed == b.Observed && a.Tested == b.Tested
		}) {
			t.Errorf("order %d: %d rows differ from the %d expected", order, len(got.Rows), len(want))
		}
		if slices.ContainsFunc(got.Tested, func(s assemblies.Set) bool { return len(s) < plan.shown }) {
			t.Errorf("Tested holds a set that is not maximal: %v", got.Tested)
		}
	}
}

func TestIntersectionsAreCorrected(t *testing.T) {
	for _, shown := range []int{0, 12} {
		plan := nestedPool
		plan.recordings, plan.shown = 40, shown
		var estimated, planted [4]float64
		var held, sets float64
		for seed := *shift; seed < *shift+50; seed++ {
			units, members := plan.plant(seed)
			truth := diagramOf(members)
			for _, row := range analysePool(t, plan.concepts, units, pool.Options{}).Rows[1:] {
				want := holding(truth, row.Concepts)
				estimated[len(row.Concepts)] += row.Size
				planted[len(row.Concepts)] += want
				if want > 0 {
					sets++
					if row.Low <= want && want <= row.High {
						held++
					}
				}
			}
		}
		for k := 1; k <= 3; k++ {
			if bias := estimated[k]/planted[k] - 1; math.Abs(bias) > 0.06 {
				t.Errorf("%d shown: sets of %d are off by %.2f", shown, k, bias)
			}
		}
		if held/sets < 0.9 {
			t.Errorf("%d shown: %.0f of %.0f intervals hold the truth", shown, held, sets)
		}
	}
}

func TestAUnitThatAnswersEverything(t *testing.T) {
	onMostSeeds(t, 2, 0, func(t testing.TB, seed uint64) {
		plan := planting{concepts: 200, recordings: 1, units: 30, shift: 20, member: among(0)}
		units, _ := plan.plant(seed)
		units[0] = scoredUnit(rand.New(rand.NewPCG(seed, 1)), units[0].Seen, units[0].Seen[:60], 20)
		got := analysePool(t, plan.concepts, units, pool.Options{Order: 5})
		if got.Order != 4 || !strings.Contains(got.Reason, "stop at sets of 4") { // 60 choose 5 is over the limit
			t.Errorf("order %d: %s", got.Order, got.Reason)
		}
		if own := got.Regions[got.Assignments[0].Region]; own.Shared || !own.Concepts.Contains(units[0].Called) || len(own.Concepts) > 70 {
			t.Errorf("its region is %+v", own)
		}
	})
}

// As in visual cortex: 100 units that each respond to a fifth of 400 images.
func TestADensePoolStopsAtPairs(t *testing.T) {
	onMostSeeds(t, 3, 1, func(t testing.TB, seed uint64) {
		plan := planting{concepts: 400, recordings: 1, units: 100, shift: 6, member: func(random *rand.Rand, seen assemblies.Set) assemblies.Set {
			return slices.DeleteFunc(slices.Clone(seen), func(int) bool { return random.IntN(5) > 0 })
		}}
		units, members := plan.plant(seed)
		got := analysePool(t, plan.concepts, units, pool.Options{})
		size := 0.0
		for _, row := range got.Rows[1 : 1+plan.concepts] {
			size += row.Size / float64(len(slices.Concat(members...)))
		}
		if got.Order != 2 || len(got.Rows) != 1+400+400*399/2 || got.Verdict != findings.NoStructure || math.Abs(size-1) > 0.05 {
			t.Errorf("order %d, %d rows, sizes %.2f of the truth; %s: %s", got.Order, len(got.Rows), size, got.Verdict, got.Reason)
		}
	})
}

func TestARepeatedNeuronSawBothFiles(t *testing.T) {
	units := []pool.Unit{
		{Recording: 0, Train: "a", Seen: assemblies.Set{0, 1}, Z: []float64{9, 0}, Called: assemblies.Set{0}},
		{Recording: 0, Seen: assemblies.Set{0, 1}, Z: []float64{0, 0}},
		{Recording: 1, Seen: assemblies.Set{1, 2}, Z: []float64{0, 0}},
		{Recording: 1, Train: "a", Seen: assemblies.Set{1, 2}, Z: []float64{0, 9}, Called: assemblies.Set{2}},
	}
	neurons := poolOf(3, units).Neurons(pool.Defaults(), 0)
	if len(neurons.All) != 3 || neurons.Of[0] != neurons.Of[3] {
		t.Errorf("%d neurons, same as %v", len(neurons.All), neurons.Of)
	}
	got := analysePool(t, 3, units, pool.Options{})
	if a := got.Assignments; a[0].Region != a[3].Region || !slices.Equal(got.Regions[a[0].Region].Concepts, assemblies.Set{0, 2}) {
		t.Errorf("assignments %v to %v", a, got.Regions)
	}
	if !reflect.DeepEqual(got.Tested, []assemblies.Set{{0, 1, 2}}) {
		t.Errorf("tested %v", got.Tested)
	}
}

func TestAssociationsAreThePairsWithinRegions(t *testing.T) {
	onMostSeeds(t, 20, 4, func(t testing.TB, seed uint64) {
		plan := nestedPool
		plan.member = among(0.25, assemblies.Set{0, 1}, assemblies.Set{2, 3, 4}, assemblies.Set{5}, assemblies.Set{6}, assemblies.Set{7, 8}, assemblies.Set{7})
		units, members := plan.plant(seed)
		got := analysePool(t, plan.concepts, units, pool.Options{})
		if want := []assemblies.Set{{0, 1}, {2, 3}, {2, 4}, {3, 4}, {7, 8}}; !reflect.DeepEqual(got.associated(), want) {
			t.Errorf("associated %v", got.associated())
		}
		truth := diagramOf(members)
		for _, a := range got.Associations {
			want := 2 * holding(truth, assemblies.Set{a.Concepts[0], a.Concepts[1]}) / max(1, holding(truth, assemblies.Set{a.Concepts[0]})+holding(truth, assemblies.Set{a.Concepts[1]}))
			if a.Associated && math.Abs(a.Overlap-want) > 0.15 {
				t.Errorf("%+v, but the overlap is %.2f", a, want)
			}
		}
	})
}

func TestSparsenessByArea(t *testing.T) {
	onMostSeeds(t, 20, 5, func(t testing.TB, seed uint64) {
		shares := map[string]float64{"amygdala": 0.2, "hippocampus": 0.04, "": 0.12}
		var units []pool.Unit
		for i, area := range []string{"amygdala", "hippocampus"} {
			some, _ := planting{concepts: 16, recordings: 10, units: 100, shift: 4, member: among(shares[area], assemblies.Set{0, 1, 2})}.plant(2*seed + uint64(i))
			for _, unit := range some {
				unit.Area = area
				units = append(units, unit)
			}
		}
		rows := analysePool(t, 16, units, pool.Options{}).Sparseness
		for _, s := range rows {
			want := shares[s.Area]
			if s.Concept > 2 {
				want = 0
			}
			if want < s.Low-0.002 || want > s.High || s.High-s.Low > 0.1 {
				t.Errorf("%+v, but the share is %g", s, want)
			}
		}
		if len(rows) != 16*3 {
			t.Errorf("%d rows", len(rows))
		}
	})
}

func TestClearResponsesNeedNoCorrection(t *testing.T) {
	var observed, estimated float64
	for seed := *shift; seed < *shift+40; seed++ {
		units, _ := planting{concepts: 9, recordings: 1, units: 40, shift: 14, member: among(0.3, nested[:7]...)}.plant(seed)
		for _, row := range analysePool(t, 9, units, pool.Options{}).Rows[1:] {
			observed, estimated = observed+float64(row.Observed), estimated+row.Size
		}
	}
	if math.Abs(estimated/observed-1) > 0.05 {
		t.Errorf("%.0f observed, but %.0f estimated", observed, estimated)
	}
}
