package assemblies

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"neurovenn/internal/median"
	"neurovenn/internal/seq"
)

// The orders of intersection that a Table may reach.
const (
	MinOrder = 2
	MaxOrder = 5
)

// Recover refuses a table past these limits.
const (
	MaxConcepts = 20_000
	MaxRows     = 5_000_000 // counting the subsets of rows, listed or not
)

var errTooLarge = fmt.Errorf("the table is too large: the limit is %d rows, counting the subsets of those listed", MaxRows)

// Intersection is how many units are in all of some assemblies, whatever else
// they are in. That of no concepts is the total.
type Intersection struct {
	Concepts  Set
	Size      float64 // NaN if unknown
	StdErr    float64 // 0 if not stated
	Low, High float64 // its 95% interval, which recovery does not use

	// If Size was estimated from a sample, Observed of its Tested neurons responded to
	// all the concepts. Evidence is then counted in neurons, and not in rows.
	Observed, Tested int
	// ModelFree is the sum, over those Tested, of the product of their probabilities of responding
	// to each concept. If a table has it, families are sought in it, since Size may come from a model that had some.
	ModelFree float64
}

func (row Intersection) known() bool { return !math.IsNaN(row.Size) && !math.IsInf(row.StdErr, 1) }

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
func describe(set Set, names []string) string {
	if len(set) == 0 {
		return "the total"
	}
	if names == nil {
		return "{" + strings.ReplaceAll(strings.Trim(fmt.Sprint(set), "[]"), " ", ", ") + "}"
	}
	return "{" + strings.Join(set.Names(names), ", ") + "}"
}

// sampled reports whether the sizes are estimates from neurons that the table counts.
func (t Table) sampled() bool {
	return slices.ContainsFunc(t.Rows, func(row Intersection) bool { return row.Tested > 0 })
}

// check reports what is wrong with the form of a table.
func (t Table) check() error {
	switch {
	case t.Order < MinOrder || t.Order > MaxOrder:
		return fmt.Errorf("intersections must reach an order from %d to %d, not %d", MinOrder, MaxOrder, t.Order)
	case t.Concepts < 0 || t.Concepts > MaxConcepts:
		return fmt.Errorf("the table has %d concepts, and the limit is %d", t.Concepts, MaxConcepts)
	case len(t.Rows) > MaxRows:
		return errTooLarge
	case t.Names != nil && len(t.Names) != t.Concepts:
		return fmt.Errorf("the table has %d names for %d concepts", len(t.Names), t.Concepts)
	}
	for _, set := range t.Tested {
		if !set.Valid(t.Concepts) {
			return fmt.Errorf("tested set: %v is not an ascending set of concepts below %d", set, t.Concepts)
		}
	}
	for _, row := range t.Rows {
		switch set := row.Concepts; {
		case !set.Valid(t.Concepts):
			return fmt.Errorf("%v is not an ascending set of concepts below %d", set, t.Concepts)
		case len(set) > t.Order:
			return fmt.Errorf("%s has more concepts than the table's order, %d", describe(set, t.Names), t.Order)
		case math.IsInf(row.Size, 0):
			return fmt.Errorf("the size of %s is infinite", describe(set, t.Names))
		case row.Tested > 0 && (row.Observed < 0 || row.Observed > row.Tested):
			return fmt.Errorf("%s was observed in %d of %d tested neurons", describe(set, t.Names), row.Observed, row.Tested)
		case row.StdErr < 0:
			return fmt.Errorf("the standard error of %s is negative", describe(set, t.Names))
		}
	}
	return nil
}

// load stores a checked table for a method. Sizes are in units of a power of two near the largest, so that
// no square overflows and nothing is rounded. A row with no stated error is given the median of its order.
func (t Table) load(method Method) (*lattice, error) {
	const rounding = 1e-12 // the fraction of the largest size up to which a difference counts as none
	h := header{concepts: t.Concepts, order: t.Order, names: t.Names, whole: true, tested: NewIncidence(t.Concepts, t.Tested, nil)}
	var errs [MaxOrder + 1][]float64 // those stated, by order
	largest := 0.0
	for _, row := range t.Rows {
		if row.known() {
			largest, h.whole = max(largest, math.Abs(row.Size)), h.whole && row.Size == math.Round(row.Size)
			if d := len(row.Concepts); row.StdErr > 0 {
				errs[d], h.stated = append(errs[d], row.StdErr), true
			}
		}
	}
	_, exponent := math.Frexp(largest)
	h.unit = math.Ldexp(1, exponent-1)
	h.tolerance = rounding * largest / h.unit
	overall := median.Of(slices.Concat(errs[:]...))
	usual := func(order int) float64 { return cmp.Or(median.Of(errs[order]), overall) }
	least := max(1e-3*usual(t.Order), rounding*largest) // weights too far apart would be lost in each other's rounding
	weight := func(stdErr float64) float64 { return math.Pow(h.unit/max(stdErr, least), 2) }
	for d := range h.usualWeight {
		if h.usualWeight[d] = 1; h.stated {
			h.usualWeight[d] = weight(usual(d))
		}
	}
	l, err := newLattice(h, seq.Map(t.Rows, func(row Intersection) entry {
		switch {
		case !row.known():
			return entry{set: row.Concepts}
		case row.StdErr > 0:
			return entry{row.Concepts, row.Size / h.unit, weight(row.StdErr)}
		}
		return entry{row.Concepts, row.Size / h.unit, h.usualWeight[len(row.Concepts)]}
	}))
	if err == nil && method == Spectral {
		err = l.suitsSpectral(maxSide)
	}
	return l, err
}
