package worker

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"neurovenn/option"
	"neurovenn/schemas"
)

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
