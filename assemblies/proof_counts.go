package assemblies

import (
	"math"
	"math/bits"
	"slices"
)

// peel returns regions that every diagram for an exact table must have, and the
// table that is left without them.
//
// If each concept is in all or none of the units of an intersection, those units
// share one pattern, and are a region. Taking it out often exposes more, so a
// sparse diagram comes apart whole, in time linear in its rows. A table that
// contradicts itself on the way is returned as it came.
func peel(l *lattice) (forced Diagram, rest *lattice) {
	rest = new(*l)
	rest.size = slices.Clone(l.size)
	top := l.level[l.order]
	var queue []rowID
	queued := make([]bool, top)
	push := func(r rowID) {
		if r < top && !queued[r] && rest.size[r] > l.tolerance {
			queue, queued[r] = append(queue, r), true
		}
	}
	for r := top - 1; r >= 0; r-- {
		push(r)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		queued[queue[0]] = false
		region, pure := rest.asRegion(queue[0])
		if !pure {
			continue
		}
		rows, stored := l.within(region.Concepts)
		for _, r := range rows {
			if l.weight[r] > 0 {
				rest.size[r] -= region.Size
			}
			if !stored || rest.size[r] < -l.tolerance {
				return nil, l
			}
			if rest.size[r] <= l.tolerance {
				rest.size[r] = 0
			}
			push(r)
		}
		forced = append(forced, region)
	}
	return forced, rest
}

// asRegion returns the units of a row as a region, if the rows above it show that they all have the same pattern.
func (l *lattice) asRegion(row rowID) (region Region, pure bool) {
	// A set that is not stored is known to be zero only if its level is complete.
	if l.size[row] <= l.tolerance || !l.full && !l.complete[l.depth(row)+1] {
		return region, false
	}
	var others Set
	above, added := l.above(row)
	for i, r := range above {
		switch {
		case r == noRow || l.isZero(r):
		case l.weight[r] > 0 && math.Abs(l.size[r]-l.size[row]) <= l.tolerance:
			others = append(others, int(added[i]))
		case l.weight[r] > 0 || !slices.ContainsFunc(l.below(r), l.isZero):
			return region, false
		}
	}
	return Region{others.Union(l.sets[row].unpack()), l.size[row]}, true
}

// violation is a count that a table makes negative: by inclusion and exclusion,
// that of the units in all of some assemblies and in none of some others.
type violation struct {
	in, out Set
	count   float64
	z       float64 // −count over its standard deviation, were the weights 1/variance
}

// worstViolation returns the most significant violation among the stored rows, or one with a z of 0.
// A simpler one, with fewer concepts in out, is preferred unless far weaker.
func worstViolation(l *lattice) (worst violation) {
	var rows [1 << MaxOrder]rowID // by mask of the concepts left out
	var count, variance [1 << MaxOrder]float64
	for r := range rowID(len(l.sets)) {
		// A row of zero leaves the counts of the rows below it nearly unchanged,
		// and most rows of a sparse table are zero.
		if l.weight[r] == 0 || l.size[r] == 0 && l.depth(r) > 2 && l.concepts > 32 {
			continue
		}
		masks := 1 << l.depth(r)
		for out := range masks {
			if rows[out] = r; out > 0 {
				rows[out] = l.below(rows[out&(out-1)])[bits.TrailingZeros(uint(out))]
			}
			count[out], variance[out] = l.size[rows[out]], 1/l.weight[rows[out]]
		}
		for bit := 1; bit < masks; bit *= 2 {
			for out := bit; out < masks; out = (out + 1) | bit {
				count[out] -= count[out^bit]
				variance[out] += variance[out^bit]
			}
		}
		for out, c := range count[:masks] {
			if c >= -float64(masks)*l.tolerance {
				continue
			}
			if z := -c / math.Sqrt(variance[out]); z/float64(1+bits.OnesCount(uint(out))) > worst.z/float64(1+len(worst.out)) {
				in := l.sets[rows[out]].unpack()
				worst = violation{in, l.sets[r].unpack().Minus(in), c, z}
			}
		}
	}
	return worst
}
