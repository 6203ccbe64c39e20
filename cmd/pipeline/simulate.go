package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"neurovenn/assemblies/echelon"
	"neurovenn/cmd/pipeline/internal/commands"
	"neurovenn/option"
	"neurovenn/simulate"
	"neurovenn/simulate/plan"
	"neurovenn/simulate/simplecell"
)

func (a *app) simulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate KIND",
		Short: "Write data whose truth is known",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to simulate, such as `simulate study`")
		},
	}
	cmd.AddCommand(a.studyCommand(), a.scoreCommand(), a.gridCellsCommand(), a.simpleCellCommand())
	return cmd
}

func (a *app) studyCommand() *cobra.Command {
	study := simulate.DefaultStudy()
	var out, regions, pairing string
	var learnt float64
	cmd := &cobra.Command{
		Use:   "study --out DIR",
		Short: "Bursting, drifting units with a known Venn diagram, as NWB",
		Long: `Write a screening study to DIR/nwb. DIR/regions.csv gets its true regions,
DIR/families.csv its families, DIR/members.csv the concepts of each responsive unit,
and DIR/neurons.csv which units are one neuron.

With --pair, every recording repeats its trials after two concepts have become associated.
The trial column phase is before or after, and regions-after.csv and members-after.csv get the later truth.`,
		Example: `  pipeline simulate study --out study && pipeline run study/nwb --out results
  pipeline simulate study --out study --families 4 --split 0.2
  pipeline simulate study --out replica --regions results
  pipeline simulate study --out paired --pair cat,tower`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := a.setRegions(cmd, &study, regions); err != nil {
				return err
			}
			if study.Pairing, err = study.FindPairing(pairing, learnt); err != nil { // which validates the study first
				return err
			}
			return commands.SimulateStudy(cmd.Context(), a.begin(cmd), study, out)
		},
	}
	outFlag(cmd, &out, "folder for the study")
	flags := cmd.Flags()
	flags.IntVar(&study.Recordings, "recordings", study.Recordings, "number of recordings")
	flags.IntVar(&study.Units, "units", study.Units, "neurons in each recording")
	flags.IntVar(&study.Trials, "trials", study.Trials, "trials of each concept in a recording")
	studyFlags(flags, &study, &regions)
	flags.Float64Var(&study.Split, "split", 0, "`PROPORTION` of the neurons that the sorter cuts into 2 to 4 units of one channel")
	flags.Float64Var(&study.Revisited, "revisited", 0, "`PROPORTION` of a subject's neurons that are in all three of its recordings")
	flags.IntVar(&study.Sortings, "sortings", study.Sortings, "files made of each recording, as if it were sorted again")
	flags.BoolVar(&study.Blocked, "blocked", false, "show each concept's trials in a row")
	flags.BoolVar(&study.SameOrder, "same-order", false, "give every recording the same order of trials")
	flags.Float64Var(&study.Drift, "drift", 0, "further slow change in log rate, as a standard `DEVIATION`")
	flags.Float64Var(&study.Fatigue, "fatigue", 0, "extra `SPIKES` with which every unit responds to every concept, until it tires")
	flags.Float64Var(&study.Lingering, "lingering", 0, "spikes that linger for seconds after a response, as a `MULTIPLE` of its own")
	flags.Float64Var(&study.Graded, "graded", 0,
		"mean `SPIKES` of a graded response that every unit has to every concept, alike within a family")
	flags.Float64Var(&study.SharedNoise, "shared-noise", 0,
		"changes in log rate that a recording's units have in common, as a standard `DEVIATION`")
	flags.StringVar(&pairing, "pair", "", "two concepts, `A,B`, that become associated halfway through")
	flags.Float64Var(&learnt, "learnt", 0.4, "`PROPORTION` of the units of either paired concept that come to respond to both")
	return cmd
}

