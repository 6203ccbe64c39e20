package latent

import (
	"sync"
	"sync/atomic"
)

// crew is a pass for each goroutine.
type crew []*pass

func (m *Model) newCrew(jobs int) crew {
	c := make(crew, max(jobs, 1))
	for i := range c {
		c[i] = m.newPass()
	}
	return c
}

// each does n tasks. Which pass gets which is left to chance, so a task must
// put its result in a place of its own.
func (c crew) each(n int, task func(p *pass, i int)) {
	var next atomic.Int64
	work := func(p *pass) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			task(p, i)
		}
	}
	var others sync.WaitGroup
	for _, p := range c[1:max(min(len(c), n), 1)] {
		others.Go(func() { work(p) })
	}
	work(c[0])
	others.Wait()
}
