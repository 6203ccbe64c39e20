package groups_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/groups"
)

// learn returns the study after a task in which concept c was paired with c + 20, for c below 8, and the task's pairs beside 12 others.
// A neuron of a pair's first concept joins the second's assembly with this chance.
func (s *study) learn(random *rand.Rand, chance float64) (*study, *groups.Pairs) {
	after, pairs := newStudy(), &groups.Pairs{}
	for c := range 20 {
		pairs.Ratings = append(pairs.Ratings, groups.Rating{Concept1: name(c), Concept2: name(c + 20), Group: map[bool]string{true: "learnt", false: "other"}[c < 8]})
	}
	for _, n := range s.Neurons {
		own := slices.Clone(n.Hits)
		for _, c := range n.Hits {
			if c < 8 && random.Float64() < chance {
				own = append(own, c+20)
			}
		}
		slices.Sort(own)
		after.add(n.Origin, n.Seen, slices.Compact(own))
	}
	return after, pairs
}

// Both conditions are measured apart, with their own missed and false calls.
func TestLearntPairsChangeMoreThanOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	for _, c := range []struct {
		chance               float64
		studies, least, most int
	}{{0.4, 5, 5, 5}, {0, 30, 0, 4}} {
		found := 0
		for range c.studies {
			before := drawStudy(random, 8)
			after, pairs := before.learn(random, c.chance)
			_, differences, err := pairs.Changes(t.Context(), before.measured(t, random).inOrder(), after.measured(t, random).inOrder())
			if err != nil {
				t.Fatal(err)
			}
			if d := differences[0]; d.PValue < 0.05 && (c.chance == 0 || d.Difference > 0) && d.Replicates == groups.Subjects {
				found++
			}
		}
		if t.Logf("%+v: %d differ", c, found); found < c.least || found > c.most {
			t.Errorf("%+v: %d studies show a difference", c, found)
		}
	}
}

// inOrder returns the evidence with its neurons in order of recording, which is all that a jackknife over subjects needs to pair them.
func (s *study) inOrder() groups.Evidence {
	slices.SortStableFunc(s.Neurons, func(a, b groups.Neuron) int { return strings.Compare(a.Recording, b.Recording) })
	return s.Evidence
}

func TestAChangeIsTheDifferenceOfTheOverlaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 8))
	before := drawStudy(random, 6)
	after, pairs := before.learn(random, 0.5)
	for n, neuron := range before.Neurons { // the last concept was not shown in both conditions
		before.Neurons[n].Seen, after.Neurons[n].Seen = neuron.Seen[:concepts-1], neuron.Seen[:concepts-1]
	}
	changes, differences, err := pairs.Changes(t.Context(), before.Evidence, after.Evidence)
	if err != nil {
		t.Fatal(err)
	}
	overlap := func(s *study) float64 {
		var shared, size float64
		for _, own := range s.Neurons {
			for c := range 8 {
				n := float64(len(own.Hits.Common(assemblies.Set{c, c + 20})))
				shared, size = shared+max(n-1, 0), size+n/2
			}
		}
		return shared / size
	}
	learnt, other := changes[0], changes[1]
	if want := overlap(after) - overlap(before); math.Abs(learnt.Change-want) > 1e-9 || math.Abs(differences[0].Difference-want) > 1e-9 ||
		other.Pairs != 11 || other.Change != 0 || !(learnt.Low > 0) {
		t.Errorf("got %+v, want a change of %g", changes, want)
	}
}
