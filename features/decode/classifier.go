package decode

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// classifier is a diagonal linear discriminant. With x a neuron's score less its mean, and σ² its variance within classes, class c gets
//
//	Σ over neurons of (x·d(c) − d(c)²/2) / σ²,   d(c) = τ² / (τ² + σ²/n(c)) · (mean of c − mean),
//
// where τ² is the variance between classes that noise does not explain. It is 0 for most untuned neurons, so none need selecting.
type classifier struct {
	*decoding
	shuffle int // whose labels it gets; negative for the real ones
	random  *rand.Rand

	// Of the latest neuron:
	all    []moments // by class
	held   []moments // by fold, then class
	tested []float64 // likewise
	means  []float64

	tests, weights [][]float64 // by fold, then waiting neuron and class
	waiting        int
}

// moments are the number, the sum and the sum of squares of some scores.
type moments struct{ n, sum, squares float64 }

func (m moments) plus(o moments) moments {
	return moments{m.n + o.n, m.sum + o.sum, m.squares + o.squares}
}

// momentsOf returns those of the trials that were observed, and the score of the last one.
func momentsOf(scores []float32, trials []int32) (m moments, last float64) {
	for _, t := range trials {
		if x := float64(scores[t]); !math.IsNaN(x) {
			m, last = m.plus(moments{1, x, x * x}), x
		}
	}
	return m, last
}

// batch is how many neurons wait for one matrix product.
const batch = 32

// run returns how many tests of so many folds are correct.
func (d *decoding) run(run, folds int) (correct int) {
	k := len(d.concepts)
	c := &classifier{
		decoding: d, shuffle: run - realRuns, random: rand.New(rand.NewPCG(d.Seed, uint64(run))),
		all: make([]moments, k), held: make([]moments, d.folds*k), tested: make([]float64, d.folds*k), means: make([]float64, k),
	}
	for range d.folds {
		c.tests, c.weights = append(c.tests, make([]float64, (batch+1)*k)), append(c.weights, make([]float64, (batch+1)*k))
	}
	for ; folds > 0; folds -= d.folds {
		correct += c.draw(min(folds, d.folds))
	}
	return correct
}

// draw cross-validates one pseudo-population.
func (c *classifier) draw(folds int) int {
	k, replicates := len(c.concepts), 1
	if c.shuffle < 0 {
		replicates = len(c.without)
	}
	scores := seq.Make(replicates, func(int) []float64 { return make([]float64, folds*k*k) }) // by fold, shown class and decoded class
	n := len(c.sample.Neurons)
	chosen := c.random.Perm(n)[:c.size]
	for i, place := range chosen {
		chosen[i] += c.sample.Replicate[place] % len(scores) * n // so that they sort by replicate
	}
	slices.Sort(chosen)
	dealt, salt := make([]*dealt, len(c.sessions)), c.random.Uint64()
	for i, key := range chosen {
		neuron, replicate := &c.neurons[c.sample.Neurons[key%n]], key/n
		if s := neuron.Session; dealt[s] == nil {
			dealt[s] = c.deal(&c.sessions[s], c.shuffle, salt, c.random)
		}
		c.split(neuron.Scores, dealt[neuron.Session], folds)
		for fold := range folds {
			c.train(fold)
		}
		if c.waiting++; c.waiting == batch || i+1 == len(chosen) || chosen[i+1]/n != replicate {
			c.flush(scores[replicate], folds)
		}
	}
	return c.decide(scores, folds)
}

