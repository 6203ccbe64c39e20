package median

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPair(t *testing.T) {
	for _, c := range []struct {
		values       []int
		lower, upper int
	}{{nil, 0, 0}, {[]int{7}, 7, 7}, {[]int{9, 1, 5}, 5, 5}, {[]int{9, 1, 5, 2}, 2, 5}} {
		if lower, upper := Pair(c.values); lower != c.lower || upper != c.upper || Of(c.values) != c.upper {
			t.Errorf("%v: got %d and %d, want %d and %d", c.values, lower, upper, c.lower, c.upper)
		}
	}
}

func TestLowerIsTheMiddleOfTheSortedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		values, kinds := make([]float64, random.IntN(200)), 1+random.IntN(300)
		for i := range values {
			values[i] = float64(random.IntN(kinds))
		}
		if want, _ := Pair(slices.Clone(values)); Lower(values) != want {
			t.Fatalf("the lower median of %v is not %v", values, want)
		}
	}
}
