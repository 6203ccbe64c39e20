package groups

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/schemas"
)

// Selectivity is what the response test says of one neuron.
type Selectivity struct {
	Origin
	// Weight is how many separate units were joined in it by their tuning. Units that
	// respond to nothing cannot be joined so, and a proportion must count both kinds alike.
	Weight float64

	Units, Cells int       // that it was sorted into, and those of them with a call
	Chance       float64   // how many of its units false calls alone would make cells
	Latencies    []float64 // of its responses, where known

	Tests int       // of its units, one for each concept that each saw
	Hits  []float64 // the z-scores of those that passed at p = 0.001
}

// Chance is what is known of the false calls that all neurons share.
type Chance struct {
	CallError     float64 // the relative standard error of the neurons' chances
	Hit, HitError float64 // the probability of a hit for an ignored concept, and its relative standard error
}

// Areas describes all the neurons, and then each area's.
func Areas(neurons []Selectivity, chance Chance) (areas []schemas.Area) {
	for _, s := range Samples(assemblies.All(len(neurons)), func(n int) Origin { return neurons[n].Origin }) {
		cells, weight := 0, 0.0
		// With a proportion s selective, and a chance f for the others, s + (1 − s)·f are cells.
		replicates := s.sums(func(n int) sums {
			u := &neurons[n]
			cells, weight = cells+min(u.Cells, 1), weight+u.Weight
			cell, f := float64(u.Cells)/float64(u.Units), u.Chance/float64(u.Units)
			return sums{y: (cell - f) * u.Weight, n: (1 - f) * u.Weight}
		})
		selective := netShare(replicates, weight, chance.CallError)
		called, sparse := sparseness(neurons, s, chance)
		timed, latency := medianLatency(neurons, s)
		areas = append(areas, schemas.Area{
			Area: s.Area, Subjects: s.Subjects, Neurons: len(s.Neurons), ConceptCells: cells, Replicates: s.Level,
			Selective: selective.Value, SelectiveLow: selective.Low, SelectiveHigh: selective.High,
			Called: called, Sparseness: sparse.Value, SparsenessLow: sparse.Low, SparsenessHigh: sparse.High,
			LatencyNeurons: timed, Latency: latency.Value, LatencyLow: latency.Low, LatencyHigh: latency.High,
		})
	}
	return areas
}

// netShare finds the interval among the gross shares, which are the binomial ones, and takes the chance out of its ends.
func netShare(replicates []sums, neurons, chanceError float64) Estimate {
	net := newJackknife(replicates, sums.share)
	if !(net.total.n > 0) {
		return unknown()
	}
	chance, gross := 1-net.total.n/neurons, net
	gross.value, gross.total.n = chance+(1-chance)*net.value, neurons
	extra := chance * chanceError * (1 - net.value)
	gross.variance = net.variance*(1-chance)*(1-chance) + extra*extra
	e := gross.interval(level)
	without := func(share float64) float64 { return max(0, (share-chance)/(1-chance)) }
	return Estimate{without(e.Value), without(e.Low), without(e.High)}
}

// medianLatency takes its interval from that of the proportion of the neurons below it.
func medianLatency(neurons []Selectivity, s Sample) (int, Estimate) {
	own := map[int]float64{}
	for _, n := range s.Neurons {
		if all := neurons[n].Latencies; len(all) > 0 {
			own[n] = quantile(slices.Sorted(slices.Values(all)), 0.5)
		}
	}
	sorted, e := slices.Sorted(maps.Values(own)), unknown()
	if len(sorted) == 0 {
		return 0, e
	}
	e.Value = quantile(sorted, 0.5)
	below := newJackknife(s.sums(func(n int) sums {
		if latency, timed := own[n]; timed {
			return sums{y: float64(1+cmp.Compare(e.Value, latency)) / 2, n: 1} // a tie counts half
		}
		return sums{}
	}), sums.share)
	below.value = 0.5
	// The least and the greatest of fewer than six miss the median more often than the level allows.
	if shares := below.interval(level); !math.IsNaN(shares.Low) && len(sorted) >= 6 {
		e.Low, e.High = quantile(sorted, shares.Low), quantile(sorted, shares.High)
	}
	return len(sorted), e
}

