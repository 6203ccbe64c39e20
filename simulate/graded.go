package simulate

import (
	"math"
	"math/rand/v2"

	"neurovenn/recording"
)

// sharedNoise is a few fluctuations in log rate, by step, which the units of a recording follow more or less.
type sharedNoise [][]float64

func (s *Study) drawNoise(session int, end recording.Time) (noise sharedNoise) {
	const fluctuations = 3
	random := s.stream(noiseStream, session, 0)
	for len(noise) < fluctuations && s.SharedNoise > 0 {
		one := make([]float64, 1+int(end.Seconds()/step))
		for i := range one {
			one[i] = s.SharedNoise / math.Sqrt(fluctuations) * random.NormFloat64()
		}
		noise = append(noise, one)
	}
	return noise
}

// gains draws one unit's loadings, and returns the factor on its rate at each step. It returns nil if there is no noise.
func (noise sharedNoise) gains(random *rand.Rand) []float64 {
	if noise == nil {
		return nil
	}
	gains := make([]float64, len(noise[0]))
	for _, one := range noise {
		loading := 0.7 + 0.7*random.NormFloat64()
		for i, x := range one {
			gains[i] += loading * x
		}
	}
	for i, x := range gains {
		gains[i] = math.Exp(x)
	}
	return gains
}

// respondGraded appends a neuron's graded responses. The log of a response's size is the sum
// of the neuron's liking for each family that holds the concept, and of that for the concept itself.
func (c *Cohort) respondGraded(spikes []recording.Time, n *neuron, random *rand.Rand, r *Recorded) []recording.Time {
	const familySD, ownSD = 0.7, 0.4
	if c.Study.Graded == 0 {
		return spikes
	}
	logs := make([]float64, c.Study.Concepts)
	for concept := range logs {
		logs[concept] = ownSD*random.NormFloat64() - ownSD*ownSD/2
	}
	for _, f := range c.Families {
		liking := familySD*random.NormFloat64() - familySD*familySD/2
		for _, concept := range f.Concepts {
			logs[concept] += liking
		}
	}
	mean := c.Study.Graded * math.Sqrt(max(n.rate, 1)) * (1 - n.burst)
	for _, trial := range r.Recording.Trials {
		spikes = n.evoke(spikes, trial.Onset, mean*math.Exp(logs[r.Concepts[trial.Concept]])*n.gain(trialSD), n.spread)
	}
	return spikes
}
