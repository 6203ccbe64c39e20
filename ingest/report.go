package ingest

import (
	"fmt"
	"slices"
	"strings"

	"neurovenn/internal/english"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// Report says what was read from where, and counts what was repaired or left out.
type Report struct {
	Spikes  string // where the spikes are
	Table   string // the trial table, series or list
	Concept string // its columns of labels
	Onset   string // and of onsets

	UnitsSorted   int // whose spikes were out of order
	UnitsFiltered int // by Options.Units
	UnitsNoise    int // marked as noise, artifact or unassigned
	FillerSpikes  int // zeros that pad a train, and repeats of one instant
	NaNSpikes     int

	// A dropped presentation counts under the first cause that applies.
	TrialsFiltered     int // by Options.Trials
	TrialsExcluded     int // by Options.Exclude
	TrialsWithoutOnset int
	TrialsWithoutLabel int
	TrialsRepeated     int // the same concept at the same onset, or within a bounce of the trigger

	TrialsUnobserved int // kept, but observed by no unit
	LabelsUnmapped   int // absent from the concept map

	OnsetLag float64 // seconds from the onsets to the responses, if none can begin then; otherwise NaN

	Notes []option.Text // what else a user should know
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, option.Textf(format, args...))
}

// Note adds what a user should know to the report.
func (s *Checked) Note(texts ...string) {
	for _, text := range texts {
		s.report.note("%s", text)
	}
}

// Choice says in words where the concepts, the onsets and the spikes came from.
func (r Report) Choice() string {
	return fmt.Sprintf("concepts from %s and onsets from %s in %s; spikes from %s", r.Concept, r.Onset, r.Table, r.Spikes)
}

// Remarks says in words what was repaired or left out, and is empty for a clean file.
func (r Report) Remarks() option.Text {
	var dropped []option.Text
	if trials := r.droppedTrials(); trials.String() != "" {
		dropped = append(dropped, option.Textf("dropped %s", trials))
	}
	return join("; ", dropped,
		tally(r.TrialsUnobserved, "trial", "unobserved"),
		tally(r.UnitsFiltered, "unit", "left out by %s", optUnits),
		tally(r.UnitsNoise, "unit", "left out as noise, artifact or unassigned"),
		tally(r.UnitsSorted, "unit", "with spikes out of order, now sorted"),
		tally(r.NaNSpikes, "NaN spike time", "dropped"),
		tally(r.FillerSpikes, "spike time", "dropped as padding or repeats"),
		r.Notes)
}

func (r Report) droppedTrials() option.Text {
	return join(", ",
		tally(r.TrialsFiltered, "trial", "by %s", optTrials),
		tally(r.TrialsExcluded, "trial", "by %s", optExclude),
		tally(r.TrialsWithoutOnset, "trial", "without an onset"),
		tally(r.TrialsWithoutLabel, "trial", "without a label"),
		tally(r.TrialsRepeated, "trial", "listed twice"))
}

func tally(n int, noun, format string, args ...any) []option.Text {
	if n == 0 {
		return nil
	}
	return []option.Text{option.Textf(english.Plain(n, noun)+" "+format, args...)}
}

func join(separator string, groups ...[]option.Text) option.Text {
	args := seq.Map(slices.Concat(groups...), func(text option.Text) any { return text })
	return option.Textf(strings.Join(slices.Repeat([]string{"%s"}, len(args)), separator), args...)
}
