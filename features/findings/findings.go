// Package findings estimates how the assemblies of a pool intersect, and decides which pairs, families and regions are
// findings. It controls the false discovery rate of each kind over all pools, by their p-values and by what the shuffled labels gave.
package findings

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/internal/seq"
)

// Analysis is all that is learnt of one pool.
type Analysis struct {
	Pool          *pool.Pool
	Intersections Intersections
	Associations  []Association
	Sparseness    []Sparseness

	// After Decide, the families are the findings by falling size, and then the shared regions of several
	// concepts. The regions are the shared ones and then the rest, each by falling size.
	population.Diagram
	NeuronOf []int  // by unit
	Method   string // what proposed and weighed the classes
	// Residual is the norm of the differences between the intersections that the
	// diagram implies and the estimated ones, over the norm of the latter.
	Residual float64
	Power    Power
	Shuffled population.Shuffled

	// Decide sets the rest.
	ByChance     Counts
	Verdict      assemblies.Verdict   // never Unique, which noisy data cannot prove
	Alternatives []assemblies.Diagram // of shared regions, if Ambiguous
	Reason       string               // sentences on what limits the diagram; "" if nothing does
}

// Counts is the mean number of findings of each kind in the shuffles.
type Counts struct{ Pairs, Families, Regions float64 }

// Analyse works out all of a pool that does not depend on the others.
func Analyse(ctx context.Context, m *population.Model, opt pool.Options) (*Analysis, error) {
	x, err := Intersect(ctx, m, opt)
	if err != nil {
		return nil, err
	}
	a := &Analysis{
		Pool: m.Pool, Intersections: x, Associations: Associate(m, x), Sparseness: Shares(m),
		Diagram: m.Diagram(), NeuronOf: m.Of, Method: "mixture", Power: powerOf(m), Shuffled: m.Shuffled,
	}
	if m.Method != "" {
		a.Method = m.Method + "+mixture"
	}
	a.Residual = a.residual(m)
	return a, ctx.Err()
}

// OfPool analyses a pool as a study of its own.
func OfPool(ctx context.Context, p *pool.Pool, opt pool.Options) (*Analysis, error) {
	m, err := population.Fit(ctx, p, opt)
	if err != nil {
		return nil, err
	}
	a, err := Analyse(ctx, m, opt)
	if err == nil {
		Decide([]*Analysis{a}, opt)
	}
	return a, err
}

// kind gathers the scores of one kind of finding from all pools.
type kind struct {
	scores   []float64
	qValues  []*float64
	shuffled [][]float64 // by pool
}

func (k *kind) add(score float64, qValue *float64) {
	if !math.IsNaN(score) {
		k.scores, k.qValues = append(k.scores, score), append(k.qValues, qValue)
	}
}

// control sets the q-values, and returns for each pool how many findings a shuffle would have.
func (k *kind) control(tests, shuffles int, rate float64) []float64 {
	null, found := newNull(float64(tests), slices.Concat(k.shuffled...), shuffles), 0
	for i, q := range null.QValues(k.scores) {
		if *k.qValues[i] = q; q <= rate {
			found++
		}
	}
	passes := func(score float64) bool { return null.expected(score) <= rate*float64(max(found, 1)) }
	return seq.Map(k.shuffled, func(scores []float64) float64 { return float64(floats.Count(passes, scores)) / null.shuffles })
}

