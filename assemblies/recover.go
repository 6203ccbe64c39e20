package assemblies

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
)

// Method is a way to recover a diagram.
type Method string

// The methods. The zero value means Auto.
const (
	// Auto tries Spectral where it is cheap, and keeps its result only if that is exact.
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
	sampleRows   = 100_000 // a sample with more loses its highest orders: broadly tuned neurons fill them, not regions
)

// check reports what is wrong with the options, or else with the form of a table.
func (o Options) check(t Table) error {
	if !slices.Contains([]Method{"", Auto, Spectral, Pursuit}, o.Method) {
		return fmt.Errorf("unknown method %q: choose %s, %s or %s", o.Method, Auto, Spectral, Pursuit)
	}
	if !(o.Effort >= 0) {
		return fmt.Errorf("effort must be positive, not %g", o.Effort)
	}
	return t.check()
}

func (o Options) budget(ctx context.Context, steps float64) *budget {
	return &budget{ctx: ctx, jobs: o.Jobs, limit: int64(min(cmp.Or(o.Effort, 1), 1e6) * steps)}
}

// Verdict says how far to trust a recovered diagram.
type Verdict string

// The verdicts. Counts of regions include the one with no concepts.
const (
	Unique    Verdict = "unique"    // exact, and proved: no other diagram with no more regions fits
	Ambiguous Verdict = "ambiguous" // another diagram with no more regions fits as well
	Fits      Verdict = "fits"      // exact or within the noise, but not proved unique
	NoFit     Verdict = "no_fit"    // the diagram is only the best that was found
)

// Recovery is a diagram and how far to trust it.
type Recovery struct {
	// Diagram is sorted by falling size. It holds the region with no concepts if
	// the total is known and that region is not empty.
	Diagram Diagram
	// Shared says for each region whether it is a class of its own: no family
	// explains it and, if the table counts the neurons observed, enough were.
	Shared       []bool
	Families     []Family  // by falling size; they describe regions that are not shared
	Alternatives []Diagram // some of the others that fit, if the verdict is Ambiguous
	Method       Method    // the one that found Diagram: Spectral or Pursuit
	Verdict      Verdict
	// Residual is |table − diagram's table| / |table|, as Euclidean lengths over
	// the known rows. It is 0 for an exact fit.
	Residual float64
	Noise    float64 // the standard deviation of a row, estimated from the residual; 0 for NoFit
	Reason   string  // the grounds for the verdict, in one sentence
}

// Recover finds the diagram with the fewest regions that it can for a table, and its families.
// A table that no diagram fits is not an error: it gets the verdict NoFit.
func Recover(ctx context.Context, t Table, opt Options) (Recovery, error) {
	if err := opt.check(t); err != nil {
		return Recovery{}, err
	}
	recovery := t.recoverMeasured
	if t.sampled() {
		recovery = t.recoverSample
	}
	r, err := recovery(ctx, opt)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return Recovery{}, err
	}
	return r, nil
}

// ProposeRegions returns the concepts of the regions that the search finds, by falling
// size, without a verdict, and the method that found it.
func ProposeRegions(ctx context.Context, t Table, opt Options) ([]Set, Method, error) {
	if err := opt.check(t); err != nil {
		return nil, "", err
	}
	l, err := t.load(opt.Method)
	if err != nil {
		return nil, "", err
	}
	found, method := search{opt, opt.budget(ctx, searchSteps), true}.run(l)
	return l.inUnits(found.regions).patterns(), method, ctx.Err()
}

// ProposeFamilies returns the sets of concepts in a table that share more neurons than chance explains,
// largest first. It recovers no diagram, so a cluster of regions comes as one family.
func ProposeFamilies(ctx context.Context, t Table, opt Options) ([]Family, error) {
	if err := opt.check(t); err != nil {
		return nil, err
	}
	families := seq.Map(t.pairs().blocks(), func(b block) Family { return b.Family })
	sortFamilies(families)
	return families, ctx.Err()
}

// recoverMeasured finds the diagram first, and then the families among its regions.
// Only where the diagram is uncertain does it look for them in the table.
func (t Table) recoverMeasured(ctx context.Context, opt Options) (Recovery, error) {
	r, f, err := t.recoverDiagram(ctx, opt, 0)
	if err != nil {
		return r, err
	}
	if !f.table.stated {
		if rounded, ok := t.asRounded(ctx, r, opt); ok {
			return rounded.withItsFamilies(t.Concepts, true), nil
		}
		if r.Verdict != NoFit {
			return r.withItsFamilies(t.Concepts, r.Verdict == Unique || 2*len(r.Diagram) <= f.live), nil
		}
	}
	pairs := t.pairs()
	return pairs.explain(r, pairs.blocks()), nil
}

