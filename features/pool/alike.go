package pool

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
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

func (p *Pool) relationOf(u, v *tuning) relation {
	switch {
	case u.Recording != v.Recording && p.person(v.Unit) < 0:
		return relation{revisited, min(u.Recording, v.Recording), max(u.Recording, v.Recording)}
	case u.Recording != v.Recording:
		return relation{way: revisited}
	case v.Electrode == "":
		return relation{way: splitWithoutElectrodes}
	}
	return relation{way: split}
}

// maxCandidates is the most units of a site that are compared. Among more, no likeness could be told from a class.
const maxCandidates = 500

// tunedZ is the z-score from which a unit may respond to a concept.
const tunedZ = 2.5

// tuning is a unit's hits.
type tuning struct {
	*Unit
	number     int
	site       int
	hits       []tunedHit
	best       int     // the concept of its highest z-score
	responses  float64 // the sum of its hits' q
	background float64 // q for the concepts without a hit
}

type tunedHit struct {
	concept          int
	ratio, posterior float64
}

// comparer compares the tuned units of a pool.
type comparer struct {
	*Pool
	miss       float64     // the likelihood ratio of a miss
	sites      [][]*tuning // in an order that their tests decide
	responders [][]*tuning // by concept, the units with a hit on it
	others     [][]*tuning // and the others that saw it
}

// newComparer takes the tuned units that are no copy of an earlier one.
func (p *Pool) newComparer(same assemblies.Partition) *comparer {
	mostSeen := 1
	for _, unit := range p.Units {
		mostSeen = max(mostSeen, len(unit.Seen))
	}
	// Among more concepts, chance gives higher z-scores. This much is reached by a fifth of silent units.
	least := max(tunedZ, distuv.UnitNormal.Quantile(1-0.25/float64(mostSeen)))
	ratios, mix := NewLikelihood(least-1, 1), UsualStrengths()
	c := &comparer{Pool: p, miss: ratios.Miss.Dot(&mix)}
	c.responders, c.others = make([][]*tuning, len(p.Concepts)), make([][]*tuning, len(p.Concepts))
	var tuned []*tuning
	for u := range p.Units {
		unit := &p.Units[u]
		if same[u] == u && len(unit.Z) > 0 && slices.Max(unit.Z) >= least && (unit.Listed == "" || p.person(unit) < 0) {
			tuned = append(tuned, &tuning{Unit: unit, number: u, best: unit.Seen[floats.MaxIdx(unit.Z)]})
		}
	}
	slices.SortStableFunc(tuned, func(a, b *tuning) int { return slices.Compare(a.Z, b.Z) })
	whole, numbers := seq.Group(tuned, func(t *tuning) site { return p.siteOf(t.Unit) }), map[site]int{}
	for _, t := range tuned {
		at := p.siteOf(t.Unit)
		if len(whole[at]) > maxCandidates { // the pieces within each recording can still be found
			at.recording = t.Recording
		}
		if t.site = seq.Number(numbers, at); t.site == len(c.sites) {
			c.sites = append(c.sites, nil)
		}
		prior := (float64(len(t.Called)) + 0.5) / float64(len(t.Z)+2)
		t.background, c.sites[t.site] = prior*c.miss, append(c.sites[t.site], t)
		for i, concept := range t.Seen {
			if t.Z[i] < ratios.Threshold {
				c.others[concept] = append(c.others[concept], t)
				continue
			}
			ratio := ratios.Ratio(t.Z[i]).Dot(&mix)
			posterior := min(0.99, prior*ratio/(1-prior+prior*ratio))
			t.hits, t.responses = append(t.hits, tunedHit{concept, ratio, posterior}), t.responses+posterior
			c.responders[concept] = append(c.responders[concept], t)
		}
	}
	return c
}

// link has the Bayes factors for v's being one neuron with u, and its alike neighbour, over the number of v's candidates.
type link struct {
	u, v            *tuning
	same, neighbour float64
}

// likeness is how a unit compares with those that it may repeat in one relation.
type likeness struct {
	relation
	same, neighbour float64 // the mean Bayes factors of its candidates
	candidates      float64
}

// joinAlike joins the units that are probably one neuron.
func (p *Pool) joinAlike(same assemblies.Partition, t Thresholds, jobs int) {
	c := p.newComparer(same)
	related, linked := map[relation][][2]float64{}, map[relation][]link{}
	for batch := range slices.Chunk(slices.Concat(c.sites...), maxCandidates) {
		found, links := make([][]likeness, len(batch)), make([][]link, len(batch))
		each(len(batch), jobs, func(i int) { found[i], links[i] = c.compare(batch[i], t.Pieces) })
		for i := range batch {
			for _, l := range found[i] {
				related[l.relation] = append(related[l.relation], [2]float64{l.same, l.neighbour})
			}
			for _, k := range links[i] {
				r := c.relationOf(k.u, k.v)
				linked[r] = append(linked[r], k)
			}
		}
	}
	for r, links := range linked {
		prior := t.Repeats[r.way]
		if r.first != r.second { // a subject has a few of the recordings
			prior *= min(1, 3/float64(len(p.Recordings)))
		}
		if !slices.ContainsFunc(related[r], func(factors [2]float64) bool { return factors[0] > 1 }) {
			continue
		}
		posterior := proportions(related[r], prior)
		for _, k := range links {
			probability := seq.Sum(posterior, func(s proportion) float64 {
				return s.posterior * s.repeats * k.same / s.likelihood(k.same, k.neighbour)
			})
			if probability > t.Same && agree(k.u, k.v) {
				same.Join(k.u.number, k.v.number)
			}
		}
	}
}

