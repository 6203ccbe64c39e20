package latents

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"neurovenn/schemas"
)

const (
	mostConcepts = 40  // drawn at all; the rest of them in grey
	mostPoints   = 200 // on one line
)

// pen is how a line is drawn, and its entry in a legend.
type pen struct{ Label, Colour, Dash string }

// pens returns Okabe and Ito's colours without the yellow, each with its own dash, so that no line is known by hue alone.
func pens() []pen {
	return []pen{
		{Colour: "#0072b2"}, {Colour: "#d55e00", Dash: "7 3"}, {Colour: "#009e73", Dash: "2 3"},
		{Colour: "#cc79a7", Dash: "9 3 2 3"}, {Colour: "#e69f00", Dash: "13 3"}, {Colour: "#56b4e9", Dash: "4 2"},
	}
}

func (s *section) drawScores() {
	if len(s.Scores) == 0 {
		return
	}
	var sizes []int
	for _, score := range s.Scores {
		if score.Dims > 0 {
			sizes = append(sizes, score.Dims)
		}
	}
	sizes = slices.Compact(slices.Sorted(slices.Values(sizes)))
	bits := &chart{Title: "Co-smoothing", XLabel: "Dimensions", YLabel: "Bits per spike"}
	ahead := &chart{Title: "One step ahead", XLabel: "Dimensions", YLabel: "Log likelihood per unit and bin"}
	byModel := map[string]pen{
		"pflds": pens()[0], "plds": pens()[1], "svae": pens()[2],
		schemas.ConstantBaseline: {Colour: "#8a93a0", Dash: "2 3"}, schemas.PSTHBaseline: {Colour: "#1b2430", Dash: "9 4"},
	}
	for i, score := range s.Scores {
		if i == 0 || score.Model != s.Scores[i-1].Model {
			p := byModel[score.Model]
			p.Label = score.Model
			s.ScoreLegend = append(s.ScoreLegend, p)
			bits.lines, ahead.lines = append(bits.lines, line{pen: p, dots: score.Dims > 0}), append(ahead.lines, line{pen: p, dots: score.Dims > 0})
		}
		places, spread := []float64{float64(slices.Index(sizes, score.Dims))}, score.StandardError
		if score.Dims == 0 {
			places, spread = []float64{-0.4, float64(len(sizes)) - 0.6}, 0
		}
		for _, x := range places {
			bits.extend(point{x, score.BitsPerSpike, spread})
			ahead.extend(point{x, score.OneStepAhead, 0})
		}
	}
	var labels []string
	for _, dims := range sizes {
		labels = append(labels, strconv.Itoa(dims))
	}
	s.ScoreCharts = []*chart{bits.lay(labels), ahead.lay(labels)}
}

// course is a concept's mean trajectory, for as long as half of its trials last.
type course struct {
	concept string
	times   []float64
	moments []*moment
	reach   float64 // mean squared distance from the origin, less what noise would give
}

func (a averages) courses() (all []course) {
	for _, concept := range slices.Sorted(maps.Keys(a)) {
		c, times := course{concept: concept}, slices.Sorted(maps.Keys(a[concept]))
		times = slices.DeleteFunc(slices.Clone(times), func(t float64) bool { return 2*a[concept][t][0].trials < a[concept][times[0]][0].trials })
		for run := range slices.Chunk(times, (len(times)+mostPoints-1)/mostPoints) {
			c.times, c.moments = append(c.times, run[0]), append(c.moments, a[concept][run[0]])
		}
		for _, m := range c.moments {
			for d := range dimensionsShown {
				mean, spread := m.mean(d)
				c.reach += (mean*mean - spread*spread) / float64(len(c.moments))
			}
		}
		all = append(all, c)
	}
	return all
}

func (s *section) drawTrajectories() {
	courses := s.averages.courses()
	if s.Concepts, s.Coloured = len(courses), min(len(courses), len(pens())); s.Concepts == 0 {
		return
	}
	if s.Coloured < s.Concepts {
		slices.SortStableFunc(courses, func(a, b course) int { return cmp.Compare(b.reach, a.reach) })
	}
	courses = courses[:min(len(courses), mostConcepts)]
	s.TrialLegend = pens()[:s.Coloured]
	for i := range s.TrialLegend {
		s.TrialLegend[i].Label = courses[i].concept
	}
	dims := min(s.Shown.Dims, dimensionsShown)
	for d := range dims {
		c := &chart{Title: fmt.Sprintf("Dimension %d", d+1), XLabel: "Time from onset (s)", YLabel: "Latent state (SD)"}
		s.draw(c, courses, func(time float64, m *moment) point {
			mean, spread := m.mean(d)
			return point{time, mean, spread}
		})
	}
	if dims > 1 {
		c := &chart{Title: "Dimensions 1 and 2, from the dot on", XLabel: "Dimension 1 (SD)", YLabel: "Dimension 2 (SD)", markStart: true}
		s.draw(c, courses, func(_ float64, m *moment) point {
			x, _ := m.mean(0)
			y, _ := m.mean(1)
			return point{x, y, 0}
		})
	}
}

// draw puts the grey courses first, so that the coloured ones lie on top.
func (s *section) draw(c *chart, courses []course, place func(time float64, m *moment) point) {
	for i, course := range slices.Backward(courses) {
		l := line{pen: pen{Label: course.concept, Colour: "#c5cbd3"}, faint: true}
		if i < s.Coloured {
			l = line{pen: s.TrialLegend[i]}
		}
		for t, m := range course.moments {
			if p := place(course.times[t], m); !math.IsNaN(p.x + p.y) {
				l.points = append(l.points, p)
			}
		}
		c.lines = append(c.lines, l)
	}
	s.TimeCharts = append(s.TimeCharts, c.lay(nil))
}
