package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/export/tables"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/recording"
	"neurovenn/schemas"
	"neurovenn/simulate"
	"neurovenn/simulate/simplecell"
)

// The files of a simulated study. In the truth, a region's concepts are joined by "|".
const (
	studyRecordings = "nwb"
	studyRegions    = "regions.csv"
	studyFamilies   = "families.csv"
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
		if study.Pairing != nil {
			err = writeTruth(draft, "-after", cohort.Names, cohort.DiagramAfter, names, cohort.MembersAfter)
		}
		return errors.Join(err, writeNeurons(draft, cohort, names), writeTruth(draft, "", cohort.Names, cohort.Diagram, names, cohort.Members))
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

func writeTruth(dir, suffix string, concepts []string, diagram assemblies.Diagram, recordings []string, sets [][]assemblies.Set) error {
	regions, members := [][]string{{"concepts", "size"}}, [][]string{{"recording", "unit", "concepts"}}
	for _, r := range diagram {
		regions = append(regions, []string{regionKey(r.Concepts.Names(concepts)), fmt.Sprint(r.Size)})
	}
	for r, units := range sets {
		for u, set := range units {
			if len(set) > 0 {
				members = append(members, []string{recordings[r], strconv.Itoa(u), regionKey(set.Names(concepts))})
			}
		}
	}
	return errors.Join(
		columnar.WriteSheet(filepath.Join(dir, "regions"+suffix+".csv"), regions),
		columnar.WriteSheet(filepath.Join(dir, "members"+suffix+".csv"), members))
}

// writeNeurons writes the families, and which units are one neuron.
func writeNeurons(dir string, cohort *simulate.Cohort, recordings []string) error {
	families, neurons := [][]string{{"concepts", "size"}}, [][]string{{"recording", "unit", "neuron"}}
	for _, f := range cohort.Families {
		families = append(families, []string{regionKey(f.Concepts.Names(cohort.Names)), fmt.Sprint(f.Size)})
	}
	for r, units := range cohort.Neurons {
		for u, neuron := range units {
			neurons = append(neurons, []string{recordings[r], strconv.Itoa(u), strconv.Itoa(neuron)})
		}
	}
	return errors.Join(columnar.WriteSheet(filepath.Join(dir, studyFamilies), families),
		columnar.WriteSheet(filepath.Join(dir, "neurons.csv"), neurons))
}

// The files of simulated grid cells.
const (
	gridRecording = "gridcells.nwb"
	gridTruth     = "true_latents.csv"
)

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

const (
	cellName    = "simplecell"
	cellPicture = "receptive_field.svg"
)

// SimpleCell trains a cell, and writes its selectivity, its picture and its spikes to gratings into out.
func SimpleCell(ctx context.Context, e *stage.Env, opt simplecell.Options, trials int, out string) error {
	var cell *simplecell.Cell
	err := deliverSimulation(out, cellSimulation, func(draft string) (err error) {
		defer e.StartSpinner("Training").Stop()
		if cell, err = simplecell.Train(ctx, opt); err != nil {
			return err
		}
		rec, spikes := cell.Record(trials)
		return errors.Join(
			columnar.Write(ownTables(e, draft, cellName, opt), schemas.Selectivity, []schemas.Tuning{tables.TuningRow(cellName, 0, cell.Tuning())}),
			os.WriteFile(filepath.Join(draft, cellPicture), cell.SVG(), 0o666),
			os.Mkdir(filepath.Join(draft, studyRecordings), 0o777),
			simulate.WriteNWB(filepath.Join(draft, studyRecordings, cellName+".nwb"), rec, [][]recording.Time{spikes}))
	})
	if err != nil {
		return err
	}
	e.Info(fmt.Sprintf("Selectivity    OSI %.2f, DSI %.2f; prefers motion towards %g°\n"+
		"Table          %s\nPicture        %s\nSpikes         %s",
		cell.OSI, cell.DSI, simplecell.Degrees(cell.Preferred),
		filepath.Join(out, schemas.Selectivity.File()), filepath.Join(out, cellPicture), filepath.Join(out, studyRecordings)),
		"out", out, "osi", cell.OSI, "dsi", cell.DSI)
	return nil
}
