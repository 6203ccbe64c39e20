package mixture

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/assemblies"
)

// planted has three groups, which saw different concepts of six.
func planted(regions ...assemblies.Set) Data {
	random := rand.New(rand.NewPCG(1, 1))
	data := Data{Concepts: 6, Shown: []assemblies.Set{{0, 1, 2, 3, 4, 5}, {0, 1, 3, 5}, {2, 4, 5}}}
	for u := range 900 {
		unit := Unit{Recording: u % 9, Shown: u % 3}
		var member assemblies.Set
		if i := random.IntN(20); i < len(regions) {
			member = regions[i]
		}
		for _, c := range data.Shown[unit.Shown] {
			z := random.NormFloat64()
			if member.Has(c) {
				z += 4
			}
			if unit.Z = append(unit.Z, z); z > 3 {
				unit.Called = append(unit.Called, c)
			}
		}
		data.Units = append(data.Units, unit)
	}
	return data
}

// patternRatio is a unit's likelihood ratio for a set of responses, term by
// term, and whether it has a hit on any of them.
func patternRatio(m *model, u int, set assemblies.Set) (sum float64, visible bool) {
	for g, term := range m.strength {
		for i, c := range m.Shown[m.Units[u].Shown] {
			if set.Has(c) {
				term *= m.miss[g]
				if z := m.Units[u].Z[i]; z >= hitZ {
					term, visible = term*m.ratio(z)[g], true
				}
			}
		}
		sum += term
	}
	return sum, visible
}

func TestLikelihoodsMatchASumOverAllPatterns(t *testing.T) {
	m := newModel(newEvidence(planted(assemblies.Set{0, 1, 2}, assemblies.Set{3})), 1)
	region := assemblies.Set{0, 1, 3}
	m.add(m.newWorkspace().region(region), 0.01)
	for u := range 200 {
		want := make([]float64, len(m.classes))
		for mask := range 1 << m.Concepts {
			var set assemblies.Set
			chances := slices.Repeat([]float64{1}, len(m.scatters))
			for c := range m.Concepts {
				for k, s := range m.scatters {
					chances[k] *= math.Abs(float64(1-mask>>c&1) - s.chance[c])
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
					want[len(m.scatters)] = ratio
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

func TestHitsAndMissesAreADistribution(t *testing.T) {
	s := newShifts(1, 1)
	for g := range strengths {
		mass := 0.0
		for z := hitZ + step/2; z < topZ; z += step {
			mass += step * s.ratio(z)[g] * s.miss[g] * (math.Exp(-z*z/2)/math.Sqrt(2*math.Pi) + outliers/topZ)
		}
		// The strongest responses reach beyond the table.
		if off := s.found[g] - mass; off < -1e-3 || (off > 0.01 && g < strengths-1) {
			t.Errorf("strength %d: hits have mass %g, but chance %g", g, mass, s.found[g])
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
	m := newModel(newEvidence(planted(regions...)), 1)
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
	first, err := Fit(t.Context(), data, Options{})
	if err != nil {
		t.Fatal(err)
	}
	second, err := Fit(t.Context(), data, Options{Start: &first, Proposals: []assemblies.Set{{0, 1}, {0, 3, 5}, {}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range []Result{first, second} {
		if !slices.EqualFunc(result.Regions, regions, func(r Region, set assemblies.Set) bool { return slices.Equal(r.Concepts, set) }) {
			t.Errorf("found %v", result.Regions)
		}
	}
}
