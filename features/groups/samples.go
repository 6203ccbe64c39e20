// Package groups gives the numbers that a paper reports about groups of things:
// the overlap of groups of concept pairs, and the selectivity, sparseness and latency of brain areas.
//
// A paper's claim is about people, so every interval comes from a jackknife over
// subjects, or over recordings where they are too few. docs/groups.md gives the method.
package groups

import (
	"maps"
	"math/rand/v2"
	"slices"

	"neurovenn/internal/seq"
)

// Origin is where a neuron was recorded. Subject and Area may be "".
type Origin struct{ Subject, Recording, Area string }

// The units of replication, from the most general claim to the least.
const (
	Subjects   = "subjects"
	Recordings = "recordings"
	Neurons    = "neurons"
)

const (
	// MinReplicates is how many subjects or recordings it takes to use them.
	MinReplicates = 5
	// neuronBlocks is the number of random blocks of neurons that are left out in turn otherwise.
	neuronBlocks = 20
)

// Sample is the neurons of one area, or of all, sorted into replicates.
type Sample struct {
	Area       string
	Level      string // the unit of replication
	Neurons    []int  // ascending
	Replicate  []int  // parallel to Neurons
	Replicates int
	Subjects   int // −1 if some are not named
}

// Samples returns the sample of all the chosen neurons, and then each area's in order of name.
func Samples(chosen []int, origin func(n int) Origin) []Sample {
	byArea := seq.Group(chosen, func(n int) string { return origin(n).Area })
	byArea[""] = chosen
	return seq.Map(slices.Sorted(maps.Keys(byArea)), func(area string) Sample { return newSample(area, byArea[area], origin) })
}

func newSample(area string, neurons []int, origin func(n int) Origin) Sample {
	s := Sample{Area: area, Level: Subjects, Neurons: neurons, Replicate: make([]int, len(neurons))}
	// divide makes a replicate of each name, and returns how many there are, or −1 if a neuron has none.
	divide := func(nameOf func(Origin) string) int {
		numbers := map[string]int{}
		for i, n := range neurons {
			name := nameOf(origin(n))
			if name == "" {
				return -1
			}
			s.Replicate[i] = seq.Number(numbers, name)
		}
		return len(numbers)
	}
	s.Subjects = divide(func(o Origin) string { return o.Subject })
	if s.Replicates = s.Subjects; s.Replicates < MinReplicates {
		s.Level, s.Replicates = Recordings, divide(func(o Origin) string { return o.Recording })
	}
	if s.Replicates < MinReplicates {
		s.Level, s.Replicates = Neurons, min(neuronBlocks, len(neurons))
		for i, place := range rand.New(rand.NewPCG(0, 0)).Perm(len(neurons)) {
			s.Replicate[i] = place % s.Replicates
		}
	}
	return s
}

// partition sorts ascending neurons into parts that have equal keys, in order of their first members.
func partition[K comparable](neurons []int, key func(n int) K) [][]int {
	return slices.SortedFunc(maps.Values(seq.Group(neurons, key)), slices.Compare)
}

// sums adds up each replicate's neurons.
func (s Sample) sums(of func(n int) sums) []sums {
	all := make([]sums, s.Replicates)
	for i, n := range s.Neurons {
		all[s.Replicate[i]] = all[s.Replicate[i]].plus(of(n), 1)
	}
	return all
}
