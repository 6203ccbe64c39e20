package columnar

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats that a table can be handed on in.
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
	schema := arrow.NewSchema(fields, nil)
	w, err := format.create(to, schema, head.Metadata)
	if err != nil {
		return err
	}
	err = scanAhead(ctx, in, from, nil, func(record arrow.Record) error {
		return w.Write(array.NewRecord(schema, record.Columns(), record.NumRows()))
	})
	return errors.Join(err, w.Close())
}

func (f Format) create(path string, schema *arrow.Schema, meta Metadata) (Writer, error) {
	switch f {
	case Parquet:
		return Dir{}.Create(path, schema, meta)
	case Arrow:
		return createIPC(path, meta.attach(schema))
	case CSV:
		return createCSV(path, schema)
	}
	return nil, fmt.Errorf("unknown format %q", f)
}

type ipcWriter struct {
	disk *os.File
	*ipc.FileWriter
}

func createIPC(path string, schema *arrow.Schema) (Writer, error) {
	f, err := create(path)
	if err != nil {
		return nil, err
	}
	// The IPC writer seeks, and reports its errors, so it needs no buffer.
	writer, err := ipc.NewFileWriter(f, ipc.WithSchema(schema))
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return ipcWriter{f, writer}, nil
}

func (w ipcWriter) Close() error { return errors.Join(w.FileWriter.Close(), w.disk.Close()) }
