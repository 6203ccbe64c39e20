package proof

import (
	"math/bits"
	"slices"

	"neurovenn/assemblies/internal/lattice"
	"neurovenn/assemblies/internal/work"
)

// maxCandidates bounds the patterns that are listed for a proof.
const maxCandidates = 1 << 17

// holdsZero reports whether must, together with some of members, is a set that
// is known to be zero.
func holdsZero(l *lattice.Lattice, members, must []int) bool {
	zero := false
	set := make([]int, 0, lattice.MaxOrder)
	lattice.EachSubset(members, l.Order-len(must), func(subset []int) bool {
		if !zero {
			set = append(append(set[:0], subset...), must...)
			size, weight := l.Lookup(set)
			zero = weight > 0 && size <= l.Tolerance
		}
		return !zero
	})
	return zero
}

// rivals lists the patterns, other than those of regions, that hold no set known
// to be zero. No diagram for the table can use any other. complete is false if
// they are too many.
func rivals(l *lattice.Lattice, regions []lattice.Region, budget *work.Budget) (patterns []lattice.Pattern, complete bool) {
	used := map[string]bool{}
	for _, r := range regions {
		if used[lattice.Key(r.Members)] = true; len(r.Members) >= bits.Len(maxCandidates) {
			return nil, false
		}
	}
	var extend func(members, allowed []int) bool
	extend = func(members, allowed []int) bool {
		if !used[lattice.Key(members)] && (len(members) > 0 || l.HasTotal()) {
			patterns = append(patterns, lattice.NewPattern(slices.Clone(members)))
		}
		for i, c := range allowed {
			next := slices.DeleteFunc(slices.Clone(allowed[i+1:]), func(other int) bool {
				return holdsZero(l, members, []int{c, other})
			})
			budget.Spend(200 + 40*(len(allowed)-i)*(1+len(members)))
			if len(patterns) > maxCandidates || budget.Spent() || !extend(append(members, c), next) {
				return false
			}
		}
		return true
	}
	alive := slices.DeleteFunc(lattice.Range(l.Concepts), func(c int) bool { return holdsZero(l, nil, []int{c}) })
	if !extend(nil, alive) {
		return nil, false
	}
	return patterns, true
}

// neighbours lists up to limit patterns that are one flip from a region, or the
// empty pattern, and that are neither regions nor listed already.
func neighbours(l *lattice.Lattice, regions []lattice.Region, listed []lattice.Pattern, limit int) []lattice.Pattern {
	seen := map[string]bool{"": !l.HasTotal()}
	for _, p := range append(lattice.Patterns(regions), listed...) {
		seen[lattice.Key(p.Members)] = true
	}
	var patterns []lattice.Pattern
	add := func(p lattice.Pattern) {
		if key := lattice.Key(p.Members); !seen[key] {
			seen[key], patterns = true, append(patterns, p)
		}
	}
	add(lattice.Pattern{})
	for _, r := range regions {
		for c := range l.Concepts {
			if len(patterns) >= limit {
				return patterns
			}
			if r.Has(c) || !holdsZero(l, r.Members, []int{c}) {
				add(r.Flip(c))
			}
		}
	}
	return patterns
}
