package selective

import (
	"math"

	"neurovenn/features/response/internal/permutation"
	"neurovenn/internal/simd"
)

// sums describes some trials, as far as a regression on time needs.
type sums struct {
	trials  [stretches]float64
	scores  [NumParts * stretches]float64 // by part, then stretch; in steps from zero
	squares float64                       // of the scores in the Broad part
}

// regression is the least-squares fit of time and carry-over to the reference.
type regression struct {
	basis *basis
	terms int                          // polynomials in use, the constant too
	time  [NumParts * maxTerms]float64 // their coefficients, by part

	// Carry-over is slope × the previous concept's response. That regressor is the
	// sum of trend, in the basis, and of a remainder whose length is norm.
	carries bool
	slope   [NumParts]float64
	trend   [maxTerms]float64
	norm    float64
}

// nuisance returns the number of fitted terms besides the mean.
func (r *regression) nuisance() int {
	if r.carries {
		return r.terms
	}
	return r.terms - 1
}

// fit fits the regression to the reference, and fills the urns with its residuals.
func (t *Tester) fit() {
	noise := t.fitTime()
	t.fitCarryOver(noise)
	kept := t.plain && t.model.nuisance() == 0 // the residuals are still the scores
	for k, urn := range t.urns {
		if t.residuals[k] = t.residualsOf(k); !kept {
			urn.Reset()
		}
		for i := range t.groups {
			switch g, in := &t.groups[i], kept && t.groups[i].inUrns; {
			case g.role == reference && !in:
				g.sum[k] = urn.Add(t.residuals[k][g.start:g.end])
			case g.role != reference && in:
				urn.Remove(t.residuals[k][g.start:g.end])
			}
		}
		urn.Update()
	}
	for i := range t.groups {
		t.groups[i].inUrns = t.groups[i].role == reference
	}
	t.plain = t.model.nuisance() == 0
	t.measureCorrelations()
	if t.Blocked && t.LocalVariance {
		t.fitVariance()
	}
}

// fitTime fits the polynomial, and returns the residual variance.
func (t *Tester) fitTime() (noise float64) {
	m, n := &t.model, t.compared.trials
	if m.basis = &t.layout.basis; t.left < len(t.groups) {
		m.basis = &t.partial
		m.basis.fit(&t.times, &t.sums.trials, t.mostTerms(n, t.layout.runs*n/len(t.layout.Order)))
	}
	clear(m.time[:])
	simd.Mul(m.time[:], t.sums.scores[:], m.basis.values[:], len(t.Parts), stretches, maxTerms)
	m.terms, noise = t.chooseTerms(m.time[Broad*maxTerms:][:m.basis.terms], t.sums.squares)
	if t.Blocked && t.change(&t.compared, Broad, true) > t.CommonZ {
		m.terms = max(m.terms, min(1+t.layout.runs/t.RunsPerFatigueTerm, 3, m.basis.terms))
	}
	return noise
}

// chooseTerms returns how many of a regression's coefficients to keep, by Mallows' Cp,
// and the residual variance. squares is the sum of the squares of what was fitted.
func (t *Tester) chooseTerms(coefficients []float64, squares float64) (terms int, noise float64) {
	// Values that are all equal leave rounding errors, and no trend.
	noise = max(1, (squares-simd.Dot(coefficients, coefficients))/float64(max(1, t.compared.trials-len(coefficients))))
	var gain, best float64
	for j, c := range coefficients[1:] {
		if gain += c*c/noise - t.TermPenalty; gain > best {
			best, terms = gain, j+1
		}
	}
	return terms + 1, noise
}

// fitCarryOver adds the regressor for the previous concept, if the reference's trials show its effect.
func (t *Tester) fitCarryOver(noise float64) {
	m, l := &t.model, t.layout
	m.carries = false
	clear(t.carried)
	found := false
	for i := range t.groups {
		if g := &t.groups[i]; g.role == response {
			t.carried[i], found = g.parts[Broad]/float64(g.trials)-t.compared.parts[Broad]/float64(t.compared.trials), true
		}
	}
	if !found {
		return
	}
	byStretch := &t.byStretch
	clear(byStretch[:])
	var products [NumParts]float64
	var squares float64
	for i := range t.groups {
		g := &t.groups[i]
		g.carried = 0
		for at := g.start; at < g.end; at++ {
			x := t.carried[l.previous[at]]
			if g.carried += x; x == 0 || g.role != reference {
				continue
			}
			byStretch[l.stretch[at]] += x
			squares += x * x
			for k := range t.Parts {
				products[k] += x * (float64(t.scores[k][at]) - zero)
			}
		}
	}
	clear(m.trend[:])
	simd.Mul(m.trend[:], byStretch[:], m.basis.values[:], 1, stretches, maxTerms)
	trend := m.trend[:m.terms]
	remainder := squares - simd.Dot(trend, trend)
	if remainder <= 1e-6*squares {
		return
	}
	m.norm = math.Sqrt(remainder)
	for k := range t.Parts {
		m.slope[k] = (products[k] - simd.Dot(trend, m.time[k*maxTerms:])) / remainder
		m.carries = m.carries || math.Abs(m.slope[k])*m.norm > t.CarryOverZ*math.Sqrt(noise)
	}
	for i := 0; i < len(t.groups) && m.carries; i++ {
		if g := &t.groups[i]; g.role == reference {
			_, carryOver := t.leverage(g)
			m.carries = carryOver <= t.MaxConfounding*t.plainVariance(g)
		}
	}
}

// residualsOf returns every trial's score in part k, less what the regression predicts.
func (t *Tester) residualsOf(k int) []permutation.Level {
	m, l := &t.model, t.layout
	if m.nuisance() == 0 {
		return t.scores[k]
	}
	time := m.time[k*maxTerms:][:m.terms]
	clear(t.carriedSteps)
	if m.carries {
		simd.Axpy(time, -m.slope[k], m.trend[:m.terms])
		for g, x := range t.carried {
			t.carriedSteps[g] = int32(math.Round(m.slope[k] * x))
		}
	}
	// The constant term is left in: a permutation ignores it.
	var fitted [stretches]int32
	for s := range fitted {
		fitted[s] = int32(math.RoundToEven(min(max(simd.Dot(time[1:], m.basis.at(s, m.terms)[1:]), -zero), zero)))
	}
	scores := t.scores[k]
	residuals, stretch, previous := t.spare[k][:len(scores)], l.stretch[:len(scores)], l.previous[:len(scores)]
	for at, score := range scores {
		residual := int32(score) - fitted[uint32(stretch[at])%stretches] - t.carriedSteps[previous[at]]
		residuals[at] = permutation.Level(min(max(residual, 0), permutation.Levels-1))
	}
	return residuals
}
