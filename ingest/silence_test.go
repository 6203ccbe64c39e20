package ingest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"neurovenn/ingest"
	"neurovenn/recording"
)

// steady returns 80 trials 2.5 s apart, and units whose intervals are drawn by next.
func steady(seed uint64, units int, next func(*rand.Rand) float64) *recording.Memory {
	m, random := &recording.Memory{Trains: make([][]float64, units)}, rand.New(rand.NewPCG(seed, 1))
	for i := range 80 {
		m.Onsets, m.Concepts = append(m.Onsets, 4+2.5*float64(i)), append(m.Concepts, []string{"otter", "tower"}[i%2])
	}
	for u := range m.Trains {
		for x := next(random); x < 210; x += next(random) {
			m.Trains[u] = append(m.Trains[u], x)
		}
	}
	return m
}

func poisson(rate float64) func(*rand.Rand) float64 {
	return func(random *rand.Rand) float64 { return random.ExpFloat64() / rate }
}

func erase(m *recording.Memory, gone func(x float64) bool) *recording.Memory {
	for u, train := range m.Trains {
		m.Trains[u] = slices.DeleteFunc(train, gone)
	}
	return m
}

func checked(t *testing.T, m *recording.Memory, o ingest.Options) result {
	t.Helper()
	r, err := drain(ingest.Check(m, o))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestPausesAreUnobserved(t *testing.T) {
	for _, units := range []int{1, 3, 40} {
		m := erase(steady(1, units, poisson(10)), func(x float64) bool { return x > 28.2 && x < 38.2 || x > 103.2 && x < 123.2 })
		r := checked(t, m, ingest.Options{})
		same(t, r.missing(0), []int{10, 11, 12, 13, 40, 41, 42, 43, 44, 45, 46, 47})
		if !strings.Contains(r.remarks(), "12 trials unobserved; all units are silent in 2 pauses") {
			t.Errorf("%d units: %s", units, r.remarks())
		}
	}
	brief := erase(steady(1, 20, poisson(5)), func(x float64) bool { return x > 28.8 && x < 30.3 })
	same(t, checked(t, brief, ingest.Options{}).missing(0), []int{10})
}

func TestOrdinarySilenceIsData(t *testing.T) {
	bursty := func(random *rand.Rand) float64 { return math.Exp(1.5*random.NormFloat64()) / 10 }
	for seed := range uint64(100) {
		m := steady(seed, 1+int(seed%5), bursty)
		if seed%2 == 0 { // one neuron, cut into several units
			whole := m.Trains[0]
			clear(m.Trains)
			for i, x := range whole {
				m.Trains[i%len(m.Trains)] = append(m.Trains[i%len(m.Trains)], x)
			}
		}
		if remarks := checked(t, m, ingest.Options{}).remarks(); strings.Contains(remarks, "silent") {
			t.Errorf("seed %d: %s", seed, remarks)
		}
	}
	phase := func(x float64) float64 { return math.Mod(x+1, 2.5) }
	suppressed := erase(steady(1, 20, poisson(10)), func(x float64) bool { return phase(x) > 0.2 && phase(x) < 0.7 })
	same(t, checked(t, suppressed, ingest.Options{}).TrialsUnobserved, 0)
	onlyEvoked := erase(steady(1, 20, poisson(10)), func(x float64) bool { return phase(x) < 0.2 || phase(x) > 0.7 })
	if lost := checked(t, onlyEvoked, ingest.Options{}).TrialsUnobserved; lost > 1 { // the last sticks out past all spikes
		t.Errorf("%d trials of units that are silent at rest were lost", lost)
	}
}

func TestSpikesKeptOnlyWithinTrials(t *testing.T) {
	within := func(units int, from, to float64) *recording.Memory {
		return erase(steady(2, units, poisson(8)), func(x float64) bool { return math.Mod(x+1-from, 2.5) > to-from })
	}
	for _, units := range []int{1, 20} {
		r := checked(t, within(units, 0, 1), ingest.Options{})
		same(t, []any{r.NoBaseline, r.KeptFrom, r.TrialsUnobserved}, []any{true, 0, 0})
		_, err := ingest.Check(within(units, -1, 0.7), ingest.Options{})
		matches(t, err, `from 0.7\d* s to 1 s .*--window`)
		same(t, checked(t, within(units, -0.5, 1), ingest.Options{}).TrialsUnobserved, 0)
	}
}

// A concept cell fires little at rest, so parts of its baseline are empty by chance, which its responses must not make look like a cut.
func TestAQuietBaselineIsNoCut(t *testing.T) {
	for seed := range uint64(100) {
		m := steady(seed, 2, poisson(0.1+float64(seed%10)/10))
		evoked := erase(steady(seed+100, 1, poisson(40)), func(x float64) bool { return math.Mod(x+0.7, 2.5) > 0.4 })
		m.Trains[0] = slices.Sorted(slices.Values(append(m.Trains[0], evoked.Trains[0]...)))
		if r, err := drain(ingest.Check(m, ingest.Options{})); err != nil || r.NoBaseline {
			t.Errorf("seed %d: %v, %s", seed, err, r.remarks())
		}
	}
}

func TestPaddingAndRepeatsAreNoSpikes(t *testing.T) {
	m := steady(3, 7, poisson(3))
	clean := checked(t, m, ingest.Options{})
	m.Trains[0] = append(m.Trains[0], 0, 0, 0)
	m.Trains[1] = append(m.Trains[1], 0)
	m.Trains[2] = append([]float64{0, 0}, m.Trains[2]...)
	m.Trains[3] = append(m.Trains[3], -1, -1)
	m.Trains[4] = slices.Sorted(slices.Values(append(m.Trains[4], m.Trains[4][:5]...)))
	m.Trains = append(m.Trains, []float64{0, 0, 0, 0}, []float64{0, 0.3, 0.5}, []float64{0.01, 0.02, 0.02, 0.05})
	r := checked(t, m, ingest.Options{})
	same(t, r.trains, append(clean.trains, nil, []recording.Time{0, 3e8, 5e8}, []recording.Time{1e7, 2e7, 2e7, 5e7}))
	same(t, r.remarks(), "17 spike times dropped as padding or repeats")
}

func TestFillerOnsets(t *testing.T) {
	for name, c := range map[string]struct {
		edit    func(m *recording.Memory)
		dropped int
	}{
		"out of order": {func(m *recording.Memory) { m.Onsets[30] = 0 }, 1},
		"twice":        {func(m *recording.Memory) { m.Onsets[0], m.Onsets[1] = -1, -1 }, 2},
		"far from the others": {func(m *recording.Memory) {
			m.Onsets, m.Concepts = append([]float64{0}, m.Onsets[9:]...), m.Concepts[8:]
		}, 1},
		"before its own row": {func(m *recording.Memory) {
			m.TrialColumns, m.Onsets[0] = []recording.Column{{Name: "start_time", Numbers: slices.Clone(m.Onsets)}}, 0
		}, 1},
		"truly the first": {func(m *recording.Memory) { m.Onsets[0] = 0 }, 0},
	} {
		m := steady(4, 3, poisson(5))
		if c.edit(m); checked(t, m, ingest.Options{}).TrialsWithoutOnset != c.dropped {
			t.Errorf("%s: want %d dropped", name, c.dropped)
		}
	}
}
