package dense

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

// expLimit keeps an exponential positive and finite.
const expLimit = 700

func portableExp(y, x []float64) {
	for i, v := range x {
		y[i] = math.Exp(min(max(v, -expLimit), expLimit))
	}
}

func portableProduct(c, a, b []float64, m, k, n, down, across int) {
	switch {
	case n < 16 || m*k == 0:
		plainProduct(c, a, b, m, k, n, down, across)
	case across == 1 && down == k:
		blas64.Implementation().Dgemm(blas.NoTrans, blas.NoTrans, m, n, k, 1, a, k, b, n, 1, c, n)
	default:
		blas64.Implementation().Dgemm(blas.Trans, blas.NoTrans, m, n, k, 1, a, m, b, n, 1, c, n)
	}
}
