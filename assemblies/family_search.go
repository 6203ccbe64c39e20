package assemblies

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

const (
	// A concept joins a family if its mean correlation with the members is at least half of their own,
	// which is where a block of constant height fits best in least squares. It leaves below a quarter.
	joins, leaves = 0.5, 0.25
	twins         = 0.8  // the Jaccard index from which two families are one
	unexplained   = 0.75 // the fraction of its correlations that a family of the second pass must have outside those of the first
)

// Correlation is that of two concepts over the neurons, with its sampling variance.
type Correlation struct {
	A, B            int
	Value, Variance float64
}

// maxSearched limits the concepts among which families are sought. Past it, those with the highest correlations are.
const maxSearched = 2500

// SearchFamilies returns the sets of concepts that stand out as blocks in their correlations, the most
// compact first. The sets may overlap, and are not tested. A pair that is not given counts as uncorrelated.
//
// If a family has w neurons, of which each responds to concept c with probability θ(c), it adds
// w·Π θ(c) to the intersection of any distinct concepts, and so a block to the correlations.
func SearchFamilies(concepts int, pairs []Correlation) []Set {
	highest := make([]float64, concepts)
	for _, p := range pairs {
		highest[p.A], highest[p.B] = max(highest[p.A], p.Value), max(highest[p.B], p.Value)
	}
	searched, n := seq.Falling(highest), min(concepts, maxSearched)
	slices.Sort(searched[:n])
	m, place, noise := matrix{n, make([]float64, n*n)}, make([]int, concepts), 0.0
	for i, c := range searched {
		if place[c] = i; i < n {
			m.values[i*(n+1)] = 1
		}
	}
	for _, p := range pairs {
		if a, b := place[p.A], place[p.B]; max(a, b) < n {
			m.values[a*n+b], m.values[b*n+a], noise = p.Value, p.Value, noise+2*p.Variance/float64(n)
		}
	}
	return seq.Map(searchBlocks(m, noise), func(set Set) Set { return seq.Pick(searched, set) })
}

// matrix is symmetric, and stored by rows.
type matrix struct {
	n      int
	values []float64
}

func (m matrix) row(i int) []float64 { return m.values[i*m.n:][:m.n] }

// searchBlocks whitens the leading components, cuts an average-linkage tree at its most stable clusters,
// and lets each cluster take in the concepts that are like it. It overwrites m, the correlations,
// which have ones on the diagonal. Noise is the sampling variance of a row's entries, summed.
//
// A tree holds each concept once, so a second pass looks for the families that cross those of the first.
func searchBlocks(m matrix, noise float64) (families []Set) {
	if m.n < 3 {
		return nil
	}
	m.whiten(noise)
	m.centre()
	left := matrix{m.n, slices.Clone(m.values)}
	for pass := range 2 {
		var found []Set
		tree := averageLinkage(left)
		_, clusters := tree.best(tree.height)
		for _, cluster := range clusters {
			if set := m.settle(cluster); len(set) >= 2 && (pass == 0 || left.within(set) > unexplained*m.within(set)) {
				found = append(found, set)
			}
		}
		strength := func(set Set) float64 { return m.within(set) * float64(len(set)) }
		slices.SortStableFunc(found, func(a, b Set) int { return cmp.Compare(strength(b), strength(a)) })
		for _, set := range found {
			if !slices.ContainsFunc(families, func(known Set) bool { return Jaccard(known, set) >= twins }) {
				families = append(families, set)
				left.erase(set)
			}
		}
	}
	return families
}

// centre makes the diagonal 0, and so the mean of the other entries.
func (m matrix) centre() {
	floats.AddConst(-(floats.Sum(m.values)-float64(m.n))/float64(m.n*(m.n-1)), m.values)
	for i := range m.n {
		m.row(i)[i] = 0
	}
}

// within is the mean entry between the members of a set.
func (m matrix) within(set Set) (mean float64) {
	for _, a := range set {
		for _, b := range set {
			mean += m.row(a)[b]
		}
	}
	return mean / float64(len(set)*(len(set)-1))
}

func (m matrix) erase(set Set) {
	for _, a := range set {
		for _, b := range set {
			m.row(a)[b] = 0
		}
	}
}

// settle adds and drops one concept at a time, the clearest case first, until none joins or leaves.
func (m matrix) settle(set Set) Set {
	sums := make([]float64, m.n)
	for _, c := range set {
		floats.Add(sums, m.row(c))
	}
	for range m.n {
		k := float64(len(set))
		own := seq.Sum(set, func(c int) float64 { return sums[c] / (k * (k - 1)) })
		if !(own > 0) {
			return nil
		}
		best, most, sign := -1, 0.0, 0.0
		for c, sum := range sums {
			margin, step := sum/k-joins*own, 1.0
			if set.Has(c) {
				margin, step = leaves*own-sum/(k-1), -1
			}
			if margin > most {
				best, most, sign = c, margin, step
			}
		}
		if best < 0 {
			break
		}
		set = set.toggle(best)
		floats.AddScaled(sums, sign, m.row(best))
	}
	return set
}

// node is a cluster of an average-linkage tree.
type node struct {
	concepts []int
	children []*node
	height   float64 // the mean correlation between its two children
	sum      float64 // of the correlations between all its concepts
}

