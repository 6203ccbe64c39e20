package commands

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/export/figures"
	"neurovenn/features/screen"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// Screen picks concepts for each recording of dir, and draws its cells into out, with the pictures in a folder if one is named.
func Screen(ctx context.Context, e *stage.Env, dir, out, folder string, pick int, format figures.Format) error {
	was, err := stage.Open(dir, stage.StudyKind)
	if err != nil {
		return err
	}
	picturesOf, err := openGallery(ctx, e, was.Inputs, folder)
	if err := cmp.Or(was.Verify(was.Names()...), err); err != nil {
		return err
	}
	tables, tests := was.Tables(), map[string][]screen.Test{}
	study, err := figures.Read(ctx, tables, func(u *figures.Unit, row *schemas.Response) {
		neuron := u.Neuron
		if neuron < 0 { // the tables name none
			neuron = -1 - row.Unit
		}
		tests[row.Recording] = append(tests[row.Recording],
			screen.Test{Neuron: neuron, Concept: row.Concept, Z: row.Z, Responsive: row.Responsive})
	})
	if err := cmp.Or(err, study.ReadForPrint(ctx, tables)); err != nil {
		return err
	}
	for _, input := range was.Inputs {
		if input.Status != schemas.OK && input.Status != schemas.Duplicate {
			e.Warn(fmt.Sprintf("%s is %s: %s", input.Recording, input.Status, input.Message))
		}
	}
	albums, timing := make([]figures.Album, len(study.Recordings)), was.Settings.Ingest.Testing()
	if err := parallel.Each(ctx, len(albums), e.Jobs, func(_, i int) {
		r := study.Recordings[i]
		albums[i] = figures.Album{Recording: r, Choice: screen.Choose(tests[r.Name], pick), Timing: timing}
	}); err != nil {
		return err
	}
	var found int
	var summary strings.Builder
	for i := range albums {
		s := &albums[i]
		names := seq.Map(s.Picks(), func(pick screen.Concept) string { return pick.Name })
		s.Pictures = picturesOf(s.Name, s.PictureNames())
		found += len(s.Pictures)
		fmt.Fprintf(&summary, "%s: %s\n  %s\n", label.Printable(s.Name), s.Summary(), label.List(names, 20))
	}
	if err := store.Deliver(out, "screen", func(draft string) error { return writeScreening(ctx, e, draft, albums, format) }); err != nil {
		return err
	}
	if found > 0 || folder != "" {
		fmt.Fprintf(&summary, "Found %s of the stimuli and concepts drawn.\n", english.Count(found, "picture"))
	}
	e.Info(fmt.Sprintf("%sWrote %s, and figures in a folder for each recording", &summary, filepath.Join(out, tableFile)),
		"recordings", len(albums), "out", out)
	return nil
}

const tableFile = "best_concepts.csv"

// folderOf keeps a name from a table's column, which may be any text, within the output folder.
func folderOf(recording string) string {
	if filepath.IsLocal(recording) && filepath.Clean(recording) == recording && recording[0] != '.' {
		return recording
	}
	return "_" + url.PathEscape(recording)
}

func writeScreening(ctx context.Context, e *stage.Env, dir string, albums []figures.Album, format figures.Format) error {
	rows := [][]string{{"recording", "rank", "concept", "neurons", "z", "picked", "units"}}
	var tasks []func() error
	for _, s := range albums {
		folder := filepath.Join(dir, folderOf(s.Name))
		tasks = append(tasks, func() error { return s.SaveSheet(filepath.Join(folder, "contact-sheet"), format) })
		units := map[string][]string{}
		for _, u := range s.Cells() {
			number := strconv.Itoa(u.Unit.Unit)
			tasks = append(tasks, func() error { return s.SaveCell(u, filepath.Join(folder, "unit-"+number), format) })
			for _, r := range u.Responses {
				if r.Responsive {
					units[r.Concept] = append(units[r.Concept], number)
				}
			}
		}
		for i, c := range s.Concepts {
			rows = append(rows, []string{
				s.Name, strconv.Itoa(i + 1), c.Name, strconv.Itoa(len(c.Neurons)), strconv.FormatFloat(c.Z, 'f', 2, 64),
				strings.ToUpper(strconv.FormatBool(c.Picked)), strings.Join(units[c.Name], " "),
			})
		}
	}
	return cmp.Or(columnar.WriteSheet(filepath.Join(dir, tableFile), rows),
		e.For(ctx, "Drawing", len(tasks), func(i int) error { return tasks[i]() }))
}
