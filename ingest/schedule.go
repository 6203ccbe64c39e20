package ingest

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"neurovenn/ingest/format"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// schedule is every presentation that a file lists, before any is checked or dropped.
type schedule struct {
	table            *recording.Table
	shown            []presentation
	concepts, onsets string // the columns that they came from
	folder           string // common to all the labels, so that no filter changes it
	single           bool   // the onsets are float32
}

func (s *schedule) onsetName() string   { return s.table.Name + " (" + s.onsets + ")" }
func (s *schedule) conceptName() string { return s.table.Name + " (" + s.concepts + ")" }

// presentation has its times in the file's own unit, and NaN where it has none.
type presentation struct {
	row, position int
	label         string
	stimulus      string // empty unless a column names it
	onset, stop   float64
}

// findTrials returns the trials that the user lists, else the source's own.
func (s *Checked) findTrials() (t *recording.Trials, err error) {
	list := s.list(optTrialList)
	if list.Path != "" && s.units != nil && s.units.Counted {
		return nil, option.Errorf("a count table has trials of its own; give %s only to the other recordings, in an [[input]] section",
			optTrialList)
	}
	if list.Path == "" {
		if t, err = s.source.Trials(); err != nil || t.List == "" {
			return t, err
		}
		list.Path, list.Option, s.files = t.List, "", []string{t.List}
	}
	s.typed = true
	if s.TrialList == "" || format.IsEvents(list.Path) { // these are in seconds, whatever the spikes count
		s.onsetClock, _ = parseClock(optOnsetUnit, s.OnsetUnit)
	}
	numeric := append([]string{"onset"}, s.Onsets...)
	for _, f := range s.trialFilters {
		if f.orders() && !slices.Contains(s.Concepts, f.column) {
			numeric = append(numeric, f.column)
		}
	}
	return list.ReadTrials(s.Name, s.listColumns(list.Path), numeric)
}

// listColumns returns those that a trial list must have.
func (o Options) listColumns(path string) []string {
	required := slices.Concat(o.Onsets, o.Concepts, o.Stimuli)
	if len(o.Onsets) == 0 {
		required = slices.Insert(required, 0, "onset")
	}
	if len(o.Concepts) == 0 && !o.ConceptsOptional && !format.IsEvents(path) {
		required = append(required, conceptColumn)
	}
	return required
}

func (s *Checked) readSchedule() error {
	t, err := s.findTrials()
	if err != nil {
		return err
	}
	concepts, onsets, err := s.chooseColumns(t)
	if err != nil {
		return err
	}
	if s.plan, err = newSchedule(&t.Table, optConcepts, concepts, onsets, len(s.Onsets) > 0); err != nil {
		return err
	}
	if err := s.plan.readStops(t.Duration); err != nil && s.ToStop { // nothing else needs them
		return err
	}
	if err := cmp.Or(s.decode(t.Legend), s.readStimuli(concepts, onsets)); err != nil {
		return err
	}
	s.plan.folder = label.Folder(label.Distinct(seq.Map(s.plan.shown, func(p presentation) string { return p.label })))
	s.report.Table, s.report.Concept, s.report.Onset = t.Table.Name, s.plan.concepts, s.plan.onsets
	s.Note(t.Notes...)
	return nil
}

// eventKind matches the labels that say what kind of event a row is, and not what was shown.
var eventKind = regexp.MustCompile(`(?i)^(stim(ulus)?|response|(button|key)[-_ ]?press|feedback)([-_ ]?(on|off)(set)?)?$`)

