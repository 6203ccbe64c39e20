package response_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/features/response"
	"neurovenn/recording"
)

const milli = recording.Millisecond

func msSpan(start, end recording.Time) recording.Span {
	return recording.Span{Start: start * milli, End: end * milli}
}

// screening returns a recording of one unit, with a trial for each label.
func screening(labels []int, gap recording.Time) *recording.Recording {
	rec := &recording.Recording{Units: []recording.Unit{{}}}
	for c := range slices.Max(labels) + 1 {
		rec.Concepts = append(rec.Concepts, recording.Concept{Name: fmt.Sprintf("c%04d", c)})
	}
	for i, label := range labels {
		rec.Trials = append(rec.Trials, recording.Trial{Index: i, Concept: label, Onset: recording.Second + recording.Time(i)*gap})
	}
	return rec
}

// inBlocks returns labels that show concept c repeats[c] times running.
func inBlocks(repeats ...int) (labels []int) {
	for c, n := range repeats {
		labels = append(labels, slices.Repeat([]int{c}, n)...)
	}
	return labels
}

func inRandomOrder(random *rand.Rand, repeats ...int) []int {
	labels := inBlocks(repeats...)
	random.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
	return labels
}

// inRuns repeats each label.
func inRuns(labels []int, length int) (runs []int) {
	for _, label := range labels {
		runs = append(runs, slices.Repeat([]int{label}, length)...)
	}
	return runs
}

func eachOf(concepts, repeats int) []int { return slices.Repeat([]int{repeats}, concepts) }

func analyzerFor(t testing.TB, rec *recording.Recording, opt response.Options) *response.Analyzer {
	t.Helper()
	design, err := response.NewDesign(rec, opt)
	if err != nil {
		t.Fatal(err)
	}
	return design.NewAnalyzer()
}

// cell is a bursting unit whose rate, from 250 to 750 ms after an onset, is
// multiplied by the gain of the trial's concept, or of concept −1 if it has none.
type cell struct {
	rate   float64
	drift  float64 // amplitude of a slow swing in log rate
	period float64 // of that swing, in seconds; 314 if 0
	gains  map[int]float64

	fatigue float64 // a further gain for every concept, which fades over about 50 trials
	lingers bool    // a third of a response's extra rate lasts until the next trial's response ends
	lost    bool    // the unit is silent before or after some time
}

func (c cell) fire(random *rand.Rand, rec *recording.Recording) (spikes []recording.Time) {
	const burst = 0.25
	phase := 7 * random.Float64()
	between := func(s recording.Span, gain float64) {
		events := gain * c.rate * (1 - burst) * math.Exp(c.drift*math.Sin(2*math.Pi*s.Start.Seconds()/cmp.Or(c.period, 314)+phase))
		for t := random.ExpFloat64() / events; t < s.Length().Seconds(); t += random.ExpFloat64() / events {
			at := s.Start + recording.Seconds(t)
			for spikes = append(spikes, at); random.Float64() < burst; spikes = append(spikes, at) {
				at += 5 * milli
			}
		}
	}
	var now recording.Time
	var left float64 // of the last response
	for i, trial := range rec.Trials {
		gain, ok := c.gains[trial.Concept]
		if !ok {
			if gain, ok = c.gains[-1]; !ok {
				gain = 1
			}
		}
		response := msSpan(250, 750).Shift(trial.Onset)
		response.Start = max(response.Start, now)
		between(recording.Span{Start: now, End: response.Start}, 1+left)
		between(response, gain+left+c.fatigue*math.Exp(-float64(i)/50))
		if now = response.End; c.lingers {
			left = (gain - 1) / 3
		}
	}
	between(msSpan(0, 1000).Shift(now), 1)
	slices.Sort(spikes)
	if c.lost {
		cut := len(spikes)/4 + random.IntN(len(spikes)/2)
		return [][]recording.Time{spikes[:cut], spikes[cut:]}[random.IntN(2)]
	}
	return spikes
}

func spikesIn(spikes []recording.Time, s recording.Span) (n int32) {
	for _, t := range spikes {
		if s.Start <= t && t < s.End {
			n++
		}
	}
	return n
}

// Times are whole milliseconds, so that many spikes lie on edges.
func TestCountsMatchBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	upTo := func(n int) recording.Time { return recording.Time(random.IntN(n)) }
	for range 300 {
		opt := response.DefaultOptions()
		opt.Baseline = msSpan(0, 1+upTo(500)).Shift(-upTo(700) * milli)
		opt.Window = msSpan(0, 1+upTo(1200)).Shift(opt.Baseline.End + upTo(3)*100*milli)
		opt.Bin = (3 + upTo(300)) * milli
		opt.Criterion = []response.Criterion{response.Permutation, response.Binwise, response.ANOVA}[random.IntN(3)]
		rec := screening(inRandomOrder(random, 9, 1, 0, 12, 5), (100+upTo(2000))*milli)
		end := int(rec.Trials[len(rec.Trials)-1].Onset / milli)
		rec.Invalid = []recording.Span{msSpan(0, 1+upTo(900)).Shift(upTo(end) * milli)}
		rec.Units = []recording.Unit{{}, {Index: 1, Observed: []recording.Span{msSpan(0, upTo(end))}}, {Index: 2}, {Index: 3}}
		design, err := response.NewDesign(rec, opt)
		if err != nil {
			t.Fatal(err)
		}
		analyzer := design.NewAnalyzer()
		for unit := range rec.Units {
			spikes := make([]recording.Time, random.IntN(1<<random.IntN(12)))
			for i := range spikes {
				spikes[i] = upTo(end+2000) * milli
			}
			slices.Sort(spikes)
			checkCounts(t, rec, opt, unit, spikes, design.BinStarts(), analyzer.Analyze(unit, spikes))
		}
	}
}

