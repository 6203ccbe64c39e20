package lists

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/stat/combin"

	"neurovenn/assemblies"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

func (b *tableBuilder) table(name string) (t assemblies.Table, err error) {
	pool := b.pools[name]
	t.Names, t.Concepts = slices.Sorted(slices.Values(pool.names)), len(pool.names) // so that the rows' order does not matter
	ids := seq.Places(t.Names)
	pool.renumber(ids)
	if t.Rows, err = b.distinctRows(pool.rows, t.Names); err != nil {
		return t, err
	}
	t.Order = max(assemblies.MinOrder, len(t.Rows[len(t.Rows)-1].Concepts))
	if b.tested != nil { // one of ours, whose names are as the recordings have them
		t.Order = min(max(t.Order, cmp.Or(b.orders[name], len(b.concepts))), assemblies.MaxOrder)
		t.Tested = setsOf(b.tested[name], ids)
		return t, nil
	}
	if t.Concepts == 0 {
		return t, errors.New("no row names a concept")
	}
	if err := checkNames(t); err != nil {
		return t, err
	}
	switch b.absent {
	case AbsentZero:
		t.Order, t.Tested = max(t.Order, b.largest), []assemblies.Set{assemblies.All(t.Concepts)}
		return t, b.checkSpareColumn(t)
	case "":
		if set := firstAbsent(t); set != nil {
			return t, option.Errorf("some sets have no row, such as %s: say %s zero if they are empty, "+
				"or %[2]s unknown if they were not measured", describeSet(t.Names, set), option.Name("Absent"))
		}
	}
	return t, nil
}

// checkSpareColumn refuses a table whose absent rows are zero, if it has a column for
// larger sets than it lists: those may be empty too, or never have been measured.
func (b *tableBuilder) checkSpareColumn(t assemblies.Table) error {
	filled := seq.Count(t.Rows, func(row assemblies.Intersection) bool { return len(row.Concepts) == t.Order && row.Size != 0 })
	// A larger set with any units would fill Order+1 of these rows.
	if filled <= t.Order || t.Order >= min(len(b.concepts), assemblies.MaxOrder) {
		return nil
	}
	return fmt.Errorf("it has %d concept columns, but no row with more than %d concepts: "+
		"if all larger sets are empty, add one of them with size 0; "+
		"if they were not measured, remove the spare columns", len(b.concepts), t.Order)
}

// renumber gives the rows' concepts the numbers that their names have.
func (p *poolRows) renumber(ids map[string]int) {
	moved := seq.Map(p.names, func(name string) int { return ids[name] })
	for _, row := range p.rows {
		for i, old := range row.Concepts {
			row.Concepts[i] = moved[old]
		}
		slices.Sort(row.Concepts)
	}
}

func setsOf(lists [][]string, ids map[string]int) []assemblies.Set {
	isKnown := func(name string) bool { _, known := ids[name]; return known }
	return seq.Map(lists, func(list []string) assemblies.Set {
		return seq.Distinct(seq.Filter(list, isKnown), func(name string) int { return ids[name] })
	})
}

// distinctRows returns one row per set, smaller sets first.
func (b *tableBuilder) distinctRows(rows []placedRow, names []string) ([]assemblies.Intersection, error) {
	slices.SortFunc(rows, func(a, b placedRow) int {
		return cmp.Or(a.Concepts.Compare(b.Concepts), a.place-b.place)
	})
	distinct := make([]assemblies.Intersection, 0, len(rows))
	var kept placedRow
	for i, row := range rows {
		switch {
		case i == 0 || !slices.Equal(row.Concepts, kept.Concepts):
			kept, distinct = row, append(distinct, row.Intersection)
		case math.IsNaN(row.Size):
		case math.IsNaN(kept.Size) || row.Size == kept.Size:
			row.StdErr = max(row.StdErr, kept.StdErr)
			kept, distinct[len(distinct)-1] = row, row.Intersection
		default:
			return nil, fmt.Errorf("%ss %d and %d contradict each other: they give %s the sizes %g and %g",
				b.rowWord, kept.place, row.place, describeSet(names, row.Concepts), kept.Size, row.Size)
		}
	}
	return distinct, nil
}

// firstAbsent returns a set without a row, if any. It visits at most one set more than there are rows.
func firstAbsent(t assemblies.Table) assemblies.Set {
	rows := t.Rows
	if len(rows[0].Concepts) == 0 {
		rows = rows[1:]
	}
	for k := 1; k <= min(t.Order, t.Concepts); k++ {
		for sets := combin.NewCombinationGenerator(t.Concepts, k); sets.Next(); rows = rows[1:] {
			if set := sets.Combination(nil); len(rows) == 0 || !slices.Equal(set, rows[0].Concepts) {
				return set
			}
		}
	}
	return nil
}

func describeSet(names []string, set assemblies.Set) string {
	if len(set) == 0 {
		return "the total"
	}
	return "{" + strings.Join(set.Names(names), ", ") + "}"
}

// checkNames refuses names that are probably not the concepts they seem.
func checkNames(t assemblies.Table) error {
	const mostOrphans = 100 // bounds the search for slips in a table that lists few concepts on their own
	alone, inSets := make([]bool, t.Concepts), make([]bool, t.Concepts)
	for _, row := range t.Rows {
		for _, concept := range row.Concepts {
			alone[concept] = alone[concept] || len(row.Concepts) == 1
			inSets[concept] = inSets[concept] || len(row.Concepts) > 1
		}
	}
	twins, orphans := map[string]string{}, 0
	for concept, name := range t.Names {
		twin := label.Twin(strings.TrimSuffix(label.Key(name), "."))
		other, seen := twins[twin]
		// A slip of the finger leaves a name without a row of its own, beside one that has it.
		if !seen && !alone[concept] && orphans < mostOrphans {
			orphans++
			for k, candidate := range t.Names {
				if alone[k] && oneSlipApart([]rune(name), []rune(candidate)) {
					other, seen = candidate, true
				}
			}
		}
		if seen {
			return fmt.Errorf("the concepts %q and %q %s: spell them alike, or tell them apart",
				other, name, label.Difference(other, name))
		}
		if twins[twin] = name; (twin == "total" || twin == "sum") && !inSets[concept] {
			return fmt.Errorf("%q stands where a concept belongs: leave the concepts of the total's row empty", name)
		}
	}
	return nil
}

// oneSlipApart reports whether two words differ by a letter that was added, changed or swapped with the next.
func oneSlipApart(a, b []rune) bool {
	const shortest = 5 // shorter words are often a letter apart
	if max(len(a), len(b)) < shortest {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (max(len(a), len(b)) == 1 || swapped) && !slices.ContainsFunc(slices.Concat(a, b), unicode.IsDigit)
}
