package latent

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// sampleBins is how many bins suffice to choose a start, or the axes.
const sampleBins = 30_000

// newModel returns a model without weights, scaled to the data.
func newModel(train Data, o Options) *Model {
	m := &Model{Kind: o.Kind, Noise: o.Noise, Units: train.Units, Dims: o.Dims, Hidden: o.Hidden}
	var bins []float64
	m.Centre, bins = train.means(func(_ int, v float64) float64 { return o.Noise.steady(float32(v)) })
	variances, _ := train.means(func(u int, v float64) float64 {
		deviation := o.Noise.steady(float32(v)) - m.Centre[u]
		return deviation * deviation
	})
	floor := 0.02 // so that the rare spike of a quiet unit does not dominate
	if o.Noise == Gaussian {
		floor = max(1e-4*total(variances)/float64(m.Units), 1e-100)
	}
	m.Gain, m.Pseudocount = make([]float64, m.Units), make([]float64, m.Units)
	for u, n := range bins {
		if n > 0 {
			m.Gain[u], m.Pseudocount[u] = 1/math.Sqrt(variances[u]+floor), 0.5/n
		}
	}
	return m
}

// sample returns trials from all over the data, with about sampleBins bins.
func (d Data) sample() []Trial {
	count := min(len(d.Trials), 1+len(d.Trials)*sampleBins/d.Bins())
	return seq.Pick(d.Trials, stream(0, ordering, 2).Perm(len(d.Trials))[:count])
}

// starts returns weights under which the latents are linear readouts of the units:
// those with the most shared variance, and the slowest. The second kind finds the
// state itself where tuning is periodic, and the first only its harmonics.
func (m *Model) starts(train Data, o Options) (starts []Weights) {
	inputs := series{width: m.Units}
	for _, t := range train.sample() {
		rows, _ := m.read(new(arena), t)
		inputs.trials = append(inputs.trials, rows)
	}
	for _, readouts := range inputs.readouts(m.Dims, stream(o.Seed, starting, 0), o.beat) {
		n, w := m.Dims, m.blank(train, stream(o.Seed, starting, 1))
		shortcut, _ := m.encoder().layers(w.Encoder)
		a, q := make([]float64, n*n), make([]float64, n*n)
		for i, readout := range readouts { // each latent follows one, with unit variance
			sd, persistence, noise := inputs.project(readout, 1).describe()
			for u, weight := range readout {
				shortcut.w[u*n+i] = weight / sd
			}
			shortcut.bias[n+i] = -math.Log(noise) / 2
			a[i*n+i], q[i*n+i] = persistence, 1-persistence*persistence
		}
		first, step := m.parameterisations()
		trials := float64(len(train.Trials))
		w.First, w.Step = first.start(make([]float64, n), diagonal(n, 1), trials), step.start(a, q, float64(train.Bins())-trials)
		starts = append(starts, w)
	}
	return starts
}

// blank returns networks whose outputs are the same for any input.
func (m *Model) blank(train Data, rng *rand.Rand) Weights {
	w := Weights{Encoder: m.encoder().random(1, rng), LogSD: make([]float64, m.logSDs())}
	w.Decoder = m.decoder().random(math.Sqrt(float64(m.Dims))/1.5, rng)
	if m.Noise == Poisson {
		shortcut, _ := m.decoder().layers(w.Decoder)
		rates, _ := train.means(itself)
		for _, u := range m.usable(nil, &Trial{}) {
			shortcut.bias[u] = math.Log(rates[u] + m.Pseudocount[u])
		}
	}
	return w
}

// series are centred trials, each a row of values for each bin. Linear readouts are found from their covariances
// across time, which hold none of the noise that is independent from bin to bin. No units × units matrix is formed.
type series struct {
	width  int
	trials [][]float64
}

// readouts returns sets of n: the strongest, which have the most covariance over
// short lags, and the slowest, which have the most correlation over long ones. For n = 1 it
// adds the second slowest, since in few trials a fold of the state can seem slower than itself.
func (s series) readouts(n int, rng *rand.Rand, beat func()) [][][]float64 {
	const shortLag, longLag = 3, 20
	const noiseWeight = 0.3 // of the white noise is held against a slow readout: all would favour fast but clean ones
	basis, k := s.subspace(n, 1, shortLag, rng, beat)
	scores, variance := s.project(basis, k), make([]float64, k*k)
	addScaled(variance, noiseWeight, scores.covariance(0, 0))
	addScaled(variance, 1-noiseWeight, scores.covariance(1, 1))
	sets := [][][]float64{s.inBasis(basis, generalizedEigenvectors(scores.covariance(1, shortLag), diagonal(k, 1), k), n)}
	slowest := generalizedEigenvectors(scores.covariance(1, longLag), variance, k)
	if slowest != nil {
		sets = append(sets, s.inBasis(basis, slowest, n))
	}
	if n == 1 && len(slowest) > 1 {
		sets = append(sets, s.inBasis(basis, slowest[1:], n))
	}
	return sets
}

