package selective

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/simd"
)

// A trial's score also depends on the other events that reach its window. A concept that was shown
// with it has a coefficient of its own. A response on a neighbouring trial adds its size times a
// coefficient for the lag between the two onsets, as in a finite impulse response model.
const (
	lagsEachWay = 4                 // within the time from an onset to its window's end
	lags        = 2*lagsEachWay + 1 // the last is for a previous trial beyond that
)

// regressor is one term for events, less what the terms before it explain, and of length 1 over the fitted trials.
type regressor struct {
	values []float64 // by position
	slope  [NumParts]float64
}

// fitEvents adds the terms for events to the regression on time, which left this residual variance.
func (t *Tester) fitEvents(tested *group, noise float64) {
	count := func(shown []int32) { // adds the term that counts these presentations in each trial
		x := make([]float64, len(t.Order))
		for _, i := range shown {
			x[t.position[t.first[i]]]++
		}
		t.addEvents(x, false, &noise)
	}
	if t.joint {
		count(t.Order[:len(t.first)])
	}
	var byLag [lags][]float64
	for _, g := range t.aside {
		if t.joint && g != tested {
			count(t.Order[g.start:g.end])
		}
		if g.role == response && g != tested {
			t.addNeighbours(&byLag, g)
		}
	}
	for _, x := range byLag {
		if x != nil {
			t.addEvents(x, true, &noise)
		}
	}
}

// addNeighbours adds the size of g's response to the other trials that it can reach:
// those within reach of its onsets, and in any case the next.
func (t *Tester) addNeighbours(byLag *[lags][]float64, g *group) {
	size := g.in[Broad]/float64(g.trials) - t.compared.in[Broad]/float64(t.compared.trials)
	add := func(lag int, trial int32) {
		if at := int(t.position[trial]); t.joint || at < g.start || at >= g.end {
			if byLag[lag] == nil {
				byLag[lag] = make([]float64, len(t.Order))
			}
			byLag[lag][at] += size
		}
	}
	for _, shown := range t.Order[g.start:g.end] {
		onset, next := t.onsets[shown], true
		for i := t.first[shown] - 1; i >= 0 && onset-t.onsets[i] < t.Reach; i = t.first[i] - 1 {
			add(int((onset-t.onsets[i])*lagsEachWay/t.Reach), t.first[i])
		}
		for i := shown + 1; int(i) < len(t.first) && (next || t.onsets[i]-onset < t.Reach); i++ {
			if t.first[i] == i {
				add(lagsEachWay+int(min(t.onsets[i]-onset, t.Reach)*lagsEachWay/t.Reach), i)
				next = false
			}
		}
	}
}

// addEvents adds a term, given at the position of each trial's first presentation, by the Gram–Schmidt process.
// An optional one must show an effect, and must not be nearly the indicator of some concept of the reference.
func (t *Tester) addEvents(x []float64, optional bool, noise *float64) {
	for at := 0; t.joint && at < len(x); at++ {
		x[at] = x[t.position[t.first[t.Order[at]]]]
	}
	dot := func(y []float64) (sum float64) {
		for _, s := range t.fitted {
			sum += simd.Dot(x[s.start:s.end], y[s.start:s.end])
		}
		return sum
	}
	before, trend := dot(x), t.time.values(project(t, x, 0), 0, t.terms)
	for at, s := range t.stretch {
		x[at] -= trend[s]
	}
	for _, earlier := range t.events {
		simd.Axpy(x, -dot(earlier.values), earlier.values)
	}
	squares := dot(x)
	if squares <= 1e-6*before {
		return
	}
	floats.Scale(1/math.Sqrt(squares), x)
	r := regressor{values: x}
	for k := range t.Parts {
		slope := 0.0
		for _, s := range t.fitted {
			scores := t.scores[k][s.start:s.end]
			for i, value := range x[s.start:s.end] {
				slope += value * float64(scores[i])
			}
		}
		r.slope[k] = slope
	}
	confounded := func(g *group) bool {
		sum := floats.Sum(x[g.start:g.end])
		return sum*sum > t.MaxConfounding*t.plainVariance(g)
	}
	weak := floats.Norm(r.slope[:], math.Inf(1)) <= t.NeighbourZ*math.Sqrt(*noise)
	if optional && (weak || slices.ContainsFunc(t.reference, confounded)) {
		return
	}
	t.events, *noise = append(t.events, r), max(1, *noise-r.slope[Broad]*r.slope[Broad]/float64(t.size))
}
