package commands

import (
	"context"
	"fmt"
	"math"
	"strings"

	"neurovenn/assemblies/echelon"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/schemas"
	"neurovenn/simulate/plan"
)

// Plan prints the chance of recovering the diagram, for each number of trials
// and of units. With a chance above 0 it also finds the fewest units that reach it.
func Plan(ctx context.Context, e *stage.Env, design plan.Design, trials, units []int, chance float64) error {
	fmt.Fprintf(e.Stdout, "Recovered means an F1 of at least %g for the families and shared regions. Each row is %s.\n\n",
		design.F1, english.Count(design.Simulations, "simulation"))
	fmt.Fprintln(e.Stdout, "Trials    Units  Chance  95% interval  Mean F1  Exact")
	var advice []string
	for _, design.Study.Trials = range trials {
		planner := &plan.Planner{Design: design, Jobs: e.Jobs}
		estimate := func(ctx context.Context, units int) (plan.Estimate, error) {
			bar := e.StartBar("Simulating " + english.Count(units, "unit"))
			result, err := planner.Estimate(ctx, units, func() { bar.Advance(1 / float64(design.Simulations)) })
			bar.Stop()
			if err == nil {
				chance, low, high := result.Chance()
				fmt.Fprintf(e.Stdout, "%6d %8s %6.0f%% %5.0f%% to %3.0f%% %7.2f %5.0f%%\n", design.Study.Trials, english.Grouped(units),
					100*chance, 100*low, 100*high, result.MeanF1, 100*float64(result.Exact)/float64(result.Simulations))
			}
			return result, err
		}
		for _, n := range units {
			if _, err := estimate(ctx, n); err != nil {
				return err
			}
		}
		if chance == 0 {
			continue
		}
		best, found, err := design.Smallest(ctx, chance, estimate)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("no study of up to %s reaches a chance of %g%%", english.Count(best.Units, "unit"), 100*chance)
		if found {
			text = fmt.Sprintf("the smallest study with a chance of %g%% has about %s", 100*chance, english.Count(best.Units, "unit"))
		}
		advice = append(advice, fmt.Sprintf("With %s of each concept, %s.", english.Count(design.Study.Trials, "trial"), text))
	}
	if len(advice) > 0 {
		fmt.Fprintf(e.Stdout, "\n%s\n", strings.Join(advice, "\n"))
	}
	return nil
}

// Perturb prints how flipped memberships make a diagram recoverable. It also writes the table into dir, unless that is empty.
func Perturb(ctx context.Context, e *stage.Env, experiment echelon.Experiment, dir string) error {
	experiment.Jobs = e.Jobs
	bar := e.StartBar("Recovering perturbed diagrams")
	points, err := echelon.Perturb(ctx, experiment)
	bar.Stop()
	if err != nil {
		return err
	}
	fmt.Fprintf(e.Stdout, "Each row is %s of %d regions on %d concepts, seen up to order %d. The last three columns are medians.\n\n",
		english.Count(experiment.Repeats, "diagram"), experiment.Regions, experiment.Concepts, experiment.Order)
	fmt.Fprintln(e.Stdout, "     q  Recovered  Smallest singular value  Least distance  Tree's bound")
	var rows []schemas.Flip
	for _, p := range points {
		bound := fmt.Sprintf("%.3f", p.Bound)
		if math.IsNaN(p.Bound) {
			bound = "too large"
		}
		fmt.Fprintf(e.Stdout, "%6g %9.0f%% %24.3f %15.3f %13s\n", p.Flip, 100*p.Recovered, p.Singular, p.Distance, bound)
		rows = append(rows, schemas.Flip{
			Q: p.Flip, Diagrams: experiment.Repeats, Recovered: p.Recovered, Singular: p.Singular, Distance: p.Distance, Bound: p.Bound,
		})
	}
	if dir == "" {
		return nil
	}
	return store.Deliver(dir, "perturbation", func(draft string) error {
		return columnar.Write(ownTables(e, draft, "perturb", experiment), schemas.Perturbation, rows)
	})
}
