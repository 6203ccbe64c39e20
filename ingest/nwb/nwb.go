// Package nwb reads NWB 2. Plain HDF5 files borrow its conventions piecemeal,
// so it reads those too, MATLAB's v7.3 files included, from datasets that the user names.
package nwb

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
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

const spikes, clusters, concepts, onsets, table, trialList option.Name = "Spikes", "Clusters", "Concepts", "Onsets", "Table", "TrialList"

// Is reports whether a path is named as an HDF5 file. It also takes a Zarr store, so that the user learns why it cannot be read.
func Is(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return strings.Contains(name, ".nwb") && format.IsZarr(path)
	}
	return slices.Contains([]string{".nwb", ".h5", ".hdf5"}, filepath.Ext(name))
}

type file struct {
	*hdf5.File
	format.Layout
	shelf    format.Shelf
	pictures *hdf5.Node // the group of images that the trials refer to, if they do
	album    map[string][]*hdf5.Node
}

// Open opens any HDF5 file.
func Open(path string, layout format.Layout) (format.File, error) {
	tree, err := hdf5.OpenWithin(path, layout.Root)
	return &file{File: tree, Layout: layout}, err
}

func (f *file) Close() error { return errors.Join(f.shelf.Close(), f.File.Close()) }

// version returns the version of NWB that a file claims, or "".
func (f *file) version() string {
	stated := strings.Join(f.Top.Attr("nwb_version"), "")
	version := cmp.Or(stated, f.Top.Peek("nwb_version").Text(), f.Top.Peek("neurodata_version").Text())
	return label.Printable(strings.TrimPrefix(version, "NWB-"))
}

func (f *file) subject() string { return f.Top.Peek("/general/subject/subject_id").Text() }

func (f *file) Survey() format.Survey {
	s := format.Survey{Format: "plain HDF5", Subject: f.subject(), Outline: outline(f.Top)}
	tables := f.trialTables()
	isMatlab := func(n *hdf5.Node) bool { return n.HasAttr("MATLAB_class") }
	if f.version() != "" {
		s.Format = "NWB " + f.version()
	} else if tables = guessTables(f.Top); slices.ContainsFunc(f.Top.Reachable(), isMatlab) {
		s.Format = "MATLAB v7.3"
	}
	if _, err := f.findUnitsTables(); err != nil && !strings.HasPrefix(f.version(), "2") {
		s.Spikes = guessSpikes(f.Top)
	}
	s.Tables = seq.Map(tables, candidate)
	return s
}

func candidate(n *hdf5.Node) format.Candidate {
	columns := slices.DeleteFunc(columnsOf(n), func(name string) bool {
		member := n.Peek(name)
		return member == nil || member.Data == nil || member.Data.Len() > recording.MaxTrials || name == "id"
	})
	c := format.Candidate{Name: n.Path, Columns: columns, Read: tableOf(n).Stored.Column, Series: isSeries(n)}
	if !n.HasAttr("colnames") {
		c.Folder = n.Path
	} else if n.Path != usualTrials {
		c.Table = n.Path
	}
	return c
}

var spikeName = regexp.MustCompile(`(?i)(spike|spk|unit|neuron|cell|clu).*(times?|timestamps|samples|trains?)$|` +
	`(spikes?|spk|units?|neurons?|cells?)[/_a-z]{0,8}\d+$|spikes$`)

// guessSpikes returns a few layouts that might find the spikes.
func guessSpikes(top *hdf5.Node) (layouts []format.Layout) {
	families := map[string][]*hdf5.Node{} // datasets whose paths differ only in their numbers
	for _, group := range top.Groups("/specifications") {
		for _, n := range group.Reachable() {
			isVector := n.Holds(hdf5.Float, hdf5.Integer) && len(n.Extents()) <= 1
			if (isVector || n.Holds(hdf5.Sequence, hdf5.Pointer)) && spikeName.MatchString(n.Path) {
				pattern := format.Digits.ReplaceAllString(escape(n.Path), "*")
				families[pattern] = append(families[pattern], n)
			}
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(families)) {
		layout, family := format.Layout{Spikes: pattern}, families[pattern]
		if ids := clustersBeside(family[0]); ids != nil && len(family) == 1 {
			layout = format.Layout{Spikes: escape(family[0].Path), Clusters: ids.Path}
		}
		layouts = append(layouts, layout)
	}
	return layouts[:min(len(layouts), 5)]
}

// guessTables returns the groups that might hold trials.
func guessTables(top *hdf5.Node) []*hdf5.Node {
	tables := slices.DeleteFunc(top.Groups("/specifications"), func(n *hdf5.Node) bool {
		names, _ := n.Members()
		return len(names) < 2 || !slices.ContainsFunc(names, func(name string) bool {
			return format.IsOnsetName(name) && !spikeName.MatchString(path.Join(n.Path, name))
		})
	})
	return tables[:min(len(tables), 20)]
}

// outline lists the top of a file.
func outline(top *hdf5.Node) (entries []format.Entry) {
	for _, n := range top.Reachable() {
		if members, _ := n.Members(); len(members) > 0 {
			entries = append(entries, format.Entry{Name: n.Name(), Holds: label.List(members, 6)})
		} else if n.Data != nil && n.Data.Len() > 1 {
			entries = append(entries, format.Entry{Name: n.Name(), Holds: fmt.Sprintf("%v of shape %v", n.Data.Class, n.Data.Shape)})
		}
	}
	return entries
}
