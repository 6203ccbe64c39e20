package population

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/internal/seq"
)

type kind uint8

const (
	silent kind = iota
	background
	family
	region
)

// class is one component of the mixture. A member is visible if it has a hit for one of the class's concepts
// to which it responds. The others look like silent neurons, and are counted among those until sizes are drawn.
type class struct {
	kind     kind
	concepts assemblies.Set
	levels   []level
	lower    []int   // by place in concepts, by how many strengths its responses are weaker than the neuron's; nil if none is
	weight   float64 // the proportion of all neurons that are members, visible or not
	handicap float64 // is taken from its log likelihoods

	cells    []cell       // the neurons that may be visible members
	terms    []byStrength // by cell and level: its likelihood as one
	exposure float64      // how many neurons would be visible if all were members
}

// level is one way to be a member: a breadth and a background rate.
type level struct {
	share   float64
	step    int        // of the rate
	chance  []float64  // of a response, by place in the class's concepts
	exposed byStrength // the class's exposure, if all members were like this
}

// cell is a neuron's likelihood in a class. The index is the neuron's in the class's list, and the class's in the neuron's.
type cell struct {
	index      int32
	likelihood float64
}

func newRegion(concepts assemblies.Set) *class {
	return &class{kind: region, concepts: concepts, levels: []level{{share: 1, chance: slices.Repeat([]float64{1}, len(concepts))}}}
}

// breadths are the probabilities with which a family's neurons respond to a usual concept of it.
var breadths = [...]float64{0.12, 0.35, 0.6, 0.9}

// newFamily has each breadth with every other background rate. A concept's weight follows its
// calls in the neurons that have several in the family, and are in no region.
func (m *mixture) newFamily(concepts assemblies.Set) *class {
	const prior = 3 // calls
	h, weights := m.hits, slices.Repeat([]float64{prior}, len(concepts))
	for n := range h.All {
		if pattern := h.reached(n, pool.CallZ).Common(concepts); len(pattern) >= 2 {
			for i, c := range concepts {
				if pattern.Has(c) {
					weights[i] += 1 - m.probability(n, region)
				}
			}
		}
	}
	floats.Scale(float64(len(weights))/floats.Sum(weights), weights)
	f := &class{kind: family, concepts: concepts}
	for _, breadth := range breadths {
		for step := 0; step < len(h.rates); step += 2 {
			chance := seq.Make(len(concepts), func(i int) float64 { return 1 - (1-h.rates[step][concepts[i]])*math.Pow(1-breadth, weights[i]) })
			share := math.Pow(0.5, float64(3+step/2)) // the shares add up to about 1
			f.levels = append(f.levels, level{step: step, share: share, chance: chance})
		}
	}
	return f
}

// byBreadth splits a family into a class for each breadth, which are yet to be evaluated.
func (c *class) byBreadth() (parts []*class) {
	for levels := range slices.Chunk(slices.Clone(c.levels), len(c.levels)/len(breadths)) {
		share := seq.Sum(levels, func(l level) float64 { return l.share })
		for l := range levels {
			levels[l].share /= share
		}
		parts = append(parts, &class{kind: family, concepts: c.concepts, levels: levels, weight: c.weight * share})
	}
	return parts
}

// lowered returns values by the strength of a response to one of a class's concepts, by the strength of the neuron.
func (c *class) lowered(place int, values *byStrength) *byStrength {
	if c.lower == nil || c.lower[place] == 0 {
		return values
	}
	var own byStrength
	for g := range own {
		own[g] = values[max(g-c.lower[place], 0)]
	}
	return &own
}

// list is some of the numbers below a bound, in order of arrival.
type list struct {
	items  []int32
	places []int32 // by number, its place plus one
}

// reset empties the list.
func (l *list) reset(bound int) {
	for _, n := range l.items {
		l.places[n] = 0
	}
	l.items, l.places = l.items[:0], append(l.places, make([]int32, max(0, bound-len(l.places)))...)
}

// place returns that of a number, which it adds if it is new.
func (l *list) place(n int32) int32 {
	if l.places[n] == 0 {
		l.items = append(l.items, n)
		l.places[n] = int32(len(l.items))
	}
	return l.places[n] - 1
}

// worker evaluates classes and tries moves, on one goroutine.
type worker struct {
	*mixture
	neurons, groups, touched list         // of the class or the move at hand; the last are classes
	missed, hidden           []byStrength // by group
	all, invisible           []byStrength // by place in neurons
	cells                    []cell       // the rows of a move's neurons, by place in the move
}

func (m *mixture) newWorker() *worker {
	return &worker{mixture: m, missed: make([]byStrength, len(m.Shown)), hidden: make([]byStrength, len(m.Shown))}
}

