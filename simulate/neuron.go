package simulate

import (
	"math"
	"math/rand/v2"
	"slices"

	"neurovenn/internal/seq"
	"neurovenn/recording"
)

const (
	tick     = recording.Second / 32000 // the sampling period
	deadTime = 2 * recording.Millisecond

	// The background rate is redrawn every step seconds. Its logarithm is a slow
	// Ornstein-Uhlenbeck drift plus noise that is new at each step.
	step       = 0.5
	driftTime  = 90.0
	driftSD    = 0.25
	flickerSD  = 0.45
	trialSD    = 0.45 // of the log strength of a response, from trial to trial
	conceptSD  = 0.3  // and from concept to concept
	strengthSD = 0.4  // and from unit to unit
	rateSD     = 0.9  // of the log background rate, from unit to unit

	lingerTime = 1.5 // seconds, over which what lingers of a response decays
)

// neuron fires events as a Poisson process of changing rate. Each event is a
// burst: after every spike another follows with probability burst.
type neuron struct {
	random          *rand.Rand
	rate, evoked    float64 // Hz; extra spikes per trial
	burst           float64
	latency, spread float64         // seconds
	preference      map[int]float64 // by concept, drawn when first needed
	spikes          []recording.Time
}

func newNeuron(random *rand.Rand, rate, evoked float64) *neuron {
	n := &neuron{random: random, preference: map[int]float64{}}
	n.rate = rate * math.Exp(rateSD*random.NormFloat64())
	// Extra spikes grow with the background's noise, so fast units are no harder to call.
	n.evoked = evoked * math.Sqrt(max(n.rate, 1)) * math.Exp(strengthSD*random.NormFloat64())
	n.burst = 0.05 + 0.3*random.Float64()
	n.latency = 0.18 + 0.17*random.Float64()
	n.spread = 0.07 + 0.08*random.Float64()
	return n
}

// logGain returns the logarithm of a log-normal factor whose mean is 1.
func logGain(random *rand.Rand, sd float64) float64 { return sd*random.NormFloat64() - sd*sd/2 }

// background fires until end, with a drift of the given SD. The neuron follows each of the
// recording's shared fluctuations, which are in log rate by step, with a loading that traits gives.
func (n *neuron) background(end recording.Time, sd float64, fluctuations [][]float64, traits *rand.Rand) {
	loadings := seq.Make(len(fluctuations), func(int) float64 { return 0.7 + 0.7*traits.NormFloat64() })
	memory := math.Exp(-step / driftTime)
	kick := sd * math.Sqrt(1-memory*memory)
	drift := sd * n.random.NormFloat64()
	mean := n.rate * (1 - n.burst) * step * math.Exp(-(sd*sd+flickerSD*flickerSD)/2)
	next := n.random.ExpFloat64() // the expected number of events until the next one
	for start := 0.0; start < end.Seconds(); start += step {
		drift = memory*drift + kick*n.random.NormFloat64()
		change := drift + flickerSD*n.random.NormFloat64()
		for i, loading := range loadings {
			change += loading * fluctuations[i][int(start/step)]
		}
		events := mean * math.Exp(change)
		for ; next < events; next += n.random.ExpFloat64() {
			n.fire(start + step*next/events)
		}
		next -= events
	}
}

// respond fires the extra spikes of one trial. After the latency, their rate rises
// and decays as t·exp(−t/spread). Lingering times as many follow, and fade slowly.
func (n *neuron) respond(onset recording.Time, concept int, lingering float64) {
	if n.preference[concept] == 0 {
		n.preference[concept] = math.Exp(logGain(n.random, conceptSD))
	}
	events := n.evoked * (1 - n.burst) * n.preference[concept] * math.Exp(logGain(n.random, trialSD))
	n.evoke(onset, events, n.spread)
	if lingering > 0 {
		n.evoke(onset, lingering*events, lingerTime)
	}
}

// tire responds on every trial, with so many spikes at first, and decays over 20 to 100 trials.
func (n *neuron) tire(trials []recording.Trial, first float64) {
	decay := 20 + 80*n.random.Float64()
	for i, trial := range trials {
		n.evoke(trial.Onset, first*(1-n.burst)*math.Exp(-float64(i)/decay), n.spread)
	}
}

// evoke fires about so many events, which rise within spread of the latency and fall within decay.
func (n *neuron) evoke(onset recording.Time, events, decay float64) {
	for next := n.random.ExpFloat64(); next < events; next += n.random.ExpFloat64() {
		delay := n.latency + n.spread*(n.random.ExpFloat64()+decay/n.spread*n.random.ExpFloat64())
		n.fire(onset.Seconds() + delay)
	}
}

// fire starts a burst at t seconds.
func (n *neuron) fire(t float64) {
	for ; ; t += 0.003 + 0.005*n.random.ExpFloat64() {
		n.spikes = append(n.spikes, recording.Time(t/tick.Seconds())*tick)
		if n.random.Float64() >= n.burst {
			return
		}
	}
}

// sorted deals the spikes among the units that the neuron is sorted into. It drops
// each that follows another within the dead time, and loses a proportion of the rest.
func (n *neuron) sorted(pieces int, losing *rand.Rand, lost float64) [][]recording.Time {
	slices.Sort(n.spikes)
	trains, last := make([][]recording.Time, pieces), -deadTime
	trains[0] = make([]recording.Time, 0, len(n.spikes)/pieces)
	for _, t := range n.spikes {
		if t-last < deadTime {
			continue
		}
		last = t
		if piece := n.random.IntN(pieces); lost == 0 || losing.Float64() >= lost {
			trains[piece] = append(trains[piece], t)
		}
	}
	return trains
}
