package response

import "neurovenn/schemas"

// Tally counts the units of a recording, and their calls.
type Tally struct {
	Units, Concepts, Cells       int
	ShuffledCalls, ShuffledTests int
}

// NewCensus is [Options.Census] for tallies.
func NewCensus(tallies []Tally, criterion Criterion, alpha float64) Census {
	var rows []schemas.Recording
	for _, t := range tallies {
		rows = append(rows, schemas.Recording{
			Units: t.Units, Concepts: t.Concepts, ConceptCells: t.Cells, ShuffledCalls: t.ShuffledCalls, ShuffledTests: t.ShuffledTests,
		})
	}
	return Options{Criterion: criterion, Alpha: alpha}.Census(rows)
}

// Tuning is what [Tune] returns.
type Tuning = schemas.Tuning
