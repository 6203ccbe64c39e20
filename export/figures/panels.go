package figures

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"neurovenn/features/response"
	"neurovenn/features/screen"
	"neurovenn/internal/english"
	"neurovenn/recording"
)

// Album is a recording with what it takes to draw it.
type Album struct {
	*Recording
	screen.Choice
	Timing   response.Options       // whose baseline, window and bins are the time axis
	Pictures map[string]image.Image // by stimulus or concept; any may be missing
}

// Panels stand in a grid of slots. A cell's waveform and intervals take one too.
const (
	slotWidth     vg.Length = 94
	plotWidth     vg.Length = 80
	axisRoom      vg.Length = 26 // left of a row's first plot
	margin        vg.Length = 14
	headingHeight vg.Length = 14
	pictureHeight vg.Length = 56
	nameHeight    vg.Length = 21
	rasterHeight  vg.Length = 44
	psthHeight    vg.Length = 32
	plotGap       vg.Length = 7
	timeHeight    vg.Length = 27
)

// pictureRoom is the height that the recording's panels keep for pictures.
func (a *Album) pictureRoom() vg.Length {
	if len(a.Pictures) == 0 {
		return 0
	}
	return pictureHeight + 2
}

// headingRoom is the height that they keep for the concept above its stimuli.
func (a *Album) headingRoom() vg.Length {
	for _, stimuli := range a.Stimuli {
		if len(stimuli) > 1 {
			return headingHeight
		}
	}
	return 0
}

func (a *Album) panelHeight() vg.Length {
	return a.headingRoom() + a.pictureRoom() + nameHeight + rasterHeight + plotGap + psthHeight + timeHeight
}

// key explains the marks of the panels, in lines that fit a cell's figure.
func (a *Album) key() []string {
	t := a.Timing
	lines := []string{
		fmt.Sprintf("The response window, %g to %g s, is shaded, and bins are %g ms. Rates are means over that window. A triangle "+
			"marks the latency.",
			t.Window.Start.Seconds(), t.Window.End.Seconds(), (1000 * t.Bin).Seconds()),
		"Blue: responses. Grey: other concepts; those drawn with a cell are its most ordinary, not its weakest.",
	}
	if a.Units[0].Spikes < 0 {
		lines[0] = "The recording has counts alone, so there are no rasters."
	}
	if a.End <= t.Window.End.Seconds() {
		lines[1] += fmt.Sprintf(" The dotted line is the trials' end, at %.3g s.", a.End)
	}
	if a.headingRoom() > 0 {
		lines = append(lines, "Pale blue: a stimulus of such a concept that is no response by itself. Orange: a response to a "+
			"stimulus alone, and not to its concept.")
	}
	return lines
}

// picture falls back on the concept's own, unless the panel is of one of several stimuli.
func (a *Album) picture(p *Panel) image.Image {
	if picture := a.Pictures[p.Picture]; picture != nil || p.Stimulus != nil {
		return picture
	}
	return a.Pictures[p.Concept]
}

// byConcept splits panels into those of each concept.
func byConcept(panels []*Panel) (runs [][]*Panel) {
	for i, p := range panels {
		if i == 0 || p.Concept != panels[i-1].Concept {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], p)
	}
	return runs
}

// inRows keeps a concept's stimuli in one row, if they fit into one.
func inRows(panels []*Panel, slots int) (rows [][]*Panel) {
	for _, run := range byConcept(panels) {
		for part := range slices.Chunk(run, slots) {
			if last := len(rows) - 1; last >= 0 && len(rows[last])+len(part) <= slots {
				rows[last] = append(rows[last], part...)
			} else {
				rows = append(rows, part)
			}
		}
	}
	return rows
}

func (p *Panel) colour() color.Color {
	switch own := p.Own().Responsive; {
	case p.Responsive && own:
		return blue
	case p.Responsive:
		return pale
	case own:
		return orange
	}
	return grey
}

// psth returns the panel's PSTH and its start. That of a stimulus comes from its raster.
func psth(p *Panel, t response.Options) (rates []float64, start float64) {
	if p.PSTH != nil || len(p.Spikes) == 0 {
		return p.PSTH, p.Start
	}
	length := t.Window.End - t.Baseline.Start
	rates = make([]float64, (length+t.Bin-1)/t.Bin)
	for _, time := range slices.Concat(p.Spikes...) {
		bin := (recording.Seconds(time) - t.Baseline.Start) / t.Bin
		rates[bin] += 1 / min(t.Bin, length-bin*t.Bin).Seconds() / float64(len(p.Spikes))
	}
	return rates, t.Baseline.Start.Seconds()
}

