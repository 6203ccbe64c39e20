package ingest

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/internal/sheet"
	"neurovenn/option"
	"neurovenn/recording"
)

// filter is a condition on one column, such as snr>=2 or area=CA1|CA3.
type filter struct {
	typed    option.Text // with its option
	column   string
	operator string
	values   []string // alternatives, for = and !=
}

var condition = regexp.MustCompile(`(?s)^([^<>=!]*)([<>=!]*)(.*)$`)

func parseFilters(name option.Name, texts []string) (filters []filter, _ error) {
	for _, text := range texts {
		parts := condition.FindStringSubmatch(text)
		f := filter{typed: option.Textf("%s %q", name, text), column: strings.TrimSpace(parts[1]), operator: parts[2]}
		if f.operator == "==" {
			f.operator = "="
		}
		f.values = seq.Map(strings.Split(parts[3], "|"), func(v string) string { return label.Clean(strings.Trim(strings.TrimSpace(v), `"'`)) })
		switch {
		case f.column == "" || !slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, f.operator):
			return nil, option.Errorf("%s: write a column, one of = != < <= > >=, and a value, such as 'isi_violations<0.5'", f.typed)
		case strings.ContainsAny(parts[3], "<>="):
			return nil, option.Errorf("%s: give one condition, and repeat %s for each further one", f.typed, name)
		case f.orders() && (!label.IsNumber(f.values[0]) || len(f.values) > 1):
			return nil, option.Errorf("%s: %s needs one number, with a point as its decimal mark", f.typed, f.operator)
		}
		filters = append(filters, f)
	}
	return filters, nil
}

func (f filter) orders() bool { return strings.ContainsAny(f.operator, "<>") }

// matches returns which of a column's values equal one of the filter's, or lie on the right side of it.
func (f filter) matches(c *recording.Column) ([]bool, error) {
	if f.orders() && c.Ends != nil {
		return nil, fmt.Errorf("%s holds several values per row, so only = and != apply", c.Name)
	}
	if c.Texts != nil && !f.orders() {
		isValue, missing := label.Among(f.values), slices.ContainsFunc(f.values, sheet.IsMissing) // such as NA, which is read as empty
		return seq.Map(c.Labels(), func(text string) bool { return isValue(text) || missing && text == "" }), nil
	}
	numbers, err := c.Floats()
	bounds := make([]float64, len(f.values))
	for i, value := range f.values {
		bound, isNumber := label.Number(value)
		switch truth, notFlag := strconv.ParseBool(value); {
		case notFlag == nil:
			bounds[i] = float64(bit(truth))
		case !isNumber:
			err = cmp.Or(err, fmt.Errorf("%s holds numbers, and %q is not one", c.Name, value))
		case c.Single:
			bounds[i] = float64(float32(bound)) // so that a stored 0.1 equals a typed one
		default:
			bounds[i] = bound
		}
	}
	less, equal, greater := strings.Contains(f.operator, "<"), strings.Contains(f.operator, "="), strings.Contains(f.operator, ">")
	return seq.Map(numbers, func(x float64) bool {
		return slices.ContainsFunc(bounds, func(b float64) bool { return less && x < b || equal && x == b || greater && x > b })
	}), err
}

// passing returns the rows of a table that pass all the filters, in ascending order. Some must.
// A row of several values passes = if any is equal, and != if none is.
func (s *Checked) passing(t *recording.Table, filters []filter) ([]int, error) {
	kept := upTo(t.Rows())
	for _, f := range filters {
		var matches []bool
		c, err := t.Column(f.column)
		if err == nil {
			matches, err = f.matches(c)
		}
		if err != nil {
			return nil, option.Errorf("%s: %w", f.typed, err)
		}
		passes := func(row int) bool { return slices.Contains(inRow(c, matches, row), true) != (f.operator == "!=") }
		if kept = seq.Filter(kept, passes); kept == nil {
			err = option.Errorf("%s: no row of %s is left; %s holds %s", f.typed, t.Name, f.column, summary(c))
			return nil, recording.Rejected{Err: err}
		}
		if !slices.Contains(matches, true) {
			s.report.note("%s removes nothing: %s holds %s", f.typed, f.column, summary(c))
		}
	}
	return kept, nil
}

// summary says in a few words what a column holds.
func summary(c *recording.Column) string {
	values := label.Distinct(c.Labels())
	if len(values) == 0 {
		return "no values"
	}
	if c.Texts != nil || len(values) <= 6 {
		for i, v := range values[:min(6, len(values))] {
			if !label.IsPath(v) { // cut short, a folder would pass for a name in an export
				values[i] = fmt.Sprintf("%.40s", v)
			}
		}
		return english.Plain(len(values), "value") + ": " + label.List(values, 6-3*bit(len(values) > 6))
	}
	known := slices.DeleteFunc(slices.Clone(c.Numbers), math.IsNaN)
	return fmt.Sprintf("%d values from %.7g to %.7g", len(values), slices.Min(known), slices.Max(known))
}

var (
	verdictName    = regexp.MustCompile(`(?i)quality|label|group|type|class|curat|status|sort|kind|tag`)
	tuningName     = regexp.MustCompile(`(?i)stim|pref|best`) // to such a column, noise is something that was shown
	classifierName = regexp.MustCompile(`(?i)^ks_?label|^bc_|bombcell|unitrefine|classifier|decoder|predict|auto`)
	noiseWord      = regexp.MustCompile(`(?i)^(is_?)?(noise|art[ie]facts?|unassigned|garbage|trash)$`)
	neuronWord     = regexp.MustCompile(`(?i)^(good|accept(ed)?|[sm]ua?|(single|multi)([-_ ]?unit)?)$`)
)

// withoutNoise returns those of some units that are not marked as no neuron, in a column of verdicts or by a flag.
// The listed columns overrule the file's, and a curator's a classifier's. A filter that asks for the mark keeps them.
func (s *Checked) withoutNoise(units []int) ([]int, error) {
	verdicts, last := make([]int, len(s.units.Trains)), "" // the weightiest: odd for noise, and even for a neuron
	for _, name := range s.units.Carried {
		isFlag := noiseWord.MatchString(name) || name == "unsorted"
		if !isFlag && (!verdictName.MatchString(name) || tuningName.MatchString(name)) {
			continue
		}
		c, err := s.units.Table.Column(name)
		if err != nil && (isFlag || name == "quality" || name == "group") { // any other is left out with a note
			return nil, err
		}
		asked := slices.ContainsFunc(s.unitFilters, func(f filter) bool {
			return f.operator == "=" && (f.column == name || f.column == "source_id" || f.column == "id")
		})
		if err != nil || c.Ends != nil {
			continue
		}
		weight := 2*bit(!classifierName.MatchString(name)) + 4*bit(slices.Contains(s.listed, name))
		for i, value := range c.Labels() {
			switch isNoise := isFlag && (value == "true" || value == "1") || !isFlag && noiseWord.MatchString(value); {
			case isNoise && !asked:
				verdicts[i], last = max(verdicts[i], weight+1), name
			case isNoise || neuronWord.MatchString(value):
				verdicts[i] = max(verdicts[i], weight)
			}
		}
	}
	kept := seq.Filter(units, func(i int) bool { return verdicts[i]%2 == 0 })
	if kept == nil {
		return nil, recording.Rejected{Err: option.Errorf("no units: all are marked as noise, artifact or unassigned; "+
			"to keep them, ask for their %s with %s", last, optUnits)}
	}
	return kept, nil
}
