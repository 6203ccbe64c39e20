package pool

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"neurovenn/assemblies"
	"neurovenn/internal/parallel"
)

// Neurons is the distinct cells behind a pool's units.
type Neurons struct {
	Concepts int
	// All holds each neuron's tests, less its recording's surges. Their order depends
	// on the tests alone, so no result depends on what recordings are called.
	All []Unit
	Of  []int // by unit of the pool, its neuron
	// Weight is how many separate units were joined in each neuron by their tuning.
	// Silent units cannot be joined so; a share of all neurons must therefore weight them.
	Weight []float64

	Shown    []assemblies.Set // the distinct sets of concepts that neurons saw
	Group    []int            // by neuron, its set in Shown
	Members  [][]int          // by set of Shown, its neurons
	Coverage *Incidence       // of Shown, weighted by neurons

	partners   []int // by concept, how many others were shown with it
	thresholds Thresholds
}

// Thresholds decide which units are one neuron, and what a recording shares.
type Thresholds struct {
	// Two exports of one session hold the same unit if its z-scores and baselines
	// differ by at most this share of the variance that separate spikes would give.
	Copy float64
	// The prior probability that a pool has any neuron that is split on a wire, met again
	// on one, or split in a recording that names no wires.
	Repeats [ways]float64
	// Alike units are one neuron from this posterior probability.
	Same float64
	// A sorter cuts a neuron into at most this many units.
	Pieces int
	// At least this share of the responses that vouch for a region or a family reach p = 0.001.
	Clear float64
	// A recording's surges are taken out if it has this many units.
	SurgeUnits int
}

// Defaults returns the thresholds that every command uses.
func Defaults() Thresholds {
	return Thresholds{Copy: 0.3, Repeats: [ways]float64{0.8, 0.3, 0.001}, Same: 0.7, Pieces: 4, Clear: 0.2, SurgeUnits: 10}
}

// Neurons joins the units that are one neuron, which saw what any of them saw.
// Where several saw a concept, the test of the unit with most evidence counts.
func (p *Pool) Neurons(t Thresholds, jobs int) *Neurons {
	members := p.members()
	units, same := withoutSurges(p.Units, members, t, jobs), newPartition(len(p.Units))
	p.joinKnown(same)
	p.joinCopies(same, units, members, t, jobs)
	distinct, evidence, copies := same.roots(), make([]float64, len(units)), make([]float64, len(units))
	copyOf := make([]int, len(units))
	for u := range units {
		copyOf[u] = same.find(u)
		copies[copyOf[u]]++
		for _, z := range units[u].Z {
			evidence[copyOf[u]] += max(0, z-2)
		}
	}
	p.joinAlike(same, units, distinct, t, jobs)

	type neuron struct {
		Unit
		root int
	}
	var all []*neuron
	place, order := make([]int, len(units)), make([]int, len(units))
	for u := range units {
		order[u], place[u] = u, -1
	}
	// Copies differ only by noise, so to take the strongest of them would flatter it.
	mean := func(u int) float64 { return evidence[copyOf[u]] / copies[copyOf[u]] }
	slices.SortStableFunc(order, func(a, b int) int {
		if byEvidence := cmp.Compare(mean(b), mean(a)); byEvidence != 0 {
			return byEvidence
		}
		return slices.Compare(units[a].Z, units[b].Z)
	})
	for _, u := range order {
		if root := same.find(u); place[root] < 0 {
			place[root], all = len(all), append(all, &neuron{units[u], root})
		} else {
			all[place[root]].Unit = mergeUnits(all[place[root]].Unit, units[u])
		}
	}
	slices.SortStableFunc(all, func(a, b *neuron) int { return slices.Compare(b.Z, a.Z) })

	x := &Neurons{Concepts: len(p.Concepts), All: make([]Unit, 0, len(all)), Weight: make([]float64, len(all)), thresholds: t}
	for n := range all {
		place[all[n].root], x.All = n, append(x.All, all[n].Unit)
	}
	for u := range units {
		x.Of = append(x.Of, place[same.find(u)])
	}
	for _, u := range distinct {
		x.Weight[x.Of[u]]++
	}
	x.group()
	return x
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
	var sizes []float64
	groups := map[string]int{}
	for n, neuron := range x.All {
		group := number(groups, neuron.Seen.Key())
		if group == len(sizes) {
			sizes, x.Shown, x.Members = append(sizes, 0), append(x.Shown, neuron.Seen), append(x.Members, nil)
		}
		sizes[group]++
		x.Group, x.Members[group] = append(x.Group, group), append(x.Members[group], n)
	}
	x.Coverage, x.partners = NewIncidence(x.Concepts, x.Shown, sizes), make([]int, x.Concepts)
	marks := make([]bool, x.Concepts)
	for c := range x.Concepts {
		for _, other := range x.Coverage.PartnersAbove(c, marks) {
			x.partners[c]++
			x.partners[other]++
		}
	}
}

