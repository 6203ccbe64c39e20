//go:build cgo

package features_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/assemblies"
	"neurovenn/features/compare"
	"neurovenn/features/findings"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/schemas"
	"neurovenn/simulate"
)

// familyStudy has 1,200 neurons, of which a quarter each respond to some of one family.
func familyStudy(seed uint64) simulate.Study {
	return simulate.Study{
		Recordings: 12, Units: 100, Concepts: 40, Families: 5, Breadth: 0.4, Trials: 8,
		Responsive: 0.25, Shown: 1, Rate: 1, Evoked: 2.7, Seed: seed,
	}
}

// scoreFamilies gives the Jaccard index of each planted family with the nearest found, and counts those found that are less than
// half like any. Over the exact matches, it sums their sizes over the truth, the intervals that hold it, and the mean errors of a share.
func scoreFamilies(truth []assemblies.Family, found []population.Family) figures {
	s := figures{"unknown": 0}
	for _, want := range truth {
		best := 0.0
		for _, f := range found {
			best = max(best, assemblies.Jaccard(want.Concepts, f.Concepts))
			if slices.Equal(want.Concepts, f.Concepts) && want.Size > 0 {
				s["exact"], s["size"], s["held"] = s["exact"]+1, s["size"]+f.Size/want.Size, s["held"]+oneIf(f.Low <= want.Size && want.Size <= f.High)
				s["share-error"] += floats.Distance(f.Shares, want.Shares, 1) / float64(len(f.Shares))
			}
		}
		s["jaccard"] += best / float64(len(truth))
	}
	for _, f := range found {
		if !slices.ContainsFunc(truth, func(want assemblies.Family) bool { return assemblies.Jaccard(want.Concepts, f.Concepts) >= 0.5 }) {
			s["unknown"]++
		}
	}
	return s
}

func TestPlantedFamiliesAreFound(t *testing.T) {
	const seeds = 8
	for name, change := range map[string]func(*simulate.Study){
		"apart": func(*simulate.Study) {},
		"crossed": func(s *simulate.Study) {
			s.Recordings, s.Concepts, s.Families, s.Crossed, s.Breadth = 24, 36, 12, true, 0.6
		},
		"three concepts": func(s *simulate.Study) { s.Concepts, s.Families, s.Breadth = 12, 4, 0.6 },
		"shown in part":  func(s *simulate.Study) { s.Recordings, s.Shown, s.Breadth = 24, 0.6, 0.55 },
		"one to a file":  func(s *simulate.Study) { s.Recordings, s.Units, s.Responsive = 250, 1, 0.8 },
		"one alone": func(s *simulate.Study) {
			s.Families, s.Responsive = 0, 0.1
			s.GivenFamilies = []assemblies.Family{{Concepts: assemblies.Set{3, 5, 8, 13, 21, 34}, Shares: slices.Repeat([]float64{0.4}, 6), Size: 1}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			mean := meanOverSeeds(t, seeds, func(seed uint64) figures {
				study := familyStudy(seed)
				change(&study)
				cohort := numbered(t, study)
				got := analyse(t, poolOfCohort(t, cohort), pool.Options{})
				s := scoreFamilies(cohort.Families, got.Families)
				s["shared"], s["fits"] = float64(len(got.Shared())), oneIf(got.Verdict == assemblies.Fits)
				for _, a := range got.Associations {
					within := slices.ContainsFunc(cohort.Families, func(f assemblies.Family) bool { return f.Concepts.Contains(a.Concepts[:]) })
					s["observed pairs"] += oneIf(within && a.Observed >= assemblies.MinObserved)
					s["pairs"], s["false pairs"] = s["pairs"]+oneIf(a.Associated && within), s["false pairs"]+oneIf(a.Associated && !within)
				}
				return s
			})
			if mean["jaccard"] < 0.95 || mean["unknown"] > 0.3 || mean["shared"] > 1 || mean["fits"] < 0.99 || mean["pairs"] < 0.4*mean["observed pairs"] || mean["false pairs"] > 0.05*mean["pairs"] {
				t.Error("the families or their pairs are not found")
			}
			// Members with a single response pass for the background, so sizes run low and shares high.
			if size := mean["size"] / mean["exact"]; size < 0.7 || size > 1.1 || !covers(mean["held"]*seeds, mean["exact"]*seeds) || mean["share-error"]/mean["exact"] > 0.2 {
				t.Error("their sizes or shares are off")
			}
		})
	}
}

// gradedStudy is one recording in which every neuron responds to everything, more or less, and all share noise.
func gradedStudy(seed uint64) simulate.Study {
	return simulate.Study{Recordings: 1, Units: 200, Concepts: 24, Families: 6, Breadth: 0.4, Trials: 15, Shown: 1, Rate: 3, Graded: 1, SharedNoise: 0.6, Seed: seed}
}

