package mixture

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A unit has one of a few strengths, which sets how far all its responses shift
// its z-scores.
const strengths = 5

// byStrength holds one number for each strength.
type byStrength [strengths]float64

func (a *byStrength) dot(b *byStrength) (sum float64) {
	for g := range a {
		sum += a[g] * b[g]
	}
	return sum
}

const (
	// A test is a hit from this z-score up. Below it, all that is kept is that the
	// test missed, which makes the evidence sparse and frees it from the shape of
	// the null, which is far from normal for a unit with few spikes.
	hitZ = 1.5
	topZ = 12   // higher z-scores say no more than this one
	step = 0.02 // of the table of likelihood ratios

	shiftSpread = 0.2  // of the log shift, among one unit's responses
	strayShare  = 0.03 // of a unit's responses have any strength
	outliers    = 1e-7 // of ignored concepts look like responses
)

// shifts is the distribution of a member's z-score, against a non-member's.
type shifts struct {
	found byStrength   // the chance that a response is a hit
	miss  byStrength   // the likelihood ratio of a miss
	hit   []byStrength // that of a hit at hitZ + i·step, divided by miss
}

// nullDensity is that of the z-score of an ignored concept. The test is exact in
// its far tail, but short of that it is cautious: there the density is only a
// share of the normal one.
func nullDensity(z, share float64) float64 {
	const from, to = 1.8, 3
	exact := min(max((z-from)/(to-from), 0), 1)
	return distuv.UnitNormal.Prob(z)*(share+(1-share)*exact) + outliers/topZ
}

// nullShare estimates that share from the z-scores just short of a hit. Were it
// taken for 1, the hits of weak members would all be put down to chance.
func nullShare(units []Unit) float64 {
	const nearZ, prior = 1, 200 // misses that are as the normal has them
	normal := 1 - distuv.UnitNormal.CDF(nearZ)/distuv.UnitNormal.CDF(hitZ)
	near, misses := prior*normal, float64(prior)
	for _, unit := range units {
		for _, z := range unit.Z {
			if z < hitZ {
				misses++
				if z >= nearZ {
					near++
				}
			}
		}
	}
	return min(max(near/misses/normal, 0.75), 1)
}

// newShifts tabulates responses that have gain times a unit's full shift.
func newShifts(nullShare, gain float64) *shifts {
	s := &shifts{found: overShifts(func(shift float64) float64 { return distuv.UnitNormal.CDF(gain*shift - hitZ) })}
	s.hit = make([]byStrength, (topZ-hitZ)/step+1)
	nullMiss := 1.0
	for i := range s.hit {
		nullMiss -= step * nullDensity(hitZ+step*(float64(i)+0.5), nullShare)
	}
	for g := range s.miss {
		s.miss[g] = (1 - s.found[g]) / nullMiss
	}
	for i := range s.hit {
		z := hitZ + step*(float64(i)+0.5)
		member := overShifts(func(shift float64) float64 { return distuv.UnitNormal.Prob(z - gain*shift) })
		null := nullDensity(z, nullShare)
		for g := range member {
			s.hit[i][g] = member[g] / null / s.miss[g]
		}
	}
	return s
}

func (s *shifts) ratio(z float64) *byStrength {
	return &s.hit[int((min(z, topZ)-hitZ)/step)]
}

// overShifts averages f over the shifts of each strength, which are log-normal
// (by three-point Gauss-Hermite quadrature) with a few strays.
func overShifts(f func(shift float64) float64) byStrength {
	mean := byStrength{1.6, 2.8, 4.1, 6, 9}
	far := math.Exp(math.Sqrt(3) * shiftSpread)
	stray := 0.0
	for g, shift := range mean {
		mean[g] = (f(shift/far) + 4*f(shift) + f(shift*far)) / 6
		stray += mean[g] / strengths
	}
	for g := range mean {
		mean[g] += strayShare * (stray - mean[g])
	}
	return mean
}
