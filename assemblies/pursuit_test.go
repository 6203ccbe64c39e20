package assemblies

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const triples = 3 // the order of these tables

func subsets(concepts, most int) (all []Set) {
	for set := range All(concepts).subsets(most) {
		all = append(all, slices.Clone(set))
	}
	return all
}

func holds(members, set Set) bool {
	return !slices.ContainsFunc(set, func(c int) bool { return !slices.Contains(members, c) })
}

func intersection(regions Diagram, set Set) (size float64) {
	for _, r := range regions {
		if holds(r.Concepts, set) {
			size += r.Size
		}
	}
	return size
}

// plant draws distinct regions with sizes from 1/16 to 1.
func plant(random *rand.Rand, concepts, count int) (regions Diagram) {
	for _, mask := range random.Perm(1 << concepts)[:count] {
		members := slices.DeleteFunc(All(concepts), func(c int) bool { return mask>>c&1 == 0 })
		regions = append(regions, Region{Concepts: members, Size: float64(1+random.IntN(16)) / 16})
	}
	return regions
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(1+math.Abs(b)) }

func TestClimbsEndWhereNoFlipIsBetter(t *testing.T) {
	const concepts = 9
	random := rand.New(rand.NewPCG(1, 0))
	for _, stored := range []int{concepts, 200} { // the full layout and the sparse one
		l := wholeTable(t, concepts, stored, triples, 1e-11, func(Set) float64 { return random.NormFloat64() })
		terrain := newTerrain(l, ample(t), func(members int) float64 { return CountSubsets(members, triples) })
		score := func(members Set) (sum float64) {
			for _, set := range subsets(concepts, triples) {
				if size, _ := l.lookup(set); holds(members, set) {
					sum += size
				}
			}
			return sum / math.Sqrt(CountSubsets(len(members), triples))
		}
		var starts []start
		best := 0.0
		for _, members := range subsets(concepts, concepts) {
			starts, best = append(starts, start{members, toTheTop}), max(best, score(members))
		}
		peaks := terrain.peaks(l.size, starts, nil)
		if !near(peaks[0].score, best) {
			t.Errorf("the best peak scores %g, and the best pattern %g", peaks[0].score, best)
		}
		for _, p := range peaks {
			for c := range concepts {
				if next := p.pattern.Flip(c); !near(p.score, score(p.pattern)) || score(next) > p.score+1e-6 {
					t.Fatalf("%v scores %g, not %g, or %v is better", p.pattern, score(p.pattern), p.score, next)
				}
			}
		}
	}
}

func TestCentredProductsAgreeWithTheBasis(t *testing.T) {
	const concepts = 8
	regions := plant(rand.New(rand.NewPCG(2, 0)), concepts, 12)
	l := wholeTable(t, concepts, concepts, triples, 1e-11, func(set Set) float64 { return intersection(regions, set) })
	density, _ := densities(l)
	product := func(p, q Set) (sum float64) {
		for _, set := range subsets(concepts, triples) {
			term := 1.0
			for _, j := range set {
				centred := func(x Set) float64 { return float64(len(x.Common(Set{j}))) - density[j] }
				term *= centred(p) * centred(q) / (density[j] * (1 - density[j]))
			}
			sum += term
		}
		return sum
	}
	pool := newExplorer(l, ample(t), nil)
	for batch := range slices.Chunk(regions, 5) {
		var peaks []peak
		for _, r := range batch {
			peaks = append(peaks, peak{pattern: r.Concepts})
		}
		pool.add(peaks)
	}
	slopes, _, _ := pool.slopes(l.size)
	for i, a := range regions {
		withTable := 0.0
		for j, b := range regions {
			want := product(a.Concepts, b.Concepts)
			if withTable += b.Size * want; !near(pool.gram[i][j]*pool.length[i]*pool.length[j], want) {
				t.Fatalf("the product of %v and %v is not %g", a.Concepts, b.Concepts, want)
			}
		}
		if got := l.sum(slopes, a.Concepts); !near(got, withTable) {
			t.Errorf("the product of %v with the table is %g, want %g", a.Concepts, got, withTable)
		}
	}
}

// No diagram is closer if and only if no pattern has a positive product with the residual,
// and those in use have none.
func TestImpossibleTablesGetTheClosestDiagram(t *testing.T) {
	const concepts = 5
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 3))
		l := wholeTable(t, concepts, concepts, triples, 1e-11, func(set Set) float64 { return float64(random.IntN(16>>len(set))) / 8 })
		l.whole = true
		found := search{Options{Seed: seed}, ample(t), true}.pursue(l, nil)
		if found.outcome != impossible {
			t.Fatalf("seed %d: outcome %d", seed, found.outcome)
		}
		for _, members := range subsets(concepts, concepts) {
			slope := 0.0
			for _, set := range subsets(concepts, triples) {
				if size, _ := l.lookup(set); holds(members, set) {
					slope += size - intersection(found.regions, set)
				}
			}
			used := slices.ContainsFunc(found.regions.patterns(), members.equal)
			if slope > 1e-7 || used && slope < -1e-7 {
				t.Errorf("seed %d: the fit would improve along %v, by the slope %g", seed, members, slope)
			}
		}
	}
}

func TestPlantedRegionsAreFoundAndNoiseAddsNone(t *testing.T) {
	const concepts = 16
	for noise, want := range map[float64]outcome{0: exactFit, 0.01: noisyFit} {
		for seed := range uint64(3) {
			random := rand.New(rand.NewPCG(seed, 4))
			truth := plant(random, concepts, 25)
			size := func(set Set) float64 { return intersection(truth, set) + noise*random.NormFloat64() }
			l := wholeTable(t, concepts, concepts, triples, 1e-11, size)
			found := search{Options{Seed: seed}, ample(t), noise > 0}.pursue(l, nil)
			missed := slices.ContainsFunc(truth, func(r Region) bool {
				return !slices.ContainsFunc(found.regions, func(f Region) bool {
					return f.Concepts.equal(r.Concepts) && math.Abs(f.Size-r.Size) <= 2*noise+1e-9
				})
			})
			if found.outcome != want || missed || len(found.regions) != len(truth) || math.Abs(found.noise()-noise) > noise/5 {
				t.Errorf("noise %g, seed %d: outcome %d, %d regions, noise %g", noise, seed, found.outcome, len(found.regions), found.noise())
			}
		}
	}
}
