package figures

import (
	"image"
	"image/color"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The report's colours.
var (
	ink    = color.NRGBA{0x1b, 0x24, 0x30, 0xff}
	muted  = color.NRGBA{0x58, 0x63, 0x73, 0xff}
	grey   = color.NRGBA{0x8a, 0x93, 0xa0, 0xff}
	rule   = color.NRGBA{0xc9, 0xd0, 0xd9, 0xff}
	blue   = color.NRGBA{0x00, 0x72, 0xb2, 0xff}
	pale   = color.NRGBA{0x5b, 0xa3, 0xd0, 0xff}
	orange = color.NRGBA{0xe6, 0x9f, 0x00, 0xff}
	rust   = color.NRGBA{0xa3, 0x44, 0x00, 0xff}
	wash   = color.NRGBA{0xfe, 0xf5, 0xe0, 0xff}
)

const small vg.Length = 7 // the least size of text

func lettering(size vg.Length, colour color.Color) text.Style {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return text.Style{Color: colour, Font: sans, Handler: plot.DefaultTextHandler}
}

func centred(size vg.Length, colour color.Color) text.Style {
	s := lettering(size, colour)
	s.XAlign = text.XCenter
	return s
}

// write puts one line of users' text at x and y. If it is wider than room it
// loses its middle, since names tend to differ at their ends.
func write(c draw.Canvas, s text.Style, x, y, room vg.Length, line string) {
	line = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }), " ") // fit for XML
	letters := []rune(line)
	for keep := min(len(letters)/2, 100); keep > 0 && s.Width(line) > room; keep-- {
		line = string(letters[:keep]) + "…" + string(letters[len(letters)-keep:])
	}
	c.FillText(s, vg.Point{X: x, Y: y}, line)
}

func pen(colour color.Color, width vg.Length, dashes ...vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: colour, Width: width, Dashes: dashes}
}

// below returns the rectangle that hangs from a top left corner.
func below(x, top, width, height vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: x, Y: top - height}, Max: vg.Point{X: x + width, Y: top}}
}

// drawPicture fits a picture, if there is one, in the middle of area.
func drawPicture(c draw.Canvas, picture image.Image, area vg.Rectangle) {
	if picture == nil {
		return
	}
	size := vg.Point{X: vg.Length(picture.Bounds().Dx()), Y: vg.Length(picture.Bounds().Dy())}
	size = size.Scale(min(area.Size().X/size.X, area.Size().Y/size.Y))
	corner := area.Min.Add(area.Size().Sub(size).Scale(0.5))
	c.DrawImage(vg.Rectangle{Min: corner, Max: corner.Add(size)}, picture)
}

func probability(p float64) string {
	if p < 1e-99 {
		return "p < 1e-99"
	}
	if p < 0.001 {
		return "p = " + strconv.FormatFloat(p, 'e', 0, 64)
	}
	return "p = " + strconv.FormatFloat(p, 'g', 2, 64)
}
