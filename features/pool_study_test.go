//go:build cgo

package features_test

import (
	"fmt"
	"slices"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/compare"
	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/recording"
	"neurovenn/simulate"
)

// humanStudy has 5,000 units, a fifth of them in 40 regions, and 8 trials of 40 concepts.
func humanStudy(seed uint64) simulate.Study {
	return simulate.Study{
		Recordings: 40, Units: 125, Concepts: 40, Regions: 40, Trials: 8,
		Responsive: 0.2, Shown: 1, Rate: 1, Evoked: 2.7, Seed: seed,
	}
}

func drawCohort(t testing.TB, study simulate.Study) *simulate.Cohort {
	t.Helper()
	cohort, err := study.Draw()
	if err != nil {
		t.Fatal(err)
	}
	return cohort
}

// conditionOf tests the units of recording r on the trials that keep accepts.
func conditionOf(t testing.TB, r int, made *simulate.Recorded, keep func(trial int) bool) []compare.Condition {
	t.Helper()
	rec := *made.Recording
	rec.Trials = nil
	for i, trial := range made.Recording.Trials {
		if keep(i) {
			rec.Trials = append(rec.Trials, trial)
		}
	}
	design, err := response.NewDesign(&rec, response.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	analyzer := design.NewAnalyzer()
	units := make([]compare.Condition, len(made.Trains))
	for u, train := range made.Trains {
		units[u] = asCondition(&rec, made.Concepts, analyzer.Analyze(u, train))
		units[u].Recording = r
	}
	return units
}

func asCondition(rec *recording.Recording, concepts assemblies.Set, result *response.UnitResult) (c compare.Condition) {
	byConcept := func(a, b response.Response) int { return concepts[a.Concept] - concepts[b.Concept] }
	for _, r := range slices.SortedFunc(slices.Values(result.Responses), byConcept) {
		c.Seen, c.Z = append(c.Seen, concepts[r.Concept]), append(c.Z, r.Z)
		if r.Responsive {
			c.Called = append(c.Called, concepts[r.Concept])
		}
	}
	for i, trial := range result.Trials {
		c.Count(compare.TrialCount{
			Concept: concepts[rec.Trials[trial].Concept], Count: int(result.Counts[i]), Baseline: int(result.BaselineCounts[i]),
		})
	}
	return c
}

// poolOfCohort tests every unit of a study, and pools them as a run would.
func poolOfCohort(t testing.TB, cohort *simulate.Cohort) *pool.Pool {
	t.Helper()
	var b pool.Builder
	var shuffled [][]float32
	for r := range cohort.Members {
		made := cohort.Record(r)
		rec := made.Recording
		design, err := response.NewDesign(rec, response.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		b.AddRecording("all", pool.Recording{Name: made.Name, Subject: rec.Subject, SmallestP: design.SmallestP()})
		for _, trial := range rec.Trials {
			b.AddTrial(made.Name, rec.Concepts[trial.Concept].Name)
		}
		labels := make([][]int32, len(rec.Trials))
		for i, trial := range rec.Trials {
			labels[i] = []int32{int32(made.Concepts[trial.Concept])}
		}
		analyzer, shuffler := design.NewAnalyzer(), response.NewShuffler(labels, len(cohort.Names), pool.DefaultShuffles, 0)
		for u, train := range made.Trains {
			result := analyzer.Analyze(u, train)
			shuffled = append(shuffled, shuffler.Scores(result.Trials, result.Counts, slices.Sorted(slices.Values(made.Concepts))))
			b.AddUnit(made.Name, pool.Unit{Index: u, Electrode: rec.Units[u].Electrode})
			for _, test := range result.Responses {
				b.AddResponse(pool.Key{Recording: made.Name, Unit: u}, rec.Concepts[test.Concept].Name, test.Z, test.Rate, test.BaselineRate, test.Responsive)
			}
		}
	}
	pools, err := b.Pools()
	if err != nil {
		t.Fatal(err)
	}
	p := pools[0].Over(cohort.Names)
	for u := range p.Units {
		p.Units[u].Shuffled = shuffled[u]
	}
	return p
}

// numbered draws a study whose concepts' names are in the order of their numbers.
func numbered(t testing.TB, study simulate.Study) *simulate.Cohort {
	t.Helper()
	for c := range study.Concepts {
		study.Names = append(study.Names, fmt.Sprintf("c%04d", c))
	}
	return drawCohort(t, study)
}

func withoutWires(p *pool.Pool) *pool.Pool {
	p = p.Over(p.Concepts)
	for u := range p.Units {
		p.Units[u].Electrode = ""
	}
	return p
}

func withoutSubjects(p *pool.Pool) *pool.Pool {
	p = p.Over(p.Concepts)
	p.Recordings = slices.Clone(p.Recordings)
	for r := range p.Recordings {
		p.Recordings[r].Subject = ""
	}
	for u := range p.Units {
		p.Units[u].Subject = 0
	}
	return p
}
