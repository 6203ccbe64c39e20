package longform

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"neurovenn/ingest/format"
	"neurovenn/option"
	"neurovenn/recording"
)

// Units implements [recording.Source]. They come in ascending order of id.
func (r *Recording) Units() (*recording.Units, error) {
	if r.table.column(count) != nil {
		return r.countedUnits()
	}
	groups, err := r.table.shelf.Regroup(r.vector(time), r.keys())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", unit, err)
	}
	u := &recording.Units{Name: "the table's column time", IDColumn: unit, Single: r.table.column(time).single.Load()}
	keys, err := r.keys().listUnits(u, groups)
	for i, key := range keys {
		spikes := groups.Train(key)
		u.Trains[i].Len, u.Trains[i].Read = spikes.Len, spikes.Read
	}
	return u, err
}

// Trials implements [recording.Source].
func (r *Recording) Trials() (_ *recording.Trials, err error) {
	if r.table.column(count) == nil {
		return nil, option.Errorf("no trials: a spike table holds none; list them with %s", option.Name("TrialList"))
	}
	if r.trials == nil {
		_, err = r.Units()
	}
	return r.trials, err
}

func (r *Recording) vectors(names ...string) (vectors []format.Vector) {
	for _, name := range names {
		vectors = append(vectors, r.vector(name))
	}
	return vectors
}

// tally returns how many counts a table has, and how many of them have a baseline.
func (r *Recording) tally(numbers []string) (counts, baselines int, err error) {
	err = format.Blocks(format.Block, r.vectors(numbers...), func(values [][]float64, _ int) error {
		for k, name := range numbers {
			if i := slices.IndexFunc(values[k], func(x float64) bool { return x < 0 || x > math.MaxInt32 || x > math.Floor(x) }); i >= 0 {
				return fmt.Errorf("%s holds %v, where a whole number from 0 is needed; give counts of spikes, not rates", name, values[k][i])
			}
		}
		for i, n := range values[1] {
			if !math.IsNaN(n) {
				counts, baselines = counts+1, baselines+bit(len(values) > 2 && !math.IsNaN(values[2][i]))
			}
		}
		return nil
	})
	return counts, baselines, err
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// listTrials fills in the trials of a count table, and returns their numbers in ascending order.
func (r *Recording) listTrials() (trials []float64, _ error) {
	r.trials = &recording.Trials{Concept: concept, Onset: trial,
		Table: recording.Table{Name: "the table", Columns: []recording.Column{{Name: trial}}}}
	for _, name := range []string{concept, stimulus} {
		c := r.table.column(name)
		if c == nil {
			continue
		}
		shown, err := r.labelsBy(r.vector(trial), c, func(number float64, a, b string) error {
			return fmt.Errorf("trial %v shows both %q and %q; number the trials through the whole recording, in the order in which they came, "+
				"and tell recordings apart with a column named recording; %s", number, a, b, oneConcept)
		})
		if err != nil {
			return nil, err
		}
		column := recording.Column{Name: name}
		trials = slices.Sorted(maps.Keys(shown))
		for _, number := range trials {
			column.Texts = append(column.Texts, shown[number])
		}
		r.trials.Table.Columns = append(r.trials.Table.Columns, column)
	}
	r.trials.Table.Columns[0].Numbers = trials
	return trials, nil
}

func (r *Recording) countedUnits() (*recording.Units, error) {
	numbers := []string{trial, count}
	if r.table.column(baseline) != nil {
		numbers = append(numbers, baseline)
	}
	counts, baselines, err := r.tally(numbers)
	switch {
	case err != nil:
		return nil, err
	case baselines == 0:
		numbers = numbers[:2]
	case baselines < counts:
		return nil, fmt.Errorf("%d of %d counts have no %s; give it for all of a recording's, or for none",
			counts-baselines, counts, baseline)
	}
	trials, err := r.listTrials()
	if err != nil {
		return nil, err
	}
	byUnit := make([]*format.Groups, len(numbers))
	for i, name := range numbers {
		if byUnit[i], err = r.table.shelf.Regroup(r.vector(name), r.keys()); err != nil {
			return nil, fmt.Errorf("%s: %w", unit, err)
		}
	}
	u := &recording.Units{Name: "the table's column count", IDColumn: unit, Counted: true, Baselines: baselines > 0}
	keys, err := r.keys().listUnits(u, byUnit[0])
	if err != nil {
		return nil, err
	}
	c := census{trials: make([]trialCensus, len(trials)), units: len(keys),
		absent: len(trials)*len(keys) - r.vector(unit).Len(), skipped: int(trials[len(trials)-1]-trials[0]) + 1 - len(trials)}
	for i, key := range keys {
		u.Trains[i].Counts = func() ([]recording.Count, error) { return unitCounts(byUnit, key, u.Trains[i].ID, trials) }
		own, err := u.Trains[i].Counts()
		if err != nil {
			return nil, err
		}
		c.add(i, own)
	}
	return u, cmp.Or(c.checkSilence(), c.checkTwins(trials, r.trials.Table.Columns[1].Texts))
}

// unitCounts returns a unit's counts, given its trials, counts and perhaps baselines.
func unitCounts(byUnit []*format.Groups, code float64, id string, trials []float64) (counts []recording.Count, err error) {
	var values [3][]float64
	for i, groups := range byUnit {
		if values[i], err = groups.Train(code).Read(nil); err != nil {
			return nil, err
		}
	}
	seen := make([]bool, len(trials))
	for i, number := range values[0] {
		row, _ := slices.BinarySearch(trials, number)
		if seen[row] {
			return nil, fmt.Errorf("unit %s has two rows for trial %v; tell recordings apart with a column named recording", id, number)
		}
		if seen[row] = true; math.IsNaN(values[1][i]) {
			continue
		}
		c := recording.Count{Row: row, Spikes: int32(values[1][i])}
		if values[2] != nil {
			c.Baseline = int32(values[2][i])
		}
		counts = append(counts, c)
	}
	return counts, nil
}
