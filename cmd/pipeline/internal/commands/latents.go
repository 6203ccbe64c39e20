package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"neurovenn/analysis"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/worker"
	"neurovenn/features/latent"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/option"
	"neurovenn/schemas"
)

// LatentsRequest asks for the latent dynamics of recordings. Its Settings.Latents say how.
type LatentsRequest struct {
	stage.Request
	Apply string // an output folder whose models are used in place of new ones
}

// Latents fits or applies models to each recording, and publishes the tables and their report.
func Latents(ctx context.Context, e *stage.Env, r LatentsRequest) error {
	if was, err := stage.Open(r.Apply); r.Apply != "" && err == nil { // before each recording takes its copy of the settings
		r.Settings.Latents.Apply = was.Files[schemas.LatentModels.File()]
	}
	return r.With(ctx, e.Spell, func(tasks []*stage.Task) error { return r.publish(ctx, e, tasks) })
}

func (r LatentsRequest) publish(ctx context.Context, e *stage.Env, tasks []*stage.Task) error {
	s := r.Settings.Latents
	for _, t := range tasks {
		t.Job.Latents = &worker.LatentJob{
			Binning: s.Binning(), Seed: s.Seed, HeldOut: s.HeldOut, Kinds: distinct(s.Models), Dims: distinct(s.Dims), Steps: s.MaxSteps,
		}
	}
	if r.Apply != "" {
		if err := r.giveModels(ctx, tasks, e.Spell); err != nil {
			return err
		}
	}
	return e.Publish(ctx, r.Out, stage.LatentsKind, []string{stage.Latents, stage.Report}, func(d *stage.Draft) error {
		d.Now.Settings.Latents = s
		if err := r.Read(ctx, d, tasks); err != nil {
			return err
		}
		skipCopies(d.Now.Inputs)
		if err := d.Judge(false); err != nil {
			return err
		}
		err := d.Do(stage.Latents, d.Now.InputsKey(), func(out columnar.Dir) error { return joinLatents(ctx, out, d.Now.Inputs) })
		if err != nil {
			return err
		}
		sayLatents(d)
		return writeReport(ctx, d)
	})
}

// distinct returns each value once, in order.
func distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func skipCopies(inputs []stage.Input) {
	originals := analysis.Originals{}
	for i, input := range inputs {
		if input.Result == nil {
			continue
		}
		if reason, isCopy := originals.Add(input.Result.Identity, input.Recording); isCopy {
			inputs[i].Status, inputs[i].Message = schemas.Duplicate, reason
		}
	}
}

// joinLatents puts the recordings' rows one after another.
func joinLatents(ctx context.Context, out columnar.Folder, inputs []stage.Input) (err error) {
	rows, used := make([]schemas.LatentRecording, len(inputs)), []columnar.Folder{}
	for i, input := range inputs {
		if input.Status.Used() {
			in := input.Result.Tables()
			used = append(used, in)
			err = cmp.Or(err, columnar.Each(ctx, in, schemas.LatentRecordings, func(r *schemas.LatentRecording) { rows[i] = *r }))
		}
		rows[i].Recording, rows[i].Status, rows[i].Message = input.Recording, input.Status, input.Message
	}
	for _, t := range []schemas.Layout{schemas.Latents.Layout, schemas.LatentScores.Layout, schemas.LatentModels.Layout} {
		pieces := make([]columnar.Piece, len(used))
		for i, in := range used {
			pieces[i] = columnar.Piece{In: in, File: t.File()}
		}
		err = cmp.Or(err, columnar.Copy(ctx, out, t.File(), t.Arrow(), pieces...))
	}
	return cmp.Or(err, columnar.Write(out, schemas.LatentRecordings, rows))
}

// giveModels hands each task the saved models of the recording of its name. One
// input may have any name, if the models are of one recording. Models and Dims,
// if set, choose among the saved ones.
func (r LatentsRequest) giveModels(ctx context.Context, tasks []*stage.Task, spell option.Speller) error {
	s := r.Settings.Latents
	was, err := stage.Open(r.Apply, stage.LatentsKind)
	if err == nil {
		err = was.Verify(schemas.LatentModels.File())
	}
	if err != nil {
		return option.Errorf("%s: %w", option.Name("Apply"), err)
	}
	from, _ := os.Stat(r.Apply)
	if to, err := os.Stat(r.Out); err == nil && os.SameFile(from, to) {
		return option.Errorf("%s %s would replace the fit that %s reads: choose another folder",
			option.Name("Out"), r.Out, option.Name("Apply"))
	}
	if fitted := was.Settings.Latents; fitted.Binning().Bin != s.Binning().Bin {
		return option.Errorf("%s is %g, but the models in %s have bins of %g s", option.Name("Bin"), s.Bin, r.Apply, fitted.Bin)
	}
	s.Apply = was.Files[schemas.LatentModels.File()]
	rows, err := columnar.Read(ctx, was.Tables(), schemas.LatentModels)
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(m schemas.LatentModel) bool {
		return s.Models != nil && !slices.Contains(s.Models, latent.Kind(m.Model)) || s.Dims != nil && !slices.Contains(s.Dims, m.Dims)
	})
	if len(rows) == 0 {
		return option.Errorf("%s holds no model with this %s and %s: leave them out to apply all",
			r.Apply, option.Name("Models"), option.Name("Dims"))
	}
	saved := map[string][]schemas.LatentModel{}
	for _, m := range rows {
		saved[m.Recording] = append(saved[m.Recording], m)
	}
	if len(tasks) == 1 && len(saved) == 1 {
		saved[tasks[0].Recording] = rows
	}
	for _, t := range tasks {
		if t.Job.Latents.Saved = saved[t.Recording]; t.Job.Latents.Saved == nil {
			t.Status = schemas.Failed
			t.Message = fmt.Sprintf("no saved model has its name, as %q does; names are paths below %s", rows[0].Recording, spell("Root"))
		}
	}
	s.HeldOut, s.MaxSteps = 0, 0 // they played no part
	return nil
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
	scores, scored := stage.Rows(d, schemas.LatentScores), map[string]bool{}
	for _, s := range scores {
		scored[s.Recording] = true
	}
	if len(scored) > 1 {
		d.Say("Scores", "the mean over %s", english.Count(len(scored), "recording"))
	}
	if len(scored) > 0 {
		writeMeanScores(d, scores)
	}
}

func writeMeanScores(text io.Writer, scores []schemas.LatentScore) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', tabwriter.AlignRight)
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
