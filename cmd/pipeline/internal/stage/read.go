package stage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/cmd/pipeline/internal/worker"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// lookUp finds what the cache has for each task.
func (r Request) lookUp(ctx context.Context, e *Env, tasks []*Task) error {
	build, err := buildDigest()
	index, indexErr := store.LoadIndex(r.Out)
	return cmp.Or(err, indexErr, parallel.Each(ctx, len(tasks), e.Jobs, func(_, i int) {
		t := tasks[i]
		if t.choices = Digest(t.Recording, t.own.JSON()+strings.Join(t.Job.Reading.Aliases, "\n")); t.Status == "" {
			t.stamp, _ = inputs.NewStamp(t.Job.Path) // its worker will tell why not
			t.cached, t.current = index.Find(store.Recipe{Build: build, Choices: t.choices}, t.stamp)
		}
	}))
}

// Read makes the tasks the draft's inputs, each with its result or the reason why it has none.
func (r Request) Read(ctx context.Context, d *Draft, tasks []*Task) error {
	if err := r.lookUp(ctx, d.Env, tasks); err != nil {
		return err
	}
	keep := d.Was.Entries()
	var todo []*Task
	for _, t := range tasks {
		if t.cached != nil {
			keep[t.cached.ID()] = true
		}
		if t.current {
			t.Use(t.cached)
		} else if t.Status == "" {
			todo = append(todo, t)
		}
	}
	d.prune(keep)
	if err := r.work(ctx, d, todo); err != nil {
		return err
	}
	for _, t := range tasks {
		if t.Result != nil {
			t.LastGood = d.Now.Started
		}
		if t.whole != nil {
			t.Size, t.SHA256 = t.whole.Size, t.whole.SHA256
		}
		d.Now.Inputs = append(d.Now.Inputs, t.Input)
	}
	return d.KeepLastGood(ctx, r.ForgetStale)
}

// work runs the workers, largest file first, each with cores in proportion to its size.
func (r Request) work(ctx context.Context, d *Draft, todo []*Task) error {
	slices.SortStableFunc(todo, func(a, b *Task) int { return cmp.Compare(b.stamp.Size, a.stamp.Size) })
	total := seq.Sum(todo, func(t *Task) float64 { return float64(t.stamp.Size + 1) })
	bar := d.StartBar("Analysing " + english.Count(len(todo), "recording"))
	defer bar.Stop()
	children := slices.Repeat([]worker.Child{{Stall: r.Timeout, Spell: d.Spell}}, d.Jobs)
	for i := range children {
		defer children[i].Stop()
	}
	return parallel.For(ctx, len(todo), d.Jobs, func(child, i int) error {
		t, part := todo[i], float64(todo[i].stamp.Size+1)/total
		t.Job.Threads = max(1, int(part*float64(d.Jobs)+0.5))
		return t.read(ctx, d, &children[child], func(done float64) { bar.Advance(done * part) })
	})
}

func (t *Task) read(ctx context.Context, d *Draft, child *worker.Child, progress func(float64)) (err error) {
	if t.cached != nil {
		t.Job.Known = t.cached.SHA256
	}
	t.Job.Latents = t.own.Latents
	if t.own.Ingest != nil {
		t.Job.Testing = t.own.Ingest.Testing()
	}
	if t.Job.Dir.Path, err = d.Dir.Draft(); err != nil {
		return err
	}
	stamped := time.Now()
	t.stamp, _ = inputs.NewStamp(t.Job.Path) // hours may have passed since it was listed
	outcome, err := child.Run(ctx, t.Job, progress)
	for _, file := range t.own.Reading().Files() {
		err = cmp.Or(err, file.Unchanged())
	}
	if err != nil {
		return err
	}
	if outcome.Status != schemas.OK {
		if !t.stamp.Holds() { // which may be what crashed the worker
			outcome = worker.Outcome{Status: schemas.Busy, Message: analysis.ErrChanged.Error()}
		}
		t.fail(outcome)
		t.Rejected = outcome.Rejected
		return os.RemoveAll(t.Job.Dir.Path)
	}
	entry := t.cached
	if t.Read = outcome.Result != nil; t.Read {
		if entry, err = d.Dir.AddEntry(t.Job.Dir.Path, store.Recipe{Build: d.Build, Choices: t.choices}, *outcome.Result); err != nil {
			return err
		}
		d.Debug("read "+t.Recording, "recording", t.Recording, "units", entry.Row.Units, "trials", entry.Row.Trials, "seconds",
			time.Since(stamped).Seconds())
	}
	if t.Use(entry); !t.stamp.Settled(stamped) {
		return nil
	}
	return entry.Stamp(t.stamp)
}

// fail keeps this machine's folders out of the message, which will be exported.
func (t *Task) fail(outcome worker.Outcome) {
	if t.Status, t.Message, t.Read = outcome.Status, outcome.Message, true; len(t.root) > 1 {
		t.Message = strings.ReplaceAll(t.Message, t.root+string(filepath.Separator), "")
	}
}

// DryRun lists what Read would do with each recording, and writes no file.
func (r Request) DryRun(ctx context.Context, e *Env, tasks []*Task) error {
	if err := r.lookUp(ctx, e, tasks); err != nil {
		return err
	}
	list := func(action, name, path, root string) {
		if e.JSON {
			_ = json.NewEncoder(e.Stdout).Encode(map[string]string{"action": action, "recording": name, "path": path, "root": root})
		} else {
			fmt.Fprintf(e.Stdout, "%-5s %s\n", action, label.Printable(name))
		}
	}
	was, _ := Open(r.Out)
	wanted, published := map[string]bool{}, map[string]bool{}
	for _, input := range was.Inputs {
		published[input.Entry] = input.Stale == ""
	}
	was.Settings.Pool = r.Settings.Pool // which has no part in reading
	same := was.Settings.Ingest != nil && r.Settings.Differences(was.Settings) == nil
	for _, t := range tasks {
		action := "read"
		switch {
		case t.current && published[t.cached.ID()] && same:
			action = "keep"
		case t.Message == unmounted:
			action = "stale"
		case t.cached != nil:
			action = "check"
		}
		wanted[t.Recording] = true
		list(action, t.Recording, t.Path, t.root)
	}
	for _, input := range was.Inputs {
		if !wanted[input.Recording] {
			list("drop", input.Recording, input.Path, "")
		}
	}
	return nil
}
