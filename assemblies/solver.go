package assemblies

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// solver solves non-negative least squares, min |y − A·w|² over w ≥ 0, for patterns that are
// offered one at a time. A pattern's column in A marks the rows within it, and w are the regions' sizes.
//
// It is Lawson and Hanson's active-set method on the normal equations. Sizes
// and factor carry over from one offer to the next, and every move is a
// correction to the sizes, so that rounding errors can be refined away.
type solver struct {
	table     *lattice
	budget    *budget
	byOverlap []float64 // the product of two columns, as far as it depends only on their patterns' overlap

	patterns []Set
	bits     []*bitset.BitSet
	sizes    []float64
	free     int // so many of the first may be negative
	// factor[i] is R[i, i:], where AᵀA = RᵀR. gonum's Cholesky factor cannot drop a column.
	factor [][]float64
	passes int // over the factor, since the last charge
}

func newSolver(l *lattice, b *budget) *solver {
	s := &solver{table: l, budget: b, byOverlap: []float64{l.weight[totalRow]}}
	if !l.weighted && l.completeTo() == l.order {
		s.byOverlap = l.productsByOverlap(l.order)
	}
	return s
}

// productsByOverlap returns the product of two columns for each overlap, if all the rows up to an order weigh 1.
func (l *lattice) productsByOverlap(order int) []float64 {
	return seq.Make(l.concepts+1, func(overlap int) float64 { return l.weight[totalRow] + CountSubsets(overlap, order) - 1 })
}

// column is a pattern on offer.
type column struct {
	pattern  Set
	bits     *bitset.BitSet
	products []float64 // with the columns in use
	length   float64   // its product with itself
}

func (s *solver) column(pattern Set) column {
	bits := pattern.Bits()
	return column{pattern, bits, s.products(pattern, bits, s.bits...), s.products(pattern, bits, bits)[0]}
}

// products returns those of a pattern's column with others: the sum of the weights of the sets within both.
func (s *solver) products(pattern Set, bits *bitset.BitSet, others ...*bitset.BitSet) []float64 {
	products, l, steps := make([]float64, len(others)), s.table, 0
	var shared Set
	for i, other := range others {
		steps += 4 + min(len(bits.Words()), len(other.Words()))
		if overlap := int(bits.IntersectionCardinality(other)); overlap < len(s.byOverlap) {
			products[i] = s.byOverlap[overlap]
			continue
		}
		shared = slices.DeleteFunc(append(shared[:0], pattern...), func(c int) bool { return !other.Test(uint(c)) })
		products[i], steps = l.sum(l.weight, shared), steps+l.cost(shared)
		for set := range l.unstored(shared) {
			products[i] += l.usualWeight[len(set)]
		}
	}
	s.budget.spend(steps)
	return products
}

// project overwrites a column's products with R⁻ᵀ times them. It returns the column's squared
// distance from the span of those in use: exactly 0 if only rounding keeps it outside.
func (s *solver) project(c column) float64 {
	s.passes++
	s.forward(c.products)
	if distance := c.length - simd.Dot(c.products, c.products); distance > 1e-11*c.length {
		return distance
	}
	return 0
}

// add takes in a projected column.
func (s *solver) add(c column, distance, size float64) {
	for i, v := range c.products {
		s.factor[i] = append(s.factor[i], v)
	}
	s.factor = append(s.factor, []float64{math.Sqrt(distance)})
	s.patterns, s.bits, s.sizes = append(s.patterns, c.pattern), append(s.bits, c.bits), append(s.sizes, size)
}

// place adds a region, unless it depends on the others. The sizes are not least squares again until descend.
func (s *solver) place(r Region) {
	c := s.column(r.Concepts)
	if distance := s.project(c); distance > 0 {
		s.add(c, distance, r.Size)
	}
}

// offer adds a column, given its positive product with the residual, if
// that lowers the sum of squares by more than minGain.
func (s *solver) offer(c column, slope, minGain float64) bool {
	distance := s.project(c)
	if distance == 0 || slope*slope <= minGain*distance {
		return false
	}
	s.add(c, distance, 0)
	s.descend(append(make([]float64, len(c.products), len(s.sizes)), slope))
	return true
}

// descend moves to the least-squares sizes, and removes each region whose
// size reaches zero on the way. slopes is Aᵀ·residual, and is overwritten.
func (s *solver) descend(slopes []float64) {
	for {
		step := slices.Clone(slopes)
		s.forward(step)
		s.back(step)
		s.passes++
		reach, blocker := 1.0, -1
		for i := s.free; i < len(step); i++ {
			if step[i] < 0 && s.sizes[i] <= -reach*step[i] {
				reach, blocker = max(s.sizes[i], 0)/-step[i], i
			}
		}
		simd.Axpy(s.sizes, reach, step)
		if blocker < 0 {
			return
		}
		slopes = slices.Delete(slopes, blocker, blocker+1)
		floats.Scale(1-reach, slopes)
		s.remove(blocker)
	}
}

// drop removes region k and refits the others.
func (s *solver) drop(k int) {
	slopes := s.products(s.patterns[k], s.bits[k], s.bits...)
	floats.Scale(s.sizes[k], slopes)
	s.remove(k)
	s.descend(slices.Delete(slopes, k, k+1))
}

// remove takes out column k, and restores the factor's triangle by Givens rotations.
func (s *solver) remove(k int) {
	removed := s.factor[k][1:]
	s.factor, s.sizes = slices.Delete(s.factor, k, k+1), slices.Delete(s.sizes, k, k+1)
	s.patterns, s.bits = slices.Delete(s.patterns, k, k+1), slices.Delete(s.bits, k, k+1)
	for i, row := range s.factor[:k] {
		s.factor[i] = slices.Delete(row, k-i, k-i+1)
	}
	for i, row := range s.factor[k:] {
		if h := math.Hypot(row[0], removed[i]); removed[i] != 0 {
			cos, sin := row[0]/h, removed[i]/h
			for j, y := range removed[i:] {
				row[j], removed[i+j] = math.FMA(sin, y, cos*row[j]), math.FMA(-sin, row[j], cos*y)
			}
		}
	}
	s.passes += 2
}

// loss returns how far the sum of squares would rise without region k, were the other sizes free
// to go negative: w(k)² / |R⁻ᵀ·e(k)|². It changes nothing, so calls may run side by side.
func (s *solver) loss(k int) float64 {
	v := make([]float64, len(s.factor))
	v[k] = 1
	s.forward(v)
	return s.sizes[k] * s.sizes[k] / seq.Sum(v[k:], func(x float64) float64 { return x * x })
}

// forward overwrites v with R⁻ᵀ·v.
func (s *solver) forward(v []float64) {
	for i, row := range s.factor {
		if v[i] != 0 {
			v[i] /= row[0]
			simd.Axpy(v[i+1:], -v[i], row[1:])
		}
	}
}

// back overwrites v with R⁻¹·v.
func (s *solver) back(v []float64) {
	for i, row := range slices.Backward(s.factor) {
		v[i] = (v[i] - simd.Dot(row[1:], v[i+1:])) / row[0]
	}
}

// passSteps is the work in one pass over the factor.
func (s *solver) passSteps() int { return len(s.factor) * (10 + len(s.factor)/8) }

// charge spends the passes that were made since it was last called.
func (s *solver) charge() {
	s.budget.spend(s.passes * s.passSteps())
	s.passes = 0
}