func TestGradedFamiliesAreFound(t *testing.T) {
	for name, change := range map[string]func(*simulate.Study){
		"six":     func(*simulate.Study) {},
		"two":     func(s *simulate.Study) { s.Concepts, s.Families = 12, 2 },
		"crossed": func(s *simulate.Study) { s.Concepts, s.Families, s.Crossed = 25, 10, true },
	} {
		t.Run(name, func(t *testing.T) {
			mean := meanOverSeeds(t, 10, func(seed uint64) figures {
				study := gradedStudy(seed)
				change(&study)
				cohort := numbered(t, study)
				got := analyse(t, poolOfCohort(t, cohort), pool.Options{})
				s := scoreFamilies(cohort.Families, got.Families)
				s["shared"] = float64(len(got.Shared()))
				return s
			})
			if mean["jaccard"] < 0.9 || mean["unknown"] > 0.5 || mean["shared"] > 0.5 {
				t.Error("the families are not found")
			}
		})
	}
}

// If two concepts' trials fall on one rise, all the units that follow it seem to respond to both.
func TestSharedNoiseIsNoStructure(t *testing.T) {
	mean := meanOverSeeds(t, 40, func(seed uint64) figures {
		study := gradedStudy(seed)
		study.Families, study.Units, study.Trials, study.Rate, study.SharedNoise, study.Graded = 0, 400, 10, 10, 1, 2
		p := poolOfCohort(t, numbered(t, study))
		got := analyse(t, p, pool.Options{})
		for u := range p.Units {
			p.Units[u].Shuffled = nil
		}
		return figures{
			"pairs": oneIf(got.associated() != nil), "families": oneIf(len(got.Families) > 0), "regions": oneIf(len(got.Shared()) > 0),
			"without the control": oneIf(analyse(t, p, pool.Options{}).invented() > 0),
		}
	})
	if max(mean["pairs"], mean["families"], mean["regions"]) > 0.13 { // 5%, and its sampling error
		t.Error("too many studies have a finding")
	}
	if mean["without the control"] < 0.25 {
		t.Error("the study is no trap")
	}
}

// Ten pools at 5% each would give a false pair to four studies in ten.
func TestFalseDiscoveriesAreCountedOverTheStudy(t *testing.T) {
	scores := func(evidence float64) (study []*findings.Analysis) {
		for range 10 {
			a := &findings.Analysis{Associations: make([]findings.Association, 36), Diagram: population.Diagram{Regions: []population.Region{{}}}}
			a.Power.Concepts, a.Associations[0].Observed, study = 9, 3, append(study, a)
		}
		study[0].Associations[0].Score = evidence
		findings.Decide(study, pool.Options{})
		return study
	}
	if got := scores(-math.Log(0.001))[0].Associations[0]; got.Associated || math.Abs(got.QValue-0.36) > 1e-9 {
		t.Errorf("p = 0.001 among 360 pairs: %+v", got)
	}
	if got := scores(-math.Log(0.0001))[0].Associations[0]; !got.Associated {
		t.Errorf("p = 0.0001 among 360 pairs: %+v", got)
	}
}

func TestARegionIsSharedOnlyBeyondItsFamily(t *testing.T) {
	mean := meanOverSeeds(t, 30, func(seed uint64) figures {
		region, loose := assemblies.Set{1, 4, 6}, someOf(0.25, 3, 8)
		plan := planting{concepts: 24, recordings: 12, units: 100, shift: 5, member: func(random *rand.Rand, seen assemblies.Set) assemblies.Set {
			if random.IntN(30) == 0 {
				return region
			}
			return loose(random, seen)
		}}
		units, members := plan.plant(seed)
		got := analysePool(t, plan.concepts, units, pool.Options{})
		shared := sharedOf(got.Diagram)
		f := figures{"found": oneIf(sizeIn(shared, region) > 0), "regions": float64(len(shared)), "three families": oneIf(len(got.looseFamilies()) == 3)}
		f["error"] = f["found"] * math.Abs(sizeIn(shared, region)-sizeIn(diagramOf(members), region))
		for u, a := range got.Assignments {
			if a.Family >= 0 {
				f["stated"], f["right"] = f["stated"]+a.FamilyProbability, f["right"]+oneIf(len(members[u]) > 0 && got.Families[a.Family].Concepts.Contains(members[u]))
			}
		}
		return f
	})
	if mean["found"] < 0.8 || mean["regions"]-mean["found"] > 0.35 || mean["error"] > 4 || mean["three families"] < 0.8 {
		t.Error("the region is not told from its family")
	}
	if mean["right"] < 270 || math.Abs(mean["stated"]/mean["right"]-1) > 0.06 {
		t.Error("units are not in their families as often as is stated")
	}
}

