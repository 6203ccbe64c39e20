package analysis

import (
	"cmp"
	"context"
	"errors"
	"math"

	"neurovenn/export/tables"
	"neurovenn/features/decode"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/option"
	"neurovenn/schemas"
)

// intersect writes the intersections, associations, sparseness and similarities of each pool, and the areas and groups.
func (s *Study) intersect(ctx context.Context, out columnar.Folder) error {
	if err := s.fit(ctx, out); err != nil {
		return err
	}
	err := cmp.Or(s.writeGroups(ctx, out), columnar.Write(out, schemas.Areas, s.areas()), s.writeSimilarities(out), s.decide(ctx, out))
	if err != nil {
		return err
	}
	return tables.WriteOverlaps(out, s.Options.MaxOrder(), s.findings())
}

// writeGroups writes the groups of the study's pairs.
func (s *Study) writeGroups(ctx context.Context, out columnar.Folder) error {
	var overlaps []schemas.GroupOverlap
	var differences []schemas.GroupDifference
	if s.Pairs != nil {
		for _, p := range s.analysed() {
			own, between, err := s.Pairs.Compare(ctx, groups.NewEvidence(p.model))
			if err != nil {
				return err
			}
			overlaps, differences = append(overlaps, own...), append(differences, between...)
		}
		if len(overlaps) == 0 {
			return option.Errorf("%s names no two concepts that one unit saw; name concepts as the trials table does, such as %q, "+
				"and subjects as the recordings table does", option.Name("Pairs"), s.pools[0].Concepts[0])
		}
	}
	return errors.Join(columnar.Write(out, schemas.OverlapByGroup, overlaps), columnar.Write(out, schemas.GroupDifferences, differences))
}

func (s *Study) areas() []schemas.Area {
	rate, relativeError := s.Testing.Census(s.rows).FalseCallRate()
	chance := groups.Chance{CallError: relativeError, Hit: rate, HitError: relativeError}
	usual := s.Testing.Usual()
	if !usual { // the shuffles then say nothing of the default test, whose false calls run a little below its level
		chance.Hit, chance.HitError = 0.0008, 0.25
	}
	var all []groups.Selectivity
	places := map[int]int{} // in all, by a neuron's number
	for i, numbers := range s.neuronNumbers() {
		p, weights := s.pools[i], map[int]float64{}
		numberOf := make([]int, len(p.neurons.All))
		for u, n := range p.neurons.Of {
			numberOf[n] = numbers[u]
		}
		for n, origin := range groups.Origins(p.Pool, p.neurons) {
			if _, known := places[numberOf[n]]; !known {
				places[numberOf[n]], all = len(all), append(all, groups.Selectivity{Origin: origin})
			}
			// Other pools hold the same pieces of a neuron again, so their weights do not add.
			neuron := &all[places[numberOf[n]]]
			weights[numberOf[n]] += p.neurons.Weight[n]
			neuron.Area, neuron.Weight = cmp.Or(neuron.Area, origin.Area), max(neuron.Weight, weights[numberOf[n]])
		}
		for u, unit := range p.Units {
			neuron := &all[places[numbers[u]]]
			neuron.Units++
			neuron.Cells += min(1, len(unit.Called))
			neuron.Chance += response.ChanceOfACall(rate, len(unit.Seen))
			neuron.Tests += len(unit.Z)
			neuron.Latencies = append(neuron.Latencies, s.latencies[p.Key(u)]...)
			highest := math.Sqrt2 * math.Erfcinv(2*p.Recordings[unit.Recording].SmallestP)
			for j, z := range unit.Z {
				if z > pool.CallZ && (!usual || unit.Called.Has(unit.Seen[j])) {
					if z > highest-0.5 { // with few trials, the test can say no more of any response
						z = math.Inf(1)
					}
					neuron.Hits = append(neuron.Hits, z)
				}
			}
		}
	}
	return groups.Areas(all, chance)
}

// writeSimilarities writes those of each pool, over all its neurons and in each area, each by its first unit.
func (s *Study) writeSimilarities(out columnar.Folder) error {
	rows := columnar.Stream(out, schemas.Similarities, nil)
	for _, p := range s.pools {
		if p.neurons.Pairs() > pool.MaxPairs {
			continue
		}
		for _, sample := range groups.Samples(p.firstUnits(), p.origin) {
			for row := range decode.Similarities(p.Pool, sample.Area, sample.Neurons) {
				rows.Add(row)
			}
		}
	}
	return rows.Close()
}
