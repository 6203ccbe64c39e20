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

// try fits the weights around a move, without making it. Only the neurons that it concerns may change their classes, which can only
// understate the gain. The others' log likelihoods are linear in the new class's weight, so they only lower its exposure.
func (w *worker) try(add *class, drop ...*class) move {
	w.neurons.reset(len(w.All))
	members := 0.0
	for _, c := range drop {
		members += c.visible()
		for _, one := range c.cells {
			if w.member(c, one) > concerned {
				w.neurons.place(one.index)
			}
		}
	}
	added := make([]float64, len(w.neurons.items))
	if add == nil {
		return w.fit(move{drop: drop}, added, 0, 1)
	}
	likely := 0.0
	for _, one := range add.cells {
		likely += one.likelihood / (one.likelihood + w.mix[one.index]*add.exposure/10)
	}
	weight, exposure := max(likely, members, 2)/add.exposure, add.exposure
	for _, one := range add.cells {
		if at := w.neurons.places[one.index]; at > 0 {
			added[at-1] = one.likelihood
		} else if weight*one.likelihood <= concerned*w.mix[one.index] {
			exposure -= one.likelihood / w.mix[one.index]
		} else {
			w.neurons.place(one.index)
			added = append(added, one.likelihood)
		}
	}
	return w.fit(move{add: add, drop: drop}, added, weight, max(exposure, add.exposure/4))
}

// without drops a class and refits all neurons. Less its gain is the class's evidence, which try would overstate.
func (w *worker) without(c *class) move {
	w.neurons.reset(len(w.All))
	for n := range w.All {
		w.neurons.place(int32(n))
	}
	return w.fit(move{drop: []*class{c}}, make([]float64, len(w.All)), 0, 1)
}

// fit runs expectation–maximisation on the listed neurons, given their likelihoods in the new class and its first weight.
func (w *worker) fit(mv move, added []float64, weight, exposure float64) move {
	mv.classes, mv.weights = []*class{mv.add}, []float64{weight}
	neurons := w.neurons.items
	starts, before, outside := w.gather(&mv, added)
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

// gather lists the classes of a move's neurons, and copies their rows. It returns
// where each row starts, its likelihood before the move, and each class's members among the other neurons.
func (w *worker) gather(mv *move, added []float64) (starts []int, before, outside []float64) {
	w.touched.reset(len(w.classes))
	w.cells, starts, outside = w.cells[:0], []int{0}, []float64{0}
	place := func(j int32) int32 {
		k := 1 + w.touched.place(j)
		if c := w.classes[j]; int(k) == len(outside) {
			mv.classes, mv.weights, outside = append(mv.classes, c), append(mv.weights, c.weight), append(outside, c.visible())
		}
		return k
	}
	for _, c := range mv.drop {
		k := place(int32(slices.Index(w.classes, c)))
		mv.weights[k] = 0
	}
	for i, n := range w.neurons.items {
		w.cells, before = append(w.cells, cell{0, added[i]}), append(before, w.mixOf(n))
		for _, one := range w.rows[n] {
			if weight := w.classes[one.index].weight; weight > 0 {
				k := place(one.index)
				w.cells, outside[k] = append(w.cells, cell{k, one.likelihood}), outside[k]-weight*one.likelihood/before[i]
			}
		}
		starts = append(starts, len(w.cells))
	}
	for k := 1; k < len(outside); k++ {
		outside[k] = max(outside[k], keptAlive[mv.classes[k].kind])
	}
	return starts, before, outside
}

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
