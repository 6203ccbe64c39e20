package ingest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// filter is a condition on one column, such as snr>=2 or area=CA1|CA3.
type filter struct {
	typed    string // with its flag
	column   string
	operator string
	values   []string // alternatives, for = and !=
}

func parseFilters(flag string, texts []string) ([]filter, error) {
	filters := make([]filter, len(texts))
	for i, text := range texts {
		f := &filters[i]
		f.typed = fmt.Sprintf("%s %q", flag, text)
		at := strings.IndexAny(text, "<>=!")
		rest := strings.TrimLeft(text[max(at, 0):], "<>=!")
		if at >= 0 {
			f.column, f.operator = strings.TrimSpace(text[:at]), text[at:len(text)-len(rest)]
		}
		if f.operator == "==" {
			f.operator = "="
		}
		if f.column == "" || !slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, f.operator) {
			return nil, fmt.Errorf("%s: write a column, one of = != < <= > >=, and a value, such as 'isi_violations<0.5'", f.typed)
		}
		if strings.ContainsAny(rest, "<>=") {
			return nil, fmt.Errorf("%s: give one condition, and repeat %s for each further one", f.typed, flag)
		}
		for value := range strings.SplitSeq(rest, "|") {
			f.values = append(f.values, cleanLabel(strings.Trim(strings.TrimSpace(value), `"'`)))
		}
		if _, isNumber := asNumber(f.values[0]); f.orders() && (!isNumber || len(f.values) > 1) {
			return nil, fmt.Errorf("%s: %s needs one number, with a point as its decimal mark", f.typed, f.operator)
		}
	}
	return filters, nil
}

func (f filter) orders() bool { return f.operator != "=" && f.operator != "!=" }

// apply clears keep for the rows that fail. A row of several values passes = if
// any is equal, and != if none is. It returns whether any value was a match.
func (f filter) apply(c *column, keep []bool) (matched bool, err error) {
	if f.orders() && c.ends != nil {
		return false, fmt.Errorf("%s: %s holds several values per row, so only = and != apply", f.typed, c.name)
	}
	matches, err := f.matcher(c)
	if err != nil {
		return false, err
	}
	for row := range keep {
		hit := false
		for i, end := c.row(row); i < end && !hit; i++ {
			hit = matches(i)
		}
		matched = matched || hit
		keep[row] = keep[row] && hit != (f.operator == "!=")
	}
	return matched, nil
}

func (f filter) matcher(c *column) (func(i int) bool, error) {
	if c.texts != nil && !f.orders() {
		return func(i int) bool {
			return slices.ContainsFunc(f.values, func(v string) bool { return sameLabel(v, c.texts[i]) })
		}, nil
	}
	numbers, err := c.asNumbers()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.typed, err)
	}
	bounds := make([]float64, len(f.values))
	for i, value := range f.values {
		bound, ok := asNumber(value)
		if truth, err := strconv.ParseBool(value); !ok && err == nil {
			bound, ok = map[bool]float64{true: 1}[truth], true
		}
		if !ok {
			return nil, fmt.Errorf("%s: %s holds numbers, and %q is not one", f.typed, c.name, value)
		}
		if bounds[i] = bound; c.single {
			bounds[i] = float64(float32(bound)) // so that a stored 0.1 equals a typed one
		}
	}
	return func(i int) bool {
		switch x := numbers[i]; f.operator {
		case "<":
			return x < bounds[0]
		case "<=":
			return x <= bounds[0]
		case ">":
			return x > bounds[0]
		case ">=":
			return x >= bounds[0]
		default:
			return slices.Contains(bounds, x)
		}
	}, nil
}

// passing returns which rows of a table pass all the filters. Some must.
func passing(t *table, filters []filter, report *Report) ([]bool, error) {
	keep := slices.Repeat([]bool{true}, t.rows)
	for _, f := range filters {
		c, err := t.column(f.column)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.typed, err)
		}
		matched, err := f.apply(c, keep)
		switch {
		case err != nil:
			return nil, err
		case !slices.Contains(keep, true):
			return nil, fmt.Errorf("%s: no row of %s is left; %s holds %s", f.typed, t.name, f.column, c.summary())
		case !matched:
			report.note("%s removes nothing: %s holds %s", f.typed, f.column, c.summary())
		}
	}
	return keep, nil
}
