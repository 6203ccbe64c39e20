package simulate_test

import (
	"fmt"
	"log"

	"neurovenn/assemblies"
	"neurovenn/simulate"
)

// Record from a diagram of two overlapping assemblies.
func ExampleStudy_Draw() {
	study := simulate.DefaultStudy()
	study.Concepts, study.Names = 3, []string{"barn", "owl", "harp"}
	study.Diagram = assemblies.Diagram{
		{Concepts: assemblies.Set{0}, Size: 3},
		{Concepts: assemblies.Set{1}, Size: 2},
		{Concepts: assemblies.Set{0, 1}, Size: 1},
	}
	cohort, err := study.Draw()
	if err != nil {
		log.Fatal(err)
	}
	for _, region := range cohort.Diagram {
		fmt.Println(region.Concepts, region.Size)
	}
	first := cohort.Record(0)
	fmt.Println(first.Name, "has", len(first.Trains), "units and", len(first.Recording.Trials), "trials")
	// Output:
	// [0] 155
	// [1] 96
	// [0 1] 54
	// rec00 has 100 units and 30 trials
}
