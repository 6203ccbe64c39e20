package pool

import (
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
)

// Across numbers the neurons of a study in the order of their first units, and returns each unit's number, by pool.
// Pools have no concepts in common by which to compare tuning, so only equal trains and the lab's list join them.
func Across(pools []*Neurons) (numbers [][]int) {
	var study Pool
	var firsts []int // by unit of the study, the first of its neuron in its pool
	subjects := map[string]int{}
	for _, x := range pools {
		first := slices.Repeat([]int{-1}, len(x.All))
		for u, unit := range x.pool.Units {
			if first[x.Of[u]] < 0 {
				first[x.Of[u]] = len(firsts)
			}
			unit.Subject = seq.Number(subjects, x.pool.Recordings[unit.Recording].Subject)
			unit.Recording += len(study.Recordings)
			study.Units, firsts = append(study.Units, unit), append(firsts, first[x.Of[u]])
		}
		study.Recordings = append(study.Recordings, x.pool.Recordings...)
	}
	same, roots := assemblies.Partition(firsts), map[int]int{}
	study.joinKnown(same)
	all := seq.Make(len(same), func(u int) int { return seq.Number(roots, same.Find(u)) })
	for _, x := range pools {
		numbers, all = append(numbers, all[:len(x.Of)]), all[len(x.Of):]
	}
	return numbers
}
