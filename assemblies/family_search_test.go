package assemblies

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// plantedBlocks returns correlations of 0.3 for each set that two concepts share, with normal noise.
func plantedBlocks(n int, sets [][]int, sd float64, random *rand.Rand) matrix {
	m := matrix{n, make([]float64, n*n)}
	for a := range n {
		for b := range a {
			x := sd * random.NormFloat64()
			for _, set := range sets {
				if slices.Contains(set, a) && slices.Contains(set, b) {
					x += 0.3
				}
			}
			m.row(a)[b], m.row(b)[a] = x, x
		}
		m.row(a)[a] = 1
	}
	return m
}

func TestLinkageMatchesMergingTheClosestEachTime(t *testing.T) {
	for seed := range uint64(30) {
		m := plantedBlocks(3+int(seed%12), nil, 0.2, rand.New(rand.NewPCG(seed, 1)))
		var clusters [][]int
		var want, got []float64
		for c := range m.n {
			clusters = append(clusters, []int{c})
		}
		for len(clusters) > 1 {
			best, first, second := math.Inf(-1), 0, 0
			for j, y := range clusters {
				for i, x := range clusters[:j] {
					mean := 0.0
					for _, a := range x {
						for _, b := range y {
							mean += m.row(a)[b] / float64(len(x)*len(y))
						}
					}
					if mean > best {
						best, first, second = mean, i, j
					}
				}
			}
			clusters[first] = append(clusters[first], clusters[second]...)
			clusters, want = slices.Delete(clusters, second, second+1), append(want, best)
		}
		for nodes := []*node{averageLinkage(m)}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].children...) {
			if nodes[0].children != nil {
				got = append(got, nodes[0].height)
			}
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("seed %d: merged at %.3f, want %.3f", seed, got, want)
		}
	}
}

// Each concept is nearest to the next by a rounding error.
func TestLinkageEndsWhenEqualsPreferEachOtherInACircle(t *testing.T) {
	const high, low = 0.5 + 1e-16, 0.5
	root := averageLinkage(matrix{3, []float64{1, high, low, low, 1, high, high, low, 1}})
	if len(root.concepts) != 3 || math.Abs(root.height-0.5) > 1e-12 {
		t.Errorf("merged %v at %g", root.concepts, root.height)
	}
}

func TestSearchFindsBlocksThatCross(t *testing.T) {
	const side, seeds, sd = 5, 20, 0.04
	sets := make([][]int, 2*side)
	for c := range side * side {
		sets[c/side], sets[side+c%side] = append(sets[c/side], c), append(sets[side+c%side], c)
	}
	right := 0
	for seed := range uint64(seeds) {
		for _, set := range searchBlocks(plantedBlocks(side*side, sets, sd, rand.New(rand.NewPCG(seed, 2))), side*side*sd*sd) {
			if slices.ContainsFunc(sets, func(want []int) bool { return set.equal(want) }) {
				right++
			}
		}
	}
	if all := seeds * len(sets); 10*right < 9*all {
		t.Errorf("found %d of %d", right, all)
	}
}
