package assemblies

import (
	"iter"
	"math"
	"slices"

	"neurovenn/internal/seq"
)

// header is what holds for all the rows of a table.
type header struct {
	concepts, order int
	names           []string
	tested          *Incidence            // of the tested sets
	stated          bool                  // the weights come from stated errors
	whole           bool                  // the sizes were whole numbers before scaling
	unit            float64               // of the stored sizes
	tolerance       float64               // differences up to this are rounding
	usualWeight     [MaxOrder + 1]float64 // by number of concepts, of a set with no stated error
}

// lattice stores a table so that the rows within a pattern, and those
// one concept above or below a row, are quick to find.
//
// The stored sets are closed under taking subsets. A small or dense table stores every set. A sparse one stores
// those listed and their subsets. The others are zero if they lie in a tested set, and otherwise unknown.
type lattice struct {
	header
	size     []float64          // by row; 0 where unknown
	weight   []float64          // by row: 1/variance, or 0 where unknown
	weighted bool               // the known rows differ in weight
	full     bool               // every set is stored
	complete [MaxOrder + 1]bool // by number of concepts: every such set has a known size

	sets  []packedSet
	level [MaxOrder + 2]rowID // the first row with so many concepts
	down  []rowID             // order to a row: the set without each of its members

	// Row r's links upwards are up[start[r]:start[r+1]]. A full lattice has stride
	// of them, indexed by concept. A sparse one names the concepts in added.
	up           []rowID
	start, added []int32
	stride       int
}

// rowID numbers a stored set. Smaller sets come first.
type rowID = int32

const (
	totalRow rowID = 0  // that of the empty set
	noRow    rowID = -1 // the result for a set that is not stored
)

// packedSet holds each member plus 1, then zeros.
type packedSet [MaxOrder]uint16

func pack(set Set) (p packedSet) {
	for i, c := range set {
		p[i] = uint16(c + 1)
	}
	return p
}

func (p packedSet) unpack() Set {
	set := make(Set, 0, MaxOrder)
	for i := 0; i < MaxOrder && p[i] > 0; i++ {
		set = append(set, int(p[i])-1)
	}
	return set
}

// depth is the number of concepts in a row.
func (l *lattice) depth(r rowID) int {
	d := l.order
	for r < l.level[d] {
		d--
	}
	return d
}

// below returns the rows of r's set without each of its members in turn.
func (l *lattice) below(r rowID) []rowID { return l.down[int(r)*l.order:][:l.depth(r)] }

// above returns the rows that add one concept to r's set, among which noRow may appear, and the concepts that they add.
func (l *lattice) above(r rowID) (rows []rowID, added []int32) {
	first, end := l.start[r], l.start[r+1]
	if l.full {
		return l.up[first:end], l.added
	}
	return l.up[first:end], l.added[first:end]
}

// with returns the row of r's set with concept c added, or noRow. The set must be below the top order.
func (l *lattice) with(r rowID, c int) rowID {
	if l.full {
		return l.up[int(r)*l.stride+c]
	}
	return l.searchAbove(r, c) // apart, so that this function is inlined
}

func (l *lattice) searchAbove(r rowID, c int) rowID {
	rows, added := l.above(r)
	if at, found := slices.BinarySearch(added, int32(c)); found {
		return rows[at]
	}
	return noRow
}

// find returns the row of a set, or noRow.
func (l *lattice) find(set Set) rowID {
	r := totalRow
	for i := 0; i < len(set) && r != noRow; i++ {
		r = l.with(r, set[i])
	}
	return r
}

// lookup returns the size of a set, stored or not, and whether it is known.
func (l *lattice) lookup(set Set) (size float64, known bool) {
	if r := l.find(set); r != noRow {
		return l.size[r], l.weight[r] > 0
	}
	return 0, l.tested.Covers(set)
}

// isZero reports whether a row is known to be zero.
func (l *lattice) isZero(r rowID) bool { return l.weight[r] > 0 && math.Abs(l.size[r]) <= l.tolerance }

func (l *lattice) hasTotal() bool { return l.complete[0] }

// completeTo returns the highest order up to which every non-empty set is known.
func (l *lattice) completeTo() (d int) {
	for d < l.order && l.complete[d+1] {
		d++
	}
	return d
}

// extensions appends r to dst, and the stored sets that add up to more of members to it.
func (l *lattice) extensions(dst []rowID, r rowID, members Set, more int) []rowID {
	dst = append(dst, r)
	for i := 0; more > 0 && i < len(members); i++ {
		if next := l.with(r, members[i]); next != noRow && more == 1 {
			dst = append(dst, next)
		} else if next != noRow {
			dst = l.extensions(dst, next, members[i+1:], more-1)
		}
	}
	return dst
}

// within returns the rows of a pattern's stored subsets, and whether those are all of its subsets.
func (l *lattice) within(pattern Set) (rows []rowID, all bool) {
	rows = l.extensions(nil, totalRow, pattern, l.order)
	return rows, float64(len(rows)) == CountSubsets(len(pattern), l.order)
}

// unstored yields the sets within a pattern that are known to be zero but are not stored.
func (l *lattice) unstored(pattern Set) iter.Seq[Set] {
	return func(yield func(Set) bool) {
		if !l.full {
			pattern.subsets(l.order)(func(set Set) bool { return l.find(set) != noRow || !l.tested.Covers(set) || yield(set) })
		}
	}
}

// sum adds up a value by row over the stored subsets of a pattern.
func (l *lattice) sum(values []float64, pattern Set) float64 {
	return l.sumAbove(values, totalRow, pattern, l.order)
}

func (l *lattice) sumAbove(values []float64, r rowID, members Set, more int) float64 {
	sum := values[r]
	for i, c := range members {
		if next := l.with(r, c); next != noRow && more == 1 {
			sum += values[next]
		} else if next != noRow {
			sum += l.sumAbove(values, next, members[i+1:], more-1)
		}
	}
	return sum
}

// cost estimates the steps in a visit to the sets within each of some patterns.
func (l *lattice) cost(patterns ...Set) int {
	stepsPerSet := 40
	if l.full {
		stepsPerSet = 2
	}
	return seq.Sum(patterns, func(p Set) int { return 20 + stepsPerSet*int(min(CountSubsets(len(p), l.order), 1<<40)) })
}

// model returns the intersections of a diagram on the known rows, and 0 on the others.
func (l *lattice) model(d Diagram) []float64 {
	sizes := make([]float64, len(l.sets))
	var rows []rowID
	for _, region := range d {
		rows = l.extensions(rows[:0], totalRow, region.Concepts, l.order)
		for _, r := range rows {
			sizes[r] += region.Size
		}
	}
	for r, weight := range l.weight {
		if weight == 0 {
			sizes[r] = 0
		}
	}
	return sizes
}

// reweighted returns l with new weights for its known rows. Sets that are not stored keep theirs.
func (l *lattice) reweighted(weight func(r int) float64) *lattice {
	other := new(*l)
	other.weight, other.weighted = make([]float64, len(l.sets)), true
	for r, known := range l.weight {
		if known > 0 {
			other.weight[r] = weight(r)
		}
	}
	return other
}

// exactFor returns the exact table of a diagram on the rows that l knows. Every set within a region must be stored.
func (l *lattice) exactFor(d Diagram) *lattice {
	exact := l.reweighted(func(int) float64 { return 1 })
	exact.size, exact.stated, exact.weighted = l.model(d), false, false
	for order := range exact.usualWeight {
		exact.usualWeight[order] = 1
	}
	return exact
}
