package assemblies

import (
	"context"
	"sync/atomic"

	"neurovenn/internal/parallel"
)

// budget bounds a search by counting its steps, so that where it stops depends on
// neither the clock nor the number of cores. A step is meant to take about a nanosecond.
type budget struct {
	ctx    context.Context
	jobs   int
	limit  int64
	used   atomic.Int64
	parent *budget
}

// part returns a budget for a fraction of what is left, whose steps count against b too.
func (b *budget) part(fraction float64) *budget {
	return &budget{ctx: b.ctx, jobs: b.jobs, limit: int64(fraction * float64(b.limit-b.used.Load())), parent: b}
}

// spend counts steps, unless b is nil. It is safe for concurrent use.
func (b *budget) spend(steps int) {
	for ; b != nil; b = b.parent {
		b.used.Add(int64(steps))
	}
}

// spent reports whether the search must stop. Parallel tasks must not ask: the result would depend on their timing.
func (b *budget) spent() bool { return b.used.Load() >= b.limit || b.cancelled() }

func (b *budget) cancelled() bool { return b.ctx.Err() != nil }

// inParallel returns the results of tasks 0..n-1, of which a worker takes a batch at a time. Once b is cancelled, they are zero.
func inParallel[T any](b *budget, n, batch int, task func(i int) T) []T {
	results := make([]T, n)
	_ = parallel.Each(b.ctx, (n+batch-1)/batch, b.jobs, func(_, k int) {
		for i := k * batch; i < min((k+1)*batch, n); i++ {
			results[i] = task(i)
		}
	})
	return results
}
