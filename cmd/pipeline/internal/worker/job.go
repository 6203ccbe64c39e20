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
	"neurovenn/features/response"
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
	Path     string
	Describe bool   // only say what the file holds, in the outcome's message
	Split    bool   // only write each recording of a table apart; see Part
	Out      string // an empty folder
	Reading  ingest.Options
	Testing  response.Options
	Metadata columnar.Metadata
	Threads  int
	Cores    int    // of the whole run
	Known    string // a SHA-256 for which the parent already has the result

	Latents *LatentJob // fit latent dynamics, in place of Testing

	spell option.Speller // set in the child
}

func (j *Job) folder() columnar.Dir { return columnar.Dir{Path: j.Out, Meta: j.Metadata} }

// Outcome is how a job ended.
type Outcome struct {
	Status   schemas.Status // OK, Failed or Busy
	Message  string
	Rejected bool             // it failed as recording.Rejected
	Result   *analysis.Result // nil if the status is not OK, or the file's checksum was Job.Known

	// Of a job of Split: the table's recordings, if it names any, and its own size and checksum.
	Recordings []string
	Size       int64
	SHA256     string
}

// event is one message on a worker's standard output.
type event struct {
	Progress float64 // proportion of the job done since the last event
	Outcome  *Outcome
	Fatal    string // no fault of the recording's, such as a full disk
}

// Part returns the file into which a job of Split writes one of a table's recordings.
func Part(folder string, recording int) string {
	return filepath.Join(folder, fmt.Sprint(recording, ".arrow"))
}

func (j *Job) split(ctx context.Context, progress func(float64)) (outcome Outcome, err error) {
	stamps, _ := inputs.NewStamps(j.Path)
	defer func() {
		if !stamps.Hold() {
			err = analysis.ErrChanged
		}
	}()
	t, err := longform.Split(j.Path)
	if err != nil {
		return outcome, analysis.Fault{Err: err}
	}
	if t == nil {
		return outcome, nil
	}
	defer t.Close() //nolint:errcheck // only read
	for i, r := range t.Recordings {
		if err := r.Write(Part(j.Out, i)); err != nil {
			return outcome, err
		}
		outcome.Recordings = append(outcome.Recordings, r.Name)
		progress(0)
	}
	outcome.Size, outcome.SHA256, _ = inputs.SHA256(ctx, j.Path, func() { progress(0) }) // a folder of parts has none
	return outcome, nil
}

// Serve is the child's side: it takes jobs from its standard input, one at a time, and reports
// to its output. It returns as soon as the input closes, so a worker never outlives its parent.
func Serve(ctx context.Context, spell option.Speller) error {
	// A read that blocks would hold a P, and keep the runtime's monitor awake to take it back.
	if err := syscall.SetNonblock(syscall.Stdin, true); err != nil {
		return err
	}
	jobs := gob.NewDecoder(os.NewFile(uintptr(syscall.Stdin), "jobs"))
	reporter := &reporter{out: gob.NewEncoder(os.Stdout), spell: spell}
	for {
		job := Job{spell: spell}
		if err := jobs.Decode(&job); err != nil {
			return fmt.Errorf("the parent process is gone: %w", err)
		}
		// With a single P, the runtime hands it from thread to thread at each slow call into C.
		runtime.GOMAXPROCS(max(job.Threads, min(job.Cores, 2)))
		go func() { reporter.finish(job.do(ctx, reporter.advance)) }()
	}
}

func (j *Job) do(ctx context.Context, progress func(float64)) (outcome Outcome, err error) {
	if err := analysis.Readable(j.Path); err != nil {
		return outcome, err
	}
	if j.Split {
		return j.split(ctx, progress)
	}
	m := analysis.Job{Reading: j.Reading, Testing: j.Testing, Out: j.folder(), Threads: j.Threads, Spell: j.spell, Progress: progress}
	if j.Latents != nil {
		outcome.Result, err = j.latents(ctx, &m)
		return outcome, err
	}
	if !j.Describe {
		outcome.Result, err = m.File(ctx, j.Path, j.Known)
		return outcome, err
	}
	description, err := ingest.Describe(j.Path)
	if err != nil {
		return outcome, analysis.Fault{Err: err}
	}
	var text strings.Builder
	err = description.WriteText(&text, j.spell)
	return Outcome{Message: text.String()}, err
}

type reporter struct {
	mu      sync.Mutex
	out     *gob.Encoder
	spell   option.Speller
	pending float64
	sent    time.Time
}

func (r *reporter) advance(done float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending += done; time.Since(r.sent) > 50*time.Millisecond {
		_ = r.out.Encode(event{Progress: r.pending})
		r.pending, r.sent = 0, time.Now()
	}
}

func (r *reporter) finish(outcome Outcome, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := event{Progress: r.pending}
	switch outcome.Status = analysis.Status(err); outcome.Status {
	case schemas.OK:
		last.Outcome = &outcome
	case "":
		last.Fatal = option.Spell(err, r.spell)
	default:
		_, rejected := errors.AsType[recording.Rejected](err)
		last.Outcome = &Outcome{Status: outcome.Status, Message: option.Spell(err, r.spell), Rejected: rejected}
	}
	r.pending = 0
	_ = r.out.Encode(last) // a parent that is gone ends Serve
}
