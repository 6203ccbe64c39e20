package pool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"neurovenn/internal/seq"
)

// Builder sorts recordings into pools. Add all recordings first, then their
// trials, their units and those units' responses. The zero value is ready.
type Builder struct {
	pools      map[string]*draft
	recordings map[string]place
	units      map[Key]place
	err        error
}

// draft is a pool whose subjects and concepts are numbered in order of arrival.
type draft struct {
	Pool
	subjects, concepts map[string]int
}

// place is where a recording or a unit went.
type place struct {
	*draft
	index int
}

// AddRecording adds a recording to the pool of a name.
func (b *Builder) AddRecording(pool string, r Recording) {
	if b.pools == nil {
		b.pools, b.recordings, b.units = map[string]*draft{}, map[string]place{}, map[Key]place{}
	}
	d := cmp.Or(b.pools[pool], &draft{Pool{Name: pool}, map[string]int{}, map[string]int{}})
	seq.Number(d.subjects, r.Subject)
	b.pools[pool], b.recordings[r.Name] = d, place{d, len(d.Recordings)}
	d.Recordings = append(d.Recordings, r)
}

func (b *Builder) find(recording string) (place, bool) {
	at, known := b.recordings[recording]
	if !known && b.err == nil {
		b.err = fmt.Errorf("recording %q is in no pool", recording)
	}
	return at, known
}

// AddTrial notes that a recording showed a concept next, whether or not a unit saw it.
func (b *Builder) AddTrial(recording, concept string) {
	if at, known := b.find(recording); known {
		seq.Number(at.concepts, concept)
		r := &at.Recordings[at.index]
		r.Order = xxh3.HashStringSeed(concept, r.Order)
	}
}

// AddUnit adds a unit, of which it fills in Recording and Subject.
func (b *Builder) AddUnit(recording string, u Unit) {
	if at, known := b.find(recording); known {
		u.Recording, u.Subject = at.index, at.subjects[at.Recordings[at.index].Subject]
		b.units[Key{recording, u.Index}], at.Units = place{at.draft, len(at.Units)}, append(at.Units, u)
	}
}

// AddResponse adds a unit's test of one concept.
func (b *Builder) AddResponse(key Key, concept string, z, rate, baseline float64, called bool) {
	at, known := b.units[key]
	if !known {
		b.find(key.Recording)
		b.err = cmp.Or(b.err, fmt.Errorf("%q has no unit %d", key.Recording, key.Unit))
		return
	}
	u, c := &at.Units[at.index], seq.Number(at.concepts, concept)
	if u.Z == nil && at.index > 0 { // it will have about as many as the last
		n := len(at.Units[at.index-1].Z)
		u.Seen, u.Z, u.Rate, u.Baseline = make([]int, 0, n), make([]float64, 0, n), make([]float64, 0, n), make([]float64, 0, n)
	}
	u.Rate, u.Baseline = append(u.Rate, rate), append(u.Baseline, baseline)
	if u.Seen, u.Z = append(u.Seen, c), append(u.Z, z); called {
		u.Called = append(u.Called, c)
	}
}

// Pools returns the pools in order of name, or the first thing that did not fit.
func (b *Builder) Pools() (pools []*Pool, err error) {
	for _, name := range slices.Sorted(maps.Keys(b.pools)) {
		d := b.pools[name]
		d.Concepts = seq.Numbered(d.concepts)
		pools = append(pools, d.Over(slices.Sorted(maps.Keys(d.concepts))))
	}
	return pools, b.err
}

// Over returns the pool with other numbers for its concepts: their places in a
// sorted list that includes them all.
func (p *Pool) Over(concepts []string) *Pool {
	moved := &Pool{Name: p.Name, Concepts: concepts, Recordings: p.Recordings, Units: slices.Clone(p.Units)}
	byConcept := make([]float64, len(concepts))
	to := seq.Map(p.Concepts, func(name string) int { return sort.SearchStrings(concepts, name) })
	move := func(set []int) []int { return slices.Sorted(slices.Values(seq.Pick(to, set))) }
	for i, was := range p.Units {
		u := &moved.Units[i]
		if i > 0 && slices.Equal(was.Seen, p.Units[i-1].Seen) {
			u.Seen = moved.Units[i-1].Seen
		} else {
			u.Seen = move(was.Seen)
		}
		reorder := func(values []float64) []float64 {
			if len(values) == 0 {
				return nil
			}
			for j, value := range values {
				byConcept[to[was.Seen[j]]] = value
			}
			return seq.Pick(byConcept, u.Seen)
		}
		u.Called, u.Z, u.Rate, u.Baseline = move(was.Called), reorder(was.Z), reorder(was.Rate), reorder(was.Baseline)
	}
	return moved
}
