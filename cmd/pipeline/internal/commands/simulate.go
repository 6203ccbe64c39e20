package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/assemblies/echelon"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/recording"
	"neurovenn/schemas"
	"neurovenn/simulate"
	"neurovenn/simulate/plan"
	"neurovenn/simulate/simplecell"
)

// The files of the simulations. In a study's truth, a region's concepts are joined by "|".
const (
	studyRecordings = "nwb"
	studyRegions    = "regions.csv"
	studyFamilies   = "families.csv"
	gridRecording   = "gridcells.nwb"
	gridTruth       = "true_latents.csv"
	cellPicture     = "receptive_field.svg"
)

// ownTables returns a folder for tables that no stage makes, with a command's valid options as their settings.
func ownTables[Options any](e *stage.Env, dir, command string, options Options) columnar.Dir {
	settings, _ := json.Marshal(map[string]Options{command: options}) // only NaN could fail
	return e.Tables(dir, string(settings))
}

// The kinds of simulation, as their deliveries are named.
const (
	studySimulation = "simulation"
	gridSimulation  = "gridcells"
	cellSimulation  = "simplecell"
)

// deliverSimulation replaces an earlier simulation of the same kind. It refuses a
// folder that holds another, since a run on it would read both as one study.
func deliverSimulation(out, simulation string, write func(draft string) error) error {
	for _, other := range []string{studySimulation, gridSimulation, cellSimulation} {
		if other != simulation && store.Delivered(out, other) {
			return fmt.Errorf("%s holds another kind of simulation: choose another folder", out)
		}
	}
	return store.Deliver(out, simulation, write)
}

// SimulateStudy writes a study's recordings into out, with the truth beside them.
func SimulateStudy(ctx context.Context, e *stage.Env, study simulate.Study, out string) error {
	cohort, err := study.Draw()
	if err != nil {
		return err
	}
	err = deliverSimulation(out, studySimulation, func(draft string) error {
		names := make([]string, len(cohort.Members))
		err := cmp.Or(os.Mkdir(filepath.Join(draft, studyRecordings), 0o777), e.For(ctx, "Simulating", len(names), func(r int) error {
			recorded := cohort.Record(r)
			names[r] = recorded.Name
			return recorded.WriteNWB(filepath.Join(draft, studyRecordings, recorded.Name+".nwb"))
		}))
		if err != nil {
			return err
		}
		for file, rows := range truthSheets(cohort, names) {
			err = errors.Join(err, columnar.WriteSheet(filepath.Join(draft, file), rows))
		}
		return err
	})
	if err != nil {
		return err
	}
	truth, file := english.Count(len(cohort.Diagram), "true region"), filepath.Join(out, studyRegions)
	if len(cohort.Families) > 0 {
		truth, file = truth+" and "+english.Count(len(cohort.Families), "family"), file+" and "+studyFamilies
	}
	e.Info(fmt.Sprintf("Wrote %s of %s each to %s, and their %s to %s",
		english.Count(len(cohort.Members), "recording"), english.Count(study.Units, "unit"),
		filepath.Join(out, studyRecordings), truth, file), "out", out)
	return nil
}

func regionKey(concepts []string) string {
	return strings.Join(slices.Sorted(slices.Values(concepts)), "|")
}

// truthSheets returns the rows of each file of the truth: the regions and each unit's concepts, also after
// a pairing, the families, and which units are one neuron.
func truthSheets(c *simulate.Cohort, recordings []string) map[string][][]string {
	sheets := map[string][][]string{studyFamilies: {{"concepts", "size"}}, "neurons.csv": {{"recording", "unit", "neuron"}}}
	add := func(file string, row ...string) { sheets[file] = append(sheets[file], row) }
	addDiagram := func(regions, members string, diagram assemblies.Diagram, sets [][]assemblies.Set) {
		add(regions, "concepts", "size")
		for _, r := range diagram {
			add(regions, regionKey(r.Concepts.Names(c.Names)), fmt.Sprint(r.Size))
		}
		add(members, "recording", "unit", "concepts")
		for r, units := range sets {
			for u, set := range units {
				if len(set) > 0 {
					add(members, recordings[r], strconv.Itoa(u), regionKey(set.Names(c.Names)))
				}
			}
		}
	}
	addDiagram(studyRegions, "members.csv", c.Diagram, c.Members)
	if c.Study.Pairing != nil {
		addDiagram("regions-after.csv", "members-after.csv", c.DiagramAfter, c.MembersAfter)
	}
	for _, f := range c.Families {
		add(studyFamilies, regionKey(f.Concepts.Names(c.Names)), fmt.Sprint(f.Size))
	}
	for r, units := range c.Neurons {
		for u, neuron := range units {
			add("neurons.csv", recordings[r], strconv.Itoa(u), strconv.Itoa(neuron))
		}
	}
	return sheets
}

