package selective

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func urnOf(counts []Level) *urn {
	var h histogram
	h.add(counts, 1)
	return h.pour()
}

// burstyCounts draws counts of about this mean, Poisson events of geometric size,
// and returns their square roots in sixteenths.
func burstyCounts(random *rand.Rand, n int, mean float64) []Level {
	counts := make([]Level, n)
	for i := range counts {
		for t := random.ExpFloat64(); t < mean/2; t += random.ExpFloat64() {
			for counts[i]++; random.IntN(2) == 0; {
				counts[i]++
			}
		}
		counts[i] = Level(16*math.Sqrt(float64(counts[i])) + 0.5)
	}
	return counts
}

func TestEnumerationMatchesEverySubset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		counts := burstyCounts(random, 4+random.IntN(9), 3*random.Float64())
		n := 1 + random.IntN(len(counts)-1)
		var sums []float64
		for subset := range uint(1) << len(counts) {
			if bits.OnesCount(subset) != n {
				continue
			}
			var sum float64
			for i, count := range counts {
				sum += float64(subset>>i&1) * float64(count)
			}
			sums = append(sums, sum)
		}
		observed := sums[random.IntN(len(sums))]
		var above, equal float64
		for _, sum := range sums {
			if math.Abs(sum-observed) < 1e-9 {
				equal += 1 / float64(len(sums))
			} else if sum > observed {
				above += 1 / float64(len(sums))
			}
		}
		tail, ok := urnOf(counts).enumerate(n, observed)
		if !ok || math.Abs(PValue(tail.Strict)-above-equal) > 1e-7 || math.Abs(PValue(tail.Mid)-above-equal/2) > 1e-7 {
			t.Fatalf("%d of %v reach %g with p = %g and mid-p = %g; got %g and %g (listed: %v)",
				n, counts, observed, above+equal, above+equal/2, PValue(tail.Strict), PValue(tail.Mid), ok)
		}
	}
}

func TestTailsMatchDrawnPermutations(t *testing.T) {
	const draws = 400_000
	random := rand.New(rand.NewPCG(2, 2))
	for _, c := range []struct {
		trials, n int
		mean      float64
	}{
		{320, 8, 0.03}, {320, 8, 0.2}, {320, 8, 1}, {320, 8, 20}, {600, 6, 0.5},
		{40, 20, 0.5}, {40, 20, 5}, {30, 25, 2}, {2000, 1, 3}, {2000, 2, 3}, {2000, 40, 0.05},
	} {
		counts := burstyCounts(random, c.trials, c.mean)
		u := urnOf(counts)
		sums := make([]float64, draws)
		for i := range sums {
			for j := range c.n {
				k := j + random.IntN(c.trials-j)
				counts[j], counts[k] = counts[k], counts[j]
				sums[i] += float64(counts[j])
			}
		}
		slices.Sort(sums)
		for _, level := range []float64{0.5, 0.05, 0.01, 0.001} {
			sum := sums[int(draws*(1-level))]
			from, _ := slices.BinarySearch(sums, sum-1e-9)
			to, _ := slices.BinarySearch(sums, sum+1e-9)
			atLeast, mid := 1-float64(from)/draws, 1-float64(from+to)/2/draws
			tail := u.Tail(c.n, sum)
			if ratio := PValue(tail.Mid) / mid; ratio < 0.8 || ratio > 1.25 {
				t.Errorf("%+v: mid-p is %g, but %g of the draws", c, PValue(tail.Mid), mid)
			}
			if PValue(tail.Strict) < 0.75*atLeast {
				t.Errorf("%+v: p is %g, but %g of the draws", c, PValue(tail.Strict), atLeast)
			}
		}
	}
}

func TestTailsRiseToTheHighestSum(t *testing.T) {
	counts := burstyCounts(rand.New(rand.NewPCG(3, 3)), 6000, 10)
	u := urnOf(counts)
	for _, n := range []int{8, 50, 3000} {
		_, most := extremes(u.classes, n)
		mean, last := float64(n)*u.mean, math.Inf(-1)
		for step := range 41 {
			sum := mean + (most-mean)*float64(step)/40
			z := u.Tail(n, sum).Mid
			if !(z >= last && z <= maxZ) {
				t.Fatalf("%d balls, step %d: z went from %g to %g", n, step, last, z)
			}
			last = z
		}
	}
}
