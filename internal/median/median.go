// Package median finds the middle of some values. Its functions reorder them, and
// give the zero value if there are none.
package median

import (
	"cmp"
	"math/bits"
	"slices"
)

// Pair sorts the values, and returns the lower and the upper median, which are one value if the count is odd.
func Pair[T cmp.Ordered](values []T) (lower, upper T) {
	if slices.Sort(values); len(values) > 0 {
		lower, upper = values[(len(values)-1)/2], values[len(values)/2]
	}
	return lower, upper
}

// Lower returns the lower median by selection, and sorts only the last few values.
func Lower(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	k := (len(values) - 1) / 2
	for tries := bits.Len(uint(len(values))); tries > 0 && len(values) > 8; tries-- {
		pivot, below := values[k], 0
		for i, v := range values {
			values[i], values[below] = values[below], v
			step := 0 // which the compiler sets without a branch
			if v < pivot {
				step = 1
			}
			below += step
		}
		if k < below {
			values = values[:below]
		} else {
			values, k = values[below:], k-below
		}
	}
	slices.Sort(values)
	return values[k]
}

// Of returns the upper median, which is always one of the values.
func Of[T cmp.Ordered](values []T) T {
	_, upper := Pair(values)
	return upper
}