// inBasis returns the readouts of the first n directions. Those that are lacking are zero.
func (s series) inBasis(basis []float64, directions [][]float64, n int) [][]float64 {
	readouts := make([][]float64, n)
	for i := range readouts {
		if readouts[i] = make([]float64, s.width); i < len(directions) {
			mulVec(readouts[i], basis, directions[i])
		}
	}
	return readouts
}

// subspace returns k orthonormal columns, some more than n, that hold most of the
// covariance over the lags from least to most, by randomised subspace iteration.
func (s series) subspace(n, least, most int, rng *rand.Rand, beat func()) (basis []float64, k int) {
	const spare, iterations = 16, 8
	k = min(n+spare, s.width)
	basis = fillNormal(make([]float64, s.width*k), rng)
	for range iterations {
		beat()
		image := floats.ScaleTo(make([]float64, len(basis)), 1e-6, basis) // keeps the rank, however few units fire
		for i, scores := range s.project(basis, k).trials {
			simd.TMul(image, s.trials[i], neighbours(scores, k, least, most), s.width, len(scores)/k, k)
		}
		var svd mat.SVD
		if !svd.Factorize(mat.NewDense(s.width, k, image), mat.SVDThinU) {
			break
		}
		svd.UTo(mat.NewDense(s.width, k, basis))
	}
	return basis, k
}

func (s series) project(basis []float64, k int) series {
	return series{k, seq.Map(s.trials, func(trial []float64) []float64 { return mul(trial, basis, s.width) })}
}

// neighbours returns for each row the sum of those from least to most rows before and after it.
func neighbours(rows []float64, width, least, most int) []float64 {
	sums := make([]float64, len(rows))
	for shift := least * width; shift <= most*width && shift < len(rows); shift += width {
		addScaled(sums[shift:], 1, rows)
		addScaled(sums[:len(rows)-shift], 1, rows[shift:])
	}
	return sums
}

// covariance returns the symmetric covariance over the lags from least to most.
func (s series) covariance(least, most int) []float64 {
	k, pairs := s.width, 0
	sum := make([]float64, k*k)
	for _, trial := range s.trials {
		bins := len(trial) / k
		simd.TMul(sum, trial, neighbours(trial, k, least, most), k, bins, k)
		for lag := least; lag <= most; lag++ {
			pairs += 2 * max(bins-lag, 0)
		}
	}
	return floats.ScaleTo(sum, 1/float64(max(pairs, 1)), sum)
}

// describe takes one readout's scores for sd times the sum of a first-order process, of unit variance, and
// white noise of some variance. Their autocovariance at lag l is then sd²·persistenceˡ, plus sd²·noise at l = 0.
func (s series) describe() (sd, persistence, noise float64) {
	c0, c1, c2 := s.covariance(0, 0)[0], s.covariance(1, 1)[0], s.covariance(2, 2)[0]
	if c0 < 1e-12 {
		return 1, 0.9, 20
	}
	persistence = min(max(c2/max(c1, 1e-3*c0), 0.6), 0.98)
	signal := min(max(c1/persistence, 0.05*c0), 0.95*c0)
	return math.Sqrt(signal), persistence, c0/signal - 1
}

// generalizedEigenvectors returns the solutions of a·v = λ·b·v, for symmetric k×k matrices of which b is
// positive semidefinite. They come in descending order of λ, with v'·b·v = 1; nil on failure.
func generalizedEigenvectors(a, b []float64, k int) [][]float64 {
	g, ridge := slices.Clone(b), 0.0
	for i := range k {
		ridge += 1e-9 * b[i*k+i]
	}
	addScaled(g, cmp.Or(ridge, 1), diagonal(k, 1))
	if logDet := inverseCholesky(g, k); math.IsNaN(logDet) || slices.ContainsFunc(a, math.IsNaN) {
		return nil
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(k, mulT(mul(g, a, k), g, k)), true) {
		return nil
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	vectors := slices.Collect(slices.Chunk(tMul(columns.RawMatrix().Data, g, k), k))
	slices.Reverse(vectors)
	return vectors
}
