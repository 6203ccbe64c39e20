package features

import (
	"fmt"
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/assemblies/mixture"
)

const (
	// A diagram does not fit if it misses the intersections by this many of their
	// standard errors, as a root mean square.
	maxMisfit       = 2
	maxAlternatives = 5
	// With fewer concept cells than this for each concept, too few can share a pattern.
	fewCellsPerConcept = 2
)

// judge says how far the diagram can be trusted.
func (p *Pool) judge(result *Regions, fit *mixture.Result, table assemblies.Table) {
	var misfit float64
	result.Residual, misfit = p.check(result.Regions, fit, table)
	result.Verdict = assemblies.Fits
	if misfit > maxMisfit {
		result.Verdict = assemblies.NoFit
		result.Reason = fmt.Sprintf("The regions miss the estimated intersections by %.1f standard errors on average, so the diagram is incomplete.", misfit)
		return
	}
	if result.Alternatives = p.alternatives(result.Regions[:len(fit.Regions)]); len(result.Alternatives) > 0 {
		result.Verdict = assemblies.Ambiguous
	}
	result.Reason = p.limitation(result, fit)
}

func (p *Pool) limitation(result *Regions, fit *mixture.Result) string {
	cells := int(newCallErrors(fit).callers)
	called := 0
	for _, unit := range p.data.Units {
		called += min(1, len(unit.Called))
	}
	switch {
	case cells == 0 && called == 0:
		return "No unit responds to any concept, so there is no diagram."
	case cells == 0:
		return "The calls are no more than chance would give, so there is no diagram."
	case len(fit.Regions) == 0 && cells < fewCellsPerConcept*len(p.shownConcepts()):
		return fmt.Sprintf("Too few concept cells (%d) to carry a diagram: no pattern of responses recurs more often than by chance.", called)
	case len(fit.Regions) == 0:
		return fmt.Sprintf("The %d concept cells form no classes: no pattern of responses recurs more often than by chance.", called)
	case fit.Local:
		return "The recordings show such different concepts that a region's size counts only the units that saw some of its concepts."
	case result.Verdict == assemblies.Ambiguous:
		return "Some regions' concepts were never shown together, so the same units may be in both."
	}
	return ""
}

// check compares the table with the intersections that the diagram implies. It
// returns the relative norm of the differences, and their root mean square in
// standard errors over the sets that either side puts at half a neuron or more.
func (p *Pool) check(regions []RegionEstimate, fit *mixture.Result, table assemblies.Table) (residual, misfit float64) {
	neurons := float64(p.Neurons())
	var sharedSets, ownSets []assemblies.Set
	var sharedSizes, ownSizes []float64
	for _, r := range fit.Regions {
		sharedSets, sharedSizes = append(sharedSets, r.Concepts), append(sharedSizes, r.Share*neurons)
	}
	for _, r := range regions[len(fit.Regions):] {
		ownSets, ownSizes = append(ownSets, r.Concepts), append(ownSizes, r.Size)
	}
	shared, own := newIncidence(p.data.Concepts, sharedSets, sharedSizes), newIncidence(p.data.Concepts, ownSets, ownSizes)
	var errors, sizes, scores, scored float64
	for _, row := range table.Rows {
		if len(row.Concepts) == 0 || math.IsNaN(row.Size) {
			continue
		}
		// A neuron's own pattern is only its calls, so it needs the same corrections as they.
		implied := shared.weight(row.Concepts)
		if calls := own.weight(row.Concepts); calls > 0 {
			tested := p.coverage.weight(row.Concepts)
			implied += min(calls/fit.Sensitivity[len(row.Concepts)], tested) * neurons / tested
		}
		off := implied - row.Size
		errors, sizes = errors+off*off, sizes+row.Size*row.Size
		if max(implied, row.Size) >= 0.5 {
			scores, scored = scores+off*off/(row.StdErr*row.StdErr+1), scored+1
		}
	}
	return math.Sqrt(errors / max(sizes, 1)), math.Sqrt(scores / max(scored, 1))
}

// alternatives returns diagrams that no recording could tell from this one.
//
// If no concept of A∖B was shown with one of B∖A, then one neuron in A∪B and one
// in A∩B look, in every recording, like one in A and one in B. Moving all of the
// smaller region that way makes no more regions, if A∩B is one already.
func (p *Pool) alternatives(shared []RegionEstimate) (diagrams []assemblies.Diagram) {
	index := map[string]int{}
	for i, r := range shared {
		index[r.Concepts.Key()] = i
	}
	for i, larger := range shared {
		for j := i + 1; j < len(shared) && len(diagrams) < maxAlternatives; j++ {
			smaller := shared[j]
			onlyLarger, onlySmaller := setMinus(larger.Concepts, smaller.Concepts), setMinus(smaller.Concepts, larger.Concepts)
			if len(onlyLarger) == 0 || len(onlySmaller) == 0 || p.anyShownTogether(onlyLarger, onlySmaller) {
				continue
			}
			common := setMinus(larger.Concepts, onlyLarger)
			k, exists := index[common.Key()]
			if !exists && len(common) > 0 {
				continue
			}
			diagram := make(assemblies.Diagram, len(shared))
			for at, r := range shared {
				diagram[at] = assemblies.Region{Concepts: r.Concepts, Size: r.Size}
			}
			diagram[i].Size -= smaller.Size
			diagram[j].Concepts = mixture.Union(larger.Concepts, smaller.Concepts)
			if exists {
				diagram[k].Size += smaller.Size
			}
			diagrams = append(diagrams, slices.DeleteFunc(diagram, func(r assemblies.Region) bool { return r.Size <= 0 }))
		}
	}
	return diagrams
}

func (p *Pool) anyShownTogether(these, those assemblies.Set) bool {
	for _, a := range these {
		for _, b := range those {
			for range p.coverage.containing(assemblies.Set{a, b}) {
				return true
			}
		}
	}
	return false
}

func setMinus(a, b assemblies.Set) assemblies.Set {
	return slices.DeleteFunc(slices.Clone(a), func(c int) bool { return slices.Contains(b, c) })
}
