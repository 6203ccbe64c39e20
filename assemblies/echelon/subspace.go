package echelon

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// MaxEntries limits the size of a tensor. Building a tree takes up to about its fourth power in steps.
const MaxEntries = 1296

// Subspace is the tensors of one shape that are orthogonal to some normals.
// A tensor is a flat slice, with the last index running fastest.
type Subspace struct {
	Shape   []int
	Normals [][]float64 // need not be independent
}

// Outer returns the tensor product of the vectors.
func Outer(vectors ...[]float64) []float64 {
	tensor := []float64{1}
	for _, vector := range vectors {
		n := len(vector)
		tensor = seq.Make(len(tensor)*n, func(i int) float64 { return tensor[i/n] * vector[i%n] })
	}
	return tensor
}

// check reports what is wrong with a subspace, or with the branching of a tree for it.
func (w Subspace) check(children []int) error {
	if len(children) != len(w.Shape) || len(children) == 0 {
		return fmt.Errorf("the shape %v needs a number of children for each of its sides, not %v", w.Shape, children)
	}
	n := 1
	for _, side := range w.Shape {
		if side < 1 || side > MaxEntries/n {
			return fmt.Errorf("the shape %v must have positive sides, and at most %d entries", w.Shape, MaxEntries)
		}
		n *= side
	}
	for i, tensor := range w.Normals {
		if len(tensor) != n || !(simd.Dot(tensor, tensor) <= math.MaxFloat64) {
			return fmt.Errorf("tensor %d must have %d finite entries", i, n)
		}
	}
	return nil
}

// constraints are an orthonormal basis of a subspace's complement. To restrict
// the subspace is to append to them.
type constraints struct {
	normals [][]float64
	freedom []float64 // the diagonal of the projector onto the subspace
}

func (w Subspace) constraints() *constraints {
	c := &constraints{freedom: slices.Repeat([]float64{1}, combin.Card(w.Shape))}
	for _, normal := range w.Normals {
		tensor := slices.Clone(normal)
		c.project(tensor)
		c.add(tensor, length(normal))
	}
	return c
}

func (c *constraints) dimension() int { return len(c.freedom) - len(c.normals) }

func (c *constraints) project(tensor []float64) {
	for _, normal := range c.normals {
		simd.Axpy(tensor, -simd.Dot(normal, tensor), normal)
	}
}

// column returns the projection of the unit tensor at an entry.
func (c *constraints) column(entry int) []float64 {
	tensor := make([]float64, len(c.freedom))
	tensor[entry] = 1
	for _, normal := range c.normals {
		if normal[entry] != 0 {
			simd.Axpy(tensor, -normal[entry], normal)
		}
	}
	return tensor
}

// add appends the projection of a tensor of the given length, unless only rounding is left of it.
func (c *constraints) add(projection []float64, whole float64) {
	const dependent, cancelled = 1e-11, 0.1
	if length(projection) <= dependent*whole {
		return
	}
	if length(projection) < cancelled*whole {
		c.project(projection) // twice is enough
	}
	floats.Scale(1/length(projection), projection)
	for i, x := range projection {
		c.freedom[i] -= x * x
	}
	c.normals = append(c.normals, projection)
}

// zero restricts the subspace to the tensors that vanish on n entries from first.
// It takes the freest entries first, which keeps rounding small.
func (c *constraints) zero(first, n int) {
	for left := assemblies.All(first + n)[first:]; len(left) > 0; left = left[1:] {
		for i, entry := range left {
			if c.freedom[entry] > c.freedom[left[0]] {
				left[0], left[i] = entry, left[0]
			}
		}
		c.add(c.column(left[0]), 1)
	}
}

func length(tensor []float64) float64 { return math.Sqrt(simd.Dot(tensor, tensor)) }
