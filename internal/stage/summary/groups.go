package summary

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"neurovenn/features/groups"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/stage"
	"neurovenn/schemas"
)

// sayGroups gives the selective share and the groups of pairs, over all areas.
func sayGroups(ctx context.Context, d *stage.Draft, units int) error {
	areas, err1 := columnar.ReadRows(ctx, d.Path, schemas.Areas)
	overlaps, err2 := columnar.ReadRows(ctx, d.Path, schemas.OverlapByGroup)
	differences, err3 := columnar.ReadRows(ctx, d.Path, schemas.GroupDifferences)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	if len(areas) > 0 && areas[0].ConceptCells > 0 { // a folder of format 1 has none
		all := areas[0]
		if all.Neurons < units {
			d.Say("Neurons", fmt.Sprintf("%s, since some units are one neuron; %s of them are concept cells", english.Grouped(all.Neurons), english.Grouped(all.ConceptCells)))
		}
		text := fmt.Sprintf("%s of %s, net of false calls", percentWithin(all.Selective, all.SelectiveLow, all.SelectiveHigh), english.Count(all.Neurons, "neuron"))
		if !math.IsNaN(all.SelectiveLow) {
			text += "; 95% interval over " + all.Replicates
		}
		d.Say("Selective", text)
	}
	overlaps = slices.DeleteFunc(overlaps, func(o schemas.GroupOverlap) bool { return o.Area != "" })
	differences = slices.DeleteFunc(differences, func(g schemas.GroupDifference) bool { return g.Area != "" })
	if len(overlaps) == 0 {
		return nil
	}
	in := func(pool string) string {
		if overlaps[0].Pool == overlaps[len(overlaps)-1].Pool {
			return ""
		}
		return pool + ": "
	}
	var lines []string
	for _, o := range overlaps {
		lines = append(lines, fmt.Sprintf("%s%s: %s in %s", in(o.Pool), o.Group, percentWithin(o.Overlap, o.Low, o.High), english.Count(o.Pairs, "pair")))
	}
	sayRows(d, "Overlap", lines, schemas.OverlapByGroup.Name)
	lines = nil
	for _, g := range differences {
		what, p := g.Group1+" less "+g.Group2, ""
		if g.Group2 == "" {
			what = "for each unit of score"
		}
		if !math.IsNaN(g.PValue) {
			p = fmt.Sprintf(", %s over %s", groups.PValueText(g.PValue), g.Replicates)
		}
		lines = append(lines, in(g.Pool)+what+": "+percentWithin(g.Difference, g.Low, g.High)+p)
	}
	sayRows(d, "Difference", lines, schemas.GroupDifferences.Name)
	return sayUnknownNames(ctx, d)
}

func sayRows(d *stage.Draft, title string, lines []string, table string) {
	const shown = 6
	for _, line := range lines[:min(len(lines), shown)] {
		d.Say(title, label.Printable(line))
	}
	if len(lines) > shown {
		d.Say("", fmt.Sprintf("and %s more, in the %s table", english.Grouped(len(lines)-shown), table))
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
func sayUnknownNames(ctx context.Context, d *stage.Draft) error {
	pairs := d.Now.Settings.Intersect.Related
	if pairs == nil { // they were read by an earlier command
		return nil
	}
	var concepts, subjects []string
	err := cmp.Or(
		columnar.Each(ctx, columnar.Dir{Path: d.Path}, schemas.Trials, func(t *schemas.Trial) { concepts = append(concepts, t.Concept) }),
		columnar.Each(ctx, columnar.Dir{Path: d.Path}, schemas.Recordings, func(r *schemas.Recording) { subjects = append(subjects, r.Subject) }))
	concepts, subjects = pairs.Unknown(label.Distinct(concepts), label.Distinct(subjects))
	if len(concepts) > 0 {
		d.Say("Note", fmt.Sprintf("the pairs name %s never shown: %s", english.Count(len(concepts), "concept"), label.List(concepts, 5)))
	}
	if len(subjects) > 0 {
		d.Say("Note", fmt.Sprintf("the pairs name %s without a recording: %s", english.Count(len(subjects), "subject"), label.List(subjects, 5)))
	}
	return err
}
