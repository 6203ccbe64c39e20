package features_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/findings"
	"neurovenn/features/pool"
	"neurovenn/features/population"
)

var nestedPool = planting{concepts: 16, recordings: 12, units: 100, shift: 4, member: among(0.25, nested...)}

func TestRegionsRecoverAPlantedDiagram(t *testing.T) {
	for _, shown := range []int{0, 11} {
		plan := nestedPool
		plan.shown, plan.recordings = shown, 24
		mean := meanOverSeeds(t, 20, func(seed uint64) figures {
			units, members := plan.plant(seed)
			truth, got := diagramOf(members), analysePool(t, plan.concepts, units, pool.Options{})
			f := figures{"F1": f1Score(truth, sharedOf(got.Diagram)), "fits": oneIf(got.Verdict == assemblies.Fits), "families": float64(len(got.looseFamilies()))}
			for u, a := range got.Assignments {
				if region := got.Regions[a.Region]; region.Shared {
					f["stated"], f["right"] = f["stated"]+a.Probability, f["right"]+oneIf(slices.Equal(region.Concepts, members[u]))
				}
			}
			for _, r := range got.Shared() {
				if want := sizeIn(truth, r.Concepts); want > 0 {
					f["regions"], f["held"], f["width"] = f["regions"]+1, f["held"]+oneIf(r.Low <= want && want <= r.High), f["width"]+(r.High-r.Low)/r.Size
				}
			}
			return f
		})
		if mean["F1"] < 0.98 || mean["fits"] < 0.99 || mean["families"] > 0.2 {
			t.Errorf("%d shown: the diagram is not recovered", shown)
		}
		if math.Abs(mean["stated"]/mean["right"]-1) > 0.05 || mean["right"] < 350 {
			t.Errorf("%d shown: the assignments are not right as often as is stated", shown)
		}
		if mean["held"]/mean["regions"] < 0.88 || mean["width"]/mean["regions"] > 0.45 {
			t.Errorf("%d shown: the intervals hold too few sizes, or are too wide", shown)
		}
	}
}

// addSurges gives every recording of silent units its own fluctuations and falls, which they follow more or less.
func addSurges(units []pool.Unit) {
	for u := range units {
		common, loading := rand.New(rand.NewPCG(uint64(units[u].Recording), 2)), 0.5+0.45*float64(u%5)/4
		units[u].Called = nil
		for c, z := range units[u].Z {
			if units[u].Z[c] = loading*common.NormFloat64() + math.Sqrt(1-loading*loading)*z; units[u].Z[c] > 3.09 {
				units[u].Called = append(units[u].Called, c)
			}
		}
	}
}

// Where there is no structure any finding is false, so the false discovery rate is the share of studies with one.
func TestNothingIsInvented(t *testing.T) {
	plain := planting{concepts: 30, recordings: 10, units: 100, shift: 4.5, member: independently(alike)}
	silent, popular := plain, plain
	silent.member, popular.member = among(0), independently(func(c int) float64 { return 8 / float64(c+1) })
	few := func(concepts, recordings, units int, shift float64) planting {
		return planting{concepts: concepts, recordings: recordings, units: units, shift: shift, member: independently(alike)}
	}
	for name, c := range map[string]struct {
		planting
		change func([]pool.Unit) []pool.Unit
	}{
		"silent": {planting: silent}, "independent": {planting: plain}, "popular concepts": {planting: popular},
		"few cells": {planting: few(40, 4, 100, 6)}, "one recording": {planting: few(9, 1, 30, 7)},
		"five concepts": {planting: few(5, 10, 40, 5)}, "three concepts": {planting: few(3, 10, 40, 5)},
		"one to a file": {planting: planting{concepts: 60, recordings: 300, units: 1, shown: 40, shift: 5, member: independently(alike)}},
		"fluctuations":  {silent, func(units []pool.Unit) []pool.Unit { addSurges(units); return units }},
		"entered twice": {plain, func(units []pool.Unit) []pool.Unit {
			for u := range units {
				units[u].Train = fmt.Sprint(u)
			}
			return slices.Concat(units, units)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			mean := meanOverSeeds(t, 40, func(seed uint64) figures {
				units, _ := c.plant(seed)
				if c.change != nil {
					units = c.change(units)
				}
				got := analysePool(t, c.concepts, units, pool.Options{})
				// Three concepts have so few patterns that each is a class in truth, and so are the neurons of one popular concept alone.
				several := c.concepts > 3 && slices.ContainsFunc(got.Shared(), func(r population.Region) bool { return len(r.Concepts) > 1 || name != "popular concepts" })
				return figures{"pairs": oneIf(got.associated() != nil), "families": oneIf(len(got.looseFamilies()) > 0), "regions": oneIf(several)}
			})
			for kind, rate := range mean {
				if rate > 0.13 { // 5%, and its sampling error
					t.Errorf("%.0f%% of the studies have %s", 100*rate, kind)
				}
			}
		})
	}
}