// split sums a neuron's scores by class, and by the cell that each fold holds out. Where a class has fewer cells than folds, they recur.
func (c *classifier) split(scores []float32, d *dealt, folds int) {
	at, next, k := int32(0), int32(0), len(c.concepts)
	for class, end := range d.classes {
		var all moments
		seen := 0
		for ; next < end && seen < folds; next++ {
			own, last := momentsOf(scores, d.trials[at:d.cells[next]])
			all, at = all.plus(own), d.cells[next]
			if own.n > 0 {
				c.held[seen*k+class], c.tested[seen*k+class] = own, last
				seen++
			}
		}
		if seen == 0 { // a shuffle gave the class no trial on which the neuron was observed
			c.held[class], c.tested[class], seen = moments{}, 0, 1
		}
		for fold := seen; fold < folds; fold++ {
			c.held[fold*k+class], c.tested[fold*k+class] = c.held[(fold-seen)*k+class], c.tested[(fold-seen)*k+class]
		}
		rest, _ := momentsOf(scores, d.trials[at:d.cells[end-1]])
		c.all[class], at, next = all.plus(rest), d.cells[end-1], end
	}
}

// train fits the latest neuron without what a fold holds out, and queues its weights and its test scores.
func (c *classifier) train(fold int) {
	const poisson = 0.25 // the variance of the root of a Poisson count, which counts as one degree of freedom
	k := len(c.concepts)
	held, tested := c.held[fold*k:][:k], c.tested[fold*k:][:k]
	tests, weights := c.tests[fold][(c.waiting+1)*k:][:k], c.weights[fold][(c.waiting+1)*k:][:k]
	var classes, mean, between, inverses float64
	within, freedom := poisson, 1.0
	for i, all := range c.all {
		if n, sum := all.n-held[i].n, all.sum-held[i].sum; n > 0 {
			weights[i] = 1 / n
			m := sum * weights[i]
			c.means[i], within, freedom = m, within+all.squares-held[i].squares-sum*m, freedom+n-1
			classes, mean, between, inverses = classes+1, mean+m, between+m*m, inverses+weights[i]
		} else {
			weights[i] = math.Inf(1)
		}
	}
	mean, within = mean/classes, within/freedom
	// Noise alone gives the means a variance of σ²/n, give or take √(2/(classes − 1)) of that.
	between = (between-classes*mean*mean)/(classes-1) - (1+min(math.Sqrt(2/(classes-1)), 0.5))*within*inverses/classes
	if !(between > 0 && classes > 1) {
		clear(weights)
		clear(tests)
		return
	}
	bias := c.weights[fold][:k]
	for i := range weights {
		d := between / (between + within*weights[i]) * (c.means[i] - mean)
		weights[i], tests[i] = d/within, tested[i]-mean
		bias[i] -= d * weights[i] / 2
	}
}

// flush adds the waiting neurons' terms to the scores. The first row of weights holds their biases, and meets a row of ones.
func (c *classifier) flush(scores []float64, folds int) {
	k := len(c.concepts)
	for fold := range folds {
		for i := range k {
			c.tests[fold][i] = 1
		}
		simd.TMul(scores[fold*k*k:], c.tests[fold], c.weights[fold], k, c.waiting+1, k)
		clear(c.weights[fold][:k])
	}
	c.waiting = 0
}

// decide counts the tests in which the shown class scores highest. With real labels, it also tallies them without each replicate.
func (c *classifier) decide(scores [][]float64, folds int) (correct int) {
	k, total := len(c.concepts), make([]float64, len(c.concepts))
	for row := range folds * k {
		shown, start := row%k, c.random.IntN(k) // ties go to the first class from a random start
		best := func(scores []float64) int {
			at := floats.MaxIdx(scores)
			if later := slices.Index(scores[start:], scores[at]); later >= 0 {
				return start + later
			}
			return at
		}
		clear(total)
		for _, own := range scores {
			floats.Add(total, own[row*k:][:k])
		}
		decoded := best(total)
		if decoded == shown {
			correct++
		}
		if c.shuffle >= 0 {
			continue
		}
		c.confusions[shown*k+decoded].Add(1)
		for r, own := range scores {
			if own = own[row*k:][:k]; best(floats.SubTo(own, total, own)) == shown {
				c.without[r].Add(1)
			}
		}
	}
	return correct
}
