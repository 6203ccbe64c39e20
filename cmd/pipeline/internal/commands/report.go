package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/private"
	"neurovenn/export/report"
	"neurovenn/features/decode"
	"neurovenn/ingest/pictures"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// Report writes the page for the results in dir. Naming the folder of pictures is not enough
// to show them, since a settings file may do that for screening.
func Report(ctx context.Context, e *stage.Env, dir, folder string, withPictures bool) error {
	kinds := []stage.Kind{stage.StudyKind, stage.TableKind, stage.CompareKind, stage.LatentsKind}
	return e.Extend(ctx, dir, stage.Report, kinds, func(d *stage.Draft) (err error) {
		var shown []report.Picture
		if withPictures {
			if shown, err = reportPictures(ctx, e, d.Was, folder); err != nil {
				return err
			}
		} else if folder != "" {
			e.Warn("the page shows pictures only under " + e.Spell("WithPictures"))
		}
		return writeReport(ctx, d, shown...)
	})
}

// writeReport writes the page. If the tables are unchanged, it keeps the costly part
// of the published one, and renews the dates and the news.
func writeReport(ctx context.Context, d *stage.Draft, shown ...report.Picture) error {
	view, err := private.Open(ctx, columnar.Dir{Path: d.Path}, d.Now.Dropped...)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	run, path := describe(d, view, shown), filepath.Join(d.Path, stage.ReportFile)
	err = d.Do(stage.Report, "", func(columnar.Folder) error {
		defer d.StartSpinner("Writing the report").Stop()
		return report.Write(ctx, &page, view, run)
	})
	if err == nil && page.Len() == 0 {
		published, readErr := os.ReadFile(path)
		err = cmp.Or(readErr, report.Refresh(ctx, &page, view, run, published))
	}
	if err = cmp.Or(err, os.RemoveAll(path)); err != nil { // a page that was carried over is the published file too
		return err
	}
	d.Say("Report", "%s", filepath.Join(d.Dir.Path, stage.ReportFile))
	return os.WriteFile(path, page.Bytes(), 0o666)
}

// describe tells the page about this run, as the view words its tables, without paths and dates: the page is mailed.
func describe(d *stage.Draft, view *private.View, shown []report.Picture) report.Run {
	run := report.Run{Version: d.Version, Written: time.Now(), Ingested: d.Now.Step(stage.Ingest).Finished}
	run.Settings = reportSettings(d.Now.Settings, view)
	if dropped := d.Now.Dropped; len(dropped) > 0 && d.Now.Has(stage.Ingest) {
		run.Warnings = []string{view.Text("Dropped, since they left the inputs: " + label.List(dropped, 8) + ".")}
	}
	for _, line := range d.Now.Stale() {
		run.Warnings = append(run.Warnings, view.Text("Stale: "+line+". Its last good result stands."))
	}
	for _, input := range d.Now.Inputs {
		if input.Read && d.Now.Has(stage.Ingest) {
			run.Read = append(run.Read, view.Text(input.Recording))
		}
	}
	for _, p := range shown {
		run.Pictures = append(run.Pictures, report.Picture{Pool: view.Text(p.Pool), Concept: view.Text(p.Concept), Image: p.Image})
	}
	return run
}

func reportSettings(s settings.Settings, view *private.View) report.Settings {
	r := report.Settings{Pooling: string(s.Pool), JSON: view.JSON(s.JSON())}
	if in := s.Ingest; in != nil {
		r.Testing = new(in.Testing())
		for _, l := range append([]settings.Section{{Layout: in.Layout}}, in.Sections...) {
			add := func(to *[]string, texts []string) {
				for _, text := range texts {
					*to = append(*to, view.Text(text)+english.If(l.Match != "", " (in "+view.Text(l.Match)+")"))
				}
			}
			add(&r.UnitFilters, l.Units)
			add(&r.TrialFilters, l.Trials)
			add(&r.Excluded, l.Exclude)
			r.UnitList = r.UnitList || l.UnitList.SHA256 != ""
			r.TrialList, r.ConceptMap = r.TrialList || l.TrialList.SHA256 != "", r.ConceptMap || l.ConceptMap.SHA256 != ""
		}
	}
	if s.Intersect != nil {
		r.Shuffles = s.Intersect.Shuffles
		r.Order, r.FDR, r.Pairs = s.Intersect.Order, s.Intersect.FDR, s.Intersect.Pairs.SHA256 != ""
	}
	if s.Compare != nil {
		r.FDR, r.Pairs = s.Compare.FDR, s.Compare.Pairs.SHA256 != ""
	}
	if s.Decode != nil {
		r.Permutations = cmp.Or(s.Decode.Shuffles, decode.DefaultShuffles)
	}
	if s.Recover != nil {
		r.Method = string(s.Recover.Method)
	}
	return r
}

