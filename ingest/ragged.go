package ingest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"neurovenn/ingest/hdf5"
)

// readRagged reads datasets that each hold one unit, or one unit per element.
func readRagged(datasets []*node, typed string) (*population, error) {
	pattern, _ := parseGlob(typed)
	p := &population{name: "/" + path.Join(pattern...)}
	counts := make([]int, len(datasets))
	for i, n := range datasets {
		if unitsTableOf(n) != nil {
			return nil, n.errorf("holds the spikes of a whole table of units, so --spikes must match it alone")
		}
		if ids := clustersBeside(n); ids != nil && len(datasets) == 1 {
			return nil, n.errorf("seems to hold the spikes of several units; give --clusters %s", shellQuote(ids.path))
		}
		before := len(p.units)
		if err := p.addDataset(n, strings.TrimPrefix(n.path, pattern.folder())); err != nil {
			return nil, err
		}
		counts[i] = len(p.units) - before
	}
	p.makeTable(&table{name: p.name, top: datasets[0].tree.top})
	p.addCompanions(datasets, counts, pattern[len(pattern)-1])
	return p, nil
}

var clusterName = regexp.MustCompile(`(?i)clu|unit_id|(unit|neuron|cell|template)s?_?(ids?|index|indices)?$|^(spikes?_?)?(label|id)s?$`)

// clustersBeside returns a dataset next to a vector of spikes that seems to give each one's unit, or nil.
func clustersBeside(times *node) *node {
	if !isNumeric(times) || times.data.Len() < 2 {
		return nil
	}
	names, _ := times.parent().members()
	for _, name := range names {
		if name == times.name() || !clusterName.MatchString(name) {
			continue
		}
		if n := times.parent().peek(name); isNumeric(n) && n.data.Len() == times.data.Len() {
			return n
		}
	}
	return nil
}

func isNumeric(n *node) bool {
	return n != nil && n.data != nil && (n.data.Class == hdf5.Float || n.data.Class == hdf5.Integer)
}

func (p *population) addDataset(n *node, id string) error {
	if n.data == nil || n.data.Class != hdf5.Sequence && n.data.Class != hdf5.Pointer {
		if n.isMatlab("cell") { // and so empty
			return nil
		}
		return p.addVector(n, id)
	}
	a, err := n.array(MaxUnits)
	if err != nil {
		return err
	}
	if a.Class == hdf5.Pointer {
		return p.addCells(n, id)
	}
	for i := range a.Len() {
		name := fmt.Sprintf("%s[%d]", id, i)
		err := p.add(name, 0, func([]float64) ([]float64, error) {
			spikes, err := a.List(i) // the library tells a list's length only by reading it
			return spikes, cmp.Or(err, p.checkSize(name, len(spikes)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *population) addVector(n *node, id string) error {
	v, err := openVector(n)
	if err != nil {
		return fmt.Errorf("--spikes: %w", err)
	}
	return p.add(id, v.Len(), stretch(v, 0, v.Len()))
}

// addCells takes each cell of a MATLAB cell array for a unit.
func (p *population) addCells(n *node, id string) error {
	refs, err := n.data.Refs()
	if err != nil {
		return err
	}
	for i, ref := range refs {
		cell, err := n.deref(ref, i)
		if err != nil {
			return err
		}
		if err := p.addVector(cell, fmt.Sprintf("%s[%d]", id, i)); err != nil {
			return err
		}
	}
	return nil
}

// addCompanions makes unit columns of the datasets that accompany every spike
// dataset with one value for each of its units: ch1_unit_types beside
// ch1_spike_times, or unit1/quality beside unit1/times.
func (p *population) addCompanions(datasets []*node, counts []int, pattern string) {
	tail := pattern[strings.LastIndexAny(pattern, "*?]")+1:]
	if tail == "" {
		return
	}
	stem := func(n *node) string { return strings.TrimSuffix(n.name(), strings.TrimLeft(tail, "_-.")) }
	names, _ := datasets[0].parent().members()
	for _, name := range names {
		name, ok := strings.CutPrefix(name, stem(datasets[0]))
		if !ok || name == "" || stem(datasets[0])+name == datasets[0].name() {
			continue
		}
		var parts []*column
		for i, n := range datasets {
			part := companion(n.parent().peek(stem(n)+name), counts[i])
			if part == nil {
				break
			}
			parts = append(parts, part)
		}
		if len(parts) == len(datasets) {
			p.table.made[name], p.columns = joinColumns(name, parts), append(p.columns, name)
		}
	}
}

// companion reads a dataset if it has one plain value for each of so many units.
func companion(n *node, units int) *column {
	if n == nil || n.data == nil || n.data.Class == hdf5.Sequence || n.data.Len() != units && !n.isMatlab("char") {
		return nil
	}
	c, err := readColumn(n)
	if err != nil || c.ends != nil || c.len() != units {
		return nil
	}
	return c
}

func joinColumns(name string, parts []*column) *column {
	c := &column{name: name, flags: parts[0].flags, single: parts[0].single}
	isText := slices.ContainsFunc(parts, func(part *column) bool { return part.texts != nil })
	for _, part := range parts {
		if isText {
			c.texts = append(c.texts, part.labels()...)
		} else {
			c.numbers = append(c.numbers, part.numbers...)
		}
	}
	return c
}
