package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"neurovenn/export"
	"neurovenn/internal/console"
	"neurovenn/internal/sheet"
	"neurovenn/internal/store"
	"neurovenn/schemas"
	"neurovenn/simulate"
)

// The files of a simulated study. In the truth, a region's concepts are joined by "|".
const (
	studyRecordings = "nwb"
	studyRegions    = "regions.csv"
	studyMembers    = "members.csv"
)

// SimulateStudy writes a study's recordings into out, with the truth beside them.
func (e *Env) SimulateStudy(ctx context.Context, study simulate.Study, out string) error {
	cohort, err := study.Draw()
	if err != nil {
		return err
	}
	err = store.Deliver(out, "simulation", func(draft string) error {
		names, err := e.record(ctx, cohort, filepath.Join(draft, studyRecordings))
		if err != nil {
			return err
		}
		regions, members := [][]string{{"concepts", "size"}}, [][]string{{"recording", "unit", "concepts"}}
		for _, r := range cohort.Diagram {
			regions = append(regions, []string{regionKey(export.Names(cohort.Names, r.Concepts)), fmt.Sprint(r.Size)})
		}
		for r, units := range cohort.Members {
			for u, set := range units {
				if len(set) > 0 {
					members = append(members, []string{names[r], strconv.Itoa(u), regionKey(export.Names(cohort.Names, set))})
				}
			}
		}
		return errors.Join(export.WriteSheet(filepath.Join(draft, studyRegions), regions), export.WriteSheet(filepath.Join(draft, studyMembers), members))
	})
	if err != nil {
		return err
	}
	e.Info(fmt.Sprintf("Wrote %s of %s each to %s, and their %s to %s", count(study.Recordings, "recording"), count(study.Units, "unit"),
		filepath.Join(out, studyRecordings), count(len(cohort.Diagram), "true region"), filepath.Join(out, studyRegions)), "out", out)
	return nil
}

// record writes each recording as NWB, and returns their names.
func (e *Env) record(ctx context.Context, cohort *simulate.Cohort, folder string) ([]string, error) {
	if err := os.Mkdir(folder, 0o777); err != nil {
		return nil, err
	}
	bar := e.StartBar("Simulating")
	defer bar.Stop()
	names := make([]string, len(cohort.Members))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.Jobs)
	for r := range names {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			defer bar.Advance(1 / float64(len(names)))
			recorded := cohort.Record(r)
			names[r] = recorded.Name
			return recorded.WriteNWB(filepath.Join(folder, recorded.Name+".nwb"))
		})
	}
	return names, group.Wait()
}

func regionKey(concepts []string) string {
	return strings.Join(slices.Sorted(slices.Values(concepts)), "|")
}

// Score prints the shared regions in dir beside those of the simulated study.
func Score(ctx context.Context, study, dir string, out io.Writer) error {
	truth, err := readTruth(filepath.Join(study, studyRegions))
	if err != nil {
		return err
	}
	found, err := sharedRegions(ctx, dir)
	if err != nil {
		return err
	}
	all := maps.Clone(truth)
	for key := range found {
		all[key] += 0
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

func sharedRegions(ctx context.Context, dir string) (map[string]schemas.Region, error) {
	generation, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	pools, err := export.ReadDiagrams(ctx, generation.Path)
	if err != nil {
		return nil, err
	}
	if len(pools) != 1 {
		return nil, fmt.Errorf("%s has %s, and a study's truth is for one: run with --pool all", dir, count(len(pools), "pool"))
	}
	found := map[string]schemas.Region{}
	for _, r := range pools[0].Regions {
		if r.Shared && len(r.Names) > 0 {
			found[regionKey(r.Names)] = r.Region
		}
	}
	return found, nil
}
