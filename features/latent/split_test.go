package latent_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"neurovenn/features/latent"
	"neurovenn/recording"
)

const ms = recording.Millisecond

func TestBinsByEye(t *testing.T) {
	rec := &recording.Recording{
		Units: []recording.Unit{{}, {Observed: []recording.Span{{Start: 0, End: 1150 * ms}}}},
		Trials: []recording.Trial{
			{SourceRow: 0, Onset: 0, Stop: 250 * ms},          // two whole bins
			{SourceRow: 1, Onset: 1000 * ms, Stop: 1300 * ms}, // ends at the next of its row
			{SourceRow: 1, Onset: 1100 * ms, Stop: 1300 * ms},
			{SourceRow: 2, Onset: 2000 * ms, Stop: 2000 * ms},
			{SourceRow: 3, Onset: 3000 * ms, Stop: 3200 * ms},
		},
		Invalid: []recording.Span{{Start: 3150 * ms, End: 3160 * ms}},
	}
	l, err := latent.NewLayout(rec, latent.Binning{Bin: 100 * ms}, 1)
	check(t, err)
	got := l.Data
	l.Count(0, []recording.Time{-1, 0, 100*ms - 1, 100 * ms, 200 * ms, 1100 * ms})
	l.Count(1, []recording.Time{1000 * ms})
	want := []latent.Trial{
		{Values: []float32{2, 0, 1, 0}, Missing: []bool{false, false}},
		{Values: []float32{0, 1}, Missing: []bool{false, false}},
		{Values: []float32{1, 0, 0, 0}, Missing: []bool{false, true}},
	}
	if !reflect.DeepEqual(got.Trials, want) || l.Short != 1 || l.Unobserved != 1 {
		t.Errorf("got %v with %d short and %d unobserved, want %v", got.Trials, l.Short, l.Unobserved, want)
	}
	rec.Invalid = nil
	tooFine := latent.Binning{Bin: 1, Window: recording.Span{End: recording.Second}}
	if _, err := latent.NewLayout(rec, tooFine, 1); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("a billion bins a trial: %v", err)
	}
}

func TestNoMomentHasTwoRoles(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(200) {
		rec, onset := &recording.Recording{Units: make([]recording.Unit, 1)}, recording.Time(0)
		for i := range 100 + rng.IntN(200) {
			onset += recording.Time(500+rng.IntN(500)) * ms
			rec.Trials = append(rec.Trials, recording.Trial{Concept: i % 5, Onset: onset})
		}
		window := recording.Span{End: recording.Time(1+seed%5) * 500 * ms}
		l, err := latent.NewLayout(rec, latent.Binning{Bin: 50 * ms, Window: window}, 1)
		check(t, err)
		check(t, l.Split(0.2, seed))
		roles := l.Roles
		var tested [5]int
		for i, role := range roles {
			for j, other := range roles[:i] {
				if role != other && role != latent.Unused && other != latent.Unused && l.Spans[i].Overlaps(l.Spans[j]) {
					t.Fatalf("seed %d: trials %d (%s) and %d (%s) overlap", seed, i, role, j, other)
				}
			}
			if role == latent.Test {
				tested[i%5]++
			}
		}
		n := len(roles)
		train, test := len(l.Part(latent.Train).Trials), len(l.Part(latent.Test).Trials)
		if train < n*2/5 || test < n/10 || test > n*3/10 {
			t.Errorf("seed %d: of %d trials, %d to train on and %d to test", seed, n, train, test)
		}
		for _, count := range tested {
			if seed%5 == 0 && (count < n/25-1 || count > n/25+2) {
				t.Errorf("seed %d: of %d trials, the concepts have %v to test", seed, n, tested)
			}
		}
	}
}