// A concept's size is the same in the intersections, the regions and the sparseness.
func TestSizesAreOnOneScale(t *testing.T) {
	onMostSeeds(t, 6, 1, func(t testing.TB, seed uint64) {
		for _, shown := range []int{0, 15} {
			plan := planting{concepts: 30, recordings: 20, units: 100, shown: shown, shift: 3.5, member: independently(alike)}
			units, _ := plan.plant(seed)
			got := analysePool(t, plan.concepts, units, pool.Options{})
			var all assemblies.Diagram
			for _, r := range got.Regions {
				all = append(all, assemblies.Region{Concepts: r.Concepts, Size: r.Size})
			}
			for c, row := range got.Rows[1 : 1+plan.concepts] {
				inRegions, byShare := holding(all, row.Concepts), got.Sparseness[c].Share*got.Rows[0].Size
				if math.Abs(inRegions/row.Size-1) > 0.3 || math.Abs(byShare/row.Size-1) > 0.02 {
					t.Errorf("%d shown: concept %d has %.1f neurons, %.1f in regions, and %.1f by its share", shown, c, row.Size, inRegions, byShare)
				}
			}
		}
	})
}

func TestAnOverlapNeedsNeurons(t *testing.T) {
	onMostSeeds(t, 10, 1, func(t testing.TB, seed uint64) {
		units, _ := planting{concepts: 9, recordings: 4, units: 40, shift: 9, member: exactly(1, assemblies.Set{0, 1})}.plant(seed)
		for _, a := range analysePool(t, 9, units, pool.Options{}).Associations {
			if !math.IsNaN(a.Overlap) || a.Associated {
				t.Errorf("from one neuron: %+v", a)
			}
		}
	})
}

func TestNoStructureSaysWhetherAnyCouldHaveShown(t *testing.T) {
	onMostSeeds(t, 6, 1, func(t testing.TB, seed uint64) {
		for _, c := range []struct {
			change  func(*simulate.Study)
			verdict assemblies.Verdict
			advice  string
		}{
			{func(*simulate.Study) {}, findings.NoStructure, "would have shown"},
			{func(s *simulate.Study) { s.Recordings, s.Units = 1, 30 }, findings.Underpowered, "Record more neurons"},
			{func(s *simulate.Study) { s.Concepts, s.Trials, s.Responsive = 2, 5, 0 }, findings.Underpowered, "Show each concept more often"},
		} {
			study := familyStudy(seed)
			study.Families, study.Concepts, study.Recordings = 0, 30, 6
			c.change(&study)
			if got := analyse(t, poolOfCohort(t, numbered(t, study)), pool.Options{}); got.Verdict != c.verdict || !strings.Contains(got.Reason, c.advice) {
				t.Errorf("got %s: %s\nwant %s: %s", got.Verdict, got.Reason, c.verdict, c.advice)
			}
		}
	})
}

// Half of a family's neurons take up a concept that they had ignored.
func TestCompareFindsAConceptJoiningAFamily(t *testing.T) {
	onMostSeeds(t, 10, 3, func(t testing.TB, seed uint64) {
		const concepts, joins, trials = 16, 15, 10
		random, seen := rand.New(rand.NewPCG(seed, 2)), assemblies.Set{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
		condition := func(member assemblies.Set) compare.Condition {
			c := compare.Condition{Unit: scoredUnit(random, seen, member, 6)}
			for i := range concepts * trials {
				rate := distuv.Poisson{Lambda: 2, Src: random}
				trial := compare.TrialCount{Concept: i % concepts, Baseline: int(rate.Rand())}
				if member.Has(trial.Concept) {
					rate.Lambda = 8
				}
				trial.Count = int(rate.Rand())
				c.Count(trial)
			}
			return c
		}
		names := make([]string, concepts)
		names[joins] = "joins"
		comparison := compare.New(names, nil)
		for r := range 10 {
			var units []compare.Unit
			for range 60 {
				before := someOf(0.3, 3, 5)(random, seen)
				after := before
				if len(before) > 0 && before[0] < 5 && random.IntN(2) == 0 {
					after = before.Flip(joins)
				}
				unit := compare.Unit{Before: condition(before), After: condition(after)}
				unit.Before.Recording, unit.After.Recording = r, r
				units = append(units, unit)
			}
			comparison.Add(units)
		}
		changes, err := comparison.Changes(t.Context(), pool.Options{})
		if err != nil {
			t.Fatal(err)
		}
		changed := slices.DeleteFunc(changes.Families, func(c schemas.FamilyChange) bool { return !c.Changed })
		if len(changed) != 1 || changed[0].Concept != "joins" || changed[0].Change != "grew" || changed[0].ShareBefore > 0.05 || math.Abs(changed[0].ShareAfter-0.5) > 0.15 {
			t.Errorf("changed: %+v", changed)
		}
		for _, o := range changes.Overlaps {
			if o.Change == "grew" && o.OverlapAfter < o.OverlapBefore || o.Change == "shrank" && o.OverlapAfter > o.OverlapBefore {
				t.Errorf("%+v", o)
			}
		}
	})
}
