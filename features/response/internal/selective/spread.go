package selective

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// dependence is the ways in which residuals are not exchangeable, as a permutation takes them to be.
type dependence struct {
	shared   float64            // the correlation of a trial's early and late residuals
	serial   float64            // and that of neighbouring trials of different concepts
	variance [stretches]float64 // in blocks: the residual variance in each stretch, over its mean
}

// spread returns the standard deviation of g's summed residual, over that of a
// permutation's. A fit follows the trials that it was given, and misses the others;
// and trials that lie close together err alike.
func (t *Tester) spread(g *group) float64 {
	share := t.leverage(g) / max(t.plainVariance(g), 1e-9)
	if g.role == reference || t.joint {
		share = -min(share, 0.9)
	}
	shrunk, local := max(1-float64(t.nuisance())/float64(t.size), 0.01), 0.0
	for at := g.start; t.Blocked && at < g.end; at++ {
		local += t.variance[t.stretch[at]] / float64(g.trials)
	}
	return math.Sqrt((1 + share) / shrunk * (1 + t.serial*g.clustering) * max(1, local))
}

// leverage returns the variance of what the regression predicts for the sum of g's trials, in residual variances.
func (t *Tester) leverage(g *group) (variance float64) {
	if t.terms > 1 {
		var own [maxTerms]float64
		simd.AddRows(own[:t.terms], 1, t.time.table[:], t.row[g.start:g.end])
		variance = simd.Dot(own[1:t.terms], own[1:t.terms])
	}
	for _, r := range t.events {
		sum := floats.Sum(r.values[g.start:g.end])
		variance += sum * sum
	}
	return variance
}

// plainVariance returns the variance of g's sum about the fitted trials' mean, in residual variances.
func (t *Tester) plainVariance(g *group) float64 {
	n := float64(g.trials)
	if g.role == reference || t.joint {
		return n * (1 - n/float64(t.size))
	}
	return n * (1 + n/float64(t.size))
}

func (t *Tester) measureDependence() {
	if len(t.Parts) > 1 {
		var products int
		for _, s := range t.fitted {
			late := t.residuals[late][s.start:s.end]
			for i, x := range t.residuals[early][s.start:s.end] {
				products += int(x) * int(late[i])
			}
		}
		t.shared = correlation(float64(products)/float64(t.size)-t.urns[early].mean*t.urns[late].mean, t.urns[early], t.urns[late])
	}
	if broad, urn := t.residuals[Broad], t.urns[Broad]; t.clustered {
		var products, pairs float64
		for _, g := range t.reference {
			for at := g.start; at < g.end; at++ {
				if before := t.previous[at]; before >= 0 && t.groups[before].role == reference {
					x, y := broad[at], broad[t.position[t.Order[at]-1]]
					products, pairs = products+(float64(x)-urn.mean)*(float64(y)-urn.mean), pairs+1
				}
			}
		}
		t.serial = correlation(products/pairs, urn, urn)
	}
	if t.Blocked && t.LocalVariance {
		t.fitVariance()
	}
}

// maxCorrelation bounds both correlations, since a few large counts can make one seem perfect.
const maxCorrelation = 0.9

// correlation is held to the range from 0 to maxCorrelation.
func correlation(covariance float64, a, b *urn) float64 {
	if !(covariance > 0 && a.variance*b.variance > 0) {
		return 0
	}
	return min(maxCorrelation, covariance/math.Sqrt(a.variance*b.variance))
}

// fitVariance fits a polynomial to the squared residuals within concepts: changes
// from the baseline vary more while a unit is lively.
func (t *Tester) fitVariance() {
	squares, spans := make([]float64, len(t.Order)), t.fitted
	if !t.joint {
		spans = seq.Map(t.reference, func(g *group) span { return g.span })
	}
	var total, fourth float64
	for _, s := range spans {
		mean := sum(t.residuals[Broad][s.start:s.end]) / float64(s.end-s.start)
		for at := s.start; at < s.end; at++ {
			d := float64(t.residuals[Broad][at]) - mean
			squares[at], total, fourth = d*d, total+d*d, fourth+d*d*d*d
		}
	}
	coefficients := project(t, squares, 0)
	terms, _ := t.chooseTerms(coefficients, fourth)
	for s, value := range t.time.values(coefficients, 0, terms) {
		t.variance[s] = min(value/max(total, 1)*float64(t.size), stretches)
	}
}
