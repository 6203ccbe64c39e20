//go:build cgo

package features_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/compare"
	"neurovenn/features/pool"
	"neurovenn/recording"
	"neurovenn/simulate"
)

// A split says which trials of a recording are after, and may change its spikes.
type split func(random *rand.Rand, made *simulate.Recorded) (after []bool)

func byPhase(_ *rand.Rand, made *simulate.Recorded) (after []bool) {
	for _, phase := range made.Phases {
		after = append(after, phase == simulate.After)
	}
	return after
}

func atRandom(share float64) split {
	return func(random *rand.Rand, made *simulate.Recorded) (after []bool) {
		for range made.Recording.Trials {
			after = append(after, random.Float64() < share)
		}
		return after
	}
}

// drifting splits each recording in time, and changes every unit's late spikes.
func drifting(change func(random *rand.Rand, late []recording.Time, span recording.Span) []recording.Time) split {
	return func(random *rand.Rand, made *simulate.Recorded) (after []bool) {
		trials := made.Recording.Trials
		span := recording.Span{Start: trials[len(trials)/2].Onset - recording.Second/2, End: trials[len(trials)-1].Onset + recording.Second}
		for u, train := range made.Trains {
			at, _ := slices.BinarySearch(train, span.Start)
			made.Trains[u] = append(train[:at:at], change(random, train[at:], span)...)
			slices.Sort(made.Trains[u])
		}
		for _, trial := range trials {
			after = append(after, trial.Onset > span.Start)
		}
		return after
	}
}

// loseSpikes scales a unit's rate, responses included, by 0.3 to 1.
func loseSpikes(random *rand.Rand, late []recording.Time, _ recording.Span) []recording.Time {
	kept := 0.3 + 0.7*random.Float64()
	return slices.DeleteFunc(late, func(recording.Time) bool { return random.Float64() > kept })
}

// gainSpikes adds up to 3 Hz to a unit's rate, and leaves its responses alone.
func gainSpikes(random *rand.Rand, late []recording.Time, span recording.Span) []recording.Time {
	for range int(3 * random.Float64() * span.Length().Seconds()) {
		late = append(late, span.Start+recording.Time(random.Int64N(int64(span.Length()))))
	}
	return late
}

