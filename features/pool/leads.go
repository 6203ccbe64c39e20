package pool

import (
	"iter"

	"neurovenn/internal/simd"
)

// The z-scores of copies stay within slack of their limit all along, and those of other
// units soon leave it: nearly all have after a lead of them.
const slack, lead = 12, 32

// leads is the first z-scores of a recording's units, laid out to be compared with one unit's all at once.
type leads struct {
	units   []int
	z       [lead][]float64 // by place, then unit; 0 where it has none
	squares []float64       // by unit, their sum
}

func newLeads(units []Unit, members []int) leads {
	l := leads{units: members, squares: make([]float64, len(members))}
	for k := range l.z {
		l.z[k] = make([]float64, len(members))
	}
	for i, u := range members {
		for k, z := range units[u].Z[:min(lead, len(units[u].Z))] {
			l.z[k][i], l.squares[i] = z, l.squares[i]+z*z
		}
	}
	return l
}

// near yields those of the first n units that their leads leave as possible copies of u.
func (l *leads) near(u *Unit, n int, limit float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		var buffer [256]float64
		for start := 0; start < n; start += len(buffer) {
			// |u − v|² = |u|² + |v|² − 2 u·v
			apart, bound := buffer[:copy(buffer[:], l.squares[start:n])], 2*limit*lead+slack
			for k, z := range u.Z[:min(lead, len(u.Z))] {
				simd.Axpy(apart, -2*z, l.z[k][start:])
				bound -= z * z
			}
			for i, rest := range apart {
				if !(rest > bound) && !yield(l.units[start+i]) {
					return
				}
			}
		}
	}
}
