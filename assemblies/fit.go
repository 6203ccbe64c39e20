package assemblies

import (
	"math"

	"neurovenn/internal/median"
	"neurovenn/internal/seq"
)

// outcome is how well a diagram accounts for a table.
type outcome int

// The outcomes, best first.
const (
	exactFit   outcome = iota
	noisyFit           // what is left looks like noise
	impossible         // more than noise is left, though every pattern was tried
	stuck              // more than noise is left, and no region that helps was found
	gaveUp             // the search reached its bound
)

// fit is a diagram, and how far its intersections lie from a table.
type fit struct {
	table   *lattice
	regions Diagram
	outcome outcome // once it is judged

	residual []float64             // by row: table less diagram; 0 where unknown
	weighted []float64             // the same times the weights
	unstored map[packedSet]float64 // the residual of the sets that are not stored
	squares  float64               // the weighted sum of squares
	plain    float64               // the same without weights
	largest  float64               // the largest difference
	worst    packedSet             // the set with the largest weighted difference
	worstZ   float64               // that difference, weighted
	live     int                   // the known sets on which table or diagram is not zero; the others say nothing about noise
}

// compare sets a diagram against the table, on every set of known size.
func (l *lattice) compare(d Diagram) *fit {
	f := &fit{table: l, regions: d, residual: l.model(d), weighted: make([]float64, len(l.sets)), unstored: map[packedSet]float64{}}
	for r, model := range f.residual {
		if model != 0 || l.size[r] != 0 {
			f.residual[r] = l.size[r] - model
			f.weighted[r] = l.weight[r] * f.residual[r]
			f.count(&l.sets[r], f.residual[r], l.weight[r])
		}
	}
	var outside []packedSet // in a fixed order, unlike the map's
	for _, region := range d {
		for set := range l.unstored(region.Concepts) {
			if _, seen := f.unstored[pack(set)]; !seen {
				outside = append(outside, pack(set))
			}
			f.unstored[pack(set)] -= region.Size
		}
	}
	for _, p := range outside {
		f.count(&p, f.unstored[p], l.usualWeight[len(p.unpack())])
	}
	return f
}

func (f *fit) count(set *packedSet, difference, weight float64) {
	f.live++
	f.plain += difference * difference
	f.squares += weight * difference * difference
	f.largest = max(f.largest, math.Abs(difference))
	if z := math.Abs(difference) * math.Sqrt(weight); z > f.worstZ {
		f.worst, f.worstZ = *set, z
	}
}

// slope returns the product of a pattern's column with the residual: how fast the
// sum of squares falls, by half, as a region of that pattern grows.
func (f *fit) slope(pattern Set) float64 {
	slope := f.table.sum(f.weighted, pattern)
	for set := range f.table.unstored(pattern) {
		slope += f.table.usualWeight[len(set)] * f.unstored[pack(set)]
	}
	return slope
}

// judged returns f with its outcome, after a search that finished or was cut short.
func (f fit) judged(finished bool) *fit {
	switch {
	case f.exact():
		f.outcome = exactFit
	case !finished:
		f.outcome = gaveUp
	case f.withinNoise():
		f.outcome = noisyFit
	default:
		f.outcome = stuck
	}
	return &f
}

// exact reports whether the residual is only rounding.
func (f *fit) exact() bool { return f.largest <= f.table.tolerance }

// writtenDigits bounds the error from writing sizes, of which the largest is about 1, as float32 or to seven digits.
const writtenDigits = 1e-6

// onlyDigits reports whether the residual could be that error alone.
func (f *fit) onlyDigits() bool { return !f.table.whole && f.largest <= writtenDigits }

// spare is the number of rows left over to measure the noise by.
func (f *fit) spare() int { return f.live - len(f.regions) }

func (f *fit) freedom() float64 { return float64(max(f.spare(), 1)) }

// variance estimates that of the weighted noise.
func (f *fit) variance() float64 { return f.squares / f.freedom() }

// noise is the standard deviation of a row, were the residual noise. That of an exact fit is only rounding.
func (f *fit) noise() float64 {
	if f.outcome == exactFit {
		return 0
	}
	return math.Sqrt(f.plain / f.freedom())
}

// chanceZ is about the largest weighted difference that noise gives any of the rows.
func (f *fit) chanceZ() float64 { return math.Sqrt(2 * math.Log(float64(f.live+1))) }

