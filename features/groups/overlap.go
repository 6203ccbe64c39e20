package groups

import (
	"context"
	"math"
	"slices"
)

// Comparison sets the groups of pairs side by side, in one area or, if Area is "", in all.
type Comparison struct {
	Area        string
	Level       Level
	Groups      []Group      // those with a pair that was shown
	Differences []Difference // of every two of them, or the one trend over scores
}

// Change is a Comparison of how the groups changed between two conditions. Its differences are
// differences in differences, as between pairs that were learnt and pairs that were not.
type Change = Comparison

// Group is the overlap of some pairs: their summed intersections over their summed mean sizes.
type Group struct {
	Name     string
	Pairs    int
	Subjects int // −1 if not all are named
	Overlap  Estimate

	// In a Change, these take the place of Overlap: the two overlaps, and the test of the second less the first.
	Before, After float64
	Test
}

// Difference is the overlap of First less that of Second. If First is Trend,
// it is the rise in overlap for each unit of score.
type Difference struct {
	First, Second string
	Test
}

// Trend is the name of the difference that scores give.
const Trend = "score"

// minSize is how many neurons a group's pairs must have, summed over the pairs, to have an overlap.
const minSize = 2

// newComparison starts that of some groups, with nothing yet estimated.
func newComparison(s Sample, tallies []*tally) Comparison {
	c := Comparison{Area: s.Area, Level: s.Level}
	for _, t := range tallies {
		subjects := min(s.Subjects, len(t.subjects))
		c.Groups = append(c.Groups, Group{t.name, len(t.pairs), subjects, unknown(), math.NaN(), math.NaN(), untested()})
	}
	return c
}

// differ tests every two groups.
func (c *Comparison) differ(test func(a, b int) Test) {
	for a := range c.Groups {
		for b := a + 1; b < len(c.Groups); b++ {
			c.Differences = append(c.Differences, Difference{c.Groups[a].Name, c.Groups[b].Name, test(a, b)})
		}
	}
}

// Compare compares the groups among all of a pool's neurons, and then in each area.
// It returns nothing if no neuron saw both concepts of a pair.
//
// Each difference is tested twice: with the replicates as a sample, and with the pairs
// as one. Any two sets of pairs differ somewhat, and in every subject alike.
func (p *Pairs) Compare(ctx context.Context, e Evidence) (all []Comparison, _ error) {
	x := p.index(e)
	for _, s := range x.samples(e) {
		tallies := x.tallies(ctx, e, s)
		if len(tallies) == 0 {
			break
		}
		c := newComparison(s, tallies)
		cells := slices.DeleteFunc(slices.Clone(s.Neurons), func(n int) bool { return !e.Neurons[n].Called })
		var replicates, pairs []jackknife
		for g, t := range tallies {
			j := newJackknife(t.byReplicate, sums.share)
			j.most, j.systematic = float64(max(len(cells), 1)), math.Hypot(e.MissError*j.value, e.FalseCallError)
			if j.total.n >= minSize {
				c.Groups[g].Overlap = j.interval(level)
			}
			replicates, pairs = append(replicates, j), append(pairs, newJackknife(t.byPair, sums.share))
		}
		if p.Scored() {
			t, test := merged(tallies, s), untested()
			if slope := newJackknife(t.byReplicate, sums.slope); slope.total.n >= minSize {
				test = slope.tTest().and(newJackknife(t.byPair, sums.slope).tTest())
			}
			c.Differences = []Difference{{First: Trend, Test: test}}
		} else {
			c.differ(func(a, b int) Test {
				if math.IsNaN(c.Groups[a].Overlap.Value + c.Groups[b].Overlap.Value) {
					return untested()
				}
				byReplicate := difference(replicates[a], replicates[b], replicates[a].correlation(replicates[b]))
				return byReplicate.and(difference(pairs[a], pairs[b], 0))
			})
		}
		all = append(all, c)
	}
	return all, ctx.Err()
}

// Changes tests how the groups' overlaps differ between two conditions, in which the same neurons saw the same concepts.
func (p *Pairs) Changes(ctx context.Context, before, after Evidence) (all []Change, _ error) {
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
		c, was, is := newComparison(s, first), make([]jackknife, len(first)), make([]jackknife, len(first))
		for g := range c.Groups {
			was[g], is[g] = newJackknife(first[g].byReplicate, sums.share), newJackknife(second[g].byReplicate, sums.share)
			if group := &c.Groups[g]; min(was[g].total.n, is[g].total.n) >= minSize {
				group.Before, group.After = was[g].interval(level).Value, is[g].interval(level).Value
				group.Test = change(was[g], is[g], math.Hypot(before.FalseCallError, after.FalseCallError))
			}
		}
		if p.Scored() {
			slope := func(groups []*tally) jackknife { return newJackknife(merged(groups, s).byReplicate, sums.slope) }
			c.Differences = []Difference{{First: Trend, Test: change(slope(first), slope(second), 0)}}
		} else {
			c.differ(func(a, b int) Test { return change(was[a].minus(was[b]), is[a].minus(is[b]), 0) })
		}
		all = append(all, c)
	}
	return all, ctx.Err()
}
