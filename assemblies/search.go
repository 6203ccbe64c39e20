package assemblies

import (
	"slices"

	"neurovenn/assemblies/internal/lattice"
	"neurovenn/assemblies/internal/proof"
	"neurovenn/assemblies/internal/pursuit"
	"neurovenn/assemblies/internal/spectral"
	"neurovenn/assemblies/internal/work"
)

// cheapSide is the largest matrix with which Auto tries the spectral method.
const cheapSide = 500

// search finds a diagram for a table, by the cheapest means that work.
type search struct {
	method Method
	seed   uint64
	budget *work.Budget

	decomposed, pursued bool // the spectral method, or pursuit, gave some of the regions
}

// run takes out the regions that an exact table forces, and searches the rest.
func (s *search) run(l *lattice.Lattice, inexact bool) pursuit.Result {
	if s.method == Spectral {
		return s.decompose(l)
	}
	if !l.Stated && !inexact {
		if forced, rest := proof.Peel(l); len(forced) > 0 {
			found := s.byGroups(rest, false)
			if found.Outcome == pursuit.Exact || found.Outcome == pursuit.GaveUp {
				s.pursued = true
				return pursuit.Assess(l, merge(forced, found.Regions), found.Outcome == pursuit.Exact)
			}
			// The table is not exact, so nothing was forced after all.
		}
	}
	return s.byGroups(l, inexact)
}

// merge joins two lists of regions, adding the sizes of equal patterns.
func merge(a, b []lattice.Region) []lattice.Region {
	merged, index := slices.Clone(a), map[string]int{}
	for i, r := range a {
		index[lattice.Key(r.Members)] = i
	}
	for _, r := range b {
		if i, found := index[lattice.Key(r.Members)]; found {
			merged[i].Size += r.Size
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// byGroups searches independent groups of concepts one by one. Only the total
// and the level of noise tie them, and if those matter, a joint search follows.
func (s *search) byGroups(l *lattice.Lattice, inexact bool) pursuit.Result {
	groups := l.Split()
	if groups == nil {
		return s.whole(l, inexact)
	}
	slices.SortStableFunc(groups, func(a, b lattice.Group) int { return a.Lattice.Rows() - b.Lattice.Rows() })
	var regions []lattice.Region
	finished := true
	for _, g := range groups {
		found := s.whole(g.Lattice, inexact)
		regions = append(regions, g.Lift(found.Regions)...)
		finished = finished && found.Outcome != pursuit.GaveUp
	}
	if rest := l.Size[lattice.Total] - lattice.Mass(regions); len(groups) != 1 && rest > l.Tolerance {
		regions = append(regions, lattice.Region{Size: rest})
	}
	found := pursuit.Assess(l, regions, finished)
	settled := found.Outcome == pursuit.Exact || found.Outcome == pursuit.WithinNoise && l.Stated
	if settled || !finished || len(groups) == 1 || len(regions) >= pursuit.MaxRegions {
		return found
	}
	s.pursued = true
	return pursuit.Search(l, regions, inexact, s.budget, s.seed)
}

func (s *search) whole(l *lattice.Lattice, inexact bool) pursuit.Result {
	if side, err := spectral.Side(l); s.method != Pursuit && !inexact && err == nil && side <= cheapSide {
		if found := s.decompose(l); found.Outcome == pursuit.Exact {
			s.decomposed = true
			return found
		}
	}
	s.pursued = true
	return pursuit.Search(l, nil, inexact, s.budget, s.seed)
}

func (s *search) decompose(l *lattice.Lattice) pursuit.Result {
	return pursuit.Refit(l, spectral.Regions(l, s.seed), s.budget)
}
