package association

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/features/pool"
	"neurovenn/internal/seq"
)

// halfWeight is the sum of squared scores at which a neuron has half of its full weight.
const halfWeight = 40

// Scores holds the graded evidence of a pool's neurons, parallel to the concepts that each saw.
type Scores struct {
	*pool.Neurons
	AllOrNone []float64 // by neuron, the probability that its tuning is not graded

	effects       *Effects
	means         [][]float64 // of the effects
	probabilities [][]float64 // of a response
	centred       [][]float64 // x: the scores, scaled, less what the neuron's breadth and the concept's popularity predict
	weights       []float64   // by neuron, the square of that scale
	meanProducts  []float64   // by neuron, of two of its probabilities
	columns       [][]entry   // by group, concept and member, so that a set's test reads memory in order
	kernels       []kernel
	concepts      []concept
}

type entry struct{ score, probability float32 }

type concept struct {
	length            float64 // the root of Σ x²
	popularity, calls float64 // its probabilities and its calls, over those of the other concepts that its neurons saw
}

// NewScores learns the distribution of effects from the neurons, and scores them.
func NewScores(x *pool.Neurons) *Scores {
	return newScores(x, FitEffects(seq.Map(x.All, func(neuron pool.Unit) []float64 { return neuron.Z })))
}

// Without scores the pool afresh without some neurons, for tests of sets. Those neurons
// would otherwise leave their mark on the concepts' popularity.
func (s *Scores) Without(leftOut func(neuron int) bool) *Scores {
	rest := *s.Neurons
	rest.All, rest.Members = make([]pool.Unit, len(s.All)), nil
	for _, members := range s.Members {
		members = slices.DeleteFunc(slices.Clone(members), leftOut)
		for _, n := range members {
			rest.All[n] = s.All[n]
		}
		rest.Members = append(rest.Members, members)
	}
	return newScores(&rest, s.effects)
}

// score is the posterior mean of an effect, plus a softplus of its z-score, which
// weights rises above falls, and keeps the weak responses of a neuron that has few.
func score(mean, z float64) float64 {
	const knee, sharpness, top = 0.5, 1.2, 8
	return mean + math.Log1p(math.Exp(sharpness*(min(z, top)-knee)))/sharpness
}

func newScores(x *pool.Neurons, effects *Effects) *Scores {
	n := len(x.All)
	s := &Scores{
		Neurons: x, effects: effects, means: make([][]float64, n), probabilities: make([][]float64, n), centred: make([][]float64, n),
		AllOrNone: make([]float64, n), weights: make([]float64, n), meanProducts: make([]float64, n),
		kernels: make([]kernel, n), concepts: make([]concept, x.Concepts),
	}
	breadth, fits, even := make([]float64, n), make([]line, x.Concepts), make([]concept, x.Concepts)
	for n, neuron := range x.All {
		s.means[n], s.probabilities[n], s.AllOrNone[n] = effects.Estimate(neuron.Z)
		own := seq.Make(len(neuron.Z), func(i int) float64 { return score(s.means[n][i], neuron.Z[i]) })
		q, seen := s.probabilities[n], float64(max(1, len(neuron.Z)))
		mean, responses := floats.Sum(own)/seen, floats.Sum(q)
		s.weights[n] = 1 / (floats.Dot(own, own) - seen*mean*mean + halfWeight)
		s.meanProducts[n] = (responses*responses - floats.Dot(q, q)) / max(1, seen*(seen-1))
		// The breadth comes from the effects alone, since noise in it would flatten the concepts' lines.
		breadth[n] = 2 * floats.Sum(s.means[n]) / seen
		floats.AddConst(breadth[n]-mean, own)
		floats.Scale(math.Sqrt(s.weights[n]), own)
		s.centred[n], breadth[n] = own, breadth[n]*math.Sqrt(s.weights[n])
		for i, c := range neuron.Seen {
			fits[c].add(breadth[n], own[i])
			s.concepts[c].popularity += q[i] * s.weights[n]
			even[c].popularity += responses / seen * s.weights[n]
			even[c].calls += float64(len(neuron.Called)) / seen
		}
		for _, c := range neuron.Called {
			s.concepts[c].calls++
		}
	}
	mostPopular := s.mostPopular(fits)
	squares, usual := make([]float64, x.Concepts), make([]float64, x.Concepts)
	for n, neuron := range x.All {
		own := s.centred[n]
		for i, c := range neuron.Seen {
			own[i] -= fits[c].at(breadth[n], mostPopular)
		}
		mean := floats.Dot(own, own) / float64(len(own))
		for i, c := range neuron.Seen {
			squares[c], usual[c] = squares[c]+own[i]*own[i], usual[c]+mean
		}
	}
	// A popular concept's scores also vary more, which permuting them would not allow for.
	scale := make([]float64, x.Concepts)
	for c, own := range s.concepts {
		scale[c] = 1 / math.Sqrt(max(squares[c]/(usual[c]+1e-12), 1))
		s.concepts[c] = concept{math.Sqrt(min(squares[c], usual[c])) + 1e-9,
			min(own.popularity/(even[c].popularity+1e-300), mostPopular), own.calls / (even[c].calls + 1e-12)}
	}
	for n, neuron := range x.All {
		own := s.centred[n]
		for i, c := range neuron.Seen {
			own[i] *= scale[c]
		}
		floats.AddConst(-floats.Sum(own)/float64(len(own)), own)
		s.kernels[n] = newKernel(own)
	}
	for g, members := range x.Members {
		columns := make([]entry, len(members)*len(x.Shown[g]))
		for j, n := range members {
			for i, score := range s.centred[n] {
				columns[i*len(members)+j] = entry{float32(score), float32(s.probabilities[n][i])}
			}
		}
		s.columns = append(s.columns, columns)
	}
	return s
}

