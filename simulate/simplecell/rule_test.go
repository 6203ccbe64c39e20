package simplecell

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func train(t *testing.T, change func(*Options)) *Cell {
	t.Helper()
	opt := DefaultOptions()
	change(&opt)
	cell, err := Train(t.Context(), opt)
	if err != nil {
		t.Fatal(err)
	}
	return cell
}

// The two modes share only the filters, so each checks the other.
func TestAveragedUpdateIsTheMeanOfSampledOnes(t *testing.T) {
	for input, steps := range map[Input]int{Sparse: 500_000, Gratings: 100_000, Uniform: 40_000, Gaussian: 40_000, Laplace: 40_000} {
		p := newPathway(Oval, 0.4)
		net := make([]float64, p.inputs())
		net[30], net[31], net[p.sites()+32] = 0.7, 0.5, -0.5
		hebb, cubic := make([]float64, len(net)), make([]float64, len(net))
		var m2, m4 float64
		next := watch(p, input, 1)
		for range steps {
			x := next()
			u := floats.Dot(net, x)
			floats.AddScaled(hebb, u/float64(steps), x)
			floats.AddScaled(cubic, u*u*u/float64(steps), x)
			m2, m4 = m2+u*u, m4+u*u*u*u
		}
		for _, epsilon := range []float64{0, 3} {
			got, want := make([]float64, len(net)), floats.AddScaledTo(make([]float64, len(net)), hebb, epsilon*m2/m4, cubic)
			expectation(p, input)(got, net, epsilon)
			if off := floats.Distance(got, want, 2) / floats.Norm(want, 2); !(off < 0.15) {
				t.Errorf("%s, ε = %g: the updates differ by %.0f%%", input, epsilon, 100*off)
			}
		}
	}
}

func TestSampledMixingFindsADirection(t *testing.T) {
	mixing := train(t, func(o *Options) { o.Mode, o.Steps = Sampled, 600_000 })
	hebb := train(t, func(o *Options) { o.Mode, o.Steps, o.Epsilon = Sampled, 600_000, 0 })
	if mixing.DSI < 0.4 || hebb.DSI > 0.25 {
		t.Errorf("the DSI is %.2f with mixing and %.2f without", mixing.DSI, hebb.DSI)
	}
}

func TestPositiveEpsilonSeeksOneSource(t *testing.T) {
	peakShare := func(epsilon float64) float64 {
		var energy [sources]float64
		for j, v := range train(t, func(o *Options) { o.Epsilon = epsilon }).Field.RawMatrix().Data {
			energy[j%sources] += v * v
		}
		return floats.Max(energy[:]) / floats.Sum(energy[:])
	}
	if separating, mixing := peakShare(1), peakShare(-0.25); separating < 3*mixing {
		t.Errorf("one source holds %.2f of the field when separating, and %.2f when mixing", separating, mixing)
	}
}

func TestWeightsKeepToTheirLimits(t *testing.T) {
	p := newPathway(Oval, 1)
	w := newWeights(p, 2, rand.New(rand.NewPCG(1, 1)))
	if err := trainAveraged(t.Context(), p, w, Options{Input: Sparse, Steps: 200}); err != nil {
		t.Fatal(err)
	}
	slack := floats.SubTo(make([]float64, len(w.all)), w.limits, w.all)
	if floats.Min(slack) != 0 || floats.Min(w.all) != 0 || math.Abs(floats.Norm(w.all, 2)-1) > 1e-9 {
		t.Errorf("the least slack is %g, the least weight %g and the norm %g", floats.Min(slack), floats.Min(w.all), floats.Norm(w.all, 2))
	}
}

// A field prefers the motion that, played backwards over the lags, looks like itself.
func TestSelectivityOfAPlantedField(t *testing.T) {
	g := mat.NewDense(Lags, sources, nil)
	for l := range Lags {
		for j := range sources {
			x, y := position(j)
			upwards := math.Cos(2 * math.Pi * (0.2*y - 0.12*float64(-l)))
			g.Set(l, j, upwards*math.Exp(-(x*x+y*y)/30-math.Pow(float64(l)-7.5, 2)/30))
		}
	}
	s := probe(g)
	if s.Preference() != "prefers motion towards 90°" || s.SpatialFrequency != 0.2 || s.TemporalFrequency != 0.12 || min(s.OSI, s.DSI) < 0.95 {
		t.Errorf("got %+v", s)
	}
}

// Hebb's rule gives a field that is separable in space and time, so opposite directions tie.
func TestAHebbianCellHasNoPreferredDirection(t *testing.T) {
	cell := train(t, func(o *Options) { o.Epsilon = 0 })
	picture := cell.SVG()
	if bytes.Contains(picture, []byte("prefers")) || !bytes.Contains(picture, []byte("has no preferred direction")) {
		t.Errorf("with a DSI of %g, the cell %s", cell.DSI, cell.Preference())
	}
	for direction := range cell.Amplitudes {
		cell.Amplitudes[direction] *= 1 + 1e-15*float64(Directions/2-direction)
	}
	if !bytes.Equal(cell.SVG(), picture) {
		t.Error("rounding changes the picture")
	}
}

func TestSpikesAndPicture(t *testing.T) {
	cell := train(t, func(o *Options) { o.Steps = 300 })
	const trials = 100
	rec, spikes := cell.Record(trials)
	counts := map[string]float64{}
	for _, spike := range spikes {
		counts[rec.Concepts[rec.Trials[spike/period-1].Concept].Name]++
	}
	for direction := range Directions {
		got, want := counts[fmt.Sprint(Degrees(direction))], trials*PeakRate*cell.Amplitudes[direction]/math.Pi
		if math.Abs(got-want) > 5*math.Sqrt(want)+1 || !slices.IsSorted(spikes) {
			t.Errorf("%g°: %g spikes, want about %.0f, in order", Degrees(direction), got, want)
		}
	}
	picture := cell.SVG()
	for decoder := xml.NewDecoder(bytes.NewReader(picture)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
	}
	if bytes.Count(picture, []byte(">lag ")) != Lags || bytes.Contains(picture, []byte("NaN")) {
		t.Error("the picture lacks a lag, or holds NaN")
	}
}
