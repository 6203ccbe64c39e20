package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"neurovenn/recording"
	"neurovenn/schemas"
	"neurovenn/simulate"
)

// newGridLab returns a folder with grid cells in grid/gridcells.nwb.
func newGridLab(t *testing.T, flags string) lab {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.run(exitDone, "simulate gridcells --out grid --units 20 --trials 30 --bins 20 "+flags)
	return l
}

func (l lab) latentStatuses(dir string) (statuses []schemas.Status) {
	for _, r := range rows(l, dir, schemas.LatentRecordings) {
		statuses = append(statuses, r.Status)
	}
	return statuses
}

func TestLatentsFollowTheTruePosition(t *testing.T) {
	l := newGridLab(t, "--units 40 --trials 60 --bins 60")
	l.run(exitDone, "latents grid --out fit --dims 1 --steps 300")
	text, err := os.ReadFile(l.path("grid/true_latents.csv"))
	l.check(err)
	truth := strings.Fields(string(text))[1:]
	var means, positions []float64
	for i, row := range rows(l, "fit", schemas.Latents) {
		position, err := strconv.ParseFloat(strings.TrimPrefix(truth[i], fmt.Sprintf("%d,%g,", row.Trial, row.Time)), 64)
		l.check(err)
		means, positions = append(means, row.Mean), append(positions, position)
	}
	if r := stat.Correlation(means, positions, nil); !(r*r > 0.85) || len(means) != len(truth) || math.Abs(stat.StdDev(means, nil)-1) > 0.15 {
		t.Errorf("R² is %.3f over %d bins, with SD %.2f", r*r, len(means), stat.StdDev(means, nil))
	}
	s := rows(l, "fit", schemas.LatentScores)
	if len(s) != 3 || s[0].Model != "constant" || s[1].Model != "psth" || s[2].Trials != 12 ||
		s[2].BitsPerSpike < s[1].BitsPerSpike+0.1 || s[2].OneStepAhead < s[1].OneStepAhead {
		t.Errorf("the scores are %+v", s)
	}
}

func TestLatentsAreTheSameForAnyJobsAndWhenApplied(t *testing.T) {
	l := newGridLab(t, "")
	const fit = "latents grid --model PLDS,svae --dims 2,1 --steps 60 --bin 0.1 --seed 3 --out "
	l.run(exitDone, fit+"one --jobs 1")
	l.run(exitDone, fit+"many --jobs 5")
	l.sameTables("many", l.tables("one"))

	// Under another name, the trials that were fitted are still known.
	l.shell("cp grid/gridcells.nwb renamed.nwb")
	l.run(exitDone, "latents renamed.nwb --apply one --out again")
	want := rows(l, "one", schemas.Latents)
	for i := range want {
		if want[i].Recording = "renamed"; want[i].Split != "test" {
			want[i].Split = "seen"
		}
	}
	if !slices.Equal(rows(l, "again", schemas.Latents), want) || len(want) != 2*3*30*10 {
		t.Errorf("the saved models give other trajectories than the %d fitted", len(want))
	}
	if got, want := rows(l, "again", schemas.LatentScores)[5], rows(l, "one", schemas.LatentScores)[5]; got.BitsPerSpike != want.BitsPerSpike {
		t.Errorf("applied, the score is %+v, want %+v", got, want)
	}

	l.run(exitDone, "simulate gridcells --out longer --units 20 --trials 40 --bins 20")
	l.run(exitDone, "latents longer --apply one --out new --model svae --dims 2 --trials id>=30")
	if s := rows(l, "new", schemas.LatentScores); len(s) != 3 || s[2].Trials != 10 {
		t.Errorf("on ten new trials, the scores are %+v", s)
	}
	l.wantText(l.run(exitDone, "latents grid --apply one --out few --trials id<2"), "not scored")

	l.run(exitDone, "simulate gridcells --out others --units 21 --trials 10 --bins 20")
	for flags, want := range map[string]string{
		"others --out no":          "it has 21 units, but the saved model has 20",
		"grid --out no --bin 0.05": "--bin is 0.05, but the models in one have bins of 0.1 s",
		"grid --out no --dims 5":   "holds no model with",
		"grid --out one":           "would replace the fit",
	} {
		l.wantText(l.run(exitFailed, "latents --apply one "+flags), want)
	}
	l.sameTables("one", l.tables("many"))
}

