package selective

import (
	"math"
	"math/rand/v2"
	"testing"

	"neurovenn/recording"
)

// The constants of bestOfParts must follow any change to Parts.
func TestBestOfPartsIsStandardNormal(t *testing.T) {
	const cells, draws = 18, 500_000
	parts := Parts(recording.Span{End: cells})
	test, random := Test{Parts: parts}, rand.New(rand.NewPCG(1, 1))
	// Each cell has white noise, and a rate with this variance that the whole trial shares.
	for _, common := range []float64{0, 0.1} {
		spread := func(part recording.Span) float64 {
			return math.Sqrt(float64(part.Length()) * (1 + common*float64(part.Length())))
		}
		shared := common * float64(parts[early].Length()*parts[late].Length()) / spread(parts[early]) / spread(parts[late])
		levels, beyond := [...]float64{0.9, 0.5, 0.1, 0.01, 0.001}, [5]float64{}
		var walk [cells + 1]float64
		for range draws {
			rate := math.Sqrt(common) * random.NormFloat64()
			for i := range cells {
				walk[i+1] = walk[i] + rate + random.NormFloat64()
			}
			best := math.Inf(-1)
			for _, part := range parts {
				best = max(best, (walk[part.End]-walk[part.Start])/spread(part))
			}
			p := PValue(test.bestOfParts(best, shared))
			for i, level := range levels {
				if p < level {
					beyond[i]++
				}
			}
		}
		for i, level := range levels {
			if ratio := beyond[i] / draws / level; ratio > 1.1 || ratio < 0.9-2*common {
				t.Errorf("correlation %.2f: p < %g in %g of the draws", shared, level, beyond[i]/draws)
			}
		}
	}
}
