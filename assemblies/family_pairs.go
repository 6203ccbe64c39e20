package assemblies

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"neurovenn/internal/median"
	"neurovenn/internal/seq"
)

// MinObserved is the fewest neurons that must have been seen to respond together, for any finding.
const MinObserved = 3

// pairTable sets the pairs of a table against chance: neurons that pick their concepts independently.
type pairTable struct {
	Table
	neurons            float64
	counted, modelFree bool                 // it has those columns
	from               [][4][]*Intersection // by concept, then order up to 3: the known rows that begin with it
	sparseness         []float64            // by concept, the proportion of the neurons that respond
	excess             []float64            // by concept, the mean covariance with the others
	certainty          float64              // the variance of a probability of responding, over that of a call
	overall            float64              // the median excess
}

func (t Table) pairs() *pairTable {
	p := &pairTable{Table: t, counted: t.sampled(), certainty: 1, from: make([][4][]*Intersection, t.Concepts)}
	p.sparseness, p.excess = make([]float64, t.Concepts), make([]float64, t.Concepts)
	var sums [4]float64 // of the sizes, by order
	for i, row := range t.Rows {
		if row.ModelFree > 0 {
			p.modelFree, p.certainty = true, 0.6
		}
		if set, k := row.Concepts, len(row.Concepts); row.known() && k <= 3 {
			if sums[k] += row.Size; k > 0 {
				p.from[set[0]][k] = append(p.from[set[0]][k], &t.Rows[i])
			}
		}
	}
	p.neurons = max(cmp.Or(sums[0], sums[1]), 1) // without a total, there are no more than the assemblies hold
	for _, row := range p.rows(All(t.Concepts), 1) {
		p.sparseness[row.Concepts[0]] = min(max(p.count(row)/p.tested(row), 0), 1)
	}
	partners, chance := make([]float64, t.Concepts), make([]float64, t.Concepts)
	for _, row := range p.rows(All(t.Concepts), 2) {
		for i, c := range row.Concepts {
			p.excess[c] += p.count(row) / p.tested(row)
			partners[c]++
			chance[c] += p.sparseness[row.Concepts[1-i]]
		}
	}
	for _, set := range t.Tested { // its pairs without a row are empty
		all := seq.Sum(set, func(c int) float64 { return p.sparseness[c] })
		for _, c := range set {
			partners[c], chance[c] = max(partners[c], float64(len(set)-1)), max(chance[c], all-p.sparseness[c])
		}
	}
	for c := range p.excess {
		p.excess[c] = (p.excess[c] - p.sparseness[c]*chance[c]) / max(partners[c], 1)
	}
	p.overall = median.Of(slices.Clone(p.excess))
	return p
}

// rows returns the known rows of one order within a set.
func (p *pairTable) rows(set Set, order int) (rows []*Intersection) {
	within := func(row *Intersection) bool { return set.Contains(row.Concepts[1:]) }
	for _, c := range set {
		rows = append(rows, seq.Filter(p.from[c][order], within)...)
	}
	return rows
}

func (p *pairTable) tested(row *Intersection) float64 { return cmp.Or(float64(row.Tested), p.neurons) }

// count is the neurons of a row among those tested, with as little of any model in it as the table allows.
func (p *pairTable) count(row *Intersection) float64 {
	switch {
	case p.modelFree:
		return row.ModelFree
	case row.Tested > 0:
		return float64(row.Observed)
	}
	return max(row.Size, 0)
}

// chance is the proportion of the neurons that would respond to both of a pair by chance. Broad
// neurons raise all covariances, so these are double-centred.
func (p *pairTable) chance(a, b int) float64 {
	independent := p.sparseness[a] * p.sparseness[b]
	return max(independent+p.excess[a]+p.excess[b]-p.overall, independent)
}

// scatter is the variance that one neuron adds to the count of a pair by chance.
func (p *pairTable) scatter(a, b int) float64 {
	return p.chance(a, b) * (1 - p.sparseness[a]) * (1 - p.sparseness[b]) * p.certainty * p.certainty
}

