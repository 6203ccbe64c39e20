package figures

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"neurovenn/features/screen"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
)

// A contact sheet is A4, on its side.
const (
	sheetWidth, sheetHeight = 297 * vg.Millimeter, 210 * vg.Millimeter
	sheetRoom               = sheetWidth - 2*margin
	cellHeadHeight          = 25
)

// Summary says what the picks achieve.
func (a *Album) Summary() string {
	if a.Neurons == 0 {
		return fmt.Sprintf("No concept cell among %s, so the picks rest on evidence too weak for a call.",
			english.Count(len(a.Units), "unit"))
	}
	return fmt.Sprintf("%s of %s, driving %d of %s.", english.Count(len(a.Picks()), "pick"), english.Count(len(a.Concepts), "concept"),
		a.Driven, english.Count(a.Neurons, "responsive neuron")) +
		english.If(!a.Proved, " The search was cut short, so another set may drive more.")
}

// PictureNames returns the stimuli and concepts whose pictures the figures would show.
func (a *Album) PictureNames() (names []string) {
	for _, pick := range a.Picks() {
		names = append(names, a.pictureOf(pick.Name), pick.Name)
	}
	for _, u := range a.Units {
		for _, panel := range u.Panels {
			names = append(names, panel.Picture, panel.Concept)
		}
	}
	for _, miss := range a.nearMisses() {
		names = append(names, miss.Picture, miss.Concept)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// SaveSheet writes the recording's contact sheet to STEM.FORMAT: a summary, the
// picks, every response of every cell, and the near misses.
func (a *Album) SaveSheet(stem string, format Format) error {
	strips := slices.Concat(a.pickStrips(), a.cellStrips(), a.missStrips())
	key := a.key()
	top := 1 + 9*vg.Length(len(key))
	return document{sheetWidth, sheetHeight, top + 11, strips, func(c draw.Canvas, page, pages int) {
		drawTitle(c, a.Name, a.Summary())
		drawKey(c, top, append([]string{fmt.Sprintf("Page %d of %d. %s", page, pages, key[0])}, key[1:]...))
	}}.save(stem, format)
}

func (a *Album) pickStrips() (strips []strip) {
	const width = sheetRoom/10 - 0.01
	for _, pick := range a.Picks() {
		strips = append(strips, strip{width, a.pictureRoom() + nameHeight + 4, false, func(c draw.Canvas, left, top vg.Length) {
			y := top - a.pictureRoom()
			picture := cmp.Or(a.Pictures[a.pictureOf(pick.Name)], a.Pictures[pick.Name])
			drawPicture(c, picture, below(left+4, top, width-8, pictureHeight))
			write(c, centred(8.5, blue), left+width/2, y-9, width-4, pick.Name)
			write(c, centred(small, muted), left+width/2, y-18, width-4, english.Count(len(pick.Neurons), "neuron"))
		}})
	}
	return strips
}

// pictureOf names the picture that stands for a pick: that of its first stimulus.
func (r *Recording) pictureOf(concept string) string {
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
	cells := seq.Filter(r.Units, (*Unit).Responds)
	slices.SortStableFunc(cells, func(a, b *Unit) int {
		return cmp.Or(min(b.Concepts, 1)-min(a.Concepts, 1), cmp.Compare(b.Panels[0].Z, a.Panels[0].Z))
	})
	return cells
}

// cellStrips gives each cell a strip, or several if its responses overfill a line.
func (a *Album) cellStrips() (strips []strip) {
	const perLine, shapeWidth = 7, 2*axisRoom + plotWidth - 8
	for _, u := range a.Cells() {
		responses := seq.Filter(u.Panels, func(p *Panel) bool { return p.Responsive || p.Own().Responsive })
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

// nearMisses returns the closest test of each pick to which no neuron responds, and the few closest of all.
func (a *Album) nearMisses() (near []Miss) {
	const closest, threshold = 6, 0.01
	var all []Miss
	for _, u := range a.Units {
		for _, p := range slices.Concat(u.Misses, u.Panels) {
			if p.Ignored() {
				all = append(all, Miss{p, u})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Miss) int { return cmp.Compare(b.Z, a.Z) })
	picks := a.Picks()
	for i, m := range all {
		drawn := slices.ContainsFunc(near, func(other Miss) bool { return other.Concept == m.Concept })
		idle := slices.ContainsFunc(picks, func(pick screen.Concept) bool { return pick.Name == m.Concept && len(pick.Neurons) == 0 })
		if i < closest && m.PValue < threshold || !drawn && idle {
			near = append(near, m)
		}
	}
	return near
}

func (a *Album) missStrips() (strips []strip) {
	for _, m := range a.nearMisses() {
		title := fmt.Sprintf("Unit %d: no call", m.Unit)
		strips = append(strips, a.cellStrip(m.Of, title, axisRoom+slotWidth+8, strips == nil, func(c draw.Canvas, left, top vg.Length) {
			a.drawPanels(c, []*Panel{m.Panel}, []*Panel{m.Panel}, left+axisRoom, top)
		}))
	}
	return strips
}
