package echelon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"neurovenn/assemblies"
	"neurovenn/internal/median"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// Limits on an Experiment.
const (
	MaxConcepts = 60
	MaxRegions  = 256
	MaxRuns     = 10_000 // flip probabilities × repeats
	MaxRows     = 50_000 // of a table: the sets of up to Order concepts
)

// effort is the fraction of the usual search that one recovery gets.
const effort = 0.02

// Experiment describes the paper's test of smoothed recovery.
type Experiment struct {
	Concepts int       `json:"concepts"`
	Regions  int       `json:"regions"`
	Order    int       `json:"order"`
	Flips    []float64 `json:"flips"`   // the probabilities q with which each membership is flipped
	Repeats  int       `json:"repeats"` // diagrams for each q
	Seed     uint64    `json:"seed"`
	Jobs     int       `json:"-"` // cores to use; 0 means all. The result does not depend on it.
}

// DefaultExperiment returns 20 diagrams of 16 regions on 12 concepts, seen up to triples, for each of eight q.
func DefaultExperiment() Experiment {
	return Experiment{Concepts: 12, Regions: 16, Order: 3, Flips: []float64{0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5}, Repeats: 20}
}

// Validate returns an error that names the first unusable option.
func (e Experiment) Validate() error {
	if err := option.Within("Order", e.Order, assemblies.MinOrder, assemblies.MaxOrder); err != nil {
		return err
	}
	if err := option.Within("Concepts", e.Concepts, e.Order+2, MaxConcepts); err != nil {
		return fmt.Errorf("%w at order %d", err, e.Order)
	}
	if rows := assemblies.CountSubsets(e.Concepts, e.Order); rows > MaxRows {
		return option.Errorf("%s %d and %s %d give tables of %.0f rows; the limit is %d",
			option.Name("Concepts"), e.Concepts, option.Name("Order"), e.Order, rows, MaxRows)
	}
	if err := option.Within("Regions", e.Regions, 2<<e.Order, min(MaxRegions, 1<<(e.Concepts-1))); err != nil {
		return fmt.Errorf("%w for this order and these concepts", err)
	}
	if len(e.Flips) == 0 || slices.ContainsFunc(e.Flips, func(q float64) bool { return !(q >= 0 && q <= 0.5) }) {
		return option.Errorf("%s is %v, but must be probabilities from 0 to 0.5", option.Name("Flips"), e.Flips)
	}
	if err := option.Within("Repeats", e.Repeats, 1, MaxRuns/len(e.Flips)); err != nil {
		return option.Errorf("%w for %d values of %s", err, len(e.Flips), option.Name("Flips"))
	}
	return nil
}

// Point is the outcome at one flip probability.
type Point struct {
	Flip      float64
	Recovered float64 // proportion of the diagrams that were recovered exactly, and not found ambiguous
	Margin            // medians over the diagrams
}

// Perturb starts from a diagram that its intersections cannot determine, flips
// each region's membership of each concept with probability q, and tries to
// recover the result from its exact intersections. It returns a point for each q.
func Perturb(ctx context.Context, e Experiment) ([]Point, error) {
	if err := e.Validate(); err != nil {
		return nil, err
	}
	runs := make([]Point, len(e.Flips)*e.Repeats)
	err := parallel.For(ctx, len(runs), e.Jobs, func(_, i int) (err error) {
		runs[i], err = e.run(ctx, e.Flips[i/e.Repeats], i%e.Repeats)
		return err
	})
	if err != nil {
		return nil, err
	}
	return seq.Map(slices.Collect(slices.Chunk(runs, e.Repeats)), summarize), nil
}

// run tries one diagram. A repeat draws the same numbers for every q, so its flips only add up as q rises.
func (e Experiment) run(ctx context.Context, q float64, repeat int) (p Point, err error) {
	random := rand.New(rand.NewPCG(e.Seed, uint64(repeat)))
	truth := flip(e.degenerate(random), e.Concepts, q, random)
	table := truth.Intersections(e.Concepts, e.Order)
	found, err := assemblies.Recover(ctx, table, assemblies.Options{Seed: e.Seed, Jobs: 1, Effort: effort})
	if err != nil {
		return p, err
	}
	same := func(a, b assemblies.Region) bool { return a.Size == b.Size && slices.Equal(a.Concepts, b.Concepts) }
	if p.Flip = q; found.Verdict != assemblies.Ambiguous && slices.EqualFunc(found.Diagram, truth, same) {
		p.Recovered = 1
	}
	p.Margin, err = margin(ctx, truth, e.Concepts, e.Order)
	return p, err
}

