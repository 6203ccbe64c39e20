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

	"neurovenn/internal/seq"
)

// Region is the units that respond to exactly one set of concepts.
type Region struct {
	Concepts Set
	Size     float64
}

// Diagram is a Venn diagram: regions with distinct sets of concepts.
type Diagram []Region

func diagramOf(patterns []Set, sizes []float64) Diagram {
	return seq.Make(len(patterns), func(i int) Region { return Region{patterns[i], sizes[i]} })
}

// patterns returns the concepts of each region.
func (d Diagram) patterns() []Set {
	return seq.Map(d, func(r Region) Set { return r.Concepts })
}

func (d Diagram) total() float64 { return seq.Sum(d, func(r Region) float64 { return r.Size }) }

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
		if i := seq.Number(index, r.Concepts.Key()); i < len(merged) {
			merged[i].Size += r.Size
		} else {
			merged = append(merged, r)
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
			at := seq.Number(index, set.Key())
			if at == len(rows) {
				rows = append(rows, Intersection{Concepts: slices.Clone(set)})
			}
			rows[at].Size += region.Size
		}
	}
	slices.SortFunc(rows, func(a, b Intersection) int { return a.Concepts.Compare(b.Concepts) })
	return Table{Concepts: concepts, Order: order, Rows: rows, Tested: []Set{All(concepts)}}
}
