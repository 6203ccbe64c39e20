package summary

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
	"neurovenn/features/findings"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/pooled"
	"neurovenn/internal/stage"
	"neurovenn/schemas"
)

const classesShown = 8

// diagram is what the summary tells of all pools.
type diagram struct {
	*stage.Draft
	pools []schemas.Pool
	// Each class is in one of these: a shared region is not counted again as a family.
	families, regions []schemas.Family
	pairs, associated int
	bare              bool // it is of a table, and has no neurons
}

// sayDiagram gives the findings beside what shuffled labels gave, the verdicts, and what to do next.
func sayDiagram(ctx context.Context, draft *stage.Draft, bare bool) error {
	d, in := &diagram{Draft: draft, bare: bare}, columnar.Dir{Path: draft.Path}
	isRegion := map[[2]string]bool{}
	err := cmp.Or(
		columnar.Each(ctx, in, schemas.Pools, func(p *schemas.Pool) { d.pools = append(d.pools, *p) }),
		columnar.Each(ctx, in, schemas.Regions, func(r *schemas.Region) {
			if r.Shared && r.Concepts > 0 {
				isRegion[[2]string{r.Pool, r.Label}], d.regions = true, append(d.regions, r.AsFamily())
			}
		}),
		columnar.EachIfAny(ctx, in, schemas.Families, func(f *schemas.Family) {
			if !isRegion[[2]string{f.Pool, f.Label}] {
				d.families = append(d.families, *f)
			}
		}),
		columnar.EachIfAny(ctx, in, schemas.Associations.Only("associated"), func(a *schemas.Association) {
			if d.pairs++; a.Associated {
				d.associated++
			}
		}))
	if err != nil {
		return err
	}
	verdicts := d.sayVerdicts()
	if bare {
		d.sayTable(verdicts[string(assemblies.NoFit)] == len(d.pools))
	} else {
		d.sayFindings()
		d.Say("Next", d.advice(verdicts))
	}
	d.Note(slog.Int("families", len(d.families)), slog.Int("shared_regions", len(d.regions)), slog.Int("associated_pairs", d.associated), slog.Any("verdicts", verdicts))
	return nil
}

// sayVerdicts returns the number of pools with each verdict.
func (d *diagram) sayVerdicts() map[string]int {
	verdicts := map[string]int{}
	for _, p := range d.pools {
		if verdicts[p.Verdict]++; p.Verdict == pooled.Failed {
			d.PoolFailed(p.Pool, p.Message)
		}
	}
	switch p := d.pools[0]; {
	case len(d.pools) > 1:
		var parts []string
		for _, verdict := range slices.Sorted(maps.Keys(verdicts)) {
			parts = append(parts, verdict+" in "+english.Count(verdicts[verdict], "pool"))
		}
		d.Say("Verdict", strings.Join(parts, ", ")+"; the pools table gives the reasons")
	case d.bare:
		d.Say("Verdict", fmt.Sprintf("%s (residual %.3g). %s", p.Verdict, p.Residual, p.Message))
	default:
		d.Say("Verdict", strings.TrimSpace(p.Verdict+". "+p.Message))
	}
	return verdicts
}

func (d *diagram) sayTable(noFit bool) {
	if len(d.families) > 0 {
		d.sayClasses("Families", english.Grouped(len(d.families))+", whose neurons each respond to some of their concepts", d.families)
	}
	if noFit {
		d.sayClasses("Best try", english.Count(len(d.regions), "region")+", not a fit", d.regions)
	} else {
		d.sayClasses("Regions", number(len(d.regions))+" shared", d.regions)
	}
}

func (d *diagram) sayFindings() {
	var shuffles int
	var families, regions, pairs float64
	for _, p := range d.pools {
		if p.Shuffles > 0 {
			shuffles, families, regions, pairs = p.Shuffles, families+p.ShuffledFamilies, regions+p.ShuffledRegions, pairs+p.ShuffledPairs
		}
	}
	beside := func(mean float64) string {
		if shuffles == 0 {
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
	d.sayClasses("Families", number(len(d.families))+beside(families)+meaning(d.families, "some of their concepts"), d.families)
	d.sayClasses("Regions", number(len(d.regions))+" shared"+beside(regions)+meaning(d.regions, "exactly their concepts"), d.regions)
	if len(d.families)+len(d.regions) > 0 {
		d.Say("Observed", "neurons were called for two or more of a family's concepts, or all of a region's, and perhaps for others too; sizes allow for missed responses")
	}
	d.Say("Pairs", fmt.Sprintf("%s associated, of %s%s", number(d.associated), english.Grouped(d.pairs), beside(pairs)))
	if shuffles > 0 && len(d.families)+len(d.regions)+d.associated > 0 {
		d.Say("Control", fmt.Sprintf("about %g%% of the findings of each kind may be false, over the whole study; each was checked against %s",
			100*d.Now.Settings.Intersect.FDR, english.Count(shuffles, "shuffle")))
	}
}

func number(n int) string {
	if n == 0 {
		return "none"
	}
	return english.Grouped(n)
}

// advice is the one step that would help most.
func (d *diagram) advice(verdicts map[string]int) string {
	classes := slices.Concat(d.families, d.regions)
	thin := slices.DeleteFunc(slices.Clone(classes), func(f schemas.Family) bool { return f.Observed >= 2*assemblies.MinObserved && f.Support >= 0.9 })
	switch {
	case len(thin) > 0:
		return fmt.Sprintf("Look at the cells in the report. Confirm in new recordings what has under %d observed neurons or a support under 90%%: %d of these %d.",
			2*assemblies.MinObserved, len(thin), len(classes))
	case len(classes) > 0:
		return "Look at the cells in the report. Give each size with its interval and its observed neurons."
	case len(d.pools) > 1:
		return "If the recordings showed the same concepts, pool them with --concept-map or --pool all. Otherwise ask `pipeline plan` how many neurons one pool would need."
	case verdicts[string(findings.Underpowered)] > 0:
		return "Ask `pipeline plan` how many neurons and trials it would take."
	case d.Now.Settings.Intersect.Pairs.SHA256 == "":
		return "If you know which concepts are related, test their pairs as a group with --pairs, which takes far fewer neurons."
	}
	return "Report the absence of structure with the size of class that would have shown."
}

// sayClasses lists the largest after a heading.
func (d *diagram) sayClasses(title, text string, classes []schemas.Family) {
	if len(classes) > classesShown {
		text += "; the largest:"
	}
	d.Say(title, text)
	slices.SortStableFunc(classes, func(a, b schemas.Family) int { return cmp.Compare(b.Size, a.Size) })
	table := tabwriter.NewWriter(d, 0, 0, 2, ' ', 0)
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
		if len(d.pools) > 1 {
			fmt.Fprintf(table, "\t%s", f.Pool)
		}
		if name := []rune(f.Label); len(name) > 80 {
			f.Label = fmt.Sprintf("%s... (%d concepts)", string(name[:60]), f.Concepts)
		}
		fmt.Fprintf(table, "\t%s\n", label.Printable(f.Label))
	}
	_ = table.Flush() // a summary never fails
}
