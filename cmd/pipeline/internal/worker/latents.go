package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"neurovenn/analysis"
	"neurovenn/export/tables"
	"neurovenn/features/counts"
	"neurovenn/features/latent"
	"neurovenn/ingest"
	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

const (
	modelsPart  = 0.9 // the proportion of a job's progress that follows reading
	minScored   = 3   // the fewest new trials on which a saved model is scored
	coresPerFit = 4   // more would stay idle
)

// population is one recording's binned spikes, on their way to tables.
type population struct {
	*Job
	rec    *recording.Recording
	layout *latent.Layout
	fitted []recording.Span     // the time that the models are, or were, fitted to
	spikes string               // digest of the spikes in that time
	saved  []*tables.SavedModel // parallel to Saved

	row    schemas.LatentRecording
	scores []schemas.LatentScore
}

// latents lets go of the file before it fits, so that the file may change during a long fit.
func (j *Job) latents(ctx context.Context) (*analysis.Result, error) {
	p := &population{Job: j}
	result, err := j.ReadFile(ctx, p.read)
	if result == nil {
		return nil, err
	}
	trajectories := columnar.Stream(j.Out, schemas.Latents, nil)
	fault := analysis.Fault(p.model(ctx, trajectories))
	if err := cmp.Or(trajectories.Close(), fault); err != nil {
		return nil, err
	}
	for i := range p.scores {
		p.scores[i].Recording = p.row.Recording
	}
	result.Row = schemas.Recording{Message: p.row.Message, Units: p.row.Units, Trials: p.row.Trials}
	return result, errors.Join(columnar.Write(j.Out, schemas.LatentRecordings, []schemas.LatentRecording{p.row}),
		columnar.Write(j.Out, schemas.LatentScores, p.scores), columnar.Write(j.Out, schemas.LatentModels, j.Saved))
}

// plan lays out the trials, and refuses what it can before any spike is read.
func (p *population) plan() (err error) {
	if p.rec.Counted {
		return errors.New("it holds counts alone, and latents need spike times")
	}
	if len(p.rec.Units) < 2 {
		return errors.New("one unit is no population: latents need at least two")
	}
	binning, dims := p.Latents.Binning(), 1
	if p.Saved == nil {
		dims = slices.Max(p.Latents.Dims)
	}
	for _, row := range p.Saved {
		saved, err := tables.DecodeModel(row)
		if err == nil {
			err = saved.Suits(p.rec, binning.Bin)
		}
		if err != nil {
			return err
		}
		p.saved, dims = append(p.saved, saved), max(dims, saved.Model.Dims)
	}
	if p.layout, err = latent.NewLayout(p.rec, binning, dims); err != nil {
		return err
	}
	if p.Saved != nil {
		p.fitted = recording.Union(p.saved[0].Fitted)
		return nil
	}
	err = p.layout.Split(p.Latents.HeldOut, p.Latents.Seed)
	p.fitted = p.layout.Time(latent.Train, latent.Validation)
	return err
}

// read bins the spikes.
func (p *population) read(_ context.Context, source *ingest.Checked) (_ *analysis.Result, err error) {
	p.rec = source.Recording()
	if err := p.plan(); err != nil {
		return nil, analysis.Fault(err)
	}
	trains, fitted := make([]string, len(p.rec.Units)), xxh3.New()
	var spikes, seen []recording.Time
	for u := range p.rec.Units {
		if spikes, err = source.Spikes(u, spikes[:0]); err != nil {
			return nil, analysis.Fault(err)
		}
		p.layout.Count(u, spikes)
		trains[u], seen = analysis.TrainDigest(spikes), seen[:0]
		for _, span := range p.fitted {
			seen = append(seen, counts.Within(spikes, span)...)
		}
		fmt.Fprintln(fitted, analysis.TrainDigest(seen))
		p.Progress((1 - modelsPart) / float64(len(p.rec.Units)))
	}
	p.spikes = fmt.Sprintf("%x", fitted.Sum128().Bytes())
	id := analysis.Identity{Digest: analysis.DataDigest(p.rec, trains)}

	report, err := source.Finish()
	report.TrialsUnobserved = p.layout.Unobserved
	p.row = schemas.LatentRecording{
		Recording: p.Reading.Name, Subject: p.rec.Subject, Status: schemas.OK, Source: report.Choice(),
		Message: report.Remarks().Spell(p.Spell), Units: len(p.rec.Units), Trials: len(p.layout.Trials), Bins: p.layout.Data.Bins(),
	}
	if p.layout.Short > 0 {
		p.remarkf("trials left out for having no stop time a bin after their onset: %d", p.layout.Short)
	}
	return &analysis.Result{Identity: id}, analysis.Fault(err)
}

