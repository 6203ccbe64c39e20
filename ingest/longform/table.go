// Package longform reads tables in long form, as Parquet, Arrow or CSV: a spike table has a row
// for each spike, and a count table one for each unit and trial. A column named
// recording makes several recordings of one file.
package longform

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"neurovenn/ingest/format"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// The columns.
const (
	owner, unit, time               = "recording", "unit", "time"
	stimulus                        = "stimulus"
	trial, concept, count, baseline = "trial", "concept", "count", "baseline_count"
)

var readers = map[string]func(*Table, string) error{
	".parquet": (*Table).readParquet, ".pq": (*Table).readParquet,
	".arrow": (*Table).readArrow, ".feather": (*Table).readArrow,
	".csv": (*Table).readCSV, ".tsv": (*Table).readCSV,
}

// Is reports, by its name alone, whether a path is a table.
func Is(path string) bool { return readers[strings.ToLower(filepath.Ext(path))] != nil }

// Table is a table that has been read, and sorted by recording.
type Table struct {
	Recordings []*Recording // in order of name

	shelf     format.Shelf
	columns   []*column // the recording's first, if there is one
	onlyNamed bool      // it is read only if it names its recordings
}

// Close frees the table's temporary file, after which its recordings cannot be read.
func (t *Table) Close() error { return t.shelf.Close() }

var errUnnamed = errors.New("the table names no recording")

// Split reads a table that names its recordings, or that is a folder of parts. It
// returns nil for any other, which is one recording and can be opened as it is.
func Split(path string) (*Table, error) {
	t, err := read(path, true)
	if errors.Is(err, errUnnamed) {
		return nil, nil
	}
	return t, err
}

func read(path string, onlyNamed bool) (*Table, error) {
	t := &Table{onlyNamed: onlyNamed}
	if err := readers[strings.ToLower(filepath.Ext(path))](t, path); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	for _, id := range t.column(unit).groups.IDs() {
		r := &Recording{table: t, id: id}
		if c := t.column(owner); c != nil {
			r.Name = c.texts[int(id)]
		}
		t.Recordings = append(t.Recordings, r)
	}
	slices.SortFunc(t.Recordings, func(a, b *Recording) int { return strings.Compare(a.Name, b.Name) })
	if t.Recordings == nil {
		return nil, errors.New("the table has no rows")
	}
	return t, nil
}

// chooseColumns takes a file's columns, and how to find the position of one, or -1.
func (t *Table) chooseColumns(all []string, find func(name string) int) error {
	names := []string{owner, unit, time}
	if find(count) >= 0 && (find(time) < 0 || find(trial) >= 0 && find(concept) >= 0) {
		names = []string{owner, unit, trial, concept, stimulus, count, baseline}
	}
	for _, name := range slices.Concat(names, places, traits) {
		c := &column{name: name, at: find(name), groups: t.shelf.Groups()}
		if i := slices.IndexFunc(all, func(own string) bool { return spellsPlace(own, name) }); c.at < 0 && i >= 0 {
			c.at = find(all[i])
		}
		if !slices.Contains([]string{time, trial, count, baseline}, name) {
			c.codes, c.texts = map[string]float64{"": 0}, []string{""}
		}
		if c.at >= 0 {
			t.columns = append(t.columns, c)
		} else if slices.Contains([]string{unit, time, trial, concept, count}, name) {
			return fmt.Errorf("it has no column %s, but %s; "+
				"a spike table needs unit and time, and a count table unit, trial, concept and count", name, label.List(all, 20))
		}
	}
	if t.onlyNamed && t.column(owner) == nil {
		return errUnnamed
	}
	return nil
}

// present returns those of the named columns that the table has.
func (t *Table) present(names ...string) []*column {
	return seq.Filter(t.columns, func(c *column) bool { return slices.Contains(names, c.name) })
}

// column returns nil if the table has none of that name.
func (t *Table) column(name string) *column { return cmp.Or(t.present(name)...) }

// Recording is the rows of one recording. It is a [recording.Source].
type Recording struct {
	Name string // empty if the table names none

	table  *Table
	id     float64
	trials *recording.Trials // of a count table, once its units are read
}

func (r *Recording) vector(c *column) format.Vector { return c.groups.Vector(r.id) }

// blocks shows visit each stretch of the recording's rows in some columns.
func (r *Recording) blocks(columns []*column, visit func(values [][]float64) error) error {
	return format.Blocks(format.Block, seq.Map(columns, r.vector), func(values [][]float64, _ int) error { return visit(values) })
}

// file is a table, of which one recording is read.
type file struct{ *Recording }

// Open opens the recording that a layout names, or else the first.
func Open(path string, layout format.Layout) (format.File, error) {
	t, err := read(path, false)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range t.Recordings {
		if names = append(names, r.Name); len(t.Recordings) == 1 || r.Name == layout.Name || layout.Name == "" {
			return file{r}, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("it has no recording %q, but %s", layout.Name, label.List(names, 8)), t.Close())
}

func (f file) Survey() format.Survey {
	s := format.Survey{Format: "spike table", Name: f.Name}
	if f.table.column(count) != nil {
		s.Format = "count table"
	}
	if n := len(f.table.Recordings); n > 1 {
		s.Format += fmt.Sprintf(" of %s, the first of which is %s", english.Plain(n, "recording"), label.Printable(f.Name))
	}
	return s
}

func (f file) Files() []string { return nil }
func (f file) Close() error    { return f.table.Close() }

// Write saves the recording alone as an Arrow file. Its bytes depend on no other recording's rows.
func (r *Recording) Write(path string) (err error) {
	columns := seq.Filter(r.table.columns, func(c *column) bool { return c.name != owner })
	fields, encoders := make([]arrow.Field, len(columns)), make([]func([]float64) arrow.Array, len(columns))
	for i, c := range columns {
		if encoders[i], err = r.encoder(c); err != nil {
			return err
		}
		fields[i] = arrow.Field{Name: c.name, Type: encoders[i](nil).DataType()}
	}
	file, err := os.Create(path)
	if err != nil {
		return format.TempError(err)
	}
	schema, arrays := arrow.NewSchema(fields, nil), make([]arrow.Array, len(columns))
	writer, err := ipc.NewFileWriter(file, ipc.WithSchema(schema))
	if err == nil {
		err = cmp.Or(r.blocks(columns, func(values [][]float64) error {
			for i, encode := range encoders {
				arrays[i] = encode(values[i])
			}
			return writer.Write(array.NewRecord(schema, arrays, int64(len(values[0]))))
		}), writer.Close())
	}
	return format.TempError(errors.Join(err, file.Close()))
}

// encoder returns what makes arrays of a column's values. Labels get a dictionary of the recording's own.
func (r *Recording) encoder(c *column) (func([]float64) arrow.Array, error) {
	if c.single.Load() {
		return func(values []float64) arrow.Array {
			b := array.NewFloat32Builder(memory.DefaultAllocator)
			for _, x := range values {
				b.Append(float32(x))
			}
			return b.NewArray()
		}, nil
	}
	if !c.isLabel() {
		return columnar.Float64s, nil
	}
	texts, own := []string{""}, make([]int32, len(c.texts))
	err := r.blocks([]*column{c}, func(values [][]float64) error {
		for _, code := range values[0] {
			if code > 0 && own[int(code)] == 0 {
				own[int(code)], texts = int32(len(texts)), append(texts, c.texts[int(code)])
			}
		}
		return nil
	})
	return func(values []float64) arrow.Array {
		return columnar.Coded(seq.Map(values, func(code float64) int32 { return own[int(code)] }), texts...)
	}, err
}