func checkCounts(t *testing.T, rec *recording.Recording, opt response.Options, unit int, spikes, binStarts []recording.Time, got *response.UnitResult) {
	t.Helper()
	var trials, counts, baselines []int32
	onsets := make([][]recording.Time, len(rec.Concepts))
	for i, trial := range rec.Trials {
		window, baseline := opt.Window.Shift(trial.Onset), opt.Baseline.Shift(trial.Onset)
		if rec.Observed(&rec.Units[unit], window) && rec.Observed(&rec.Units[unit], baseline) {
			trials, counts, baselines = append(trials, int32(i)), append(counts, spikesIn(spikes, window)), append(baselines, spikesIn(spikes, baseline))
			onsets[trial.Concept] = append(onsets[trial.Concept], trial.Onset)
		}
	}
	if !slices.Equal(got.Trials, trials) || !slices.Equal(got.Counts, counts) || !slices.Equal(got.BaselineCounts, baselines) {
		t.Fatalf("%+v: got %v %v %v, want %v %v %v", opt, got.Trials, got.Counts, got.BaselineCounts, trials, counts, baselines)
	}
	responses, psth := got.Responses, got.PSTH
	for concept, at := range onsets {
		if len(at) == 0 {
			continue
		}
		check := func(what string, got float64, s recording.Span) {
			var want float64
			for _, onset := range at {
				want += float64(spikesIn(spikes, s.Shift(onset))) / s.Length().Seconds() / float64(len(at))
			}
			if math.Abs(got-want) > 1e-9*want {
				t.Fatalf("%+v: concept %d has %s %g in %v, want %g", opt, concept, what, got, s, want)
			}
		}
		r := responses[0]
		if r.Concept != concept || r.Trials != len(at) || !(math.Abs(r.Z) < 40) || !(r.PValue >= 0 && r.PValue <= 1) {
			t.Fatalf("%+v: concept %d, seen %d times, has %+v", opt, concept, len(at), r)
		}
		check("rate", r.Rate, opt.Window)
		check("baseline rate", r.BaselineRate, opt.Baseline)
		for b, start := range binStarts {
			check("PSTH", psth[b], recording.Span{Start: start, End: min(start+opt.Bin, opt.Window.End)})
		}
		responses, psth = responses[1:], psth[len(binStarts):]
	}
	if len(responses)+len(psth) > 0 {
		t.Fatalf("%d responses and %d PSTH values too many", len(responses), len(psth))
	}
}

func TestResultsDoNotDependOnEarlierUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	rec := screening(inRandomOrder(random, eachOf(10, 10)...), 1600*milli)
	rec.Units = []recording.Unit{{}, {Index: 1, Observed: []recording.Span{msSpan(0, 60_000)}}, {Index: 2}, {Index: 3}}
	for _, criterion := range []response.Criterion{response.Permutation, response.Binwise, response.ANOVA} {
		opt := response.DefaultOptions()
		opt.Criterion, opt.Alpha = criterion, 0.1
		used := analyzerFor(t, rec, opt)
		for unit := range rec.Units {
			spikes := cell{rate: 40 / float64(1+unit*unit), gains: map[int]float64{unit: 6, 9: 0.1}}.fire(random, rec)
			got, want := fmt.Sprint(used.Analyze(unit, spikes)), fmt.Sprint(analyzerFor(t, rec, opt).Analyze(unit, spikes))
			if got != want {
				t.Errorf("%s, unit %d: got %s, want %s", criterion, unit, got, want)
			}
		}
	}
}

// BenchmarkAnalyze times one unit of a Neuropixels recording, beside the plain
// way to get only its two counts: four binary searches for each trial.
func BenchmarkAnalyze(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	rec := screening(inRandomOrder(random, eachOf(118, 50)...), 1800*milli)
	rec.Units = make([]recording.Unit, 2000)
	for u := range rec.Units {
		rec.Units[u].Index = u
	}
	trains := make([][]recording.Time, 50)
	for u := range trains {
		c := cell{rate: 1.7 * math.Exp(random.NormFloat64()), drift: 0.2}
		if u%5 == 0 {
			c.gains = map[int]float64{u: 5, u + 1: 4, u + 2: 3}
		}
		trains[u] = c.fire(random, rec)
	}
	opt := response.DefaultOptions()
	b.Run("everything", func(b *testing.B) {
		analyzer := analyzerFor(b, rec, opt)
		for u := 0; b.Loop(); u++ {
			analyzer.Analyze(u%len(rec.Units), trains[u%len(trains)])
		}
	})
	b.Run("binary-search-counts", func(b *testing.B) {
		counts := make([][2]int, len(rec.Trials))
		for u := 0; b.Loop(); u++ {
			for i, trial := range rec.Trials {
				for k, s := range [...]recording.Span{opt.Baseline, opt.Window} {
					first, _ := slices.BinarySearch(trains[u%len(trains)], trial.Onset+s.Start)
					last, _ := slices.BinarySearch(trains[u%len(trains)], trial.Onset+s.End)
					counts[i][k] = last - first
				}
			}
		}
	})
}
