package nwb

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
	"neurovenn/internal/english"
	"neurovenn/option"
	"neurovenn/recording"
)

func (f *file) Units() (*recording.Units, error) {
	u, err := f.readSpikes()
	if err == nil {
		u.Subject = f.subject()
		u.Invalid, err = f.readInvalid()
		return u, err
	}
	if f.Spikes+f.Table == "" && !f.Listed && len(f.Onsets) == 0 && strings.HasPrefix(f.version(), "2") && f.trialTables() == nil {
		err = fmt.Errorf("%w; the file has no trials either", err)
	}
	return nil, err
}

func (f *file) readSpikes() (u *recording.Units, err error) {
	found, err := f.findSpikes()
	if err != nil {
		return nil, err
	}
	switch i := slices.IndexFunc(found, inTable); {
	case f.Clusters != "":
		u, err = readFlat(found, f.Clusters, &f.shelf)
	case i < 0:
		u, err = readRagged(found, f.Spikes)
	case !slices.ContainsFunc(found, func(n *hdf5.Node) bool { return !inTable(n) || strings.HasSuffix(n.Path, "_index") }):
		u, err = readUnitsTables(found)
	default:
		err = found[i].Errorf("holds the spikes of a whole table of units, so %s must match only such tables", spikes)
	}
	if err == nil {
		u.Single = slices.ContainsFunc(found, (*hdf5.Node).IsSingle)
	}
	return u, err
}

// findSpikes returns the datasets of spike times, of which there is at least one.
func (f *file) findSpikes() ([]*hdf5.Node, error) {
	if f.Spikes == "" {
		return f.findUnitsTables()
	}
	found, err := matchNodes(f.Top, f.Spikes)
	for i, n := range found {
		found[i] = cmp.Or(n.Peek("spike_times"), n)
	}
	return found, err
}

// inTable reports whether a dataset is a column of a table of units.
func inTable(times *hdf5.Node) bool {
	index, err := times.Find(times.Path + "_index")
	return index != nil || err != nil || times.Parent().Is("Units")
}

// findUnitsTables returns the spikes of /units, and then of every other table of units.
func (f *file) findUnitsTables() (found []*hdf5.Node, _ error) {
	times, err := f.Top.Find("units/spike_times")
	if err != nil {
		return nil, err
	}
	if times != nil && inTable(times) {
		found = append(found, times)
	}
	bare := ""
	for _, n := range f.Top.Groups("/specifications", "/stimulus", "/general", "/intervals") {
		if !n.Is("Units") {
			continue
		}
		other, err := n.Find("spike_times")
		switch {
		case err != nil:
			return nil, err
		case other == nil:
			bare = n.Path
		case !slices.ContainsFunc(found, other.SameAs):
			found = append(found, other)
		}
	}
	switch version := f.version(); {
	case len(found) > 0:
		return found, nil
	case bare != "":
		return nil, option.Errorf("no units: %s has no spike_times; sort the spikes first, or name them with %s", bare, spikes)
	case strings.HasPrefix(version, "1"):
		return nil, option.Errorf("no units table: the file is NWB %s, and NWB 1 has none; convert it to NWB 2, "+
			"or name its datasets with %s, %s and %s", version, spikes, onsets, concepts)
	case version != "":
		return nil, option.Errorf("no units: the file has no /units, nor a Units table elsewhere; "+
			"sort the spikes first, or name them with %s", spikes)
	}
	return nil, option.Errorf("no units table: this is plain HDF5, so name its spike datasets with %s"+format.InspectAdvice, spikes)
}

// readUnitsTable reads spikes that lie end to end, with an index of where each unit's stop.
func readUnitsTable(times *hdf5.Node) (*recording.Units, error) {
	group := times.Parent()
	u := &recording.Units{Name: times.Path, Table: tableOf(group)}
	vector, err := times.Vector()
	if err != nil {
		return nil, err
	}
	index, err := group.Need(times.Name() + "_index")
	if err != nil {
		return nil, err
	}
	rows := recording.Column{}
	if rows.Ends, err = offsets(index, vector.Len()); err != nil {
		return nil, err
	}
	_ = u.Table.Expect(index.Path, len(rows.Ends))
	id, err := u.Table.Find("id")
	if err != nil {
		return nil, err
	}
	name := strconv.Itoa
	if id != nil && id.Ends == nil {
		ids := id.Labels()
		name = func(i int) string { return ids[i] }
	}
	for i := range min(len(rows.Ends), recording.MaxUnits+1) {
		start, end := rows.Row(i)
		u.Trains = append(u.Trains, guardWrap(format.Stretch(name(i), vector, start, end), i, index))
	}
	if err := readObserved(u, group); err != nil {
		return nil, err
	}
	place(u, group)
	carryScalars(u, group, times.Name())
	return u, nil
}

// guardWrap makes a train refuse spikes that a wrapped index took from the unit before it.
func guardWrap(t recording.Train, unit int, index *hdf5.Node) recording.Train {
	read := t.Read
	t.Guards, t.Read = t.Len > indexWrap, func(buffer []float64) ([]float64, error) {
		stored, err := read(buffer)
		if err == nil && wraps(stored) {
			err = index.Errorf("unit %d begins with a multiple of 65,536 spikes of the unit before it: %s", unit, wrapAdvice)
		}
		return stored, err
	}
	return t
}

// wraps reports whether a nearly ascending train steps back just where a
// wrapped index would have put the end of another unit.
func wraps(stored []float64) bool {
	const fewSteps = 64 // so that chance puts one there in under 1 of 1,000 trains
	stepsBack := func(stride int) (n int) {
		for i := stride; i < len(stored); i += stride {
			if stored[i] < stored[i-1] {
				n++
			}
		}
		return n
	}
	return stepsBack(indexWrap) > 0 && stepsBack(1) <= fewSteps
}

