package groups

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// level is 1 less the coverage of every interval.
const level = 0.05

// LeastP is the smallest p-value given to a difference. A jackknife says nothing of tails beyond it.
const LeastP = 1e-12

// PValueText writes the p-value of a difference for a reader.
func PValueText(p float64) string {
	if p <= LeastP {
		return fmt.Sprintf("p < %g", LeastP)
	}
	return fmt.Sprintf("p = %.2g", p)
}

// Estimate is a value with its 95% interval. What the data do not give is NaN.
type Estimate struct{ Value, Low, High float64 }

func unknown() Estimate { return Estimate{math.NaN(), math.NaN(), math.NaN()} }

// sums holds Σy and Σn, from which a proportion is y/n, and the sums with a score x, for its trend.
type sums struct{ y, n, xy, xn, xxn float64 }

func (s sums) plus(t sums, times float64) sums {
	return sums{s.y + times*t.y, s.n + times*t.n, s.xy + times*t.xy, s.xn + times*t.xn, s.xxn + times*t.xxn}
}

func (s sums) share() float64 { return s.y / s.n }

// slope is that of y/n on x, by least squares with the weights n. It is NaN if x does not vary.
func (s sums) slope() float64 {
	if spread := s.xxn - s.xn*s.xn/s.n; spread > 1e-9*s.xxn {
		return (s.xy - s.xn*s.y/s.n) / spread
	}
	return math.NaN()
}

// jackknife is a statistic of summed replicates, and how it moves as each is left out.
type jackknife struct {
	total    sums
	value    float64
	shifts   []float64 // by replicate
	variance float64   // NaN if the statistic rests on one replicate
	df       float64   // the effective number of replicates, (Σn)²/Σn², less one

	most       float64 // the independent observations behind it, if they are fewer than n: a neuron is in many pairs
	systematic float64 // a standard error that all replicates share
}

func newJackknife(replicates []sums, statistic func(sums) float64) jackknife {
	j := jackknife{shifts: make([]float64, len(replicates)), most: math.Inf(1)}
	var used, squares float64
	for _, r := range replicates {
		if j.total, squares = j.total.plus(r, 1), squares+r.n*r.n; r.n > 0 {
			used++
		}
	}
	j.value, j.df = statistic(j.total), max(1, j.total.n*j.total.n/squares-1)
	for i, r := range replicates {
		j.shifts[i] = statistic(j.total.plus(r, -1)) - j.value
		j.variance += j.shifts[i] * j.shifts[i] * (used - 1) / used
	}
	if used < 2 {
		j.variance = math.NaN()
	}
	return j
}

// minus returns the difference of two statistics of the same replicates.
func (j jackknife) minus(k jackknife) jackknife {
	d := jackknife{total: sums{n: min(j.total.n, k.total.n)}, value: j.value - k.value, df: min(j.df, k.df)}
	d.shifts = floats.SubTo(make([]float64, len(j.shifts)), j.shifts, k.shifts)
	if d.variance = floats.Dot(d.shifts, d.shifts) * (1 - 1/float64(len(d.shifts))); math.IsNaN(j.variance + k.variance) {
		d.variance = math.NaN()
	}
	return d
}

// correlation returns that of two statistics of the same replicates.
func (j jackknife) correlation(k jackknife) float64 {
	if squares := floats.Dot(j.shifts, j.shifts) * floats.Dot(k.shifts, k.shifts); squares > 0 {
		return floats.Dot(j.shifts, k.shifts) / math.Sqrt(squares)
	}
	return 0
}

func (j jackknife) student() distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: j.df} }

// interval returns that of a proportion. It is Korn and Graubard's: the Clopper–Pearson interval for as many
// independent trials as would give the jackknife's variance, at most n, and fewer where
// that variance rests on few replicates. So it stays within 0 and 1, and has a width at 0.
func (j jackknife) interval(level float64) Estimate {
	if !(j.total.n > 0) {
		return unknown()
	}
	p := min(max(j.value, 0), 1)
	if math.IsNaN(j.variance) {
		return Estimate{p, math.NaN(), math.NaN()}
	}
	trials := min(j.total.n, j.most)
	if j.variance > 1e-12 {
		// A share that is net of chance can lie nearer to an end than its own error.
		variance := j.variance + j.systematic*j.systematic
		trials = min(j.total.n, j.most/p, max(p*(1-p), min(math.Sqrt(variance), 0.25))/variance)
	}
	trials *= math.Pow(distuv.UnitNormal.Quantile(level/2)/j.student().Quantile(level/2), 2)
	e := Estimate{p, 0, 1}
	// With less than a hundredth of a trial on one side, the bound there is the end itself.
	if hits := p * trials; hits > 0.01 {
		e.Low = min(p, mathext.InvRegIncBeta(hits, trials-hits+1, level/2))
	}
	if misses := (1 - p) * trials; misses > 0.01 {
		e.High = max(p, 1-mathext.InvRegIncBeta(misses, trials-misses+1, level/2))
	}
	return e
}

// Proportion returns the 95% interval of a proportion of so many trials, whose variance comes from replicates of these sizes.
func Proportion(value, variance, trials float64, sizes []float64) Estimate {
	total := floats.Sum(sizes)
	if len(sizes) < 2 {
		variance = math.NaN()
	}
	df := max(1, total*total/floats.Dot(sizes, sizes)-1)
	return jackknife{total: sums{n: trials}, value: value, variance: variance, df: df, most: math.Inf(1)}.interval(level)
}

// Test is an estimate with the two-sided p-value of its being 0.
type Test struct {
	Estimate
	PValue float64
}

func untested() Test { return Test{unknown(), math.NaN()} }

// and returns the test that passes just when both do.
func (t Test) and(u Test) Test {
	return Test{Estimate{t.Value, min(t.Low, u.Low), max(t.High, u.High)}, max(t.PValue, u.PValue)}
}

// tTest is Student's, with the jackknife's variance.
func (j jackknife) tTest() Test {
	if !(j.variance > 0) {
		return Test{Estimate{j.value, math.NaN(), math.NaN()}, math.NaN()}
	}
	margin := -j.student().Quantile(level/2) * math.Sqrt(j.variance)
	p := 2 * j.student().CDF(-math.Abs(j.value)/math.Sqrt(j.variance))
	return Test{Estimate{j.value, j.value - margin, j.value + margin}, p}
}

// difference tests one share less another, by the method of variance estimates recovery (MOVER): each end of its interval adds in
// quadrature the shares' own distances to the ends that pull that way. The p-value is the level at which an end is 0, or LeastP.
func difference(a, b jackknife, correlation float64) Test {
	// At small levels the intervals reach 0 and 1. A positive correlation would then cancel them, and pass any difference.
	correlation = min(correlation, 0)
	at := func(level float64) Estimate {
		x, y := a.interval(level), b.interval(level)
		combine := func(u, v float64) float64 { return math.Sqrt(max(0, u*u+v*v-2*correlation*u*v)) }
		d := x.Value - y.Value
		return Estimate{d, d - combine(x.Value-x.Low, y.High-y.Value), d + combine(x.High-x.Value, y.Value-y.Low)}
	}
	t := Test{at(level), math.NaN()}
	if math.IsNaN(t.Low) {
		return t
	}
	below, above := math.Log(LeastP), 0.0
	for range 24 {
		middle := (below + above) / 2
		if e := at(math.Exp(middle)); e.Low > 0 || e.High < 0 {
			above = middle
		} else {
			below = middle
		}
	}
	if t.PValue = math.Exp(above); below == math.Log(LeastP) {
		t.PValue = LeastP
	}
	return t
}
