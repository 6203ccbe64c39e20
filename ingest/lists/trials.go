package lists

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"neurovenn/internal/label"
	"neurovenn/recording"
)

// trials is one recording's rows of a trial list, as a [recording.Store].
type trials struct {
	*rows
	list    List
	columns []recording.Column
	faults  []error // of each column, which count only if it is asked for
}

// ReadTrials reads a recording's rows of a CSV file, or of a BIDS events file. The columns that
// are named as numeric are read as numbers, and the others as labels.
func (l List) ReadTrials(name string, required, numeric []string) (*recording.Trials, error) {
	t := &trials{list: l}
	result := &recording.Trials{Table: recording.Table{Name: filepath.Base(l.Path), Stored: t}, Onset: "onset"}
	return result, l.readOwn(required, (*rows).checkOwner, func(r *rows, named []string) {
		t.rows, t.columns, t.faults = r, make([]recording.Column, len(r.Columns())), make([]error, len(r.Columns()))
		if numeric = append(slices.Clip(numeric), "stop_time"); r.Standard {
			result.Duration, result.Customary, numeric = "duration", []string{"trial_type", "stim_file"}, append(numeric, "duration")
		}
		if r.has("concept") {
			result.Concept = "concept"
		}
		for _, name := range numeric {
			if r.has(name) {
				t.columns[r.Column(name)].Numbers = []float64{}
			}
		}
		for r.next() {
			if r.count > recording.MaxTrials {
				r.Refuse("more than the limit of %d trials", recording.MaxTrials)
			}
			for at := range t.columns {
				if c := &t.columns[at]; c.Numbers != nil {
					x, err := r.Number(at)
					c.Numbers, t.faults[at] = append(c.Numbers, x), cmp.Or(t.faults[at], err)
				} else {
					c.Texts = append(c.Texts, label.Whole(r.Text(at)))
				}
			}
		}
		if len(named) == 0 {
			r.Stop(errors.New("no trials: it has no rows"))
		} else if r.count == 0 {
			r.Stop(fmt.Errorf("no trials for the recording %q; the list names %s", name, label.List(named, 5)))
		}
	})
}

func (t *trials) Names() []string { return recording.AppendNew(nil, t.Columns()...) }

func (t *trials) Column(name string) (*recording.Column, error) {
	at := t.rows.Column(name)
	if at < 0 {
		return nil, nil
	}
	t.columns[at].Name = name
	return &t.columns[at], t.list.Fault(cmp.Or(t.Err(), t.faults[at]))
}
