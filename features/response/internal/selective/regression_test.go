package selective

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"neurovenn/features/counts"
	"neurovenn/recording"
)

// The residuals and leverages must be those of plain least squares on powers of time and the previous concept.
func TestTheFitIsLeastSquares(t *testing.T) {
	const concepts, trials, terms = 10, 200, 5
	random := rand.New(rand.NewPCG(1, 1))
	opt := Test{Thresholds: DefaultThresholds(), Parts: []recording.Span{{End: 1}}, Reach: 1}
	opt.MaxDegree, opt.TermPenalty = terms-1, 0
	groupOf, tallies := make([]int, trials), make([]counts.Tally, trials)
	design, onsets := mat.NewDense(trials, terms+1, nil), make([]recording.Time, trials)
	for i, slot := range random.Perm(trials) {
		groupOf[i], tallies[i][Broad] = slot%concepts, int32(random.IntN(6)+i*i/2000)
		onsets[i] = recording.Time(2 * i)
		for j := range terms {
			design.Set(i, j, math.Pow(float64((2*i+1)*stretches/(2*trials))/stretches, float64(j)))
		}
		if groupOf[i] == 0 {
			tallies[i][Broad] += 80
		} else if i > 0 && groupOf[i-1] == 0 {
			tallies[i][Broad] += 15
			design.Set(i, terms, 1)
		}
	}
	layout, tester := opt.NewLayout(groupOf, concepts, onsets), &Tester{Test: &opt}
	tester.Run(layout, tallies, layout.Order)
	if len(tester.reference) != concepts-1 || tester.nuisance() != terms {
		t.Fatalf("%d concepts are left, and there are %d nuisance terms", len(tester.reference), tester.nuisance())
	}

	kept, scores := mat.DenseCopyOf(design), mat.NewVecDense(trials, nil)
	for _, i := range layout.Group(layout.Order, 0) {
		kept.SetRow(int(i), make([]float64, terms+1))
	}
	for at, i := range layout.Order {
		scores.SetVec(int(i), float64(tester.scores[Broad][at]))
	}
	var coefficients, fitted mat.VecDense
	var gram mat.Dense
	gram.Mul(kept.T(), kept)
	if coefficients.SolveVec(kept, scores) != nil || gram.Inverse(&gram) != nil {
		t.Fatal("the design is singular")
	}
	fitted.MulVec(design, &coefficients)
	for at, i := range layout.Order {
		if got, want := float64(tester.residuals[Broad][at])-tester.urns[Broad].mean, scores.AtVec(int(i))-fitted.AtVec(int(i)); math.Abs(got-want) > 1.1 {
			t.Fatalf("trial %d has the residual %g, want %g to within rounding", i, got, want)
		}
	}
	for g := range concepts {
		own := mat.NewVecDense(terms+1, nil)
		for _, i := range layout.Group(layout.Order, g) {
			own.AddVec(own, design.RowView(int(i)))
		}
		mean := own.AtVec(0) * own.AtVec(0) / float64(tester.compared.trials)
		if got, want := mean+tester.leverage(&tester.groups[g]), mat.Inner(own, &gram, own); math.Abs(got-want) > 1e-6 {
			t.Errorf("concept %d has the leverage %g, want %g", g, got, want)
		}
	}
}

// With two or three concepts in a trial, and the next trial in some windows, the residuals must be those of plain least squares
// on the number of concepts, the concept to which the unit responds, and that concept on the next trial.
func TestTheFitOfOverlappingEventsIsLeastSquares(t *testing.T) {
	const concepts, trials = 9, 300
	random := rand.New(rand.NewPCG(1, 2))
	var groupOf []int
	var onsets []recording.Time
	var tallies []counts.Tally
	design, sets := mat.NewDense(trials, 4, nil), make([][]int, trials)
	for i := range sets {
		sets[i] = random.Perm(concepts)[:2+random.IntN(2)]
	}
	for i, set := range sets {
		design.SetRow(i, []float64{1, float64(len(set)), 0, 0})
		count := int32(2*len(set) + random.IntN(6))
		if slices.Contains(set, 0) {
			design.Set(i, 2, 1)
			count += 60
		}
		if i%2 == 0 && slices.Contains(sets[i+1], 0) {
			design.Set(i, 3, 1)
			count += 30
		}
		for _, c := range set {
			groupOf, onsets, tallies = append(groupOf, c), append(onsets, recording.Time(1000*(i/2)+50*(i%2))), append(tallies, counts.Tally{Broad: count})
		}
	}
	opt := Test{Thresholds: DefaultThresholds(), Parts: []recording.Span{{End: 100}}, Reach: 100}
	opt.MaxDegree, opt.NeighbourZ = 0, 5
	layout, tester := opt.NewLayout(groupOf, concepts, onsets), &Tester{Test: &opt}
	tester.Run(layout, tallies, layout.Order)
	if len(tester.reference) != concepts-1 || tester.nuisance() != 3 {
		t.Fatalf("%d concepts are left, and there are %d nuisance terms", len(tester.reference), tester.nuisance())
	}
	scores := mat.NewVecDense(trials, nil)
	for i, score := range tester.scores[Broad][len(onsets):] {
		scores.SetVec(i, float64(score))
	}
	var coefficients, fitted mat.VecDense
	if err := coefficients.SolveVec(design, scores); err != nil {
		t.Fatal(err)
	}
	fitted.MulVec(design, &coefficients)
	for i, residual := range tester.residuals[Broad][len(onsets):] {
		if got, want := float64(residual)-tester.urns[Broad].mean, scores.AtVec(i)-fitted.AtVec(i); math.Abs(got-want) > 1.1 {
			t.Fatalf("trial %d has the residual %g, want %g to within rounding", i, got, want)
		}
	}
}
