package nwb

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
	"neurovenn/internal/label"
	"neurovenn/option"
	"neurovenn/recording"
)

// readRagged reads datasets that each hold one unit, or one unit per element.
func readRagged(datasets []*hdf5.Node, pattern string) (*recording.Units, error) {
	name := "/" + path.Join(levels(pattern)...)
	u := &recording.Units{Name: name, Table: tableOfPaths(datasets[0], name)}
	counts := make([]int, len(datasets))
	for i, n := range datasets {
		if ids := clustersBeside(n); ids != nil && len(datasets) == 1 {
			return nil, n.Errorf("seems to hold the spikes of several units; give %s %s", clusters, label.Quote(ids.Path))
		}
		id := strings.TrimPrefix(n.Path, folder(pattern))
		trains, err := trainsOf(n, id)
		if err != nil {
			return nil, err
		}
		if len(trains) > 1 {
			var joined bool
			if trains, joined = joinTrials(trains, n.Extents(), id); !joined && len(n.Extents()) > 1 {
				u.Grid = append(u.Grid, n.Extents()...)
			}
		}
		for k := range trains {
			trains[k].Electrode = electrodeOf(n, id)
		}
		if u.Trains, counts[i] = append(u.Trains, trains...), len(trains); len(u.Trains) > recording.MaxUnits {
			return u, nil // to be refused
		}
	}
	u.Table.Columns = companions(datasets, counts, path.Base(name))
	u.Carried = u.Table.Names()
	return u, nil
}

var electrodeName = regexp.MustCompile(`(?i)^(.*[^a-z])?(ch|chan|channel|csc|wire|elec|electrode|tt|tetrode)[_ -]?\d+`)

// electrodeOf returns the electrode that a dataset's path names, below the
// folder of all matches: ch25 for ch25_spike_times, and left/ch3 for left/ch3/unit1.
func electrodeOf(n *hdf5.Node, id string) string {
	return cmp.Or(electrodeName.FindString(id), strings.TrimPrefix(electrodeName.FindString(n.Path), "/"))
}

var clusterName = regexp.MustCompile(`(?i)clu|unit_id|(unit|neuron|cell|template)s?_?(ids?|index|indices)?$|^(spikes?_?)?(label|id)s?$`)

// clustersBeside returns a dataset next to a vector of spikes that seems to give each one's unit, or nil.
func clustersBeside(times *hdf5.Node) *hdf5.Node {
	if !times.Holds(hdf5.Float, hdf5.Integer) || times.Data.Len() < 2 {
		return nil
	}
	names, _ := times.Parent().Members()
	for _, name := range names {
		if name == times.Name() || !clusterName.MatchString(name) {
			continue
		}
		if n := times.Parent().Peek(name); n.Holds(hdf5.Float, hdf5.Integer) && n.Data.Len() == times.Data.Len() {
			return n
		}
	}
	return nil
}

// trainsOf takes a vector for a unit, and so each list of a dataset and each cell of a MATLAB cell array.
func trainsOf(n *hdf5.Node, id string) (trains []recording.Train, _ error) {
	if !n.Holds(hdf5.Sequence, hdf5.Pointer) {
		if n.IsMatlab("cell") { // and so empty
			return nil, nil
		}
		train, err := vectorTrain(n, id)
		return append(trains, train), err
	}
	a, err := n.Array(recording.MaxUnits)
	if err != nil {
		return nil, err
	}
	for i := range a.Len() { // the library tells a list's length only by reading it
		read := func([]float64) ([]float64, error) { return a.List(i) }
		trains = append(trains, recording.Train{ID: fmt.Sprintf("%s[%d]", id, i), Read: read})
	}
	if a.Class == hdf5.Sequence {
		return trains, nil
	}
	refs, err := a.Refs()
	for i, ref := range refs {
		cell, err := n.Deref(ref, i)
		if err == nil {
			trains[i], err = vectorTrain(cell, trains[i].ID)
		}
		if err != nil {
			return nil, err
		}
	}
	return trains, err
}

func vectorTrain(n *hdf5.Node, id string) (recording.Train, error) {
	v, err := n.Vector()
	if err != nil {
		return recording.Train{}, option.Errorf("%s: %w", spikes, err)
	}
	return format.Stretch(id, v, 0, v.Len()), nil
}

// companions makes unit columns of the datasets that accompany every spike
// dataset with one value for each of its units: ch1_unit_types beside
// ch1_spike_times, or unit1/quality beside unit1/times.
func companions(datasets []*hdf5.Node, counts []int, pattern string) (columns []recording.Column) {
	tail := pattern[strings.LastIndexAny(pattern, "*?]")+1:]
	if tail == "" {
		return nil
	}
	stem := func(n *hdf5.Node) string { return strings.TrimSuffix(n.Name(), strings.TrimLeft(tail, "_-.")) }
	names, _ := datasets[0].Parent().Members()
	for _, name := range names {
		name, ok := strings.CutPrefix(name, stem(datasets[0]))
		if !ok || name == "" || stem(datasets[0])+name == datasets[0].Name() {
			continue
		}
		var parts []*recording.Column
		for i, n := range datasets {
			part := companion(n.Parent().Peek(stem(n)+name), counts[i])
			if part == nil {
				break
			}
			parts = append(parts, part)
		}
		if len(parts) == len(datasets) {
			columns = append(columns, recording.Concat(name, parts))
		}
	}
	return columns
}

// companion reads a dataset if it has one plain value for each of so many units.
func companion(n *hdf5.Node, units int) *recording.Column {
	if n == nil || n.Data == nil || n.Holds(hdf5.Sequence) || n.Data.Len() != units && !n.IsMatlab("char") {
		return nil
	}
	c, err := n.Column()
	if err != nil || c.Ends != nil || c.Len() != units {
		return nil
	}
	return c
}
