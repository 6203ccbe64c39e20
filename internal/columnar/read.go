package columnar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	pqfile "github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"neurovenn/schemas"
)

// Metadata is what a file says about itself.
type Metadata map[string]string

// NewMetadata returns what every table carries, given the program's version and
// the settings as JSON.
func NewMetadata(version, settings string) Metadata {
	return Metadata{
		schemas.FormatKey:   strconv.Itoa(schemas.FormatVersion),
		schemas.VersionKey:  version,
		schemas.SettingsKey: settings,
	}
}

// scanRows are read at once: few enough for the processor's cache.
const scanRows = 1 << 12

// readParquet returns a file's head, and visits its rows unless visit is nil.
func readParquet(ctx context.Context, in parquet.ReaderAtSeeker, visit func(arrow.Record) error, columns []string) (head Head, err error) {
	defer func() {
		if fault := recover(); fault != nil { // how Arrow reports some kinds of damage
			err = fmt.Errorf("damaged Parquet file: %v", fault)
		}
	}()
	raw, err := pqfile.NewParquetReader(in)
	if err != nil {
		return head, err
	}
	head = Head{Metadata: Metadata{}, Rows: raw.NumRows()}
	for _, pair := range raw.MetaData().KeyValueMetadata() {
		head.Metadata[pair.GetKey()] = pair.GetValue()
	}
	if version, _ := strconv.Atoi(head.Metadata[schemas.FormatKey]); version > schemas.FormatVersion {
		return head, fmt.Errorf("written in format %d, and this version reads up to %d: upgrade neurovenn", version, schemas.FormatVersion)
	}
	properties := pqarrow.ArrowReadProperties{BatchSize: max(1, min(head.Rows, scanRows))}
	reader, err := pqarrow.NewFileReader(raw, properties, memory.DefaultAllocator)
	if err != nil {
		return head, err
	}
	if head.Schema, err = reader.Schema(); err != nil || visit == nil || head.Rows == 0 {
		return head, err
	}
	var wanted []int // nil for all
	for i := range raw.MetaData().Schema.NumColumns() {
		if slices.Contains(columns, raw.MetaData().Schema.Column(i).Path()) {
			wanted = append(wanted, i)
		}
	}
	records, err := reader.GetRecordReader(ctx, wanted, nil)
	if err != nil {
		return head, err
	}
	defer records.Release()
	for left := head.Rows; left > 0 && err == nil; {
		var record arrow.Record
		if record, err = records.Read(); err == nil {
			left, err = left-record.NumRows(), errors.Join(ctx.Err(), visit(record))
		} else if errors.Is(err, io.EOF) {
			err = fmt.Errorf("damaged Parquet file: %d rows are missing", left)
		}
	}
	return head, err
}
