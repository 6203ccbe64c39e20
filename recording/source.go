package recording

import (
	"slices"
	"strconv"
)

// Limits on one recording, far above a Neuropixels session's 2,500 units, 6,000
// trials and 130 million spikes. They are checked before anything is allocated.
const (
	MaxUnits      = 100_000
	MaxTrials     = 2_000_000
	MaxSpikes     = 5_000_000_000
	MaxUnitSpikes = 50_000_000
)

// Source is a recording as it is stored, in a file, a folder or [Memory]. It
// hands over what it holds, with times in its own ticks. Package ingest does
// the rest: it converts, checks, filters and labels.
type Source interface {
	Units() (*Units, error)
	Trials() (*Trials, error) // not called if the user lists the trials
}

// Units is what a source recorded.
type Units struct {
	Name    string // where the spikes are
	Subject string
	Trains  []Train
	Table   Table     // one row for each train, to filter on
	Carried []string  // those of its columns that go into the results
	Rate    float64   // ticks per second; 0 leaves it to the user
	Single  bool      // the times are float32
	Grid    []int     // the extents of the matrix that the trains fill, if they do; none may be the number of trials
	Invalid Intervals // when no unit was observed, on the trials' clock
	Notes   []string  // what a user should know

	IDColumn string // the column of a table that gave the trains' ids, if one did

	// Counted says that the spikes were counted elsewhere, with or without Baselines.
	// The trials' onsets are then their numbers, ascending.
	Counted, Baselines bool
}

// Train is one unit of a source.
type Train struct {
	ID        string
	Area      string
	Electrode string    // the channel on which its spikes peak
	Neuron    string    // the lab's own name for its neuron
	Observed  Intervals // without bounds, the unit was observed throughout
	Len       int       // the number of spikes, if that is known before reading
	Guards    bool      // a fault of the train before it shows only in this one, which is therefore read too

	// Read returns the spike times, in any order, in the memory of buffer if
	// that is large enough. The caller may overwrite them. Goroutines call it at once.
	Read func(buffer []float64) ([]float64, error)

	// Waveform, unless nil, returns its mean spike on that electrode.
	Waveform func() ([]float64, error)
	// Examples are the waveforms of some of its spikes, if they are known.
	Examples [][]float64

	// Counts takes the place of Read if the units are Counted.
	Counts func() ([]Count, error)
}

// Count is how often a unit fired on a trial on which it was observed.
type Count struct {
	Row              int // of the trial table
	Spikes, Baseline int32
}

// Intervals are stretches of time, in ticks. An end may be infinite.
type Intervals struct {
	Name   string // where they are
	Bounds [][2]float64
}

// Trials is what a source presented. A column named stop_time gives the end of each row.
type Trials struct {
	List string // a CSV or BIDS events file, in seconds, to read in place of all the rest

	Table     Table
	Concept   string   // the column of labels unless the user names one; empty for the one with a customary name
	Customary []string // further names that the format has for that column
	Onset     string   // the column of onsets, likewise; empty for start_time
	Duration  string   // the column that gives the length of each row, where there is no stop_time
	Legend    *Column  // if the labels are codes, the name of each from 0
	Notes     []string
}

// Album is a Source that holds the pictures that its labels name.
type Album interface {
	// Picture returns the digests that a [Concept] has, which are empty unless just one picture has that name.
	Picture(name string) (image, transposed string, err error)
}

// Rejected is the error of a recording that is whole, but of which its curator or the filters leave nothing.
type Rejected struct{ Err error }

func (r Rejected) Error() string { return r.Err.Error() }
func (r Rejected) Unwrap() error { return r.Err }

// Memory is a [Source] made of plain slices, which are never changed. Times are in seconds.
type Memory struct {
	Trains   [][]float64 // each unit's spike times
	Onsets   []float64   // of each trial
	Concepts []string    // what each trial showed

	// The rest is optional.
	Subject      string
	Stimuli      []string // the picture, word or smell that stood for each trial's concept
	Areas        []string // of each unit
	Electrodes   []string // likewise
	Stops        []float64
	UnitColumns  []Column // to filter on, and to carry into the results
	TrialColumns []Column // to filter on
}

// Units implements [Source].
func (m *Memory) Units() (*Units, error) {
	u := &Units{Name: "Trains", Subject: m.Subject, Table: Table{Name: "UnitColumns", Columns: m.UnitColumns}}
	u.Carried = u.Table.Names()
	for i, spikes := range m.Trains {
		read := func(buffer []float64) ([]float64, error) { return append(buffer[:0], spikes...), nil }
		u.Trains = append(u.Trains, Train{ID: strconv.Itoa(i), Len: len(spikes), Read: read})
	}
	u.Table.Columns = withGiven(m.UnitColumns, Column{Name: "area", Texts: m.Areas}, Column{Name: "electrode", Texts: m.Electrodes})
	return u, nil
}

// Trials implements [Source].
func (m *Memory) Trials() (*Trials, error) {
	columns := withGiven(append([]Column{{Name: "onset", Numbers: m.Onsets}}, m.TrialColumns...),
		Column{Name: "concept", Texts: m.Concepts}, Column{Name: "stimulus", Texts: m.Stimuli}, Column{Name: "stop_time", Numbers: m.Stops})
	trials := &Trials{Onset: "onset", Table: Table{Name: "memory", Columns: columns}}
	if m.Concepts != nil {
		trials.Concept = "concept"
	}
	return trials, nil
}

// withGiven returns some columns, and then those of the optional ones that are not nil.
func withGiven(columns []Column, optional ...Column) []Column {
	return slices.Concat(columns, slices.DeleteFunc(optional, func(c Column) bool { return c.Texts == nil && c.Numbers == nil }))
}
