package assemblies

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"neurovenn/internal/seq"
)

// pursuer grows and prunes a diagram whose sizes are the non-negative least-squares
// fit to the known rows of a table, each row with its own weight.
type pursuer struct {
	*solver
	random  *rand.Rand
	terrain *terrain
	target  []float64 // sizes times weights
	fit     *fit      // as of the last measure

	inexact     bool // the table is known to have no exact fit
	rounded     bool // the sizes are not trusted past writtenDigits
	unsupported bool // admit patterns whose concepts were not measured together
}

func newPursuer(l *lattice, b *budget, random *rand.Rand) *pursuer {
	empty := l.compare(nil)
	return &pursuer{solver: newSolver(l, b), random: random, target: empty.weighted, fit: empty}
}

// done reports whether the fit is exact, and no stated error could excuse a simpler one.
func (p *pursuer) done() bool { return p.fit.exact() && !p.table.stated }

// load starts again from regions, refitting their sizes.
func (p *pursuer) load(regions Diagram) {
	p.solver = newSolver(p.table, p.budget)
	for i := 0; i < min(len(regions), maxRegions) && !p.budget.cancelled(); i++ {
		p.place(regions[i])
	}
	p.settle()
}

func (p *pursuer) measure() {
	p.fit = p.table.compare(diagramOf(p.patterns, p.sizes))
	p.budget.spend(4*len(p.table.sets) + 2*p.table.cost(p.patterns...))
}

// settle corrects the sizes against the residual itself, which removes the
// rounding of the normal equations, and drops regions that are only rounding.
func (p *pursuer) settle() {
	for before := -1; len(p.patterns) != before; {
		before = len(p.patterns)
		p.measure()
		p.descend(inParallel(p.budget, before, 256, func(k int) float64 { return p.fit.slope(p.patterns[k]) }))
		for k := len(p.sizes) - 1; k >= 0; k-- {
			if k < len(p.sizes) && p.sizes[k] <= p.table.tolerance {
				p.drop(k)
			}
		}
	}
	p.measure()
	p.charge()
}

// try adds a region of a pattern if that lowers the sum of squares by minGain.
func (p *pursuer) try(pattern Set, minGain float64) {
	c, wanted := p.column(pattern), p.table.sum(p.target, pattern)
	slope := wanted
	for i, product := range c.products {
		slope -= product * p.sizes[i]
	}
	// A column rarely has under a thousandth of its squared length outside the
	// span of the others, so a small slope spares the triangular solve.
	if slope > max(1e-14*wanted, 0) && 1000*slope*slope > minGain*c.length {
		p.offer(c, slope, minGain)
	}
	p.charge()
}

// untilDone sets no limit on the rounds of grow.
const untilDone = -1

// grow adds regions until the table is matched, or none can be found that gains
// leniency times its penalty. It reports whether it got that far within bounds.
func (p *pursuer) grow(leniency float64, rounds int) (finished bool) {
	atBound := func() bool { return p.budget.spent() || len(p.patterns) >= maxRegions }
	for idle := 0; !p.fit.exact() && idle < 2; rounds-- {
		if rounds == 0 || atBound() {
			return false
		}
		before, variance := p.fit.squares, p.variance()
		if 8*p.fit.freedom() < float64(len(p.patterns)) && !p.table.stated {
			variance = 0 // too few rows are left to say what is noise
		}
		for _, pattern := range p.candidates() {
			if !atBound() {
				p.try(pattern, leniency*variance*p.penalty(pattern))
			}
		}
		p.settle()
		// Among many regions, a few always turn up by chance: that is no progress.
		chance := leniency * variance * float64(len(p.patterns)) / 20
		if idle++; p.fit.squares < (1-1e-6)*before-chance {
			idle = 0
		}
	}
	return true
}

// candidates returns patterns that line up with the residual, best first.
func (p *pursuer) candidates() (found []Set) {
	l := p.table
	if p.terrain == nil {
		p.terrain = newTerrain(l, p.budget, l.squaredNorm)
	}
	for _, peak := range p.terrain.peaks(p.fit.weighted, p.starts(), p.patterns) {
		if len(found) < 128+2*len(p.patterns) && (p.unsupported || l.supports(peak.pattern)) {
			found = append(found, peak.pattern)
		}
	}
	if l.concepts > everyPattern {
		// A row that stands out alone scores low, for the rows below it are explained.
		found = append(found, p.leastExplained(8)...)
	}
	return found
}

// squaredNorm gives a column's squared length, were all rows of a level to weigh alike.
func (l *lattice) squaredNorm(members int) float64 {
	squared := l.weight[totalRow]
	for d := 1; d <= l.order; d++ {
		squared += l.usualWeight[d] * choose(members, d)
	}
	return squared
}

// starts returns the regions in use, the same with a member taken out, and the rows that are least explained.
func (p *pursuer) starts() []start {
	starts := []start{{nil, 0}}
	if n := p.table.concepts; n <= everyPattern {
		for set := range All(n).subsets(n) {
			starts = append(starts, start{slices.Clone(set), 0})
		}
		return starts
	}
	for _, pattern := range p.patterns {
		starts = append(starts, start{pattern, 1}, start{pattern, toTheTop})
		if len(pattern) > 1 {
			fewer := pattern.Flip(pattern[p.random.IntN(len(pattern))])
			starts = append(starts, start{fewer, 0}, start{fewer, 1})
		}
	}
	for _, set := range p.leastExplained(256 + len(p.patterns)) {
		starts = append(starts, start{set, 0}, start{set, toTheTop})
	}
	return starts
}

