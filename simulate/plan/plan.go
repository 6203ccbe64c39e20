// Package plan estimates by simulation how large a study must be for its
// diagram to be recovered. Each simulated study goes through the same response
// test, intersections and region model as real recordings.
package plan

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"neurovenn/assemblies"
	"neurovenn/features/findings"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/simulate"
)

// Limits on a plan.
const (
	MaxUnits       = 100_000
	MaxSimulations = 200
	maxResponses   = 100_000_000   // held in memory, over all simulations
	maxUnitTrials  = 2_000_000_000 // simulated, over all simulations
)

// What a plan assumes unless told otherwise, on the cautious side.
const (
	TypicalResponsive = 0.17 // of human medial temporal units (Gastaldi et al. 2021)
	TypicalEvoked     = 3    // extra spikes per trial
)

// Design is a kind of study, of any number of units.
type Design struct {
	Study       simulate.Study // Units is per recording; Recordings is ignored
	Order       int
	F1          float64 // the least that counts as recovered
	Simulations int
}

// Validate returns an error that names the first unusable option.
func (d Design) Validate() error {
	switch {
	case !(d.F1 > 0 && d.F1 <= 1):
		return option.Errorf("%s is %g, but must be above 0 and at most 1", option.Name("F1"), d.F1)
	case d.Study.Units < 1:
		return option.Errorf("%s is %d, but must be at least 1", option.Name("PerRecording"), d.Study.Units)
	case d.parts() == 0, d.Study.Responsive == 0:
		return option.Errorf("there is no diagram to recover unless %s or %s, and %s, are above 0",
			option.Name("Regions"), option.Name("Families"), option.Name("Responsive"))
	}
	d.Study.Recordings = 1
	return cmp.Or(
		option.Within("Simulations", d.Simulations, 1, MaxSimulations),
		option.Within("Order", d.Order, assemblies.MinOrder, assemblies.MaxOrder),
		d.Study.Validate(),
	)
}

// parts is the number of regions and families to recover.
func (d Design) parts() int {
	return cmp.Or(len(d.Study.Diagram)+len(d.Study.GivenFamilies), max(d.Study.Regions, 0)+max(d.Study.Families, 0))
}

// MostUnits returns the size of the largest study of this design that is simulated.
func (d Design) MostUnits() int {
	shown := math.Ceil(d.Study.Shown * float64(d.Study.Concepts))
	responses := min(maxResponses, maxUnitTrials/float64(d.Study.Trials))
	return min(MaxUnits, simulate.MaxRecordings*d.Study.Units, int(responses/shown/float64(d.Simulations)))
}

// Estimate is how studies of one size fared.
type Estimate struct {
	Units, Simulations int
	Recovered, Exact   int // simulations that reached Design.F1, and 1
	MeanF1             float64
}

// Chance returns the proportion of simulations recovered, with Wilson's 95% interval.
func (e Estimate) Chance() (chance, low, high float64) {
	low, high = findings.Wilson(float64(e.Recovered), float64(e.Simulations), 1, 0)
	return float64(e.Recovered) / float64(e.Simulations), low, high
}

// Planner runs a design's simulations. A smaller study is the first units of a
// larger one, so that no unit is simulated twice and sizes compare fairly.
type Planner struct {
	Design
	Jobs int

	studies []study
}

// Estimate simulates studies of 1 to MostUnits units, and calls done after each.
func (p *Planner) Estimate(ctx context.Context, units int, done func()) (Estimate, error) {
	if p.studies == nil {
		p.studies = make([]study, p.Simulations)
	}
	scores := make([]float64, p.Simulations)
	err := parallel.For(ctx, len(scores), p.Jobs, func(_, i int) (err error) {
		defer done()
		scores[i], err = p.studies[i].score(ctx, p.Design, i, units)
		return err
	})
	return Estimate{
		Units: units, Simulations: p.Simulations, MeanF1: stat.Mean(scores, nil),
		Recovered: seq.Count(scores, func(f1 float64) bool { return f1 >= p.F1 }),
		Exact:     seq.Count(scores, func(f1 float64) bool { return f1 == 1 }),
	}, err
}

// Smallest finds, to within a tenth, the fewest units that reach a chance. It
// doubles and then bisects. If no study up to MostUnits will do, it returns the
// largest and false.
func (d Design) Smallest(chance float64, estimate func(units int) (Estimate, error)) (best Estimate, found bool, err error) {
	tooFew := 0
	// A region needs a few units to be seen at all.
	units := min(roundSize(4*float64(d.parts())/d.Study.Responsive), d.MostUnits())
	for {
		e, err := estimate(units)
		if err != nil {
			return e, false, err
		}
		if reached, _, _ := e.Chance(); reached >= chance {
			best, found = e, true
		} else if tooFew = units; units == d.MostUnits() {
			return e, false, nil
		}
		if !found {
			units = min(roundSize(2*float64(units)), d.MostUnits())
			continue
		}
		units = roundSize(float64(tooFew+best.Units) / 2)
		if float64(tooFew) >= 0.9*float64(best.Units) || units <= tooFew || units >= best.Units {
			return best, true, nil
		}
	}
}

// roundSize keeps two significant digits, as more would only be noise.
func roundSize(units float64) int {
	units = min(units, MaxUnits)
	step := max(1, math.Pow(10, math.Floor(math.Log10(units))-1))
	return int(math.Round(units/step) * step)
}
