package figures

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"neurovenn/internal/english"
)

// A contact sheet is A4, on its side.
const (
	sheetWidth, sheetHeight = 297 * vg.Millimeter, 210 * vg.Millimeter
	sheetRoom               = sheetWidth - 2*margin
	cellHeadHeight          = 25
)

// Pick is a concept that was picked for the next experiment.
type Pick struct {
	Concept string
	Neurons int // that respond to it
}

// SaveSheet writes the recording's contact sheet to STEM.FORMAT: a summary, the
// picks, every response of every cell, and the near misses.
func (a *Album) SaveSheet(summary string, picks []Pick, stem string, format Format) error {
	strips := slices.Concat(a.pickStrips(picks), a.cellStrips(), a.missStrips(picks))
	key := a.key()
	top := 1 + 9*vg.Length(len(key))
	return document{sheetWidth, sheetHeight, top + 11, strips, func(c draw.Canvas, page, pages int) {
		drawTitle(c, a.Name, summary)
		drawKey(c, top, append([]string{fmt.Sprintf("Page %d of %d. %s", page, pages, key[0])}, key[1:]...))
	}}.save(stem, format)
}

func (a *Album) pickStrips(picks []Pick) (strips []strip) {
	const width = sheetRoom/10 - 0.01
	for _, pick := range picks {
		strips = append(strips, strip{width, a.pictureRoom() + nameHeight + 4, false, func(c draw.Canvas, left, top vg.Length) {
			y := top - a.pictureRoom()
			picture := cmp.Or(a.Pictures[a.PictureOf(pick.Concept)], a.Pictures[pick.Concept])
			drawPicture(c, picture, below(left+4, top, width-8, pictureHeight))
			write(c, centred(8.5, blue), left+width/2, y-9, width-4, pick.Concept)
			write(c, centred(small, muted), left+width/2, y-18, width-4, english.Count(pick.Neurons, "neuron"))
		}})
	}
	return strips
}

// PictureOf names the picture that stands for a pick: that of its first stimulus.
func (r *Recording) PictureOf(concept string) string {
	if stimuli := r.Stimuli[concept]; stimuli != nil {
		return stimuli[0]
	}
	return concept
}

// cellStrip has a rule, a title and a unit's place above what it draws.
func (a *Album) cellStrip(u *Unit, title string, width vg.Length, newLine bool, body func(c draw.Canvas, left, top vg.Length)) strip {
	return strip{width, cellHeadHeight + a.panelHeight(), newLine, func(c draw.Canvas, left, top vg.Length) {
		c.StrokeLine2(pen(muted, 0.7), left, top-1, left+width-8, top-1)
		write(c, lettering(9, ink), left, top-12, width-8, title)
		write(c, lettering(small, muted), left, top-21, width-8, u.place())
		body(c, left, top-cellHeadHeight)
	}}
}

// Cells returns the units that respond to something, the strongest first.
func (r *Recording) Cells() []*Unit {
	cells := slices.DeleteFunc(slices.Clone(r.Units), func(u *Unit) bool { return !u.Responds() })
	slices.SortStableFunc(cells, func(a, b *Unit) int {
		return cmp.Or(min(b.Concepts, 1)-min(a.Concepts, 1), cmp.Compare(b.Panels[0].Z, a.Panels[0].Z))
	})
	return cells
}

// cellStrips gives each cell a strip, or several if its responses overfill a line.
func (a *Album) cellStrips() (strips []strip) {
	const perLine, shapeWidth = 7, 2*axisRoom + plotWidth - 8
	for _, u := range a.Cells() {
		responses := slices.DeleteFunc(slices.Clone(u.Panels), func(p *Panel) bool { return !p.Responsive && !p.Own().Responsive })
		for i, panels := range inRows(responses, perLine) {
			title := joinFacts(fmt.Sprint("Unit ", u.Unit.Unit), a.firing(u))
			if i > 0 {
				title = fmt.Sprintf("Unit %d, continued", u.Unit.Unit)
			}
			width := shapeWidth + vg.Length(len(panels))*slotWidth
			strips = append(strips, a.cellStrip(u, title, width, strips == nil, func(c draw.Canvas, left, top vg.Length) {
				if floor := top - a.panelHeight() + timeHeight; i == 0 {
					u.drawIntervals(c, below(left+axisRoom-4, floor+psthHeight-6, plotWidth-14, psthHeight-6))
					u.drawWaveform(c, below(left+axisRoom+4, floor+psthHeight+rasterHeight+nameHeight-2, plotWidth-22, rasterHeight-8))
				}
				a.drawPanels(c, panels, u.Panels, left+shapeWidth, top)
			}))
		}
	}
	return strips
}

// Miss is a test that made no call.
type Miss struct {
	*Panel
	Of *Unit
}

// NearMisses returns the closest test of each pick to which no neuron responds, and the few closest of all.
func (r *Recording) NearMisses(picks []Pick) (near []Miss) {
	const closest, threshold = 6, 0.01
	var all []Miss
	for _, u := range r.Units {
		for _, p := range slices.Concat(u.Misses, u.Panels) {
			if p.Ignored() {
				all = append(all, Miss{p, u})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Miss) int { return cmp.Compare(b.Z, a.Z) })
	for i, m := range all {
		drawn := slices.ContainsFunc(near, func(other Miss) bool { return other.Concept == m.Concept })
		if i < closest && m.PValue < threshold || !drawn && slices.Contains(picks, Pick{m.Concept, 0}) {
			near = append(near, m)
		}
	}
	return near
}

func (a *Album) missStrips(picks []Pick) (strips []strip) {
	for _, m := range a.NearMisses(picks) {
		title := fmt.Sprintf("Unit %d: no call", m.Unit)
		strips = append(strips, a.cellStrip(m.Of, title, axisRoom+slotWidth+8, strips == nil, func(c draw.Canvas, left, top vg.Length) {
			a.drawPanels(c, []*Panel{m.Panel}, []*Panel{m.Panel}, left+axisRoom, top)
		}))
	}
	return strips
}
