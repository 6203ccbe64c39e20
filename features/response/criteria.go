package response

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"neurovenn/features/response/internal/selective"
	"neurovenn/internal/seq"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// criterion returns the chosen criterion for the latest unit. It gives each concept's
// p-value when the trials stand in an order: the layout's own, or a shuffle of it.
func (a *Analyzer) criterion(spikes []recording.Time) func(order []int32) []float64 {
	layout := a.byConcept
	switch a.design.opt.Criterion {
	case Binwise:
		b := newBinwise(a.design.opt.Tested(), a.design.opt.Baseline, a.onsets, spikes, a.result.BaselineCounts)
		return func(order []int32) []float64 {
			return seq.Make(len(layout.Labels), func(g int) float64 { return b.pValue(layout.Group(order, g)) })
		}
	case ANOVA:
		return a.anova
	}
	return func(order []int32) []float64 {
		calls, _ := a.tester.Run(layout, a.tallies, order)
		return pValues(calls)
	}
}

func pValues(calls []selective.Call) []float64 {
	return seq.Map(calls, func(call selective.Call) float64 { return call.PValue })
}

// simes returns the least m·p/rank of m p-values.
func simes(ps []float64) float64 {
	if len(ps) == 0 {
		return math.NaN()
	}
	least := 1.0
	for i, p := range slices.Sorted(slices.Values(ps)) {
		least = min(least, p*float64(len(ps))/float64(i+1))
	}
	return least
}

// Tested returns the span that a published criterion tests: under the default
// window its own, which is 0–1 s or 0.2–1 s. Any other window is taken as it is.
func (o Options) Tested() recording.Span {
	switch {
	case o.Window != DefaultOptions().Window || o.Criterion == Permutation:
		return o.Window
	case o.Criterion == Binwise:
		return recording.Span{Start: max(0, o.Baseline.End), End: o.Window.End}
	}
	return selective.Parts(o.Window)[selective.Broad]
}

// anova is the criterion of Rutishauser's lab: a one-way ANOVA of the counts over concepts, then a one-sided
// t-test of the best concept against the rest. That concept gets the larger of the two p-values, and the others 1.
func (a *Analyzer) anova(order []int32) []float64 {
	layout, span := a.byConcept, selective.Broad
	if a.design.opt.Tested() == a.design.opt.Window {
		span = inWindow
	}
	ps, best := slices.Repeat([]float64{1}, len(layout.Labels)), 0
	var sum, squares, explained, bestSum, bestN float64
	for g := range ps {
		var s, size float64
		for _, trial := range layout.Group(order, g) {
			count := float64(a.tallies[trial][span])
			s, size, squares = s+count, size+1, squares+count*count
		}
		sum, explained = sum+s, explained+s*s/size
		if g == 0 || s*bestN > bestSum*size {
			best, bestSum, bestN = g, s, size
		}
	}
	n, k := float64(len(a.tallies)), float64(len(ps))
	correction := sum * sum / n
	// fTail is the p-value of an F-test on some groups that explain so much. The square of t is the F of two groups.
	fTail := func(explained, groups float64) float64 {
		return mathext.RegIncBeta((n-groups)/2, (groups-1)/2, min(max(1-(explained-correction)/(squares-correction), 0), 1))
	}
	if k > 1 && n > k && squares-correction >= 1e-6 {
		ps[best] = max(fTail(explained, k), fTail(bestSum*bestSum/bestN+(sum-bestSum)*(sum-bestSum)/(n-bestN), 2)/2)
	}
	return ps
}

// testStimuli counts the stimuli of each concept, and tests each of them where there are several.
func (a *Analyzer) testStimuli() {
	d, r := a.design, &a.result
	r.Stimuli = r.Stimuli[:0]
	for i := range r.Responses {
		if c := &r.Responses[i]; d.rec.Stimuli == nil {
			c.Stimuli, c.StimuliResponding = -1, -1
		} else if c.Stimuli = 1; c.Responsive {
			c.StimuliResponding = 1
		}
	}
	layout := a.byStimulus
	if layout == nil {
		return
	}
	calls, _ := a.tester.Run(layout, a.tallies, layout.Order)
	groupsOf := make([][]int, len(r.Responses))
	for g := range calls {
		concept := a.byConcept.GroupOf[layout.Group(layout.Order, g)[0]]
		groupsOf[concept] = append(groupsOf[concept], g)
	}
	for i, groups := range groupsOf {
		if len(groups) == 1 {
			continue
		}
		c := &r.Responses[i]
		c.Stimuli, c.StimuliResponding = len(groups), 0
		for _, g := range groups {
			own, p := a.describe(layout.Group(layout.Order, g)), calls[g].PValue
			r.Stimuli = append(r.Stimuli, schemas.StimulusResponse{
				Concept: d.rec.Concepts[c.Concept].Name, Stimulus: d.rec.Stimuli[layout.Labels[g]].Name,
				Trials: own.Trials, Rate: own.Rate, RateSE: own.RateSE, PValue: p, Responsive: p < d.opt.Alpha,
			})
			if p < d.opt.Alpha {
				c.StimuliResponding++
			}
		}
	}
}

// Selectivity returns the depth of selectivity over n concepts, (n − Σ rates / largest rate) / (n − 1):
// 0 if all the rates are equal, and 1 if all but one are 0. It is NaN for a silent unit, or for n < 2.
func (r *UnitResult) Selectivity() float64 {
	var sum, largest float64
	for _, c := range r.Responses {
		sum, largest = sum+c.Rate, max(largest, c.Rate)
	}
	n := float64(len(r.Responses))
	return max(0, (n-sum/largest)/(n-1))
}
