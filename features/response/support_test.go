package response_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"neurovenn/features/response"
	"neurovenn/recording"
)

// steps returns a train that fires steadily, and from after each onset of concept 0 to 700 ms at another rate.
func steps(random *rand.Rand, rec *recording.Recording, rest, raised float64, after recording.Time) (spikes []recording.Time) {
	fire := func(s recording.Span, rate float64) {
		for t := s.Start + recording.Seconds(random.ExpFloat64()/rate); t < s.End; t += recording.Seconds(random.ExpFloat64() / rate) {
			spikes = append(spikes, t)
		}
	}
	fire(recording.Span{End: rec.Trials[len(rec.Trials)-1].Onset + recording.Second}, rest)
	for _, trial := range rec.Trials {
		if trial.Concept == 0 {
			fire(msSpan(after, 700).Shift(trial.Onset), raised-rest)
		}
	}
	slices.Sort(spikes)
	return spikes
}

func TestALatencyIsGivenOnlyWithSupport(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 10))
	rec := screening(inRandomOrder(random, eachOf(10, 20)...), 1600*milli)
	analyzer := analyzerFor(t, rec, response.DefaultOptions())
	for _, c := range []struct {
		name            string
		raised          float64
		after           recording.Time
		least, most     float64 // share of the calls that have a latency
		within, strayed float64 // at most this share of them is further off
	}{
		{"strong", 30, 300, 0.99, 1, 0.02, 0.03},
		{"strong and early", 40, 60, 0.97, 1, 0.02, 0.03},
		{"weak", 8, 300, 0.4, 0.9, 0.2, 0.03},
		{"under way at the onset", 20, -100, 0, 0.01, 0, 1},
	} {
		var calls, given, strayed float64
		for range 400 {
			if r := analyzer.Analyze(0, steps(random, rec, 4, c.raised, c.after)).Responses[0]; r.Responsive {
				if calls++; !math.IsNaN(r.Latency) {
					given++
				}
				if math.Abs(r.Latency-(c.after*milli).Seconds()) > c.within {
					strayed++
				}
			}
		}
		if calls < 50 || given < c.least*calls || given > c.most*calls || strayed > c.strayed*given {
			t.Errorf("%s: %g calls, %g with a latency, %g of those far off", c.name, calls, given, strayed)
		}
	}
}

func TestSmallestPIsWhatAPerfectResponseGets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 11))
	for _, c := range []struct {
		concepts, repeats int
		callable          bool
	}{{2, 5, false}, {2, 6, false}, {2, 8, true}, {100, 1, false}, {100, 2, true}} {
		rec := screening(inRandomOrder(random, eachOf(c.concepts, c.repeats)...), 2000*milli)
		design, err := response.NewDesign(rec, response.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		got := design.NewAnalyzer().Analyze(0, steps(random, rec, 1e-6, 100, 300)).Responses[0]
		if least := design.SmallestP(); got.Responsive != c.callable || (least < 0.001) != c.callable || got.PValue < 0.99*least || got.PValue > 3*least {
			t.Errorf("%+v: the smallest p-value is %g, and a perfect response has %+v", c, least, got)
		}
	}
}

func TestAUnitsPValueKeepsItsLevel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 12))
	rec := screening(inRandomOrder(random, eachOf(40, 8)...), 1600*milli)
	analyzer, below := analyzerFor(t, rec, response.DefaultOptions()), 0
	for range 2000 {
		if analyzer.Analyze(0, cell{rate: 4, drift: 0.4}.fire(random, rec)).PValue < 0.05 {
			below++
		}
	}
	if p := analyzer.Analyze(0, cell{rate: 4, gains: map[int]float64{3: 10}}.fire(random, rec)).PValue; below < 55 || below > 120 || p > 1e-4 {
		t.Errorf("%d of 2,000 unselective units are below 0.05, and a selective one has %g", below, p)
	}
}

func TestCountsAlone(t *testing.T) {
	random, opt := rand.New(rand.NewPCG(1, 13)), response.DefaultOptions()
	rec := screening(inRandomOrder(random, eachOf(20, 10)...), 1600*milli)
	rec.Units[0].Observed = []recording.Span{msSpan(20_000, 400_000)}
	timed := analyzerFor(t, rec, opt)
	counted := func(rec recording.Recording, hasBaseline bool) (*response.Design, error) {
		rec.Counted, rec.NoBaseline = true, !hasBaseline
		return response.NewDesign(&rec, opt)
	}
	for _, hasBaseline := range []bool{true, false} {
		design, err := counted(*rec, hasBaseline)
		if err != nil {
			t.Fatal(err)
		}
		analyzer, calls := design.NewAnalyzer(), map[bool]int{}
		for range 300 {
			want := timed.Analyze(0, cell{rate: 4, drift: 0.4, gains: map[int]float64{3: 6}}.fire(random, rec))
			baselines := map[bool][]int32{true: want.BaselineCounts}[hasBaseline]
			got := analyzer.AnalyzeCounts(0, want.Trials, want.Counts, baselines)
			for g, r := range got.Responses {
				if w := want.Responses[g]; r.Rate != w.Rate || r.Trials != w.Trials || r.Window != opt.Window || len(got.PSTH) > 0 || !math.IsNaN(r.Latency) ||
					hasBaseline && r.BaselineRate != w.BaselineRate || !hasBaseline && !math.IsNaN(r.BaselineRate) || math.IsNaN(r.Z) {
					t.Fatalf("from counts %+v, from spikes %+v", r, w)
				}
				if r.Responsive {
					calls[r.Concept == 3]++
				}
			}
		}
		if calls[true] < 285 || calls[false] > 14 { // alpha gives 5.7
			t.Errorf("baseline %v: %d of 300 responses are called, and %d other concepts", hasBaseline, calls[true], calls[false])
		}
	}
	if _, err := counted(*screening(inBlocks(9, 9, 9), 0), false); err == nil || !strings.Contains(err.Error(), "blocks") {
		t.Errorf("blocks without baselines: got %v", err)
	}
}
