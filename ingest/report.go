package ingest

import (
	"fmt"
	"slices"
	"strings"
)

// Report says what was read from where, and counts what was mended or left out.
type Report struct {
	Spikes  string // where the spikes are
	Table   string // the trial table, series or list
	Concept string // its columns of labels
	Onset   string // and of onsets

	UnitsSorted   int // whose spikes were out of order
	UnitsFiltered int // by Options.Units
	NaNSpikes     int

	// A dropped presentation counts under the first cause that applies.
	TrialsFiltered     int // by Options.Trials
	TrialsExcluded     int // by Options.Exclude
	TrialsWithoutOnset int
	TrialsWithoutLabel int
	TrialsRepeated     int // the same concept at the same onset

	TrialsUnobserved int // kept, but observed by no unit
	LabelsUnmapped   int // absent from the concept map

	Notes []string // what else a user should know
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Choice says in words where the concepts, the onsets and the spikes came from.
func (r Report) Choice() string {
	return fmt.Sprintf("concepts from %s and onsets from %s in %s; spikes from %s", r.Concept, r.Onset, r.Table, r.Spikes)
}

// Remarks says in words what was mended or left out, and is empty for a clean file.
func (r Report) Remarks() string {
	var remarks []string
	if dropped := r.droppedTrials(); dropped != "" {
		remarks = append(remarks, "dropped "+dropped)
	}
	remarks = append(remarks, tally(r.TrialsUnobserved, "trial", "unobserved")...)
	remarks = append(remarks, tally(r.UnitsFiltered, "unit", "left out by --units")...)
	remarks = append(remarks, tally(r.UnitsSorted, "unit", "with spikes out of order, now sorted")...)
	remarks = append(remarks, tally(r.NaNSpikes, "NaN spike time", "dropped")...)
	return strings.Join(append(remarks, r.Notes...), "; ")
}

func (r Report) droppedTrials() string {
	return strings.Join(slices.Concat(
		tally(r.TrialsFiltered, "trial", "by --trials"),
		tally(r.TrialsExcluded, "trial", "by --exclude"),
		tally(r.TrialsWithoutOnset, "trial", "without an onset"),
		tally(r.TrialsWithoutLabel, "trial", "without a label"),
		tally(r.TrialsRepeated, "trial", "listed twice"),
	), ", ")
}

func tally(n int, noun, what string) []string {
	if n == 0 {
		return nil
	}
	return []string{count(n, noun) + " " + what}
}
