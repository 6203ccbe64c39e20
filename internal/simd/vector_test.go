package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func normals(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

// portably runs f as on a processor without AVX2.
func portably(f func()) {
	defer func(was bool) { hasAVX2 = was }(hasAVX2)
	hasAVX2 = false
	f()
}

// cases holds each kernel, and the same as a plain loop.
var cases = map[string]struct{ tuned, plain func(x, y, table []float64) }{
	"Axpy": {
		func(x, y, _ []float64) { Axpy(y, 0.3, x) },
		func(x, y, _ []float64) {
			for i := range y {
				y[i] += 0.3 * x[i]
			}
		},
	},
	"MulAdd": {
		func(x, y, table []float64) { MulAdd(y, 0.3, x, table) },
		func(x, y, table []float64) {
			for i := range y {
				y[i] += 0.3 * x[i] * table[i]
			}
		},
	},
	"Dot": {
		func(x, y, table []float64) { table[0] = Dot(x, y) },
		func(x, y, table []float64) {
			table[0] = 0
			for i := range y {
				table[0] += x[i] * y[i]
			}
		},
	},
	"AddRows": {
		func(_, y, table []float64) { AddRows(y, -1, table, []int32{9, 0, 4}) },
		func(_, y, table []float64) {
			for i := range y {
				y[i] -= table[9+i] + table[i] + table[4+i]
			}
		},
	},
}

func TestKernelsAgree(t *testing.T) {
	for name, c := range cases {
		for n := range 70 {
			run := func(kernel func(x, y, table []float64)) []float64 {
				memory := normals(rand.New(rand.NewPCG(uint64(n), 0)), 3*n+12)
				kernel(memory[:n], memory[n+1:2*n+1], memory[2*n+2:])
				return memory
			}
			tuned := run(c.tuned)
			portably(func() {
				if !slices.Equal(tuned, run(c.tuned)) {
					t.Errorf("%s, length %d: the portable form differs", name, n)
				}
			})
			if !slices.EqualFunc(tuned, run(c.plain), func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
				t.Errorf("%s, length %d: a plain loop differs", name, n)
			}
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, name := range []string{"Axpy", "MulAdd", "Dot", "AddRows"} {
		x, y, table := normals(random, 1000), normals(random, 1000), normals(random, 1010)
		time := func(kernel func(x, y, table []float64)) func(*testing.B) {
			return func(b *testing.B) {
				for b.Loop() {
					kernel(x, y, table)
				}
			}
		}
		b.Run(name+"/tuned", time(cases[name].tuned))
		b.Run(name+"/plain", time(cases[name].plain))
	}
}
