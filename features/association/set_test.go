package association

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestKernelMatchesASumOverAllPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 2; n < 12; n++ {
		x := make([]float64, n)
		for i := range x {
			x[i] = random.ExpFloat64()
		}
		floats.AddConst(-stat.Mean(x, nil), x)
		k := newKernel(x)
		var moments [3]float64
		for a := range x {
			row := 0.0
			for b := range x {
				if h := x[a]*x[b] + k.alpha*(x[a]*x[a]+x[b]*x[b]) - k.beta; a != b {
					row += h
					floats.AddScaled(moments[:], 1/float64(n*(n-1)), []float64{h, h * h, h * h * h})
				}
			}
			if n > 3 && math.Abs(row) > 1e-9 {
				t.Errorf("%d concepts: a row sums to %g", n, row)
			}
		}
		if !floats.EqualApprox(moments[:], []float64{0, k.variance, k.skew}, 1e-9) {
			t.Errorf("%d concepts: moments %v, kernel %+v", n, moments, k)
		}
	}
}
