package simd

import "math"

// Mul adds a·b to c, for row-major a of m×k and b of k×n.
func Mul(c, a, b []float64, m, k, n int) { product(c, a, b, m, k, n, k, 1) }

// TMul adds a'·b to c, for row-major a of k×m and b of k×n.
func TMul(c, a, b []float64, m, k, n int) { product(c, a, b, m, k, n, 1, m) }

// product adds a·b to c, where a(i,l) is a[i*down+l*across].
func product(c, a, b []float64, m, k, n, down, across int) {
	if hasAVX2 && m*k*n >= 27 {
		_, _, _ = c[m*n-1], a[m*k-1], b[k*n-1]
		i := 0
		for ; i+4 <= m; i += 4 {
			rows4(&c[i*n], &a[i*down], &b[0], k, n, n, down, across)
		}
		for ; i < m; i++ { // with strides of zero, all four rows are this one
			rows4(&c[i*n], &a[i*down], &b[0], k, n, 0, 0, across)
		}
		return
	}
	for i := range m {
		row := c[i*n:][:n]
		for l := range k {
			factor := a[i*down+l*across]
			for j, x := range b[l*n:][:n] {
				row[j] += factor * x
			}
		}
	}
}

// expLimit keeps an exponential positive and finite.
const expLimit = 700

// Exp sets y to exp(x), with x held within ±700.
func Exp(y, x []float64) {
	bulk := 0
	if y = y[:len(x)]; hasAVX2 && len(x) >= 4 {
		bulk = len(x) &^ 3
		exp4(&y[0], &x[0], bulk)
	}
	for i := bulk; i < len(x); i++ {
		y[i] = math.Exp(min(max(x[i], -expLimit), expLimit))
	}
}
