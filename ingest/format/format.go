// Package format is what a reader of files or folders gives to package ingest,
// and what the readers share.
package format

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"neurovenn/recording"
)

// File is an open file or folder.
type File interface {
	recording.Source
	Survey() Survey
	Files() []string // the other files that were needed, by absolute path
	Close() error
}

// Layout is the options that say where things are. See ingest.Options.
type Layout struct {
	Name, Root       string
	Spikes, Clusters string
	Table            string
	Concepts, Onsets []string
	Listed           bool // the user lists the trials
	Unlabelled       bool // the trials need no column of labels
}

// Survey is what a file holds, for those who don't know its layout.
type Survey struct {
	Format  string
	Subject string
	Name    string      // of the recording that is described, if the file has several
	Spikes  []Layout    // further ways to find the units, likeliest first
	Tables  []Candidate // that might hold trials
	Outline []Entry     // what there is, in case none of it is of use
}

// Entry says in a few words what a column or a part of a file holds.
type Entry struct{ Name, Holds string }

// Candidate is a table that might hold trials.
type Candidate struct {
	Name    string
	Columns []string
	Read    func(column string) (*recording.Column, error)
	Table   string // the option that chooses it, if one is needed
	Folder  string // what comes before its columns' names, if they go by their paths
	Series  bool   // it needs no columns named
}

// InspectAdvice ends a message about a layout that was not recognised.
const InspectAdvice = "; pipeline inspect suggests how"

// ErrBusy is in the chain of an error if HDF5 marks the file as open for writing.
var ErrBusy = errors.New("HDF5 marks the file as open for writing")

// IsEvents reports whether a path names a BIDS events file.
func IsEvents(path string) bool { return strings.HasSuffix(strings.ToLower(path), "events.tsv") }

// IsPath reports whether a name is a dataset's path, and not a column's name.
func IsPath(name string) bool { return strings.HasPrefix(name, "/") }

// IsCustomary reports whether a column's name says that it holds what was shown.
func IsCustomary(name string) bool {
	name = strings.NewReplacer("_", "", " ", "", "-", "").Replace(strings.ToLower(name))
	for _, suffix := range []string{"name", "label", "id"} {
		name = strings.TrimSuffix(strings.TrimSuffix(name, suffix+"s"), suffix)
	}
	return slices.Contains([]string{"concept", "concepts", "stimulus", "stimuli", "stim", "image", "images", "picture", "category"}, name)
}

// What names suggest. They shape advice, and never what is read.
var (
	LabelName = regexp.MustCompile(`(?i)stim|image|img|pic|categ|concept|label|name|frame|cond|word|code`)
	TimeName  = regexp.MustCompile(`(?i)onset|start|time|(^|_)on$|stimon`)
	Digits    = regexp.MustCompile(`\d+`)
	endName   = regexp.MustCompile(`(?i)end|stop|off|spike|spk|duration`)
)

// IsOnsetName reports whether a column's name suggests onsets.
func IsOnsetName(name string) bool { return TimeName.MatchString(name) && !endName.MatchString(name) }

// Vector is a long run of numbers, any stretch of which goroutines can read at once.
type Vector interface {
	Len() int
	Read(dst []float64, start int) error
}

// Blocks calls visit with each stretch of so many values of some vectors of one length.
func Blocks(size int, vectors []Vector, visit func(values [][]float64, start int) error) error {
	values, length := make([][]float64, len(vectors)), vectors[0].Len()
	for start := 0; start < length; start += size {
		for i, vector := range vectors {
			n := min(size, length-start)
			values[i] = slices.Grow(values[i][:0], n)[:n]
			if err := vector.Read(values[i], start); err != nil {
				return err
			}
		}
		if err := visit(values, start); err != nil {
			return err
		}
	}
	return nil
}

// Stretch returns the train at positions [start, end) of a vector.
func Stretch(id string, v Vector, start, end int) recording.Train {
	return recording.Train{ID: id, Len: end - start, Read: func(buffer []float64) ([]float64, error) {
		buffer = slices.Grow(buffer[:0], end-start)[:end-start]
		return buffer, v.Read(buffer, start)
	}}
}

// IsZarr reports whether a folder is a Zarr store.
func IsZarr(folder string) bool {
	return slices.ContainsFunc([]string{".zgroup", "zarr.json"}, func(mark string) bool {
		_, err := os.Stat(filepath.Join(folder, mark))
		return err == nil
	})
}
