//go:build !purego

package dense

import "golang.org/x/sys/cpu"

func vectorised() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

// Exp sets y to exp(x), with x held within ±700.
func Exp(y, x []float64) {
	bulk := 0
	if y = y[:len(x)]; vectorised() && len(x) >= 4 {
		bulk = len(x) &^ 3
		exp4(&y[0], &x[0], bulk)
	}
	portableExp(y[bulk:], x[bulk:])
}

func product(c, a, b []float64, m, k, n, down, across int) {
	if m*k*n < 27 || !vectorised() {
		portableProduct(c, a, b, m, k, n, down, across)
		return
	}
	_, _, _ = c[m*n-1], a[m*k-1], b[k*n-1]
	i := 0
	for ; i+4 <= m; i += 4 {
		rows4(&c[i*n], &a[i*down], &b[0], k, n, n, down, across)
	}
	for ; i < m; i++ { // with strides of zero, all four rows are this one
		rows4(&c[i*n], &a[i*down], &b[0], k, n, 0, 0, across)
	}
}

// rows4 adds four rows of a·b to those of c, which lie cDown apart.
//
//go:noescape
func rows4(c, a, b *float64, k, n, cDown, down, across int)

// exp4 is Exp for a multiple of four numbers.
//
//go:noescape
func exp4(y, x *float64, n int)
