package features

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"neurovenn/assemblies/mixture"
)

const (
	// Two units share spikes if their z-scores for the concepts that both ignore
	// correlate at least this much, and by this many standard errors.
	echoCorrelation = 0.5
	echoZ           = 3.5
	// A unit is compared with at most this many earlier ones, since sorters list
	// the units of a wire together.
	echoReach = 20
)

// markEchoes marks each concept cell that shares its spikes with an earlier one
// of its recording, as the multi-unit and the single units of one wire may. They
// agree by chance as well as by tuning, so together they would make a region.
func (p *Pool) markEchoes() {
	units := p.data.Units
	type place struct{ recording, shown int }
	earlier := map[place][]int{}
	for n := range units {
		unit := &units[n]
		if len(unit.Called) == 0 {
			continue
		}
		at := place{unit.Recording, unit.Shown}
		for _, other := range earlier[at] {
			if slices.ContainsFunc(unit.Called, units[other].Called.Has) && p.shareNoise(unit, &units[other]) {
				unit.Echo = true
				break
			}
		}
		earlier[at] = append(earlier[at][max(0, len(earlier[at])-echoReach+1):], n)
	}
}

// shareNoise compares two neurons that saw the same concepts. It leaves out the
// concepts that they may answer weakly, where alike tuning would correlate too.
func (p *Pool) shareNoise(a, b *mixture.Unit) bool {
	const ignoredZ = 2
	var x, y []float64
	for i, c := range p.data.Shown[a.Shown] {
		if a.Z[i]+b.Z[i] < 2*ignoredZ && !a.Called.Has(c) && !b.Called.Has(c) {
			x, y = append(x, a.Z[i]), append(y, b.Z[i])
		}
	}
	if len(x) < 10 {
		return false
	}
	r := stat.Correlation(x, y, nil)
	return r > max(echoCorrelation, math.Tanh(echoZ/math.Sqrt(float64(len(x)-3))))
}
