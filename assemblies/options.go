package assemblies

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"neurovenn/assemblies/internal/work"
	"neurovenn/internal/parallel"
)

// Method is a way to recover a diagram.
type Method string

// The methods. The zero value means Auto.
const (
	// Auto tries Spectral where it is cheap, and keeps its answer only if that is exact.
	Auto Method = "auto"
	// Spectral is the algorithm of Anari et al. (2018). It needs every intersection
	// up to order 3 or 5, and linearly independent regions.
	Spectral Method = "spectral"
	// Pursuit searches for regions one by one. It takes any table.
	Pursuit Method = "pursuit"
)

// Options says how to recover a diagram. The zero value is the default.
type Options struct {
	Method Method
	Seed   uint64 // for the random starts of the search
	Jobs   int    // cores to use; 0 means all. The result does not depend on it.
	// Effort scales the bound on the search, which counts steps and not time.
	// 0 means 1, about half a minute of one core; 0.05 suits quick proposals.
	Effort float64
}

// The bounds at Effort 1.
const (
	searchSteps  = 25e9
	proofSteps   = 2e9
	sampleEffort = 0.05    // of the search and the proof, for a sample: what comes later is noise
	sampleRows   = 100_000 // a sample with more has broadly tuned neurons, whose larger sets hold no regions
)

func (o Options) check() error {
	switch o.Method {
	case "", Auto, Spectral, Pursuit:
	default:
		return fmt.Errorf("unknown method %q: choose %s, %s or %s", o.Method, Auto, Spectral, Pursuit)
	}
	if o.Effort < 0 || math.IsNaN(o.Effort) {
		return fmt.Errorf("effort must be positive, not %g", o.Effort)
	}
	return nil
}

func (o Options) budget(ctx context.Context, steps float64) *work.Budget {
	return work.NewBudget(ctx, int64(min(cmp.Or(o.Effort, 1), 1e6)*steps), min(parallel.Workers(o.Jobs), 1024))
}
