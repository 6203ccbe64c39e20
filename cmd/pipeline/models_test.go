package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"neurovenn/schemas"
)

// newGraphLab returns a folder with the assemblies of a triangle, a tail and a lone concept in wiring.
func newGraphLab(t *testing.T) (l lab, edges []string) {
	t.Parallel()
	l = lab{t, t.TempDir()}
	l.check(os.WriteFile(l.path("graph.csv"), []byte("concept_1,concept_2\ncat,dog\ndog,wolf\nwolf,cat\nwolf,moon\nmoon,tide\ndog,cat\ntower,\n"), 0o666))
	l.run(exitDone, "realize graph.csv --size 1000 --below 40 --at-least 80 --out wiring")
	return l, []string{"cat dog", "cat wolf", "dog wolf", "moon tide", "moon wolf"}
}

func (l lab) wantPairs(got, want []string) {
	l.Helper()
	if slices.Sort(got); !slices.Equal(got, want) {
		l.Errorf("the pairs are %q, want %q", got, want)
	}
}

func TestGraphComesBackFromSpikes(t *testing.T) {
	l, edges := newGraphLab(t)
	l.run(exitDone, "simulate study --regions wiring --recordings 20 --units 300 --responsive 0.6 --evoked 6 --trials 10 --out study")
	l.run(exitDone, "run study/nwb --out results")
	var found []string
	for _, a := range rows(l, "results", schemas.Associations) {
		if a.Associated {
			found = append(found, a.Concept1+" "+a.Concept2)
		}
	}
	l.wantPairs(found, edges)

	l.run(exitDone, "export results --format csv --out plain")
	l.run(exitDone, "realize plain/associations.csv --out again")
	l.sameTables("again", l.tables("wiring"))
}

func TestRealizedAssociatesCallUpEachOther(t *testing.T) {
	l, edges := newGraphLab(t)
	l.wantText(l.run(exitDone, "memory wiring"), "6 of 6 concepts", "10 ordered pairs", "silent neurons were added")
	var forth, back []string
	for _, p := range rows(l, "wiring", schemas.RecallPairs) {
		switch {
		case !p.CallsUp || p.Merged || p.Overlap != 0.08:
			t.Errorf("got %+v", p)
		case p.Cued < p.Other:
			forth = append(forth, p.Cued+" "+p.Other)
		default:
			back = append(back, p.Other+" "+p.Cued)
		}
	}
	l.wantPairs(forth, edges)
	l.wantPairs(back, edges)
}

func TestMemoryExtendsARunPoolByPool(t *testing.T) {
	l := newLab(t)
	l.run(exitDone, "run study/nwb --pool recording --out results")
	before := l.tables("results")
	l.run(exitDone, "memory results --jobs 1")
	after := l.tables("results")
	for name := range before {
		if after[name] != before[name] {
			t.Errorf("%s changed", name)
		}
	}
	units := map[string]float64{}
	sizes := map[string]float64{}
	for _, r := range rows(l, "results", schemas.Regions) {
		sizes[fmt.Sprint(r.Pool, "/", r.Region)] = r.Size
	}
	for _, c := range rows(l, "results", schemas.RegionConcepts) {
		units[c.Pool+"/"+c.Concept] += sizes[fmt.Sprint(c.Pool, "/", c.Region)]
	}
	recall := rows(l, "results", schemas.Recall)
	for _, r := range recall {
		if want := units[r.Pool+"/"+r.Concept]; math.Abs(r.Units-want) > 1e-9 || math.Abs(float64(r.Neurons)-want/40*float64(r.Network)) > 5 {
			t.Errorf("got %+v for an assembly of %g units in 40", r, want)
		}
	}
	if len(recall) != len(units) {
		t.Errorf("%d rows for %d assemblies", len(recall), len(units))
	}

	l.run(exitDone, "recover results --seed 1")
	if _, err := os.Stat(l.path("results/recall.parquet")); err == nil {
		t.Error("the recall of the old diagram outlived it")
	}
	l.run(exitDone, "ingest study/nwb --out early")
	l.wantText(l.run(exitFailed, "memory early"), "no regions yet")
}

func TestSimpleCellSpikesShowItsTuning(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.run(exitDone, "simulate simplecell --epsilon -0.25 --seed 1 --trials 100 --out cell")
	l.run(exitDone, "ingest cell/nwb --angles --out tuning")
	exact, measured := rows(l, "cell", schemas.Selectivity)[0], rows(l, "tuning", schemas.Selectivity)[0]
	if exact.OSI < 0.8 || exact.DSI < 0.5 || measured.Recording != exact.Recording || math.Abs(math.Remainder(exact.Preferred-measured.Preferred, 360)) > 15 ||
		!(max(math.Abs(exact.OSI-measured.OSI), math.Abs(exact.DSI-measured.DSI), math.Abs(exact.GlobalDSI-measured.GlobalDSI)) < 0.1) {
		t.Errorf("the model gives %+v, and its spikes %+v", exact, measured)
	}
}

func TestPerturbPrintsAndWritesItsTable(t *testing.T) {
	l := lab{t, t.TempDir()}
	perturb := func(args ...string) (string, error) {
		var out strings.Builder
		cmd := new(app).perturbCommand()
		cmd.SetArgs(args)
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		err := cmd.ExecuteContext(t.Context())
		return strings.Join(strings.Fields(out.String()), " "), err
	}
	text, err := perturb("--flips", "0,0.2", "--repeats", "3", "--out", l.dir)
	l.check(err)
	l.wantText(text, "0 0% 0.000 0.000 0.000 0.2 100% ")
	if got := rows(l, ".", schemas.Perturbation); len(got) != 2 || got[1].Q != 0.2 || got[1].Recovered != 1 || !(got[1].Bound < got[1].Distance) {
		t.Errorf("the table is %+v", got)
	}
	text, err = perturb("--flips", "0.2", "--repeats", "1", "--concepts", "20")
	l.check(err)
	l.wantText(text, "too large")
	_, err = perturb("--flips", "5")
	l.wantText(fmt.Sprint(err), "Flips is [5]")
}
