package hdf5

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// Four readers take neighbouring tenths of 12 chunks, each of which takes a second of pretended time.
func TestChunksAreDecodedOnceAndInParallel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const chunks, size = 12, 10
		var loads atomic.Int64
		cache := chunkCache{capacity: 8, count: chunks, size: func(int) int { return size }}
		cache.load = func(dst []float64, index int) error {
			loads.Add(1)
			time.Sleep(time.Second)
			for i := range dst {
				dst[i] = float64(index*size + i)
			}
			return nil
		}
		start := time.Now()
		var next atomic.Int64
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				for at := int(next.Add(1)) - 1; at < chunks*size; at = int(next.Add(1)) - 1 {
					got := make([]float64, 1)
					if err := cache.read(got, at/size, at%size); err != nil || got[0] != float64(at) {
						t.Errorf("value %d is %v, %v", at, got, err)
					}
				}
			})
		}
		readers.Wait()
		if loads.Load() != chunks || time.Since(start) > chunks/2*time.Second || len(cache.chunks) != 0 {
			t.Errorf("%d loads in %v, and %d chunks left over", loads.Load(), time.Since(start), len(cache.chunks))
		}
	})
}
