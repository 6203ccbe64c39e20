package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"neurovenn/assemblies"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/worker"
	"neurovenn/features/pool"
	"neurovenn/internal/seq"
)

// choiceFlag adds a flag that takes one of a few words, in any letter case.
func choiceFlag[T ~string](cmd *cobra.Command, flags *pflag.FlagSet, value *T, name, usage string, among ...T) {
	choice := choiceValue[T]{value, seq.Map(among, func(word T) string { return string(word) })}
	flags.Var(choice, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choice.words, cobra.ShellCompDirectiveNoFileComp)))
}

// unlessGiven gives a flag's variable a default that is known only once the flags have been read.
func unlessGiven[T any](cmd *cobra.Command, flag string, variable *T, value T) {
	if !cmd.Flags().Changed(flag) {
		*variable = value
	}
}

// outFlag adds the required --out, and keeps the flags in the order given.
func outFlag(cmd *cobra.Command, out *string, usage string) {
	cmd.Flags().SortFlags = false
	cmd.Flags().Var((*pathValue)(out), "out", usage)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
}

// readingFlags are those of every command that starts from recordings.
func readingFlags(flags *pflag.FlagSet, r *stage.Request) {
	flags.Var((*pathValue)(&r.Root), "root", "folder that recordings are named from (default: the one common to all inputs)")
	layoutFlags(flags, &r.Settings.Reading().Layout)
	flags.DurationVar(&r.Timeout, "timeout", worker.DefaultStall, "give up on a recording after this long without progress")
	forgetFlag(flags, &r.ForgetStale)
}

func forgetFlag(flags *pflag.FlagSet, forget *bool) {
	flags.BoolVar(forget, "forget-stale", false, "drop the last good result of each recording that cannot be read now")
}

func taskFlag(flags *pflag.FlagSet, s *settings.Layout) {
	flags.StringVar(&s.Task, "task", "", "`NAME` of the task; different tasks never share a pool")
}

// layoutFlags say where in the files the spikes and trials are.
func layoutFlags(flags *pflag.FlagSet, s *settings.Layout) {
	flags.StringVar(&s.Table, "table", "", "HDF5 `PATH` of the trial table or IndexSeries (default /intervals/trials)")
	flags.StringArrayVar(&s.Concepts, "concept", nil,
		"`COLUMN`, or /dataset, of what was shown; repeat for several presentations per trial")
	flags.StringArrayVar(&s.Stimuli, "stimulus", nil, "`COLUMN`, or /dataset, of the picture, word or smell that stood for the concept")
	flags.StringArrayVar(&s.Onsets, "onset", nil, "`COLUMN`, or /dataset, of when it was shown (default start_time)")
	flags.Var((*pathValue)(&s.TrialList.Path), "trial-list", "CSV of onset and concept, for files that hold no trials")
	flags.Var((*pathValue)(&s.UnitList.Path), "unit-list",
		"CSV of recording and unit or source_id, with subject, area, electrode, neuron or columns to filter on")
	flags.StringVar(&s.Spikes, "spikes", "", "`GLOB` of the spike datasets in plain HDF5, or of a sorter's files (default /units)")
	flags.StringVar(&s.Clusters, "clusters", "", "HDF5 `PATH` of each spike's cluster id, if --spikes is one flat vector")
	flags.StringVar(&s.TimeUnit, "time-unit", "", "`UNIT` of the spike times: s, ms, us or a rate such as 32000Hz (default s)")
	flags.StringVar(&s.OnsetUnit, "onset-unit", "", "`UNIT` of the onsets (default: as --time-unit)")
	flags.Float64Var(&s.OnsetShift, "onset-shift", 0, "`SECONDS` to add to every onset, which put it on the spikes' clock")
	flags.StringArrayVar(&s.Units, "units", nil, "keep the units that pass a `FILTER`, such as 'isi_violations<0.5'; repeatable")
	flags.StringArrayVar(&s.Trials, "trials", nil, "keep the trials that pass a `FILTER`, such as stim_phase=learn; repeatable")
	flags.StringArrayVar(&s.Exclude, "exclude", nil, "drop the trials with this `LABEL`, such as 0 for nothing shown; repeatable")
	flags.Var((*pathValue)(&s.ConceptMap.Path), "concept-map", "CSV of label and concept, which merges labels")
}

func poolFlag(cmd *cobra.Command, pooling *pool.Pooling, usage string) {
	choiceFlag(cmd, cmd.Flags(), pooling, "pool", "which recordings share concepts"+usage,
		pool.Auto, pool.All, pool.BySubject, pool.ByRecording)
}

func intersectFlags(flags *pflag.FlagSet, s *settings.Intersect) {
	flags.IntVar(&s.Order, "order", s.Order, "largest intersection, 2 to 5")
	flags.Float64Var(&s.FDR, "fdr", s.FDR, "false discovery `RATE` of families, shared regions and associated pairs")
	flags.IntVar(&s.Shuffles, "shuffles", s.Shuffles, "how many times the pooled analysis is repeated on shuffled labels")
	flags.Var((*pathValue)(&s.Pairs.Path), "pairs",
		"CSV of concept_1, concept_2 and a group or score, or of concept and category: compares their overlaps")
}

func methodFlag(cmd *cobra.Command, s *settings.Recover) {
	choiceFlag(cmd, cmd.Flags(), &s.Method, "method", "the recovery core's method",
		assemblies.Auto, assemblies.Spectral, assemblies.Pursuit)
}

func seedFlag(flags *pflag.FlagSet, seed *uint64) {
	flags.Uint64Var(seed, "seed", *seed, "seed of every random choice")
}

// checks validates options once the flags have set them.
func checks(options interface{ Validate() error }) func(*cobra.Command, []string) error {
	return func(*cobra.Command, []string) error { return options.Validate() }
}

// takes accepts from least to most arguments (any number if most is 0), and names what is wanted.
func takes(least, most int, wanted string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most > 0 && len(args) > most {
			return fmt.Errorf("%s takes %s, and was given %d arguments", cmd.Name(), wanted, len(args))
		}
		if slices.Contains(args, "") { // as an unset shell variable gives
			return fmt.Errorf("%s takes %s, and was given an empty argument", cmd.Name(), wanted)
		}
		return nil
	}
}

const pathType = "PATH"

// pathValue is a flag that names a file or folder. A settings file gives it relative to itself.
type pathValue string

func (p *pathValue) Set(path string) error {
	*p = pathValue(path)
	return nil
}

func (p *pathValue) String() string { return string(*p) }
func (*pathValue) Type() string     { return pathType }

type choiceValue[T ~string] struct {
	value *T
	words []string
}

func (c choiceValue[T]) Set(text string) error {
	word := strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("want one of %s", strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}

func (c choiceValue[T]) String() string { return string(*c.value) }
func (c choiceValue[T]) Type() string   { return strings.Join(c.words, "|") }
