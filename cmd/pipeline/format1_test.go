package main

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats/scalar"

	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// These tests hold later versions to what each release wrote: testdata/formatN
// has its folders, its settings file, and its own CSV export of every table.
// They ask only that what was stored is kept and that the planted diagram is
// found, so new tables, new columns and better statistics leave them true.

var releasedFormats = []string{"format1", "format2"}

func oldLab(t *testing.T, format string) lab {
	t.Parallel()
	l := lab{t, t.TempDir()}
	archive, err := filepath.Abs("testdata/" + format + "/lab.tar.gz")
	l.check(err)
	l.shell("tar -xzf '" + archive + "'")
	return l
}

// What the files hold, and what the response test made of it.
var (
	measured = []string{"trials", "counts", "psth"}
	ingested = append([]string{"recordings", "units", "rasters", "responses"}, measured...)
)

// Every command has an entry, and every line runs with the old settings file.
var onOldFolders = map[string]func(l lab){
	"export": func(l lab) {
		for _, dir := range []string{"results", "after", "changes", "dynamics", "core", "wiring"} {
			l.keeps(dir, dir)
		}
		l.old("export results --format csv --out csv/results") // replaces the old export
	},
	"screen": func(l lab) {
		l.wantText(l.old("screen results --out morning --format svg"), "responsive neurons")
		l.shell("grep -q TRUE morning/best_concepts.csv && grep -q 'Time (s)' morning/*/contact-sheet.svg")
	},
	"run": func(l lab) {
		l.old("run study/nwb --trials phase=before")
		l.findsTheTruth("results")
		l.keeps("results", "results", measured...)
		l.old("run study/nwb --trials phase=before --out fresh")
		l.sameTables("results", l.tables("fresh"))
	},
	"ingest": func(l lab) {
		before := l.ingestSettings("after")
		l.old("ingest study/nwb --trials phase=after --out after")
		after := l.ingestSettings("after")
		for name, value := range before {
			if string(after[name]) != string(value) {
				l.Errorf("the settings file gave %s = %s, and now gives %s", name, value, after[name])
			}
		}
		l.keeps("after", "after", measured...)
	},
	"merge": func(l lab) {
		l.shell("rm -r study/nwb; cp -RL results flattened") // all must come from the cache
		l.old("merge flattened --finish --out merged")
		l.keeps("merged", "results", ingested...)
		l.findsTheTruth("merged")
	},
	"intersect": func(l lab) {
		l.old("intersect results")
		l.keeps("results", "results", ingested...)
		l.old("intersect results --pool subject")
		l.keeps("results", "results", append(measured, "responses", "rasters")...)
		l.old("intersect results")
		l.old("recover results")
		l.findsTheTruth("results")
	},
	"recover": func(l lab) {
		l.old("recover --intersections results/intersections.parquet --out core")
		l.findsTheTruth("core")
		l.old("recover results")
		l.keeps("results", "results", append(ingested, "intersections", "associations", "sparseness")...)
		l.findsTheTruth("results")
	},
	"report": func(l lab) {
		for _, dir := range []string{"results", "after", "core"} {
			l.old("report " + dir)
			l.keeps(dir, dir)
			l.shell("grep -q '</html>' " + dir + "/report.html")
		}
	},
	"compare": func(l lab) {
		l.wantText(l.old("compare results after --out changes"), "32 in both conditions")
	},
	"memory": func(l lab) {
		l.wantText(l.old("memory results"), "3 of 3 concepts")
		l.keeps("results", "results", append(ingested, "regions", "region_concepts", "assignments", "pools")...)
		l.wantText(l.old("memory wiring"), "3 of 3 concepts")
	},
	"decode": func(l lab) {
		l.old("decode results")
		l.keeps("results", "results")
		if d := rows(l, "results", schemas.Decoding); len(d) == 0 || d[0].Accuracy <= d[0].Chance {
			l.Errorf("the decoding is %v", d)
		}
	},
	"latents": func(l lab) {
		l.old("latents study/nwb --apply dynamics --trials phase=before --out applied")
		if got, want := len(rows(l, "applied", schemas.Latents)), len(rows(l, "dynamics", schemas.Latents)); got != want || got == 0 {
			l.Errorf("the old models give %d rows, and gave %d", got, want)
		}
		l.old("latents study/nwb --model plds --steps 5 --out dynamics")
	},
	"realize":        func(l lab) { l.old("realize graph.csv --out wiring") },
	"inspect":        func(l lab) { l.wantText(l.old("inspect study/nwb/rec00.nwb"), "pipeline run") },
	"plan":           func(l lab) { l.old("plan --regions results --units 40 --simulations 1") },
	"simulate score": func(l lab) { l.findsTheTruth("results") },
	"simulate study": func(l lab) {
		l.wantText(l.old("simulate study --regions results --recordings 1 --units 40 --out study"), "3 true regions")
	},
	"simulate gridcells":  func(l lab) { l.old("simulate gridcells --units 2 --trials 4 --out grid") },
	"simulate simplecell": func(l lab) { l.old("simulate simplecell --steps 2 --trials 1 --out cell") },
	"plan perturb":        func(l lab) { l.old("plan perturb --concepts 8 --regions 8 --flips 0 --repeats 1 --out flips") },
}

