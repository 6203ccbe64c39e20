package echelon

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestMarginAgreesWithTheWholeTensors(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for trial := range 24 {
		e := Experiment{Concepts: 6 + trial%4, Order: 2 + trial%2, Regions: 16}
		d := flip(e.degenerate(random), e.Concepts, float64(trial%3)*0.2, random)
		var tensors [][]float64
		for _, r := range d {
			x := make([]float64, e.Concepts)
			for _, c := range r.Concepts {
				x[c] = 1
			}
			if len(r.Concepts) > 0 {
				tensors = append(tensors, Outer(slices.Repeat([][]float64{x}, e.Order)...))
			}
		}
		var svd mat.SVD
		svd.Factorize(mat.NewDense(len(tensors), len(tensors[0]), slices.Concat(tensors...)), mat.SVDNone)
		singular, least := slices.Min(svd.Values(nil)), math.Inf(1)
		for i, x := range tensors {
			far, _ := distance(x, slices.Concat(tensors[:i], tensors[i+1:]))
			least = min(least, far)
		}
		m, err := margin(t.Context(), d, e.Concepts, e.Order)
		if err != nil || math.Abs(m.Singular-singular) > 1e-6 || math.Abs(m.Distance-least) > 1e-6 || !(m.Bound <= least+1e-9) {
			t.Errorf("trial %d: got %+v, %v; want %g and %g", trial, m, err, singular, least)
		}
	}
}

func TestFlipsMakeADegenerateDiagramRecoverable(t *testing.T) {
	e := DefaultExperiment()
	e.Flips, e.Repeats = []float64{0, 0.2}, 5
	points, err := Perturb(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	if points[0] != (Point{}) {
		t.Errorf("without flips: %+v, want all zero", points[0])
	}
	if p := points[1]; p.Recovered != 1 || !(0 < p.Bound && p.Bound <= p.Distance && 0 < p.Singular && p.Singular <= p.Distance) {
		t.Errorf("with flips: %+v", p)
	}
	e.Jobs = 1
	if again, err := Perturb(t.Context(), e); err != nil || !reflect.DeepEqual(again, points) {
		t.Errorf("one job gave %+v, %v", again, err)
	}
}
