package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"neurovenn/recording"
)

// Limits on one recording, far above a Neuropixels session's 2,500 units, 6,000
// trials and 130 million spikes. They are checked before anything is allocated.
const (
	MaxUnits      = 100_000
	MaxTrials     = 2_000_000
	MaxSpikes     = 5_000_000_000
	MaxUnitSpikes = 50_000_000
	maxValues     = 20_000_000 // in any other dataset
)

// Options says where things are in a file. The zero value reads usual NWB.
// Each field but the last five is the flag of the same name, as typed.
type Options struct {
	Table     string   // the trial table or IndexSeries
	Concepts  []string // columns of it, or paths of datasets; several for several presentations per row
	Onsets    []string // likewise, one for each of Concepts
	Spikes    string   // a units table, or a pattern that matches spike datasets
	Clusters  string   // the dataset that gives the unit of each of Spikes
	TimeUnit  string   // of spikes: s, ms, us or a rate such as 32000Hz; default s
	OnsetUnit string   // of trials; default TimeUnit

	Units      []string // filters that a unit must all pass, such as isi_violations<0.5
	Trials     []string // likewise for the rows of the trial table
	Exclude    []string // labels that mean "not shown"
	TrialList  string   // a CSV file of trials, used in place of the file's own
	ConceptMap string   // a CSV file that merges labels into concepts

	Name  string         // the recording's name in those two files; default the file's, without extension
	Root  string         // the folder that links may not leave; default the file's
	Reach recording.Span // what is analysed around an onset; default -0.5 s to 1 s

	ToStop           bool // a trial is also analysed from its onset to its stop
	ConceptsOptional bool // trials without labels are all of the concept Unlabelled, and no concept need recur
}

// Unlabelled is the concept of trials that have none; see Options.ConceptsOptional.
const Unlabelled = "all"

// reach returns what is analysed of a trial.
func (o Options) reach(t recording.Trial) recording.Span {
	if o.ToStop {
		return o.Reach.Shift(t.Onset).Hull(recording.Span{Start: t.Onset, End: t.Stop})
	}
	return o.Reach.Shift(t.Onset)
}

// Validate reports faults of usage, which need no file to be seen.
func (o Options) Validate() error {
	_, err := o.parse()
	return err
}

// settings is Options, parsed and with its defaults.
type settings struct {
	Options
	spikeClock, onsetClock    clock
	unitFilters, trialFilters []filter
}

func (o Options) parse() (s settings, err error) {
	s.Options = o
	s.Reach = cmp.Or(o.Reach, recording.Span{Start: -500 * recording.Millisecond, End: recording.Second})
	if s.spikeClock, err = parseClock("--time-unit", o.TimeUnit); err != nil {
		return s, err
	}
	if s.onsetClock, err = parseClock("--onset-unit", cmp.Or(o.OnsetUnit, o.TimeUnit)); err != nil {
		return s, err
	}
	if s.unitFilters, err = parseFilters("--units", o.Units); err != nil {
		return s, err
	}
	if s.trialFilters, err = parseFilters("--trials", o.Trials); err != nil {
		return s, err
	}
	if _, err = parseGlob(o.Spikes); err != nil {
		return s, err
	}
	return s, o.checkCombination()
}

func (o Options) checkCombination() error {
	columns := slices.Concat(o.Concepts, o.Onsets)
	switch {
	case max(len(o.Concepts), len(o.Onsets)) > 1 && len(o.Concepts) != len(o.Onsets) && !o.labelsUnnamed():
		return fmt.Errorf("%d --concept and %d --onset: give one --onset for each --concept", len(o.Concepts), len(o.Onsets))
	case slices.Contains(columns, ""):
		return errors.New("--concept and --onset need the name of a column or the path of a dataset")
	case o.Clusters != "" && o.Spikes == "":
		return errors.New("--clusters needs --spikes, the dataset of spike times that goes with it")
	case o.TrialList != "" && o.Table != "":
		return errors.New("--trial-list and --table both say where the trials are; give one")
	case o.TrialList != "" && slices.ContainsFunc(columns, isPath):
		return errors.New("with --trial-list, --concept and --onset name columns of the list, not datasets")
	}
	return nil
}

// labelsUnnamed reports whether the trials may turn out to have no labels.
func (o Options) labelsUnnamed() bool { return o.ConceptsOptional && len(o.Concepts) == 0 }

func isPath(name string) bool { return strings.HasPrefix(name, "/") }
