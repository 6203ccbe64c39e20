package pool

import (
	"cmp"
	"context"
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
)

// Neurons is the distinct cells behind a pool's units.
type Neurons struct {
	Concepts int
	// All holds each neuron's tests, less its recording's fluctuations. Their order depends
	// on the tests alone, so no result depends on what recordings are called.
	All []Unit
	Of  []int // by unit of the pool, its neuron
	// Weight is how many separate units were joined in each neuron by their tuning.
	// Silent units cannot be joined so; a proportion of all neurons must therefore weight them.
	Weight []float64

	Shown    []assemblies.Set      // the distinct sets of concepts that neurons saw
	Group    []int                 // by neuron, its set in Shown
	Members  [][]int               // by set of Shown, its neurons
	Coverage *assemblies.Incidence // of Shown, weighted by neurons

	partners   []int // by concept, how many others were shown with it
	pool       *Pool
	order      []int // of the units, by falling evidence
	thresholds Thresholds
}

// Thresholds decide which units are one neuron, and what a recording shares.
type Thresholds struct {
	// Two exports of one session hold the same unit if its z-scores and baselines
	// differ by at most this proportion of the variance that separate spikes would give.
	Copy float64
	// The prior probability that a pool has any neuron that is split on an electrode, met again
	// on one, or split in a recording that names no electrodes.
	Repeats [ways]float64
	// Alike units are one neuron from this posterior probability.
	Same float64
	// A sorter cuts a neuron into at most this many units.
	Pieces int
	// A recording's fluctuations are taken out if it has this many units.
	FluctuationUnits int
}

// Defaults returns the thresholds that every command uses.
func Defaults() Thresholds {
	return Thresholds{Copy: 0.3, Repeats: [ways]float64{0.8, 0.3, 0.001}, Same: 0.7, Pieces: 4, FluctuationUnits: 10}
}

// Neurons joins the units that are one neuron, which saw what any of them saw.
// Where several saw a concept, the test of the unit with most evidence counts, unless another alone was called for it.
func (p *Pool) Neurons(t Thresholds, jobs int) *Neurons {
	clean, same := p.withoutFluctuations(t, jobs), assemblies.Partition(assemblies.All(len(p.Units)))
	clean.joinKnown(same)
	clean.joinCopies(same, t.Copy, jobs)
	units := clean.Units
	copyOf, evidence, copies := make([]int, len(units)), make([]float64, len(units)), make([]float64, len(units))
	for u := range units {
		copyOf[u] = same.Find(u)
		copies[copyOf[u]]++
		for _, z := range units[u].Z {
			evidence[copyOf[u]] += max(0, z-2)
		}
	}
	clean.joinAlike(same, t, jobs)

	// Copies differ only by noise, so to take the strongest of them would flatter it.
	mean := func(u int) float64 { return evidence[copyOf[u]] / copies[copyOf[u]] }
	x := &Neurons{Concepts: len(p.Concepts), Of: make([]int, len(units)), pool: p, thresholds: t}
	x.order = assemblies.All(len(units))
	slices.SortStableFunc(x.order, func(a, b int) int {
		return cmp.Or(cmp.Compare(mean(b), mean(a)), slices.Compare(units[a].Z, units[b].Z))
	})
	neurons := map[int]int{}
	for _, u := range x.order {
		x.Of[u] = seq.Number(neurons, same.Find(u))
	}
	x.All, x.Weight = x.merged(units), make([]float64, len(neurons))
	for u, n := range x.Of {
		x.Weight[n] += min(copies[u], 1)
	}
	x.group()
	return x
}

// merged gives each neuron its first unit, with the tests of the concepts that only a later one saw, or was called for.
func (x *Neurons) merged(units []Unit) []Unit {
	all := make([]Unit, 0, len(units))
	for _, u := range x.order {
		if x.Of[u] == len(all) {
			all = append(all, units[u])
			continue
		}
		merged, first, repeat := &all[x.Of[u]], all[x.Of[u]], units[u]
		merged.Seen, merged.Called = first.Seen.Union(repeat.Seen), first.Called.Union(repeat.Called)
		merged.Area, merged.Z, merged.Baseline = cmp.Or(first.Area, repeat.Area), nil, nil
		for _, c := range merged.Seen {
			source := &first
			if !first.Seen.Has(c) || repeat.Called.Has(c) && !first.Called.Has(c) {
				source = &repeat
			}
			i, _ := slices.BinarySearch(source.Seen, c)
			merged.Z = append(merged.Z, source.Z[i])
		}
	}
	return all
}