// measuresNoise reports whether enough rows are left over to estimate the noise.
// Whole numbers are most likely counts, and it takes more to show that they are not.
func (f *fit) measuresNoise() bool {
	return f.spare() >= max(8, len(f.regions)) && (!f.table.whole || f.spare() >= 100)
}

// withinNoise reports whether noise accounts for the residual: for its size, if
// errors are stated, and otherwise for its shape.
func (f *fit) withinNoise() bool {
	outlier := 2.5 + f.chanceZ()
	if f.table.stated {
		const margin = 1.25 // stated errors are estimates themselves
		return f.variance() <= margin*margin*(1+4*math.Sqrt(2/f.freedom())) && f.worstZ <= margin*outlier
	}
	return f.onlyDigits() || f.white() && f.worstZ <= outlier*f.spread()
}

// z is a row's residual over its standard error.
func (f *fit) z(r rowID) float64 { return f.residual[r] * math.Sqrt(f.table.weight[r]) }

// white reports whether the residual looks like independent noise. A missing
// region would raise a row together with those one concept above it, so their
// sum would vary more than its terms do.
func (f *fit) white() bool {
	var ofSums, ofTerms, groups float64
	for r := range f.table.level[f.table.order] {
		sum, squares := f.z(r), f.z(r)*f.z(r)
		above, _ := f.table.above(r)
		for _, a := range above {
			if a != noRow && f.residual[a] != 0 {
				sum, squares = sum+f.z(a), squares+f.z(a)*f.z(a)
			}
		}
		if squares > 0 {
			ofSums, ofTerms, groups = ofSums+sum*sum, ofTerms+squares, groups+1
		}
	}
	return f.measuresNoise() && ofSums <= ofTerms*(1.1+3*math.Sqrt(2/max(groups, 1)))
}

// spread estimates the standard deviation of the weighted noise. In a small
// table one wrong row would inflate that enough to hide itself, so the median
// residual bounds it.
func (f *fit) spread() float64 {
	off := seq.Where(len(f.residual), func(r int) bool { return f.residual[r] != 0 && f.table.small() })
	if len(off) == 0 {
		return math.Sqrt(f.variance())
	}
	sizes := seq.Map(off, func(r int) float64 { return math.Abs(f.z(rowID(r))) })
	const medianOfNormal = 0.6745
	return min(math.Sqrt(f.variance()), median.Of(sizes)/medianOfNormal*math.Sqrt(float64(f.live)/f.freedom()))
}

// reweighted returns the table with weights for noise that grows with size, if
// the residual clearly shows that, and otherwise nil. The variance is taken to be
// in proportion to 1 + (size/knee)^power: power 1 for counting noise, 2 for a
// relative error. The most likely knee and power are picked from a grid.
func (f *fit) reweighted() *lattice {
	fitted := func(r int) float64 { return max(f.table.size[r]-f.residual[r], 0) }
	// Rows are binned by the binary exponent of their fitted size, from 2 down.
	const bins = 40
	var count, squares, sizes [bins]float64
	for r, residual := range f.residual {
		if residual != 0 {
			bin := min(max(1-math.Ilogb(fitted(r)), 0), bins-1)
			count[bin], squares[bin], sizes[bin] = count[bin]+1, squares[bin]+residual*residual, sizes[bin]+fitted(r)
		}
	}
	deviance := func(knee, power float64) float64 {
		var rows, scaled, logs float64
		for bin, n := range count {
			if n > 0 {
				variance := 1 + math.Pow(sizes[bin]/n/knee, power)
				rows, scaled, logs = rows+n, scaled+squares[bin]/variance, logs+n*math.Log(variance)
			}
		}
		return rows*math.Log(scaled) + logs
	}
	const clearly = 100
	var bestKnee, bestPower float64
	lowest := deviance(math.Inf(1), 1) - clearly
	for _, power := range []float64{1, 2} {
		for knee := 1.0; math.Pow(knee, power) > 1e-7; knee /= 2 {
			if d := deviance(knee, power); d < lowest {
				lowest, bestKnee, bestPower = d, knee, power
			}
		}
	}
	if bestPower == 0 {
		return nil
	}
	return f.table.reweighted(func(r int) float64 { return 1 / (1 + math.Pow(fitted(r)/bestKnee, bestPower)) })
}
