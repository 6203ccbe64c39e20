// Package echelon builds the echelon trees of Anari et al. (2018), which carry
// Gaussian elimination over to tensors.
//
// A tree for the complement of some regions' tensors bounds from below the
// distance of another region from their span, and that distance is what makes
// recovery stable. Perturb runs the paper's experiment. Trees are for small tensors.
package echelon

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"neurovenn/internal/simd"
)

// Node is a node of an echelon tree. The path to it from the root spells a prefix
// of a tensor's indices, and so names a slice; the path to a leaf names an entry.
type Node struct {
	Index    int // the last of its prefix; 0 for the root
	Children []Node

	// Tensor is set in a leaf. It lies in the subspace, has its largest absolute
	// entry, 1, at the leaf, and is zero on the slice of every earlier node in post-order.
	Tensor []float64
}

// Build returns an echelon tree for w in which each node at level j, from 0, has children[j] children.
//
// It needs Π(n − children + 1), over the sides n, to exceed the codimension of w.
// That holds whenever the paper's condition does: Π(1−a) ≥ 1 − dim(w)/Πn, for children = ⌈a·n⌉.
func Build(ctx context.Context, w Subspace, children []int) (Node, error) {
	if err := w.check(children); err != nil {
		return Node{}, err
	}
	for j, side := range w.Shape {
		if children[j] < 1 || children[j] > side {
			return Node{}, fmt.Errorf("a side of %d allows 1 to %[1]d children, not %d", side, children[j])
		}
	}
	c := w.constraints()
	if room(w.Shape, children) <= len(c.normals) {
		return Node{}, fmt.Errorf("a subspace of dimension %d in %v need not have a tree with %v children",
			c.dimension(), w.Shape, children)
	}
	root, _, err := subtree(ctx, c, w.Shape, children)
	return root, err
}

func room(shape, children []int) int {
	product := 1
	for j, side := range shape {
		product *= side - children[j] + 1
	}
	return product
}

// Branching returns as many children as Build is sure to manage with so many
// normals, spread evenly over the levels.
func Branching(shape []int, normals int) []int {
	children := slices.Repeat([]int{1}, len(shape))
	for grown := true; grown; {
		grown = false
		for j := range children {
			if children[j]++; room(shape, children) > normals {
				grown = true
			} else {
				children[j]--
			}
		}
	}
	return children
}

// subtree returns a tree over the trailing sides, and the flat position of the prefix that it hangs from.
//
// It treats all the leading sides and the first trailing one as one mode. It
// finds one child after another in that mode, each time restricting the
// subspace to be zero on the child's slice, until some prefix has enough children.
func subtree(ctx context.Context, c *constraints, sides, children []int) (Node, int, error) {
	if len(sides) == 0 {
		return pivot(c)
	}
	slice := combin.Card(sides) / sides[0]
	c = &constraints{slices.Clip(c.normals), slices.Clone(c.freedom)}
	siblings := map[int][]Node{}
	for ctx.Err() == nil {
		child, at, err := subtree(ctx, c, sides[1:], children[1:])
		if err != nil {
			return Node{}, 0, err
		}
		prefix := at / sides[0]
		child.Index = at % sides[0]
		if siblings[prefix] = append(siblings[prefix], child); len(siblings[prefix]) == children[0] {
			return Node{Children: siblings[prefix]}, prefix, nil
		}
		c.zero(at*slice, slice)
	}
	return Node{}, 0, context.Cause(ctx)
}

// pivot returns a leaf and its entry. It takes the column of the subspace's
// projector P with the largest diagonal entry: since P(i,j)² ≤ P(i,i)·P(j,j)
// that entry is the column's largest, and no tensor with a 1 there is shorter.
func pivot(c *constraints) (Node, int, error) {
	if c.dimension() <= 0 {
		return Node{}, 0, errors.New("rounding used up the subspace before the tree was whole")
	}
	entry := floats.MaxIdx(c.freedom)
	tensor := c.column(entry)
	floats.Scale(1/tensor[entry], tensor)
	return Node{Tensor: tensor}, entry, nil
}

// Bound returns the largest |⟨T, x⟩|/‖T‖ over the leaves' tensors T. The tensor x is at
// least so far from the span of the subspace's normals. What rounding could explain is 0.
func (n Node) Bound(x []float64) float64 {
	bound := 0.0
	for _, child := range n.Children {
		bound = max(bound, child.Bound(x))
	}
	if n.Tensor != nil {
		bound = math.Abs(simd.Dot(n.Tensor, x)) / length(n.Tensor)
	}
	if bound <= tolerance*length(x) {
		return 0
	}
	return bound
}

// tolerance is the size up to which an entry or a cosine counts as zero.
const tolerance = 1e-9

// Check returns an error unless root is an echelon tree for w, with at least
// children[j] children at each node of level j. It follows the definition, and
// uses nothing of how Build works.
func Check(root Node, w Subspace, children []int) error {
	if err := w.check(children); err != nil {
		return err
	}
	c := checker{Subspace: w, children: children}
	return c.visit(root, nil)
}

type checker struct {
	Subspace
	children []int
	earlier  [][]int // the prefixes of the nodes so far, in post-order
}

func (c *checker) visit(n Node, prefix []int) error {
	level := len(prefix)
	if level == len(c.Shape) {
		return c.leaf(n, prefix)
	}
	if len(n.Children) < max(1, c.children[level]) {
		return fmt.Errorf("node %v has only %d children", prefix, len(n.Children))
	}
	for _, child := range n.Children {
		if child.Index < 0 || child.Index >= c.Shape[level] {
			return fmt.Errorf("node %v has a child %d outside the shape", prefix, child.Index)
		}
		path := append(slices.Clip(prefix), child.Index)
		if err := c.visit(child, path); err != nil {
			return err
		}
		c.earlier = append(c.earlier, path)
	}
	return nil
}

func (c *checker) leaf(n Node, path []int) error {
	if entries := combin.Card(c.Shape); len(n.Children) > 0 || len(n.Tensor) != entries {
		return fmt.Errorf("leaf %v must have no children, and a tensor of %d entries", path, entries)
	}
	for i, normal := range c.Normals {
		if !(math.Abs(floats.Dot(n.Tensor, normal)) <= tolerance*floats.Norm(n.Tensor, 2)*floats.Norm(normal, 2)) {
			return fmt.Errorf("leaf %v is outside the subspace: it is not orthogonal to normal %d", path, i)
		}
	}
	if !(math.Abs(c.largest(n.Tensor, path)-1) <= tolerance && c.largest(n.Tensor, nil) <= 1+tolerance) {
		return fmt.Errorf("leaf %v does not have its largest entry, 1, at its own index", path)
	}
	for _, prefix := range c.earlier {
		if c.largest(n.Tensor, prefix) > tolerance {
			return fmt.Errorf("leaf %v is not zero on the slice of the earlier node %v", path, prefix)
		}
	}
	return nil
}

// largest returns the largest absolute entry in a tensor's slice at a prefix.
func (c *checker) largest(tensor []float64, prefix []int) float64 {
	for level, index := range prefix {
		size := len(tensor) / c.Shape[level]
		tensor = tensor[index*size:][:size]
	}
	return floats.Norm(tensor, math.Inf(1))
}