// leastExplained returns about count sets of each order with large positive residuals: the largest in each of
// count interleaved slices of the level, whose number varies from round to round so that no row hides another for long.
func (p *pursuer) leastExplained(count int) (sets []Set) {
	l, residual := p.table, p.fit.weighted
	for d := 1; d <= l.order; d++ {
		best := slices.Repeat([]rowID{noRow}, count+p.random.IntN(64))
		for r := l.level[d]; r < l.level[d+1]; r++ {
			if residual[r] > 0 {
				if slot := &best[int(r-l.level[d])%len(best)]; *slot == noRow || residual[r] > residual[*slot] {
					*slot = r
				}
			}
		}
		for _, r := range seq.Filter(best, func(r rowID) bool { return r != noRow }) {
			sets = append(sets, l.sets[r].unpack())
		}
	}
	return sets
}

// supports reports whether the table can show that a pattern is one region: its concepts
// must hang together through pairs that were measured together. Estimates for a
// pool of recordings must have most of the pairs, or two regions of similar size
// from different recordings would merge through any concept that they share.
func (l *lattice) supports(pattern Set) bool {
	if l.complete[2] {
		return true
	}
	if l.stated && l.order > 2 {
		measured := 0
		for i, a := range pattern {
			measured += seq.Count(pattern[:i], func(b int) bool { return l.measuredTogether(a, b) })
		}
		return float64(measured) >= 0.8*choose(len(pattern), 2)
	}
	queue, reached := slices.Clone(pattern), min(1, len(pattern))
	for i := 0; i < reached; i++ {
		for j := reached; j < len(queue); j++ {
			if l.measuredTogether(queue[i], queue[j]) {
				queue[reached], queue[j] = queue[j], queue[reached]
				reached++
			}
		}
	}
	return reached == len(queue)
}

func (l *lattice) measuredTogether(a, b int) bool {
	_, known := l.lookup(Set{a, b})
	pair := l.find(Set{a, b})
	if known || pair == noRow || l.order == 2 {
		return known
	}
	above, _ := l.above(pair)
	return slices.ContainsFunc(above, func(r rowID) bool { return r != noRow && l.weight[r] > 0 })
}

// variance estimates that of the weighted noise. Stated errors make it 1, unless
// a large table shows them to be understated.
func (p *pursuer) variance() float64 {
	switch {
	case p.rounded:
		return max(p.fit.variance(), writtenDigits*writtenDigits/25)
	case !p.table.stated:
		return p.fit.variance()
	case p.table.small():
		return 1
	}
	return max(p.fit.variance(), 1)
}

// penalty is the gain, in variances, that a region must bring. The best of N
// patterns gains about 2·log N from noise alone, and a size takes log(rows), as in the extended BIC.
func (p *pursuer) penalty(pattern Set) float64 {
	logPatterns := combin.LogGeneralizedBinomial(float64(p.table.concepts), float64(len(pattern)))
	return 2*logPatterns + max(math.Log(float64(p.fit.live+1)), 4)
}

// criterion is what model selection minimises: −2 log likelihood plus the penalties.
func (p *pursuer) criterion() float64 {
	penalties := seq.Sum(p.patterns, p.penalty)
	if p.table.stated {
		return p.fit.squares + penalties
	}
	return float64(p.fit.live)*math.Log(p.fit.squares) + penalties
}

// gain returns how far the sum of squares would rise without region k, over its penalty.
func (p *pursuer) gain(k int) float64 { return p.loss(k) / p.penalty(p.patterns[k]) }

func (p *pursuer) gains() []float64 {
	p.budget.spend(len(p.patterns) * p.passSteps() / 3)
	return inParallel(p.budget, len(p.patterns), 64, p.gain)
}

// lowest returns the patterns whose scores are under limit, lowest first.
func lowest(patterns []Set, scores []float64, limit float64) []Set {
	low := seq.Where(len(scores), func(i int) bool { return scores[i] < limit })
	slices.SortStableFunc(low, func(i, j int) int { return cmp.Compare(scores[i], scores[j]) })
	return seq.Pick(patterns, low)
}

// mayPrune reports whether there is work left for pruning. A small fit is tidied
// even after the search has reached its bound.
func (p *pursuer) mayPrune() bool {
	p.charge()
	return !p.budget.spent() || len(p.patterns) <= 512 && !p.budget.cancelled()
}

// prune drops the regions that noise explains as well, weakest first.
func (p *pursuer) prune() {
	for !p.done() && p.mayPrune() {
		before, variance := len(p.patterns), p.variance()
		for _, pattern := range lowest(p.patterns, p.gains(), variance) {
			if k := slices.IndexFunc(p.patterns, pattern.equal); k >= 0 && p.mayPrune() {
				if p.budget.spend(p.passSteps() / 3); p.gain(k) < variance {
					p.drop(k)
				}
			}
		}
		if len(p.patterns) == before {
			return
		}
		p.settle()
	}
}

// pruneAlongPath drops every region in turn, weakest first, and goes back to
// the best diagram on the way (backward elimination). A small table needs this: its overgrown fit
// swallows the noise, and so cannot tell how much there is.
func (p *pursuer) pruneAlongPath() {
	best, least := p.fit.regions, math.Inf(1)
	for len(p.patterns) > 0 && !p.budget.cancelled() {
		if criterion := p.criterion(); criterion < least && p.fit.measuresNoise() {
			best, least = p.fit.regions, criterion
		}
		p.drop(floats.MinIdx(p.gains()))
		p.measure()
	}
	p.load(best)
}

// crowded reports whether many regions barely gain their penalty. Enough
// wrong regions can make any residual look like noise, but it shows here: 40% or
// more of them are marginal, against 10% or less of true ones.
func (p *pursuer) crowded() bool {
	marginal := len(lowest(p.patterns, p.gains(), 3*p.variance()))
	return marginal > 1 && 10*marginal > 3*len(p.patterns)
}