// Shuffles returns how many the pool's units have.
func (x *Neurons) Shuffles() int {
	for _, unit := range x.pool.Units {
		if len(unit.Z) > 0 {
			return len(unit.Shuffled) / len(unit.Z)
		}
	}
	return 0
}

// CallZ is the z-score of a call at the usual level, p = 0.001.
const CallZ = 3.0902

// Shuffled returns the same neurons with the z-scores of one of their shuffles.
func (x *Neurons) Shuffled(shuffle int) *Neurons {
	shuffled, p := *x, *x.pool
	p.Units = slices.Clone(p.Units)
	for u := range p.Units {
		unit := &p.Units[u]
		unit.Z = seq.Map(unit.Shuffled[shuffle*len(unit.Seen):][:len(unit.Seen)], func(z float32) float64 { return float64(z) })
		unit.Called = unit.Hits()
	}
	shuffled.All = x.merged(p.withoutFluctuations(x.thresholds, 1).Units)
	return &shuffled
}

// members lists the units of each recording.
func (p *Pool) members() [][]int {
	members := make([][]int, len(p.Recordings))
	for u := range p.Units {
		r := p.Units[u].Recording
		members = append(members, make([][]int, max(0, r+1-len(members)))...)
		members[r] = append(members[r], u)
	}
	return members
}

// each shares tasks among cores. They are too short to be worth cancelling.
func each(tasks, jobs int, do func(task int)) {
	_ = parallel.Each(context.Background(), tasks, jobs, func(_, task int) { do(task) })
}

func (x *Neurons) group() {
	groups := map[string]int{}
	x.Group = seq.Map(x.All, func(neuron Unit) int { return seq.Number(groups, neuron.Seen.Key()) })
	x.Members = seq.Invert(len(groups), x.Group, func(group int) []int { return []int{group} })
	x.Shown = seq.Map(x.Members, func(members []int) assemblies.Set { return x.All[members[0]].Seen })
	sizes := seq.Map(x.Members, func(members []int) float64 { return float64(len(members)) })
	x.Coverage, x.partners = assemblies.NewIncidence(x.Concepts, x.Shown, sizes), make([]int, x.Concepts)
	for c := range x.Concepts {
		for _, other := range x.Coverage.PartnersAbove(c) {
			x.partners[c]++
			x.partners[other]++
		}
	}
}

// MaxPairs limits the pairs of concepts that a pool tests. Beyond it, concepts are only taken one by one.
const MaxPairs = 3_000_000

// Pairs counts the pairs of concepts that some neuron saw together.
func (x *Neurons) Pairs() int { return seq.Sum(x.partners, func(n int) int { return n }) / 2 }

// MeanShown is the number of concepts that a neuron saw, on average.
func (x *Neurons) MeanShown() (mean float64) {
	for group, members := range x.Members {
		mean += float64(len(members)*len(x.Shown[group])) / float64(len(x.All))
	}
	return mean
}

// Penalty is [assemblies.Penalty], among the sets whose concepts were shown together.
func (x *Neurons) Penalty(set assemblies.Set) float64 {
	shown := len(set)
	for _, c := range set {
		shown = max(shown, x.partners[c]+1)
	}
	return math.Log(float64(x.Concepts)/float64(shown)) + assemblies.Penalty(shown, len(set))
}

// Observed returns the neurons that were called for at least so many of a set's concepts and, if
// whole, for all of those that they saw.
func (x *Neurons) Observed(set assemblies.Set, least int, whole bool) []int {
	return seq.Where(len(x.All), func(n int) bool {
		if len(x.All[n].Called) < least {
			return false
		}
		called := seq.Count(x.All[n].Called, set.Has)
		return called >= least && (!whole || called == len(set.Common(x.All[n].Seen)))
	})
}

// Enough reports whether some observed neurons are the minimum support of a finding. They are
// not if they could be the pieces of one neuron: few, and from one recording that names no electrodes.
func (x *Neurons) Enough(neurons []int) bool {
	apart := func(n int) bool {
		a, b := &x.All[n], &x.All[neurons[0]]
		return a.Recording != b.Recording || a.Electrode+a.Listed != ""
	}
	return len(neurons) >= assemblies.MinObserved && (len(neurons) > x.thresholds.Pieces || slices.ContainsFunc(neurons, apart))
}

// Sources counts the recordings and the subjects of some neurons.
func (x *Neurons) Sources(neurons []int) (recordings, subjects int) {
	return len(seq.Set(neurons, func(n int) int { return x.All[n].Recording })),
		len(seq.Set(neurons, func(n int) int { return x.All[n].Subject }))
}
