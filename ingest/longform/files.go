package longform

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/parquet"
	parquetfile "github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"neurovenn/ingest/format"
	"neurovenn/internal/parallel"
	"neurovenn/internal/sheet"
	"neurovenn/recording"
)

// openFile opens a regular file; a pipe would wait for ever.
func openFile(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	f, err := os.Open(path)
	return f, errors.Unwrap(err)
}

type arrowFile struct {
	schema
	raw    *os.File
	reader *ipc.FileReader
}

func openArrow(path string) (_ stored, err error) {
	f := &arrowFile{}
	if f.raw, err = openFile(path); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			f.close()
		}
	}()
	defer guard(&err)
	if f.reader, err = ipc.NewFileReader(f.raw, ipc.WithAllocator(&bounded{})); err != nil {
		return nil, fmt.Errorf("not an Arrow file (Feather 2), or %w", damaged(err.Error()))
	}
	f.Schema = f.reader.Schema()
	return f, nil
}

func (f *arrowFile) close() { _ = f.raw.Close() }

func (f *arrowFile) scan(newBatch func(int) *batch) (err error) {
	defer guard(&err)
	b, rows := newBatch(0), int64(0)
	for i := range f.reader.NumRecords() {
		record, err := f.reader.Record(i)
		if err != nil {
			return damaged(err.Error())
		}
		if rows += record.NumRows(); rows > recording.MaxSpikes {
			return errTooLong
		}
		if err := b.add(record, func(i int) int { return b.cells[i].at }); err != nil {
			return err
		}
	}
	return b.flush(0)
}

var errTooLong = fmt.Errorf("it claims more than the limit of %d rows", recording.MaxSpikes)

// parquetFiles is a Parquet file, or a folder of them with the same columns.
type parquetFiles struct {
	schema
	paths     []string
	rowGroups [][2]int // the file, and the place in it
}

func openParquet(path string) (stored, error) {
	f := &parquetFiles{paths: []string{path}}
	if entries, err := os.ReadDir(path); err == nil {
		f.paths = nil
		for _, entry := range entries {
			if name := entry.Name(); entry.IsDir() && !strings.ContainsAny(name[:1], "._") {
				return nil, fmt.Errorf("it is partitioned into folders such as %s; write it as one file", name)
			} else if !strings.ContainsAny(name[:1], "._") {
				f.paths = append(f.paths, filepath.Join(path, name))
			}
		}
	}
	rows := int64(0)
	for i := range f.paths {
		if err := f.with(i, func(r *pqarrow.FileReader) error {
			own, err := r.Schema()
			if err != nil {
				return damaged(err.Error())
			}
			if i == 0 {
				f.Schema = own
			} else if !slices.Equal(f.columns(), schema{own}.columns()) {
				return fmt.Errorf("%s has other columns than %s", filepath.Base(f.paths[i]), filepath.Base(f.paths[0]))
			}
			for group := range r.ParquetReader().NumRowGroups() {
				if rows += max(0, r.ParquetReader().RowGroup(group).NumRows()); rows > recording.MaxSpikes {
					return errTooLong
				}
				f.rowGroups = append(f.rowGroups, [2]int{i, group})
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	if f.Schema == nil {
		return nil, errors.New("the folder has no Parquet files")
	}
	return f, nil
}

func (f *parquetFiles) close() {}

// with opens one of the files for as long as use runs.
func (f *parquetFiles) with(i int, use func(*pqarrow.FileReader) error) (err error) {
	defer guard(&err)
	raw, err := openFile(f.paths[i])
	if err != nil {
		return err
	}
	defer raw.Close() //nolint:errcheck // only read
	allocator := &bounded{}
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled, properties.BufferSize = true, 1<<16
	file, err := parquetfile.NewParquetReader(raw, parquetfile.WithReadProps(properties))
	if err != nil {
		return fmt.Errorf("not a Parquet file, or %w", damaged(err.Error()))
	}
	reading := pqarrow.ArrowReadProperties{BatchSize: 1 << 16}
	for column := range file.MetaData().Schema.NumColumns() {
		reading.SetReadDict(column, file.MetaData().Schema.Column(column).PhysicalType() == parquet.Types.ByteArray)
	}
	r, err := pqarrow.NewFileReader(file, reading, allocator)
	if err != nil {
		return damaged(err.Error())
	}
	return use(r)
}

// scan gives each core a run of row groups at a time, few enough that footers are seldom read again.
func (f *parquetFiles) scan(newBatch func(int) *batch) error {
	const mostRuns = 64
	size := (len(f.rowGroups) + mostRuns - 1) / mostRuns
	return parallel.For(context.Background(), min(mostRuns, len(f.rowGroups)), 0, func(_, run int) error {
		b, groups := newBatch(run), f.rowGroups[min(run*size, len(f.rowGroups)):min((run+1)*size, len(f.rowGroups))]
		for len(groups) > 0 {
			file := groups[0][0]
			if err := f.with(file, func(r *pqarrow.FileReader) (err error) {
				for ; len(groups) > 0 && groups[0][0] == file && err == nil; groups = groups[1:] {
					err = b.addRowGroup(r, groups[0][1])
				}
				return err
			}); err != nil {
				return err
			}
		}
		return b.flush(0)
	})
}

func (b *batch) addRowGroup(r *pqarrow.FileReader, group int) error {
	var leaves []int
	for _, c := range b.cells {
		field := r.Manifest.Fields[c.at]
		if !field.IsLeaf() {
			return fmt.Errorf("%s has the type %v; give each value a row of its own, as pandas' explode does", c.name, field.Field.Type)
		}
		leaves = append(leaves, field.ColIndex)
	}
	records, err := r.GetRecordReader(context.Background(), leaves, []int{group})
	if err != nil {
		return damaged(err.Error())
	}
	left := r.ParquetReader().RowGroup(group).NumRows()
	for left > 0 && records.Next() {
		left -= records.Record().NumRows()
		if err := b.add(records.Record(), func(i int) int { return i }); err != nil {
			return err
		}
	}
	if err := records.Err(); err != nil && !errors.Is(err, io.EOF) {
		return damaged(err.Error())
	}
	if left != 0 {
		return damaged("a row group has other rows than it claims")
	}
	return nil
}

type csvFile struct{ *sheet.Reader }

func openCSV(path string) (stored, error) {
	r, err := sheet.Open(path, unit)
	return csvFile{r}, err
}

func (f csvFile) columns() []string    { return f.Columns() }
func (f csvFile) find(name string) int { return f.Column(name) }
func (f csvFile) close()               {}

func (f csvFile) scan(newBatch func(int) *batch) error {
	if f.Err() != nil {
		return f.Err()
	}
	parts := f.Parts(parallel.Workers(0))
	return parallel.For(context.Background(), len(parts), 0, func(_, i int) error { return csvFile{f.Only(parts[i])}.fill(newBatch(i)) })
}

func (f csvFile) fill(b *batch) error {
	for f.Next() {
		for _, c := range b.cells {
			value, err := f.cell(c)
			if err != nil {
				return err
			}
			c.values = append(c.values, value)
		}
		if err := b.flush(format.Block); err != nil {
			return err
		}
	}
	if f.Err() != nil {
		return f.Err()
	}
	return b.flush(0)
}

func (f csvFile) cell(c *cells) (float64, error) {
	if !c.isLabel() {
		return f.Number(c.at)
	}
	text := f.Text(c.at)
	if text == "" && (c.name == owner || c.name == unit) {
		return 0, f.Errorf("there is no %s; give one on every row, or leave the row out", c.name)
	}
	return c.label(text)
}
