// Package recording says what a recording is: units, trials and spike times.
// A [Source] is one as it is stored, and a [Recording] one that has been checked.
package recording

import (
	"sort"

	"neurovenn/internal/seq"
)

// Recording is everything about one session but its spikes, which are
// streamed unit by unit.
type Recording struct {
	Subject  string     // empty if the file names none
	Concepts []Concept  // those of Trials, in ascending order of name
	Stimuli  []Stimulus // those of Trials, in ascending order of concept; nil if the trials name none
	Numbered bool       // most labels are bare numbers, which mean other pictures in other files; a concept map's names never count
	Trials   []Trial    // in ascending order of onset
	Units    []Unit     // in ascending order of Index
	Columns  []Column   // with one value for each of Units
	Invalid  []Span     // when no unit was observed; ascending and disjoint

	// NoBaseline says that no trial has one. With spikes, none were kept before KeptFrom, which counts from the onset.
	NoBaseline bool
	KeptFrom   Time

	// Counted says that there are counts in place of spikes.
	// The onsets then only keep the trials in order, and a trial's Index is the source's own number.
	Counted bool
}

// Concept is what was shown: a picture, a word, a category.
type Concept struct {
	Name  string
	Image string // digest of the picture's pixels; empty if the file holds none, or if a concept map names the concept

	Transposed string `json:",omitempty"` // likewise with rows and columns swapped, since writers differ in which comes first
}

// Names returns those of some concepts.
func Names(concepts []Concept) []string {
	return seq.Map(concepts, func(c Concept) string { return c.Name })
}

// Stimulus is a picture, a word or a smell that stood for a concept.
type Stimulus struct {
	Name    string
	Concept int // index into Recording.Concepts
}

// Trial is one presentation of one concept. Those with the same onset were shown, or held in mind, together.
type Trial struct {
	Index     int // among the file's presentations, row by row, before any is dropped
	SourceRow int // row of the trial table
	Position  int // which of that row's presentations, from 0
	Concept   int // index into Recording.Concepts
	Stimulus  int // index into Recording.Stimuli, if there are any
	Onset     Time
	Stop      Time // end of the table's row; equal to Onset if the file gives none
}

// Unit is one sorted neuron or multi-unit.
type Unit struct {
	Index     int         // position in the file, before any unit is filtered out
	SourceID  string      // the file's own name for it, which need not be unique
	Area      string      // brain area; empty if unknown
	Electrode string      // the channel on which its spikes peak; empty if unknown
	Neuron    string      // the lab's own name for its neuron, among those of the subject; empty if it has none
	Waveform  []float64   // its mean spike there, in the source's units; nil if unknown
	Examples  [][]float64 // some of the spikes behind that mean
	Observed  []Span      // ascending and disjoint; nil means throughout
}

// StimulusOf returns the name of a trial's stimulus, or "" if the trials name none.
func (r *Recording) StimulusOf(t *Trial) string {
	if r.Stimuli == nil {
		return ""
	}
	return r.Stimuli[t.Stimulus].Name
}

// Observed reports whether unit u was being recorded during all of s.
func (r *Recording) Observed(u *Unit, s Span) bool {
	if r.Invalid == nil && u.Observed == nil {
		return true
	}
	bad, good := endingAfter(r.Invalid, s.Start), endingAfter(u.Observed, s.Start)
	return (len(bad) == 0 || !bad[0].Overlaps(s)) && (u.Observed == nil || len(good) > 0 && good[0].Covers(s))
}

// ObservedWithin returns the parts of s during which unit u was being recorded.
func (r *Recording) ObservedWithin(u *Unit, s Span) []Span {
	if s.End <= s.Start {
		return nil
	}
	var valid []Span
	for _, bad := range r.Invalid {
		valid, s.Start = append(valid, Span{s.Start, min(bad.Start, s.End)}), max(s.Start, bad.End)
	}
	if valid = Union(append(valid, s)); u.Observed == nil {
		return valid
	}
	return Intersection(valid, u.Observed)
}

func endingAfter(spans []Span, t Time) []Span {
	return spans[sort.Search(len(spans), func(i int) bool { return spans[i].End > t }):]
}
