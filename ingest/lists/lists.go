// Package lists reads the tables that users type: trial lists, unit lists, concept maps, pairs, edges and intersections.
package lists

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/sheet"
	"neurovenn/option"
)

// maxRows limits a list.
const maxRows = 5_000_000

// List is a typed table.
type List struct {
	Path   string
	Option option.Name // that named it, if one did
	Names  []string    // of the recording that is being read: its own, and then any that the list gives it
}

// Forms returns the names that a typed one may stand for: with and without a file's extension.
func Forms(typed string) []string {
	typed = path.Clean(strings.ReplaceAll(typed, `\`, "/"))
	if extension := path.Ext(typed); slices.Contains([]string{".nwb", ".h5", ".hdf5", ".mat"}, strings.ToLower(extension)) {
		return []string{typed, strings.TrimSuffix(typed, extension)}
	}
	return []string{typed}
}

// Fault names the list in an error, without its folder, since the message is stored and exported.
func (l List) Fault(err error) error {
	switch {
	case err == nil:
		return nil
	case l.Option == "":
		return fmt.Errorf("%s: %w", filepath.Base(l.Path), err)
	}
	return option.Errorf("%s %s: %w", l.Option, filepath.Base(l.Path), err)
}

// rows is an open list. Its first fault stops it.
type rows struct {
	*sheet.Reader
	count     int                    // of the rows so far
	spellings map[[2]string]spelling // by kind of name and twin
}

// spelling is how a name was first typed.
type spelling struct {
	text string
	line int
}

// read opens the list for use, and returns the fault that stopped it.
func (l List) read(required []string, use func(*rows)) error {
	r, err := sheet.Open(l.Path, required...)
	if err != nil {
		return l.Fault(err)
	}
	r.Standard = format.IsEvents(l.Path)
	use(&rows{Reader: r, spellings: map[[2]string]spelling{}})
	return l.Fault(r.Err())
}

// index is a list that has been read through, with the rows of each recording.
type index struct {
	table *sheet.Reader
	typed []string                // the names in the column recording, in ascending order
	parts map[string][]sheet.Part // by each form of those

	file     os.FileInfo // from which it was read, with these columns
	required []string
}

// index reads all the rows, and calls check with each.
func (r *rows) index(check func(*rows)) index {
	byName := r.PartsBy(r.Column("recording"), func() bool {
		if !r.next() {
			return false
		}
		check(r)
		return true
	})
	x := index{table: r.Reader, typed: slices.Sorted(maps.Keys(byName)), parts: map[string][]sheet.Part{}}
	for typed, parts := range byName {
		for _, form := range append(Forms(typed), typed) {
			x.parts[form] = append(x.parts[form], parts...)
		}
	}
	return x
}

// own returns the rows of a recording, and those without a name, which concern all recordings.
func (x index) own(names []string) *rows {
	parts := slices.Clone(x.parts[""])
	for _, name := range names {
		parts = append(parts, x.parts[name]...)
	}
	slices.SortFunc(parts, sheet.Part.Compare)
	return &rows{Reader: x.table.Only(slices.Compact(parts)...)}
}

// recent has each option's last large index, since making one for every recording would take quadratic time.
var recent sync.Map

// readOwn calls check with every row of the list, and then use with the recording's
// own rows and the names of all the recordings that have some.
func (l List) readOwn(required []string, check func(*rows), use func(own *rows, typed []string)) error {
	const large, settled = 16 << 10, 2 * time.Second // a later write may not change a more recent time
	file, err := os.Stat(l.Path)
	lasts := err == nil && file.Size() >= large && time.Since(file.ModTime()) >= settled
	stored, _ := recent.Load(l.Option)
	x, _ := stored.(index)
	if !lasts || !os.SameFile(file, x.file) || !file.ModTime().Equal(x.file.ModTime()) || file.Size() != x.file.Size() ||
		!slices.Equal(required, x.required) {
		x = index{}
		if err := l.read(required, func(r *rows) { x = r.index(check) }); x.table == nil {
			return err
		}
		x.file, x.required = file, required
		if lasts {
			recent.Store(l.Option, x)
		}
	}
	own := x.own(l.Names)
	own.Stop(x.table.Err())
	use(own, x.typed)
	return l.Fault(own.Err())
}

// next moves to the next row, if there is one and no fault.
func (r *rows) next() bool {
	if !r.Next() {
		return false
	}
	if r.count++; r.count > maxRows {
		r.Refuse("the table has more than %d rows, which is the limit", maxRows)
	}
	return r.Err() == nil
}

func (r *rows) has(column string) bool { return r.Column(column) >= 0 }

// text returns the row's cell in a column, or "" if it is missing.
func (r *rows) text(column string) string { return r.Text(r.Column(column)) }

// label is text for a label, which may also be blank or a whole number.
func (r *rows) label(column string) string {
	if text := r.text(column); !label.IsBlank(text) {
		return label.Whole(text)
	}
	return ""
}

// checkOwner refuses a row without a recording, if the list has that column.
func (r *rows) checkOwner() {
	if r.has("recording") && r.text("recording") == "" {
		r.Refuse("the recording is empty; name it on every row")
	}
}

// first returns the first spelling of a name among those of its kind, given what near twins share.
func (r *rows) first(kind, text, twin string) spelling {
	key := [2]string{kind, twin}
	r.spellings[key] = cmp.Or(r.spellings[key], spelling{text, r.Line()})
	return r.spellings[key]
}

// checkTwin refuses a name that may be an earlier one of its kind, typed in another way.
func (r *rows) checkTwin(kind, text string) {
	if r.first("exact "+kind, text, text).line < r.Line() { // it has been checked
		return
	}
	if first := r.first(kind, text, label.Twin(label.Typed(text))); first.text != text {
		r.Refuse("%q differs only in case, spacing or a full stop from %q on line %d; spell one %s alike, or name two apart",
			text, first.text, first.line, kind)
	}
}

// Recordings calls visit with each name in the column recording, and the line on which it first stands.
func (l List) Recordings(visit func(name string, line int)) {
	_ = l.read([]string{"recording"}, func(r *rows) { // it may name none, and its reader will tell of any fault
		for r.next() {
			if name := r.text("recording"); name != "" && r.first("", name, name).line == r.Line() {
				visit(name, r.Line())
			}
		}
	})
}

// Digests returns a digest of the rows of each of several recordings that share
// a list with the required columns, so that it can grow without the others being read again.
func Digests(shared []List, required ...string) (sums []string, err error) {
	err = shared[0].read(required, func(r *rows) {
		if !r.has("recording") && len(shared) > 1 {
			r.Stop(fmt.Errorf("it has no recording column, so it cannot serve %d recordings: add one", len(shared)))
		}
		for _, name := range required {
			r.Column(name) // which stops the reader if that is cut short
		}
		x := r.index(func(*rows) {})
		for _, l := range shared {
			digest := xxh3.New()
			if r.SeemsCut() { // so that a last line break has a refused recording read again
				fmt.Fprint(digest, "cut")
			}
			for own := x.own(l.Names); own.Next(); {
				for column := range r.Columns() {
					_, _ = digest.WriteString(strconv.Quote(own.Text(column)))
				}
			}
			sums = append(sums, fmt.Sprintf("%q %x", r.Columns(), digest.Sum128().Bytes()))
		}
	})
	return sums, err
}
