package assemblies

import (
	"cmp"
	"context"
	"math"
	"slices"

	"neurovenn/assemblies/internal/lattice"
	"neurovenn/assemblies/internal/proof"
	"neurovenn/assemblies/internal/pursuit"
	"neurovenn/assemblies/internal/spectral"
)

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
	if err := opt.check(); err != nil {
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

// ProposeRegions returns the diagram that the search finds, by falling size, without a verdict, and the method that found it.
func ProposeRegions(ctx context.Context, t Table, opt Options) (Diagram, Method, error) {
	l, unit, err := t.load()
	if err == nil && opt.Method == Spectral {
		_, err = spectral.Side(l)
	}
	if err := cmp.Or(opt.check(), err); err != nil {
		return nil, "", err
	}
	found, method := search{method: opt.Method, seed: opt.Seed, budget: opt.budget(ctx, searchSteps)}.run(l, true)
	return judge{lattice: l, unit: unit}.diagram(found.Regions), method, ctx.Err()
}

// recoverMeasured finds the diagram first, and then the families among its regions.
// Only where the diagram is in doubt does it look for them in the table.
func (t Table) recoverMeasured(ctx context.Context, opt Options) (Recovery, error) {
	f, err := t.fit(ctx, opt, 0)
	if err != nil {
		return Recovery{}, err
	}
	stated := f.lattice.Stated
	if !stated {
		if rounded, ok := t.asRounded(ctx, f.Recovery, opt); ok {
			f = rounded
		}
	}
	if stated || f.Verdict == NoFit {
		pairs := t.pairs()
		return pairs.explain(f.Recovery, pairs.blocks()), nil
	}
	return f.withItsFamilies(), nil
}

// recoverSample finds the families first. Their neurons pick patterns at random, so their rows
// scatter as Poisson counts do. The diagram is told so, or it would chase each neuron's pattern.
func (t Table) recoverSample(ctx context.Context, opt Options) (Recovery, error) {
	if err := t.check(); err != nil {
		return Recovery{}, err
	}
	pairs := t.pairs()
	blocks := pairs.blocks()
	t = t.Within(sampleRows)
	for i, row := range t.Rows {
		holds := func(b block) bool { return b.broad() && b.Concepts.Contains(row.Concepts) }
		if len(row.Concepts) > 0 && row.known() && slices.ContainsFunc(blocks, holds) {
			t.Rows[i].StdErr = math.Sqrt(row.StdErr*row.StdErr + max(row.Size, 1))
		}
	}
	opt.Effort = sampleEffort * cmp.Or(opt.Effort, 1)
	f, err := t.fit(ctx, opt, 0)
	if err != nil {
		return Recovery{}, err
	}
	return pairs.explain(f.Recovery, blocks), nil
}

// fitted is a diagram with its verdict, and what it was judged by.
type fitted struct {
	Recovery
	judge
	misfit lattice.Misfit
}

// fit recovers a diagram whose regions have at least some size.
func (t Table) fit(ctx context.Context, opt Options, least float64) (fitted, error) {
	l, unit, err := t.load()
	if err != nil {
		return fitted{}, err
	}
	if _, err := spectral.Side(l); err != nil && opt.Method == Spectral {
		return fitted{}, err
	}
	s := search{method: opt.Method, seed: opt.Seed, budget: opt.budget(ctx, searchSteps)}
	violation, inexact := proof.WorstViolation(l)
	found, method := s.run(l, inexact)
	for small := func(r lattice.Region) bool { return r.Size*unit < least }; slices.ContainsFunc(found.Regions, small) && ctx.Err() == nil; {
		found = pursuit.Refit(l, slices.DeleteFunc(found.Regions, small), s.budget)
	}

	j := judge{table: t, lattice: l, unit: unit, method: method}
	if found.Outcome > pursuit.WithinNoise {
		return fitted{j.noFit(found, violation), j, found.Misfit}, nil
	}
	return fitted{j.fit(found, proof.Examine(l, found.Regions, opt.budget(ctx, proofSteps))), j, found.Misfit}, nil
}