func TestSupportFallsForARegionOfOneRecording(t *testing.T) {
	onMostSeeds(t, 10, 1, func(t testing.TB, seed uint64) {
		units, _ := nestedPool.plant(seed)
		local := assemblies.Set{12, 13, 14}
		random := rand.New(rand.NewPCG(seed, 3))
		for u := range 20 {
			units[u] = scoredUnit(random, units[u].Seen, local, 6)
		}
		found := analysePool(t, nestedPool.concepts, units, pool.Options{}).Diagram
		if sizeIn(sharedOf(found), local) == 0 {
			t.Errorf("the region was not found")
		}
		for _, r := range found.Regions {
			// A resample lacks a given recording about 1/e of the time.
			if slices.Equal(r.Concepts, local) {
				if r.Support > 0.75 || r.Subjects != 1 {
					t.Errorf("%+v", r)
				}
			} else if r.Shared && (r.Support < 0.8 || r.Subjects < 4) {
				t.Errorf("%+v", r)
			}
		}
	})
}

// apart makes recordings that each show their own concepts, to which some of their units respond.
func apart(seed uint64, recordings, responsive int) (units []pool.Unit) {
	random := rand.New(rand.NewPCG(seed, 4))
	for r := range recordings {
		seen := assemblies.Set{6 * r, 6*r + 1, 6*r + 2, 6*r + 3, 6*r + 4, 6*r + 5}
		for u := range 100 {
			var member assemblies.Set
			if u < responsive {
				member = seen[:3]
			}
			unit := scoredUnit(random, seen, member, 8)
			unit.Recording = r
			units = append(units, unit)
		}
	}
	return units
}

func TestRegionsNeverShownTogetherAreAmbiguous(t *testing.T) {
	onMostSeeds(t, 10, 1, func(t testing.TB, seed uint64) {
		got := analysePool(t, 12, apart(seed, 2, 20), pool.Options{})
		shared := sharedOf(got.Diagram)
		if got.Verdict != assemblies.Ambiguous || len(shared) != 2 || len(got.Alternatives) != 1 || math.Abs(shared[0].Size-40) > 2 {
			t.Errorf("%s: %v, or %v", got.Verdict, shared, got.Alternatives)
			return
		}
		for _, row := range got.Rows[1:] {
			if a, b := holding(shared, row.Concepts), holding(got.Alternatives[0], row.Concepts); math.Abs(a-b) > 1e-9 {
				t.Errorf("%v is %g in the diagram and %g in its alternative", row.Concepts, a, b)
			}
		}
		if sizeIn(got.Alternatives[0], assemblies.Set{0, 1, 2, 6, 7, 8}) == 0 {
			t.Errorf("the alternative %v lacks the union", got.Alternatives[0])
		}
	})
}

func TestSizesStayLocalWhereThePoolCannotHoldThem(t *testing.T) {
	onMostSeeds(t, 10, 1, func(t testing.TB, seed uint64) {
		got := analysePool(t, 60, apart(seed, 10, 30), pool.Options{})
		shared := sharedOf(got.Diagram)
		if len(shared) != 10 || math.Abs(shared[0].Size-30) > 2 || math.Abs(shared[9].Size-30) > 2 || !strings.Contains(got.Reason, "counts only") {
			t.Errorf("%v: %s", shared, got.Reason)
		}
	})
}

