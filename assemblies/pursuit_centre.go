package assemblies

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// centring measures a residual in the basis φ_S(x) = Π (x_j − p_j)/√(p_j(1−p_j)),
// over j in S, where p_j is the proportion of regions that hold concept j. Two large
// regions have many rows in common, but in this basis they are nearly orthogonal.
type centring struct {
	table       *lattice
	density     []float64 // p, by concept
	meanDensity float64
	edges       [][]edge  // by concept
	scale       []float64 // by row: Π 1/(p_j(1−p_j)), or 0 for an unknown row of the top order
	unknown     []rowID   // the unknown rows of lower orders
}

// edge joins a set to the same set with one more concept.
type edge struct{ without, with rowID }

// densities estimates p_j as Σ|i∩j| / Σ|i| over the other concepts i, which needs
// no total and is not diluted by the units that respond to nothing.
func densities(l *lattice) (density []float64, mean float64) {
	density = make([]float64, l.concepts)
	for j := range density {
		var pairs, singles float64
		for i := range l.concepts {
			single := l.with(totalRow, i)
			if pair := l.with(single, j); pair != noRow && l.weight[pair] > 0 && l.weight[single] > 0 {
				pairs, singles = pairs+l.size[pair], singles+l.size[single]
			}
		}
		if density[j] = 0.5; singles > 0 {
			density[j] = min(max(pairs/singles, 0.03), 0.97)
		}
		mean += density[j]
	}
	return density, mean / float64(l.concepts)
}

func newCentring(l *lattice) *centring {
	c := &centring{table: l, edges: make([][]edge, l.concepts), scale: slices.Repeat([]float64{1}, len(l.sets))}
	c.density, c.meanDensity = densities(l)
	for r := range rowID(len(l.sets)) {
		for i, j := range l.sets[r].unpack() {
			c.edges[j] = append(c.edges[j], edge{l.below(r)[i], r})
			c.scale[r] /= c.density[j] * (1 - c.density[j])
		}
		if l.weight[r] == 0 && l.depth(r) == l.order {
			c.scale[r] = 0
		} else if l.weight[r] == 0 {
			c.unknown = append(c.unknown, r)
		}
	}
	return c
}

// apply overwrites v with CᵀC·v, where C takes rows to the centred basis. The
// result sums, over the sets within a pattern, to the pattern's product with v.
func (c *centring) apply(v []float64) {
	for j, p := range c.density {
		for _, e := range c.edges[j] {
			v[e.with] -= p * v[e.without]
		}
	}
	floats.Mul(v, c.scale)
	for j, p := range c.density {
		for _, e := range c.edges[j] {
			v[e.without] -= p * v[e.with]
		}
	}
}

// slopes is apply for a residual, after giving the unknown rows of lower order
// the values that make it shortest, by conjugate gradients. That leaves them out
// of the fit. It also returns the squared length, and the passes that it made.
func (c *centring) slopes(residual []float64) (slopes []float64, squares float64, passes int) {
	slopes = slices.Clone(residual)
	c.apply(slopes)
	squares = simd.Dot(residual, slopes)
	if len(c.unknown) == 0 {
		return slopes, squares, 1
	}
	dot := func(u, v []float64) float64 { return seq.Sum(c.unknown, func(r rowID) float64 { return u[r] * v[r] }) }
	direction, image := make([]float64, len(slopes)), make([]float64, len(slopes))
	first := dot(slopes, slopes)
	steepness, previous := first, first
	for passes = 1; passes < 100 && steepness > 1e-10*first; passes++ {
		for _, r := range c.unknown {
			direction[r] = slopes[r] + steepness/previous*direction[r]
		}
		copy(image, direction)
		c.apply(image)
		curvature := dot(direction, image)
		if curvature <= 0 {
			break
		}
		simd.Axpy(slopes, -steepness/curvature, image)
		squares -= steepness * steepness / curvature
		steepness, previous = dot(slopes, slopes), steepness
	}
	return slopes, max(squares, 0), passes
}

// squaredNorm is that of a pattern of so many members, were all densities alike.
func (c *centring) squaredNorm(members int) float64 {
	p, squared, in := c.meanDensity, 0.0, 1.0
	for a := range c.table.order + 1 {
		out := 1.0
		for b := range c.table.order + 1 - a {
			squared += choose(members, a) * in * choose(c.table.concepts-members, b) * out
			out *= p / (1 - p)
		}
		in *= (1 - p) / p
	}
	return squared
}
