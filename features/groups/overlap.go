package groups

import (
	"context"
	"math"

	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// Trend names the difference that scores give: the rise in overlap for each unit of score.
const Trend = "score"

// minSize is how many neurons a group's pairs must have, summed over the pairs, to have an overlap.
const minSize = 2

// Compare gives each group's overlap, its summed intersections over its summed mean sizes, and their differences:
// among all of a pool's neurons, and then in each area. It returns nothing if no neuron saw both concepts of a pair.
//
// Each difference is tested twice: with the replicates as a sample, and with the pairs
// as one. Any two sets of pairs differ somewhat, and in every subject alike.
func (p *Pairs) Compare(ctx context.Context, e Evidence) (rows []schemas.GroupOverlap, differences []schemas.GroupDifference, _ error) {
	x := p.index(e)
	for _, s := range x.samples(e) {
		tallies := x.tallies(ctx, e, s)
		if len(tallies) == 0 {
			break
		}
		cells := seq.Count(s.Neurons, func(n int) bool { return e.Neurons[n].Called })
		var replicates, pairs []jackknife
		for _, t := range tallies {
			j, overlap := newJackknife(t.byReplicate, sums.share), unknown()
			j.most, j.systematic = float64(max(cells, 1)), math.Hypot(e.MissError*j.value, e.FalseCallError)
			if j.total.n >= minSize {
				overlap = j.interval(level)
			}
			replicates, pairs = append(replicates, j), append(pairs, newJackknife(t.byPair, sums.share))
			rows = append(rows, schemas.GroupOverlap{
				Pool: e.Pool, Area: s.Area, Group: t.name, Pairs: len(t.pairs), Subjects: min(s.Subjects, len(t.subjects)),
				Overlap: overlap.Value, Low: overlap.Low, High: overlap.High, Replicates: s.Level,
			})
		}
		if p.Scored() {
			t, test := merged(tallies, s), untested()
			if slope := newJackknife(t.byReplicate, sums.slope); slope.total.n >= minSize {
				test = slope.tTest().and(newJackknife(t.byPair, sums.slope).tTest())
			}
			differences = append(differences, test.row(e.Pool, s, Trend, ""))
			continue
		}
		for a, first := range tallies {
			for b := a + 1; b < len(tallies); b++ {
				test := untested()
				if min(replicates[a].total.n, replicates[b].total.n) >= minSize {
					byReplicate := difference(replicates[a], replicates[b], replicates[a].correlation(replicates[b]))
					test = byReplicate.and(difference(pairs[a], pairs[b], 0))
				}
				differences = append(differences, test.row(e.Pool, s, first.name, tallies[b].name))
			}
		}
	}
	return rows, differences, ctx.Err()
}

// row is that of the first group less the second.
func (t Test) row(pool string, s Sample, first, second string) schemas.GroupDifference {
	return schemas.GroupDifference{
		Pool: pool, Area: s.Area, Group1: first, Group2: second,
		Difference: t.Value, Low: t.Low, High: t.High, PValue: t.PValue, Replicates: s.Level,
	}
}

// Changes tests how the groups' overlaps differ between two conditions, in which the same neurons saw the same concepts.
// Its differences are differences in differences, as between pairs that were learnt and pairs that were not.
func (p *Pairs) Changes(ctx context.Context, before, after Evidence) (
	rows []schemas.GroupChange, differences []schemas.GroupDifference, _ error,
) {
	// change tests a statistic after less before. Its variance also has each condition's error in the rate of missed
	// responses, and is at least that of one neuron in each, since replicates without any shared neuron agree exactly.
	change := func(was, is jackknife, systematic float64) Test {
		if min(was.total.n, is.total.n) < minSize {
			return untested()
		}
		d, missed := is.minus(was), math.Hypot(before.MissError*was.value, after.MissError*is.value)
		d.variance = max(d.variance, 1/(was.total.n*was.total.n)+1/(is.total.n*is.total.n)) + systematic*systematic + missed*missed
		return d.tTest()
	}
	x := p.index(before)
	for _, s := range x.samples(before) {
		first, second := x.tallies(ctx, before, s), x.tallies(ctx, after, s)
		if len(second) == 0 {
			break
		}
		was, is := make([]jackknife, len(first)), make([]jackknife, len(first))
		for g, t := range first {
			was[g], is[g] = newJackknife(t.byReplicate, sums.share), newJackknife(second[g].byReplicate, sums.share)
			test, from, to := change(was[g], is[g], math.Hypot(before.FalseCallError, after.FalseCallError)), unknown(), unknown()
			if min(was[g].total.n, is[g].total.n) >= minSize {
				from, to = was[g].interval(level), is[g].interval(level)
			}
			rows = append(rows, schemas.GroupChange{
				Pool: before.Pool, Area: s.Area, Group: t.name, Pairs: len(t.pairs), Subjects: min(s.Subjects, len(t.subjects)),
				Before: from.Value, After: to.Value, Change: test.Value, Low: test.Low, High: test.High,
				PValue: test.PValue, Replicates: s.Level,
			})
		}
		if p.Scored() {
			slope := func(groups []*tally) jackknife { return newJackknife(merged(groups, s).byReplicate, sums.slope) }
			differences = append(differences, change(slope(first), slope(second), 0).row(before.Pool, s, Trend, ""))
			continue
		}
		for a := range first {
			for b := a + 1; b < len(first); b++ {
				test := change(was[a].minus(was[b]), is[a].minus(is[b]), 0)
				differences = append(differences, test.row(before.Pool, s, first[a].name, first[b].name))
			}
		}
	}
	return rows, differences, ctx.Err()
}
