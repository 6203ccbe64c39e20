package stage

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"neurovenn/assemblies"
	"neurovenn/export"
	"neurovenn/internal/console"
	"neurovenn/internal/sheet"
	"neurovenn/internal/store"
)

// Score prints the shared regions in dir beside those of the simulated study.
func Score(ctx context.Context, study, dir string, out io.Writer) error {
	truth, err := readTruth(filepath.Join(study, studyRegions))
	if err != nil {
		return err
	}
	regions, err := sharedRegions(ctx, dir)
	if err != nil {
		return err
	}
	all, found := maps.Clone(truth), map[string]export.NamedRegion{}
	for _, r := range regions {
		key := regionKey(r.Names)
		all[key], found[key] = truth[key], r
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "True size\tRecovered\t95% interval\t  Region\n")
	right := 0
	for _, key := range slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(cmp.Compare(all[b], all[a]), cmp.Compare(a, b)) }) {
		estimate := "missed\t"
		if r, ok := found[key]; ok {
			estimate = fmt.Sprintf("%.1f\t%.0f to %.0f", r.Size, r.Low, r.High)
			right += min(int(truth[key]), 1)
		}
		fmt.Fprintf(table, "%g\t%s\t  %s\n", all[key], estimate, console.Printable(strings.ReplaceAll(key, "|", " + ")))
	}
	fmt.Fprintf(table, "\nFound %d of %s, and %d that are not true.\n", right, count(len(truth), "true region"), len(found)-right)
	return table.Flush()
}

func readTruth(path string) (map[string]float64, error) {
	r, err := sheet.Open(path, "concepts", "size")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	truth := map[string]float64{}
	for r.Next() {
		if truth[regionKey(strings.Split(r.Text(r.Column("concepts")), "|"))], err = r.Number(r.Column("size")); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return truth, r.Err()
}

// sharedRegions returns the shared regions of the one pool in dir, but for the one without concepts.
func sharedRegions(ctx context.Context, dir string) ([]export.NamedRegion, error) {
	generation, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	pools, err := export.ReadDiagrams(ctx, generation.Path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if len(pools) != 1 {
		return nil, fmt.Errorf("%s has %s with regions, and a simulated study has one", dir, count(len(pools), "pool"))
	}
	return slices.DeleteFunc(pools[0].Regions, func(r export.NamedRegion) bool { return !r.Shared || len(r.Names) == 0 }), nil
}

// SharedDiagram returns the shared regions in dir, over their concepts in order of name.
func SharedDiagram(ctx context.Context, dir string) (concepts []string, diagram assemblies.Diagram, err error) {
	regions, err := sharedRegions(ctx, dir)
	if err == nil && len(regions) == 0 {
		err = fmt.Errorf("%s has no shared region", dir)
	}
	concepts, diagram = export.NumberRegions(regions)
	return concepts, diagram, err
}
