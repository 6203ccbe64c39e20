// Package commands does the work of each command, once its flags have been read.
package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"neurovenn/analysis"
	"neurovenn/assemblies"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/cmd/pipeline/internal/worker"
	"neurovenn/features/decode"
	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// Run analyses the recordings and publishes the tables or, if dry, only lists what it would read.
func Run(ctx context.Context, e *stage.Env, r stage.Request, dry bool) error {
	return r.With(ctx, e, func(tasks []*stage.Task) error {
		if dry {
			return r.DryRun(ctx, e, tasks)
		}
		return ingestInto(ctx, e, r, func(d *stage.Draft) error { return r.Read(ctx, d, tasks) })
	})
}

// ingestInto publishes the ingest tables of the inputs that gather gives a draft and, if r has their settings, those of the later stages.
func ingestInto(ctx context.Context, e *stage.Env, r stage.Request, gather func(*stage.Draft) error) error {
	s, stages := r.Settings, []string{stage.Ingest}
	if s.Recover != nil {
		stages = append(stages, stage.Intersect, stage.Recover, stage.Report)
		s.Intersect.Seed, s.Recover.Seed = s.Ingest.Seed, s.Ingest.Seed
		if err := s.Intersect.Read(ctx); err != nil {
			return err
		}
	}
	return publishStudy(ctx, e, r.Out, stages, r.AllowEmpty, func(d *stage.Draft) error {
		d.Now.Settings = s
		return gather(d)
	})
}

// Intersect redoes the intersect stage in dir, and removes what came after it.
// A pooling other than "" regroups the recordings first.
func Intersect(ctx context.Context, e *stage.Env, dir string, pooling pool.Pooling, s settings.Intersect) error {
	_, err := store.Open(dir)
	if err = cmp.Or(err, s.Read(ctx)); err != nil {
		return err
	}
	err = publishStudy(ctx, e, dir, []string{stage.Ingest, stage.Intersect}, false, func(d *stage.Draft) error {
		was := d.Was.Settings
		d.Now.Settings = settings.Settings{Ingest: was.Ingest, Pool: cmp.Or(pooling, was.Pool), Intersect: &s}
		if d.Now.Settings.Pool == was.Pool {
			return d.Carry(stage.Ingest)
		}
		_, own, err := openParts(ctx, []string{dir}, pooling)
		if err != nil {
			return err
		}
		return adopt(ctx, d, own, false)
	})
	if errors.Is(err, stage.ErrSkipped) { // that was news when they were read
		return nil
	}
	return err
}

// Recover redoes the recover stage in dir.
func Recover(ctx context.Context, e *stage.Env, dir string, s settings.Recover) error {
	if _, err := store.Open(dir); err != nil {
		return err
	}
	return publishStudy(ctx, e, dir, []string{stage.Recover}, false, func(d *stage.Draft) error {
		was := d.Was.Settings
		d.Now.Settings = settings.Settings{Ingest: was.Ingest, Pool: was.Pool, Intersect: was.Intersect, Recover: &s}
		return cmp.Or(d.Carry(stage.Ingest), d.Carry(stage.Intersect))
	})
}

// Decode adds the decoding and the confusions to the results in dir, and to their report if they have one.
func Decode(ctx context.Context, e *stage.Env, dir string, s decode.Options) error {
	return e.Extend(ctx, dir, stage.Decode, []stage.Kind{stage.StudyKind}, func(d *stage.Draft) error {
		d.Now.Settings.Decode = &s
		if err := analyse(ctx, d, false, stage.Decode); err != nil {
			return err
		}
		sayDecoding(d)
		if !d.Now.Has(stage.Report) {
			return nil
		}
		d.Now.Stages = slices.DeleteFunc(d.Now.Stages, func(s stage.Step) bool { return s.Stage == stage.Report })
		return writeReport(ctx, d)
	})
}

