// Package stage is the frame of every command that writes an output folder: it
// drafts the next generation, keeps the tables that still hold, records how each
// was made, and publishes. It also gives each recording its result.
package stage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/option"
	"neurovenn/schemas"
)

// ErrSkipped reports that results were published without some recordings.
var ErrSkipped = errors.New("some recordings are stale or were skipped; the recordings table gives the reasons")

// ErrPoolFailed reports that results were published without those of some pools.
var ErrPoolFailed = errors.New("some pools could not be analysed")

// Env is what every command works with. None of it changes a table's rows.
type Env struct {
	*Console
	Stdout  io.Writer // for what a command prints as its result
	Version string
	Command []string
	Jobs    int
	Spell   option.Speller // words the options that a stored message names
}

// For calls do for each of some tasks on all cores, below a bar.
func (e *Env) For(ctx context.Context, title string, tasks int, do func(task int) error) error {
	bar := e.StartBar(title)
	defer bar.Stop()
	return parallel.For(ctx, tasks, e.Jobs, func(_, task int) error {
		defer bar.Advance(1 / float64(tasks))
		return do(task)
	})
}

// Tables returns a folder whose tables carry this version and these settings.
func (e *Env) Tables(dir, settings string) columnar.Dir {
	return columnar.Dir{Path: dir, Meta: columnar.NewMetadata(e.Version, settings)}
}

// Draft is the next generation of an output folder, while it is being filled.
type Draft struct {
	*Env
	Dir   *store.Dir
	Path  string
	Build string // digest of this program

	Now      Provenance
	Was      Results
	wasFault error // why nothing usable is published

	partial   error // ErrSkipped, ErrPoolFailed or nil
	forget    bool  // it gives up a result, of which no copy may stay
	summary   strings.Builder
	facts     []slog.Attr
	readFault error // of Rows or AddFile
}

// Publish lets fill write a new generation of out, and makes it the current one.
// It returns ErrSkipped if that went well, but without some recordings.
func (e *Env) Publish(ctx context.Context, out string, k Kind, stages []string, fill func(*Draft) error) (err error) {
	d := &Draft{Env: e, Now: Provenance{Kind: k, Command: e.Command, Started: time.Now().UTC(), Versions: e.versions()}}
	if d.Build, err = buildDigest(); err != nil {
		return err
	}
	if d.Dir, err = store.Lock(out, append(FilesOf(stages...), ProvenanceFile)); err != nil {
		return err
	}
	defer func() { e.warnOf("could not clear away unfinished work", d.Dir.Close()) }()
	if d.Was, d.wasFault = Open(out); d.wasFault == nil && d.Was.Kind != k {
		return fmt.Errorf("%s holds %s, which %s would replace: choose another folder", out, d.Was.Kind, k)
	}
	if d.Path, err = d.Dir.Draft(); err != nil {
		return err
	}
	if err := fill(d); err != nil || d.readFault != nil {
		return cmp.Or(d.readFault, err)
	}
	d.Say("Tables", "%s", filepath.Join(out, "*.parquet"))
	d.Note(slog.String("out", out))
	text := strings.TrimSuffix(d.summary.String(), "\n")
	d.Now.Finished, d.Now.Summary = time.Now().UTC(), map[string]json.RawMessage{}
	for _, fact := range append(d.facts, slog.String("text", text)) {
		d.Now.Summary[fact.Key], _ = json.Marshal(fact.Value.Any()) // which leaves NaN null
	}
	if err := errors.Join(store.WriteJSON(filepath.Join(d.Path, ProvenanceFile), d.Now), context.Cause(ctx)); err != nil {
		return err
	}
	if err := d.Dir.Publish(d.Path, e.Logger); err != nil {
		return err
	}
	d.prune(d.Now.Entries())
	if d.forget {
		e.warnOf("a copy of the stale results could not be removed", d.Dir.Forget())
	}
	e.LogAttrs(ctx, slog.LevelInfo, text, d.facts...)
	return d.partial
}

