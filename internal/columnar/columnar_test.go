package columnar_test

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"neurovenn/internal/columnar"
	"neurovenn/internal/label"
	"neurovenn/schemas"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

func Example() {
	record := columnar.Encode(schemas.RegionConcepts, []schemas.RegionConcept{
		{Pool: "all", Region: 0, Concept: "otter"},
		{Pool: "all", Region: 0, Concept: "river"},
	})
	fmt.Println(record.ColumnName(2), record.Column(2).ValueStr(0), record.Column(2).ValueStr(1))
	// Output: concept otter river
}

func check(t rapid.TB, err error) {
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

func TestRowsSurviveParquet(t *testing.T) {
	region := rapid.Custom(func(t *rapid.T) schemas.Region {
		return schemas.Region{
			Pool: rapid.SampledFrom([]string{"", "all", "顔"}).Draw(t, "pool"), Label: rapid.String().Draw(t, "label"),
			Size: rapid.Float64().Draw(t, "size"), Low: rapid.SampledFrom([]float64{math.NaN(), 0, 2.5}).Draw(t, "low"),
			Shared: rapid.Bool().Draw(t, "shared"), Subjects: rapid.IntRange(-1, math.MaxInt32).Draw(t, "subjects"),
		}
	})
	rapid.Check(t, func(r *rapid.T) {
		dir, rows := t.TempDir(), rapid.SliceOf(region).Draw(r, "rows")
		check(r, columnar.Write(columnar.Dir{Path: dir}, schemas.Regions, rows))
		got, err := columnar.Read(t.Context(), columnar.Dir{Path: dir}, schemas.Regions)
		if err != nil || fmt.Sprint(got) != fmt.Sprint(rows) {
			r.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestRowsSurviveManyBatches(t *testing.T) {
	dir, rows := t.TempDir(), make([]schemas.RegionConcept, 300_000)
	for i := range rows {
		rows[i] = schemas.RegionConcept{Pool: "all", Region: i, Concept: fmt.Sprintf("a concept with a long name, number %d", i/2)}
	}
	check(t, columnar.Write(columnar.Dir{Path: dir}, schemas.RegionConcepts, rows))
	got, err := columnar.Read(t.Context(), columnar.Dir{Path: dir}, schemas.RegionConcepts)
	if err != nil || len(got) != len(rows) {
		t.Fatalf("got %d rows, %v", len(got), err)
	}
	for i := range rows {
		if got[i] != rows[i] {
			t.Fatalf("row %d is %v", i, got[i])
		}
	}
}

func TestFormulasStayTextInCSV(t *testing.T) {
	dir := t.TempDir()
	var rows []schemas.RegionConcept
	for _, concept := range []string{"=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "-1", "a=b", `say "a,b"`} {
		rows = append(rows, schemas.RegionConcept{Pool: "p", Region: -3, Concept: concept})
	}
	check(t, columnar.Write(columnar.Dir{Path: dir}, schemas.RegionConcepts, rows))
	got := strings.ReplaceAll(asCSV(t, filepath.Join(dir, schemas.RegionConcepts.File())), "\np,-3,", " ")
	if want := "pool,region,concept '=1+1 '+A1 '-2+3 '@SUM(A1) '\tx -1 a=b \"say \"\"a,b\"\"\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnreadableTablesAreErrors(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, schemas.Pools.File())
	later := columnar.Dir{Path: dir, Meta: columnar.Metadata{schemas.FormatKey: "99"}}
	check(t, columnar.Write(later, schemas.Pools, make([]schemas.Pool, 3)))
	if _, err := columnar.Read(t.Context(), later, schemas.Pools); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format gave %v", err)
	}
	check(t, os.Truncate(path, 200))
	if _, err := columnar.Read(t.Context(), columnar.Dir{Path: dir}, schemas.Pools); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("a cut file gave %v", err)
	}
}

func TestTextThatIsNotUTF8IsRepaired(t *testing.T) {
	out, rows := &columnar.Memory{}, []schemas.RegionConcept{{Concept: "a\xff"}, {Concept: "b"}, {Concept: "a\xff"}}
	rows = append(rows, schemas.RegionConcept{Concept: label.Valid("a\xff")}, schemas.RegionConcept{Concept: "c"})
	check(t, columnar.Write(out, schemas.RegionConcepts, rows))
	got, err := columnar.Read(t.Context(), out, schemas.RegionConcepts)
	check(t, err)
	for i, row := range rows {
		if got[i].Concept != label.Valid(row.Concept) {
			t.Errorf("row %d is %q", i, got[i].Concept)
		}
	}
}
