package selective

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// maxZ bounds every normal deviate; its tail is still a positive float64.
const maxZ = 37

// tail places an observed sum s in the distribution of the sum S, as normal
// deviates: larger means that s is higher than chance.
type tail struct {
	Strict float64 // of P(S ≥ s), for a test that keeps its level
	Mid    float64 // of P(S > s) + P(S = s)/2, which stays centred when sums tie
}

const (
	// Four moments describe the bulk of a sum only while its skew is below this.
	lumpySkew = 0.8
	// Sums take few values when only this many balls exceed the lowest.
	fewBalls = 16
	// A lumpy sum of more kinds of ball than this takes too long to list.
	fewClasses = 8
	// Beyond this deviate, calls are at stake and four moments are not enough.
	decisiveZ = 2.5
)

// Rough returns a quick deviate for a sum of n balls, from four moments, by which
// to choose the sums worth a call to Tail. The sum must Vary.
func (u *urn) Rough(n int, sum float64) float64 {
	d := u.draw(n)
	z := pearson((sum-float64(n)*u.mean)*d.precision, d.skew)
	x := min(max(z, -3), 3) // Cornish and Fisher's term for kurtosis turns back further out
	return clamp(z - d.kurtosis/24*x*(x*x-3))
}

// Tail returns the tail of a sum of n balls: exactly where few draws need
// listing, otherwise by saddlepoint, and in the bulk from four moments.
func (u *urn) Tail(n int, sum float64) tail {
	if !u.Varies(n) {
		return tail{Strict: -maxZ}
	}
	return u.refine(n, sum, u.Rough(n, sum))
}

// refine is Tail, for a sum whose rough deviate is known.
func (u *urn) refine(n int, sum, rough float64) tail {
	decisive := math.Abs(rough) > decisiveZ
	few := min(n, u.size-n) <= 2 || u.size-u.classes[len(u.classes)-1].count <= fewBalls
	if !(few || decisive || math.Abs(u.draw(n).skew) > lumpySkew && len(u.classes) <= fewClasses) {
		return tail{rough, rough}
	}
	key := [2]float64{float64(n), sum}
	if _, known := u.known[key]; !known {
		u.known[key] = u.carefulTail(n, sum, rough, decisive)
	}
	return u.known[key]
}

func (u *urn) carefulTail(n int, sum, rough float64, decisive bool) tail {
	if tail, ok := u.enumerate(n, sum); ok {
		return tail
	}
	if decisive {
		if least, most := extremes(u.classes, n); sum > most-tie || sum < least+tie {
			return u.outermost(n, sum > most-tie)
		}
		if z, ok := u.saddlepoint(n, sum); ok {
			return tail{z, z}
		}
	}
	return tail{rough, rough}
}

// draw describes the sum of n balls.
type draw struct {
	n               int
	precision, skew float64 // precision is 1 over the standard deviation
	kurtosis        float64 // beyond that of a Pearson III variable with this skew; 0 for a lumpy sum
}

func (u *urn) draw(n int) *draw {
	if u.last.n != n {
		drawn, size := float64(n), float64(u.size)
		spread := math.Sqrt(drawn * (size - drawn) / (size - 1))
		u.last = draw{n: n, precision: 1 / (spread * math.Sqrt(u.variance))}
		if u.size > 2 {
			u.last.skew = u.skew * (size - 2*drawn) / ((size - 2) * spread)
		}
		if tied := 6 * drawn * (size - drawn) / (size * size); math.Abs(u.last.skew) <= lumpySkew {
			kurtosis := (u.kurtosis*(1-tied) - tied) / (spread * spread)
			u.last.kurtosis = min(max(kurtosis-1.5*u.last.skew*u.last.skew, -0.6), 0.6)
		}
	}
	return &u.last
}

// pearson turns a z-score of a Pearson III variable into a normal deviate, by
// Wilson and Hilferty's cube root.
func pearson(z, skew float64) float64 {
	if math.Abs(skew) > 1e-6 {
		z = 6/skew*(math.Cbrt(max(1+skew*z/2, 0.01))-1) + skew/6
	}
	return clamp(z)
}

// deviate returns the z whose upper normal tail is p.
func deviate(p float64) float64 {
	return clamp(-mathext.NormalQuantile(min(max(p, 0), 1)))
}

