// Package mixture finds the regions of a Venn diagram in noisy tests of single
// units.
//
// Every missed response gives a unit a new pattern of calls, so grouping units
// by their calls splits each region into many. The model here says instead that
// a unit is silent, or belongs to one of some regions, or to a background in
// which it picks concepts independently. A region is kept only if it gains more
// likelihood than it costs to name.
package mixture

import (
	"context"

	"neurovenn/assemblies"
)

// Data is the evidence of one pool of distinct neurons.
type Data struct {
	Concepts int
	Shown    []assemblies.Set // the sets of concepts that units saw
	Units    []Unit
}

// Unit is one neuron's tests.
type Unit struct {
	Recording int
	Shown     int            // index into Data.Shown
	Z         []float64      // for each concept shown; standard normal if the unit ignores it
	Called    assemblies.Set // the concepts that passed the test
}

// Options steer Fit. The zero value searches from the units' own patterns, on
// all cores.
type Options struct {
	Start     *Result          // an earlier fit to the same data, to go on from
	Proposals []assemblies.Set // regions to try first
	Seed      uint64           // for the resampling behind Region.Support
	Jobs      int
}

// Region is a class of units that the evidence supports.
type Region struct {
	Concepts assemblies.Set
	// Size is the number of the pool's units in the region, and Low and High
	// bound its 95% interval.
	Size, Low, High float64
	// Share is the part of the units that saw its concepts which it holds.
	Share float64
	// Support is the share of resampled pools in which the region is better than
	// none, and than any that differs from it by one concept.
	Support float64
}

// The classes of a Posterior that are not regions.
const (
	Silent     = -1 // the unit responds to nothing that it saw
	Background = -2 // the unit's calls are a pattern of its own
)

// Posterior is what the model believes of one unit.
type Posterior struct {
	Class       int       // the likeliest: an index into Result.Regions, Silent or Background
	Probability float64   // of that class; for Background, that the calls are exactly right
	Background  float64   // the probability of the background, whatever the pattern
	Genuine     []float64 // for each of Unit.Called, the probability that it is no false call
}

// Result is a fitted model.
type Result struct {
	Regions []Region // in the order of their concepts
	Units   []Posterior
	// Sensitivity[k] is the chance that a unit which responds to k given concepts
	// is called for all of them.
	Sensitivity [assemblies.MaxOrder + 1]float64
	// Local says that sizes count only units that saw some of a region's concepts,
	// because extending them to the others would take more units than the pool has.
	Local bool

	strength byStrength
	weights  []float64
}

// Fit searches for the regions of a pool. Its result does not depend on
// opt.Jobs, and its only error is that of ctx.
func Fit(ctx context.Context, data Data, opt Options) (Result, error) {
	m := newModel(newEvidence(data), opt.Jobs)
	if err := m.search(ctx, opt.Start, opt.Proposals); err != nil {
		return Result{}, err
	}
	result := Result{strength: m.strength, weights: m.weights}
	result.Units, result.Sensitivity = m.posteriors()
	result.Regions, result.Local = m.sizes(result.Sensitivity[1])
	return result, m.support(ctx, result.Regions, opt.Seed)
}
