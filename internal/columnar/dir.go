package columnar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/apache/arrow/go/v17/arrow"

	"neurovenn/schemas"
)

// Dir is a [Folder] of Parquet files. Without a Path, files go by their own paths.
type Dir struct {
	Path string
	Meta Metadata // of the files that are created
}

// Create implements [Folder].
func (d Dir) Create(file string, schema *arrow.Schema, extra Metadata) (*Writer, error) {
	disk, err := create(filepath.Join(d.Path, file))
	if err != nil {
		return nil, err
	}
	meta := Metadata{}
	maps.Copy(meta, d.Meta)
	maps.Copy(meta, extra)
	return newWriter(disk, disk.Close, schema, meta)
}

// create makes a new file, and the folders on its way.
func create(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// Head implements [Folder].
func (d Dir) Head(file string) (Head, error) { return d.read(context.Background(), file, nil, nil) }

// Scan implements [Folder].
func (d Dir) Scan(ctx context.Context, file string, visit func(arrow.Record) error, columns ...string) error {
	_, err := d.read(ctx, file, visit, columns)
	return err
}

// read is [readParquet] for each part, or for the first if visit is nil.
func (d Dir) read(ctx context.Context, file string, visit func(arrow.Record) error, columns []string) (head Head, err error) {
	parts, err := partsOf(filepath.Join(d.Path, file))
	if table, added := schemas.Added(file); added && d.Path != "" && errors.Is(err, fs.ErrNotExist) {
		return Head{Schema: table.Arrow(), Metadata: Metadata{}}, nil // the folder is older than the table
	}
	for _, path := range parts {
		disk, err := os.Open(path)
		if err != nil {
			return head, err
		}
		head, err = readParquet(ctx, disk, visit, columns)
		if err = errors.Join(err, disk.Close()); err != nil {
			return head, fmt.Errorf("%s: %w", path, err)
		} else if visit == nil {
			break
		}
	}
	return head, err
}

func partsOf(path string) (parts []string, _ error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".parquet" && name[0] != '.' {
			parts = append(parts, filepath.Join(path, name))
		}
	}
	if err != nil || len(parts) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s holds no Parquet file", path))
	}
	return parts, nil
}
