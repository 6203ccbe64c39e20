package association

import (
	"math/rand/v2"

	"neurovenn/features/pool"
)

// Surrogate returns the scores of the same neurons with shuffled labels, to which each neuron's own effects are
// added in a random order. So it is as tuned as before, and shares the same noise, but no concepts go together.
// Without its tuning, that noise would weigh far more than it does in the real scores.
func (s *Scores) Surrogate(shuffled *pool.Neurons, random *rand.Rand) *Scores {
	tuned := *shuffled
	tuned.All = make([]pool.Unit, len(shuffled.All))
	for n, neuron := range shuffled.All {
		z := append([]float64(nil), s.means[n]...)
		random.Shuffle(len(z), func(a, b int) { z[a], z[b] = z[b], z[a] })
		unit := &tuned.All[n]
		unit.Seen, unit.Z = neuron.Seen, z
		for i, noise := range neuron.Z {
			if z[i] += noise; z[i] > pool.CallZ {
				unit.Called = append(unit.Called, unit.Seen[i])
			}
		}
	}
	return newScores(&tuned, s.effects)
}
