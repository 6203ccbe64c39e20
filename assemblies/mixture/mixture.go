// Package mixture finds the regions of a Venn diagram in noisy tests of single
// units.
//
// Every missed response gives a unit a new pattern of calls, so grouping units
// by their calls splits each region into many. The model here says instead that
// a unit is silent, or belongs to one of some regions, or to a background in
// which it picks concepts independently. A region is kept only if it gains more
// likelihood than it costs to name, unless the pool's patterns are few enough to
// list them all.
package mixture

import (
	"context"
	"slices"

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
	// Echo says that the unit shares its noise with another. It counts towards
	// sizes, but is no evidence that a region exists.
	Echo bool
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
	// Support is the share of resampled pools in which the region is better than
	// none, and than any that differs from it by one concept.
	Support   float64
	Detection // over all its sets of concepts

	grades []int     // as in shape
	called []float64 // by concept, the share of the visible members called for it; nil without grades
}

// Detection is how well the responses of some units show. Both arrays are
// indexed by a number of concepts, k.
type Detection struct {
	// Sensitivity is the chance that a unit which responds to k given concepts is
	// called for all of them.
	Sensitivity [assemblies.MaxOrder + 1]float64
	// Unseen is how many more such units there may be, as a share of those counted,
	// whose responses are too weak to leave a trace. It is a 97.5% bound.
	Unseen [assemblies.MaxOrder + 1]float64
}

// The classes of a Posterior that are not regions.
const (
	Silent     = -1 // the unit responds to nothing that it saw
	Background = -2 // the unit's calls are a pattern of its own
)

// Posterior is what the model believes of one unit.
type Posterior struct {
	Class       int       // the likeliest: an index into Result.Regions, Silent or Background
	Probability float64   // that it answers just that region's concepts, or nothing, or its calls
	Background  float64   // the probability of the background, whatever the pattern
	Genuine     []float64 // for each of Unit.Called, the probability that it is no false call
}

// Result is a fitted model.
type Result struct {
	Regions []Region // in the order of their concepts
	Units   []Posterior
	// The detection of all responses, and of those in no region.
	Overall, Scattered Detection
	// Local says that sizes count only units that saw some of a region's concepts,
	// because the recordings show too different concepts to extend them to the others.
	Local bool

	// The search's last state.
	strength byStrength
	weights  []float64
	toll     float64
}

// Fit searches for the regions of a pool. Its result does not depend on
// opt.Jobs, and its only error is that of ctx.
func Fit(ctx context.Context, data Data, opt Options) (Result, error) {
	witnesses := data
	witnesses.Units = slices.DeleteFunc(slices.Clone(data.Units), func(u Unit) bool { return u.Echo })
	m := newModel(newEvidence(witnesses), opt.Jobs)
	if err := m.search(ctx, opt.Start, opt.Proposals); err != nil {
		return Result{}, err
	}
	result := Result{strength: m.strength, weights: slices.Clone(m.weights), toll: m.toll}
	for _, j := range m.regions() {
		result.Regions = append(result.Regions, Region{Concepts: m.classes[j].concepts, grades: m.classes[j].grades})
	}
	if opt.Start != nil && slices.EqualFunc(result.Regions, opt.Start.Regions, sameConcepts) {
		return *opt.Start, nil
	}
	if err := m.support(ctx, result.Regions, opt.Seed); err != nil {
		return Result{}, err
	}
	if len(witnesses.Units) < len(data.Units) {
		m = newModel(newEvidence(data), opt.Jobs)
		m.resume(&result)
	}
	m.toll = 0
	m.fitTilts()
	if result.Local = m.local(); opt.Start != nil {
		result.Local = opt.Start.Local
	}
	members := m.memberships()
	m.posteriors(members, &result)
	m.countGradedCalls(members, result.Regions)
	m.sizes(members, &result)
	return result, nil
}

func sameConcepts(a, b Region) bool { return slices.Equal(a.Concepts, b.Concepts) }