func (p *pairTable) correlations() []Correlation {
	variance := func(c int) float64 {
		return max(p.certainty*p.sparseness[c]*(1-p.sparseness[c])-p.excess[c], 1/p.neurons)
	}
	return seq.Map(p.rows(All(p.Concepts), 2), func(row *Intersection) Correlation {
		a, b, tested := row.Concepts[0], row.Concepts[1], p.tested(row)
		scale := variance(a) * variance(b)
		// The noise is doubled, because a table cannot give broad neurons less weight, and each fills many pairs.
		value := (p.count(row)/tested - p.chance(a, b)) / math.Sqrt(scale)
		return Correlation{a, b, value, 2 * p.scatter(a, b) / tested / scale}
	})
}

// evidence is −log p for a set's pairs exceeding chance, less its penalty. It is Bennett's bound, since
// one neuron can fill many pairs at once. The triples tell how many.
func (p *pairTable) evidence(set Set) float64 {
	var expected, variance, most float64
	expect := func(a, b int, neurons float64) {
		expected, variance = expected+neurons*p.chance(a, b), variance+neurons*p.scatter(a, b)
	}
	for i, a := range set {
		for _, b := range set[:i] {
			expect(a, b, p.neurons)
		}
	}
	for _, row := range p.rows(set, 2) {
		expect(row.Concepts[0], row.Concepts[1], p.tested(row)-p.neurons)
		if most = max(most, float64(row.Observed)); !p.counted {
			most = max(most, row.Size)
		}
	}
	if most < MinObserved {
		return math.Inf(-1)
	}
	top := min(p.Order, 3)
	count := func(order int) float64 { return seq.Sum(p.rows(set, order), p.count) }
	jump := (1 + min(float64(top)*count(top)/max(count(top-1), 1), float64(len(set)-2))) * p.certainty * p.certainty
	mean := max(variance/jump, 0.01)
	return poissonExcess(mean+count(2)-expected, mean)/jump - Penalty(p.Concepts, len(set))
}

// block is a set of concepts whose pairs exceed chance: a family, or a cluster of regions.
type block struct {
	Family
	even bool // its rows are as one family would give them
}

// broad reports whether a block is a family whatever the diagram. A smaller one could be a few regions.
func (b block) broad() bool { return b.even && len(b.Concepts) > 5 }

// blocks searches the table for families, and keeps those with p < 0.05.
func (p *pairTable) blocks() []block {
	sets := SearchFamilies(p.Concepts, p.correlations())
	sets = seq.Filter(sets, func(set Set) bool { return p.evidence(set) > -math.Log(0.05) })
	homes := make([]float64, p.Concepts) // how many hold each concept
	for _, c := range slices.Concat(sets...) {
		homes[c]++
	}
	outside := p.rows(seq.Where(p.Concepts, func(c int) bool { return homes[c] == 0 }), 1)
	usual := median.Of(seq.Map(outside, func(row *Intersection) float64 { return row.Size }))
	return seq.Map(sets, func(set Set) block { return p.block(set, usual, homes) })
}

// block sizes a family by the method of moments. Let the proportion of its concepts to which a neuron responds
// be Beta(α, n − α). Then the mean intersection falls from order j to j + 1 by (α + j)/(n + j).
// What an assembly has beyond the usual size, or else half of it, is divided among the families that hold its concept.
func (p *pairTable) block(set Set, usual float64, homes []float64) block {
	k := len(set)
	var mean [4]float64
	for _, row := range p.rows(set, 1) {
		mean[1] += max(row.Size-usual, row.Size/2, 0) / homes[row.Concepts[0]] / float64(k)
	}
	weights := make([]float64, p.Concepts) // from each concept's pairs
	for _, row := range p.rows(set, 2) {
		for _, c := range row.Concepts {
			weights[c] += max(row.Size, 0)
		}
	}
	for _, order := range []int{2, 3} {
		mean[order] = seq.Sum(p.rows(set, order), func(row *Intersection) float64 { return max(row.Size, 0) / choose(k, order) })
	}
	floats.Scale(float64(k)/floats.Sum(seq.Pick(weights, set)), weights)
	const leastN = 2 // with less, nearly all neurons would respond to nothing
	first, second := min(mean[2]/mean[1], 0.999), min(mean[3]/mean[2], 0.999)
	n := max((1-second)/max(second-first, 1e-9), leastN/first) - 1
	alpha := first*(n+1) - 1
	size := mean[2] / first * n / alpha * -math.Expm1(mathext.Lbeta(alpha, n-alpha+float64(k))-mathext.Lbeta(alpha, n-alpha))
	b := block{Family: Family{Concepts: set, Size: size}}
	entropy := 0.0
	for _, c := range set {
		theta := min(max(weights[c]*mean[2]/first/size, 0.001), 0.999)
		b.Shares, entropy = append(b.Shares, theta), entropy-theta*math.Log(theta)-(1-theta)*math.Log(1-theta)
	}
	b.even = math.Exp(entropy) > familyPatterns*float64(k) && p.dispersion(set, weights) < 1.5
	return b
}

