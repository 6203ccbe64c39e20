package mixture

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/evidence"
	"neurovenn/features/pool"
)

// planted has three groups, which saw different concepts of six.
func planted(regions ...assemblies.Set) *pool.Neurons {
	random := rand.New(rand.NewPCG(1, 1))
	p, shown := pool.Pool{Concepts: make([]string, 6)}, []assemblies.Set{{0, 1, 2, 3, 4, 5}, {0, 1, 3, 5}, {2, 4, 5}}
	for u := range 900 {
		unit := pool.Unit{Recording: u, Seen: shown[u%3]}
		var member assemblies.Set
		if i := random.IntN(20); i < len(regions) {
			member = regions[i]
		}
		for _, c := range unit.Seen {
			z := random.NormFloat64()
			if member.Has(c) {
				z += 4
			}
			if unit.Z = append(unit.Z, z); z > 3 {
				unit.Called = append(unit.Called, c)
			}
		}
		p.Units = append(p.Units, unit)
	}
	return p.Neurons(pool.Defaults(), 0)
}

func modelOf(regions ...assemblies.Set) *model {
	return newModel(newTests(planted(regions...), Defaults().Hit, evidence.Spread), Defaults(), 1)
}

// patternRatio is a unit's likelihood ratio for a set of responses, term by
// term, and whether it has a hit on any of them.
func patternRatio(m *model, u int, set assemblies.Set) (sum float64, visible bool) {
	for g, term := range m.strength {
		for i, c := range m.All[u].Seen {
			if set.Has(c) {
				z := m.All[u].Z[i]
				term, visible = term*m.law.Ratio(z)[g], visible || z >= m.Hit
			}
		}
		sum += term
	}
	return sum, visible
}

func TestLikelihoodsMatchASumOverAllPatterns(t *testing.T) {
	m := modelOf(assemblies.Set{0, 1, 2}, assemblies.Set{3})
	region := assemblies.Set{0, 1, 3}
	m.add(m.newWorkspace().region(region), 0.01)
	for u := range 200 {
		want := make([]float64, len(m.classes))
		for mask := range 1 << m.Concepts {
			var set assemblies.Set
			chances := slices.Repeat([]float64{1}, m.backgrounds)
			for c := range m.Concepts {
				for k, background := range m.classes[:m.backgrounds] {
					chances[k] *= math.Abs(float64(1-mask>>c&1) - background.levels[0].chance[c])
				}
				if mask>>c&1 == 1 {
					set = append(set, c)
				}
			}
			if ratio, visible := patternRatio(m, u, set); visible {
				for k, chance := range chances {
					want[k] += chance * ratio
				}
				if slices.Equal(set, region) {
					want[m.backgrounds] = ratio
				}
			}
		}
		got := make([]float64, len(m.classes))
		for _, cell := range m.rows[u] {
			got[cell.index] = cell.ratio
		}
		for j := range want {
			if math.Abs(got[j]-want[j]) > negligible+1e-9*want[j] {
				t.Fatalf("unit %d, class %d: ratio %g, want %g", u, j, got[j], want[j])
			}
		}
	}
}

// With one class and a fixed strength, a neuron's patterns have a posterior that can be listed.
func TestDrawnPatternsMatchTheirPosterior(t *testing.T) {
	m := modelOf(assemblies.Set{0, 1, 2})
	const g, draws = 1, 20000
	family := m.scattered(assemblies.Set{0, 1, 3, 5}, []level{{0.6, []float64{0.3, 0.2, 0, 0.1, 0, 0.3}}, {0.4, []float64{0.9, 0.6, 0, 0.3, 0, 0.9}}})
	m.add(family, 0.01)
	s := m.newSampler(nil, false, rand.NewPCG(1, 1))
	for _, u := range []int{20, 100, 300} {
		visible := slices.ContainsFunc(m.hits[u], func(h hit) bool { return family.concepts.Has(int(h.concept)) })
		want, total := map[string]float64{}, 0.0
		for mask := 1; mask < 1<<m.Concepts; mask++ {
			var set assemblies.Set
			ratio, anyHit, chances := 1.0, false, []float64{0.6, 0.4}
			for i, c := range m.All[u].Seen {
				if z := m.All[u].Z[i]; mask>>c&1 == 1 {
					set, ratio, anyHit = append(set, c), ratio*m.law.Ratio(z)[g], anyHit || z >= m.Hit
				}
				for k, l := range family.levels {
					chances[k] *= math.Abs(float64(1-mask>>c&1) - l.chance[c])
				}
			}
			if _, listed := want[set.Key()]; !listed && len(set) > 0 && anyHit == visible {
				want[set.Key()] = ratio * (chances[0] + chances[1])
				total += want[set.Key()]
			}
		}
		got := map[string]float64{}
		for range draws {
			got[s.pattern(u, len(m.classes)-1, g, visible).Concepts.Key()]++
		}
		for key, odds := range want {
			if math.Abs(got[key]/draws-odds/total) > 0.015 {
				t.Errorf("neuron %d: a pattern is drawn %.3f of the time, want %.3f", u, got[key]/draws, odds/total)
			}
		}
	}
}

func TestALocalFitGainsMostOfWhatAFullOneDoes(t *testing.T) {
	logLikelihood := func(m *model) (sum float64) {
		for range 10 {
			m.fitWeights()
		}
		for _, mix := range m.mix {
			sum += math.Log(mix)
		}
		return sum
	}
	regions := []assemblies.Set{{0, 1, 2}, {0, 1}, {3}, {4, 5}}
	m := modelOf(regions...)
	m.discount = 0
	for _, set := range regions {
		before, w := logLikelihood(m), m.newWorkspace()
		mv := w.try(w.region(set), nil)
		m.apply(mv)
		if full := logLikelihood(m) - before; mv.gain > full+1 || mv.gain < 0.7*full {
			t.Errorf("%v gains %.1f locally, and %.1f in full", set, mv.gain, full)
		}
	}
}

func TestProposalsAreJudgedByTheEvidence(t *testing.T) {
	regions := []assemblies.Set{{0, 1, 2}, {3}, {4, 5}}
	data := planted(regions...)
	first, err := Fit(t.Context(), data, Options{Thresholds: Defaults()})
	if err != nil {
		t.Fatal(err)
	}
	second, err := Fit(t.Context(), data, Options{Start: first, Proposals: []assemblies.Set{{0, 1}, {0, 3, 5}, {}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range []*Result{first, second} {
		if !slices.EqualFunc(result.Regions, regions, func(r Region, set assemblies.Set) bool { return slices.Equal(r.Concepts, set) }) {
			t.Errorf("found %v", result.Regions)
		}
	}
}
