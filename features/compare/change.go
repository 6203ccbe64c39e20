package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/internal/median"
)

// countSums sums the spike counts of some trials.
type countSums struct{ Trials, Sum, Squares float64 }

// Add counts one trial.
func (c *countSums) Add(count int) {
	x := float64(count)
	c.Trials, c.Sum, c.Squares = c.Trials+1, c.Sum+x, c.Squares+x*x
}

// Merge counts other's trials.
func (c *countSums) Merge(other countSums) {
	c.Trials, c.Sum, c.Squares = c.Trials+other.Trials, c.Sum+other.Sum, c.Squares+other.Squares
}

// Mean is the spikes per trial.
func (c countSums) Mean() float64 { return c.Sum / max(c.Trials, 1) }

// level is the mean with half a spike added, so that it can divide.
func (c countSums) level() float64 { return (c.Sum + 0.5) / max(c.Trials, 1) }

// pearson is Σ (x − mean)²/mean, and its degrees of freedom.
func (c countSums) pearson() (sum, freedom float64) {
	if c.Sum == 0 {
		return 0, 0
	}
	return c.Squares/c.Mean() - c.Sum, c.Trials - 1
}

// windows sums some trials in the response window and in the baseline.
type windows struct{ Response, Baseline countSums }

// observed is one unit in one condition.
type observed struct {
	windows                      // on the concept's trials
	Rest, RestBaseline countSums // on those of the concepts that the unit ignores; may be empty
	Wander             float64   // of the unit's baseline
}

// ignore adds the trials of a concept to those at rest.
func (o *observed) ignore(concept windows) {
	o.Rest.Merge(concept.Response)
	o.RestBaseline.Merge(concept.Baseline)
}

// changeCase is one unit and concept, before and after.
type changeCase [2]observed

// typical is what a pool's cases tell about each of them.
type typical struct {
	Gain        float64 // the usual ratio of a response after to the same before; below 1 if the units tire of all the concepts
	Drift       float64 // the usual ratio of the rates at rest
	Variability float64 // the squared coefficient of variation of a response's strength from trial to trial
}

const (
	minRestTrials = 4
	priorFreedom  = 10 // the weight of the predicted dispersion against the case's own
	priorCases    = 10 // the responses that a pool must have before its own estimates count for half
)

// rest is the count that the concept's trials would have without a response, and
// the spikes on which the ratio between the conditions' rates rests.
func (c *changeCase) rest() (level, spikes [2]float64, known bool) {
	known = min(c[0].Rest.Trials, c[1].Rest.Trials) >= minRestTrials
	for i, side := range c {
		counts := side.Rest
		if !known {
			counts = side.Baseline
			counts.Merge(side.RestBaseline)
		}
		level[i], spikes[i] = counts.level(), counts.Sum+0.5
	}
	return level, spikes, known
}

// Evoked returns the extra spikes per trial in each condition, over the trials
// of ignored concepts. Without enough of those, it returns all the spikes.
func (c *changeCase) Evoked() (before, after float64) {
	before, after = c[0].Response.Mean(), c[1].Response.Mean()
	if level, _, known := c.rest(); known {
		return before - level[0], after - level[1]
	}
	return before, after
}

// Z returns the change as a z-score: positive if the response grew, and no more
// extreme than a standard normal if it did not change.
//
// Given the spikes of both conditions together, those that fall after are
// binomial, but for overdispersion, with odds set by the ratio of the means. No
// change is a range of ratios, and the score is the root of the deviance from
// its nearer end.
func (c *changeCase) Z(typical typical) float64 {
	before, after := c[0].Response, c[1].Response
	low, high := c.unchangedRatios(typical)
	ratio := min(max(after.Mean()/before.Mean(), low), high)
	total := before.Sum + after.Sum
	if total == 0 || (ratio > low && ratio < high) {
		return 0
	}
	wantAfter := total * ratio * after.Trials / (before.Trials + ratio*after.Trials)
	wantBefore := total - wantAfter
	deviance := 2 * stat.KullbackLeibler([]float64{before.Sum, after.Sum}, []float64{wantBefore, wantAfter})
	dispersion, freedom := c.dispersion(typical)
	// The ratio itself is estimated, from the spikes at rest, and at other times.
	_, spikes, _ := c.rest()
	dispersion += (c.restDispersion()*(1/spikes[0]+1/spikes[1]) + c.unknownWander()) / (1/wantBefore + 1/wantAfter)
	tail := distuv.StudentsT{Sigma: 1, Nu: freedom}.CDF(-math.Sqrt(max(deviance, 0) / dispersion))
	return math.Copysign(distuv.UnitNormal.Quantile(max(tail, 1e-300)), after.Sum-wantAfter)
}

