package figures

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"neurovenn/features/response"
	"neurovenn/features/screen"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// screening has cells that each answer some of 100 concepts, and ignore three more.
func screening(cells, responses int) *Album {
	random := rand.New(rand.NewPCG(1, 1))
	r := &Album{Recording: &Recording{Name: "p01/day1", End: 0.7}, Pictures: map[string]image.Image{}, Timing: response.Options{
		Baseline: recording.Span{Start: recording.Seconds(-0.5)}, Window: recording.Span{Start: recording.Seconds(0.1), End: recording.Seconds(1)}, Bin: recording.Seconds(0.05),
	}}
	for unit := range cells {
		u := &Unit{Unit: schemas.Unit{Unit: unit, SourceID: "ch7[1]", Electrode: "ch7", Area: "amygdala", Spikes: 2000,
			Concepts: responses, Neuron: -1}, Intervals: make([]float64, 100), Waveform: []float64{0, 3, -1, 0}}
		for concept := range 100 {
			row := schemas.Response{Concept: fmt.Sprint("picture ", concept), Trials: 6, Rate: 20 * random.Float64(), RateSE: 1,
				Latency: 0.25, PValue: 1e-5, Responsive: concept < responses}
			if u.Responses = append(u.Responses, row); concept >= responses+3 {
				continue
			}
			panel := &Panel{Response: row, Picture: row.Concept, Spikes: make([][]float64, row.Trials), PSTH: make([]float64, 30), Start: -0.5}
			for spike := range 120 {
				time := 1.5*random.Float64() - 0.5
				panel.Spikes[spike%row.Trials] = append(panel.Spikes[spike%row.Trials], time)
				panel.PSTH[int((time+0.5)/0.05)] += 1 / 0.05 / 6
			}
			u.Panels = append(u.Panels, panel)
		}
		r.Units = append(r.Units, u)
	}
	return r
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func textsOf(t *testing.T, paths ...string) (texts []string) {
	t.Helper()
	for _, path := range paths {
		file, err := os.ReadFile(path)
		check(t, err)
		var svg struct {
			Height string   `xml:"height,attr"`
			Texts  []string `xml:"g>text"`
			Turned []string `xml:"g>g>text"`
		}
		check(t, xml.Unmarshal(file, &svg))
		if points, err := strconv.ParseFloat(strings.TrimSuffix(svg.Height, "pt"), 64); err != nil || points > 240.01/25.4*72 {
			t.Errorf("%s is %s high", path, svg.Height)
		}
		texts = slices.Concat(texts, svg.Texts, svg.Turned)
		for _, size := range regexp.MustCompile(`font-size:([\d.]+)px`).FindAllSubmatch(file, -1) {
			if points, _ := strconv.ParseFloat(string(size[1]), 64); points < 7 {
				t.Fatalf("%s has text of %g pt", path, points)
			}
		}
	}
	return texts
}

func TestEveryResponseIsOnTheSheetAndInItsFigure(t *testing.T) {
	r, dir := screening(5, 16), t.TempDir()
	const awkward = "<b>&\x01Zoë"
	r.Units[0].Panels[0].Concept = awkward
	check(t, r.SaveCell(r.Units[0], filepath.Join(dir, "cell"), SVG))
	r.Concepts = []screen.Concept{{Name: "otter", Neurons: []int{0, 1}, Picked: true}}
	check(t, r.SaveSheet(filepath.Join(dir, "sheet"), SVG))
	pages, _ := filepath.Glob(filepath.Join(dir, "sheet*.svg"))
	cellPages, _ := filepath.Glob(filepath.Join(dir, "cell*.svg"))
	cell, sheet := textsOf(t, cellPages...), textsOf(t, pages...)
	times := func(texts []string, want string) int {
		return len(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text != want }))
	}
	for concept := 1; concept < 16; concept++ {
		if name := fmt.Sprint("picture ", concept); times(cell, name) < 1 || times(sheet, name) != 5 {
			t.Errorf("%s is %d times in the figure, and %d times on the sheet", name, times(cell, name), times(sheet, name))
		}
	}
	for _, want := range []string{"<b>& Zoë", "Mean waveform (file's unit)", "-1", "Interval (ms)"} {
		if times(cell, want) == 0 || times(sheet, want) == 0 {
			t.Errorf("%q is missing", want)
		}
	}
	if len(pages) < 2 || times(sheet, "otter") != 1 || times(sheet, "electrode ch7; amygdala; id ch7[1]") == 0 {
		t.Errorf("%d pages say %q", len(pages), sheet)
	}
}

