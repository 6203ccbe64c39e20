package response

import (
	"math"
	"math/rand/v2"
)

// Shuffler gives the z-scores that the units of one recording would have with its labels shuffled.
// All units get the same shuffles, so the noise that they share stays. Labels move only within a
// stretch of the recording, since the response test allows for slower changes.
type Shuffler struct {
	labels   [][]int32 // the real ones and then each shuffle's, by trial
	stretch  []int32   // by trial
	concepts int
}

// NewShuffler takes the concept of each trial, in the order of time.
func NewShuffler(labels []int32, concepts, shuffles int, seed uint64) *Shuffler {
	const stretches, leastRuns = 8, 12 // a stretch has so many runs of one concept, so that blocks are mixed too
	s, random := &Shuffler{labels: [][]int32{labels}, stretch: make([]int32, len(labels)), concepts: concepts}, rand.New(rand.NewPCG(seed, 3))
	starts, runs := []int{0}, 0
	for t, label := range labels {
		if t > 0 && label != labels[t-1] {
			start := starts[len(starts)-1]
			if runs++; runs >= leastRuns && t-start >= len(labels)/stretches && 2*(len(labels)-t) >= t-start {
				starts, runs = append(starts, t), 0
			}
		}
		s.stretch[t] = int32(len(starts) - 1)
	}
	starts = append(starts, len(labels))
	for range shuffles {
		shuffled := append([]int32(nil), labels...)
		for i, start := range starts[:len(starts)-1] {
			part := shuffled[start:starts[i+1]]
			random.Shuffle(len(part), func(a, b int) { part[a], part[b] = part[b], part[a] })
		}
		s.labels = append(s.labels, shuffled)
	}
	return s
}

// Scores takes a unit's counts on some trials, and returns its z-scores for the concepts that it saw, one shuffle after another.
//
// It permutes residuals: the root counts less the means of their concept and of their stretch. A concept's
// sum is standardised, and its skewness taken out by Wilson and Hilferty's cube root.
func (s *Shuffler) Scores(trials, counts []int32, seen []int) []float32 {
	residuals := make([]float64, len(trials))
	for i, count := range counts {
		residuals[i] = math.Sqrt(float64(count))
	}
	sums, sizes := make([]float64, max(s.concepts, len(s.stretch))), make([]float64, max(s.concepts, len(s.stretch)))
	sumBy := func(group []int32, groups int) {
		clear(sums[:groups])
		clear(sizes[:groups])
		for i, t := range trials {
			sums[group[t]] += residuals[i]
			sizes[group[t]]++
		}
	}
	for _, group := range [][]int32{s.labels[0], s.stretch} {
		sumBy(group, len(sums))
		for i, t := range trials {
			residuals[i] -= sums[group[t]] / sizes[group[t]]
		}
	}
	n, variance, skewness := float64(len(trials)), 0.0, 0.0
	for _, r := range residuals {
		variance, skewness = variance+r*r/n, skewness+r*r*r/n
	}
	skewness /= math.Pow(variance, 1.5)
	scores := make([]float32, 0, len(seen)*(len(s.labels)-1))
	for _, labels := range s.labels[1:] {
		sumBy(labels, s.concepts)
		for _, c := range seen {
			m, z := sizes[c], 0.0
			if spread := math.Sqrt(variance * m * (n - m) / (n - 1)); spread > 1e-6 {
				z = sums[c] / spread
				if g := skewness * (n - 2*m) / math.Sqrt(n*m*(n-m)); g > 0.01 {
					z = 6/g*(math.Cbrt(max(1+g*z/2, 0.1))-1) + g/6
				}
			}
			scores = append(scores, float32(z))
		}
	}
	return scores
}
