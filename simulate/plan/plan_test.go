package plan

import (
	"math"
	"testing"

	"neurovenn/simulate"
)

func smallDesign() Design {
	study := simulate.DefaultStudy()
	study.Concepts, study.Regions, study.Units = 8, 4, 50
	return Design{Study: study, Order: 3, F1: 0.9, Simulations: 30}
}

func TestMoreUnitsRecoverMore(t *testing.T) {
	estimate := func(p *Planner, units int) Estimate {
		e, err := p.Estimate(t.Context(), units, func() {})
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	planner := &Planner{Design: smallDesign(), Jobs: 3}
	many, few := estimate(planner, 500), estimate(planner, 6) // six units cannot make four shared regions
	if many.Recovered < 22 || many.MeanF1 < 0.95 || few.Recovered != 0 {
		t.Errorf("got %+v and %+v", many, few)
	}
	if after, alone := estimate(planner, 70), estimate(&Planner{Design: smallDesign(), Jobs: 1}, 70); after != alone {
		t.Errorf("%+v depends on jobs or on earlier sizes: %+v", after, alone)
	}
}

func TestSmallestFindsAPlantedThreshold(t *testing.T) {
	for _, threshold := range []int{1, 7, 64, 333, 12_345, 99_000, MaxUnits + 1} {
		best, found, err := smallDesign().Smallest(0.8, func(units int) (Estimate, error) {
			return Estimate{Units: units, Simulations: 1, Recovered: min(units/threshold, 1)}, nil
		})
		if err != nil || found != (threshold <= MaxUnits) ||
			found && (best.Units < threshold || 0.9*float64(best.Units) > float64(threshold)) {
			t.Errorf("threshold %d: got %d, %v, %v", threshold, best.Units, found, err)
		}
	}
}

func TestIntervalEndsSolveTheScoreEquation(t *testing.T) {
	chance, low, high := Estimate{Simulations: 20, Recovered: 15}.Chance()
	for _, p := range []float64{low, high} {
		if z := math.Abs(chance-p) / math.Sqrt(p*(1-p)/20); math.Abs(z-1.959964) > 1e-9 || low >= high {
			t.Errorf("the end %g is %g standard errors from %g", p, z, chance)
		}
	}
}
