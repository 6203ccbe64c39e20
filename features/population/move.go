package population

import (
	"math"
	"slices"

	"neurovenn/features/association"
)

// move adds a class, drops some, or both.
type move struct {
	add  *class
	drop []*class

	gain    float64            // in log likelihood
	terms   []association.Term // the parts of that from the neurons concerned
	classes []*class           // those that it refits, the new one first
	weights []float64          // and their new weights
}

// concerned is the probability of a class from which a neuron takes part in a move.
const concerned = 0.02

// worker tries moves, on one goroutine.
type worker struct {
	evaluator
	*mixture
	place []int32 // by class, its place in a move plus one; 0 between calls
	cells []cell  // the rows of a move's neurons, by those places
}

// try fits the weights around a move, without making it. Only the neurons
// that it concerns may change their classes, which can only understate the gain.
func (w *worker) try(add *class, drop ...*class) move {
	mv := move{add: add, drop: drop, classes: []*class{add}, weights: []float64{0}}
	neurons, added, exposure := w.concern(&mv)
	return w.fit(mv, neurons, added, exposure)
}

// without drops a class and refits all neurons. Less its gain is the class's evidence, which try would overstate.
func (w *worker) without(c *class) move {
	neurons := make([]int32, len(w.mix))
	for n := range neurons {
		neurons[n] = int32(n)
	}
	return w.fit(move{drop: []*class{c}, classes: []*class{nil}, weights: []float64{0}}, neurons, make([]float64, len(neurons)), 1)
}

func (w *worker) fit(mv move, neurons []int32, added []float64, exposure float64) move {
	starts, before, outside := w.gather(&mv, neurons, added)
	mix, counts := make([]float64, len(neurons)), make([]float64, len(mv.classes))
	for iteration, moved := 0, 1.0; ; iteration++ {
		clear(counts)
		for i := range neurons {
			row, sum := w.cells[starts[i]:starts[i+1]], 1e-300
			for _, one := range row {
				sum += mv.weights[one.index] * one.likelihood
			}
			mix[i] = sum
			for _, one := range row {
				counts[one.index] += mv.weights[one.index] * one.likelihood / sum
			}
		}
		if moved < 0.05 || iteration == 15 {
			break
		}
		moved, mv.weights[0] = math.Abs(counts[0]-mv.weights[0]*exposure), counts[0]/exposure
		for k := 1; k < len(mv.classes); k++ {
			if c, members := mv.classes[k], counts[k]+outside[k]; mv.weights[k] > 0 {
				moved, mv.weights[k] = max(moved, math.Abs(members-mv.weights[k]*c.exposure)), members/c.exposure
			}
		}
	}
	mv.gain, mv.terms = -mv.weights[0]*exposure, make([]association.Term, len(neurons))
	for i, n := range neurons {
		mv.terms[i] = association.Term{Neuron: int(n), Value: math.Log(mix[i] / before[i])}
		mv.gain += mv.terms[i].Value
	}
	for k := 1; k < len(mv.classes); k++ {
		c := mv.classes[k]
		if mv.gain -= (mv.weights[k] - c.weight) * c.exposure; mv.weights[k] > 0 {
			mv.gain += outside[k] * math.Log(mv.weights[k]/c.weight)
		} else {
			mv.gain -= outside[k]
		}
	}
	return mv
}

// concern lists the neurons of a move, with their likelihoods in the new class, to which it gives a first weight.
// The other neurons' log likelihoods are linear in that weight, so they only lower its exposure.
func (w *worker) concern(mv *move) (neurons []int32, added []float64, exposure float64) {
	include := func(n int32) {
		if w.slot[n] == 0 {
			neurons, added = append(neurons, n), append(added, 0)
			w.slot[n] = int32(len(neurons))
		}
	}
	members := 0.0
	for _, c := range mv.drop {
		members += c.visible()
		for _, one := range c.cells {
			if w.member(c, one) > concerned {
				include(one.index)
			}
		}
	}
	if exposure = 1; mv.add != nil {
		likely := 0.0
		for _, one := range mv.add.cells {
			likely += one.likelihood / (one.likelihood + w.mix[one.index]*mv.add.exposure/10)
		}
		mv.weights[0], exposure = max(likely, members, 2)/mv.add.exposure, mv.add.exposure
		for _, one := range mv.add.cells {
			if w.slot[one.index] == 0 && mv.weights[0]*one.likelihood <= concerned*w.mix[one.index] {
				exposure -= one.likelihood / w.mix[one.index]
				continue
			}
			include(one.index)
			added[w.slot[one.index]-1] = one.likelihood
		}
		exposure = max(exposure, mv.add.exposure/4)
	}
	for _, n := range neurons {
		w.slot[n] = 0
	}
	return neurons, added, exposure
}

// gather lists the classes of a move's neurons, and copies their rows. It returns
// where each row starts, its likelihood before the move, and each class's members among the other neurons.
func (w *worker) gather(mv *move, neurons []int32, added []float64) (starts []int, before, outside []float64) {
	w.place, w.cells = slices.Grow(w.place, len(w.classes))[:len(w.classes)], w.cells[:0]
	starts, outside = make([]int, 1, len(neurons)+1), []float64{0}
	var touched []int32
	include := func(j int32) {
		if c := w.classes[j]; w.place[j] == 0 {
			w.place[j], touched = int32(len(mv.classes)), append(touched, j)
			mv.classes, mv.weights, outside = append(mv.classes, c), append(mv.weights, c.weight), append(outside, c.visible())
		}
	}
	for _, c := range mv.drop {
		include(int32(slices.Index(w.classes, c)))
		mv.weights[len(mv.weights)-1] = 0
	}
	for i, n := range neurons {
		w.cells, before = append(w.cells, cell{0, added[i]}), append(before, w.mixOf(n))
		for _, one := range w.rows[n] {
			if weight := w.classes[one.index].weight; weight > 0 {
				include(one.index)
				w.cells = append(w.cells, cell{w.place[one.index], one.likelihood})
				outside[w.place[one.index]] -= weight * one.likelihood / before[i]
			}
		}
		starts = append(starts, len(w.cells))
	}
	for k, j := range touched {
		w.place[j], outside[k+1] = 0, max(outside[k+1], w.classes[j].prior())
	}
	return starts, before, outside
}

// members is how many visible members the new class of a move would have.
func (mv *move) members() float64 { return mv.weights[0] * mv.add.exposure }

// apply makes a move that was tried on the mixture as it now is. The other neurons' mix hardly changes, and waits for fitWeights.
func (m *mixture) apply(mv move) {
	for k, c := range mv.classes {
		if c != nil {
			c.weight = mv.weights[k]
		}
	}
	if mv.add != nil {
		m.classes = append(m.classes, mv.add)
		m.index(len(m.classes) - 1)
	}
	for _, term := range mv.terms {
		m.mix[term.Neuron] = m.mixOf(int32(term.Neuron))
	}
}

func (m *mixture) mixOf(neuron int32) float64 {
	sum := 1e-300
	for _, one := range m.rows[neuron] {
		sum += m.classes[one.index].weight * one.likelihood
	}
	return sum
}
