// Package pooled runs the stages that work on pools. Each reads the tables of
// the stages before it from a folder, and writes its own.
package pooled

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"neurovenn/export/tables"
	"neurovenn/features/groups"
	"neurovenn/features/overlap"
	"neurovenn/features/pool"
	"neurovenn/features/regions"
	"neurovenn/ingest/intersections"
	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/schemas"
)

// Failed is the verdict on a pool that could not be analysed, while others could.
const Failed = "failed"

// Study keeps its pools' fitted models from stage to stage. The zero value is ready.
type Study struct {
	Pairs *groups.Pairs // to compare in Intersect; may be nil
	Memo  Memo          // may be nil

	Faults map[string]error // of the pools that the latest stage had to leave out

	pools   []*pool.Pool
	joined  []*pool.Neurons  // each is nil until it is needed
	models  []*regions.Model // likewise
	digests []string         // likewise

	latencies map[pool.Key][]float64
}

// Intersect writes the intersections, associations and sparseness of each pool, and the areas and groups.
func (s *Study) Intersect(ctx context.Context, folder columnar.Folder, options pool.Options) error {
	found, err := each(ctx, s, folder, options, s.intersect)
	if err != nil {
		return err
	}
	var all []tables.Overlaps
	for i, o := range found {
		if o.Pool = s.pools[i]; s.Faults[o.Pool.Name] == nil {
			all = append(all, o)
		}
	}
	return errors.Join(tables.WriteOverlaps(folder, options.MaxOrder(), all), s.writeGroups(ctx, folder, options))
}

func (s *Study) intersect(ctx context.Context, i int, options pool.Options) (tables.Overlaps, error) {
	return withModel(ctx, s, i, options, "overlaps", func(model *regions.Model) (o tables.Overlaps, err error) {
		if o.Intersections, err = overlap.Intersect(ctx, model, options); err == nil {
			o.Associations, o.Sparseness = overlap.Associate(model, o.Intersections, options), overlap.Shares(model)
		}
		return o, err
	})
}

// Recover writes the diagram of each pool.
func (s *Study) Recover(ctx context.Context, folder columnar.Folder, options pool.Options) error {
	sizes, err := intersections.ReadFrom(ctx, folder, schemas.Intersections.File(), "")
	if err != nil {
		return err
	}
	found, err := each(ctx, s, folder, options, func(ctx context.Context, i int, options pool.Options) (recovered, error) {
		return s.recover(ctx, i, sizes, options)
	})
	if err != nil {
		return err
	}
	var diagrams tables.Diagrams
	for i, p := range s.pools {
		if fault := s.Faults[p.Name]; fault == nil {
			diagrams.AddRefined(p, found[i].Neurons, found[i].Diagram)
		} else {
			diagrams.Pools = append(diagrams.Pools, schemas.Pool{
				Pool: p.Name, Units: -1, Concepts: len(p.Concepts), Order: -1, Residual: math.NaN(), Verdict: Failed, Message: fault.Error(),
			})
		}
	}
	return diagrams.Write(folder)
}

type recovered struct {
	Neurons int
	Diagram regions.Diagram
}

func (s *Study) recover(ctx context.Context, i int, sizes []intersections.Pool, options pool.Options) (recovered, error) {
	at := slices.IndexFunc(sizes, func(t intersections.Pool) bool { return t.Pool == s.pools[i].Name })
	if at < 0 {
		_, why := s.intersect(ctx, i, options)
		return recovered{}, cmp.Or(why, fmt.Errorf("it is not in %s", schemas.Intersections.File()))
	}
	table := sizes[at].Over(s.pools[i].Concepts)
	return withModel(ctx, s, i, options, table, func(model *regions.Model) (recovered, error) {
		diagram, err := model.Diagram(ctx, table, options)
		return recovered{len(model.All), diagram}, err
	})
}

// each returns what work makes of every pool, whatever becomes of the others. It fails only if all of them do.
func each[T any](ctx context.Context, s *Study, in columnar.Folder, options pool.Options, work func(context.Context, int, pool.Options) (T, error)) ([]T, error) {
	if s.pools == nil {
		if err := s.readJoined(ctx, in); err != nil {
			return nil, err
		}
	}
	if len(s.pools) == 0 {
		return nil, errors.New("the tables hold no usable recording")
	}
	results, faults := make([]T, len(s.pools)), make([]error, len(s.pools))
	if err := s.share(ctx, options.Jobs, func(i, jobs int) {
		own := options
		own.Jobs = jobs
		results[i], faults[i] = work(ctx, i, own)
	}); err != nil {
		return nil, err
	}
	s.Faults = map[string]error{}
	for i, p := range s.pools {
		if faults[i] != nil {
			s.Faults[p.Name] = faults[i]
		}
	}
	if len(s.Faults) == len(s.pools) {
		return nil, fmt.Errorf("pool %s: %w", s.pools[0].Name, faults[0])
	}
	return results, nil
}

// share visits the pools side by side, each with its units' share of the cores.
func (s *Study) share(ctx context.Context, jobs int, visit func(pool, jobs int)) error {
	units := 1
	for _, p := range s.pools {
		units += len(p.Units)
	}
	return parallel.Each(ctx, len(s.pools), jobs, func(_, i int) {
		visit(i, 1+parallel.Workers(jobs)*len(s.pools[i].Units)/units)
	})
}

func (s *Study) take(pools []*pool.Pool) {
	s.pools, s.joined, s.models = pools, make([]*pool.Neurons, len(pools)), make([]*regions.Model, len(pools))
	s.digests = make([]string, len(pools))
}

// neurons returns those of a pool, without fitting its model.
func (s *Study) neurons(i, jobs int) *pool.Neurons {
	if s.joined[i] == nil {
		s.joined[i] = s.pools[i].Neurons(regions.Defaults().Neurons, jobs)
	}
	return s.joined[i]
}
