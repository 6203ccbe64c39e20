package features_test

import (
	"flag"
	"fmt"
	"math"
	"sync"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/internal/parallel"
)

var shift = flag.Uint64("shift", 0, "add this to the seeds of the statistical tests, none of which may depend on its own")

// eachSeed visits so many seeds side by side.
func eachSeed(t testing.TB, seeds int, visit func(seed uint64)) {
	t.Helper()
	if err := parallel.Each(t.Context(), seeds, 0, func(_, i int) { visit(*shift + uint64(i)) }); err != nil {
		t.Fatal(err)
	}
}

// attempt is a test on one seed, whose errors are only noted.
type attempt struct {
	testing.TB
	errors []string
}

func (a *attempt) Errorf(format string, values ...any) {
	a.errors = append(a.errors, fmt.Sprintf(format, values...))
}

// onMostSeeds fails if a check does on more than the allowed number of seeds.
func onMostSeeds(t *testing.T, seeds, allowed int, check func(t testing.TB, seed uint64)) {
	t.Helper()
	var mu sync.Mutex
	failures := map[uint64][]string{}
	eachSeed(t, seeds, func(seed uint64) {
		a := &attempt{TB: t}
		check(a, seed)
		if mu.Lock(); a.errors != nil {
			failures[seed] = a.errors
		}
		mu.Unlock()
	})
	if t.Logf("%d of %d seeds fail", len(failures), seeds); len(failures) > allowed {
		t.Errorf("at most %d may: %v", allowed, failures)
	}
}

// figures are what one simulated study gave, by name.
type figures map[string]float64

// meanOverSeeds averages each figure.
func meanOverSeeds(t testing.TB, seeds int, measure func(seed uint64) figures) figures {
	t.Helper()
	var mu sync.Mutex
	means := figures{}
	eachSeed(t, seeds, func(seed uint64) {
		one := measure(seed)
		mu.Lock()
		defer mu.Unlock()
		for name, figure := range one {
			means[name] += figure / float64(seeds)
		}
	})
	t.Log(means)
	return means
}

// covers reports whether 95% intervals could have held the truth so seldom, by a binomial test at 0.005.
func covers(held, intervals float64) bool {
	return distuv.Binomial{N: math.Round(intervals), P: 0.95}.CDF(math.Round(held)) > 0.005
}

func oneIf(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}
