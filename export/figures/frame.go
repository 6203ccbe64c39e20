package figures

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// scale is an axis: its title, its range and its labelled ticks.
type scale struct {
	title     string
	low, high float64
	ticks     plot.ConstantTicks
	hidden    bool
}

// span returns an axis with ticks at those of some values that lie in its range.
func span(title string, low, high float64, values ...float64) scale {
	s := scale{title: title, low: low, high: high}
	for _, value := range slices.Compact(values) {
		if low <= value && value <= high {
			digits := max(3, len(strconv.Itoa(int(math.Abs(value)))))
			s.ticks = append(s.ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', digits, 64)})
		}
	}
	return s
}

func (s scale) apply(axis *plot.Axis) {
	line, letters := pen(muted, small/14), lettering(small, ink)
	axis.Min, axis.Max, axis.Padding = s.low, s.high, 0
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = letters.Font, ink
	axis.Tick.Label.Font, axis.Tick.Label.Color = letters.Font, ink
	axis.Label.Text, axis.LineStyle = s.title, line
	axis.Tick.Marker, axis.Tick.LineStyle, axis.Tick.Length = s.ticks, line, small/3
	if s.hidden {
		axis.Label.Text, axis.Width, axis.Tick.Length, axis.Tick.Marker = "", 0, 0, plot.ConstantTicks{}
	}
}

// frame is the area within two axes.
type frame struct {
	draw.Canvas
	plot *plot.Plot
}

// drawAxes draws them outside an area, so that plots line up.
func drawAxes(c draw.Canvas, area vg.Rectangle, x, y scale) frame {
	p := plot.New()
	p.BackgroundColor, c.Rectangle = nil, area
	x.apply(&p.X)
	y.apply(&p.Y)
	for range 2 { // the room for the outermost labels depends a little on the size
		data := p.DataCanvas(c)
		c.Min, c.Max = c.Min.Add(area.Min.Sub(data.Min)), c.Max.Add(area.Max.Sub(data.Max))
	}
	p.Draw(c)
	return frame{p.DataCanvas(c), p}
}

func (f frame) at(x, y float64) vg.Point {
	return vg.Point{X: f.X(f.plot.X.Norm(x)), Y: f.Y(f.plot.Y.Norm(y))}
}

// histogram fills bins of one width from start on. The last stops at the axis' end.
func (f frame) histogram(heights []float64, start, width float64, colour color.Color) {
	outline, edge := []vg.Point{f.at(start, 0)}, start
	for _, height := range heights {
		next := min(edge+width, f.plot.X.Max)
		outline, edge = append(outline, f.at(edge, height), f.at(next, height)), next
	}
	f.FillPolygon(colour, append(outline, f.at(edge, 0)))
}

// raster draws trial i, from 1, at height -i.
func (f frame) raster(trials [][]float64) {
	half := vg.Point{Y: min(max(0.42*(f.at(0, 1).Y-f.at(0, 0).Y), 0.45), 3)}
	f.SetLineStyle(pen(ink, 0.45))
	for i, times := range trials {
		var path vg.Path
		for _, time := range times {
			spike := f.at(time, -float64(i+1))
			path.Move(spike.Sub(half))
			path.Line(spike.Add(half))
		}
		if path != nil {
			f.Stroke(path)
		}
	}
}

// trace joins values, from x = 0 on.
func (f frame) trace(values []float64, style draw.LineStyle) {
	points := seq.Make(len(values), func(i int) vg.Point { return f.at(float64(i), values[i]) })
	f.StrokeLines(style, f.ClipLinesY(points)...)
}

// bar stands at x, with a whisker of one standard error if that is known.
func (f frame) bar(x, height, standardError float64, colour color.Color) {
	f.fill(colour, vg.Rectangle{Min: f.at(x-0.4, 0), Max: f.at(x+0.4, height)})
	if standardError > 0 {
		f.StrokeLines(pen(ink, 0.5), []vg.Point{f.at(x, max(height-standardError, 0)), f.at(x, height+standardError)})
	}
}

func (f frame) fill(colour color.Color, area vg.Rectangle) {
	f.SetColor(colour)
	f.Fill(area.Path())
}

// shade marks the response window, the onset and the trials' end.
func (f frame) shade(window recording.Span, trialEnd float64) {
	start, end := f.at(window.Start.Seconds(), 0).X, f.at(window.End.Seconds(), 0).X
	f.fill(wash, below(start, f.Max.Y, end-start, f.Size().Y))
	if onset := f.at(0, 0).X; f.ContainsX(onset) {
		f.StrokeLine2(pen(grey, 0.4, 1.5, 1.5), onset, f.Min.Y, onset, f.Max.Y)
	}
	if stop := f.at(trialEnd, 0).X; trialEnd <= window.End.Seconds() {
		f.StrokeLine2(pen(ink, 0.6, 0.6, 1.2), stop, f.Min.Y, stop, f.Max.Y)
	}
}

// roundUp returns the least number of two significant digits, the second 0 or 5, that reaches all values but NaN. It is at least 1.
func roundUp(values ...float64) float64 {
	x := slices.MaxFunc(append([]float64{1}, values...), cmp.Compare)
	step := math.Pow(10, math.Floor(math.Log10(x))) / 2
	return math.Ceil(x/step) * step
}
