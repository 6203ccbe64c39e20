package findings

import (
	"math"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/internal/seq"
)

// MinNeurons is how many neurons two assemblies must hold between them, both as
// called and as estimated, for their overlap to be given.
const MinNeurons = 5

// Pair is the intersection of two assemblies.
type Pair struct {
	Concepts         [2]int
	Observed, Tested int     // as in its row of the intersections
	Share            float64 // of the neurons
	// Overlap is the intersection over the mean size of the two assemblies. Low and High
	// bound its 95% interval, for the population from which the neurons were drawn.
	// All three are NaN without MinNeurons.
	Overlap, Low, High float64
}

// Pairs returns the pairs among a model's intersections, in their order.
func Pairs(m *population.Model, x Intersections) (pairs []Pair) {
	singles := make([]*assemblies.Intersection, x.Concepts)
	extent := func(row *assemblies.Intersection) float64 { return m.Extent(float64(row.Tested)) }
	for i := range x.Rows {
		row := &x.Rows[i]
		if len(row.Concepts) == 1 {
			singles[row.Concepts[0]] = row
		}
		if len(row.Concepts) != 2 {
			continue
		}
		a, b, tested := singles[row.Concepts[0]], singles[row.Concepts[1]], float64(row.Tested)
		pair := Pair{[2]int(row.Concepts), row.Observed, row.Tested, row.Size / extent(row), math.NaN(), math.NaN(), math.NaN()}
		// Counted among the neurons that saw both.
		first, second := tested*a.Size/extent(a), tested*b.Size/extent(b)
		both := min(tested*pair.Share, first, second)
		if either := first + second - both; either >= MinNeurons && a.Observed+b.Observed-row.Observed >= MinNeurons {
			// The overlap is 2J/(1+J), where J = both/either is a binomial share.
			low, high := Wilson(both, either, 1, max(0, math.Pow(row.StdErr*tested/extent(row), 2)-0.25))
			pair.Overlap, pair.Low, pair.High = 2*both/(first+second), 2*low/(1+low), 2*high/(1+high)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// Wilson returns the 95% Wilson score interval for the proportion count/n, with the variance of
// sampling inflated by a design effect, and widened by the variance of the count itself.
func Wilson(count, n, inflation, variance float64) (low, high float64) {
	const z = 1.959964
	z2, share := z*z*inflation, count/n
	centre := (count + z2/2) / (n + z2)
	half, extra := math.Sqrt(z2*(count*(1-share)+z2/4))/(n+z2), z*math.Sqrt(variance)/n
	return max(0, share-math.Hypot(share-(centre-half), extra)), min(1, share+math.Hypot(centre+half-share, extra))
}

// Association says whether two concepts' assemblies overlap more than chance, and by how much.
type Association struct {
	Pair
	Subjects       int     // that the observed neurons come from
	Expected       float64 // the neurons that chance would have called for both
	PValue, QValue float64
	Score          float64 // −log PValue, or −∞ without the minimum support
	Associated     bool    // it is a finding; this and QValue are for the study to decide
}

// Associate gives the pairs among the intersections their tests.
func Associate(m *population.Model, x Intersections) []Association {
	callers := seq.Invert(m.Concepts, m.All, func(neuron pool.Unit) []int { return neuron.Called })
	pairs := Pairs(m, x) // in the order of the tests, unless there were too many for either
	return seq.Make(min(len(pairs), len(m.Tests)), func(i int) Association {
		a, test := Association{Pair: pairs[i], Score: math.Inf(-1)}, m.Tests[i]
		if a.Expected, a.PValue = test.Expected, math.Exp(-test.Evidence); a.Observed > 0 {
			observed := assemblies.Set(callers[test.A]).Common(callers[test.B])
			if _, a.Subjects = m.Sources(observed); m.Enough(observed) {
				a.Score = test.Evidence
			}
		}
		return a
	})
}
