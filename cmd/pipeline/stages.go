package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"neurovenn/cmd/pipeline/internal/commands"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/features/decode"
	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/ingest/lists"
)

func (a *app) runCommand() *cobra.Command {
	request := &stage.Request{Settings: settings.Default()}
	cmd := a.recordingsCommand(request, &cobra.Command{
		Use:   "run INPUT... --out DIR",
		Short: "Run every stage, from recordings to regions",
		Long: `Run every stage, from recordings to regions. An input is a file, a table of spikes or
counts, or a folder that is searched for .nwb, .h5 and .hdf5 files and for spike
sorters' folders. DIR then describes exactly these inputs;
a recording that has not changed since the last run is not read again.`,
		Example: `  pipeline run recordings --out results
  pipeline run recordings --out results --concept category_name --trials stim_phase=learn
  pipeline run sorted.h5 --out results --spikes '/channels/*' --onset /trials/onsets --concept /trials/stimuli
  pipeline run recordings --config lab.toml`,
	})
	intersectFlags(cmd.Flags(), request.Settings.Intersect)
	methodFlag(cmd, request.Settings.Recover)
	return cmd
}

func (a *app) ingestCommand() *cobra.Command {
	request := &stage.Request{Settings: settings.Settings{Ingest: settings.Default().Ingest, Pool: pool.Auto}}
	cmd := a.recordingsCommand(request, &cobra.Command{
		Use:   "ingest INPUT... --out DIR",
		Short: "Read and check recordings, count spikes and test responses",
		Example: `  pipeline ingest recordings --out results
  pipeline ingest recordings/p01/day1.nwb --root recordings --out parts/p01-day1`,
	})
	cmd.Flags().BoolVar(&request.AllowEmpty, "allow-empty", false, "publish even if no recording is usable, so that merge can report why")
	return cmd
}

// recordingsCommand completes a command that starts from recordings.
func (a *app) recordingsCommand(r *stage.Request, cmd *cobra.Command) *cobra.Command {
	s, flags := r.Settings.Ingest, cmd.Flags()
	cmd.Args = takes(1, 0, "at least one file or folder")
	outFlag(cmd, &r.Out, "output folder")
	readingFlags(flags, r)
	taskFlag(flags, &s.Layout)
	flags.Var(&s.Window, "window", "response window, in seconds from onset")
	flags.Var(&s.Baseline, "baseline", "baseline window, in seconds from onset")
	flags.Float64Var(&s.Bin, "bin", s.Bin, "width of a PSTH bin, in `SECONDS`")
	choiceFlag(cmd, flags, &s.Criterion, "criterion", "the response test", response.Permutation, response.Binwise, response.ANOVA)
	flags.Float64Var(&s.Alpha, "alpha", s.Alpha,
		"false-call `RATE` per unit and concept; for anova, the level of its tests, 0.05 unless set")
	flags.BoolVar(&s.Angles, "angles", false, "the concepts are directions of motion: also write the selectivity table")
	poolFlag(cmd, &r.Settings.Pool, "; auto is all for names, recording for bare numbers")
	seedFlag(flags, &s.Seed)
	dryRun := flags.Bool("dry-run", false, "list what would be read, kept and dropped, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Inputs, s.Sections = args, a.sections
		unlessGiven(cmd, "alpha", &s.Alpha, s.Criterion.DefaultAlpha())
		if err := r.Validate(); err != nil {
			return err
		}
		return commands.Run(cmd.Context(), a.begin(cmd), *r, *dryRun)
	}
	return cmd
}

func (a *app) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "inspect FILE",
		Short:   "Say what a file holds, and give a run line that works on it",
		Example: "  pipeline inspect recordings/session1.nwb",
		Args:    takes(1, 1, "one file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return commands.Inspect(cmd.Context(), a.begin(cmd), args[0])
		},
	}
}

const seedUsage = "seed of every random choice (default: that of the stage before)"

func (a *app) mergeCommand() *cobra.Command {
	r := stage.Request{Settings: settings.Settings{Intersect: settings.Default().Intersect, Recover: settings.Default().Recover}}
	s, finish := &r.Settings, false
	cmd := &cobra.Command{
		Use:     "merge PART... --out DIR",
		Short:   "Join the outputs of ingest, or anonymous bundles, as if one call had read them all",
		Example: "  pipeline merge parts/* --out results --finish",
		Args:    takes(1, 0, "at least one output folder"),
		PreRunE: checks(s),
		RunE: func(cmd *cobra.Command, parts []string) error {
			r.Inputs = parts
			if !finish {
				if a.config == "" && slices.ContainsFunc([]string{"order", "fdr", "shuffles", "pairs", "method"}, cmd.Flags().Changed) {
					return errors.New("--order, --fdr, --shuffles, --pairs and --method are for the later stages, so they need --finish")
				}
				s.Intersect, s.Recover = nil, nil
			}
			return commands.Merge(cmd.Context(), a.begin(cmd), r)
		},
	}
	outFlag(cmd, &r.Out, "output folder")
	poolFlag(cmd, &s.Pool, " (default: as in the parts)")
	cmd.Flags().BoolVar(&finish, "finish", false, "also run the later stages, and publish everything at once as run does")
	forgetFlag(cmd.Flags(), &r.ForgetStale)
	intersectFlags(cmd.Flags(), s.Intersect)
	methodFlag(cmd, s.Recover)
	return cmd
}