// Extend adds one stage to the results in dir, or redoes it, and keeps all the others.
func (e *Env) Extend(ctx context.Context, dir, stage string, kinds []Kind, fill func(*Draft) error) error {
	was, err := Open(dir, kinds...)
	if err != nil {
		return err
	}
	return e.Publish(ctx, dir, was.Kind, []string{stage}, func(d *Draft) error {
		d.Now.Settings = d.Was.Settings
		for _, step := range slices.DeleteFunc(slices.Clone(d.Was.Stages), func(s Step) bool { return s.Stage == stage }) {
			if err := d.Carry(step.Stage); err != nil {
				return err
			}
		}
		return fill(d)
	})
}

// Say adds a line to the summary that follows publishing.
func (d *Draft) Say(title, format string, args ...any) {
	fmt.Fprintf(d, "%-14s %s\n", title, fmt.Sprintf(format, args...))
}

// SaySome says the first few of some lines, and which table has the rest.
func (d *Draft) SaySome(title string, lines []string, shown int, table string) {
	for _, line := range lines[:min(len(lines), shown)] {
		d.Say(title, "%s", label.Printable(line))
	}
	if len(lines) > shown {
		d.Say("", "and %s more, in the %s table", english.Grouped(len(lines)-shown), table)
	}
}

// Rows returns a table of the draft, for its summary. If that cannot be read, nothing is published.
func Rows[Row any](d *Draft, t schemas.Table[Row]) []Row {
	rows, err := columnar.Read(context.Background(), columnar.Dir{Path: d.Path}, t)
	d.readFault = cmp.Or(d.readFault, err)
	return rows
}

// Write adds text to the summary.
func (d *Draft) Write(text []byte) (int, error) { return d.summary.Write(text) }

// Note adds facts for the programs that read the summary as JSON.
func (d *Draft) Note(facts ...slog.Attr) { d.facts = append(d.facts, facts...) }

// Do gives the draft one stage's tables: the published ones if the program,
// the settings so far, the earlier stages and extra are unchanged, else new ones.
func (d *Draft) Do(stage, extra string, write func(columnar.Folder) error) error {
	settings := d.Now.Settings
	switch stage {
	case Ingest:
		settings.Intersect, settings.Recover = nil, nil
	case Intersect:
		settings.Recover = nil
	}
	if n := len(d.Now.Stages); n > 0 {
		extra += d.Now.Stages[n-1].Key
	}
	key := Digest(d.Build, settings.JSON(), extra)
	if d.Was.Step(stage).Key == key && d.Was.Verify(FilesOf(stage)...) == nil {
		return d.share(stage)
	}
	err := write(d.Tables(d.Path, settings.JSON()))
	d.Now.Stages = append(d.Now.Stages, Step{Stage: stage, Version: d.Version, Finished: time.Now().UTC(), Key: key})
	return err
}

// Carry gives the draft the published tables of a stage that it builds on.
func (d *Draft) Carry(stage string) error {
	if d.wasFault != nil || !d.Was.Has(stage) {
		return cmp.Or(d.wasFault, fmt.Errorf("%s lacks the tables of an earlier stage: run `pipeline %s` first", d.Dir.Path, stage))
	}
	if err := d.Was.Verify(FilesOf(stage)...); err != nil {
		return fmt.Errorf("%w: run `pipeline %s` again", err, stage)
	}
	d.Now.Inputs, d.Now.Dropped = d.Was.Inputs, d.Was.Dropped
	return d.share(stage)
}

func (d *Draft) share(stage string) error {
	d.Now.Stages = append(d.Now.Stages, d.Was.Step(stage))
	return d.Was.ShareInto(d.Path, FilesOf(stage)...)
}

// buildDigest tells builds apart, as a version number does not during development.
var buildDigest = sync.OnceValues(func() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return store.Checksum(program)
})

// Digest identifies a list of texts.
func Digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// prune keeps the cache from growing. A failure costs only disk space.
func (d *Draft) prune(keep map[string]bool) { d.warnOf("could not clear the cache", d.Dir.Prune(keep)) }

// warnOf tells of a fault, if there is one, that does not stop the command.
func (e *Env) warnOf(what string, err error) {
	if err != nil {
		e.Warn(what + ": " + err.Error())
	}
}
