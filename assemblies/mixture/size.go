package mixture

import (
	"math"
	"slices"
)

// minCoverage is the share of the pool's concepts that its units must have seen,
// on average, for regions to be extended to all units.
const minCoverage = 0.25

// coverage is the share of the pool's concepts that a unit saw, on average.
func (m *model) coverage() float64 {
	var concepts, tests float64
	for _, groups := range m.groupsOf {
		concepts += float64(min(len(groups), 1))
	}
	for group, shown := range m.Shown {
		tests += m.members[group] * float64(len(shown))
	}
	if tests == 0 {
		return 1
	}
	return tests / (concepts * float64(len(m.Units)))
}

// local reports whether regions cannot be extended to the units that never saw
// them: those saw too little of the pool, or too few of them are silent.
func (m *model) local() bool {
	units := float64(len(m.Units))
	silent, wanted := units, 0.0
	for j, n := range m.expect() {
		silent -= n
		if m.classes[j].isRegion() {
			wanted += n * (units/m.classes[j].exposure - 1)
		}
	}
	partial := slices.ContainsFunc(m.classes, func(c *class) bool { return m.audience(c) < units })
	return m.coverage() < minCoverage || partial && wanted > silent
}

// sizes counts each region's visible members and adds the invisible ones, who
// are taken from the silent units.
func (m *model) sizes(members [][]cell, result *Result) {
	units := float64(len(m.Units))
	counts, variances := countMembers(members, result.Units, len(result.Regions))
	reach := make([]float64, len(counts))
	silent, wanted := units, 0.0
	for _, unit := range result.Units {
		silent -= unit.Background
	}
	for i, j := range m.regions() {
		if reach[i] = units / m.classes[j].exposure; result.Local {
			reach[i] = m.audience(m.classes[j]) / m.classes[j].exposure
		}
		silent, wanted = silent-counts[i], wanted+counts[i]*(reach[i]-1)
	}
	granted, borrowed := 1.0, m.borrowed(result)
	if wanted > silent {
		granted = max(0, silent) / wanted
	}
	for i, j := range m.regions() {
		r, scale := &result.Regions[i], 1+granted*(reach[i]-1)
		r.Size = counts[i] * scale
		// The variance of the estimated weight, less the part that comes from
		// drawing this pool's units, whose own number is what we want.
		variance := max(0, scale*scale*variances[i]-r.Size) + r.Size*r.Size*m.tiltVariance(m.classes[j])
		// The square root of a count is nearer to normal; half a unit is for rounding.
		half := 1.96 * math.Sqrt(variance/(4*r.Size))
		low, high := max(0, math.Sqrt(r.Size)-half), math.Sqrt(r.Size)+half
		r.Low = max(0, r.Size-math.Hypot(r.Size-low*low, borrowed*r.Size)-0.5)
		r.High = min(units, r.Size+math.Hypot(high*high-r.Size, r.Unseen[1]*r.Size)+0.5)
	}
}

// borrowed bounds the share of a region's members that belong to a region which was
// not found, and looks the same in the concepts that they saw. Where found regions
// are doubtful, others were missed. The factor is set by simulation.
func (m *model) borrowed(result *Result) float64 {
	if result.Local {
		return 0
	}
	doubt := 0.0
	for _, r := range result.Regions {
		doubt += (1 - r.Support) / float64(len(result.Regions))
	}
	return min(5*doubt, 1) * (1 - m.coverage())
}

// audience is the number of units that saw any of a class's concepts.
func (m *model) audience(c *class) (units float64) {
	for _, v := range c.views {
		units += m.members[v.group]
	}
	return units
}

// countMembers returns each region's visible members and their sampling variance,
// from the observed information Σ_u P(j|u)², less what each rival can mimic. The
// rivals are the other regions, and the background as one.
func countMembers(members [][]cell, units []Posterior, regions int) (counts, variances []float64) {
	counts, variances = make([]float64, regions), make([]float64, regions)
	own, holders := make([]float64, regions+1), make([][]cell, regions)
	for u, row := range members {
		own[regions] += units[u].Background * units[u].Background
		for _, member := range row {
			counts[member.index] += member.ratio
			own[member.index] += member.ratio * member.ratio
			holders[member.index] = append(holders[member.index], cell{int32(u), member.ratio})
		}
	}
	cross := make([]float64, regions+1)
	for i := range counts {
		clear(cross)
		for _, holder := range holders[i] {
			cross[regions] += holder.ratio * units[holder.index].Background
			for _, rival := range members[holder.index] {
				cross[rival.index] += holder.ratio * rival.ratio
			}
		}
		information := own[i]
		for k, shared := range cross {
			if k != i {
				information -= shared * shared / (own[k] + backgroundPrior)
			}
		}
		variances[i] = counts[i] * counts[i] / max(information, own[i]/10)
	}
	return counts, variances
}
