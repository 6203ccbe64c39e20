package features

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Sparseness is the share of neurons that belong to one concept's assembly.
type Sparseness struct {
	Concept        int
	Area           string // "" for all areas together
	Tested, Called int    // neurons
	// Share is corrected for false calls and misses. Low and High bound the 95%
	// interval for the population from which the neurons were drawn.
	Share, Low, High float64
}

// Sparseness returns a row for each concept in all areas, and in each named area
// that saw it, sorted by concept and area.
func (p *Pool) Sparseness(ctx context.Context, opt PoolOptions) ([]Sparseness, error) {
	fit, err := p.fit(ctx, opt)
	if err != nil {
		return nil, err
	}
	errors := newCallErrors(fit)
	byArea := map[string][]int{}
	for n, area := range p.areas {
		byArea[""] = append(byArea[""], n)
		if area != "" {
			byArea[area] = append(byArea[area], n)
		}
	}
	var rows []Sparseness
	tested, calls := make([]int, p.data.Concepts), make([]genuineCalls, p.data.Concepts)
	for area, neurons := range byArea {
		clear(tested)
		clear(calls)
		for _, n := range neurons {
			unit := p.data.Units[n]
			for _, c := range p.data.Shown[unit.Shown] {
				tested[c]++
			}
			for i, c := range unit.Called {
				calls[c].add(fit.Units[n].Genuine[i])
			}
		}
		for c := range tested {
			if tested[c] > 0 {
				share, low, high := errors.share(calls[c], float64(tested[c]))
				rows = append(rows, Sparseness{c, area, tested[c], calls[c].observed, share, low, high})
			}
		}
	}
	slices.SortFunc(rows, func(a, b Sparseness) int { return cmp.Or(a.Concept-b.Concept, cmp.Compare(a.Area, b.Area)) })
	return rows, nil
}

// share is Wilson's interval for the genuine calls, divided by the sensitivity
// and widened by the doubt about it.
func (e callErrors) share(calls genuineCalls, tested float64) (share, low, high float64) {
	const z2 = z95 * z95
	centre := (calls.sum + z2/2) / (tested + z2)
	half := z95 * math.Sqrt(calls.sum*(1-calls.sum/tested)+z2/4) / (tested + z2)
	called, s := calls.sum/tested, e.sensitivity[1]
	doubt := z95 * e.doubt(1) * called
	low = called - math.Hypot(called-(centre-half), doubt)
	high = called + math.Hypot(centre+half-called, doubt)
	return min(1, called/s), min(max(0, low/s), 1), min(1, high/s)
}