// degenerate returns regions that share half of the concepts, and count in
// binary on the first few. Among them are all subsets of order+1 concepts, and
// moving units from the even subsets to the odd ones changes no intersection.
func (e Experiment) degenerate(random *rand.Rand) (d assemblies.Diagram) {
	counting := bits.Len(uint(e.Regions - 1))
	names := random.Perm(e.Concepts)
	common := assemblies.Set(slices.Sorted(slices.Values(names[counting:][:(e.Concepts-counting+1)/2])))
	for region := range e.Regions {
		set := common.Union(seq.Pick(names, seq.Where(counting, func(bit int) bool { return region>>bit&1 == 1 })))
		d = append(d, assemblies.Region{Concepts: set, Size: float64(10 + random.IntN(91))})
	}
	return d
}

// flip returns d with memberships flipped. Regions that come to have the same concepts become one.
func flip(d assemblies.Diagram, concepts int, q float64, random *rand.Rand) (flipped assemblies.Diagram) {
	for _, r := range d {
		set := seq.Where(concepts, func(c int) bool { return r.Concepts.Has(c) != (random.Float64() < q) })
		flipped = append(flipped, assemblies.Region{Concepts: set, Size: r.Size})
	}
	flipped = flipped.Merged()
	flipped.Sort()
	return flipped
}

// summarize gives each margin the mean of its two medians, or NaN if any run has that.
func summarize(runs []Point) Point {
	middle := func(of func(Point) float64) float64 {
		values := seq.Map(runs, of)
		if floats.HasNaN(values) {
			return math.NaN()
		}
		lower, upper := median.Pair(values)
		return (lower + upper) / 2
	}
	return Point{runs[0].Flip, seq.Sum(runs, func(r Point) float64 { return r.Recovered }) / float64(len(runs)), Margin{
		middle(func(r Point) float64 { return r.Singular }),
		middle(func(r Point) float64 { return r.Distance }),
		middle(func(r Point) float64 { return r.Bound }),
	}}
}

// Margin is how far the tensors x⊗…⊗x of a diagram's regions are from being
// linearly dependent. Each x marks a region's concepts with ones.
type Margin struct {
	Singular float64 // the smallest singular value of the matrix of those tensors
	Distance float64 // the least distance of one tensor from the span of the others
	Bound    float64 // an echelon tree's lower bound on Distance; NaN if the diagram is too large for one
}

// window returns how many concepts one mode of a tree's tensors holds.
func window(order int) int { return [...]int{2: 16, 3: 6, 4: 4, 5: 3}[order] }

// margin leaves out the region with no concepts, whose size only the total tells.
func margin(ctx context.Context, d assemblies.Diagram, concepts, order int) (Margin, error) {
	var vectors [][]float64
	for _, r := range d {
		x := make([]float64, concepts)
		for _, c := range r.Concepts {
			x[c] = 1
		}
		if len(r.Concepts) > 0 {
			vectors = append(vectors, x)
		}
	}
	if len(vectors) == 0 {
		return Margin{}, nil
	}
	m, nearest, err := spectrum(vectors, order)
	if err == nil {
		m.Bound, err = treeBound(ctx, vectors, nearest, order)
	}
	return m, err
}

// spectrum works on the tensors' Gram matrix G(i,j) = (xi·xj)^order. The
// distance of tensor i from the others is 1/√G⁻¹(i,i). It also returns the nearest i.
func spectrum(vectors [][]float64, order int) (m Margin, nearest int, err error) {
	n := len(vectors)
	gram := mat.NewSymDense(n, nil)
	for i, x := range vectors {
		for j, y := range vectors[:i+1] {
			gram.SetSym(i, j, math.Pow(floats.Dot(x, y), float64(order)))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(gram, true) {
		return m, 0, errors.New("the eigenvalues of the regions' Gram matrix did not converge")
	}
	basis, values := eigen.RawQ(), eigen.RawValues()
	rounding := 1e-15 * float64(n) * values[n-1]
	inverse := make([]float64, n)
	for i := range inverse {
		for k, value := range values {
			inverse[i] += basis.At(i, k) * basis.At(i, k) / max(value, rounding)
		}
	}
	if nearest = floats.MaxIdx(inverse); values[0] > rounding {
		m.Singular, m.Distance = math.Sqrt(values[0]), 1/math.Sqrt(inverse[nearest])
	}
	return m, nearest, nil
}

// treeBound bounds the distance of one region from the others. As in the paper,
// each mode looks at its own window of the concepts. Dropping entries can only
// shorten a distance, so the bound holds for the whole tensors too.
func treeBound(ctx context.Context, vectors [][]float64, region, order int) (float64, error) {
	concepts := len(vectors[0])
	side := min(concepts, window(order))
	w := Subspace{Shape: slices.Repeat([]int{side}, order)}
	for _, x := range vectors {
		modes := seq.Make(order, func(j int) []float64 { return x[j*(concepts-side)/(order-1):][:side] })
		w.Normals = append(w.Normals, Outer(modes...))
	}
	x := w.Normals[region]
	if concepts > order*window(order) || len(vectors) > len(x) {
		return math.NaN(), nil
	}
	w.Normals = slices.Delete(w.Normals, region, region+1)
	tree, err := Build(ctx, w, Branching(w.Shape, len(w.Normals)))
	return tree.Bound(x), err
}