// best returns the disjoint clusters at or below a node whose stabilities add up to most, as HDBSCAN does, and that sum.
// A stability is the range of heights over which a cluster lasts, times its concepts less one,
// times the root of their mean correlation.
func (n *node) best(parent float64) (stability float64, clusters []Set) {
	for _, child := range n.children {
		s, c := child.best(n.height)
		stability, clusters = stability+s, append(clusters, c...)
	}
	k := float64(len(n.concepts))
	if own := (n.height - parent) * (k - 1) * math.Sqrt(2*n.sum/(k*(k-1))); own > stability && n.sum > 0 {
		return own, []Set{slices.Sorted(slices.Values(n.concepts))}
	}
	return stability, clusters
}

// averageLinkage returns the root of the tree, by the nearest-neighbour chain algorithm.
func averageLinkage(m matrix) *node {
	m.values = slices.Clone(m.values)
	nodes := seq.Make(m.n, func(c int) *node { return &node{concepts: []int{c}} })
	chain := []int{0}
	for len(nodes[0].concepts) < m.n {
		last := len(chain) - 1
		a, previous := chain[last], -1
		if last > 0 {
			previous = chain[last-1]
		}
		b, row := previous, m.row(a)
		for c, other := range nodes {
			if other != nil && c != a && (b < 0 || row[c] > row[b]) {
				b = c
			}
		}
		// Rounding leaves m slightly asymmetric, so among equals the chain could go round in a circle.
		if !slices.Contains(chain, b) {
			chain = append(chain, b)
			continue
		}
		a, b = min(a, previous), max(a, previous)
		x, y, height := nodes[a], nodes[b], m.row(a)[b]
		sizeX, sizeY := float64(len(x.concepts)), float64(len(y.concepts))
		for c := range nodes {
			mean := (sizeX*m.row(a)[c] + sizeY*m.row(b)[c]) / (sizeX + sizeY)
			m.row(a)[c], m.row(c)[a] = mean, mean
		}
		nodes[a], nodes[b] = &node{slices.Concat(x.concepts, y.concepts), []*node{x, y}, height, x.sum + y.sum + height*sizeX*sizeY}, nil
		chain = chain[:max(last-1, 1)] // it always starts at cluster 0, which no merger removes
	}
	return nodes[0]
}

// whiten makes the leading eigenvalues of the correlations equal. A few broad trends, such as
// a liking for profiles, would otherwise draw most concepts into one family.
//
// The leading ones are those above the Marchenko–Pastur edge for half of the noise, since structure
// takes up the rest of the variance. They are lowered to the second smallest of them, so two or three
// groups, which span one or two dimensions, stay as they are.
func (m matrix) whiten(noise float64) {
	values, vectors := leadingEigenpairs(m)
	leading := floats.Count(func(value float64) bool { return value > math.Pow(1+math.Sqrt(noise/2), 2) }, values)
	for k := range leading - 2 {
		for i, x := range vectors[k] {
			simd.Axpy(m.row(i), (values[leading-2]-values[k])*x, vectors[k])
		}
	}
	scale := seq.Make(m.n, func(i int) float64 { return 1 / math.Sqrt(max(m.row(i)[i], 0.01)) })
	for i := range scale {
		floats.Mul(m.row(i), scale)
		floats.Scale(scale[i], m.row(i))
		m.row(i)[i] = 1
	}
}

// leadingEigenpairs returns up to 64 of them by falling value, from randomised subspace iteration (Halko et al. 2011).
func leadingEigenpairs(m matrix) (values []float64, vectors [][]float64) {
	const most, iterations = 64, 8
	n, k := m.n, min(m.n, most)
	var basis []float64
	random := rand.New(rand.NewPCG(1, 1))
	image := seq.Make(k*n, func(int) float64 { return random.NormFloat64() })
	for range iterations {
		basis = orthonormal(image, n)
		if image = m.after(basis); k == n {
			break
		}
	}
	var projected, turned mat.Dense
	projected.Mul(mat.NewDense(k, n, image), mat.NewDense(k, n, basis).T())
	ascending, turn := eigenpairs(&projected)
	if ascending == nil {
		return nil, nil
	}
	turned.Mul(turn.T(), mat.NewDense(k, n, basis))
	for i, value := range slices.Backward(ascending) {
		values, vectors = append(values, value), append(vectors, turned.RawRowView(i))
	}
	return values, vectors
}

// after returns rows·m. It skips the zeros, which are most of m where the concepts are many.
func (m matrix) after(rows []float64) []float64 {
	k := len(rows) / m.n
	columns, product := mat.DenseCopyOf(mat.NewDense(k, m.n, rows).T()), mat.NewDense(m.n, k, nil)
	for i := range m.n {
		for j, x := range m.row(i) {
			if x != 0 {
				simd.Axpy(product.RawRowView(i), x, columns.RawRowView(j))
			}
		}
	}
	return mat.DenseCopyOf(product.T()).RawMatrix().Data
}

// orthonormal makes rows of length n so, in place, by the modified Gram–Schmidt process.
func orthonormal(rows []float64, n int) []float64 {
	for start := 0; start < len(rows); start += n {
		row := rows[start:][:n]
		for earlier := range slices.Chunk(rows[:start], n) {
			simd.Axpy(row, -simd.Dot(row, earlier), earlier)
		}
		floats.Scale(1/math.Sqrt(simd.Dot(row, row)+1e-18), row)
	}
	return rows
}
