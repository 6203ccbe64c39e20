package memory

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"neurovenn/internal/parallel"
)

// Capacity returns the most random patterns of k firing neurons that the
// network can store, and still recall from 90% of up to 100 half cues.
// The load is found by bisection, to within 1%.
func Capacity(ctx context.Context, k int, opt Options) (int, error) {
	if err := opt.check(); err != nil {
		return 0, err
	}
	if k < 1 || k >= opt.Neurons {
		return 0, fmt.Errorf("a pattern has 1 to %d firing neurons, not %d", opt.Neurons-1, k)
	}
	draw := Binary
	if opt.Graded {
		draw = Graded
	}
	random := rand.New(rand.NewPCG(opt.Seed, patternStream))
	n := &Network{opt: opt, targets: connect(opt)}
	var patterns, cues []Pattern
	held, failed := 0, math.MaxInt
	for failed-held > max(1, held/100) {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		load := min(max(2*held, 16), held+(failed-held)/2)
		for len(patterns) < load {
			p := draw(random, opt.Neurons, k)
			if patterns = append(patterns, p); len(cues) < capacityCues {
				cues = append(cues, p.Part(random, 0.5))
			}
		}
		n.patterns, n.recurrent = load, n.learn(patterns[:load], patterns[:load])
		if n.field(k).holds(patterns, cues[:min(load, capacityCues)]) {
			held = load
		} else {
			failed = load
		}
	}
	return held, nil
}

func (f *field) holds(patterns, cues []Pattern) bool {
	allowed := len(cues) - int(math.Ceil(reliable*float64(len(cues))-1e-9))
	for i, cue := range cues {
		if Correlation(f.recall(cue), patterns[i], len(f.input)) < Success {
			if allowed--; allowed < 0 {
				return false
			}
		}
	}
	return true
}

// The reference networks, and the constant with which the Treves-Rolls formula is shown.
const (
	ReferenceNeurons = 2000
	ReferenceKappa   = 0.2
)

// Load is the capacity of one network, beside the Treves-Rolls formula κ·C/(a·ln(1/a)).
type Load struct {
	Neurons, Connections int     // the latter is C, on each neuron
	Sparseness           float64 // a
	Capacity             int
	Kappa                float64 // with which the formula gives Capacity
	Formula              float64 // with ReferenceKappa
}

// ReferenceLoads measures capacity against sparseness, with full and with diluted connections.
func ReferenceLoads(ctx context.Context, seed uint64, jobs int) ([]Load, error) {
	var loads []Load
	for _, connections := range []int{ReferenceNeurons - 1, ReferenceNeurons / 5} {
		for _, sparseness := range []float64{0.2, 0.1, 0.05, 0.02} {
			loads = append(loads, Load{Neurons: ReferenceNeurons, Connections: connections, Sparseness: sparseness})
		}
	}
	return loads, parallel.For(ctx, len(loads), jobs, func(_, i int) (err error) {
		l := &loads[i]
		firing := int(math.Round(l.Sparseness * ReferenceNeurons))
		l.Capacity, err = Capacity(ctx, firing, Options{Neurons: l.Neurons, Connections: l.Connections, Seed: seed})
		l.Formula = ReferenceKappa * float64(l.Connections) / (l.Sparseness * math.Log(1/l.Sparseness))
		l.Kappa = ReferenceKappa * float64(l.Capacity) / l.Formula
		return err
	})
}
