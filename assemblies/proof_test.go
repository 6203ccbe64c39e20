package assemblies

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
)

// With four concepts every diagram can be tried. A set is a bit mask here.
const four, masks = 4, 1 << 4

// Every size that arises is a whole number of parts of this grain, so rounding to it is exact.
const grain = 5040

// diagram holds a size for each pattern.
type diagram [masks]float64

func members(mask int) Set {
	return slices.DeleteFunc(All(four), func(c int) bool { return mask>>c&1 == 0 })
}

func maskOf(set Set) (mask int) {
	for _, c := range set {
		mask |= 1 << c
	}
	return mask
}

func masksUpTo(order int) Set {
	return slices.DeleteFunc(All(masks), func(mask int) bool { return bits.OnesCount(uint(mask)) > order })
}

func byMask(regions Diagram) (d diagram) {
	for _, r := range regions {
		d[maskOf(r.Concepts)] += math.Round(r.Size*grain) / grain
	}
	return d
}

func (d diagram) regions() (regions Diagram) {
	for mask, size := range d {
		if size != 0 {
			regions = append(regions, Region{Concepts: members(mask), Size: size})
		}
	}
	return regions
}

func (d diagram) intersection(set int) (size float64) {
	for mask := range d {
		if mask&set == set {
			size += d[mask]
		}
	}
	return size
}

func (d diagram) table(t *testing.T, order int) *lattice {
	return wholeTable(t, four, four, order, 1e-10, func(set Set) float64 { return d.intersection(maskOf(set)) })
}

// vertices solves the table on every basis of masks, and keeps the solutions without
// a negative size. Every diagram for the table is a mean of these. The smallest come first.
func (d diagram) vertices(order int) (found []diagram) {
	sets := masksUpTo(order)
	n := len(sets)
	sizes := mat.NewVecDense(n, nil)
	for i, set := range sets {
		sizes.SetVec(i, d.intersection(set))
	}
	a, x := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	var lu mat.LU
	for _, basis := range combin.Combinations(masks, n) {
		a.Apply(func(i, j int, _ float64) float64 { return float64(1 - min(sets[i]&^basis[j], 1)) }, a)
		if lu.Factorize(a); math.Abs(lu.Det()) < 0.5 || lu.SolveVecTo(x, false, sizes) != nil || mat.Min(x) < -1e-9 {
			continue
		}
		var vertex diagram
		for j, mask := range basis {
			vertex[mask] = math.Round(x.AtVec(j)*grain) / grain
		}
		if !slices.Contains(found, vertex) {
			found = append(found, vertex)
		}
	}
	slices.SortStableFunc(found, func(a, b diagram) int { return len(a.regions()) - len(b.regions()) })
	return found
}

func draw(seed uint64, most int) (d diagram) {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, mask := range random.Perm(masks)[:1+random.IntN(most)] {
		d[mask] = float64(1 + random.IntN(4))
	}
	return d
}

func TestStandingAndForcedRegionsAgreeWithEveryVertex(t *testing.T) {
	met := map[standing]int{}
	for seed := range uint64(120) {
		order := 3 - min(int(seed%3), 1)
		d := draw(seed, 5*order)
		l, vertices := d.table(t, order), d.vertices(order)
		want := smallest
		if len(vertices) == 1 {
			want = sole
		} else if len(vertices[0].regions()) == len(vertices[1].regions()) {
			want = tied
		}
		met[want]++

		// The proof starts from the largest vertex, and has to find the smallest.
		got, diagrams := examine(l, vertices[len(vertices)-1].regions(), ample(t))
		if got != want && (want != sole || got != smallest) {
			t.Errorf("seed %d: standing %d, want %d", seed, got, want)
		}
		for _, regions := range diagrams {
			if !slices.Contains(vertices, byMask(regions)) || len(regions) != len(vertices[0].regions()) {
				t.Errorf("seed %d: %v is no smallest diagram", seed, byMask(regions))
			}
		}
		forced, _ := peel(l)
		for mask, size := range byMask(forced) {
			if size > 0 && slices.ContainsFunc(vertices, func(v diagram) bool { return v[mask] != size }) {
				t.Errorf("seed %d: some diagram lacks the forced region %v", seed, members(mask))
			}
		}
	}
	if min(met[sole], met[smallest], met[tied]) < 5 {
		t.Errorf("too few cases of some standing: %v", met)
	}
}

func TestRivalsAreSeparatedOnlyFromASoleDiagram(t *testing.T) {
	for seed := range uint64(60) {
		vertices := draw(seed, 9).vertices(2)
		l, regions, budget := vertices[0].table(t, 2), vertices[0].regions(), ample(t)
		others, _ := rivals(l, regions, budget)
		if _, separated := separate(l, regions.patterns(), others, budget); separated != (len(vertices) == 1) {
			t.Errorf("seed %d: separated is %t, with %d vertices", seed, separated, len(vertices))
		}
	}
}

func TestViolationIsANegativeCount(t *testing.T) {
	for seed := range uint64(200) {
		d := draw(seed, 12)
		d[seed%masks] -= float64(seed / masks % 5)
		counts := map[string]float64{} // the negative ones
		for _, set := range masksUpTo(3) {
			for in := range masks {
				count := 0.0
				for mask, size := range d {
					if mask&set == in {
						count += size
					}
				}
				if count < 0 {
					counts[fmt.Sprint(members(in), members(set&^in))] = count
				}
			}
		}
		v := worstViolation(d.table(t, 3))
		if found := v.z > 0; found != (len(counts) > 0) || v.count != counts[fmt.Sprint(v.in, v.out)] {
			t.Errorf("seed %d: got %+v, %t; the negative counts are %v", seed, v, found, counts)
		}
	}
}
