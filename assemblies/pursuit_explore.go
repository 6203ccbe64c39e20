package assemblies

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// phase is a setting of the penalty, and how long to stay with it.
type phase struct {
	strength float64 // the pull on a small weight, in chance peaks
	knee     float64 // the weight at which the pull has halved, in pulls
	heat     float64 // a random push on each weight, in standard deviations
	patience int     // the rounds without progress that end the phase
}

// phases returns one cycle of exploring. Most tables are solved in its first two
// phases. A strong pull then clears out wrong regions that together hide a right
// one, and a long, heated phase serves diagrams at the edge of what can be found.
// The best strength for that depends on the table, so the cycles take turns.
func phases(cycle int) []phase {
	return []phase{
		{strength: 1, knee: 7, patience: 4},
		{strength: 0.88, knee: 7, patience: 4},
		{strength: 1.4, knee: 7, patience: 3},
		{strength: 0.7, knee: 7, patience: 2},
		{strength: 1.1, knee: 7, patience: 3},
		{strength: []float64{0.85, 0.78, 0.92, 0.71}[cycle%4], knee: 10, heat: 0.2, patience: 250},
		{strength: 2, knee: 7, patience: 3},
	}
}

// explore loads p with the regions that an explorer finds, if the table suits one.
func (p *pursuer) explore() {
	l := p.table
	if !l.full || l.concepts <= 8 {
		return
	}
	if _, mean := densities(l); (p.inexact || l.stated) && mean < 0.06 {
		return // centring magnifies the noise in a very sparse diagram, which needs it least
	}
	// A small table is soon explored, and has an exact fit to fall back on.
	e := newExplorer(l, p.budget.part(min(0.85, math.Pow(float64(len(l.sets))/2500, 2))), p.random)

	// Whole numbers that contradict nothing are most likely exact, so a fit
	// within noise is held back until the cycle is over.
	likelyExact := l.whole && !p.inexact && !l.stated
	var best Diagram
	fits := false
	finish := func(regions Diagram) bool { // by fitting the rows as they are given
		p.load(regions)
		p.prune()
		p.grow(0.5, 3)
		if p.prune(); !p.fit.exact() && !p.onlyNoiseLeft() {
			return false
		}
		best, fits = p.fit.regions, true
		return p.fit.exact() || !likelyExact
	}
	for cycle := 0; !fits && !e.budget.spent(); cycle++ {
		for i, phase := range phases(cycle) {
			if e.descend(phase, finish) {
				return
			}
			firm, _ := e.firm()
			// Heavy noise keeps the true regions from dominating.
			if cycle == 0 && i == 1 && len(p.patterns) == 0 && finish(firm) {
				return
			}
			if !fits && phase.strength >= 0.85 && len(firm) > len(best) {
				best = firm
			}
		}
	}
	p.load(best)
}

// What one round of exploring does.
const (
	randomStarts = 300
	peaksAdded   = 200
	sweeps       = 6
)

// explorer looks for regions in the centred basis. Its candidates are scaled to unit length there, and are so nearly
// orthogonal that coordinate descent on their Gram matrix takes a few sweeps, and they come and go at a linear cost.
//
// Plain non-negative least squares fails there long before the table stops
// determining the diagram: thousands of wrong regions together fit nearly as
// well as the right ones. So each weight is pulled towards zero, by a few
// standard deviations of the residual if it is small and ever less as it grows.
// That is a logarithmic penalty, which vanishes as the fit becomes exact.
type explorer struct {
	*centring
	budget  *budget
	random  *rand.Rand
	terrain *terrain
	values  []float64 // the residual's slopes by row
	squares float64
	asked   float64 // squares when the regions were last passed to finish
	chance  float64 // √(entropy of a pattern): the scale of a chance peak, in standard deviations

	patterns []Set       // the candidates
	length   []float64   // before scaling
	weight   []float64   // size times length
	slope    []float64   // the product with the residual
	phi      [][]float64 // by concept, then candidate
	gram     [][]float64
}

func newExplorer(l *lattice, b *budget, random *rand.Rand) *explorer {
	e := &explorer{centring: newCentring(l), budget: b, random: random, phi: make([][]float64, l.concepts)}
	e.terrain = newTerrain(l, b, e.squaredNorm)
	e.chance = math.Sqrt(seq.Sum(e.density, func(p float64) float64 { return -(p*math.Log(p) + (1-p)*math.Log(1-p)) }))
	e.measure()
	e.asked = e.squares
	return e
}

func (e *explorer) regions() Diagram {
	return diagramOf(e.patterns, floats.DivTo(make([]float64, len(e.weight)), e.weight, e.length))
}

// measure recomputes the residual and every candidate's slope from the table.
func (e *explorer) measure() {
	l, passes := e.table, 0
	model := l.model(e.regions())
	e.values, e.squares, passes = e.slopes(floats.SubTo(model, l.size, model))
	e.slope = inParallel(e.budget, len(e.patterns), 64, func(i int) float64 { return l.sum(e.values, e.patterns[i]) / e.length[i] })
	e.budget.spend(len(l.sets)*(4+2*passes*l.order) + l.cost(e.patterns...))
}

// deviation is that of the residual's product with a unit vector.
func (e *explorer) deviation() float64 { return math.Sqrt(e.squares / float64(len(e.table.sets))) }

