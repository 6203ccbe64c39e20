package longform

import (
	"fmt"
	"math"
	"math/rand/v2"

	"neurovenn/recording"
)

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
	units   int
	digest  uint64
	chance  float64    // of just these counts
	fired   [2]bool    // in the window, and in the window or the baseline
	silence [2]float64 // the chance that no unit did
}

func (c *census) add(unit int, counts []recording.Count) {
	var spikes, baselines [64]float64 // how often each number came; the last stands for all larger ones too
	var ones, bothZero int
	bin := func(n int32) int { return min(int(n), len(spikes)-1) }
	for _, n := range counts {
		spikes[bin(n.Spikes)]++
		baselines[bin(n.Baseline)]++
		ones, bothZero = ones+bit(n.Spikes == 1), bothZero+bit(n.Spikes == 0 && n.Baseline == 0)
	}
	c.counts, c.zeros, c.ones = c.counts+len(counts), c.zeros+int(spikes[0]), c.ones+ones
	c.zeroBaselines, c.bothZero = c.zeroBaselines+int(baselines[0]), c.bothZero+bothZero
	c.sparse = c.sparse || 20*ones > len(counts)
	logShare := func(n float64) float64 { return math.Log(n / float64(len(counts))) }
	for i := range spikes {
		spikes[i], baselines[i] = logShare(spikes[i]), logShare(baselines[i])
	}
	silence := [2]float64{spikes[0], logShare(float64(bothZero))}
	for _, n := range counts {
		t := &c.trials[n.Row]
		t.units++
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
		if t.units > 0 && !t.fired[period] {
			return false
		}
		expected += float64(bit(t.units > 0)) * math.Exp(t.silence[period])
	}
	return expected >= 5
}

// checkTwins refuses a table that lists a trial once for each of its concepts, whose units would seem to answer them all.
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
			shown := map[string]bool{}
			for _, twin := range rows {
				shown[concepts[twin]] = true
			}
			if len(shown) == len(rows) { // made-up counts repeat within a concept too
				twins = append(twins, rows...)
			}
		}
	}
	if len(twins) < max(least, len(c.trials)/oneIn) {
		return nil
	}
	return fmt.Errorf("%d trials, such as %v and %v, have the same counts as another in every unit, so several concepts seem to share a trial; %s",
		len(twins), numbers[twins[0]], numbers[twins[1]], oneConcept)
}

const oneConcept = "a count table holds one concept per trial, so give the spikes and a trial list for trials with several"
