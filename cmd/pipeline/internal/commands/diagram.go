package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/assemblies/graph"
	"neurovenn/assemblies/memory"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/tables"
	"neurovenn/features/pool"
	"neurovenn/ingest/lists"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/schemas"
)

// RecoverTable runs the recovery core alone, on a table of intersections.
func RecoverTable(ctx context.Context, e *stage.Env, path, out string, s settings.Recover) error {
	given, err := lists.ReadIntersections(ctx, path, s.Absent)
	if err != nil {
		return err
	}
	options := assemblies.Options{Method: s.Method, Effort: s.Effort, Seed: s.Seed, Jobs: e.Jobs}
	return e.Publish(ctx, out, stage.TableKind, []string{stage.Recover}, func(d *stage.Draft) error {
		d.Now.Settings.Recover = &s
		err := d.Do(stage.Recover, d.AddFile(ctx, path), func(out columnar.Folder) error {
			defer d.StartSpinner("Recovering the diagram").Stop()
			var diagrams tables.Diagrams
			for _, t := range given {
				found, err := assemblies.Recover(ctx, t.Table, options)
				if err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
				diagrams.AddRecovered(t.Pool, t.Table, found)
			}
			return diagrams.Write(out)
		})
		if err != nil {
			return err
		}
		return sayStudy(ctx, d)
	})
}

// Realize publishes assemblies with just the associations of a table of edges.
// They take the place of a recovered diagram, for memory and simulate to read.
func Realize(ctx context.Context, e *stage.Env, path, out string, s graph.Options) error {
	g, err := lists.ReadEdges(path)
	if err != nil {
		return err
	}
	built, err := graph.Realize(ctx, g.Graph, s)
	if stuck, ok := errors.AsType[*graph.NotFoundError](err); ok {
		return option.Errorf("%s: found no assemblies, though some may exist: %q has %d associations, an assembly has room for %d, "+
			"and no way to group them into cliques turned up; %s %d is sure to do",
			path, g.Names[stuck.Concept], stuck.Degree, stuck.Room, option.Name("Size"), stuck.SureSize)
	}
	if err != nil {
		return err
	}
	verified := fmt.Sprintf("each assembly has %s, associated pairs share at least %s, and the others fewer than %s",
		english.Count(s.Size, "unit"), english.Grouped(s.AtLeast), english.Grouped(s.Below))
	return e.Publish(ctx, out, stage.GraphKind, []string{stage.Recover}, func(d *stage.Draft) error {
		d.Now.Settings.Realize = &s
		d.Say("Graph", "%s and %s, at most %s at one concept; up to %s always fit", english.Count(g.Concepts, "concept"),
			english.Count(built.Edges, "association"), english.Grouped(built.Degree), english.Grouped(s.GuaranteedDegree()))
		d.Say("Regions", "%s, of which %s hold an association or a clique; a common core of %s",
			english.Grouped(len(built.Diagram)), english.Grouped(built.Groups), english.Count(built.Core, "unit"))
		d.Say("Verified", "%s", verified)
		return d.Do(stage.Recover, d.AddFile(ctx, path), func(out columnar.Folder) error {
			var diagrams tables.Diagrams
			diagrams.AddUnshuffled(schemas.Pool{
				Pool: string(pool.All), Units: -1, Concepts: g.Concepts,
				Method: "realize", Verdict: string(assemblies.Fits), Message: "Built for a graph, and verified: " + verified + ".",
			})
			diagrams.AddExact(string(pool.All), g.Names, built.Diagram)
			return diagrams.Write(out)
		})
	})
}

// Memory stores each pool's assemblies in an autoassociator, and adds what it recalls to dir.
// Without a dir, it only prints the capacity of the reference networks.
func Memory(ctx context.Context, e *stage.Env, dir string, s settings.Memory) (err error) {
	var loads []schemas.Load
	s.Jobs = e.Jobs
	if dir == "" {
		loads, err = measureCapacity(ctx, e, s.Seed)
	} else {
		err = e.Extend(ctx, dir, stage.Memory, withRegions, func(d *stage.Draft) error {
			d.Now.Settings.Memory = &s
			if err := d.Do(stage.Memory, "", func(out columnar.Folder) error { return remember(ctx, d, s, out) }); err != nil {
				return err
			}
			loads = stage.Rows(d, schemas.Capacity)
			sayRecall(d)
			return nil
		})
	}
	if err == nil && s.Capacity {
		printCapacity(e.Stdout, loads)
	}
	return err
}

func remember(ctx context.Context, d *stage.Draft, s settings.Memory, out columnar.Folder) error {
	pools, err := tables.ReadDiagrams(ctx, out)
	if err != nil {
		return err
	}
	var m tables.Memories
	bar := d.StartBar("Recalling")
	for _, pool := range pools {
		concepts, report, err := probePool(ctx, pool, s)
		if err != nil && !errors.Is(err, memory.ErrNoAssembly) {
			bar.Stop()
			return fmt.Errorf("pool %s: %w", pool.Pool, err)
		}
		m.Add(pool.Pool, concepts, report)
		bar.Advance(1 / float64(len(pools)))
	}
	bar.Stop()
	switch {
	case len(m.Recall) == 0 && s.Shared:
		return option.Errorf("%s has no shared region and no family: leave out %s", d.Dir.Path, option.Name("Shared"))
	case len(m.Recall) == 0:
		return fmt.Errorf("%s: %w", d.Dir.Path, memory.ErrNoAssembly)
	case s.Capacity:
		m.Capacity, err = measureCapacity(ctx, d.Env, s.Seed)
	}
	return cmp.Or(err, m.Write(out))
}

