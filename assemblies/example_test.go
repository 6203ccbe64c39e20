package assemblies_test

import (
	"context"
	"fmt"

	"neurovenn/assemblies"
)

func ExampleRecover() {
	table := assemblies.Table{Concepts: 2, Order: 2, Rows: []assemblies.Intersection{
		{Concepts: assemblies.Set{}, Size: 100},
		{Concepts: assemblies.Set{0}, Size: 12},
		{Concepts: assemblies.Set{1}, Size: 9},
		{Concepts: assemblies.Set{0, 1}, Size: 4},
	}}
	found, err := assemblies.Recover(context.Background(), table, assemblies.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(found.Diagram)
	fmt.Println(found.Verdict)
	// Output:
	// [{[] 83} {[0] 8} {[1] 5} {[0 1] 4}]
	// unique
}

func ExampleDiagram_Intersections() {
	diagram := assemblies.Diagram{{Concepts: assemblies.Set{0, 1}, Size: 4}, {Concepts: assemblies.Set{1, 2}, Size: 3}}
	for _, row := range diagram.Intersections(3, 2).Rows {
		fmt.Println(row.Concepts, row.Size)
	}
	// Output:
	// [] 7
	// [0] 4
	// [1] 7
	// [2] 3
	// [0 1] 4
	// [1 2] 3
}
