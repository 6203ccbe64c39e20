package simplecell_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"neurovenn/simulate/simplecell"
)

func ExampleTrain() {
	for _, epsilon := range []float64{0, -0.25} {
		opt := simplecell.DefaultOptions()
		opt.Epsilon = epsilon
		cell, _ := simplecell.Train(context.Background(), opt)
		fmt.Printf("ε = %g: oriented %t, directional %t\n", epsilon, cell.OSI > 0.6, cell.DSI > 0.4)
	}
	// Output:
	// ε = 0: oriented true, directional false
	// ε = -0.25: oriented true, directional true
}

// outcome is the range in which a rule's median indices must lie.
type outcome struct {
	epsilon  float64
	input    simplecell.Input
	arbor    simplecell.Arbor
	osi, dsi [2]float64
}

var bothModes = []outcome{
	{0, simplecell.Sparse, simplecell.Oval, [2]float64{0.65, 1}, [2]float64{0, 0.15}},
	{-0.15, simplecell.Sparse, simplecell.Oval, [2]float64{0.8, 1}, [2]float64{0.5, 1}},
	{-0.25, simplecell.Sparse, simplecell.Oval, [2]float64{0.8, 1}, [2]float64{0.5, 1}},
	{-0.5, simplecell.Sparse, simplecell.Oval, [2]float64{0.8, 1}, [2]float64{0.5, 1}},
	{-0.25, simplecell.Uniform, simplecell.Oval, [2]float64{0, 1}, [2]float64{0, 0.15}},
}

func (o outcome) String() string { return fmt.Sprintf("%s,%s,epsilon=%g", o.input, o.arbor, o.epsilon) }

// check trains one cell for each seed, and returns the median indices.
func (o outcome) check(tb testing.TB, mode simplecell.Mode, seeds int) (osi, dsi float64) {
	osis, dsis := make([]float64, seeds), make([]float64, seeds)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for seed := range seeds {
		group.Go(func() error {
			opt := simplecell.Options{Epsilon: o.epsilon, Mode: mode, Input: o.input, Arbor: o.arbor, Seed: uint64(seed)}
			cell, err := simplecell.Train(tb.Context(), opt)
			if err == nil {
				osis[seed], dsis[seed] = cell.OSI, cell.DSI
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		tb.Fatal(err)
	}
	osi, dsi = median(osis), median(dsis)
	if !(osi >= o.osi[0] && osi <= o.osi[1] && dsi >= o.dsi[0] && dsi <= o.dsi[1]) {
		tb.Errorf("median OSI %.2f and DSI %.2f, want them in %v and %v", osi, dsi, o.osi, o.dsi)
	}
	return osi, dsi
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func TestAveragedOutcomes(t *testing.T) {
	for _, o := range slices.Concat(bothModes, []outcome{
		{-1.5, simplecell.Sparse, simplecell.Oval, [2]float64{0, 0.65}, [2]float64{0, 1}},
		{-0.15, simplecell.Sparse, simplecell.Round, [2]float64{0.75, 1}, [2]float64{0.5, 1}},
	}) {
		t.Run(o.String(), func(t *testing.T) {
			seeds := 20
			if o.input == simplecell.Uniform {
				seeds = 10
			}
			osi, dsi := o.check(t, simplecell.Averaged, seeds)
			t.Logf("OSI %.2f, DSI %.2f", osi, dsi)
		})
	}
}

func BenchmarkSampledOutcomes(b *testing.B) {
	for _, o := range bothModes {
		b.Run(o.String(), func(b *testing.B) {
			for b.Loop() {
				osi, dsi := o.check(b, simplecell.Sampled, 10)
				b.ReportMetric(osi, "OSI")
				b.ReportMetric(dsi, "DSI")
			}
		})
	}
}
