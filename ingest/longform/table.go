// Package longform reads tables in long form, as Parquet, Arrow or CSV: a spike table has a row
// for each spike, and a count table one for each unit and trial. A column named
// recording makes several recordings of one file.
package longform

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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
	"neurovenn/recording"
)

// The columns.
const (
	owner, unit, time               = "recording", "unit", "time"
	stimulus                        = "stimulus"
	trial, concept, count, baseline = "trial", "concept", "count", "baseline_count"
)

// Is reports, by its name alone, whether a path is a table.
func Is(path string) bool { return opener(path) != nil }

func opener(path string) func(string) (stored, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".parquet", ".pq":
		return openParquet
	case ".arrow", ".feather":
		return openArrow
	case ".csv", ".tsv":
		return openCSV
	}
	return nil
}

// stored is a table in one of the three forms.
type stored interface {
	columns() []string
	find(name string) int // the position of a column, or -1
	// scan gives each part of the rows to a batch of its own, perhaps several at once.
	scan(newBatch func(part int) *batch) error
	close()
}

// Table is a table that has been read, and sorted by recording.
type Table struct {
	Recordings []*Recording // in order of name

	shelf   format.Shelf
	columns []*column // the recording's first, if there is one
}

// Close frees the table's temporary file, after which its recordings cannot be read.
func (t *Table) Close() error { return t.shelf.Close() }

// Split reads a table that names its recordings, or that is a folder of parts. It
// returns nil for any other, which is one recording and can be opened as it is.
func Split(path string) (*Table, error) { return read(path, true) }

func read(path string, onlySeveral bool) (*Table, error) {
	file, err := opener(path)(path)
	if err != nil {
		return nil, err
	}
	defer file.close()
	t := &Table{}
	if err := t.chooseColumns(file); err != nil {
		return nil, err
	}
	if parts, _ := file.(*parquetFiles); onlySeveral && t.column(owner) == nil && (parts == nil || parts.paths[0] == path) {
		return nil, nil
	}
	if err := file.scan(t.newBatch); err != nil {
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

func (t *Table) chooseColumns(file stored) error {
	names := []string{owner, unit, time}
	if file.find(count) >= 0 && (file.find(time) < 0 || file.find(trial) >= 0 && file.find(concept) >= 0) {
		names = []string{owner, unit, trial, concept, stimulus, count, baseline}
	}
	for _, name := range slices.Concat(names, places, traits) {
		if at := findColumn(file, name); at >= 0 {
			c := &column{name: name, at: at, groups: t.shelf.Groups()}
			if t.columns = append(t.columns, c); !slices.Contains([]string{time, trial, count, baseline}, name) {
				c.codes = map[string]float64{}
			}
		} else if slices.Contains([]string{unit, time, trial, concept, count}, name) {
			return fmt.Errorf("it has no column %s, but %s; a spike table needs unit and time, and a count table unit, trial, concept and count",
				name, label.List(file.columns(), 20))
		}
	}
	return nil
}

func (t *Table) column(name string) *column {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.name == name }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

// Recording is the rows of one recording. It is a [recording.Source].
type Recording struct {
	Name string // empty if the table names none

	table  *Table
	id     float64
	trials *recording.Trials // of a count table, once its units are read
}

func (r *Recording) vector(name string) format.Vector {
	return r.table.column(name).groups.Vector(r.id)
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
func (r *Recording) Write(path string) error {
	var names []string
	for _, c := range r.table.columns {
		if c.name != owner {
			names = append(names, c.name)
		}
	}
	encoders := make([]func([]float64) arrow.Array, len(names))
	for i, name := range names {
		var err error
		if encoders[i], err = r.encoder(r.table.column(name)); err != nil {
			return err
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return format.TempError(err)
	}
	var writer *ipc.FileWriter
	err = format.Blocks(format.Block, r.vectors(names...), func(values [][]float64, _ int) (err error) {
		fields, arrays := make([]arrow.Field, len(names)), make([]arrow.Array, len(names))
		for i, encode := range encoders {
			arrays[i] = encode(values[i])
			fields[i] = arrow.Field{Name: names[i], Type: arrays[i].DataType()}
		}
		if schema := arrow.NewSchema(fields, nil); writer == nil {
			if writer, err = ipc.NewFileWriter(file, ipc.WithSchema(schema)); err != nil {
				return err
			}
		}
		return writer.Write(array.NewRecord(arrow.NewSchema(fields, nil), arrays, int64(len(values[0]))))
	})
	if writer != nil {
		err = cmp.Or(err, writer.Close())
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
	err := format.Blocks(format.Block, r.vectors(c.name), func(values [][]float64, _ int) error {
		for _, code := range values[0] {
			if !math.IsNaN(code) && own[int(code)] == 0 {
				own[int(code)], texts = int32(len(texts)), append(texts, c.texts[int(code)])
			}
		}
		return nil
	})
	return func(values []float64) arrow.Array {
		codes := make([]int32, len(values))
		for i, code := range values {
			if !math.IsNaN(code) {
				codes[i] = own[int(code)]
			}
		}
		return columnar.Coded(codes, texts...)
	}, err
}
