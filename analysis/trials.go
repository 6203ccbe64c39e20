package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"neurovenn/features/decode"
	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/option"
	"neurovenn/schemas"
)

// session is the trials of one recording, in the order of time. Presentations with one onset are one trial.
type session struct {
	pool     *pooled
	units    map[int]int      // by position in the file: the unit of the pool
	concepts [][]int32        // by trial
	single   decode.Recording // likewise, leaving out the trials with several concepts
	place    map[int]int32    // by the number of its first presentation: the trial
}

// sessions returns those of the study's pools, by name.
func (s *Study) sessions(ctx context.Context, in columnar.Folder) (map[string]*session, error) {
	sessions, rows := map[string]*session{}, map[string][]schemas.Trial{}
	err := columnar.Each(ctx, in, schemas.Trials, func(t *schemas.Trial) { rows[t.Recording] = append(rows[t.Recording], *t) })
	for _, p := range s.pools {
		for _, r := range p.Recordings {
			sessions[r.Name] = newSession(p, rows[r.Name])
		}
		for u, unit := range p.Units {
			sessions[p.Key(u).Recording].units[unit.Index] = u
		}
	}
	return sessions, err
}

func newSession(p *pooled, shown []schemas.Trial) *session {
	s := &session{pool: p, units: map[int]int{}, place: map[int]int32{}}
	slices.SortStableFunc(shown, func(a, b schemas.Trial) int { return cmp.Compare(a.Onset, b.Onset) })
	for i, t := range shown {
		concept, _ := slices.BinarySearch(p.Concepts, t.Concept)
		if last := len(s.concepts) - 1; i > 0 && t.Onset == shown[i-1].Onset { // the NaN of a count table equals nothing
			s.concepts[last], s.single.Concepts[last] = append(s.concepts[last], int32(concept)), -1
			continue
		}
		s.place[t.Trial], s.concepts = int32(len(s.concepts)), append(s.concepts, []int32{int32(concept)})
		s.single.Concepts, s.single.Stimuli = append(s.single.Concepts, concept), append(s.single.Stimuli, t.Stimulus)
	}
	return s
}

// eachUnit visits the sessions' units, several at once, with the trials on which each was observed and its spikes on those.
// A unit's rows stand together in the counts.
func eachUnit(ctx context.Context, in columnar.Folder, sessions map[string]*session, jobs int,
	visit func(s *session, unit int, trials, counts []int32),
) error {
	var visits errgroup.Group
	visits.SetLimit(parallel.Workers(jobs))
	start := func(key pool.Key, rows, counts []int32) {
		if s := sessions[key.Recording]; s != nil {
			visits.Go(func() error {
				unit, known := s.units[key.Unit]
				if !known {
					return fmt.Errorf("%q has counts but no unit %d", key.Recording, key.Unit)
				}
				trials, own := rows[:0], counts[:0]
				for i, row := range rows {
					if trial, first := s.place[int(row)]; first {
						trials, own = append(trials, trial), append(own, counts[i])
					}
				}
				visit(s, unit, trials, own)
				return nil
			})
		}
	}
	var key pool.Key
	var rows, counts []int32
	err := columnar.Each(ctx, in, schemas.Counts.Only("recording", "unit", "trial", "count"), func(c *schemas.Count) {
		if c.Unit != key.Unit || c.Recording != key.Recording {
			start(key, rows, counts)
			key, rows, counts = pool.Key{Recording: c.Recording, Unit: c.Unit}, make([]int32, 0, len(rows)), make([]int32, 0, len(rows))
		}
		rows, counts = append(rows, int32(c.Trial)), append(counts, int32(c.Count))
	})
	start(key, rows, counts)
	return cmp.Or(err, visits.Wait())
}

// shuffle works out the units' z-scores under shuffled labels.
func (s *Study) shuffle(ctx context.Context, in columnar.Folder) error {
	sessions, err := s.sessions(ctx, in)
	if err != nil {
		return err
	}
	shufflers := map[*session]*response.Shuffler{}
	for _, own := range sessions {
		shufflers[own] = response.NewShuffler(own.concepts, len(own.pool.Concepts), s.Options.Repeats(), s.Options.Seed)
	}
	return eachUnit(ctx, in, sessions, s.Options.Jobs, func(own *session, u int, trials, counts []int32) {
		unit := &own.pool.Units[u]
		unit.Shuffled = shufflers[own].Scores(trials, counts, unit.Seen)
	})
}

// decode writes each pool's decoding and confusions. A neuron takes part through its first unit in the pool.
func (s *Study) decode(ctx context.Context, in columnar.Folder) error {
	options := s.Decoding
	options.Jobs = cmp.Or(options.Jobs, s.Options.Jobs)
	if err := cmp.Or(s.read(ctx, in, nil), s.eachPool(ctx, func(*pooled, pool.Options) {})); err != nil {
		return err
	}
	sessions, err := s.sessions(ctx, in)
	if err != nil {
		return err
	}
	for _, r := range s.rows {
		if r.Blocked { // drift would be decoded
			delete(sessions, r.Recording)
		}
	}
	scores := map[*pooled][][]float32{}
	for _, p := range s.pools {
		scores[p] = make([][]float32, len(p.Units))
	}
	err = eachUnit(ctx, in, sessions, options.Jobs, func(own *session, u int, trials, counts []int32) {
		scores[own.pool][u] = slices.Repeat([]float32{float32(math.NaN())}, len(own.concepts))
		for i, trial := range trials {
			scores[own.pool][u][trial] = float32(math.Sqrt(float64(counts[i])))
		}
	})
	if err != nil {
		return err
	}
	var rows []schemas.Accuracy
	var confusions []schemas.Confusion
	for _, p := range s.pools {
		recordings := make([]decode.Recording, len(p.Recordings))
		var neurons []decode.Neuron
		for _, u := range p.firstUnits() {
			if r := p.Units[u].Recording; scores[p][u] != nil {
				recordings[r] = sessions[p.Recordings[r].Name].single
				neurons = append(neurons, decode.Neuron{Origin: p.origin(u), Session: r, Scores: scores[p][u]})
			}
		}
		own, confused, err := decode.Decode(ctx, p.Pool, recordings, neurons, options)
		if err != nil {
			return fmt.Errorf("pool %s: %w", p.Name, err)
		}
		rows, confusions = append(rows, own...), append(confusions, confused...)
	}
	switch {
	case len(rows) > 0:
		return errors.Join(columnar.Write(in, schemas.Decoding, rows), columnar.Write(in, schemas.Confusions, confusions))
	case len(sessions) == 0 && len(s.pools) > 0:
		return errors.New("nothing can be decoded: the concepts came in blocks, where a classifier would learn the drift")
	case options.Neurons > 0:
		return option.Errorf("no pool has %d neurons that saw the same concepts at least twice each, in trials of one concept; "+
			"ask for fewer with %s", options.Neurons, option.Name("Neurons"))
	}
	return errors.New("nothing can be decoded: that takes neurons that saw two concepts at least twice each, in trials of one concept")
}
