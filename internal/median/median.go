// Package median finds the middle of some values. Its functions reorder them, and
// give the zero value if there are none.
package median

import (
	"cmp"
	"slices"
)

// Pair sorts the values, and returns the lower and the upper median, which are one value if the count is odd.
func Pair[T cmp.Ordered](values []T) (lower, upper T) {
	if slices.Sort(values); len(values) > 0 {
		lower, upper = values[(len(values)-1)/2], values[len(values)/2]
	}
	return lower, upper
}

// Lower returns the lower median.
func Lower[T cmp.Ordered](values []T) T {
	lower, _ := Pair(values)
	return lower
}

// Of returns the upper median, which is always one of the values.
func Of[T cmp.Ordered](values []T) T {
	_, upper := Pair(values)
	return upper
}
