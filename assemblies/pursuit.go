package assemblies

import (
	"math/rand/v2"
	"slices"

	"neurovenn/internal/seq"
)

const (
	maxRegions   = 4096 // that are fitted together, which bounds a Gram matrix at 128 MiB
	everyPattern = 12   // the most concepts for which all patterns are tried each round
)

// small reports whether a fit can afford a region for each row.
func (l *lattice) small() bool { return len(l.sets) <= 400 }

// search finds a diagram for a table, by the cheapest means that work.
type search struct {
	Options
	budget  *budget
	inexact bool // the table is known to have no exact fit
}

// run returns a judged fit, and the method that found it.
func (s search) run(l *lattice) (*fit, Method) {
	if s.Method == Spectral || s.Method != Pursuit && !s.inexact && l.suitsSpectral(cheapSide) == nil {
		if found := s.refit(l, spectralRegions(l, s.Seed)); s.Method == Spectral || found.outcome == exactFit {
			return found, Spectral
		}
	}
	if !l.stated && !s.inexact {
		if forced, rest := peel(l); len(forced) > 0 {
			if found := s.byGroups(rest); found.outcome == exactFit || found.outcome == gaveUp {
				return l.compare(slices.Concat(forced, found.regions).Merged()).judged(found.outcome == exactFit), Pursuit
			}
			// The table is not exact, so nothing was forced after all.
		}
	}
	return s.byGroups(l), Pursuit
}

// refit gives sizes to regions that were found some other way, and adds none.
func (s search) refit(l *lattice, regions Diagram) *fit {
	p := newPursuer(l, s.budget, nil)
	p.load(regions)
	p.prune()
	return p.result(true)
}

// byGroups searches independent groups of concepts one by one. Only the total
// and the level of noise tie them, and if those matter, a joint search follows.
func (s search) byGroups(l *lattice) *fit {
	groups := l.split()
	slices.SortStableFunc(groups, func(a, b group) int { return len(a.part.sets) - len(b.part.sets) })
	var regions Diagram
	worst := exactFit
	for _, g := range groups {
		found := s.pursue(g.part, nil)
		for _, r := range found.regions {
			regions = append(regions, Region{seq.Pick(g.members, r.Concepts), r.Size})
		}
		worst = max(worst, found.outcome)
	}
	if len(groups) == 1 {
		found := l.compare(regions)
		found.outcome = worst
		return found
	}
	if rest := l.size[totalRow] - regions.total(); rest > l.tolerance {
		regions = append(regions, Region{Size: rest})
	}
	found := l.compare(regions).judged(worst != gaveUp)
	if found.outcome == exactFit || found.outcome == noisyFit && l.stated || worst == gaveUp || len(regions) >= maxRegions {
		return found
	}
	return s.pursue(l, regions)
}

// pursue finds a diagram by non-negative matching pursuit, beginning from some regions or none.
func (s search) pursue(l *lattice, from Diagram) *fit {
	p := newPursuer(l, s.budget, rand.New(rand.NewPCG(s.Seed, 0)))
	// Rounding in the last digits of a table would pass for a dust of tiny regions.
	p.inexact, p.rounded = s.inexact, !l.whole && !l.stated
	found := p.search(from)
	if found.outcome == noisyFit && p.rounded && p.fit.onlyDigits() && !s.inexact {
		// Tiny regions beside huge ones are real if a few of them make the fit exact.
		finer := newPursuer(l, s.budget.part(0.05), p.random).search(from)
		if finer.outcome == exactFit && len(finer.regions) <= 4*len(found.regions)+16 && 2*len(finer.regions) < finer.live {
			return finer
		}
	}
	return found
}

func (p *pursuer) search(from Diagram) *fit {
	l := p.table
	if len(from) > 0 {
		p.load(from)
	} else {
		p.explore()
	}
	if l.small() {
		found := p.result(p.searchSmall())
		if found.outcome == stuck && l.concepts <= everyPattern && !l.stated {
			found.outcome = impossible
		}
		return found
	}
	found := p.result(p.searchLarge())
	if found.outcome == exactFit || found.outcome == gaveUp || l.stated || found.onlyDigits() {
		return found
	}
	if reweighted := found.reweighted(); reweighted != nil {
		again := newPursuer(reweighted, p.budget, p.random)
		again.load(found.regions)
		if better := again.result(again.polish()); better.outcome <= noisyFit {
			return better
		}
	}
	return found
}

func (p *pursuer) result(finished bool) *fit {
	f := p.fit.judged(finished)
	if f.outcome == noisyFit && !p.table.stated && !f.onlyDigits() && p.crowded() {
		f.outcome = stuck
	}
	return f
}

// onlyNoiseLeft reports whether there is no sign of more regions to find.
func (p *pursuer) onlyNoiseLeft() bool {
	if p.table.stated {
		return p.fit.withinNoise() || p.fit.white()
	}
	return p.rounded && p.fit.onlyDigits() || p.fit.white() && !p.crowded()
}

// searchSmall looks for an exact fit first, and only then allows for noise.
func (p *pursuer) searchSmall() (finished bool) {
	if p.table.stated {
		p.grow(0, untilDone)
		if finished = p.polish(); p.fit.withinNoise() {
			return finished
		}
	}
	p.unsupported = p.table.concepts <= everyPattern
	finished = p.grow(0, untilDone)
	if p.table.stated {
		return p.polish()
	}
	if p.fit.exact() {
		return true
	}
	closest := p.fit.regions
	p.pruneAlongPath()
	if p.polish(); p.result(true).outcome == stuck {
		p.load(closest)
	}
	return finished
}

// searchLarge admits ever weaker regions, until the fit is exact or the rest is noise.
func (p *pursuer) searchLarge() (finished bool) {
	for _, leniency := range []float64{0.5, 0.05, 0} {
		if leniency == 0 && p.inexact {
			break
		}
		if finished = p.grow(leniency, untilDone); p.done() {
			return true
		}
		if p.prune(); !finished || p.table.stated || p.onlyNoiseLeft() {
			break
		}
	}
	return p.polish() && finished
}

// polish alternates growing and pruning, which swaps a wrong region for a right one.
func (p *pursuer) polish() (finished bool) {
	p.prune()
	for range 4 {
		before, criterion := p.fit.regions, p.criterion()
		finished = p.grow(0.5, untilDone)
		if p.prune(); p.done() {
			return true
		}
		if p.criterion() > criterion+1e-6 {
			p.load(before)
		}
		if p.criterion() > criterion-1e-6 {
			break
		}
	}
	return finished
}
