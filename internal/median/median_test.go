package median

import (
	"testing"
)

func TestPair(t *testing.T) {
	for _, c := range []struct {
		values       []int
		lower, upper int
	}{{nil, 0, 0}, {[]int{7}, 7, 7}, {[]int{9, 1, 5}, 5, 5}, {[]int{9, 1, 5, 2}, 2, 5}} {
		if lower, upper := Pair(c.values); lower != c.lower || upper != c.upper || Of(c.values) != c.upper || Lower(c.values) != c.lower {
			t.Errorf("%v: got %d and %d, want %d and %d", c.values, lower, upper, c.lower, c.upper)
		}
	}
}
