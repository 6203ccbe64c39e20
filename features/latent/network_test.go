package latent

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
)

func TestNetworkGradientsAgreeWithFiniteDifferences(t *testing.T) {
	const rows = 5
	rng := rand.New(rand.NewPCG(1, 1))
	for _, s := range []network{{3, 4, 4, nil}, {3, 4, 2, []int{5}}, {1, 9, 9, []int{4, 10, 3}}} {
		at, dy := make([]float64, s.size()+rows*s.In), make([]float64, rows*s.Out) // the weights, then the input
		for _, x := range [][]float64{at, dy} {
			for i := range x {
				x[i] = rng.NormFloat64()
			}
		}
		got := make([]float64, len(at))
		loss := func(at []float64) float64 {
			y, _ := s.forward(new(arena), at[:s.size()], at[s.size():])
			return floats.Dot(dy, y)
		}
		want := fd.Gradient(nil, loss, at, &fd.Settings{Formula: fd.Central})
		_, backward := s.forward(new(arena), at[:s.size()], at[s.size():])
		if backward(got[:s.size()], got[s.size():], dy); !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("%v: got %v, want %v", s, got, want)
		}
	}
}
