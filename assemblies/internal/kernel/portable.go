//go:build !amd64 || purego

package kernel

func axpy(y []float64, a float64, x []float64)      { axpyPortable(y, a, x) }
func mulAdd(y []float64, a float64, u, v []float64) { mulAddPortable(y, a, u, v) }
func rotate(x, y []float64, c, s float64)           { rotatePortable(x, y, c, s) }
func dot(x, y []float64) float64                    { return dotPortable(x, y) }

func addRows(y []float64, a float64, table []float64, offsets []int32) {
	addRowsPortable(y, a, table, offsets)
}