func TestASheetHasItsWholeKey(t *testing.T) {
	r, stem := screening(1, 1), filepath.Join(t.TempDir(), "sheet")
	r.Stimuli = map[string][]string{"picture 0": {"face", "name"}}
	check(t, r.SaveSheet(stem, SVG))
	texts := strings.Join(textsOf(t, stem+".svg"), " ")
	if want := strings.Join(r.key(), " "); !strings.Contains(texts, want) {
		t.Errorf("the sheet says %q, and not %q", texts, want)
	}
}

// Times and rates are read off the shaded windows, as a reader would.
func TestSpikesAndBinsAreDrawnWhereTheyLie(t *testing.T) {
	r, canvas := screening(1, 1), new(recorder.Canvas)
	panel := r.Units[0].Panels[0]
	r.drawPanels(draw.NewCanvas(canvas, 500, 500), []*Panel{panel}, r.Units[0].Panels, 50, 400)
	var fills, trials []vg.Path
	var ends []vg.Length
	dotted := false
	for _, action := range canvas.Actions {
		switch a := action.(type) {
		case *recorder.Fill:
			fills = append(fills, a.Path)
		case *recorder.SetLineDash:
			dotted = len(a.Dashes) == 2 && a.Dashes[0] < a.Dashes[1]
		case *recorder.Stroke:
			if dotted {
				ends = append(ends, a.Path[0].Pos.X)
			}
			if len(a.Path) == 2*len(panel.Spikes[0]) {
				trials = append(trials, a.Path)
			}
		}
	}
	if len(fills) != 4 || len(trials) != len(panel.Spikes) {
		t.Fatalf("%d areas are filled, and %d trials drawn", len(fills), len(trials))
	}
	left, right := fills[0][0].Pos.X, fills[0][2].Pos.X
	time := func(x vg.Length) float64 { return 0.1 + 0.9*float64((x-left)/(right-left)) }
	for i, path := range trials {
		for k, want := range panel.Spikes[i] {
			if got := time(path[2*k].Pos.X); math.Abs(got-want) > 1e-9 || i > 0 && path[0].Pos.Y >= trials[i-1][0].Pos.Y {
				t.Errorf("the spike at %g s of trial %d is drawn at %g s", want, i, got)
			}
		}
	}
	if latency := time(fills[3][0].Pos.X); math.Abs(latency-0.25) > 0.005 || len(ends) != 2 || math.Abs(time(ends[0])-0.7) > 1e-9 {
		t.Errorf("the latency is drawn at %g s, and the trials' end at %v pt", latency, ends)
	}
	outline := fills[2]
	perHertz := float64(outline[1].Pos.Y-outline[0].Pos.Y) / panel.PSTH[0]
	for bin, want := range panel.PSTH {
		at := outline[1+2*bin].Pos
		if rate := float64(at.Y-outline[0].Pos.Y) / perHertz; math.Abs(rate-want) > 1e-6 || math.Abs(time(at.X)+0.5-0.05*float64(bin)) > 0.005 {
			t.Errorf("bin %d, of %g Hz, is drawn at %g s and %g Hz", bin, want, time(at.X), rate)
		}
	}
}

