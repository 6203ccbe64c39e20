//go:build cgo

package features_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features"
	"neurovenn/recording"
	"neurovenn/simulate"
)

// compareBlocks shows 12 concepts in blocks, twice over, to 300 units that drift.
// A third answer concepts 0 and 1 throughout, and a third concept 2; learners of
// those also answer concept 3 in the second round.
func compareBlocks(t testing.TB, seed uint64, drift float64, learners int) features.Changes {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 9))
	round := inBlocks(eachOf(12, 12)...)
	made := &simulate.Recorded{Recording: screening(slices.Concat(round, round), 2500*milli)}
	made.Concepts = assemblies.Set{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	made.Recording.Units = make([]recording.Unit, 300)
	half := made.Recording.Trials[len(round)].Onset - recording.Second
	for u := range made.Recording.Units {
		c := cell{rate: 2 + 6*random.Float64(), drift: drift, gains: []map[int]float64{{0: 5, 1: 5}, {2: 5}, nil}[u%3]}
		train := c.fire(random, made.Recording)
		if u%3 == 1 && u/3 < learners {
			c.gains = map[int]float64{2: 5, 3: 5}
			late := c.fire(random, made.Recording)
			from, _ := slices.BinarySearch(late, half)
			until, _ := slices.BinarySearch(train, half)
			train = append(train[:until], late[from:]...)
		}
		made.Trains = append(made.Trains, train)
	}
	before := conditionOf(t, 0, made, func(i int) bool { return i < len(round) })
	after := conditionOf(t, 0, made, func(i int) bool { return i >= len(round) })
	units := make([]features.ComparedUnit, len(before))
	for u := range units {
		units[u] = features.ComparedUnit{Before: before[u], After: after[u]}
	}
	comparison := features.NewComparison(len(made.Concepts))
	comparison.Add(units)
	changes, err := comparison.Changes(t.Context(), features.PoolOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func TestCompareInBlocks(t *testing.T) {
	if reported, _ := findings(compareBlocks(t, 1, 0.8, 0)); reported > 0 {
		t.Errorf("%d changes reported in units that only drift", reported)
	}
	joined := 0
	for _, u := range compareBlocks(t, 1, 0.4, 30).Units {
		if u.Kind == features.Joined && u.Concept == 3 {
			joined++
		}
	}
	if joined < 15 {
		t.Errorf("%d of 30 learners found", joined)
	}
}
