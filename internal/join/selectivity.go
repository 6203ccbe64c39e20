package join

import (
	"neurovenn/export"
	"neurovenn/features"
	"neurovenn/schemas"
)

// selectivity writes each unit's tuning to the direction of motion.
func (w *writer) selectivity() error {
	var rows []schemas.Tuning
	for _, r := range w.recordings {
		concepts := map[string]int{}
		for i, concept := range r.Entry.Concepts {
			concepts[concept.Name] = i
		}
		responses := map[int][]features.Response{}
		err := export.ScanRows(w.ctx, r.Entry.Join(schemas.Responses.File()), schemas.Responses, func(batch []schemas.Response) error {
			for _, row := range batch {
				responses[row.Unit] = append(responses[row.Unit], features.Response{Concept: concepts[row.Concept], Trials: row.Trials, Rate: row.Rate})
			}
			return nil
		})
		if err != nil {
			return err
		}
		units, err := export.ReadRows(w.ctx, r.Entry.Path, schemas.Units)
		if err != nil {
			return err
		}
		for _, u := range units {
			rows = append(rows, export.TuningRow(u.Recording, u.Unit, features.Tune(r.directions, responses[u.Unit])))
		}
	}
	return export.WriteTable(w.dir, schemas.Selectivity, w.meta, rows)
}
