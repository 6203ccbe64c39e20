package population

import (
	"slices"

	"neurovenn/assemblies"
)

// belief is what a neuron most likely responds to, and the probability of just that.
type belief struct {
	concepts    assemblies.Set
	probability float64
}

// beliefs gives each neuron its likeliest region or, if that is less likely
// than its being in none, the concepts to which it more likely responds than not.
func (m *Model) beliefs() []belief {
	drawn := make([][]*Pattern, len(m.All))
	for _, patterns := range m.Draws {
		for i := range patterns {
			drawn[patterns[i].Neuron] = append(drawn[patterns[i].Neuron], &patterns[i])
		}
	}
	beliefs := make([]belief, len(m.All))
	inRegion, responses := make([]int, len(m.Regions)), make([]int, m.Concepts)
	for n, patterns := range drawn {
		clear(inRegion)
		best, shared := -1, 0
		for _, p := range patterns {
			if p.Region >= 0 {
				shared++
				if inRegion[p.Region]++; best < 0 || inRegion[p.Region] > inRegion[best] {
					best = int(p.Region)
				}
			}
		}
		var own assemblies.Set
		if 2*shared > Draws {
			own = m.Regions[best].Concepts
		} else {
			for _, p := range patterns {
				for _, c := range p.Concepts {
					if responses[c]++; responses[c] == Draws/2+1 {
						own = append(own, c)
					}
				}
			}
			for _, p := range patterns {
				for _, c := range p.Concepts {
					responses[c] = 0
				}
			}
			slices.Sort(own)
		}
		same := Draws - len(patterns)
		if len(own) > 0 {
			same = len(slices.DeleteFunc(patterns, func(p *Pattern) bool { return !slices.Equal(p.Concepts, own) }))
		}
		beliefs[n] = belief{own, float64(same) / Draws}
	}
	return beliefs
}