// GridCells writes a recording of grid cells into out, with their true position beside it.
func GridCells(e *stage.Env, cells simulate.GridCells, out string) error {
	run, err := cells.Draw()
	if err != nil {
		return err
	}
	truth := []byte("trial,time,position\n")
	for trial, positions := range run.Positions {
		for bin, z := range positions {
			centre := recording.Time(bin)*simulate.GridBin + simulate.GridBin/2
			truth = fmt.Appendf(truth, "%d,%g,%g\n", trial, centre.Seconds(), z)
		}
	}
	err = deliverSimulation(out, gridSimulation, func(draft string) error {
		return errors.Join(run.WriteNWB(filepath.Join(draft, gridRecording)), os.WriteFile(filepath.Join(draft, gridTruth), truth, 0o666))
	})
	if err != nil {
		return err
	}
	e.Info(fmt.Sprintf("Wrote %s of %s to %s, and their true position to %s",
		english.Count(cells.Trials, "trial"), english.Count(cells.Units, "grid cell"),
		filepath.Join(out, gridRecording), filepath.Join(out, gridTruth)), "out", out)
	return nil
}

// SimpleCell trains a cell, and writes its selectivity, its picture and its spikes to gratings into out.
func SimpleCell(ctx context.Context, e *stage.Env, opt simplecell.Options, trials int, out string) error {
	var cell *simplecell.Cell
	err := deliverSimulation(out, cellSimulation, func(draft string) (err error) {
		defer e.StartSpinner("Training").Stop()
		if cell, err = simplecell.Train(ctx, opt); err != nil {
			return err
		}
		rec, spikes := cell.Record(trials)
		tuning := []schemas.Tuning{cell.Tuning}
		tuning[0].Recording = cellSimulation
		return errors.Join(columnar.Write(ownTables(e, draft, cellSimulation, opt), schemas.Selectivity, tuning),
			os.WriteFile(filepath.Join(draft, cellPicture), cell.SVG(), 0o666),
			os.Mkdir(filepath.Join(draft, studyRecordings), 0o777),
			simulate.WriteNWB(filepath.Join(draft, studyRecordings, cellSimulation+".nwb"), rec, [][]recording.Time{spikes}))
	})
	if err != nil {
		return err
	}
	e.Info(fmt.Sprintf("Selectivity    OSI %.2f, DSI %.2f; %s\nTable          %s\nPicture        %s\nSpikes         %s",
		cell.OSI, cell.DSI, cell.Preference(),
		filepath.Join(out, schemas.Selectivity.File()), filepath.Join(out, cellPicture), filepath.Join(out, studyRecordings)),
		"out", out, "osi", cell.OSI, "dsi", cell.DSI)
	return nil
}

// Plan prints the chance of recovering the diagram, for each number of trials
// and of units. With a chance above 0 it also finds the fewest units that reach it.
func Plan(ctx context.Context, e *stage.Env, design plan.Design, trials, units []int, chance float64) error {
	fmt.Fprintf(e.Stdout, "Recovered means an F1 of at least %g for the families and shared regions. Each row is %s.\n\n",
		design.F1, english.Count(design.Simulations, "simulation"))
	fmt.Fprintln(e.Stdout, "Trials    Units  Chance  95% interval  Mean F1  Exact")
	var advice []string
	for _, design.Study.Trials = range trials {
		planner := &plan.Planner{Design: design, Jobs: e.Jobs}
		estimate := func(units int) (plan.Estimate, error) {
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
			if _, err := estimate(n); err != nil {
				return err
			}
		}
		if chance == 0 {
			continue
		}
		best, found, err := design.Smallest(chance, estimate)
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
