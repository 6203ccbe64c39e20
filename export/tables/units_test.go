package tables_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"neurovenn/export/tables"
	"neurovenn/internal/columnar"
	"neurovenn/recording"
	"neurovenn/schemas"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func asCSV(t *testing.T, path string) string {
	to := filepath.Join(t.TempDir(), "table.csv")
	check(t, columnar.Convert(t.Context(), columnar.Dir{}, path, to, columnar.CSV))
	text, err := os.ReadFile(to)
	check(t, err)
	return string(text)
}

func TestUnitsKeepEveryFilesOwnColumns(t *testing.T) {
	dir := t.TempDir()
	parts := []columnar.Folder{columnar.Dir{Path: t.TempDir()}, &columnar.Memory{}}
	check(t, tables.WriteUnits(parts[0], make([]schemas.Unit, 2), []recording.Column{
		{Name: "rate", Numbers: []float64{1.5, math.NaN()}}, {Name: "quality", Numbers: []float64{2, 3}},
	}))
	check(t, tables.WriteUnits(parts[1], make([]schemas.Unit, 1), []recording.Column{
		{Name: "quality", Texts: []string{"good"}}, {Name: "=single", Flags: []bool{true}},
	}))
	joined := filepath.Join(dir, schemas.Units.File())
	var all []tables.Units
	for _, part := range parts {
		units, err := tables.ReadUnits(t.Context(), part)
		check(t, err)
		for i := range units.Rows {
			units.Rows[i].Repeated = true
		}
		all = append(all, units)
	}
	check(t, tables.JoinUnits(columnar.Dir{Path: dir}, all))
	lines := strings.Split(asCSV(t, joined), "\n")
	for i, want := range []string{"repeated,file_rate,quality,'=single", "TRUE,1.5,2,", "TRUE,,3,", "TRUE,,good,TRUE"} {
		if !strings.HasSuffix(lines[i], want) {
			t.Errorf("line %d is %q, want it to end in %q", i, lines[i], want)
		}
	}
}
