package population

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
)

// A Model holds Draws from its posterior, which come from so many Chains in turn.
const (
	Draws  = 200
	Chains = 4
	burnIn = 10
)

// Pattern is what one neuron responds to in one draw.
type Pattern struct {
	Neuron         int32
	Region, Family int16          // its class among the model's, or −1
	Concepts       assemblies.Set // a region's own; otherwise only those that the neuron saw
}

// sampler is a Gibbs sampler. The members of class j with strength g are a proportion weight(j)·mix(j, g) of the neurons,
// where mix is Gamma(pooling·the pool's, pooling). Visible members are Poisson, so both are conjugate to their numbers.
// The background has the pool's strengths, and every class keeps its fitted levels.
type sampler struct {
	*mixture
	options   [][]option               // by neuron: the classes in which it may be visible
	exposed   []byStrength             // by class
	invisible [][pool.Strengths]masses // by class and strength: the invisible members for a unit of weight, by group and level
	numbers   []Pattern                // by class, its place among the regions or the families
}

type option struct {
	class      int
	likelihood byStrength
	terms      []byStrength // by level
}

// priorMembers is the shape of the gamma prior on a class's weight, by kind. Most of the background's rates have no neurons.
var priorMembers = [...]float64{background: 0.05, family: 0.5, region: 0.5}

// masses are the running sums of some weights.
type masses []float64

func (m masses) total() float64 {
	if len(m) == 0 {
		return 0
	}
	return m[len(m)-1]
}

func (m masses) with(weight float64) masses { return append(m, m.total()+max(weight, 0)) }

func (m masses) draw(random *rand.Rand) int {
	x := random.Float64() * m.total()
	return min(sort.Search(len(m), func(i int) bool { return m[i] > x }), len(m)-1)
}

// newSampler numbers so many of the regions. Unless local, it extends classes to the neurons that saw none of their concepts.
func newSampler(m *mixture, regions int, local bool) *sampler {
	s := &sampler{mixture: m, options: make([][]option, len(m.All)), exposed: make([]byStrength, len(m.classes)),
		invisible: make([][pool.Strengths]masses, len(m.classes))}
	families, listed := m.of(family), m.of(region)[:regions]
	for j, c := range m.classes {
		s.numbers = append(s.numbers, Pattern{Region: int16(slices.Index(listed, c)), Family: -1})
		if c.kind == family {
			s.numbers[j].Family = int16(slices.Index(families, c) / len(breadths))
		}
		for i, one := range c.cells {
			if j > 0 && m.member(c, one) > 2e-5 { // so low, since the many neurons with one faint hit add up
				terms := c.terms[i*len(c.levels):]
				o := option{j, c.overLevels(terms), terms}
				floats.Scale(math.Exp(-c.handicap), o.likelihood[:])
				s.options[one.index] = append(s.options[one.index], o)
			}
		}
		for _, l := range c.levels {
			s.exposed[j].AddScaled(l.share, &l.exposed)
		}
		for group, shown := range m.Shown {
			counted := !local || slices.ContainsFunc(c.concepts, shown.Has)
			for _, l := range c.levels {
				hidden, none := byStrength{1, 1, 1, 1, 1}, 1.0
				s.eachChance(c, l, shown, func(_ int, p float64, found *byStrength) {
					none *= 1 - p
					for g := range hidden {
						hidden[g] *= 1 - p*found[g]
					}
				})
				for g := range hidden {
					mass := float64(len(m.Members[group])) * l.share * (hidden[g] - none)
					if !counted {
						mass = 0
					}
					s.invisible[j][g] = s.invisible[j][g].with(mass)
				}
			}
		}
	}
	return s
}

// eachChance visits the concepts of a class, with the chances of a response and of its being
// a hit. Of the background's, it visits only those that were shown.
func (s *sampler) eachChance(c *class, l level, shown assemblies.Set, visit func(concept int, p float64, found *byStrength)) {
	if c.kind == background {
		for _, concept := range shown {
			visit(concept, l.chance[concept], &s.ratios.Found)
		}
		return
	}
	for i, concept := range c.concepts {
		if shown.Has(concept) {
			visit(concept, l.chance[i], c.lowered(i, &s.ratios.Found))
		} else {
			visit(concept, l.chance[i], &byStrength{})
		}
	}
}

// chain is one run of the sampler.
type chain struct {
	*sampler
	random  *rand.Rand
	mixes   []byStrength // by class
	shares  []byStrength // by class: weight·mix
	masses  masses       // scratch, as is the next
	chances []float64    // by concept
}

// run fills in some draws.
func (s *sampler) run(draws [][]Pattern, random *rand.Rand) {
	c := &chain{sampler: s, random: random, shares: make([]byStrength, len(s.classes)), chances: make([]float64, s.Concepts)}
	for j, class := range s.classes {
		c.mixes = append(c.mixes, s.strength)
		c.shares[j].AddScaled(class.weight*math.Exp(0.3*random.NormFloat64()), &s.strength) // the chains start apart
	}
	for range burnIn {
		c.sweep(false)
	}
	for d := range draws {
		draws[d] = c.sweep(true)
	}
}