func (a *app) intersectCommand() *cobra.Command {
	s := settings.Default().Intersect
	var pooling pool.Pooling
	cmd := &cobra.Command{
		Use:   "intersect DIR",
		Short: "Estimate intersections, associations and sparseness from the responses",
		Example: `  pipeline intersect results --order 4
  pipeline intersect results --pool subject`,
		Args:    takes(1, 1, "one output folder"),
		PreRunE: checks(settings.Settings{Intersect: s}),
		RunE: func(cmd *cobra.Command, args []string) error {
			inheritSeed(cmd, args[0], &s.Seed)
			return commands.Intersect(cmd.Context(), a.begin(cmd), args[0], pooling, *s)
		},
	}
	intersectFlags(cmd.Flags(), s)
	poolFlag(cmd, &pooling, " (default: as ingested)")
	cmd.Flags().Uint64Var(&s.Seed, "seed", 0, seedUsage)
	return cmd
}

func (a *app) recoverCommand() *cobra.Command {
	s := settings.Default().Recover
	var table, out pathValue
	cmd := &cobra.Command{
		Use:   "recover {DIR | --intersections FILE --out DIR}",
		Short: "Recover the Venn diagram, from earlier stages or from a table of intersections",
		Long: `With DIR, recover regions from its intersections and refine them on the units' evidence.

With --intersections, run the recovery core alone on a Parquet or CSV table with the columns
concept_1, concept_2, ... and size, and optionally standard_error. A row without concepts is
the total, and an empty size is unknown.`,
		Example: `  pipeline recover results
  pipeline recover --intersections counts.csv --absent zero --out diagram`,
		Args: takes(0, 1, "at most one output folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case !(s.Effort > 0 && s.Effort <= 1e6):
				return errors.New("--effort must be above 0, and at most a million")
			case len(args) == 0 && table != "" && out != "":
				return commands.RecoverTable(cmd.Context(), a.begin(cmd), string(table), string(out), *s)
			case len(args) == 1 && table == "" && (a.config != "" || out == "" && s.Absent == "" && s.Effort == 1):
				// a settings file also serves other commands
				s.Absent, s.Effort = "", 0
				inheritSeed(cmd, args[0], &s.Seed)
				return commands.Recover(cmd.Context(), a.begin(cmd), args[0], *s)
			}
			return errors.New("give either DIR alone, or --intersections FILE with --out DIR")
		},
	}
	cmd.Flags().Var(&table, "intersections", "Parquet or CSV table of intersection sizes")
	cmd.Flags().Var(&out, "out", "output folder, with --intersections")
	choiceFlag(cmd, cmd.Flags(), &s.Absent, "absent", "what a set without a row stands for", lists.AbsentZero, lists.AbsentUnknown)
	cmd.Flags().Float64Var(&s.Effort, "effort", 1, "`FACTOR` on the bound of the search in a table; 1 is about half a minute of one core")
	methodFlag(cmd, s)
	cmd.Flags().Uint64Var(&s.Seed, "seed", 0, seedUsage)
	return cmd
}

func (a *app) decodeCommand() *cobra.Command {
	s := decode.Options{Shuffles: decode.DefaultShuffles}
	cmd := &cobra.Command{
		Use:   "decode DIR",
		Short: "Decode the concepts from each area's neurons",
		Long: `Cross-validate a classifier on pseudo-populations of each area's neurons: across trials, and
across stimuli where concepts have several. DIR gains the tables decoding and confusions.`,
		Example: "  pipeline decode results --neurons 200",
		Args:    takes(1, 1, "one output folder"),
		PreRunE: checks(&s),
		RunE: func(cmd *cobra.Command, args []string) error {
			inheritSeed(cmd, args[0], &s.Seed)
			s.Shuffles = cmp.Or(s.Shuffles, decode.DefaultShuffles)
			return commands.Decode(cmd.Context(), a.begin(cmd), args[0], s)
		},
	}
	cmd.Flags().IntVar(&s.Neurons, "neurons", 0, "draw this many from each area that has them (default: all)")
	cmd.Flags().IntVar(&s.Shuffles, "permutations", s.Shuffles, "how many times the labels are shuffled for the p-value")
	cmd.Flags().Uint64Var(&s.Seed, "seed", 0, seedUsage)
	return cmd
}

// inheritSeed takes the seed of the stage before, unless --seed was given.
func inheritSeed(cmd *cobra.Command, dir string, seed *uint64) {
	switch was, _ := stage.Open(dir); { // the stage itself reports a folder it can't use
	case cmd.Flags().Changed("seed"):
	case was.Settings.Intersect != nil && cmd.Name() == "recover":
		*seed = was.Settings.Intersect.Seed
	case was.Settings.Ingest != nil:
		*seed = was.Settings.Ingest.Seed
	}
}
