package assemblies

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"neurovenn/internal/seq"
)

// Set is a set of concepts, in ascending order.
type Set []int

// All returns the concepts 0..n-1.
func All(n int) Set { return seq.Make(n, func(c int) int { return c }) }

// Key returns a map key that is equal only for equal sets.
func (s Set) Key() string {
	key := make([]byte, 0, 64)
	for _, c := range s {
		key = binary.AppendUvarint(key, uint64(c))
	}
	return string(key)
}

// keysOf returns a map that is true for the key of each set.
func keysOf(sets []Set) map[string]bool { return seq.Set(sets, Set.Key) }

// Bits returns s with one bit for each concept, in which overlaps are quick to count.
func (s Set) Bits() *bitset.BitSet {
	bits := new(bitset.BitSet)
	for _, c := range slices.Backward(s) { // the highest first, so that it grows once
		bits.Set(uint(c))
	}
	return bits
}

// SetOf is the inverse of Bits.
func SetOf(bits *bitset.BitSet) Set {
	s := make(Set, 0, bits.Count())
	for c := range bits.EachSet() {
		s = append(s, int(c))
	}
	return s
}

// Has reports whether concept c is in s.
func (s Set) Has(c int) bool {
	if uint(c) < uint(len(s)) && s[c] == c { // as in the set of all concepts
		return true
	}
	_, found := slices.BinarySearch(s, c)
	return found
}

// Contains reports whether every concept of other is in s.
func (s Set) Contains(other Set) bool {
	return !slices.ContainsFunc(other, func(c int) bool { return !s.Has(c) })
}

func (s Set) equal(other Set) bool { return slices.Equal(s, other) }

// Valid reports whether s is in ascending order, with each concept from 0 to concepts-1.
func (s Set) Valid(concepts int) bool {
	for i, c := range s {
		if c < 0 || c >= concepts || i > 0 && c <= s[i-1] {
			return false
		}
	}
	return true
}

// Flip returns a copy of s with concept c added, or taken out if s has it.
func (s Set) Flip(c int) Set { return slices.Clone(s).toggle(c) }

// toggle is Flip in place.
func (s Set) toggle(c int) Set {
	at, found := slices.BinarySearch(s, c)
	if found {
		return slices.Delete(s, at, at+1)
	}
	return slices.Insert(s, at, c)
}

// Union returns the concepts in either set.
func (s Set) Union(other Set) Set {
	union := slices.Concat(s, other)
	slices.Sort(union)
	return slices.Compact(union)
}

// Common returns the concepts in both sets.
func (s Set) Common(other Set) Set { return seq.Filter(s, other.Has) }

// Minus returns the concepts of s that are not in other.
func (s Set) Minus(other Set) Set { return slices.DeleteFunc(slices.Clone(s), other.Has) }

// Compare orders sets by their number of concepts, then by the concepts.
func (s Set) Compare(other Set) int {
	return cmp.Or(cmp.Compare(len(s), len(other)), slices.Compare(s, other))
}

// Names returns the names of the set's concepts, given those of all concepts.
func (s Set) Names(all []string) []string { return seq.Pick(all, s) }

// subsets yields those of at most k concepts in lexicographic order, the empty one first. Each overwrites the last.
func (s Set) subsets(k int) iter.Seq[Set] {
	return func(yield func(Set) bool) { make(Set, 0, k).extend(s, yield) }
}

// extend yields s and then, as far as its capacity goes, s with each subset of rest.
func (s Set) extend(rest Set, yield func(Set) bool) bool {
	more := yield(s)
	for i := 0; more && i < len(rest) && len(s) < cap(s); i++ {
		more = append(s, rest[i]).extend(rest[i+1:], yield)
	}
	return more
}

// choose returns the binomial coefficient C(n, k).
func choose(n, k int) float64 {
	ways := 1.0
	for i := range k {
		ways = ways * float64(max(n-i, 0)) / float64(i+1)
	}
	return ways
}

// CountSubsets returns how many sets of at most k concepts can be drawn from n: the rows of a whole table of order k.
func CountSubsets(n, k int) (count float64) {
	for d := range k + 1 {
		count += choose(n, d)
	}
	return count
}

// Jaccard returns the proportion of the concepts in either of two lists that are in both.
func Jaccard[T comparable](a, b []T) float64 {
	both := seq.Count(a, func(concept T) bool { return slices.Contains(b, concept) })
	return float64(both) / float64(max(len(a)+len(b)-both, 1))
}

// Partition is a union-find, which All starts. A part's root is its lowest number.
type Partition []int

// Find returns the root of a number's part.
func (p Partition) Find(i int) int {
	for p[i] != i {
		p[i], i = p[p[i]], p[i]
	}
	return i
}

// Join makes one part of those of some numbers.
func (p Partition) Join(i int, others ...int) {
	for _, other := range others {
		a, b := p.Find(i), p.Find(other)
		p[max(a, b)] = min(a, b)
	}
}
