package store

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/schemas"
)

// fixture is a cache with one entry, made from a recording that links to another file.
type fixture struct {
	*testing.T
	dir          *Dir
	entry        *Entry
	file, linked string
}

func (f fixture) must(errs ...error) {
	f.Helper()
	if err := errors.Join(errs...); err != nil {
		f.Fatal(err)
	}
}

func (f fixture) write(path, text string) { f.must(os.WriteFile(path, []byte(text), 0o666)) }

func (f fixture) lock() *Dir {
	dir, err := Lock(f.TempDir(), nil)
	f.must(err)
	f.Cleanup(func() { f.must(dir.Close()) })
	return dir
}

func (f fixture) stamp() inputs.Stamp {
	stamp, err := inputs.NewStamp(f.file)
	f.must(err)
	return stamp
}

func newFixture(t *testing.T, checksum string, links bool) fixture {
	f := fixture{T: t, file: filepath.Join(t.TempDir(), "a.nwb"), linked: filepath.Join(t.TempDir(), "b.nwb")}
	f.dir = f.lock()
	f.write(f.file, "spikes")
	f.write(f.linked, "more")
	var result analysis.Result
	result.Size, result.SHA256 = f.stamp().Size, checksum
	draft, err := f.dir.Draft()
	if f.must(err); links {
		stamp, err := inputs.NewStamp(f.linked)
		result.Linked = []inputs.Stamp{stamp}
		f.must(err)
	}
	f.write(filepath.Join(draft, "table"), "rows")
	f.entry, err = f.dir.AddEntry(draft, Recipe{Choices: "recipe"}, result)
	f.must(err)
	f.must(f.entry.Stamp(f.stamp()))
	return f
}

func (f fixture) verdict(recipe string) string {
	index, err := LoadIndex(f.dir.Path)
	f.must(err)
	switch found, current := index.Find(Recipe{Choices: recipe}, f.stamp()); {
	case found == nil:
		return "read"
	case current:
		return "keep"
	}
	return "check"
}

func TestAnEntryHoldsOnlyWhileAllItWasMadeFromDoes(t *testing.T) {
	replace := func(f fixture) { // by a file of the same size
		f.write(f.file+".new", "others")
		f.must(os.Rename(f.file+".new", f.file))
	}
	for name, c := range map[string]struct {
		checksum string
		links    bool
		change   func(fixture)
		want     string
	}{
		"nothing changed":           {"sum", true, func(fixture) {}, "keep"},
		"the same size":             {"sum", false, replace, "check"},
		"the same size, but huge":   {"", false, replace, "read"},
		"the same size, with links": {"sum", true, replace, "read"},
		"another size":              {"sum", false, func(f fixture) { f.write(f.file, "longer spikes") }, "read"},
		"a linked file changed":     {"sum", true, func(f fixture) { f.write(f.linked, "longer") }, "read"},
		"a table is damaged":        {"sum", false, func(f fixture) { f.write(f.entry.Join("table"), "rowz") }, "read"},
		"the entry is damaged":      {"sum", false, func(f fixture) { f.write(f.entry.Join(entryFile), "{") }, "read"},
		"the stamp is lost":         {"sum", false, func(f fixture) { f.write(f.entry.Join(stampFile), "") }, "check"},
	} {
		f := newFixture(t, c.checksum, c.links)
		if c.change(f); f.verdict("recipe") != c.want || f.verdict("other") != "read" {
			t.Errorf("%s: %s, want %s", name, f.verdict("recipe"), c.want)
		}
	}
}

func TestAnAdoptedEntryOutlivesItsSourceAndReplacesADamagedCopy(t *testing.T) {
	f := newFixture(t, "sum", false)
	other := f.lock()
	adopted, err := other.Adopt(f.entry)
	f.must(err, os.Remove(adopted.Join("table")))
	_, err = other.Adopt(f.entry)
	f.must(err, f.dir.Prune(nil), other.Prune(map[string]bool{f.entry.ID(): true}))
	if f.verdict("recipe") != "read" {
		t.Error("a pruned entry is still found")
	}
	adopted, err = openEntry(other.Path, f.entry.ID())
	f.must(err)
	f.must(adopted.Verify(adopted.Names()...))
}

func TestANullInTheRowIsStoredByLeavingItOut(t *testing.T) {
	f := newFixture(t, "sum", false)
	draft, err := f.dir.Draft()
	f.must(err)
	added, err := f.dir.AddEntry(draft, Recipe{}, analysis.Result{Row: schemas.Recording{Units: 3, FalseCallRate: math.NaN()}})
	f.must(err)
	e, err := openEntry(f.dir.Path, added.ID())
	if f.must(err); e.Row.Units != 3 || !math.IsNaN(e.Row.FalseCallRate) {
		t.Errorf("got %+v", e.Row)
	}
}
