// Package compare tests what changed in the same units between two conditions.
package compare

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/features/findings"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// TrialCount is one unit's spikes on one trial.
type TrialCount struct {
	Concept         int // numbered across the pool
	Count, Baseline int
}

// Condition is one unit in one of two conditions.
type Condition struct {
	pool.Unit

	sums []windows // parallel to Seen
}

// Count adds a trial to the unit's sums. Seen must be set first.
func (c *Condition) Count(trial TrialCount) {
	if c.sums == nil {
		c.sums = make([]windows, len(c.Seen))
	}
	if i, seen := slices.BinarySearch(c.Seen, trial.Concept); seen {
		c.sums[i].Response.Add(trial.Count)
		c.sums[i].Baseline.Add(trial.Baseline)
	}
}

// summed returns the sums, which are zero if it had no trial.
func (c Condition) summed() []windows {
	return append(c.sums, make([]windows, len(c.Seen)-len(c.sums))...)
}

// Unit is the same unit in two conditions, which share no trial.
type Unit struct{ Before, After Condition }

// ChangeKind says how a response or an overlap changed.
type ChangeKind string

// The kinds of change. The last two are those of overlaps and families.
const (
	Unchanged    ChangeKind = "none"
	Joined       ChangeKind = "joined"       // the response grew, and is called only after
	Left         ChangeKind = "left"         // it fell, and is called only before
	Strengthened ChangeKind = "strengthened" // it grew, otherwise
	Weakened     ChangeKind = "weakened"     // it fell, otherwise
	Grew         ChangeKind = "grew"
	Shrank       ChangeKind = "shrank"
)

func twoSided(z float64) float64 { return 2 * distuv.UnitNormal.CDF(-math.Abs(z)) }

// UnitChange is the test of one unit's response to one concept.
type UnitChange struct {
	Unit                      int // counts the units given to Comparison.Add, from 0
	Concept                   int
	Before, After             float64 // mean spikes per trial
	CalledBefore, CalledAfter bool
	Z, PValue, QValue         float64 // of the change; two-sided
	Kind                      ChangeKind
}

// Changes is the result of a Comparison. It has rows for what was tested: the
// responses that show in the two conditions taken together, and the pairs of
// concepts to which at least two neurons have such responses.
type Changes struct {
	Units    []UnitChange // sorted by unit and concept
	Overlaps []schemas.OverlapChange
	Families []schemas.FamilyChange

	Groups      []schemas.GroupChange // of Comparison.Pairs
	Differences []schemas.GroupDifference

	// Gain is the usual ratio of a response after to the same response before. A
	// change that all responses share is reported here, and nowhere else.
	Gain float64
}

// Comparison tests what changed in one pool between two conditions. It takes the
// units a recording at a time, and keeps none of their trials.
type Comparison struct {
	Pool  string        // its name
	Pairs *groups.Pairs // whose groups are compared; may be nil

	concepts      []string
	recordings    []pool.Recording
	before, after []pool.Unit
	trains        map[string]bool
	rows          []UnitChange
	cases         []changeCase // parallel to rows
	fluctuations  []float64    // likewise: the part of Z that the whole recording shares
}

// New starts a comparison over the concepts and recordings of a pool.
func New(concepts []string, recordings []pool.Recording) *Comparison {
	return &Comparison{concepts: concepts, recordings: recordings, trains: map[string]bool{}}
}

// candidateZ is the evidence, from both conditions together, that a response
// needs to be tested. That says next to nothing of which condition it came from,
// so it thins the tests without biasing them.
const candidateZ = 2.3

// fluctuationUnits is how many units a median needs, so as not to be that of a concept's own cells.
const fluctuationUnits = 20

// Add takes all the units of one recording. A neuron that was added before,
// going by its Train, is not tested again.
func (c *Comparison) Add(units []Unit) {
	sharedBefore, _ := pool.MedianScores(len(units), func(i int) pool.Unit { return units[i].Before.Unit }, fluctuationUnits)
	sharedAfter, _ := pool.MedianScores(len(units), func(i int) pool.Unit { return units[i].After.Unit }, fluctuationUnits)
	for _, unit := range units {
		index, train := len(c.before), unit.Before.Train
		c.before, c.after = append(c.before, unit.Before.Unit), append(c.after, unit.After.Unit)
		if train != "" && c.trains[train] {
			continue
		}
		c.trains[train] = true
		before, after := unit.Before.summed(), unit.After.summed()
		k := changeCase{{Wander: wander(before)}, {Wander: wander(after)}}
		var candidates [][2]int // places in before and after
		for i, concept := range unit.Before.Seen {
			j, both := slices.BinarySearch(unit.After.Seen, concept)
			if !both {
				continue
			}
			n, m := before[i].Response.Trials, after[j].Response.Trials
			if min(n, m) >= 2 && (unit.Before.Z[i]*math.Sqrt(n)+unit.After.Z[j]*math.Sqrt(m))/math.Sqrt(n+m) >= candidateZ {
				candidates = append(candidates, [2]int{i, j})
			} else {
				k[0].ignore(before[i])
				k[1].ignore(after[j])
			}
		}
		for _, at := range candidates {
			concept := unit.Before.Seen[at[0]]
			k[0].windows, k[1].windows = before[at[0]], after[at[1]]
			n, m := k[0].Response.Trials, k[1].Response.Trials
			shared := (sharedAfter[concept]*math.Sqrt(n) - sharedBefore[concept]*math.Sqrt(m)) / math.Sqrt(n+m)
			c.cases, c.fluctuations = append(c.cases, k), append(c.fluctuations, shared)
			c.rows = append(c.rows, UnitChange{
				Unit: index, Concept: concept, Before: k[0].Response.Mean(), After: k[1].Response.Mean(),
				CalledBefore: unit.Before.Called.Has(concept), CalledAfter: unit.After.Called.Has(concept),
			})
		}
	}
}

