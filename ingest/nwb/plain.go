package nwb

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// matchNodes returns the nodes that a pattern of path.Match matches level by level,
// in ascending order of name. There is at least one.
func matchNodes(top *hdf5.Node, pattern string) ([]*hdf5.Node, error) {
	level := []*hdf5.Node{top}
	for _, part := range levels(pattern) {
		var next []*hdf5.Node
		for _, parent := range level {
			names, err := parent.Members()
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				if ok, _ := path.Match(part, name); !ok && name != part {
					continue
				}
				n, err := parent.Need(name)
				if err != nil {
					return nil, err
				}
				if next = append(next, n); len(next) > recording.MaxUnits {
					return nil, option.Errorf("%s matches more than the limit of %d datasets", spikes, recording.MaxUnits)
				}
			}
		}
		level = next
	}
	if len(level) > 0 {
		return level, nil
	}
	group, err := top.Need(folder(pattern))
	if err != nil {
		return nil, option.Errorf("no units: %s: %w", spikes, err)
	}
	members, _ := group.Members()
	return nil, option.Errorf("no units: %s %q matches nothing; %s holds %s", spikes, pattern, group.Path, label.List(members, 12))
}

func levels(pattern string) []string {
	return strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' })
}

// folder returns the deepest group that holds all matches, with a final slash.
func folder(pattern string) string {
	folder, parts := "/", levels(pattern)
	for i := 0; i < len(parts)-1 && !strings.ContainsAny(parts[i], `*?[\`); i++ {
		folder += parts[i] + "/"
	}
	return folder
}

// escape returns the pattern that matches just that name.
func escape(name string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(name)
}

// readFlat reads a vector of times, and the cluster id of each from the dataset at idPath.
func readFlat(found []*hdf5.Node, idPath string, shelf *format.Shelf) (*recording.Units, error) {
	if len(found) > 1 {
		return nil, option.Errorf("%s matches %s; with %s it must match one dataset", spikes, label.List(hdf5.Paths(found), 5), clusters)
	}
	times := found[0]
	ids, err := times.Peek("/").Need(idPath)
	if err != nil {
		return nil, option.Errorf("%s: %w", clusters, err)
	}
	timeVector, timeErr := times.Vector()
	idVector, err := ids.Vector()
	if err = cmp.Or(timeErr, err); err != nil {
		return nil, err
	}
	if timeVector.Len() != idVector.Len() {
		return nil, ids.Errorf("has %d values, but %s has %d; %s needs one for each spike",
			idVector.Len(), times.Path, timeVector.Len(), clusters)
	}
	r, err := shelf.Regroup(timeVector, idVector)
	if errors.Is(err, format.ErrClusters) {
		return nil, option.Errorf("%s: %w", clusters, ids.Errorf("%w", err))
	} else if err != nil {
		return nil, err
	}
	table := recording.Table{Name: times.Path, Stored: store{top: times}, Columns: []recording.Column{{Name: "id", Numbers: r.IDs()}}}
	return &recording.Units{Name: times.Path, Trains: r.Trains(), Table: table}, nil
}

// readRagged reads datasets that each hold one unit, or one unit per element.
func readRagged(datasets []*hdf5.Node, pattern string) (*recording.Units, error) {
	name := "/" + path.Join(levels(pattern)...)
	u := &recording.Units{Name: name, Table: recording.Table{Name: name, Stored: store{top: datasets[0]}}}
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
			trains[k].Electrode = cmp.Or(electrodeName.FindString(id), strings.TrimPrefix(electrodeName.FindString(n.Path), "/"))
		}
		if u.Trains, counts[i] = append(u.Trains, trains...), len(trains); len(u.Trains) > recording.MaxUnits {
			return u, nil // to be refused
		}
	}
	u.Table.Columns = companions(datasets, counts, path.Base(name))
	u.Carried = u.Table.Names()
	return u, nil
}

// electrodeName finds the electrode in a path: ch25 in ch25_spike_times, and left/ch3 in left/ch3/unit1.
var electrodeName = regexp.MustCompile(`(?i)^(.*[^a-z])?(ch|chan|channel|csc|wire|elec|electrode|tt|tetrode)[_ -]?\d+`)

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
			n = n.Parent().Peek(stem(n) + name)
			if n == nil || n.Data == nil || n.Holds(hdf5.Sequence) || n.Data.Len() != counts[i] && !n.IsMatlab("char") {
				break
			}
			if c, err := n.Column(); err == nil && c.Ends == nil && c.Len() == counts[i] {
				parts = append(parts, c)
			}
		}
		if len(parts) == len(datasets) {
			columns = append(columns, recording.Concat(name, parts))
		}
	}
	return columns
}

// joinTrials makes one unit of each line of cells that follow one another in time, as
// in a MATLAB cell array of units by trials. The extents are in the order of storage.
// It returns the cells as they are unless all the lines along one axis are such.
func joinTrials(cells []recording.Train, extents []int, id string) (_ []recording.Train, joined bool) {
	stride := len(cells)
	for _, extent := range extents {
		stride /= max(extent, 1)
		var lines [][]recording.Train
		for first := range cells {
			if first/stride%extent == 0 {
				lines = append(lines, seq.Make(extent, func(k int) recording.Train { return cells[first+k*stride] }))
			}
		}
		if followEachOther(lines) {
			return seq.Make(len(lines), func(i int) recording.Train { return concatenate(fmt.Sprintf("%s[%d]", id, i), lines[i]) }), true
		}
	}
	return cells, false
}

// followEachOther reports whether every cell begins and ends no earlier than the one before it. Units would not.
func followEachOther(lines [][]recording.Train) bool {
	const enoughSteps = 8 // to rule out chance
	steps := 0
	for _, line := range lines {
		first, last := math.Inf(-1), math.Inf(-1)
		for _, cell := range line {
			if cell.Len > recording.MaxUnitSpikes {
				return false
			}
			spikes, err := cell.Read(nil)
			if spikes = slices.DeleteFunc(spikes, math.IsNaN); len(spikes) == 0 && err == nil {
				continue
			}
			if err != nil || slices.Min(spikes) < first || slices.Max(spikes) < last {
				return false
			}
			if slices.Min(spikes) > last && !math.IsInf(last, 0) {
				steps++
			}
			first, last = slices.Min(spikes), slices.Max(spikes)
		}
	}
	return steps >= enoughSteps
}

func concatenate(id string, cells []recording.Train) recording.Train {
	spikes := seq.Sum(cells, func(cell recording.Train) int { return cell.Len })
	return recording.Train{ID: id, Len: spikes, Read: func(buffer []float64) ([]float64, error) {
		buffer = buffer[:0]
		for _, cell := range cells {
			spikes, err := cell.Read(nil)
			if buffer = append(buffer, spikes...); err != nil || len(buffer) > recording.MaxUnitSpikes {
				return buffer, err
			}
		}
		return buffer, nil
	}}
}
