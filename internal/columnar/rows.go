// Package columnar turns rows into Arrow records, and records into Parquet,
// Arrow IPC and CSV files, and reads them back.
package columnar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"golang.org/x/sync/errgroup"

	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// cells is one column of a slice of row structs. It steps through them by
// address, which is many times faster than a reflect.Value for each cell.
type cells[Cell any] struct {
	rows           unsafe.Pointer
	offset, stride uintptr
}

// cellsOf returns column c of some rows. Cell is the underlying type of its field.
func cellsOf[Cell, Row any](rows []Row, c schemas.Column) cells[Cell] {
	offset := reflect.TypeFor[Row]().Field(c.Field).Offset + uintptr(max(0, c.Element))*reflect.TypeFor[Cell]().Size()
	return cells[Cell]{unsafe.Pointer(unsafe.SliceData(rows)), offset, unsafe.Sizeof(rows[0])}
}

func (c cells[Cell]) at(row int) *Cell {
	return (*Cell)(unsafe.Add(c.rows, uintptr(row)*c.stride+c.offset))
}

// Encode returns rows as a record of table t, with its text [Coded]. Its memory
// is Go's, so it needs no Release.
func Encode[Row any](t schemas.Table[Row], rows []Row) arrow.Record {
	columns := make([]arrow.Array, len(t.Columns))
	for i, c := range t.Columns {
		switch c.Type.ID() {
		case arrow.STRING:
			var texts dictionary
			from, codes := cellsOf[string](rows, c), make([]int32, len(rows))
			for row := range codes {
				if codes[row] = -1; *from.at(row) != "" || !c.Nullable {
					codes[row] = texts.code(*from.at(row))
				}
			}
			columns[i] = texts.column(codes)
		case arrow.BOOL:
			from := cellsOf[bool](rows, c)
			columns[i] = Flags(seq.Make(len(rows), func(row int) bool { return *from.at(row) }))
		case arrow.INT32:
			columns[i] = encodeNumbers(cellsOf[int](rows, c), len(rows), c, int32(0))
		case arrow.FLOAT64:
			columns[i] = encodeNumbers(cellsOf[float64](rows, c), len(rows), c, math.Inf(-1))
		}
	}
	return array.NewRecord(WithCodedText(t.Arrow()), columns, int64(len(rows)))
}

func encodeNumbers[Cell int | float64, Value number](from cells[Cell], rows int, c schemas.Column, least Value) arrow.Array {
	values := make([]Value, rows)
	for row := range values {
		values[row] = Value(*from.at(row))
	}
	if c.Nullable {
		return viewWithNulls(c.Type, values, least)
	}
	return view(c.Type, values, nil, 0)
}

// Decode appends the rows of a record of table t to dst.
func Decode[Row any](dst []Row, t schemas.Table[Row], record arrow.Record) ([]Row, error) {
	record, err := Conform(record, t.Arrow())
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", t.Name, err)
	}
	start, n := len(dst), int(record.NumRows())
	dst = slices.Grow(dst, n)[:start+n]
	rows := dst[start:]
	clear(rows)
	for i, c := range t.Columns {
		switch column := record.Column(i).(type) {
		case *array.String:
			var texts dictionary // of copies, so that no row holds on to the record's memory
			cellsOf[string](rows, c).fill(column, "", func(row int) string {
				code := texts.code(column.Value(row))
				return texts.values[code]
			})
		case *array.Boolean:
			cellsOf[bool](rows, c).fill(column, false, column.Value)
		case *array.Int32:
			cellsOf[int](rows, c).fill(column, -1, func(row int) int { return int(column.Value(row)) })
		case *array.Float64:
			cellsOf[float64](rows, c).fill(column, math.NaN(), column.Value)
		}
	}
	return dst, nil
}

func (c cells[Cell]) fill(column arrow.Array, null Cell, value func(row int) Cell) {
	whole := column.NullN() == 0
	for row := range column.Len() {
		if whole || column.IsValid(row) {
			*c.at(row) = value(row)
		} else {
			*c.at(row) = null
		}
	}
}

