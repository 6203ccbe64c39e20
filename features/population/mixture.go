package population

import (
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/internal/seq"
)

// mixture gives each neuron the likelihood Σ weight·likelihood over the classes. Its log likelihood is
// that of a Poisson process, Σ log of that − Σ weight·exposure, so the weights need not add up to 1.
type mixture struct {
	*hits
	strength  byStrength // the distribution of the neurons' strengths
	classes   []*class
	rows      [][]cell  // by neuron
	mix       []float64 // by neuron
	reference []float64 // mix with the background alone
}

// keptAlive is the neurons that a class of each kind has beforehand, so that none of the background's dies out.
var keptAlive = [...]float64{silent: 0.2, background: 0.2, family: 0.2, region: 1e-6}

// newMixture fits silent neurons and the background.
func newMixture(h *hits) *mixture {
	m := &mixture{hits: h, strength: pool.UsualStrengths(), reference: h.silent}
	m.rows, m.mix = make([][]cell, len(h.All)), make([]float64, len(h.All))
	none, all, w := &class{weight: 1, exposure: float64(len(h.All))}, assemblies.All(h.Concepts), m.newWorker()
	none.cells = seq.Make(len(h.All), func(n int) cell { return cell{int32(n), h.silent[n]} })
	m.classes = []*class{none}
	for step := 1; step < len(h.rates); step++ {
		c := &class{kind: background, concepts: all, weight: 0.02, levels: []level{{share: 1, step: step, chance: h.rates[step]}}}
		m.classes = append(m.classes, w.evaluate(c, 0.002))
	}
	m.fitWeights()
	m.refit(2)
	m.reference = slices.Clone(m.mix)
	return m
}

// refit takes steps of expectation–maximisation for the levels and the strengths.
func (m *mixture) refit(steps int) {
	for range steps {
		var got, expected byStrength
		for _, c := range m.classes[1:] {
			m.tally(c, &got, &expected)
		}
		m.strength = pool.FitStrengths(got, expected)
		for _, c := range m.classes[1:] {
			c.weigh(&m.strength)
		}
		m.fitWeights()
	}
}

// fitWeights forgets the classes that were dropped, and runs expectation–maximisation
// until no class gains or loses a noticeable part of a neuron.
func (m *mixture) fitWeights() {
	m.classes = slices.DeleteFunc(m.classes, func(c *class) bool { return c.weight == 0 })
	for iteration, moved := 0, 1.0; ; iteration++ {
		clear(m.mix)
		for _, c := range m.classes {
			for _, one := range c.cells {
				m.mix[one.index] += c.weight * one.likelihood
			}
		}
		if moved < 0.02 || iteration == 30 {
			break
		}
		moved = 0
		for _, c := range m.classes {
			members := keptAlive[c.kind]
			for _, one := range c.cells {
				members += m.member(c, one)
			}
			moved, c.weight = max(moved, math.Abs(members-c.visible())/math.Sqrt(members+1)), members/c.exposure
		}
	}
	for n := range m.rows {
		m.rows[n] = m.rows[n][:0]
	}
	for j := range m.classes {
		m.index(j)
	}
}

func (m *mixture) index(j int) {
	for _, one := range m.classes[j].cells {
		m.rows[one.index] = append(m.rows[one.index], cell{int32(j), one.likelihood})
	}
}

// visible is the expected number of a class's visible members.
func (c *class) visible() float64 { return c.weight * c.exposure }

// member is the probability that the neuron of one of a class's cells is in it.
func (m *mixture) member(c *class, one cell) float64 {
	return c.weight * one.likelihood / m.mix[one.index]
}

// probability is that of a neuron's being in some class of a kind.
func (m *mixture) probability(neuron int, of kind) (sum float64) {
	for _, one := range m.rows[neuron] {
		if c := m.classes[one.index]; c.kind == of {
			sum += c.weight * one.likelihood
		}
	}
	return sum / m.mix[neuron]
}

// of returns the classes that are not dropped, of one kind after another.
func (m *mixture) of(kinds ...kind) (classes []*class) {
	for _, k := range kinds {
		classes = append(classes, seq.Filter(m.classes, func(c *class) bool { return c.kind == k && c.weight != 0 })...)
	}
	return classes
}

// region returns the region of some concepts, or nil.
func (m *mixture) region(concepts assemblies.Set) *class {
	for _, c := range m.classes {
		if c.kind == region && c.weight > 0 && slices.Equal(c.concepts, concepts) {
			return c
		}
	}
	return nil
}