// PValue returns the upper normal tail of z.
func PValue(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

func clamp(z float64) float64 { return min(max(z, -maxZ), maxZ) }

const (
	maxSteps = 600  // of one enumeration
	tie      = 1e-7 // sums closer than this are equal
)

// enumerate finds the tail by listing how many balls come from each class.
// It gives up after maxSteps.
func (u *urn) enumerate(n int, sum float64) (tail, bool) {
	steps := maxSteps
	if len(u.classes) > fewClasses {
		steps /= 4 // a sum of many kinds of ball is smooth, except where few draws reach it
	}
	m := split(u.classes, u.size, n, sum, &steps)
	if steps < 0 {
		return tail{}, false
	}
	// Work from the smaller side, which has kept its precision.
	if m.below < m.above {
		return tail{-deviate(m.below), -deviate(m.below + m.equal/2)}, true
	}
	return tail{deviate(m.above + m.equal), deviate(m.above + m.equal/2)}, true
}

// mass is the probability that a sum falls below, on and above a target.
type mass struct{ below, equal, above float64 }

// split returns the mass around target of n balls drawn from classes, which hold size. It counts its steps down.
func split(classes []class, size, n int, target float64, steps *int) (total mass) {
	least, most := extremes(classes, n)
	switch {
	case most < target-tie:
		return mass{below: 1}
	case least > target+tie:
		return mass{above: 1}
	case most-least <= 2*tie:
		return mass{equal: 1}
	}
	first, rest := classes[0], size-classes[0].count
	from, to := max(0, n-rest), min(n, first.count)
	// The number taken from the first class is hypergeometric.
	logP := logChoose(first.count, from) + logChoose(rest, n-from) - logChoose(size, n)
	if logP < -700 {
		*steps = -1
	}
	p := math.Exp(logP)
	for j := from; j <= to; j++ {
		if *steps--; *steps < 0 {
			break
		}
		m := split(classes[1:], rest, n-j, target-float64(j)*first.value, steps)
		total = mass{total.below + p*m.below, total.equal + p*m.equal, total.above + p*m.above}
		if m.above == 1 && p < 1e-9*total.above {
			break // taking more only adds ever smaller terms above
		}
		p *= float64(first.count-j) * float64(n-j) / (float64(j+1) * float64(rest-n+j+1))
	}
	return total
}

// extremes returns the least and the greatest sum of n balls.
func extremes(classes []class, n int) (least, most float64) {
	for i, left := 0, n; left > 0; i++ {
		take := min(left, classes[i].count)
		most += float64(take) * classes[i].value
		left -= take
	}
	for i, left := len(classes)-1, n; left > 0; i-- {
		take := min(left, classes[i].count)
		least += float64(take) * classes[i].value
		left -= take
	}
	return least, most
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	if n < len(logFactorials) {
		return logFactorials[n]
	}
	value, _ := math.Lgamma(float64(n + 1))
	return value
}

var logFactorials = func() (table [1 << 13]float64) {
	for n := range table {
		table[n], _ = math.Lgamma(float64(n + 1))
	}
	return table
}()

// outermost returns the tail of drawing the n highest balls, or the n lowest.
func (u *urn) outermost(n int, highest bool) tail {
	logP := -logChoose(u.size, n)
	for i, left := 0, n; left > 0; i++ {
		c := u.classes[len(u.classes)-1-i]
		if highest {
			c = u.classes[i]
		}
		logP += logChoose(c.count, min(left, c.count))
		left -= c.count
	}
	p := math.Exp(logP)
	if highest {
		return tail{deviate(p), deviate(p / 2)}
	}
	return tail{-maxZ, -deviate(p / 2)}
}

// saddlepoint approximates the tail's deviate far from the mean. Take each
// ball independently with probability f = n/size; given that n were taken, that
// is a draw without replacement. The joint cumulant function of the number
// taken and their standardized sum is
//
//	K(a, b) = Σ log(1 − f + f·exp(a + b·x)),
//
// and the conditional tail is the double saddlepoint r* = w + log(v/w)/w.
func (u *urn) saddlepoint(n int, sum float64) (float64, bool) {
	drawn := float64(n)
	f := drawn / float64(u.size)
	target := (sum - drawn*u.mean) / math.Sqrt(u.variance)

	// Newton's method on the convex K − a·n − b·target, halving steps that overshoot.
	var a, b float64
	k := u.cumulants(f, a, b)
	for range 60 {
		det := k.aa*k.bb - k.ab*k.ab
		ga, gb := k.a-drawn, k.b-target
		da, db := (k.ab*gb-k.bb*ga)/det, (k.ab*ga-k.aa*gb)/det
		height := k.value - a*drawn - b*target
		if decrement := -(ga*da + gb*db); decrement < 1e-6 {
			w := math.Copysign(math.Sqrt(-2*height), b)
			v := b * math.Sqrt(det/(drawn*(1-f)))
			z := w + math.Log(v/w)/w
			return clamp(z), !math.IsNaN(z)
		}
		for range 30 {
			k = u.cumulants(f, a+da, b+db)
			if k.value-(a+da)*drawn-(b+db)*target < height {
				break
			}
			da, db = da/2, db/2
		}
		a, b = a+da, b+db
	}
	return 0, false
}

// cumulant is K with its first and second derivatives.
type cumulant struct{ value, a, b, aa, ab, bb float64 }

func (u *urn) cumulants(f, a, b float64) (k cumulant) {
	scale := 1 / math.Sqrt(u.variance)
	for _, c := range u.classes {
		x, count := (c.value-u.mean)*scale, float64(c.count)
		tilted := f * math.Exp(a+b*x)
		p := tilted / (1 - f + tilted)
		spread := count * p * (1 - p)
		k.value += count * math.Log(1-f+tilted)
		k.a += count * p
		k.b += count * p * x
		k.aa += spread
		k.ab += spread * x
		k.bb += spread * x * x
	}
	return k
}