// sweep draws the classes and strengths, and then their shares. If asked, it returns what the neurons respond to.
func (c *chain) sweep(keep bool) (patterns []Pattern) {
	counts, taken := make([]byStrength, len(c.classes)), make([]bool, len(c.All))
	quiet, silent := 0.0, floats.Sum(c.shares[0][:])
	for n, options := range c.options {
		c.masses = append(c.masses[:0], silent*c.silent[n])
		for i := range options {
			c.masses = c.masses.with(options[i].likelihood.Dot(&c.shares[options[i].class]))
		}
		at := c.masses.draw(c.random)
		if at == 0 || len(options) == 0 {
			quiet++
			continue
		}
		o := &options[at-1]
		c.masses = c.masses[:0]
		for g, likelihood := range &o.likelihood {
			c.masses = c.masses.with(likelihood * c.shares[o.class][g])
		}
		g := c.masses.draw(c.random)
		if counts[o.class][g]++; keep {
			patterns, taken[n] = append(patterns, c.visibleMember(n, o, g)), true
		}
	}
	gamma := func(shape, rate float64) float64 {
		return distuv.Gamma{Alpha: shape, Beta: max(rate, 1e-6), Src: c.random}.Rand()
	}
	c.shares[0] = byStrength{gamma(quiet+1, float64(len(c.All)))}
	// How many responses are weak enough to be missed is hardly known, and moves all sizes together.
	usual := c.strength
	for g, spread := range []float64{0.8, 0.3} {
		usual[g] *= math.Exp(spread*c.random.NormFloat64() - spread*spread/2)
	}
	for j := 1; j < len(c.classes); j++ {
		if c.classes[j].kind == background {
			c.mixes[j] = usual
		}
		weight := gamma(floats.Sum(counts[j][:])+priorMembers[c.classes[j].kind], c.exposed[j].Dot(&c.mixes[j]))
		for g := 0; c.classes[j].kind != background && g < pool.Strengths; g++ {
			c.mixes[j][g] = gamma(counts[j][g]+pooling*usual[g], pooling+weight*max(c.exposed[j][g], 0))
		}
		c.mixes[j][0] = min(c.mixes[j][0], c.mixes[j][1]+2*usual[0]) // as in the pool, the weakest are not left to chance hits
		for g := range pool.Strengths {
			c.shares[j][g] = weight * c.mixes[j][g]
			if mean := c.shares[j][g] * c.invisible[j][g].total(); keep && mean > 0 {
				patterns = c.addInvisible(patterns, j, g, mean, taken)
			}
		}
	}
	return patterns
}

func (c *chain) visibleMember(n int, o *option, g int) Pattern {
	class, p := c.classes[o.class], c.numbers[o.class]
	if p.Neuron, p.Concepts = int32(n), class.concepts; class.kind == region {
		if p.Region < 0 {
			p.Concepts = p.Concepts.Common(c.All[n].Seen)
		}
		return p
	}
	c.masses = c.masses[:0]
	for l := range class.levels {
		c.masses = c.masses.with(class.levels[l].share * o.terms[l][g])
	}
	l, seen := class.levels[c.masses.draw(c.random)], c.All[n].Seen
	for _, concept := range seen {
		c.chances[concept] = c.rates[l.step][concept]
	}
	for i := 0; class.kind == family && i < len(class.concepts); i++ {
		c.chances[class.concepts[i]] = l.chance[i]
	}
	posterior := func(concept int, ratio float64) float64 {
		return c.chances[concept] * ratio / (1 - c.chances[concept] + c.chances[concept]*ratio)
	}
	var own assemblies.Set // its hits among the class's concepts, of which at least one is a response
	var probabilities []float64
	p.Concepts = nil
	for hits, i := c.byNeuron[n], 0; i < len(seen); i++ {
		ratio, isHit := c.ratios.Miss[g], len(hits) > 0 && int(hits[0].concept) == seen[i]
		if isHit {
			ratio, hits = hits[0].ratio[g], hits[1:]
		}
		if isHit && class.concepts.Has(seen[i]) {
			own, probabilities = append(own, seen[i]), append(probabilities, posterior(seen[i], ratio))
		} else if c.random.Float64() < posterior(seen[i], ratio) {
			p.Concepts = append(p.Concepts, seen[i])
		}
	}
	p.Concepts = append(p.Concepts, c.atLeastOne(own, probabilities)...)
	slices.Sort(p.Concepts)
	return p
}

// addInvisible makes a Poisson number of the neurons that were drawn as silent members of a class.
func (c *chain) addInvisible(patterns []Pattern, j, g int, mean float64, taken []bool) []Pattern {
	const tries = 20
	class := c.classes[j]
	for range int(distuv.Poisson{Lambda: min(mean, float64(len(c.All))), Src: c.random}.Rand()) {
		at := c.invisible[j][g].draw(c.random)
		l, group := at%len(class.levels), at/len(class.levels)
		n := -1
		for try := 0; try < tries && (n < 0 || taken[n]); try++ {
			n = c.Members[group][c.random.IntN(len(c.Members[group]))]
		}
		if taken[n] {
			continue
		}
		p, shown := c.numbers[j], c.Shown[group]
		if p.Neuron, p.Concepts, taken[n] = int32(n), class.concepts, true; p.Region < 0 {
			var concepts assemblies.Set
			var probabilities []float64
			c.eachChance(class, class.levels[l], shown, func(concept int, p float64, found *byStrength) {
				concepts, probabilities = append(concepts, concept), append(probabilities, p*(1-found[g])/(1-p*found[g]))
			})
			p.Concepts = c.atLeastOne(concepts, probabilities).Common(shown)
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// atLeastOne draws independent responses, given that there is any: the first by its chance of being first, and then the rest.
func (c *chain) atLeastOne(concepts assemblies.Set, probabilities []float64) assemblies.Set {
	c.masses = c.masses[:0]
	for _, p := range probabilities {
		c.masses = c.masses.with((1 - c.masses.total()) * p)
	}
	first := c.masses.draw(c.random)
	set := assemblies.Set{concepts[first]}
	for i := first + 1; i < len(concepts); i++ {
		if c.random.Float64() < probabilities[i] {
			set = append(set, concepts[i])
		}
	}
	return set
}
