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

	"neurovenn/analysis"
	"neurovenn/assemblies"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/report"
	"neurovenn/features/findings"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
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
		diagram{d, s.Found, !d.Now.Has(stage.Ingest), s.Total.Misaligned > 0}.say()
	}
	return nil
}

// sayRemarks tells which recordings are stale or dropped, how some others were read, and what was noted of them.
func sayRemarks(d *stage.Draft, recordings []schemas.Recording) {
	const shown = 3
	var sources, remarks []string
	seen := map[string]bool{}
	for _, r := range recordings {
		if r.Message != "" {
			remarks = append(remarks, r.Recording+": "+r.Message)
		}
		if !seen[r.Source] {
			seen[r.Source], sources = true, append(sources, r.Source)
		}
	}
	d.SaySome("Stale", d.Now.Stale(), shown, schemas.Recordings.Name)
	if dropped := d.Now.Dropped; len(dropped) > 0 {
		d.Say("Dropped", "%s no longer among the inputs, such as %s", english.Count(len(dropped), "recording"), dropped[0])
	}
	d.SaySome("Read", sources, shown, schemas.Recordings.Name)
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
	text := english.Grouped(ok)
	if read < ok {
		text += fmt.Sprintf(" (%s read, %s unchanged)", english.Grouped(read), english.Grouped(ok-read))
	}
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

// diagram is what the summary tells of all pools.
type diagram struct {
	*stage.Draft
	report.Findings
	bare       bool // it is of a table, and has no neurons
	misaligned bool
}

// say gives the findings beside what shuffled labels gave, the verdicts, and what to do next.
func (d diagram) say() {
	d.sayVerdicts()
	if d.bare {
		d.sayTable(d.Verdicts[string(assemblies.NoFit)] == len(d.Pools))
	} else {
		d.sayFindings()
		d.Say("Next", "%s", d.advice())
	}
	d.Note(slog.Int("families", len(d.Families)), slog.Int("shared_regions", len(d.Regions)),
		slog.Int("associated_pairs", d.Associated), slog.Any("verdicts", d.Verdicts))
}

func (d diagram) sayVerdicts() {
	for _, p := range d.Pools {
		if p.Verdict == analysis.FailedPool {
			d.PoolFailed(p.Pool, p.Message)
		}
	}
	switch p := d.Pools[0]; {
	case len(d.Pools) > 1:
		var parts []string
		for _, verdict := range slices.Sorted(maps.Keys(d.Verdicts)) {
			parts = append(parts, verdict+" in "+english.Count(d.Verdicts[verdict], "pool"))
		}
		d.Say("Verdict", "%s; the pools table gives the reasons", strings.Join(parts, ", "))
	case d.bare:
		d.Say("Verdict", "%s (residual %.3g). %s", p.Verdict, p.Residual, p.Message)
	default:
		d.Say("Verdict", "%s", strings.TrimSpace(p.Verdict+". "+p.Message))
	}
}

func (d diagram) sayTable(noFit bool) {
	if len(d.Families) > 0 {
		d.sayClasses("Families", english.Grouped(len(d.Families))+", whose neurons each respond to some of their concepts", d.Families)
	}
	if noFit {
		d.sayClasses("Best try", english.Count(len(d.Regions), "region")+", not a fit", d.Regions)
	} else {
		d.sayClasses("Regions", number(len(d.Regions))+" shared", d.Regions)
	}
}

func (d diagram) sayFindings() {
	beside := func(mean float64) string {
		if d.Shuffles == 0 {
			return ""
		}
		return fmt.Sprintf(" (%.1f with shuffled labels)", mean)
	}
	meaning := func(classes []schemas.Family, text string) string {
		if len(classes) == 0 {
			return ""
		}
		return ", whose neurons each respond to " + text
	}
	d.sayClasses("Families", number(len(d.Families))+beside(d.ShuffledFamilies)+meaning(d.Families, "some of their concepts"), d.Families)
	shared := number(len(d.Regions)) + " shared" + beside(d.ShuffledRegions)
	d.sayClasses("Regions", shared+meaning(d.Regions, "exactly their concepts"), d.Regions)
	if len(d.Families)+len(d.Regions) > 0 {
		d.Say("Observed", "neurons were called for two or more of a family's concepts, or all of a region's, "+
			"and perhaps for others too; sizes allow for missed responses")
	}
	d.Say("Pairs", "%s associated, of %s%s", number(d.Associated), english.Grouped(d.Pairs), beside(d.ShuffledPairs))
	if d.Shuffles > 0 && len(d.Families)+len(d.Regions)+d.Associated > 0 {
		d.Say("Control", "about %g%% of the findings of each kind may be false, over the whole study; each was checked against %s",
			100*d.Now.Settings.Intersect.FDR, english.Count(d.Shuffles, "shuffle"))
	}
}

func number(n int) string {
	if n == 0 {
		return "none"
	}
	return english.Grouped(n)
}

// advice is the one step that would help most.
func (d diagram) advice() string {
	classes := slices.Concat(d.Families, d.Regions)
	switch doubtful := report.Doubtful(classes); {
	case d.misaligned:
		return "Check the clocks first, as the messages in the recordings table say."
	case doubtful > 0:
		return fmt.Sprintf("Look at the cells in the report. Confirm in new recordings what has %s: %d of these %d.",
			report.DoubtRule(), doubtful, len(classes))
	case len(classes) > 0:
		return "Look at the cells in the report. Give each size with its interval and its observed neurons."
	case len(d.Pools) > 1:
		return "If the recordings showed the same concepts, pool them with --concept-map or --pool all. " +
			"Otherwise ask `pipeline plan` how many neurons one pool would need."
	case d.Verdicts[string(findings.Underpowered)] > 0:
		return "Ask `pipeline plan` how many neurons and trials it would take."
	case d.Now.Settings.Intersect.Pairs.SHA256 == "":
		return "If you know which concepts are related, test their pairs as a group with --pairs, which takes far fewer neurons."
	}
	return "Report the absence of structure with the size of class that would have shown."
}

// sayClasses lists the largest after a heading.
func (d diagram) sayClasses(title, text string, classes []schemas.Family) {
	if len(classes) > classesShown {
		text += "; the largest:"
	}
	d.Say(title, "%s", text)
	slices.SortStableFunc(classes, func(a, b schemas.Family) int { return cmp.Compare(b.Size, a.Size) })
	table := tabwriter.NewWriter(d.Draft, 0, 0, 2, ' ', 0)
	for _, f := range classes[:min(len(classes), classesShown)] {
		if f.Size < 1 && d.bare { // the table may hold proportions
			fmt.Fprintf(table, "%13.3g neurons", f.Size)
		} else {
			fmt.Fprintf(table, "%13.1f neurons", f.Size)
		}
		if !math.IsNaN(f.Low) {
			fmt.Fprintf(table, " (%.0f to %.0f)", f.Low, f.High)
		}
		if f.Observed >= 0 {
			fmt.Fprintf(table, "\t%d observed", f.Observed)
		}
		if f.Observed >= 0 && f.Subjects > 1 {
			fmt.Fprintf(table, " in %d subjects", f.Subjects)
		} else if f.Observed >= 0 {
			fmt.Fprintf(table, " in %s", english.Count(f.Recordings, "recording"))
		}
		if len(d.Pools) > 1 {
			fmt.Fprintf(table, "\t%s", f.Pool)
		}
		if name := []rune(f.Label); len(name) > 80 {
			f.Label = fmt.Sprintf("%s... (%d concepts)", string(name[:60]), f.Concepts)
		}
		fmt.Fprintf(table, "\t%s\n", label.Printable(f.Label))
	}
	_ = table.Flush() // a summary never fails
}
