package pool

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A neuron that is cut into several units, or met again the next day, shows as
// units of one site with the same tuning. For a unit v and another u,
//
//	K(u, v) = Π_c (1 − q(u, c) + q(u, c)·ratio(v, c))
//
// is the likelihood of v's tests if it responds to what u does, q being u's posterior. Over the
// mean K(·, v) of the whole pool, that is a Bayes factor which allows for how common the tuning is.
//
// But neighbours are often tuned alike. So v may also be a neuron of its own that has half of u's responses,
// and others besides. The proportions of repeats and of such neighbours are both learnt from the pool.

// site is where units may be one neuron: a subject's electrode, or a recording that names none.
// Recordings that name no subject may all be of one.
type site struct {
	subject, recording int
	electrode, listed  string
}

// The ways in which two units of a site may be one neuron.
const (
	split = iota
	revisited
	splitWithoutElectrodes
	ways
)

// relation is the links that share a proportion of repeats. Any two recordings without
// a subject have their own, since most such pairs are of different subjects.
type relation struct{ way, first, second int }

func (p *Pool) siteOf(unit *Unit) site {
	switch {
	case unit.Listed != "": // its name may mean one neuron in all the recordings without a subject, or another in each
		return site{listed: unit.Listed}
	case unit.Electrode == "":
		return site{recording: unit.Recording}
	}
	return site{subject: max(p.person(unit), -1), electrode: unit.Electrode}
}

func (p *Pool) relationOf(u, v *Unit) relation {
	switch {
	case u.Recording != v.Recording && p.person(v) < 0:
		return relation{revisited, min(u.Recording, v.Recording), max(u.Recording, v.Recording)}
	case u.Recording != v.Recording:
		return relation{way: revisited}
	case v.Electrode == "":
		return relation{way: splitWithoutElectrodes}
	}
	return relation{way: split}
}

// link is the Bayes factor for a unit's being one neuron with another, over the number of its candidates.
type link struct {
	u      int
	factor float64
}

// likeness is how a unit compares with those that it may repeat in one relation.
type likeness struct {
	relation
	v               int
	same, neighbour float64 // the mean Bayes factors of its candidates
	links           []link
}

// joinAlike joins those of the distinct units that are probably one neuron.
func (p *Pool) joinAlike(same partition, units []Unit, distinct []int, t Thresholds, jobs int) {
	c, tuned := p.newComparer(units, distinct)
	sites := map[site][]*tuning{}
	for _, v := range tuned {
		sites[v.site] = append(sites[v.site], v)
	}
	found, related := make([][]likeness, len(tuned)), map[relation][]likeness{}
	each(len(tuned), jobs, func(i int) { found[i] = p.likeness(c, tuned[i], sites[tuned[i].site], t.Pieces) })
	for _, l := range slices.Concat(found...) {
		related[l.relation] = append(related[l.relation], l)
	}
	for r, all := range related {
		prior := t.Repeats[r.way]
		if r.first != r.second { // a subject has a few of the recordings
			prior *= min(1, 3/float64(len(p.Recordings)))
		}
		if !slices.ContainsFunc(all, func(l likeness) bool { return l.same > 1 }) {
			continue
		}
		posterior := proportions(all, prior)
		for _, l := range all {
			for _, k := range l.links {
				probability := 0.0
				for _, s := range posterior {
					probability += s.posterior * s.repeats * k.factor / s.likelihood(k.factor, l.neighbour*k.factor/l.same)
				}
				if probability > t.Same && agree(&units[k.u], &units[l.v]) {
					same.join(k.u, l.v)
				}
			}
		}
	}
}

// likeness compares v with the others of its site.
func (p *Pool) likeness(c *comparer, v *tuning, site []*tuning, pieces int) []likeness {
	const maxCandidates = 500 // among more, no likeness could be told from a class
	if len(site) > maxCandidates {
		return nil
	}
	found, total, candidates := map[relation]likeness{}, 0.0, 0
	for _, u := range site {
		if u != v && c.comparable(u, v) {
			r, k := p.relationOf(&c.units[u.unit], &c.units[v.unit]), c.likelihood(u, v, 1)
			l := found[r]
			found[r] = likeness{r, v.unit, l.same + k, l.neighbour + c.likelihood(u, v, 0.5), append(l.links, link{u.unit, k})}
			total, candidates = total+k, candidates+1
		}
	}
	if candidates == 0 {
		return nil
	}
	all := slices.SortedFunc(maps.Values(found), func(a, b likeness) int { return cmp.Or(a.way-b.way, a.first-b.first, a.second-b.second) })
	usual, alike := c.usual(v, total, candidates), 0
	for i := range all {
		l, scale := &all[i], 1/(usual*float64(len(all[i].links)))
		for j, k := range l.links {
			if l.links[j].factor *= scale; k.factor > usual {
				alike++
			}
		}
		l.same, l.neighbour = l.same*scale, l.neighbour*scale
		l.links = slices.DeleteFunc(l.links, func(k link) bool { return k.factor < 0.1 })
	}
	// Without electrodes, far more alike units than a neuron has pieces are a class of neurons.
	if v.site.electrode+v.site.listed == "" && alike > 2*pieces {
		return nil
	}
	return all
}

// agree reports whether two units have a response in common, neither has a strong one of which the other shows nothing,
// and they do not clearly prefer different concepts. Among few concepts, weak likeness can pass for more.
func agree(u, v *Unit) (common bool) {
	const strong, nothing, reversed = 4.5, 1, 2
	var ahead, behind float64 // the most by which u is, in a response of either
	for i, c := range u.Seen {
		j, both := slices.BinarySearch(v.Seen, c)
		if !both || max(u.Z[i], v.Z[j]) < CallZ {
			continue
		}
		low, high := min(u.Z[i], v.Z[j]), max(u.Z[i], v.Z[j])
		if high > strong && low < nothing {
			return false
		}
		common, ahead, behind = common || low > tunedZ, max(ahead, u.Z[i]-v.Z[j]), max(behind, v.Z[j]-u.Z[i])
	}
	return common && (min(ahead, behind) < reversed || ahead+behind < 3*reversed)
}

// proportion is one value of the proportions of units that repeat another, and that are an alike neighbour.
type proportion struct{ repeats, neighbours, posterior float64 }

func (p proportion) likelihood(same, neighbour float64) float64 {
	return 1 - p.repeats - p.neighbours + p.repeats*same + p.neighbours*neighbour
}

// proportions returns their posterior on a grid. The repeats are none or, with a prior
// probability, Beta(2, 3). Any proportion of the other units may be alike neighbours.
func proportions(units []likeness, prior float64) (grid []proportion) {
	const points, neighbourPoints = 10, 5
	var logs []float64
	for i := range points + 1 {
		repeats, weight := 0.0, 1-prior
		if i > 0 {
			repeats = (float64(i) - 0.5) / points
			weight = prior * 12 * repeats * (1 - repeats) * (1 - repeats) / points
		}
		for j := range neighbourPoints {
			p, sum := proportion{repeats: repeats, neighbours: (1 - repeats) * float64(j) / neighbourPoints}, math.Log(weight)
			for _, l := range units {
				sum += math.Log(p.likelihood(l.same, l.neighbour))
			}
			grid, logs = append(grid, p), append(logs, sum)
		}
	}
	total := floats.LogSumExp(logs)
	for i := range grid {
		grid[i].posterior = math.Exp(logs[i] - total)
	}
	return grid
}
