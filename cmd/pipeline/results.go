package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"neurovenn/assemblies/graph"
	"neurovenn/assemblies/memory"
	"neurovenn/cmd/pipeline/internal/commands"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/figures"
	"neurovenn/features/latent"
	"neurovenn/internal/columnar"
	"neurovenn/option"
)

func (a *app) reportCommand() *cobra.Command {
	var pictures string
	var withPictures bool
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Write DIR/report.html, one page of results and rasters that works offline",
		Long: `Write DIR/report.html from the tables in DIR, as run does at its end. It is one file
of under 15 MB that works offline and can be mailed. It shows the stages that have been run.`,
		Example: "  pipeline report results",
		Args:    takes(1, 1, "one output folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return commands.Report(cmd.Context(), a.begin(cmd), args[0], pictures, withPictures)
		},
	}
	cmd.Flags().BoolVar(&withPictures, "with-pictures", false,
		"put small copies of the pictures into the page; they may show a patient's family")
	picturesFlag(cmd, &pictures)
	return cmd
}

func (a *app) compareCommand() *cobra.Command {
	var s settings.Compare
	var out string
	cmd := &cobra.Command{
		Use:   "compare BEFORE AFTER --out DIR",
		Short: "Test which overlaps and responses changed between two conditions",
		Long: `Test which overlaps grew or shrank, and which units joined or left an assembly. BEFORE and AFTER
are outputs of run or ingest on the same recordings, with the same response test and no trial in common.`,
		Example: `  pipeline ingest recordings --trials phase=before --out before
  pipeline ingest recordings --trials phase=after --out after
  pipeline compare before after --out changes`,
		Args:    takes(2, 2, "two output folders"),
		PreRunE: checks(settings.Settings{Compare: &s}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return commands.Compare(cmd.Context(), a.begin(cmd), args[0], args[1], out, s)
		},
	}
	outFlag(cmd, &out, "output folder")
	cmd.Flags().Float64Var(&s.FDR, "fdr", settings.DefaultFDR, "false-discovery `RATE` of changes")
	cmd.Flags().Var((*pathValue)(&s.Pairs.Path), "pairs",
		"CSV of pairs as for run, such as learnt and other: compares the changes in their overlaps")
	cmd.Flags().BoolVar(&s.SameUnits, "same-units", false,
		"the conditions are separate files of the same names, which list the same neurons in the same order")
	seedFlag(cmd.Flags(), &s.Seed)
	return cmd
}

func (a *app) exportCommand() *cobra.Command {
	var out, key string
	var verbatim, anonymous bool
	format := columnar.Parquet
	cmd := &cobra.Command{
		Use:     "export DIR --out DIR",
		Short:   "Write the tables as plain files to share: Parquet, Arrow IPC or CSV",
		Example: "  pipeline export results --format csv --out supplement\n  pipeline export results --anonymous --out bundle",
		Args:    takes(1, 1, "one output folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if anonymous {
				return commands.ExportBundle(cmd.Context(), a.begin(cmd), args[0], out, key)
			}
			if key != "" {
				return errors.New("--key is for a bundle, so it needs --anonymous")
			}
			return commands.Export(cmd.Context(), a.begin(cmd), args[0], out, format, verbatim)
		},
	}
	outFlag(cmd, &out, "folder for the files")
	cmd.Flags().BoolVar(&verbatim, "verbatim", false, "keep the folders and dates that names, columns and onsets hold")
	choiceFlag(cmd, cmd.Flags(), &format, "format", "kind of file", columnar.Parquet, columnar.Arrow, columnar.CSV)
	cmd.Flags().BoolVar(&anonymous, "anonymous", false,
		"write a bundle that another lab can merge: no spike times, no dates, and codes for subjects and recordings")
	cmd.Flags().StringVar(&key, "key", "", "the `FILE` that keeps a bundle's codes, and stays with you (default DIR/"+commands.KeyFile+")")
	cmd.MarkFlagsMutuallyExclusive("anonymous", "verbatim")
	cmd.MarkFlagsMutuallyExclusive("anonymous", "format")
	return cmd
}

