package tables

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"neurovenn/features/compare"
	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// RecordingCounts is the counts of one recording.
type RecordingCounts struct {
	Recording string
	Units     map[int][]compare.TrialCount
}

// Numbering gives the number of a recording's concept, if it has one.
type Numbering func(recording, concept string) (int, bool)

// CountsByRecording yields the counts in a folder, in order of the recordings' names.
// It keeps the concepts that number knows, under the numbers that it gives.
func CountsByRecording(ctx context.Context, in columnar.Folder, number Numbering) iter.Seq2[RecordingCounts, error] {
	return func(yield func(RecordingCounts, error) bool) {
		var current RecordingCounts
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		wanted, bare := true, ""
		columns := schemas.Counts.Only("recording", "unit", "concept", "count", "baseline_count")
		err := columnar.Each(ctx, in, columns, func(row *schemas.Count) {
			if current.Units == nil || row.Recording != current.Recording {
				if wanted = wanted && (current.Units == nil || yield(current, nil)); !wanted {
					stop()
				}
				current = RecordingCounts{row.Recording, map[int][]compare.TrialCount{}}
			}
			if row.BaselineCount < 0 && wanted {
				bare, wanted = row.Recording, false
				stop()
			}
			if concept, ok := number(row.Recording, row.Concept); ok {
				count := compare.TrialCount{Concept: concept, Count: row.Count, Baseline: row.BaselineCount}
				current.Units[row.Unit] = append(current.Units[row.Unit], count)
			}
		})
		if bare != "" {
			yield(current, fmt.Errorf("the count table of %s has no baseline_count, which a comparison needs", bare))
		} else if wanted && (err != nil || current.Units != nil) {
			yield(current, err)
		}
	}
}

// ChangeTables collects the tables of a comparison, pool by pool.
type ChangeTables struct {
	Families []schemas.FamilyChange
	Overlaps []schemas.OverlapChange
	Units    []schemas.UnitChange

	Groups      []schemas.GroupChange
	Differences []schemas.GroupDifference
}

// Add adds a pool's changes. keys names its units in the order that they were
// compared, and the counts were taken over a window of so many seconds.
func (t *ChangeTables) Add(name string, concepts []string, keys []pool.Key, seconds float64, changes compare.Changes) {
	for _, c := range changes.Groups {
		for _, g := range c.Groups {
			t.Groups = append(t.Groups, schemas.GroupChange{
				Pool: name, Area: c.Area, Group: g.Name, Pairs: g.Pairs, Subjects: g.Subjects, Before: g.Before, After: g.After,
				Change: g.Value, Low: g.Low, High: g.High, PValue: g.PValue, Replicates: string(c.Level),
			})
		}
		t.Differences = append(t.Differences, differenceRows(name, c.Area, c.Level, c.Differences)...)
	}
	for _, c := range changes.Families {
		t.Families = append(t.Families, schemas.FamilyChange{
			Pool: name, Family: c.Family, Label: strings.Join(c.Concepts.Names(concepts), " + "), Concept: concepts[c.Concept],
			Units: c.Neurons, ShareBefore: c.ShareBefore, ShareAfter: c.ShareAfter,
			Z: c.Z, PValue: c.PValue, QValue: c.QValue, Changed: c.Kind != compare.Unchanged, Change: string(c.Kind),
		})
	}
	for _, c := range changes.Overlaps {
		t.Overlaps = append(t.Overlaps, schemas.OverlapChange{
			Pool: name, Concept1: concepts[c.A], Concept2: concepts[c.B], Units: c.Units,
			SizeBefore: c.SizeBefore, SizeAfter: c.SizeAfter, OverlapBefore: c.OverlapBefore, OverlapAfter: c.OverlapAfter,
			Z: c.Z, PValue: c.PValue, QValue: c.QValue, Changed: c.Kind != compare.Unchanged, Change: string(c.Kind),
		})
	}
	for _, c := range changes.Units {
		t.Units = append(t.Units, schemas.UnitChange{
			Recording: keys[c.Unit].Recording, Unit: keys[c.Unit].Unit, Pool: name, Concept: concepts[c.Concept],
			RateBefore: c.Before / seconds, RateAfter: c.After / seconds, CalledBefore: c.CalledBefore, CalledAfter: c.CalledAfter,
			Z: c.Z, PValue: c.PValue, QValue: c.QValue, Changed: c.Kind != compare.Unchanged, Change: string(c.Kind),
		})
	}
}

// Write writes the tables.
func (t *ChangeTables) Write(out columnar.Folder) error {
	return errors.Join(
		columnar.Write(out, schemas.GroupChanges, t.Groups),
		columnar.Write(out, schemas.ChangeDifferences, t.Differences),
		columnar.Write(out, schemas.FamilyChanges, t.Families),
		columnar.Write(out, schemas.OverlapChanges, t.Overlaps),
		columnar.Write(out, schemas.UnitChanges, t.Units))
}
