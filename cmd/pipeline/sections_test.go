package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"neurovenn/schemas"
)

const sections = `trials = "phase=before"

[[input]]
match = "screening"
task = "screening"

[[input]]
match = "memory/**/*.nwb"
task = "memory"
trials = []
concept-map = "map.csv"

[[input]]
match = "*/p2/rec03"
exclude = "dog"
`

func taskLab(t *testing.T) lab {
	l := newLab(t, "--recordings 4 --pair cat,owl")
	l.shell(`mkdir -p rec/screening/p1 rec/memory/p2; mv study/nwb/rec0[01].nwb rec/screening/p1; mv study/nwb/* rec/memory/p2
		printf 'label,concept\ncat,kitten\n' > map.csv`)
	l.check(os.WriteFile(l.path("lab.toml"), []byte(sections), 0o666))
	return l
}

// placed returns each recording's pool and number of trials.
func (l lab) placed(dir string) string {
	var words []string
	for _, r := range rows(l, dir, schemas.Recordings) {
		words = append(words, fmt.Sprint(r.Pool, " ", r.Trials))
	}
	return strings.Join(words, ", ")
}

func TestSectionsGiveRecordingsTheirLayoutAndTask(t *testing.T) {
	l := taskLab(t)
	const line = "run rec --config lab.toml --out results"
	for _, night := range []struct{ flags, want string }{
		{" --trials phase=after --task one", "one 80, one 70, one 80, one 80"},
		{" --pool subject", "memory/sim00 160, memory/sim01 140, screening/sim00 80, screening/sim00 80"},
		{"", "memory 160, memory 140, screening 80, screening 80"},
	} {
		if l.run(exitDone, line+night.flags); l.placed("results") != night.want {
			t.Errorf("with %q: %s", night.flags, l.placed("results"))
		}
	}
	for _, trial := range rows(l, "results", schemas.Trials) {
		if mapped := strings.HasPrefix(trial.Recording, "memory"); mapped && trial.Concept == "cat" || !mapped && trial.Concept == "kitten" {
			t.Fatalf("%s has the concept %s", trial.Recording, trial.Concept)
		}
	}
	l.run(exitDone, "ingest rec/screening --root rec --config lab.toml --out one")
	l.run(exitDone, "ingest rec/memory --root rec --config lab.toml --out two")
	l.run(exitDone, "merge one two --finish --out merged")
	l.sameTables("merged", l.tables("results"))

	l.shell(`sed -i 's/task = "memory"/task = "recall"/; s/"dog"/"fox"/' lab.toml; printf '[[input]]\nmatch = "typo/*"\ntask = "x"' >> lab.toml`)
	l.wantText(l.run(exitDone, line), `"typo/*" matches no recording`)
	l.wantStatuses("results", "ok ok* ok ok")
	l.shell(`sed -i 's/typo/screening/' lab.toml`)
	l.wantText(l.run(exitFailed, line), `"screening" and "screening/*" both match it, and differ in task`)
	l.shell(`printf '[[input]]\nmatch = "screenign"\ntask = "x"' > lab.toml`)
	l.wantText(l.run(exitFailed, line), `"screenign" matches no recording`)
}

func TestMergeJoinsLayoutsOnlyAcrossTasks(t *testing.T) {
	l := taskLab(t)
	l.run(exitDone, "ingest rec/screening --root rec --trials phase=before --task screening --out one")
	l.run(exitDone, "ingest rec/memory --root rec --task screening --out two")
	l.wantText(l.run(exitFailed, "merge one two --out merged"), `--trials is ["phase=before"] and unset`)
	l.run(exitDone, "ingest rec/memory --root rec --task memory --out two")
	l.run(exitDone, "merge one two --out merged")
	l.run(exitDone, "intersect merged --pool all")
	if got := l.placed("merged"); got != "memory 160, memory 160, screening 80, screening 80" {
		t.Errorf("got %s", got)
	}
	l.run(exitDone, "ingest rec/memory --root rec --task memory --alpha 0.01 --out two")
	l.wantText(l.run(exitFailed, "merge one two --out merged"), "--alpha is")
}

func TestASectionThatMatchesATableHoldsForItsRecordings(t *testing.T) {
	l := lab{t, t.TempDir()}
	l.shell(`mkdir -p rec/a rec/b; printf '[[input]]\nmatch = "a/counts.csv"\ntask = "x"\nexclude = "c0"\n' > lab.toml
		for d in a b; do
			echo recording,unit,trial,concept,count > rec/$d/counts.csv
			for t in $(seq 40); do echo day$d,1,$t,c$((t % 4)),$((t * t % 7)); done >> rec/$d/counts.csv
		done; sed s/c0/c1/ lab.toml > other.toml`)
	const line, want = "ingest rec/a/counts.csv rec/b/counts.csv --out results --config ", "x 30, all 40"
	if said := l.run(exitDone, line+"lab.toml"); strings.Contains(said, "matches no recording") || l.placed("results") != want {
		t.Errorf("got %s after\n%s", l.placed("results"), said)
	}
	l.run(exitDone, "report results")
	l.shell(`grep -q 'Trials labelled c0 (in …) were excluded' results/report.html; mv rec/a away`)
	if l.run(exitSkipped, line+"lab.toml"); l.placed("results") != want {
		t.Errorf("while the table is away: %s", l.placed("results"))
	}
	l.wantText(l.run(exitFailed, line+"other.toml"), `--exclude is ["c0"] and ["c1"]`)
}

func TestFaultySections(t *testing.T) {
	l := lab{t, t.TempDir()}
	for text, want := range map[string]string{
		"[[input]]\ntask = 'a'":                     "needs one match",
		"[[input]]\nmatch = 'a['":                   "must be a glob",
		"[[input]]\nmatch = '/data/*'":              "below the root",
		"[[input]]\nmatch = 'a'\nwindow = '0:1'":    "above the first section",
		"[[input]]\nmatch = 'a'\ntask = 'all'":      "names a pool",
		"[[input]]\nmatch = 'a'\ntime-unit = 'day'": "--time-unit",
		"[input]\nmatch = 'a'":                      "[[input]]",
	} {
		l.check(os.WriteFile(l.path("lab.toml"), []byte(text), 0o666))
		l.wantText(l.run(exitUsage, "run rec --out results --config lab.toml"), want)
	}
}
