package assemblies

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

const (
	maxAlternatives = 8       // that are reported
	maxRivals       = 1 << 17 // patterns that are listed for a proof
)

// standing is what is known about the other diagrams for a table.
type standing int

const (
	unproved standing = iota
	sole              // there is no other
	smallest          // any other has more regions
	tied              // another has no more regions
)

// examine looks for other diagrams with the same known intersections as d, or for a proof that there are none.
// It returns the smallest diagram that it finds, which may not be d, and then those that tie with it.
// The regions' columns must be linearly independent, as those of any fit are.
func examine(table *lattice, d Diagram, b *budget) (standing, []Diagram) {
	for i := 0; i < len(d) && !table.full; i++ {
		if _, stored := table.within(d[i].Concepts); !stored {
			return unproved, []Diagram{d}
		}
	}
	forced, l := peel(table.exactFor(d))
	isForced := keysOf(forced.patterns())
	settled := seq.Filter(d, func(r Region) bool { return isForced[r.Concepts.Key()] })
	if len(settled) != len(forced) { // sizes at the edge of the tolerance
		return unproved, []Diagram{d}
	}
	s, diagrams := examineOpen(l, seq.Filter(d, func(r Region) bool { return !isForced[r.Concepts.Key()] }), b)
	if s != tied && !l.hasTotal() && !l.complete[1] {
		s = unproved // a region of that concept alone would show in no row
	}
	return s, seq.Map(diagrams, func(open Diagram) Diagram { return slices.Concat(settled, open) })
}

// examineOpen tries the proofs from the cheapest up.
func examineOpen(l *lattice, d Diagram, b *budget) (standing, []Diagram) {
	if len(d) == 0 || tooFewToTrade(l, d) || independent(l, d) {
		return sole, []Diagram{d}
	}
	if len(d) > maxRegions/2 {
		return unproved, []Diagram{d}
	}
	others, complete := rivals(l, d, b.part(0.2))
	if complete {
		others, complete = usable(l, d, others, b.part(0.8))
	}
	if complete && len(others) == 0 {
		return sole, []Diagram{d}
	}
	// One exchange of regions can tie only if rows are unknown or nearly used up.
	if !complete && (l.completeTo() < l.order || 2*len(d) > l.compare(nil).live) {
		others = append(others, neighbours(l, d, others)...)
	}
	if len(others) == 0 {
		return unproved, []Diagram{d}
	}
	return enumerate(l, d, others, complete, b.part(0.3))
}

// tooFewToTrade reports whether regions are too few to be traded for others.
// Two diagrams that agree up to order k differ in at least 2^k regions each way.
func tooFewToTrade(l *lattice, d Diagram) bool { return len(d)+l.unseenRegions() < 1<<l.completeTo() }

// unseenRegions is 1 if the total is unknown, for the region with no concepts may then be there unseen.
func (l *lattice) unseenRegions() int {
	if l.hasTotal() {
		return 0
	}
	return 1
}

// independent reports whether the regions' columns are linearly independent on
// the sets of up to h concepts, for a table complete to order 2h+1. Any diagram
// for the table then diagonalises the same slices of its tensor as they do, and
// so has the same patterns: Jennrich's theorem.
func independent(l *lattice, d Diagram) bool {
	h := l.halfOrder()
	if h < 1 || float64(len(d)) > min(CountSubsets(l.concepts, h), maxRegions) {
		return false
	}
	s := solver{byOverlap: l.productsByOverlap(h)}
	for _, r := range d {
		c := s.column(r.Concepts)
		distance := s.project(c)
		if distance < 1e-7*c.length {
			return false
		}
		s.add(c, distance, 0)
	}
	return true
}

// holdsZero reports whether must, together with some of members, is a set that is known to be zero.
func holdsZero(l *lattice, members Set, must ...int) bool {
	for subset := range members.subsets(l.order - len(must)) {
		var set [MaxOrder]int
		if size, known := l.lookup(append(append(set[:0], subset...), must...)); known && size <= l.tolerance {
			return true
		}
	}
	return false
}

