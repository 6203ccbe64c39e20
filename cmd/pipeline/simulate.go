package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"neurovenn/internal/stage"
	"neurovenn/simulate"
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
	cmd.AddCommand(a.studyCommand(), a.scoreCommand())
	cmd.AddCommand(a.latentSimulations()...)
	cmd.AddCommand(a.modelSimulations()...)
	return cmd
}

func (a *app) studyCommand() *cobra.Command {
	study := simulate.DefaultStudy()
	var out string
	cmd := &cobra.Command{
		Use:   "study --out DIR",
		Short: "Bursting, drifting units with a known Venn diagram, as NWB",
		Long: `Write a screening study to DIR/nwb. DIR/regions.csv gets its true regions,
and DIR/members.csv the concepts of each responsive unit.`,
		Example: "  pipeline simulate study --out study && pipeline run study/nwb --out results",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := study.Validate(); err != nil {
				return err
			}
			return a.do(cmd, func(ctx context.Context, env *stage.Env) error { return env.SimulateStudy(ctx, study, out) })
		},
	}
	outFlag(cmd, &out, "folder for the study")
	flags := cmd.Flags()
	flags.IntVar(&study.Recordings, "recordings", study.Recordings, "number of recordings")
	flags.IntVar(&study.Units, "units", study.Units, "units in each recording")
	flags.IntVar(&study.Concepts, "concepts", study.Concepts, "number of concepts")
	flags.IntVar(&study.Regions, "regions", study.Regions, "number of regions; 0 lets each responsive unit pick its own concepts")
	flags.IntVar(&study.Trials, "trials", study.Trials, "trials of each concept in a recording")
	flags.Float64Var(&study.Responsive, "responsive", study.Responsive, "`SHARE` of the units that answer to some concept")
	flags.Float64Var(&study.Shown, "shown", study.Shown, "`SHARE` of the concepts that one recording shows")
	flags.Float64Var(&study.Rate, "rate", study.Rate, "median background rate, in `HZ`")
	flags.Float64Var(&study.Evoked, "evoked", study.Evoked, "median extra `SPIKES` per trial, for a unit of 1 Hz")
	flags.Uint64Var(&study.Seed, "seed", study.Seed, "seed of every random choice")
	return cmd
}

func (a *app) scoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "score STUDY DIR",
		Short:   "Show the regions recovered from a simulated study beside the true ones",
		Example: "  pipeline simulate score study results",
		Args:    takes(2, 2, "the study's folder and an output folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.do(cmd, func(ctx context.Context, _ *stage.Env) error {
				return stage.Score(ctx, args[0], args[1], cmd.OutOrStdout())
			})
		},
	}
}
