package assemblies

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"neurovenn/internal/seq"
)

// Incidence finds which of some weighted sets contain a given one.
type Incidence struct {
	holders [][]uint64 // by concept, a bit for each set that has it
	sets    []Set
	weights []float64
}

// NewIncidence indexes sets of the concepts 0..concepts-1. Only Weight needs the weights.
func NewIncidence(concepts int, sets []Set, weights []float64) *Incidence {
	holders := seq.Make(concepts, func(int) []uint64 { return make([]uint64, (len(sets)+63)/64) })
	for i, set := range sets {
		for _, c := range set {
			holders[c][i/64] |= 1 << (i % 64)
		}
	}
	return &Incidence{holders, sets, weights}
}

// Word returns a bit for each of the 64 sets from 64·at on that contains subset.
func (x *Incidence) Word(subset Set, at int) uint64 {
	word := ^uint64(0) >> max(0, 64*(at+1)-len(x.sets))
	for _, c := range subset {
		word &= x.holders[c][at]
	}
	return word
}

// Containing yields the indices of the sets that contain subset.
func (x *Incidence) Containing(subset Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; 64*at < len(x.sets); at++ {
			for word := x.Word(subset, at); word != 0; word &= word - 1 {
				if !yield(64*at + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Covers reports whether subset has concepts, and lies within one of the sets.
func (x *Incidence) Covers(subset Set) bool {
	for range x.Containing(subset) {
		return len(subset) > 0
	}
	return false
}

// Weight sums the weights of the sets that contain subset.
func (x *Incidence) Weight(subset Set) (sum float64) {
	for i := range x.Containing(subset) {
		sum += x.weights[i]
	}
	return sum
}

// Maximal returns, sorted, those of the distinct sets that lie within no other.
func (x *Incidence) Maximal() []Set {
	sets := seq.Filter(x.sets, func(set Set) bool { return len(set) > 0 && len(slices.Collect(x.Containing(set))) == 1 })
	slices.SortFunc(sets, slices.Compare)
	return sets
}

// PartnersAbove returns the higher concepts that share a set with c.
func (x *Incidence) PartnersAbove(c int) Set {
	var partners bitset.BitSet
	for i := range x.Containing(Set{c}) {
		at, _ := slices.BinarySearch(x.sets[i], c)
		for _, other := range x.sets[i][at+1:] {
			partners.Set(uint(other))
		}
	}
	return SetOf(&partners)
}
