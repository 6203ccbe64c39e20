// Package neurovenn finds which neurons respond to which concepts, and how the
// concepts' assemblies overlap. [Analyze] does the whole job in the caller's
// process, by the same steps as `pipeline run`.
package neurovenn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/features/decode"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/ingest"
	"neurovenn/ingest/longform"
	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Options are the choices of an analysis. Start from [DefaultOptions].
type Options struct {
	Reading    ingest.Options   // where things are, and the filters; Analyze sets its Name, Root and Reach
	Testing    response.Options // what counts as a response
	Angles     bool             // the labels are directions of motion, so selectivity is measured
	Pool       pool.Pooling     // which recordings share their concepts
	Statistics pool.Options     // of each pool
	Pairs      *groups.Pairs    // whose groups are compared, from [neurovenn/ingest/lists.ReadPairs] or your own; may be nil
	Decoding   *decode.Options  // adds the tables of `pipeline decode`; may be nil
	Jobs       int              // cores to use; 0 means all. No result depends on it
}

// DefaultOptions returns those of `pipeline run` without flags.
func DefaultOptions() Options {
	return Options{Testing: response.DefaultOptions(), Pool: pool.Auto}
}

// Analyze takes recordings through the whole method, and writes no file.
//
// A recording that cannot be used is skipped, and the error then holds a
// [*RecordingError] for it. The results of the others are returned beside that
// error; after any other, the results are nil. A fault that other options would
// settle wraps an [*neurovenn/option.Error], which names them.
func Analyze(ctx context.Context, sources []Source, o Options) (*Results, error) {
	o.Statistics.Jobs = cmp.Or(o.Statistics.Jobs, o.Jobs)
	sources, err := inOrder(sources)
	if err := cmp.Or(err, o.Testing.Validate(), o.Reading.Validate(), o.Pool.Validate(),
		o.Statistics.Validate(), o.Pairs.Validate(), o.Decoding.Validate()); err != nil {
		return nil, err
	}
	readings := make([]*ingest.Options, len(sources))
	for i, s := range sources {
		readings[i] = new(*cmp.Or(s.Reading, &o.Reading))
		readings[i].Name, readings[i].Root, readings[i].Reach = s.Name, s.root, o.Testing.Reach()
	}
	if err := ingest.MatchRows(readings); err != nil {
		return nil, err
	}
	study := analysis.Study{
		Recordings: make([]*analysis.Recording, len(sources)),
		Pool:       o.Pool, Angles: o.Angles, Testing: o.Testing, Options: o.Statistics, Pairs: o.Pairs,
	}
	err = parallel.For(ctx, len(sources), o.Jobs, func(_, i int) (err error) {
		job := analysis.Job{Reading: *readings[i], Testing: o.Testing, Threads: max(1, parallel.Workers(o.Jobs)/len(sources))}
		study.Recordings[i], err = sources[i].measure(ctx, job)
		return err
	})
	if err != nil {
		return nil, err
	}
	stages := []string{analysis.Ingest, analysis.Intersect, analysis.Recover}
	if o.Decoding != nil {
		study.Decoding, stages = *o.Decoding, append(stages, analysis.Decode)
	}
	out := &output{recordings: study.Recordings}
	if err := study.Run(ctx, out, stages...); err != nil {
		return nil, err
	}
	return &Results{&out.Memory}, errors.Join(out.skipped()...)
}

// output keeps a study's tables in memory.
type output struct {
	columnar.Memory
	recordings []*analysis.Recording
}

func (o *output) Stage(_ string, write func(columnar.Folder) error) error {
	if skipped := o.skipped(); len(skipped) == len(o.recordings) {
		return errors.Join(skipped...)
	}
	return write(&o.Memory)
}

func (o *output) skipped() (faults []error) {
	for _, r := range o.recordings {
		if r.Fault != nil {
			faults = append(faults, &RecordingError{r.Row.Recording, r.Row.Status, r.Fault})
		}
	}
	return faults
}

// RecordingError tells why a recording was skipped.
type RecordingError struct {
	Recording string
	Status    schemas.Status // Failed, or Busy if it was being written
	Err       error
}

func (e *RecordingError) Error() string { return fmt.Sprintf("%s: %v", e.Recording, e.Err) }
func (e *RecordingError) Unwrap() error { return e.Err }

// Results holds the tables that `pipeline run` would publish.
type Results struct{ tables *columnar.Memory }

// Rows returns a table, such as [schemas.Regions], as Go values. A null is "", NaN or -1.
func Rows[Row any](r *Results, t schemas.Table[Row]) ([]Row, error) {
	return columnar.Read(context.Background(), r.tables, t)
}

// Tables returns the names of the tables, in order.
func (r *Results) Tables() []string {
	return seq.Distinct(r.tables.Files(), func(file string) string { return strings.Split(file, ".")[0] })
}

// Records returns a table as Arrow records. Their memory is Go's, so they need no Release.
func (r *Results) Records(table string) (array.RecordReader, error) {
	file := schemas.Layout{Name: table}.File()
	head, err := r.tables.Head(file)
	if err != nil {
		return nil, err
	}
	var records []arrow.Record
	err = r.tables.Scan(context.Background(), file, func(record arrow.Record) error {
		record.Retain()
		records = append(records, record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return array.NewRecordReader(head.Schema, records)
}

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
