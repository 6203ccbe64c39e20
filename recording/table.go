package recording

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
)

// Table is a set of columns with the same rows.
type Table struct {
	Name    string
	Stored  Store    // columns that are read when asked for; may be nil
	Columns []Column // used where Stored has no such column

	listed  []Column // which take precedence over both
	rows    int
	counted string // the column that set rows; empty until one has
}

// Store holds columns that are costly to read.
type Store interface {
	Names() []string
	Column(name string) (*Column, error) // nil if there is none
}

// Names returns the columns' names, the stored ones first.
func (t *Table) Names() (names []string) {
	if t.Stored != nil {
		names = t.Stored.Names()
	}
	for _, c := range slices.Concat(t.listed, t.Columns) {
		names = AppendNew(names, c.Name)
	}
	return names
}

// Overrule puts columns in the place of any that have their names.
func (t *Table) Overrule(columns []Column) { t.listed = columns }

// Find returns a column, or nil if there is none.
func (t *Table) Find(name string) (c *Column, err error) {
	isNamed := func(c Column) bool { return c.Name == name }
	if i := slices.IndexFunc(t.listed, isNamed); i >= 0 {
		c = &t.listed[i]
	} else if t.Stored != nil {
		c, err = t.Stored.Column(name)
	}
	if i := slices.IndexFunc(t.Columns, isNamed); c == nil && i >= 0 {
		c = &t.Columns[i]
	}
	if c == nil || err != nil {
		return nil, err
	}
	return c, t.Expect(c.Name, c.Rows())
}

// Column is Find for a column that must be there.
func (t *Table) Column(name string) (*Column, error) {
	c, err := t.Find(name)
	if c == nil && err == nil {
		err = fmt.Errorf("%s has no column %q; it has %s", t.Name, name, label.List(t.Names(), 40))
	}
	return c, err
}

// Rows returns the length of the first column that was found or expected.
func (t *Table) Rows() int { return t.rows }

// Expect holds what has so many rows to the length of the table.
func (t *Table) Expect(name string, rows int) error {
	if t.counted == "" {
		t.rows, t.counted = rows, name
	}
	if rows != t.rows {
		return fmt.Errorf("%s has %s, but %s has %d; columns of unequal length cannot be matched",
			name, english.Plain(rows, "row"), t.counted, t.rows)
	}
	return nil
}

// Stack is a [Store] of tables on top of each other. A column is blank where a table lacks it.
type Stack []Stacked

// Stacked is some rows of a table.
type Stacked struct {
	Table *Table
	Rows  []int
}

// Names implements [Store].
func (s Stack) Names() (names []string) {
	for _, part := range s {
		names = AppendNew(names, part.Table.Names()...)
	}
	return names
}

// Column implements [Store].
func (s Stack) Column(name string) (*Column, error) {
	var parts []*Column
	found := false
	for _, part := range s {
		c, err := part.Table.Find(name)
		if err != nil {
			return nil, err
		}
		if found = found || c != nil; c == nil || c.Ends != nil {
			parts = append(parts, &Column{Numbers: slices.Repeat([]float64{math.NaN()}, len(part.Rows))})
		} else {
			parts = append(parts, c.Take(part.Rows))
		}
	}
	if !found {
		return nil, nil
	}
	return new(Concat(name, parts)), nil
}

// AppendNew appends the names that are not there yet.
func AppendNew(names []string, more ...string) []string {
	names = slices.Clip(names)
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Column holds values in just one of Numbers, Flags and Texts.
type Column struct {
	Name    string
	Numbers []float64
	Flags   []bool
	Texts   []string

	Ends   []int   // where each row's values end; nil if each row has one
	Exact  []int64 // Numbers without rounding, if they were stored as integers
	Single bool    // Numbers were stored as float32
}

// Len returns the number of values.
func (c *Column) Len() int { return max(len(c.Numbers), len(c.Flags), len(c.Texts)) }

// Rows returns the number of rows.
func (c *Column) Rows() int {
	if c.Ends != nil {
		return len(c.Ends)
	}
	return c.Len()
}

// Row returns the positions of a row's values.
func (c *Column) Row(row int) (start, end int) {
	switch {
	case c.Ends == nil:
		return row, row + 1
	case row == 0:
		return 0, c.Ends[0]
	}
	return c.Ends[row-1], c.Ends[row]
}

// Simplify makes a plain column of a ragged one whose rows each have one value.
func (c *Column) Simplify() {
	for row, end := range c.Ends {
		if end != row+1 {
			return
		}
	}
	c.Ends = nil
}

// Labels returns the values as clean text.
func (c *Column) Labels() []string {
	labels := make([]string, c.Len())
	for i := range labels {
		switch {
		case c.Texts != nil:
			labels[i] = label.Clean(c.Texts[i])
		case c.Flags != nil:
			labels[i] = strconv.FormatBool(c.Flags[i])
		case c.Exact != nil && c.Exact[i] != math.MaxInt64:
			labels[i] = strconv.FormatInt(c.Exact[i], 10)
		case c.Single:
			labels[i] = label.Of(c.Numbers[i], 32)
		default:
			labels[i] = label.Of(c.Numbers[i], 64)
		}
	}
	return labels
}

// Floats returns the values as numbers, with 1 for true and NaN for blank text.
func (c *Column) Floats() ([]float64, error) {
	if c.Numbers != nil {
		return c.Numbers, nil
	}
	numbers := make([]float64, c.Len())
	for i, text := range c.Labels() {
		var ok bool
		switch numbers[i], ok = label.Number(text); {
		case c.Flags != nil:
			numbers[i] = map[bool]float64{true: 1}[c.Flags[i]]
		case label.IsBlank(text):
			numbers[i] = math.NaN()
		case !ok:
			return nil, fmt.Errorf("%s: holds text such as %.40q, where numbers are needed", c.Name, text)
		}
	}
	return numbers, nil
}

// Concat joins columns that have one value in each row. If any holds text, the result does.
func Concat(name string, parts []*Column) Column {
	c := Column{Name: name, Single: parts[0].Single}
	isText := slices.ContainsFunc(parts, func(part *Column) bool { return part.Texts != nil })
	isNumeric := slices.ContainsFunc(parts, func(part *Column) bool { return len(part.Numbers) > 0 })
	for _, part := range parts {
		switch {
		case isText:
			c.Texts = append(c.Texts, part.Labels()...)
		case isNumeric:
			numbers, _ := part.Floats()
			c.Numbers = append(c.Numbers, numbers...)
		default:
			c.Flags = append(c.Flags, part.Flags...)
		}
	}
	return c
}

// Take returns the values at some positions, one to a row.
func (c *Column) Take(at []int) *Column {
	return &Column{Name: c.Name, Single: c.Single, Numbers: take(c.Numbers, at), Flags: take(c.Flags, at),
		Texts: take(c.Texts, at), Exact: take(c.Exact, at)}
}

func take[T any](values []T, at []int) []T {
	if len(values) == 0 || len(at) == 0 {
		return nil
	}
	return seq.Pick(values, at)
}
