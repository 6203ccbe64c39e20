package echelon

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func ExampleBuild() {
	cube := func(x ...float64) []float64 { return Outer(x, x, x) }
	others := Subspace{Shape: []int{3, 3, 3}, Normals: [][]float64{cube(1, 1, 0), cube(0, 1, 1)}}
	children := []int{3, 2, 2}
	tree, _ := Build(context.Background(), others, children)
	fmt.Println(Check(tree, others, children), tree.Bound(cube(1, 0, 1)) > 0, tree.Bound(cube(1, 1, 0)))
	// Output: <nil> true 0
}

// randomTensor is a product of 0/1 vectors, which are often dependent, or else Gaussian.
func randomTensor(random *rand.Rand, shape []int, binary bool) []float64 {
	var vectors [][]float64
	for _, side := range shape {
		x := make([]float64, side)
		for i := range x {
			x[i] = float64(random.IntN(2))
		}
		vectors = append(vectors, x)
	}
	tensor := Outer(vectors...)
	for i := range tensor {
		if !binary {
			tensor[i] = random.NormFloat64()
		}
	}
	return tensor
}

// distance returns, by singular value decomposition, how far x is from the span of some tensors, and the span's dimension.
func distance(x []float64, tensors [][]float64) (float64, int) {
	if len(tensors) == 0 {
		return floats.Norm(x, 2), 0
	}
	var svd mat.SVD
	var v mat.Dense
	svd.Factorize(mat.NewDense(len(tensors), len(x), slices.Concat(tensors...)), mat.SVDThin)
	svd.VTo(&v)
	rest, rank := slices.Clone(x), svd.Rank(1e-10)
	for k := range rank {
		direction := mat.Col(nil, k, &v)
		floats.AddScaled(rest, -floats.Dot(direction, x), direction)
	}
	return floats.Norm(rest, 2), rank
}

func TestTreesMeetTheDefinitionAndBoundTheDistance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	informative := 0
	for trial := range 600 {
		var w Subspace
		entries, height, binary := 1, 1+random.IntN(4), trial%2 == 0
		for range height {
			side := 1 + random.IntN(8-height-height/4)
			w.Shape, entries = append(w.Shape, side), entries*side
		}
		for range random.IntN(entries) {
			w.Normals = append(w.Normals, randomTensor(random, w.Shape, binary))
		}
		x := randomTensor(random, w.Shape, binary)
		want, codimension := distance(x, w.Normals)

		// Any shares that meet the paper's condition with equality, and the most even branching.
		var paper []int
		left := float64(codimension) / float64(entries)
		for j, side := range w.Shape {
			rest := left
			if j < height-1 && left > 0 {
				rest = left + (1-left)*random.Float64()
			}
			paper = append(paper, max(1, int(math.Ceil((1-rest)*float64(side)-1e-9))))
			if left > 0 {
				left /= rest
			}
		}
		for _, children := range [][]int{paper, Branching(w.Shape, codimension)} {
			tree, err := Build(t.Context(), w, children)
			if err == nil {
				err = Check(tree, w, children)
			}
			if err != nil {
				t.Fatalf("trial %d, shape %v, children %v: %v", trial, w.Shape, children, err)
			}
			if bound := tree.Bound(x); bound > want+1e-9 {
				t.Fatalf("trial %d: the bound %g exceeds the distance %g", trial, bound, want)
			} else if bound > want/10 {
				informative++
			}
		}
	}
	if informative < 600 {
		t.Errorf("only %d of 1200 bounds reach a tenth of the distance", informative)
	}
}

func TestSpanHoldsJustItsTensors(t *testing.T) {
	random, shape := rand.New(rand.NewPCG(2, 2)), []int{3, 4}
	var tensors [][]float64
	for range 9 {
		tensors = append(tensors, randomTensor(random, shape, false))
	}
	w, err := span(shape, append(tensors, tensors[0]))
	if err != nil || len(w.Normals) != 3 {
		t.Fatal(len(w.Normals), err)
	}
	tree, err := Build(t.Context(), w, []int{2, 3})
	if err != nil {
		t.Fatal(err)
	}
	if d, _ := distance(tree.Children[1].Children[2].Tensor, tensors); d > 1e-9 {
		t.Errorf("a leaf is %g from the span", d)
	}
	if _, err := Build(t.Context(), w, []int{3, 3}); err == nil {
		t.Error("a branching past the guarantee was taken")
	}
}

func TestCheckNamesEachFault(t *testing.T) {
	w := Subspace{Shape: []int{2, 3}, Normals: [][]float64{{0, 0, 0, 0, 0, 1}}}
	leaf := func(index int, tensor ...float64) Node { return Node{Index: index, Tensor: tensor} }
	tree := func(last ...Node) Node {
		return Node{Children: []Node{
			{Index: 0, Children: []Node{leaf(1, .5, 1, .5, .5, .5, 0), leaf(0, 1, 0, .5, .5, .5, 0)}},
			{Index: 1, Children: append([]Node{leaf(0, 0, 0, 0, 1, .5, 0)}, last...)},
		}}
	}
	for want, root := range map[string]Node{
		"<nil>":                   tree(leaf(1, 0, 0, 0, 0, 1, 0)),
		"only 1 children":         tree(),
		"outside the shape":       tree(leaf(3, 0, 0, 0, 0, 1, 0)),
		"outside the subspace":    tree(leaf(1, 0, 0, 0, 0, 1, .5)),
		"largest entry":           tree(leaf(1, 0, 0, 0, 0, .5, 0)),
		"earlier node [0]":        tree(leaf(1, 0, 0, .5, 0, 1, 0)), // an entry that is no leaf
		"earlier node [1 0]":      tree(leaf(0, 0, 0, 0, 1, 0, 0)),
		"and a tensor of 6 entri": tree(leaf(1, 1)),
	} {
		if got := fmt.Sprint(Check(root, w, []int{2, 2})); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// span returns the subspace that the tensors span.
func span(shape []int, tensors [][]float64) (Subspace, error) {
	w := Subspace{shape, tensors}
	if err := w.check(shape); err != nil {
		return Subspace{}, err
	}
	c := w.constraints()
	spanned := len(c.normals)
	c.zero(0, len(c.freedom))
	return Subspace{shape, c.normals[spanned:]}, nil
}