func TestOtherSavedModelsAreAppliedAnew(t *testing.T) {
	l := newGridLab(t, "")
	for _, steps := range []string{"10", "40"} {
		l.run(exitDone, "latents grid --out fit --steps "+steps)
		l.run(exitDone, "latents grid --apply fit --out nightly")
	}
	l.run(exitDone, "latents grid --apply fit --out fresh")
	l.sameTables("nightly", l.tables("fresh"))
}

// One unit is silent, and one is observed for only the first 10 trials, which differ in length.
func writeAwkwardSession(l lab, name string) {
	rec := &recording.Recording{Concepts: []recording.Concept{{Name: "<script>"}}, Units: make([]recording.Unit, 4)}
	rec.Units[1].Observed = []recording.Span{{End: 10 * recording.Second}}
	trains := make([][]recording.Time, 4)
	for i := range 40 {
		onset := recording.Time(i) * recording.Second
		rec.Trials = append(rec.Trials, recording.Trial{Onset: onset, Stop: onset + recording.Time(i%8)*100*recording.Millisecond})
		for u := 1; u < 4; u++ {
			for tick := recording.Time(0); tick < recording.Second && (u > 1 || i < 10); tick += 50 * recording.Millisecond {
				trains[u] = append(trains[u], onset+tick+recording.Time(u)*recording.Millisecond)
			}
		}
	}
	l.check(simulate.WriteNWB(l.path(name), rec, trains))
}

func TestLatentsOfAwkwardRecordings(t *testing.T) {
	l := newGridLab(t, "")
	writeAwkwardSession(l, "grid/awkward.nwb")
	l.shell("cp grid/gridcells.nwb grid/twin.nwb; echo text > grid/broken.nwb")
	l.wantText(l.run(exitSkipped, "latents grid --out fit --steps 60"), "no stop time a bin after their onset: 5")
	if got := l.latentStatuses("fit"); fmt.Sprint(got) != "[ok failed ok duplicate]" {
		t.Errorf("the recordings are %v", got)
	}
	for _, row := range rows(l, "fit", schemas.Latents) {
		if !(math.Abs(row.Mean) < 100 && row.SD > 0 && row.SD < 100) {
			t.Fatalf("got %+v", row)
		}
	}
	// Every observed bin of a firing unit holds one spike, so a constant rate is exact unless missing counts as zero.
	if s := rows(l, "fit", schemas.LatentScores)[0]; math.Abs(s.BitsPerSpike) > 0.005 {
		t.Errorf("the constant rate scores %+v", s)
	}
	l.wantText(l.page("fit"), "Latent dynamics of 2 recordings", "<strong>broken</strong> (failed)")
}

func TestLatentsRefusals(t *testing.T) {
	l := newGridLab(t, "")
	for _, flags := range []string{"--dims 0", "--dims 33", "--model pca", "--model=", "--bin 0", "--window 1:0", "--window 0:0", "--held-out 1", "--apply="} {
		l.run(exitUsage, "latents grid --out fit "+flags)
	}
	l.check(os.WriteFile(l.path("onsets.csv"), []byte("onset\n0\n2\n4\n6\n8\n10\n12\n14\n16\n18\n"), 0o666))
	for flags, want := range map[string]string{
		"--trial-list onsets.csv": "give --window",
		"--trials id<5":           "and it has 5",
		"--window 0:2":            "kept only within trials",
		"--apply grid":            "--apply:",
	} {
		l.wantText(l.run(exitFailed, "latents grid --out fit "+flags), want)
	}
	l.run(exitDone, "simulate gridcells --out long --units 20 --trials 30 --bins 40")
	l.wantText(l.run(exitFailed, "latents long --out fit --window 0:2 --bin 0.0001 --dims 32"), "the limit is 19157")
	l.run(exitDone, "latents grid --out fit --trial-list onsets.csv --window 0:1 --steps 10")
	if row := rows(l, "fit", schemas.Latents)[0]; row.Concept != "all" {
		t.Errorf("got %+v", row)
	}
}
