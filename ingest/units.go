package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// readUnits returns a source's units, if they are within the limits.
func readUnits(source recording.Source) (*recording.Units, error) {
	u, err := source.Units()
	switch {
	case err != nil:
		return nil, err
	case len(u.Trains) == 0:
		return nil, recording.Rejected{Err: option.Errorf("no units: %s is empty; sort the spikes first, or name them with %s",
			u.Name, optSpikes)}
	case len(u.Trains) > recording.MaxUnits:
		return nil, fmt.Errorf("%s: holds more than the limit of %d units", u.Name, recording.MaxUnits)
	}
	for _, t := range u.Trains {
		if err := checkSize(u, t.ID, t.Len); err != nil {
			return nil, err
		}
	}
	if err := u.Table.Expect(u.Name, len(u.Trains)); err != nil {
		return nil, err
	}
	return u, cmp.Or(
		complete(u, func(t *recording.Train) *string { return &t.Area }, "area", "location", "brain_area", "brain_region"),
		complete(u, func(t *recording.Train) *string { return &t.Electrode }, "electrode", "channel", "wire"),
		complete(u, func(t *recording.Train) *string { return &t.ID }, "source_id"))
}

// complete fills in what the source left empty of a field, from the first of the
// columns that it has. Filters can then ask for the field by the first name.
func complete(u *recording.Units, field func(*recording.Train) *string, names ...string) error {
	own := recording.Column{Name: names[0], Texts: make([]string, len(u.Trains))}
	given := seq.Map(u.Table.Columns, func(c recording.Column) string { return c.Name })
	for _, name := range slices.Backward(names) {
		if !slices.Contains(u.Carried, name) && !slices.Contains(given, name) {
			continue
		}
		c, err := u.Table.Column(name)
		if err != nil {
			return err
		}
		if c.Ends == nil {
			own.Texts = c.Labels()
		}
	}
	for i, text := range own.Texts {
		value := field(&u.Trains[i])
		if *value == "" && !label.IsUnknown(text) {
			*value = text
		}
		*value = label.Valid(*value)
		own.Texts[i] = *value
	}
	u.Table.Columns = append(slices.Clip(u.Table.Columns), own)
	return nil
}

func checkSize(u *recording.Units, id string, spikes int) error {
	if spikes > recording.MaxUnitSpikes {
		return fmt.Errorf("%s: unit %s has %d spikes, past the limit of %d", u.Name, id, spikes, recording.MaxUnitSpikes)
	}
	return nil
}

// adoptUnits takes over what the source and the unit list say of the units.
func (s *Checked) adoptUnits() (err error) {
	if s.units, err = readUnits(s.source); err != nil {
		return err
	}
	u := s.units
	if s.UnitList != "" {
		if s.listed, err = s.list(optUnitList).ApplyUnits(u, s.Measured...); err != nil {
			return err
		} else if s.listed == nil {
			s.report.note("%s has no row for it", optUnitList)
		}
	}
	s.facts, s.recording.Subject, s.report.Spikes = make([]trainFacts, len(u.Trains)), label.Valid(u.Subject), u.Name
	s.Note(u.Notes...)
	if u.Rate == 0 {
		return nil
	}
	s.onsetClock, _ = parseClock(optOnsetUnit, s.OnsetUnit) // the trials do not count the sorter's ticks
	if own := fmt.Sprint(u.Rate, "Hz"); s.TimeUnit == "" {
		s.spikeClock.rate, s.spikeClock.unit = u.Rate, own
	} else if s.spikeClock.rate != u.Rate {
		s.report.note("%s %s is taken in place of the sorter's own %s", optTimeUnit, s.TimeUnit, own)
	}
	return nil
}

func (s *Checked) checkGrid() error {
	if trials := s.plan.table.Rows(); slices.Contains(s.units.Grid, trials) {
		return fmt.Errorf("%s: its cells seem to be units by the %d trials, with times that begin anew in each; "+
			"add each trial's start to them, so that they are on the clock of the onsets", s.units.Name, trials)
	}
	return nil
}

// selectUnits fills in the recording's units and their columns.
func (s *Checked) selectUnits() error {
	var filters []filter
	own := s.units.Table.Names()
	known := slices.Concat(own, s.Measured)
	for i := range s.unitFilters {
		f := &s.unitFilters[i]
		alike := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, f.column) })
		if alike >= 0 && !slices.Contains(known, f.column) {
			f.column = known[alike]
		}
		if slices.Contains(s.Measured, f.column) && !slices.Contains(own, f.column) {
			s.waiting = append(s.waiting, *f)
		} else {
			filters = append(filters, *f)
		}
	}
	passed, err := s.passing(&s.units.Table, filters)
	if err != nil {
		return err
	}
	kept, err := s.withoutNoise(passed)
	if err != nil {
		return err
	}
	s.report.UnitsFiltered, s.report.UnitsNoise = len(s.units.Trains)-len(passed), len(passed)-len(kept)
	var waveformFault error
	areas := map[string]string{} // by twin
	for _, i := range kept {
		t := s.units.Trains[i]
		twin := label.Twin(t.Area)
		if areas[twin] = cmp.Or(areas[twin], t.Area); areas[twin] != t.Area {
			return option.Errorf("the areas %q and %q %s; correct them, or overrule them with %s",
				areas[twin], t.Area, label.Difference(areas[twin], t.Area), optUnitList)
		}
		observed, err := s.spikeClock.spans(t.Observed)
		if err != nil {
			return err
		}
		unit := recording.Unit{Index: i, SourceID: t.ID, Area: t.Area, Electrode: t.Electrode,
			Neuron: t.Neuron, Examples: t.Examples, Observed: recording.Union(observed)}
		if t.Waveform != nil {
			if unit.Waveform, err = t.Waveform(); err != nil {
				unit.Waveform, waveformFault = nil, cmp.Or(waveformFault, err)
			}
		}
		s.recording.Units = append(s.recording.Units, unit)
	}
	if waveformFault != nil {
		s.report.note("a waveform is left out: %v", waveformFault)
	}
	for _, name := range s.units.Carried {
		if c, err := s.units.Table.Column(name); err != nil {
			s.report.note("a unit column is left out: %v", err)
		} else if c.Ends == nil {
			c = c.Take(kept)
			for i, text := range c.Texts {
				c.Texts[i] = label.Valid(label.Clean(text))
			}
			s.recording.Columns = append(s.recording.Columns,
				recording.Column{Name: label.Valid(name), Numbers: c.Numbers, Flags: c.Flags, Texts: c.Texts})
		}
	}
	return nil
}

// Waiting returns the Measured columns that filters wait for.
func (s *Checked) Waiting() []string {
	return seq.Map(s.waiting, func(f filter) string { return f.column })
}

// Filter keeps the recording's units that pass the waiting filters, given the Measured columns.
func (s *Checked) Filter(measured []recording.Column) error {
	rec, table := &s.recording, recording.Table{Name: "the units", Columns: measured}
	_ = table.Expect(table.Name, len(rec.Units)) // the first length always holds
	kept, err := s.passing(&table, s.waiting)
	if err != nil {
		return err
	}
	for i := range rec.Columns {
		rec.Columns[i] = *rec.Columns[i].Take(kept)
	}
	s.report.UnitsFiltered += len(rec.Units) - len(kept)
	rec.Units, s.waiting = seq.Pick(rec.Units, kept), nil
	return nil
}
