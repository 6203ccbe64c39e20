package assemblies

import (
	"cmp"
	"math"
	"slices"

	"neurovenn/internal/simd"
)

// terrain scores a pattern x by f(x)/norm(|x|), where f sums a value by row
// over the sets within x. With the residual for values, that is how well a
// region x lines up with what is still unexplained.
type terrain struct {
	table       *lattice
	budget      *budget
	inverseNorm []float64 // by number of members
	atEmpty     float64
	byLink      []float64 // the values, laid out like the lattice's links upwards
}

func newTerrain(l *lattice, b *budget, squaredNorm func(members int) float64) *terrain {
	t := &terrain{table: l, budget: b, inverseNorm: make([]float64, l.concepts+2), byLink: make([]float64, len(l.up))}
	for members := range t.inverseNorm {
		if squared := squaredNorm(members); squared > 0 {
			t.inverseNorm[members] = 1 / math.Sqrt(squared)
		}
	}
	return t
}

// start is where a climb begins, and how many flips it may make.
type start struct {
	pattern Set
	flips   int
}

// toTheTop is more flips than a climb needs.
const toTheTop = 200

// peak is where a climb ended.
type peak struct {
	pattern Set
	value   float64 // of f
	score   float64
}

// peaks climbs from every start, and returns the distinct peaks of positive value that are not among known, best first.
func (t *terrain) peaks(values []float64, starts []start, known []Set) (peaks []peak) {
	t.atEmpty = values[totalRow]
	for link, r := range t.table.up {
		if r != noRow {
			t.byLink[link] = values[r]
		}
	}
	t.budget.spend(len(t.byLink))
	batches, seen := slices.Collect(slices.Chunk(starts, 64)), keysOf(known)
	for _, p := range slices.Concat(inParallel(t.budget, len(batches), 1, func(i int) []peak { return t.climb(batches[i]) })...) {
		if key := p.pattern.Key(); !seen[key] {
			if seen[key] = true; p.value > 0 {
				peaks = append(peaks, p)
			}
		}
	}
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.score, a.score) })
	return peaks
}

// climber walks uphill one concept at a time. It keeps the change in f that
// each flip would make, so a flip touches only the rows that hold its concept.
type climber struct {
	*terrain
	members Set
	value   float64
	change  []float64 // by concept: f with it, less f without it
	barred  []float64 // by concept: -Inf for a member, else 0
	links   []int32   // by concept: the members with which it has a stored pair
	rows    []rowID
	steps   int
}

// climb returns where the climb from each start ends.
func (t *terrain) climb(starts []start) []peak {
	n, ends := int(t.table.start[1]), make([]peak, len(starts))
	c := climber{terrain: t, change: make([]float64, n), barred: make([]float64, n), links: make([]int32, n)}
	for i, from := range starts {
		for _, concept := range c.members {
			c.barred[concept] = 0
		}
		c.members, c.value, c.steps = c.members[:0], t.atEmpty, c.steps+400+n/4
		copy(c.change, t.byLink)
		clear(c.links)
		for _, concept := range from.pattern {
			c.flip(concept)
		}
		for flips := 0; flips < from.flips && c.improve(); {
			flips++
		}
		ends[i] = peak{slices.Clone(c.members), c.value, c.value * t.inverseNorm[len(c.members)]}
	}
	t.budget.spend(c.steps)
	return ends
}

func (c *climber) flip(concept int) {
	l, sign := c.table, 1.0
	if c.barred[concept] != 0 {
		sign, c.barred[concept], c.members = -1, 0, c.members.toggle(concept)
	}
	c.value += sign * c.change[concept]
	single := l.with(totalRow, concept)
	c.rows = l.extensions(c.rows[:0], single, c.members, l.order-2)
	if sign > 0 {
		c.barred[concept], c.members = math.Inf(-1), c.members.toggle(concept)
	}
	if l.full {
		for i := range c.rows {
			c.rows[i] *= int32(l.stride)
		}
		simd.AddRows(c.change, sign, c.byLink, c.rows)
		c.steps += 40 + l.stride + len(c.rows)*(2+l.stride/8)
		return
	}
	for _, r := range c.rows {
		_, added := l.above(r)
		values := c.byLink[l.start[r]:]
		for i, other := range added {
			c.change[other] += sign * values[i]
		}
		c.steps += 40 + 3*len(added)
	}
	_, paired := l.above(single)
	for _, other := range paired {
		c.links[other] += int32(sign)
	}
}

// improve makes the flip that raises the score most, and reports whether any does.
func (c *climber) improve() bool {
	size := len(c.members)
	best, score := -1, c.value*c.inverseNorm[size]
	score += 1e-9 * math.Abs(score)
	if concept, change := c.bestAddition(); concept >= 0 && (c.value+change)*c.inverseNorm[size+1] > score {
		best, score = concept, (c.value+change)*c.inverseNorm[size+1]
	}
	for _, concept := range c.members {
		if s := (c.value - c.change[concept]) * c.inverseNorm[size-1]; s > score {
			best, score = concept, s
		}
	}
	if best >= 0 {
		c.flip(best)
	}
	return best >= 0
}

// bestAddition looks, in a sparse table, only at concepts that are listed
// together with at least half of the members.
func (c *climber) bestAddition() (best int, change float64) {
	l := c.table
	best, change = -1, math.Inf(-1)
	if l.full || len(c.members) == 0 {
		for concept, v := range c.change[:l.concepts] {
			if v += c.barred[concept]; v > change {
				best, change = concept, v
			}
		}
		return best, change
	}
	for _, member := range c.members[:len(c.members)/2+1] {
		_, paired := l.above(l.with(totalRow, member))
		for _, concept := range paired {
			if v := c.change[concept] + c.barred[concept]; v > change && 2*int(c.links[concept]) >= len(c.members) {
				best, change = int(concept), v
			}
		}
	}
	return best, change
}