func (p *population) remarkf(format string, args ...any) {
	p.row.Message = strings.TrimPrefix(p.row.Message+"; "+option.Textf(format, args...).Spell(p.Spell), "; ")
}

// model writes each model's trajectories, and scores it if the baselines can be.
func (p *population) model(ctx context.Context, trajectories *columnar.RowWriter[schemas.Latent]) error {
	prepare, part := p.fit, 0.0
	if p.Saved != nil {
		prepare, part = p.adopt, modelsPart/float64(len(p.Saved))
	}
	if err := prepare(ctx); err != nil {
		return err
	}
	for _, saved := range p.saved {
		m, run := saved.Model, p.run(part)
		paths, err := m.Infer(ctx, p.layout.Data, run)
		if err != nil {
			return err
		}
		tables.AddTrajectories(trajectories, p.Reading.Name, p.rec.Concepts, m, p.layout, paths)
		if p.scores == nil {
			continue
		}
		score, err := m.Score(ctx, p.layout.Part(latent.Test), run)
		if err != nil {
			return err
		}
		p.scores = append(p.scores, score)
	}
	return nil
}

// fit fits each kind of model with each size, several at once if one would leave cores idle, and adds them to Saved.
func (p *population) fit(ctx context.Context) (err error) {
	s, train, validation := p.Latents, p.layout.Part(latent.Train), p.layout.Part(latent.Validation)
	if unused := len(p.layout.Part(latent.Unused).Trials); unused > 0 {
		p.remarkf("trials not trained on for overlapping held-out ones: %d", unused)
	}
	if p.scores, err = latent.ScoreBaselines(ctx, train, validation, p.layout.Part(latent.Test), p.run(0)); err != nil {
		return err
	}
	kinds, sizes := slices.Compact(slices.Sorted(slices.Values(s.Models))), slices.Compact(slices.Sorted(slices.Values(s.Dims)))
	n := len(kinds) * len(sizes)
	p.Saved, p.saved = make([]schemas.LatentModel, n), make([]*tables.SavedModel, n)
	err = parallel.For(ctx, n, (p.Threads+coresPerFit-1)/coresPerFit, func(_, i int) error {
		o := latent.Options{Kind: kinds[i/len(sizes)], Dims: sizes[i%len(sizes)], Steps: s.MaxSteps, Run: p.run(modelsPart / float64(n))}
		m, history, err := latent.Fit(ctx, train, validation, o)
		if err != nil {
			return option.Errorf("%s with %s %d: %w", o.Kind, option.Name("Dims"), o.Dims, err)
		}
		p.saved[i] = &tables.SavedModel{
			Bin: p.layout.Bin, Subject: p.rec.Subject, Units: tables.SavedUnits(p.rec), Fitted: p.fitted, Spikes: p.spikes, Model: m,
		}
		p.Saved[i], err = p.saved[i].Row(p.Reading.Name, history)
		return err
	})
	if err != nil {
		return err
	}
	for _, m := range p.Saved {
		if !m.Converged {
			p.remarkf("%s with %s %d had not converged after %d steps", m.Model, option.Name("Dims"), m.Dims, m.Steps)
		}
	}
	return nil
}

// adopt sets aside the trials that the saved models' fit may have seen, and scores the baselines on the others.
func (p *population) adopt(ctx context.Context) (err error) {
	if p.Saved[0].Recording == p.Reading.Name || p.saved[0].Spikes == p.spikes {
		p.layout.SetAside(p.fitted, latent.Seen, latent.Test)
	} else { // another session, on its own clock
		p.remarkf("taken to hold the same neurons as %s", p.Saved[0].Recording)
	}
	test := p.saved[0].Model.Known(p.layout.Part(latent.Test))
	if len(test.Trials) < minScored {
		p.remarkf("not scored: that takes %d trials that are new to the model, and there are %d", minScored, len(test.Trials))
		return nil
	}
	if p.scores, err = latent.CrossBaselines(ctx, test, p.run(0)); errors.Is(err, latent.ErrNoSpikes) {
		p.remarkf("not scored: %v", err)
		return nil
	}
	return err
}

// run reports a proportion of the job's progress as heartbeats. How many there
// will be is unknown, so each takes a little of what is left.
func (p *population) run(part float64) latent.Run {
	const beats = 700 // for two thirds of it
	var beat atomic.Int64
	heartbeat := func() { p.Progress(part / beats * math.Exp(-float64(beat.Add(1))/beats)) }
	return latent.Run{Seed: p.Latents.Seed, Jobs: p.Threads, Heartbeat: heartbeat}
}
