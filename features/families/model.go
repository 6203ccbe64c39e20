package families

import (
	"maps"
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/association"
	"neurovenn/features/evidence"
	"neurovenn/features/pool"
)

// A neuron has one of a few rates of stray responses, and in each of its
// families one of a few breadths.
const rates, breadths = 8, 5

type (
	byRate    [rates]float64
	byBreadth [breadths]float64
)

// breadth is the chance that a member answers a concept of full weight.
var breadth = byBreadth{0.1, 0.27, 0.5, 0.75, 0.95}

// model is the state of a fit. What one family leaves of a neuron's
// responses to the others is taken at its posterior mean.
type model struct {
	Thresholds
	*pool.Neurons
	miss     float64 // the likelihood ratio of a miss
	cells    []cell  // each neuron with a hit, then one for the rest of each group
	inGroup  [][]int32
	postings [][]*hit // by concept

	pace       byRate    // the rates, per concept shown
	rateShare  byRate    // of the neurons
	breadths   byBreadth // share of the members
	popularity []float64
	stray      []byRate // by concept

	similar  association.Pairs
	tried    map[string]bool // the sets that families were grown from
	discount float64         // the share of its price that a family must gain for now
	families []*family
	slot     []int32 // scratch, by cell
	terms    []term  // scratch
}

// cell is a neuron, or the neurons of a group that have no hit.
type cell struct {
	neuron int // −1 for the latter
	count  float64
	group  int
	hits   []hit
	say    float64 // its weight in choosing a family's concepts
	rate   byRate  // posterior
}

type hit struct {
	cell    int32
	concept int32
	ratio   float64 // of its z-score
	spared  float64 // the chance that no family made the neuron answer
}

func newModel(x *pool.Neurons, t Thresholds) *model {
	law, mix := evidence.NewLaw(t.Hit, evidence.Spread, 1), evidence.Usual()
	m := &model{
		Thresholds: t, tried: map[string]bool{}, Neurons: x, miss: law.Miss.Dot(&mix), inGroup: make([][]int32, len(x.Shown)), postings: make([][]*hit, x.Concepts),
		popularity: slices.Repeat([]float64{1}, x.Concepts), stray: make([]byRate, x.Concepts), breadths: byBreadth{0.2, 0.2, 0.2, 0.2, 0.2},
	}
	for group, members := range x.Members {
		rest := cell{neuron: -1, group: group}
		for _, n := range members {
			own := cell{neuron: n, count: 1, group: group}
			for i, z := range x.All[n].Z {
				if z >= t.Hit {
					own.hits = append(own.hits, hit{int32(len(m.cells)), int32(x.Shown[group][i]), law.Ratio(z).Dot(&mix), 1})
				}
			}
			if own.hits == nil {
				rest.count++
				continue
			}
			own.say = 1 / max(1, float64(len(x.All[n].Called))/t.Broad)
			m.addCell(own)
		}
		m.addCell(rest)
	}
	// From a neuron that hardly ever strays, to one that answers most of what it sees.
	shown := max(x.MeanShown(), 1)
	for r := range rates {
		m.pace[r] = 0.4 / shown * math.Pow(5*shown, float64(r-1)/(rates-2))
		m.rateShare[r] = 1.0 / rates
	}
	m.pace[0] = 0.01 / shown
	m.slot = make([]int32, len(m.cells))
	m.refresh()
	return m
}

func (m *model) addCell(c cell) {
	m.inGroup[c.group] = append(m.inGroup[c.group], int32(len(m.cells)))
	m.cells = append(m.cells, c)
	for i := range c.hits {
		m.postings[c.hits[i].concept] = append(m.postings[c.hits[i].concept], &c.hits[i])
	}
}

// clone returns a model that changes apart from m. They share their families, which never change.
func (m *model) clone() *model {
	c := *m
	c.popularity, c.stray, c.tried, c.families = slices.Clone(m.popularity), slices.Clone(m.stray), maps.Clone(m.tried), slices.Clone(m.families)
	c.cells, c.inGroup, c.postings = make([]cell, 0, len(m.cells)), make([][]int32, len(m.inGroup)), make([][]*hit, m.Concepts)
	for _, cell := range m.cells {
		cell.hits = slices.Clone(cell.hits)
		c.addCell(cell)
	}
	c.slot, c.terms = slices.Clone(m.slot), nil
	return &c
}

