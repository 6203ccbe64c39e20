package selective

import (
	"math"

	"neurovenn/internal/simd"
)

// model is the least-squares fit of time and events to the reference.
type model struct {
	reference, aside []*group
	compared         spikes // of the reference

	// Where trials have one concept each, a concept leaves the reference with its trials.
	// Where they have several, all trials stay, and the concept gets a term instead.
	fitted []span
	size   int // of those trials

	time   *basis
	terms  int // polynomials in use, the constant too
	events []regressor

	residuals [NumParts][]Level // by position
	urns      [NumParts]*urn    // of the fitted trials' residuals
	dependence
}

// nuisance returns the number of fitted terms besides the mean.
func (m *model) nuisance() int { return m.terms - 1 + len(m.events) }

// fit fits the model to the reference. A group that is tested gets no terms, although it was set aside.
func (t *Tester) fit(tested *group) {
	plain := t.terms == 1 && t.events == nil && !t.joint
	t.model = model{reference: t.reference[:0], fitted: t.fitted[:0], time: &t.basis, residuals: t.residuals, urns: t.urns}
	for i := range t.groups {
		if g := &t.groups[i]; g.role == reference {
			t.reference, t.fitted = append(t.reference, g), append(t.fitted, g.span)
			t.compared.add(&g.spikes, 1)
		} else {
			t.aside = append(t.aside, g)
		}
	}
	if t.size = t.compared.trials; t.joint || t.aside == nil {
		t.fitted, t.size = append(t.fitted[:0], t.trials), t.trials.end-t.trials.start
	} else {
		t.time = &t.partial
		t.time.fit(t.Test, t.Layout, t.fitted, t.runs*t.size/len(t.Order))
	}
	var squares int
	for _, s := range t.fitted {
		for _, score := range t.scores[Broad][s.start:s.end] {
			squares += (int(score) - zero) * (int(score) - zero)
		}
	}
	terms, noise := t.chooseTerms(project(t, t.scores[Broad], zero), float64(squares))
	if t.terms = terms; t.Blocked && t.change(&t.compared, Broad, true) > t.CommonZ {
		t.terms = max(terms, min(1+t.runs/t.RunsPerFatigueTerm, 3, t.time.terms))
	}
	t.fitEvents(tested, noise)
	for k := range t.Parts {
		t.subtract(k)
		t.fill(k, plain && t.nuisance() == 0)
	}
	for i := range t.groups {
		t.groups[i].inUrns = t.groups[i].role == reference
	}
	t.measureDependence()
}

// fill sums each group's residuals in part k, and puts the fitted ones in the urn.
// If they are the same as at the last fit, only the groups that changed their role need moving.
func (t *Tester) fill(k int, same bool) {
	var kept []class
	if same {
		kept = t.urns[k].classes
	}
	for i := range t.groups {
		g := &t.groups[i]
		switch own, was, is := t.residuals[k][g.start:g.end], same && g.inUrns, g.role == reference && !t.joint; {
		case is && !was:
			g.sum[k] = t.balls.add(own, 1)
		case was && !is:
			t.balls.add(own, -1)
		case !is:
			g.sum[k] = sum(own)
		}
	}
	if t.joint {
		t.balls.add(t.residuals[k][t.trials.start:], 1)
	}
	t.urns[k] = t.balls.pour(kept...)
}

func sum(levels []Level) float64 {
	total := 0
	for _, level := range levels {
		total += int(level)
	}
	return float64(total)
}

// chooseTerms returns how many of a regression's coefficients to keep, by Mallows' Cp,
// and the residual variance. squares is the sum of the squares of what was fitted.
func (t *Tester) chooseTerms(coefficients []float64, squares float64) (terms int, noise float64) {
	// Values that are all equal leave rounding errors, and no trend.
	noise = max(1, (squares-simd.Dot(coefficients, coefficients))/float64(max(1, t.size-len(coefficients))))
	var gain, best float64
	for j, c := range coefficients[1:] {
		if gain += c*c/noise - t.TermPenalty; gain > best {
			best, terms = gain, j+1
		}
	}
	return terms + 1, noise
}

