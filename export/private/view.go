// Package private keeps absolute paths and dates out of what is handed on.
package private

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// wallClock is the least onset, in seconds, that is taken to count from an epoch: about 3 years.
const wallClock = 1e8

// Onset returns an onset that does not tell the day, given its recording's first.
func Onset(onset, first float64) float64 {
	if first < wallClock {
		return onset
	}
	return onset - math.Floor(first)
}

var (
	conceptColumn = regexp.MustCompile(`^(concept(_\d+)?|nearest)$`)
	dateColumn    = regexp.MustCompile(`(?i)(^|[^a-z])date|date($|[^a-z])`)
	fittedTimes   = regexp.MustCompile(`"fitted_ns":\[[^"\]]*"\w+":\d{18}[^\]]*\]`)
)

// View is a folder of tables as they are handed on. Different names stay
// different, and each is the same in all tables.
type View struct {
	columnar.Folder
	names    map[string]string  // of all concepts, recordings and subjects
	replacer *strings.Replacer  // of those that change; nil if none does
	starts   map[string]float64 // each recording's first onset
}

// Open learns the names in a folder of results.
func Open(ctx context.Context, in columnar.Folder) (*View, error) {
	v := &View{Folder: in, names: map[string]string{}, starts: map[string]float64{}}
	// Trials name every concept. Results that have no trials name theirs in the other tables.
	sources := []string{schemas.Recordings.Name, schemas.Trials.Name}
	if _, err := in.Head(schemas.Trials.File()); err != nil {
		sources = append(sources, schemas.RegionConcepts.Name, schemas.Alternatives.Name, schemas.Pools.Name,
			schemas.Latents.Name, schemas.FamilyChanges.Name, schemas.OverlapChanges.Name, schemas.UnitChanges.Name)
	}
	for _, table := range sources {
		if err := in.Scan(ctx, schemas.Layout{Name: table}.File(), v.learn); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	Distinct(v.names, "#")
	v.replacer = replacer(v.names)
	return v, nil
}

// shortener returns how the names in a column change, or nil if it holds no names.
func shortener(column string) func(string) string {
	switch {
	case column == "recording" || column == "subject" || column == "pool":
		return withoutDates
	case conceptColumn.MatchString(column):
		return Label
	}
	return nil
}

func (v *View) learn(record arrow.Record) error {
	for i, column := range record.Columns() {
		if shorten := shortener(record.ColumnName(i)); shorten != nil {
			columnar.MapText(column, func(name string) string {
				if _, known := v.names[name]; !known {
					name = strings.Clone(name)
					v.names[name] = shorten(name)
				}
				return name
			})
		} else if onsets, ok := column.(*array.Float64); ok && record.ColumnName(i) == "onset" {
			for row, onset := range onsets.Float64Values() {
				name := record.Column(0).ValueStr(row)
				if first, known := v.starts[name]; !known || onset < first {
					v.starts[strings.Clone(name)] = onset
				}
			}
		}
	}
	return nil
}

// Text returns a name or a message as the tables have it.
func (v *View) Text(s string) string {
	if short, isName := v.names[s]; isName {
		return short
	}
	return Text(v.rename(s))
}

// JSON is [View.Text] for each string of a JSON text.
func (v *View) JSON(text string) string { return inJSON(text, v.Text) }

func (v *View) rename(s string) string {
	if v.replacer == nil {
		return s
	}
	return v.replacer.Replace(s)
}

// Head implements [columnar.Folder].
func (v *View) Head(file string) (columnar.Head, error) {
	head, err := v.Folder.Head(file)
	head.Metadata = maps.Clone(head.Metadata)
	for key, value := range head.Metadata {
		head.Metadata[key] = v.JSON(value)
	}
	return head, err
}

// Scan implements [columnar.Folder].
func (v *View) Scan(ctx context.Context, file string, visit func(arrow.Record) error, wanted ...string) error {
	if slices.Contains(wanted, "onset") {
		wanted = append([]string{"recording"}, wanted...)
	}
	return v.Folder.Scan(ctx, file, func(record arrow.Record) error {
		columns := slices.Clone(record.Columns())
		for i, column := range columns {
			switch name := record.ColumnName(i); {
			case file == schemas.Units.File() && !schemas.Units.Arrow().HasField(name):
				columns[i] = ownColumn(name, column)
			case file == schemas.Trials.File() && name == "onset":
				columns[i] = columnar.MapNumbers(column, func(row int, onset float64) float64 {
					return Onset(onset, v.starts[record.Column(0).ValueStr(row)])
				})
			default:
				columns[i] = v.column(name, column)
			}
		}
		return visit(array.NewRecord(record.Schema(), columns, record.NumRows()))
	}, wanted...)
}

func (v *View) column(name string, column arrow.Array) arrow.Array {
	switch {
	case name == "train", v.replacer == nil && (name == "label" || shortener(name) != nil):
		return column
	case name == "label":
		return columnar.MapText(column, v.rename)
	case name == "source": // its paths lie within the file
		return columnar.MapText(column, withoutDates)
	case name == "definition":
		return columnar.MapText(column, func(s string) string { return v.JSON(fittedTimes.ReplaceAllString(s, `"fitted_ns":null`)) })
	}
	return columnar.MapText(column, v.Text)
}

// ownColumn empties the paths and dates of a unit column that a file brought.
func ownColumn(name string, column arrow.Array) arrow.Array {
	isDate, isID := dateColumn.MatchString(name), strings.HasSuffix(strings.ToLower(name), "id")
	column = columnar.MapNumbers(column, func(_ int, x float64) float64 {
		sinceEpoch := slices.ContainsFunc([]float64{1e9, 1e12, 1e15, 1e18}, func(unit float64) bool { return unit <= x && x < 5*unit })
		if isDate || sinceEpoch && !isID {
			return math.NaN()
		}
		return x
	})
	return columnar.MapText(column, func(s string) string {
		switch {
		case isAbsolute(s):
			return "PATH"
		case isDate && s != "":
			return "DATE"
		}
		return hide(s, "PATH")
	})
}
