package response

import (
	"math"
	"math/rand/v2"
	"testing"

	"neurovenn/schemas"
)

func TestChanceIsWhatFalseCallsGive(t *testing.T) {
	const units, rate = 20000, 0.01
	random := rand.New(rand.NewPCG(1, 2))
	var tallies []schemas.Recording
	for _, concepts := range []int{5, 60} {
		tally := schemas.Recording{Units: units, Concepts: concepts, ShuffledCalls: 10, ShuffledTests: 1000}
		for range units {
			for range concepts {
				if random.Float64() < rate {
					tally.ConceptCells++
					break
				}
			}
		}
		tallies = append(tallies, tally)
	}
	census := func(c Criterion, alpha float64) Census { return Options{Criterion: c, Alpha: alpha}.Census(tallies) }
	for _, c := range []Census{census(Permutation, rate), census(ANOVA, 0.05)} {
		if math.Abs(c.Chance/float64(c.Cells)-1) > 0.02 || !c.LikeChance() {
			t.Errorf("%d cells by chance, but %.0f are expected", c.Cells, c.Chance)
		}
	}
	if census(Permutation, rate/2).LikeChance() {
		t.Error("twice the rate of false calls passes for chance")
	}
}
