package groups_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/assemblies"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/features/population"
)

// Concepts come in families of five.
const concepts, familySize = 40, 5

// study has neurons whose answers are known.
type study struct{ groups.Evidence }

func name(concept int) string { return fmt.Sprintf("c%02d", concept) }

func (s *study) add(origin groups.Origin, seen, responses assemblies.Set) {
	n := groups.Neuron{Origin: origin, Seen: seen, Hits: responses, Responds: map[int]float64{}, Called: len(responses) > 0}
	for _, c := range responses {
		n.Responds[c] = 1
	}
	s.Neurons = append(s.Neurons, n)
}

func newStudy() *study {
	s := &study{groups.Evidence{Scale: 1}}
	for c := range concepts {
		s.Concepts = append(s.Concepts, name(c))
	}
	return s
}

// The population: a responsive neuron responds to one concept, each other of its family with
// its subject's breadth, which is Beta(2, 10), and each of the rest with the chance stray.
const meanBreadth, stray = 1.0 / 6, 0.01

// trueOverlaps returns those of related and of unrelated pairs.
func trueOverlaps() (related, unrelated float64) {
	const squaredBreadth = 2.0 * 3 / (12 * 13)
	size := 1 + (familySize-1)*meanBreadth + (concepts-familySize)*stray
	return (2*meanBreadth + (familySize-2)*squaredBreadth + (concepts-familySize)*stray*stray) / size,
		(2*(1+(familySize-1)*meanBreadth)*stray + (concepts-2*familySize)*stray*stray) / size
}

// drawStudy draws subjects that differ in their yield of neurons, and in breadth.
func drawStudy(random *rand.Rand, subjects int) *study {
	s, all := newStudy(), assemblies.Set(random.Perm(concepts))
	slices.Sort(all)
	for subject := range subjects {
		breadth := distuv.Beta{Alpha: 2, Beta: 10, Src: random}.Rand()
		for n := range 1 + int(40*math.Exp(0.6*random.NormFloat64())) {
			own := random.IntN(concepts)
			responses := slices.DeleteFunc(slices.Clone(all), func(c int) bool {
				return c != own && random.Float64() > map[bool]float64{true: breadth, false: stray}[c/familySize == own/familySize]
			})
			s.add(groups.Origin{Subject: fmt.Sprint("p", subject), Recording: fmt.Sprint(subject, "-", n%2)}, all, responses)
		}
	}
	return s
}

// measured returns the study as a model sees it: with three silent neurons for each of its
// own, and z-scores by which a response is called about four times in five.
func (s *study) measured(t testing.TB, random *rand.Rand) *study {
	p, recordings, subjects := &pool.Pool{Concepts: s.Concepts}, map[string]int{}, map[string]int{}
	for _, o := range s.Neurons {
		if _, known := subjects[o.Subject]; !known {
			subjects[o.Subject] = len(subjects)
		}
		if _, known := recordings[o.Recording]; !known {
			recordings[o.Recording], p.Recordings = len(p.Recordings), append(p.Recordings, pool.Recording{Name: o.Recording, Subject: o.Subject})
		}
		for _, responses := range []assemblies.Set{o.Hits, nil, nil, nil} {
			u := pool.Unit{Recording: recordings[o.Recording], Subject: subjects[o.Subject], Index: len(p.Units), Electrode: fmt.Sprint(len(p.Units)), Seen: o.Seen}
			strength := 4.6 * math.Exp(0.3*random.NormFloat64())
			for _, c := range u.Seen {
				z := random.NormFloat64()
				if responses.Has(c) {
					z += strength * math.Exp(0.2*random.NormFloat64())
				}
				if u.Z = append(u.Z, z); z > 3.09 {
					u.Called = append(u.Called, c)
				}
			}
			p.Units = append(p.Units, u)
		}
	}
	slices.SortStableFunc(p.Units, func(a, b pool.Unit) int { return a.Recording - b.Recording })
	model, err := population.Fit(t.Context(), p, pool.Options{Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	return &study{Evidence: groups.NewEvidence(model)}
}

// byFamily rates every pair, as related or not, or with a score of 1 or 0.
func byFamily(scored bool) *groups.Pairs {
	p := &groups.Pairs{}
	for b := range concepts {
		for a := range b {
			r := groups.Rating{Concept1: name(a), Concept2: name(b), Group: "unrelated"}
			if a/familySize == b/familySize {
				r.Group, r.Score = "related", 1
			}
			if scored {
				r.Group = ""
			}
			p.Ratings = append(p.Ratings, r)
		}
	}
	return p
}

// shuffled deals the ratings to the pairs at random.
func shuffled(random *rand.Rand, p *groups.Pairs) *groups.Pairs {
	r := slices.Clone(p.Ratings)
	random.Shuffle(len(r), func(i, j int) {
		r[i].Group, r[i].Score, r[j].Group, r[j].Score = r[j].Group, r[j].Score, r[i].Group, r[i].Score
	})
	return &groups.Pairs{Ratings: r}
}
