package network

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	meanDecay   = 0.9
	squareDecay = 0.99
	outlier     = 3 // a gradient is cut back to this many times the usual length
)

// Adam climbs a noisy gradient. The zero value is ready to use.
type Adam struct {
	mean, square []float64
	usual        float64
	steps        float64
}

// Step moves each weight uphill by up to about rate.
func (a *Adam) Step(weights, gradient []float64, rate float64) {
	length := math.Sqrt(floats.Dot(gradient, gradient))
	if a.mean == nil {
		a.mean, a.square = make([]float64, len(weights)), make([]float64, len(weights))
	}
	cut := 1.0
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
