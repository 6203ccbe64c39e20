package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

// population is all of a file's units, whatever its layout, before any is filtered out.
type population struct {
	name    string // where the spikes are
	trains  []train
	units   []recording.Unit
	table   *table    // for filters; one row per unit
	columns []string  // those of the table's columns that are carried along
	index   *node     // the offsets that divide the spikes among the units, if there are any
	ends    []int     // its values
	spill   io.Closer // a temporary file, if there is one
	single  bool      // the times are float32
}

// train reads one unit's spike times as stored, reusing buffer if it is large enough.
type train func(buffer []float64) ([]float64, error)

// stretch returns the train at positions [start, end) of a vector.
func stretch(v *hdf5.Vector, start, end int) train {
	return func(buffer []float64) ([]float64, error) {
		buffer = slices.Grow(buffer[:0], end-start)[:end-start]
		return buffer, v.Read(buffer, start)
	}
}

func (p *population) add(id string, spikes int, t train) error {
	if len(p.units) == MaxUnits {
		return fmt.Errorf("%s: holds more than the limit of %d units", p.name, MaxUnits)
	}
	p.units = append(p.units, recording.Unit{Index: len(p.units), SourceID: validText(id)})
	p.trains = append(p.trains, t)
	return p.checkSize(id, spikes)
}

func (p *population) checkSize(id string, spikes int) error {
	if spikes > MaxUnitSpikes {
		return fmt.Errorf("%s: unit %s has %d spikes, past the limit of %d", p.name, id, spikes, MaxUnitSpikes)
	}
	return nil
}

// readPopulation finds the layout of the spikes, and checks its structure.
func readPopulation(top *node, s settings, report *Report) (p *population, err error) {
	found, err := findSpikes(top, s.Options)
	if err != nil {
		return nil, err
	}
	switch group := unitsTableOf(found[0]); {
	case s.Clusters != "" && len(found) == 1:
		p, err = readFlat(found[0], s.Clusters)
	case s.Clusters != "":
		err = fmt.Errorf("--spikes matches %s; with --clusters it must match one dataset", list(paths(found), 5))
	case group != nil && len(found) == 1:
		p, err = readUnitsTable(group, found[0], s.spikeClock, report)
	default:
		p, err = readRagged(found, s.Spikes)
	}
	if err != nil {
		return p, err
	}
	if len(p.units) == 0 {
		return p, fmt.Errorf("no units: %s is empty; sort the spikes first, or name them with --spikes", p.name)
	}
	p.single = isSingle(found[0].data)
	return p, nil
}

// findSpikes returns the datasets of spike times, of which there is at least one.
func findSpikes(top *node, o Options) ([]*node, error) {
	if o.Spikes == "" {
		group, err := findUnitsTable(top)
		if err != nil {
			return nil, err
		}
		times, err := group.need("spike_times")
		return []*node{times}, err
	}
	pattern, _ := parseGlob(o.Spikes)
	found, err := pattern.matches(top)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		folder, err := top.need(pattern.folder())
		if err != nil {
			return nil, fmt.Errorf("no units: --spikes: %w", err)
		}
		members, _ := folder.members()
		return nil, fmt.Errorf("no units: --spikes %q matches nothing; %s holds %s", o.Spikes, folder.path, list(members, 12))
	}
	if times := found[0].peek("spike_times"); len(found) == 1 && times != nil {
		found[0] = times
	}
	return found, nil
}

// unitsTableOf returns the table of which a dataset is a column, or nil.
func unitsTableOf(times *node) *node {
	group := times.parent()
	if index, err := times.find(times.path + "_index"); index != nil || err != nil || group.is("Units") {
		return group
	}
	return nil
}

func unitsTables(top *node) []*node {
	return slices.DeleteFunc(top.groups(), func(n *node) bool { return !n.is("Units") })
}

func findUnitsTable(top *node) (*node, error) {
	usual, err := top.find("units")
	if err != nil {
		return nil, err
	}
	if usual != nil {
		if times, err := usual.find("spike_times"); err != nil || times != nil && unitsTableOf(times) != nil {
			return usual, err
		}
	}
	switch others, version := unitsTables(top), nwbVersion(top); {
	case len(others) == 1 && others[0].peek("spike_times") == nil:
		return nil, fmt.Errorf("no units: %s has no spike_times; sort the spikes first, or name them with --spikes", others[0].path)
	case len(others) == 1:
		return others[0], nil
	case len(others) > 1:
		return nil, fmt.Errorf("the units could be in any of %s; choose one with --spikes", list(paths(others), 20))
	case strings.HasPrefix(version, "1"):
		return nil, fmt.Errorf("no units table: the file is NWB %s, and NWB 1 has none; convert it to NWB 2, "+
			"or name its datasets with --spikes, --onset and --concept", version)
	case version != "":
		return nil, errors.New("no units: the file has no /units, nor a Units table elsewhere; sort the spikes first, or name them with --spikes")
	}
	return nil, errors.New("no units table: this is plain HDF5, so name its spike datasets with --spikes" + inspectAdvice)
}

const inspectAdvice = "; pipeline inspect suggests how"

// nwbVersion returns the version of NWB that a file claims, or "".
func nwbVersion(top *node) string {
	version := strings.Join(top.attr("nwb_version"), "")
	for _, name := range []string{"nwb_version", "neurodata_version"} {
		version = cmp.Or(version, readText(top.peek(name)))
	}
	return printable(strings.TrimPrefix(version, "NWB-"))
}

// selectUnits fills in the recording's units and their columns.
func (s *Source) selectUnits() error {
	p := s.population
	keep, err := passing(p.table, s.unitFilters, &s.report)
	if err != nil {
		return err
	}
	s.recording.Units = kept(p.units, keep)
	s.report.UnitsFiltered = len(p.units) - len(s.recording.Units)
	for _, name := range p.columns {
		c, err := p.table.column(name)
		if err != nil {
			return err
		}
		if c.ends != nil {
			continue
		}
		out := recording.Column{Name: validText(name)}
		switch {
		case c.texts != nil:
			out.Texts = kept(c.texts, keep)
			for i, text := range out.Texts {
				out.Texts[i] = validText(text)
			}
		case c.flags:
			for _, x := range kept(c.numbers, keep) {
				out.Flags = append(out.Flags, x != 0)
			}
		default:
			out.Numbers = kept(c.numbers, keep)
		}
		s.recording.Columns = append(s.recording.Columns, out)
	}
	return nil
}

func kept[T any](values []T, keep []bool) (out []T) {
	for i, v := range values {
		if keep[i] {
			out = append(out, v)
		}
	}
	return out
}

// makeTable gives the population a table, in which filters can also ask for what we know of each unit.
func (p *population) makeTable(t *table) {
	ids, areas := &column{name: "source_id"}, &column{name: "area"}
	for _, u := range p.units {
		ids.texts, areas.texts = append(ids.texts, u.SourceID), append(areas.texts, u.Area)
	}
	t.rows, t.counted = len(p.units), cmp.Or(t.counted, p.name)
	t.made = map[string]*column{"source_id": ids, "area": areas}
	p.table = t
}
