package tables

import (
	"errors"

	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// ChangeTables collects the tables of a comparison, pool by pool.
type ChangeTables struct {
	Families []schemas.FamilyChange
	Overlaps []schemas.OverlapChange
	Units    []schemas.UnitChange

	Groups      []schemas.GroupChange
	Differences []schemas.GroupDifference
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
