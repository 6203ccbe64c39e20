//go:build !amd64 || purego

package dense

// Exp sets y to exp(x), with x held within ±700.
func Exp(y, x []float64) { portableExp(y, x) }

func product(c, a, b []float64, m, k, n, down, across int) {
	portableProduct(c, a, b, m, k, n, down, across)
}
