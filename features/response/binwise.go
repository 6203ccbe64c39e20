package response

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"neurovenn/features/counts"
	"neurovenn/internal/seq"
	"neurovenn/recording"
)

const (
	binwiseSteps = 20 // divide the tested span equally, and each bin is two of them
	minRate      = 2  // of a response, in Hz over the tested span
)

// binwise is the criterion of Mormann's lab. Each of 19 overlapping bins is
// compared, by a two-sided rank-sum test, with the baselines of all the unit's
// trials, scaled to the length of a bin. Simes' rule adjusts all 19 p-values, and
// the least counts among the bins whose median exceeds the baseline's. More than half
// of the trials must have a spike, and the rate must be at least 2 Hz.
type binwise struct {
	span, baseline recording.Time        // their lengths
	steps          [][binwiseSteps]int32 // by trial
	baselines      []int32               // sorted
	ties           float64               // Σ t³ − t over their runs of equal values
}

func newBinwise(span, baseline recording.Span, onsets, spikes []recording.Time, baselines []int32) *binwise {
	b := &binwise{span: span.Length(), baseline: baseline.Length(), baselines: slices.Sorted(slices.Values(baselines))}
	b.steps = make([][binwiseSteps]int32, len(onsets))
	for i, onset := range onsets {
		spikes = counts.Histogram(b.steps[i][:], spikes, span.Shift(onset))
	}
	for _, n := range runs(b.baselines) {
		b.ties += tieTerm(n)
	}
	return b
}

// pValue tests the trials of one concept.
func (b *binwise) pValue(trials []int32) float64 {
	var spikes, active int
	for _, trial := range trials {
		own := seq.Sum(b.steps[trial][:], func(count int32) int { return int(count) })
		spikes, active = spikes+own, active+min(own, 1)
	}
	if 2*active <= len(trials) || float64(spikes)*1e9 < minRate*float64(len(trials))*float64(b.span) {
		return 1
	}
	type test struct {
		p     float64
		rises bool
	}
	bins, sample, least := make([]test, binwiseSteps-1), make([]int32, len(trials)), 1.0
	for bin := range bins {
		for i, trial := range trials {
			sample[i] = b.steps[trial][bin] + b.steps[trial][bin+1]
		}
		slices.Sort(sample)
		bins[bin] = test{b.rankSum(sample), b.scaled(twiceMedian(sample)) > float64(twiceMedian(b.baselines))}
	}
	slices.SortFunc(bins, func(a, b test) int { return cmp.Compare(a.p, b.p) })
	for i, bin := range bins {
		if bin.rises {
			least = min(least, bin.p*float64(len(bins))/float64(i+1))
		}
	}
	return least
}

// scaled returns a bin's count at the length of a baseline. It divides last, so that equal rates tie exactly.
func (b *binwise) scaled(count int32) float64 {
	return float64(count) * float64(binwiseSteps*b.baseline) / float64(2*b.span)
}

// rankSum returns the two-sided p-value of a sorted sample against the baselines, by
// the normal approximation with corrections for ties and continuity.
func (b *binwise) rankSum(sample []int32) float64 {
	wins, ties := 0.0, b.ties
	for count, n := range runs(sample) {
		scaled := b.scaled(count)
		below := sort.Search(len(b.baselines), func(i int) bool { return float64(b.baselines[i]) >= scaled })
		equal := sort.Search(len(b.baselines), func(i int) bool { return float64(b.baselines[i]) > scaled }) - below
		wins += float64(n) * (float64(below) + float64(equal)/2)
		ties += tieTerm(n+equal) - tieTerm(equal)
	}
	n, m := float64(len(sample)), float64(len(b.baselines))
	variance := n * m / 12 * (n + m + 1 - ties/((n+m)*(n+m-1)))
	if variance <= 0 {
		return 1
	}
	return min(1, math.Erfc((math.Abs(wins-n*m/2)-0.5)/math.Sqrt(2*variance)))
}

// runs yields each distinct one of some sorted values, and how often it occurs.
func runs[T int | int32](sorted []T) iter.Seq2[T, int] {
	return func(yield func(T, int) bool) {
		for n := 0; len(sorted) > 0; sorted = sorted[n:] {
			if n, _ = slices.BinarySearch(sorted, sorted[0]+1); !yield(sorted[0], n) {
				return
			}
		}
	}
}

func twiceMedian(sorted []int32) int32 { return sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2] }

func tieTerm(n int) float64 { t := float64(n); return t*t*t - t }
