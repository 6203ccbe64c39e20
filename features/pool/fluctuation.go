package pool

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"neurovenn/internal/median"
	"neurovenn/internal/seq"
)

// MaxFluctuation bounds a fluctuation, which is itself a chance event under permutation of the
// labels. Beyond this z-score it is a response of most of the recording's units.
const MaxFluctuation = 3

// withoutFluctuations returns the pool with each unit less its recording's fluctuations. Units that share
// changes of rate all score high for a concept whose trials happen to fall on
// them: that shows in the concept's median z-score. Each unit loses as much of a
// positive median as its own z-scores follow the medians.
func (p *Pool) withoutFluctuations(t Thresholds, jobs int) *Pool {
	units, recordings := slices.Clone(p.Units), p.members()
	each(len(recordings), jobs, func(r int) {
		members := recordings[r]
		medians, distinct := MedianScores(len(members), func(i int) Unit { return units[members[i]] }, t.FluctuationUnits)
		if len(medians) == 0 {
			return
		}
		shrink(medians, distinct)
		for _, u := range members {
			units[u].Z = withoutLoading(&units[u], medians)
		}
	})
	return &Pool{p.Name, p.Concepts, p.Recordings, units}
}

// shrink turns the medians of n units into fluctuations. A concept that many units respond to
// raises its median too, but shared falls are as common as rises, and no response makes
// one. So the low medians tell how large the fluctuations are, beyond the error of a median.
func shrink(medians map[int]float64, n int) {
	all := slices.Sorted(maps.Values(medians))
	centre, falls := min(all[len(all)/2], 0), all[:(len(all)+1)/2]
	variance := seq.Sum(falls, func(z float64) float64 { return math.Pow(min(z-centre, 0), 2) / float64(len(falls)) })
	own := max(0, variance-math.Pi/2/float64(n))
	for c, z := range medians {
		medians[c] = min((z-centre)*own/(variance+1e-9), MaxFluctuation*math.Sqrt(own), MaxFluctuation)
	}
}

// withoutLoading returns a unit's z-scores less its loading on the positive fluctuations. That is the slope
// of z on all of them, from a prior of 1 ± 0.5. A high z-score may be a response, and is left out.
func withoutLoading(u *Unit, byConcept map[int]float64) []float64 {
	const precision, most = 4, 2
	fluctuations, z := seq.Map(u.Seen, func(c int) float64 { return byConcept[c] }), slices.Clone(u.Z)
	products, squares, mean := float64(precision), float64(precision), stat.Mean(fluctuations, nil)
	for i, fluctuation := range fluctuations {
		if z[i] < MaxFluctuation+max(fluctuation, 0) {
			products, squares = products+(fluctuation-mean)*z[i], squares+(fluctuation-mean)*(fluctuation-mean)
		}
	}
	for i, fluctuation := range fluctuations {
		z[i] -= min(max(products/squares, 0), most) * max(fluctuation, 0)
	}
	return z
}

// MedianScores returns the median z-score of each concept that `least` or more of n units
// saw, a repeated train counted once, and the number of units so counted.
func MedianScores(n int, unit func(i int) Unit, least int) (_ map[int]float64, distinct int) {
	scores, counted, medians := map[int][]float64{}, map[string]bool{}, map[int]float64{}
	for i := range n {
		if u := unit(i); u.Train == "" || !counted[u.Train] {
			counted[u.Train], distinct = true, distinct+1
			for i, c := range u.Seen {
				scores[c] = append(scores[c], u.Z[i])
			}
		}
	}
	for c, z := range scores {
		if len(z) >= least {
			medians[c] = median.Lower(z)
		}
	}
	return medians, distinct
}
