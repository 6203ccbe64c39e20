// Package memory is Rolls's autoassociator: a recurrent network that stores
// sparse patterns in one shot, and completes any of them from a part.
//
// Store and Recall are the network, Capacity measures how much it holds, and
// Probe stores a Venn diagram's assemblies in one and tests each.
package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"neurovenn/assemblies"
)

// All the choices that the model makes.
const (
	// Success is the correlation with a pattern from which a state counts as that pattern.
	Success = 0.9
	// MinAssembly is the fewest neurons with which an assembly is tested. With fewer, one wrong neuron is a failure.
	MinAssembly = 10
	// PaddedSparseness is the proportion of the network in the mean assembly, at most,
	// if the diagram does not say how many units are in no assembly.
	PaddedSparseness = 0.02

	// Unless its size is given, a network gives the median assembly so many neurons, within bounds.
	medianAssembly = 100
	fewestNeurons  = 2000
	mostNeurons    = 200_000

	updates = 10 // of one recall

	// A concept is recalled if this proportion of its cues succeed, and a load is held
	// if this proportion of so many cues do, each half of another pattern.
	reliable     = 0.9
	capacityCues = 100

	// A sequence's synapses act this many steps late, and this much more strongly than the others.
	sequenceDelay = 3
	sequenceGain  = 2
)

// Limits on Options.
const (
	MaxNeurons  = 2_000_000
	MaxSynapses = 50_000_000 // of a diluted or damaged network; a whole one keeps no list of them
)

// Options describes a network. Only Neurons has no default.
type Options struct {
	Neurons     int
	Connections int     // that each neuron receives, from random others; 0 means from all
	Damage      float64 // proportion of the synapses that is deleted at random
	Graded      bool    // threshold-linear neurons, and not binary ones
	Seed        uint64  // of the wiring
}

func (o Options) connections() int { return cmp.Or(o.Connections, o.Neurons-1) }

func (o Options) whole() bool { return o.connections() == o.Neurons-1 && o.Damage == 0 }

func (o Options) check() error {
	switch {
	case o.Neurons < 2 || o.Neurons > MaxNeurons:
		return fmt.Errorf("a network has 2 to %d neurons, not %d", MaxNeurons, o.Neurons)
	case o.Connections < 0 || o.Connections >= o.Neurons:
		return fmt.Errorf("each of %d neurons can have 1 to %d connections, not %d", o.Neurons, o.Neurons-1, o.Connections)
	case !(o.Damage >= 0 && o.Damage <= 1):
		return fmt.Errorf("the damage must be a proportion from 0 to 1, not %g", o.Damage)
	case !o.whole() && o.Neurons*o.connections() > MaxSynapses:
		return fmt.Errorf("%d neurons with %d connections each pass the limit of %d synapses for a diluted or damaged network",
			o.Neurons, o.connections(), MaxSynapses)
	}
	return nil
}

// Network holds stored patterns. It is safe for concurrent use.
type Network struct {
	opt       Options
	patterns  int
	targets   [][]int32 // by source; nil if each reaches all others
	recurrent synapses  // W(i,j) = Σ (r(i) − m)(r(j) − m), where m is the mean rate
	forward   synapses  // V(i,j) = Σ (next(i) − m)(r(j) − m); nil unless a sequence is stored
}

// Store returns a network that has learnt the patterns, and keeps them. One in which no neuron fires is ignored.
func Store(patterns []Pattern, opt Options) (*Network, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(patterns, Pattern.fires) {
		return nil, errors.New("there is no pattern to store")
	}
	for i, p := range patterns {
		if !assemblies.Set(p.Neurons).Valid(opt.Neurons) || p.Rates != nil && len(p.Rates) != len(p.Neurons) {
			return nil, fmt.Errorf("pattern %d must list neurons below %d in ascending order, with a rate for each or for none",
				i, opt.Neurons)
		}
	}
	n := &Network{opt: opt, patterns: len(patterns), targets: connect(opt)}
	n.recurrent = n.learn(patterns, patterns)
	return n, nil
}

// StoreSequence is Store, and also links each pattern to the next by slow synapses.
func StoreSequence(patterns []Pattern, opt Options) (*Network, error) {
	n, err := Store(patterns, opt)
	if err == nil && len(patterns) > 1 {
		n.forward = n.learn(patterns[:len(patterns)-1], patterns[1:])
	}
	return n, err
}

// Recall starts from a cue, which is not held, and returns the state after ten
// synchronous updates. Inhibition lets only the k most excited neurons fire.
func (n *Network) Recall(cue Pattern, k int) Pattern { return n.field(k).recall(cue) }

// Replay returns the states that follow a cue, under h(t) = W·r(t) + 2·V·r(t−3).
// The network rests in each pattern of its sequence until the slow synapses move it on.
func (n *Network) Replay(cue Pattern, k, steps int) []Pattern {
	f, states := n.field(k), []Pattern{cue}
	for t := range steps {
		if f.excite(states[t]); t >= sequenceDelay && n.forward != nil {
			n.forward.drive(f, states[t-sequenceDelay], sequenceGain)
		}
		states = append(states, f.compete())
	}
	return states[1:]
}
