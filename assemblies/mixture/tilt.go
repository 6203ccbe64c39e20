package mixture

import "math"

// tilt is how much stronger a region's units are than the pool's: the share of
// strength g is the pool's times exp(slope·g).
type tilt struct{ slope, variance float64 }

func (a byStrength) tilted(slope float64) byStrength {
	if slope == 0 {
		return a
	}
	total := 0.0
	for g := range a {
		a[g] *= math.Exp(slope * float64(g))
		total += a[g]
	}
	for g := range a {
		a[g] /= total
	}
	return a
}

// moments returns the mean and variance of g, with a as its weights.
func (a *byStrength) moments() (mean, variance float64) {
	var total, squares float64
	for g, weight := range a {
		total, mean, squares = total+weight, mean+weight*float64(g), squares+weight*float64(g*g)
	}
	mean /= total
	return mean, squares/total - mean*mean
}

// visibleStrength returns the strengths of a region's visible members, unscaled.
func (m *model) visibleStrength(c *class) byStrength {
	strength := m.strength.tilted(c.tilt.slope)
	for g := range strength {
		strength[g] *= c.exposed[g]
	}
	return strength
}

// fitTilts gives each region its own strengths, since a strong assembly hides
// fewer members than a weak one. The slopes share a normal prior whose variance
// is fitted too, so they stay small where regions are alike.
func (m *model) fitTilts() {
	const (
		steps   = 6
		settled = 0.4 // the largest step, in standard errors
		// The part of the information on strengths that noisy z-scores keep.
		legible = 0.7
	)
	m.rebuild()
	m.fitWeights()
	regions, w, spread := m.regions(), m.newWorkspace(), 0.25
	for range min(steps, steps*len(regions)) {
		squares, moved := 0.1, 0.0 // the first as of one more region
		for _, j := range regions {
			c := m.classes[j]
			visible := m.visibleStrength(c)
			mean, variance := visible.moments()
			score, information := -c.tilt.slope/spread, 1/spread
			for i, cell := range w.shapedRegion(c.concepts, c.shape).cells {
				member := m.weights[j] * cell.ratio / m.mix[cell.index]
				for g, term := range &w.products[i] {
					score += m.weights[j] * term / m.mix[cell.index] * (float64(g) - mean)
				}
				information += member * variance * legible
			}
			c.tilt = tilt{c.tilt.slope + min(max(score/information, -1), 1), 1 / information}
			moved = max(moved, math.Abs(score)/math.Sqrt(information))
			squares += c.tilt.slope*c.tilt.slope + c.tilt.variance
		}
		spread = squares / float64(len(regions)+1)
		m.rebuild()
		m.fitWeights()
		if moved < settled {
			break
		}
		m.refit()
	}
}

// tiltVariance is the relative variance that doubt about its tilt gives a region's size.
func (m *model) tiltVariance(c *class) float64 {
	all, visible := m.strength.tilted(c.tilt.slope), m.visibleStrength(c)
	ofAll, _ := all.moments()
	ofVisible, _ := visible.moments()
	return (ofVisible - ofAll) * (ofVisible - ofAll) * c.tilt.variance
}
