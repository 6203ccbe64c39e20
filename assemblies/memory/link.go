package memory

import (
	"fmt"
	"math"
	"sync/atomic"
)

// Link is how the state in which one concept's cues settle bears on another
// concept. Only links that call up or merge are kept.
type Link struct {
	Concept int
	Overlap float64 // share of the cued assembly that is also in Concept's

	// Drive is the mean input to Concept's neurons outside the cued assembly, over
	// the mean input to those that fire. If none is outside, all of its neurons count.
	Drive float64
	// CallsUp says that most of those neurons get net excitation, so that only
	// the competition keeps them silent.
	CallsUp bool
	// Merged says that both concepts' cues settle in one state: the two correlate by Success or more.
	Merged bool
}

// linker compares each settled state with every assembly and every other settled state.
type linker struct {
	*prober
	inAssembly, inSettled [][]membership // by neuron
	links                 atomic.Int64
}

func (p *prober) newLinker() *linker {
	settled := make([]Pattern, len(p.outcomes))
	for c, o := range p.outcomes {
		settled[c] = o.settled
	}
	return &linker{prober: p, inAssembly: memberships(p.neurons, p.assemblies), inSettled: memberships(p.neurons, settled)}
}

// tally sums the input to some neurons.
type tally struct{ neurons, excited, input float64 }

func (t *tally) add(input float64) {
	const rounding = 1e-6 // an input that cancels exactly is no excitation
	if t.neurons, t.input = t.neurons+1, t.input+input; input > rounding {
		t.excited++
	}
}

func tallyOf(p Pattern, h []float64) (t tally) {
	for _, neuron := range p.Neurons {
		t.add(h[neuron])
	}
	return t
}

// within tallies the neurons that p shares with each of the patterns that in indexes.
func (l *linker) within(p Pattern, in [][]membership, h []float64) []tally {
	tallies := make([]tally, len(l.outcomes))
	for _, neuron := range p.Neurons {
		for _, m := range in[neuron] {
			tallies[m.pattern].add(h[neuron])
		}
	}
	return tallies
}

func (l *linker) link(cued int, h []float64) error {
	o := &l.outcomes[cued]
	if !o.Tested() {
		return nil
	}
	clear(h)
	l.network.recurrent.drive(h, o.settled, 1)
	own := tallyOf(o.settled, h)
	shared := l.within(l.assemblies[cued], l.inAssembly, h)
	firing, alike := l.within(o.settled, l.inAssembly, h), l.within(o.settled, l.inSettled, h)
	nearest := math.Inf(-1)
	for c, assembly := range l.assemblies {
		size := float64(len(assembly.Neurons))
		correlation := func(both tally) float64 {
			return pearson(float64(l.neurons), both.neurons, own.neurons, own.neurons, size, size)
		}
		if r := correlation(firing[c]); r > nearest || r == nearest && c == cued {
			nearest, o.Nearest = r, c
		}
		if c == cued || size < MinAssembly {
			continue
		}
		rest := tallyOf(assembly, h)
		if in := shared[c]; in.neurons < size {
			rest = tally{rest.neurons - in.neurons, rest.excited - in.excited, rest.input - in.input}
		}
		link := Link{
			Concept: c, Overlap: shared[c].neurons / own.neurons, Drive: rest.input / rest.neurons / (own.input / own.neurons),
			CallsUp: 2*rest.excited > rest.neurons, Merged: correlation(alike[c]) >= Success,
		}
		if link.CallsUp || link.Merged {
			o.Links = append(o.Links, link)
		}
	}
	if l.links.Add(int64(len(o.Links))) > MaxLinks {
		return fmt.Errorf("more than %d pairs of concepts call up each other or merge, which is the limit", MaxLinks)
	}
	return nil
}
