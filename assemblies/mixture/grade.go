package mixture

import (
	"math"
	"slices"

	"neurovenn/assemblies"
)

// A region's units may answer one of its concepts far more than another, as with
// a favourite and its associate. Each grade down shifts the z-scores less.
const (
	grades      = 4
	gradeGain   = 0.72
	gradeRounds = 4
	gradePrice  = 3  // the log likelihood that a change of grades must gain
	maxGraded   = 20 // concepts; beyond that, products of untempered ratios may overflow
)

// regrade gives each region the grades that its members show, if they fit better.
// The graded region may replace smaller ones that stood for its weak responses.
func (m *model) regrade() (changed bool) {
	w := m.newWorkspace()
	for _, j := range m.regions() {
		c := m.classes[j]
		if m.weights[j] == 0 || len(c.concepts) > maxGraded {
			continue
		}
		best := move{gain: gradePrice}
		for _, proposal := range m.likelyGrades(j) {
			if mv := w.replace(w.shapedRegion(c.concepts, shape{grades: proposal}), []int{j}); mv.gain > best.gain {
				best = mv
			}
		}
		if best.add != nil {
			m.apply(best)
			changed = true
		}
	}
	return changed
}

// likelyGrades proposes grades from the members' mean z-scores. Members are those
// who show the region, so the weak concepts may be a grade weaker than they look.
func (m *model) likelyGrades(j int) (proposals [][]int) {
	c := m.classes[j]
	means, members := make([]float64, len(c.concepts)), make([]float64, len(c.concepts))
	for _, cell := range c.cells {
		member, unit := m.weights[j]*cell.ratio/m.mix[cell.index], &m.Units[cell.index]
		if member < concerned {
			continue
		}
		for i, concept := range c.concepts {
			if at, seen := slices.BinarySearch(m.Shown[unit.Shown], concept); seen {
				members[i] += member
				means[i] += member / members[i] * (min(unit.Z[at], topZ) - means[i])
			}
		}
	}
	top := slices.Max(means)
	for lower := range 2 {
		proposal := make([]int, len(means))
		for i, mean := range means {
			// The difference of two z-scores has a spread of about 1.5.
			if (top-mean)*math.Sqrt(members[i]) > 2.5*1.5 {
				grade := int(math.Round(math.Log(max(mean/top, 0.1)) / math.Log(gradeGain)))
				proposal[i] = min(grade+lower*min(grade, 1), grades-1)
			}
		}
		if slices.Max(proposal) > 0 && !slices.Equal(proposal, c.grades) {
			proposals = append(proposals, proposal)
		}
	}
	return proposals
}

// countGradedCalls finds how often each concept of a graded region is called.
func (m *model) countGradedCalls(members [][]cell, regions []Region) {
	tested := make([][]float64, len(regions))
	for i := range regions {
		if r := &regions[i]; r.grades != nil {
			r.called, tested[i] = slices.Repeat([]float64{0.5}, len(r.grades)), slices.Repeat([]float64{1}, len(r.grades))
		}
	}
	for u, row := range members {
		for _, member := range row {
			r, tested := &regions[member.index], tested[member.index]
			for i := range r.called {
				if !m.Shown[m.group[u]].Has(r.Concepts[i]) {
					continue
				}
				called := 0.0
				if m.Units[u].Called.Has(r.Concepts[i]) {
					called = 1
				}
				tested[i] += member.ratio
				r.called[i] += member.ratio / tested[i] * (called - r.called[i])
			}
		}
	}
}

// SensitivityTo is the chance that a member is called for all of a subset of the
// region's concepts. It averages to Sensitivity over the subsets of one size.
func (r *Region) SensitivityTo(set assemblies.Set) float64 {
	k := len(set)
	if r.called == nil {
		return r.Sensitivity[k]
	}
	own, sums, count := 1.0, subsets{1}, subsetsOf(len(r.Concepts))
	for i, called := range r.called {
		if sums.include(called); set.Has(r.Concepts[i]) {
			own *= called
		}
	}
	return min(1, r.Sensitivity[k]*own*count[k]/sums[k])
}
