//go:build !amd64 || purego

package simd

var hasAVX2 = false

// The assembly is never called here.
var (
	axpyAVX2     func(y []float64, a float64, x []float64)
	mulAddAVX2   func(y []float64, a float64, u, v []float64)
	dotAVX2      func(x, y []float64) float64
	addRowsAVX2  func(y []float64, a float64, table []float64, offsets []int32)
	rows4        func(c, a, b *float64, k, n, cDown, down, across int)
	nanoseconds4 func(dst *int64, seconds *float64, n int) int
	exp4         func(y, x *float64, n int)
)
