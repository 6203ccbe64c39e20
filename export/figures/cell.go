package figures

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"neurovenn/internal/english"
	"neurovenn/schemas"
)

// namedBars is how many bars have room for their names.
const namedBars = 48

// SaveCell writes a cell's figure to STEM.FORMAT, on pages of at most 180 × 240 mm.
func (a *Album) SaveCell(u *Unit, stem string, format Format) error {
	const width, slots, barsHeight, keyHeight = 180 * vg.Millimeter, 5, 106, 36
	const left = margin + axisRoom - 4
	shapesHeight := vg.Length(90)
	if u.Intervals == nil && len(u.Responses) <= namedBars {
		shapesHeight = 10
	}
	rows := inRows(u.Panels, slots)
	// Ignored concepts get a row of their own only if none had room before.
	for len(rows) > 1 && rows[len(rows)-1][0].Ignored() && rows[len(rows)-2][len(rows[len(rows)-2])-1].Ignored() {
		rows = rows[:len(rows)-1]
	}
	strips := []strip{{width, shapesHeight + barsHeight, true, func(c draw.Canvas, _, top vg.Length) {
		u.drawIntervals(c, below(left, top-10, plotWidth, 52))
		u.drawWaveform(c, below(left+slotWidth+axisRoom, top-10, plotWidth, 52))
		u.drawRates(c, below(left, top-shapesHeight, 4*slotWidth+plotWidth, 52),
			below(left+2*(slotWidth+axisRoom), top-10, 2*slotWidth+axisRoom, 52))
	}}}
	for _, row := range rows {
		drawRow := func(c draw.Canvas, _, top vg.Length) { a.drawPanels(c, row, u.Panels, left, top) }
		strips = append(strips, strip{width, a.panelHeight(), true, drawRow})
	}
	height := titleHeight + strips[0].height + vg.Length(len(rows))*a.panelHeight() + keyHeight
	return document{width, min(height, 240*vg.Millimeter), keyHeight, strips, func(c draw.Canvas, page, pages int) {
		title := fmt.Sprintf("%s, unit %d", a.Name, u.Unit.Unit) + english.If(pages > 1, fmt.Sprintf(" (%d of %d)", page, pages))
		drawTitle(c, title, joinFacts(u.place(), a.firing(u), u.tuning()))
		drawKey(c, 28, a.key())
	}}.save(stem, format)
}

// place says where the unit was recorded.
func (u *Unit) place() string {
	return joinFacts(english.If(u.Electrode != "", "electrode "+u.Electrode), u.Area,
		english.If(u.SourceID != strconv.Itoa(u.Unit.Unit), "id "+u.SourceID))
}

func (u *Unit) tuning() string {
	return "responds to " + english.Count(u.Concepts, "concept") +
		english.If(u.SingleStimuli > 0, fmt.Sprintf(", and to %d of the other concepts' stimuli alone", u.SingleStimuli))
}

// firing gives the unit's rate, and the units that count as one neuron with it.
// Only the lab's list or identical spikes make that certain.
func (r *Recording) firing(u *Unit) string {
	var twins []string
	certain := true
	for _, other := range r.Units {
		if other != u && u.Neuron >= 0 && other.Neuron == u.Neuron {
			twins = append(twins, strconv.Itoa(other.Unit.Unit))
			certain = certain && (u.ListedNeuron != "" && u.ListedNeuron == other.ListedNeuron || u.Train != "" && u.Train == other.Train)
		}
	}
	return joinFacts(english.If(!math.IsNaN(u.Rate), fmt.Sprintf("%.1f Hz", u.Rate)),
		english.If(!certain, "possibly ")+english.If(twins != nil, "one neuron with "+strings.Join(twins, ", ")))
}

func joinFacts(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "; ")
}

