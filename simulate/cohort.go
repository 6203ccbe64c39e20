package simulate

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"

	"neurovenn/assemblies"
)

// Cohort is a drawn study: the truth about every unit. It is read-only, and
// safe for concurrent use. Sets of concepts index Names.
type Cohort struct {
	Study Study
	Names []string

	// Members[r][u] is the set that unit u of recording r answers to, shown or not, and
	// Neurons[r][u] is equal for the units of one neuron. Each sorting is a recording.
	Members [][]assemblies.Set
	Neurons [][]int

	// Families have the number of neurons that fell in each. Diagram counts the other
	// neurons of each set but the empty one, largest first.
	Families []assemblies.Family
	Diagram  assemblies.Diagram

	// The same after the Pairing; nil without one.
	MembersAfter [][]assemblies.Set
	DiagramAfter assemblies.Diagram

	cells [][]cell
}

// Draw chooses the regions and families, and puts each neuron in one or in none.
// The same study always gives the same cohort.
func (s Study) Draw() (*Cohort, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	c := &Cohort{Study: s, Names: s.Names, cells: s.drawCells()}
	if c.Names == nil {
		c.Names = defaultNames(s.Concepts)
	}
	random, diagram := s.stream(truthStream, 0, 0), s.Diagram
	if c.Families = slices.Clone(s.GivenFamilies); !s.given() {
		diagram, c.Families = s.drawRegions(random), s.drawFamilies(random)
	}
	pick := s.picker(random, diagram, c.Families)
	for i := range c.Families {
		c.Families[i].Size = 0
	}
	sets := make([]assemblies.Set, s.Recordings*s.Units) // by neuron
	var inRegions []int
	for neuron := range sets {
		if session := neuron / s.Units; c.cells[session][neuron%s.Units].first != session {
			continue
		}
		var family int
		if sets[neuron], family = pick(); family >= 0 {
			c.Families[family].Size++
		} else {
			inRegions = append(inRegions, neuron)
		}
	}
	c.Neurons = byUnit(c, func(neuron int) int { return neuron })
	c.Members, c.Diagram = byUnit(c, func(neuron int) assemblies.Set { return sets[neuron] }), census(sets, inRegions)
	if s.Pairing != nil {
		s.Pairing.apply(random, sets)
		c.MembersAfter, c.DiagramAfter = byUnit(c, func(neuron int) assemblies.Set { return sets[neuron] }), census(sets, inRegions)
	}
	return c, nil
}

// Independent streams of random numbers, so that recordings can be made in any order.
const (
	truthStream = iota
	trialStream
	unitStream
	sortingStream
	losingStream
	wireStream
	orderStream
	noiseStream
	gradedStream
)

func (s Study) stream(kind, recording, unit int) *rand.Rand {
	// Neighbouring seeds would start neighbouring states: take the real ones from a first generator.
	seeds := rand.NewPCG(s.Seed, uint64(kind)<<56|uint64(recording)<<32|uint64(unit))
	return rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64()))
}

// picker returns a function that draws one neuron's set, and says which family it is from, or -1.
func (s Study) picker(random *rand.Rand, diagram assemblies.Diagram, families []assemblies.Family) func() (assemblies.Set, int) {
	var cumulative []float64
	var samplers []func(*rand.Rand) assemblies.Set
	total, responsive := 0.0, s.Responsive
	for _, region := range diagram {
		total += region.Size
		if cumulative = append(cumulative, total); len(region.Concepts) == 0 {
			responsive = 1
		}
	}
	for _, f := range families {
		total += f.Size
		cumulative, samplers = append(cumulative, total), append(samplers, f.Sampler())
	}
	return func() (assemblies.Set, int) {
		switch {
		case random.Float64() >= responsive:
			return nil, -1
		case len(cumulative) == 0:
			return drawSet(random, 0, s.Concepts), -1
		}
		at := random.Float64() * total
		i := sort.Search(len(cumulative)-1, func(i int) bool { return cumulative[i] > at })
		if i < len(diagram) {
			return diagram[i].Concepts, -1
		}
		return samplers[i-len(diagram)](random), i - len(diagram)
	}
}

// drawRegions goes round the themes, drawing a set from each. Some sets reach
// into another theme, and a set that is taken is changed until it is new.
func (s Study) drawRegions(random *rand.Rand) assemblies.Diagram {
	themes := random.Perm((s.Concepts + themeSize - 1) / themeSize)
	taken := map[string]bool{assemblies.Set(nil).Key(): true}
	diagram := make(assemblies.Diagram, s.Regions)
	for i := range diagram {
		first := themes[i%len(themes)] * themeSize
		set := drawSet(random, first, min(first+themeSize, s.Concepts))
		if random.IntN(5) == 0 {
			set = with(set, random.IntN(s.Concepts))
		}
		for taken[set.Key()] || len(set) == s.Concepts { // a unit that answers to everything is no concept cell
			set = set.Flip(random.IntN(s.Concepts))
		}
		taken[set.Key()] = true
		diagram[i] = assemblies.Region{Concepts: set, Size: 1 + 1.5*random.Float64()}
	}
	return diagram
}

// drawSet draws from the concepts in [first, end): one, and then more with falling odds.
func drawSet(random *rand.Rand, first, end int) (set assemblies.Set) {
	for more := 1.0; len(set) < end-first && random.Float64() < more; more *= 0.8 {
		for size := len(set); len(set) == size; {
			set = with(set, first+random.IntN(end-first))
		}
	}
	return set
}

// apply changes the neurons' sets to those after the pairing.
func (p *Pairing) apply(random *rand.Rand, sets []assemblies.Set) {
	for neuron, set := range sets {
		if set.Has(p.First) != set.Has(p.Second) && random.Float64() < p.Share {
			sets[neuron] = with(with(set, p.First), p.Second)
		}
	}
}

// census counts those of some neurons that have each set but the empty one.
func census(sets []assemblies.Set, neurons []int) (diagram assemblies.Diagram) {
	for _, neuron := range neurons {
		if len(sets[neuron]) > 0 {
			diagram = append(diagram, assemblies.Region{Concepts: sets[neuron], Size: 1})
		}
	}
	diagram = diagram.Merged()
	slices.SortFunc(diagram, func(a, b assemblies.Region) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), slices.Compare(a.Concepts, b.Concepts))
	})
	return diagram
}
