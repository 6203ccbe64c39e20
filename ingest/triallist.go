package ingest

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"neurovenn/internal/sheet"
)

// TrialListDigests returns a digest of the trial list's rows for each named
// recording, so that a list can grow without the others being read again.
func (o Options) TrialListDigests(names []string) ([]string, error) {
	r, err := sheet.Open(o.TrialList, slices.Concat(o.listColumns())...)
	if err != nil {
		return nil, o.listError(err)
	}
	owner, columns := r.Column("recording"), r.Columns()
	if owner < 0 && len(names) > 1 {
		return nil, o.listError(fmt.Errorf("it has no recording column, so it cannot serve %d recordings: add one", len(names)))
	}
	digests := make([]xxh3.Hasher, len(names))
	owners := map[string][]int{}
	for r.Next() {
		typed := r.Text(owner)
		if _, seen := owners[typed]; !seen {
			owners[typed] = []int{}
			for i, name := range names {
				if typed == "" || namesRecording(typed, name) {
					owners[typed] = append(owners[typed], i)
				}
			}
		}
		for _, i := range owners[typed] {
			for column := range columns {
				fmt.Fprintf(&digests[i], "%q", r.Text(column))
			}
		}
	}
	if r.Err() != nil {
		return nil, o.listError(r.Err())
	}
	sums := make([]string, len(names))
	for i := range digests {
		sums[i] = fmt.Sprintf("%q %x", columns, digests[i].Sum128().Bytes())
	}
	return sums, nil
}

// listError names the list without its folder, since the message is stored and handed on.
func (o Options) listError(err error) error {
	return fmt.Errorf("--trial-list %s: %w", filepath.Base(o.TrialList), err)
}

func (o Options) listColumns() (concepts, onsets []string) {
	if concepts = o.Concepts; len(concepts) == 0 && !o.ConceptsOptional {
		concepts = []string{"concept"}
	}
	if onsets = o.Onsets; len(onsets) == 0 {
		onsets = []string{"onset"}
	}
	return concepts, onsets
}

// namesRecording reports whether a typed name, with or without the file's extension, is the recording's.
func namesRecording(typed, name string) bool {
	typed, name = strings.ReplaceAll(typed, `\`, "/"), cleanLabel(name)
	extension := path.Ext(typed)
	return typed == name ||
		slices.Contains([]string{".nwb", ".h5", ".hdf5", ".mat"}, strings.ToLower(extension)) && strings.TrimSuffix(typed, extension) == name
}

func readTrialList(s settings) (*schedule, error) {
	concepts, onsets := s.listColumns()
	t, err := readListTable(s, concepts, onsets)
	if err != nil {
		return nil, s.listError(err)
	}
	if len(concepts) == 0 {
		if concepts = make([]string, len(onsets)); len(onsets) == 1 && t.has("concept") {
			concepts[0] = "concept"
		}
	}
	return t.schedule(concepts, onsets)
}

// listColumn is a column of the trial list on its way into a table.
type listColumn struct {
	column
	at      int
	numeric bool
}

// wantedColumns returns the columns of the list that the settings use, by their typed names.
func wantedColumns(r *sheet.Reader, s settings, concepts, onsets []string) ([]*listColumn, error) {
	var columns []*listColumn
	want := func(name string, numeric bool) {
		if i := slices.IndexFunc(columns, func(c *listColumn) bool { return c.name == name }); i >= 0 {
			columns[i].numeric = columns[i].numeric || numeric && !slices.Contains(concepts, name)
		} else if at := r.Column(name); at >= 0 {
			columns = append(columns, &listColumn{column{name: name}, at, numeric})
		}
	}
	for i, onset := range onsets {
		if i < len(concepts) {
			want(concepts[i], false)
		}
		want(onset, true)
	}
	if len(concepts) == 0 {
		want("concept", false)
	}
	want("stop_time", true)
	for _, f := range s.trialFilters {
		if r.Column(f.column) < 0 {
			return nil, fmt.Errorf("%s: no such column; the list has %s", f.typed, list(r.Columns(), 40))
		}
		want(f.column, f.orders())
	}
	return columns, nil
}

func readListTable(s settings, concepts, onsets []string) (*table, error) {
	r, err := sheet.Open(s.TrialList, slices.Concat(onsets, concepts)...)
	if err != nil {
		return nil, err
	}
	columns, err := wantedColumns(r, s, concepts, onsets)
	if err != nil {
		return nil, err
	}
	others := map[string]bool{}
	for owner := r.Column("recording"); r.Next(); {
		if name := r.Text(owner); owner >= 0 && name == "" {
			return nil, r.Errorf("the recording is empty; name it on every row")
		} else if owner >= 0 && !namesRecording(name, s.Name) {
			others[name] = true
			continue
		}
		for _, c := range columns {
			if err := c.add(r); err != nil {
				return nil, err
			}
		}
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if columns[0].len() == 0 && len(others) == 0 {
		return nil, errors.New("no trials: it has no rows")
	}
	if columns[0].len() == 0 {
		return nil, fmt.Errorf("no trials for the recording %q; the list names %s", s.Name, list(slices.Sorted(maps.Keys(others)), 5))
	}
	t := &table{name: filepath.Base(s.TrialList), made: map[string]*column{}}
	for _, c := range columns {
		t.made[c.name] = &c.column
	}
	return t, nil
}

func (c *listColumn) add(r *sheet.Reader) error {
	if c.len() == MaxTrials {
		return r.Errorf("more than the limit of %d trials", MaxTrials)
	}
	if !c.numeric {
		c.texts = append(c.texts, wholeLabel(r.Text(c.at)))
		return nil
	}
	x, err := r.Number(c.at)
	c.numbers = append(c.numbers, x)
	return err
}
