package latent

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"neurovenn/internal/seq"
)

// The limits on what can be fitted.
const (
	MaxDims        = 32
	maxValues      = 1_000_000_000 // units × bins, over all trials; each takes 4 bytes
	maxTrialValues = 20_000_000    // (units + dims²) × bins, in one trial
	maxStates      = 100_000_000   // dims × bins, over all trials
)

// Data is a population's activity, in trials that may differ in length.
type Data struct {
	Units  int
	Trials []Trial
}

// Trial is one stretch of consecutive bins.
type Trial struct {
	Values  []float32 // spike counts or Gaussian observations: a row of units for each bin
	Missing []bool    // the units that were not observed, whose values are ignored; nil for none
	Concept int       // used only to balance splits, and by the PSTH baseline
}

func (t *Trial) observed(unit int) bool { return t.Missing == nil || !t.Missing[unit] }

// without returns the trial with some more of its units missing. It asks about each in turn.
func (t Trial) without(units int, drop func(unit int) bool) Trial {
	return Trial{t.Values, seq.Make(units, func(u int) bool { return drop(u) || !t.observed(u) }), t.Concept}
}

// without returns the data with some more units missing throughout.
func (d Data) without(drop func(unit int) bool) Data {
	return Data{d.Units, seq.Map(d.Trials, func(t Trial) Trial { return t.without(d.Units, drop) })}
}

// Bins returns the number of bins in all trials.
func (d Data) Bins() int {
	total, _ := d.lengths()
	return total
}

func (d Data) lengths() (total, longest int) {
	for _, t := range d.Trials {
		total, longest = total+len(t.Values)/d.Units, max(longest, len(t.Values)/d.Units)
	}
	return total, longest
}

// checkSize refuses a problem past the limits, given its bins in all and in the longest trial.
func checkSize(units, bins, longest, dims int) error {
	u, b, d := float64(units), float64(bins), float64(dims)
	switch {
	case u*b > maxValues:
		return fmt.Errorf("%d units × %d bins is past the limit of %d", units, bins, maxValues)
	case (u+d*d)*float64(longest) > maxTrialValues:
		return fmt.Errorf("a trial has %d bins, and the limit is %.0f for %d units and %d dimensions",
			longest, math.Floor(maxTrialValues/(u+d*d)), units, dims)
	case d*b > maxStates:
		return fmt.Errorf("%d dimensions × %d bins is past the limit of %d", dims, bins, maxStates)
	}
	return nil
}

func (d Data) check(units, dims int, noise Noise) error {
	if d.Units < 1 || len(d.Trials) == 0 {
		return errors.New("there are no units or no trials")
	}
	if d.Units != units {
		return fmt.Errorf("the data have %d units, and the model %d", d.Units, units)
	}
	total, longest := d.lengths()
	if err := checkSize(units, total, longest, dims); err != nil {
		return err
	}
	for i, t := range d.Trials {
		if len(t.Values) == 0 || len(t.Values)%units != 0 || t.Missing != nil && len(t.Missing) != units {
			return fmt.Errorf("trial %d is not one or more rows of %d units", i, units)
		}
		for j, v := range t.Values {
			if (!(math.Abs(float64(v)) <= math.MaxFloat32) || v < 0 && noise == Poisson) && t.observed(j%units) {
				return fmt.Errorf("trial %d has the value %g, which is no %s observation", i, v, noise)
			}
		}
	}
	return nil
}

// means returns each unit's mean of f(value), and the number of bins in which it was observed.
func (d Data) means(f func(unit int, value float64) float64) (means, bins []float64) {
	means, bins = make([]float64, d.Units), make([]float64, d.Units)
	for _, t := range d.Trials {
		for row := t.Values; len(row) > 0; row = row[d.Units:] {
			for u, v := range row[:d.Units] {
				if t.observed(u) {
					means[u] += f(u, float64(v))
					bins[u]++
				}
			}
		}
	}
	for u := range means {
		means[u] /= max(bins[u], 1)
	}
	return means, bins
}

func itself(_ int, value float64) float64 { return value }

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) })
}