func TestABroadCellGoesOnOverPagesWithNamedBars(t *testing.T) {
	r, dir := screening(1, 90), t.TempDir()
	r.Pictures["picture 0"] = halves()
	u := r.Units[0]
	best := slices.MaxFunc(u.Responses[93:], func(a, b schemas.Response) int { return cmp.Compare(a.Rate, b.Rate) }) // it has no panel
	check(t, r.SaveCell(u, filepath.Join(dir, "cell"), SVG))
	pages, _ := filepath.Glob(filepath.Join(dir, "cell*.svg"))
	tests := slices.DeleteFunc(textsOf(t, pages...), func(text string) bool { return !strings.Contains(text, " Hz, p = ") })
	if len(tests) != 93 || !slices.Contains(textsOf(t, filepath.Join(dir, "cell.svg")), best.Concept) {
		t.Errorf("%d pages have %d panels, or no bar is named %s", len(pages), len(tests), best.Concept)
	}
}

func TestSingleSpikesAreDrawnTranslucent(t *testing.T) {
	r, stem := screening(1, 1), filepath.Join(t.TempDir(), "cell")
	r.Units[0].Examples = [][]float64{{0, 4, -1, 0}, {1, 2, -2, 0}}
	check(t, r.SaveCell(r.Units[0], stem, SVG))
	file, _ := os.ReadFile(stem + ".svg")
	if texts := textsOf(t, stem+".svg"); bytes.Count(file, []byte("stroke-opacity")) != 2 || !slices.Contains(texts, "-2") {
		t.Errorf("the figure lacks two translucent lines, or their scale: %q", texts)
	}
}

func TestOnlyAListOrOneTrainMakesUnitsCertainlyOneNeuron(t *testing.T) {
	for want, pair := range map[string][2]schemas.Unit{
		"possibly one neuron with 1": {{Train: "a"}, {Train: "b"}},
		"Hz; one neuron with 1":      {{Train: "a"}, {Train: "a"}},
		"; one neuron with 1":        {{Train: "a", ListedNeuron: "n"}, {Train: "b", ListedNeuron: "n"}},
	} {
		pair[1].Unit = 1
		r := Recording{Units: []*Unit{{Unit: pair[0]}, {Unit: pair[1]}}}
		if got := r.firing(r.Units[0]); !strings.HasSuffix(got, want) {
			t.Errorf("%+v: got %q, want %q", pair, got, want)
		}
	}
}

// halves is red above and green below.
func halves() image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, 144, 144))
	for i := range 144 * 144 {
		picture.Set(i%144, i/144, color.NRGBA{R: uint8(255 * (1 - i/(72*144))), G: uint8(255 * (i / (72 * 144))), A: 255})
	}
	return picture
}

func TestPicturesStandUpright(t *testing.T) {
	r, stem := screening(1, 1), filepath.Join(t.TempDir(), "cell")
	r.Pictures["picture 0"], r.Name = halves(), "Zoë Ωμέγα"
	check(t, r.SaveCell(r.Units[0], stem, PDF))
	check(t, r.SaveCell(r.Units[0], stem, PNG))
	if file, _ := os.ReadFile(stem + ".pdf"); !bytes.Contains(file, []byte("/Subtype /Image")) {
		t.Error("the PDF has no picture")
	}
	file, _ := os.ReadFile(stem + ".png")
	page, err := png.Decode(bytes.NewReader(file))
	check(t, err)
	rows := map[color.Color]int{}
	for y := range page.Bounds().Dy() {
		rows[color.NRGBAModel.Convert(page.At(157, y))] = y
	}
	if red, green := rows[color.NRGBA{R: 255, A: 255}], rows[color.NRGBA{G: 255, A: 255}]; red == 0 || green <= red {
		t.Errorf("red ends at row %d, and green at %d", red, green)
	}
}

// BenchmarkRecording draws 30 cells of 4 responses each, with pictures.
func BenchmarkRecording(b *testing.B) {
	r := screening(30, 4)
	for _, row := range r.Units[0].Responses {
		r.Pictures[row.Concept] = halves()
	}
	for _, format := range []Format{PDF, PNG, SVG} {
		b.Run(string(format), func(b *testing.B) {
			stem := filepath.Join(b.TempDir(), "figure")
			for b.Loop() {
				check(b, r.SaveSheet(stem, format))
				for _, u := range r.Units {
					check(b, r.SaveCell(u, stem, format))
				}
			}
		})
	}
}
