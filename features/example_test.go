package features_test

import (
	"context"
	"fmt"
	"log"

	"neurovenn/assemblies"
	"neurovenn/features/compare"
	"neurovenn/features/findings"
	"neurovenn/features/pool"
)

// Twenty of 200 units answer concepts 0, 1 and 2, but five of them fall short of
// a call for concept 2. They are put in the region all the same.
func Example_pool() {
	const concepts = 8
	units := make([]pool.Unit, 200)
	for u := range units {
		units[u] = pool.Unit{Recording: u % 10, Seen: assemblies.Set{0, 1, 2, 3, 4, 5, 6, 7}, Z: make([]float64, concepts)}
		switch {
		case u < 5:
			copy(units[u].Z, []float64{4, 4, 2.5})
			units[u].Called = assemblies.Set{0, 1}
		case u < 20:
			copy(units[u].Z, []float64{6, 6, 6})
			units[u].Called = assemblies.Set{0, 1, 2}
		}
	}
	found, err := findings.OfPool(context.Background(), &pool.Pool{Concepts: make([]string, concepts), Units: units}, pool.Options{})
	if err != nil {
		log.Fatal(err)
	}
	triple := found.Intersections.Rows[len(found.Intersections.Rows)-1]
	fmt.Printf("%v: observed %d, estimated %.0f\n", triple.Concepts, triple.Observed, triple.Size)
	for _, region := range found.Regions {
		fmt.Printf("%v: %.0f units, shared %v\n", region.Concepts, region.Size, region.Shared)
	}
	// Output:
	// [0 1 2]: observed 15, estimated 20
	// [0 1 2]: 20 units, shared true
	// []: 180 units, shared false
}

// One unit gains a response to concept 0. The other's rate doubles on every
// trial, which is no change of its response.
func Example_comparison() {
	// condition gives ten trials each of concept 0 and of an ignored concept.
	condition := func(response, rest int) compare.Condition {
		c := compare.Condition{Unit: pool.Unit{Seen: assemblies.Set{0, 1}, Z: []float64{0, 0}}}
		if response > rest {
			c.Z[0], c.Called = 6, assemblies.Set{0}
		}
		for range 10 {
			c.Count(compare.TrialCount{Concept: 0, Count: response, Baseline: rest})
			c.Count(compare.TrialCount{Concept: 1, Count: rest, Baseline: rest})
		}
		return c
	}
	comparison := compare.New([]string{"otter", "tower"}, nil)
	comparison.Add([]compare.Unit{
		{Before: condition(2, 2), After: condition(12, 2)},
		{Before: condition(12, 2), After: condition(24, 4)},
	})
	changes, err := comparison.Changes(context.Background(), pool.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range changes.Units {
		fmt.Printf("unit %d, concept %d: %g to %g spikes, %s\n", c.Unit, c.Concept, c.Before, c.After, c.Kind)
	}
	// Output:
	// unit 0, concept 0: 2 to 12 spikes, joined
	// unit 1, concept 0: 12 to 24 spikes, none
}