// Decide settles the findings and the verdicts of a study's pools. Call it once.
func Decide(study []*Analysis, opt pool.Options) {
	var pairs, families, regions kind
	shuffles, tested, rate := 0, 0, opt.Level()
	for _, a := range study {
		for i := range a.Associations {
			pairs.add(a.Associations[i].Score, &a.Associations[i].QValue)
		}
		for i := range a.Families {
			families.add(a.Families[i].Score, &a.Families[i].QValue)
		}
		for i := range a.Regions {
			regions.add(a.Regions[i].Score, &a.Regions[i].QValue)
		}
		pairs.shuffled = append(pairs.shuffled, a.Shuffled.Pairs)
		families.shuffled = append(families.shuffled, a.Shuffled.Families)
		regions.shuffled = append(regions.shuffled, a.Shuffled.Regions)
		shuffles, tested = max(shuffles, a.Shuffled.Shuffles), tested+len(a.Associations)
	}
	falsePairs := pairs.control(tested, shuffles, rate)
	// The score of a class already allows for all the sets of its pool.
	falseFamilies, falseRegions := families.control(len(study), shuffles, rate), regions.control(len(study), shuffles, rate)
	for i, a := range study {
		for j := range a.Associations {
			a.Associations[j].Associated = a.Associations[j].QValue <= rate
		}
		a.ByChance = Counts{falsePairs[i], falseFamilies[i], falseRegions[i]}
		a.settleRegions(rate)
		a.settleFamilies(rate)
		a.judge(opt)
	}
}

func (a *Analysis) settleRegions(rate float64) {
	order, place := make([]int, len(a.Regions)), make([]int, len(a.Regions))
	for i := range a.Regions {
		order[i], a.Regions[i].Shared = i, a.Regions[i].QValue <= rate
	}
	was, rank := slices.Clone(a.Regions), map[bool]int{false: 1}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(rank[was[i].Shared]-rank[was[j].Shared], cmp.Compare(was[j].Size, was[i].Size),
			slices.Compare(was[i].Concepts, was[j].Concepts))
	})
	for i, from := range order {
		a.Regions[i], place[from] = was[from], i
	}
	for n := range a.Assignments {
		a.Assignments[n].Region = place[a.Assignments[n].Region]
	}
}

// settleFamilies keeps the findings, and lists each shared region of several concepts after them. A set is listed once.
func (a *Analysis) settleFamilies(rate float64) {
	shared := a.Shared()
	a.Families = slices.DeleteFunc(a.Families, func(f population.Family) bool {
		twin := func(r population.Region) bool { return slices.Equal(r.Concepts, f.Concepts) }
		return !(f.QValue <= rate) || slices.ContainsFunc(shared, twin)
	})
	slices.SortStableFunc(a.Families, func(f, g population.Family) int { return cmp.Compare(g.Size, f.Size) })
	for i, r := range shared {
		if len(r.Concepts) > 1 {
			a.Families = append(a.Families, a.RegionAsFamily(i))
		}
	}
	for i, f := range a.Families {
		for n, probability := range f.Members {
			if own := &a.Assignments[n]; probability > 0.5 && !(own.FamilyProbability > probability) {
				own.Family, own.FamilyProbability = i, probability
			}
		}
	}
}

// Shared returns the regions that are findings, after Decide.
func (a *Analysis) Shared() []population.Region {
	return a.Regions[:slices.IndexFunc(a.Regions, func(r population.Region) bool { return !r.Shared })]
}

// residual is the norm of the differences between the estimated intersections and
// those that the regions imply, over the norm of the former.
func (a *Analysis) residual(m *population.Model) float64 {
	var sets []assemblies.Set
	var sizes []float64
	neurons := make([]float64, len(a.Regions))
	for _, own := range a.Assignments {
		neurons[own.Region]++
	}
	for n, own := range a.Assignments { // a region is divided among its neurons, as far as each saw it
		if r := &a.Regions[own.Region]; m.Local && len(r.Concepts) > 0 {
			sets, sizes = append(sets, r.Concepts.Common(m.All[n].Seen)), append(sizes, r.Size/neurons[own.Region])
		}
	}
	for i := 0; !m.Local && i < len(a.Regions); i++ {
		sets, sizes = append(sets, a.Regions[i].Concepts), append(sizes, a.Regions[i].Size)
	}
	implied := assemblies.NewIncidence(m.Concepts, sets, sizes)
	var errors, squares float64
	for _, row := range a.Intersections.Rows[1:] {
		off := implied.Weight(row.Concepts) - row.Size
		errors, squares = errors+off*off, squares+row.Size*row.Size
	}
	return math.Sqrt(errors / max(squares, 1))
}
