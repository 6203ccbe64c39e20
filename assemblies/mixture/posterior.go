package mixture

import (
	"math"
	"slices"

	"neurovenn/assemblies"
)

// subsets holds, for each k, the expected number of k-sets among some concepts
// that are each present with their own probability p: the coefficients of
// Π (1 + p·x).
type subsets [assemblies.MaxOrder + 1]float64

func (s *subsets) include(p float64) {
	for k := len(s) - 1; k > 0; k-- {
		s[k] += p * s[k-1]
	}
}

func (s *subsets) exclude(p float64) {
	for k := 1; k < len(s); k++ {
		s[k] -= p * s[k-1]
	}
}

func (s *subsets) add(scale float64, other *subsets) {
	for k := range s {
		s[k] += scale * other[k]
	}
}

func subsetsOf(n int) subsets {
	s := subsets{1}
	for range n {
		s.include(1)
	}
	return s
}

// posteriors classifies every unit. The sensitivity for k concepts is the number
// of k-sets among the genuine calls, over that among the responses.
func (m *model) posteriors() (units []Posterior, sensitivity subsets) {
	missed := m.missedSubsets()
	called, present := subsets{}, m.invisibleSubsets()
	// A few units that answer everything would otherwise speak for the pool.
	most := subsetsOf(8)
	units = make([]Posterior, len(m.Units))
	for u := range units {
		genuine := make([]float64, len(m.Units[u].Called))
		responses := m.inRegions(u, genuine)
		for k := range m.scatters {
			m.inScatter(u, k, missed[k][m.group[u]], genuine, &responses)
		}
		calls := subsets{1}
		for i, p := range genuine {
			genuine[i] = min(p, 1)
			calls.include(genuine[i])
		}
		for k := range called {
			influence := most[k] / max(most[k], responses[k])
			called[k] += influence * calls[k]
			present[k] += influence * responses[k]
		}
		units[u] = m.classify(u)
		units[u].Genuine = genuine
	}
	const prior, typical = 1, 0.9 // for pools with next to no responses
	for k := range sensitivity {
		sensitivity[k] = min(1, (called[k]+prior*math.Pow(typical, float64(k)))/(present[k]+prior))
	}
	sensitivity[0] = 1
	return units, sensitivity
}

// inRegions adds to genuine the probability that a unit has each call through a
// region, and returns the subsets of the responses that it has that way.
func (m *model) inRegions(u int, genuine []float64) (responses subsets) {
	for _, cell := range m.rows[u] {
		member := m.weights[cell.index] * cell.ratio / m.mix[u]
		if member < 1e-6 {
			continue
		}
		seen := subsets{1}
		for _, c := range m.classes[cell.index].concepts {
			if m.Shown[m.group[u]].Has(c) {
				seen.include(1)
			}
			if i, found := slices.BinarySearch(m.Units[u].Called, c); found {
				genuine[i] += member
			}
		}
		responses.add(member, &seen)
	}
	return responses
}

// invisibleSubsets counts the responses of the regions' members without a hit.
func (m *model) invisibleSubsets() (responses subsets) {
	for _, j := range m.regions() {
		for _, v := range m.classes[j].views {
			seen := subsetsOf(int(v.seen))
			responses.add(m.weights[j]*m.members[v.group]*(1-v.visible), &seen)
		}
	}
	return responses
}

// inScatter does for one rate of the background what inRegions does for regions.
func (m *model) inScatter(u, k int, missed [strengths]subsets, genuine []float64, responses *subsets) {
	s := &m.scatters[k]
	terms, _ := m.scatterTerms(s, u)
	for g, term := range terms {
		member := m.weights[k] * term / m.mix[u]
		if member < 1e-6 {
			continue
		}
		for i := range m.hits[u] {
			h := &m.hits[u][i]
			p := update(s.chance[h.concept], m.miss[g]*h.ratio[g])
			missed[g].exclude(update(s.chance[h.concept], m.miss[g]))
			missed[g].include(p)
			if i, found := slices.BinarySearch(m.Units[u].Called, int(h.concept)); found {
				genuine[i] += member * p
			}
		}
		responses.add(member, &missed[g])
	}
}

// missedSubsets returns the responses of a background unit without hits, by
// rate, group and strength.
func (m *model) missedSubsets() [][][strengths]subsets {
	missed := make([][][strengths]subsets, len(m.scatters))
	for k, s := range m.scatters {
		missed[k] = make([][strengths]subsets, len(m.Shown))
		for group, shown := range m.Shown {
			for g := range strengths {
				missed[k][group][g][0] = 1
				for _, c := range shown {
					missed[k][group][g].include(update(s.chance[c], m.miss[g]))
				}
			}
		}
	}
	return missed
}

// update is Bayes' rule, for a prior probability and a likelihood ratio.
func update(prior, ratio float64) float64 { return prior * ratio / (1 - prior + prior*ratio) }

func (m *model) classify(u int) Posterior {
	best := Posterior{Class: Silent, Probability: m.silent[m.group[u]] / m.mix[u], Background: m.inBackground(u)}
	for _, cell := range m.rows[u] {
		if p := m.weights[cell.index] * cell.ratio / m.mix[u]; m.classes[cell.index].isRegion() && p > best.Probability {
			best.Class, best.Probability = int(cell.index)-len(m.scatters), p
		}
	}
	if best.Background > best.Probability && len(m.Units[u].Called) > 0 {
		best.Class, best.Probability = Background, m.exactlyAsCalled(u)
	}
	return best
}

// exactlyAsCalled is the probability that a unit is in the background, and
// responds to its calls and to nothing else that it saw.
func (m *model) exactlyAsCalled(u int) (probability float64) {
	called := m.Units[u].Called
	for k := range m.scatters {
		s := &m.scatters[k]
		terms, _ := m.scatterTerms(s, u)
		for g, term := range terms {
			exact, hits := m.weights[k]*term/m.mix[u], m.hits[u]
			for _, c := range m.Shown[m.group[u]] {
				ratio := m.miss[g]
				if len(hits) > 0 && int(hits[0].concept) == c {
					ratio, hits = ratio*hits[0].ratio[g], hits[1:]
				}
				if p := update(s.chance[c], ratio); called.Has(c) {
					exact *= p
				} else {
					exact *= 1 - p
				}
			}
			probability += exact
		}
	}
	return probability
}
