package tables

import (
	"encoding/json"
	"errors"

	"neurovenn/features/findings"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// Overlaps is what the intersect stage learns of one pool.
type Overlaps struct {
	Pool *pool.Pool
	*findings.Analysis
}

// WriteOverlaps writes the tables of the intersect stage.
func WriteOverlaps(out columnar.Folder, order int, pools []Overlaps) error {
	tested, orders := map[string][][]string{}, map[string]int{}
	for _, o := range pools {
		tested[o.Pool.Name], orders[o.Pool.Name] = [][]string{}, o.Intersections.Order
		for _, set := range o.Intersections.Tested {
			tested[o.Pool.Name] = append(tested[o.Pool.Name], set.Names(o.Pool.Concepts))
		}
	}
	text, testedErr := json.Marshal(tested)
	ordersText, err := json.Marshal(orders)
	if err = errors.Join(err, testedErr); err != nil {
		return err
	}
	intersections := columnar.Stream(out, schemas.Intersections.Numbered(order),
		columnar.Metadata{schemas.TestedKey: string(text), schemas.OrderKey: string(ordersText)})
	associations := columnar.Stream(out, schemas.Associations, nil)
	sparseness := columnar.Stream(out, schemas.Sparseness, nil)
	for _, o := range pools {
		pool, names := o.Pool.Name, o.Pool.Concepts
		for _, x := range o.Intersections.Rows {
			row := schemas.Intersection{
				Pool: pool, Observed: x.Observed, Tested: x.Tested,
				Size: x.Size, StdErr: x.StdErr, Low: x.Low, High: x.High, ModelFree: x.ModelFree,
			}
			copy(row.Concepts[:], x.Concepts.Names(names))
			intersections.Add(row)
		}
		for _, a := range o.Associations {
			associations.Add(schemas.Association{
				Pool: pool, Concept1: names[a.Concepts[0]], Concept2: names[a.Concepts[1]], Observed: a.Observed, Expected: a.Expected,
				Overlap: a.Overlap, Low: a.Low, High: a.High, Subjects: subjects(o.Pool, a.Subjects), PValue: a.PValue, QValue: a.QValue,
				Associated: a.Associated,
			})
		}
		for _, s := range o.Sparseness {
			sparseness.Add(schemas.Share{
				Pool: pool, Concept: names[s.Concept], Area: s.Area, Observed: s.Called, Tested: s.Tested,
				Share: s.Share, Low: s.Low, High: s.High,
			})
		}
	}
	return errors.Join(intersections.Close(), associations.Close(), sparseness.Close())
}

// WriteAreas writes the areas table.
func WriteAreas(out columnar.Folder, areas []groups.Area) error {
	rows := make([]schemas.Area, len(areas))
	for i, a := range areas {
		rows[i] = schemas.Area{
			Area: a.Area, Subjects: a.Subjects, Neurons: a.Neurons, ConceptCells: a.Cells, Replicates: string(a.Level),
			Selective: a.Selective.Value, SelectiveLow: a.Selective.Low, SelectiveHigh: a.Selective.High,
			Called: a.Called, Sparseness: a.Sparseness.Value, SparsenessLow: a.Sparseness.Low, SparsenessHigh: a.Sparseness.High,
			LatencyNeurons: a.Timed, Latency: a.Latency.Value, LatencyLow: a.Latency.Low, LatencyHigh: a.Latency.High,
		}
	}
	return columnar.Write(out, schemas.Areas, rows)
}

// Groups gathers the pools' groups of pairs.
type Groups struct {
	Overlaps    []schemas.GroupOverlap
	Differences []schemas.GroupDifference
}

// Add adds a pool's comparisons.
func (t *Groups) Add(pool string, comparisons []groups.Comparison) {
	for _, c := range comparisons {
		for _, g := range c.Groups {
			t.Overlaps = append(t.Overlaps, schemas.GroupOverlap{
				Pool: pool, Area: c.Area, Group: g.Name, Pairs: g.Pairs, Subjects: g.Subjects,
				Overlap: g.Overlap.Value, Low: g.Overlap.Low, High: g.Overlap.High, Replicates: string(c.Level),
			})
		}
		t.Differences = append(t.Differences, differenceRows(pool, c.Area, c.Level, c.Differences)...)
	}
}

func differenceRows(pool, area string, level groups.Level, all []groups.Difference) (rows []schemas.GroupDifference) {
	for _, d := range all {
		rows = append(rows, schemas.GroupDifference{
			Pool: pool, Area: area, Group1: d.First, Group2: d.Second,
			Difference: d.Value, Low: d.Low, High: d.High, PValue: d.PValue, Replicates: string(level),
		})
	}
	return rows
}

// Write writes both tables.
func (t *Groups) Write(out columnar.Folder) error {
	return errors.Join(
		columnar.Write(out, schemas.OverlapByGroup, t.Overlaps),
		columnar.Write(out, schemas.GroupDifferences, t.Differences))
}
