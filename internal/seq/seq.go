// Package seq has the loops over slices that the standard library lacks. None changes its input.
package seq

import (
	"cmp"
	"maps"
	"slices"
)

// Make returns the values for 0..n-1, which it asks for in that order.
func Make[T any](n int, at func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = at(i)
	}
	return values
}

// Map returns a value for each item.
func Map[T, U any](items []T, of func(T) U) []U {
	return Make(len(items), func(i int) U { return of(items[i]) })
}

// Pick returns the items at some places.
func Pick[T any](items []T, places []int) []T {
	return Make(len(places), func(i int) T { return items[places[i]] })
}

// Filter returns the items for which keep is true, or nil.
func Filter[S ~[]T, T any](items S, keep func(T) bool) (kept S) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Where returns those of 0..n-1 for which keep is true, or nil.
func Where(n int, keep func(i int) bool) (places []int) {
	for i := range n {
		if keep(i) {
			places = append(places, i)
		}
	}
	return places
}

// Sum adds up a value of each item, in their order.
func Sum[T any, N int | float64](items []T, of func(T) N) (sum N) {
	for _, item := range items {
		sum += of(item)
	}
	return sum
}

// Falling returns the places of some values, the largest first, and equals in their order.
func Falling[T cmp.Ordered](values []T) []int {
	order := Make(len(values), func(i int) int { return i })
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}

// Number returns the place of a name among those seen so far, to which it adds a new one.
func Number[Name comparable](seen map[Name]int, name Name) int {
	n, known := seen[name]
	if !known {
		n = len(seen)
		seen[name] = n
	}
	return n
}

// Invert returns, for each of 0..n-1, the places of the items that list it.
func Invert[T any](n int, items []T, lists func(T) []int) [][]int {
	places := make([][]int, n)
	for i, item := range items {
		for _, listed := range lists(item) {
			places[listed] = append(places[listed], i)
		}
	}
	return places
}

// Count returns the number of items that pass a test.
func Count[T any](items []T, passes func(T) bool) (n int) {
	for _, item := range items {
		if passes(item) {
			n++
		}
	}
	return n
}

// Set returns the keys that the items have.
func Set[T any, K comparable](items []T, key func(T) K) map[K]bool {
	set := map[K]bool{}
	for _, item := range items {
		set[key(item)] = true
	}
	return set
}

// Distinct returns the keys that the items have, once each, in ascending order.
func Distinct[T any, K cmp.Ordered](items []T, key func(T) K) []K {
	return slices.Sorted(maps.Keys(Set(items, key)))
}

// Group returns the items that have each key, in their order.
func Group[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}

// Places returns the place of each name; of equal ones, the last.
func Places[Name comparable](names []Name) map[Name]int {
	places := make(map[Name]int, len(names))
	for i, name := range names {
		places[name] = i
	}
	return places
}

// IsNew returns a test that passes each value the first time that it is asked about it.
func IsNew[T comparable]() func(T) bool {
	seen := map[T]int{}
	return func(value T) bool {
		seen[value]++
		return seen[value] == 1
	}
}

// Numbered returns the names that [Number] has seen, each in its place.
func Numbered[Name comparable](seen map[Name]int) []Name {
	names := make([]Name, len(seen))
	for name, place := range seen {
		names[place] = name
	}
	return names
}
