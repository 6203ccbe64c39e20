package mixture

import "slices"

// memberships returns, by unit, the probability that it is a visible member of
// each region. That includes the chance of being in the background with just the
// region's concepts, which the data cannot tell apart, and which is the same thing.
func (m *model) memberships() [][]cell {
	members := make([][]cell, len(m.Units))
	w := m.newWorkspace()
	for i, j := range m.regions() {
		scattered := m.scattered(m.classes[j])
		// The background's responses have the pool's shape, and not the region's.
		plain := w.region(m.classes[j].concepts)
		for at, entry := range m.classes[j].cells {
			u := entry.index
			if p := (m.weights[j]*entry.ratio + scattered[m.group[u]]*plain.cells[at].ratio) / m.mix[u]; p > 1e-6 {
				members[u] = append(members[u], cell{int32(i), min(p, 1)})
			}
		}
	}
	return members
}

// posteriors classifies every unit, and finds how well each class is detected.
func (m *model) posteriors(members [][]cell, result *Result) {
	missed, empty := m.missedSubsets(), m.emptyShares(result.Local)
	tallies := m.newTallies()
	result.Units = make([]Posterior, len(m.Units))
	for u := range m.Units {
		genuine := make([]float64, len(m.Units[u].Called))
		var responses subsets
		for k := range m.scatters {
			m.inScatter(u, k, missed[k][m.group[u]], genuine, &responses)
		}
		tallies.addScattered(genuine, &responses, len(m.Shown[m.group[u]]))
		m.inRegions(u, genuine, tallies.regions)
		result.Units[u] = m.classify(u, members[u], empty[m.group[u]])
		result.Units[u].Genuine = genuine
	}
	tallies.detect(result)
}

// inRegions adds to genuine the probability that a unit has each call through a
// region, and to the regions' tallies its calls and responses.
func (m *model) inRegions(u int, genuine []float64, tallies []tally) {
	shown := m.Shown[m.group[u]]
	for _, cell := range m.rows[u] {
		member := m.weights[cell.index] * cell.ratio / m.mix[u]
		if member < 1e-6 || !m.classes[cell.index].isRegion() {
			continue
		}
		seen, called := subsets{1}, subsets{1}
		for _, c := range m.classes[cell.index].concepts {
			if shown.Has(c) {
				seen.include(1)
			}
			if i, found := slices.BinarySearch(m.Units[u].Called, c); found {
				genuine[i] = min(genuine[i]+member, 1)
				called.include(1)
			}
		}
		tallies[int(cell.index)-len(m.scatters)].add(member, &called, &seen, len(shown))
	}
}

// inScatter adds to genuine the probability that a unit has each call through one
// rate of the background, and to responses the subsets of those that it has that way.
func (m *model) inScatter(u, k int, missed [strengths]subsets, genuine []float64, responses *subsets) {
	s := &m.scatters[k]
	terms, _ := m.scatterRatios(s, u)
	for g, term := range terms {
		member := m.weights[k] * m.strength[g] * term / m.mix[u]
		if member < 1e-6 {
			continue
		}
		for i := range m.hits[u] {
			h := &m.hits[u][i]
			p := update(s.chance[h.concept], m.miss[g]*h.ratio[g])
			missed[g].exclude(update(s.chance[h.concept], m.miss[g]))
			missed[g].include(p)
			if i, found := slices.BinarySearch(m.Units[u].Called, int(h.concept)); found {
				genuine[i] = min(genuine[i]+member*p, 1)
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

// emptyShares returns, by group, the share of units that answer nothing at all:
// the silent ones, less the invisible members of every class.
func (m *model) emptyShares(local bool) []float64 {
	empty, everywhere := slices.Clone(m.silent), 0.0
	for j, c := range m.classes {
		unshown := 0.0 // the members among the units that saw none of its concepts
		if c.isRegion() && !local {
			unshown = m.weights[j]
		}
		everywhere += unshown
		for _, v := range c.views {
			invisible := 1 - v.visible
			if !c.isRegion() {
				invisible -= m.scatters[j].none[v.group]
			}
			empty[v.group] -= m.weights[j]*invisible - unshown
		}
	}
	for group := range empty {
		empty[group] = max(0, empty[group]-everywhere)
	}
	return empty
}

func (m *model) classify(u int, members []cell, empty float64) Posterior {
	silent := m.silent[m.group[u]] / m.mix[u]
	best := Posterior{Class: Silent, Probability: silent, Background: 1 - silent}
	for _, member := range members {
		best.Background = max(0, best.Background-member.ratio)
		if member.ratio > best.Probability {
			best.Class, best.Probability = int(member.index), member.ratio
		}
	}
	if best.Background > best.Probability && len(m.Units[u].Called) > 0 {
		best.Class, best.Probability = Background, m.exactlyAsCalled(u)
	}
	if best.Class == Silent {
		best.Probability = min(silent, empty/m.mix[u])
	}
	return best
}

// exactlyAsCalled is the probability that a unit is in the background, and
// responds to its calls and to nothing else that it saw.
func (m *model) exactlyAsCalled(u int) (probability float64) {
	called := m.Units[u].Called
	for k := range m.scatters {
		s := &m.scatters[k]
		terms, _ := m.scatterRatios(s, u)
		for g, term := range terms {
			exact, hits := m.weights[k]*m.strength[g]*term/m.mix[u], m.hits[u]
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