// quantile interpolates among sorted values, the i-th of n standing at (i + ½)/n.
func quantile(sorted []float64, p float64) float64 {
	at := min(max(p*float64(len(sorted))-0.5, 0), float64(len(sorted)-1))
	below, above := sorted[int(at)], sorted[int(math.Ceil(at))]
	return below + (at-math.Floor(at))*(above-below)
}

// sparseness is the probability that a neuron responds to a concept. Some responses are too weak to
// be called, so the proportion of the tests that are, net of false calls, is divided by the sensitivity of the test.
func sparseness(neurons []Selectivity, s Sample, chance Chance) (called float64, corrected Estimate) {
	var byStrength [strengths]float64
	var tests, hits, cells float64
	replicates := s.sums(func(n int) sums {
		u := &neurons[n]
		weight, tried, passed := u.Weight/float64(u.Units), float64(u.Tests), float64(len(u.Hits))
		for _, z := range u.Hits {
			byStrength[place(edges[1:strengths], z)] += weight
		}
		tests, hits, cells = tests+weight*tried, hits+weight*passed, cells+u.Weight*min(passed, 1)
		return sums{y: weight * (passed - chance.Hit*tried), n: weight * (1 - chance.Hit) * tried}
	})
	net := netShare(replicates, tests, chance.HitError)
	// A neuron's responses are about equally strong, so the likelihood counts each neuron once.
	found, least := sensitivity(byStrength, tests, chance.Hit, max(cells, 1)/max(hits, 1))
	// The lower end holds even if no response was missed. At the upper end, the two errors add in quadrature.
	value := net.Value / found
	high := value + math.Hypot((net.High-net.Value)/found, net.Value/least-value)
	return net.Value, Estimate{min(value, 1), net.Low, min(high, 1)}
}

// Hits are sorted by their z-scores into so many strengths. The last is open, since a permutation test's z-scores saturate.
const strengths = 3

var edges = [strengths + 1]float64{pool.CallZ, 3.75, 4.5, math.Inf(1)}

// sensitivity returns the posterior of the probability that a response is a hit, from how the hits
// crowd at the threshold. A response's z-score is N(μ, 1), with μ log-normal. The prior is flat
// over a grid of medians from 2.5 to 20, and of log spreads up to 1.
func sensitivity(hits [strengths]float64, tests, chance, weight float64) (median, low float64) {
	const medians, spreads, quantiles = 40, 8, 20
	normal := distuv.UnitNormal
	var found, posterior []float64
	for i := range medians * spreads {
		centre, spread := 2.5*math.Pow(8, float64(i/spreads)/(medians-1)), float64(i%spreads+1)/spreads
		var above [strengths + 1]float64
		for q := range quantiles {
			mean := centre * math.Exp(spread*normal.Quantile((float64(q)+0.5)/quantiles))
			for b := range strengths {
				above[b] += normal.CDF(mean-edges[b]) / quantiles
			}
		}
		responses, logLikelihood := max(floats.Sum(hits[:])-chance*tests, 0)/above[0], 0.0
		for b, n := range hits {
			null := chance * (normal.Survival(edges[b]) - normal.Survival(edges[b+1])) / normal.Survival(edges[0])
			expected := responses*(above[b]-above[b+1]) + tests*null + 1e-12
			logLikelihood += weight * (n*math.Log(expected) - expected)
		}
		found, posterior = append(found, above[0]), append(posterior, logLikelihood)
	}
	best := floats.Max(posterior)
	for i := range posterior {
		posterior[i] = math.Exp(posterior[i] - best)
	}
	stat.SortWeighted(found, posterior)
	return stat.Quantile(0.5, stat.Empirical, found, posterior), stat.Quantile(level/2, stat.Empirical, found, posterior)
}

// SparsenessMethod describes the areas' sparseness for a paper.
func SparsenessMethod() string {
	return "Sparseness was the probability that a neuron responds to a concept: the proportion of all pairs of neuron and concept " +
		"with a response at p < 0.001, net of false calls, divided by the sensitivity of the test. " +
		"The sensitivity was estimated by fitting a log-normal distribution of effects to the z-scores above that threshold, " +
		"and its uncertainty is in the interval, whose lower end assumes that no response was missed."
}
