package commands

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"neurovenn/assemblies"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/report"
	"neurovenn/features/findings"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// sayStudy sums up the recordings and the diagram of a draft, as far as it has them.
func sayStudy(ctx context.Context, d *stage.Draft) error {
	var testing *response.Options
	if in := d.Now.Settings.Ingest; in != nil {
		testing = new(in.Testing())
	}
	s, err := report.ReadFacts(ctx, columnar.Dir{Path: d.Path}, testing)
	if err != nil {
		return err
	}
	if d.Now.Has(stage.Ingest) {
		sayRecordings(d)
		sayCells(d, s)
	}
	if d.Now.Has(stage.Intersect) {
		sayAreas(d, s)
		sayGroups(d)
	}
	if d.Now.Has(stage.Recover) {
		sayDiagram(d, s)
	}
	return nil
}

// sayRemarks tells which recordings are stale or dropped, how some others were read, and what was noted of them.
func sayRemarks(d *stage.Draft, recordings []schemas.Recording) {
	const shown = 3
	var sources, remarks []string
	for _, r := range recordings {
		if r.Message != "" {
			remarks = append(remarks, r.Recording+": "+r.Message)
		}
		sources = append(sources, r.Source)
	}
	d.SaySome("Stale", d.Now.Stale(), shown, schemas.Recordings.Name)
	if dropped := d.Now.Dropped; len(dropped) > 0 {
		d.Say("Dropped", "%s no longer among the inputs, such as %s", english.Count(len(dropped), "recording"), dropped[0])
	}
	d.SaySome("Read", seq.Filter(sources, seq.IsNew[string]()), shown, schemas.Recordings.Name)
	d.SaySome("Note", remarks, shown, schemas.Recordings.Name)
}

func sayRecordings(d *stage.Draft) {
	recordings := stage.Rows(d, schemas.Recordings)
	var late []string // whose onsets seem to be on another clock than their spikes
	statuses, read := map[schemas.Status]int{}, 0
	for i, r := range recordings {
		if statuses[r.Status]++; r.Status == schemas.OK && d.Now.Inputs[i].Read {
			read++
		}
		if r.Status.Used() && !math.IsNaN(r.OnsetLag) {
			late = append(late, r.Recording)
		}
	}
	ok := statuses[schemas.OK]
	text := english.Grouped(ok) +
		english.If(read < ok, fmt.Sprintf(" (%s read, %s unchanged)", english.Grouped(read), english.Grouped(ok-read)))
	for _, status := range []schemas.Status{schemas.Stale, schemas.Duplicate, schemas.Busy, schemas.Failed} {
		if n := statuses[status]; n > 0 {
			text += fmt.Sprintf(", and %s %s", english.Grouped(n), status)
		}
	}
	d.Say("Recordings", "%s", text)
	sayRemarks(d, slices.DeleteFunc(slices.Clone(recordings), func(r schemas.Recording) bool { return r.Status != schemas.OK }))
	if len(late) > 0 {
		d.Say("Clocks", "in %s, activity is locked to the onsets at a lag where no response can be: %s. "+
			"See onset_lag in the recordings table, and --onset-shift",
			english.Count(len(late), "recording"), label.List(late, 3))
	}
	d.Note(slog.Any("recordings", statuses), slog.Int("read", read), slog.Int("dropped", len(d.Now.Dropped)))
}

func sayCells(d *stage.Draft, s report.Facts) {
	c := s.Census
	d.Say("Units", "%s", english.Grouped(c.Units))
	switch {
	case c.Cells == 0:
		d.Say("Concept cells", "none: no unit responds to one concept more than to the others")
	case c.LikeChance():
		d.Say("Concept cells", "only %s, too few to tell from chance: false calls alone give about %.1f",
			english.Grouped(c.Cells), c.Chance)
	default:
		d.Say("Concept cells", "%s (%.1f%% of units); false calls alone give about %.1f",
			english.Grouped(c.Cells), 100*float64(c.Cells)/float64(c.Units), c.Chance)
	}
	if c.ShuffledTests > 0 {
		d.Say("False calls", "%.2f%% with shuffled labels (%s of %s tests)",
			100*float64(c.ShuffledCalls)/float64(c.ShuffledTests), english.Grouped(c.ShuffledCalls), english.Grouped(c.ShuffledTests))
	}
	if t := s.Total; t.SeveralStimuli {
		d.Say("Stimuli", "%s of the other units called for a single stimulus but not for its concept; false calls alone give about %.1f",
			number(t.Alone), t.ChanceAlone)
	}
	d.Note(slog.Int("units", c.Units), slog.Int("concept_cells", c.Cells))
}

const classesShown = 8