// drawIntervals shows how well the unit is isolated: one neuron has few intervals under 3 ms.
func (u *Unit) drawIntervals(c draw.Canvas, area vg.Rectangle) {
	if u.Intervals == nil {
		return
	}
	end, peak := float64(len(u.Intervals)), roundUp(u.Intervals...)
	drawAxes(c, area, span("Interval (ms)", 0, end, 0, end/2, end), span("", 0, peak, 0, peak)).histogram(u.Intervals, 0, 1, muted)
	short := 100 * (u.Intervals[0] + u.Intervals[1] + u.Intervals[2]) / float64(max(u.Spikes-1, 1))
	write(c, centred(small, muted), (area.Min.X+area.Max.X)/2, area.Max.Y+2, slotWidth, fmt.Sprintf("%.1f%% under 3 ms", short))
}

// drawWaveform has the file's own scales, since files seldom state the unit of either axis.
// Single spikes are translucent, so that their density shows. The most extreme values are cut off.
func (u *Unit) drawWaveform(c draw.Canvas, area vg.Rectangle) {
	if len(u.Waveform) < 2 {
		return
	}
	last, low, high := float64(len(u.Waveform)-1), slices.Min(u.Waveform), slices.Max(u.Waveform)
	if all := slices.Sorted(slices.Values(slices.Concat(u.Examples...))); all != nil {
		low, high = min(low, all[len(all)/500]), max(high, all[len(all)-1-len(all)/500])
	}
	f := drawAxes(c, area, span("Sample", 0, last, 0, last), span("", low, high, low, high))
	for _, example := range u.Examples {
		f.trace(example, pen(color.NRGBA{G: 0x72, B: 0xb2, A: 30}, 0.5))
	}
	f.trace(u.Waveform, pen(ink, 0.9))
	title := "Mean waveform (file's unit)"
	if u.Examples != nil {
		title = fmt.Sprintf("Mean and %d spikes", len(u.Examples))
	}
	write(c, centred(small, muted), (area.Min.X+area.Max.X)/2, area.Max.Y+3, slotWidth, title)
}

// drawRates ranks the unit's rates. The highest are named and, if there are more, all are drawn small beside them.
func (u *Unit) drawRates(c draw.Canvas, named, overview vg.Rectangle) {
	ranked, baseline := u.ByRate(), u.Baseline()
	if len(ranked) > namedBars {
		drawBars(c, overview, ranked, baseline, false)
		ranked = ranked[:namedBars]
	}
	named.Max.X = min(named.Max.X, named.Min.X+30*vg.Length(len(ranked)))
	drawBars(c, named, ranked, baseline, true)
	caption := "Rates, mean ± standard error" + english.If(!math.IsNaN(baseline), "; the baseline is dashed")
	write(c, lettering(small, muted), named.Min.X+4, named.Max.Y+3, 3*slotWidth, caption)
}

func drawBars(c draw.Canvas, area vg.Rectangle, ranked []schemas.Response, baseline float64, named bool) {
	n, tops := float64(len(ranked)), []float64{baseline}
	for _, r := range ranked {
		if tops = append(tops, r.Rate); named {
			tops = append(tops, r.Rate+r.RateSE)
		}
	}
	x, peak := span("All concepts by rate", 0.5, n+0.5, 1, n), roundUp(tops...)
	if named {
		x = span("", 0.5, n+0.5)
	}
	f := drawAxes(c, area, x, span("Hz", 0, peak, 0, peak))
	for i, r := range ranked {
		colour, name := rule, lettering(small, muted)
		if r.Responsive {
			colour, name.Color = blue, ink
		}
		if name.Rotation, name.XAlign = math.Pi/2, text.XRight; named {
			write(c, name, f.at(float64(i+1), 0).X+2.5, area.Min.Y-3, 48, r.Concept)
		} else {
			r.RateSE = math.NaN()
		}
		f.bar(float64(i+1), r.Rate, r.RateSE, colour)
	}
	if !math.IsNaN(baseline) {
		f.StrokeLines(pen(ink, 0.5, 2, 2), []vg.Point{f.at(0.5, baseline), f.at(n+0.5, baseline)})
	}
}
