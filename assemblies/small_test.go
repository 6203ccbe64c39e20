package assemblies_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"neurovenn/assemblies"
)

// letters reads "ab" as the set {0, 1}.
func letters(name string) assemblies.Set {
	set := assemblies.Set{}
	for _, letter := range name {
		set = append(set, int(letter-'a'))
	}
	return set
}

type sizes map[string]float64

func (s sizes) diagram() assemblies.Diagram {
	d := assemblies.Diagram{}
	for name, size := range s {
		d = append(d, assemblies.Region{Concepts: letters(name), Size: size})
	}
	d.Sort()
	return d
}

// table lists the sizes as intersections. The other sets are unknown.
func (s sizes) table() assemblies.Table {
	t := assemblies.Table{Order: 2}
	for _, r := range s.diagram() {
		t.Rows = append(t.Rows, assemblies.Intersection{Concepts: r.Concepts, Size: r.Size})
		if t.Order = max(t.Order, len(r.Concepts)); len(r.Concepts) > 0 {
			t.Concepts = max(t.Concepts, r.Concepts[len(r.Concepts)-1]+1)
		}
	}
	t.Names = strings.Split("ABCDEF"[:t.Concepts], "")
	return t
}

func TestSmallDiagrams(t *testing.T) {
	for name, regions := range map[string]sizes{
		"nothing":              {},
		"no unit responds":     {"": 7},
		"dependent":            {"a": 5, "b": 3, "ab": 2, "": 90},
		"nested":               {"a": 1, "ab": 2, "abc": 3, "abcd": 4, "abcde": 5, "abcdef": 6},
		"identical assemblies": {"ab": 4, "abc": 2, "c": 1},
		"empty assembly":       {"a": 4, "ac": 2, "": 1},
		"fractions":            {"a": 0.25, "bc": 0.125, "abd": 0.5},
		"huge beside tiny":     {"abc": 1e6, "bcd": 1.0 / 1024, "a": 1, "": 1e7},
		"astronomic":           {"ab": 0x1p900, "bc": 0x1p901},
	} {
		for order := 3; order <= assemblies.MaxOrder; order++ {
			found := mustRecover(t, regions.diagram().Intersections(6, order), assemblies.Options{})
			same := func(a, b assemblies.Region) bool {
				return slices.Equal(a.Concepts, b.Concepts) && math.Abs(a.Size/b.Size-1) < 1e-5
			}
			if !slices.EqualFunc(found.Diagram, regions.diagram(), same) || found.Verdict != assemblies.Unique {
				t.Errorf("%s, order %d: %+v", name, order, found)
			}
		}
	}
}

func TestTypedTables(t *testing.T) {
	for _, c := range []struct {
		table, regions sizes
		verdict        assemblies.Verdict
		reason         string
	}{
		{sizes{}, sizes{}, assemblies.Unique, ""},
		{sizes{"a": 0, "b": 0, "ab": 0}, sizes{}, assemblies.Unique, ""},
		{sizes{"a": 10, "b": 6, "ab": 4}, sizes{"a": 6, "b": 2, "ab": 4}, assemblies.Unique, ""},
		{sizes{"a": 0.3, "b": 0.2, "ab": 0.1}, sizes{"a": 0.2, "b": 0.1, "ab": 0.1}, assemblies.Unique, ""},
		{sizes{"": 12, "a": 10, "ab": 4}, nil, assemblies.Ambiguous, ""},
		{sizes{"a": 5, "b": 3}, nil, assemblies.Ambiguous, ""},
		{sizes{"ab": 5, "ac": 0, "bc": 0}, sizes{"ab": 5}, assemblies.Fits, "cannot be counted"},
		{sizes{"a": 10, "b": 5, "ab": 8}, nil, assemblies.NoFit, "{A, B}, of size 8, is larger than {B}, of size 5"},
		{sizes{"a": 10.5, "b": 5.5, "ab": 5.75}, nil, assemblies.NoFit, "is larger than {B}"},
		{sizes{"a": 3, "b": -2, "ab": 0}, nil, assemblies.NoFit, "{B} has the negative size -2"},
		{sizes{"": 10, "a": 8, "b": 8, "ab": 1}, nil, assemblies.NoFit, "{A, B} together hold 5 more units than the total"},
		{sizes{"a": 4, "b": 4, "c": 4, "ab": 3, "ac": 3, "bc": 0, "abc": 0}, nil, assemblies.NoFit, "in {A} but in none of {B, C}"},
		{sizes{"a": 4, "b": 4, "c": 4, "ab": 3, "ac": 3, "bc": 0}, nil, assemblies.NoFit, "No diagram can produce"},
	} {
		found := mustRecover(t, c.table.table(), assemblies.Options{})
		if found.Verdict != c.verdict || !strings.Contains(found.Reason, c.reason) ||
			c.regions != nil && !reflect.DeepEqual(found.Diagram, c.regions.diagram()) {
			t.Errorf("%v: %+v", c.table, found)
		}
	}
}

func TestStatedErrorsExcuseASmallContradiction(t *testing.T) {
	for stdErr, want := range map[float64]assemblies.Verdict{2: assemblies.Fits, 0.1: assemblies.NoFit} {
		table := sizes{"a": 100, "b": 50, "ab": 52}.table()
		for i := range table.Rows {
			table.Rows[i].StdErr = stdErr
		}
		if found := mustRecover(t, table, assemblies.Options{}); found.Verdict != want || len(found.Diagram) != 2 {
			t.Errorf("errors of %g: %+v", stdErr, found)
		}
	}
}

func TestRefusals(t *testing.T) {
	type input struct {
		assemblies.Table
		assemblies.Options
	}
	for message, spoil := range map[string]func(*input){
		"order from 2 to 5":    func(in *input) { in.Order = 6 },
		"the limit is 20000":   func(in *input) { in.Concepts = assemblies.MaxConcepts + 1 },
		"1 names for 2":        func(in *input) { in.Names = in.Names[:1] },
		"not an ascending set": func(in *input) { in.Rows[0].Concepts = assemblies.Set{1, 0} },
		"tested set":           func(in *input) { in.Tested = []assemblies.Set{{2}} },
		"{A} has two rows":     func(in *input) { in.Rows = append(in.Rows, in.Rows[0]) },
		"{A} is infinite":      func(in *input) { in.Rows[0].Size = math.Inf(1) },
		"{A} is negative":      func(in *input) { in.Rows[0].StdErr = -1 },
		"unknown method":       func(in *input) { in.Method = "guess" },
		"effort":               func(in *input) { in.Effort = -1 },
		"works from pairs":     func(in *input) { in.Method = assemblies.Spectral },
		"allows unknown":       func(in *input) { in.Method, in.Order, in.Rows = assemblies.Spectral, 3, in.Rows[1:] },
	} {
		in := input{Table: sizes{"a": 10, "b": 6, "ab": 4}.table()}
		spoil(&in)
		if _, err := assemblies.Recover(t.Context(), in.Table, in.Options); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("want %q, got %v", message, err)
		}
	}
}
