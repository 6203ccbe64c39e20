package stage

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/cmd/pipeline/internal/worker"
	"neurovenn/ingest"
	"neurovenn/ingest/longform"
	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/schemas"
)

// Request asks for recordings to be analysed, through the last stage that has settings.
type Request struct {
	Inputs      []string
	Root, Out   string
	Settings    settings.Settings
	Timeout     time.Duration // for a worker that shows no progress
	AllowEmpty  bool          // publish even if every recording was skipped
	ForgetStale bool          // drop the last good results of recordings that cannot be read
}

// Validate finds the faults that show without opening a recording.
func (r Request) Validate() error {
	if r.Timeout < time.Millisecond {
		return option.Errorf("%s must be positive, such as 10m", option.Name("Timeout"))
	}
	return r.Settings.Validate()
}

// Task is one recording, and what becomes of it. One that has a Status is not read.
type Task struct {
	Input
	Job worker.Job

	root    string
	whole   *analysis.Result   // the size and checksum of its table, if it has one
	own     settings.Settings  // with each list known by the digest of its own rows
	matched []settings.Section // that apply to it
	stamp   inputs.Stamp
	cached  *store.Entry // nil if it must be read
	current bool         // cached holds without a look at the file's checksum
}

func newTask(file inputs.File) *Task {
	t := &Task{Input: Input{Recording: file.Name, Path: file.Path}, root: file.Root}
	t.Job.Path = file.Path
	return t
}

// unmounted is why a recording that went with its whole folder is stale.
const unmounted = "its folder is missing or empty"

// With calls do with the recordings, those of the last run that are unmounted too, once
// it has checked the typed tables that they share.
func (r Request) With(ctx context.Context, e *Env, do func([]*Task) error) error {
	scratch := filepath.Join(os.TempDir(), "neurovenn-"+rand.Text())
	defer os.RemoveAll(scratch) //nolint:errcheck // it is temporary
	tasks, err := r.find(ctx, e, scratch)
	if err != nil {
		return err
	}
	for _, layout := range r.Settings.Reading().Layouts() {
		for _, file := range layout.Files() {
			if err := file.Digest(ctx); err != nil {
				return err
			}
		}
	}
	var readings []*ingest.Options
	for _, t := range tasks {
		if t.matched = t.Sections(r.Settings); t.matched == nil {
			t.Table = ""
		}
		if t.own, t.Task, err = t.Under(r.Settings); err != nil {
			return err
		}
		t.Job.Reading, t.Job.Dir = t.own.Options(t.Recording, t.root), e.Tables("", t.own.JSON())
		readings = append(readings, &t.Job.Reading)
	}
	if err := cmp.Or(r.checkSections(tasks), ingest.MatchRows(readings)); err != nil {
		return err
	}
	if err := cmp.Or(
		digestRows(tasks, func(s *settings.Reading) *settings.File { return &s.TrialList }, ingest.TrialListDigests),
		digestRows(tasks, func(s *settings.Reading) *settings.File { return &s.UnitList }, ingest.UnitListDigests)); err != nil {
		return err
	}
	return do(tasks)
}

// find returns, in order of name, the recordings that are there and those of the last run that went
// with their whole folder. A gap among the inputs is an error unless it explains some of those.
func (r Request) find(ctx context.Context, e *Env, scratch string) (tasks []*Task, err error) {
	trialLists := seq.Map(r.Settings.Reading().Layouts(), func(l *settings.Layout) string { return l.TrialList.Path })
	files, gaps, err := inputs.Search(r.Inputs, r.Root, trialLists...)
	was, _ := Open(r.Out)
	if err == nil {
		tasks, err = split(ctx, &worker.Child{Stall: r.Timeout, Spell: e.Spell}, files, was.Inputs, scratch)
	}
	var gone []*Task
	if err == nil && (len(tasks) > 0 || r.AllowEmpty) {
		gone = r.vanished(was.Inputs, tasks)
	}
	for _, gap := range gaps {
		if !slices.ContainsFunc(gone, func(t *Task) bool { return inputs.Below(gap.Path, t.Path) != "" }) {
			return nil, gap.Err
		}
	}
	if !r.ForgetStale || len(tasks) == 0 {
		tasks = append(tasks, gone...)
	}
	slices.SortFunc(tasks, func(a, b *Task) int { return cmp.Compare(a.Recording, b.Recording) })
	return tasks, err
}

