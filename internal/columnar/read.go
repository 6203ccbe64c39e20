package columnar

import (
	"cmp"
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

	"neurovenn/internal/seq"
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
	defer Guard(&err)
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
	leaves := raw.MetaData().Schema
	wanted := seq.Where(leaves.NumColumns(), func(i int) bool { return slices.Contains(columns, leaves.Column(i).Path()) }) // nil for all
	return head, ScanGroups(ctx, reader, wanted, nil, head.Rows, visit)
}

// ScanGroups calls visit with each batch of some columns in some row groups (nil for all), which claim so many rows.
func ScanGroups(ctx context.Context, r *pqarrow.FileReader, columns, groups []int, rows int64, visit func(arrow.Record) error) error {
	records, err := r.GetRecordReader(ctx, columns, groups)
	if err != nil {
		return cmp.Or(ctx.Err(), Damaged(err.Error()))
	}
	defer records.Release()
	for rows > 0 && records.Next() {
		rows -= records.Record().NumRows()
		if err := errors.Join(ctx.Err(), visit(records.Record())); err != nil {
			return err
		}
	}
	if err := records.Err(); err != nil && !errors.Is(err, io.EOF) {
		return cmp.Or(ctx.Err(), Damaged(err.Error()))
	}
	if rows != 0 {
		return Damaged("it has other rows than it claims")
	}
	return nil
}

// Damaged returns the error for a file that Arrow cannot read.
func Damaged(cause string) error {
	return fmt.Errorf("the table is cut short or damaged (%.120q); copy or write it again", cause)
}

// Guard turns the panics with which Arrow meets a damaged file into errors. It must be deferred.
func Guard(err *error) {
	if cause := recover(); cause != nil {
		*err = Damaged(fmt.Sprint(cause))
	}
}
