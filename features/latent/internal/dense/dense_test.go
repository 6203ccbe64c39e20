package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func TestProductsAgreeWithGonumAndStayInBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		m, k, n := 1+rng.IntN(11), 1+rng.IntN(11), 1+rng.IntN(27)
		a, at, b, start := normals(rng, m*k), make([]float64, m*k), normals(rng, k*n), normals(rng, m*n+8)
		Transpose(at, a, m, k)
		var ab mat.Dense
		ab.Mul(mat.NewDense(m, k, a), mat.NewDense(k, n, b))
		want := slices.Clone(start)
		floats.Add(want[:m*n], ab.RawMatrix().Data)
		for name, multiply := range map[string]func(c []float64){
			"Mul":           func(c []float64) { Mul(c, a, b, m, k, n) },
			"TMul":          func(c []float64) { TMul(c, at, b, m, k, n) },
			"portable Mul":  func(c []float64) { portableProduct(c, a, b, m, k, n, k, 1) },
			"portable TMul": func(c []float64) { portableProduct(c, at, b, m, k, n, 1, m) },
		} {
			got := slices.Clone(start)
			if multiply(got[:m*n]); !floats.EqualApprox(got, want, 1e-12) {
				t.Fatalf("%s of %d×%d×%d: got %v, want %v", name, m, k, n, got, want)
			}
		}
	}
}

func TestExpAndTanh(t *testing.T) {
	x := normals(rand.New(rand.NewPCG(1, 2)), 4001)
	floats.Scale(30, x[:2000])
	copy(x, []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, 800, -800})
	exp, tanh := make([]float64, len(x)), slices.Clone(x)
	Exp(exp, x)
	Tanh(tanh)
	if !math.IsNaN(exp[0]) {
		t.Errorf("exp(NaN) = %g", exp[0])
	}
	for i := 1; i < len(x); i++ {
		want := math.Exp(min(max(x[i], -expLimit), expLimit))
		if !(math.Abs(exp[i]/want-1) < 1e-15 && math.Abs(tanh[i]-math.Tanh(x[i])) < 1e-15) {
			t.Errorf("at %g: exp %g, want %g; tanh %g, want %g", x[i], exp[i], want, tanh[i], math.Tanh(x[i]))
		}
	}
}

func TestInverse(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	for n := 1; n < 12; n++ {
		a, root := Diagonal(n, 0.1), normals(rng, n*n)
		TMul(a, root, root, n, n, n)
		inverse, logDet := Inverse(a, n)
		identity := make([]float64, n*n)
		Mul(identity, a, inverse, n, n, n)
		if want, _ := mat.LogDet(mat.NewDense(n, n, a)); !floats.EqualApprox(identity, Diagonal(n, 1), 1e-10) || math.Abs(logDet-want) > 1e-10 {
			t.Errorf("%d×%d: a·a⁻¹ = %v; log det %g, want %g", n, n, identity, logDet, want)
		}
	}
	if _, logDet := Inverse([]float64{1, 2, 2, 1}, 2); !math.IsNaN(logDet) {
		t.Errorf("an indefinite matrix has log det %g", logDet)
	}
}
