package mixture_test

import (
	"context"
	"fmt"
	"log"

	"neurovenn/assemblies"
	"neurovenn/assemblies/mixture"
)

// Twelve units answer concepts 1 and 2. One more has a pattern of its own, which
// makes no region.
func ExampleFit() {
	data := mixture.Data{Concepts: 6, Shown: []assemblies.Set{{0, 1, 2, 3, 4, 5}}}
	for u := range 100 {
		unit := mixture.Unit{Z: make([]float64, 6)}
		switch {
		case u == 0:
			unit.Called = assemblies.Set{0, 4, 5}
		case u <= 12:
			unit.Called = assemblies.Set{1, 2}
		}
		for _, c := range unit.Called {
			unit.Z[c] = 7
		}
		data.Units = append(data.Units, unit)
	}
	result, err := mixture.Fit(context.Background(), data, mixture.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, region := range result.Regions {
		fmt.Printf("%v: %.0f units\n", region.Concepts, region.Size)
	}
	fmt.Println("unit 0 is in the background:", result.Units[0].Class == mixture.Background)
	// Output:
	// [1 2]: 12 units
	// unit 0 is in the background: true
}
