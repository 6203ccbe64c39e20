package columnar

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"neurovenn/internal/seq"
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

// Memory is a [Folder] that touches no disk. The zero value is an empty one.
// It too holds Parquet, which is a tenth the size of Arrow records.
type Memory struct {
	files sync.Map // the bytes of each, by name
}

// Create implements [Folder].
func (m *Memory) Create(file string, schema *arrow.Schema, extra Metadata) (*Writer, error) {
	var data bytes.Buffer
	return newWriter(&data, func() error {
		m.files.Store(file, bytes.Clone(data.Bytes()))
		return nil
	}, schema, extra)
}

// Share gives m a file of another Memory, under a new name.
func (m *Memory) Share(from Piece, as string) error {
	data, found := from.In.(*Memory).files.Load(from.File)
	if !found {
		return &fs.PathError{Op: "open", Path: from.File, Err: fs.ErrNotExist}
	}
	m.files.Store(as, data)
	return nil
}

// Files returns the names of all files and parts, in order.
func (m *Memory) Files() (names []string) {
	for name := range m.files.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}

// Head implements [Folder].
func (m *Memory) Head(file string) (Head, error) { return m.read(context.Background(), file, nil, nil) }

// Scan implements [Folder].
func (m *Memory) Scan(ctx context.Context, file string, visit func(arrow.Record) error, columns ...string) error {
	_, err := m.read(ctx, file, visit, columns)
	return err
}

// read is like [Dir.read].
func (m *Memory) read(ctx context.Context, file string, visit func(arrow.Record) error, columns []string) (head Head, err error) {
	err = &fs.PathError{Op: "open", Path: file, Err: fs.ErrNotExist}
	for _, part := range seq.Filter(m.Files(), func(name string) bool { return name == file || strings.HasPrefix(name, file+"/") }) {
		data, _ := m.files.Load(part)
		if head, err = readParquet(ctx, bytes.NewReader(data.([]byte)), visit, columns); err != nil || visit == nil {
			break
		}
	}
	return head, err
}