// dispersion is Pearson's χ² for each pair and triple of a set, against
// counts in proportion to the products of the concepts' weights.
func (p *pairTable) dispersion(set Set, weights []float64) float64 {
	var chi, rows float64
	for _, order := range []int{2, 3} {
		var counts, products, squares float64
		for _, row := range p.rows(set, order) {
			count, product := p.count(row), p.tested(row)
			for _, c := range row.Concepts {
				product *= weights[c] + 0.01
			}
			counts, products, squares, rows = counts+count, products+product, squares+count*count/product, rows+1
		}
		if counts > 0 {
			chi += squares*products/counts - counts
		}
	}
	return chi / rows
}

// explain says which regions of a diagram from noisy sizes are shared,
// and adds the blocks that those do not account for.
func (p *pairTable) explain(r Recovery, blocks []block) Recovery {
	if r.Shared = slices.Repeat([]bool{true}, len(r.Diagram)); p.counted {
		r.Shared = p.supported(r.Diagram)
	}
	for i, b := range blocks {
		within := seq.Filter(r.Diagram.patterns(), b.Concepts.Contains)
		blocks[i].even = b.broad() || b.even && len(within) > familyPatterns*len(b.Concepts)
	}
	for i, region := range r.Diagram {
		holds := func(b block) bool { return b.even && b.Concepts.Contains(region.Concepts) }
		r.Shared[i] = len(region.Concepts) == 0 || r.Shared[i] && !slices.ContainsFunc(blocks, holds)
	}
	for _, b := range blocks {
		var all, explained float64
		for _, row := range p.rows(b.Concepts, 2) {
			all += row.Size
			for i, region := range r.Diagram {
				if r.Shared[i] && region.Concepts.Contains(row.Concepts) {
					explained += region.Size
				}
			}
		}
		if b.even || explained < 0.75*all || r.Verdict == NoFit && p.counted {
			r.Families = append(r.Families, b.Family)
		}
	}
	sortFamilies(r.Families)
	return r
}

// supported reports for each region whether enough of its neurons were observed, beyond those that chance
// gives its rows. For one concept, chance is the usual size of an assembly outside the other shared regions.
func (p *pairTable) supported(d Diagram) []bool {
	observed, independent := 1.0, 1.0 // in the pairs that do not stand out
	for _, row := range p.rows(All(p.Concepts), 2) {
		both := p.sparseness[row.Concepts[0]] * p.sparseness[row.Concepts[1]]
		if poissonExcess(p.count(row), p.tested(row)*(both+max(p.overall, 0))) < 2 {
			observed, independent = observed+float64(row.Observed), independent+p.tested(row)*both
		}
	}
	shared, lone := make([]bool, len(d)), make([]float64, p.Concepts)
	for _, row := range p.rows(All(p.Concepts), 1) {
		lone[row.Concepts[0]] = row.Size
	}
	for _, order := range []int{2, 1} {
		usual := max(median.Of(slices.Clone(lone)), 0)
		for i, r := range d {
			if min(len(r.Concepts), 2) != order {
				continue
			}
			var seen, size, expected, rows float64
			for _, row := range p.rows(r.Concepts, order) {
				seen, size, rows = seen+float64(row.Observed), size+row.Size, rows+1
				expected += observed / independent * p.tested(row) * p.sparseness[row.Concepts[0]] * p.sparseness[row.Concepts[order-1]]
			}
			own := min(seen*r.Size/size, (seen-expected)/rows)
			if expected /= rows; order == 1 {
				own, expected = seen/size*min(r.Size, lone[r.Concepts[0]]-usual), seen/size*usual+1
			}
			shared[i] = own >= MinObserved && poissonExcess(own+expected, expected) > Penalty(p.Concepts, len(r.Concepts))
			for j := 0; shared[i] && j < len(r.Concepts); j++ {
				lone[r.Concepts[j]] -= r.Size
			}
		}
	}
	return shared
}