func (a *app) screenCommand() *cobra.Command {
	var out, pictures string
	pick, format := 10, figures.PDF
	cmd := &cobra.Command{
		Use:   "screen DIR --out DIR",
		Short: "Pick the concepts that drive the most neurons, and draw every concept cell",
		Long: `From the output of run or ingest, rank each recording's concepts and pick the set that drives the most
distinct neurons. Write best_concepts.csv, a figure for each concept cell and a contact sheet for each recording.`,
		Example: "  pipeline screen results --out morning --pick 8 --pictures stimuli",
		Args:    takes(1, 1, "one output folder"),
		PreRunE: func(*cobra.Command, []string) error { return option.Within("Pick", pick, 1, 1000) },
		RunE: func(cmd *cobra.Command, args []string) error {
			return commands.Screen(cmd.Context(), a.begin(cmd), args[0], out, pictures, pick, format)
		},
	}
	outFlag(cmd, &out, "folder for the table and the figures")
	cmd.Flags().IntVar(&pick, "pick", pick, "concepts to pick for each recording")
	choiceFlag(cmd, cmd.Flags(), &format, "format", "kind of figure", figures.PDF, figures.PNG, figures.SVG)
	picturesFlag(cmd, &pictures)
	return cmd
}

func picturesFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().Var((*pathValue)(folder), "pictures", "folder of pictures named after their concepts (default: those in the NWB files)")
}

