package commands

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/report"
	"neurovenn/export/tables"
	"neurovenn/features/compare"
	"neurovenn/features/decode"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

const rowsShown = 6

// sayAreas gives the proportion of selective neurons and their sparseness, over all areas.
func sayAreas(d *stage.Draft, s report.Facts) {
	if len(s.Areas) == 0 || s.Areas[0].ConceptCells <= 0 { // a folder of format 1 has none
		return
	}
	all := s.Areas[0]
	if all.Neurons < s.Total.Units {
		d.Say("Neurons", "%s, since some units are one neuron; %s of them are concept cells",
			english.Grouped(all.Neurons), english.Grouped(all.ConceptCells))
	}
	interval := english.If(!math.IsNaN(all.SelectiveLow), "; 95% interval over "+all.Replicates)
	d.Say("Selective", "%s of %s, net of false calls%s",
		percentWithin(all.Selective, all.SelectiveLow, all.SelectiveHigh), english.Count(all.Neurons, "neuron"), interval)
	if all.Called > 0 { // it is null before 0.3
		d.Say("Sparseness", "a neuron responds to %s of the concepts, allowing for missed responses; %.2g%% were called",
			percentWithin(all.Sparseness, all.SparsenessLow, all.SparsenessHigh), 100*all.Called)
	}
}

// sayGroups gives the groups of pairs, over all areas.
func sayGroups(d *stage.Draft) {
	overlaps := slices.DeleteFunc(stage.Rows(d, schemas.OverlapByGroup), func(o schemas.GroupOverlap) bool { return o.Area != "" })
	if len(overlaps) == 0 {
		return
	}
	in := naming(overlaps[0].Pool, overlaps[len(overlaps)-1].Pool)
	lines := seq.Map(overlaps, func(o schemas.GroupOverlap) string {
		return fmt.Sprintf("%s%s: %s in %s", in(o.Pool), o.Group, percentWithin(o.Overlap, o.Low, o.High), english.Count(o.Pairs, "pair"))
	})
	d.SaySome("Overlap", lines, rowsShown, schemas.OverlapByGroup.Name)
	sayDifferences(d, stage.Rows(d, schemas.GroupDifferences), in, schemas.GroupDifferences.Name)
	concepts := seq.Map(stage.Rows(d, schemas.Trials.Only("concept")), func(t schemas.Trial) string { return t.Concept })
	subjects := seq.Map(stage.Rows(d, schemas.Recordings), func(r schemas.Recording) string { return r.Subject })
	sayUnknownNames(d, d.Now.Settings.Intersect.Related, concepts, subjects)
}

// naming returns how a line names its pool, which it need not if the first and the last are the same.
func naming(first, last string) func(pool string) string {
	return func(pool string) string { return english.If(first != last, pool+": ") }
}

func sayDifferences(d *stage.Draft, differences []schemas.GroupDifference, in func(string) string, table string) {
	var lines []string
	for _, g := range differences {
		what := g.Group1 + " less " + g.Group2
		if g.Group2 == "" {
			what = "for each unit of score"
		}
		if g.Area == "" {
			lines = append(lines, in(g.Pool)+what+": "+percentWithin(g.Difference, g.Low, g.High)+tested(g.PValue, g.Replicates))
		}
	}
	d.SaySome("Difference", lines, rowsShown, table)
}

func tested(p float64, replicates string) string {
	return english.If(!math.IsNaN(p), ", "+groups.PValueText(p)+" over "+replicates)
}

func sayPaired(d *stage.Draft, before, after *condition, pools []*pairedPool) {
	paired := seq.Sum(pools, func(p *pairedPool) int { return len(p.units) })
	all := seq.Sum(slices.Concat(before.pools, after.pools), func(p *pool.Pool) int { return len(p.Units) })
	d.Say("Units", "%s in both conditions%s", english.Grouped(paired),
		english.If(all > 2*paired, "; "+english.Grouped(all-2*paired)+" in only one, left out"))
}

func sayChanges(d *stage.Draft, found *tables.ChangeTables, namePools bool) {
	kinds := map[compare.ChangeKind]int{}
	for _, c := range found.Units {
		kinds[compare.ChangeKind(c.Change)]++
	}
	d.Say("Responses", "%s tested: %d joined an assembly, %d left one, %d strengthened, %d weakened", english.Grouped(len(found.Units)),
		kinds[compare.Joined], kinds[compare.Left], kinds[compare.Strengthened], kinds[compare.Weakened])
	in := func(pool string) string { return english.If(namePools, " in "+pool) }
	if len(found.Families) > 0 {
		shares := seq.Filter(found.Families, func(c schemas.FamilyChange) bool { return c.Changed })
		slices.SortStableFunc(shares, func(a, b schemas.FamilyChange) int { return cmp.Compare(a.PValue, b.PValue) })
		d.Say("Families", "%s tested: %d changed", english.Count(len(found.Families), "proportion"), len(shares))
		for _, c := range shares[:min(len(shares), classesShown)] {
			d.Say("", "%s in family %d %s from %.0f%% to %.0f%% (q = %.1g)%s",
				c.Concept, c.Family, c.Change, 100*c.ShareBefore, 100*c.ShareAfter, c.QValue, in(c.Pool))
		}
	}
	changed := seq.Filter(found.Overlaps, func(c schemas.OverlapChange) bool { return c.Changed })
	slices.SortStableFunc(changed, func(a, b schemas.OverlapChange) int { return cmp.Compare(a.PValue, b.PValue) })
	d.Say("Overlaps", "%s tested: %d changed", english.Grouped(len(found.Overlaps)), len(changed))
	for _, c := range changed[:min(len(changed), classesShown)] {
		sizes := fmt.Sprintf("%.0f%% to %.0f%%", 100*c.OverlapBefore, 100*c.OverlapAfter)
		if math.IsNaN(c.OverlapBefore + c.OverlapAfter) {
			sizes = fmt.Sprintf("%.1f to %.1f neurons", c.SizeBefore, c.SizeAfter)
		}
		d.Say("", "%s + %s %s from %s (q = %.1g)%s", c.Concept1, c.Concept2, c.Change, sizes, c.QValue, in(c.Pool))
	}
}