// sayDiagram gives the verdicts, the findings beside what shuffled labels gave, and what to do next.
func sayDiagram(d *stage.Draft, s report.Facts) {
	const whose = ", whose neurons each respond to "
	f, neurons := s.Found, d.Now.Has(stage.Ingest) // which the diagram of a table lacks
	beside := func(mean float64) string {
		return english.If(f.Shuffles > 0, fmt.Sprintf(" (%.1f with shuffled labels)", mean))
	}
	d.Note(slog.Int("families", len(f.Families)), slog.Int("shared_regions", len(f.Regions)),
		slog.Int("associated_pairs", f.Associated), slog.Any("verdicts", f.Verdicts))
	sayVerdicts(d, f)
	if neurons || f.Families != nil {
		meaning := english.If(f.Families != nil, whose+"some of their concepts")
		sayClasses(d, "Families", number(len(f.Families))+beside(f.ShuffledFamilies)+meaning, f.Families, len(f.Pools))
	}
	title, text := "Regions", number(len(f.Regions))+" shared"+beside(f.ShuffledRegions)
	if !neurons && f.Verdicts[assemblies.NoFit] == len(f.Pools) {
		title, text = "Best try", english.Count(len(f.Regions), "region")+", not a fit"
	}
	sayClasses(d, title, text+english.If(neurons && f.Regions != nil, whose+"exactly their concepts"), f.Regions, len(f.Pools))
	if !neurons {
		return
	}
	if len(f.Families)+len(f.Regions) > 0 {
		d.Say("Observed", "neurons were called for two or more of a family's concepts, or all of a region's, "+
			"and perhaps for others too; sizes allow for missed responses")
	}
	d.Say("Pairs", "%s associated, of %s%s", number(f.Associated), english.Grouped(f.Pairs), beside(f.ShuffledPairs))
	if f.Shuffles > 0 && len(f.Families)+len(f.Regions)+f.Associated > 0 {
		d.Say("Control", "about %g%% of the findings of each kind may be false, over the whole study; each was checked against %s",
			100*d.Now.Settings.Intersect.FDR, english.Count(f.Shuffles, "shuffle"))
	}
	d.Say("Next", "%s", advice(d, s))
}

func sayVerdicts(d *stage.Draft, f report.Findings) {
	for _, p := range f.Pools {
		if p.Verdict == string(findings.Failed) {
			d.PoolFailed(p.Pool, p.Message)
		}
	}
	switch p := f.Pools[0]; {
	case len(f.Pools) > 1:
		parts := seq.Map(slices.Sorted(maps.Keys(f.Verdicts)), func(verdict assemblies.Verdict) string {
			return string(verdict) + " in " + english.Count(f.Verdicts[verdict], "pool")
		})
		d.Say("Verdict", "%s; the pools table gives the reasons", strings.Join(parts, ", "))
	case !d.Now.Has(stage.Ingest):
		d.Say("Verdict", "%s (residual %.3g). %s", p.Verdict, p.Residual, p.Message)
	default:
		d.Say("Verdict", "%s", strings.TrimSpace(p.Verdict+". "+p.Message))
	}
}

func number(n int) string {
	if n == 0 {
		return "none"
	}
	return english.Grouped(n)
}

// advice is the one step that would help most.
func advice(d *stage.Draft, s report.Facts) string {
	classes := slices.Concat(s.Found.Families, s.Found.Regions)
	switch doubtful := report.Doubtful(classes); {
	case s.Total.Misaligned > 0:
		return "Check the clocks first, as the messages in the recordings table say."
	case doubtful > 0:
		return fmt.Sprintf("Look at the cells in the report. Confirm in new recordings what has %s: %d of these %d.",
			report.DoubtRule(), doubtful, len(classes))
	case len(classes) > 0:
		return "Look at the cells in the report. Give each size with its interval and its observed neurons."
	case len(s.Found.Pools) > 1:
		return "If the recordings showed the same concepts, pool them with --concept-map or --pool all. " +
			"Otherwise ask `pipeline plan` how many neurons one pool would need."
	case s.Found.Verdicts[findings.Underpowered] > 0:
		return "Ask `pipeline plan` how many neurons and trials it would take."
	case d.Now.Settings.Intersect.Pairs.SHA256 == "":
		return "If you know which concepts are related, test their pairs as a group with --pairs, which takes far fewer neurons."
	}
	return "Report the absence of structure with the size of class that would have shown."
}

// sayClasses lists the largest after a heading, with their pools if there are several.
func sayClasses(d *stage.Draft, title, text string, classes []schemas.Family, pools int) {
	d.Say(title, "%s%s", text, english.If(len(classes) > classesShown, "; the largest:"))
	slices.SortStableFunc(classes, func(a, b schemas.Family) int { return cmp.Compare(b.Size, a.Size) })
	table := tabwriter.NewWriter(d, 0, 0, 2, ' ', 0)
	for _, f := range classes[:min(len(classes), classesShown)] {
		size, from := fmt.Sprintf("%.1f", f.Size), english.Count(f.Recordings, "recording")
		if f.Size < 1 && !d.Now.Has(stage.Ingest) { // a table may hold proportions
			size = fmt.Sprintf("%.3g", f.Size)
		}
		if f.Subjects > 1 {
			from = fmt.Sprintf("%d subjects", f.Subjects)
		}
		if name := []rune(f.Label); len(name) > 80 {
			f.Label = fmt.Sprintf("%s... (%d concepts)", string(name[:60]), f.Concepts)
		}
		fmt.Fprintf(table, "%13s neurons%s%s%s\t%s\n", size,
			english.If(!math.IsNaN(f.Low), fmt.Sprintf(" (%.0f to %.0f)", f.Low, f.High)),
			english.If(f.Observed >= 0, fmt.Sprintf("\t%d observed in %s", f.Observed, from)),
			english.If(pools > 1, "\t"+f.Pool), label.Printable(f.Label))
	}
	_ = table.Flush() // a summary never fails
}
