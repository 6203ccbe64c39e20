package simulate

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// Cohort is a drawn study: the truth about every unit. It is read-only, and
// safe for concurrent use. Sets of concepts index Names.
type Cohort struct {
	Study Study
	Names []string

	// Members[r][u] is the set that unit u of recording r responds to, shown or not, and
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

	cells []cell // by session and place
}

// cell is a neuron as one session meets it.
type cell struct {
	first  int // the session that met it first
	pieces int // the units that it is sorted into
}

const (
	recordingsPerSubject = 3
	mostPieces           = 4 // into which a sorter cuts a neuron
)

// Independent streams of random numbers, so that recordings can be made in any order.
const (
	truthStream = iota
	trialStream
	unitStream
	sortingStream
	losingStream
	electrodeStream
	orderStream
	noiseStream
	gradedStream
)

func (s Study) stream(kind, recording, unit int) *rand.Rand {
	// Neighbouring seeds would start neighbouring states: take the real ones from a first generator.
	seeds := rand.NewPCG(s.Seed, uint64(kind)<<56|uint64(recording)<<32|uint64(unit))
	return rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64()))
}

// Draw chooses the regions and families, and puts each neuron in one or in none.
// The same study always gives the same cohort.
func (s Study) Draw() (*Cohort, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	c := &Cohort{Study: s, Names: s.names(), Families: slices.Clone(s.GivenFamilies)}
	c.drawCells()
	random, diagram := s.stream(truthStream, 0, 0), s.Diagram
	if !s.given() {
		diagram, c.Families = s.drawRegions(random), s.drawFamilies(random)
	}
	sets, inRegions := c.drawMembers(random, diagram)
	c.Members, c.Diagram = c.census(sets, inRegions)
	if p := s.Pairing; p != nil {
		for neuron, set := range sets {
			if set.Has(p.First) != set.Has(p.Second) && random.Float64() < p.Share {
				sets[neuron] = set.Union(assemblies.Set{p.First, p.Second})
			}
		}
		c.MembersAfter, c.DiagramAfter = c.census(sets, inRegions)
	}
	return c, nil
}

// drawCells settles which neuron is at each place of each session, and how it is sorted.
func (c *Cohort) drawCells() {
	s := &c.Study
	random, stays := s.stream(sortingStream, 0, 0), make([]bool, s.Units)
	for session := range s.Recordings {
		var neurons []int
		for place := range stays {
			met := cell{first: session, pieces: 1}
			if day := session % recordingsPerSubject; day == 0 {
				stays[place] = random.Float64() < s.Revisited
			} else if stays[place] {
				met.first -= day
			}
			if random.Float64() < s.Split {
				met.pieces = 2 + random.IntN(mostPieces-1)
			}
			c.cells = append(c.cells, met)
			neurons = append(neurons, slices.Repeat([]int{met.first*s.Units + place}, met.pieces)...)
		}
		c.Neurons = append(c.Neurons, slices.Repeat([][]int{neurons}, s.sortings())...)
	}
}

// drawMembers returns each neuron's set, and the neurons that are in no family. It counts the others in their families.
func (c *Cohort) drawMembers(random *rand.Rand, diagram assemblies.Diagram) (sets []assemblies.Set, inRegions []int) {
	var cumulative []float64 // of the regions' sizes, and then the families'
	var samplers []func(*rand.Rand) assemblies.Set
	total, responsive := 0.0, c.Study.Responsive
	for _, region := range diagram {
		total += region.Size
		if cumulative = append(cumulative, total); len(region.Concepts) == 0 {
			responsive = 1
		}
	}
	for i, f := range c.Families {
		total += f.Size
		cumulative, samplers = append(cumulative, total), append(samplers, f.Sampler())
		c.Families[i].Size = 0
	}
	sets = make([]assemblies.Set, len(c.cells))
	for neuron, met := range c.cells {
		if met.first != neuron/c.Study.Units || random.Float64() >= responsive {
			continue
		}
		if cumulative == nil {
			sets[neuron], inRegions = drawSet(random, 0, c.Study.Concepts), append(inRegions, neuron)
			continue
		}
		at := random.Float64() * total
		i := sort.Search(len(cumulative)-1, func(i int) bool { return cumulative[i] > at })
		if family := i - len(diagram); family >= 0 {
			sets[neuron] = samplers[family](random)
			c.Families[family].Size++
		} else {
			sets[neuron], inRegions = diagram[i].Concepts, append(inRegions, neuron)
		}
	}
	return sets, inRegions
}

// census gives each unit its neuron's set, and counts those of some neurons that have each set but the empty one.
func (c *Cohort) census(sets []assemblies.Set, counted []int) (members [][]assemblies.Set, diagram assemblies.Diagram) {
	members = seq.Map(c.Neurons, func(neurons []int) []assemblies.Set { return seq.Pick(sets, neurons) })
	for _, neuron := range counted {
		if len(sets[neuron]) > 0 {
			diagram = append(diagram, assemblies.Region{Concepts: sets[neuron], Size: 1})
		}
	}
	return members, slices.SortedFunc(slices.Values(diagram.Merged()), func(a, b assemblies.Region) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), slices.Compare(a.Concepts, b.Concepts))
	})
}