// sayGroupChanges gives the change in each group's overlap, and the differences between those, over all areas.
func sayGroupChanges(d *stage.Draft, found *tables.ChangeTables, pools []*pairedPool) {
	changes := found.Groups
	if len(changes) == 0 {
		return
	}
	var lines, concepts, subjects []string
	in := naming(changes[0].Pool, changes[len(changes)-1].Pool)
	for _, c := range changes {
		text := english.If(!math.IsNaN(c.Change), fmt.Sprintf("overlap from %.3g%% to %.3g%%, a change of ", 100*c.Before, 100*c.After))
		if c.Area == "" {
			text += percentWithin(c.Change, c.Low, c.High) + tested(c.PValue, c.Replicates)
			lines = append(lines, fmt.Sprintf("%s%s (%s): %s", in(c.Pool), c.Group, english.Count(c.Pairs, "pair"), text))
		}
	}
	d.SaySome("Group", lines, rowsShown, schemas.GroupChanges.Name)
	sayDifferences(d, found.Differences, in, schemas.ChangeDifferences.Name)
	for _, p := range pools {
		concepts = append(concepts, p.concepts...)
		for _, r := range p.recordings {
			subjects = append(subjects, r.Subject)
		}
	}
	sayUnknownNames(d, d.Now.Settings.Compare.Related, concepts, subjects)
}

// sayDecoding gives the accuracy in each area, and what took no part.
func sayDecoding(d *stage.Draft) {
	rows, decoded, lines := stage.Rows(d, schemas.Decoding), map[string]bool{}, map[string][]string{}
	for _, r := range rows {
		in := naming(rows[0].Pool, rows[len(rows)-1].Pool)
		line := fmt.Sprintf("%s%s: %s from %s; chance is %.3g%% among %d concepts, p = %.2g", in(r.Pool), cmp.Or(r.Area, "all areas"),
			percentWithin(r.Accuracy, r.Low, r.High), english.Count(r.Neurons, "neuron"), 100*r.Chance, r.Concepts, r.PValue)
		decoded[r.Area], lines[r.Across] = true, append(lines[r.Across], line)
	}
	d.SaySome("Across trials", lines[string(decode.Trials)], rowsShown, schemas.Decoding.Name)
	d.SaySome("Across stimuli", lines[string(decode.Stimuli)], rowsShown, schemas.Decoding.Name)
	var blocked []string
	areas := seq.Map(stage.Rows(d, schemas.Units.Only("area")), func(u schemas.Unit) string { return u.Area })
	for _, r := range stage.Rows(d, schemas.Recordings) {
		if r.Blocked {
			blocked = append(blocked, r.Recording)
		}
	}
	if areas = seq.Filter(label.Distinct(areas), func(area string) bool { return !decoded[area] }); len(areas) > 0 {
		d.Say("Note", "too few neurons in %s", label.List(areas, 5))
	}
	if len(blocked) > 0 {
		d.Say("Note", "left out, since drift would be decoded where concepts come in blocks: %s", label.List(blocked, 3))
	}
	if d.Now.Settings.Decode.Neurons == 0 && len(decoded) > 2 {
		d.Say("Note", "accuracy rises with the number of neurons; to compare areas, give --neurons")
	}
}

func percentWithin(value, low, high float64) string {
	switch {
	case math.IsNaN(value):
		return "too few neurons"
	case math.IsNaN(low):
		return fmt.Sprintf("%.3g%%", 100*value)
	}
	// Ends far smaller than the interval is wide would only show rounding.
	unit := math.Pow(10, math.Floor(math.Log10(max(high-low, 1e-300)))-3)
	end := func(x float64) float64 { return 100 * unit * math.Round(x/unit) }
	return fmt.Sprintf("%.3g%% (%.3g to %.3g)", 100*value, end(low), end(high))
}

// sayUnknownNames lists what the pairs name and the study lacks, which may be misspelt.
func sayUnknownNames(d *stage.Draft, pairs *groups.Pairs, concepts, subjects []string) {
	if pairs == nil { // there are none, or they were read by an earlier command
		return
	}
	concepts, subjects = pairs.Unknown(label.Distinct(concepts), label.Distinct(subjects))
	if len(concepts) > 0 {
		d.Say("Note", "the pairs name %s never shown: %s", english.Count(len(concepts), "concept"), label.List(concepts, 5))
	}
	if len(subjects) > 0 {
		d.Say("Note", "the pairs name %s without a recording: %s", english.Count(len(subjects), "subject"), label.List(subjects, 5))
	}
}
