package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// Probe refuses a diagram past these limits.
const (
	MaxConcepts    = 10_000
	MaxMemberships = 20_000_000 // the sizes of all assemblies in the network, summed
	MaxWork        = 5e10       // concepts × cues × (neurons + memberships)
	MaxLinks       = 5_000_000
	MaxCues        = 1000
)

// ErrNoAssembly reports a diagram in which no unit responds to any concept.
var ErrNoAssembly = errors.New("no region has a concept, so there is no assembly to store")

// ProbeOptions says how a diagram is stored and tested.
type ProbeOptions struct {
	// Neurons is the size of the network. 0 gives the median assembly 100, in a network of 2,000 to 200,000.
	Neurons     int     `json:"neurons"`
	Connections int     `json:"connections"` // as in Options
	Cue         float64 `json:"cue"`         // proportion of an assembly in a cue
	Cues        int     `json:"cues"`        // for each concept
	Seed        uint64  `json:"seed"`
	Jobs        int     `json:"-"` // cores to use; 0 means all. The result does not depend on it.
}

// DefaultProbeOptions returns ten half cues for each concept, in a fully connected network.
func DefaultProbeOptions() ProbeOptions { return ProbeOptions{Cue: 0.5, Cues: 10} }

// Validate returns an error that names the first unusable option.
func (o ProbeOptions) Validate() error {
	switch {
	case o.Connections < 0:
		return option.Errorf("%s is %d, but must be positive, or 0 for all", option.Name("Connections"), o.Connections)
	case !(o.Cue > 0 && o.Cue <= 1):
		return option.Errorf("%s is %g, but must be a proportion above 0 and at most 1", option.Name("Cue"), o.Cue)
	}
	return cmp.Or(option.Within("Neurons", cmp.Or(o.Neurons, MaxNeurons), 100, MaxNeurons), option.Within("Cues", o.Cues, 1, MaxCues))
}

// Report is what a network makes of a diagram.
type Report struct {
	Neurons  int
	Padded   bool      // silent neurons were added, down to PaddedSparseness
	Concepts []Outcome // by concept
}

// Outcome is what the cues of one concept lead to.
type Outcome struct {
	Units   float64 // in its assembly, in the diagram
	Neurons int     // in its assembly, in the network

	// The rest is NaN, false, -1 or nil for an assembly below MinAssembly.
	Success     float64 // proportion of the cues that reach a correlation of Success with the assembly
	Correlation float64 // mean over the cues
	Recalled    bool    // at least 90% of the cues succeed
	Nearest     int     // the concept whose assembly is most like the settled state
	Links       []Link  // by concept
}

// Tested reports whether the assembly was large enough to be cued.
func (o *Outcome) Tested() bool { return o.Neurons >= MinAssembly }

// Probe scales a diagram up to a binary network, stores each concept's assembly,
// and cues each with random parts of itself. Inhibition holds the number of
// firing neurons at the size of the cued assembly.
func Probe(ctx context.Context, d assemblies.Diagram, concepts int, opt ProbeOptions) (Report, error) {
	if err := opt.Validate(); err != nil {
		return Report{}, err
	}
	if concepts > MaxConcepts {
		return Report{}, fmt.Errorf("%d concepts pass the limit of %d", concepts, MaxConcepts)
	}
	l, err := scale(d, concepts, opt)
	if err != nil {
		return Report{}, err
	}
	p := &prober{layout: l, opt: opt, outcomes: make([]Outcome, concepts), settled: make([]Pattern, concepts)}
	sizes := seq.Map(l.assemblies, func(a Pattern) float64 { return float64(len(a.Neurons)) })
	p.smallest = floats.MinIdx(sizes)
	if float64(concepts)*float64(opt.Cues)*(float64(l.neurons)+floats.Sum(sizes)) > MaxWork {
		return Report{}, option.Errorf("%d cues for each of %d concepts in %d neurons pass the limit on work: lower %s or %s",
			opt.Cues, concepts, l.neurons, option.Name("Cues"), option.Name("Neurons"))
	}
	largest := int(floats.Max(sizes))
	if largest == 0 {
		return Report{}, option.Errorf("no assembly gets one of the %d neurons: raise %s", l.neurons, option.Name("Neurons"))
	}
	network, err := Store(l.assemblies, Options{Neurons: l.neurons, Connections: opt.Connections, Seed: opt.Seed})
	if err != nil {
		return Report{}, err
	}
	workers := p.workers(network, largest)
	if err := parallel.Each(ctx, concepts, opt.Jobs, func(w, c int) { workers[w].cue(c) }); err != nil {
		return Report{}, err
	}
	p.settledIn = sync.OnceValue(func() [][]membership { return memberships(p.settled, l.neurons) })
	if err := parallel.For(ctx, concepts, opt.Jobs, func(w, c int) error { return workers[w].link(c) }); err != nil {
		return Report{}, err
	}
	return Report{Neurons: l.neurons, Padded: l.padded, Concepts: p.outcomes}, nil
}

type prober struct {
	*layout
	opt       ProbeOptions
	smallest  int // the first concept with the smallest assembly
	outcomes  []Outcome
	settled   []Pattern             // by concept: the neurons that most often fire at the end of its cues
	settledIn func() [][]membership // the same by neuron
	links     atomic.Int64
}

// worker is one goroutine's view of the network.
type worker struct {
	*prober
	field *field
	marks []uint8 // by neuron; zero between uses
}

// workers returns one for each job, in a network of which up to k neurons fire.
func (p *prober) workers(n *Network, k int) (workers []worker) {
	var groups *grouped
	var shared *reach
	if s, whole := n.recurrent.(*factored); whole {
		groups = s.grouped()
		shared = newReach(s, n.field(k), k, groups == nil) // groups count the core themselves
	}
	for range min(parallel.Workers(p.opt.Jobs), len(p.outcomes)) {
		f := n.field(k)
		if shared != nil {
			f.reach = new(*shared)
			f.reach.beyond = make([]float64, p.neurons)
		}
		if groups != nil {
			f.synapses = groups.atRest()
		}
		workers = append(workers, worker{p, f, make([]uint8, p.neurons)})
	}
	return workers
}

func (w *worker) cue(concept int) {
	assembly, o := w.assemblies[concept], &w.outcomes[concept]
	*o = Outcome{Units: w.units[concept], Neurons: len(assembly.Neurons), Success: math.NaN(), Correlation: math.NaN(), Nearest: -1}
	if !o.Tested() {
		return
	}
	w.field.restart(assembly)
	random := rand.New(rand.NewPCG(w.opt.Seed, cueStreams+uint64(concept)))
	states := seq.Make(w.opt.Cues, func(int) Pattern { return w.field.recall(assembly.Part(random, w.opt.Cue)) })
	correlations := seq.Map(states, func(s Pattern) float64 { return Correlation(s, assembly, w.neurons) })
	o.Success = float64(floats.Count(func(r float64) bool { return r >= Success }, correlations)) / float64(len(states))
	o.Correlation = seq.Sum(correlations, func(r float64) float64 { return r }) / float64(len(states))
	w.field.clear()
	for _, s := range states {
		s.addTo(w.field.input, 1)
	}
	o.Recalled, w.settled[concept] = o.Success >= reliable, w.field.compete()
}
