package analysis

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"neurovenn/features/response"
	"neurovenn/ingest"
	"neurovenn/internal/columnar"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// measured shows 40 concepts 80 times each. Unit u answers the first 10 with bursts[u] spikes, 2.5 ms apart.
func measured(t *testing.T, bursts ...int) columnar.Folder {
	data := &recording.Memory{Trains: make([][]float64, len(bursts))}
	for i, slot := range rand.New(rand.NewPCG(1, 1)).Perm(40 * 80) {
		onset := 1 + 2*float64(i)
		data.Onsets, data.Concepts = append(data.Onsets, onset), append(data.Concepts, "c"+strconv.Itoa(slot%40))
		for u, burst := range bursts {
			data.Trains[u] = append(data.Trains[u], onset-0.6, onset+0.15)
			for k := 0; k < burst && slot%40 < 10; k++ {
				data.Trains[u] = append(data.Trains[u], onset+0.3+0.0025*float64(k))
			}
		}
	}
	job := Job{Data: data, Reading: ingest.Options{Name: "r"}, Testing: response.DefaultOptions(), Out: columnar.Dir{Path: t.TempDir()}, Progress: func(float64) {}}
	if _, err := job.Measure(t.Context()); err != nil {
		t.Fatal(err)
	}
	return job.Out
}

func each[Row any](t *testing.T, in columnar.Folder, table schemas.Table[Row], visit func(*Row)) {
	if err := columnar.Each(t.Context(), in, table, visit); err != nil {
		t.Fatal(err)
	}
}

func TestEveryResponseAndIntervalIsKept(t *testing.T) {
	tables := measured(t, 0, 5)
	spikes, closest, ordinary := map[string]int{}, map[string]schemas.Response{}, 0
	each(t, tables, schemas.Rasters, func(s *schemas.Spike) { spikes[s.Concept] += s.Unit })
	each(t, tables, schemas.Responses, func(r *schemas.Response) {
		if r.Responsive && spikes[r.Concept] != 80*6 {
			t.Errorf("%+v has %d spikes", r, spikes[r.Concept])
		}
		if best, known := closest[r.Concept]; !r.Responsive && (!known || r.Z > best.Z) {
			closest[r.Concept] = *r
		}
		if r.Unit == 1 && !r.Responsive && r.RasterTrials == 80 {
			ordinary++
		}
	})
	for _, r := range closest {
		if r.RasterTrials != 80 {
			t.Errorf("%+v came closest to a call, and has no raster", r)
		}
	}
	if len(closest) != 40 || ordinary < 3 {
		t.Errorf("%d concepts have a closest test, and the cell has %d other rasters", len(closest), ordinary)
	}
	var filled []schemas.SpikeInterval
	each(t, tables, schemas.SpikeIntervals, func(x *schemas.SpikeInterval) {
		if x.Count > 0 {
			filled = append(filled, *x)
		}
	})
	if !slices.Equal(filled, []schemas.SpikeInterval{{Recording: "r", Unit: 1, BinStart: 0.002, Count: 800 * 4}}) {
		t.Errorf("the intervals are %+v", filled)
	}
}

func TestPastTheBoundWholeCellsAreLeftOut(t *testing.T) {
	const perCell = 800 * 251
	tables, spikes, trials := measured(t, 250, 250, 250, 250, 250, 250), make([]int, 6), make([]int, 6)
	each(t, tables, schemas.Rasters, func(s *schemas.Spike) {
		if len(s.Concept) == 2 { // c0 to c9, the responses
			spikes[s.Unit]++
		}
	})
	each(t, tables, schemas.Responses, func(r *schemas.Response) {
		if r.Responsive {
			trials[r.Unit] += r.RasterTrials
		}
	})
	if !slices.Equal(spikes, []int{perCell, perCell, perCell, perCell, 0, 0}) || !slices.Equal(trials, []int{800, 800, 800, 800, 0, 0}) {
		t.Errorf("the units have %v spikes in %v trials", spikes, trials)
	}
}
