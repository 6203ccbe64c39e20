package analysis_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"neurovenn/analysis"
	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// measured returns a recording of one unit with one count of each concept, given as "label" or "label=picture".
func measured(t *testing.T, name, subject, train string, concepts ...string) *analysis.Recording {
	tables := &columnar.Memory{}
	r := &analysis.Recording{
		Row:    schemas.Recording{Recording: name, Subject: subject, Status: schemas.OK},
		Result: &analysis.Result{Identity: analysis.Identity{Digest: fmt.Sprint(train, concepts)}, Numbered: concepts[0] == "1"},
		Tables: tables, Files: map[string]string{},
	}
	var trials []schemas.Trial
	var counts []schemas.Count
	for _, concept := range concepts {
		label, picture, _ := strings.Cut(concept, "=")
		r.Result.Concepts = append(r.Result.Concepts, recording.Concept{Name: label, Image: picture})
		trials, counts = append(trials, schemas.Trial{Recording: name, Concept: label}), append(counts, schemas.Count{Recording: name, Concept: label})
	}
	err := errors.Join(columnar.Write(tables, schemas.Trials, trials), columnar.Write(tables, schemas.Counts.Part("0"), counts),
		columnar.Write(tables, schemas.Units, []schemas.Unit{{Recording: name, Train: train}}))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range tables.Files() {
		r.Files[file] = ""
	}
	return r
}

func TestPoolsAndStatuses(t *testing.T) {
	for pooling, want := range map[pool.Pooling]string{
		pool.Auto:        "all ./all duplicate failed all",
		pool.All:         "all all duplicate failed all",
		pool.BySubject:   "p1 p1 duplicate p2 failed",
		pool.ByRecording: "a all duplicate c d",
	} {
		recordings := []*analysis.Recording{
			measured(t, "a", "p1", "x", "cat", "dog"), measured(t, "all", "p1", "y", "1", "2"), measured(t, "b", "p1", "x", "cat", "dog"),
			measured(t, "c", "p2", "z", "Cat"), measured(t, "d", "", "w", "cat"),
		}
		joined(t, pooling, recordings)
		var got []string
		for _, r := range recordings {
			if got = append(got, r.Row.Pool); !r.Row.Status.Used() {
				got[len(got)-1] = string(r.Row.Status)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", pooling, got, want)
		}
	}
}

func column[Row, Cell any](t *testing.T, in columnar.Folder, table schemas.Table[Row], cell func(Row) Cell) string {
	rows, err := columnar.Read(t.Context(), in, table)
	if err != nil {
		t.Fatal(err)
	}
	var cells []Cell
	for _, row := range rows {
		cells = append(cells, cell(row))
	}
	return fmt.Sprint(cells)
}

func TestJoinedTablesTellPicturesApartAndMarkRepeats(t *testing.T) {
	recordings := []*analysis.Recording{
		measured(t, "a", "", "x", "cat=p", "dog=q"), {Row: schemas.Recording{Recording: "b", Status: schemas.Busy, Message: "held"}},
		measured(t, "c", "", "x", "cat=r", "dog=q"), measured(t, "d", "", "", "dog"), measured(t, "e", "", "", "elk"),
	}
	out := joined(t, pool.Auto, recordings)
	const concepts = "[cat#p dog cat#r dog dog elk]"
	for _, c := range [][2]string{
		{column(t, out, schemas.Trials, func(r schemas.Trial) string { return r.Concept }), concepts},
		{column(t, out, schemas.Counts, func(r schemas.Count) string { return r.Concept }), concepts},
		{column(t, out, schemas.Units, func(r schemas.Unit) bool { return r.Repeated }), "[false true false false]"},
		{column(t, out, schemas.Recordings, func(r schemas.Recording) schemas.Status { return r.Status }), "[ok busy ok ok ok]"},
		{column(t, out, schemas.PSTH, func(r schemas.Bin) string { return r.Concept }), "[]"}, // which no recording has
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestOneLabelHasOneNameInAPool(t *testing.T) {
	for recordings, want := range map[string]string{
		"otter.jpg|90.0 otter.jpg|90.0":                       "[otter.jpg 90.0 otter.jpg 90.0]",
		"otter.jpg|90.0|x.png b'otter'|90|y.png":              "[otter 90 x.png otter 90 y.png]",
		`day1/otter|day1/cat day2\otter|day2\dog`:             `[day1/otter day1/cat day2\otter day2\dog]`,
		"day1/a.jpg=p|day1/b.jpg=q day2/a.jpg=p|day2/b.jpg=r": "[day1/a.jpg day1/b.jpg day1/a.jpg day2/b.jpg]",
		"x/a.jpg=p|y/a.jpg=p y/a.jpg=p|c":                     "[x/a.jpg y/a.jpg y/a.jpg c]",
		"/s/a.jpg|/s/b.jpg /s/a.png|/s/p/c":                   "[a.jpg b.jpg a.jpg /s/p/c]",
		"/s/p1/a.jpg /s/p2/a.jpg":                             "[p1/a.jpg p2/a.jpg]",
		"/s/a.jpg|/s/b.jpg a.jpg":                             "[/s/a.jpg /s/b.jpg a.jpg]",
		"cats/a|dogs/a cats/a|cats/b":                         "[cats/a dogs/a cats/a cats/b]",
		"big_dog|cat big_dog|cow bigdog|cat":                  "[big_dog cat big_dog cow]",
		"otter.jpg=11111111|cat otter.png=22222222|x":         "[otter#11111111 cat otter#22222222 x]",
	} {
		var all []*analysis.Recording
		for i, labels := range strings.Fields(recordings) {
			all = append(all, measured(t, fmt.Sprint(i), "", fmt.Sprint(i), strings.Split(labels, "|")...))
		}
		if got := column(t, joined(t, pool.All, all), schemas.Counts, func(c schemas.Count) string { return c.Concept }); got != want {
			t.Errorf("%s: got %s, want %s", recordings, got, want)
		}
	}
}

func TestLabelsThatDifferOnlyInTheirFolderAreExplained(t *testing.T) {
	all := []*analysis.Recording{
		measured(t, "a", "", "x", "faces/img0.jpg", "tools/img0.jpg"), measured(t, "b", "", "y", "places/img0.jpg"), measured(t, "c", "", "z", "faces/img0.jpg"),
	}
	joined(t, pool.All, all)
	if !strings.Contains(all[1].Row.Message, `its "places/img0.jpg" is not "faces/img0.jpg" of a`) ||
		all[0].Row.Message+all[2].Row.Message != "" {
		t.Errorf("the messages are %q, %q and %q", all[0].Row.Message, all[1].Row.Message, all[2].Row.Message)
	}
}

func joined(t *testing.T, pooling pool.Pooling, recordings []*analysis.Recording) columnar.Folder {
	out := &columnar.Memory{}
	study := analysis.Study{Recordings: recordings, Pool: pooling}
	if err := study.Run(t.Context(), analysis.InMemory{Memory: out}, analysis.Ingest); err != nil {
		t.Fatal(err)
	}
	return out
}
