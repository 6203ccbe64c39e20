// Package ingest turns NWB and plain HDF5 files into checked recordings.
//
// [Open] reads everything but the spikes, [Source.Spikes] streams those unit by
// unit, and [Source.Finish] makes the checks that need them all. An ordinary
// file gives the same result as a clean one. An ambiguous or damaged one is
// refused with the HDF5 path, the cause, and the flag that would settle it; the
// caller adds the file's name.
//
// The HDF5 library can crash on a damaged file, so a program that must outlive
// one reads each file in a child process.
package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"neurovenn/recording"
)

// Source is an open recording.
type Source struct {
	settings
	tree       *tree
	population *population
	recording  recording.Recording
	report     Report
	mapped     map[string]bool // the concepts that the concept map names

	buffers sync.Pool // of *[]float64
	mu      sync.Mutex
	facts   []trainFacts // by position in the file
}

// Open reads and checks a recording's units and trials.
func Open(path string, opt Options) (*Source, error) {
	opt.Name = cmp.Or(opt.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	parsed, err := opt.parse()
	if err != nil {
		return nil, err
	}
	s := &Source{settings: parsed}
	if s.tree, err = openTree(path, opt.Root); err != nil {
		return nil, err
	}
	if err := s.read(); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// read looks for faults of structure before faults of content.
func (s *Source) read() (err error) {
	top := s.tree.top
	if s.population, err = readPopulation(top, s.settings, &s.report); err != nil {
		return s.withTrialsFault(err)
	}
	s.facts = make([]trainFacts, len(s.population.units))
	plan, err := readSchedule(top, s.settings, &s.report)
	if err != nil {
		return err
	}
	fileClock := s.onsetClock
	if s.TrialList != "" {
		fileClock = s.spikeClock // the list's unit says nothing of the file's tables
	}
	invalid, err := readInvalid(top, fileClock)
	if err != nil {
		return err
	}
	if err := s.selectUnits(); err != nil {
		return err
	}
	if err := s.readTrials(plan); err != nil {
		return err
	}
	outside, err := s.outsideSpikes(plan)
	if err != nil {
		return err
	}
	if invalid = recording.Union(append(invalid, outside...)); len(invalid) > 0 {
		s.recording.Invalid = invalid
	}
	s.recording.Subject = readText(top.peek("/general/subject/subject_id"))
	s.report.Spikes, s.report.Table, s.report.Concept, s.report.Onset = s.population.name, plan.table.name, plan.concepts, plan.onsets
	return s.countUnobserved()
}

// withTrialsFault tells at once if an NWB file that has no units has no trials either.
func (s *Source) withTrialsFault(err error) error {
	top := s.tree.top
	if s.Options.Spikes == "" && s.TrialList == "" && s.Table == "" && len(s.Onsets) == 0 && strings.HasPrefix(nwbVersion(top), "2") &&
		len(intervalTables(top))+len(indexSeries(top)) == 0 {
		return fmt.Errorf("%w; the file has no trials either", err)
	}
	return err
}

// Recording returns everything but the spikes. The caller must not change it.
func (s *Source) Recording() *recording.Recording { return &s.recording }

// Finish makes the checks that need every unit's spikes, reading any that
// Spikes has not. No result may be trusted unless it succeeds.
func (s *Source) Finish() (Report, error) {
	var unread []int
	for _, u := range s.recording.Units {
		unread = append(unread, u.Index)
		// A wrapped index cuts a unit short, but shows only in the next, which may be filtered out.
		if ends := s.population.ends; u.Index+1 < len(ends) && ends[u.Index+1]-ends[u.Index] > indexWrap {
			unread = append(unread, u.Index+1)
		}
	}
	unread = slices.DeleteFunc(slices.Compact(unread), func(index int) bool { return s.facts[index].read })
	if err := s.readTrains(unread); err != nil {
		return Report{}, err
	}
	report := s.report
	for _, u := range s.recording.Units {
		if report.NaNSpikes += s.facts[u.Index].nans; s.facts[u.Index].unsorted {
			report.UnitsSorted++
		}
	}
	return report, s.checkSpikes()
}

// Files returns the other files that external links and external storage led
// to, by absolute path, in ascending order. The result depends on them too.
func (s *Source) Files() []string { return slices.Compact(slices.Sorted(slices.Values(s.tree.others))) }

// Close releases the files.
func (s *Source) Close() error {
	var err error
	if p := s.population; p != nil && p.spill != nil {
		err, p.spill = p.spill.Close(), nil
	}
	return errors.Join(err, s.tree.close())
}
