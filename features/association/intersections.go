package association

import (
	"context"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// MaxIntersections limits the rows of one pool's table.
const MaxIntersections = 3_000_000

// Intersections counts the neurons of each set of up to order concepts, or of as many as MaxIntersections rows allow.
// A size is model-free: the sum over neurons of the product of their probabilities of responding, extended to the pool.
//
// The rows are sorted by order, then by concepts. They are the total, all single concepts and pairs
// that were tested, and the larger sets for which some neuron was called.
func (s *Scores) Intersections(ctx context.Context, order int) (assemblies.Table, error) {
	w := &setWalk{Scores: s, responses: make([][]response, len(s.All))}
	everyone := make([]carrier, len(s.All))
	for n, neuron := range s.All {
		everyone[n] = carrier{response{probability: 1, called: true}, int32(n), 0}
		for i, c := range neuron.Seen {
			if r := (response{float32(s.probabilities[n][i]), int32(c), neuron.Called.Has(c)}); r.matters() {
				w.responses[n] = append(w.responses[n], r)
			}
		}
	}
	for k := range order {
		w.buckets[k] = make([][]carrier, s.Concepts)
	}
	for w.order = order; ; w.order-- {
		w.rows, w.count = [len(w.rows)][]assemblies.Intersection{}, 0
		if w.add(nil, everyone); w.extend(ctx, make(assemblies.Set, 0, order), everyone) || ctx.Err() != nil {
			break
		}
	}
	table := assemblies.Table{Concepts: s.Concepts, Order: w.order, Rows: slices.Concat(w.rows[:]...)}
	if w.order > 1 { // or every pair would read as empty
		table.Tested = s.Coverage.Maximal()
	}
	return table, ctx.Err()
}

// response is a neuron's to a concept, or to all of a set that ends with it.
type response struct {
	probability float32
	concept     int32
	called      bool
}

// matters reports whether the neuron is followed to larger sets.
func (r response) matters() bool { return r.called || r.probability > 0.01 }

// carrier is a neuron that may respond to all of a set.
type carrier struct {
	response
	neuron, next int32 // next is the place among its responses of the first above the set
}

// setWalk visits sets depth first with their carriers, so that its work follows the responses and not the number of sets.
type setWalk struct {
	*Scores
	responses    [][]response // by neuron
	order, count int
	rows         [assemblies.MaxOrder + 1][]assemblies.Intersection
	buckets      [assemblies.MaxOrder][][]carrier // by order, then by the concept added
}

// add lists a set if it should have a row.
func (w *setWalk) add(set assemblies.Set, carriers []carrier) (listed bool) {
	var row assemblies.Intersection
	for _, c := range carriers {
		if row.ModelFree += float64(c.probability); c.called {
			row.Observed++
		}
	}
	if len(set) > 2 && row.Observed == 0 {
		return false
	}
	row.Concepts, row.Tested = slices.Clone(set), int(w.Coverage.Weight(set))
	row.Size = row.ModelFree * float64(len(w.All)) / float64(max(row.Tested, 1))
	w.rows[len(set)], w.count = append(w.rows[len(set)], row), w.count+1
	return true
}

// extend visits the sets that begin with one. It reports whether their rows stayed within the limit.
func (w *setWalk) extend(ctx context.Context, set assemblies.Set, carriers []carrier) (within bool) {
	if len(set) > 1 && !slices.ContainsFunc(carriers, func(c carrier) bool { return c.called }) {
		return true
	}
	buckets := w.buckets[len(set)]
	var concepts []int
	for _, from := range carriers {
		for i, r := range w.responses[from.neuron][from.next:] {
			if r.probability, r.called = r.probability*from.probability, r.called && from.called; r.matters() {
				if len(buckets[r.concept]) == 0 {
					concepts = append(concepts, int(r.concept))
				}
				buckets[r.concept] = append(buckets[r.concept], carrier{r, from.neuron, from.next + int32(i) + 1})
			}
		}
	}
	switch slices.Sort(concepts); len(set) {
	case 0:
		concepts = seq.Where(w.Concepts, func(c int) bool { return w.Coverage.Covers(assemblies.Set{c}) })
	case 1:
		concepts = w.Coverage.PartnersAbove(set[0])
	}
	within = ctx.Err() == nil
	for _, c := range concepts {
		if set := append(set, c); within && w.add(set, buckets[c]) {
			within = w.count <= MaxIntersections && (len(set) == w.order || w.extend(ctx, set, buckets[c]))
		}
		buckets[c] = buckets[c][:0]
	}
	return within
}
