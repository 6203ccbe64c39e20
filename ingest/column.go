package ingest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"neurovenn/ingest/hdf5"
)

// column holds numbers or texts, in rows of one value or of several.
type column struct {
	name    string
	numbers []float64
	texts   []string // nil if it holds numbers
	ints    []int64  // the same numbers exactly, if they are integers
	ends    []int    // where each row ends; nil if each has one value
	flags   bool     // the numbers are booleans
	single  bool     // the numbers were float32
}

func (c *column) len() int { return max(len(c.numbers), len(c.texts)) }

func (c *column) rows() int {
	if c.ends != nil {
		return len(c.ends)
	}
	return c.len()
}

// row returns the positions of a row's values.
func (c *column) row(row int) (start, end int) {
	switch {
	case c.ends == nil:
		return row, row + 1
	case row == 0:
		return 0, c.ends[0]
	}
	return c.ends[row-1], c.ends[row]
}

// simplify makes a plain column of a ragged one whose rows each have one value.
func (c *column) simplify() {
	for row, end := range c.ends {
		if end != row+1 {
			return
		}
	}
	c.ends = nil
}

// labels returns the values as text.
func (c *column) labels() []string {
	if c.texts != nil {
		return c.texts
	}
	labels := make([]string, len(c.numbers))
	for i, x := range c.numbers {
		switch {
		case c.flags:
			labels[i] = strconv.FormatBool(x != 0)
		case c.ints != nil && c.ints[i] != math.MaxInt64:
			labels[i] = strconv.FormatInt(c.ints[i], 10)
		case c.single:
			labels[i] = numberLabel(x, 32)
		default:
			labels[i] = numberLabel(x, 64)
		}
	}
	return labels
}

// asNumbers returns the values as numbers, with NaN for blank text.
func (c *column) asNumbers() ([]float64, error) {
	if c.texts == nil {
		return c.numbers, nil
	}
	numbers := make([]float64, len(c.texts))
	for i, text := range c.texts {
		var ok bool
		if numbers[i], ok = asNumber(text); isBlank(text) {
			numbers[i] = math.NaN()
		} else if !ok {
			return nil, fmt.Errorf("%s: holds text such as %.40q, where numbers are needed", c.name, text)
		}
	}
	return numbers, nil
}

// summary says in a few words what the column holds.
func (c *column) summary() string {
	values := distinct(c.labels())
	if len(values) == 0 {
		return "no values"
	}
	if c.texts != nil || len(values) <= 6 {
		for i, v := range values[:min(6, len(values))] {
			values[i] = fmt.Sprintf("%.40s", v)
		}
		return count(len(values), "value") + ": " + list(values, 6-3*bit(len(values) > 6))
	}
	known := slices.DeleteFunc(slices.Clone(c.numbers), math.IsNaN)
	return fmt.Sprintf("%d values from %.7g to %.7g", len(values), slices.Min(known), slices.Max(known))
}

// readColumn reads a dataset whole. N×1 and 1×N are vectors, and any other
// array has a row for each step along its first axis.
func readColumn(n *node) (*column, error) {
	a, err := n.array(maxValues)
	if err != nil {
		return nil, err
	}
	c := &column{name: n.path, flags: a.Class == hdf5.Bool, single: isSingle(a)}
	if special, err := c.readMatlab(n); special || err != nil {
		return c, err
	}
	switch a.Class {
	case hdf5.Text, hdf5.Enum:
		c.texts, err = a.Strings()
	case hdf5.Pointer:
		err = c.readReferences(n)
	case hdf5.Sequence:
		err = c.readLists(a)
	case hdf5.Integer:
		if c.ints, err = a.Ints(); err == nil {
			c.numbers, err = a.Floats()
		}
	default:
		c.numbers, err = a.Floats()
	}
	if err != nil {
		return nil, err
	}
	for i, text := range c.texts {
		c.texts[i] = cleanLabel(text)
	}
	if shape := squeeze(a.Shape); len(shape) > 1 && c.ends == nil && a.Len() > 0 {
		for row := range shape[0] {
			c.ends = append(c.ends, (row+1)*(a.Len()/shape[0]))
		}
	}
	return c, nil
}

func squeeze(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(extent int) bool { return extent == 1 })
}

func (c *column) readLists(a *hdf5.Array) error {
	for i := range a.Len() {
		values, err := a.List(i)
		if err != nil {
			return err
		}
		if err := c.addRow(values); err != nil {
			return err
		}
	}
	c.simplify()
	return nil
}

func (c *column) addRow(values []float64) error {
	if len(c.numbers)+len(values) > maxValues {
		return fmt.Errorf("%s: holds more than the limit of %d values", c.name, maxValues)
	}
	c.numbers = append(c.numbers, values...)
	c.ends = append(c.ends, len(c.numbers))
	return nil
}

// checkText refuses text in another encoding, where two labels could look alike.
func (c *column) checkText() error {
	for i, text := range c.texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%s: value %d, %q, is neither ASCII nor UTF-8; write the labels as UTF-8", c.name, i, text)
		}
	}
	return nil
}

// validText marks the bytes of text that are not UTF-8, which no table may hold.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// readText returns the one string in a dataset, or "".
func readText(n *node) string {
	if n == nil || n.data == nil || n.data.Len() > 4096 {
		return ""
	}
	c, err := readColumn(n)
	if err != nil || c.len() != 1 {
		return ""
	}
	return validText(c.labels()[0])
}
