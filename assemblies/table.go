package assemblies

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"neurovenn/assemblies/internal/lattice"
)

// The orders of intersection that a Table may reach.
const (
	MinOrder = 2
	MaxOrder = lattice.MaxOrder
)

// Recover refuses a table past these limits.
const (
	MaxConcepts = lattice.MaxConcepts
	MaxRows     = lattice.MaxRows // counting the subsets of rows, listed or not
)

// Intersection is how many units are in all of some assemblies, whatever else
// they are in. That of no concepts is the total.
type Intersection struct {
	Concepts Set
	Size     float64 // NaN if unknown
	StdErr   float64 // 0 if not stated

	// If Size was estimated from a sample, Observed of its Tested neurons responded to
	// all the concepts. Evidence is then counted in neurons, and not in rows.
	Observed, Tested int
	// ModelFree is the sum, over those Tested, of the product of their probabilities of responding
	// to each concept. If a table has it, families are sought in it, since Size may come from a model that had some.
	ModelFree float64
}

// Table holds intersections of up to Order of the concepts 0..Concepts-1.
//
// A set without a row has size zero if it lies within one of the Tested sets,
// and is unknown otherwise. The total is known only if it has a row.
type Table struct {
	Concepts int
	Order    int
	Rows     []Intersection // distinct sets, in any order
	Tested   []Set
	Names    []string // by concept, for messages; may be nil
}

// describe names a set in a message.
func (t Table) describe(set Set) string {
	if len(set) == 0 {
		return "the total"
	}
	names := make([]string, len(set))
	for i, c := range set {
		if names[i] = strconv.Itoa(c); t.Names != nil {
			names[i] = t.Names[c]
		}
	}
	return fmt.Sprintf("{%s}", strings.Join(names, ", "))
}

// Within returns a copy of the table without its highest orders, as far as it takes to leave so many rows. The pairs always stay.
func (t Table) Within(rows int) Table {
	for t.Rows = slices.Clone(t.Rows); len(t.Rows) > rows && t.Order > MinOrder; t.Order-- {
		t.Rows = slices.DeleteFunc(t.Rows, func(row Intersection) bool { return len(row.Concepts) == t.Order })
	}
	return t
}