// Neurons respond to neighbours on a ring, as they might to directions.
func TestAssociationsThatNoClassHoldsAreNoFit(t *testing.T) {
	plan := planting{concepts: 24, recordings: 12, units: 100, shift: 5, member: func(random *rand.Rand, _ assemblies.Set) assemblies.Set {
		c := random.IntN(24)
		return assemblies.Set{c}.Flip((c + 1) % 24)
	}}
	onMostSeeds(t, 6, 1, func(t testing.TB, seed uint64) {
		units, _ := plan.plant(seed)
		if got := analysePool(t, plan.concepts, units, pool.Options{}); got.Verdict != assemblies.Fits || len(got.Shared()) != 24 {
			t.Errorf("verdict %s, regions %v", got.Verdict, sharedOf(got.Diagram))
		}
		lacking, err := findings.Analyse(t.Context(), modelOf(t, plan.concepts, units, pool.Options{}), pool.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for i := range lacking.Regions[3:] {
			lacking.Regions[3+i].Score = math.Inf(-1)
		}
		if findings.Decide([]*findings.Analysis{lacking}, pool.Options{}); lacking.Verdict != assemblies.NoFit {
			t.Errorf("with three of the regions: verdict %s", lacking.Verdict)
		}
	})
}

func TestTinyPools(t *testing.T) {
	analysePool(t, 0, nil, pool.Options{})
	analysePool(t, 3, []pool.Unit{{}, {}}, pool.Options{})
	random, overlooked := rand.New(rand.NewPCG(*shift, 5)), 0
	for seed := *shift; seed < *shift+300; seed++ {
		concepts := 1 + random.IntN(9)
		plan := planting{concepts: concepts, recordings: 1 + random.IntN(3), units: 1 + random.IntN(15), shown: random.IntN(concepts + 1), shift: 3 + 10*random.Float64()}
		plan.member = among(2*random.Float64(), nested[:1+random.IntN(len(nested))]...)
		units, _ := plan.plant(seed)
		got := analysePool(t, concepts, units, pool.Options{Order: 2 + random.IntN(4)})
		for u, a := range got.Assignments {
			region := got.Regions[a.Region].Concepts
			for i, c := range units[u].Seen {
				if units[u].Z[i] > 7 && !region.Has(c) {
					overlooked++
				}
			}
		}
	}
	if overlooked > 2 { // the ratios of z-scores allows for a rare outlier
		t.Errorf("%d responses with z over 7 lie outside their units' regions", overlooked)
	}
}

func TestPoolResultsDoNotDependOnJobs(t *testing.T) {
	plan := nestedPool
	plan.shown = 9
	units, _ := plan.plant(*shift)
	one := analysePool(t, plan.concepts, units, pool.Options{Jobs: 1})
	many := analysePool(t, plan.concepts, units, pool.Options{Jobs: 5})
	many.Pool = one.Pool // the input, which prints as its address
	if fmt.Sprint(*one.Analysis) != fmt.Sprint(*many.Analysis) {
		t.Error("the results differ")
	}
}

func TestPoolStopsWhenCancelled(t *testing.T) {
	units, _ := nestedPool.plant(1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := population.Fit(ctx, poolOf(nestedPool.concepts, units), pool.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkPool times all the statistics of a pool, on one core.
func BenchmarkPool(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 6))
	regions := make([]assemblies.Set, 40)
	for i := range regions {
		regions[i] = random.Perm(8)[:1+random.IntN(5)]
		slices.Sort(regions[i])
		for k := range regions[i] {
			regions[i][k] += 8 * (i % 5)
		}
	}
	// Each recording's cells answer to runs of its own concepts.
	runs := func(random *rand.Rand, seen assemblies.Set) assemblies.Set {
		if start := 10 * random.IntN(20); start < 40 {
			return seen[start : start+1+start/10]
		}
		return nil
	}
	broadly := func(random *rand.Rand, seen assemblies.Set) assemblies.Set {
		start := random.IntN(len(seen))
		return seen[start:min(len(seen), start+random.IntN(50))]
	}
	for _, c := range []struct {
		name string
		planting
	}{
		{"5000-units", planting{40, 40, 125, 0, 4, among(0.2, regions...)}},
		{"50000-units", planting{40, 400, 125, 0, 4, among(0.2, regions...)}},
		{"50000-units-half-shown", planting{40, 400, 125, 20, 4, among(0.2, regions...)}},
		{"50000-units-unstructured", planting{40, 400, 125, 0, 4, independently(alike)}},
		{"broadly-tuned", planting{118, 1, 2000, 0, 5, broadly}},
		{"5000-units-1000-concepts-families", planting{1000, 40, 125, 0, 4, someOf(0.3, 100, 10)}},
		{"50000-units-100-concepts-families", planting{100, 400, 125, 0, 4, someOf(0.15, 10, 10)}},
		{"3000-concepts", planting{3000, 60, 125, 100, 4, runs}},
		{"3000-concepts-unstructured", planting{3000, 60, 125, 100, 4, independently(alike)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			units, _ := c.plant(1)
			b.ReportAllocs()
			for b.Loop() {
				got := analysePool(b, c.concepts, units, pool.Options{Jobs: 1})
				b.ReportMetric(float64(len(sharedOf(got.Diagram))), "regions")
				b.ReportMetric(float64(len(got.looseFamilies())), "families")
			}
		})
	}
}