func (a *app) memoryCommand() *cobra.Command {
	s := settings.Memory{ProbeOptions: memory.DefaultProbeOptions()}
	cmd := &cobra.Command{
		Use:   "memory DIR",
		Short: "Store the assemblies in an autoassociator, and see what it recalls",
		Long: `Scale each pool's diagram up to a network, store each concept's assembly, and cue it with a part.
DIR gains the tables recall and recall_pairs: which concepts are recalled, which call up each other, and which merge.

--capacity measures how many random patterns a network holds, and needs no DIR.`,
		Example: `  pipeline memory results
  pipeline memory --capacity`,
		Args:    takes(0, 1, "one output folder"),
		PreRunE: checks(&s),
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir := cmd.Flags().Arg(0)
			if dir == "" && !s.Capacity {
				return errors.New("give an output folder that has regions, or --capacity")
			}
			return commands.Memory(cmd.Context(), a.begin(cmd), dir, s)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Float64Var(&s.Cue, "cue", s.Cue, "`PROPORTION` of an assembly in a cue")
	flags.IntVar(&s.Cues, "cues", s.Cues, "cues for each concept")
	flags.IntVar(&s.Neurons, "neurons", 0, "size of the network (default: enough to give the median assembly 100)")
	flags.IntVar(&s.Connections, "connections", 0, "connections that each neuron receives (default: from all others)")
	flags.BoolVar(&s.Shared, "shared", false, "store only the shared regions, and neurons drawn from the families")
	flags.BoolVar(&s.Capacity, "capacity", false, "measure capacity against sparseness, in reference networks of 2,000 neurons")
	seedFlag(flags, &s.Seed)
	return cmd
}

func (a *app) realizeCommand() *cobra.Command {
	s := graph.DefaultOptions()
	var out string
	cmd := &cobra.Command{
		Use:   "realize GRAPH --out DIR",
		Short: "Build assemblies whose overlaps form a given association graph",
		Long: `GRAPH is a CSV table of edges, with the columns concept_1 and concept_2. A row with one concept
adds it without an edge. DIR gets the regions of assemblies with just those associations, verified.`,
		Example: `  pipeline realize graph.csv --size 1000 --below 40 --at-least 80 --out wiring
  pipeline simulate study --regions wiring --out study`,
		Args:    takes(1, 1, "one table of edges"),
		PreRunE: checks(&s),
		RunE: func(cmd *cobra.Command, args []string) error {
			return commands.Realize(cmd.Context(), a.begin(cmd), args[0], out, s)
		},
	}
	outFlag(cmd, &out, "output folder")
	cmd.Flags().IntVar(&s.Size, "size", s.Size, "`UNITS` in each assembly")
	cmd.Flags().IntVar(&s.Below, "below", s.Below, "a pair with no edge shares fewer `UNITS` than this")
	cmd.Flags().IntVar(&s.AtLeast, "at-least", s.AtLeast, "a pair with an edge shares at least this many `UNITS`")
	return cmd
}

func (a *app) latentsCommand() *cobra.Command {
	s := &settings.Latents{Bin: settings.Default().Ingest.Bin, Dims: []int{3}, HeldOut: 0.2}
	r := stage.Request{Settings: settings.Settings{Latents: s}}
	var apply string
	cmd := &cobra.Command{
		Use:   "latents INPUT... --out DIR",
		Short: "Fit latent population trajectories, and score them on held-out trials",
		Long: `Fit a latent dynamical system to each recording's binned spikes. Trials run from start to
stop unless --window is given, and need no concepts. DIR gets every trial's trajectory, scores
on held-out trials beside those of a constant rate and a PSTH, the models, and report.html.

With --apply, use the models of an earlier run on new trials of the same units. --bin and
--window are then as in that run, and --model and --dims choose among its models.`,
		Example: `  pipeline latents recordings --out dynamics --window -0.5:1.5
  pipeline latents session.nwb --out dynamics --model plds,pflds --dims 1,2,4,8 --trials phase=before
  pipeline latents session.nwb --out later --apply dynamics --trials phase=after`,
		Args: takes(1, 0, "at least one file or folder"),
	}
	outFlag(cmd, &r.Out, "output folder")
	flags, models := cmd.Flags(), []string{string(latent.PfLDS)}
	flags.StringSliceVar(&models, "model", models, "`KINDS` of model, with commas between: plds, pflds, svae")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("model",
		cobra.FixedCompletions([]string{"plds", "pflds", "svae"}, cobra.ShellCompDirectiveNoFileComp)))
	flags.IntSliceVar(&s.Dims, "dims", s.Dims, "`SIZES` of the latent state, such as 1,2,4,8")
	flags.Var(&s.Window, "window", "span of a trial, in seconds from onset")
	flags.Lookup("window").DefValue = "start to stop"
	flags.Float64Var(&s.Bin, "bin", s.Bin, "width of a bin, in `SECONDS`")
	flags.Float64Var(&s.HeldOut, "held-out", s.HeldOut, "`PROPORTION` of the trials that are kept for scoring")
	flags.IntVar(&s.MaxSteps, "steps", 0, "most minibatches for one model (default 6000, or 20 passes over the trials if that is more)")
	flags.Var((*pathValue)(&apply), "apply", "output folder of an earlier run, whose models are used in place of new ones")
	readingFlags(flags, &r)
	seedFlag(flags, &s.Seed)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Inputs, s.Sections = args, a.sections
		for _, model := range models {
			s.Models = append(s.Models, latent.Kind(strings.ToLower(strings.TrimSpace(model))))
		}
		switch {
		case len(s.Models) == 0 || flags.Changed("apply") && apply == "":
			return errors.New("--model and --apply cannot be empty")
		case flags.Changed("window") && s.Window == settings.Span{}:
			return errors.New("--window 0:0 is empty; leave it out for trials that run from start to stop")
		case apply != "":
			unlessGiven(cmd, "model", &s.Models, nil)
			unlessGiven(cmd, "dims", &s.Dims, nil)
			if was, _ := stage.Open(apply); was.Settings.Latents != nil { // the command itself reports a folder it can't use
				unlessGiven(cmd, "bin", &s.Bin, was.Settings.Latents.Bin)
				unlessGiven(cmd, "window", &s.Window, was.Settings.Latents.Window)
				unlessGiven(cmd, "seed", &s.Seed, was.Settings.Latents.Seed)
			}
		}
		if err := r.Validate(); err != nil {
			return err
		}
		return commands.Latents(cmd.Context(), a.begin(cmd), r, apply)
	}
	return cmd
}
