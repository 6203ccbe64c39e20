// Package sorters reads the folders of wave_clus, OSort, Combinato, Phy and SpikeInterface.
// Each sorter says which files are its own and reads their units; the rest is shared.
package sorters

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

type sorter struct {
	name string
	// find returns, by names alone, the files that hold sortings and the others that read may need.
	find func(f *folder) (sortings, others []string)
	// read returns the units of some of those sortings. Of several for one channel, it takes the latest verdict of a person.
	read func(f *folder, sortings []string) (*recording.Units, error)
	// alone are patterns for the files that can also be named as a recording.
	alone []string
}

var all = []*sorter{&waveClus, &osort, &combinato, &phy, &spikeInterface}

const spikes, trialList option.Name = "Spikes", "TrialList"

// IsFile reports, by its name alone, whether a path is a sorter's file that can be a recording of its own.
func IsFile(path string) bool {
	s, _ := alone(path)
	return s != nil
}

// alone returns the sorter, if any, whose file can be named alone, and the pattern that says so.
func alone(file string) (*sorter, string) {
	for _, s := range all {
		if i := slices.IndexFunc(s.alone, func(pattern string) bool { return matches(pattern, filepath.Base(file)) }); i >= 0 {
			return s, s.alone[i]
		}
	}
	return nil, ""
}

// output is the files of one sorter in one folder.
type output struct {
	*sorter
	*folder
	sortings, others []string
}

// source is a recording, with the outputs that are read.
type source struct {
	top     *folder
	outputs []output
	beside  []string // the other files of one that is named alone
}

// Open opens a sorter's folder, or a file for which [IsFile] holds.
func Open(file string, layout format.Layout) (format.File, error) {
	s := &source{top: newFolder(file, layout.Root)}
	if info, err := os.Stat(file); err == nil && !info.IsDir() {
		s.top = newFolder(filepath.Dir(file), layout.Root)
		sorter, _ := alone(file)
		_, others := sorter.find(s.top)
		s.beside = seq.Map(others, s.top.join)
		s.outputs = []output{{sorter, s.top, []string{filepath.Base(file)}, others}}
		return s, nil
	}
	found, _ := s.top.session()
	var names []string
	for _, o := range found {
		names = append(names, o.below(o.sortings)...)
		if !format.IsPath(layout.Spikes) { // that is meant for the HDF5 files among the inputs
			o.sortings = slices.DeleteFunc(o.sortings, func(name string) bool { return !chosen(layout.Spikes, path.Join(o.part, name)) })
		}
		if len(o.sortings) > 0 {
			s.outputs = append(s.outputs, o)
		}
	}
	switch {
	case found == nil:
		return nil, errors.New("it holds no spikes in a layout that can be read; " +
			"export them for Phy or to NWB, name a table of spikes on the command line, or move the folder out of the inputs")
	case s.outputs == nil:
		return nil, option.Errorf("no units: %s %q matches none of %s", spikes, layout.Spikes, label.List(names, 12))
	}
	for _, name := range Files(file) {
		if info, err := os.Stat(s.top.join(name)); err != nil || !info.Mode().IsRegular() { // opening a pipe would wait for ever
			return nil, fmt.Errorf("%s is not a regular file, or is a link to one that is missing", name)
		}
	}
	s.outputs = slices.DeleteFunc(slices.Clone(s.outputs), func(export output) bool {
		return export.sorter == &waveClus && export.has(exportedTypes) &&
			slices.ContainsFunc(s.outputs, func(o output) bool { return o.sorter == &combinato && o.folder == export.folder })
	})
	return s, nil
}

func (s *source) Units() (*recording.Units, error) {
	parts := make([]*recording.Units, len(s.outputs))
	for i, o := range s.outputs[1:] {
		if before := s.outputs[i]; before.folder == o.folder {
			return nil, several(fmt.Sprintf("it holds the files of both %s and %s, which may be the same spikes", before.name, o.name),
				before.choice(), o.choice())
		}
	}
	for i, o := range s.outputs {
		var err error
		parts[i], err = o.read(o.folder, o.sortings)
		if closeAll(o.arrays); err != nil {
			return nil, in(o.part, err)
		}
		if len(parts[i].Trains) == 0 {
			return nil, recording.Rejected{Err: fmt.Errorf("no units: there are no spikes in %s", label.List(o.below(o.sortings), 3))}
		}
	}
	if s.outputs[0].part == "" {
		return parts[0], nil
	}
	return s.joinParts(parts)
}

// choice returns a pattern for the output's files.
func (o output) choice() string {
	_, pattern := alone(o.sortings[0])
	return cmp.Or(pattern, path.Base(o.sortings[0]))
}

func (s *source) Trials() (*recording.Trials, error) {
	lists := s.top.lists(".")
	if i := slices.IndexFunc(lists, func(name string) bool { return !format.IsEvents(name) }); i >= 0 {
		lists = lists[i : i+1]
	}
	switch len(lists) {
	case 0:
		return nil, option.Errorf("no trials: put a trials.csv with the columns onset and concept, "+
			"in seconds, into the folder, or give one with %s", trialList)
	case 1:
		return &recording.Trials{List: s.top.join(lists[0])}, nil
	}
	return nil, option.Errorf("the trials could be in any of %s; choose one with %s", label.List(lists, 8), trialList)
}

func (s *source) Survey() format.Survey {
	names := seq.Map(s.outputs, func(o output) string { return o.name })
	_, err := s.Units()
	choices, _ := errors.AsType[ambiguous](err)
	return format.Survey{Format: strings.Join(slices.Compact(names), " and "), Spikes: choices.layouts}
}

func (s *source) Files() []string { return s.beside }

func (s *source) Close() error { return s.top.Close() }

// ambiguous is the error for several sortings of the same spikes.
type ambiguous struct {
	error
	layouts []format.Layout // that each choose one
}

func (a ambiguous) Unwrap() error { return a.error }

func several(what, one, other string) error {
	err := option.Errorf("%s; choose with %s %s or %[2]s %[4]s", what, spikes, label.Quote(one), label.Quote(other))
	return ambiguous{err, []format.Layout{{Spikes: one}, {Spikes: other}}}
}

// in names the file, if any, in which an error arose.
func in(file string, err error) error {
	if err == nil || file == "" {
		return err
	}
	return fmt.Errorf("%s: %w", file, err)
}