// descend runs rounds until the residual stops falling, or finish accepts the
// firm regions. It asks when they dominate and their number has stopped growing.
func (e *explorer) descend(p phase, finish func(Diagram) bool) (finished bool) {
	mark, most, steady := math.Inf(1), 0, 0
	for idle := 0; idle < p.patience && !e.budget.spent(); idle++ {
		before := e.squares
		if e.round(p); e.squares < 0.97*mark {
			mark, idle = e.squares, -1
		}
		firm, dominant := e.firm()
		if steady++; len(firm) > most+most/50 {
			most, steady = len(firm), 0
		}
		// While the residual falls fast, another round is cheaper than asking.
		ripe := steady >= 2 && e.squares > 0.6*before || e.squares < 1e-7*e.asked
		if dominant && ripe && e.squares < 0.5*e.asked {
			if e.asked = e.squares; finish(firm) {
				return true
			}
		}
	}
	return false
}

// firm returns the regions that stand clear of chance, largest first, and whether
// they hold most of the weight, as they do once the diagram is nearly found.
func (e *explorer) firm() (firm Diagram, dominant bool) {
	chance := e.chance * e.deviation()
	var strong, all float64
	for i, r := range e.regions() {
		if all += e.weight[i]; e.weight[i] > chance {
			firm = append(firm, r)
		}
		if e.weight[i] > 2*chance {
			strong += e.weight[i]
		}
	}
	slices.SortStableFunc(firm, func(a, b Region) int { return cmp.Compare(b.Size, a.Size) })
	return firm, strong > 0.7*all
}

// round climbs from the candidates and from random patterns, adds the
// best peaks, refits, and drops the candidates that reach zero.
func (e *explorer) round(p phase) {
	starts := seq.Map(e.patterns, func(pattern Set) start { return start{pattern, toTheTop} })
	for range randomStarts {
		pattern := seq.Where(len(e.density), func(j int) bool { return e.random.Float64() < e.density[j] })
		starts = append(starts, start{pattern, toTheTop})
	}
	peaks := e.terrain.peaks(e.values, starts, e.patterns)
	e.add(peaks[:min(len(peaks), peaksAdded, maxRegions-len(e.patterns))])
	deviation := e.deviation()
	for i := range e.slope {
		e.slope[i] += p.heat * deviation * e.random.NormFloat64()
	}
	for range sweeps {
		e.sweep(max(p.strength*e.chance*deviation, 1e-100), p.knee)
	}
	e.compact()
	e.measure()
}

// add takes in peaks at weight zero.
func (e *explorer) add(peaks []peak) {
	old, size := len(e.patterns), len(e.patterns)+len(peaks)
	for _, found := range peaks {
		e.patterns, e.weight, e.gram = append(e.patterns, found.pattern), append(e.weight, 0), append(e.gram, nil)
		for j, density := range e.density {
			x := 0.0
			if found.pattern.Has(j) {
				x = 1
			}
			e.phi[j] = append(e.phi[j], (x-density)/math.Sqrt(density*(1-density)))
		}
	}
	for i, row := range e.gram {
		e.gram[i] = slices.Grow(row, size-len(row))[:size]
	}
	e.length = append(e.length, inParallel(e.budget, len(peaks), 8, func(i int) float64 { return e.fillProducts(old + i) })...)
	inverse := floats.DivTo(make([]float64, size), slices.Repeat([]float64{1}, size), e.length)
	for i := old; i < size; i++ {
		e.slope = append(e.slope, peaks[i-old].value/e.length[i])
		floats.Scale(inverse[i], e.gram[i][:i+1])
		floats.Mul(e.gram[i][:i+1], inverse[:i+1])
	}
	for k, row := range e.gram {
		for i := max(old, k+1); i < size; i++ {
			row[i] = e.gram[i][k]
		}
	}
	e.budget.spend(len(peaks) * size * (4 + len(e.phi)*e.table.order/8))
}

// fillProducts sets candidate i's products with candidates 0..i, and returns its length. Each product is
// Σ_S Π_{j∈S} t_j with t_j = φ_j(x)·φ_j(x'): a sum of elementary symmetric polynomials.
func (e *explorer) fillProducts(i int) float64 {
	const block = 256
	var symmetric [MaxOrder + 1][block]float64
	for first := 0; first <= i; first += block {
		out := e.gram[i][first:min(first+block, i+1)]
		for k := range out {
			out[k], symmetric[0][k] = 1, 1
		}
		for _, phi := range e.phi {
			for d := e.table.order; d > 0; d-- {
				simd.MulAdd(symmetric[d][:len(out)], phi[i], phi[first:], symmetric[d-1][:])
			}
		}
		for d := 1; d <= e.table.order; d++ {
			simd.Axpy(out, 1, symmetric[d][:])
			clear(symmetric[d][:])
		}
	}
	return math.Sqrt(e.gram[i][i])
}

// sweep moves each weight in turn to its best non-negative value, against a pull towards zero that fades past the knee.
func (e *explorer) sweep(pull, knee float64) {
	moved := 0
	for i, old := range e.weight {
		if e.weight[i] = max(0, old+e.slope[i]-pull/(1+old/(knee*pull))); e.weight[i] != old {
			simd.Axpy(e.slope, old-e.weight[i], e.gram[i])
			moved++
		}
	}
	e.budget.spend(len(e.weight) * (10 + moved/5))
}

// compact removes the candidates of weight zero. The slopes must then be measured again.
func (e *explorer) compact() {
	gone := seq.Where(len(e.weight), func(i int) bool { return e.weight[i] == 0 })
	e.patterns, e.gram = without(e.patterns, gone), without(e.gram, gone)
	e.length, e.weight = without(e.length, gone), without(e.weight, gone)
	for _, rows := range [][][]float64{e.phi, e.gram} {
		for i, row := range rows {
			rows[i] = without(row, gone)
		}
	}
	e.budget.spend(2 * len(e.weight) * len(gone))
}

// without removes the values at some places, which it fills from the end.
func without[T any](values []T, places Set) []T {
	for _, i := range slices.Backward(places) {
		values[i], values = values[len(values)-1], values[:len(values)-1]
	}
	return values
}
