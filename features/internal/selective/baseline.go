package selective

import (
	"math"

	"neurovenn/features/internal/permutation"
)

// A permutation only says that concepts differ. The baseline says which of
// them moved the unit, and which way.

const (
	lowerZ = 2.326 // p < 0.01: a suppressor is lower than the other trials
	belowZ = 3     // and is clearly below the baseline
	clearZ = 3.5   // for a statement about all of a unit's concepts at once
	crowdZ = 2.5   // rise above the baseline that makes a concept a suspect
)

// rest describes the unit's baseline.
type rest struct {
	mean float64 // spikes per trial
	fano float64 // variance over mean, at least 1
	sunk bool    // most concepts suppress the unit
}

func (t *Tester) measureRest() {
	var sum, squares float64
	for i := range t.groups {
		var spikes, squared int
		for _, trial := range t.unit.Group(i) {
			count := int(t.unit.Baseline[trial])
			spikes += count
			squared += count * count
		}
		t.groups[i].baseline = float64(spikes)
		sum, squares = sum+float64(spikes), squares+float64(squared)
	}
	t.rest = rest{fano: 1}
	if sum > 0 {
		t.rest.mean = sum / float64(len(t.unit.Order))
		t.rest.fano = max(1, squares/sum-t.rest.mean)
	}
}

// change returns the deviate of g's spikes in part k from what the baseline
// predicts. Counts are taken as Poisson with the baseline's Fano factor, so
// that their square roots have a known variance.
func (t *Tester) change(g *group, k int) float64 {
	n := float64(g.trials())
	expected, noise := t.rest.mean*n, n/float64(len(t.unit.Order))
	if t.Blocked {
		expected, noise = g.baseline, 1
	}
	return 2 * (math.Sqrt(g.spikes[k]+0.375) - math.Sqrt(expected*t.ratio[k]+0.375)) /
		math.Sqrt(t.rest.fano*(1+noise*t.ratio[k]))
}

// rise returns the deviate by which g exceeds the baseline in its best part.
func (t *Tester) rise(g *group) float64 {
	best := math.Inf(-1)
	for k := range NumParts {
		best = max(best, t.change(g, k))
	}
	return bestOfParts(best)
}

// pool returns as one group those not set aside that keep accepts.
func (t *Tester) pool(keep func(*group) bool) (all group) {
	for i := range t.groups {
		if g := &t.groups[i]; !g.aside && keep(g) {
			all.end += g.trials()
			all.baseline += g.baseline
			for k := range all.spikes {
				all.spikes[k] += g.spikes[k]
			}
		}
	}
	return all
}

func every(*group) bool { return true }

// setAsideSuppressors takes out the concepts that silence the unit. Left in,
// they would make every concept that it ignores look like a response.
func (t *Tester) setAsideSuppressors() {
	urn := t.urns[Broad]
	for before := -1; t.left != before; {
		before = t.left
		for i := range t.groups {
			if g := &t.groups[i]; !g.aside && t.change(g, Broad) < -belowZ {
				n, sum := g.trials(), g.score[Broad]
				t.verdict.Concepts[i].Suppressed = urn.Tail(n, sum, urn.Rough(n, sum)).Mid < -lowerZ
			}
		}
		for i := range t.groups {
			if g := &t.groups[i]; !g.aside && t.verdict.Concepts[i].Suppressed {
				t.setAside(g)
			}
		}
		t.update()
	}
}

// othersAreSuppressed reports whether the concepts in the comparison fall well
// below the baseline together. To exceed them is then no response by itself.
func (t *Tester) othersAreSuppressed() bool {
	all := t.pool(every)
	return all.spikes[Broad] < 0.75*all.baseline*t.ratio[Broad] && t.change(&all, Broad) < -clearZ
}

// setAsideCrowd handles a unit that answers so many concepts that none stands
// out. If the concepts differ, and some rise above the baseline while the others
// stay at it, it sets the first kind aside to be compared with the second.
func (t *Tester) setAsideCrowd() bool {
	if t.left == 1 {
		return t.swapForSuppressors()
	}
	if t.heterogeneity() < t.critical {
		return false
	}
	quiet := func(g *group) bool { return t.rise(g) < crowdZ }
	var kept, mean float64
	for i := range t.groups {
		if g := &t.groups[i]; !g.aside && quiet(g) {
			kept++
			mean += t.change(g, Broad)
		}
	}
	if kept == 0 || int(kept) == t.left || mean/kept > 1 {
		return false
	}
	for i := range t.groups {
		if g := &t.groups[i]; !g.aside && !quiet(g) {
			t.setAside(g)
		}
	}
	t.update()
	return true
}

// swapForSuppressors tests the one concept left when all others suppress the
// unit: it responds if it exceeds both them and the baseline.
func (t *Tester) swapForSuppressors() bool {
	var last *group
	for i := range t.groups {
		if g := &t.groups[i]; !g.aside {
			last = g
		} else if t.verdict.Concepts[i].Suppressed {
			defer t.setAside(g)
			t.putBack(g)
		}
	}
	t.update()
	t.rest.sunk = true
	last.tail = t.compare(last)
	return false
}

// heterogeneity returns the deviate of the chi-square test that the concepts in
// the comparison have one mean score.
func (t *Tester) heterogeneity() float64 {
	urn := t.urns[Broad]
	if t.left < 2 || urn.Variance() == 0 {
		return -permutation.MaxZ
	}
	var chi2 float64
	for i := range t.groups {
		if g := &t.groups[i]; !g.aside {
			n := float64(g.trials())
			d := g.score[Broad] - n*urn.Mean()
			chi2 += d * d / (n * urn.Variance())
		}
	}
	df := float64(t.left - 1)
	return (math.Cbrt(chi2/df) - 1 + 2/(9*df)) / math.Sqrt(2/(9*df))
}

// answersAllAlike reports whether the unit rises above its baseline for most
// concepts, with no sign that they differ.
func (t *Tester) answersAllAlike() bool {
	if t.left < 2 || t.left < len(t.groups) || t.heterogeneity() > t.critical {
		return false
	}
	all := t.pool(every)
	for k := range NumParts {
		if t.change(&all, k) < clearZ {
			continue
		}
		raised := t.pool(func(g *group) bool { return t.change(g, k) > 0 })
		if 3*raised.trials() >= 2*all.trials() {
			return true
		}
	}
	return false
}
