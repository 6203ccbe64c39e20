package mixture

import "math"

// scatter is one rate of the background: a unit responds to each concept
// independently of the others.
type scatter struct {
	rate    float64
	chance  []float64    // by concept
	allMiss []byStrength // by group, the likelihood ratio of a unit without hits
}

// backgroundRates spans from units with a single response to units that answer
// most of what they see.
func backgroundRates(e *evidence) []scatter {
	shown := 1.0
	for group, concepts := range e.Shown {
		shown += e.members[group] * float64(len(concepts))
	}
	shown /= float64(len(e.Units) + 1)
	rates := []scatter{{rate: 0.1 / max(shown, 1)}}
	for picks := 1.0; picks <= 2.5*shown; picks *= 2.4 {
		rates = append(rates, scatter{rate: picks / shown})
	}
	return rates
}

// background builds the class of the k-th rate, and adds the terms of each
// unit's likelihood ratio to the tally of strengths.
//
// The lowest rate favours no concept, so that an excess of units that answer
// one concept alone is a region. The others follow the concepts' popularity, so
// that two concepts are no region merely because both are popular.
func (m *model) background(k int, tally func(unit int32, terms *byStrength)) *class {
	s, c := &m.scatters[k], &class{}
	s.chance = make([]float64, m.Concepts)
	for concept, popularity := range m.popularity {
		if k == 0 {
			popularity = 1
		}
		s.chance[concept] = min(0.98, -math.Expm1(-s.rate*popularity))
	}
	s.allMiss = make([]byStrength, len(m.Shown))
	for group, shown := range m.Shown {
		hidden := byStrength{1, 1, 1, 1, 1}
		allMiss := hidden
		for _, concept := range shown {
			p := s.chance[concept]
			for g := range hidden {
				hidden[g] *= 1 - p*m.found[g]
				allMiss[g] *= 1 - p + p*m.miss[g]
			}
		}
		s.allMiss[group] = allMiss
		c.addView(m, int32(group), 0, &hidden)
	}
	c.cells = make([]cell, 0, len(m.Units))
	for u := range m.hits {
		terms, invisible := m.scatterTerms(s, u)
		ratio := 0.0
		for g := range terms {
			terms[g] -= invisible[g]
			ratio += terms[g]
		}
		if ratio > negligible {
			c.cells = append(c.cells, cell{int32(u), ratio})
			tally(int32(u), &terms)
		}
	}
	return c
}

// scatterTerms returns strength(g) Π_c (1 − p_c + p_c·ratio(g, c)) for a unit,
// and the part of it in which none of the unit's hits is a response.
func (m *model) scatterTerms(s *scatter, u int) (all, invisible byStrength) {
	for g := range all {
		all[g] = m.strength[g] * s.allMiss[m.group[u]][g]
	}
	invisible = all
	for i := range m.hits[u] {
		h := &m.hits[u][i]
		p := s.chance[h.concept]
		for g := range all {
			asMiss := 1 / (1 - p + p*m.miss[g])
			all[g] *= (1 - p + p*m.miss[g]*h.ratio[g]) * asMiss
			invisible[g] *= (1 - p) * asMiss
		}
	}
	return all, invisible
}

// learnPopularity compares each concept's clear responses among the background
// units that have several with the number expected if all concepts were alike,
// and shrinks the ratio by as much as its spread is that of chance.
func (m *model) learnPopularity() {
	got, expected := make([]float64, m.Concepts), make([]float64, m.Concepts)
	perGroup := make([]float64, len(m.Shown))
	for u := range m.Units {
		pattern := m.pattern(u, clearZ)
		if len(pattern) < 2 {
			continue
		}
		share := m.inBackground(u)
		perGroup[m.group[u]] += share * float64(len(pattern))
		for _, c := range pattern {
			got[c] += share
		}
	}
	for group, shown := range m.Shown {
		for _, c := range shown {
			expected[c] += perGroup[group] / float64(len(shown))
		}
	}
	excess, scale := 0.0, 0.0
	for c, want := range expected {
		excess += (got[c]-want)*(got[c]-want) - want
		scale += want * want
	}
	for c := range m.popularity {
		m.popularity[c] = 1
		if excess > 0 {
			prior := max(1, scale/excess) // the shape of a gamma prior, by moments
			m.popularity[c] = (got[c] + prior) / (expected[c] + prior)
		}
	}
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