// MaxPairs limits the pairs of concepts that a pool tests. Beyond it, concepts are only taken one by one.
const MaxPairs = 3_000_000

// Pairs counts the pairs of concepts that some neuron saw together.
func (x *Neurons) Pairs() (twice int) {
	for _, n := range x.partners {
		twice += n
	}
	return twice / 2
}

// MeanShown is the number of concepts that a neuron saw, on average.
func (x *Neurons) MeanShown() (mean float64) {
	for group, members := range x.Members {
		mean += float64(len(members)*len(x.Shown[group])) / float64(len(x.All))
	}
	return mean
}

// Price is the log likelihood that a region or a family must gain: the cost of
// naming its concepts among the sets of that size that could have been tested,
// and of stating its size.
func (x *Neurons) Price(set assemblies.Set) float64 {
	k, partners := float64(len(set)), len(set)-1
	for _, c := range set {
		partners = max(partners, x.partners[c])
	}
	return math.Log(float64(x.Concepts)/k) + combin.LogGeneralizedBinomial(float64(partners), k-1) + math.Log(float64(len(x.All)))/2
}

// MayBe reports whether nothing could tell that two neurons are not pieces of one:
// they are of one recording, which names no wires.
func (u *Unit) MayBe(other *Unit) bool {
	return u.Recording == other.Recording && u.Electrode+u.Listed+other.Electrode+other.Listed == ""
}

// Witness reports whether some neurons, each taken to answer a share of a set's
// concepts, can vouch for it. It takes three, and they cannot be the pieces of one neuron:
// few, and from one recording that names no wires. Nor will they do if hardly any of those
// responses is clear by itself. Faint z-scores add up as if they were independent,
// but one slow change in a unit can raise them all.
func (x *Neurons) Witness(neurons []int, set assemblies.Set, share float64) bool {
	const clearZ = 3.09 // p = 0.001
	var responses, passed float64
	apart := len(neurons) > x.thresholds.Pieces
	for _, n := range neurons {
		neuron := &x.All[n]
		apart = apart || !neuron.MayBe(&x.All[neurons[0]])
		for _, c := range set {
			if at, seen := slices.BinarySearch(neuron.Seen, c); seen {
				if responses += share; neuron.Z[at] > clearZ {
					passed++
				}
			}
		}
	}
	return len(neurons) >= 3 && apart && passed >= x.thresholds.Clear*responses
}

// mergeUnits adds to a unit the tests of the concepts that only its repeat saw.
func mergeUnits(unit, repeat Unit) Unit {
	unit.Area = cmp.Or(unit.Area, repeat.Area)
	if unit.Seen.Contains(repeat.Seen) {
		return unit
	}
	merged := unit
	merged.Seen, merged.Z, merged.Called, merged.Baseline = unit.Seen.Union(repeat.Seen), nil, nil, nil
	for _, c := range merged.Seen {
		source := &unit
		if !unit.Seen.Has(c) {
			source = &repeat
		}
		i, _ := slices.BinarySearch(source.Seen, c)
		if merged.Z = append(merged.Z, source.Z[i]); source.Called.Has(c) {
			merged.Called = append(merged.Called, c)
		}
	}
	return merged
}
