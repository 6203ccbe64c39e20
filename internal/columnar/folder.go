package columnar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"golang.org/x/sync/errgroup"

	"neurovenn/schemas"
)

// Folder holds tables: a [Dir] on disk, or a [Memory]. A table is one file, or
// parts named "file/part", which are read in order of name. Text may be written
// plain or as [Coded], and reads back plain.
type Folder interface {
	// Create starts a file, whose metadata is the folder's own and extra.
	Create(file string, schema *arrow.Schema, extra Metadata) (*Writer, error)
	// Head returns the head of a file, or of its first part.
	Head(file string) (Head, error)
	// Scan calls visit with each batch of rows. Retain a record to keep it after the call.
	// If columns are named, the others may be left out.
	Scan(ctx context.Context, file string, visit func(arrow.Record) error, columns ...string) error
}

// Head is what a file says before any row is read.
type Head struct {
	Schema   *arrow.Schema
	Metadata Metadata
	Rows     int64
}

// Read returns the whole of table t.
func Read[Row any](ctx context.Context, in Folder, t schemas.Table[Row]) (rows []Row, err error) {
	err = scanAhead(ctx, in, t.File(), t.Names(), func(record arrow.Record) (err error) {
		rows, err = Decode(rows, t, record)
		return err
	})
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

// Add appends rows.
func (w *RowWriter[Row]) Add(rows ...Row) {
	for _, row := range rows {
		if len(w.rows) == cap(w.rows) { // append grows a long slice by only a quarter
			w.rows = slices.Grow(w.rows, min(3*len(w.rows), groupRows-len(w.rows)))
		}
		if w.rows = append(w.rows, row); len(w.rows) == groupRows {
			w.flush()
		}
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