// publishStudy makes those of the stages that prepare has not carried over, and sums them up.
func publishStudy(ctx context.Context, e *stage.Env, out string, stages []string, allowEmpty bool, prepare func(*stage.Draft) error) error {
	return e.Publish(ctx, out, stage.StudyKind, stages, func(d *stage.Draft) error {
		if err := prepare(d); err != nil {
			return err
		}
		todo := slices.DeleteFunc(slices.Clone(stages), func(name string) bool { return name == stage.Report || d.Now.Has(name) })
		if err := analyse(ctx, d, allowEmpty, todo...); err != nil {
			return err
		}
		if err := sayStudy(ctx, d); err != nil || !slices.Contains(stages, stage.Report) {
			return err
		}
		return writeReport(ctx, d)
	})
}

// analyse gives a draft the tables of some stages, under its settings.
func analyse(ctx context.Context, d *stage.Draft, allowEmpty bool, stages ...string) error {
	s := d.Now.Settings
	study := &analysis.Study{Pool: s.Pool, Angles: s.Ingest.Angles, Testing: s.Ingest.Testing(), Spell: d.Spell}
	if stages[0] == stage.Ingest {
		study.Recordings = d.Recordings()
	}
	if in := s.Intersect; in != nil {
		study.Options = pool.Options{Order: in.Order, FDR: in.FDR, Shuffles: in.Shuffles, Seed: in.Seed, Method: assemblies.Auto}
		study.Pairs = in.Related
	}
	if s.Recover != nil {
		study.Options.Seed, study.Options.Method = s.Recover.Seed, s.Recover.Method
	}
	study.Options.Jobs = d.Jobs
	if s.Decode != nil {
		study.Decoding = *s.Decode
	}
	err := study.Run(ctx, output{d, study, allowEmpty}, stages...)
	for name, fault := range study.Faults {
		if err == nil && s.Recover == nil { // else the summary tells of it
			d.PoolFailed(name, fault.Error())
		}
	}
	return err
}

// output is a draft as the [analysis.Output] of a study.
type output struct {
	*stage.Draft
	study      *analysis.Study
	allowEmpty bool
}

var stageTitles = map[string]string{
	stage.Ingest: "Joining the recordings", stage.Intersect: "Intersecting", stage.Recover: "Finding regions", stage.Decode: "Decoding",
}

func (o output) Stage(name string, write func(columnar.Folder) error) error {
	dependsOn := string(o.study.Options.Method)
	if name == stage.Ingest {
		if !o.allowEmpty {
			warnOfIdleSections(o.Draft)
		}
		if err := o.Judge(o.study.Recordings, o.allowEmpty); err != nil {
			return err
		}
		dependsOn = o.Now.InputsKey()
	}
	return o.Do(name, dependsOn, func(out columnar.Folder) error {
		defer o.StartSpinner(stageTitles[name]).Stop()
		return write(out)
	})
}

func (o output) Share(from columnar.Piece, as string) error {
	return store.Share(filepath.Join(from.In.(columnar.Dir).Path, from.File), filepath.Join(o.Path, as))
}

// warnOfIdleSections tells of each [[input]] that matches nothing, which is likely a typing error.
func warnOfIdleSections(d *stage.Draft) {
	names := seq.Set(d.Now.Inputs, func(i stage.Input) string { return i.Recording }) // a merge may have a section for each
	for _, section := range d.Now.Settings.Ingest.Sections {
		matches := func(i stage.Input) bool {
			return section.Matches(i.Recording, i.Path) || i.Table != "" && section.Matches(i.Table, i.Path)
		}
		if !names[section.Match] && !slices.ContainsFunc(d.Now.Inputs, matches) {
			d.Warn(fmt.Sprintf("[[input]] %q matches no recording; they are named from the root, as %q is",
				section.Match, d.Now.Inputs[0].Recording))
		}
	}
}

// Inspect describes a file. A worker opens it, as it may be a damaged one.
func Inspect(ctx context.Context, e *stage.Env, path string) error {
	child := &worker.Child{Stall: worker.DefaultStall, Spell: e.Spell}
	defer child.Stop()
	outcome, err := child.Run(ctx, worker.Job{Job: analysis.Job{Path: path, Threads: 1}, Describe: true}, func(float64) {})
	if err != nil {
		return err
	}
	if outcome.Status != schemas.OK {
		return fmt.Errorf("%s: %s", path, outcome.Message)
	}
	_, err = io.WriteString(e.Stdout, stage.Printable(outcome.Message))
	return err
}
