package lists

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"neurovenn/assemblies"
	"neurovenn/internal/columnar"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/internal/sheet"
	"neurovenn/schemas"
)

// maxIntersections is the length of the longest intersection table that is read.
const maxIntersections = 20_000_000

// Absent says what a set without a row stands for.
type Absent string

// The meanings of an absent row. Without one, a table must be complete or say
// in its metadata what was tested.
const (
	AbsentZero    Absent = "zero"
	AbsentUnknown Absent = "unknown"
)

// Pool is the intersections of one pool. Its concepts are in order of name.
type Pool struct {
	Pool string
	assemblies.Table
}

// ReadIntersections reads a Parquet or CSV table with the columns concept_1,
// concept_2 and so on, size, and optionally standard_error, pool, and observed with tested and model_free. It returns
// the pools in order of name; without that column there is one, named "all".
func ReadIntersections(ctx context.Context, path string, absent Absent) (pools []Pool, _ error) {
	b := &tableBuilder{pools: map[string]*poolRows{}, absent: absent, rowWord: "line"}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".parquet" || extension == ".pq" {
		b.rowWord = "row"
		if err := b.readParquet(ctx, path); err != nil {
			return nil, err
		}
	} else if err := b.readCSV(path); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if b.rows == 0 {
		return nil, fmt.Errorf("%s: the table has no rows", path)
	}
	for _, name := range slices.Sorted(maps.Keys(b.pools)) {
		table, err := b.table(name)
		if err != nil && len(b.pools) > 1 {
			err = fmt.Errorf("pool %s: %w", name, err)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		pools = append(pools, Pool{name, table})
	}
	return pools, nil
}

// tableBuilder turns rows, as people write them, into checked tables.
type tableBuilder struct {
	absent  Absent
	rowWord string                // what a place in the file is called
	tested  map[string][][]string // from the file's metadata; nil if it has none
	orders  map[string]int        // likewise
	pools   map[string]*poolRows
	rows    int
	largest int // concepts in the largest set of any pool

	// The positions of the columns; -1 if there is none such.
	concepts                    []int
	size, stdErr, pool          int
	observed, sample, modelFree int
}

type poolRows struct {
	cells, keys map[string]int // the number of the concept that each stands for
	names       []string       // by number
	rows        []placedRow
}

type placedRow struct {
	assemblies.Intersection
	place int
}

// findColumns takes names in lower case, with underscores between words.
func (b *tableBuilder) findColumns(names []string) error {
	b.size, b.pool, b.stdErr = slices.Index(names, "size"), slices.Index(names, "pool"), -1
	b.observed, b.sample, b.modelFree = slices.Index(names, "observed"), slices.Index(names, "tested"), slices.Index(names, "model_free")
	for i, name := range names {
		suffix, numbered := strings.CutPrefix(name, "concept")
		switch _, err := strconv.Atoi(strings.TrimPrefix(suffix, "_")); {
		case numbered && err == nil:
			b.concepts = append(b.concepts, i)
		case !slices.Contains([]string{"standard_error", "std_error", "std_err", "stderr", "se", "size_se"}, name):
		case b.stdErr >= 0:
			return fmt.Errorf("both %s and %s could be the standard error: keep one", names[b.stdErr], name)
		default:
			b.stdErr = i
		}
	}
	if b.size < 0 || len(b.concepts) == 0 {
		return fmt.Errorf("an intersection table needs the columns concept_1, concept_2, ... and size; this one has %s",
			strings.Join(names, ", "))
	}
	return nil
}

func (b *tableBuilder) readCSV(path string) error {
	r, err := sheet.Open(path, "concept_1", "size")
	if err != nil {
		return err
	}
	if err := b.findColumns(r.Columns()); err != nil {
		return err
	}
	r.Need(max(slices.Max(b.concepts), b.size, b.stdErr, b.pool, b.observed, b.sample, b.modelFree))
	for text := gaps(r, b.concepts); r.Next(); {
		r.Stop(b.add(r.Line(), text, r.Number))
	}
	return r.Err()
}

// gaps returns how to read the concepts of a CSV table. R writes NA for an empty
// cell, so that is a concept only in quotes, or where the table leaves cells empty.
func gaps(r *sheet.Reader, concepts []int) func(column int) string {
	lastEmpty := sync.OnceValue(func() (last int) {
		last = -1
		for all := r.Again(); last < slices.Max(concepts) && all.Next(); {
			for _, column := range concepts {
				if all.Typed(column) == "" {
					last = max(last, column)
				}
			}
		}
		return last
	})
	return func(column int) string {
		if r.Typed(column) == "NA" && (!slices.Contains(concepts, column) || column <= lastEmpty()) {
			return "NA"
		}
		return r.Text(column)
	}
}

func (b *tableBuilder) readParquet(ctx context.Context, path string) error {
	head, err := columnar.Dir{}.Head(path)
	if err != nil {
		return err
	}
	if err := b.takeHead(head); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return columnar.Dir{}.Scan(ctx, path, func(record arrow.Record) (err error) {
		row := 0
		text := func(column int) string { return cellText(record.Column(column), row) }
		number := func(column int) (float64, error) {
			x, err := strconv.ParseFloat(cmp.Or(text(column), "NaN"), 64)
			if err != nil || math.IsInf(x, 0) {
				return 0, fmt.Errorf("row %d: %s: %q is not a finite number", b.rows, record.ColumnName(column), text(column))
			}
			return x, nil
		}
		for ; row < int(record.NumRows()) && err == nil; row++ {
			err = b.add(b.rows+1, text, number)
		}
		return err
	})
}

func (b *tableBuilder) takeHead(head columnar.Head) error {
	if head.Rows > maxIntersections {
		return fmt.Errorf("it has %d rows, and the limit is %d", head.Rows, maxIntersections)
	}
	names := seq.Map(head.Schema.Fields(), func(f arrow.Field) string { return strings.Join(strings.Fields(strings.ToLower(f.Name)), "_") })
	tested, orders := head.Metadata[schemas.TestedKey], cmp.Or(head.Metadata[schemas.OrderKey], "{}")
	if err := b.findColumns(names); err != nil || tested == "" || b.absent != "" {
		return err
	}
	return errors.Join(json.Unmarshal([]byte(tested), &b.tested), json.Unmarshal([]byte(orders), &b.orders))
}

func cellText(column arrow.Array, row int) string {
	if column.DataType().ID() == arrow.NULL || column.IsNull(row) {
		return ""
	}
	switch column := column.(type) {
	case *array.Dictionary:
		return cellText(column.Dictionary(), column.GetValueIndex(row))
	case *array.Binary:
		return label.Clean(string(column.Value(row)))
	case *array.Float64: // pandas makes floats of whole numbers in a column with gaps
		return label.Of(column.Value(row), 64)
	}
	return label.Clean(column.ValueStr(row))
}

// add takes a row of either kind of file, given how to read its cells.
func (b *tableBuilder) add(place int, text func(column int) string, parse func(column int) (float64, error)) (err error) {
	if b.rows++; b.rows > maxIntersections {
		return fmt.Errorf("it has more than the limit of %d rows", maxIntersections)
	}
	name := "all"
	if b.pool >= 0 {
		name = text(b.pool)
	}
	pool := b.pools[name]
	if pool == nil {
		pool = &poolRows{cells: map[string]int{}, keys: map[string]int{}}
		b.pools[strings.Clone(name)] = pool
	}
	r := placedRow{place: place}
	for _, column := range b.concepts {
		if cell := text(column); cell != "" {
			if id := pool.number(cell, b.tested != nil); !slices.Contains(r.Concepts, id) {
				r.Concepts = append(r.Concepts, id)
			}
		}
	}
	number := func(column int, isUsed bool) float64 {
		if column < 0 || !isUsed {
			return math.NaN()
		}
		x, fault := parse(column)
		err = cmp.Or(err, fault)
		return x
	}
	size, stdErr := number(b.size, true), number(b.stdErr, true)
	some, all := number(b.observed, b.sample >= 0), number(b.sample, b.observed >= 0)
	switch modelFree := number(b.modelFree, all > 0 && some >= 0); {
	case name == "":
		return fmt.Errorf("%s %d names no pool: fill the column in, or remove it", b.rowWord, place)
	case len(r.Concepts) > assemblies.MaxOrder:
		return fmt.Errorf("%s %d has %d concepts, and the limit is %d", b.rowWord, place, len(r.Concepts), assemblies.MaxOrder)
	case err != nil:
		return err
	case stdErr < 0:
		return fmt.Errorf("%s %d: the standard error %g is negative", b.rowWord, place, stdErr)
	case math.IsNaN(some + all):
	case some < 0 || some > all || all > math.MaxInt32 || some != math.Trunc(some) || all != math.Trunc(all):
		return fmt.Errorf("%s %d: observed and tested count neurons, so they cannot be %g of %g", b.rowWord, place, some, all)
	default:
		r.Observed, r.Tested, r.ModelFree = int(some), int(all), orZero(modelFree) // an earlier table lacks that column
	}
	r.Size, r.StdErr = size, orZero(stdErr)
	pool.rows, b.largest = append(pool.rows, r), max(b.largest, len(r.Concepts))
	return nil
}

// orZero returns 0 for NaN and for a negative number.
func orZero(x float64) float64 {
	if x >= 0 {
		return x
	}
	return 0
}

// number returns the number of the concept that a cell names. In a user's table, a label is one concept however it is stored.
func (p *poolRows) number(cell string, exact bool) int {
	id, known := p.cells[cell]
	if known {
		return id
	}
	cell = strings.Clone(cell)
	key := cell
	if !exact {
		key = label.Key(cell)
	}
	if id, known = p.keys[key]; known {
		p.names[id] = key
	} else {
		id, p.names = len(p.names), append(p.names, cell)
	}
	p.cells[cell], p.keys[key] = id, id
	return id
}
