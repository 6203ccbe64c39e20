package findings

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/internal/parallel"
)

// Intersections holds the estimates of one pool: the rows of its model-free table, with the posterior mean number of neurons as Size.
type Intersections struct {
	assemblies.Table
	// Local says that the recordings show too different concepts to speak of the
	// whole pool, so that each size counts only the tested neurons.
	Local bool
}

// Intersect gives the sets of the model's table their sizes from its posterior.
func Intersect(ctx context.Context, m *population.Model, opt pool.Options) (Intersections, error) {
	x := Intersections{m.Table, m.Local}
	x.Rows = slices.Clone(x.Rows)
	total, p := &x.Rows[0], newPosterior(m, opt.Seed)
	total.Size, total.Low, total.High = total.ModelFree, total.ModelFree, total.ModelFree
	return x, parallel.Each(ctx, len(x.Rows)-1, opt.Jobs, func(_, i int) { p.estimate(&x.Rows[i+1]) })
}

// posterior counts a set's neurons in each draw from the model's posterior:
//
//	size = the shared regions that contain the set + other neurons that respond to it × neurons / tested
//
// So a size agrees with the diagram, and allows for false calls, misses and coverage.
type posterior struct {
	*population.Model
	shared *assemblies.Incidence
	others *assemblies.Incidence // of the other neurons' patterns, each draw filled up to whole words
	drawOf []uint8               // by word of those
	normal [population.Draws]float64
}

func newPosterior(m *population.Model, seed uint64) *posterior {
	p, random := &posterior{Model: m}, rand.New(rand.NewPCG(seed, 2))
	var shared, others []assemblies.Set
	for i := 0; !m.Local && i < len(m.Regions); i++ {
		shared = append(shared, m.Regions[i].Concepts)
	}
	for d, patterns := range m.Draws {
		for _, pattern := range patterns {
			if pattern.Region < 0 {
				others = append(others, pattern.Concepts)
			} else if m.Local {
				others = append(others, pattern.Concepts.Common(m.All[pattern.Neuron].Seen))
			}
		}
		for 64*len(p.drawOf) < len(others) {
			p.drawOf = append(p.drawOf, uint8(d))
		}
		others, p.normal[d] = append(others, make([]assemblies.Set, 64*len(p.drawOf)-len(others))...), random.NormFloat64()
	}
	p.shared, p.others = assemblies.NewIncidence(m.Concepts, shared, nil), assemblies.NewIncidence(m.Concepts, others, nil)
	return p
}

// estimate fills in the size of a row.
func (p *posterior) estimate(row *assemblies.Intersection) {
	var counts [population.Draws]int
	for at, draw := range p.drawOf {
		counts[draw] += bits.OnesCount64(p.others.Word(row.Concepts, at))
	}
	extent := p.Extent(float64(row.Tested))
	scale := extent / float64(row.Tested)
	var sizes [population.Draws]float64
	for d, n := range counts {
		sizes[d] = scale * float64(n)
	}
	for r := range p.shared.Containing(row.Concepts) {
		floats.Add(sizes[:], p.Regions[r].Sizes[:])
	}
	row.Size = min(floats.Sum(sizes[:])/population.Draws, extent)
	if scale > 1 { // the neurons that were never tested add a sampling error
		for d, n := range counts {
			sizes[d] += p.normal[d] * math.Sqrt(scale*(scale-1)*(float64(n)+0.5))
		}
	}
	mean, low, high := population.Interval(&sizes)
	row.Low, row.High = min(max(low, 0), row.Size), max(min(high, extent), row.Size)
	// A set that no draw has may still have a neuron that the model does not foresee.
	row.StdErr = math.Sqrt(floats.Dot(sizes[:], sizes[:])/population.Draws - mean*mean + 0.25)
}
