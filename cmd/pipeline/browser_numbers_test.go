//go:build browser

package main

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"neurovenn/schemas"
)

func TestPageLeadsFromARegionToItsRasters(t *testing.T) {
	l := newLab(t)
	l.run(exitDone, "run study/nwb --out results")
	b := l.browse()
	var units, cells, calls, tests float64
	for _, r := range rows(l, "results", schemas.Recordings) {
		units, cells, calls, tests = units+float64(r.Units), cells+float64(r.ConceptCells), calls+float64(r.ShuffledCalls), tests+float64(r.ShuffledTests)
	}
	b.wantNumber("the units", b.text("#total-units"), units)
	b.wantNumber("the concept cells", b.text("#total-cells"), cells)
	b.wantNumber("the false-call rate", b.text("#false-calls"), 100*calls/tests)

	region := rows(l, "results", schemas.Regions)[0]
	b.click(".upset .region")
	b.wantText(b.text("#view h1"), "Region 0: "+region.Label)
	tiles, bounds := b.each("#region .value", "e.textContent"), strings.Fields(b.each("#region dd", "e.textContent")[1])
	b.wantNumber("its size", tiles[0], region.Size)
	b.wantNumber("its lower bound", bounds[2], region.Low)
	b.wantNumber("its upper bound", bounds[4], region.High)
	b.wantNumber("its support", tiles[1], 100*region.Support)
	members := map[string]schemas.Assignment{}
	for _, a := range rows(l, "results", schemas.Assignments) {
		if a.Region == region.Region {
			members[fmt.Sprintf("%s, unit %d", a.Recording, a.Unit)] = a
		}
	}
	b.wantNumber("its units", tiles[2], float64(len(members)))
	for _, row := range b.table("units") {
		b.wantNumber("the probability of "+row[0], row[len(row)-1], members[row[0]].Probability)
	}

	b.click(".unit h3 a")
	unit, member := members[b.text("#view h1")]
	if !member {
		t.Fatalf("%q is not in the region", b.text("#view h1"))
	}
	b.checkPanels(unit)
}

// checkPanels compares the rasters showing with the responses, rasters and psth tables.
func (b browser) checkPanels(unit schemas.Assignment) {
	responses := slices.DeleteFunc(rows(b.lab, "results", schemas.Responses), func(r schemas.Response) bool {
		return r.Recording != unit.Recording || r.Unit != unit.Unit || r.RasterTrials == 0
	})
	spikes, bins := rows(b.lab, "results", schemas.Rasters), rows(b.lab, "results", schemas.PSTH)
	names, tests := b.each(".panel .name", "e.textContent"), b.each(".panel .test", "e.textContent")
	rasters, psths := b.each(".panel .spikes", "e.getAttribute('d')"), b.each(".panel .psth", "e.getAttribute('d')")
	if len(names) != len(responses) || !slices.ContainsFunc(responses, func(r schemas.Response) bool { return !r.Responsive }) {
		b.Fatalf("the panels are %v, for %+v", names, responses)
	}
	// The scales are read off the shaded window and the axis, as a reader would.
	shade := numbersIn(b.each(".panel .window", "['x', 'width', 'y', 'height'].map((name) => e.getAttribute(name)).join(' ')")[0])
	axis := numbersIn(strings.Join(b.each(".raster > text[text-anchor=end]", "`${e.textContent} ${e.getAttribute('y')}`")[2:4], " "))
	hertzPerPixel := axis[2] / (axis[1] - axis[3])
	for _, r := range responses {
		i := slices.Index(names, r.Concept)
		words := strings.Fields(tests[i])
		b.wantNumber("the rate for "+r.Concept, words[0], r.Rate)
		b.wantNumber("the p-value for "+r.Concept, words[4], r.PValue)
		drawn := numbersIn(rasters[i]) // x, y and length of each
		for _, s := range spikes {
			if s.Recording != r.Recording || s.Unit != r.Unit || s.Concept != r.Concept {
				continue
			}
			time, trial := 0.1+0.9*(drawn[0]-shade[0])/shade[1], int((drawn[1]+drawn[2]/2-shade[2])/shade[3]*float64(r.RasterTrials))
			if drawn = drawn[3:]; math.Abs(time-s.Time) > 0.0012 || trial != s.Repeat {
				b.Errorf("%+v is drawn at %g s in row %d", s, time, trial)
			}
		}
		outline := numbersIn(psths[i]) // the corner, y and x of each bin, and the floor
		floor, outline := outline[1], outline[2:]
		for _, bin := range bins {
			if bin.Recording != r.Recording || bin.Unit != r.Unit || bin.Concept != r.Concept {
				continue
			}
			rate := (floor - outline[0]) * hertzPerPixel
			if outline = outline[2:]; math.Abs(rate-bin.Rate) > 0.1 {
				b.Errorf("%+v is drawn at %g Hz", bin, rate)
			}
		}
		if len(drawn) > 0 || len(outline) != 1 {
			b.Errorf("%s has spikes or bins that the tables lack", r.Concept)
		}
	}
}

