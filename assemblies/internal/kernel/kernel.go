// Package kernel holds the vector loops in which recovery spends its time.
//
// Each has an AVX2/FMA form and a portable one that rounds in the same places
// and sums in the same order, so the two agree to the last bit.
package kernel

import "math"

// Axpy adds a·x to y.
func Axpy(y []float64, a float64, x []float64) { axpy(y, a, x[:len(y)]) }

// MulAdd adds a·u[i]·v[i] to each y[i].
func MulAdd(y []float64, a float64, u, v []float64) { mulAdd(y, a, u[:len(y)], v[:len(y)]) }

// Rotate replaces (x, y) with (c·x + s·y, c·y − s·x).
func Rotate(x, y []float64, c, s float64) { rotate(x, y[:len(x)], c, s) }

// Dot returns x·y.
func Dot(x, y []float64) float64 { return dot(x, y[:len(x)]) }

// AddRows adds a·table[o:o+len(y)] to y for each offset o.
func AddRows(y []float64, a float64, table []float64, offsets []int32) {
	for _, o := range offsets {
		_ = table[o : int(o)+len(y)]
	}
	addRows(y, a, table, offsets)
}

func axpyPortable(y []float64, a float64, x []float64) {
	for i, v := range x {
		y[i] = math.FMA(a, v, y[i])
	}
}

func mulAddPortable(y []float64, a float64, u, v []float64) {
	for i := range y {
		y[i] = math.FMA(a*u[i], v[i], y[i])
	}
}

func rotatePortable(x, y []float64, c, s float64) {
	for i := range x {
		x[i], y[i] = math.FMA(s, y[i], c*x[i]), math.FMA(-s, x[i], c*y[i])
	}
}

// dotPortable keeps 16 running sums, as four AVX registers do.
func dotPortable(x, y []float64) float64 {
	var lanes [16]float64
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

func addRowsPortable(y []float64, a float64, table []float64, offsets []int32) {
	for _, o := range offsets {
		axpyPortable(y, a, table[o:int(o)+len(y)])
	}
}
