package decode

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
	"neurovenn/schemas"
)

// MinNeurons is how many must have seen two concepts for their similarity to be given.
const MinNeurons = 10

// vectors are the standardised rates of the neurons that saw the same concepts.
type vectors struct {
	seen          assemblies.Set
	rates         []float64 // by neuron, then concept
	sums, squares []float64 // by concept
}

// Similarities yields, for every two concepts in order, the Pearson correlation of their rates over those of an area's units that
// saw both. Each unit's rates are first standardised over its concepts, or the correlations would only show
// that some neurons fire faster than others. Units that saw under three concepts, or never vary, are left out.
func Similarities(of *pool.Pool, area string, units []int) iter.Seq[schemas.Similarity] {
	var all []*vectors
	names, places := of.Concepts, map[string]int{}
	for _, u := range units {
		n := &of.Units[u]
		mean, spread := stat.MeanStdDev(n.Rate, nil)
		if len(n.Seen) < 3 || !(spread > 1e-9*mean) {
			continue
		}
		at := seq.Number(places, n.Seen.Key())
		if at == len(all) {
			all = append(all, &vectors{seen: n.Seen, sums: make([]float64, len(n.Seen)), squares: make([]float64, len(n.Seen))})
		}
		v := all[at]
		for i, rate := range n.Rate {
			z := (rate - mean) / spread
			v.rates, v.sums[i], v.squares[i] = append(v.rates, z), v.sums[i]+z, v.squares[i]+z*z
		}
	}
	shown := assemblies.NewIncidence(len(names), seq.Map(all, func(v *vectors) assemblies.Set { return v.seen }), nil)
	return func(yield func(schemas.Similarity) bool) {
		type pair struct{ n, x, y, xx, yy, xy float64 }
		pairs, products := make([]pair, len(names)), make([]float64, len(names))
		for a := range names {
			for at := range shown.Containing(assemblies.Set{a}) {
				v := all[at]
				i, _ := slices.BinarySearch(v.seen, a)
				k := len(v.seen)
				clear(products[:k])
				for rates := range slices.Chunk(v.rates, k) {
					simd.Axpy(products[i+1:k], rates[i], rates[i+1:])
				}
				for j := i + 1; j < k; j++ {
					p := &pairs[v.seen[j]]
					*p = pair{p.n + float64(len(v.rates)/k), p.x + v.sums[i], p.y + v.sums[j],
						p.xx + v.squares[i], p.yy + v.squares[j], p.xy + products[j]}
				}
			}
			for _, b := range shown.PartnersAbove(a) {
				p := pairs[b]
				r := (p.n*p.xy - p.x*p.y) / math.Sqrt((p.n*p.xx-p.x*p.x)*(p.n*p.yy-p.y*p.y))
				pairs[b] = pair{}
				row := schemas.Similarity{
					Pool: of.Name, Area: area, Concept1: names[a], Concept2: names[b], Similarity: min(max(r, -1), 1), Neurons: int(p.n),
				}
				if p.n >= MinNeurons && !math.IsNaN(r) && !yield(row) {
					return
				}
			}
		}
	}
}

// SimilarityMethod describes the similarities for a paper.
func SimilarityMethod() string {
	return fmt.Sprintf("Each neuron's mean rates were standardised over the concepts that it saw. "+
		"The similarity of two concepts was the Pearson "+
		"correlation of these values over the neurons that saw both, if there were at least %d.", MinNeurons)
}
