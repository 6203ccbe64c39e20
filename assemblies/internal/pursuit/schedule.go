package pursuit

import (
	"math"

	"neurovenn/assemblies/internal/lattice"
)

// phases returns one cycle of exploring. Most tables are solved in its first two
// phases. A strong pull then clears out wrong regions that together hide a right
// one, and a long, heated phase serves diagrams at the edge of what can be found.
// The best strength for that depends on the table, so the cycles take turns.
func phases(cycle int) []phase {
	long := []float64{0.85, 0.78, 0.92, 0.71}[cycle%4]
	return []phase{
		{strength: 1, knee: 7, patience: 4},
		{strength: 0.88, knee: 7, patience: 4},
		{strength: 1.4, knee: 7, patience: 3},
		{strength: 0.7, knee: 7, patience: 2},
		{strength: 1.1, knee: 7, patience: 3},
		{strength: long, knee: 10, heat: 0.2, patience: 250},
		{strength: 2, knee: 7, patience: 3},
	}
}

// explore loads f with the regions that an explorer finds, if the table suits one.
func (f *fit) explore() {
	l := f.lattice
	if !l.Full || l.Concepts <= 8 {
		return
	}
	// Centring magnifies the noise in a very sparse diagram, which needs it least.
	share := shares(l)
	if (f.inexact || l.Stated) && mean(share) < 0.06 {
		return
	}
	// A small table is soon explored, and has an exact fit to fall back on.
	budget := f.budget.Part(min(0.85, math.Pow(float64(l.Rows())/2500, 2)))
	e := newExplorer(newCentring(l, share), budget, f.random)

	// Whole numbers that contradict nothing are most likely exact, so a fit
	// within noise is held back until the cycle is over.
	doubtNoise := l.Whole && !f.inexact && !l.Stated
	var best []lattice.Region
	fits := false
	finish := func(regions []lattice.Region) bool {
		if !f.finish(regions) {
			return false
		}
		best, fits = f.regions(), true
		return f.exact() || !doubtNoise
	}
	for cycle := 0; !fits && !budget.Spent(); cycle++ {
		for i, p := range phases(cycle) {
			if e.descend(p, finish) {
				return
			}
			firm, _ := e.firm()
			// Heavy noise keeps the true regions from dominating.
			if cycle == 0 && i == 1 && len(f.solver.Labels) == 0 && finish(firm) {
				return
			}
			if !fits && p.strength >= 0.85 && len(firm) > len(best) {
				best = firm
			}
		}
	}
	f.load(best)
}

// finish fits the rows as given, starting from regions, and reports whether that
// leaves nothing but noise.
func (f *fit) finish(regions []lattice.Region) bool {
	f.load(regions)
	f.prune()
	f.grow(0.5, 3)
	f.prune()
	return f.exact() || f.onlyNoiseLeft()
}
