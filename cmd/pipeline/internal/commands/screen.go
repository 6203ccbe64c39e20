package commands

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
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
	"neurovenn/schemas"
)

// screening is one recording, and what was picked from it.
type screening struct {
	figures.Album
	screen.Choice
	picks []figures.Pick
}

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
	testing := was.Settings.Ingest.Testing()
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
	sheets := make([]screening, len(study.Recordings))
	timing := figures.Timing{Baseline: testing.Baseline, Window: testing.Window, Bin: testing.Bin}
	if err := parallel.Each(ctx, len(sheets), e.Jobs, func(_, i int) {
		r := study.Recordings[i]
		sheets[i] = screening{Album: figures.Album{Recording: r, Timing: timing}, Choice: screen.Choose(tests[r.Name], pick)}
	}); err != nil {
		return err
	}
	var found int
	var summary strings.Builder
	for i := range sheets {
		s, names := &sheets[i], []string{}
		for _, c := range s.Concepts {
			if c.Picked {
				s.picks, names = append(s.picks, figures.Pick{Concept: c.Name, Neurons: len(c.Neurons)}), append(names, c.Name)
			}
		}
		s.Pictures = picturesOf(s.Name, s.drawnPictures())
		found += len(s.Pictures)
		fmt.Fprintf(&summary, "%s: %s\n  %s\n", label.Printable(s.Name), s.summary(), label.List(names, 20))
	}
	if err := store.Deliver(out, "screen", func(draft string) error { return writeScreening(ctx, e, draft, sheets, format) }); err != nil {
		return err
	}
	if found > 0 || folder != "" {
		fmt.Fprintf(&summary, "Found %s of the stimuli and concepts drawn.\n", english.Count(found, "picture"))
	}
	e.Info(fmt.Sprintf("%sWrote %s, and figures in a folder for each recording", &summary, filepath.Join(out, tableFile)),
		"recordings", len(sheets), "out", out)
	return nil
}

func (s screening) summary() string {
	if s.Neurons == 0 {
		return fmt.Sprintf("No concept cell among %s, so the picks rest on evidence too weak for a call.",
			english.Count(len(s.Units), "unit"))
	}
	text := fmt.Sprintf("%s of %s, driving %d of %s.", english.Count(len(s.picks), "pick"), english.Count(len(s.Concepts), "concept"),
		s.Driven, english.Count(s.Neurons, "responsive neuron"))
	if !s.Proved {
		text += " The search was cut short, so another set may drive more."
	}
	return text
}

func (s screening) drawnPictures() []string {
	drawn := map[string]bool{}
	for _, pick := range s.picks {
		drawn[s.PictureOf(pick.Concept)], drawn[pick.Concept] = true, true
	}
	for _, u := range s.Units {
		for _, panel := range u.Panels {
			drawn[panel.Picture], drawn[panel.Concept] = true, true
		}
	}
	for _, miss := range s.NearMisses(s.picks) {
		drawn[miss.Picture], drawn[miss.Concept] = true, true
	}
	return slices.Sorted(maps.Keys(drawn))
}

const tableFile = "best_concepts.csv"

// folderOf keeps a name from a table's column, which may be any text, within the output folder.
func folderOf(recording string) string {
	if filepath.IsLocal(recording) && filepath.Clean(recording) == recording && recording[0] != '.' {
		return recording
	}
	return "_" + url.PathEscape(recording)
}

func writeScreening(ctx context.Context, e *stage.Env, dir string, sheets []screening, format figures.Format) error {
	rows := [][]string{{"recording", "rank", "concept", "neurons", "z", "picked", "units"}}
	var tasks []func() error
	for _, s := range sheets {
		folder := filepath.Join(dir, folderOf(s.Name))
		tasks = append(tasks, func() error {
			return s.SaveSheet(s.summary(), s.picks, filepath.Join(folder, "contact-sheet"), format)
		})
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
