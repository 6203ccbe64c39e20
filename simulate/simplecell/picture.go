package simplecell

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// The layout of the picture, in pixels.
const (
	pixel   = 5 // one source
	panel   = Side * pixel
	gutter  = 12
	margin  = 56
	columns = Lags / 2
	lower   = 420 // top of the two plots
	plot    = 192 // their height
)

// SVG draws the receptive field at each lag, its space-time plot, and the tuning curve.
func (c *Cell) SVG() []byte {
	var p picture
	o := c.Options
	fmt.Fprintf(&p, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" `+
		`font-family="sans-serif" font-size="12">`+"\n",
		2*margin+columns*(panel+gutter)-gutter, lower+plot+margin)
	p.WriteString(`<title>Receptive field of a simple cell over time</title><rect width="100%" height="100%" fill="white"/>` + "\n")
	title := fmt.Sprintf("OSI %.2f, DSI %.2f, %s", c.OSI, c.DSI, c.Preference())
	fmt.Fprintf(&p, `<text x="%d" y="30" font-size="18">Receptive field of a simple cell: %s</text>`+"\n", margin, title)
	setting := fmt.Sprintf("ε = %g, %s input, %s arbor, %s, seed %d", o.Epsilon, o.Input, o.Arbor, o.Mode, o.Seed)
	if o.Limit > 0 {
		setting += fmt.Sprintf(", weight limit %g", o.Limit)
	}
	p.text(margin, 52, "start", fmt.Sprintf("%s. Each panel is %d × %[2]d sites, with x to the right and y upwards.", setting, Side))
	p.lags(c.Field)
	p.spaceTime(c)
	p.tuning(c)
	p.legend()
	p.WriteString("</svg>\n")
	return p.Bytes()
}

type picture struct{ bytes.Buffer }

func (p *picture) text(x, y int, anchor, text string) {
	fmt.Fprintf(p, `<text x="%d" y="%d" text-anchor="%s">%s</text>`+"\n", x, y, anchor, text)
}

func (p *picture) upright(x, y int, text string) {
	fmt.Fprintf(p, `<text transform="translate(%d %d) rotate(-90)" text-anchor="middle">%s</text>`+"\n", x, y, text)
}

func (p *picture) frame(x, y, width, height int) {
	fmt.Fprintf(p, `<rect x="%d" y="%d" width="%d" height="%d" fill="none" stroke="#999"/>`+"\n", x, y, width, height)
}

// patch shows a value between −1 and 1, from blue through white to red.
func (p *picture) patch(x, y, width, height int, value float64) {
	end, strength := [3]float64{178, 24, 43}, math.Abs(value)
	if value < 0 {
		end = [3]float64{33, 102, 172}
	}
	if strength < 0.01 {
		return
	}
	blend := func(channel int) int { return int(math.Round(255 + strength*(end[channel]-255))) }
	fmt.Fprintf(p, `<rect x="%d" y="%d" width="%d" height="%d" fill="#%02x%02x%02x"/>`+"\n",
		x, y, width, height, blend(0), blend(1), blend(2))
}

func milliseconds(lag int) float64 { return math.Round(1000 * float64(lag) * Step.Seconds()) }

func (p *picture) lags(g *mat.Dense) {
	peak := max(mat.Max(g), -mat.Min(g))
	for l := range Lags {
		x, y := margin+l%columns*(panel+gutter), 90+l/columns*(panel+34)
		p.text(x+panel/2, y-6, "middle", fmt.Sprintf("lag %g ms", milliseconds(l)))
		for j, v := range g.RawRowView(l) {
			p.patch(x+j%Side*pixel, y+(Side-1-j/Side)*pixel, pixel, pixel, v/peak)
		}
		p.frame(x, y, panel, panel)
	}
}

// spaceTime sums the field across the preferred direction, or the first of those that tie.
// Slanted bands are the mark of direction selectivity.
func (p *picture) spaceTime(c *Cell) {
	const width, height = 14, plot / Lags
	direction := slices.IndexFunc(c.Amplitudes, func(amplitude float64) bool { return amplitude > 1-1e-12 })
	var sums mat.Dense
	positions := mat.NewDense(sources, Side, nil)
	positions.Apply(func(j, at int, _ float64) float64 { // each source is shared between the two nearest
		return max(0, 1-math.Abs(along(j, direction)+Reach-float64(at)))
	}, positions)
	sums.Mul(c.Field, positions)
	peak := max(mat.Max(&sums), -mat.Min(&sums))
	for l := range Lags {
		for at, v := range sums.RawRowView(l) {
			p.patch(margin+at*width, lower+l*height, width, height, v/peak)
		}
		if l%5 == 0 {
			p.text(margin-6, lower+l*height+height-2, "end", fmt.Sprint(milliseconds(l)))
		}
	}
	for at := 0; at < Side; at += 5 {
		p.text(margin+at*width+width/2, lower+plot+16, "middle", fmt.Sprint(at-Reach))
	}
	p.frame(margin, lower, Side*width, plot)
	p.text(margin, lower-10, "start", "Space and time: slanted bands prefer a direction")
	p.text(margin+Side*width/2, lower+plot+36, "middle", fmt.Sprintf("Position towards %g° (sites)", Degrees(direction)))
	p.upright(margin-36, lower+plot/2, "Lag (ms)")
}

func (p *picture) tuning(c *Cell) {
	const left, width = margin + 444, 480
	height := func(amplitude float64) float64 { return lower + plot - amplitude*(plot-12) }
	p.frame(left, lower, width, plot)
	p.WriteString(`<polyline fill="none" stroke="#222" stroke-width="2" points="`)
	for direction := range Directions + 1 {
		fmt.Fprintf(p, "%d,%.1f ", left+direction*width/Directions, height(c.Amplitudes[direction%Directions]))
	}
	p.WriteString(`"/>` + "\n")
	for direction := 0; direction <= Directions; direction += Directions / 4 {
		p.text(left+direction*width/Directions, lower+plot+16, "middle", fmt.Sprintf("%g°", Degrees(direction)))
	}
	for _, amplitude := range []float64{0, 0.5, 1} {
		p.text(left-6, int(height(amplitude))+4, "end", fmt.Sprint(amplitude))
	}
	hertz := c.TemporalFrequency / Step.Seconds()
	p.text(left, lower-10, "start", fmt.Sprintf("Tuning to gratings of %.2f cycles per site at %.0f Hz", c.SpatialFrequency, hertz))
	p.text(left+width/2, lower+plot+36, "middle", "Direction of motion, anticlockwise from rightward")
	p.upright(left-36, lower+plot/2, "Response / largest")
}

func (p *picture) legend() {
	const shades, width, top = 10, 8, 352
	const left = margin + columns*(panel+gutter)/2 - shades*width
	for i := -shades; i <= shades; i++ {
		p.patch(left+(i+shades)*width, top, width, 12, float64(i)/shades)
	}
	p.frame(left, top, (2*shades+1)*width, 12)
	p.text(left-8, top+10, "end", "OFF: dark excites")
	p.text(left+(2*shades+1)*width+8, top+10, "start", "ON: light excites")
}
