package store

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"reflect"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

const (
	entryFile = "entry.json"
	stampFile = "stamp.json" // outside the seal: it changes when a file is only touched
)

// Recipe is all that shapes a result but the file itself.
type Recipe struct {
	Build   string // digest of the program
	Choices string // digest of the recording's name and settings
}

// Entry is one recording's result.
type Entry struct {
	*Sealed `json:"-"`
	Recipe
	analysis.Result
}

// cachePath returns the folder in dir that holds one result per recording.
func cachePath(dir string) string { return filepath.Join(dir, privateDir, cacheDir) }

// openEntry returns an entry of the output folder dir.
func openEntry(dir, id string) (*Entry, error) {
	sealed, err := openSealed(filepath.Join(cachePath(dir), filepath.Base(id)))
	if err != nil {
		return nil, err
	}
	e := &Entry{Sealed: sealed}
	return e, ReadJSON(e.Join(entryFile), e.stored())
}

// OpenWhole is Open for an entry whose files must be as they were written.
func OpenWhole(dir, id string) (*Entry, error) {
	e, err := openEntry(dir, id)
	if err != nil {
		return nil, err
	}
	return e, e.Verify(e.Names()...)
}

// Stamp notes that the entry is the result of the file as it now is.
func (e *Entry) Stamp(stamp inputs.Stamp) error { return noteJSON(e.Join(stampFile), stamp) }

// Index finds entries by their recipe.
type Index map[Recipe][]*Entry

// LoadIndex lists the readable entries of an output folder.
func LoadIndex(dir string) (Index, error) {
	folders, err := os.ReadDir(cachePath(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	index := Index{}
	for _, folder := range folders {
		if e, err := openEntry(dir, folder.Name()); err == nil {
			index[e.Recipe] = append(index[e.Recipe], e)
		}
	}
	return index, nil
}

// Find returns a whole entry for a recipe. It is current if the file still has
// its stamp; otherwise it holds only if the file still has its checksum.
func (x Index) Find(recipe Recipe, stamp inputs.Stamp) (found *Entry, current bool) {
	for _, e := range x[recipe] {
		if e.Size != stamp.Size || !inputs.AllHold(e.Linked) || e.Verify(e.Names()...) != nil {
			continue
		}
		var noted inputs.Stamp
		if ReadJSON(e.Join(stampFile), &noted) == nil && noted == stamp {
			return e, true
		}
		if e.SHA256 != "" && len(e.Linked) == 0 {
			found = e
		}
	}
	return found, false
}

// AddEntry moves the draft that a worker filled into the cache.
func (d *Dir) AddEntry(draft string, recipe Recipe, result analysis.Result) (*Entry, error) {
	return d.keep(draft, Entry{Recipe: recipe, Result: result}, rand.Text()[:16], schemas.FormatVersion)
}

// keep seals a draft as the cache's entry of an id. A draft that has no description of its own gets that of e.
func (d *Dir) keep(draft string, e Entry, id string, format int) (_ *Entry, err error) {
	if _, missing := os.Stat(filepath.Join(draft, entryFile)); missing != nil {
		err = noteJSON(filepath.Join(draft, entryFile), e.stored())
	}
	if err == nil {
		e.Sealed, err = seal(draft, format)
	}
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.added = append(d.added, e.Sealed)
	return &e, e.move(filepath.Join(cachePath(d.Path), id))
}

// Adopt returns an entry of another output folder as one of d.
func (d *Dir) Adopt(other *Entry) (*Entry, error) {
	if own, err := OpenWhole(d.Path, other.ID()); err == nil {
		return own, nil
	}
	draft, damaged := d.draftName(), filepath.Join(cachePath(d.Path), other.ID())
	if err := errors.Join(os.RemoveAll(damaged), other.ShareInto(draft, other.Names()...)); err != nil {
		return nil, err
	}
	return d.keep(draft, *other, other.ID(), other.Format)
}

// Prune removes every entry but those with the given ids.
func (d *Dir) Prune(keep map[string]bool) error {
	return sweep(cachePath(d.Path), func(id string) bool { return !keep[id] })
}

// Named returns the entry of the same result under a name, which is a new one if the name is new.
func (d *Dir) Named(ctx context.Context, e *Entry, name string) (*Entry, error) {
	if e.Row.Recording == name {
		return e, nil
	}
	draft, err := d.Draft()
	if err != nil {
		return nil, err
	}
	rename := columnar.MapColumn("recording", func(string) string { return name })
	for file := range e.Files {
		if path.Ext(file) != ".parquet" {
			continue
		}
		head, err := e.Tables().Head(file)
		if err == nil {
			out := columnar.Dir{Path: draft, Meta: head.Metadata}
			err = columnar.Copy(ctx, out, file, head.Schema, columnar.Piece{In: e.Tables(), File: file, Change: rename})
		}
		if err != nil {
			return nil, err
		}
	}
	renamed := Entry{Result: e.Result} // without a recipe, since no file was read for it
	renamed.Row.Recording = name
	return d.keep(draft, renamed, rand.Text()[:16], e.Format)
}

// storedRow is a recording's row as JSON, which has no NaN. A null is left out,
// so a column that an earlier release lacked also reads as null.
type storedRow struct{ *schemas.Recording }

func (r storedRow) MarshalJSON() ([]byte, error) {
	fields := map[string]any{}
	for field, value := range reflect.ValueOf(*r.Recording).Fields() {
		if !value.CanFloat() || !math.IsNaN(value.Float()) {
			fields[field.Name] = value.Interface()
		}
	}
	return json.Marshal(fields)
}

func (r storedRow) UnmarshalJSON(text []byte) error {
	for _, column := range schemas.Recordings.Columns {
		switch value := reflect.ValueOf(r.Recording).Elem().Field(column.Field); {
		case column.Nullable && value.CanFloat():
			value.SetFloat(math.NaN())
		case column.Nullable && value.CanInt():
			value.SetInt(-1)
		}
	}
	return json.Unmarshal(text, r.Recording)
}

// stored is an entry as its file holds it.
type stored struct {
	*Entry
	Row storedRow
}

func (e *Entry) stored() *stored { return &stored{e, storedRow{&e.Row}} }
