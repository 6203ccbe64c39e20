package columnar

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
)

// Memory is a [Folder] that touches no disk. The zero value is an empty one.
// It too holds Parquet, which is a tenth the size of Arrow records.
type Memory struct {
	mu    sync.Mutex
	files map[string][]byte
}

// Create implements [Folder].
func (m *Memory) Create(file string, schema *arrow.Schema, extra Metadata) (*Writer, error) {
	var data bytes.Buffer
	return newWriter(&data, func() error {
		m.put(file, bytes.Clone(data.Bytes()))
		return nil
	}, schema, extra)
}

// Share gives m a file of another Memory, under a new name.
func (m *Memory) Share(from Piece, as string) error {
	parts, err := from.In.(*Memory).parts(from.File)
	if err == nil {
		m.put(as, parts[0])
	}
	return err
}

func (m *Memory) put(file string, data []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files == nil {
		m.files = map[string][]byte{}
	}
	m.files[file] = data
}

// Files returns the names of all files and parts, in order.
func (m *Memory) Files() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.files))
}

func (m *Memory) parts(file string) (parts [][]byte, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var names []string
	for name := range m.files {
		if name == file || strings.HasPrefix(name, file+"/") {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, &fs.PathError{Op: "open", Path: file, Err: fs.ErrNotExist}
	}
	slices.Sort(names)
	for _, name := range names {
		parts = append(parts, m.files[name])
	}
	return parts, nil
}

// Head implements [Folder].
func (m *Memory) Head(file string) (Head, error) {
	parts, err := m.parts(file)
	if err != nil {
		return Head{}, err
	}
	return readParquet(context.Background(), bytes.NewReader(parts[0]), nil, nil)
}

// Scan implements [Folder].
func (m *Memory) Scan(ctx context.Context, file string, visit func(arrow.Record) error, columns ...string) error {
	parts, err := m.parts(file)
	for i := 0; i < len(parts) && err == nil; i++ {
		_, err = readParquet(ctx, bytes.NewReader(parts[i]), visit, columns)
	}
	return err
}