// chooseColumns returns the columns that the user names, else the source, else custom. An empty name stands for no labels.
func (o Options) chooseColumns(t *recording.Trials) (concepts, onsets []string, err error) {
	if onsets = o.Onsets; len(onsets) == 0 {
		onsets = []string{cmp.Or(t.Onset, "start_time")}
	}
	if concepts = []string{t.Concept}; t.Concept == "" && len(o.Concepts) == 0 {
		concepts = slices.DeleteFunc(t.Table.Names(), func(name string) bool {
			return !format.IsCustomary(name) && !slices.Contains(t.Customary, name)
		})
		if len(concepts) > 1 {
			concepts = slices.DeleteFunc(concepts, func(name string) bool {
				c, err := t.Table.Column(name)
				return err == nil && len(slices.DeleteFunc(label.Distinct(c.Labels()), eventKind.MatchString)) == 0
			})
		}
	}
	if len(concepts) == 2 && slices.Contains(concepts, conceptColumn) && slices.Contains(concepts, stimulusColumn) {
		concepts = []string{conceptColumn}
	}
	switch {
	case len(o.Concepts) > 0:
		concepts = o.Concepts
	case o.ConceptsOptional && (len(concepts) == 0 || len(onsets) > 1):
		concepts = make([]string, len(onsets))
	case len(concepts) == 0:
		err = option.Errorf("%s: no column has a customary name such as stimulus or image_name; choose one with %s from %s",
			t.Table.Name, optConcepts, label.List(t.Table.Names(), 40))
	case len(concepts) > 1:
		err = option.Errorf("%s: the concepts could be in any of %s; choose one with %s",
			t.Table.Name, label.List(concepts, 20), optConcepts)
	}
	return concepts, onsets, err
}

// decode replaces codes by their names, if there is a legend.
func (s *Checked) decode(legend *recording.Column) error {
	if legend == nil {
		return nil
	}
	plan, column, names := &s.plan, s.plan.concepts, legend.Labels()
	plan.concepts += " (named by " + path.Base(legend.Name) + ")"
	codes := make([]float64, len(plan.shown))
	for i, p := range plan.shown {
		codes[i], _ = label.Number(p.label)
	}
	for i, code := range codes {
		switch p := &plan.shown[i]; {
		case label.IsBlank(p.label) || s.excludes(p.label): // dropped later, under this label
		case code >= 0 && code < float64(len(names)) && code == math.Trunc(code):
			p.label = names[int(code)]
		case code == float64(len(names)) && slices.Min(codes) == 1:
			return option.Errorf("%s: %s holds the code %s, but %s lists %d images, numbered from 0; the codes seem to count from 1, "+
				"so write them again, or take them for the labels with %s %s %s %s %s %s",
				plan.table.Name, column, p.label, legend.Name, len(names),
				optTable, label.Quote(plan.table.Name), optConcepts, column, optOnsets, plan.onsets)
		default:
			return option.Errorf("%s: %s holds the code %s, but %s lists %d images, numbered from 0; "+
				"if that code means that nothing was shown, give %s=%s",
				plan.table.Name, column, p.label, legend.Name, len(names), optExclude, p.label)
		}
	}
	return checkText(legend)
}

// checkText refuses text in another encoding, where two labels could look alike.
func checkText(c *recording.Column) error {
	if i := slices.IndexFunc(c.Texts, func(text string) bool { return !utf8.ValidString(text) }); i >= 0 {
		return fmt.Errorf("%s: value %d, %q, is neither ASCII nor UTF-8; write the labels as UTF-8", c.Name, i, c.Texts[i])
	}
	return nil
}

