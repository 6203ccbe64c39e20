package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

const contentsFile = "contents.json"

// Sealed is a finished folder. It lists its files with their checksums, so we
// can tell that it is whole, and which files in it are ours.
type Sealed struct {
	Path   string            `json:"-"`
	Format int               `json:"format_version"`
	Files  map[string]string `json:"xxh3"` // by path within the folder
}

// List takes the checksums of the files under path, which are in the given format.
func List(path string, format int) (*Sealed, error) {
	s := &Sealed{Path: path, Format: format, Files: map[string]string{}}
	return s, fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			s.Files[name], err = Checksum(s.Join(name))
		}
		return err
	})
}

// seal lists the files under path in a file of their own.
func seal(path string, format int) (*Sealed, error) {
	s, err := List(path, format)
	if err != nil {
		return nil, err
	}
	return s, noteJSON(s.Join(contentsFile), s)
}

// flushAll forces folders to disk, with many calls at once so that the file system commits them together.
func flushAll(folders ...*Sealed) error {
	var paths []string
	for _, s := range folders {
		for file := range s.Files {
			paths = append(paths, s.Join(file), s.Join(filepath.Dir(file)))
		}
		paths = append(paths, s.Join(contentsFile), s.Join("."))
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return parallel.For(context.Background(), len(paths), 16, func(_, i int) error { return flush(paths[i]) })
}

// openSealed reads the list of a sealed folder.
func openSealed(path string) (*Sealed, error) {
	s := &Sealed{Path: path}
	if err := ReadJSON(s.Join(contentsFile), s); err != nil {
		return nil, err
	}
	return s, s.Validate()
}

// Validate refuses a list of a later format, or one that leads out of its folder.
func (s *Sealed) Validate() error {
	if s.Format > schemas.FormatVersion {
		return fmt.Errorf("%s is in format %d, and this version reads up to %d: %w", s.Path, s.Format, schemas.FormatVersion, errNewer)
	}
	for name := range s.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%s lists %q, which lies outside it", s.Path, name)
		}
	}
	return nil
}

// Join returns the path of a file in the folder.
func (s *Sealed) Join(name string) string { return filepath.Join(s.Path, name) }

// ID names the folder among the generations, or within the cache.
func (s *Sealed) ID() string { return filepath.Base(s.Path) }

// Tables returns the folder, for reading its tables.
func (s *Sealed) Tables() columnar.Dir { return columnar.Dir{Path: s.Path} }

// Names returns the files and folders at the top of s, in order.
func (s *Sealed) Names() []string {
	return seq.Distinct(slices.Collect(maps.Keys(s.Files)), top)
}

func top(file string) string { return strings.SplitN(file, "/", 2)[0] }

// Under returns the files of those names, and those in the folders of those names, in order.
func (s *Sealed) Under(names ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Files)), func(file string) bool { return !slices.Contains(names, top(file)) })
}

// Verify checks that the named files and folders are as they were when sealed.
func (s *Sealed) Verify(names ...string) error {
	files := s.Under(names...)
	return parallel.For(context.Background(), len(files), 0, func(_, i int) error {
		sum, err := Checksum(s.Join(files[i]))
		if err == nil && sum != s.Files[files[i]] {
			return fmt.Errorf("%s has changed since it was written", s.Join(files[i]))
		}
		return err
	})
}

// ShareInto shares the named files and folders of s with a draft.
func (s *Sealed) ShareInto(draft string, names ...string) error {
	for _, file := range s.Under(names...) {
		if err := Share(s.Join(file), filepath.Join(draft, file)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sealed) move(to string) error {
	from := s.Path
	s.Path = to
	return os.Rename(from, to)
}

// remove deletes what s lists. A file that someone else put there stays, and so does its folder.
func (s *Sealed) remove() error {
	for file := range s.Files {
		if err := os.Remove(s.Join(file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// The list goes last but for the folder, so that an interrupted removal can be finished.
	for _, name := range append(s.Names(), contentsFile, ".") {
		_ = os.Remove(s.Join(name))
	}
	return nil
}
