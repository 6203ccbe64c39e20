package pursuit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"neurovenn/assemblies/internal/lattice"
	"neurovenn/assemblies/internal/work"
)

func knob(name string, v float64) float64 {
	if s := os.Getenv(name); s != "" {
		v, _ = strconv.ParseFloat(s, 64)
	}
	return v
}

// explorer looks for large regions in the centred basis.
//
// Plain non-negative least squares fails there long before the table stops
// determining the diagram: thousands of wrong regions together fit nearly as
// well as the right ones. So each weight is pulled towards zero, by a few
// standard deviations of the residual if it is small and ever less as it grows.
// That is a logarithmic penalty, which vanishes as the fit becomes exact.
type explorer struct {
	*pool
	random  *rand.Rand
	terrain *terrain
	values  []float64 // the residual's slopes by row
	squares float64
	asked float64 // squares when the regions were last handed on
	chance  float64 // √(entropy of a pattern): the scale of a chance peak, in standard deviations
}

func newExplorer(c *centring, budget *work.Budget, random *rand.Rand) *explorer {
	e := &explorer{pool: newPool(c, budget), random: random, terrain: newTerrain(c.lattice, budget, c.squaredNorm)}
	for _, p := range c.share {
		e.chance -= p*math.Log(p) + (1-p)*math.Log(1-p)
	}
	e.chance = math.Sqrt(e.chance)
	e.measure()
	e.asked = e.squares
	return e
}

func (e *explorer) measure() {
	l := e.centring.lattice
	var passes int
	e.values, e.squares, passes = e.centring.slopes(l.Misfit(e.regions()).ByRow)
	e.budget.Each(len(e.patterns), 64, func(_, i int) { e.slope[i] = l.Sum(e.values, e.patterns[i].Members) / e.length[i] })
	steps := l.Rows() * (4 + 2*passes*l.Order)
	for _, p := range e.patterns {
		steps += l.Cost(len(p.Members))
	}
	e.budget.Spend(steps)
}

// deviation is that of the residual's product with a unit vector.
func (e *explorer) deviation() float64 {
	return math.Sqrt(e.squares / float64(e.centring.lattice.Rows()))
}

// starts returns the candidates, and patterns drawn at random.
func (e *explorer) starts() []start {
	var starts []start
	for _, p := range e.patterns {
		starts = append(starts, start{p.Members, toTheTop})
	}
	for range int(knob("STARTS", 300)) {
		var members []int
		for j, share := range e.centring.share {
			if e.random.Float64() < share {
				members = append(members, j)
			}
		}
		starts = append(starts, start{members, toTheTop})
	}
	return starts
}

// round adds the best peaks and refits, under a pull of strength times chance.
func (e *explorer) round(strength float64) {
	e.terrain.shape(e.values)
	peaks := e.terrain.peaks(e.starts(), e.patterns)
	e.add(peaks[:min(len(peaks), int(knob("ADD", 200)), MaxRegions-len(e.patterns))])
	pull := strength * e.chance * e.deviation()
	knee := knob("KNEE", 7) * pull
	for range int(knob("SWEEPS", 6)) {
		e.sweep(func(weight float64) float64 { return pull / (1 + weight/knee) })
	}
	e.compact()
	e.measure()
}

// firm returns the regions that stand clear of chance, and whether they hold
// most of the weight, as they do once the diagram is nearly found.
func (e *explorer) firm() (firm []lattice.Region, dominant bool) {
	chance := e.chance * e.deviation()
	var clear, all float64
	for i, r := range e.regions() {
		weight := e.weight[i]
		if all += weight; weight > chance {
			firm = append(firm, r)
		}
		if weight > 2*chance {
			clear += weight
		}
	}
	slices.SortStableFunc(firm, func(a, b lattice.Region) int { return descending(a.Size, b.Size) })
	return firm, clear > knob("DOM", 0.7)*all
}

// descend runs rounds until the residual stops falling, or finish accepts the
// firm regions. It asks when they dominate and their number has stopped growing.
func (e *explorer) descend(strength float64, patience int, finish func([]lattice.Region) bool) (finished bool) {
	mark, most, steady := math.Inf(1), 0, 0
	for idle := 0; idle < patience && !e.budget.Spent(); idle++ {
		before := e.squares
		if e.round(strength); e.squares < 0.97*mark {
			mark, idle = e.squares, -1
		}
		firm, dominant := e.firm()
		if steady++; len(firm) > most+most/50 {
			most, steady = len(firm), 0
		}
		// While the residual falls fast, another round is cheaper than asking.
		ripe := steady >= 2 && e.squares > 0.6*before || e.squares < 1e-7*e.asked
		if knob("V", 0) > 0 {
			fmt.Println(strength, len(e.patterns), len(firm), dominant, e.squares)
		}
		if dominant && ripe && e.squares < 0.5*e.asked {
			if e.asked = e.squares; finish(firm) {
				return true
			}
		}
	}
	return false
}

// finish fits the rows as given, starting from regions, and reports whether that
// leaves nothing but noise.
func (f *fit) finish(regions []lattice.Region) bool {
	f.load(regions)
	f.prune()
	f.grow(0.5, 3)
	f.prune()
	if knob("V", 0) > 0 {
		a, b := f.leftover().correlation()
		fmt.Println("  raw", len(f.solver.Labels), a, b)
	}
	return f.exact() || f.onlyNoiseLeft()
}

// explore loads f with the regions that an explorer finds, if the table suits one.
func (f *fit) explore(inexact bool) {
	l := f.lattice
	if !l.Full || l.Concepts <= int(knob("MINN", 8)) {
		return
	}
	// Centring magnifies the noise in a sparse diagram, which needs it least.
	share := shares(l)
	if (inexact || l.Stated) && mean(share) < knob("DENSE", 0.06) {
		return
	}
	// A small table is soon explored, and has an exact fit to fall back on.
	part := min(0.8, math.Pow(float64(l.Rows())/2000, 2))
	e := newExplorer(newCentring(l, share), f.budget.Part(part), f.random)
	// A weak pull finds more regions. A strong one clears out the wrong ones
	// that together hide a right one.
	strengths := []float64{1, 0.88, 1.4, 0.88, 0.8, 1.2, 0.84, 0.7, 2}
	// Whole numbers that contradict nothing are most likely exact, so a fit
	// within noise is held back until every strength has had its turn.
	doubtNoise := l.Whole && !inexact && !l.Stated
	var best, noisy []lattice.Region
	finish := func(regions []lattice.Region) bool {
		if !f.finish(regions) {
			return false
		}
		noisy = f.regions()
		return f.exact() || !doubtNoise
	}
	for epoch := 0; !e.budget.Spent() && (noisy == nil || epoch < 2*len(strengths)); epoch++ {
		strength := knob("C", 1) * strengths[epoch%len(strengths)]
		if e.descend(strength, 4+4*(epoch/len(strengths)), finish) {
			return
		}
		firm, _ := e.firm()
		if epoch == 1 && len(f.solver.Labels) == 0 && finish(firm) {
			return // heavy noise keeps the true regions from dominating
		}
		if strength > 0.85 && len(firm) > len(best) {
			best = firm
		}
	}
	if noisy != nil {
		best = noisy
	}
	f.load(best)
}