func numbersIn(text string) (numbers []float64) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return !strings.ContainsRune("0123456789.-", r) }) {
		number, _ := strconv.ParseFloat(word, 64)
		numbers = append(numbers, number)
	}
	return numbers
}

func vennOf(concepts ...string) string {
	return url.Values{"view": {"venn"}, "concept": concepts}.Encode()
}

func TestPageVennMatchesTheTables(t *testing.T) {
	l := newLab(t, "--shown 0.75 --recordings 6")
	l.run(exitDone, "run study/nwb --out results")
	b := l.browse()
	triples := slices.DeleteFunc(rows(l, "results", schemas.Intersections), func(x schemas.Intersection) bool { return x.Concepts[2] == "" })
	triple := slices.MaxFunc(triples, func(a, b schemas.Intersection) int { return a.Observed - b.Observed })
	concepts := triple.Concepts[:3]
	bit := func(concept string) int { return 1 << (slices.Index(concepts, concept) + 1) >> 1 }

	var estimated, called [8]float64
	parts, saw, calls := map[int]int{}, map[string]int{}, map[string]int{}
	for _, c := range rows(l, "results", schemas.RegionConcepts) {
		parts[c.Region] |= bit(c.Concept)
	}
	for _, r := range rows(l, "results", schemas.Regions) {
		estimated[parts[r.Region]] += r.Size
	}
	for _, r := range rows(l, "results", schemas.Responses) {
		unit := fmt.Sprint(r.Recording, " ", r.Unit)
		if saw[unit] |= bit(r.Concept); r.Responsive {
			calls[unit] |= bit(r.Concept)
		}
	}
	for unit, part := range calls {
		if saw[unit] == 7 {
			called[part]++
		}
	}

	b.visit(vennOf(concepts...))
	table, drawn := b.table("venn"), b.each(".venn text[font-size='19']", "e.textContent")
	for i, part := range []int{1, 2, 4, 3, 5, 6, 7} {
		b.wantNumber("the estimate of "+table[i][0], table[i][1], estimated[part])
		b.wantNumber("the drawn estimate of "+table[i][0], drawn[i], estimated[part])
		b.wantNumber("the calls of "+table[i][0], table[i][2], called[part])
	}
	b.wantNumber("the calls for all three", table[6][2], float64(triple.Observed))
	b.wantText(b.text("#view"), fmt.Sprintf("among the %d neurons that saw all three", triple.Tested))
	b.click("#venn tr:last-child a")
	if got := len(b.table("units")); got != min(triple.Observed, 25) {
		t.Errorf("the middle leads to %d units, want %d", got, triple.Observed)
	}
}

func TestPageTellsUntestedFromZero(t *testing.T) {
	l := newLab(t, "--shown 0.5 --units 150 --concepts 10 --regions 8")
	l.run(exitDone, "run study/nwb --out results")
	b := l.browse()
	pairs, overlapping := map[string]schemas.Association{}, 0
	for _, a := range rows(l, "results", schemas.Associations) {
		pairs[a.Concept1+" and "+a.Concept2] = a
		if a.Observed > 0 {
			overlapping++
		}
	}
	b.click("#tab-concepts")
	var concepts []string
	singles := rows(l, "results", schemas.Intersections)
	for _, row := range b.table("concepts") {
		x := singles[slices.IndexFunc(singles, func(x schemas.Intersection) bool { return x.Concepts == [5]string{row[0]} })]
		b.wantNumber("the calls of "+row[0], row[1], float64(x.Observed))
		b.wantNumber("the neurons that saw "+row[0], row[2], float64(x.Tested))
		b.wantNumber("the size of "+row[0], row[3], x.Size)
		concepts = append(concepts, row[0])
	}
	slices.Sort(concepts)
	var untested [][]string
	for i, first := range concepts {
		for _, second := range concepts[i+1:] {
			if _, tested := pairs[first+" and "+second]; !tested {
				untested = append(untested, []string{first, second})
			}
		}
	}

	b.click("#tab-associations")
	hatched, coloured := strings.Count(b.each(".heatmap .untested", "e.getAttribute('d')")[0], "M"), len(b.each(".heatmap .pair", "1"))
	if hatched != 2*len(untested) || coloured != 2*overlapping || hatched == 0 || coloured == 0 || overlapping == len(pairs) {
		t.Fatalf("%d cells are hatched and %d coloured, for %d untested pairs and %d of %d that overlap", hatched, coloured, len(untested), overlapping, len(pairs))
	}
	for _, row := range b.table("pairs") {
		b.wantNumber("the overlap of "+row[0], row[1], 100*pairs[row[0]].Overlap)
		b.wantNumber("the calls of "+row[0], row[2], float64(pairs[row[0]].Observed))
		b.wantNumber("the q-value of "+row[0], row[4], pairs[row[0]].QValue)
	}
	b.visit(vennOf(untested[0]...))
	if parts := b.table("venn"); parts[2][1] != "untested" || !strings.HasSuffix(parts[0][1], "*") {
		t.Errorf("%v were never shown together, and their Venn diagram is %v", untested[0], parts)
	}
}
