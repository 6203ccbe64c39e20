// Package assemblies relates a Venn diagram to the sizes of its intersections,
// and recovers the first from the second.
//
// Concepts are numbered from 0. The package takes and returns plain values and
// touches no file.
package assemblies

// Set is a set of concepts, in ascending order.
type Set []int

// Region is the units that respond to exactly one set of concepts.
type Region struct {
	Concepts Set
	Size     float64
}

// Diagram is a Venn diagram: regions with distinct sets of concepts.
type Diagram []Region
