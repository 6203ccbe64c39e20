package pooled

import (
	"cmp"
	"context"
	"math"

	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// Read gathers each pool's units from the ingest tables, in order of name.
func Read(ctx context.Context, in columnar.Folder) ([]*pool.Pool, error) {
	var s Study
	err := s.read(ctx, in, nil)
	return s.pools, err
}

// Neurons numbers the neurons behind some units, across all pools, in the order
// of their first units. The other ingest tables are in a joined folder.
// The study keeps the pools for its stages.
func (s *Study) Neurons(ctx context.Context, in columnar.Folder, units []*schemas.Unit, jobs int) (map[pool.Key]int, error) {
	if len(units) == 0 {
		return nil, nil
	}
	if err := s.read(ctx, in, units); err != nil {
		return nil, err
	}
	if err := s.share(ctx, jobs, func(i, jobs int) { s.neurons(i, jobs) }); err != nil {
		return nil, err
	}
	neurons, first := make(map[pool.Key]int, len(units)), 0
	for i, p := range s.pools {
		x := s.joined[i]
		numbers := make(map[int]int, len(x.All))
		for u, n := range x.Of {
			if _, known := numbers[n]; !known {
				numbers[n] = first + len(numbers)
			}
			neurons[p.Key(u)] = numbers[n]
		}
		first += len(x.All)
	}
	return neurons, nil
}

// read takes the pools from a folder, and their units too unless those are given.
func (s *Study) read(ctx context.Context, in columnar.Folder, units []*schemas.Unit) error {
	var b pool.Builder
	err := cmp.Or(
		columnar.Each(ctx, in, schemas.Recordings, func(r *schemas.Recording) {
			if r.Status.Used() {
				b.AddRecording(r.Pool, pool.Recording{Name: r.Recording, Subject: r.Subject, SmallestP: r.SmallestP})
			}
		}),
		columnar.Each(ctx, in, schemas.Trials.Only("recording", "concept"), func(t *schemas.Trial) { b.AddTrial(t.Recording, t.Concept) }))
	addUnit := func(u *schemas.Unit) {
		b.AddUnit(u.Recording, pool.Unit{Index: u.Unit, Area: u.Area, Electrode: u.Electrode, Train: u.Train, Listed: u.ListedNeuron})
	}
	if units == nil {
		err = cmp.Or(err, columnar.Each(ctx, in, schemas.Units, addUnit))
	}
	for _, u := range units {
		addUnit(u)
	}
	s.latencies = map[pool.Key][]float64{}
	err = cmp.Or(err, columnar.Each(ctx, in, schemas.Responses.Only("recording", "unit", "concept", "z", "baseline_rate", "responsive", "latency"), func(r *schemas.Response) {
		key := pool.Key{Recording: r.Recording, Unit: r.Unit}
		if b.AddResponse(key, r.Concept, r.Z, r.BaselineRate, r.Responsive); !math.IsNaN(r.Latency) {
			s.latencies[key] = append(s.latencies[key], r.Latency)
		}
	}))
	if err != nil {
		return err
	}
	pools, err := b.Pools()
	if err == nil {
		s.take(pools)
	}
	return err
}
