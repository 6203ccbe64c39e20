package memory

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"neurovenn/assemblies"
)

func dense(p Pattern, n int) []float64 {
	r := make([]float64, n)
	p.addTo(r, 1)
	return r
}

func TestSynapsesFollowTheCovarianceRule(t *testing.T) {
	const n, k = 30, 6
	random := rand.New(rand.NewPCG(1, 1))
	for _, opt := range []Options{{}, {Graded: true}, {Connections: 7}, {Connections: 7, Graded: true}, {Damage: 0.3}} {
		opt.Neurons = n
		draw := map[bool]func(*rand.Rand, int, int) Pattern{false: Binary, true: Graded}[opt.Graded]
		var patterns []Pattern
		for range 8 {
			patterns = append(patterns, draw(random, n, k))
		}
		network, err := StoreSequence(patterns, opt)
		if err != nil {
			t.Fatal(err)
		}
		state := Graded(random, n, 9)
		for lag, s := range []synapses{network.recurrent, network.forward} {
			field := network.field(k)
			got, want, received := field.input, make([]float64, n), make([]int, n)
			s.drive(field, state, 2)
			for j, r := range dense(state, n) {
				for i := range n {
					if opt.whole() && i == j || !opt.whole() && !slices.Contains(network.targets[j], int32(i)) {
						continue
					}
					if received[i]++; i == j {
						t.Fatalf("%+v: neuron %d connects to itself", opt, i)
					}
					for p := range len(patterns) - lag {
						const m = float64(k) / n
						want[i] += 2 * r * (dense(patterns[p+lag], n)[i] - m) * (dense(patterns[p], n)[j] - m)
					}
				}
			}
			if !floats.EqualApprox(got, want, 1e-10) {
				t.Errorf("%+v, lag %d: got %v, want %v", opt, lag, got, want)
			}
			kept := 0.0
			for _, c := range received {
				if kept += float64(c) / float64(n*opt.connections()); opt.Damage == 0 && c != opt.connections() {
					t.Fatalf("%+v: a neuron has %d connections", opt, c)
				}
			}
			if math.Abs(kept-(1-opt.Damage)) > 0.05 {
				t.Errorf("%+v: %.2f of the synapses are left", opt, kept)
			}
		}
	}
}

func TestCompetition(t *testing.T) {
	h, all := []float64{2, 5, 2, -1, 3, 2}, assemblies.All(6)
	if got := (&field{input: h, neurons: all, k: 3}).compete(); !got.equal(Pattern{Neurons: []int{0, 1, 4}}) {
		t.Errorf("binary: %v", got)
	}
	if got := (&field{input: h, neurons: all, k: 2, graded: true}).compete(); !got.equal(Pattern{[]int{1, 4}, []float64{1.5, 0.5}}) {
		t.Errorf("graded: %v", got)
	}
}

func TestPatterns(t *testing.T) {
	const n = 200
	random := rand.New(rand.NewPCG(3, 3))
	binary, graded := Binary(random, n, 40), Graded(random, n, 40)
	if got, want := Correlation(binary, graded, n), stat.Correlation(dense(binary, n), dense(graded, n), nil); math.Abs(got-want) > 1e-12 {
		t.Errorf("the correlation is %g, want %g", got, want)
	}
	moved, part := binary.Moved(random, n, 0.3), binary.Part(random, 0.25)
	shared := func(p Pattern) float64 { return floats.Dot(dense(p, n), dense(binary, n)) }
	if !assemblies.Set(moved.Neurons).Valid(n) || len(moved.Neurons) != 40 || shared(moved) != 28 ||
		len(part.Neurons) != 10 || shared(part) != 10 {
		t.Errorf("%v moved is %v, and a part is %v", binary, moved, part)
	}
}
