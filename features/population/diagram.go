package population

import (
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// Estimate is a number of neurons, with how far to trust it. What is not known is NaN.
type Estimate struct {
	Size, Low, High float64 // with a 95% interval, given that the class exists
	Score, Support  float64 // as in Class; the score is −∞ without the minimum support, or with Support of ½ or less
	QValue          float64 // set by the study's control of false discoveries
	// The neurons that were called for two or more of a family's concepts, or for all
	// of a region's that they saw, and the recordings and subjects that they come from.
	Observed, Recordings, Subjects int
}

// Region is one region of a pool's diagram.
type Region struct {
	Concepts assemblies.Set
	Estimate
	// Shared says that it is a finding. Otherwise it is a class that falls short of being
	// one, the pattern of some neurons that fit no class, or has no concepts.
	Shared bool
}

// Assignment is a neuron's likeliest region and family.
type Assignment struct {
	Region            int // index into Diagram.Regions
	Probability       float64
	Family            int // index into Diagram.Families; −1 if none is likelier than not
	FamilyProbability float64
}

// Diagram is the families and the Venn diagram of a pool.
type Diagram struct {
	Families    []Family
	Regions     []Region     // one has no concepts; their sizes add up to the pool's neurons
	Assignments []Assignment // by neuron
}

// RegionAsFamily returns a region as the family in which every share is 1, and whose members are assigned to it.
func (d *Diagram) RegionAsFamily(region int) Family {
	r := &d.Regions[region]
	f := Family{Concepts: r.Concepts, Shares: slices.Repeat([]float64{1}, len(r.Concepts)), Estimate: r.Estimate}
	f.Members = map[int]float64{}
	for n, own := range d.Assignments {
		if own.Region == region {
			f.Members[n] = own.Probability
		}
	}
	return f
}

// Diagram lists the model's families and regions, the patterns of the other neurons, and
// the empty region, which takes the rest. It leaves open which are findings.
func (m *Model) Diagram() Diagram {
	d, index, left := Diagram{Families: m.families()}, map[string]int{}, float64(len(m.All))
	observed := func(set assemblies.Set) []int { return m.Observed(set, min(2, len(set)), true) }
	for i, c := range m.Regions {
		r := Region{Concepts: c.Concepts, Estimate: m.estimate(&c, observed(c.Concepts))}
		if r.Size, r.Low, r.High = Interval(&c.Sizes); r.Low < 1 { // other classes can take all its neurons
			r.Score = math.Inf(-1)
		}
		index[c.Concepts.Key()], d.Regions, left = i, append(d.Regions, r), left-r.Size
	}
	drawn := make([][]*Pattern, len(m.All))
	for _, patterns := range m.Draws {
		for i, p := range patterns {
			drawn[p.Neuron] = append(drawn[p.Neuron], &patterns[i])
		}
	}
	empty := len(d.Regions)
	index[""], d.Regions = empty, append(d.Regions, Region{})
	for _, patterns := range drawn {
		set, probability := m.likeliest(patterns)
		i, known := index[set.Key()]
		if !known {
			i, index[set.Key()] = len(d.Regions), len(d.Regions)
			d.Regions = append(d.Regions, Region{Concepts: set, Estimate: m.estimate(nil, observed(set))})
		}
		if d.Assignments = append(d.Assignments, Assignment{i, probability, -1, math.NaN()}); i > empty {
			d.Regions[i].Size++
		}
	}
	m.extend(d.Regions[empty+1:], left)
	d.Regions[empty].Estimate = m.silent(d.Regions)
	return d
}

// likeliest returns a neuron's likeliest region or, if that is less likely than its being in none, the concepts
// to which it more likely responds than not. It takes the neuron's draws, and gives the probability of just that set.
func (m *Model) likeliest(patterns []*Pattern) (set assemblies.Set, probability float64) {
	inRegion, responses, best, shared := map[int16]int{}, map[int]int{}, int16(-1), 0
	for _, p := range patterns {
		if p.Region >= 0 {
			shared++
			if inRegion[p.Region]++; inRegion[p.Region] > inRegion[best] {
				best = p.Region
			}
		}
		for _, c := range p.Concepts {
			if responses[c]++; responses[c] == Draws/2+1 {
				set = set.Flip(c)
			}
		}
	}
	if 2*shared > Draws {
		set = m.Regions[best].Concepts
	}
	if len(set) == 0 {
		return nil, float64(Draws-len(patterns)) / Draws
	}
	return set, float64(seq.Count(patterns, func(p *Pattern) bool { return slices.Equal(p.Concepts, set) })) / Draws
}

// estimate describes a class but for its size or, given nil, some neurons that are in none.
func (m *Model) estimate(c *Class, observed []int) Estimate {
	unknown := math.NaN()
	e := Estimate{Low: unknown, High: unknown, Score: unknown, Support: unknown, QValue: unknown, Observed: len(observed)}
	if e.Recordings, e.Subjects = m.Sources(observed); c == nil {
		return e
	}
	if e.Score, e.Support = c.Score, c.Support; !m.Enough(observed) || c.Support <= 0.5 {
		e.Score = math.Inf(-1)
	}
	return e
}

// extend puts the patterns that are no class on the scale of the intersections.
// Each stands also for like patterns that were missed or never tested, so that those
// with a concept add up to what the posterior has of it outside the model's regions. They
// grow no further than the room that is left.
func (m *Model) extend(own []Region, room float64) {
	wanted, listed := make([]float64, m.Concepts), make([]float64, m.Concepts)
	for _, draw := range m.Draws {
		for _, p := range draw {
			for _, c := range p.Concepts {
				if p.Region < 0 {
					wanted[c] += 1.0 / Draws
				}
			}
		}
	}
	for c := range wanted {
		tested := m.Coverage.Weight(assemblies.Set{c})
		wanted[c] *= m.Extent(tested) / tested
	}
	for range 5 { // proportional fitting
		clear(listed)
		for _, r := range own {
			for _, c := range r.Concepts {
				listed[c] += r.Size
			}
		}
		for i := range own {
			var want, have float64
			for _, c := range own[i].Concepts {
				want, have = want+wanted[c], have+listed[c]
			}
			own[i].Size *= want / have
		}
	}
	total := seq.Sum(own, func(r Region) float64 { return r.Size })
	for i := range own {
		own[i].Size *= min(1, max(room, 0)/total)
	}
}

// silent estimates the region of no concepts: what the others leave, give or take
// the posterior's spread in how many neurons respond to anything.
func (m *Model) silent(regions []Region) Estimate {
	observed := seq.Where(len(m.All), func(n int) bool { return len(m.All[n].Called) == 0 })
	e := m.estimate(nil, observed)
	size := max(float64(len(m.All))-seq.Sum(regions, func(r Region) float64 { return r.Size }), 0)
	draws := seq.Map(m.Draws[:], func(patterns []Pattern) float64 { return float64(len(m.All) - len(patterns)) })
	_, low, high := Interval((*[Draws]float64)(draws))
	e.Size, e.Low, e.High = size, min(low, size), max(high, size)
	return e
}

// Family is one family of a pool.
type Family struct {
	Concepts assemblies.Set
	Shares   []float64 // by concept: of its neurons, those that respond to it
	Estimate
	Members map[int]float64 // by neuron that is more likely in it than not, that probability
}

// families sizes the model's families. A neuron can be in several: the one in which it
// is drawn, and any other to two or more of whose concepts it responds.
//
// Nothing tells a family's narrowest members from neurons of the background with one
// response among its concepts, so the interval reaches further up by those.
func (m *Model) families() []Family {
	type tally struct {
		members, atMost [Draws]float64
		draws           []float64 // by neuron, in which it is a member
		responses       []float64 // by place in the family
	}
	tallies := seq.Map(m.Families, func(f Class) tally {
		return tally{draws: make([]float64, len(m.All)), responses: make([]float64, len(f.Concepts))}
	})
	holding := seq.Invert(m.Concepts, m.Families, func(f Class) []int { return f.Concepts })
	var touched []int // a family for each response to it
	for d, patterns := range m.Draws {
		for _, p := range patterns {
			if touched = touched[:0]; p.Family >= 0 {
				touched = append(touched, int(p.Family), int(p.Family))
			}
			for _, c := range p.Concepts {
				touched = append(touched, holding[c]...)
			}
			slices.Sort(touched)
			for i, f := range touched {
				t := &tallies[f]
				switch {
				case i > 0 && touched[i-1] == f:
				case i+1 < len(touched) && touched[i+1] == f:
					t.members[d]++
					t.atMost[d]++
					t.draws[p.Neuron]++
					for _, c := range p.Concepts {
						if at, in := slices.BinarySearch(m.Families[f].Concepts, c); in && m.All[p.Neuron].Seen.Has(c) {
							t.responses[at]++
						}
					}
				case p.Family < 0 && p.Region < 0:
					t.atMost[d]++
				}
			}
		}
	}
	return seq.Make(len(m.Families), func(i int) Family {
		class, t := &m.Families[i], &tallies[i]
		f := Family{Concepts: class.Concepts, Members: map[int]float64{}}
		f.Estimate = m.estimate(class, m.Observed(class.Concepts, 2, false))
		f.Size, f.Low, _ = Interval(&t.members)
		_, _, f.High = Interval(&t.atMost)
		tested := make([]float64, len(f.Concepts))
		for n, draws := range t.draws {
			for at := 0; draws > 0 && at < len(tested); at++ {
				if m.All[n].Seen.Has(f.Concepts[at]) {
					tested[at] += draws
				}
			}
			if draws > Draws/2 {
				f.Members[n] = draws / Draws
			}
		}
		// A share stays under 1, which marks a region.
		f.Shares = seq.Make(len(tested), func(at int) float64 { return t.responses[at] / (tested[at] + 1) })
		return f
	})
}