// studyFlags describe the simulated population.
func studyFlags(flags *pflag.FlagSet, study *simulate.Study, regions *string) {
	flags.IntVar(&study.Concepts, "concepts", study.Concepts, "number of concepts")
	flags.StringVar(regions, "regions", strconv.Itoa(study.Regions),
		"`N|DIR`: a number of random regions, or an output folder whose families and shared regions to use")
	flags.IntVar(&study.Families, "families", 0, "number of random families, in place of the regions unless --regions is given too")
	flags.Float64Var(&study.Breadth, "breadth", study.Breadth, "mean `PROPORTION` of its family that a neuron responds to")
	flags.BoolVar(&study.Crossed, "crossed", false, "let half of the families cut across the others, as views do across people")
	flags.Float64Var(&study.Responsive, "responsive", study.Responsive, "`PROPORTION` of the units that respond to some concept")
	flags.Float64Var(&study.Shown, "shown", study.Shown, "`PROPORTION` of the concepts that one recording shows")
	flags.Float64Var(&study.Rate, "rate", study.Rate, "median background rate, in `HZ`")
	flags.Float64Var(&study.Evoked, "evoked", study.Evoked, "median extra `SPIKES` per trial, for a unit of 1 Hz")
	seedFlag(flags, &study.Seed)
}

func (a *app) setRegions(cmd *cobra.Command, study *simulate.Study, regions string) (err error) {
	if study.Regions, err = strconv.Atoi(regions); err == nil {
		if study.Families > 0 {
			unlessGiven(cmd, "regions", &study.Regions, 0)
		}
		return nil
	}
	if cmd.Flags().Changed("concepts") {
		return errors.New("--regions DIR brings its own concepts, so leave out --concepts")
	}
	err = commands.Replicate(cmd.Context(), a.console(), regions, study)
	a.begun = err != nil // a folder that cannot be used is no wrong usage
	return err
}

func (a *app) scoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "score STUDY DIR",
		Short:   "Show the families and regions recovered from a simulated study beside the true ones",
		Example: "  pipeline simulate score study results",
		Args:    takes(2, 2, "the study's folder and an output folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return commands.Score(cmd.Context(), a.begin(cmd), args[0], args[1])
		},
	}
}

func (a *app) gridCellsCommand() *cobra.Command {
	cells := simulate.DefaultGridCells()
	var out string
	cmd := &cobra.Command{
		Use:   "gridcells --out DIR",
		Short: "Units with periodic tuning to one hidden position, as NWB",
		Long: `Write grid cells to DIR/gridcells.nwb, and their true position in each 50 ms bin
to DIR/true_latents.csv.`,
		Example: "  pipeline simulate gridcells --out grid && pipeline latents grid --dims 1 --out dynamics",
		Args:    cobra.NoArgs,
		PreRunE: checks(&cells),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return commands.GridCells(a.begin(cmd), cells, out)
		},
	}
	outFlag(cmd, &out, "folder for the simulation")
	flags := cmd.Flags()
	flags.IntVar(&cells.Units, "units", cells.Units, "number of grid cells")
	flags.IntVar(&cells.Trials, "trials", cells.Trials, "number of trials")
	flags.IntVar(&cells.Bins, "bins", cells.Bins, "50 ms bins in each trial")
	seedFlag(flags, &cells.Seed)
	return cmd
}

func (a *app) simpleCellCommand() *cobra.Command {
	opt := simplecell.DefaultOptions()
	var out string
	var trials int
	cmd := &cobra.Command{
		Use:   "simplecell --out DIR",
		Short: "A simple cell grown by Hebbian and blind-source learning, and its spikes to gratings",
		Long: `Train one cell. DIR gets selectivity.parquet, the picture receptive_field.svg,
and in DIR/nwb the cell's spikes to gratings that drift in 24 directions.`,
		Example: `  pipeline simulate simplecell --epsilon -0.25 --seed 1 --out cell
  pipeline ingest cell/nwb --angles --out tuning`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(option.Within("Trials", trials, 1, simplecell.MaxTrials), opt.Validate()); err != nil {
				return err
			}
			return commands.SimpleCell(cmd.Context(), a.begin(cmd), opt, trials, out)
		},
	}
	outFlag(cmd, &out, "folder for the cell")
	flags := cmd.Flags()
	flags.Float64Var(&opt.Epsilon, "epsilon", opt.Epsilon,
		"weight of the blind-source term: below 0 mixes sources, above 0 separates them, 0 is plain Hebb")
	choiceFlag(cmd, flags, &opt.Mode, "mode", "apply the exact mean update, or one random frame at a time", simplecell.Averaged,
		simplecell.Sampled)
	choiceFlag(cmd, flags, &opt.Input, "input", "what the cell is trained on",
		simplecell.Sparse, simplecell.Laplace, simplecell.Gaussian, simplecell.Uniform, simplecell.Gratings)
	choiceFlag(cmd, flags, &opt.Arbor, "arbor", "shape of the patch of inputs", simplecell.Oval, simplecell.Round)
	flags.Float64Var(&opt.Limit, "limit", 0, "cap each weight at this `MULTIPLE` of its starting value (default: no cap)")
	flags.IntVar(&opt.Steps, "steps", 0, "updates (default 2,000 if averaged, 4 million if sampled)")
	flags.IntVar(&trials, "trials", 40, "recorded trials of each direction")
	seedFlag(flags, &opt.Seed)
	return cmd
}

