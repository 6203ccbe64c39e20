package columnar

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats that a table can be exported in.
const (
	Parquet Format = "parquet"
	Arrow   Format = "arrow" // the IPC file format, also called Feather
	CSV     Format = "csv"
)

// Convert writes a table as one new file.
func Convert(ctx context.Context, in Folder, from, to string, format Format) error {
	head, err := in.Head(from)
	if err != nil {
		return err
	}
	fields := head.Schema.Fields()
	for i := range fields {
		fields[i].Metadata = arrow.Metadata{} // Parquet's field ids
	}
	disk, err := create(to)
	if err != nil {
		return err
	}
	var w interface {
		Write(arrow.Record) error
		Close() error
	}
	schema := arrow.NewSchema(fields, new(arrow.MetadataFrom(head.Metadata)))
	switch format {
	case Parquet:
		w, err = newWriter(disk, func() error { return nil }, schema, head.Metadata)
	case Arrow:
		w, err = ipc.NewFileWriter(disk, ipc.WithSchema(schema))
	default:
		w = newCSVWriter(disk, schema)
	}
	if err != nil {
		return errors.Join(err, disk.Close())
	}
	err = scanAhead(ctx, in, from, nil, func(record arrow.Record) error {
		return w.Write(array.NewRecord(schema, record.Columns(), record.NumRows()))
	})
	return errors.Join(err, w.Close(), disk.Close())
}

// Change returns what a column becomes in a copy.
type Change func(column string, values arrow.Array) arrow.Array

// MapColumn is the change that maps the texts of one column.
func MapColumn(name string, change func(string) string) Change {
	return func(column string, values arrow.Array) arrow.Array {
		if column != name {
			return values
		}
		return MapText(values, change)
	}
}

// Piece is a file to copy rows from.
type Piece struct {
	In     Folder
	File   string
	Change Change // may be nil
}

// Copy writes the rows of the pieces as one file, with the columns of a schema and no other.
func Copy(ctx context.Context, out Folder, file string, schema *arrow.Schema, pieces ...Piece) error {
	w, err := out.Create(file, schema, nil)
	if err != nil {
		return err
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = pieces[i].copyTo(ctx, w, schema)
	}
	return errors.Join(err, w.Close())
}

func (p Piece) copyTo(ctx context.Context, w *Writer, schema *arrow.Schema) error {
	if dir, onDisk := p.In.(Dir); onDisk && p.Change == nil {
		if spliced, err := w.splice(filepath.Join(dir.Path, p.File)); spliced {
			return err
		}
	}
	return p.In.Scan(ctx, p.File, func(record arrow.Record) error {
		record, err := Conform(record, schema)
		if err != nil {
			return err
		}
		columns := slices.Clone(record.Columns())
		for i := 0; p.Change != nil && i < len(columns); i++ {
			columns[i] = p.Change(schema.Field(i).Name, columns[i])
		}
		return w.Write(array.NewRecord(schema, columns, record.NumRows()))
	})
}
