package lists_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/export/tables"
	"neurovenn/features/findings"
	"neurovenn/features/pool"
	"neurovenn/ingest/lists"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

const cleanTable = "concept_1,concept_2,size\n,,10\na,,4.5\nb,,3\na,b,2\n"

func readTyped(t *testing.T, text string, absent lists.Absent) ([]lists.Pool, error) {
	path := filepath.Join(t.TempDir(), "sizes.csv")
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return lists.ReadIntersections(t.Context(), path, absent)
}

// showRow shows what is read of a row.
func showRow(r assemblies.Intersection) string {
	return fmt.Sprintf("{%v %v %v %v %v %v}", r.Concepts, r.Size, r.StdErr, r.Observed, r.Tested, r.ModelFree)
}

func show(pools []lists.Pool) string {
	var text strings.Builder
	for _, t := range pools {
		var rows []string
		for _, row := range t.Rows {
			rows = append(rows, showRow(row))
		}
		fmt.Fprintln(&text, t.Pool, t.Names, t.Order, rows, t.Tested)
	}
	return strings.TrimSpace(text.String())
}

func TestTypedTablesReadLikeCleanOnes(t *testing.T) {
	const want = "all [a b] 2 [{[] 10 0 0 0 0} {[0] 4.5 0 0 0 0} {[1] 3 0 0 0 0} {[0 1] 2 0 0 0 0}] []"
	for name, text := range map[string]string{
		"clean":              cleanTable,
		"spreadsheet":        "\uFEFFOverlaps;;\r\n\r\nConcept 1;Concept 2;SIZE\r\n;;10\r\na;;4,5\r\n;;\r\n b ;;3\r\na;b;2\r\n",
		"any order":          "size,concept_2,concept_1,notes\n2,a,b,x\n3,b,,\n10,,,\n4.5,,a,\n",
		"repeated concept":   "concept_1,concept_2,size\n,,10\na,a,4.5\nb,b,3\na,b,2\nb,a,2\n",
		"unknown then known": cleanTable + "b,a,\n",
		"spare column":       "concept_1,concept_2,concept_3,size\n,,,10\na,,,4.5\nb,,,3\na,,b,2\n",
		"from R": "\"\",\"concept_1\",\"concept_2\",\"size\"\n\"1\",NA,NA,10\n" +
			"\"2\",\"a\",NA,4.5\n\"3\",\"b\",NA,3\n\"4\",\"a\",\"b\",2\n",
	} {
		if got, err := readTyped(t, text, ""); err != nil || show(got) != want {
			t.Errorf("%s: got %s, %v", name, show(got), err)
		}
	}
}

func TestAbsentRowsErrorsAndPools(t *testing.T) {
	const text = "pool,concept_1,concept_2,size,SE\ny,a,,4,0.5\ny,b,,,\nx,c,,1,\n"
	for absent, want := range map[lists.Absent]string{
		lists.AbsentZero:    "x [c] 2 [{[0] 1 0 0 0 0}] [[0]]\ny [a b] 2 [{[0] 4 0.5 0 0 0} {[1] NaN 0 0 0 0}] [[0 1]]",
		lists.AbsentUnknown: "x [c] 2 [{[0] 1 0 0 0 0}] []\ny [a b] 2 [{[0] 4 0.5 0 0 0} {[1] NaN 0 0 0 0}] []",
	} {
		if got, err := readTyped(t, text, absent); err != nil || show(got) != want {
			t.Errorf("%s: got %s, %v", absent, show(got), err)
		}
	}
}

func TestAbsentZeroReachesTheOrderOfTheWholeFile(t *testing.T) {
	const pairs = "pool,concept_1,concept_2,concept_3,size\nx,a,,,9\nx,b,,,7\nx,c,,,5\nx,a,b,,3\nx,a,c,,2\n"
	const triangle = pairs + "x,b,c,,2\n"
	if _, err := readTyped(t, triangle, lists.AbsentZero); err == nil || !strings.Contains(err.Error(), "no row with more than 2 concepts") {
		t.Errorf("triples that may be zero or unmeasured: got %v", err)
	}
	for text, order := range map[string]int{pairs: 2, triangle + "x,a,b,c,0\n": 3, triangle + "y,a,b,c,1\n": 3} {
		if got, err := readTyped(t, text, lists.AbsentZero); err != nil || got[0].Order != order {
			t.Errorf("%q: got %s, %v, want order %d", text, show(got), err, order)
		}
	}
}

func TestAmbiguousTablesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		cleanTable + "b,a,1\n":                        "lines 5 and 6 contradict each other: they give {a, b} the sizes 2 and 1",
		cleanTable + "c,,1\n":                         "such as {a, c}: say Absent zero",
		cleanTable + "A,,1\n":                         `"A" and "a" differ only in letter case`,
		cleanTable + "Total,,10\n":                    "leave the concepts of the total's row empty",
		cleanTable + "c,,many\n":                      "line 6",
		"concept_1,size,se\na,1,-1\n":                 "negative",
		"concept_1,size,observed,tested\na,1,5,4\n":   "cannot be 5 of 4",
		"concept_1,size\n":                            "no rows",
		"concept_1,size\n,4\n":                        "no row names a concept",
		"concept_1,concept_2,count\na,,1\n":           "size",
		"pool,concept_1,size\nx,a,1\n,b,1\n":          "line 3 names no pool",
		"concept_1,size,se,standard_error\na,1,1,2\n": "keep one",
	} {
		if _, err := readTyped(t, text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOurOwnTableSaysWhatWasTested(t *testing.T) {
	dir, names := t.TempDir(), []string{"a", "b", "c", "unseen", "z"}
	tested := []assemblies.Set{{0, 1, 2}, {2, 4}}
	var rows []assemblies.Intersection
	for _, set := range []assemblies.Set{nil, {0}, {1}, {2}, {4}, {2, 4}} {
		rows = append(rows, assemblies.Intersection{Concepts: set, Size: 3, StdErr: 1, Observed: 2, Tested: 9, ModelFree: 2.5})
	}
	check(t, tables.WriteOverlaps(columnar.Dir{Path: dir}, 3, []*findings.Analysis{
		{Pool: &pool.Pool{Name: "p", Concepts: names}, Intersections: findings.Intersections{Table: assemblies.Table{Rows: rows, Tested: tested}}},
	}))
	pools, err := lists.ReadIntersections(t.Context(), filepath.Join(dir, schemas.Intersections.File()), "")
	check(t, err)
	got := pools[0]
	if got.Order != 3 || fmt.Sprint(got.Tested) != "[[0 1 2] [2 3]]" || showRow(got.Rows[5]) != "{[2 3] 3 1 2 9 2.5}" {
		t.Errorf("got %+v", got)
	}
}

func FuzzReadIntersections(f *testing.F) {
	f.Add(cleanTable)
	f.Add("pool;concept1;concept2;size;se\nx;a;a;1,5;2\n")
	f.Fuzz(func(t *testing.T, text string) {
		pools, _ := readTyped(t, text, lists.AbsentUnknown)
		for _, table := range pools {
			for _, row := range table.Rows {
				if set := row.Concepts; !slices.IsSorted(set) || len(set) > table.Order || len(set) > 0 && set[len(set)-1] >= table.Concepts {
					t.Fatalf("row %v does not fit the table", row)
				}
			}
		}
	})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNamesInTypedTables(t *testing.T) {
	const header = "concept_1,concept_2,size\n"
	for rows, want := range map[string]string{
		",,10\nNA,,4\nb,,3\nNA,b,2\n":                        "[NA b]",
		"A,,4\nNA,,3\nA,NA,2\n":                              "[A NA]",
		"NA,NA,10\n\n\"NA\",NA,4\nb,NA,3\n\"b\", \"NA\",2\n": "[NA b]",
		",NA,10\na,NA,4\nb,NA,3\na,b,2\n":                    "[a b]",
		"45,,4\n90,,3\n45,90.0,2\n":                          "[45 90]",
		"big dog,,4\ncat,,3\nbig\u00a0dog,cat,2\n":           "[big dog cat]",
		"house,,4\nmouse,,3\nhouse,mouse,2\n":                "[house mouse]",
		"big dog,,4\ncat,,3\nbig_dog,cat,2\n":                `"big dog" and "big_dog" differ only in spelling`,
		"otter,,4\ntower,,3\notter,towre,2\n":                `"tower" and "towre" differ only in spelling`,
	} {
		pools, err := readTyped(t, header+rows, lists.AbsentZero)
		if got := fmt.Sprint(show(pools), err); !strings.Contains(got, want) || err == nil &&
			len(pools[0].Rows[len(pools[0].Rows)-1].Concepts) != 2 {
			t.Errorf("%q: got %s, want %s", rows, got, want)
		}
	}
}
