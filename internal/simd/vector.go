// Package simd holds the loops in which reading, recovery and the latent models spend
// their time, in AVX2/FMA assembly. All but RisingNanoseconds also have a Go form, for other processors.
//
// The Go forms of the vector loops round in the same places and sum in the same
// order, so the two agree to the last bit. Those of Mul, TMul and Exp agree to rounding.
package simd

import "math"

// Axpy adds a·x to y.
func Axpy(y []float64, a float64, x []float64) {
	if x = x[:len(y)]; hasAVX2 {
		axpyAVX2(y, a, x)
		return
	}
	for i, v := range x {
		y[i] = math.FMA(a, v, y[i])
	}
}

// MulAdd adds a·u[i]·v[i] to each y[i].
func MulAdd(y []float64, a float64, u, v []float64) {
	if u, v = u[:len(y)], v[:len(y)]; hasAVX2 {
		mulAddAVX2(y, a, u, v)
		return
	}
	for i := range y {
		y[i] = math.FMA(a*u[i], v[i], y[i])
	}
}

// Dot returns x·y.
func Dot(x, y []float64) float64 {
	if y = y[:len(x)]; hasAVX2 {
		return dotAVX2(x, y)
	}
	var lanes [16]float64 // running sums, as in four AVX registers
	whole := len(x) &^ 15
	for i, v := range x[:whole] {
		lanes[i&15] = math.FMA(v, y[i], lanes[i&15])
	}
	for half := 8; half > 0; half /= 2 {
		for i := range half {
			lanes[i] += lanes[i+half]
		}
	}
	sum := lanes[0]
	for i := whole; i < len(x); i++ {
		sum = math.FMA(x[i], y[i], sum)
	}
	return sum
}

// AddRows adds a·table[o:o+len(y)] to y for each offset o.
func AddRows(y []float64, a float64, table []float64, offsets []int32) {
	for _, o := range offsets {
		if row := table[o : int(o)+len(y)]; !hasAVX2 { // slicing checks the bounds for both forms
			Axpy(y, a, row)
		}
	}
	if hasAVX2 {
		addRowsAVX2(y, a, table, offsets)
	}
}
