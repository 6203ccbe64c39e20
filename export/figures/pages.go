// Package figures draws concept cells and contact sheets as files, with gonum/plot. Lengths are in points.
package figures

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"neurovenn/internal/english"
)

// Format is a kind of file, and its extension.
type Format string

// The formats of a figure.
const (
	PDF Format = "pdf"
	PNG Format = "png"
	SVG Format = "svg"
)

const (
	dotsPerInch = 150 // of a PNG
	titleHeight = 42
)

// strip is a part of a document that is never broken.
type strip struct {
	width, height vg.Length
	newLine       bool
	draw          func(c draw.Canvas, left, top vg.Length)
}

// document is strips that flow over pages of one size, under a title and above a key.
type document struct {
	width, height, keyHeight vg.Length
	strips                   []strip
	drawMargins              func(c draw.Canvas, page, pages int) // from 1
}

// drawTitle heads a page.
func drawTitle(c draw.Canvas, title, facts string) {
	write(c, lettering(11, ink), margin, c.Max.Y-22, c.Max.X-2*margin, title)
	write(c, lettering(8, muted), margin, c.Max.Y-34, c.Max.X-2*margin, facts)
}

func drawKey(c draw.Canvas, top vg.Length, lines []string) {
	for i, line := range lines {
		write(c, lettering(small, muted), margin, top-9*vg.Length(i), c.Max.X-2*margin, line)
	}
}

// flow returns what draws each strip of each page.
func (d document) flow() [][]func(draw.Canvas) {
	pages := make([][]func(draw.Canvas), 1)
	left, top, height := margin, d.height-titleHeight, vg.Length(0)
	for _, s := range d.strips {
		if s.newLine || left+s.width > d.width-margin {
			left, top = margin, top-height
		}
		if top-s.height < d.keyHeight {
			pages, left, top = append(pages, nil), margin, d.height-titleHeight
		}
		at := vg.Point{X: left, Y: top}
		pages[len(pages)-1] = append(pages[len(pages)-1], func(c draw.Canvas) { s.draw(c, at.X, at.Y) })
		left, height = left+s.width, s.height
	}
	return pages
}

// save writes STEM.FORMAT. Only PDF has pages, so in other formats they go on in STEM-2 and so on.
func (d document) save(stem string, format Format) (err error) {
	var c vg.CanvasWriterTo
	pages := d.flow()
	for i, page := range pages {
		switch {
		case format == SVG:
			c = vgsvg.New(d.width, d.height)
		case format == PNG:
			c = pngCanvas{vgimg.NewWith(vgimg.UseWH(d.width, d.height), vgimg.UseDPI(dotsPerInch))}
		case i == 0:
			c = pdfCanvas{vgpdf.New(d.width, d.height)}
		default:
			c.(pdfCanvas).NextPage()
		}
		d.drawMargins(draw.New(c), i+1, len(pages))
		for _, drawStrip := range page {
			drawStrip(draw.New(c))
		}
		if format != PDF {
			err = cmp.Or(err, writeFile(stem+english.If(i > 0, fmt.Sprint("-", i+1))+"."+string(format), c))
		}
	}
	if format == PDF {
		return writeFile(stem+".pdf", c)
	}
	return err
}

func writeFile(path string, content io.WriterTo) error {
	var file bytes.Buffer
	_, err := content.WriteTo(&file)
	return cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, file.Bytes(), 0o666))
}

// pngCanvas compresses less than vgimg's, which spends most of its time on that. It does not count its bytes.
type pngCanvas struct{ *vgimg.Canvas }

func (c pngCanvas) WriteTo(w io.Writer) (int64, error) {
	return 0, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, c.Image())
}

// pdfCanvas repairs vgpdf, which draws images upside down and garbles UTF-8.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) DrawImage(area vg.Rectangle, picture image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: area.Min.Y + area.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(area, picture)
}

// FillString draws text beyond ASCII as outlines.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.Canvas.FillString(face, at, text)
		return
	}
	const em = 1000
	var buffer sfnt.Buffer
	var path vg.Path
	place := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / (64 * em)))
	}
	for _, letter := range text {
		glyph, _ := face.Face.GlyphIndex(&buffer, letter) // 0 is the font's box for a letter that it lacks
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, fixed.I(em), nil)
		var pen vg.Point
		for _, s := range segments {
			to := place(s.Args[0])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpLineTo:
				path.Line(to)
			default: // TrueType's curves are quadratic, and PDF's cubic
				control := to.Scale(2.0 / 3)
				to = place(s.Args[1])
				path.CubeTo(control.Add(pen.Scale(1.0/3)), control.Add(to.Scale(1.0/3)), to)
			}
			pen = to
		}
		at.X += face.Width(string(letter))
	}
	c.Fill(path)
}
