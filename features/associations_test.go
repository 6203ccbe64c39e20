package features_test

import (
	"slices"
	"testing"

	"neurovenn/features/association"
	"neurovenn/features/pool"
)

// Where there is no association, any discovery is false, so the false-discovery rate is the share of studies with one.
func TestAssociationsKeepTheirLevel(t *testing.T) {
	const studies = 60
	for name, plan := range map[string]planting{
		"few cells":        {concepts: 40, recordings: 4, units: 100, shift: 6, member: independently(alike)},
		"many cells":       {concepts: 30, recordings: 20, units: 100, shift: 4, member: independently(alike)},
		"one recording":    {concepts: 9, recordings: 1, units: 30, shift: 7, member: independently(alike)},
		"few concepts":     {concepts: 5, recordings: 10, units: 40, shift: 5, member: independently(alike)},
		"three concepts":   {concepts: 3, recordings: 10, units: 40, shift: 5, member: independently(alike)},
		"one to a file":    {concepts: 60, recordings: 300, units: 1, shown: 40, shift: 5, member: independently(alike)},
		"popular concepts": {concepts: 30, recordings: 20, units: 100, shift: 5, member: independently(func(c int) float64 { return 8 / float64(c+1) })},
	} {
		flagged := 0
		for seed := range uint64(studies) {
			units, _ := plan.plant(seed)
			pairs, err := association.Test(t.Context(), poolOf(plan.concepts, units).Neurons(pool.Defaults(), 0), 1)
			if err != nil {
				t.Fatal(err)
			}
			if slices.ContainsFunc(pairs, func(p association.Pair) bool { return p.QValue <= 0.05 }) {
				flagged++
			}
		}
		if t.Log(name, flagged); flagged > studies/8 { // 5%, and its sampling error
			t.Errorf("%s: %d of %d studies have an associated pair", name, flagged, studies)
		}
	}
}
