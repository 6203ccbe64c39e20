package pool

import (
	"iter"
	"math/bits"
	"slices"

	"neurovenn/assemblies"
)

// Incidence finds which of some weighted sets contain a given one.
type Incidence struct {
	sets    []assemblies.Set
	weights []float64
	holders [][]uint64 // by concept, a bit for each set; nil if none has it
}

// NewIncidence indexes sets of the concepts 0..concepts-1.
func NewIncidence(concepts int, sets []assemblies.Set, weights []float64) *Incidence {
	x := &Incidence{sets, weights, make([][]uint64, concepts)}
	for i, set := range sets {
		for _, c := range set {
			if x.holders[c] == nil {
				x.holders[c] = make([]uint64, (len(sets)+63)/64)
			}
			x.holders[c][i/64] |= 1 << (i % 64)
		}
	}
	return x
}

// Holders returns a bit for each set that has a concept, or nil if none has.
func (x *Incidence) Holders(concept int) []uint64 { return x.holders[concept] }

// Word returns a bit for each of the 64 sets from 64·at on that contains subset.
func (x *Incidence) Word(subset assemblies.Set, at int) uint64 {
	word := ^uint64(0) >> max(0, 64*(at+1)-len(x.sets))
	for _, c := range subset {
		if x.holders[c] == nil {
			return 0
		}
		word &= x.holders[c][at]
	}
	return word
}

// Containing yields the indices of the sets that contain subset.
func (x *Incidence) Containing(subset assemblies.Set) iter.Seq[int] {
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

// Weight sums the weights of the sets that contain subset.
func (x *Incidence) Weight(subset assemblies.Set) (sum float64) {
	for i := range x.Containing(subset) {
		sum += x.weights[i]
	}
	return sum
}

// Maximal returns, sorted, those of the distinct sets that lie within no other.
func (x *Incidence) Maximal() (sets []assemblies.Set) {
	for _, set := range x.sets {
		if len(set) > 0 && len(slices.Collect(x.Containing(set))) == 1 {
			sets = append(sets, set)
		}
	}
	slices.SortFunc(sets, slices.Compare)
	return sets
}

// Concepts returns the concepts that are in some set.
func (x *Incidence) Concepts() (concepts []int) {
	for c, holders := range x.holders {
		if holders != nil {
			concepts = append(concepts, c)
		}
	}
	return concepts
}

// PartnersAbove returns the higher concepts that share a set with c, ascending.
// It needs a false mark for each concept, and leaves them so.
func (x *Incidence) PartnersAbove(c int, marks []bool) (partners []int) {
	for i := range x.Containing(assemblies.Set{c}) {
		at, _ := slices.BinarySearch(x.sets[i], c)
		for _, other := range x.sets[i][at+1:] {
			if !marks[other] {
				marks[other], partners = true, append(partners, other)
			}
		}
	}
	for _, other := range partners {
		marks[other] = false
	}
	slices.Sort(partners)
	return partners
}
