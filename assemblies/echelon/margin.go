package echelon

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"neurovenn/assemblies"
)

// Margin is how far the tensors x⊗…⊗x of a diagram's regions are from being
// linearly dependent. Each x marks a region's concepts with ones.
type Margin struct {
	Singular float64 // the smallest singular value of the matrix of those tensors
	Distance float64 // the least distance of one tensor from the span of the others
	Bound    float64 // an echelon tree's lower bound on Distance; NaN if the diagram is too large for one
}

// window returns how many concepts one mode of a tree's tensors holds.
func window(order int) int { return [...]int{2: 16, 3: 6, 4: 4, 5: 3}[order] }

// TreeConcepts returns the most concepts for which a Margin has a Bound.
func TreeConcepts(order int) int { return order * window(order) }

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
	var basis mat.Dense
	eigen.VectorsTo(&basis)
	values := eigen.Values(nil)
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
		var modes [][]float64
		for j := range order {
			modes = append(modes, x[j*(concepts-side)/(order-1):][:side])
		}
		w.Normals = append(w.Normals, Outer(modes...))
	}
	x := w.Normals[region]
	if concepts > TreeConcepts(order) || len(vectors) > len(x) {
		return math.NaN(), nil
	}
	w.Normals = slices.Delete(w.Normals, region, region+1)
	tree, err := Build(ctx, w, Branching(w.Shape, len(w.Normals)))
	return tree.Bound(x), err
}