// compare compares v with the others of its site. It returns only the links that could count.
func (c *comparer) compare(v *tuning, pieces int) (found []likeness, links []link) {
	site := c.sites[v.site]
	if len(site) > maxCandidates {
		return nil, nil
	}
	found, links = make([]likeness, len(site)), make([]link, 0, len(site))
	places, total := make(map[relation]int, len(site)), 0.0
	for _, u := range site {
		if u != v && u.sawResponsesOf(v) {
			r, k := c.relationOf(u, v), c.likelihood(u, v, 1)
			l := &found[seq.Number(places, r)]
			*l = likeness{r, l.same + k, l.neighbour + c.likelihood(u, v, 0.5), l.candidates + 1}
			links, total = append(links, link{u: u, v: v, same: k}), total+k
		}
	}
	if len(links) == 0 {
		return nil, nil
	}
	usual := c.usual(v, total, len(links))
	// Without electrodes, far more alike units than a neuron has pieces are a class of neurons.
	if v.Electrode+v.Listed == "" && seq.Count(links, func(k link) bool { return k.same > usual }) > 2*pieces {
		return nil, nil
	}
	found = found[:len(places)]
	for i, l := range found {
		found[i].same, found[i].neighbour = l.same/(usual*l.candidates), l.neighbour/(usual*l.candidates)
	}
	for i, k := range links {
		among := found[places[c.relationOf(k.u, v)]]
		links[i].same /= usual * among.candidates
		links[i].neighbour = among.neighbour * links[i].same / among.same
	}
	return found, seq.Filter(links, func(k link) bool { return k.same >= 0.1 })
}

// usual is the mean K(·, v) over the other tuned units that saw v's clear responses, given
// the sum over the n of them at v's site. Those elsewhere are sampled, by whether they share v's best.
func (c *comparer) usual(v *tuning, sum float64, n int) float64 {
	weight := float64(n)
	for _, stratum := range []struct {
		units   []*tuning
		samples int
	}{{c.responders[v.best], 100}, {c.others[v.best], 10}} {
		stride := 1 + len(stratum.units)/stratum.samples
		for i := 0; i < len(stratum.units); i += stride {
			if u := stratum.units[i]; u.site != v.site && u.sawResponsesOf(v) {
				sum, weight = sum+float64(stride)*c.likelihood(u, v, 1), weight+float64(stride)
			}
		}
	}
	return sum / weight
}

func (u *tuning) sawResponsesOf(v *tuning) bool {
	return u.Seen.Has(v.best) && !slices.ContainsFunc(v.hits, func(h tunedHit) bool { return h.posterior > 0.5 && !u.Seen.Has(h.concept) })
}

// likelihood is K(u, v), up to a factor that is the same for every u. It takes v to have
// each of u's responses with a probability, and as many others as that leaves out.
func (c *comparer) likelihood(u, v *tuning, copied float64) float64 {
	others := (1 - copied) * u.responses
	k, own, background := math.Exp(-others), u.hits, others/float64(len(v.Seen))
	missed := func(h tunedHit) {
		if v.Seen.Has(h.concept) {
			k *= 1 - copied*h.posterior*(1-c.miss)
		}
	}
	for _, h := range v.hits {
		for ; len(own) > 0 && own[0].concept < h.concept; own = own[1:] {
			missed(own[0])
		}
		q := u.background + background
		if len(own) > 0 && own[0].concept == h.concept {
			q, own = copied*own[0].posterior, own[1:]
		}
		// Dividing by the ratio keeps the product in range.
		k *= (1 - q + q*h.ratio) / max(h.ratio, 1)
	}
	for _, h := range own {
		missed(h)
	}
	return max(k, 1e-300)
}

// agree reports whether two units have a response in common, neither has a strong one of which the other shows nothing,
// and they do not clearly prefer different concepts. Among few concepts, weak likeness can pass for more.
func agree(u, v *tuning) (common bool) {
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
// probability, Beta(2, 3). Any proportion of the other units may be alike neighbours. Each unit has a Bayes factor for either.
func proportions(units [][2]float64, prior float64) (grid []proportion) {
	const points, neighbourPoints = 10, 5
	var logs []float64
	for i := range points + 1 {
		repeats, weight := 0.0, 1-prior
		if i > 0 {
			repeats = (float64(i) - 0.5) / points
			weight = prior * 12 * repeats * (1 - repeats) * (1 - repeats) / points
		}
		for j := range neighbourPoints {
			p, sum, product := proportion{repeats: repeats, neighbours: (1 - repeats) * float64(j) / neighbourPoints}, 0.0, weight
			for _, factors := range units {
				if product *= p.likelihood(factors[0], factors[1]); product > 1e100 || product < 1e-100 {
					sum, product = sum+math.Log(product), 1
				}
			}
			grid, logs = append(grid, p), append(logs, sum+math.Log(product))
		}
	}
	total := floats.LogSumExp(logs)
	for i := range grid {
		grid[i].posterior = math.Exp(logs[i] - total)
	}
	return grid
}
