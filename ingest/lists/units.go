package lists

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/internal/sheet"
	"neurovenn/recording"
)

// unitList is what the user's list says of one recording.
type unitList struct {
	*rows
	units *recording.Units
	byID  map[string][]int
	cells []*sheet.Cells // of the columns that name no unit: a row for each unit, then one for the whole recording
}

// ApplyUnits lets the list overrule what a source says of its units. It returns the columns that
// it adds or changes, or nil if it has no row for the recording. A column that is, in any letter case,
// one of the source's or else a measured one takes that name.
func (l List) ApplyUnits(units *recording.Units, measured ...string) (columns []string, err error) {
	err = l.readOwn([]string{"recording"}, (*rows).checkNames, func(r *rows, _ []string) {
		list := newUnitList(r, units, measured)
		for r.next() {
			columns = []string{}
			list.take()
		}
		for _, c := range list.cells {
			if slices.ContainsFunc(c.Texts(), func(text string) bool { return text != "" }) {
				columns = append(columns, c.Name)
			}
		}
		list.apply()
	})
	return columns, err
}

func (r *rows) checkNames() {
	r.checkOwner()
	r.checkTwin("subject", r.label("subject"))
	r.checkTwin("area", r.label("area"))
}

func newUnitList(r *rows, units *recording.Units, measured []string) *unitList {
	l := &unitList{rows: r, units: units, byID: map[string][]int{}}
	for i, t := range units.Trains {
		id := label.Whole(label.Clean(t.ID))
		l.byID[id] = append(l.byID[id], i)
	}
	own := units.Table.Names()
	known := slices.Concat(own, measured)
	for _, name := range r.Columns() {
		if name == "" || slices.Contains([]int{r.Column("unit"), r.Column("source_id"), r.Column("recording")}, r.Column(name)) {
			continue
		}
		c := r.Cells(r.Column(name), len(units.Trains)+1)
		alike := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, c.Name) })
		if slices.Contains([]string{"subject", "area", "electrode", "neuron"}, name) {
			c.Name, c.Numbers, c.IsBlank = name, nil, namesNothing
		} else if alike >= 0 && !slices.Contains(own, c.Name) {
			c.Name = known[alike]
		}
		l.cells = append(l.cells, c)
	}
	return l
}

// namesNothing reports whether a cell is what people type where they know no name, such as - or ?.
func namesNothing(text string) bool {
	return label.IsUnknown(text) || !strings.ContainsFunc(text, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
}

// take takes the current row.
func (l *unitList) take() {
	unit, whole := l.findUnit(), len(l.units.Trains)
	if unit == whole && !namesNothing(l.label("neuron")) {
		l.Refuse("a neuron needs a unit or a source_id, but this row is for the whole recording")
	}
	for _, c := range l.cells {
		row := unit
		if c.Name == "subject" {
			row = whole
		}
		if !c.Take(row) {
			l.Refuse("an earlier row gives another %s", c.Name)
		}
	}
}

// findUnit returns the position of the unit that the current row names, or the number of units if it names none.
func (l *unitList) findUnit() int {
	typed, id, n := l.label("unit"), l.label("source_id"), len(l.units.Trains)
	named := l.byID[id]
	switch unit, err := strconv.Atoi(typed); {
	case typed == "" && id == "":
	case id != "" && named == nil:
		l.Refuse("no unit has the source_id %.40q; they begin with %s", id, l.someIDs())
	case typed == "" && len(named) > 1:
		l.Refuse("%d units have the source_id %.40q; tell them apart with the column unit", len(named), id)
	case typed == "":
		return named[0]
	case err != nil || unit < 0 || unit >= n:
		l.Refuse("unit is %.40q, but is a position from 0 to %d; for the source's own names, such as %s, head the column source_id",
			typed, n-1, l.someIDs())
	case id != "" && !slices.Contains(named, unit):
		l.Refuse("unit %d has the source_id %.40q, not %.40q; was the recording sorted again?", unit, l.units.Trains[unit].ID, id)
	case id == "" && l.units.IDColumn == "unit" && !slices.Contains(l.byID[typed], unit):
		l.Refuse("the table's own column unit does not count from 0 without gaps, so it is unclear which is meant; " +
			"head the list's column source_id")
	default:
		return unit
	}
	return n
}

func (l *unitList) someIDs() string {
	return label.List(seq.Map(l.units.Trains[:min(3, len(l.units.Trains))], func(t recording.Train) string { return t.ID }), 3)
}

// apply sets the units' fields, and puts the list's columns over the source's.
func (l *unitList) apply() {
	u, whole := l.units, len(l.units.Trains)
	var listed []recording.Column
	for _, c := range l.cells {
		texts, filled := c.Filled(whole)
		column := recording.Column{Name: c.Name, Texts: texts[:whole]}
		switch c.Name {
		case "subject":
			u.Subject = cmp.Or(texts[whole], u.Subject)
			continue
		case "area", "electrode", "neuron":
			for i, text := range column.Texts {
				t := &u.Trains[i]
				field := map[string]*string{"area": &t.Area, "electrode": &t.Electrode, "neuron": &t.Neuron}[c.Name]
				*field = cmp.Or(label.Whole(text), *field)
				column.Texts[i] = *field
			}
		default:
			own, err := u.Table.Find(c.Name)
			if err != nil {
				l.Stop(err)
				return
			}
			if filled {
				u.Carried = recording.AppendNew(u.Carried, c.Name)
			}
			if filled && c.Numbers != nil {
				column.Numbers, column.Texts = c.Numbers[:whole], nil
			}
			column = merged(column, own)
		}
		listed = append(listed, column)
	}
	u.Table.Overrule(listed)
}

// merged returns a listed column, with the source's own values where the list has none.
func merged(listed recording.Column, own *recording.Column) recording.Column {
	labels := listed.Labels()
	isOther := func(text string) bool { return text != "" && text != "true" && text != "false" }
	if flags := seq.Map(labels, label.Loose); !slices.ContainsFunc(flags, isOther) {
		listed.Texts = flags // a spreadsheet's TRUE and FALSE, spelt as a file's flags are
	}
	if own == nil || own.Ends != nil {
		return listed
	}
	from := make([]int, len(labels))
	for i, text := range labels {
		if from[i] = i; text != "" {
			from[i] += len(labels)
		}
	}
	if slices.Max(from) < len(labels) {
		return *own
	}
	both := recording.Concat(listed.Name, []*recording.Column{own, &listed})
	return *both.Take(from)
}