// drawPanels draws a row of panels, on the scale of all their peers.
func (a *Album) drawPanels(c draw.Canvas, panels, peers []*Panel, left, top vg.Length) {
	peak, alike := 1.0, true
	for _, p := range peers {
		rates, _ := psth(p, a.Timing)
		peak = max(peak, roundUp(rates...), roundUp(p.Own().Rate+p.Own().RateSE))
		alike = alike && len(p.Spikes) == peers[0].Own().Trials
	}
	x := left
	for _, run := range byConcept(panels) {
		width := vg.Length(len(run))*slotWidth - (slotWidth - plotWidth)
		if p := run[0]; p.Stimuli > 1 && !p.Ignored() {
			text, colour := fmt.Sprintf("%s (%d stimuli), %s", p.Concept, p.Stimuli, probability(p.PValue)), blue
			if p.Alone() {
				text, colour = "Not all of "+p.Concept, rust
			}
			write(c, centred(8, colour), x+width/2, top-8, width, text)
			c.StrokeLine2(pen(colour, 0.7), x, top-11, x+width, top-11)
		}
		for _, p := range run {
			a.drawPanel(c, p, peak, !alike, x == left, x, top-a.headingRoom())
			x += slotWidth
		}
	}
}

func (a *Album) drawPanel(c draw.Canvas, p *Panel, peak float64, countTrials, withAxes bool, x, top vg.Length) {
	own, middle, y, lead := p.Own(), x+plotWidth/2, top-a.pictureRoom(), muted
	if own.Responsive {
		lead = ink
	}
	drawPicture(c, a.picture(p), below(x, top, plotWidth, pictureHeight))
	write(c, centred(8.5, lead), middle, y-9, slotWidth-4, cmp.Or(own.Stimulus, own.Concept))
	write(c, centred(small, muted), middle, y-18, slotWidth, fmt.Sprintf("%.1f Hz, %s", own.Rate, probability(own.PValue)))
	y -= nameHeight

	heights, first := psth(p, a.Timing)
	start, end, trials := a.Timing.Baseline.Start.Seconds(), a.Timing.Window.End.Seconds(), max(len(p.Spikes), 1)
	times, hertz := span("Time (s)", start, end, start, 0, end), span("Hz", 0, peak, 0, peak)
	hertz.hidden = !withAxes
	if heights == nil { // there are only counts
		mean := span("Mean ± SE of "+english.Count(own.Trials, "trial"), -1, 1)
		drawAxes(c, below(x, y, plotWidth, rasterHeight+plotGap+psthHeight), mean, hertz).bar(0, own.Rate, own.RateSE, p.colour())
		return
	}
	ticks := plot.ConstantTicks{{Value: -1, Label: "1"}, {Value: -float64(trials), Label: fmt.Sprint(trials)}}
	spikes := drawAxes(c, below(x, y, plotWidth, rasterHeight), scale{low: start, high: end, hidden: true},
		scale{"Trial", -float64(trials) - 0.5, -0.5, ticks, !withAxes})
	spikes.shade(a.Timing.Window, a.End)
	spikes.raster(p.Spikes)
	rates := drawAxes(c, below(x, y-rasterHeight-plotGap, plotWidth, psthHeight), times, hertz)
	rates.shade(a.Timing.Window, a.End)
	rates.histogram(heights, first, a.Timing.Bin.Seconds(), p.colour())
	if tip := rates.at(p.Latency, 0); own.Responsive && !math.IsNaN(p.Latency) {
		c.FillPolygon(ink, []vg.Point{tip, tip.Add(vg.Point{X: 2, Y: -3.5}), tip.Add(vg.Point{X: -2, Y: -3.5})})
	}
	if countTrials {
		drawn := english.If(len(p.Spikes) < own.Trials, fmt.Sprint(len(p.Spikes), " of ")) + english.Count(own.Trials, "trial")
		write(c, centred(small, muted), middle, y-rasterHeight-plotGap+1, plotWidth, drawn)
	}
}
