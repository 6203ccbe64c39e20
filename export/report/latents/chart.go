package latents

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The plotting area, within the 400 × 290 of the template's SVG.
const (
	left, right = 66, 388
	top, bottom = 28, 246
)

type point struct{ x, y, spread float64 }

type line struct {
	pen
	points []point
	dots   bool // with error bars; otherwise the spread is a band
	faint  bool
}

// chart is lines on two axes. Its exported fields are for the template, and lay fills them in.
type chart struct {
	Title, XLabel, YLabel string
	XTicks, YTicks        []tick
	Marks                 []mark

	lines     []line
	markStart bool
}

type tick struct{ At, Label string }

// mark is a line as SVG path data.
type mark struct {
	pen
	Line, Band, Bars, Dots string
	Faint                  bool
}

// extend adds a point to the last line.
func (c *chart) extend(p point) {
	l := &c.lines[len(c.lines)-1]
	l.points = append(l.points, p)
}

// scale maps values from low to high onto pixels from start to end.
type scale struct{ low, high, start, end float64 }

func (s *scale) cover(low, high float64) { s.low, s.high = min(s.low, low), max(s.high, high) }

func (s *scale) pad(share float64) {
	margin := max(share*(s.high-s.low), 1e-4)
	s.low, s.high = s.low-margin, s.high+margin
}

func (s *scale) at(value float64) string {
	return strconv.FormatFloat(s.start+(value-s.low)/(s.high-s.low)*(s.end-s.start), 'f', 1, 64)
}

// ticks returns up to seven round values.
func (s *scale) ticks() (ticks []tick) {
	power := math.Floor(math.Log10((s.high - s.low) / 3))
	step := math.Pow(10, power)
	for _, factor := range []float64{2, 2.5} {
		if (s.high-s.low)/step > 7 {
			step *= factor
		}
	}
	for i := range 8 {
		if value := (math.Ceil(s.low/step) + float64(i)) * step; value <= s.high {
			ticks = append(ticks, tick{s.at(value), strings.Replace(fmt.Sprintf("%.*f", int(max(-power, 0)), value+0), "-", "−", 1)})
		}
	}
	return ticks
}

// lay scales the lines to the plotting area. Labels, if any, name the places 0, 1, … on the x axis.
func (c *chart) lay(labels []string) *chart {
	x, y := &scale{math.Inf(1), math.Inf(-1), left, right}, &scale{math.Inf(1), math.Inf(-1), bottom, top}
	for _, l := range c.lines {
		for _, p := range l.points {
			if l.faint {
				p.spread = 0
			}
			x.cover(p.x, p.x)
			y.cover(p.y-p.spread, p.y+p.spread)
		}
	}
	x.pad(0.02)
	y.pad(0.06)
	if c.YTicks = y.ticks(); labels == nil {
		c.XTicks = x.ticks()
	}
	for i, label := range labels {
		c.XTicks = append(c.XTicks, tick{x.at(float64(i)), label})
	}
	for _, l := range c.lines {
		c.Marks = append(c.Marks, l.mark(x, y, c.markStart))
	}
	return c
}

func (l line) mark(x, y *scale, markStart bool) mark {
	m := mark{pen: l.pen, Faint: l.faint}
	var centre, above, below []string
	for i, p := range l.points {
		place := func(height float64) string { return x.at(p.x) + " " + y.at(height) }
		centre, above, below = append(centre, place(p.y)), append(above, place(p.y+p.spread)), append(below, place(p.y-p.spread))
		if l.dots {
			m.Bars += "M" + above[i] + "L" + below[i]
		}
		if l.dots || markStart && i == 0 && !l.faint {
			m.Dots += "M" + centre[i] + "h0"
		}
	}
	m.Line = "M" + strings.Join(centre, "L")
	if !l.dots && !l.faint && !slices.Equal(above, below) {
		slices.Reverse(below)
		m.Band = "M" + strings.Join(append(above, below...), "L") + "Z"
	}
	return m
}
