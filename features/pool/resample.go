package pool

import (
	"math/rand/v2"

	"neurovenn/internal/seq"
)

// Resamples is how many pools a Bootstrap draws.
const Resamples = 200

// EnoughToResample is how many subjects or recordings it takes to resample those.
const EnoughToResample = 8

// Bootstrap holds, by neuron, how often it is drawn in each resampled pool.
type Bootstrap []*[Resamples]uint8

// Bootstrap resamples subjects, since a paper's claim is about people. With fewer
// than 8 of them it resamples recordings, and with fewer than 8 of those, neurons.
func (x *Neurons) Bootstrap(seed uint64) Bootstrap {
	var cluster []int
	clusters := map[int]int{}
	for _, level := range []func(n int) int{
		func(n int) int { return x.All[n].Subject }, func(n int) int { return x.All[n].Recording }, func(n int) int { return n },
	} {
		clear(clusters)
		cluster = seq.Make(len(x.All), func(n int) int { return seq.Number(clusters, level(n)) })
		if len(clusters) >= EnoughToResample {
			break
		}
	}
	random, times := rand.New(rand.NewPCG(seed, 0)), make([][Resamples]uint8, len(clusters))
	for b := range Resamples {
		for range times {
			times[random.IntN(len(times))][b]++
		}
	}
	return seq.Map(cluster, func(c int) *[Resamples]uint8 { return &times[c] })
}
