package stage

import (
	"context"
	"fmt"
	"io"
	"os"

	"neurovenn/internal/console"
	"neurovenn/internal/worker"
	"neurovenn/schemas"
)

// Inspect describes a file. A worker opens it, as it may be a damaged one.
func Inspect(ctx context.Context, path string, out io.Writer) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	outcome, err := worker.Spawner{Program: program, Stall: worker.DefaultStall}.Run(ctx, worker.Job{Path: path, Describe: true, Threads: 1}, func(float64) {})
	if err != nil {
		return err
	}
	if outcome.Status != schemas.OK {
		return fmt.Errorf("%s: %s", path, outcome.Message)
	}
	_, err = io.WriteString(out, console.Printable(outcome.Message))
	return err
}
