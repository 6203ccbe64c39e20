package plan

import (
	"context"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/findings"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/features/response"
	"neurovenn/simulate"
)

// study is one simulation, with as many of its units as were needed so far.
type study struct {
	cohort *simulate.Cohort
	units  []pool.Unit
}

// score returns the F1 of the families and shared regions found in the study's first units.
func (s *study) score(ctx context.Context, d Design, index, units int) (f1 float64, err error) {
	if s.cohort == nil {
		d.Study.Seed = d.Study.Seed*MaxSimulations + uint64(index)
		d.Study.Recordings = min((MaxUnits+d.Study.Units-1)/d.Study.Units, simulate.MaxRecordings)
		if s.cohort, err = d.Study.Draw(); err != nil {
			return 0, err
		}
	}
	for len(s.units) < units {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if err := s.record(len(s.units) / d.Study.Units); err != nil {
			return 0, err
		}
	}
	found, err := findings.OfPool(ctx, &pool.Pool{Concepts: s.cohort.Names, Units: s.units[:units]}, pool.Options{Order: d.Order, Jobs: 1})
	if err != nil {
		return 0, err
	}
	return agreement(s.cohort, found.Diagram), nil
}

// record simulates one more recording and tests its units.
func (s *study) record(r int) error {
	recorded := s.cohort.Record(r)
	design, err := response.NewDesign(recorded.Recording, response.DefaultOptions())
	if err != nil {
		return err
	}
	analyzer := design.NewAnalyzer()
	seen := slices.Sorted(slices.Values(recorded.Concepts)) // simulated units miss no trial
	for u, train := range recorded.Trains {
		unit := pool.Unit{Recording: r, Subject: r, Index: u, Electrode: recorded.Recording.Units[u].Electrode, Seen: seen}
		unit.Z = make([]float64, len(seen))
		for _, test := range analyzer.Analyze(u, train).Responses {
			at, _ := slices.BinarySearch(seen, recorded.Concepts[test.Concept])
			if unit.Z[at] = test.Z; test.Responsive {
				unit.Called = unit.Called.Union(assemblies.Set{seen[at]})
			}
		}
		s.units = append(s.units, unit)
	}
	return nil
}

// agreement is F1: twice what is right, over the true regions and families and the found ones.
// A region must be exactly right. A family counts by its Jaccard index with the closest that is not yet taken.
func agreement(truth *simulate.Cohort, found population.Diagram) float64 {
	var left []assemblies.Set
	all, right := len(truth.Diagram)+len(truth.Families), 0.0
	for _, r := range found.Regions {
		if !r.Shared {
			continue
		}
		if all++; slices.ContainsFunc(truth.Diagram, func(t assemblies.Region) bool { return slices.Equal(t.Concepts, r.Concepts) }) {
			right++
		} else {
			left = append(left, r.Concepts)
		}
	}
	for _, f := range found.Families {
		if !(assemblies.Family{Shares: f.Shares}).IsRegion() {
			all, left = all+1, append(left, f.Concepts)
		}
	}
	for _, f := range truth.Families {
		best, closest := 0.0, -1
		for i, set := range left {
			if j := assemblies.Jaccard(f.Concepts, set); j > best {
				best, closest = j, i
			}
		}
		if right += best; closest >= 0 {
			left = slices.Delete(left, closest, closest+1)
		}
	}
	return 2 * right / float64(max(all, 1))
}
