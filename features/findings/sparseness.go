package findings

import (
	"cmp"
	"slices"

	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/internal/seq"
)

// Sparseness is the proportion of neurons that belong to one concept's assembly.
type Sparseness struct {
	Concept        int
	Area           string // "" for all areas together
	Tested, Called int    // neurons
	// Share is the posterior mean among them. Low and High bound the 95% interval for
	// the population from which the recordings were drawn.
	Share, Low, High float64
}

// Shares returns a row for each concept in all areas, and in each named area
// that saw it, sorted by concept and area.
func Shares(m *population.Model) (rows []Sparseness) {
	areas, lines := seq.Set(m.All, func(neuron pool.Unit) string { return neuron.Area }), calibrate(m)
	areas[""] = true
	for area := range areas {
		samples := sampleAssemblies(m, func(n int) bool { return area == "" || m.All[n].Area == area })
		spread := spreadOverRecordings(samples)
		for c, s := range samples {
			if s.tested > 0 {
				if l := lines[c]; area != "" {
					s.responding = min(max((s.responding-l.base*s.weight)/l.slope, 0), s.weight)
					s.variance /= l.slope * l.slope
				}
				designEffect := (1 + spread*s.share()*s.squares/s.weight) * s.weight / float64(s.tested)
				low, high := Wilson(s.responding, s.weight, designEffect, s.variance)
				rows = append(rows, Sparseness{c, area, s.tested, s.called, s.share(), low, high})
			}
		}
	}
	slices.SortFunc(rows, func(a, b Sparseness) int { return cmp.Or(a.Concept-b.Concept, cmp.Compare(a.Area, b.Area)) })
	return rows
}

// line gives a concept's mean posterior among neurons of which some share responds to it: base + slope·share.
type line struct{ base, slope float64 }

// calibrate returns a line for each concept. The model knows nothing of areas, so it draws
// each towards the pool; the line undoes that. A posterior q averages Σq²/Σq among the
// neurons that respond, and Σq(1−q)/Σ(1−q) among the others.
func calibrate(m *population.Model) []line {
	const minSlope = 0.25 // with less, the neurons say too little of the concept to tell areas apart
	sums := make([]struct{ neurons, q, squares float64 }, m.Concepts)
	for n, neuron := range m.All {
		for _, c := range neuron.Seen {
			sums[c].neurons += m.Weight[n]
		}
		for c, q := range m.Responds[n] {
			sums[c].q, sums[c].squares = sums[c].q+m.Weight[n]*q, sums[c].squares+m.Weight[n]*q*q
		}
	}
	lines := make([]line, m.Concepts)
	for c, s := range sums {
		base := (s.q - s.squares) / (s.neurons - s.q)
		if lines[c] = (line{base, s.squares/s.q - base}); !(lines[c].slope >= minSlope) {
			lines[c] = line{0, 1}
		}
	}
	return lines
}

// assemblySample is the neurons that saw one concept, each with its weight.
type assemblySample struct {
	tested, called       int
	weight               float64
	responding, variance float64 // over the posterior
	// Sums over recordings, of weight n with x responding in each: n², n·x and x².
	squares, products, respondingSquares float64
}

func (s assemblySample) share() float64 { return min(s.responding/s.weight, 1) }

// sampleAssemblies returns a sample of some neurons for each concept.
func sampleAssemblies(m *population.Model, within func(neuron int) bool) []assemblySample {
	type tally struct{ weight, responding float64 }
	samples, tallies := make([]assemblySample, m.Concepts), make([][]tally, len(m.All))
	var recordings [][]tally // in order of their first neurons, then by concept
	index := map[int]int{}
	for n, neuron := range m.All {
		if !within(n) {
			continue
		}
		r := seq.Number(index, neuron.Recording)
		if r == len(recordings) {
			recordings = append(recordings, make([]tally, m.Concepts))
		}
		tallies[n] = recordings[r]
		for _, c := range neuron.Seen {
			samples[c].tested++
			tallies[n][c].weight += m.Weight[n]
		}
		for _, c := range neuron.Called {
			samples[c].called++
		}
	}
	counts := make([]float64, m.Concepts)
	for draw := range population.Draws {
		for n, concepts := range m.Responses(draw) {
			for i := 0; tallies[n] != nil && i < len(concepts); i++ {
				counts[concepts[i]] += m.Weight[n]
				tallies[n][concepts[i]].responding += m.Weight[n] / population.Draws
			}
		}
		for c, n := range counts {
			samples[c].variance, counts[c] = samples[c].variance+n*n/population.Draws, 0
		}
	}
	for c := range samples {
		s := &samples[c]
		for _, recording := range recordings {
			n, x := recording[c].weight, recording[c].responding
			s.weight, s.responding = s.weight+n, s.responding+x
			s.squares, s.products, s.respondingSquares = s.squares+n*n, s.products+n*x, s.respondingSquares+x*x
		}
		s.responding = min(s.responding, s.weight)
		s.variance = max(0, s.variance-s.responding*s.responding)
	}
	return samples
}

// spreadOverRecordings is the squared coefficient of variation of an assembly's
// share from recording to recording, beyond what drawing neurons gives. One
// concept has too few neurons to tell, so it is taken over them all.
func spreadOverRecordings(samples []assemblySample) float64 {
	var excess, scale float64
	for _, s := range samples {
		if s.responding < 1 {
			continue
		}
		share, freedom := s.share(), 1-s.squares/(s.weight*s.weight)
		deviations := s.respondingSquares - 2*share*s.products + share*share*s.squares
		excess += deviations/s.responding - freedom*(1-share)
		scale += freedom * share * s.squares / s.weight
	}
	return max(0, excess) / (scale + 0.01)
}
