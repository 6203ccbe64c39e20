package selective

import (
	"math"
)

// A permutation only says that concepts differ. The baseline says which of
// them moved the unit, and which way.

// spikes sums the tallies of some trials.
type spikes struct {
	trials int
	in     [Baseline + 1]float64 // each part, and the baseline
}

// add adds other to s, or with a sign of −1 takes it away.
func (s *spikes) add(other *spikes, sign int) {
	s.trials += sign * other.trials
	for k, count := range &other.in {
		s.in[k] += float64(sign) * count
	}
}

// baseline describes the baseline counts of all of a unit's trials.
type baseline struct {
	mean float64
	fano float64 // variance over mean, at least 1
}

// Rest is the unit's Spikes in the time just before its baselines, and those Expected at the baselines' rate.
type Rest struct{ Spikes, Expected float64 }

// deviate compares a count with what is expected of it, whose own variance is this
// proportion of the count's. Counts are taken as Poisson with the baseline's Fano factor,
// so that their square roots have a known variance.
func (b baseline) deviate(count, expected, share float64) float64 {
	return 2 * (math.Sqrt(count+0.375) - math.Sqrt(expected+0.375)) / math.Sqrt(b.fano*(1+share))
}

// expected returns the spikes that s would have in part k at the rate of its own
// baselines or of all, and the proportion of those baselines that are its own.
func (t *Tester) expected(s *spikes, k int, own bool) (count, share float64) {
	if own {
		return s.in[Baseline] * t.ratio(k), 1
	}
	return t.baseline.mean * float64(s.trials) * t.ratio(k), float64(s.trials) / float64(len(t.first))
}

// change returns the deviate of the spikes in part k from that, or 0 without a baseline.
func (t *Tester) change(s *spikes, k int, own bool) float64 {
	if t.Baseline == 0 {
		return 0
	}
	expected, share := t.expected(s, k, own)
	return t.baseline.deviate(s.in[k], expected, share*t.ratio(k))
}

// rise returns the deviate by which g exceeds the baseline in its best part.
func (t *Tester) rise(g *group, own bool) float64 {
	best := math.Inf(-1)
	for k := range t.Parts {
		best = max(best, t.change(&g.spikes, k, own))
	}
	return t.bestOfParts(best, 0)
}

// requiredRise returns g's rise above the baseline where exceeding the reference
// is no proof of a response, and otherwise infinity.
func (t *Tester) requiredRise(g *group) float64 {
	switch before := g.predecessor; {
	case t.Baseline == 0:
	case before >= 0 && t.groups[before].role == response:
		return t.rise(g, true) // the regression cannot tell carry-over from g itself
	case g.role == elevated || !t.joint && t.othersAreLow(g): // the time before a delay holds the last picture
		return t.rise(g, t.Blocked)
	}
	return math.Inf(1)
}

// othersAreLow reports whether g may stand out only because the others fall
// below the baseline: by over a quarter of it, or by more than g rises.
// With two concepts, nothing else tells a response to one from suppression by the other.
func (t *Tester) othersAreLow(g *group) bool {
	others, k := t.compared, g.part
	if g.role == reference {
		others.add(&g.spikes, -1)
	}
	z, scale := t.fall(&others, k, t.OthersLowZ)
	if z > -t.OthersLowZ {
		return false
	}
	theirs, _ := t.expected(&others, k, t.Blocked)
	own, _ := t.expected(&g.spikes, k, t.Blocked)
	drop, lift := (scale*theirs-others.in[k])/float64(others.trials), (g.in[k]-scale*own)/float64(g.trials)
	return drop > lift || z < -t.ClearZ && others.in[k] < 0.75*scale*theirs
}

// fall is the change of s. One that passes −by is measured again if the baseline holds a response of its own, as to a
// fixation cross: against the rate at rest, which is scale times the baseline's.
func (t *Tester) fall(s *spikes, k int, by float64) (z, scale float64) {
	if z = t.change(s, k, t.Blocked); z > -by {
		return z, 1
	}
	rest := t.AtRest()
	if t.baseline.deviate(rest.Spikes, rest.Expected, 1) > -t.ClearZ {
		return z, 1
	}
	expected, _ := t.expected(s, k, t.Blocked)
	scale = rest.Spikes / rest.Expected
	return t.baseline.deviate(s.in[k], scale*expected, expected/rest.Expected), scale
}

// falls reports whether s lies so many standard errors below the baseline and the rate at rest.
func (t *Tester) falls(s *spikes, by float64) bool {
	z, _ := t.fall(s, Broad, by)
	return z < -by
}

// suppresses reports whether g silences the unit. Left in the reference,
// it would make every concept that the unit ignores look like a response.
func (t *Tester) suppresses(g *group) bool {
	low := t.change(&g.spikes, Broad, t.Blocked) < -t.BelowBaselineZ && // which is quick, and spares most groups the rest
		t.urns[Broad].Tail(g.trials, g.sum[Broad]).Mid/t.spread(g) < -t.LowerZ && t.falls(&g.spikes, t.BelowBaselineZ)
	g.low = g.low || low
	return low
}

func (t *Tester) elevates(g *group) bool { return t.rise(g, t.Blocked) > t.RiseZ }

// respondsToMany reports whether the reference's concepts differ by z, and enough of them
// stay at the baseline: on average within a standard error of it.
func (t *Tester) respondsToMany(z float64) bool {
	if t.heterogeneity() < z {
		return false
	}
	var quiet, sum float64
	for _, g := range t.reference {
		if !t.elevates(g) {
			quiet, sum = quiet+1, sum+t.change(&g.spikes, Broad, t.Blocked)
		}
	}
	return quiet >= max(1, math.Floor(t.MinQuiet*float64(len(t.groups)))) && sum/quiet <= 1+1/math.Sqrt(quiet)
}

// heterogeneity returns the deviate of the chi-square test that the reference's
// concepts have one mean residual.
func (t *Tester) heterogeneity() float64 {
	urn := t.urns[Broad]
	if len(t.reference) < 2 || urn.variance == 0 {
		return -maxZ
	}
	var chi2 float64
	for _, g := range t.reference {
		n := float64(g.trials)
		d := g.sum[Broad] - n*urn.mean
		chi2 += d * d / (n * urn.variance)
	}
	df := float64(len(t.reference) - 1)
	return (math.Cbrt(chi2/df) - 1 + 2/(9*df)) / math.Sqrt(2/(9*df))
}

// respondsToAllAlike reports whether the unit rises above its baseline on the
// concepts of two thirds of the trials, with no sign that they differ.
func (t *Tester) respondsToAllAlike() bool {
	if len(t.reference) < 2 || t.aside != nil || t.heterogeneity() > t.HeterogeneityZ {
		return false
	}
	for k := range t.Parts {
		if t.change(&t.compared, k, t.Blocked) < t.ClearZ {
			continue
		}
		raised := 0
		for _, g := range t.reference {
			if t.change(&g.spikes, k, t.Blocked) > 0 {
				raised += g.trials
			}
		}
		if 3*raised >= 2*t.compared.trials {
			return true
		}
	}
	return false
}
