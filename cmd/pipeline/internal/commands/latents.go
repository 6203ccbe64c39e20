package commands

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"neurovenn/analysis"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/features/latent"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/schemas"
)

// Latents fits models to each recording, or applies those of the output folder apply, and publishes the tables and their report.
func Latents(ctx context.Context, e *stage.Env, r stage.Request, apply string) (err error) {
	var saved []schemas.LatentModel
	if apply != "" { // before each recording takes its copy of the settings, by which its result is cached
		if saved, err = savedModels(ctx, apply, r.Out, r.Settings.Latents); err != nil {
			return err
		}
	}
	return r.With(ctx, e, func(tasks []*stage.Task) error {
		if apply != "" {
			giveModels(tasks, saved, e.Spell)
		}
		return e.Publish(ctx, r.Out, stage.LatentsKind, []string{stage.Latents, stage.Report}, func(d *stage.Draft) error {
			d.Now.Settings = r.Settings
			if err := r.Read(ctx, d, tasks); err != nil {
				return err
			}
			recordings := d.Recordings()
			analysis.SkipCopies(recordings)
			if err := d.Judge(recordings, false); err != nil {
				return err
			}
			err := d.Do(stage.Latents, d.Now.InputsKey(), func(out columnar.Folder) error { return joinLatents(ctx, out, d.Now.Inputs) })
			if err != nil {
				return err
			}
			sayLatents(d)
			return writeReport(ctx, d)
		})
	})
}

// joinLatents puts the recordings' rows one after another.
func joinLatents(ctx context.Context, out columnar.Folder, inputs []stage.Input) (err error) {
	rows, pieces := make([]schemas.LatentRecording, len(inputs)), []columnar.Piece{}
	for i, input := range inputs {
		if input.Status.Used() {
			in := input.Result.Tables()
			pieces = append(pieces, columnar.Piece{In: in})
			err = cmp.Or(err, columnar.Each(ctx, in, schemas.LatentRecordings, func(r *schemas.LatentRecording) { rows[i] = *r }))
		}
		rows[i].Recording, rows[i].Status, rows[i].Message = input.Recording, input.Status, input.Message
	}
	for _, t := range []schemas.Layout{schemas.Latents.Layout, schemas.LatentScores.Layout, schemas.LatentModels.Layout} {
		for i := range pieces {
			pieces[i].File = t.File()
		}
		err = cmp.Or(err, columnar.Copy(ctx, out, t.File(), t.Arrow(), pieces...))
	}
	return cmp.Or(err, columnar.Write(out, schemas.LatentRecordings, rows))
}

// savedModels returns the models in dir, among which Models and Dims choose if they are set, and notes them in the settings.
func savedModels(ctx context.Context, dir, out string, s *settings.Latents) ([]schemas.LatentModel, error) {
	was, err := stage.Open(dir, stage.LatentsKind)
	if err == nil {
		err = was.Verify(schemas.LatentModels.File())
	}
	from, _ := os.Stat(dir)
	switch to, _ := os.Stat(out); {
	case err != nil:
		return nil, option.Errorf("%s: %w", option.Name("Apply"), err)
	case os.SameFile(from, to):
		return nil, option.Errorf("%s %s would replace the fit that %s reads: choose another folder",
			option.Name("Out"), out, option.Name("Apply"))
	case was.Settings.Latents.Binning().Bin != s.Binning().Bin:
		return nil, option.Errorf("%s is %g, but the models in %s have bins of %g s",
			option.Name("Bin"), s.Bin, dir, was.Settings.Latents.Bin)
	}
	s.Apply, s.HeldOut, s.MaxSteps = was.Files[schemas.LatentModels.File()], 0, 0 // the last two play no part
	rows, err := columnar.Read(ctx, was.Tables(), schemas.LatentModels)
	rows = slices.DeleteFunc(rows, func(m schemas.LatentModel) bool {
		return s.Models != nil && !slices.Contains(s.Models, latent.Kind(m.Model)) || s.Dims != nil && !slices.Contains(s.Dims, m.Dims)
	})
	if err == nil && len(rows) == 0 {
		err = option.Errorf("%s holds no model with this %s and %s: leave them out to apply all",
			dir, option.Name("Models"), option.Name("Dims"))
	}
	return rows, err
}

// giveModels hands each task the models of the recording of its name. One input may have any name, if the models are of one recording.
func giveModels(tasks []*stage.Task, rows []schemas.LatentModel, spell option.Speller) {
	saved := seq.Group(rows, func(m schemas.LatentModel) string { return m.Recording })
	if len(tasks) == 1 && len(saved) == 1 {
		saved[tasks[0].Recording] = rows
	}
	for _, t := range tasks {
		if t.Job.Saved = saved[t.Recording]; t.Job.Saved == nil {
			t.Status = schemas.Failed
			t.Message = fmt.Sprintf("no saved model has its name, as %q does; names are paths below %s", rows[0].Recording, spell("Root"))
		}
	}
}

// sayLatents sums up the recordings, with each model's scores averaged over them.
func sayLatents(d *stage.Draft) {
	var used []schemas.Recording
	var units, trials int
	for _, r := range stage.Rows(d, schemas.LatentRecordings) {
		if r.Status.Used() {
			used = append(used, schemas.Recording{Recording: r.Recording, Source: r.Source, Message: r.Message})
			units, trials = units+r.Units, trials+r.Trials
		}
	}
	d.Say("Recordings", "%s, with %s and %s", english.Grouped(len(used)), english.Count(units, "unit"), english.Count(trials, "trial"))
	sayRemarks(d, used)
	scores := stage.Rows(d, schemas.LatentScores)
	scored := seq.Set(scores, func(s schemas.LatentScore) string { return s.Recording })
	if len(scored) > 1 {
		d.Say("Scores", "the mean over %s", english.Count(len(scored), "recording"))
	}
	if len(scored) == 0 {
		return
	}
	table := tabwriter.NewWriter(d, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%-20s\tDims\tBits/spike\tOne step ahead\t\n", "Held out")
	for len(scores) > 0 {
		first, n, bits, ahead := scores[0], 0.0, 0.0, 0.0
		scores = slices.DeleteFunc(scores, func(s schemas.LatentScore) bool {
			same := s.Model == first.Model && s.Dims == first.Dims
			if same {
				n, bits, ahead = n+1, bits+s.BitsPerSpike, ahead+s.OneStepAhead
			}
			return same
		})
		fmt.Fprintf(table, "%s\t%d\t%.4f\t%.4f\t\n", first.Model, first.Dims, bits/n, ahead/n)
	}
	_ = table.Flush() // a summary never fails
}