// carryScalars carries the columns that hold one number, flag or text for each unit.
func carryScalars(u *recording.Units, group *hdf5.Node, times string) {
	for _, name := range columnsOf(group) {
		n := group.Peek(name)
		if !n.Holds(hdf5.Integer, hdf5.Float, hdf5.Bool, hdf5.Enum, hdf5.Text) ||
			slices.Contains([]string{"id", "electrodes", "obs_intervals", times}, name) {
			continue
		}
		isVector := n.Data.Len() == u.Table.Rows() || len(n.Data.Shape) == 1 && slices.Contains(group.Attr("colnames"), name)
		if index, err := indexOf(n); isVector && index == nil && err == nil {
			u.Carried = append(u.Carried, name)
		}
	}
}

// readUnitsTables reads one table of units after another, as for the probes of
// a recording. The units of all but /units have their table's name before their id.
func readUnitsTables(datasets []*hdf5.Node) (*recording.Units, error) {
	if len(datasets) == 1 {
		return readUnitsTable(datasets[0])
	}
	all := &recording.Units{Name: strings.Join(hdf5.Paths(datasets), ", ")}
	var tables recording.Stack
	known := map[int][]recording.Train{} // those of the earlier tables, by length
	for _, times := range datasets {
		u, err := readUnitsTable(times)
		if err != nil {
			return nil, err
		}
		if len(all.Trains)+len(u.Trains) > recording.MaxUnits {
			return nil, fmt.Errorf("%s: holds more than the limit of %d units", all.Name, recording.MaxUnits)
		}
		part, first := recording.Stacked{Table: &u.Table}, len(all.Trains)
		for row, train := range u.Trains {
			if isCopy(train, known[train.Len]) {
				continue
			}
			if table := times.Parent(); table.Path != "/units" {
				train.ID = table.Name() + "/" + train.ID
			}
			all.Trains, part.Rows = append(all.Trains, train), append(part.Rows, row)
		}
		for _, train := range all.Trains[first:] {
			known[train.Len] = append(known[train.Len], train)
		}
		if copies := len(u.Trains) - len(part.Rows); copies > 0 {
			u.Notes = append(u.Notes, fmt.Sprintf("%s of %s left out as an earlier table's", english.Count(copies, "unit"), u.Table.Name))
		}
		tables, all.Notes = append(tables, part), append(all.Notes, u.Notes...)
		all.Carried = recording.AppendNew(all.Carried, u.Carried...)
	}
	all.Table = recording.Table{Name: "the tables of units", Stored: tables}
	return all, nil
}

// isCopy reports whether a train has the spikes of one of a few others, as a curated table has those of the raw one.
func isCopy(train recording.Train, others []recording.Train) bool {
	if train.Len == 0 || train.Len > recording.MaxUnitSpikes || len(others) == 0 {
		return false
	}
	spikes, err := train.Read(nil)
	return err == nil && slices.ContainsFunc(others[:min(len(others), 32)], func(other recording.Train) bool {
		theirs, err := other.Read(nil)
		return err == nil && slices.Equal(spikes, theirs)
	})
}

// readObserved gives each unit its obs_intervals.
func readObserved(u *recording.Units, group *hdf5.Node) error {
	n, err := group.Find("obs_intervals")
	if n == nil {
		return err
	}
	bounds, err := n.Column()
	if err != nil || bounds.Len() == 0 {
		return err
	}
	if shape := n.Data.Shape; len(shape) == 0 || shape[len(shape)-1] != 2 || len(bounds.Numbers) != n.Data.Len() {
		return n.Errorf("has the shape %v, where rows of a start and a stop time are needed", shape)
	}
	pairs := &recording.Column{Numbers: bounds.Numbers[:bounds.Len()/2]}
	index, err := n.Find(n.Path + "_index")
	if index != nil {
		pairs.Ends, err = offsets(index, pairs.Len())
	}
	if err = cmp.Or(err, u.Table.Expect(n.Path, pairs.Rows())); err != nil {
		return err
	}
	unstated := 0
	for i := range u.Trains {
		train := &u.Trains[i]
		first, end := pairs.Row(i)
		if first == end && train.Len > 0 {
			unstated++ // it fired, so it was observed
			continue
		}
		train.Observed = recording.Intervals{Name: n.Path, Bounds: make([][2]float64, end-first)}
		for k := range end - first {
			train.Observed.Bounds[k] = [2]float64(bounds.Numbers[2*(first+k):])
		}
	}
	if unstated > 0 {
		u.Notes = append(u.Notes, english.Plain(unstated, "unit")+" with spikes but no obs_intervals, taken as observed throughout")
	}
	return nil
}

// readInvalid returns the intervals that the file marks as not to be analysed.
func (f *file) readInvalid() (invalid recording.Intervals, err error) {
	n, err := f.Top.Find(invalidTimes)
	if n == nil {
		return invalid, err
	}
	t := tableOf(n)
	for end, name := range []string{"start_time", "stop_time"} {
		c, err := t.Column(name)
		if err != nil {
			return invalid, err
		}
		if len(c.Numbers) != t.Rows() {
			return invalid, fmt.Errorf("%s: is not a vector of times", c.Name)
		}
		if end == 0 {
			invalid = recording.Intervals{Name: n.Path, Bounds: make([][2]float64, t.Rows())}
		}
		for i, x := range c.Numbers {
			invalid.Bounds[i][end] = x
		}
	}
	return invalid, nil
}
