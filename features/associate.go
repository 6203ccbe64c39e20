package features

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"neurovenn/features/internal/curveball"
)

// Association says whether two concepts' assemblies overlap more than chance.
type Association struct {
	A, B     int     // concepts, A < B
	Observed int     // neurons called for both
	Expected float64 // and the number that chance would give
	// Overlap is the estimated intersection over the mean size of the two
	// assemblies, from 0 to 1.
	Overlap        float64
	PValue, QValue float64
	Associated     bool // QValue is at most the false-discovery rate
}

// Associations tests every pair of concepts that was shown together, in the
// order of A, then B. Chance is the calls reshuffled within each recording, so
// that each neuron and each concept keeps its number of calls. Of units that
// share spikes, one takes part in the test.
func (p *Pool) Associations(ctx context.Context, opt PoolOptions) ([]Association, error) {
	opt.Order = 2
	x, err := p.Intersections(ctx, opt)
	if err != nil {
		return nil, err
	}
	pairs := pairEstimates(p.data.Concepts, x)
	nulls, err := p.pairNulls(ctx, pairs, opt)
	if err != nil {
		return nil, err
	}
	pValues, echoes := make([]float64, len(pairs)), p.echoedPairs(pairs)
	for i, null := range nulls {
		pValues[i] = null.Tail(pairs[i].observed - echoes[i])
	}
	associations := make([]Association, len(pairs))
	for i, q := range qValues(pValues) {
		pair := pairs[i]
		associations[i] = Association{
			A: pair.concepts[0], B: pair.concepts[1], Observed: pair.observed, Expected: nulls[i].Mean, Overlap: pair.overlap,
			PValue: pValues[i], QValue: q, Associated: q <= opt.fdr(),
		}
	}
	return associations, nil
}

// pairEstimate is the intersection of two assemblies.
type pairEstimate struct {
	concepts         [2]int
	observed, tested int
	share, overlap   float64 // of the neurons, and of the two assemblies
}

// pairEstimates returns the pairs among the intersections, in their order.
func pairEstimates(concepts int, x Intersections) []pairEstimate {
	shares := make([]float64, concepts)
	pairs := make([]pairEstimate, 0, len(x.Rows))
	for _, row := range x.Rows {
		neurons := float64(x.Rows[0].Tested)
		if x.Local {
			neurons = float64(row.Tested)
		}
		switch share := row.Size / neurons; len(row.Concepts) {
		case 1:
			shares[row.Concepts[0]] = share
		case 2:
			// No intersection exceeds an assembly, and an assembly has at least a neuron.
			a, b := shares[row.Concepts[0]], shares[row.Concepts[1]]
			overlap := min(share, a, b) / max((a+b)/2, 1/neurons)
			pairs = append(pairs, pairEstimate{[2]int(row.Concepts), row.Observed, row.Tested, share, overlap})
		}
	}
	return pairs
}

// echoedPairs counts, for each pair, the echoes among the neurons called for both.
func (p *Pool) echoedPairs(pairs []pairEstimate) []int {
	echoes := make([]int, len(pairs))
	for _, unit := range p.data.Units {
		for i, a := range unit.Called {
			if !unit.Echo {
				break
			}
			for _, b := range unit.Called[i+1:] {
				at, _ := findPair(pairs, [2]int{a, b})
				echoes[at]++
			}
		}
	}
	return echoes
}

func findPair(pairs []pairEstimate, concepts [2]int) (int, bool) {
	return slices.BinarySearchFunc(pairs, concepts, func(pair pairEstimate, key [2]int) int {
		return cmp.Or(pair.concepts[0]-key[0], pair.concepts[1]-key[1])
	})
}

// pairNulls sums each pair's null distribution over the recordings.
func (p *Pool) pairNulls(ctx context.Context, pairs []pairEstimate, opt PoolOptions) ([]curveball.Count, error) {
	var blocks [][]curveball.Row
	index := map[int]int{}
	for _, unit := range p.data.Units {
		if len(unit.Called) == 0 || unit.Echo {
			continue
		}
		if _, known := index[unit.Recording]; !known {
			index[unit.Recording], blocks = len(blocks), append(blocks, nil)
		}
		b := index[unit.Recording]
		blocks[b] = append(blocks[b], curveball.Row{Allowed: p.data.Shown[unit.Shown], Ones: unit.Called})
	}
	nulls := make([]curveball.Count, len(pairs))
	jobs := opt.Jobs
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	// Batches bound the memory, and fix the order of the sums.
	for start := 0; start < len(blocks); start += jobs {
		batch := make([][]curveball.Pair, min(jobs, len(blocks)-start))
		var workers errgroup.Group
		for i := range batch {
			workers.Go(func() (err error) {
				batch[i], err = curveball.Null(ctx, blocks[start+i], rand.New(rand.NewPCG(opt.Seed, uint64(start+i))))
				return err
			})
		}
		if err := workers.Wait(); err != nil {
			return nil, err
		}
		for _, block := range batch {
			for _, pair := range block {
				if i, found := findPair(pairs, [2]int{pair.A, pair.B}); found {
					nulls[i].Add(pair.Count)
				}
			}
		}
	}
	return nulls, nil
}

// qValues is Benjamini and Hochberg's adjustment: the lowest false-discovery
// rate at which each test is a discovery.
func qValues(pValues []float64) []float64 {
	var order []int
	for i, p := range pValues {
		if p < 1 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(pValues[a], pValues[b]) })
	q, least := slices.Repeat([]float64{1}, len(pValues)), 1.0
	for rank, i := range slices.Backward(order) {
		least = min(least, pValues[i]*float64(len(pValues))/float64(rank+1))
		q[i] = least
	}
	return q
}
