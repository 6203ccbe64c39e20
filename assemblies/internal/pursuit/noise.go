package pursuit

import (
	"math"
	"slices"

	"neurovenn/assemblies/internal/lattice"
)

// leftover is what a diagram leaves unexplained.
type leftover struct {
	lattice *lattice.Lattice
	lattice.Misfit
	regions int
}

// freedom is the number of rows left over to measure the noise by.
func (m leftover) freedom() float64 { return float64(max(m.Live-m.regions, 1)) }

// variance estimates that of the weighted noise.
func (m leftover) variance() float64 { return m.Squares / m.freedom() }

// measuresNoise reports whether enough rows are left over to estimate the noise.
// Whole numbers are most likely counts, and it takes more to show that they are not.
func (m leftover) measuresNoise() bool {
	needed := 8
	if m.lattice.Whole {
		needed = 100
	}
	return m.Live-m.regions >= max(needed, m.regions)
}

// correlation compares the residual with independent noise, for which it is at
// most about 1. A missing region would raise a row together with those one
// concept above it, so their sum would vary more than its terms do.
func (m leftover) correlation() (ratio, allowed float64) {
	l := m.lattice
	_, end := l.Level(l.Order - 1)
	var ofSums, ofTerms, groups float64
	for r := range end {
		sum := m.ByRow[r] * math.Sqrt(l.Weight[r])
		squares := sum * sum
		above, _, _ := l.Above(r)
		for _, a := range above {
			if a != lattice.None && m.ByRow[a] != 0 {
				z := m.ByRow[a] * math.Sqrt(l.Weight[a])
				sum, squares = sum+z, squares+z*z
			}
		}
		if squares > 0 {
			ofSums, ofTerms, groups = ofSums+sum*sum, ofTerms+squares, groups+1
		}
	}
	return ofSums / ofTerms, 1.1 + 3*math.Sqrt(2/max(groups, 1))
}

// white reports whether the residual looks like independent noise.
func (m leftover) white() bool {
	ratio, allowed := m.correlation()
	return m.measuresNoise() && ratio <= allowed
}

// spread estimates the standard deviation of the weighted noise. In a small
// table one wrong row would inflate that enough to hide itself, so the median
// residual bounds it.
func (m leftover) spread() float64 {
	spread := math.Sqrt(m.variance())
	if m.lattice.Rows() > smallTable {
		return spread
	}
	var sizes []float64
	for r, residual := range m.ByRow {
		if residual != 0 {
			sizes = append(sizes, math.Abs(residual)*math.Sqrt(m.lattice.Weight[r]))
		}
	}
	if slices.Sort(sizes); len(sizes) == 0 {
		return spread
	}
	const medianOfNormal = 0.6745
	return min(spread, sizes[len(sizes)/2]/medianOfNormal*math.Sqrt(float64(m.Live)/m.freedom()))
}

// withinNoise reports whether noise accounts for the residual: for its size, if
// errors are stated, and otherwise for its shape.
func (m leftover) withinNoise() bool {
	outlier := 2.5 + math.Sqrt(2*math.Log(float64(m.Live+1)))
	if m.lattice.Stated {
		const doubt = 1.25 // stated errors are estimates themselves
		return m.variance() <= doubt*doubt*(1+4*math.Sqrt(2/m.freedom())) && m.WorstZ <= doubt*outlier
	}
	const writtenDigits = 1e-6 // float32, or six digits of text, of sizes scaled to about 1
	return !m.lattice.Whole && m.Largest <= writtenDigits || m.white() && m.WorstZ <= outlier*m.spread()
}