func TestEveryCommandOpensEarlierFormats(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		name := strings.TrimPrefix(cmd.CommandPath(), "pipeline ")
		if test := onOldFolders[name]; test != nil {
			for _, format := range releasedFormats {
				t.Run(format+"/"+name, func(t *testing.T) { test(oldLab(t, format)) })
			}
		} else if !cmd.Hidden && !cmd.HasSubCommands() {
			t.Errorf("%s has no entry in onOldFolders", name)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(new(app).rootCommand())
}

func (l lab) old(line string) string {
	l.Helper()
	return l.run(exitDone, line+" --config lab.toml")
}

func (l lab) findsTheTruth(dir string) {
	l.Helper()
	// The third region is four units of one recording without wires, which may be one neuron.
	if got := l.old("simulate score study " + dir); !regexp.MustCompile(`Found [23] of 3 true regions, and 0 that are not true`).MatchString(got) {
		l.Error(got)
	}
}

func (l lab) ingestSettings(dir string) map[string]json.RawMessage {
	var p struct {
		Settings struct{ Ingest map[string]json.RawMessage }
	}
	l.check(store.ReadJSON(l.path(dir+"/"+stage.ProvenanceFile), &p))
	return p.Settings.Ingest
}

// keeps checks that dir has every cell that the old folder had in the named tables, or in all.
func (l lab) keeps(dir, old string, tables ...string) {
	l.Helper()
	now := l.TempDir()
	l.old("export " + dir + " --format csv --verbatim --out " + now)
	files, err := filepath.Glob(l.path("csv/" + old + "/*.csv"))
	l.check(err)
	compared := 0
	for _, file := range files {
		table := strings.TrimSuffix(filepath.Base(file), ".csv")
		if len(tables) > 0 && !slices.Contains(tables, table) {
			continue
		}
		compared++
		got := l.columns(filepath.Join(now, table+".csv"))
		for name, want := range l.columns(file) {
			if !slices.EqualFunc(got[name], want, sameCell) {
				l.Errorf("%s/%s lost or changed its column %s", dir, table, name)
			}
		}
	}
	if compared < max(len(tables), 1) {
		l.Errorf("only %d tables of %s were compared", compared, old)
	}
}

func sameCell(a, b string) bool {
	x, xErr := strconv.ParseFloat(a, 64)
	y, yErr := strconv.ParseFloat(b, 64)
	return a == b || xErr == nil && yErr == nil && scalar.EqualWithinRel(x, y, 1e-12) // a merge computes q-values again
}

// columns returns each column of a CSV file, with its name as the first cell.
func (l lab) columns(path string) map[string][]string {
	l.Helper()
	text, err := os.ReadFile(path)
	l.check(err)
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	l.check(err)
	columns := map[string][]string{}
	for _, record := range records {
		for i, name := range records[0] {
			columns[name] = append(columns[name], record[i])
		}
	}
	return columns
}

func TestABundleAndKeyOfFormat2StillServe(t *testing.T) {
	l := oldLab(t, "format2")
	l.keeps("joint", "joint")
	l.old("export results --anonymous --out again")
	for _, name := range []string{"bundle", "again"} {
		l.shell("mkdir from-" + name + "; cp -r " + name + " from-" + name + "/bundle")
		l.old("merge from-" + name + "/bundle --finish --out merged-" + name)
		l.keeps("merged-"+name, "joint", "recordings", "trials", "counts", "responses") // under the same codes
		l.findsTheTruth("merged-" + name)
	}
	l.old("export results --anonymous --out bundle") // replaces the old one
}

func TestEveryTableOfTodayReadsFromEarlierFormats(t *testing.T) {
	for _, format := range releasedFormats {
		t.Run(format, func(t *testing.T) { oldLab(t, format).readsEveryTable() })
	}
}

func (l lab) readsEveryTable() {
	folders := map[string]string{"ingest": "results", "intersect": "results", "recover": "results", "memory": "results", "compare": "changes", "latents": "dynamics"}
	for _, group := range schemas.Groups() {
		if folders[group.Command] == "" {
			continue
		}
		for _, table := range group.Tables {
			err := columnar.Dir{Path: l.path(folders[group.Command])}.Scan(l.Context(), table.File(), func(record arrow.Record) error {
				_, err := columnar.Conform(record, table.Arrow())
				return err
			})
			if err != nil {
				l.Errorf("%s: %v; a new column of an old table must be nullable", table.Name, err)
			}
		}
	}
}

func TestNamesThatFormat2MaskedMatchOnlyWithinALab(t *testing.T) {
	l := oldLab(t, "format2")
	l.old("merge masked0 masked1 --out both")
	concepts := map[string]bool{}
	for _, trial := range rows(l, "both", schemas.Trials) {
		concepts[trial.Concept] = true
	}
	if len(concepts) != 9 {
		t.Errorf("seven concepts and a picture of each lab's own are %v", concepts)
	}
}
