package pool

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A neuron that is cut into several units, or met again the next day, shows as
// units of one site with the same tuning. For a unit v and another u,
//
//	K(u, v) = Π_c (1 − q(u, c) + q(u, c)·ratio(v, c))
//
// is the likelihood of v's tests if it answers what u does, q being u's posterior.
// Over the mean K(·, v) of the whole pool, that is a Bayes factor which allows for
// how common the tuning is. The share of units that repeat another is learnt from the pool.

// site is where units may be one neuron: a subject's wire, or a recording that names none.
type site struct {
	person, recording int
	wire              string
}

// The ways in which two units of a site may be one neuron.
const (
	split = iota
	revisited
	splitWithoutWires
	ways
)

func (p *Pool) siteOf(unit *Unit) site {
	if unit.Electrode == "" {
		return site{recording: unit.Recording}
	}
	return site{person: p.person(unit), wire: unit.Electrode}
}

func wayOf(u, v *Unit) int {
	switch {
	case v.Electrode == "":
		return splitWithoutWires
	case u.Recording == v.Recording:
		return split
	}
	return revisited
}

// link is the Bayes factor for two units being one neuron, over the number of v's candidates.
type link struct {
	u, v   int
	factor float64
}

// joinAlike joins those of the distinct units that are probably one neuron.
func (p *Pool) joinAlike(same partition, units []Unit, distinct []int, t Thresholds, jobs int) {
	c, tuned := p.newComparer(units, distinct)
	sites := map[site][]*tuning{}
	for _, v := range tuned {
		sites[v.site] = append(sites[v.site], v)
	}
	found := make([][ways]likeness, len(tuned))
	each(len(tuned), jobs, func(i int) { found[i] = c.likeness(tuned[i], sites[tuned[i].site], t.Pieces) })
	for w := range ways {
		var links []link
		var factors []float64
		for i := range found {
			if l := &found[i][w]; l.candidates > 0 {
				links, factors = append(links, l.links...), append(factors, l.factor)
			}
		}
		shares := repeatedShares(factors, t.Repeats[w])
		for _, l := range links {
			probability := 0.0
			for _, s := range shares {
				probability += s.posterior * s.share * l.factor / (1 - s.share + s.share*l.factor)
			}
			if probability > t.Same {
				same.join(l.u, l.v)
			}
		}
	}
}

// likeness is how a unit compares with those that it may repeat in one way.
type likeness struct {
	candidates float64
	factor     float64 // the sum of all their links'
	links      []link  // those that could matter
}

// likeness compares v with the others of its site.
func (c *comparer) likeness(v *tuning, site []*tuning, pieces int) (found [ways]likeness) {
	const maxCandidates = 500 // among more, no likeness could be told from a class
	if len(site) > maxCandidates {
		return found
	}
	own, total := make([]link, 0, maxCandidates), 0.0
	for _, u := range site {
		if u != v && c.comparable(u, v) {
			k := c.likelihood(u, v)
			own, total = append(own, link{u.unit, v.unit, k}), total+k
			found[wayOf(&c.units[u.unit], &c.units[v.unit])].candidates++
		}
	}
	if len(own) == 0 {
		return found
	}
	usual, alike := c.usual(v, total, len(own)), 0
	for _, l := range own {
		if l.factor > usual {
			alike++
		}
		way := &found[wayOf(&c.units[l.u], &c.units[l.v])]
		l.factor /= usual * way.candidates
		if way.factor += l.factor; l.factor > 0.1 {
			way.links = append(way.links, l)
		}
	}
	// Without wires, far more alike units than a neuron has pieces are a class of neurons.
	if v.site.wire == "" && alike > 2*pieces {
		return [ways]likeness{}
	}
	return found
}

type repeated struct{ share, posterior float64 }

// repeatedShares is the posterior of the share of units that repeat another, whose likelihood is
// Π (1 − share + share·factor). It is 0 or, with a prior probability, Beta(2, 3).
func repeatedShares(factors []float64, prior float64) []repeated {
	const points = 20
	shares, logs := make([]repeated, points+1), make([]float64, points+1)
	logs[points] = math.Log1p(-prior)
	for i := range points {
		share := (float64(i) + 0.5) / points
		shares[i].share, logs[i] = share, math.Log(prior*12*share*(1-share)*(1-share)/points)
		for _, factor := range factors {
			logs[i] += math.Log(1 - share + share*factor)
		}
	}
	total := floats.LogSumExp(logs)
	for i := range shares {
		shares[i].posterior = math.Exp(logs[i] - total)
	}
	return shares
}
