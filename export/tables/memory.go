package tables

import (
	"errors"

	"neurovenn/assemblies/memory"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// Memories collects the tables of `pipeline memory`, pool by pool.
type Memories struct {
	Recall   []schemas.Recollection
	Pairs    []schemas.RecallPair
	Capacity []schemas.Load
}

// Add adds what one pool's network recalls.
func (m *Memories) Add(pool string, concepts []string, report memory.Report) {
	for c, o := range report.Concepts {
		row := schemas.Recollection{
			Pool: pool, Concept: concepts[c], Units: o.Units, Neurons: o.Neurons, Network: report.Neurons, Padded: report.Padded,
			Success: o.Success, Correlation: o.Correlation, Recalled: o.Recalled,
		}
		if o.Tested() {
			row.Nearest = concepts[o.Nearest]
		}
		m.Recall = append(m.Recall, row)
		for _, l := range o.Links {
			m.Pairs = append(m.Pairs, schemas.RecallPair{
				Pool: pool, Cued: concepts[c], Other: concepts[l.Concept],
				Overlap: l.Overlap, Drive: l.Drive, CallsUp: l.CallsUp, Merged: l.Merged,
			})
		}
	}
}

// Write writes the three tables.
func (m *Memories) Write(out columnar.Folder) error {
	return errors.Join(
		columnar.Write(out, schemas.Recall, m.Recall),
		columnar.Write(out, schemas.RecallPairs, m.Pairs),
		columnar.Write(out, schemas.Capacity, m.Capacity))
}
