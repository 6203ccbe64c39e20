// Package ingest turns any [recording.Source] into a checked recording. Its
// subpackages are the readers, one for each format.
//
// [Open] and [Check] read everything but the spikes, [Checked.Spikes] streams
// those unit by unit, and [Checked.Finish] makes the checks that need them all.
// An ordinary file gives the same result as a clean one. An ambiguous or damaged
// one is refused with the place, the cause, and the option that would settle it,
// as an [option.Error]; the caller adds the file's name.
//
// The HDF5 library can crash on a damaged file, so a program that must outlive
// one reads each file in a child process.
package ingest

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"neurovenn/ingest/format"
	"neurovenn/ingest/longform"
	"neurovenn/ingest/nwb"
	"neurovenn/ingest/sorters"
	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// Checked is an open recording whose units and trials have been checked.
type Checked struct {
	Options
	spikeClock, onsetClock    clock
	unitFilters, trialFilters []filter
	excludes                  func(label string) bool

	source     recording.Source
	file       format.File // nil unless Open opened the source
	units      *recording.Units
	listed     []string // the columns of the units that the unit list sets
	plan       schedule
	files      []string // beside its own: the trial list that the source names, and what it links to
	typed      bool     // the trials come from a list
	recording  recording.Recording
	report     Report
	waiting    []filter         // on the Measured columns
	trialOfRow []int32          // of a source of counts; -1 for a row that was dropped
	artifacts  []recording.Span // whose spikes are dropped
	mapped     map[string]bool  // the concepts that the concept map names

	mu    sync.Mutex
	facts []trainFacts // by position in the source
}

// Open is [Check] for a file or a folder.
func Open(path string, opt Options) (*Checked, error) {
	opt.Name = cmp.Or(opt.Name, strings.TrimSuffix(filepath.Base(path), Extension(path)))
	if err := opt.Validate(); err != nil {
		return nil, err
	}
	file, err := openFile(path, opt.layout())
	if err != nil {
		return nil, err
	}
	s, err := Check(file, opt)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	if FolderFiles(path) != nil {
		s.files = nil // its trial list is one of those
	}
	s.file, s.files = file, slices.Compact(slices.Sorted(slices.Values(append(s.files, file.Files()...))))
	return s, nil
}

// Check reads, checks and filters a source's units and trials. It looks for
// faults of structure before faults of content.
func Check(source recording.Source, opt Options) (*Checked, error) {
	s := &Checked{Options: opt, source: source, report: Report{OnsetLag: math.NaN()}}
	if err := inTurn(s.parseOptions, s.adoptUnits, s.readSchedule, s.checkGrid, s.selectUnits); err != nil {
		return nil, err
	}
	if s.units.Counted {
		return s, s.readCountedTrials()
	}
	return s, inTurn(s.readTrials, s.markUnobserved, s.findArtifacts)
}

// inTurn takes steps until one fails.
func inTurn(steps ...func() error) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		err = steps[i]()
	}
	return err
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// upTo returns 0..n-1.
func upTo(n int) []int { return seq.Make(n, func(i int) int { return i }) }

// Recording returns everything but the spikes. The caller must not change it.
func (s *Checked) Recording() *recording.Recording { return &s.recording }

// Finish makes the checks that need every unit's spikes, reading any that
// Spikes has not. No result may be trusted unless it succeeds.
func (s *Checked) Finish() (Report, error) {
	if s.units.Counted {
		return s.report, nil
	}
	kept := seq.Set(s.recording.Units, func(u recording.Unit) int { return u.Index })
	unread := seq.Where(len(s.facts), func(i int) bool {
		return !s.facts[i].read && (kept[i] || kept[i-1] && s.units.Trains[i].Guards)
	})
	if err := s.readTrains(unread, func([]recording.Time) {}); err != nil {
		return Report{}, err
	}
	report := s.report
	for _, u := range s.recording.Units {
		report.NaNSpikes += s.facts[u.Index].nans
		report.FillerSpikes += s.facts[u.Index].fillers
		report.UnitsSorted += bit(s.facts[u.Index].unsorted)
	}
	err := inTurn(s.checkSpikes, s.checkChannels, func() error { return s.checkAlignment(&report) })
	return report, err
}

// Files returns the other files that were needed, by absolute path, in
// ascending order. The result depends on them too.
func (s *Checked) Files() []string { return s.files }

// Close releases what Open opened.
func (s *Checked) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// ErrBusy is in the chain of an error if HDF5 marks the file as open for writing.
var ErrBusy = format.ErrBusy

// IsRecording reports, by names alone, whether a file or a folder is one recording. Tables count only where the user names them.
func IsRecording(path string) bool { return sorters.Files(path) != nil || nwb.Is(path) }

// FolderFiles returns the files that make up a folder's recording, relative to it
// and in ascending order, or nil if it is no such folder.
func FolderFiles(folder string) []string { return sorters.Files(folder) }

// Extension returns what a recording's name leaves off its path. A session's folder, such as 2019.03.14, has none.
func Extension(path string) string {
	if filepath.Ext(path) == "" || isSession(path) {
		return ""
	}
	return filepath.Ext(path)
}

// isSession reports whether a path is a folder, and neither a table in parts nor a Zarr store.
func isSession(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && (!longform.Is(path) && !format.IsZarr(path) || sorters.Files(path) != nil)
}

func openFile(path string, layout format.Layout) (format.File, error) {
	switch {
	case isSession(path), layout.Spikes == "" && sorters.IsFile(path):
		return sorters.Open(path, layout)
	case longform.Is(path):
		return longform.Open(path, layout)
	}
	return nwb.Open(path, layout)
}