// rivals lists the patterns, other than those of d, that hold no set known to be zero.
// No diagram for the table can use any other. complete is false if they are too many.
func rivals(l *lattice, d Diagram, b *budget) (patterns []Set, complete bool) {
	if slices.ContainsFunc(d, func(r Region) bool { return len(r.Concepts) >= bits.Len(maxRivals) }) {
		return nil, false
	}
	used := keysOf(d.patterns())
	var extend func(members, allowed Set) bool
	extend = func(members, allowed Set) bool {
		if !used[members.Key()] && (len(members) > 0 || l.hasTotal()) {
			patterns = append(patterns, slices.Clone(members))
		}
		for i, c := range allowed {
			next := seq.Filter(allowed[i+1:], func(other int) bool { return !holdsZero(l, members, c, other) })
			b.spend(200 + 40*(len(allowed)-i)*(1+len(members)))
			if len(patterns) > maxRivals || b.spent() || !extend(append(members, c), next) {
				return false
			}
		}
		return true
	}
	if !extend(nil, seq.Where(l.concepts, func(c int) bool { return !holdsZero(l, nil, c) })) {
		return nil, false
	}
	return patterns, true
}

// neighbours lists up to 512 patterns that are one flip from a region, or the
// empty pattern, and that are neither regions nor listed already.
func neighbours(l *lattice, d Diagram, listed []Set) (patterns []Set) {
	seen := keysOf(append(d.patterns(), listed...))
	add := func(p Set) {
		if !seen[p.Key()] && (len(p) > 0 || l.hasTotal()) {
			seen[p.Key()], patterns = true, append(patterns, p)
		}
	}
	add(nil)
	for _, p := range d.patterns() {
		for c := 0; c < l.concepts && len(patterns) < 512; c++ {
			if p.Has(c) || !holdsZero(l, p, c) {
				add(p.Flip(c))
			}
		}
	}
	return patterns
}

// usable narrows rivals down to those that a diagram for the table may use: none,
// if d is the only diagram. It also reports whether the list is complete.
func usable(l *lattice, d Diagram, rivals []Set, b *budget) (found []Set, complete bool) {
	const few = 128 // so many are quicker to search than to narrow down
	for {
		trade, separated := separate(l, append(d.patterns(), found...), rivals, b)
		switch {
		case separated:
			return found, true
		case len(rivals) <= few:
			return append(found, rivals...), true
		case len(trade) == 0:
			return found, false
		}
		found = append(found, trade...)
		rivals = slices.DeleteFunc(rivals, func(p Set) bool { return slices.ContainsFunc(trade, p.equal) })
	}
}

// separate seeks a dual certificate: a weighting q of the known rows that sums to zero within
// each kept pattern and to more within each rival. If the table is made of the kept
// patterns, it fixes Σ size·q at zero, and so no rival can have any size.
// If there is no q, it returns rivals that can be traded for kept patterns.
//
// q is the shortest vector from the span of the kept columns to the convex hull
// of the rivals'. One more row, 1 for a rival and 0 otherwise, with a target of
// 1, makes that a problem of non-negative least squares.
func separate(l *lattice, kept, rivals []Set, b *budget) (trade []Set, separated bool) {
	s := newSolver(l, b)
	for _, p := range kept {
		s.place(Region{Concepts: p})
		s.charge()
	}
	s.free = len(s.patterns)
	for progress := true; progress && !b.spent(); {
		mix := diagramOf(s.patterns, s.sizes)
		gap := 1 - mix[s.free:].total() // what the extra row lacks, and about |q|²
		if gap < 1e-7 {
			return seq.Filter(mix[s.free:], func(r Region) bool { return r.Size > 1e-5 }).patterns(), false
		}
		q := l.model(mix)
		b.spend(4*len(l.sets) + l.cost(rivals...))
		low := lowest(rivals, inParallel(b, len(rivals), 1024, func(i int) float64 { return l.sum(q, rivals[i]) }), gap/4)
		if len(low) == 0 {
			return nil, !slices.ContainsFunc(kept, func(p Set) bool { return math.Abs(l.sum(q, p)) > 1e-4*gap })
		}
		progress = false
		for _, p := range low[:min(len(low), 256+2*len(s.patterns))] {
			if len(s.patterns) >= maxRegions || b.spent() {
				return nil, false
			}
			c := column{pattern: p, bits: p.Bits()}
			c.products = s.products(p, c.bits, s.bits...)
			floats.AddConst(1, c.products[s.free:])
			if slope := 1 - simd.Dot(c.products, s.sizes); slope > max(gap/8, 1e-9) {
				c.length = s.products(p, c.bits, c.bits)[0] + 1
				progress = s.offer(c, slope, 0) || progress
			}
			s.charge()
		}
	}
	return nil, false
}
