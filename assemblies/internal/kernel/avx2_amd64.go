//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

func axpy(y []float64, a float64, x []float64) {
	if hasAVX2() {
		axpyAVX2(y, a, x)
		return
	}
	axpyPortable(y, a, x)
}

func mulAdd(y []float64, a float64, u, v []float64) {
	if hasAVX2() {
		mulAddAVX2(y, a, u, v)
		return
	}
	mulAddPortable(y, a, u, v)
}

func rotate(x, y []float64, c, s float64) {
	if hasAVX2() {
		rotateAVX2(x, y, c, s)
		return
	}
	rotatePortable(x, y, c, s)
}

func dot(x, y []float64) float64 {
	if hasAVX2() {
		return dotAVX2(x, y)
	}
	return dotPortable(x, y)
}

func addRows(y []float64, a float64, table []float64, offsets []int32) {
	if hasAVX2() {
		addRowsAVX2(y, a, table, offsets)
		return
	}
	addRowsPortable(y, a, table, offsets)
}

//go:noescape
func axpyAVX2(y []float64, a float64, x []float64)

//go:noescape
func mulAddAVX2(y []float64, a float64, u, v []float64)

//go:noescape
func rotateAVX2(x, y []float64, c, s float64)

//go:noescape
func dotAVX2(x, y []float64) float64

//go:noescape
func addRowsAVX2(y []float64, a float64, table []float64, offsets []int32)