// recoverSample finds the families first. Their neurons pick patterns at random, so their rows
// scatter as Poisson counts do. The diagram is told so, or it would chase each neuron's pattern.
func (t Table) recoverSample(ctx context.Context, opt Options) (Recovery, error) {
	pairs := t.pairs()
	blocks := pairs.blocks()
	for t.Rows = slices.Clone(t.Rows); len(t.Rows) > sampleRows && t.Order > MinOrder; t.Order-- {
		t.Rows = slices.DeleteFunc(t.Rows, func(row Intersection) bool { return len(row.Concepts) == t.Order })
	}
	for i, row := range t.Rows {
		holds := func(b block) bool { return b.broad() && b.Concepts.Contains(row.Concepts) }
		if len(row.Concepts) > 0 && row.known() && slices.ContainsFunc(blocks, holds) {
			t.Rows[i].StdErr = math.Sqrt(row.StdErr*row.StdErr + max(row.Size, 1))
		}
	}
	opt.Effort = sampleEffort * cmp.Or(opt.Effort, 1)
	r, _, err := t.recoverDiagram(ctx, opt, 0)
	return pairs.explain(r, blocks), err
}

// recoverDiagram finds a diagram whose regions have at least some size,
// and gives its verdict and the fit that it rests on.
func (t Table) recoverDiagram(ctx context.Context, opt Options, least float64) (Recovery, *fit, error) {
	l, err := t.load(opt.Method)
	if err != nil {
		return Recovery{}, nil, err
	}
	violation := worstViolation(l)
	s := search{opt, opt.budget(ctx, searchSteps), violation.z > 0}
	f, method := s.run(l)
	small := func(r Region) bool { return r.Size*l.unit < least }
	for slices.ContainsFunc(f.regions, small) && ctx.Err() == nil {
		f = s.refit(l, slices.DeleteFunc(f.regions, small))
	}
	r := Recovery{Method: method}
	if f.outcome != exactFit {
		r.Residual = math.Sqrt(f.plain / l.compare(nil).plain)
	}
	if f.outcome > noisyFit {
		r.Diagram, r.Verdict, r.Reason = l.inUnits(f.regions), NoFit, f.whyNot(method, violation)
		return r, f, nil
	}
	r.Noise = f.noise() * l.unit
	standing, diagrams := examine(l, f.regions, opt.budget(ctx, proofSteps))
	r.Diagram, r.Alternatives = l.inUnits(diagrams[0]), seq.Map(diagrams[1:], l.inUnits)
	r.Verdict, r.Reason = f.verdict(r, standing)
	return r, f, nil
}

// budget bounds a search by counting its steps, so that where it stops depends on
// neither the clock nor the number of cores. A step is meant to take about a nanosecond.
type budget struct {
	ctx    context.Context
	jobs   int
	limit  int64
	used   atomic.Int64
	parent *budget
}

// part returns a budget for a fraction of what is left, whose steps count against b too.
func (b *budget) part(fraction float64) *budget {
	return &budget{ctx: b.ctx, jobs: b.jobs, limit: int64(fraction * float64(b.limit-b.used.Load())), parent: b}
}

// spend counts steps, unless b is nil. It is safe for concurrent use.
func (b *budget) spend(steps int) {
	for ; b != nil; b = b.parent {
		b.used.Add(int64(steps))
	}
}

// spent reports whether the search must stop. Parallel tasks must not ask: the result would depend on their timing.
func (b *budget) spent() bool { return b.used.Load() >= b.limit || b.cancelled() }

func (b *budget) cancelled() bool { return b.ctx.Err() != nil }

// inParallel returns the results of tasks 0..n-1, of which a worker
// takes a batch at a time. Once b is cancelled, they are zero.
func inParallel[T any](b *budget, n, batch int, task func(i int) T) []T {
	results := make([]T, n)
	_ = parallel.Each(b.ctx, (n+batch-1)/batch, b.jobs, func(_, k int) {
		for i := k * batch; i < min((k+1)*batch, n); i++ {
			results[i] = task(i)
		}
	})
	return results
}