// probePool stores a pool's regions, or with Shared only those that are, and neurons drawn from its families.
func probePool(ctx context.Context, pool tables.PoolDiagram, s settings.Memory) ([]string, memory.Report, error) {
	for i, r := range pool.Regions {
		if s.Shared && !r.Shared {
			pool.Regions[i].Names = nil // its units stay, as silent ones
		}
	}
	concepts, diagram, families := pool.Number()
	var classes []assemblies.Set
	for i, r := range diagram {
		if pool.Regions[i].Shared {
			classes = append(classes, r.Concepts)
		}
	}
	for i, f := range families {
		if classes = append(classes, f.Concepts); !f.Valid(len(concepts)) {
			return nil, memory.Report{}, fmt.Errorf("family %d has no valid size or proportions", i)
		}
	}
	if s.Shared && families != nil {
		diagram = memory.WithFamilies(diagram, families, s.Seed)
	}
	report, err := memory.Probe(ctx, diagram, len(concepts), s.ProbeOptions)
	if err == nil {
		report.DropUnsupported(diagram, classes)
	}
	return concepts, report, err
}

func measureCapacity(ctx context.Context, e *stage.Env, seed uint64) ([]schemas.Load, error) {
	defer e.StartSpinner("Measuring capacity").Stop()
	loads, err := memory.ReferenceLoads(ctx, seed, e.Jobs)
	return seq.Map(loads, func(load memory.Load) schemas.Load { return schemas.Load(load) }), err
}

func printCapacity(out io.Writer, loads []schemas.Load) {
	fmt.Fprintf(out, "Random patterns that %s neurons hold, beside the Treves-Rolls formula k*C/(a*ln(1/a)).\n\n",
		english.Grouped(memory.ReferenceNeurons))
	fmt.Fprintf(out, "Connections C  Sparseness a  Capacity  Formula, k = %g  Measured k\n", memory.ReferenceKappa)
	for _, l := range loads {
		fmt.Fprintf(out, "%13d %13g %9d %17.0f %11.3f\n", l.Connections, l.Sparseness, l.Capacity, l.Formula, l.Kappa)
	}
}

// caveats returns what must be said of any result that builds on these pools' diagrams.
func caveats(pools []schemas.Pool) (lines []string) {
	for _, verdict := range []assemblies.Verdict{assemblies.NoFit, assemblies.Ambiguous} {
		if slices.ContainsFunc(pools, func(p schemas.Pool) bool { return p.Verdict == string(verdict) }) {
			lines = append(lines, fmt.Sprintf("this rests on a diagram with the verdict %s; the pools table says why", verdict))
		}
	}
	return lines
}

// withRegions are the kinds of results that may have a diagram.
var withRegions = []stage.Kind{stage.StudyKind, stage.TableKind, stage.GraphKind}

// sayRecall sums up the tables of the memory stage.
func sayRecall(d *stage.Draft) {
	concepts, pairs, pools := stage.Rows(d, schemas.Recall), stage.Rows(d, schemas.RecallPairs), stage.Rows(d, schemas.Pools)
	if concepts == nil || pools == nil {
		return
	}
	in := naming(pools[0].Pool, pools[len(pools)-1].Pool)
	network := english.Count(concepts[0].Network, "neuron")
	if len(pools) > 1 {
		network = "one for each pool with a concept cell"
	}
	padded := slices.ContainsFunc(concepts, func(c schemas.Recollection) bool { return c.Padded })
	d.Say("Network", "%s%s", network,
		english.If(padded, fmt.Sprintf("; silent neurons were added, so that the mean assembly is %g%%", 100*memory.PaddedSparseness)))
	for _, caveat := range caveats(pools) {
		d.Say("Note", "%s", caveat)
	}

	var lost, calls, merges []string
	cued := seq.Filter(concepts, func(c schemas.Recollection) bool { return !math.IsNaN(c.Success) })
	for _, c := range cued {
		if !c.Recalled {
			nearer := english.If(c.Nearest != c.Concept, ", nearer to "+c.Nearest)
			lost = append(lost, fmt.Sprintf("%s%s (correlation %.2f%s)", in(c.Pool), c.Concept, c.Correlation, nearer))
		}
	}
	slices.SortStableFunc(pairs, func(a, b schemas.RecallPair) int { return cmp.Compare(b.Drive, a.Drive) })
	for _, p := range pairs {
		if !p.Merged {
			calls = append(calls, fmt.Sprintf("%s%s -> %s (drive %.2f)", in(p.Pool), p.Cued, p.Other, p.Drive))
		} else if p.Cued < p.Other {
			merges = append(merges, fmt.Sprintf("%s%s = %s", in(p.Pool), p.Cued, p.Other))
		}
	}
	d.Say("Recalled", "%s of %s, from %.3g%% of the assembly",
		english.Grouped(len(cued)-len(lost)), english.Count(len(cued), "concept"), 100*d.Now.Settings.Memory.Cue)
	if small := len(concepts) - len(cued); small > 0 {
		d.Say("Not cued", "%s with fewer than %d neurons: raise %s",
			english.Count(small, "concept"), memory.MinAssembly, d.Spell("Neurons"))
	}
	list := func(title, noun string, lines []string, table string) {
		d.Say(title, "%s%s", english.If(lines == nil, "none"), english.If(lines != nil, english.Count(len(lines), noun)+":"))
		d.SaySome("", lines, rowsShown, table)
	}
	list("Not recalled", "concept", lost, schemas.Recall.Name)
	list("Call up", "ordered pair", calls, schemas.RecallPairs.Name)
	list("Merge", "pair", merges, schemas.RecallPairs.Name)
}