// gallery returns those pictures of a recording's concepts that there are.
type gallery func(recording string, concepts []string) map[string]image.Image

// openGallery looks in a folder, if one is named, before it looks in a recording's own file. A picture
// that cannot be read gets a warning, since the figures are of use without it.
func openGallery(ctx context.Context, e *stage.Env, inputs []stage.Input, path string) (_ gallery, err error) {
	var folder pictures.Folder
	if path != "" {
		folder, err = pictures.OpenFolder(path)
	}
	files, isNew := map[string]stage.Input{}, seq.IsNew[string]()
	for _, input := range inputs {
		files[input.Recording] = input
	}
	return func(recording string, concepts []string) map[string]image.Image {
		found, faults := make([]image.Image, len(concepts)), make([]error, len(concepts))
		// What follows a signal is never published.
		_ = parallel.Each(ctx, len(concepts), e.Jobs, func(_, i int) { found[i], faults[i] = folder.Find(recording, concepts[i]) })
		all, lacking := map[string]image.Image{}, []string{}
		for i, picture := range found {
			if picture == nil {
				lacking = append(lacking, concepts[i])
			} else {
				all[concepts[i]] = picture
			}
		}
		// A file that has moved or changed since it was read shows nothing.
		file := files[recording]
		if info, err := os.Stat(file.Path); err == nil && info.Size() == file.Size && len(lacking) > 0 && ctx.Err() == nil {
			own, err := pictures.InFile(file.Path, lacking)
			maps.Copy(all, own)
			faults = append(faults, err)
		}
		for _, fault := range faults {
			if fault != nil && isNew(fault.Error()) {
				e.Warn("a picture is left out: " + fault.Error())
			}
		}
		return all
	}, err
}

// reportPictures returns a picture of each concept, or of each of its stimuli, that some unit of a pool responds to.
func reportPictures(ctx context.Context, e *stage.Env, was stage.Results, folder string) ([]report.Picture, error) {
	type shown struct{ pool, concept string }
	pools, responded, isNew := map[string]string{}, map[string][]string{}, seq.IsNew[shown]()
	stimuli := map[shown][]string{} // by recording
	picturesOf, err := openGallery(ctx, e, was.Inputs, folder)
	tables := was.Tables()
	err = errors.Join(err,
		columnar.EachIfAny(ctx, tables, schemas.Trials, func(t *schemas.Trial) {
			if key := (shown{t.Recording, t.Concept}); t.Stimulus != "" && !slices.Contains(stimuli[key], t.Stimulus) {
				stimuli[key] = append(stimuli[key], t.Stimulus)
			}
		}),
		columnar.EachIfAny(ctx, tables, schemas.Recordings, func(r *schemas.Recording) { pools[r.Recording] = r.Pool }),
		columnar.EachIfAny(ctx, tables, schemas.Responses, func(r *schemas.Response) {
			if (r.Responsive || r.StimuliResponding > 0) && isNew(shown{pools[r.Recording], r.Concept}) {
				responded[r.Recording] = slices.Concat(responded[r.Recording], stimuli[shown{r.Recording, r.Concept}], []string{r.Concept})
			}
		}))
	if err != nil {
		return nil, err
	}
	var all []report.Picture
	for _, recording := range slices.Sorted(maps.Keys(responded)) {
		found := picturesOf(recording, responded[recording])
		for _, concept := range slices.Sorted(maps.Keys(found)) {
			all = append(all, report.Picture{Pool: pools[recording], Concept: concept, Image: found[concept]})
		}
	}
	if all == nil {
		e.Warn("no picture of any concept was found")
	}
	return all, nil
}
