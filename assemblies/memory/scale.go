package memory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/median"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// layout is a diagram as a network.
type layout struct {
	neurons    int
	padded     bool
	units      []float64 // in each concept's assembly, in the diagram
	assemblies []Pattern // by concept
}

// scale gives each region neurons in proportion to its size.
func scale(d assemblies.Diagram, concepts int, opt ProbeOptions) (*layout, error) {
	l := &layout{neurons: opt.Neurons, units: make([]float64, concepts), assemblies: make([]Pattern, concepts)}
	var total, members float64
	for i, r := range d {
		if !(r.Size >= 0 && r.Size <= math.MaxFloat32) || !r.Concepts.Valid(concepts) {
			return nil, fmt.Errorf("region %d needs a size of 0 or more, and concepts below %d in ascending order", i, concepts)
		}
		total, members = total+r.Size, members+r.Size*float64(len(r.Concepts))
		for _, c := range r.Concepts {
			l.units[c] += r.Size
		}
	}
	if members == 0 {
		return nil, ErrNoAssembly
	}
	sizes := seq.Filter(l.units, func(size float64) bool { return size > 0 })
	stated := slices.ContainsFunc(d, func(r assemblies.Region) bool { return len(r.Concepts) == 0 })
	if sparse := members / float64(len(sizes)) / PaddedSparseness; !stated && sparse > total {
		total, l.padded = sparse, true
	}
	if l.neurons == 0 {
		l.neurons = int(math.Round(min(max(total*medianAssembly/median.Of(sizes), fewestNeurons), mostNeurons)))
	}
	if all := members / total * float64(l.neurons); all > MaxMemberships {
		return nil, option.Errorf("the assemblies would have %.0f members in all, and the limit is %d: lower %s from %d",
			all, MaxMemberships, option.Name("Neurons"), l.neurons)
	}

	// Neurons are dealt in a random order, so that ties in recall favour no region.
	free := rand.New(rand.NewPCG(opt.Seed, layoutStream)).Perm(l.neurons)
	for i, count := range apportion(d, float64(l.neurons)/total) {
		for _, c := range d[i].Concepts {
			l.assemblies[c].Neurons = append(l.assemblies[c].Neurons, free[:count]...)
		}
		free = free[count:]
	}
	for _, a := range l.assemblies {
		slices.Sort(a.Neurons)
	}
	return l, nil
}

// apportion rounds the scaled sizes so that their sum is kept, by the largest remainder method.
func apportion(d assemblies.Diagram, factor float64) []int {
	counts, remainders := make([]int, len(d)), make([]float64, len(d))
	spare := 0.0
	for i, r := range d {
		whole, remainder := math.Modf(r.Size * factor)
		counts[i], remainders[i], spare = int(whole), remainder, spare+remainder
	}
	for _, i := range seq.Falling(remainders)[:int(math.Round(spare))] {
		counts[i]++
	}
	return counts
}

// familyDraws is how many patterns stand for a family in a diagram.
const familyDraws = 500

// WithFamilies returns d with the neurons of valid families drawn as regions. They are
// taken from those in no assembly, as far as d has any.
func WithFamilies(d assemblies.Diagram, families []assemblies.Family, seed uint64) assemblies.Diagram {
	d, random := d.Merged(), rand.New(rand.NewPCG(seed, familyStream))
	silent := slices.IndexFunc(d, func(r assemblies.Region) bool { return len(r.Concepts) == 0 })
	for _, f := range families {
		draw := f.Sampler()
		for range familyDraws {
			d = append(d, assemblies.Region{Concepts: draw(random), Size: f.Size / familyDraws})
		}
		if silent >= 0 {
			d[silent].Size = max(d[silent].Size-f.Size, 0)
		}
	}
	return d.Merged()
}
