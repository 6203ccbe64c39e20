package ingest

import (
	"slices"
	"strconv"

	"neurovenn/ingest/hdf5"
)

// readUnitsTable reads spikes that lie end to end, with an index of where each unit's stop.
func readUnitsTable(group, times *node, clock clock, report *Report) (*population, error) {
	p, t := &population{name: times.path}, tableAt(group)
	spikes, err := openVector(times)
	if err != nil {
		return nil, err
	}
	if p.index, err = group.need(times.name() + "_index"); err != nil {
		return nil, err
	}
	ends, err := readIndex(p.index, spikes.Len())
	if err != nil {
		return nil, err
	}
	p.ends, t.rows, t.counted = ends, len(ends), p.index.path
	id := strconv.Itoa
	if t.has("id") {
		c, err := t.column("id")
		if err != nil {
			return nil, err
		}
		if ids := c.labels(); c.ends == nil {
			id = func(i int) string { return ids[i] }
		}
	}
	start := 0
	for i, end := range ends {
		if err := p.add(id(i), end-start, stretch(spikes, start, end)); err != nil {
			return nil, err
		}
		start = end
	}
	if err := p.readObserved(t, clock, report); err != nil {
		return nil, err
	}
	if areas, err := readAreas(t); err != nil {
		report.note("the areas are unknown: %v", err)
	} else {
		for i, area := range areas {
			p.units[i].Area = validText(area)
		}
	}
	p.columns = scalarColumns(t, times.name(), report)
	p.makeTable(t)
	return p, nil
}

// openVector opens a dataset with one number for each spike.
func openVector(n *node) (*hdf5.Vector, error) {
	a, err := n.array(MaxSpikes)
	if err != nil {
		return nil, err
	}
	if n.isMatlab("char") {
		return nil, n.errorf("holds text, where numbers are needed")
	}
	if err := n.checkNotMatlabObject(); err != nil {
		return nil, err
	}
	if n.isMatlabEmpty() {
		a = &hdf5.Array{Shape: []int{0}}
	}
	return a.Vector()
}

// scalarColumns returns the columns that hold one number, flag or text for each unit.
func scalarColumns(t *table, spikes string, report *Report) []string {
	declared := t.group.attr("colnames")
	return slices.DeleteFunc(t.names(), func(name string) bool {
		n := t.group.peek(name)
		if n == nil || n.data == nil || slices.Contains([]string{"id", "electrodes", "obs_intervals", spikes}, name) ||
			!slices.Contains([]hdf5.Class{hdf5.Integer, hdf5.Float, hdf5.Bool, hdf5.Enum, hdf5.Text}, n.data.Class) {
			return true
		}
		// Only a declared vector of another length is a fault of the table.
		if n.data.Len() != t.rows && (len(n.data.Shape) != 1 || !slices.Contains(declared, name)) {
			return true
		}
		if index, err := t.index(n); index != nil || err != nil {
			return true
		}
		_, err := n.array(maxValues)
		if err != nil {
			report.note("a unit column is left out: %v", err)
		}
		return err != nil
	})
}