// split gives a task for each file, but for each recording of a table that names them. A worker reads the table
// once and writes each recording's rows apart, so that only those that changed are analysed again.
// One that cannot be read stands for the recordings that it had before.
func split(ctx context.Context, child *worker.Child, files []inputs.File, earlier []Input, scratch string) (tasks []*Task, err error) {
	defer child.Stop()
	var named []inputs.File
	for i, file := range files {
		outcome, folder := worker.Outcome{Status: schemas.OK}, filepath.Join(scratch, strconv.Itoa(i))
		if longform.Is(file.Path) {
			job := worker.Job{Split: true}
			job.Path, job.Dir.Path, job.Threads = file.Path, folder, parallel.Workers(0)
			if err = os.MkdirAll(folder, 0o700); err == nil {
				outcome, err = child.Run(ctx, job, func(float64) {})
			}
			if err != nil {
				return nil, err
			}
		}
		names := outcome.Recordings
		if outcome.Status == schemas.OK && names == nil {
			tasks, named = append(tasks, newTask(file)), append(named, file)
			continue
		}
		for _, input := range earlier {
			if outcome.Status != schemas.OK && input.Path == file.Path {
				names = append(names, input.Recording)
			}
		}
		if names == nil {
			names = []string{file.Name}
		}
		for i, name := range names {
			member := inputs.File{Name: cmp.Or(name, file.Name), Path: file.Path, Root: file.Root}
			t := newTask(member)
			t.Table, t.whole, t.Job.Path = file.Name, outcome.Result, worker.Part(folder, i)
			if outcome.Status != schemas.OK {
				t.fail(outcome)
			}
			tasks, named = append(tasks, t), append(named, member)
		}
	}
	return tasks, inputs.Distinct(named)
}

// vanished returns the earlier inputs that had a result and are still asked for, whose file is
// gone, and whose folder holds no recording now. Nothing tells such a folder from one that
// is not mounted. Any other file that is missing was removed on purpose.
func (r Request) vanished(earlier []Input, tasks []*Task) (gone []*Task) {
	present, found, inUse := make([]Input, len(tasks)), map[string]bool{}, map[string]bool{}
	for i, t := range tasks {
		present[i], found[t.Recording], found[t.Path] = t.Input, true, true
		for folder := filepath.Dir(t.Path); !inUse[folder]; folder = filepath.Dir(folder) {
			inUse[folder] = true
		}
	}
	same, missing := pair(earlier, present)
	moved := map[string]string{} // where a root is now, if the whole study has moved
	for i, input := range same {
		if input.Recording != "" && !input.exists() {
			moved[rootOf(input)] = tasks[i].root
		}
	}
	asked := func(path string) bool {
		return slices.ContainsFunc(r.Inputs, func(arg string) bool {
			arg, err := filepath.Abs(arg)
			return err == nil && inputs.Below(arg, path) != ""
		})
	}
	for _, input := range missing {
		if root := rootOf(input); moved[root] != "" && !asked(input.Path) {
			input.Path = filepath.Join(moved[root], strings.TrimPrefix(input.Path, root))
		}
		emptied := input.exists() || !inUse[filepath.Dir(input.Path)] // a sorter's folder may be the mount point itself
		if emptied && input.Entry != "" && !found[input.Recording] && !found[input.Path] && asked(input.Path) {
			failed := Input{Recording: input.Recording, Path: input.Path, Table: input.Table, Status: schemas.Failed, Message: unmounted}
			gone = append(gone, &Task{Input: failed, root: rootOf(input)})
		}
	}
	return gone
}

// rootOf returns the folder that an input was named from.
func rootOf(input Input) string {
	root := input.Path
	for range strings.SplitSeq(input.Recording, "/") {
		root = filepath.Dir(root)
	}
	return root
}

// checkSections refuses a section that matches nothing, in the run or on disk, while some recording
// has no section or lacks a task. It is probably mistyped, and that one would be read or pooled wrongly.
func (r Request) checkSections(tasks []*Task) error {
	if r.AllowEmpty || r.ForgetStale { // a cluster's part can't tell what is unmounted, and what is forgotten has matched before
		return nil
	}
	for _, s := range r.Settings.Reading().Sections {
		used := slices.ContainsFunc(tasks, func(t *Task) bool {
			return slices.ContainsFunc(t.matched, func(own settings.Section) bool { return own.Match == s.Match })
		})
		i := slices.IndexFunc(tasks, func(t *Task) bool { return len(t.matched) == 0 || s.Task != "" && t.Task == "" })
		if used || i < 0 {
			continue
		}
		if found, _ := doublestar.Glob(os.DirFS(tasks[i].root), path.Clean(s.Match)+"{,.*}"); found == nil {
			return option.Errorf("[[input]] %q matches no recording; their names are paths below %s, such as %s. "+
				"Correct the section, or remove it", s.Match, option.Name("Root"), label.Printable(tasks[i].Recording))
		}
	}
	return nil
}

// digestRows lets each recording know its list of trials or of units by what that says of it, since no other row counts.
func digestRows(tasks []*Task, listOf func(*settings.Reading) *settings.File, digest func([]ingest.Options) ([]string, error)) error {
	lists, readings := map[string][]*settings.File{}, map[string][]ingest.Options{}
	for _, t := range tasks {
		if list := listOf(t.own.Reading()); list.Path != "" {
			lists[list.Path], readings[list.Path] = append(lists[list.Path], list), append(readings[list.Path], t.Job.Reading)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(lists)) {
		digests, err := digest(readings[path])
		if err != nil {
			return err
		}
		for i, list := range lists[path] {
			list.SHA256 = digests[i]
		}
	}
	return nil
}
