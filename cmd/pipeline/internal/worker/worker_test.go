package worker_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"neurovenn/cmd/pipeline/internal/worker"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/option"
	"neurovenn/schemas"
	"neurovenn/simulate"
)

const trouble, starts = "WORKER_TEST_TROUBLE", "WORKER_TEST_STARTS"

// TestMain lets the test binary be the worker, or one that crashes or hangs.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != worker.Command {
		os.Exit(m.Run())
	}
	if log, err := os.OpenFile(os.Getenv(starts), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err == nil {
		fmt.Fprintln(log, os.Getpid())
	}
	switch os.Getenv(trouble) {
	case "crash":
		fmt.Fprintln(os.Stderr, "double free\nand a long trace")
		os.Exit(2)
	case "hang":
		time.Sleep(time.Hour)
	}
	if worker.Serve(context.Background(), func(n option.Name) string { return "<" + string(n) + ">" }) != nil {
		os.Exit(1)
	}
}

func newJob(t *testing.T) worker.Job {
	study := simulate.DefaultStudy()
	study.Recordings, study.Units = 1, 30
	cohort, err := study.Draw()
	if err != nil {
		t.Fatal(err)
	}
	job := worker.Job{Dir: columnar.Dir{Path: t.TempDir()}}
	job.Path, job.Testing, job.Threads = filepath.Join(t.TempDir(), "day.nwb"), response.DefaultOptions(), 1
	if err := cohort.Record(0).WriteNWB(job.Path); err != nil {
		t.Fatal(err)
	}
	return job
}

func run(ctx context.Context, job worker.Job, stall time.Duration) (worker.Outcome, error) {
	child := &worker.Child{Stall: stall}
	defer child.Stop()
	return child.Run(ctx, job, func(float64) {})
}

func TestAWorkerWritesTablesUnlessTheFileIsKnown(t *testing.T) {
	job, done := newJob(t), 0.0
	child := &worker.Child{Stall: time.Minute}
	defer child.Stop()
	outcome, err := child.Run(t.Context(), job, func(share float64) { done += share })
	if err != nil || outcome.Status != schemas.OK || done < 0.999 || done > 1.001 {
		t.Fatalf("got %+v, %v, with progress %g", outcome, err, done)
	}
	if counts, err := columnar.Read(t.Context(), job.Dir, schemas.Counts); err != nil || len(counts) != 30*outcome.Result.Row.Trials {
		t.Errorf("got %d counts, %v", len(counts), err)
	}
	job.Known, job.Dir.Path = outcome.Result.SHA256, t.TempDir()
	outcome, err = run(t.Context(), job, time.Minute)
	if written, _ := os.ReadDir(job.Dir.Path); err != nil || outcome.Status != schemas.OK || outcome.Result != nil || len(written) > 0 {
		t.Errorf("for a known file got %+v, %v, %v", outcome, err, written)
	}
}

func TestARecordingsTroubleIsAnOutcome(t *testing.T) {
	for want, cause := range map[string]func(*testing.T, *worker.Job){
		"crashed (double free):": func(t *testing.T, _ *worker.Job) { t.Setenv(trouble, "crash") },
		"hung for":               func(t *testing.T, _ *worker.Job) { t.Setenv(trouble, "hang") },
		"no such file":           func(_ *testing.T, j *worker.Job) { j.Path += ".gone" },
		"<Units>":                func(_ *testing.T, j *worker.Job) { j.Reading.Units = []string{"absent<1"} },
	} {
		t.Run(want, func(t *testing.T) {
			job, stall := newJob(t), time.Minute
			if cause(t, &job); os.Getenv(trouble) == "hang" {
				stall = 100 * time.Millisecond
			}
			if outcome, err := run(t.Context(), job, stall); err != nil || outcome.Status != schemas.Failed || !strings.Contains(outcome.Message, want) {
				t.Errorf("got %+v, %v", outcome, err)
			}
		})
	}
}

func TestOurOwnTroubleIsAnError(t *testing.T) {
	job := newJob(t)
	job.Dir.Path = job.Path // no folder
	if outcome, err := run(t.Context(), job, time.Minute); err == nil {
		t.Errorf("with nowhere to write got %+v", outcome)
	}
	t.Setenv(trouble, "hang")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := run(ctx, job, time.Minute); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("after the deadline got %v", err)
	}
}

func TestAChildServesUntilItHasTrouble(t *testing.T) {
	job, log := newJob(t), filepath.Join(t.TempDir(), "starts")
	t.Setenv(starts, log)
	child := &worker.Child{Stall: time.Minute}
	defer child.Stop()
	step := func(path string, status schemas.Status, started int) (last int) {
		t.Helper()
		job := job
		job.Path, job.Dir.Path = path, t.TempDir()
		outcome, err := child.Run(t.Context(), job, func(float64) {})
		text, _ := os.ReadFile(log)
		pids := strings.Fields(string(text))
		if err != nil || outcome.Status != status || len(pids) != started {
			t.Fatalf("got %+v, %v, from the children %v", outcome, err, pids)
		}
		last, _ = strconv.Atoi(pids[started-1])
		return last
	}
	step(job.Path, schemas.OK, 1)
	step(job.Path, schemas.OK, 1)
	step(log, schemas.Failed, 1)
	if err := syscall.Kill(step(job.Path, schemas.OK, 2), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	step(job.Path, schemas.OK, 3) // is not blamed for that death
}
