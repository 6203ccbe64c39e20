package features

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"neurovenn/assemblies"
	"neurovenn/assemblies/mixture"
)

// PoolUnit is one unit's responses, with concepts numbered across the pool.
type PoolUnit struct {
	Recording, Subject int // numbered within the pool
	Area               string
	// Train is a digest of the spike times, or "" if they are too few to identify
	// a neuron. Units with equal trains are one neuron.
	Train  string
	Seen   assemblies.Set // the concepts that it saw; units may share the slice
	Z      []float64      // Response.Z, parallel to Seen
	Called assemblies.Set // those of Seen to which it is responsive
}

// ascending returns the unit with its concepts in order. They may not be, where
// a recording's concepts were renumbered for the pool.
func (u PoolUnit) ascending() PoolUnit {
	if !slices.IsSorted(u.Seen) {
		seen, z := slices.Sorted(slices.Values(u.Seen)), make([]float64, len(u.Z))
		for i, c := range u.Seen {
			at, _ := slices.BinarySearch(seen, c)
			z[at] = u.Z[i]
		}
		u.Seen, u.Z = seen, z
	}
	if !slices.IsSorted(u.Called) {
		u.Called = slices.Sorted(slices.Values(u.Called))
	}
	return u
}

// PoolOptions steers the statistics of a pool. The zero value is the default.
type PoolOptions struct {
	Order  int     // of the largest intersection; 0 means 3
	FDR    float64 // the false-discovery rate of associations and changes; 0 means 0.05
	Seed   uint64
	Jobs   int // 0 means all cores; no result depends on it
	Method assemblies.Method
}

func (o PoolOptions) order() int   { return cmp.Or(o.Order, 3) }
func (o PoolOptions) fdr() float64 { return cmp.Or(o.FDR, 0.05) }

// Pool is units that are analysed together. Its methods may be called in any
// order, and concurrently.
type Pool struct {
	data     mixture.Data // one Unit for each neuron
	first    []int        // by neuron, its first unit
	neuronOf []int        // by unit
	subjects []int        // by neuron
	areas    []string     // by neuron
	coverage *incidence   // of data.Shown, weighted by neurons

	mu   sync.Mutex
	fits map[uint64]*mixture.Result // by seed
}

// NewPool gathers units that saw some of the concepts 0..concepts-1. It keeps
// their slices, and never changes them.
//
// Units with equal trains become one neuron, which saw what any of them saw.
// Where several saw a concept, the first one's test counts.
func NewPool(concepts int, units []PoolUnit) *Pool {
	p := &Pool{data: mixture.Data{Concepts: concepts}, fits: map[uint64]*mixture.Result{}}
	var neurons []PoolUnit
	byTrain := map[string]int{}
	for u, unit := range withoutSurges(units) {
		unit = unit.ascending()
		n, repeated := byTrain[unit.Train]
		if repeated && unit.Train != "" {
			neurons[n] = mergeUnits(neurons[n], unit)
		} else {
			n = len(neurons)
			byTrain[unit.Train], neurons, p.first = n, append(neurons, unit), append(p.first, u)
		}
		p.neuronOf = append(p.neuronOf, n)
	}
	var members []float64
	groups := map[string]int{}
	for _, neuron := range neurons {
		key := neuron.Seen.Key()
		group, known := groups[key]
		if !known {
			group = len(members)
			groups[key], members, p.data.Shown = group, append(members, 0), append(p.data.Shown, neuron.Seen)
		}
		members[group]++
		p.data.Units = append(p.data.Units, mixture.Unit{Recording: neuron.Recording, Shown: group, Z: neuron.Z, Called: neuron.Called})
		p.subjects, p.areas = append(p.subjects, neuron.Subject), append(p.areas, neuron.Area)
	}
	p.markEchoes()
	p.coverage = newIncidence(concepts, p.data.Shown, members)
	return p
}

// Neurons returns the number of units, a repeated neuron counted once.
func (p *Pool) Neurons() int { return len(p.first) }

// SameAs returns the first of the units that are the same neuron as this one,
// which is mostly the unit itself.
func (p *Pool) SameAs(unit int) int { return p.first[p.neuronOf[unit]] }

// fit returns the region model as found from the units alone. It says which
// calls are genuine, and how many responses are missed.
func (p *Pool) fit(ctx context.Context, opt PoolOptions) (*mixture.Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fits[opt.Seed] == nil {
		result, err := mixture.Fit(ctx, p.data, mixture.Options{Seed: opt.Seed, Jobs: opt.Jobs})
		if err != nil {
			return nil, err
		}
		p.fits[opt.Seed] = &result
	}
	return p.fits[opt.Seed], ctx.Err()
}

// mergeUnits adds to a unit the tests of the concepts that only its repeat saw.
func mergeUnits(unit, repeat PoolUnit) PoolUnit {
	merged := unit
	merged.Area = cmp.Or(unit.Area, repeat.Area)
	merged.Seen, merged.Z, merged.Called = mixture.Union(unit.Seen, repeat.Seen), nil, nil
	for _, c := range merged.Seen {
		source := unit
		i, found := slices.BinarySearch(source.Seen, c)
		if !found {
			source = repeat
			i, _ = slices.BinarySearch(source.Seen, c)
		}
		merged.Z = append(merged.Z, source.Z[i])
		if _, called := slices.BinarySearch(source.Called, c); called {
			merged.Called = append(merged.Called, c)
		}
	}
	return merged
}
