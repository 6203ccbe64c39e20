package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Number returns a cell of the current row as a finite number, or NaN if it is
// empty, NA or NaN. The decimal mark is a point or a comma. A value such as
// 1,234 is read as the rest of its column shows, and refused if nothing does.
func (r *Reader) Number(column int) (float64, error) {
	cell := r.Text(column)
	if cell == "" || cell[0] > '9' && (IsMissing(cell) || slices.Contains([]string{"na", "nan", "null"}, strings.ToLower(cell))) {
		return math.NaN(), nil
	}
	point, comma := readings(cell)
	switch {
	case math.IsNaN(point) && math.IsNaN(comma):
		return 0, r.Errorf("%s is %.40q, which is not a number", r.names[column], cell)
	case math.IsNaN(comma) || point == comma || r.Standard && !math.IsNaN(point) && !strings.Contains(cell, ","):
		return point, nil
	case math.IsNaN(point):
		return comma, nil
	}
	mark, decimal, grouped := byte('.'), point, comma
	if strings.Contains(cell, ",") {
		mark, decimal, grouped = ',', comma, point
	}
	switch m := r.survey(column); {
	case m.isDecimal(mark, r.separator):
		return decimal, nil
	case m.groups[mark] && !m.decimal[mark]:
		return grouped, nil
	}
	return 0, r.Errorf("%s is %q, which could mean %v or %v; write %v or %s0",
		r.names[column], cell, decimal, grouped, grouped, cell)
}

// marks is what a column's unambiguous numbers show about points and commas.
type marks struct {
	decimal, groups map[byte]bool
	whole           bool // some number has no mark
}

func (m marks) isDecimal(mark byte, separator rune) bool {
	other := '.' + ',' - mark
	switch {
	case m.groups[mark]:
		return false
	case m.decimal[mark] || m.groups[other]:
		return true
	case m.decimal[other]:
		return false
	case separator == ',':
		return mark == '.'
	}
	// Three decimals throughout, with the mark that goes with the separator.
	return !m.whole && (mark == ',') == (separator == ';')
}

func (r *Reader) survey(column int) marks {
	if m, ok := r.marks[column]; ok {
		return m
	}
	m := marks{decimal: map[byte]bool{}, groups: map[byte]bool{}}
	const enough = 10_000 // cells that show the marks
	for all, shown := r.Again(), 0; shown < enough && all.Next(); {
		cell := all.Text(column)
		point, comma := readings(cell)
		if math.IsNaN(point) == math.IsNaN(comma) {
			m.whole = m.whole || point == comma
			continue
		}
		shown++
		decimal, group := byte('.'), byte(',')
		if math.IsNaN(point) {
			decimal, group = group, decimal
		}
		m.decimal[decimal] = m.decimal[decimal] || strings.IndexByte(cell, decimal) >= 0
		m.groups[group] = m.groups[group] || strings.IndexByte(cell, group) >= 0
	}
	r.marks[column] = m
	return m
}

// readings returns a cell's value with a point and with a comma as the decimal
// mark, each NaN if the cell cannot be read that way.
func readings(cell string) (point, comma float64) {
	// Most cells can only be read in one way, which large tables need to find quickly.
	_, fraction, pointed := strings.Cut(cell, ".")
	if len(fraction) != 3 && !strings.ContainsFunc(cell, func(c rune) bool { return c > '9' || c < '-' }) {
		if x, err := strconv.ParseFloat(cell, 64); err == nil && pointed {
			return x, math.NaN()
		} else if err == nil {
			return x, x
		}
	}
	cell = strings.Replace(cell, "−", "-", 1)
	return reading(cell, ".", ","), reading(cell, ",", ".")
}

func reading(cell, decimal, group string) float64 {
	whole, fraction, hasFraction := strings.Cut(cell, decimal)
	for _, g := range []string{group, " ", "\u00a0", "\u202f", "'", "’"} {
		if strings.Contains(whole, g) {
			if !inThousands(strings.Split(strings.TrimLeft(whole, "+-"), g)) {
				return math.NaN()
			}
			whole = strings.ReplaceAll(whole, g, "")
			break
		}
	}
	if hasFraction {
		whole += "." + fraction
	}
	x, err := strconv.ParseFloat(whole, 64)
	if err != nil || math.IsInf(x, 0) || strings.ContainsAny(whole, "xX_") {
		return math.NaN()
	}
	return x
}

// inThousands reports whether digits are grouped as in 12,345,678.
func inThousands(groups []string) bool {
	for i, g := range groups {
		if !isWhole(g) || len(g) > 3 || i == 0 && g[0] == '0' || i > 0 && len(g) < 3 {
			return false
		}
	}
	return true
}

// Cells gathers a column of unknown type, with its rows in an order of the caller's.
// It holds numbers for as long as every cell is one, or is missing.
type Cells struct {
	Name    string            // as typed
	Numbers []float64         // NaN where missing; nil once a cell is no number
	IsBlank func(string) bool // unless nil, what else counts as an empty cell

	reader *Reader
	column int
	texts  []string
}

// Cells returns so many empty cells of a column.
func (r *Reader) Cells(column, rows int) *Cells {
	return &Cells{Name: r.typed[column], Numbers: slices.Repeat([]float64{math.NaN()}, rows),
		reader: r, column: r.Need(column), texts: make([]string, rows)}
}

// Take fills a cell from the reader's current row, unless that is empty. It reports
// false if the cell held something else.
func (c *Cells) Take(row int) (agrees bool) {
	text, was := c.reader.Text(c.column), c.texts[row]
	if text == "" || c.IsBlank != nil && c.IsBlank(text) {
		return true
	}
	if c.texts[row] = text; c.Numbers != nil {
		var err error
		if c.Numbers[row], err = c.reader.Number(c.column); err != nil {
			if c.Numbers[row], err = strconv.ParseFloat(text, 64); err != nil || !math.IsInf(c.Numbers[row], 0) {
				c.Numbers = nil
			}
		}
	}
	return was == "" || was == text
}

// Texts returns the cells as text, or nil if they are numbers.
func (c *Cells) Texts() []string {
	if c.Numbers != nil {
		return nil
	}
	return c.texts
}

// Filled gives the empty cells the value of one row, and returns all as text, and whether any has a value.
func (c *Cells) Filled(from int) (texts []string, some bool) {
	for row, text := range c.texts {
		if text == "" {
			if c.texts[row] = c.texts[from]; c.Numbers != nil {
				c.Numbers[row] = c.Numbers[from]
			}
		}
		some = some || text != ""
	}
	return c.texts, some
}