// together returns the units with the evidence of both conditions, by Stouffer's method.
// What is found in them says nothing of which condition it came from.
func (c *Comparison) together() []pool.Unit {
	units := slices.Clone(c.before)
	for u := range units {
		before, after, unit := &c.before[u], &c.after[u], &units[u]
		unit.Seen, unit.Z, unit.Rate, unit.Baseline = nil, nil, nil, nil
		for i, concept := range before.Seen {
			if j, both := slices.BinarySearch(after.Seen, concept); both {
				unit.Seen, unit.Z = append(unit.Seen, concept), append(unit.Z, (before.Z[i]+after.Z[j])/math.Sqrt2)
			}
		}
		unit.Called = before.Called.Union(after.Called).Common(unit.Seen)
	}
	return units
}

// Changes tests everything added so far, at the false-discovery rate opt.FDR.
func (c *Comparison) Changes(ctx context.Context, opt pool.Options) (found Changes, err error) {
	opt.Order = 2
	var models [3]*population.Model
	for i, units := range [][]pool.Unit{c.before, c.after, c.together()} {
		p := &pool.Pool{Name: c.Pool, Concepts: c.concepts, Recordings: c.recordings, Units: units}
		if models[i], err = population.Fit(ctx, p, opt); err != nil {
			return found, err
		}
	}
	f := fits{models[0], models[1], models[2], opt}
	typical, firstUnit := newTypical(c.cases), map[int]int{}
	found.Units = slices.Clone(c.rows)
	var all, counted []*UnitChange // a neuron that appears as several units counts once in an overlap or a family
	for i := range found.Units {
		u := &found.Units[i]
		// A fluctuation of the whole recording can explain a change away, but never make one.
		z, fluctuation := c.cases[i].Z(typical), min(max(c.fluctuations[i], -pool.MaxFluctuation), pool.MaxFluctuation)
		u.Z = min(max(z-fluctuation, min(z, 0)), max(z, 0))
		u.PValue, u.Kind = twoSided(u.Z), Unchanged
		all = append(all, u)
		if first, known := firstUnit[f.together.Of[u.Unit]]; !known || first == u.Unit {
			firstUnit[f.together.Of[u.Unit]], counted = u.Unit, append(counted, u)
		}
	}
	var expected map[*UnitChange]bool
	if found.Overlaps, expected, err = f.overlapChanges(ctx, counted); err != nil {
		return found, err
	}
	// Where the other units show that an overlap changed, changes are far likelier
	// than elsewhere, so those tests are adjusted on their own.
	for _, within := range []bool{true, false} {
		family := seq.Filter(all, func(u *UnitChange) bool { return expected[u] == within })
		for i, q := range findings.QValues(seq.Map(family, func(u *UnitChange) float64 { return u.PValue })) {
			if family[i].QValue = q; q <= opt.Level() {
				family[i].Kind = family[i].kind()
			}
		}
	}
	found.Families, found.Gain = f.familyChanges(counted), typical.Gain
	if c.Pairs != nil {
		found.Groups, found.Differences, err = c.Pairs.Changes(ctx, f.evidence(f.before), f.evidence(f.after))
	}
	return found, err
}

// UnitRows names the changes of units, whose spikes were counted over a window of so many seconds.
func (c *Comparison) UnitRows(changes []UnitChange, seconds float64) (rows []schemas.UnitChange) {
	for _, u := range changes {
		unit := &c.before[u.Unit]
		rows = append(rows, schemas.UnitChange{
			Recording: c.recordings[unit.Recording].Name, Unit: unit.Index, Pool: c.Pool, Concept: c.concepts[u.Concept],
			RateBefore: u.Before / seconds, RateAfter: u.After / seconds, CalledBefore: u.CalledBefore, CalledAfter: u.CalledAfter,
			Z: u.Z, PValue: u.PValue, QValue: u.QValue, Changed: u.Kind != Unchanged, Change: string(u.Kind),
		})
	}
	return rows
}

func (u *UnitChange) kind() ChangeKind {
	switch {
	case u.Z > 0 && u.CalledAfter && !u.CalledBefore:
		return Joined
	case u.Z > 0:
		return Strengthened
	case u.CalledBefore && !u.CalledAfter:
		return Left
	}
	return Weakened
}