// subtract sets the residuals in part k: every trial's score, less what the model predicts.
// The constant term is left in, since a permutation ignores it.
func (t *Tester) subtract(k int) {
	t.residuals[k] = append(t.residuals[k][:0], t.scores[k]...)
	residuals := t.residuals[k]
	if t.terms > 1 {
		var trend [stretches]int
		for s, value := range t.time.values(project(t, t.scores[k], zero), 1, t.terms) {
			trend[s] = int(math.RoundToEven(value))
		}
		for at, s := range t.stretch[:len(residuals)] {
			residuals[at] = level(int(residuals[at]) - trend[s])
		}
	}
	if t.events != nil {
		predicted := make([]float64, len(residuals))
		for _, r := range t.events {
			simd.Axpy(predicted, r.slope[k], r.values)
		}
		for at, value := range predicted {
			residuals[at] = level(int(residuals[at]) - int(math.RoundToEven(value)))
		}
	}
}

const (
	stretches = 64 // of equally many trials, within which time stands still
	maxTerms  = 24
)

// basis holds polynomials in time that are orthonormal over some trials, so that
// each one's coefficient is its product with the scores.
type basis struct {
	terms int
	table [stretches * maxTerms]float64 // by stretch, then degree
}

// fit makes as many polynomials in the time x as some trials in so many runs can bear, by the
// three-term recurrence  b[j+1]·p[j+1] = (x − a[j])·p[j] − b[j]·p[j−1].
func (b *basis) fit(t *Test, l *Layout, spans []span, runs int) {
	var trials [stretches]int
	for _, s := range spans {
		for _, stretch := range l.stretch[s.start:s.end] {
			trials[stretch]++
		}
	}
	var x, p, before, weighted [stretches]float64
	var all, filled int
	for s, n := range trials {
		all, filled, p[s] = all+n, filled+min(n, 1), 1
		// In blocks the baselines take out drift. What remains is fatigue, which is fastest at first.
		if x[s] = (float64(s) + 0.5) / stretches; t.Blocked {
			x[s] = math.Sqrt(x[s])
		}
	}
	ones := p
	b.terms = min(1+min(t.MaxDegree, all/t.TrialsPerTerm, runs/t.RunsPerTerm), (filled+1)/2)
	for j := range b.terms {
		for s := range p {
			weighted[s] = float64(trials[s]) * p[s] * p[s]
		}
		squares := simd.Dot(weighted[:], ones[:])
		centre, norm := simd.Dot(weighted[:], x[:])/squares, math.Sqrt(squares)
		scale := 1 / norm
		for s := range p {
			value := p[s] * scale
			b.table[s*maxTerms+j] = value
			p[s], before[s] = (x[s]-centre)*value-norm*before[s], value
		}
	}
}

// values returns, for each stretch, the sum of the polynomials with these coefficients from one degree up to another.
func (b *basis) values(coefficients []float64, from, to int) (values [stretches]float64) {
	for s := range values {
		values[s] = simd.Dot(coefficients[from:to], b.table[s*maxTerms:][from:to])
	}
	return values
}

// project returns the polynomials' coefficients in the fit to some values, which go by position and count from an origin.
func project[T Level | float64](t *Tester, values []T, origin float64) []float64 {
	var sums [stretches]float64
	for _, s := range t.fitted {
		own := values[s.start:s.end]
		for i, stretch := range t.stretch[s.start:s.end] {
			sums[uint32(stretch)%stretches] += float64(own[i]) - origin
		}
	}
	coefficients := make([]float64, maxTerms)
	simd.Mul(coefficients, sums[:], t.time.table[:], 1, stretches, maxTerms)
	return coefficients[:t.time.terms]
}