// Conform returns a record's columns as schema lists them. A nullable one that the record lacks, as one of
// an earlier version may, is all null. So is one of another type, which was then a file's own column.
func Conform(record arrow.Record, schema *arrow.Schema) (arrow.Record, error) {
	columns := make([]arrow.Array, schema.NumFields())
	for i, field := range schema.Fields() {
		switch at := record.Schema().FieldIndices(field.Name); {
		case len(at) == 1 && arrow.TypeEqual(record.Column(at[0]).DataType(), field.Type):
			columns[i] = record.Column(at[0])
		case field.Nullable:
			columns[i] = array.MakeArrayOfNull(memory.DefaultAllocator, field.Type, int(record.NumRows()))
		default:
			return nil, fmt.Errorf("it has no %s column %q", field.Type, field.Name)
		}
	}
	return array.NewRecord(schema, columns, record.NumRows()), nil
}

// Read returns the whole of table t.
func Read[Row any](ctx context.Context, in Folder, t schemas.Table[Row]) (rows []Row, err error) {
	err = Each(ctx, in, t, func(row *Row) { rows = append(rows, *row) })
	return rows, err
}

// Each calls visit with each row of table t, which is valid only during the call.
func Each[Row any](ctx context.Context, in Folder, t schemas.Table[Row], visit func(*Row)) error {
	var rows []Row
	return scanAhead(ctx, in, t.File(), t.Names(), func(record arrow.Record) (err error) {
		rows, err = Decode(rows[:0], t, record)
		for i := range rows {
			visit(&rows[i])
		}
		return err
	})
}

// scanAhead is a Scan that goes on reading during each visit, since the two take about equally long.
func scanAhead(ctx context.Context, in Folder, file string, columns []string, visit func(arrow.Record) error) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	records := make(chan arrow.Record, 16)
	var reading errgroup.Group
	reading.Go(func() error {
		defer close(records)
		return in.Scan(ctx, file, func(record arrow.Record) error {
			record.Retain()
			records <- record
			return nil
		}, columns...)
	})
	for record := range records {
		if err != nil {
			stop()
		} else if err = visit(record); err != nil {
			err = fmt.Errorf("%s: %w", file, err)
		}
	}
	return cmp.Or(err, reading.Wait())
}

// EachIfAny is [Each] for a table that the folder may lack, and then visits no row.
func EachIfAny[Row any](ctx context.Context, in Folder, t schemas.Table[Row], visit func(*Row)) error {
	if _, err := in.Head(t.File()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return Each(ctx, in, t, visit)
}

// Write writes the whole of table t.
func Write[Row any](out Folder, t schemas.Table[Row], rows []Row) error {
	w := Stream(out, t, nil)
	for batch := range slices.Chunk(rows, groupRows) {
		w.rows = batch
		w.flush()
	}
	return w.Close()
}

// RowWriter streams rows to a file. It keeps the first error for Close.
type RowWriter[Row any] struct {
	table  schemas.Table[Row]
	writer *Writer
	rows   []Row
	err    error
}

// Stream starts table t.
func Stream[Row any](out Folder, t schemas.Table[Row], extra Metadata) *RowWriter[Row] {
	writer, err := out.Create(t.File(), t.Arrow(), extra)
	return &RowWriter[Row]{table: t, writer: writer, err: err}
}

// Add appends a row.
func (w *RowWriter[Row]) Add(row Row) {
	if w.rows = append(w.rows, row); len(w.rows) == groupRows {
		w.flush()
	}
}

func (w *RowWriter[Row]) flush() {
	if w.err == nil && len(w.rows) > 0 {
		w.err = w.writer.Write(Encode(w.table, w.rows))
	}
	w.rows = w.rows[:0]
}

// Close finishes the file, and returns the first error since it was created.
func (w *RowWriter[Row]) Close() error {
	if w.writer == nil {
		return w.err
	}
	w.flush()
	return cmp.Or(w.err, w.writer.Close())
}
