package stage

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/internal/columnar"
	"neurovenn/option"
	"neurovenn/schemas"
)

// folder publishes stages that each write their name into their first table.
type folder struct {
	*testing.T
	*Env
	path string
	made []string
}

func newFolder(t *testing.T) *folder {
	return &folder{T: t, Env: &Env{Console: NewConsole(io.Discard, false), Spell: func(name option.Name) string { return string(name) }}, path: t.TempDir()}
}

func (f *folder) do(d *Draft, stage, extra string) error {
	return d.Do(stage, extra, func(columnar.Folder) error {
		f.made = append(f.made, stage)
		return os.WriteFile(filepath.Join(d.Path, FilesOf(stage)[0]), []byte(stage+extra), 0o666)
	})
}

// run returns the stages that had to be made.
func (f *folder) run(inputs string, order int) string {
	f.Helper()
	f.made = nil
	err := f.Publish(f.Context(), f.path, StudyKind, nil, func(d *Draft) error {
		err := f.do(d, Ingest, inputs)
		d.Now.Settings.Intersect = &settings.Intersect{Order: order}
		return errors.Join(err, f.do(d, Intersect, ""), f.do(d, Recover, ""))
	})
	if err != nil {
		f.Fatal(err)
	}
	return strings.Join(f.made, " ")
}

func (f *folder) read(stage string) string {
	text, _ := os.ReadFile(filepath.Join(f.path, FilesOf(stage)[0]))
	return string(text)
}

func (f *folder) damage(stage string) {
	if err := os.WriteFile(filepath.Join(f.path, FilesOf(stage)[0]), nil, 0o666); err != nil {
		f.Fatal(err)
	}
}

func TestAStageIsMadeAgainOnlyIfSomethingBeforeItChanged(t *testing.T) {
	f := newFolder(t)
	for i, night := range []struct {
		inputs        string
		order         int
		damaged, want string
	}{
		{"a", 3, "", "ingest intersect recover"},
		{"a", 3, "", ""},
		{"a", 2, "", "intersect recover"},
		{"b", 2, "", "ingest intersect recover"},
		{"b", 2, Intersect, "intersect"},
	} {
		if night.damaged != "" {
			f.damage(night.damaged)
		}
		if got := f.run(night.inputs, night.order); got != night.want || f.read(Ingest) != Ingest+night.inputs || f.read(Intersect) != Intersect {
			t.Errorf("night %d made %q, want %q", i, got, night.want)
		}
	}
}

func TestExtendKeepsTheOtherStagesUnlessTheyAreDamaged(t *testing.T) {
	f := newFolder(t)
	f.run("a", 3)
	extend := func() error {
		return f.Extend(f.Context(), f.path, Memory, nil, func(d *Draft) error { return f.do(d, Memory, "") })
	}
	if err := extend(); err != nil || f.read(Ingest) != "ingesta" || f.read(Memory) != Memory {
		t.Errorf("got %v, %q and %q", err, f.read(Ingest), f.read(Memory))
	}
	f.damage(Recover)
	if err := extend(); err == nil || !strings.Contains(err.Error(), "`pipeline recover` again") {
		t.Errorf("got %v", err)
	}
	if f.run("b", 3); f.read(Memory) != "" {
		t.Error("a table outlived the results that it was made from")
	}
}

func TestNothingIsPublishedUnlessAllWentWell(t *testing.T) {
	f := newFolder(t)
	f.run("a", 3)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for name, c := range map[string]struct {
		ctx   context.Context
		kind  Kind
		fault error
	}{
		"a failed stage": {t.Context(), StudyKind, io.ErrShortWrite},
		"a signal":       {stopped, StudyKind, nil},
		"another kind":   {t.Context(), TableKind, nil},
	} {
		err := f.Publish(c.ctx, f.path, c.kind, nil, func(d *Draft) error { return errors.Join(f.do(d, Ingest, "b"), c.fault) })
		if err == nil || f.read(Ingest) != "ingesta" || f.read(Recover) != Recover {
			t.Errorf("%s gave %v, and left %q", name, err, f.read(Ingest))
		}
	}
}

func TestTheInputsDecideTheOutcome(t *testing.T) {
	for statuses, want := range map[string]string{
		"ok duplicate": "published", "ok failed": "set aside", "busy ok": "set aside", "stale": "set aside", "failed duplicate": "refused",
	} {
		f := newFolder(t)
		err := f.Publish(t.Context(), f.path, StudyKind, nil, func(d *Draft) error {
			for status := range strings.FieldsSeq(statuses) {
				d.Now.Inputs = append(d.Now.Inputs, Input{Status: schemas.Status(status)})
			}
			return errors.Join(d.Judge(d.Recordings(), false), f.do(d, Ingest, ""))
		})
		got := "published"
		if f.read(Ingest) == "" {
			got = "refused"
		} else if errors.Is(err, ErrSkipped) {
			got = "set aside"
		}
		if got != want || (err == nil) != (want == "published") {
			t.Errorf("%s: %s with %v, want %s", statuses, got, err, want)
		}
	}
}
