package simplecell

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// weights are the synapses, each divided by √A: the ON ones and then the OFF
// ones. None is negative, and their squares sum to 1.
type weights struct {
	all, on, off []float64
	limits       []float64 // parallel to all; nil for none
}

func newWeights(p *pathway, limit float64, random *rand.Rand) *weights {
	n := p.inputs()
	all, mean := make([]float64, 2*n), make([]float64, 2*n)
	for i := range all {
		mean[i] = p.arbor[i%p.sites()]
		all[i] = mean[i] * (0.8 + 0.4*random.Float64())
	}
	floats.Scale(1/floats.Norm(all, 2), all)
	w := &weights{all: all, on: all[:n], off: all[n:]}
	if limit > 0 {
		w.limits = floats.ScaleTo(mean, limit/floats.Norm(mean, 2), mean)
	}
	return w
}

func (w *weights) net(dst []float64) []float64 { return floats.SubTo(dst, w.on, w.off) }

// output returns u = Σw·x, given the ON inputs.
func (w *weights) output(x []float64) float64 { return floats.Dot(w.on, x) - floats.Dot(w.off, x) }

// learn adds gain·x to the ON weights and takes it from the OFF ones, clips them at zero, and rescales.
func (w *weights) learn(gain float64, x []float64) {
	on, off := w.on[:len(x)], w.off[:len(x)]
	for i, input := range x {
		change := gain * input
		on[i], off[i] = rectify(on[i]+change), rectify(off[i]-change)
	}
	floats.Scale(1/math.Sqrt(floats.Dot(w.all, w.all)), w.all)
	if w.limits != nil {
		w.saturate()
	}
}

// rectify is max(v, 0) without a branch, which weights that hover at zero would mispredict.
func rectify(v float64) float64 {
	bits := int64(math.Float64bits(v))
	return math.Float64frombits(uint64(bits &^ (bits >> 63)))
}

// saturate holds each weight at its limit, and raises the free ones until the
// squares sum to 1 again or none is free.
func (w *weights) saturate() {
	for {
		held, free, exceeded := 0.0, 0.0, false
		for i, v := range w.all {
			if limit := w.limits[i]; v >= limit {
				w.all[i], held, exceeded = limit, held+limit*limit, exceeded || v > limit
			} else {
				free += v * v
			}
		}
		if !exceeded || free == 0 {
			return
		}
		scale := math.Sqrt(max(1-held, free) / free)
		for i, v := range w.all {
			if v < w.limits[i] {
				w.all[i] *= scale
			}
		}
	}
}
