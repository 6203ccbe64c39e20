package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"neurovenn/assemblies"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/tables"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/sheet"
	"neurovenn/schemas"
	"neurovenn/simulate"
)

// Score prints the families and the shared regions in dir beside those of the simulated study.
func Score(ctx context.Context, e *stage.Env, study, dir string) error {
	truth, err := readTruth(filepath.Join(study, studyRegions))
	if err != nil {
		return err
	}
	families, err := readTruth(filepath.Join(study, studyFamilies))
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // 0.1 wrote none
		return err
	}
	pool, _, err := onlyPool(ctx, dir)
	if err != nil {
		return err
	}
	if len(families) > 0 {
		err = scoreFamilies(e.Stdout, families, pool.Families)
	}
	all, found := maps.Clone(truth), map[string]tables.NamedRegion{}
	for _, r := range shared(pool.Regions) {
		key := regionKey(r.Names)
		all[key], found[key] = truth[key], r
	}
	table := tabwriter.NewWriter(e.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "True size\tRecovered\t95% interval\t  Region\n")
	right := 0
	for _, key := range largestFirst(all) {
		estimate := "missed\t"
		if r, ok := found[key]; ok {
			estimate = fmt.Sprintf("%.1f\t", r.Size)
			if !math.IsNaN(r.Low) { // a diagram from a table has no intervals
				estimate += fmt.Sprintf("%.0f to %.0f", r.Low, r.High)
			}
			right += min(int(truth[key]), 1)
		}
		fmt.Fprintf(table, "%g\t%s\t  %s\n", all[key], estimate, label.Printable(strings.ReplaceAll(key, "|", " + ")))
	}
	fmt.Fprintf(table, "\nFound %d of %s, and %d that are not true.\n", right, english.Count(len(truth), "true region"), len(found)-right)
	return cmp.Or(err, table.Flush())
}

// scoreFamilies prints each true family with the closest that was found.
func scoreFamilies(out io.Writer, truth map[string]float64, found []tables.NamedFamily) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "True size\tRecovered\tJaccard\t  Family\n")
	mean := 0.0
	for _, key := range largestFirst(truth) {
		best, estimate := 0.0, "missed"
		for _, f := range found {
			if j := assemblies.Jaccard(strings.Split(key, "|"), f.Names); j > best {
				best, estimate = j, fmt.Sprintf("%.1f", f.Size)
			}
		}
		mean += best / float64(len(truth))
		fmt.Fprintf(table, "%g\t%s\t%.2f\t  %s\n", truth[key], estimate, best, label.Printable(strings.ReplaceAll(key, "|", " + ")))
	}
	fmt.Fprintf(table, "\nThe closest of %s found have a mean Jaccard index of %.2f with the true ones.\n\n",
		english.Count(len(found), "family"), mean)
	return table.Flush()
}

func largestFirst(sizes map[string]float64) []string {
	return slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b)) })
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

// onlyPool returns the one pool in dir.
func onlyPool(ctx context.Context, dir string) (pool tables.PoolDiagram, in columnar.Folder, err error) {
	was, err := stage.Open(dir, withRegions...)
	if err != nil {
		return pool, nil, err
	}
	pools, err := tables.ReadDiagrams(ctx, was.Tables())
	if err = cmp.Or(was.Verify(stage.FilesOf(stage.Recover)...), err); err != nil {
		return pool, nil, fmt.Errorf("%s: %w", dir, err)
	}
	if len(pools) != 1 {
		return pool, nil, fmt.Errorf("%s has %s with regions, and a simulated study has one", dir, english.Count(len(pools), "pool"))
	}
	return pools[0], was.Tables(), nil
}

// shared returns the shared regions, but for the one without concepts.
func shared(regions []tables.NamedRegion) []tables.NamedRegion {
	return slices.DeleteFunc(slices.Clone(regions), func(r tables.NamedRegion) bool { return !r.Shared || len(r.Names) == 0 })
}

// Replicate gives a study the families and the shared regions in dir, and their concepts.
// Where there are families it takes the other concepts too, against which those must stand out.
// It warns if the verdict is in doubt.
func Replicate(ctx context.Context, c *stage.Console, dir string, study *simulate.Study) error {
	pool, in, err := onlyPool(ctx, dir)
	if err != nil {
		return err
	}
	all, _, families := pool.Number()
	if pool.Regions = shared(pool.Regions); families == nil {
		all = nil
	}
	study.Names, study.Diagram, study.GivenFamilies = pool.Number(all...)
	if study.Concepts = len(study.Names); study.Concepts == 0 {
		return fmt.Errorf("%s has no shared region and no family", dir)
	}
	pools, err := columnar.Read(ctx, in, schemas.Pools)
	for _, caveat := range caveats(pools) {
		c.Warn(dir + ": " + caveat)
	}
	return err
}
