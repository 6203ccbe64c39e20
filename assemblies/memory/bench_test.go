package memory_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/assemblies/memory"
)

// randomDiagram puts each concept in each region with a probability.
func randomDiagram(concepts, regions int, density float64) (d assemblies.Diagram) {
	random := rand.New(rand.NewPCG(1, 0))
	for range regions {
		r := region(float64(1 + random.IntN(20)))
		for c := range concepts {
			if random.Float64() < density {
				r.Concepts = append(r.Concepts, c)
			}
		}
		d = append(d, r)
	}
	return d
}

// Most of these assemblies overlap, so the time per pair should not rise with their number.
func BenchmarkProbe(b *testing.B) {
	for _, kind := range []struct {
		regions         int
		density, silent float64
	}{{120, 0.5, 0}, {120, 0.5, 10}, {2000, 0.5, 0}, {2000, 0.5, 10}, {2000, 0.005, 0}} {
		for _, concepts := range []int{118, 400, 1000} {
			d := randomDiagram(concepts, kind.regions, kind.density)
			if kind.silent > 0 { // no neurons are added then, so half of the network fires
				d = append(d, region(kind.silent))
			}
			name := fmt.Sprintf("regions=%d/density=%g/silent=%g/concepts=%d", kind.regions, kind.density, kind.silent, concepts)
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					if _, err := memory.Probe(b.Context(), d, concepts, memory.DefaultProbeOptions()); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*concepts*concepts), "ns/pair")
			})
		}
	}
}
