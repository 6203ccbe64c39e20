package ingest

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// schedule is every presentation that a file lists, before any is checked or dropped.
type schedule struct {
	table            *table
	shown            []presentation
	concepts, onsets string  // the columns that they came from
	pictures         []*node // groups whose images bear the labels' names
	single           bool    // the onsets are float32
}

// presentation has its times in the file's own unit, and NaN where it has none.
type presentation struct {
	row, position int
	label         string
	onset, stop   float64
}

func readSchedule(top *node, s settings, report *Report) (*schedule, error) {
	if s.TrialList != "" {
		return readTrialList(s)
	}
	n, err := chooseTrials(top, s.Options)
	if err != nil {
		return nil, err
	}
	if isSeries(n) && len(s.Concepts)+len(s.Onsets) == 0 {
		return readSeries(n, s, report)
	}
	t := tableAt(n)
	// Datasets named by path need not have the rows of an id beside them.
	if n.hasAttr("colnames") && t.has("id") {
		if _, err := t.column("id"); err != nil {
			return nil, err
		}
	}
	concepts, onsets := s.Concepts, s.Onsets
	if s.labelsUnnamed() && (len(t.customary()) == 0 || len(onsets) > 1) {
		concepts = make([]string, max(len(onsets), 1))
	} else if len(concepts) == 0 {
		name, err := chooseConcept(t)
		if err != nil {
			return nil, err
		}
		concepts = []string{name}
	}
	if len(onsets) == 0 {
		onsets = []string{"start_time"}
	}
	return t.schedule(concepts, onsets)
}

// schedule lists the presentations in pairs of columns, row by row. An empty name stands for no labels.
func (t *table) schedule(concepts, onsets []string) (*schedule, error) {
	pairs := make([]pair, len(concepts))
	total := 0
	for i := range pairs {
		if err := pairs[i].read(t, concepts[i], onsets[i]); err != nil {
			return nil, err
		}
		if total += max(t.rows, len(pairs[i].times)); total > MaxTrials {
			return nil, fmt.Errorf("%s: holds more than the limit of %d trials", t.name, MaxTrials)
		}
	}
	stops, err := t.stops()
	if err != nil {
		return nil, err
	}
	s := &schedule{table: t, concepts: strings.Join(concepts, ", "), onsets: strings.Join(onsets, ", ")}
	s.single = slices.ContainsFunc(pairs, func(p pair) bool { return p.onset.single })
	if concepts[0] == "" {
		s.concepts = "no column"
	}
	for row := range t.rows {
		first := len(s.shown)
		for _, p := range pairs {
			if s.shown, err = p.appendRow(s.shown, row); err != nil {
				return nil, err
			}
		}
		for i := range s.shown[first:] {
			p := &s.shown[first+i]
			p.row, p.position, p.stop = row, i, math.NaN()
			if stops != nil {
				p.stop = stops[row]
			}
		}
	}
	if len(s.shown) == 0 {
		return nil, fmt.Errorf("no trials: %s is empty; choose another table with --table, or give --trial-list", t.name)
	}
	return s, nil
}

// stops returns the end of each row, or nil if the table gives none.
func (t *table) stops() ([]float64, error) {
	if !t.has("stop_time") {
		return nil, nil
	}
	c, err := t.column("stop_time")
	if err != nil || c.ends != nil {
		return nil, err
	}
	return c.asNumbers()
}

// pair is a column of labels with its column of onsets.
type pair struct {
	concept, onset *column
	labels         []string
	times          []float64
}

func (p *pair) read(t *table, concept, onset string) (err error) {
	if p.onset, err = t.column(onset); err == nil {
		p.times, err = p.onset.asNumbers()
	}
	if err != nil {
		return fmt.Errorf("--onset: %w", err)
	}
	if concept == "" {
		p.concept, p.labels = p.onset, slices.Repeat([]string{Unlabelled}, len(p.times))
		return nil
	}
	if p.concept, err = t.column(concept); err != nil {
		return fmt.Errorf("--concept: %w", err)
	}
	p.labels = p.concept.labels()
	return p.concept.checkText()
}

func (p *pair) appendRow(shown []presentation, row int) ([]presentation, error) {
	label, labelEnd := p.concept.row(row)
	onset, onsetEnd := p.onset.row(row)
	switch labels, onsets := labelEnd-label, onsetEnd-onset; {
	case labels == 0 && onsets == 1:
		return append(shown, presentation{onset: p.times[onset]}), nil
	case labels == 1 && onsets == 0:
		return append(shown, presentation{label: p.labels[label], onset: math.NaN()}), nil
	case labels != onsets:
		return nil, fmt.Errorf("row %d has %s in %s but %s in %s; --concept and --onset must have the same shape",
			row, count(labels, "label"), p.concept.name, count(onsets, "onset"), p.onset.name)
	}
	for ; label < labelEnd; label, onset = label+1, onset+1 {
		shown = append(shown, presentation{label: p.labels[label], onset: p.times[onset]})
	}
	return shown, nil
}
