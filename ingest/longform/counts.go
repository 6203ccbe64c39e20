package longform

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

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

func (r *Recording) countedUnits() (*recording.Units, error) {
	columns, err := r.countColumns()
	if err != nil {
		return nil, err
	}
	trials, err := r.listTrials()
	if err != nil {
		return nil, err
	}
	u := &recording.Units{Name: "the table's column count", Counted: true, Baselines: len(columns) > 2}
	values, err := r.listUnits(u, columns)
	if err != nil {
		return nil, err
	}
	c := census{trials: make([]trialCensus, len(trials)), units: len(values),
		absent: len(trials)*len(values) - r.vector(columns[0]).Len(), skipped: int(trials[len(trials)-1]-trials[0]) + 1 - len(trials)}
	for i, own := range values {
		u.Trains[i].Counts = func() ([]recording.Count, error) { return unitCounts(own, u.Trains[i].ID, trials) }
		counts, err := u.Trains[i].Counts()
		if err != nil {
			return nil, err
		}
		c.add(i, counts)
	}
	return u, cmp.Or(c.checkSilence(), c.checkTwins(trials, r.trials.Table.Columns[1].Texts))
}

// countColumns checks and returns the trials, the counts and, if the recording has any, the baselines.
func (r *Recording) countColumns() ([]*column, error) {
	columns, counts, baselines := r.table.present(trial, count, baseline), 0, 0
	err := r.blocks(columns, func(values [][]float64) error {
		for k, c := range columns {
			if i := slices.IndexFunc(values[k], func(x float64) bool { return x < 0 || x > math.MaxInt32 || x > math.Floor(x) }); i >= 0 {
				return fmt.Errorf("%s holds %v, where a whole number from 0 is needed; give counts of spikes, not rates",
					c.name, values[k][i])
			}
		}
		for i, n := range values[1] {
			if !math.IsNaN(n) {
				if counts++; len(values) > 2 && !math.IsNaN(values[2][i]) {
					baselines++
				}
			}
		}
		return nil
	})
	switch {
	case err != nil || baselines == 0:
		return columns[:2], err
	case baselines < counts:
		return nil, fmt.Errorf("%d of %d counts have no %s; give it for all of a recording's, or for none",
			counts-baselines, counts, baseline)
	}
	return columns, nil
}

const oneConcept = "a count table holds one concept per trial, so give the spikes and a trial list for trials with several"

// listTrials fills in the trials of a count table, and returns their numbers in ascending order.
func (r *Recording) listTrials() (trials []float64, _ error) {
	columns := []recording.Column{{Name: trial}}
	for _, c := range r.table.present(concept, stimulus) {
		shown, err := r.labelsBy(r.vector(r.table.column(trial)), c, func(number float64, a, b string) error {
			return fmt.Errorf("trial %v shows both %q and %q; number the trials through the whole recording, "+
				"in the order in which they came, and tell recordings apart with a column named recording; %s", number, a, b, oneConcept)
		})
		if err != nil {
			return nil, err
		}
		trials = slices.Sorted(maps.Keys(shown))
		columns = append(columns, shown.column(c.name, trials))
	}
	columns[0].Numbers = trials
	r.trials = &recording.Trials{Concept: concept, Onset: trial, Table: recording.Table{Name: "the table", Columns: columns}}
	return trials, nil
}

// unitCounts returns a unit's counts, given its trials, counts and perhaps baselines.
func unitCounts(columns []recording.Train, id string, trials []float64) (counts []recording.Count, err error) {
	values, seen := [3][]float64{2: make([]float64, columns[0].Len)}, make([]bool, len(trials))
	for i, c := range columns {
		if values[i], err = c.Read(values[i]); err != nil {
			return nil, err
		}
	}
	for i, number := range values[0] {
		row, _ := slices.BinarySearch(trials, number)
		if seen[row] {
			return nil, fmt.Errorf("unit %s has two rows for trial %v; tell recordings apart with a column named recording", id, number)
		}
		if seen[row] = true; !math.IsNaN(values[1][i]) {
			counts = append(counts, recording.Count{Row: row, Spikes: int32(values[1][i]), Baseline: int32(values[2][i])})
		}
	}
	return counts, nil
}

// census is what a count table shows of rows that were left out or repeated.
type census struct {
	trials          []trialCensus
	units           int
	absent, skipped int // pairs of unit and trial without a row, and trial numbers without any

	counts, zeros, ones, zeroBaselines, bothZero int
	sparse                                       bool // some unit has a count of 1 so often that it should have zeros
}

