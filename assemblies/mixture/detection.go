package mixture

import (
	"math"

	"neurovenn/assemblies"
)

// subsets holds, for each k, the expected number of k-sets among some concepts
// that are each present with their own probability p: the coefficients of
// Π (1 + p·x).
type subsets [assemblies.MaxOrder + 1]float64

func (s *subsets) include(p float64) {
	for k := len(s) - 1; k > 0; k-- {
		s[k] += p * s[k-1]
	}
}

func (s *subsets) exclude(p float64) {
	for k := 1; k < len(s); k++ {
		s[k] -= p * s[k-1]
	}
}

func (s *subsets) add(scale float64, other *subsets) {
	for k := range s {
		s[k] += scale * other[k]
	}
}

func subsetsOf(n int) subsets {
	s := subsets{1}
	for range n {
		s.include(1)
	}
	return s
}

// tally counts the k-sets among a class's responses, and among its genuine calls.
type tally struct {
	called, present subsets
	// Over the responses, the sum of the share of a unit's other concepts that it
	// answers too.
	crowding float64
}

// add counts a unit that is a member with some probability.
func (t *tally) add(member float64, called, present *subsets, shown int) {
	// A few units that answer everything would otherwise speak for the pool.
	most := subsetsOf(8)
	influence := func(k int) float64 { return member * most[k] / max(most[k], present[k]) }
	for k := range called {
		t.called[k] += influence(k) * called[k]
		t.present[k] += influence(k) * present[k]
	}
	t.crowding += influence(1) * 2 * present[2] / float64(max(shown-1, 1))
}

// sensitivity is the calls over the responses, drawn towards a prior that counts
// for some units.
func (t *tally) sensitivity(prior subsets, units float64) (s subsets) {
	for k := range s {
		s[k] = min(1, (t.called[k]+units*prior[k])/(t.present[k]+units))
	}
	s[0] = 1
	return s
}

// unseen bounds the units that no fit can count. The more responses are missed,
// the more units lie lower still; and a unit that answers most concepts weakly
// has nothing to stand out from. The factors are set by simulation.
func (t *tally) unseen(sensitivity, factor float64) float64 {
	return (1 - sensitivity) * (factor + 3*t.crowding/max(t.present[1], 1))
}

// tallies has one tally for each region, and one for the background.
type tallies struct {
	regions   []tally
	scattered tally
}

// newTallies starts from the responses of the regions' members without a hit.
func (m *model) newTallies() *tallies {
	t := &tallies{regions: make([]tally, len(m.classes)-len(m.scatters))}
	for i, j := range m.regions() {
		for _, v := range m.classes[j].views {
			seen := subsetsOf(int(v.seen))
			t.regions[i].add(m.weights[j]*m.members[v.group]*(1-v.visible), &subsets{}, &seen, len(m.Shown[v.group]))
		}
	}
	return t
}

func (t *tallies) addScattered(genuine []float64, responses *subsets, shown int) {
	called := subsets{1}
	for _, p := range genuine {
		called.include(p)
	}
	t.scattered.add(1, &called, responses, shown)
}

// detect fills in the Detection of the pool, and of each class, which leans on the pool's.
func (t *tallies) detect(result *Result) {
	const (
		typical = 0.9 // the sensitivity of a pool with next to no responses
		leaning = 5   // units
		// A region shows what its units missed. The background does not.
		inRegion, inBackground = 0.4, 1
	)
	all := t.scattered
	for _, r := range t.regions {
		all.called.add(1, &r.called)
		all.present.add(1, &r.present)
		all.crowding += r.crowding
	}
	var prior subsets
	for k := range prior {
		prior[k] = math.Pow(typical, float64(k))
	}
	overall := all.sensitivity(prior, 1)
	result.Overall.Sensitivity = overall
	result.Scattered.Sensitivity = t.scattered.sensitivity(overall, leaning)
	for k := range overall {
		result.Overall.Unseen[k] = all.unseen(overall[k], inRegion)
		result.Scattered.Unseen[k] = t.scattered.unseen(result.Scattered.Sensitivity[k], inBackground)
	}
	for i, r := range t.regions {
		d := &result.Regions[i].Detection
		d.Sensitivity = r.sensitivity(overall, leaning)
		for k := range d.Unseen {
			d.Unseen[k] = r.unseen(d.Sensitivity[1], inRegion)
		}
	}
}
