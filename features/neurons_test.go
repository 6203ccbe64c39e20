//go:build cgo

package features_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/internal/seq"
	"neurovenn/simulate"
)

// repeats are the ways in which one neuron appears as several units.
var repeats = map[string]func(*simulate.Study){
	"split":     func(s *simulate.Study) { s.Split = 0.25 },
	"revisited": func(s *simulate.Study) { s.Revisited = 0.5 },
	"resorted":  func(s *simulate.Study) { s.Recordings, s.Sortings = 4, 3 },
}

// repeatedStudy has no structure: each responsive neuron picks its own concepts.
func repeatedStudy(seed uint64, how string) simulate.Study {
	study := familyStudy(seed)
	study.Families, study.Evoked = 0, 4
	repeats[how](&study)
	return study
}

func (r poolResults) invented() int {
	return len(sharedOf(r.Diagram)) + len(r.looseFamilies()) + len(r.associated())
}

func TestARepeatedNeuronIsNoStructure(t *testing.T) {
	for how := range repeats {
		t.Run(how, func(t *testing.T) {
			mean := meanOverSeeds(t, 6, func(seed uint64) figures {
				p := poolOfCohort(t, numbered(t, repeatedStudy(seed, how)))
				invented := func(p *pool.Pool) float64 { return float64(analyse(t, p, pool.Options{}).invented()) }
				f := figures{"named": invented(p), "without subjects": invented(withoutSubjects(p))}
				if how != "revisited" {
					f["without electrodes"] = invented(withoutWires(p))
				}
				for u := range p.Units {
					p.Units[u].Listed = fmt.Sprint(u)
				}
				f["apart"] = invented(p)
				return f
			})
			if mean["apart"] < 3 {
				t.Error("the study is no trap: listing each unit as a neuron of its own invents too little")
			}
			if max(mean["named"], mean["without subjects"]) > 0.5 || mean["without electrodes"] > 1 {
				t.Error("structure is invented")
			}
		})
	}
}

// The two neurons of each electrode are in one family, and each responds to its own part of it.
func TestNeighboursThatAreTunedAlikeStayApart(t *testing.T) {
	mean := meanOverSeeds(t, 10, func(seed uint64) figures {
		random, seen := rand.New(rand.NewPCG(seed, 11)), assemblies.Set(make([]int, 40))
		for c := range seen {
			seen[c] = c
		}
		p := poolOf(len(seen), nil)
		for electrode := range 300 {
			first := 8 * random.IntN(5)
			for range 2 {
				member := slices.DeleteFunc(slices.Clone(seen[first:first+8]), func(int) bool { return random.Float64() > 0.4 })
				unit := scoredUnit(random, seen, member, 5*math.Exp(0.3*random.NormFloat64()))
				unit.Recording, unit.Electrode = electrode/30, fmt.Sprint(electrode)
				p.Units = append(p.Units, unit)
			}
		}
		return figures{"joined": float64(len(p.Units)-len(p.Neurons(pool.Defaults(), 1).All)) / 300}
	})
	if mean["joined"] > 0.03 {
		t.Error("too many electrodes' neurons are joined")
	}
}

func TestAJoinedNeuronHasTheResponsesOfAllItsUnits(t *testing.T) {
	seen := assemblies.Set{0, 1, 2}
	x := poolOf(3, []pool.Unit{
		{Listed: "a", Seen: seen, Z: []float64{11, 5, 1}, Called: assemblies.Set{0, 1}},
		{Listed: "a", Seen: seen, Z: []float64{10, 0, -1}, Called: assemblies.Set{0}},
	}).Neurons(pool.Defaults(), 0)
	if got := fmt.Sprint(len(x.All), x.All[0].Z[1], x.All[0].Called); got != "1 5 [0 1]" {
		t.Errorf("got %s", got)
	}
}

func TestSizesCountNeuronsAndSharesAreUnbiased(t *testing.T) {
	onMostSeeds(t, 6, 1, func(t testing.TB, seed uint64) {
		study := repeatedStudy(seed, "split")
		study.Revisited, study.Regions = 0.4, 10
		cohort := numbered(t, study)
		p := poolOfCohort(t, cohort)
		got := analyse(t, p, pool.Options{})
		if shared := sharedOf(got.Diagram); f1Score(cohort.Diagram, shared) < 1 || math.Abs(sizeRatio(cohort.Diagram, shared)-1) > 0.1 {
			t.Errorf("got %v, want %v", shared, cohort.Diagram)
		}
		members, neurons := slices.Concat(cohort.Members...), slices.Concat(cohort.Neurons...)
		var want, share float64
		for _, member := range members {
			want += float64(len(member)) / float64(len(members))
		}
		for _, s := range got.Sparseness {
			share += s.Share
		}
		if math.Abs(share/want-1) > 0.1 {
			t.Errorf("a unit responses %.2f concepts, want %.2f", share, want)
		}
		x, first := p.Neurons(pool.Defaults(), 0), map[int]int{}
		var right, wrong float64
		for u, n := range x.Of {
			if earlier, joined := first[n]; !joined {
				first[n] = u
			} else if neurons[earlier] == neurons[u] {
				right++
			} else {
				wrong++
			}
		}
		if wrong > 0.3*right { // two neurons of one wire and one region cannot be told from one
			t.Errorf("%.0f units were joined rightly, and %.0f wrongly", right, wrong)
		}
	})
}

