package memory

import (
	"math/rand/v2"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// Each use of a seed has a random stream of its own.
const (
	wiringStream = iota + 1
	patternStream
	recodingStream
	layoutStream
	cueStreams   // and one more for each pattern
	familyStream = 0
)

// synapses are the weights Σ (post(i) − m)(pre(j) − m) over pairs of patterns.
type synapses interface {
	// drive adds gain times what a state gives each neuron to the input of a field.
	drive(f *field, state Pattern, gain float64)
}

// connect returns the neurons that each one reaches, or nil if each reaches all others.
func connect(opt Options) [][]int32 {
	if opt.whole() {
		return nil
	}
	targets := make([][]int32, opt.Neurons)
	random := rand.New(rand.NewPCG(opt.Seed, wiringStream))
	others := random.Perm(opt.Neurons - 1)
	for target := range opt.Neurons {
		for c := range opt.connections() {
			pick := c + random.IntN(len(others)-c)
			others[c], others[pick] = others[pick], others[c]
			if source := (target + 1 + others[c]) % opt.Neurons; random.Float64() >= opt.Damage {
				targets[source] = append(targets[source], int32(target))
			}
		}
	}
	return targets
}

// learn applies the covariance rule to pairs of patterns.
func (n *Network) learn(pre, post []Pattern) synapses {
	s := newFactored(n.opt.Neurons, pre, post)
	if n.targets == nil {
		return s
	}
	return s.list(n.targets)
}

// membership is a neuron's rate in one pattern.
type membership struct {
	pattern int
	rate    float64
}

// memberships returns those of each of n neurons.
func memberships(patterns []Pattern, n int) [][]membership {
	index := make([][]membership, n)
	for i, p := range patterns {
		for at, neuron := range p.Neurons {
			index[neuron] = append(index[neuron], membership{i, p.rate(at)})
		}
	}
	return index
}

// factored synapses connect all neurons, and keep the patterns in place of the
// weights, so that time and memory grow with the patterns and not with N².
type factored struct {
	post              []Pattern
	pre               [][]membership // by neuron
	pairs             float64        // in which any neuron fires
	mean              float64        // m
	preSums, postSums []float64      // Σ pre(i) and Σ post(i), by neuron
	self              []float64      // the weight that each neuron would have on itself
}

func newFactored(n int, pre, post []Pattern) *factored {
	s := &factored{post: post, pre: memberships(pre, n)}
	s.preSums, s.postSums, s.self = make([]float64, n), make([]float64, n), make([]float64, n)
	for i, p := range post {
		if pre[i].addTo(s.preSums, 1); pre[i].fires() || p.fires() {
			s.pairs++
		}
		for at, neuron := range p.Neurons {
			s.postSums[neuron] += p.rate(at)
			s.mean += p.rate(at)
			if source, both := slices.BinarySearch(pre[i].Neurons, neuron); both {
				s.self[neuron] += p.rate(at) * pre[i].rate(source)
			}
		}
	}
	s.mean /= float64(n) * s.pairs
	for i, product := range s.self {
		s.self[i] = s.weight(product, i, i)
	}
	return s
}

// weight returns Σ (post − m)(pre − m) from one neuron to another, given Σ post·pre.
func (s *factored) weight(product float64, source, target int) float64 {
	return product - s.mean*(s.preSums[source]+s.postSums[target]) + s.pairs*s.mean*s.mean
}

// drive computes Σ (post − m)·(pre·r − m·Σr) over the pairs, less what each neuron would give itself.
func (s *factored) drive(f *field, state Pattern, gain float64) {
	for _, i := range f.patterns {
		f.overlaps[i] = 0
	}
	for at, neuron := range state.Neurons {
		r := gain * state.rate(at)
		f.input[neuron] -= s.self[neuron] * r
		for _, m := range s.pre[neuron] {
			f.overlaps[m.pattern] += m.rate * r
		}
	}
	for _, i := range f.patterns {
		if f.overlaps[i] != 0 {
			s.post[i].addTo(f.input, f.overlaps[i])
		}
	}
	perPattern, common := s.inhibition(state, gain)
	for _, i := range f.neurons {
		f.input[i] -= perPattern*s.postSums[i] + common
	}
}

// inhibition returns the terms in m that a state takes from a neuron:
// for each pattern that the neuron is in, and in any case.
func (s *factored) inhibition(state Pattern, gain float64) (perPattern, common float64) {
	var activity, overlap float64 // Σr, and the sum of pre·r over the pairs
	for at, neuron := range state.Neurons {
		r := gain * state.rate(at)
		activity, overlap = activity+r, overlap+s.preSums[neuron]*r
	}
	return s.mean * activity, s.mean * (overlap - s.pairs*(s.mean*activity))
}

func (p Pattern) addTo(h []float64, gain float64) {
	if p.Rates == nil {
		for _, neuron := range p.Neurons {
			h[neuron] += gain
		}
	}
	for at, rate := range p.Rates {
		h[p.Neurons[at]] += gain * rate
	}
}

// listed synapses exist only on some connections.
type listed struct {
	targets [][]int32 // by source
	weights [][]float64
}

// list works out the weights on the given connections.
func (s *factored) list(targets [][]int32) *listed {
	l := &listed{targets, make([][]float64, len(targets))}
	products := make([]float64, len(targets))
	for source := range targets {
		for _, m := range s.pre[source] {
			s.post[m.pattern].addTo(products, m.rate)
		}
		l.weights[source] = seq.Map(targets[source], func(to int32) float64 { return s.weight(products[to], source, int(to)) })
		for _, m := range s.pre[source] {
			for _, neuron := range s.post[m.pattern].Neurons {
				products[neuron] = 0
			}
		}
	}
	return l
}

func (l *listed) drive(f *field, state Pattern, gain float64) {
	h := f.input
	for at, source := range state.Neurons {
		targets := l.targets[source]
		r, weights := gain*state.rate(at), l.weights[source][:len(targets)]
		for c, target := range targets {
			h[target] += r * weights[c]
		}
	}
}

// mostGroups bounds the weights between groups at 128 MiB.
const mostGroups = 4096

// grouped synapses join groups: the neurons of a whole, binary network that are in the same patterns, as those
// of a region are. Where each is in many, it is quicker to keep Σ post·pre between groups than to go through the
// patterns, and to follow only the neurons that change. All that is summed are whole numbers, so nothing drifts.
type grouped struct {
	*factored
	of                 []int       // by neuron
	products           [][]float64 // by two groups: the patterns that they are both in
	firing, next, sums []float64   // by group, in one field's last state; sums is products·firing
}

// grouped returns the synapses between groups, or nil if they would not help.
func (s *factored) grouped() *grouped {
	g, index := &grouped{factored: s}, map[string]int{}
	var groups []*bitset.BitSet
	for _, in := range s.pre {
		patterns := assemblies.Set(seq.Map(in, func(m membership) int { return m.pattern }))
		group := seq.Number(index, patterns.Key())
		if group == len(groups) {
			groups = append(groups, patterns.Bits())
		}
		if g.of = append(g.of, group); len(groups) > mostGroups {
			return nil
		}
	}
	if float64(len(groups)*len(groups)) > 32*floats.Sum(s.preSums) {
		return nil
	}
	for _, p := range groups {
		row := seq.Map(groups, func(q *bitset.BitSet) float64 { return float64(p.IntersectionCardinality(q)) })
		g.products = append(g.products, row)
	}
	return g
}

// atRest returns a copy for one field, in which nothing fires yet.
func (g grouped) atRest() *grouped {
	n := len(g.products)
	g.firing, g.next, g.sums = make([]float64, n), make([]float64, n), make([]float64, n)
	return &g
}

func (g *grouped) drive(f *field, state Pattern, gain float64) {
	clear(g.next)
	for _, neuron := range state.Neurons {
		g.next[g.of[neuron]]++
		f.input[neuron] -= g.self[neuron] * gain
	}
	for group, firing := range g.next {
		if change := firing - g.firing[group]; change != 0 {
			simd.Axpy(g.sums, change, g.products[group])
		}
	}
	g.firing, g.next = g.next, g.firing
	perPattern, common := g.inhibition(state, gain)
	for _, i := range f.neurons {
		f.input[i] = f.input[i] + gain*g.sums[g.of[i]] - (perPattern*g.postSums[i] + common)
	}
}
