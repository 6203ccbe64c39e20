// Package lists reads the tables that users type: trial lists, unit lists, concept maps, pairs, edges and intersections.
package lists

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/sheet"
	"neurovenn/option"
)

// MaxRows limits a list.
const MaxRows = 5_000_000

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

func (l List) isOwn(typed string) bool {
	return slices.Contains(l.Names, typed) || slices.Contains(Forms(typed), l.Names[0])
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
	r, err := l.open(required)
	if err != nil {
		return l.Fault(err)
	}
	r.Standard = format.IsEvents(l.Path)
	use(&rows{Reader: r, spellings: map[[2]string]spelling{}})
	return l.Fault(r.Err())
}

// indexed is a large list, with the rows of each recording.
type indexed struct {
	file     os.FileInfo
	required []string
	table    *sheet.Reader
	parts    map[string][]sheet.Part // by each form of a typed name
}

// recent has the last large list of each option, since parsing it for every recording would take quadratic time.
var recent sync.Map

// open returns the list, or just the recording's own rows and those for all recordings if it is large and names it.
func (l List) open(required []string) (*sheet.Reader, error) {
	const large, settled = 16 << 10, 2 * time.Second // a later write may not change a more recent time
	file, err := os.Stat(l.Path)
	if err != nil || l.Names == nil || file.Size() < large || time.Since(file.ModTime()) < settled {
		return sheet.Open(l.Path, required...)
	}
	stored, _ := recent.Load(l.Option)
	index, known := stored.(indexed)
	if !known || !os.SameFile(file, index.file) || !file.ModTime().Equal(index.file.ModTime()) || file.Size() != index.file.Size() ||
		!slices.Equal(required, index.required) {
		index = indexed{file: file, required: required, parts: map[string][]sheet.Part{}}
		if index.table, err = sheet.Open(l.Path, required...); err != nil {
			return nil, err
		}
		for typed, parts := range index.table.PartsBy(index.table.Column("recording")) {
			for _, form := range append(Forms(typed), typed) {
				index.parts[form] = append(index.parts[form], parts...)
			}
		}
		recent.Store(l.Option, index)
	}
	own := slices.Clone(index.parts[""])
	for _, name := range l.Names {
		own = append(own, index.parts[name]...)
	}
	if own == nil && !slices.Equal(required, []string{"recording"}) { // only a unit list need not name it, and the error names the others
		return index.table.Again(), index.table.Err()
	}
	slices.SortFunc(own, sheet.Part.Compare)
	return index.table.Only(slices.Compact(own)...), index.table.Err()
}

// next moves to the next row, if there is one and no fault.
func (r *rows) next() bool {
	if !r.Next() {
		return false
	}
	if r.count++; r.count > MaxRows {
		r.Refuse("the table has more than %d rows, which is the limit", MaxRows)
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

// owner returns the row's recording, which it must name if the list has that column.
func (r *rows) owner() string {
	name := r.text("recording")
	if name == "" && r.has("recording") {
		r.Refuse("the recording is empty; name it on every row")
	}
	return name
}

// first returns the first spelling of a name among those of its kind, given what near twins share.
func (r *rows) first(kind, text, twin string) spelling {
	key := [2]string{kind, twin}
	r.spellings[key] = cmp.Or(r.spellings[key], spelling{text, r.Line()})
	return r.spellings[key]
}

// checkTwin refuses a name that may be an earlier one of its kind, typed in another way.
func (r *rows) checkTwin(kind, text string) {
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
	digests, owners, served := make([]xxh3.Hasher, len(shared)), map[string][]int{}, map[string][]int{}
	for i, l := range shared {
		for _, name := range append([]string{""}, l.Names...) { // a row without one concerns them all
			owners[name] = append(owners[name], i)
		}
	}
	err = List{Path: shared[0].Path, Option: shared[0].Option}.read(required, func(r *rows) {
		if !r.has("recording") && len(shared) > 1 {
			r.Stop(fmt.Errorf("it has no recording column, so it cannot serve %d recordings: add one", len(shared)))
		}
		for _, name := range required {
			r.Column(name) // which stops the reader if that is cut short
		}
		for i := 0; r.SeemsCut() && i < len(digests); i++ { // so that a last line break has a refused recording read again
			fmt.Fprint(&digests[i], "cut")
		}
		for r.next() {
			name := r.text("recording")
			if _, known := served[name]; !known {
				for _, form := range append(Forms(name), name) {
					served[name] = append(served[name], owners[form]...)
				}
				served[name] = slices.Compact(slices.Sorted(slices.Values(served[name])))
			}
			for _, i := range served[name] {
				for column := range r.Columns() {
					fmt.Fprintf(&digests[i], "%q", r.Text(column))
				}
			}
		}
		for i := range digests {
			sums = append(sums, fmt.Sprintf("%q %x", r.Columns(), digests[i].Sum128().Bytes()))
		}
	})
	return sums, err
}