func TestTheLabsOwnNeuronsStand(t *testing.T) {
	tuned := pool.Unit{Electrode: "1", Seen: assemblies.Set{0, 1, 2}, Z: []float64{9, 0, 0}, Called: assemblies.Set{0}}
	p := pool.Pool{Concepts: make([]string, 3), Recordings: []pool.Recording{{Subject: "a"}, {Subject: "a", Order: 1}, {Subject: "b", Order: 2}}}
	for _, u := range []struct {
		recording int
		listed    string
	}{{0, "x"}, {0, "y"}, {1, "x"}, {2, "x"}} {
		tuned.Recording, tuned.Subject, tuned.Listed = u.recording, u.recording/2, u.listed
		p.Units = append(p.Units, tuned)
	}
	if x := p.Neurons(pool.Defaults(), 0); len(x.All) != 3 || x.Of[0] != x.Of[2] {
		t.Errorf("the neurons are %v", x.Of)
	}
}

func TestResultsDoNotDependOnTheOrderOfUnits(t *testing.T) {
	p := poolOfCohort(t, numbered(t, familyStudy(*shift)))
	reversed := p.Over(p.Concepts)
	slices.Reverse(reversed.Units)
	a, b := analyse(t, p, pool.Options{}), analyse(t, reversed, pool.Options{})
	if fmt.Sprint(a.Families, a.Regions, a.Associations) != fmt.Sprint(b.Families, b.Regions, b.Associations) {
		t.Error("the results differ")
	}
}

// All recordings have one order of trials, and more units between them than any unit is compared with.
// The last is the first sorted again, with a few spikes lost.
func TestASessionSortedTwiceIsFoundAmongMany(t *testing.T) {
	const recordings, units = 80, 100
	random, seen := rand.New(rand.NewPCG(1+*shift, 12)), assemblies.All(60)
	p := poolOf(len(seen), nil)
	p.Recordings = make([]pool.Recording, recordings)
	for u := range recordings * units {
		unit := scoredUnit(random, seen, nil, 0)
		unit.Rate = []float64{math.Exp(random.NormFloat64())}
		if original := u - (recordings-1)*units; original >= 0 {
			floats.AddScaledTo(unit.Z, p.Units[original].Z, 0.2, unit.Z)
			unit.Rate[0] = 0.9 * p.Units[original].Rate[0]
		}
		unit.Recording = u / units
		p.Units = append(p.Units, unit)
	}
	for subjects, want := range map[[2]string]int{{"", ""}: units, {"a", ""}: units, {"a", "a"}: units, {"a", "b"}: 0} {
		p.Recordings[0].Subject, p.Recordings[recordings-1].Subject = subjects[0], subjects[1]
		of := p.Neurons(pool.Defaults(), 0).Of
		if joined := len(seq.Where(units, func(u int) bool { return of[u] == of[len(of)-units+u] })); joined != want {
			t.Errorf("with the subjects %q, %d units are joined with their copies, want %d", subjects, joined, want)
		}
	}
}

// Every recording has one neuron in three pieces on its first electrode. Without subjects, those electrodes may all be one.
func TestPiecesAreJoinedAmongManyRecordings(t *testing.T) {
	const pieces = 3
	for _, recordings := range []int{100, 400} {
		random, seen := rand.New(rand.NewPCG(1+*shift, 13)), assemblies.All(40)
		p := poolOf(len(seen), nil)
		p.Recordings = make([]pool.Recording, recordings)
		for r := range recordings {
			concepts := slices.Sorted(slices.Values(random.Perm(len(seen))[:3]))
			for range pieces {
				unit := scoredUnit(random, seen, concepts, 6)
				unit.Recording, unit.Electrode = r, "1"
				p.Units = append(p.Units, unit)
			}
		}
		if neurons := len(p.Neurons(pool.Defaults(), 0).All); math.Abs(float64(neurons)/float64(recordings)-1) > 0.1 {
			t.Errorf("the units of %d neurons are taken for %d", recordings, neurons)
		}
	}
}
