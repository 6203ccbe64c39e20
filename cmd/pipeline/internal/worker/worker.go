// Package worker measures one recording in a child process. libhdf5
// serialises its calls and can crash or hang on a damaged file, so a process
// for each core gives both parallelism and isolation.
package worker

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/ingest"
	"neurovenn/ingest/longform"
	"neurovenn/internal/columnar"
	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Command is the hidden command that turns the program into a worker.
const Command = "read-recording"

// Job is what the parent writes to a worker's standard input.
type Job struct {
	analysis.Job              // without its Out, Spell and Progress
	Dir          columnar.Dir // an empty folder for the tables

	// Each of these takes the place of the response test.
	Describe bool              // say what the file holds, in the outcome's message
	Split    bool              // write each recording of a table apart; see Part
	Latents  *settings.Latents // fit latent dynamics, or apply those that are Saved
	Saved    []schemas.LatentModel
}

// Outcome is how a job ended.
type Outcome struct {
	Status     schemas.Status // OK, Failed or Busy
	Message    string
	Rejected   bool             // it failed as recording.Rejected
	Result     *analysis.Result // nil if the status is not OK, or the file's checksum was the known one
	Recordings []string         // that a Split table names; Result then has the table's size and checksum
}

// event is one message on a worker's standard output.
type event struct {
	Progress float64  // proportion of the job done since the last event
	Outcome  *Outcome // without a status if the fault is not the recording's, such as a full disk
}

// Part returns the file into which a job of Split writes one of a table's recordings.
func Part(folder string, recording int) string {
	return filepath.Join(folder, fmt.Sprint(recording, ".arrow"))
}

// Serve is the child's side: it takes jobs from its standard input, one at a time, and reports
// to its output. It returns as soon as the input closes, so a worker never outlives its parent.
func Serve(ctx context.Context, spell option.Speller) error {
	// A read that blocks would hold a P, which the runtime is slow to take back.
	if err := syscall.SetNonblock(syscall.Stdin, true); err != nil {
		return err
	}
	jobs, events := gob.NewDecoder(os.NewFile(uintptr(syscall.Stdin), "jobs")), gob.NewEncoder(os.Stdout)
	var mu sync.Mutex
	var pending float64
	var sent time.Time
	report := func(done float64, outcome *Outcome) {
		mu.Lock()
		defer mu.Unlock()
		if pending += done; outcome != nil || time.Since(sent) > 50*time.Millisecond {
			_ = events.Encode(event{pending, outcome}) // a parent that is gone ends the loop below
			pending, sent = 0, time.Now()
		}
	}
	for {
		var job Job
		if err := jobs.Decode(&job); err != nil {
			return fmt.Errorf("the parent process is gone: %w", err)
		}
		job.Out, job.Spell, job.Progress = job.Dir, spell, func(done float64) { report(done, nil) }
		runtime.GOMAXPROCS(job.Threads)
		go func() { report(0, job.do(ctx)) }()
	}
}

func (j *Job) do(ctx context.Context) *Outcome {
	outcome, err := &Outcome{Status: schemas.OK}, analysis.Readable(j.Path)
	switch {
	case err != nil:
	case j.Describe:
		outcome.Message, err = j.describe()
	case j.Split:
		outcome.Recordings, outcome.Result, err = j.split(ctx)
	case j.Latents != nil:
		outcome.Result, err = j.latents(ctx)
	default:
		outcome.Result, err = j.Measure(ctx)
	}
	if err != nil {
		_, rejected := errors.AsType[recording.Rejected](err)
		return &Outcome{Status: analysis.Status(err), Message: option.Spell(err, j.Spell), Rejected: rejected}
	}
	return outcome
}

func (j *Job) describe() (string, error) {
	var text strings.Builder
	description, err := ingest.Describe(j.Path)
	if err == nil {
		err = description.WriteText(&text, j.Spell)
	}
	return text.String(), analysis.Fault(err)
}

func (j *Job) split(ctx context.Context) (names []string, result *analysis.Result, err error) {
	stamp, _ := inputs.NewStamp(j.Path)
	defer func() {
		if !stamp.Holds() {
			err = analysis.ErrChanged
		}
	}()
	t, err := longform.Split(j.Path)
	if t == nil {
		return nil, nil, analysis.Fault(err)
	}
	defer t.Close() //nolint:errcheck // only read
	for i, r := range t.Recordings {
		if err := r.Write(Part(j.Dir.Path, i)); err != nil {
			return nil, nil, err
		}
		names = append(names, r.Name)
		j.Progress(0)
	}
	result = &analysis.Result{}
	result.Size, result.SHA256, _ = inputs.SHA256(ctx, j.Path, func() { j.Progress(0) }) // a folder of parts has none
	return names, result, nil
}

