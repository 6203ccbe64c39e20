package worker

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"neurovenn/export"
	"neurovenn/features/latent"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// minScored is the fewest new trials on which a saved model is scored.
const minScored = 3

// model fits or applies the models, and writes their trajectories.
func (p *population) model(ctx context.Context) error {
	out := export.CreateRows(filepath.Join(p.Out, schemas.Latents.File()), schemas.Latents, p.Metadata)
	work := p.fit
	if len(p.saved) > 0 {
		work = p.apply
	}
	fault := work(ctx, out)
	if err := out.Close(); err != nil || fault == nil {
		return err
	}
	return inputFault{fault}
}

func (p *population) fit(ctx context.Context, out *export.RowWriter[schemas.Latent]) error {
	roles, err := p.layout.Split(p.Latents.HeldOut, p.Latents.Seed)
	if err != nil {
		return err
	}
	part := func(role latent.Role) latent.Data { return p.data.Select(latent.Having(roles, role)) }
	train, validation, test := part(latent.Train), part(latent.Validation), part(latent.Test)
	if unused := len(part(latent.Unused).Trials); unused > 0 {
		p.remarkf("trials not trained on for overlapping held-out ones: %d", unused)
	}
	baselines, err := latent.ScoreBaselines(ctx, train, validation, test, p.run(0))
	if err != nil {
		return err
	}
	p.addBaselines(baselines, test)
	for _, fit := range p.Latents.Fits {
		run := p.run((1 - readingShare) / float64(len(p.Latents.Fits)))
		m, history, err := latent.Fit(ctx, train, validation, latent.Options{Kind: fit.Kind, Dims: fit.Dims, Steps: fit.Steps, Run: run})
		if err != nil {
			return fmt.Errorf("%s with --dims %d: %w", fit.Kind, fit.Dims, err)
		}
		if !history.Converged {
			p.remarkf("%s with --dims %d had not converged after %d steps", fit.Kind, fit.Dims, history.Steps)
		}
		saved := export.SavedModel{
			Bin: p.layout.Bin, Subject: p.rec.Subject, Units: export.SavedUnits(p.rec), Spikes: p.spikes,
			Fitted: p.layout.Time(roles, latent.Train, latent.Validation), Model: m,
		}
		row, err := saved.Row(p.Reading.Name, history)
		if err = errors.Join(err, p.use(ctx, out, m, roles, test, run)); err != nil {
			return err
		}
		p.Models = append(p.Models, row)
	}
	return nil
}

// apply scores saved models only on the trials that their fit cannot have seen.
func (p *population) apply(ctx context.Context, out *export.RowWriter[schemas.Latent]) error {
	p.Models = p.Latents.Saved
	var fitted []recording.Span
	if first := p.saved[0]; p.Models[0].Recording == p.Reading.Name || first.Spikes == p.spikes {
		fitted = recording.Union(first.Fitted)
	}
	if p.Models[0].Recording != p.Reading.Name {
		p.remarkf("taken to hold the same neurons as %s", p.Models[0].Recording)
	}
	var roles []latent.Role
	for _, seen := range p.layout.Overlapping(fitted) {
		if roles = append(roles, latent.Test); seen {
			roles[len(roles)-1] = latent.Seen
		}
	}
	test := p.saved[0].Model.Known(p.data.Select(latent.Having(roles, latent.Test)))
	if len(test.Trials) < minScored {
		p.remarkf("not scored: that takes %d trials that are new to the model, and there are %d", minScored, len(test.Trials))
		test.Trials = nil
	} else {
		switch baselines, err := latent.CrossBaselines(ctx, test, p.run(0)); {
		case errors.Is(err, latent.ErrNoSpikes):
			p.remarkf("not scored: %v", err)
			test.Trials = nil
		case err != nil:
			return err
		default:
			p.addBaselines(baselines, test)
		}
	}
	for _, saved := range p.saved {
		if err := p.use(ctx, out, saved.Model, roles, test, p.run((1-readingShare)/float64(len(p.saved)))); err != nil {
			return err
		}
	}
	return nil
}

// use writes a model's trajectories, and scores it if there are test trials.
func (p *population) use(ctx context.Context, out *export.RowWriter[schemas.Latent], m *latent.Model, roles []latent.Role, test latent.Data, run latent.Run) error {
	paths, err := m.Infer(ctx, p.data, run)
	if err != nil {
		return err
	}
	export.AddTrajectories(out, p.Reading.Name, p.rec.Concepts, m, p.layout, roles, paths)
	if len(test.Trials) == 0 {
		return nil
	}
	score, err := m.Score(ctx, test, run)
	p.addScore(string(m.Kind), m.Dims, score, test)
	return err
}

func (p *population) addBaselines(b latent.Baselines, test latent.Data) {
	p.addScore(schemas.ConstantBaseline, 0, b.Constant, test)
	p.addScore(schemas.PSTHBaseline, 0, b.PSTH, test)
}

func (p *population) addScore(model string, dims int, s latent.Score, test latent.Data) {
	p.Scores = append(p.Scores, schemas.LatentScore{
		Recording: p.Reading.Name, Model: model, Dims: dims, BitsPerSpike: s.BitsPerSpike, StandardError: s.StandardError,
		OneStepAhead: s.OneStepAhead, Trials: len(test.Trials), Spikes: s.Spikes,
	})
}

// run reports a share of the job's progress as heartbeats. How many there
// will be is unknown, so each takes a little of what is left.
func (p *population) run(share float64) latent.Run {
	const beats = 700 // for two thirds of the share
	var mu sync.Mutex
	return latent.Run{Seed: p.Latents.Seed, Jobs: p.Threads, Heartbeat: func() {
		mu.Lock()
		defer mu.Unlock()
		p.progress(share / beats)
		share -= share / beats
	}}
}
