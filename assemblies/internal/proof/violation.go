package proof

import (
	"math"
	"math/bits"

	"neurovenn/assemblies/internal/lattice"
)

// Violation is a count that a table makes negative: by inclusion and exclusion,
// that of the units in all of some assemblies and in none of some others.
type Violation struct {
	In, Out []int
	Count   float64
	Z       float64 // −Count over its standard deviation, were the weights 1/variance
}

// WorstViolation returns the most significant violation among the stored rows.
// A simpler one, with fewer concepts in Out, is preferred unless far weaker.
func WorstViolation(l *lattice.Lattice) (worst Violation, found bool) {
	var set []int
	var rows [1 << lattice.MaxOrder]lattice.Row // by mask of the concepts left out
	var count, variance [1 << lattice.MaxOrder]float64
	strongest := 0.0
	for r := range lattice.Row(l.Rows()) {
		// A row of zero leaves the counts of the rows below it nearly unchanged,
		// and most rows of a sparse table are zero.
		if l.Weight[r] == 0 || l.Size[r] == 0 && l.Depth(r) > 2 && l.Concepts > 32 {
			continue
		}
		masks := 1 << l.Depth(r)
		for out := range masks {
			if rows[out] = r; out > 0 {
				lowest := bits.TrailingZeros(uint(out))
				rows[out] = l.Below(rows[out&(out-1)])[lowest]
			}
			count[out], variance[out] = l.Size[rows[out]], 1/l.Weight[rows[out]]
		}
		for bit := 1; bit < masks; bit *= 2 {
			for out := bit; out < masks; out = (out + 1) | bit {
				count[out] -= count[out^bit]
				variance[out] += variance[out^bit]
			}
		}
		for out, c := range count[:masks] {
			if c >= -float64(masks)*l.Tolerance {
				continue
			}
			z := -c / math.Sqrt(variance[out])
			if strength := z / float64(1+bits.OnesCount(uint(out))); strength > strongest {
				strongest, worst = strength, Violation{Count: c, Z: z}
				set = l.Set(set[:0], r)
				for i, concept := range set {
					if out>>i&1 == 0 {
						worst.In = append(worst.In, concept)
					} else {
						worst.Out = append(worst.Out, concept)
					}
				}
			}
		}
	}
	return worst, strongest > 0
}
