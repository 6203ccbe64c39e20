// Package assemblies relates a Venn diagram to the sizes of its intersections,
// and recovers the first from the second.
//
// Concepts are numbered from 0. The package takes and returns plain values and
// touches no file.
//
// The source follows the steps of [Recover]. A table is stored as a lattice of sets (lattice*.go).
// A diagram is found by tensor decomposition (spectral.go) or by matching pursuit (pursuit*.go), compared
// with the table (fit.go), and proved unique or not (proof*.go). Families are then sought (family*.go).
package assemblies

import (
	"cmp"
	"slices"
)

// Region is the units that respond to exactly one set of concepts.
type Region struct {
	Concepts Set
	Size     float64
}

// Diagram is a Venn diagram: regions with distinct sets of concepts.
type Diagram []Region

func diagramOf(patterns []Set, sizes []float64) Diagram {
	d := make(Diagram, len(patterns))
	for i, p := range patterns {
		d[i] = Region{p, sizes[i]}
	}
	return d
}

// patterns returns the concepts of each region.
func (d Diagram) patterns() []Set {
	patterns := make([]Set, len(d))
	for i, r := range d {
		patterns[i] = r.Concepts
	}
	return patterns
}

func (d Diagram) total() (size float64) {
	for _, r := range d {
		size += r.Size
	}
	return size
}

// filter returns the elements for which keep is true.
func filter[S ~[]E, E any](s S, keep func(E) bool) (kept S) {
	for _, e := range s {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// Sort orders the regions by falling size, then by their concepts.
func (d Diagram) Sort() {
	slices.SortFunc(d, func(a, b Region) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), a.Concepts.Compare(b.Concepts))
	})
}

// Merged returns d with the regions of equal concepts made one, where the first stood.
func (d Diagram) Merged() (merged Diagram) {
	index := map[string]int{}
	for _, r := range d {
		if i, found := index[r.Concepts.Key()]; found {
			merged[i].Size += r.Size
		} else {
			index[r.Concepts.Key()], merged = len(merged), append(merged, r)
		}
	}
	return merged
}

// Intersections returns the exact table of d up to an order. It lists the total
// and the sets that lie in a region, in the order of Compare, and marks all the
// concepts as tested together.
func (d Diagram) Intersections(concepts, order int) Table {
	rows := []Intersection{{Concepts: Set{}}}
	index := map[string]int{"": 0}
	for _, region := range d {
		for set := range region.Concepts.subsets(order) {
			at, found := index[set.Key()]
			if !found {
				at, index[set.Key()] = len(rows), len(rows)
				rows = append(rows, Intersection{Concepts: slices.Clone(set)})
			}
			rows[at].Size += region.Size
		}
	}
	slices.SortFunc(rows, func(a, b Intersection) int { return a.Concepts.Compare(b.Concepts) })
	return Table{Concepts: concepts, Order: order, Rows: rows, Tested: []Set{All(concepts)}}
}
