package report_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/export/report"
	"neurovenn/export/tables"
	"neurovenn/internal/columnar"
)

func ExampleWrite() {
	dir, err := os.MkdirTemp("", "diagram")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var diagrams tables.Diagrams
	diagrams.AddRecovered("all", assemblies.Table{Concepts: 2, Names: []string{"otter", "river"}}, assemblies.Recovery{
		Diagram: assemblies.Diagram{{Concepts: assemblies.Set{0, 1}, Size: 7}, {Concepts: assemblies.Set{1}, Size: 3}},
		Method:  assemblies.Pursuit, Verdict: assemblies.Unique, Shared: []bool{true, true},
	})
	if err := diagrams.Write(columnar.Dir{Path: dir, Meta: columnar.NewMetadata("1.0", "{}")}); err != nil {
		panic(err)
	}

	var page strings.Builder
	if err := report.Write(context.Background(), &page, columnar.Dir{Path: dir}, report.Run{Version: "1.0"}); err != nil {
		panic(err)
	}
	fmt.Println(regexp.MustCompile("<h1>.*</h1>").FindString(page.String()))
	// Output: <h1>2 regions recovered from a table of intersections</h1>
}