// refresh works out every neuron's rate from the parameters.
func (m *model) refresh() {
	missed := make([]byRate, m.Concepts) // log likelihood ratio
	for c, popularity := range m.popularity {
		for r, pace := range m.pace {
			m.stray[c][r] = min(0.95, -math.Expm1(-pace*popularity))
			missed[c][r] = math.Log(mixed(m.stray[c][r], m.miss))
		}
	}
	for group, shown := range m.Shown {
		var base byRate
		for r := range base {
			base[r] = math.Log(m.rateShare[r])
			for _, c := range shown {
				base[r] += missed[c][r]
			}
		}
		top := slices.Max(base[:])
		for r := range base {
			base[r] = math.Exp(max(base[r]-top, -300))
		}
		for _, i := range m.inGroup[group] {
			cell := &m.cells[i]
			cell.rate = base
			for k, h := range cell.hits {
				for r, p := range &m.stray[h.concept] {
					cell.rate[r] *= mixed(p, h.ratio) / mixed(p, m.miss)
				}
				if k%8 == 7 {
					cell.rate.normalise()
				}
			}
			cell.rate.normalise()
		}
	}
	for _, f := range m.families {
		m.reweigh(f, false)
	}
}

// mixed is the likelihood ratio of a test whose concept is answered with probability p.
func mixed(p, ratio float64) float64 { return 1 - p + p*ratio }

func (a *byRate) normalise() {
	sum := 0.0
	for _, v := range a {
		sum += v
	}
	scale := 1 / sum
	for r := range a {
		if a[r] *= scale; a[r] < 1e-150 {
			a[r] = 1e-150
		}
	}
}

// learn takes a step of EM for all that the families share.
func (m *model) learn() {
	var neurons byRate
	got, expected := make([]float64, m.Concepts), make([]float64, m.Concepts)
	for group, shown := range m.Shown {
		var all byRate
		for _, i := range m.inGroup[group] {
			cell := &m.cells[i]
			for r, p := range &cell.rate {
				all[r] += cell.count * p
			}
			for _, h := range cell.hits {
				for r, p := range &m.stray[h.concept] {
					got[h.concept] += cell.rate[r] * p * (h.ratio/mixed(1-(1-p)*h.spared, h.ratio) - m.miss/mixed(p, m.miss))
				}
			}
		}
		for r, n := range all {
			neurons[r] += n
			for _, c := range shown {
				p := m.stray[c][r]
				got[c], expected[c] = got[c]+n*p*m.miss/mixed(p, m.miss), expected[c]+n*p
			}
		}
	}
	const prior = 2 // stray responses that are just as expected
	for c, was := range m.popularity {
		if m.learnsPopularity() {
			m.popularity[c] = was * (got[c] + prior) / (expected[c] + prior*was)
		}
	}
	m.breadths = byBreadth{1, 1, 1, 1, 1}
	members := float64(breadths)
	for _, f := range m.families {
		for r := range rates {
			for b, n := range f.members[r] {
				m.breadths[b], members = m.breadths[b]+n, members+n
			}
		}
	}
	for b := range m.breadths {
		m.breadths[b] /= members
	}
	// Members that all answer everything are left to exact regions.
	const top, most = breadths - 1, 1.0 / 3
	excess := max(0, m.breadths[top]-most)
	m.breadths[top], m.breadths[top-1] = m.breadths[top]-excess, m.breadths[top-1]+excess
	for r := range rates {
		m.rateShare[r] = neurons[r] + 0.2
	}
	m.rateShare.normalise()
	m.refresh()
}

// learnsPopularity holds until a family is tried: popularity would otherwise give way to them, and flatter their gains.
func (m *model) learnsPopularity() bool { return len(m.tried) == 0 }

// groupsThatSaw returns the groups that saw any of a set, ascending.
func (m *model) groupsThatSaw(set assemblies.Set) (groups []int) {
	for i := range set {
		groups = slices.AppendSeq(groups, m.Coverage.Containing(set[i:i+1]))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
