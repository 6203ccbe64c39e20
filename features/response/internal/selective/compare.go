package selective

import (
	"maps"
	"math"
	"slices"

	"neurovenn/internal/seq"
)

// judge tests a group against the final reference, over all its stimuli. One that was
// set aside is compared with the model that lacks it, as Freedman and Lane do.
func (t *Tester) judge(g *group) tail {
	urns := t.urns
	if g.role == reference {
		return t.generalise(g, urns)
	}
	if t.joint {
		t.fit(g)
		urns = t.urns
	} else {
		for k := range t.Parts {
			t.balls.add(t.residuals[k][g.start:g.end], 1)
			urns[k] = t.balls.pour(urns[k].classes...)
		}
	}
	t.compare(g, urns)
	return t.generalise(g, urns)
}

// compare tests g, which is in the urns, against the other trials and where need be the baseline.
func (t *Tester) compare(g *group, urns [NumParts]*urn) {
	if t.permute(g, urns[:len(t.Parts)], t.spread(g)); g.tail.Strict > -maxZ {
		rise := t.requiredRise(g)
		g.tail = tail{Strict: min(g.tail.Strict, rise), Mid: min(g.tail.Mid, rise)}
	}
}

// permute finds the tail of g's sum, which has this spread, in whichever part of the window it stands out most.
func (t *Tester) permute(g *group, urns []*urn, spread float64) {
	g.part, g.tail = Broad, tail{Strict: -maxZ}
	var rough [NumParts]float64
	for k, urn := range urns {
		if rough[k] = math.Inf(-1); urn.Varies(g.trials) {
			rough[k] = urn.Rough(g.trials, g.sum[k])
		}
		if rough[k] > rough[g.part] {
			g.part = k
		}
	}
	best := rough[g.part]
	switch {
	case math.IsInf(best, -1):
		return
	case !t.Blocked && [NumParts]float64(g.in[:]) == [NumParts]float64{}:
		// Silence is the one lowest outcome of every part: there is no choice to correct for.
		g.part, g.tail.Mid = Broad, urns[Broad].Tail(g.trials, g.sum[Broad]).Mid
		return
	}
	tail := urns[g.part].refine(g.trials, g.sum[g.part], best)
	// Where a call is in the balance, the exact tail of a close part may be the smaller.
	const from, to, margin = 2.8, 4, 0.5
	for k, first := 0, g.part; k < len(urns) && from < tail.Strict && tail.Strict < to; k++ {
		if k != first && rough[k] > best-margin {
			if other := urns[k].Tail(g.trials, g.sum[k]); other.Strict > tail.Strict {
				g.part, tail = k, other
			}
		}
	}
	g.tail.Mid = t.bestOfParts(tail.Mid/spread, t.shared)
	if g.tail.Strict = g.tail.Mid; tail.Strict != tail.Mid {
		g.tail.Strict = t.bestOfParts(tail.Strict/spread, t.shared)
	}
}

// generalise returns the tail of g, which is in the urns, given that a response to a concept must
// survive the loss of its best stimulus. If it does not, the other stimuli give the p-value; they also
// give the z-score if the best is a response by itself, so that it is no evidence for the concept.
// Otherwise the z-score stays short of a call.
func (t *Tester) generalise(g *group, urns [NumParts]*urn) tail {
	if t.Stimuli == nil || g.tail.Strict < t.HintZ {
		return g.tail
	}
	best, rest, tail := t.bestStimulus(g, urns[g.part].mean), *g, g.tail
	rest.trials -= len(best)
	orders := logChoose(len(t.Order)-len(best), rest.trials)
	if rest.trials < t.MinOtherTrials || orders < math.Log(NumParts/PValue(t.InvariantZ)) { // the others could never pass
		return tail
	}
	var others []*urn
	for k := range t.Parts {
		rest.sum[k] -= t.balls.add(seq.Pick(t.residuals[k], best), -1)
		others = append(others, t.balls.pour(urns[k].classes...))
	}
	if t.permute(&rest, others, t.spread(g)); rest.tail.Strict <= t.InvariantZ {
		tail.Strict, tail.Mid = min(tail.Strict, rest.tail.Strict), min(tail.Mid, t.ResponseZ)
		if urns[g.part].Tail(len(best), sum(seq.Pick(t.residuals[g.part], best))).Mid > t.ResponseZ {
			tail.Mid = min(tail.Mid, rest.tail.Mid)
		}
	}
	return tail
}

// bestStimulus returns the positions of the stimulus of g that stands out most from a mean.
func (t *Tester) bestStimulus(g *group, mean float64) (best []int) {
	positions, highest := seq.Make(g.trials, func(i int) int { return g.start + i }), math.Inf(-1)
	byStimulus := seq.Group(positions, func(at int) int { return t.Stimuli[t.Order[at]] })
	for _, stimulus := range slices.Sorted(maps.Keys(byStimulus)) {
		own, n := byStimulus[stimulus], float64(len(byStimulus[stimulus]))
		if z := (sum(seq.Pick(t.residuals[g.part], own)) - n*mean) / math.Sqrt(n); z > highest {
			best, highest = own, z
		}
	}
	return best
}
