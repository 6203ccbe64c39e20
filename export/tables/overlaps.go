package tables

import (
	"encoding/json"
	"errors"

	"neurovenn/assemblies"
	"neurovenn/features/findings"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// WriteOverlaps writes the tables of the intersect stage.
func WriteOverlaps(out columnar.Folder, order int, pools []*findings.Analysis) error {
	tested, orders := map[string][][]string{}, map[string]int{}
	for _, o := range pools {
		tested[o.Pool.Name] = seq.Map(o.Intersections.Tested, func(set assemblies.Set) []string { return set.Names(o.Pool.Concepts) })
		orders[o.Pool.Name] = o.Intersections.Order
	}
	text, _ := json.Marshal(tested) // names and whole numbers cannot fail
	ordersText, _ := json.Marshal(orders)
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
