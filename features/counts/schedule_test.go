package counts_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/features/counts"
	"neurovenn/recording"
)

// Trials overlap, coincide and pause; spikes burst, and fall on the edges.
func TestAScheduleCountsAsBruteForceDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	upTo := func(n recording.Time) recording.Time { return recording.Time(random.Int64N(int64(n))) }
	for range 300 {
		const concepts = 3
		reach := recording.Span{Start: -upTo(50), End: 1 + upTo(2000)}
		spans := make([]recording.Span, counts.MaxSpans)
		for k := range spans {
			spans[k].Start = reach.Start + upTo(reach.Length())
			spans[k].End = spans[k].Start + 1 + upTo(reach.End-spans[k].Start)
		}
		grid := counts.NewGrid(reach, 1+upTo(200), spans...)

		var all []recording.Trial
		var observed []int32
		var spikes []recording.Time
		onset := -upTo(1e5)
		for i := range random.Int32N(40) {
			onset += []recording.Time{0, reach.Length(), upTo(reach.Length()), upTo(3 * reach.Length()), upTo(1e15)}[random.IntN(5)]
			if all = append(all, recording.Trial{Onset: onset, Concept: random.IntN(concepts)}); random.IntN(8) > 0 {
				observed = append(observed, i)
			}
			for range []int{0, 3, 600}[random.IntN(3)] {
				spikes = append(spikes, onset+reach.Start-5+upTo(reach.Length()+10))
			}
		}
		slices.Sort(spikes)

		row := len(grid.BinEdges)
		tallies, bins := make([]counts.Tally, len(observed)), make([]int32, concepts*row)
		var onsets []recording.Time
		var rows []int32
		for _, i := range observed {
			onsets, rows = append(onsets, all[i].Onset), append(rows, int32(all[i].Concept))
		}
		counts.NewSchedule(grid, onsets, rows).Count(tallies, bins, spikes)
		within := func(trial recording.Trial, start, end recording.Time) int32 {
			first, _ := slices.BinarySearch(spikes, trial.Onset+start)
			last, _ := slices.BinarySearch(spikes, trial.Onset+end)
			return int32(last - first)
		}
		for i, trial := range observed {
			for k, span := range spans {
				if want := within(all[trial], span.Start, span.End); tallies[i][k] != want {
					t.Fatalf("trial %d has %d spikes in %v, want %d", trial, tallies[i][k], span, want)
				}
			}
			for b, end := range grid.BinEdges[1:] {
				bins[all[trial].Concept*row+b] -= within(all[trial], grid.BinEdges[b], end)
			}
		}
		for own := range slices.Chunk(bins, row) {
			if slices.ContainsFunc(own[:row-1], func(n int32) bool { return n != 0 }) {
				t.Fatalf("a concept's bins are off by %v", own[:row-1])
			}
		}
	}
}

func TestFindIsWithin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 25))
	for range 2000 {
		var spikes []recording.Time
		for range random.IntN(60) {
			spikes = append(spikes, recording.Time(random.IntN(1+random.IntN(300))))
		}
		slices.Sort(spikes)
		start := recording.Time(random.IntN(320) - 10)
		span := recording.Span{Start: start, End: start + recording.Time(random.IntN(40))}
		want := slices.DeleteFunc(slices.Clone(spikes), func(s recording.Time) bool { return s < span.Start || s >= span.End })
		if got := counts.Find(spikes, span); !slices.Equal(got, want) {
			t.Fatalf("%v in %v: got %v", spikes, span, got)
		}
	}
}
