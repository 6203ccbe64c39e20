// Package pursuit finds a diagram with few regions that has the intersections
// in a table, from the facts that patterns are 0/1 and sizes are not negative.
package pursuit

import (
	"math"
	"math/rand/v2"

	"neurovenn/assemblies/internal/lattice"
	"neurovenn/assemblies/internal/work"
)

// MaxRegions bounds the regions that are fitted together, and with them the
// memory: a Gram matrix of 128 MiB.
const MaxRegions = 4096

// Outcome is how well a diagram accounts for a table.
type Outcome int

// The outcomes, best first.
const (
	Exact       Outcome = iota
	WithinNoise         // what is left looks like noise
	Stuck               // more than noise is left, and no region that helps was found
	GaveUp              // the search reached its bound
)

// Result is a diagram and how well it fits.
type Result struct {
	Regions []lattice.Region
	Outcome Outcome
	Noise   float64 // the standard deviation of a row, as estimated from the residual
}

// Search finds a diagram for a table.
func Search(l *lattice.Lattice, budget *work.Budget, seed uint64) Result {
	f := newFit(l, budget, rand.New(rand.NewPCG(seed, 0)))
	f.explore()
	if l.Rows() <= smallTable {
		return f.result(f.searchSmall())
	}
	return f.result(f.searchLarge())
}

// Refit gives sizes to regions that were found some other way, and adds none.
func Refit(l *lattice.Lattice, budget *work.Budget, regions []lattice.Region) Result {
	f := newFit(l, budget, nil)
	f.load(regions)
	f.prune()
	return f.result(true)
}

// searchSmall looks for an exact fit first, and only then allows for noise.
func (f *fit) searchSmall() (finished bool) {
	finished = f.grow(0)
	if f.lattice.Stated {
		return f.polish()
	}
	if f.exact() {
		return true
	}
	closest := f.regions()
	f.pruneAlongPath()
	if f.polish(); !f.withinNoise() {
		f.load(closest)
	}
	return finished
}

// searchLarge admits ever weaker regions, until the fit is exact or the rest is noise.
func (f *fit) searchLarge() (finished bool) {
	for _, leniency := range []float64{0.5, 0.05, 0} {
		finished = f.grow(leniency)
		if f.exact() && !f.lattice.Stated {
			return true
		}
		if !finished || f.lattice.Stated || f.withinNoise() {
			break
		}
	}
	return f.polish() && finished
}

func (f *fit) result(finished bool) Result {
	r := Result{Regions: f.regions()}
	switch {
	case f.exact():
		return r
	case !finished:
		r.Outcome = GaveUp
	case f.withinNoise():
		r.Outcome = WithinNoise
		r.Noise = math.Sqrt(f.misfit.Plain / float64(max(f.freedom(), 1)))
	default:
		r.Outcome = Stuck
	}
	return r
}