// newSchedule lists the presentations in pairs of columns, row by row. Together lets several labels share an
// onset; that is for onsets that the user chose, since a row's start need not be when its labels were shown.
// The chooser is the option that names the labels.
func newSchedule(t *recording.Table, chooser option.Name, concepts, onsets []string, together bool) (s schedule, _ error) {
	s = schedule{table: t, concepts: strings.Join(concepts, ", "), onsets: strings.Join(onsets, ", ")}
	if concepts[0] == "" {
		s.concepts = "no column"
	}
	pairs, total := make([]pair, len(concepts)), 0
	for i := range pairs {
		if err := pairs[i].read(t, chooser, concepts[i], onsets[i]); err != nil {
			return s, err
		}
		if total += max(t.Rows(), len(pairs[i].times)); total > recording.MaxTrials {
			return s, fmt.Errorf("%s: holds more than the limit of %d trials", t.Name, recording.MaxTrials)
		}
		s.single = s.single || pairs[i].onset.Single
	}
	s.shown = make([]presentation, 0, total)
	for row := range t.Rows() {
		first := len(s.shown)
		for _, p := range pairs {
			labels, times := inRow(p.concept, p.labels, row), inRow(p.onset, p.times, row)
			switch {
			case len(labels) == 0 && len(times) == 1:
				labels = []string{""}
			case len(labels) == 1 && len(times) == 0:
				times = []float64{math.NaN()}
			case len(labels) != len(times) && (!together || len(times) != 1):
				return s, option.Errorf("row %d has %s in %s but %s in %s; %s and %s must have the same shape",
					row, english.Plain(len(labels), "label"), p.concept.Name,
					english.Plain(len(times), "onset"), p.onset.Name, optConcepts, optOnsets)
			}
			for i, l := range labels {
				s.shown = append(s.shown, presentation{row: row, position: len(s.shown) - first, label: l, onset: times[i%len(times)]})
			}
		}
	}
	if len(s.shown) == 0 {
		return s, option.Errorf("no trials: %s is empty; choose another table with %s, or give %s", t.Name, optTable, optTrialList)
	}
	return s, nil
}

// inRow returns those of a column's values that belong to a row.
func inRow[T any](c *recording.Column, values []T, row int) []T {
	start, end := c.Row(row)
	return values[start:end]
}

// readStops gives each presentation the end of its row, from stop_time or else from a column of durations.
func (s *schedule) readStops(duration string) error {
	stops, stopErr := readTimes(s.table, "stop_time")
	durations, err := readTimes(s.table, duration)
	for i := range s.shown {
		switch p := &s.shown[i]; {
		case stops != nil:
			p.stop = stops[p.row]
		case durations != nil:
			p.stop, stopErr = p.onset+durations[p.row], nil
		default:
			p.stop = math.NaN()
		}
	}
	return cmp.Or(stopErr, err)
}

// readTimes returns a time for each row, or nil if the table has no such column.
func readTimes(t *recording.Table, name string) ([]float64, error) {
	if name == "" {
		return nil, nil
	}
	c, err := t.Find(name)
	if c == nil || err != nil || c.Ends != nil {
		return nil, err
	}
	return c.Floats()
}

// pair is a column of labels with its column of onsets.
type pair struct {
	concept, onset *recording.Column
	labels         []string
	times          []float64
}

func (p *pair) read(t *recording.Table, chooser option.Name, concept, onset string) (err error) {
	if p.onset, err = t.Column(onset); err == nil {
		p.times, err = p.onset.Floats()
	}
	if err != nil {
		return option.Errorf("%s: %w", optOnsets, err)
	}
	if concept == "" {
		p.concept, p.labels = p.onset, slices.Repeat([]string{Unlabelled}, len(p.times))
		return nil
	}
	if p.concept, err = t.Column(concept); err != nil {
		return option.Errorf("%s: %w", chooser, err)
	}
	p.labels = p.concept.Labels()
	return checkText(p.concept)
}

// The columns that need no option where a table has both.
const conceptColumn, stimulusColumn = "concept", "stimulus"

// readStimuli gives each presentation the picture, word or smell that stood for its concept, from columns that are shaped alike.
func (s *Checked) readStimuli(concepts, onsets []string) error {
	plan, stimuli, names := &s.plan, s.Stimuli, s.plan.table.Names()
	if len(stimuli) == 0 {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, stimulusColumn) })
		if at < 0 || len(concepts) > 1 || !strings.EqualFold(concepts[0], conceptColumn) {
			return nil
		}
		stimuli = names[at : at+1]
	}
	other, err := newSchedule(plan.table, optStimuli, stimuli, onsets, true)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(plan.shown, other.shown, func(a, b presentation) bool { return a.row == b.row }) {
		return option.Errorf("%s and %s must have the same shape", optStimuli, optConcepts)
	}
	for i, p := range other.shown {
		if !label.IsBlank(p.label) {
			plan.shown[i].stimulus = p.label
		}
	}
	plan.concepts += " (stimuli from " + other.concepts + ")"
	return nil
}
