package features

import (
	"context"
	"fmt"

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
	// Size estimates the number in the whole pool, unless Local, corrected for
	// false calls, misses and coverage. Low and High bound its 95% interval.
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
	// Local says that the recordings show too different concepts to speak of the
	// whole pool, so that each size counts only the tested neurons.
	Local bool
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
	x := Intersections{Rows: make([]IntersectionEstimate, rows), Tested: p.coverage.maximal(), Local: fit.Local}
	total := float64(p.Neurons())
	x.Rows[0] = IntersectionEstimate{Observed: p.Neurons(), Tested: p.Neurons(), Size: total, Low: total, High: total}
	errors := newCallErrors(fit)
	err = p.walkSets(ctx, order, fit, func(set assemblies.Set, callers []caller) bool {
		var calls genuineCalls
		for _, c := range callers {
			errors.count(&calls, set, int(c.neuron), c.genuine)
		}
		tested := p.coverage.weight(set)
		row := errors.estimate(len(set), calls, tested, p.extent(fit, tested))
		row.Concepts = append(make(assemblies.Set, 0, len(set)), set...)
		x.Rows[next[len(set)]] = row
		next[len(set)]++
		return true
	})
	return x, err
}

// extent is the number of neurons of which an intersection speaks.
func (p *Pool) extent(fit *mixture.Result, tested float64) float64 {
	if fit.Local {
		return tested
	}
	return float64(p.Neurons())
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
