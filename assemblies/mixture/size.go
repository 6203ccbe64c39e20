package mixture

import (
	"math"
	"slices"
)

// sizes counts each region's visible members and adds the invisible ones, who
// are taken from the silent units. It reports whether there are too few of those
// to extend the regions to units that never saw them.
func (m *model) sizes(sensitivity float64) (regions []Region, local bool) {
	units, counts := float64(len(m.Units)), m.expect()
	silent, wanted := units, 0.0
	for j, n := range counts {
		silent -= n
		if m.classes[j].isRegion() {
			wanted += n * (units/m.classes[j].exposure - 1)
		}
	}
	local = wanted > silent && slices.ContainsFunc(m.classes, func(c *class) bool { return m.audience(c) < units })
	reach := func(c *class) float64 {
		if local {
			return m.audience(c) / c.exposure
		}
		return units / c.exposure
	}
	wanted = 0
	for _, j := range m.regions() {
		wanted += counts[j] * (reach(m.classes[j]) - 1)
	}
	granted := 1.0
	if wanted > silent {
		granted = max(0, silent) / wanted
	}
	for _, j := range m.regions() {
		scale := 1 + granted*(reach(m.classes[j])-1)
		size := counts[j] * scale
		// The variance of the estimated weight, less the part that comes from
		// drawing this pool's units, whose own number is what we want.
		variance := max(0, scale*scale*m.countVariance(j, counts)-size)
		// Where many responses are missed, so is the number too weak to see at all.
		unseen := 0.13 * (1 - sensitivity) * size
		variance += unseen * unseen
		// The square root of a count is nearer to normal; half a unit is for rounding.
		half := 1.96 * math.Sqrt(variance/(4*size))
		low, high := max(0, math.Sqrt(size)-half), math.Sqrt(size)+half
		regions = append(regions, Region{
			Concepts: m.classes[j].concepts,
			Size:     size,
			Share:    size / (reach(m.classes[j]) * m.classes[j].exposure),
			Low:      max(0, low*low-0.5),
			High:     min(units, high*high+0.5),
		})
	}
	return regions, local
}

// audience is the number of units that saw any of a class's concepts.
func (m *model) audience(c *class) (units float64) {
	for _, v := range c.views {
		units += m.members[v.group]
	}
	return units
}

// countVariance is the sampling variance of a class's visible members, from the
// observed information Σ_u P(j|u)², less what each rival class can mimic.
func (m *model) countVariance(j int, counts []float64) float64 {
	cross, own := make([]float64, len(m.classes)), make([]float64, len(m.classes))
	for _, entry := range m.classes[j].cells {
		u := entry.index
		member := m.weights[j] * entry.ratio / m.mix[u]
		for _, cell := range m.rows[u] {
			rival := m.weights[cell.index] * cell.ratio / m.mix[u]
			cross[cell.index] += member * rival
			own[cell.index] += rival * (1 - rival)
		}
	}
	information := cross[j]
	for k, shared := range cross {
		if k != j && shared > 0 {
			information -= shared * shared / (counts[k] - own[k] + backgroundPrior)
		}
	}
	return counts[j] * counts[j] / max(information, cross[j]/10)
}