func (a *app) planCommand() *cobra.Command {
	design := plan.Design{Study: simulate.DefaultStudy()}
	design.Study.Responsive, design.Study.Evoked = plan.TypicalResponsive, plan.TypicalEvoked
	var trials, units []int
	var regions string
	var chance float64
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Estimate by simulation how many units and trials a study needs",
		Long: `With --units, estimate the chance that a study of that size recovers its diagram.
With --chance, or with neither, find the smallest study that reaches that chance.`,
		Example: `  pipeline plan --concepts 40 --regions 30 --units 2000 --trials 8
  pipeline plan --concepts 20 --regions 10 --trials 6,10,16 --chance 0.9
  pipeline plan --regions pilot-results`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.setRegions(cmd, &design.Study, regions); err != nil {
				return err
			}
			if !(chance > 0 && chance <= 1) {
				return errors.New("--chance must be above 0 and at most 1, such as 0.9")
			}
			if len(units) > 0 && !cmd.Flags().Changed("chance") {
				chance = 0
			}
			for _, design.Study.Trials = range trials {
				if err := design.Validate(); err != nil {
					return err
				}
				for _, n := range units {
					if n < 1 || n > design.MostUnits() {
						return fmt.Errorf("--units is %d, but for these concepts, --trials and --simulations it must be 1 to %d",
							n, design.MostUnits())
					}
				}
			}
			return commands.Plan(cmd.Context(), a.begin(cmd), design, trials, units, chance)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntSliceVar(&units, "units", nil, "units in the whole study; `N,...` compares several")
	flags.IntSliceVar(&trials, "trials", []int{8}, "trials of each concept in a recording; `N,...` compares several")
	flags.Float64Var(&chance, "chance", 0.8, "chance of recovery that the study should have")
	flags.Float64Var(&design.F1, "f1", 0.9, "least F1 that counts as recovered; 1 asks for the exact diagram")
	flags.IntVar(&design.Simulations, "simulations", 20, "simulated studies of each size")
	flags.IntVar(&design.Study.Units, "per-recording", design.Study.Units, "units in each recording")
	flags.IntVar(&design.Order, "order", 3, "largest intersection, 2 to 5")
	studyFlags(flags, &design.Study, &regions)
	cmd.AddCommand(a.perturbCommand())
	return cmd
}

func (a *app) perturbCommand() *cobra.Command {
	e := echelon.DefaultExperiment()
	var out pathValue
	cmd := &cobra.Command{
		Use:   "perturb",
		Short: "Show how a little randomness makes a diagram recoverable",
		Long: `Start from a diagram that its intersections cannot determine, and flip each region's membership
of each concept with probability q. For each q, show how often the diagram is recovered, the smallest
singular value of its regions' tensors and, for few concepts, an echelon tree's bound on their distance.`,
		Example: "  pipeline plan perturb --concepts 18 --regions 32 --flips 0,0.01,0.1",
		Args:    cobra.NoArgs,
		PreRunE: checks(&e),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return commands.Perturb(cmd.Context(), a.begin(cmd), e, string(out))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&e.Concepts, "concepts", e.Concepts, "number of concepts")
	flags.IntVar(&e.Regions, "regions", e.Regions, "number of regions, at least 2^(order+1)")
	flags.IntVar(&e.Order, "order", e.Order, "largest intersection, 2 to 5")
	flags.Float64SliceVar(&e.Flips, "flips", e.Flips, "the flip probabilities, `Q,...`")
	flags.Lookup("flips").DefValue = strings.ReplaceAll(strings.Trim(fmt.Sprint(e.Flips), "[]"), " ", ",")
	flags.IntVar(&e.Repeats, "repeats", e.Repeats, "diagrams for each probability")
	flags.Var(&out, "out", "also write perturbation.parquet into this folder")
	seedFlag(flags, &e.Seed)
	return cmd
}