// evaluate fills in a class's cells. At each level and strength, a neuron's likelihood is the background's, times
//
//	Π over the class's concepts of (1 − p + p·ratio) / (1 − rate + rate·ratio),
//
// less the part in which none of those hits is a response. A neuron whose likelihood is under a proportion of
// its reference has no cell. Its log likelihood is linear in the weight, so it only lowers the exposure.
func (w *worker) evaluate(c *class, negligible float64) *class {
	w.neurons.reset(len(w.All))
	w.groups.reset(len(w.Shown))
	for _, concept := range c.concepts {
		for _, one := range w.byConcept[concept] {
			w.neurons.place(one.neuron)
		}
		for _, group := range w.groupsOf[concept] {
			w.groups.place(int32(group))
		}
	}
	levels, neurons := len(c.levels), len(w.neurons.items)
	w.all, w.invisible = slices.Grow(w.all[:0], levels*neurons)[:levels*neurons], slices.Grow(w.invisible[:0], neurons)[:neurons]
	for l := range c.levels {
		w.evaluateLevel(c, l)
	}
	c.cells = nil
	for i, n := range w.neurons.items {
		terms := w.all[i*levels:][:levels]
		if mean := c.overLevels(terms); mean.Dot(&w.strength) > negligible*w.reference[n] {
			copy(w.all[len(c.cells)*levels:], terms)
			c.cells = append(c.cells, cell{index: n})
		} else if mean.Dot(&w.strength) > 0 {
			for l := range terms {
				c.levels[l].exposed.AddScaled(-1/w.reference[n], &terms[l])
			}
		}
	}
	c.terms = slices.Clone(w.all[:len(c.cells)*levels])
	c.weigh(&w.strength)
	return c
}

func (w *worker) evaluateLevel(class *class, level int) {
	l, neurons, groups := &class.levels[level], w.neurons.items, w.groups.items
	term := func(place int) *byStrength { return &w.all[place*len(class.levels)+level] }
	rates, ratios, concepts := w.rates[l.step], w.ratios, class.concepts
	for _, group := range groups {
		w.missed[group], w.hidden[group] = byStrength{1, 1, 1, 1, 1}, byStrength{1, 1, 1, 1, 1}
	}
	asMiss := make([]byStrength, len(concepts))
	for i, c := range concepts {
		p, r, own, found := l.chance[i], rates[c], class.lowered(i, &ratios.Miss), class.lowered(i, &ratios.Found)
		for g, miss := range ratios.Miss {
			asMiss[i][g] = (1 - p + p*own[g]) / (1 - r + r*miss)
		}
		for _, group := range w.groupsOf[c] {
			for g, found := range found {
				w.missed[group][g] *= asMiss[i][g]
				w.hidden[group][g] *= 1 - p*found
			}
		}
	}
	l.exposed = byStrength{}
	for _, group := range groups {
		for g, hidden := range &w.hidden[group] {
			l.exposed[g] += (1 - hidden) * float64(len(w.Members[group]))
		}
	}
	for i, n := range neurons {
		*term(i), w.invisible[i] = w.missed[w.Group[n]], w.missed[w.Group[n]]
	}
	for i, c := range concepts {
		p, r := l.chance[i], rates[c]
		for _, one := range w.byConcept[c] {
			at := int(w.neurons.places[one.neuron]) - 1
			all, invisible, own := term(at), &w.invisible[at], class.lowered(i, one.ratio)
			for g, ratio := range one.ratio {
				scale := 1 / ((1 - r + r*ratio) * asMiss[i][g])
				all[g], invisible[g] = all[g]*(1-p+p*own[g])*scale, invisible[g]*(1-p)*scale
			}
		}
	}
	const most = 1e250 // reached only with some hundred strong responses
	for i, n := range neurons {
		for g, background := range &w.background[l.step][n] {
			term(i)[g] = background * min(term(i)[g]-w.invisible[i][g], most)
		}
	}
}

// weigh sets the likelihoods and the exposure, from the distributions of levels and strengths.
func (c *class) weigh(strength *byStrength) {
	c.exposure = 1e-6
	for l := range c.levels {
		c.exposure += c.levels[l].share * max(c.levels[l].exposed.Dot(strength), 0)
	}
	factor := math.Exp(-c.handicap)
	for i := range c.cells {
		sum := c.overLevels(c.terms[i*len(c.levels):])
		c.cells[i].likelihood = factor * sum.Dot(strength)
	}
}

// overLevels averages the terms of a cell.
func (c *class) overLevels(terms []byStrength) (mean byStrength) {
	for l := range c.levels {
		mean.AddScaled(c.levels[l].share, &terms[l])
	}
	return mean
}

// pooling is how many neurons' worth of weight ties a distribution to its prior.
const pooling = 10

// tally adds up a class's visible members by strength, and how many there would be if all
// members had that strength. With the same figures by level, it takes the M step for its levels.
func (m *mixture) tally(c *class, got, expected *byStrength) {
	byLevel, weight := make([]byStrength, len(c.levels)), math.Exp(-c.handicap)*c.weight
	for i, one := range c.cells {
		for l := range byLevel {
			byLevel[l].AddScaled(weight/m.mix[one.index], &c.terms[i*len(c.levels)+l])
		}
	}
	sum := 0.0
	for l := range c.levels {
		level := &c.levels[l]
		for g := range got {
			got[g] += level.share * m.strength[g] * byLevel[l][g]
		}
		expected.AddScaled(c.weight*level.share, &level.exposed)
		members, exposed := level.share*byLevel[l].Dot(&m.strength), c.weight*max(level.exposed.Dot(&m.strength), 0)
		level.share = (members + pooling/2*level.share) / (exposed + pooling/2)
		sum += level.share
	}
	for l := range c.levels {
		c.levels[l].share /= sum
	}
}
