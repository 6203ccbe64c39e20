package latent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/simd"
)

// Matrices are row-major slices. The blocks of one bin are so small that vectorised routines are slower than these plain loops.

// mulVec adds a·x to y.
func mulVec(y, a, x []float64) {
	for i := range y {
		y[i] += dot(a[i*len(x):][:len(x)], x)
	}
}

// tMulVec adds a'·x to y.
func tMulVec(y, a, x []float64) {
	for i, factor := range x {
		addScaled(y, factor, a[i*len(y):])
	}
}

// dot returns x'·y.
func dot(x, y []float64) (sum float64) {
	for i, v := range y[:len(x)] {
		sum += x[i] * v
	}
	return sum
}

// addScaled adds factor·x to y.
func addScaled(y []float64, factor float64, x []float64) {
	for i, v := range x[:len(y)] {
		y[i] += factor * v
	}
}

// total adds in order. The rounding of gonum's Sum depends on where the slice lies in memory.
func total(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

// addRows adds each row of a matrix to sum.
func addRows(sum, rows []float64) {
	for row := range slices.Chunk(rows, len(sum)) {
		floats.Add(sum, row)
	}
}

// mul returns a·b, where a has k columns.
func mul(a, b []float64, k int) []float64 {
	c := make([]float64, len(a)/k*len(b)/k)
	simd.Mul(c, a, b, len(a)/k, k, len(b)/k)
	return c
}

// tMul returns a'·b, where both have k rows.
func tMul(a, b []float64, k int) []float64 {
	c := make([]float64, len(a)/k*len(b)/k)
	simd.TMul(c, a, b, len(a)/k, k, len(b)/k)
	return c
}

// mulT returns a·b', where both have k columns.
func mulT(a, b []float64, k int) []float64 {
	return mul(a, transpose(make([]float64, len(b)), b, len(b)/k), k)
}

// transpose sets t to a', where a has m rows, and returns it.
func transpose(t, a []float64, m int) []float64 {
	n := len(a) / m
	for i := range m {
		for j, v := range a[i*n:][:n] {
			t[j*m+i] = v
		}
	}
	return t
}

// block returns the i-th of the consecutive blocks of the given size.
func block(blocks []float64, i, size int) []float64 { return blocks[i*size:][:size:size] }

// take cuts the first n values off a slice.
func take(rest *[]float64, n int) (first []float64) {
	first, *rest = (*rest)[:n:n], (*rest)[n:]
	return first
}

// diagonal returns the n×n matrix with the given value on its diagonal.
func diagonal(n int, value float64) []float64 {
	a := make([]float64, n*n)
	for i := range n {
		a[i*n+i] = value
	}
	return a
}

// inverseCholesky replaces a symmetric n×n matrix a = L·L' with the lower-triangular L⁻¹,
// and returns log det a. That is not finite unless a is positive definite.
func inverseCholesky(a []float64, n int) (logDet float64) {
	for i := range n {
		row := a[i*n:][:n]
		for j := range i {
			row[j] = (row[j] - dot(row[:j], a[j*n:])) * a[j*n+j]
		}
		pivot := row[i] - dot(row[:i], row)
		logDet += math.Log(pivot)
		row[i] = 1 / math.Sqrt(pivot)
		clear(row[i+1:])
	}
	for i := range n {
		row := a[i*n:][:n]
		for j := range i {
			factor := -row[j] * row[i]
			row[j] = 0
			addScaled(row[:j+1], factor, a[j*n:])
		}
	}
	return logDet
}

// invert returns the inverse of a symmetric n×n matrix, and log det a as inverseCholesky does.
func invert(a []float64, n int) (inverse []float64, logDet float64) {
	g := slices.Clone(a)
	logDet = inverseCholesky(g, n)
	return tMul(g, g, n), logDet
}

// rootSize is how many free numbers give an n×n precision matrix: first n log
// scales s, then the entries above the diagonal of a unit triangle U, column by
// column. The precision is R'·R, with the root R = U·diag(exp s).
func rootSize(n int) int { return n * (n + 1) / 2 }

// setRoot sets the upper triangle of root to R.
func setRoot(root, free []float64, n int) {
	above := free[n:]
	for j := range n {
		scale := math.Exp(free[j])
		root[j*n+j] = scale
		for i := range j {
			root[i*n+j] = scale * above[i]
		}
		above = above[j:]
	}
}

// rootGradient sets dFree from the gradient with respect to R.
func rootGradient(dFree, root, dRoot []float64, n int) {
	above := dFree[n:]
	for j := range n {
		scale := root[j*n+j]
		dFree[j] = dRoot[j*n+j] * scale
		for i := range j {
			dFree[j] += dRoot[i*n+j] * root[i*n+j]
			above[i] = dRoot[i*n+j] * scale
		}
		above = above[j:]
	}
}

// arena hands out the memory of one task, and reuses it for the next. Until its first reset it only allocates.
type arena struct {
	memory []float64
	used   int
}

func (a *arena) zeros(n int) []float64 {
	if a.used += n; a.used > len(a.memory) {
		return make([]float64, n)
	}
	part := a.memory[a.used-n : a.used : a.used]
	clear(part)
	return part
}

// repeat returns so many copies of a row.
func (a *arena) repeat(row []float64, times int) []float64 {
	rows := a.zeros(times * len(row))
	for i := range times {
		copy(rows[i*len(row):], row)
	}
	return rows
}

func (a *arena) reset() {
	if a.used > len(a.memory) {
		a.memory = make([]float64, a.used)
	}
	a.used = 0
}
