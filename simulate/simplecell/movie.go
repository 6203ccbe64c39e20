package simplecell

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
)

const flashProbability = 0.001

// watch returns a function that gives the ON inputs of one step after another, each valid until the next.
func watch(p *pathway, input Input, seed uint64) func() []float64 {
	source := rand.NewPCG(seed, movieStream)
	random := rand.New(source)
	switch input {
	case Gratings:
		return newGratingBank(p).glimpses(random)
	case Uniform:
		return p.movie(p.noise(func(values []float32) { fillUniform(values, source) }))
	case Gaussian:
		return p.movie(p.noise(fillWith(random.NormFloat64)))
	case Laplace:
		return p.movie(p.noise(fillWith(func() float64 { return (random.ExpFloat64() - random.ExpFloat64()) / math.Sqrt2 })))
	}
	return p.movie(p.flashes(random))
}

// movie filters frames of unit variance in time. Draw sets the next frame, filtered in space, and reports whether it holds anything.
func (p *pathway) movie(draw func(frame []float64) bool) func() []float64 {
	n, step := p.sites(), 0
	frame := make([]float64, n)
	// ahead is a ring: what the frames so far add to this step's inputs and the next ones'.
	ahead := slices.Collect(slices.Chunk(make([]float64, Lags*p.inputs()), p.inputs()))
	return func() []float64 {
		clear(ahead[step%Lags])
		if step++; draw(frame) {
			for l := range Lags {
				x := ahead[(step+l)%Lags]
				floats.AddScaled(x[:n], p.temporal.At(0, l), frame)
				floats.AddScaled(x[n:], p.temporal.At(1, l), frame)
			}
		}
		return ahead[step%Lags]
	}
}

// flashes draws sparse frames by skipping from one flash to the next.
func (p *pathway) flashes(random *rand.Rand) func([]float64) bool {
	hazard, size := -math.Log1p(-flashProbability), 1/math.Sqrt(flashProbability)
	gap := func() int { return int(random.ExpFloat64() / hazard) }
	next := gap()
	return func(frame []float64) bool {
		flashed := next < sources
		clear(frame)
		for ; next < sources; next += 1 + gap() {
			value := size * random.NormFloat64()
			for site := range frame {
				frame[site] += value * p.spatial.At(site, next)
			}
		}
		next -= sources
		return flashed
	}
}

// noise draws frames in which every source is active. Filtering them is most of
// the work of training, so it is done in single precision, and skips the rows of
// the grid on which a site's filter is below a millionth of its peak.
func (p *pathway) noise(fill func([]float32)) func([]float64) bool {
	const negligible = 1e-6
	values := make([]float32, sources)
	starts, rows := make([]int, p.sites()), make([][]float32, p.sites())
	for site := range rows {
		row, floor := p.spatial.RawRowView(site), negligible*p.arbor[site]
		for ; math.Abs(row[0]) < floor; row = row[1:] {
			starts[site]++
		}
		for math.Abs(row[len(row)-1]) < floor {
			row = row[:len(row)-1]
		}
		for _, v := range row {
			if math.Abs(v) < floor*negligible { // would be subnormal, and slow
				v = 0
			}
			rows[site] = append(rows[site], float32(v))
		}
	}
	blas := blas32.Implementation()
	return func(frame []float64) bool {
		fill(values)
		for site, row := range rows {
			frame[site] = float64(blas.Sdot(len(row), row, 1, values[starts[site]:], 1))
		}
		return true
	}
}

func fillWith(draw func() float64) func([]float32) {
	return func(values []float32) {
		for j := range values {
			values[j] = float32(draw())
		}
	}
}

// fillUniform cuts each random word into four values between −√3 and √3.
func fillUniform(values []float32, source *rand.PCG) {
	step := float32(math.Sqrt(3) / (1 << 15))
	var word uint64
	for j := range values {
		if j%4 == 0 {
			word = source.Uint64()
		}
		values[j], word = (float32(int16(word))+0.5)*step, word>>16
	}
}
