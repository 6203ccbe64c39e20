package simplecell

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"neurovenn/features/response"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// The gratings that probe a cell, and that it can be trained on. A grating of
// direction θ and frequencies f and v is cos(2π·(f·(x·cos θ + y·sin θ) − v·t)).
const (
	Directions = 24 // evenly spaced, anticlockwise from rightward motion

	frequencyStep       = 0.02 // cycles per site, or per step
	spatialFrequencies  = 15
	temporalFrequencies = 10
	patterns            = spatialFrequencies * Directions // numbered by frequency, and then by direction
)

func frequency(i int) float64 { return frequencyStep * float64(i+1) }

// Degrees returns the angle of one of the Directions.
func Degrees(direction int) float64 { return 360.0 * float64(direction) / Directions }

// along returns how far a source lies in a direction.
func along(source, direction int) float64 {
	sin, cos := math.Sincos(Degrees(direction) * math.Pi / 180)
	x, y := position(source)
	return x*cos + y*sin
}

// gains returns, for each row w of some filters, its Fourier coefficient Σ w(j)·exp(2πi·cycles(j)).
func gains(filters *mat.Dense, cycles func(j int) float64) []complex128 {
	rows, n := filters.Dims()
	sin, cos := make([]float64, n), make([]float64, n)
	for j := range n {
		sin[j], cos[j] = math.Sincos(2 * math.Pi * cycles(j))
	}
	return seq.Make(rows, func(i int) complex128 {
		return complex(floats.Dot(cos, filters.RawRowView(i)), floats.Dot(sin, filters.RawRowView(i)))
	})
}

// inSpace returns the gains of filters over the sources, for one of the patterns.
func inSpace(filters *mat.Dense, pattern int) []complex128 {
	return gains(filters, func(source int) float64 { return frequency(pattern/Directions) * along(source, pattern%Directions) })
}

// gratingBank holds the complex amplitude X of each ON input for each grating,
// as the product of a gain in space and a gain in time.
type gratingBank struct {
	spatial  [patterns][]complex128            // by site
	temporal [temporalFrequencies][]complex128 // by filter
}

// newGratingBank gives the gratings the contrast at which a source has unit variance.
func newGratingBank(p *pathway) *gratingBank {
	b := new(gratingBank)
	for i := range b.spatial {
		b.spatial[i] = inSpace(p.spatial, i)
		cmplxs.ScaleReal(math.Sqrt2, b.spatial[i])
	}
	for v := range b.temporal {
		b.temporal[v] = gains(p.temporal, func(lag int) float64 { return frequency(v) * float64(lag) })
	}
	return b
}

// glimpses returns a function that gives the ON inputs at a random moment of a
// random grating. Following one grating for many steps would let it alone rewrite the weights.
func (b *gratingBank) glimpses(random *rand.Rand) func() []float64 {
	sites := len(b.spatial[0])
	x := make([]float64, filters*sites)
	return func() []float64 {
		spatial, phase := b.spatial[random.IntN(patterns)], cmplx.Rect(1, 2*math.Pi*random.Float64())
		for f, h := range b.temporal[random.IntN(temporalFrequencies)] {
			h *= phase
			for site, gain := range spatial {
				x[f*sites+site] = real(gain * h)
			}
		}
		return x
	}
}

// expect sets update to the mean of x·(u + ε·u³·m2/m4) over all gratings and phases.
// If the output has the amplitude U, then over a cycle u² averages |U|²/2, u⁴ 3|U|⁴/8,
// x·u Re(X·Ū)/2, and x·u³ 3|U|²·Re(X·Ū)/8.
func (b *gratingBank) expect(update, net []float64, epsilon float64) {
	const weight = 1.0 / (patterns * temporalFrequencies)
	sites := len(net) / filters
	var outputs [patterns][temporalFrequencies]complex128
	var m2, m4 float64
	for i, spatial := range &b.spatial {
		var prompt, lagged complex128
		for site, gain := range spatial {
			prompt, lagged = prompt+scaled(gain, net[site]), lagged+scaled(gain, net[sites+site])
		}
		for v, h := range b.temporal {
			outputs[i][v] = prompt*h[0] + lagged*h[1]
			p := power(outputs[i][v])
			m2, m4 = m2+weight*p/2, m4+weight*3*p*p/8
		}
	}
	clear(update)
	for i, spatial := range &b.spatial {
		var prompt, lagged complex128
		for v, h := range b.temporal {
			u := outputs[i][v]
			back := scaled(cmplx.Conj(u), weight*(0.5+epsilon*m2/m4*3*power(u)/8))
			prompt, lagged = prompt+back*h[0], lagged+back*h[1]
		}
		for site, gain := range spatial {
			update[site] += real(gain * prompt)
			update[sites+site] += real(gain * lagged)
		}
	}
}

func scaled(z complex128, a float64) complex128 { return complex(a*real(z), a*imag(z)) }

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// Selectivity is how a field responds to drifting gratings, at the frequencies that suit it best.
type Selectivity struct {
	SpatialFrequency  float64   // cycles per site
	TemporalFrequency float64   // cycles per step
	Amplitudes        []float64 // of the output by direction, relative to the largest

	schemas.Tuning // what endless trials of the cell would give
}

// Preference words the preferred direction, of which there is none if several tie.
func (s *Selectivity) Preference() string {
	if math.IsNaN(s.Preferred) {
		return "has no preferred direction"
	}
	return fmt.Sprintf("prefers motion towards %g°", s.Preferred)
}

// probe shows a field every grating. The output's amplitude is
// |Σ g(l,j)·exp(2πi·(f·(x·cos θ + y·sin θ) + v·l))|.
func probe(field *mat.Dense) (s Selectivity) {
	largest := 0.0
	for f := range spatialFrequencies {
		byLag := seq.Make(Directions, func(direction int) []complex128 { return inSpace(field, f*Directions+direction) })
		for v := range temporalFrequencies { // the wave has a minus sign, since Dot conjugates it
			wave := seq.Make(Lags, func(l int) complex128 { return cmplx.Rect(1, -2*math.Pi*frequency(v)*float64(l)) })
			curve := seq.Map(byLag, func(gains []complex128) float64 { return cmplx.Abs(cmplxs.Dot(wave, gains)) })
			if peak := floats.Max(curve); peak > largest {
				largest = peak
				s = Selectivity{SpatialFrequency: frequency(f), TemporalFrequency: frequency(v), Amplitudes: curve}
			}
		}
	}
	floats.Scale(1/largest, s.Amplitudes)
	directions, responses := make([]float64, Directions), make([]response.Response, Directions)
	for d, amplitude := range s.Amplitudes { // the mean of a rectified cosine is its amplitude over π
		directions[d], responses[d] = Degrees(d), response.Response{Concept: d, Trials: 1, Rate: PeakRate * amplitude / math.Pi}
	}
	s.Tuning = response.Tune(directions, responses)
	return s
}
