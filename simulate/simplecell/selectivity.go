package simplecell

import (
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
)

// Selectivity is how a field answers drifting gratings, at the frequencies that suit it best.
type Selectivity struct {
	SpatialFrequency  float64             // cycles per site
	TemporalFrequency float64             // cycles per step
	Amplitudes        [Directions]float64 // of the output, as shares of the largest
	Preferred         int                 // the direction of the largest

	OSI float64 // (preferred − orthogonal) / (preferred + orthogonal), the two orthogonal directions averaged
	DSI float64 // (preferred − opposite) / (preferred + opposite)
}

// Selectivity probes the field with every grating. The output's amplitude is
// |Σ g(j,l)·exp(2πi·(f·(x·cos θ + y·sin θ) + v·l))|.
func (g *Field) Selectivity() Selectivity {
	var s Selectivity
	largest := 0.0
	for f := range spatialFrequencies {
		var amplitudes [temporalFrequencies][Directions]float64
		for direction := range Directions {
			wave := newPlane(direction, frequency(f))
			var sums [temporalFrequencies]complex128
			for l := range g {
				gain := wave.dot(&g[l])
				for v := range sums {
					sums[v] += gain * delay(frequency(v), l)
				}
			}
			for v, sum := range sums {
				amplitudes[v][direction] = cmplx.Abs(sum)
			}
		}
		for v, curve := range amplitudes {
			if best := floats.MaxIdx(curve[:]); curve[best] > largest {
				largest = curve[best]
				s = Selectivity{SpatialFrequency: frequency(f), TemporalFrequency: frequency(v), Amplitudes: curve, Preferred: best}
			}
		}
	}
	for direction := range s.Amplitudes {
		s.Amplitudes[direction] /= largest
	}
	turned := func(quarters int) float64 { return s.Amplitudes[(s.Preferred+quarters*Directions/4)%Directions] }
	contrast := func(other float64) float64 { return (1 - other) / (1 + other) }
	s.OSI, s.DSI = contrast((turned(1)+turned(3))/2), contrast(turned(2))
	return s
}
