package pool_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/features/pool"
)

// A likelihood ratio averages 1 under the null.
func TestHitsAndMissesAreADistribution(t *testing.T) {
	ratios := pool.NewLikelihood(1.5, 1)
	for g := range pool.Strengths - 1 { // the strongest reach beyond the table
		mean := ratios.Miss[g] * distuv.UnitNormal.CDF(1.5)
		for z := 1.5005; z < 12; z += 0.001 {
			mean += 0.001 * ratios.Ratio(z)[g] * (distuv.UnitNormal.Prob(z) + 1e-7/12)
		}
		if math.Abs(mean-1) > 0.01 {
			t.Errorf("strength %d: the mean ratio is %g", g, mean)
		}
	}
}
