package echelon

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/median"
	"neurovenn/internal/parallel"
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
	var points []Point
	for repeats := range slices.Chunk(runs, e.Repeats) {
		points = append(points, summarize(repeats))
	}
	return points, nil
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
	common := names[counting:][:(e.Concepts-counting+1)/2]
	for region := range e.Regions {
		set := slices.Clone(common)
		for bit, concept := range names[:counting] {
			if region>>bit&1 == 1 {
				set = append(set, concept)
			}
		}
		slices.Sort(set)
		d = append(d, assemblies.Region{Concepts: set, Size: float64(10 + random.IntN(91))})
	}
	return d
}

// flip returns d with memberships flipped. Regions that come to have the same concepts become one.
func flip(d assemblies.Diagram, concepts int, q float64, random *rand.Rand) (flipped assemblies.Diagram) {
	for _, r := range d {
		var set assemblies.Set
		for c := range concepts {
			if r.Concepts.Has(c) != (random.Float64() < q) {
				set = append(set, c)
			}
		}
		flipped = append(flipped, assemblies.Region{Concepts: set, Size: r.Size})
	}
	flipped = flipped.Merged()
	flipped.Sort()
	return flipped
}

func summarize(runs []Point) Point {
	var recovered float64
	var singular, distance, bound []float64
	for _, r := range runs {
		recovered += r.Recovered
		singular, distance, bound = append(singular, r.Singular), append(distance, r.Distance), append(bound, r.Bound)
	}
	return Point{runs[0].Flip, recovered / float64(len(runs)), Margin{middle(singular), middle(distance), middle(bound)}}
}

// middle is the mean of the two medians, or NaN if any value is.
func middle(values []float64) float64 {
	if slices.ContainsFunc(values, math.IsNaN) {
		return math.NaN()
	}
	lower, upper := median.Pair(values)
	return (lower + upper) / 2
}
