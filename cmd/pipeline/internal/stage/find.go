package stage

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"neurovenn/analysis/inputs"
	"neurovenn/cmd/pipeline/internal/worker"
	"neurovenn/ingest/longform"
	"neurovenn/internal/parallel"
	"neurovenn/option"
	"neurovenn/schemas"
)

// find returns the recordings that are there, and those of the last run that
// went with their whole folder. A gap among the inputs is an error unless it
// explains some of those.
func (r Request) find(ctx context.Context, spell option.Speller) (files, unmounted []inputs.File, err error) {
	var trialLists []string
	for _, layout := range r.Settings.Common().Layouts() {
		trialLists = append(trialLists, layout.TrialList.Path)
	}
	files, gaps, err := inputs.Search(r.Inputs, r.Root, trialLists...)
	was, _ := Open(r.Out)
	if err == nil {
		files, err = r.split(ctx, spell, files, was.Inputs)
	}
	if err == nil && (len(files) > 0 || r.AllowEmpty) {
		unmounted = vanished(was.Inputs, files, r.Inputs)
	}
	for _, gap := range gaps {
		if !slices.ContainsFunc(unmounted, func(f inputs.File) bool { return within(f.Path, gap.Path) }) {
			return nil, nil, gap.Err
		}
	}
	if r.ForgetStale && len(files) > 0 {
		unmounted = nil
	}
	return files, unmounted, err
}

// vanished returns the earlier inputs that had a result and are still asked for, whose file is
// gone, and whose folder holds no recording now. Nothing tells such a folder from one that
// is not mounted. Any other file that is missing was removed on purpose.
func vanished(earlier []Input, files []inputs.File, args []string) (gone []inputs.File) {
	present, found, inUse := make([]Input, len(files)), map[string]bool{}, map[string]bool{}
	for i, file := range files {
		present[i], found[file.Name], found[file.Path] = Input{Recording: file.Name, Path: file.Path}, true, true
		for folder := filepath.Dir(file.Path); !inUse[folder]; folder = filepath.Dir(folder) {
			inUse[folder] = true
		}
	}
	same, missing := Pair(earlier, present)
	moved := map[string]string{} // where a root is now, if the whole study has moved
	for i, input := range same {
		if input.Recording != "" && !input.Exists() {
			moved[rootOf(input)] = files[i].Root
		}
	}
	asked := func(path string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			arg, err := filepath.Abs(arg)
			return err == nil && within(path, arg)
		})
	}
	for _, input := range missing {
		if root := rootOf(input); moved[root] != "" && !asked(input.Path) {
			input.Path = filepath.Join(moved[root], strings.TrimPrefix(input.Path, root))
		}
		emptied := input.Exists() || !inUse[filepath.Dir(input.Path)] // a sorter's folder may be the mount point itself
		if emptied && input.Entry != "" && !found[input.Recording] && !found[input.Path] && asked(input.Path) {
			gone = append(gone, inputs.File{Name: input.Recording, Path: input.Path, Root: rootOf(input)})
		}
	}
	return gone
}

func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// rootOf returns the folder that an input was named from.
func rootOf(input Input) string {
	root := input.Path
	for range strings.SplitSeq(input.Recording, "/") {
		root = filepath.Dir(root)
	}
	return root
}

// member is one of the recordings of a table.
type member struct {
	table   string // the name that the file would have as a recording
	outcome worker.Outcome
	part    string // a temporary file with its rows alone; empty if the table cannot be read
}

// split replaces each table that names its recordings by those. A worker reads the table
// once and writes each recording's rows apart, so that only those that changed are analysed again.
// One that cannot be read stands for the recordings that it had before.
func (r Request) split(ctx context.Context, spell option.Speller, files []inputs.File, earlier []Input) ([]inputs.File, error) {
	var all []inputs.File
	children := &worker.Children{Stall: r.Timeout, Spell: spell}
	defer children.Close()
	for i, file := range files {
		if !longform.Is(file.Path) {
			all = append(all, file)
			continue
		}
		folder := filepath.Join(r.scratch, strconv.Itoa(i))
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
		outcome, err := children.Run(ctx, worker.Job{Path: file.Path, Split: true, Out: folder, Threads: parallel.Workers(0)}, func(float64) {})
		names := outcome.Recordings
		switch {
		case err != nil:
			return nil, err
		case outcome.Status != schemas.OK:
			for _, input := range earlier {
				if input.Path == file.Path {
					names = append(names, input.Recording)
				}
			}
			if names == nil {
				names = []string{file.Name}
			}
		case names == nil:
			all = append(all, file)
		}
		for i, name := range names {
			m := &member{table: file.Name, outcome: outcome}
			if name == "" {
				name = file.Name
			}
			if outcome.Status == schemas.OK {
				m.part = worker.Part(folder, i)
			}
			r.members[name], all = m, append(all, inputs.File{Name: name, Path: file.Path, Root: file.Root})
		}
	}
	return all, inputs.Distinct(all)
}
