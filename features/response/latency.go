package response

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"neurovenn/features/counts"
	"neurovenn/internal/seq"
	"neurovenn/recording"
)

const (
	latencyCells = 300 // divide the time that is searched: 5 ms each by default

	// A latency is given if its central credible interval of this probability lies after the
	// onset, and spans at most this proportion of the time from the onset to the window's end.
	latencyCredibility = 0.8
	latencyWidth       = 0.25
)

// latency returns when the response to the g-th concept seen begins, in seconds:
// the posterior median of the time at which its pooled trials step up from one
// Poisson rate to another. It is NaN unless the trials pin that time down.
func (a *Analyzer) latency(spikes []recording.Time, g int) float64 {
	opt, group := &a.design.opt, a.TrialsOf(g)
	// The search starts before the onset, so that a rise that was under way shows as one.
	after := recording.Span{Start: min(0, opt.Window.Start), End: opt.Window.End}
	span := recording.Span{Start: max(opt.Baseline.Start, after.Start-after.Length()/2), End: after.End}
	pooled := make([]int32, latencyCells)
	for _, i := range group {
		own := span.Shift(a.onsets[i])
		counts.Histogram(pooled, counts.Find(spikes, own), own)
	}
	cell := span.Length().Seconds() / latencyCells
	first := int((a.result.Responses[g].Window.Start - span.Start).Seconds() / cell)
	end := first + endOfRise(pooled[first:], a.restingRate(g)*cell*float64(len(group)))
	times, weights := stepPosterior(pooled[:end])
	if len(times) == 0 {
		return math.NaN()
	}
	at := func(p float64) float64 {
		return span.Start.Seconds() + stat.Quantile(p, stat.Empirical, times, weights)*cell
	}
	low, high := at((1-latencyCredibility)/2), at((1+latencyCredibility)/2)
	if low <= after.Start.Seconds() || high-low > latencyWidth*after.Length().Seconds() {
		return math.NaN()
	}
	return math.Round(at(0.5)*1e9) / 1e9
}

// restingRate returns the baseline rate that the g-th concept's response rises
// from, with half a spike added so that it is never zero.
func (a *Analyzer) restingRate(g int) float64 {
	responses := a.result.Responses
	if a.design.Blocked() {
		responses = responses[g : g+1]
	}
	var sum, trials float64
	for i := range responses {
		sum += responses[i].BaselineRate * float64(responses[i].Trials)
		trials += float64(responses[i].Trials)
	}
	return (sum + 0.5/a.design.opt.Baseline.Length().Seconds()) / trials
}

// endOfRise returns the end of the stretch whose counts most exceed rest per cell,
// or 0 if none does. It alternates between the raised rate of the stretch and the
// best stretch for that rate, which is a maximum-sum run of log likelihood ratios.
func endOfRise(counts []int32, rest float64) (end int) {
	raised := 1.5 * rest
	for range 4 {
		gain, cost := math.Log(raised/rest), raised-rest
		var best, run float64
		var start, spikes int
		for i, count := range counts {
			if run <= 0 {
				run, start, spikes = 0, i, 0
			}
			run += float64(count)*gain - cost
			spikes += int(count)
			if run > best {
				best, end, raised = run, i+1, float64(spikes)/float64(i+1-start)
			}
		}
	}
	return end
}

// stepPosterior returns the cells at which the counts may step up from one rate to another,
// and their weights. A step's likelihood is Poisson at the best rate for either side.
func stepPosterior(counts []int32) (cells, weights []float64) {
	all, before := seq.Sum(counts, func(count int32) float64 { return float64(count) }), 0.0
	fit := func(spikes float64, cells int) float64 { return spikes * math.Log(max(spikes, 1)/float64(cells)) }
	cells, weights, most := make([]float64, 0, len(counts)), make([]float64, 0, len(counts)), math.Inf(-1)
	for s, count := range counts {
		if before*float64(len(counts)) < all*float64(s) {
			logWeight := fit(before, s) + fit(all-before, len(counts)-s)
			cells, weights, most = append(cells, float64(s)), append(weights, logWeight), max(most, logWeight)
		}
		before += float64(count)
	}
	for i, logWeight := range weights {
		weights[i] = math.Exp(logWeight - most)
	}
	return cells, weights
}
