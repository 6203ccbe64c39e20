package ingest

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/option"
	"neurovenn/recording"
)

// The options that messages name.
const (
	optTable, optConcepts, optOnsets option.Name = "Table", "Concepts", "Onsets"
	optStimuli                       option.Name = "Stimuli"
	optSpikes, optClusters           option.Name = "Spikes", "Clusters"
	optTimeUnit, optOnsetUnit        option.Name = "TimeUnit", "OnsetUnit"
	optUnits, optTrials, optExclude  option.Name = "Units", "Trials", "Exclude"
	optTrialList, optConceptMap      option.Name = "TrialList", "ConceptMap"
	optUnitList, optOnsetShift       option.Name = "UnitList", "OnsetShift"
	optBaseline, optWindow           option.Name = "Baseline", "Window" // which make up Reach
)

// Options says where things are in a file. The zero value reads usual NWB.
type Options struct {
	Table     string   // the trial table or IndexSeries
	Concepts  []string // columns of it, or paths of datasets; several for several presentations per row
	Stimuli   []string // likewise, one for each of Concepts: the picture, word or smell that stood for the concept
	Onsets    []string // likewise; a row with one onset and several concepts showed them together
	Spikes    string   // a units table, or a pattern that matches spike datasets
	Clusters  string   // the dataset that gives the unit of each of Spikes
	TimeUnit  string   // of spikes: s, ms, us or a rate such as 32000Hz; default s
	OnsetUnit string   // of trials; default TimeUnit

	OnsetShift float64 // seconds that are added to every onset

	Units      []string // filters that a unit must all pass, such as isi_violations<0.5
	Trials     []string // likewise for the rows of the trial table
	Exclude    []string // labels that mean "not shown"
	TrialList  string   // a CSV file of trials, used in place of the file's own
	UnitList   string   // a CSV file of subjects, areas, electrodes, neurons and columns to filter on
	ConceptMap string   // a CSV file that merges labels into concepts

	Name    string         // the recording's name in those files; default the file's, without extension
	Aliases []string       // other names that those files give it; see MatchRows
	Root    string         // the folder that links may not leave; default the file's
	Reach   recording.Span // what is analysed around an onset; default -0.5 s to 1 s

	// Measured are columns that the caller works out. Filters on them wait for [Checked.Filter], unless the file has the column.
	Measured []string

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
func (o Options) Validate() error { return (&Checked{Options: o}).parseOptions() }

// parseOptions also fills in their defaults.
func (s *Checked) parseOptions() error {
	var faults [4]error
	s.spikeClock, faults[0] = parseClock(optTimeUnit, s.TimeUnit)
	s.onsetClock, faults[1] = parseClock(optOnsetUnit, cmp.Or(s.OnsetUnit, s.TimeUnit))
	s.unitFilters, faults[2] = parseFilters(optUnits, s.Units)
	s.trialFilters, faults[3] = parseFilters(optTrials, s.Trials)
	s.excludes, s.Reach = label.Among(s.Exclude), cmp.Or(s.Reach, recording.Span{Start: -500 * ms, End: recording.Second})
	return cmp.Or(cmp.Or(faults[:]...), s.checkLayout())
}

func (o Options) checkLayout() error {
	for part := range strings.SplitSeq(o.Spikes, "/") {
		if _, err := path.Match(part, ""); err != nil {
			return option.Errorf(`%s %q: not a valid pattern; put \ before a [ that is part of a name`, optSpikes, o.Spikes)
		}
	}
	columns := slices.Concat(o.Concepts, o.Stimuli, o.Onsets)
	switch {
	case !(math.Abs(o.OnsetShift) < maxSeconds):
		return option.Errorf("%s must be a number of seconds", optOnsetShift)
	case max(len(o.Concepts), len(o.Onsets)) > 1 && len(o.Concepts) != len(o.Onsets) && !o.labelsUnnamed():
		return option.Errorf("%d %s and %d %s: give one %s for each %s, the same one if they were shown together",
			len(o.Concepts), optConcepts, len(o.Onsets), optOnsets, optOnsets, optConcepts)
	case len(o.Stimuli) > 0 && len(o.Stimuli) != max(1, len(o.Concepts)):
		return option.Errorf("give one %s for each %s", optStimuli, optConcepts)
	case slices.Contains(columns, ""):
		return option.Errorf("%s, %s and %s need the name of a column or the path of a dataset", optConcepts, optStimuli, optOnsets)
	case o.Clusters != "" && o.Spikes == "":
		return option.Errorf("%s needs %s, the dataset of spike times that goes with it", optClusters, optSpikes)
	case o.TrialList != "" && o.Table != "":
		return option.Errorf("%s and %s both say where the trials are; give one", optTrialList, optTable)
	case o.TrialList != "" && slices.ContainsFunc(columns, format.IsPath):
		return option.Errorf("with %s, %s and %s name columns of the list, not datasets", optTrialList, optConcepts, optOnsets)
	}
	return nil
}

// labelsUnnamed reports whether the trials may turn out to have no labels.
func (o Options) labelsUnnamed() bool { return o.ConceptsOptional && len(o.Concepts) == 0 }

func (o Options) layout() format.Layout {
	return format.Layout{
		Name: o.Name, Root: o.Root, Spikes: o.Spikes, Clusters: o.Clusters, Table: o.Table, Concepts: o.Concepts, Onsets: o.Onsets,
		Listed: o.TrialList != "", Unlabelled: o.labelsUnnamed(),
	}
}