// unchangedRatios bounds the mean count after, over that before, for a response
// that did not change. A drift of the unit's rate may add to the response or
// scale it, and the pool's gain may scale it too.
func (c *changeCase) unchangedRatios(typical typical) (low, high float64) {
	low, high = math.Inf(1), 0
	before, after := c[0].Response, c[1].Response
	level, _, known := c.rest()
	for _, level := range [][2]float64{level, c.localLevel(level)} {
		drift := level[1] / level[0]
		low, high = min(low, drift), max(high, drift)
		if !known {
			level = [2]float64{}
		}
		evoked := max(0, before.Sum+after.Sum-level[0]*before.Trials-level[1]*after.Trials)
		for _, gain := range []float64{1, typical.Gain, drift, drift * (typical.Gain / typical.Drift)} {
			each := evoked / (before.Trials + gain*after.Trials)
			if ratio := (level[1] + gain*each) / (level[0] + each); !math.IsNaN(ratio) {
				low, high = min(low, ratio), max(high, ratio)
			}
		}
	}
	return low, high
}

// localLevel follows the baselines of the concept's own trials where they differ
// from the other trials', as they do if trials come in blocks and the unit drifts.
func (c *changeCase) localLevel(level [2]float64) [2]float64 {
	for i, side := range c {
		usual := side.RestBaseline.level()
		off := side.Baseline.Sum - usual*side.Baseline.Trials
		differs := side.Wander > 0 || off*off > 4*c.restDispersion()*(usual*side.Baseline.Trials+1)
		if side.RestBaseline.Trials >= minRestTrials && differs {
			level[i] *= side.Baseline.level() / usual
		}
	}
	return level
}

// unknownWander is the part of the wander that the concept's own baselines leave unknown.
func (c *changeCase) unknownWander() (variance float64) {
	for _, side := range c {
		variance += side.Wander / (1 + side.Wander*(side.Baseline.Sum+0.5)/c.restDispersion())
	}
	return variance
}

// restDispersion is the unit's variance over its mean, when it is not responding.
func (c *changeCase) restDispersion() float64 {
	sum, freedom := 2*1.5, 2.0 // a weak prior
	for _, side := range c {
		counts := side.Rest
		if counts.Trials < minRestTrials {
			counts = side.Baseline
		}
		s, f := counts.pearson()
		sum, freedom = sum+s, freedom+f
	}
	return max(1, sum/freedom)
}

// dispersion is the variance over the mean of the concept's counts: their own,
// which a few trials hardly tell, pooled with the one predicted for the unit.
func (c *changeCase) dispersion(typical typical) (dispersion, freedom float64) {
	sum, freedom, response := c.spread()
	predicted := c.restDispersion() + typical.Variability*response
	freedom += priorFreedom
	return (sum + priorFreedom*predicted) / freedom, freedom
}

// spread returns Pearson's sum within the conditions and its degrees of freedom,
// and evoked²/mean, by which a varying response adds to the dispersion.
func (c *changeCase) spread() (sum, freedom, response float64) {
	var both countSums
	for _, side := range c {
		s, f := side.Response.pearson()
		sum, freedom = sum+s, freedom+f
		both.Merge(side.Response)
	}
	before, after := c.Evoked()
	evoked := max(0, before*c[0].Response.Trials+after*c[1].Response.Trials) / both.Trials
	return sum, freedom, evoked * evoked / both.level()
}

// newTypical estimates from all the cases what a single one cannot tell.
func newTypical(cases []changeCase) typical {
	// Medians start from some unchanged cases, so that in a small pool a few real
	// changes are not taken for the rule.
	gains, drifts := slices.Repeat([]float64{1}, priorCases), slices.Repeat([]float64{1}, priorCases)
	const usualVariability = 0.3
	excess, scale := usualVariability*priorCases, float64(priorCases)
	for i := range cases {
		c := &cases[i]
		level, _, _ := c.rest()
		drifts = append(drifts, level[1]/level[0])
		if before, after := c.Evoked(); before > 0 && after > 0 {
			gains = append(gains, after/before)
		}
		// Each case counts at most once, however strong its response.
		sum, freedom, response := c.spread()
		if freedom > 0 {
			weight := 1 / (c.restDispersion() + response)
			excess += weight * (sum/freedom - c.restDispersion())
			scale += weight * response
		}
	}
	return typical{Gain: median.Of(gains), Drift: median.Of(drifts), Variability: max(0, excess/scale)}
}

// wander is how much a unit's baseline differs from one concept's trials to
// another's: the variance of its logarithm, beyond the noise of the trials. It is
// 0 unless that excess is clear, as where a unit drifts and trials come in blocks.
func wander(concepts []windows) float64 {
	var all countSums
	var within, freedom, between float64
	for _, c := range concepts {
		all.Merge(c.Baseline)
		sum, f := c.Baseline.pearson()
		within, freedom = within+sum, freedom+f
	}
	if len(concepts) < 2 || freedom == 0 {
		return 0
	}
	for _, c := range concepts {
		between += c.Baseline.Trials * math.Pow(c.Baseline.Mean()-all.Mean(), 2) / all.Mean()
	}
	others, dispersion := float64(len(concepts)-1), max(1, within/freedom)
	// Bursts give a sparse unit's chi-square a long tail, hence the wide margin.
	if between < dispersion*(others+4.5*math.Sqrt(2*others)) {
		return 0
	}
	return (between - dispersion*others) / all.Sum
}