func compareCohort(t testing.TB, cohort *simulate.Cohort, divide split) compare.Changes {
	t.Helper()
	random := rand.New(rand.NewPCG(cohort.Study.Seed, 7))
	comparison := compare.New(cohort.Names, nil)
	for r := range cohort.Study.Recordings {
		made := cohort.Record(r)
		isAfter := divide(random, made)
		before := conditionOf(t, r, made, func(i int) bool { return !isAfter[i] })
		after := conditionOf(t, r, made, func(i int) bool { return isAfter[i] })
		units := make([]compare.Unit, len(before))
		for u := range units {
			units[u] = compare.Unit{Before: before[u], After: after[u]}
		}
		comparison.Add(units)
	}
	changes, err := comparison.Changes(t.Context(), pool.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func pairingStudy(seed uint64) simulate.Study {
	return simulate.Study{
		Recordings: 8, Units: 100, Concepts: 16, Regions: 10, Trials: 10,
		Responsive: 0.3, Shown: 1, Rate: 1, Evoked: 3, Seed: seed,
	}
}

// pairedCohort pairs the two concepts that most often have a neuron without the other.
func pairedCohort(t testing.TB, seed uint64) (*simulate.Cohort, assemblies.Set) {
	study := pairingStudy(seed)
	var pair assemblies.Set
	most := 0.0
	diagram := drawCohort(t, study).Diagram
	for b := range study.Concepts {
		for a := range b {
			apart := 0.0
			for _, r := range diagram {
				if r.Concepts.Has(a) != r.Concepts.Has(b) {
					apart += r.Size
				}
			}
			if apart > most {
				pair, most = assemblies.Set{a, b}, apart
			}
		}
	}
	study.Pairing = &simulate.Pairing{First: pair[0], Second: pair[1], Share: 0.2}
	return drawCohort(t, study), pair
}

// pairingScore counts what a comparison found of a planted pairing.
type pairingScore struct{ pairFound, overlaps, falseOverlaps, joiners, found, falseUnits float64 }

func (s *pairingScore) add(cohort *simulate.Cohort, pair assemblies.Set, changes compare.Changes) {
	before, after := slices.Concat(cohort.Members...), slices.Concat(cohort.MembersAfter...)
	for u := range before {
		s.joiners += float64(len(after[u]) - len(before[u]))
	}
	for _, c := range changes.Units {
		switch joined := after[c.Unit].Has(c.Concept) && !before[c.Unit].Has(c.Concept); {
		case c.Kind == compare.Unchanged:
		case joined && c.Z > 0:
			s.found++
		default:
			s.falseUnits++
		}
	}
	for _, o := range changes.Overlaps {
		if !o.Changed {
			continue
		}
		set := assemblies.Set{slices.Index(cohort.Names, o.Concept1), slices.Index(cohort.Names, o.Concept2)}
		s.overlaps++
		if o.Change != string(compare.Grew) || holding(cohort.DiagramAfter, set) == holding(cohort.Diagram, set) {
			s.falseOverlaps++
		} else if slices.Equal(set, pair) {
			s.pairFound++
		}
	}
}

func TestCompareFindsAPairing(t *testing.T) {
	var score pairingScore
	const seeds = 8
	for seed := *shift; seed < *shift+seeds; seed++ {
		cohort, pair := pairedCohort(t, seed)
		score.add(cohort, pair, compareCohort(t, cohort, byPhase))
	}
	if score.pairFound < seeds-1 || score.falseOverlaps > 0.15*score.overlaps || score.found < 0.3*score.joiners || score.falseUnits > 0.1*score.found {
		t.Errorf("%+v", score)
	}
}

var unchangedSplits = []struct {
	name   string
	divide split
}{
	{"halves", atRandom(0.5)},
	{"unequal", atRandom(0.25)},
	{"scaled", drifting(loseSpikes)},
	{"shifted", drifting(gainSpikes)},
}

// unchangedStudy has the trials of both phases of a pairing study, and no pairing.
func unchangedStudy(seed uint64) simulate.Study {
	study := pairingStudy(seed)
	study.Trials *= 2
	return study
}

// reportedChanges counts the changes reported, and the responses called in one condition only.
func reportedChanges(changes compare.Changes) (reported, calledOnce int) {
	for _, u := range changes.Units {
		if u.Kind != compare.Unchanged {
			reported++
		}
		if u.CalledBefore != u.CalledAfter {
			calledOnce++
		}
	}
	for _, o := range changes.Overlaps {
		if o.Changed {
			reported++
		}
	}
	return reported, calledOnce
}

func TestCompareFindsNothingWhereNothingChanged(t *testing.T) {
	for _, c := range unchangedSplits {
		t.Run(c.name, func(t *testing.T) {
			onMostSeeds(t, 8, 2, func(t testing.TB, seed uint64) {
				reported, calledOnce := reportedChanges(compareCohort(t, drawCohort(t, unchangedStudy(seed)), c.divide))
				if reported > 0 || calledOnce < 50 {
					t.Errorf("%d changes reported, with %d responses called in one condition only", reported, calledOnce)
				}
			})
		})
	}
}

// BenchmarkCompare reports the figures of docs/compare.md.
func BenchmarkCompare(b *testing.B) {
	const seeds = 20
	b.Run("pairing", func(b *testing.B) {
		var s pairingScore
		for seed := range uint64(seeds) {
			cohort, pair := pairedCohort(b, seed)
			s.add(cohort, pair, compareCohort(b, cohort, byPhase))
		}
		b.ReportMetric(s.pairFound/seeds, "pair-found")
		b.ReportMetric(s.falseOverlaps/s.overlaps, "overlap-FDR")
		b.ReportMetric(s.joiners/seeds, "joiners")
		b.ReportMetric(s.found/s.joiners, "joiners-found")
		b.ReportMetric(s.falseUnits/(s.found+s.falseUnits), "unit-FDR")
	})
	for _, c := range unchangedSplits {
		b.Run(c.name, func(b *testing.B) {
			var studies, naive float64
			for seed := range uint64(seeds) {
				reported, calledOnce := reportedChanges(compareCohort(b, drawCohort(b, unchangedStudy(seed)), c.divide))
				studies, naive = studies+float64(min(reported, 1)), naive+float64(calledOnce)
			}
			b.ReportMetric(studies, "studies-with-a-finding")
			b.ReportMetric(naive/seeds, "called-once")
		})
	}
}
