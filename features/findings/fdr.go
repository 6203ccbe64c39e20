package findings

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"neurovenn/internal/seq"
)

// QValues is Benjamini and Hochberg's adjustment: the lowest false discovery
// rate at which each test is a discovery.
func QValues(pValues []float64) []float64 {
	scores := seq.Map(pValues, func(p float64) float64 { return -math.Log(p) })
	return newNull(float64(len(pValues)), nil, 0).QValues(scores)
}

// null says how many scores chance would put above a threshold. A score is −log p.
type null struct {
	tests, shuffles float64
	shuffled        []float64 // ascending
	// From start upwards, the shuffled scores are taken to fall off exponentially.
	start, above, scale float64
}

// newNull takes the number of tests, and the scores that they got in some shuffles, low ones aside.
// A few shuffles cannot reach far into the tail, so the highest scores are extrapolated, as peaks over a threshold.
func newNull(tests float64, shuffled []float64, shuffles int) null {
	n := null{tests: tests, shuffles: float64(max(shuffles, 1)), shuffled: slices.Sorted(slices.Values(shuffled)), start: math.Inf(1)}
	if peaks := n.shuffled[max(0, len(shuffled)-2*shuffles):]; len(peaks) > 0 {
		n.start = min(peaks[0], math.Log(tests)+math.Log(n.shuffles))
		if len(peaks) < len(shuffled) {
			n.start = n.shuffled[len(shuffled)-len(peaks)-1]
		}
		n.above, n.scale = float64(len(peaks))/n.shuffles, max(1, stat.Mean(peaks, nil)-n.start)
	}
	return n
}

// expected is the number of false scores that reach t: by their p-values or by the shuffles, whichever is more.
func (n null) expected(t float64) float64 {
	below, _ := slices.BinarySearch(n.shuffled, t)
	count := max(n.tests*math.Exp(-t), float64(len(n.shuffled)-below)/n.shuffles)
	if t > n.start {
		count = max(count, n.above*math.Exp((n.start-t)/n.scale))
	}
	return count
}

// QValues returns the lowest false discovery rate at which each score is a discovery.
func (n null) QValues(scores []float64) []float64 {
	order := seq.Where(len(scores), func(i int) bool { return scores[i] > math.Inf(-1) })
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	q, least := slices.Repeat([]float64{1}, len(scores)), 1.0
	for rank, i := range slices.Backward(order) {
		least = min(least, n.expected(scores[i])/float64(rank+1))
		q[i] = least
	}
	return q
}
