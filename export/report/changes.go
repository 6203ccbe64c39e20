package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// changes are the tests of a comparison of two conditions. In each list, those that changed come first.
type changes struct {
	Overlaps  changeList `json:"overlaps"`
	Shares    changeList `json:"shares"`
	Responses changeList `json:"responses"`

	Groups      list[row[schemas.GroupChange]]     `json:"groups"`
	Differences list[row[schemas.GroupDifference]] `json:"differences"`
}

type changeList struct {
	Tests   list[change] `json:"tests"`
	Changed int          `json:"changed"`
}

// change is a row of overlap_changes, family_changes or unit_changes.
type change struct {
	Pool    string `json:"pool"`
	Name    string `json:"name"`
	Neurons int    `json:"neurons"`
	Before  maybe  `json:"before"`
	After   maybe  `json:"after"`
	P       maybe  `json:"p"`
	Q       maybe  `json:"q"`
	Change  string `json:"change,omitempty"` // how, if it changed
}

func (l *changeList) add(pool, name string, neurons int, before, after, p, q float64, how string) {
	l.Tests.add(change{shortName(pool), name, neurons, maybe(before), maybe(after), maybe(p), maybe(q), how})
	l.Changed += oneIf(how != "")
}

func (c *changes) lists() []*changeList { return []*changeList{&c.Overlaps, &c.Shares, &c.Responses} }

func (c *changes) read(ctx context.Context, in columnar.Folder) error {
	err := cmp.Or(
		columnar.Each(ctx, in, schemas.GroupChanges, func(g *schemas.GroupChange) { c.Groups.add(rowOf(&schemas.GroupChanges, *g)) }),
		columnar.Each(ctx, in, schemas.ChangeDifferences, func(d *schemas.GroupDifference) {
			c.Differences.add(rowOf(&schemas.ChangeDifferences, *d))
		}),
		columnar.Each(ctx, in, schemas.OverlapChanges, func(x *schemas.OverlapChange) {
			c.Overlaps.add(x.Pool, x.Concept1+" and "+x.Concept2, x.Units, x.OverlapBefore, x.OverlapAfter, x.PValue, x.QValue,
				when(x.Changed, x.Change))
		}),
		columnar.Each(ctx, in, schemas.FamilyChanges, func(x *schemas.FamilyChange) {
			name := fmt.Sprintf("%s in family %d (%s)", x.Concept, x.Family, shortName(x.Label))
			c.Shares.add(x.Pool, name, x.Units, x.ShareBefore, x.ShareAfter, x.PValue, x.QValue, when(x.Changed, x.Change))
		}),
		columnar.Each(ctx, in, schemas.UnitChanges, func(x *schemas.UnitChange) {
			name := fmt.Sprintf("%s, unit %d: %s", shortName(x.Recording), x.Unit, x.Concept)
			c.Responses.add(x.Pool, name, 1, x.RateBefore, x.RateAfter, x.PValue, x.QValue, when(x.Changed, x.Change))
		}))
	for _, l := range c.lists() {
		slices.SortStableFunc(l.Tests.all, func(a, b change) int {
			return cmp.Or(trueFirst(a.Change != "", b.Change != ""), cmp.Compare(a.P, b.P))
		})
	}
	return err
}