// trialCensus sums up one trial's counts. Its chances are logarithms, and take the units for independent.
type trialCensus struct {
	observed bool
	digest   uint64
	chance   float64    // of just these counts
	fired    [2]bool    // in the window, and in the window or the baseline
	silence  [2]float64 // the chance that no unit did
}

func (c *census) add(unit int, counts []recording.Count) {
	var spikes, baselines [64]float64 // how often each number came; the last stands for all larger ones too
	bothZero := 0
	bin := func(n int32) int { return min(int(n), len(spikes)-1) }
	for _, n := range counts {
		spikes[bin(n.Spikes)]++
		baselines[bin(n.Baseline)]++
		if n.Spikes == 0 && n.Baseline == 0 {
			bothZero++
		}
	}
	c.counts, c.zeros, c.ones = c.counts+len(counts), c.zeros+int(spikes[0]), c.ones+int(spikes[1])
	c.zeroBaselines, c.bothZero = c.zeroBaselines+int(baselines[0]), c.bothZero+bothZero
	c.sparse = c.sparse || 20*int(spikes[1]) > len(counts)
	logProportion := func(n float64) float64 { return math.Log(n / float64(len(counts))) }
	for i := range spikes {
		spikes[i], baselines[i] = logProportion(spikes[i]), logProportion(baselines[i])
	}
	silence := [2]float64{spikes[0], logProportion(float64(bothZero))}
	for _, n := range counts {
		t := &c.trials[n.Row]
		t.observed = true
		t.digest = rand.NewPCG(t.digest+uint64(unit), uint64(n.Spikes)<<32|uint64(n.Baseline)).Uint64()
		t.chance += spikes[bin(n.Spikes)] + baselines[bin(n.Baseline)]
		for i, fired := range [2]bool{n.Spikes > 0, n.Spikes > 0 || n.Baseline > 0} {
			t.fired[i], t.silence[i] = t.fired[i] || fired, t.silence[i]+silence[i]
		}
	}
}

// checkSilence refuses a table from which the rows without a spike, or the trials without one, seem to be left out.
func (c *census) checkSilence() error {
	const beyondChance = 10 // expected rows
	var sign string
	switch {
	case c.absent+c.skipped == 0:
		return nil
	case c.zeros == 0 && (c.ones >= beyondChance || c.absent > 0 && c.sparse):
		sign = "no count is 0"
	case c.ones > 2*beyondChance*max(c.zeros, 1) && c.absent > c.ones/beyondChance:
		sign = fmt.Sprintf("%d rows have a count of 1 and only %d a count of 0", c.ones, c.zeros)
	case c.zeros > 0 && c.bothZero == 0 && c.zeros*c.zeroBaselines >= beyondChance*c.counts:
		sign = "no row has both a count and a baseline of 0"
	case c.skipped > 0 && (c.lacksSilentTrials(0) || c.lacksSilentTrials(1)):
		sign = fmt.Sprintf("no trial is without spikes, the trial numbers skip %d", c.skipped)
	default:
		return nil
	}
	return fmt.Errorf("%s, and %d pairs of unit and trial have no row, so the silent trials seem to be left out; "+
		"give them rows with a count of 0, or with an empty count if the unit was not observed", sign, c.absent+c.skipped*c.units)
}

// lacksSilentTrials reports whether some unit fired on every trial, against odds of e⁵ = 150 to 1.
func (c *census) lacksSilentTrials(period int) bool {
	expected := 0.0
	for _, t := range c.trials {
		if t.fired[period] {
			expected += math.Exp(t.silence[period])
		} else if t.observed {
			return false
		}
	}
	return expected >= 5
}

// checkTwins refuses a table that lists a trial once for each of its concepts, whose units would seem to respond to them all.
// Such trials have the same counts in every unit. Only those count that chance would give a twin less than 1 time in 100.
func (c *census) checkTwins(numbers []float64, concepts []string) error {
	const least, oneIn = 10, 20 // trials
	alike, rare := map[uint64][]int{}, math.Log(0.01/float64(len(c.trials)))
	for row, t := range c.trials {
		if t.fired[1] && t.chance < rare {
			alike[t.digest] = append(alike[t.digest], row)
		}
	}
	var twins []int
	for row, t := range c.trials {
		if rows := alike[t.digest]; len(rows) > 1 && rows[0] == row {
			if len(seq.Set(rows, func(twin int) string { return concepts[twin] })) == len(rows) { // made-up counts repeat within a concept too
				twins = append(twins, rows...)
			}
		}
	}
	if len(twins) < max(least, len(c.trials)/oneIn) {
		return nil
	}
	return fmt.Errorf("%d trials, such as %v and %v, have the same counts as another in every unit, "+
		"so several concepts seem to share a trial; %s", len(twins), numbers[twins[0]], numbers[twins[1]], oneConcept)
}
