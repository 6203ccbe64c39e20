// Package parallel is the one loop that shares tasks among goroutines.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns jobs, or the number of cores if jobs is not positive.
func Workers(jobs int) int {
	if jobs > 0 {
		return jobs
	}
	return runtime.GOMAXPROCS(0)
}

// For calls do for each task from 0 to tasks-1, on up to Workers(jobs)
// goroutines, which are numbered so that each can have scratch space of its own.
// Tasks start in order, and none starts after one has failed or ctx has ended.
// The error is that of the lowest failed task, whatever the number of jobs.
func For(ctx context.Context, tasks, jobs int, do func(worker, task int) error) error {
	var next atomic.Int64
	faults := make([]error, max(tasks, 0))
	work := func(worker int) {
		for task := int(next.Add(1) - 1); task < tasks && ctx.Err() == nil; task = int(next.Add(1) - 1) {
			if err := do(worker, task); err != nil {
				faults[task] = err
				next.Store(int64(tasks))
			}
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(Workers(jobs), tasks); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	return cmp.Or(context.Cause(ctx), cmp.Or(faults...))
}

// Each is [For] for tasks that cannot fail.
func Each(ctx context.Context, tasks, jobs int, do func(worker, task int)) error {
	return For(ctx, tasks, jobs, func(worker, task int) error {
		do(worker, task)
		return nil
	})
}
