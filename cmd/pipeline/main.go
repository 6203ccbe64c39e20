// Pipeline finds which neurons respond to which concepts, and recovers the Venn
// diagram of their assemblies. Run `pipeline --help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/worker"
	"neurovenn/ingest/hdf5"
	"neurovenn/internal/parallel"
	"neurovenn/option"
	"neurovenn/schemas"
)

// The exit codes.
const (
	exitDone    = 0
	exitFailed  = 1 // nothing was published
	exitUsage   = 2
	exitSkipped = 3 // published, but some recordings are stale or left out
)

func main() {
	// Arrow leaves much short-lived garbage. Pages that are never touched cost no
	// memory, but make the collector wait until there is this much to collect.
	ballast := make([]byte, 48<<20)
	debug.SetGCPercent(50) // the heap is mostly numbers, so a collection costs less than fresh pages do
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	code := run(ctx)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

func run(ctx context.Context) int {
	a := &app{logFormat: "text"}
	command, err := a.rootCommand().ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, stage.ErrSkipped), errors.Is(err, stage.ErrPoolFailed):
		a.console().Warn(err.Error())
		return exitSkipped
	case ctx.Err() != nil:
		a.console().Error("stopped by a signal; nothing was published")
		return exitFailed
	case a.begun:
		a.console().Error(option.Spell(err, flagOf(command)))
		return exitFailed
	default:
		a.console().Error(option.Spell(err, flagOf(command)) + "\nSee `" + command.CommandPath() + " --help`.")
		return exitUsage
	}
}

// otherFlags are the flags that are not simply their option's name with hyphens.
var otherFlags = map[option.Name]string{
	"Concepts": "concept", "Stimuli": "stimulus", "Shuffles": "permutations", "Onsets": "onset",
	"Models": "model", "Kind": "model", "MaxSteps": "steps", "Pairing": "pair", "Share": "learnt", "Stall": "timeout",
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// flagOf words options as the flags of a command, so that TimeUnit is --time-unit.
// Concepts is --concepts where the command has that flag, and --concept elsewhere.
func flagOf(cmd *cobra.Command) option.Speller {
	return func(name option.Name) string {
		if name == "Sections" {
			return "[[input]]"
		}
		flag := strings.ToLower(wordStart.ReplaceAllString(string(name), "$1-$2"))
		if other, ok := otherFlags[name]; ok && cmd.Flags().Lookup(flag) == nil {
			flag = other
		}
		return "--" + flag
	}
}

// release is the version being worked towards; the build adds the commit.
const release = "0.3.0"

// commit is set by the Makefile.
var commit string

const maxJobs = 4096

// app holds the flags that every command has.
type app struct {
	config    pathValue
	logFormat string
	jobs      int
	sections  []settings.Section // of the settings file
	begun     bool
}

func (a *app) console() *stage.Console { return stage.NewConsole(os.Stderr, a.logFormat == "json") }

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "pipeline",
		Short: "From sorted spikes to the Venn diagram of concept assemblies",
		Long: `neurovenn reads sorted spikes from NWB and HDF5 files, finds which units respond to
which concepts, and recovers how those assemblies overlap. It writes Parquet tables.

Exit codes: 0 done; 1 failed, nothing published; 2 wrong usage;
3 published, but some recordings are stale or were skipped.`,
		Example: `  pipeline inspect recordings/session1.nwb
  pipeline run recordings --out results`,
		Version:           fmt.Sprintf("%s (format %d, HDF5 %s, %s)", version(), schemas.FormatVersion, hdf5.Version(), runtime.Version()),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.configure,
	}
	root.SetVersionTemplate("neurovenn {{.Version}}\n")
	flags := root.PersistentFlags()
	flags.Var(&a.config, "config", "TOML file that sets any flag; the command line wins")
	flags.IntVar(&a.jobs, "jobs", 0, "cores to use; results don't depend on it (default all)")
	choiceFlag(root, flags, &a.logFormat, "log-format", "form of the messages on stderr", "text", "json")

	addGroup(root, "Analyse recordings:", a.runCommand(), a.inspectCommand(), a.reportCommand(), a.screenCommand(), a.decodeCommand(),
		a.compareCommand(), a.exportCommand())
	addGroup(root, "Run the stages one by one:", a.ingestCommand(), a.mergeCommand(), a.intersectCommand(), a.recoverCommand())
	addGroup(root, "Plan and simulate:", a.planCommand(), a.simulateCommand())
	addGroup(root, "Fit and explore models:", a.latentsCommand(), a.memoryCommand(), a.realizeCommand())
	root.AddCommand(&cobra.Command{
		Use: worker.Command, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return worker.Serve(cmd.Context(), flagOf(cmd))
		},
	})
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// configure applies the settings file, before cobra checks for required flags.
func (a *app) configure(cmd *cobra.Command, _ []string) (err error) {
	if a.config != "" {
		if a.sections, err = applyFile(string(a.config), cmd.Flags(), cmd.Root()); err != nil {
			return fmt.Errorf("%s: %w", a.config, err)
		}
	}
	if a.jobs < 0 || a.jobs > maxJobs {
		return fmt.Errorf("--jobs is %d, but must be 1 to %d, or 0 for all cores", a.jobs, maxJobs)
	}
	if out := cmd.Flags().Lookup("out"); out != nil && out.Changed && out.Value.String() == "" {
		return errors.New("--out is empty")
	}
	return nil
}

// begin returns what a command works with. From here on, an error is no wrong usage.
func (a *app) begin(cmd *cobra.Command) *stage.Env {
	a.begun = true
	return &stage.Env{
		Console: a.console(), Stdout: cmd.OutOrStdout(), Spell: flagOf(cmd),
		Version: version(), Command: append([]string{"pipeline"}, os.Args[1:]...), Jobs: parallel.Workers(a.jobs),
	}
}

func version() string {
	revision := commit
	if info, ok := debug.ReadBuildInfo(); ok && revision == "" {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = fmt.Sprintf("%.7s", setting.Value)
			}
		}
	}
	return strings.TrimSuffix(release+"+"+revision, "+")
}