// DefaultStall is ample for the longest single read from a slow network disk.
const DefaultStall = 2 * time.Minute

// Child does one job at a time, in a child process of this program. Starting one costs more
// than a small recording does, so a process that has had no trouble takes the next job too.
type Child struct {
	Stall time.Duration  // how long a job may go without progress
	Spell option.Speller // words the option that a message names

	process   *exec.Cmd    // nil between processes
	jobs      *gob.Encoder // its pipe stays open: the process stops when that closes
	events    *gob.Decoder
	complaint head
}

// Run does a job. Whatever the recording does to the process is an Outcome; an error means that no recording could be done.
func (c *Child) Run(ctx context.Context, job Job, progress func(float64)) (Outcome, error) {
	fresh := c.process == nil
	if fresh {
		if err := c.start(); err != nil {
			return Outcome{}, fmt.Errorf("starting a worker: %w", err)
		}
	}
	process := c.process.Process
	jobCtx, end := context.WithCancelCause(ctx)
	defer end(nil)
	spare := context.AfterFunc(jobCtx, func() { _ = process.Kill() })
	var alive atomic.Bool
	go watch(jobCtx, c.Stall, &alive, end)

	_ = c.jobs.Encode(job) // if the process is gone, its exit tells why
	var last event
	for last.Outcome == nil && c.events.Decode(&last) == nil {
		alive.Store(true)
		progress(last.Progress)
		last.Progress = 0 // gob does not send a zero
	}
	if spare() && last.Outcome != nil && last.Outcome.Status == schemas.OK {
		return *last.Outcome, nil
	}
	switch exit := c.Stop(); {
	case ctx.Err() != nil:
		return Outcome{}, context.Cause(ctx)
	case last.Outcome != nil && last.Outcome.Status == "":
		return Outcome{}, errors.New(last.Outcome.Message)
	case last.Outcome != nil:
		return *last.Outcome, nil
	case jobCtx.Err() != nil:
		return Outcome{Status: schemas.Failed, Message: option.Spell(context.Cause(jobCtx), c.Spell)}, nil
	case fresh:
		cause, _, _ := strings.Cut(string(c.complaint), "\n")
		message := "the reader crashed (" + cmp.Or(cause, exit) + "): the file is damaged, or memory ran out"
		return Outcome{Status: schemas.Failed, Message: message}, nil
	}
	// An earlier file may have done the harm.
	if err := errors.Join(os.RemoveAll(job.Dir.Path), os.Mkdir(job.Dir.Path, 0o777)); err != nil {
		return Outcome{}, err
	}
	return c.Run(ctx, job, progress)
}

func (c *Child) start() error {
	program, err := os.Executable()
	process := exec.Command(program, Command)
	process.Env = append(os.Environ(), "HDF5_USE_FILE_LOCKING=FALSE") // a reader needs no lock
	process.Stderr, c.complaint = &c.complaint, nil
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if err = cmp.Or(err, inErr, outErr); err == nil {
		err = process.Start()
	}
	if err == nil {
		c.process, c.jobs, c.events = process, gob.NewEncoder(in), gob.NewDecoder(out)
	}
	return err
}

// Stop ends the process, if there is one, and words how it ended.
func (c *Child) Stop() (exit string) {
	if c.process != nil {
		_ = c.process.Process.Kill()
		exit, c.process = fmt.Sprint(c.process.Wait()), nil
	}
	return exit
}

// watch kills a child that shows no sign of life. It counts ticks, so that time
// spent suspended is not held against the child.
func watch(ctx context.Context, stall time.Duration, alive *atomic.Bool, kill context.CancelCauseFunc) {
	const ticks = 20
	for silent := 0; silent < ticks; silent++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(stall / ticks):
		}
		if alive.Swap(false) {
			silent = -1
		}
	}
	kill(option.Errorf("the reader hung for %s: the file is damaged or, if its disk is just slow, raise %s", stall, option.Name("Timeout")))
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 300-len(*h))]...)
	return len(p), nil
}
