package longform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	parquetfile "github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/internal/sheet"
	"neurovenn/recording"
)

func (t *Table) readCSV(path string) error {
	whole, err := sheet.Open(path, unit)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.chooseColumns(whole.Columns(), whole.Column), whole.Err()); err != nil {
		return err
	}
	parts := whole.Parts(parallel.Workers(0))
	return t.scan(len(parts), func(part int, b *batch) error {
		r := whole.Only(parts[part])
		for r.Next() {
			r.Stop(b.addRow(r))
		}
		return r.Err()
	})
}

// maxBuffer is the most that one column of a record batch or a row group may ask for.
const maxBuffer = 1 << 30

// bounded refuses the sizes that a damaged file claims.
type bounded struct{ memory.GoAllocator }

func (b *bounded) Allocate(size int) []byte {
	if size > maxBuffer {
		panic(fmt.Sprintf("it claims a buffer past the limit of %d MiB", maxBuffer>>20))
	}
	return b.GoAllocator.Allocate(size)
}

func (b *bounded) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	return append(b.Allocate(size)[:0], old...)[:size]
}

var errTooLong = fmt.Errorf("it claims more than the limit of %d rows", recording.MaxSpikes)

// withFile opens a file for as long as use runs.
func withFile(path string, use func(*os.File) error) (err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe would wait for ever
		return errors.New("not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer f.Close() //nolint:errcheck // only read
	defer columnar.Guard(&err)
	return use(f)
}

// header is the names of the columns of an Arrow or a Parquet file.
type header []string

func headerOf(schema *arrow.Schema) header {
	return seq.Map(schema.Fields(), func(field arrow.Field) string { return field.Name })
}

// find finds a column whatever its case.
func (h header) find(name string) int {
	if exact := slices.Index(h, name); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(h, func(own string) bool { return strings.EqualFold(strings.TrimSpace(own), name) })
}

func (t *Table) readArrow(path string) error {
	return withFile(path, func(f *os.File) error {
		r, err := ipc.NewFileReader(f, ipc.WithAllocator(&bounded{}))
		if err != nil {
			return fmt.Errorf("not an Arrow file (Feather 2), or %w", columnar.Damaged(err.Error()))
		}
		h, rows := headerOf(r.Schema()), int64(0)
		if err := t.chooseColumns(h, h.find); err != nil {
			return err
		}
		return t.scan(1, func(_ int, b *batch) (err error) {
			defer columnar.Guard(&err)
			for i := range r.NumRecords() {
				record, err := r.Record(i)
				if err != nil {
					return columnar.Damaged(err.Error())
				}
				if rows += record.NumRows(); rows > recording.MaxSpikes {
					return errTooLong
				}
				if err := b.addRecord(record, func(i int) int { return b.cells[i].at }); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// readParquet reads a file, or a folder of them with the same columns.
func (t *Table) readParquet(path string) error {
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths, t.onlyNamed = nil, false
		for _, entry := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return strings.ContainsAny(e.Name()[:1], "._") }) {
			if entry.IsDir() {
				return fmt.Errorf("it is partitioned into folders such as %s; write it as one file", entry.Name())
			}
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	if paths == nil {
		return errors.New("the folder has no Parquet files")
	}
	h, err := checkParquet(paths)
	if err = cmp.Or(err, t.chooseColumns(h, h.find)); err != nil {
		return err
	}
	runs := (parallel.Workers(0) + len(paths) - 1) / len(paths) // of row groups in each file, so that every core has one
	return t.scan(runs*len(paths), func(part int, b *batch) error {
		return withParquet(paths[part/runs], func(r *pqarrow.FileReader) (err error) {
			groups, run := r.ParquetReader().NumRowGroups(), part%runs
			for group := groups * run / runs; group < groups*(run+1)/runs && err == nil; group++ {
				err = b.addRowGroup(r, group)
			}
			return err
		})
	})
}

// checkParquet returns the header that some files must share.
func checkParquet(paths []string) (h header, err error) {
	rows := int64(0)
	for i := 0; i < len(paths) && err == nil; i++ {
		err = withParquet(paths[i], func(r *pqarrow.FileReader) error {
			schema, err := r.Schema()
			if err != nil {
				return columnar.Damaged(err.Error())
			}
			if i == 0 {
				h = headerOf(schema)
			} else if !slices.Equal(h, headerOf(schema)) {
				return fmt.Errorf("%s has other columns than %s", filepath.Base(paths[i]), filepath.Base(paths[0]))
			}
			for group := range r.ParquetReader().NumRowGroups() {
				if rows += max(0, r.ParquetReader().RowGroup(group).NumRows()); rows > recording.MaxSpikes {
					return errTooLong
				}
			}
			return nil
		})
	}
	return h, err
}

func withParquet(path string, use func(*pqarrow.FileReader) error) error {
	return withFile(path, func(f *os.File) error {
		properties := parquet.NewReaderProperties(&bounded{})
		properties.BufferedStreamEnabled, properties.BufferSize = true, 1<<16
		file, err := parquetfile.NewParquetReader(f, parquetfile.WithReadProps(properties))
		if err != nil {
			return fmt.Errorf("not a Parquet file, or %w", columnar.Damaged(err.Error()))
		}
		reading := pqarrow.ArrowReadProperties{BatchSize: 1 << 16}
		for column := range file.MetaData().Schema.NumColumns() {
			reading.SetReadDict(column, file.MetaData().Schema.Column(column).PhysicalType() == parquet.Types.ByteArray)
		}
		r, err := pqarrow.NewFileReader(file, reading, &bounded{})
		if err != nil {
			return columnar.Damaged(err.Error())
		}
		return use(r)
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
	rows := r.ParquetReader().RowGroup(group).NumRows()
	return columnar.ScanGroups(context.Background(), r, leaves, []int{group}, rows, func(record arrow.Record) error {
		return b.addRecord(record, func(i int) int { return i })
	})
}
