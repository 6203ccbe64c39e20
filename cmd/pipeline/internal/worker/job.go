// Package worker measures one recording in a child process. libhdf5
// serialises its calls and can crash or hang on a damaged file, so a process
// for each core gives both parallelism and isolation.
package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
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
	Cores        int          // of the whole run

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
	// A read that blocks would hold a P, and keep the runtime's monitor awake to take it back.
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
		// With a single P, the runtime hands it from thread to thread at each slow call into C.
		runtime.GOMAXPROCS(max(job.Threads, min(job.Cores, 2)))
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
	stamps, _ := inputs.NewStamps(j.Path)
	defer func() {
		if !stamps.Hold() {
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
