package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/findings"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// Findings are those of all pools, beside what shuffled labels gave.
type Findings struct {
	Pools []schemas.Pool
	// Each class is in one of these: a shared region is not counted again as a family.
	Families, Regions []schemas.Family
	Pairs, Associated int
	Verdicts          map[assemblies.Verdict]int // how many pools have each

	Shuffles                                         int // 0 if there were none
	ShuffledFamilies, ShuffledRegions, ShuffledPairs float64
}

// readFindings reads the findings, the areas, the groups and the decoding. A folder may have none.
func (s *study) readFindings(ctx context.Context) error {
	f, isRegion := &s.Found, map[[2]string]bool{}
	f.Verdicts = map[assemblies.Verdict]int{}
	return cmp.Or(
		columnar.EachIfAny(ctx, s.tables, schemas.Pools, func(p *schemas.Pool) {
			s.pool(p.Pool).row, f.Pools = *p, append(f.Pools, *p)
			f.Verdicts[assemblies.Verdict(p.Verdict)]++
			if p.Shuffles > 0 {
				f.Shuffles, f.ShuffledPairs = p.Shuffles, f.ShuffledPairs+p.ShuffledPairs
				f.ShuffledFamilies, f.ShuffledRegions = f.ShuffledFamilies+p.ShuffledFamilies, f.ShuffledRegions+p.ShuffledRegions
			}
		}),
		columnar.EachIfAny(ctx, s.tables, schemas.Regions, func(r *schemas.Region) {
			if r.Shared && r.Concepts > 0 {
				isRegion[[2]string{r.Pool, r.Label}], f.Regions = true, append(f.Regions, r.AsFamily())
				s.pool(r.Pool).Count.Regions++
				s.pool(r.Pool).Count.Doubtful += oneIf(isDoubtful(r.AsFamily()))
			}
		}),
		columnar.EachIfAny(ctx, s.tables, schemas.Families, func(r *schemas.Family) {
			if !isRegion[[2]string{r.Pool, r.Label}] {
				f.Families = append(f.Families, *r)
				s.pool(r.Pool).Count.Families++
				s.pool(r.Pool).Count.Doubtful += oneIf(isDoubtful(*r))
			}
		}),
		columnar.EachIfAny(ctx, s.tables, schemas.Associations.Only("associated"), func(a *schemas.Association) {
			f.Pairs, f.Associated = f.Pairs+1, f.Associated+oneIf(a.Associated)
		}),
		columnar.EachIfAny(ctx, s.tables, schemas.Decoding, func(a *schemas.Accuracy) { s.Accuracies = append(s.Accuracies, *a) }),
		columnar.EachIfAny(ctx, s.tables, schemas.Areas, func(a *schemas.Area) { s.Areas = append(s.Areas, *a) }),
		columnar.EachIfAny(ctx, s.tables, schemas.OverlapByGroup, func(g *schemas.GroupOverlap) {
			s.pool(g.Pool).Groups.add(rowOf(&schemas.OverlapByGroup, *g))
		}),
		columnar.EachIfAny(ctx, s.tables, schemas.GroupDifferences, func(d *schemas.GroupDifference) {
			s.pool(d.Pool).Differences.add(rowOf(&schemas.GroupDifferences, *d))
		}))
}

// A firm finding has this many observed neurons, and this support.
const (
	firmObserved = 2 * assemblies.MinObserved
	firmSupport  = 0.9
)

// DoubtRule says what a doubtful family or region has.
func DoubtRule() string {
	return fmt.Sprintf("under %d observed neurons or a support under %g%%", firmObserved, 100*firmSupport)
}

func isDoubtful(f schemas.Family) bool {
	return 0 <= f.Observed && f.Observed < firmObserved || f.Support < firmSupport
}

// Doubtful counts the classes that should be confirmed in new recordings.
func Doubtful(classes []schemas.Family) int { return seq.Count(classes, isDoubtful) }

// judge gives the verdict in a few words, and says what it means and why it was given.
func (p *storedPool) judge() {
	verdict, found := assemblies.Verdict(p.row.Verdict), p.Count.Families+p.Count.Regions
	allDoubtful := found > 0 && p.Count.Doubtful == found
	doubtful := []assemblies.Verdict{assemblies.NoFit, assemblies.Ambiguous, findings.Underpowered, findings.Failed}
	p.Verdict, p.Doubtful = verdict, allDoubtful || slices.Contains(doubtful, verdict)
	p.Standing = cmp.Or(
		when(verdict == "", "No diagram has been recovered yet"),
		when(verdict == findings.Failed, "This pool could not be analysed"),
		when(verdict == assemblies.NoFit, "No diagram fits"),
		when(verdict == findings.Underpowered, "Too little data to tell"),
		when(verdict == findings.NoStructure, "No structure, where the study could have shown some"),
		when(found == 0, "No shared region"),
		when(verdict == assemblies.Ambiguous, "More than one diagram fits"),
		when(allDoubtful, "Every finding is doubtful"),
		when(verdict == assemblies.Unique, "The diagram is the only answer"),
		when(p.Recordings == 0, "Not proved to be the only answer"),
		"The diagram fits")
	p.Explanation = shorten(cmp.Or(
		when(verdict == "", "Run pipeline intersect and pipeline recover on this folder, then pipeline report again."),
		when(verdict == assemblies.NoFit, "Do not rely on the families and regions shown. "),
		when(allDoubtful, "Each has "+DoubtRule()+", so confirm it in new recordings. "),
		when(verdict == assemblies.Fits && found > 0 && p.Recordings > 0,
			"The tests of pairs, which assume no model, do not contradict it. Noisy data cannot prove that no other diagram would fit. "),
	)+p.row.Message, 3*maxMessage)
}

// advise says what to try where recordings gave neither a family nor a shared region.
func (p *storedPool) advise(alone bool) {
	if p.Verdict == "" || p.Verdict == findings.Failed || p.Recordings == 0 || p.Count.Families+p.Count.Regions > 0 {
		return
	}
	p.Advice = applying(
		when(p.ConceptCells == 0, "Check the onsets, and --window: the closest tests under Units should rise within the shaded window."),
		when(!alone, "If other pools saw the same concepts, join them with --concept-map or --pool all."),
		when(p.Verdict != findings.NoStructure, "Ask pipeline plan how many units and trials it would take."),
		when(p.Groups.Total > 0, "See Groups: pairs that are tested together take far fewer neurons."),
		when(p.Groups.Total == 0,
			"If you know which concepts are related, test their pairs as a group with --pairs, which takes far fewer neurons."))
}
