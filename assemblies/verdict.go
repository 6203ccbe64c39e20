package assemblies

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"neurovenn/internal/seq"
)

// inUnits returns a sorted diagram in the user's units. A size that differs only by rounding from a whole
// number, or failing that from a short decimal, becomes that: 0.3 for 0.30000000000000004.
func (l *lattice) inUnits(regions Diagram) Diagram {
	d, tolerance := make(Diagram, len(regions)), l.tolerance*l.unit
	for i, r := range regions {
		size := r.Size * l.unit
		if whole := math.Round(size); whole > 0 && math.Abs(size-whole) <= tolerance {
			size = whole
		} else if short := math.Round(size*1e6) / 1e6; short > 0 && math.Abs(size-short) <= min(tolerance, 1e-9*size) {
			size = short
		}
		d[i] = Region{append(Set{}, r.Concepts...), size}
	}
	d.Sort()
	return d
}

// verdict returns that on a diagram that fits, and its reason.
func (f *fit) verdict(r Recovery, s standing) (Verdict, string) {
	switch {
	case s == tied && len(r.Alternatives[0]) > len(r.Diagram):
		return Ambiguous, "Another diagram fits as well, and has no more regions if some units are in no assembly, " +
			"which only the total could tell."
	case s == tied:
		return Ambiguous, "Another diagram with no more regions fits the table as well."
	case f.table.stated:
		return Fits, "The diagram fits within the stated errors, which may hide small regions."
	case f.outcome != exactFit:
		return Fits, fmt.Sprintf("The diagram fits within noise of about %.2g a row, which may hide small regions.", r.Noise)
	case s == sole:
		return Unique, "No other diagram has these intersections."
	case s == smallest:
		return Unique, "This is the one smallest diagram with these intersections, " +
			"but the table does not rule out diagrams with more regions."
	case !f.table.hasTotal() && !f.table.complete[1]:
		return Fits, "The diagram fits exactly, but with neither an assembly's size nor the total, its lone units cannot be counted."
	case 2*len(r.Diagram) > f.live:
		return Fits, fmt.Sprintf("The diagram fits exactly, but %d intersections are too few to pin down %d regions, "+
			"and others may fit too.", f.live, len(r.Diagram))
	}
	return Fits, "The diagram fits exactly, but there are too many possible regions to prove that no other does."
}

// whyNot says why the best diagram that was found is not good enough.
func (f *fit) whyNot(method Method, v violation) string {
	allowance := 1.5 + f.chanceZ() // the z of a violation that noise could cause
	advice := ""
	if !f.table.stated {
		advice = " (if the sizes are rounded or estimated, give their standard errors)"
		if allowance *= f.noise(); f.spare() < 100 {
			allowance = 0 // too few rows to show that the table is noisy
		}
	}
	closest := fmt.Sprintf("; the closest is furthest off at %s%s.", describe(f.worst.unpack(), f.table.names), advice)
	switch {
	case v.z > allowance:
		return "No diagram can produce this table: " + f.table.contradiction(v) + advice + "."
	case method == Spectral:
		return "The spectral method found no diagram that fits; it needs few, linearly independent regions, which pursuit does not."
	case f.outcome == gaveUp:
		return "The search gave up at its bound without a fit, so the diagram is only its best try, " +
			"and may be far from the truth. More effort may find one."
	case f.outcome == impossible:
		return "No diagram can produce this table exactly" + closest
	}
	return "No diagram was found that fits exactly or within noise" + closest
}

func (l *lattice) contradiction(v violation) string {
	name := func(set Set) string { return describe(set, l.names) }
	size := func(set Set) float64 { return l.size[l.find(set)] * l.unit }
	switch both := v.in.Union(v.out); {
	case len(v.out) == 0:
		return fmt.Sprintf("%s has the negative size %.10g", name(v.in), size(v.in))
	case len(v.out) == 1:
		return fmt.Sprintf("%s, of size %.10g, is larger than %s, of size %.10g", name(both), size(both), name(v.in), size(v.in))
	case len(v.in) == 0:
		return fmt.Sprintf("the assemblies %s together hold %.10g more units than the total", name(v.out), -v.count*l.unit)
	}
	return fmt.Sprintf("it leaves %.10g units that are in %s but in none of %s", v.count*l.unit, name(v.in), name(v.out))
}

// lastDigit returns the coarsest of 1, 0.1, 0.01 and 0.001 of which every size is a multiple, or 0.
func (t Table) lastDigit() float64 {
	for _, parts := range []float64{1, 10, 100, 1000} {
		finer := func(row Intersection) bool { return row.known() && math.Round(row.Size*parts)/parts != row.Size }
		if !slices.ContainsFunc(t.Rows, finer) {
			return 1 / parts
		}
	}
	return 0
}

// asRounded returns the recovery of a table whose sizes are taken as rounded, if r shows the
// signs of that and the fit is far simpler. Rounding gives no exact fit, or a dust of tiny regions.
func (t Table) asRounded(ctx context.Context, r Recovery, opt Options) (Recovery, bool) {
	const (
		dustSize = 3       // last digits: the size up to which a region could be made by rounding
		suspect  = 1.0 / 3 // the proportion of an exact fit's regions that must be dust, for rounding to be tried
		saving   = 1.0 / 3 // the proportion of them that it must then save
		noise    = 0.5     // last digits: the standard deviation of a row past which its noise is more than rounding
		spare    = 8       // the fewest rows beyond the number of regions
		effort   = 0.05    // the fraction of the effort that goes into the second fit
	)
	misfit := 0.9 // last digits: how far off a row may be; a lost region of one unit would leave about 1
	digit, exact := t.lastDigit(), r.Residual == 0
	dust := func(d Diagram) float64 {
		return float64(seq.Count(d, func(r Region) bool { return r.Size <= dustSize*digit })) / float64(max(len(d), 1))
	}
	if digit == 0 || exact && dust(r.Diagram) < suspect || r.Noise > noise*digit {
		return r, false
	}
	if !exact { // there is then no region of one unit to protect, and two rounded sizes can differ by 1 from their rounded sum
		misfit = 1.5
	}
	t.Rows = slices.Clone(t.Rows)
	for i := range t.Rows {
		t.Rows[i].StdErr = digit / math.Sqrt(12)
	}
	opt.Effort = effort * cmp.Or(opt.Effort, 1)
	// Many rows share one rounding error, which would pass for a small
	// region. So the fit is first tried without any dust.
	for _, least := range []float64{dustSize, 1} {
		simpler, f, err := t.recoverDiagram(ctx, opt, least*digit)
		regions := len(simpler.Diagram)
		if err != nil || simpler.Verdict == NoFit || f.largest*f.table.unit >= misfit*digit ||
			regions == 0 || dust(simpler.Diagram) >= 0.5 || f.live-regions < max(spare, regions) {
			continue
		}
		simpler.Reason = fmt.Sprintf("The diagram fits if the sizes were rounded to the nearest %g, which may hide small regions.", digit)
		if exact {
			simpler.Reason += fmt.Sprintf(" An exact fit takes %d regions.", len(r.Diagram))
		}
		return simpler, !exact || float64(regions) <= (1-float64(saving))*float64(len(r.Diagram))
	}
	return r, false
}