// mostPopular bounds a concept's popularity by that of the less popular three quarters, net of false calls.
// Without a bound, the only family of a pool would pass for some popular concepts.
func (s *Scores) mostPopular(fits []line) float64 {
	const times, falseCalls = 10, 0.001
	rates := seq.Make(len(fits), func(c int) float64 { return s.concepts[c].calls/max(fits[c].n, 1) - falseCalls })
	slices.Sort(rates)
	if all := floats.Sum(rates); all > 0 {
		return max(1, times*floats.Sum(rates[:len(rates)*3/4])/0.75/all)
	}
	return math.Inf(1)
}

// line is a least-squares fit of y to x, gathered point by point.
type line struct{ n, x, y, xx, xy, top float64 }

func (l *line) add(x, y float64) {
	l.n, l.x, l.y, l.xx, l.xy, l.top = l.n+1, l.x+x, l.y+y, l.xx+x*x, l.xy+x*y, max(l.top, x)
}

// at draws the fit towards y = x, as of a concept like any other, with the weight of a few
// points as extreme as the most. Otherwise one broad neuron would set the line, and so
// print its own pattern on all the others.
func (l *line) at(x, steepest float64) float64 {
	const prior = 5
	mean := l.x / l.n
	ridge := prior*(l.top-mean)*(l.top-mean) + 1e-12
	slope := (l.xy - mean*l.y + ridge) / (l.xx - mean*l.x + ridge)
	return (l.y+prior*mean)/(l.n+prior) + min(max(slope, 2-steepest), steepest)*(x-mean)
}

// Surrogate returns the scores of the same neurons with shuffled labels, to which each neuron's own effects are
// added in a random order. So it is as tuned as before, and shares the same noise, but no concepts go together.
// Without its tuning, that noise would weigh far more than it does in the real scores.
func (s *Scores) Surrogate(shuffled *pool.Neurons, random *rand.Rand) *Scores {
	tuned := *shuffled
	tuned.All = make([]pool.Unit, len(shuffled.All))
	for n, neuron := range shuffled.All {
		z, unit := slices.Clone(s.means[n]), &tuned.All[n]
		random.Shuffle(len(z), func(a, b int) { z[a], z[b] = z[b], z[a] })
		floats.Add(z, neuron.Z)
		unit.Seen, unit.Z = neuron.Seen, z
		unit.Called = unit.Hits()
	}
	return newScores(&tuned, s.effects)
}
