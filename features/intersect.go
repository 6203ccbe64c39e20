package features

import (
	"context"
	"fmt"
	"math"

	"neurovenn/assemblies"
	"neurovenn/assemblies/mixture"
)

// MaxIntersections limits the rows of one pool's Intersections.
const MaxIntersections = 3_000_000

// IntersectionEstimate is how many neurons respond to all of some concepts.
type IntersectionEstimate struct {
	Concepts assemblies.Set
	Observed int // neurons called for all of them
	Tested   int // neurons that saw all of them
	// Size estimates the number in the whole pool, corrected for false calls,
	// misses and coverage. Low and High bound its 95% interval.
	Size, StdErr, Low, High float64
}

// Intersections holds the estimates of one pool.
type Intersections struct {
	// Rows are sorted by order, then by concepts. They are the total, all single
	// concepts and pairs that were tested, and the larger sets that were observed.
	Rows []IntersectionEstimate
	// Tested holds the maximal sets of concepts that one neuron saw. A set within
	// one of them that has no row was tested, and is zero.
	Tested []assemblies.Set
}

// Table returns the estimates of up to order concepts, for the recovery core.
func (x Intersections) Table(concepts, order int) assemblies.Table {
	table := assemblies.Table{Concepts: concepts, Order: order, Tested: x.Tested, Rows: make([]assemblies.Intersection, 0, len(x.Rows))}
	for _, row := range x.Rows {
		if len(row.Concepts) <= order {
			table.Rows = append(table.Rows, assemblies.Intersection{Concepts: row.Concepts, Size: row.Size, StdErr: row.StdErr})
		}
	}
	return table
}

// Intersections estimates the intersections of up to opt.Order assemblies. It
// refuses to make more than MaxIntersections rows.
func (p *Pool) Intersections(ctx context.Context, opt PoolOptions) (Intersections, error) {
	order := opt.order()
	if order < assemblies.MinOrder || order > assemblies.MaxOrder {
		return Intersections{}, fmt.Errorf("--order must be from %d to %d, not %d", assemblies.MinOrder, assemblies.MaxOrder, order)
	}
	next, rows, err := p.countRows(ctx, order)
	if err != nil {
		return Intersections{}, err
	}
	fit, err := p.fit(ctx, opt)
	if err != nil {
		return Intersections{}, err
	}
	x := Intersections{Rows: make([]IntersectionEstimate, rows), Tested: p.coverage.maximal()}
	total := float64(p.Neurons())
	x.Rows[0] = IntersectionEstimate{Observed: p.Neurons(), Tested: p.Neurons(), Size: total, Low: total, High: total}
	errors := newCallErrors(fit)
	err = p.walkSets(ctx, order, fit, func(set assemblies.Set, callers []caller) bool {
		var calls genuineCalls
		for _, c := range callers {
			calls.add(c.genuine)
		}
		row := errors.estimate(len(set), calls, p.coverage.weight(set), total)
		row.Concepts = append(make(assemblies.Set, 0, len(set)), set...)
		x.Rows[next[len(set)]] = row
		next[len(set)]++
		return true
	})
	return x, err
}

// countRows returns the first row of each order, and the number of rows.
func (p *Pool) countRows(ctx context.Context, order int) (first [assemblies.MaxOrder + 1]int, rows int, err error) {
	rows = 1
	err = p.walkSets(ctx, order, nil, func(set assemblies.Set, _ []caller) bool {
		for k := len(set) + 1; k < len(first); k++ {
			first[k]++
		}
		rows++
		return rows <= MaxIntersections
	})
	if rows > MaxIntersections {
		most := 0
		for _, unit := range p.data.Units {
			most = max(most, len(unit.Called))
		}
		return first, 0, fmt.Errorf("a pool of %d concepts, in which one unit responds to %d, has more than %d intersections up to order %d: lower --order, or merge or exclude concepts",
			p.data.Concepts, most, MaxIntersections, order)
	}
	for k := range first {
		first[k]++
	}
	return first, rows, err
}

// genuineCalls counts the neurons called for a set, each also weighted by the
// probability that none of those calls is false.
type genuineCalls struct {
	observed      int
	sum, variance float64
}

func (g *genuineCalls) add(probability float64) {
	g.observed++
	g.sum += probability
	g.variance += probability * (1 - probability)
}

// callErrors is how many of a pool's responses are called.
type callErrors struct {
	sensitivity [assemblies.MaxOrder + 1]float64
	callers     float64 // the neurons on which that rests
	scattered   float64 // those of them that are in no shared region
}

func newCallErrors(fit *mixture.Result) callErrors {
	e := callErrors{sensitivity: fit.Sensitivity}
	for _, unit := range fit.Units {
		if unit.Class != mixture.Silent {
			e.callers++
		}
		if unit.Class == mixture.Background {
			e.scattered++
		}
	}
	return e
}

// doubt is the relative standard error of the sensitivity for one set of k
// concepts. As a part of the misses, it is a tenth for how sets differ, plus the
// sampling error, plus up to a quarter where no regions show what was missed.
func (e callErrors) doubt(k int) float64 {
	return (1 - e.sensitivity[k]) * (0.1 + 1/math.Sqrt(e.callers+1) + 0.25*e.scattered/(e.callers+1))
}

const z95 = 1.959964

// estimate corrects the calls for a set of k concepts.
//
// Of n tested neurons that respond to the set, a share s is called, so the
// estimate of n is calls/s. Its variance is a·n + b, where a comes from the misses
// and the untested neurons, and b from the doubt about the calls and about s.
// The interval holds every n within 1.96 of its own standard errors.
func (e callErrors) estimate(k int, calls genuineCalls, tested, total float64) IntersectionEstimate {
	s, scale := e.sensitivity[k], total/tested
	n := min(calls.sum/s, tested)
	a := (1-s)/s + (1-tested/total)*(1-n/(tested+1))
	b := calls.variance/(s*s) + math.Pow(e.doubt(k)*n, 2) + 0.01
	centre := n + z95*z95*a/2
	half := z95 * math.Sqrt(a*n+b+z95*z95*a*a/4)
	return IntersectionEstimate{
		Observed: calls.observed,
		Tested:   int(tested),
		Size:     scale * n,
		StdErr:   scale * math.Sqrt(a*(n+1)+b),
		Low:      scale * max(0, centre-half),
		High:     scale * min(tested, centre+half),
	}
}
