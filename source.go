package neurovenn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/ingest"
	"neurovenn/ingest/longform"
	"neurovenn/internal/columnar"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Source is one recording, with either Data or a Path.
type Source struct {
	Name string           // in the tables
	Data recording.Source // such as a [*recording.Memory]
	Path string           // of a file in any format that the program reads

	Task    string          // recordings of different tasks never share a pool
	Reading *ingest.Options // in place of Options.Reading

	root string // the folder that the file's links may not leave
}

// Find returns the recordings in the given files and folders, under the names
// that the program gives them.
func Find(paths ...string) (sources []Source, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	files, err := inputs.Find(paths, "")
	for _, f := range files {
		var split *longform.Table
		if longform.Is(f.Path) {
			split, _ = longform.Split(f.Path) // Analyze will tell why not
		}
		if split == nil {
			sources = append(sources, Source{Name: f.Name, Path: f.Path, root: f.Root})
			continue
		}
		for _, r := range split.Recordings { // the table's temporary file goes with the last of them
			sources = append(sources, Source{Name: cmp.Or(r.Name, f.Name), Data: r})
		}
	}
	return sources, err
}

// inOrder checks the sources, and returns them in order of name.
func inOrder(sources []Source) ([]Source, error) {
	if len(sources) == 0 {
		return nil, errors.New("there is no recording to analyse")
	}
	sources = slices.SortedFunc(slices.Values(sources), func(a, b Source) int { return cmp.Compare(a.Name, b.Name) })
	for i, s := range sources {
		switch {
		case s.Name == "":
			return nil, errors.New("a source has no Name")
		case i > 0 && s.Name == sources[i-1].Name:
			return nil, fmt.Errorf("two sources are named %q", s.Name)
		case s.Task == analysis.CommonPool || strings.Contains(s.Task, "/"):
			return nil, fmt.Errorf("the Task of %q names a pool, so it cannot be %q or hold a slash", s.Name, analysis.CommonPool)
		case (s.Data == nil) == (s.Path == ""):
			return nil, fmt.Errorf("the source %q needs either Data or a Path", s.Name)
		}
	}
	return sources, nil
}

// measure gives the source's result, or why it has none. An error is no fault of the recording's.
func (s Source) measure(ctx context.Context, job analysis.Job) (*analysis.Recording, error) {
	tables := &columnar.Memory{}
	job.Path, job.Data, job.Out, job.Progress = s.Path, s.Data, tables, func(float64) {}
	result, err := job.Measure(ctx)
	r := &analysis.Recording{Fault: err, Result: result, Tables: tables, Files: map[string]string{}}
	switch status := analysis.Status(err); status {
	case "":
		return nil, err
	case schemas.OK:
		r.Row = result.Row
	default:
		r.Skip(status, err.Error())
	}
	r.Row.Recording, r.Row.Task = s.Name, s.Task
	for _, file := range tables.Files() {
		r.Files[file] = ""
	}
	return r, nil
}
