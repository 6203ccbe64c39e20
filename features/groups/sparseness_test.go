package groups_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/features/groups"
	"neurovenn/features/response"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// survey is a kind of study in which each recording shows concepts of its own.
type survey struct {
	recordings, units, repeats int
	sparseness                 float64
	evoked, spread             float64 // the median extra spikes of a response, and the log spread of that and of the rates
}

var surveys = []survey{{10, 30, 6, 0.03, 10, 0.3}, {12, 40, 8, 0.01, 4, 0.5}, {6, 40, 12, 0.05, 2.5, 0.5}, {25, 40, 6, 0.02, 6, 0.7}}

// estimate runs a study through the response test. Recordings and neurons differ in their sparseness.
func (s survey) estimate(t testing.TB, random *rand.Rand) schemas.Area {
	var neurons []groups.Selectivity
	var shuffled response.Census
	for r := range s.recordings {
		rec := &recording.Recording{Concepts: make([]recording.Concept, 10+random.IntN(30)), Counted: true, NoBaseline: true}
		var trials []int32
		for i, slot := range random.Perm(len(rec.Concepts) * s.repeats) {
			rec.Trials, trials = append(rec.Trials, recording.Trial{Concept: slot / s.repeats, Onset: recording.Time(i) * 2 * recording.Second}), append(trials, int32(i))
		}
		for u := range s.units {
			rec.Units = append(rec.Units, recording.Unit{Index: r*s.units + u})
		}
		design, err := response.NewDesign(rec, response.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		analyzer, own := design.NewAnalyzer(), s.sparseness*distuv.Gamma{Alpha: 10, Beta: 10, Src: random}.Rand()
		for u := range s.units {
			chance, rate, evoked := own*random.ExpFloat64(), 2*math.Exp(s.spread*random.NormFloat64()), s.evoked*math.Exp(s.spread*random.NormFloat64())
			rates, counts := make([]float64, len(rec.Concepts)), make([]int32, len(trials))
			for c := range rates {
				if rates[c] = rate; random.Float64() < chance {
					rates[c] += evoked
				}
			}
			for i, trial := range rec.Trials {
				counts[i] = int32(distuv.Poisson{Lambda: rates[trial.Concept], Src: random}.Rand())
			}
			result := analyzer.AnalyzeCounts(u, trials, counts, nil)
			neuron := groups.Selectivity{Origin: groups.Origin{Recording: fmt.Sprint(r)}, Weight: 1, Units: 1, Tests: len(rates)}
			for _, c := range result.Responses {
				if c.Responsive {
					neuron.Hits = append(neuron.Hits, c.Z)
				}
			}
			neurons = append(neurons, neuron)
			shuffled.ShuffledCalls, shuffled.ShuffledTests = shuffled.ShuffledCalls+result.ShuffledCalls, shuffled.ShuffledTests+result.ShuffledTests
		}
	}
	var chance groups.Chance
	chance.Hit, chance.HitError = shuffled.FalseCallRate()
	return groups.Areas(neurons, chance)[0]
}

// coverage returns the proportion of the intervals that hold the truth, and the mean estimate and calls over the truth.
func (s survey) coverage(t testing.TB, studies int) (covered, estimate, called float64) {
	random, n := rand.New(rand.NewPCG(1, uint64(studies))), float64(studies)
	for range studies {
		a := s.estimate(t, random)
		if estimate, called = estimate+a.Sparseness/s.sparseness/n, called+a.Called/s.sparseness/n; covers(a.SparsenessLow, a.SparsenessHigh, s.sparseness) {
			covered += 1 / n
		}
	}
	return covered, estimate, called
}

// Forty studies of each kind show a gross fault; BenchmarkSparseness measures the coverage.
func TestSparsenessSpansRecordingsWithDifferentConcepts(t *testing.T) {
	all := 0.0
	for _, s := range surveys {
		covered, estimate, _ := s.coverage(t, 40)
		if all += covered / float64(len(surveys)); math.Abs(estimate-1) > 0.15 {
			t.Errorf("%+v: the estimates average %.2f of the truth", s, estimate)
		}
	}
	if all < 0.92 {
		t.Errorf("%.1f%% of the intervals hold the truth", 100*all)
	}
}

func BenchmarkSparseness(b *testing.B) {
	for _, s := range surveys {
		b.Run(fmt.Sprint(s), func(b *testing.B) {
			var covered, estimate, called float64
			for b.Loop() {
				covered, estimate, called = s.coverage(b, 400)
			}
			b.ReportMetric(100*covered, "%covered")
			b.ReportMetric(estimate, "estimate/truth")
			b.ReportMetric(called, "called/truth")
		})
	}
}
