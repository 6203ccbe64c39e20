package mixture

import (
	"math"
	"slices"

	"neurovenn/assemblies"
)

// scatter is one rate of the background: a unit responds to each concept
// independently of the others.
type scatter struct {
	chance  []float64    // by concept
	none    []float64    // by group, the chance of no response
	hidden  []byStrength // by group, the chance that no response is a hit
	allMiss []byStrength // by group, the likelihood ratio of a unit without hits
	visible []byStrength // by unit, its likelihood ratio as a visible member
}

// backgroundRates spans from units with a single response to units that answer
// most of what they see.
//
// The lowest rate favours no concept, so that an excess of units that answer
// one concept alone is a region. The others follow the concepts' popularity, so
// that two concepts are no region merely because both are popular.
func backgroundRates(e *evidence) []scatter {
	shown := 1.0
	for group, concepts := range e.Shown {
		shown += e.members[group] * float64(len(concepts))
	}
	shown /= float64(len(e.Units) + 1)
	rates := []scatter{e.newScatter(0.1/max(shown, 1), slices.Repeat([]float64{1}, e.Concepts))}
	popularity := e.popularity()
	for picks := 1.0; picks <= 2.5*shown; picks *= 2.4 {
		rates = append(rates, e.newScatter(picks/shown, popularity))
	}
	return rates
}

func (e *evidence) newScatter(rate float64, popularity []float64) (s scatter) {
	for _, weight := range popularity {
		s.chance = append(s.chance, min(0.98, -math.Expm1(-rate*weight)))
	}
	for _, shown := range e.Shown {
		none, hidden := 1.0, byStrength{1, 1, 1, 1, 1}
		allMiss := hidden
		for _, concept := range shown {
			p := s.chance[concept]
			none *= 1 - p
			for g := range hidden {
				hidden[g] *= 1 - p*e.found[g]
				allMiss[g] *= 1 - p + p*e.miss[g]
			}
		}
		s.none, s.hidden, s.allMiss = append(s.none, none), append(s.hidden, hidden), append(s.allMiss, allMiss)
	}
	s.visible = make([]byStrength, len(e.Units))
	for u := range s.visible {
		all, invisible := e.scatterRatios(&s, u)
		for g := range all {
			s.visible[u][g] = all[g] - invisible[g]
		}
	}
	return s
}

// scatterRatios returns Π_c (1 − p_c + p_c·ratio(g, c)) for a unit, and the part
// of it in which none of the unit's hits is a response.
func (e *evidence) scatterRatios(s *scatter, u int) (all, invisible byStrength) {
	all = s.allMiss[e.Units[u].Shown]
	invisible = all
	for i := range e.hits[u] {
		h := &e.hits[u][i]
		p := s.chance[h.concept]
		for g := range all {
			asMiss := 1 / (1 - p + p*e.miss[g])
			all[g] *= (1 - p + p*e.miss[g]*h.ratio[g]) * asMiss
			invisible[g] *= (1 - p) * asMiss
		}
	}
	return all, invisible
}

// background builds the class of the k-th rate, and adds the terms of each
// unit's likelihood ratio to the tally of strengths.
func (m *model) background(k int, tally func(unit int32, terms *byStrength)) *class {
	s, c := &m.scatters[k], &class{cells: make([]cell, 0, len(m.Units))}
	for group := range m.Shown {
		c.addView(m, int32(group), 0, &m.strength, &s.hidden[group])
	}
	kept := math.Exp(-m.toll)
	var terms byStrength
	for u := range s.visible {
		ratio := 0.0
		for g := range terms {
			terms[g] = kept * m.strength[g] * s.visible[u][g]
			ratio += terms[g]
		}
		if ratio > negligible {
			c.cells = append(c.cells, cell{int32(u), ratio})
			tally(int32(u), &terms)
		}
	}
	return c
}

// popularity is each concept's weight among the units with several clear
// responses, where unit u answers concept c with probability
// 1 − exp(−breadth(u)·popularity(c)). Proportional fitting matches both margins.
//
// Units count whatever their class. Were popularity fitted to the background
// alone, it would imitate any region that the search had yet to find.
func (e *evidence) popularity() []float64 {
	const prior = 2 // responses, observed and expected
	type broadUnit struct {
		shown              assemblies.Set
		responses, breadth float64
	}
	var units []broadUnit
	got := slices.Repeat([]float64{prior}, e.Concepts)
	for u, unit := range e.Units {
		pattern, shown := e.pattern(u, clearZ), e.Shown[unit.Shown]
		if len(pattern) < 2 {
			continue
		}
		units = append(units, broadUnit{shown, float64(len(pattern)), float64(len(pattern)) / float64(len(shown))})
		for _, c := range pattern {
			got[c]++
		}
	}
	popularity := slices.Repeat([]float64{1}, e.Concepts)
	for range 8 {
		expected := make([]float64, e.Concepts)
		for i, unit := range units {
			responses := 0.0
			for _, c := range unit.shown {
				responses -= math.Expm1(-unit.breadth * popularity[c])
			}
			units[i].breadth *= unit.responses / responses
			for _, c := range unit.shown {
				expected[c] -= math.Expm1(-units[i].breadth * popularity[c])
			}
		}
		for c := range popularity {
			popularity[c] *= got[c] / (expected[c] + prior*popularity[c])
		}
	}
	return popularity
}

// inBackground is the probability that a unit belongs to the background.
func (m *model) inBackground(u int) (share float64) {
	for _, cell := range m.rows[u] {
		if int(cell.index) < len(m.scatters) {
			share += m.weights[cell.index] * cell.ratio
		}
	}
	return share / m.mix[u]
}

// scattered returns, by group, the share of units that are in the background and
// happen to answer just a class's concepts. It is 0 unless the group saw them all.
func (m *model) scattered(c *class) []float64 {
	shares := make([]float64, len(m.Shown))
	for k, s := range m.scatters {
		odds := m.weights[k]
		for _, concept := range c.concepts {
			odds *= s.chance[concept] / (1 - s.chance[concept])
		}
		for _, v := range c.views {
			if int(v.seen) == len(c.concepts) {
				shares[v.group] += odds * s.none[v.group]
			}
		}
	}
	return shares
}
