//go:build !purego

package simd

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func axpyAVX2(y []float64, a float64, x []float64)

//go:noescape
func mulAddAVX2(y []float64, a float64, u, v []float64)

//go:noescape
func dotAVX2(x, y []float64) float64

//go:noescape
func addRowsAVX2(y []float64, a float64, table []float64, offsets []int32)

// rows4 adds four rows of a·b to those of c, which lie cDown apart.
//
//go:noescape
func rows4(c, a, b *float64, k, n, cDown, down, across int)

// nanoseconds4 is RisingNanoseconds for a multiple of four numbers.
//
//go:noescape
func nanoseconds4(dst *int64, seconds *float64, n int) int

// exp4 is Exp for a multiple of four numbers.
//
//go:noescape
func exp4(y, x *float64, n int)
