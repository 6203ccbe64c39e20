package assemblies

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"neurovenn/internal/seq"
)

// The spectral method of Anari et al. (2018) is Jennrich's tensor decomposition.
//
// Let v(x) mark the sets of up to h concepts that lie within pattern x. The
// intersections up to order 2h+1 give M = Σ size·v·vᵀ and, for a random vector a,
// the slice N = Σ size·(a·x)·v·vᵀ. Whitened by M, the v are orthogonal, and so
// are the eigenvectors of N.
const (
	maxSide   = 1500 // of M
	cheapSide = 256  // the largest with which Auto tries the method; past it, pursuit is the faster
)

// halfOrder is h.
func (l *lattice) halfOrder() int { return (l.completeTo() - 1) / 2 }

// suitsSpectral returns why the method cannot take a table, if M may have up to some side.
func (l *lattice) suitsSpectral(limit int) error {
	switch side := int(CountSubsets(l.concepts, l.halfOrder())); {
	case l.order < 3:
		return errors.New("the spectral method needs intersections of three concepts; pursuit works from pairs")
	case l.completeTo() < 3:
		return errors.New("the spectral method needs every intersection of up to three concepts; pursuit allows unknown ones")
	case side > limit:
		return fmt.Errorf("the spectral method would need a matrix of %d rows, and the limit is %d; pursuit needs none", side, limit)
	}
	return nil
}

// spectralRegions returns the regions that the method finds, with rough sizes. They
// are right only if the true ones are independent, so the caller must check.
func spectralRegions(l *lattice, seed uint64) Diagram {
	var sets []Set
	for set := range All(l.concepts).subsets(l.halfOrder()) {
		if len(set) > 0 || l.hasTotal() {
			sets = append(sets, slices.Clone(set))
		}
	}
	if len(sets) == 0 {
		return nil
	}
	moments, slice := momentMatrices(l, sets, rand.New(rand.NewPCG(seed, 1)))
	whiten, restore := whitening(moments)
	if whiten == nil {
		return nil
	}
	var whitened, columns mat.Dense
	whitened.Product(whiten.T(), slice, whiten)
	values, vectors := eigenpairs(&whitened)
	if values == nil {
		return nil
	}
	columns.Mul(restore, vectors) // each is ±√size·v
	return seq.Make(len(values), func(i int) Region { return roundedRegion(mat.Col(nil, i, &columns), sets) })
}

// eigenpairs returns the ascending eigenvalues of a symmetric matrix,
// and the vectors in columns, or nil if they do not converge.
func eigenpairs(m *mat.Dense) (values []float64, vectors *mat.Dense) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(m.RawMatrix().Rows, m.RawMatrix().Data), true) {
		return nil, nil
	}
	return eigen.RawValues(), eigen.RawQ().(*mat.Dense)
}

// momentMatrices returns M and N.
func momentMatrices(l *lattice, sets []Set, random *rand.Rand) (moments *mat.Dense, slice *mat.SymDense) {
	a := seq.Make(l.concepts, func(int) float64 { return random.NormFloat64() })
	moments, slice = mat.NewDense(len(sets), len(sets), nil), mat.NewSymDense(len(sets), nil)
	for i, s := range sets {
		for j, t := range sets[:i+1] {
			union := s.Union(t)
			row, sum := l.find(union), 0.0
			if row == noRow {
				continue
			}
			for _, c := range union {
				sum += a[c] * l.size[row]
			}
			above, added := l.above(row)
			for k, r := range above {
				if r != noRow {
					sum += a[added[k]] * l.size[r]
				}
			}
			moments.Set(j, i, l.size[row]) // only the upper triangle is read
			slice.SetSym(i, j, sum)
		}
	}
	return moments, slice
}

// whitening returns U·Λ^(−1/2) and U·Λ^(1/2) for the eigenvalues of M that stand
// out from rounding and from noise, or nil if none does. Noise spreads
// eigenvalues to both sides of zero, so the most negative one measures it.
func whitening(moments *mat.Dense) (whiten, restore *mat.Dense) {
	values, vectors := eigenpairs(moments)
	side := len(values)
	first := slices.IndexFunc(values, func(v float64) bool { return v > 0 && v >= max(1e-14*values[side-1], -2*values[0]) })
	if first < 0 {
		return nil, nil
	}
	kept, whiten, restore := vectors.Slice(0, side, first, side), new(mat.Dense), new(mat.Dense)
	whiten.Apply(func(_, j int, u float64) float64 { return u / math.Sqrt(values[first+j]) }, kept)
	restore.Apply(func(_, j int, u float64) float64 { return u * math.Sqrt(values[first+j]) }, kept)
	return whiten, restore
}

// roundedRegion reads a region from ±√size·v, whose largest entries stand for 1.
func roundedRegion(column []float64, sets []Set) Region {
	one := slices.Max(column)
	if least := slices.Min(column); -least > one {
		one = least
	}
	r := Region{Size: one * one}
	for i, set := range sets {
		if len(set) == 1 && column[i]/one > 0.5 {
			r.Concepts = append(r.Concepts, set[0])
		}
	}
	return r
}
