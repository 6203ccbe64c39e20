package pooled

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/schemas"
)

// session is one recording, as its shuffles need it.
type session struct {
	pool     *pool.Pool
	units    map[int]*pool.Unit
	trials   []schemas.Trial
	place    map[int]int32 // of each trial in the order of time
	shuffler *response.Shuffler
}

// readShuffles works out the shuffled z-scores of some pools' units from the table of counts, in which a unit's rows stand together.
func (s *Study) readShuffles(ctx context.Context, in columnar.Folder, options pool.Options, wanted []bool) error {
	sessions := map[string]*session{}
	for i, p := range s.pools {
		if !wanted[i] {
			continue
		}
		for _, r := range p.Recordings {
			sessions[r.Name] = &session{pool: p, units: map[int]*pool.Unit{}, place: map[int]int32{}}
		}
		for u := range p.Units {
			sessions[p.Key(u).Recording].units[p.Units[u].Index] = &p.Units[u]
		}
	}
	if len(sessions) == 0 {
		return nil
	}
	err := columnar.Each(ctx, in, schemas.Trials, func(t *schemas.Trial) {
		if own := sessions[t.Recording]; own != nil {
			own.trials = append(own.trials, *t)
		}
	})
	if err != nil {
		return err
	}
	for _, own := range sessions {
		slices.SortStableFunc(own.trials, func(a, b schemas.Trial) int { return cmp.Compare(a.Onset, b.Onset) })
		labels := make([]int32, len(own.trials))
		for i, t := range own.trials {
			concept, _ := slices.BinarySearch(own.pool.Concepts, t.Concept)
			labels[i], own.place[t.Trial] = int32(concept), int32(i)
		}
		own.shuffler, own.trials = response.NewShuffler(labels, len(own.pool.Concepts), options.Repeats(), options.Seed), nil
	}
	var scoring errgroup.Group
	scoring.SetLimit(parallel.Workers(options.Jobs))
	var key pool.Key
	var trials, counts []int32
	flush := func() {
		if own, key, trials, counts := sessions[key.Recording], key, trials, counts; own != nil {
			scoring.Go(func() error {
				if own.units[key.Unit] == nil {
					return fmt.Errorf("%q has counts but no unit %d", key.Recording, key.Unit)
				}
				for i, trial := range trials {
					trials[i] = own.place[int(trial)]
				}
				own.units[key.Unit].Shuffled = own.shuffler.Scores(trials, counts, own.units[key.Unit].Seen)
				return nil
			})
		}
	}
	err = columnar.Each(ctx, in, schemas.Counts.Only("recording", "unit", "trial", "count"), func(c *schemas.Count) {
		if c.Unit != key.Unit || c.Recording != key.Recording {
			flush()
			key, trials, counts = pool.Key{Recording: c.Recording, Unit: c.Unit}, make([]int32, 0, len(trials)), make([]int32, 0, len(trials))
		}
		trials, counts = append(trials, int32(c.Trial)), append(counts, int32(c.Count))
	})
	flush()
	return cmp.Or(err, scoring.Wait())
}
