package cache

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/zeebo/xxh3"

	"neurovenn/internal/store"
)

// Memo keeps the results of single pools in an output folder, one file for each.
// A file ends with its checksum. One that is lost or damaged only costs time.
type Memo struct {
	path, build string
	mu          sync.Mutex
	used        map[string]bool
}

// NewMemo returns the memo of a build of the program.
func NewMemo(dir *store.Dir, build string) *Memo {
	return &Memo{path: store.MemoPath(dir.Path), build: build, used: map[string]bool{}}
}

func (m *Memo) file(key string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used[m.build+"-"+key] = true
	return filepath.Join(m.path, m.build+"-"+key)
}

// Load returns what was stored under a key, or nil.
func (m *Memo) Load(key string) []byte {
	data, _ := os.ReadFile(m.file(key))
	if n := len(data) - 8; n > 0 && binary.LittleEndian.Uint64(data[n:]) == xxh3.Hash(data[:n]) {
		return data[:n]
	}
	return nil
}

// Store keeps a value, if there is room for it.
func (m *Memo) Store(key string, value []byte) {
	file := m.file(key)
	_ = os.MkdirAll(m.path, 0o777)
	_ = os.Remove(file) // a copy of the folder may share it
	_ = os.WriteFile(file, binary.LittleEndian.AppendUint64(value[:len(value):len(value)], xxh3.Hash(value)), 0o666)
}

// Prune removes the results that were not asked for, if any were.
func (m *Memo) Prune() (err error) {
	files, _ := os.ReadDir(m.path)
	for _, file := range files {
		if len(m.used) > 0 && !m.used[file.Name()] {
			err = errors.Join(err, os.Remove(filepath.Join(m.path, file.Name())))
		}
	}
	return err
}
