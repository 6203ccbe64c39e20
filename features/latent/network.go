package latent

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/simd"
)

// network is a residual tanh network, y = x·S + b + tanh(…tanh(x·W₁ + b₁)…)·W.
// The shortcut S feeds only the first Direct outputs. Without hidden layers the map is affine.
//
// The weights lie in the order S, b, W₁, b₁, …, W, each matrix with a row per input.
// They are plain slices that the caller owns, so many goroutines can use them.
type network struct {
	In, Out, Direct int
	Hidden          []int
}

func (s network) size() int {
	size, in := s.In*s.Direct+s.Out, s.In
	for _, width := range s.Hidden {
		size, in = size+(in+1)*width, width
	}
	if len(s.Hidden) > 0 {
		size += in * s.Out
	}
	return size
}

// layer is the weights of x·w + bias.
type layer struct {
	in, out int
	w, bias []float64
}

// layers returns views of S with b, and of the others in order. The last, W, has no bias.
func (s network) layers(weights []float64) (shortcut layer, deep []layer) {
	shortcut = layer{s.In, s.Direct, take(&weights, s.In*s.Direct), take(&weights, s.Out)}
	in := s.In
	for _, width := range s.Hidden {
		deep = append(deep, layer{in, width, take(&weights, in*width), take(&weights, width)})
		in = width
	}
	if deep != nil {
		deep = append(deep, layer{in, s.Out, weights, nil})
	}
	return shortcut, deep
}

// random returns weights with random hidden layers, for inputs of about the given length.
// W stays zero, so a new network is its shortcut.
func (s network) random(length float64, rng *rand.Rand) []float64 {
	weights := make([]float64, s.size())
	_, deep := s.layers(weights)
	for _, l := range deep[:len(s.Hidden)] {
		for i := range l.w {
			l.w[i] = rng.NormFloat64() / length
		}
		floats.Scale(0.5, fillNormal(l.bias, rng))
		length = math.Sqrt(float64(l.out)) / 1.5
	}
	return weights
}

// forward returns the output for each row of x. Given the gradient dy of that, backward
// adds the weights' gradient to dWeights, and the input's to dx unless that is nil.
func (s network) forward(a *arena, weights, x []float64) (y []float64, backward func(dWeights, dx, dy []float64)) {
	rows := len(x) / s.In
	shortcut, deep := s.layers(weights)
	y = a.repeat(shortcut.bias, rows)
	direct := y
	if s.Direct < s.Out {
		direct = a.zeros(rows * s.Direct)
	}
	simd.Mul(direct, x, shortcut.w, rows, s.In, s.Direct)
	for t := 0; s.Direct < s.Out && t < rows; t++ {
		addScaled(y[t*s.Out:][:s.Direct], 1, direct[t*s.Direct:])
	}
	inputs := [][]float64{x} // of each deep layer
	for i, l := range deep {
		if l.bias == nil {
			simd.Mul(y, inputs[i], l.w, rows, l.in, l.out)
			break
		}
		hidden := a.repeat(l.bias, rows)
		simd.Mul(hidden, inputs[i], l.w, rows, l.in, l.out)
		inputs = append(inputs, tanh(hidden))
	}
	return y, func(dWeights, dx, dy []float64) {
		dShortcut, dDeep := s.layers(dWeights)
		addRows(dShortcut.bias, dy)
		dDirect := dy
		if s.Direct < s.Out {
			dDirect = direct[:0]
			for row := range slices.Chunk(dy, s.Out) {
				dDirect = append(dDirect, row[:s.Direct]...)
			}
		}
		shortcut.backward(a, dShortcut.w, dx, x, dDirect)
		for i := len(deep) - 1; i > 0; i-- {
			dHidden := a.zeros(len(inputs[i]))
			deep[i].backward(a, dDeep[i].w, dHidden, inputs[i], dy)
			for j, h := range inputs[i] {
				dHidden[j] *= 1 - h*h
			}
			addRows(dDeep[i-1].bias, dHidden)
			dy = dHidden
		}
		if deep != nil {
			deep[0].backward(a, dDeep[0].w, dx, x, dy)
		}
	}
}

// backward differentiates y = x·w.
func (l layer) backward(a *arena, dw, dx, x, dy []float64) {
	rows := len(x) / l.in
	simd.TMul(dw, x, dy, l.in, rows, l.out)
	if dx != nil {
		simd.Mul(dx, dy, transpose(a.zeros(len(l.w)), l.w, l.in), rows, l.out, l.in)
	}
}

// tanh replaces each x with its hyperbolic tangent, and returns them.
func tanh(x []float64) []float64 {
	floats.Scale(2, x)
	simd.Exp(x, x)
	for i, e := range x {
		x[i] = 1 - 2/(e+1)
	}
	return x
}

// adam is the Adam optimiser, with gradient clipping. The zero value is ready to use.
type adam struct {
	mean, square []float64
	usual        float64 // length of a gradient
	steps        float64
}

// step moves the first weights, one for each entry of the gradient, uphill by up to about rate.
func (a *adam) step(weights, gradient []float64, rate float64) {
	const meanDecay, squareDecay = 0.9, 0.99
	const outlier = 3 // a gradient is cut back to this many times the usual length
	if a.mean == nil {
		a.mean, a.square = make([]float64, len(gradient)), make([]float64, len(gradient))
	}
	length, cut := math.Sqrt(floats.Dot(gradient, gradient)), 1.0
	if a.usual == 0 {
		a.usual = length
	} else if length > outlier*a.usual {
		cut = outlier * a.usual / length
	}
	a.usual += (cut*length - a.usual) * (1 - meanDecay)
	a.steps++
	rate *= math.Sqrt(1-math.Pow(squareDecay, a.steps)) / (1 - math.Pow(meanDecay, a.steps))
	for i, g := range gradient {
		g *= cut
		a.mean[i] += (g - a.mean[i]) * (1 - meanDecay)
		a.square[i] += (g*g - a.square[i]) * (1 - squareDecay)
		weights[i] += rate * a.mean[i] / (math.Sqrt(a.square[i]) + 1e-8)
	}
}
