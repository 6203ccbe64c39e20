//go:build cgo

package features_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/features/regions"
	"neurovenn/simulate"
)

// repeats are the ways in which one neuron appears as several units.
var repeats = map[string]func(*simulate.Study){
	"split":     func(s *simulate.Study) { s.Split = 0.25 },
	"revisited": func(s *simulate.Study) { s.Revisited = 0.5 },
	"resorted":  func(s *simulate.Study) { s.Recordings, s.Sortings = 4, 3 },
}

// repeatedStudy has no structure: each responsive neuron picks its own concepts.
func repeatedStudy(how string) simulate.Study {
	study := familyStudy(1)
	study.Families, study.Evoked = 0, 4
	repeats[how](&study)
	return study
}

func (r poolResults) invented() int {
	return len(sharedOf(r.Diagram)) + len(r.looseFamilies()) + len(r.associated())
}

func TestARepeatedNeuronIsNoStructure(t *testing.T) {
	separate := regions.Defaults()
	separate.Neurons.Same, separate.Neurons.Copy = 1, 0
	for how := range repeats {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			p := poolOfCohort(t, numbered(t, repeatedStudy(how)))
			if got := analyse(t, p, separate, pool.Options{}); got.invented() < 5 {
				t.Fatalf("the study is no trap: taking its units apart invents only %d", got.invented())
			}
			if got := analyse(t, p, regions.Defaults(), pool.Options{}); got.invented() > 1 {
				t.Errorf("regions %v, families %v, pairs %v", sharedOf(got.Diagram), got.Families, got.associated())
			}
			if got := analyse(t, withoutWires(p), regions.Defaults(), pool.Options{}); how != "revisited" && got.invented() > 2 {
				t.Errorf("without wires: regions %v, families %v, pairs %v", sharedOf(got.Diagram), got.Families, got.associated())
			}
		})
	}
}

func TestSizesCountNeuronsAndSharesAreUnbiased(t *testing.T) {
	study := repeatedStudy("split")
	study.Revisited, study.Regions = 0.4, 10
	cohort := numbered(t, study)
	p := poolOfCohort(t, cohort)
	got := analyse(t, p, regions.Defaults(), pool.Options{})
	if shared := sharedOf(got.Diagram); f1Score(cohort.Diagram, shared) < 1 || math.Abs(sizeRatio(cohort.Diagram, shared)-1) > 0.1 {
		t.Errorf("got %v, want %v", shared, cohort.Diagram)
	}
	members, neurons := slices.Concat(cohort.Members...), slices.Concat(cohort.Neurons...)
	var want, share float64
	for _, member := range members {
		want += float64(len(member)) / float64(len(members))
	}
	for _, s := range got.sparseness {
		share += s.Share
	}
	if math.Abs(share/want-1) > 0.1 {
		t.Errorf("a unit answers %.2f concepts, want %.2f", share, want)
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
	p := poolOfCohort(t, numbered(t, familyStudy(2)))
	reversed := p.Over(p.Concepts)
	slices.Reverse(reversed.Units)
	a, b := analyse(t, p, regions.Defaults(), pool.Options{}), analyse(t, reversed, regions.Defaults(), pool.Options{})
	if fmt.Sprint(a.Families, a.Regions, a.associations) != fmt.Sprint(b.Families, b.Regions, b.associations) {
		t.Error("the results differ")
	}
}
