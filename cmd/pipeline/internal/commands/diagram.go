package commands

import (
	"context"
	"errors"
	"fmt"

	"neurovenn/assemblies"
	"neurovenn/assemblies/graph"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/tables"
	"neurovenn/features/pool"
	"neurovenn/ingest/lists"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/option"
	"neurovenn/schemas"
)

// RecoverTable runs the recovery core alone, on a table of intersections.
func RecoverTable(ctx context.Context, e *stage.Env, path, out string, s settings.Recover) error {
	given, err := lists.ReadIntersections(ctx, path, lists.Absent(s.Absent))
	if err != nil {
		return err
	}
	return e.Publish(ctx, out, stage.TableKind, []string{stage.Recover}, func(d *stage.Draft) error {
		d.Now.Settings.Recover = &s
		err := d.Do(stage.Recover, d.AddFile(ctx, path), func(out columnar.Folder) error {
			defer d.StartSpinner("Recovering the diagram").Stop()
			var diagrams tables.Diagrams
			for _, t := range given {
				found, err := assemblies.Recover(ctx, t.Table, assemblies.Options{Method: s.Method, Effort: s.Effort, Seed: s.Seed, Jobs: d.Jobs})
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
