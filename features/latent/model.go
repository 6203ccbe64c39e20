package latent

import (
	"errors"
	"slices"
)

// Model is a fitted model. It is plain data, and as JSON it is the saved form.
type Model struct {
	Kind   Kind  `json:"kind"`
	Noise  Noise `json:"noise"`
	Units  int   `json:"units"`
	Dims   int   `json:"dims"`
	Hidden []int `json:"hidden"`

	// The recognition network reads (value - Centre)·Gain, with the square root of a count
	// as its value. A unit that training never observed has no Gain, and is ignored.
	Centre []float64 `json:"centre"`
	Gain   []float64 `json:"gain"`
	// Pseudocount is added to a unit's every count in training: half a spike in all,
	// which keeps the rate of a silent unit above zero.
	Pseudocount []float64 `json:"pseudocount"`

	Weights

	// Trajectories are reported as Axes·(z - Origin).
	Origin []float64 `json:"origin"`
	Axes   []float64 `json:"axes"`
}

// Weights are all that training changes.
type Weights struct {
	Encoder []float64 `json:"encoder"`
	Decoder []float64 `json:"decoder"`
	LogSD   []float64 `json:"log_sd,omitempty"` // of Gaussian noise, in units of 1/Gain
	First   []float64 `json:"first"`            // the distribution of the first state
	Step    []float64 `json:"step"`             // the distribution of a state given the one before

	all []float64 // in a clone, the one slice of which the parts are views, so that they can be moved together
}

// The encoder's outputs are the mean of a bin's evidence, then the free form of its precision.
func (m *Model) encoder() network {
	return network{In: m.Units, Out: m.Dims + rootSize(m.Dims), Direct: m.Dims, Hidden: m.Hidden}
}

func (m *Model) decoder() network {
	shape := network{In: m.Dims, Out: m.Units, Direct: m.Units}
	if m.Kind != PLDS {
		shape.Hidden = m.Hidden
	}
	return shape
}

// parameterisations says how First and Step are held. An SVAE's priors have the weight
// of about one observation of states that have unit variance and change slowly.
func (m *Model) parameterisations() (first, step parameterisation) {
	n := m.Dims
	if m.Kind == SVAE {
		return newConjugate(regression{n, 1}, make([]float64, n), 1, 1), newConjugate(regression{n, n}, diagonal(n, 0.9), 1, 0.05)
	}
	return pointEstimate{regression{n, 1}}, pointEstimate{regression{n, n}}
}

func (m *Model) dynamics(w *Weights) dynamics {
	first, step := m.parameterisations()
	return dynamics{first.expected(w.First), step.expected(w.Step)}
}

// logSDs is the length of LogSD.
func (m *Model) logSDs() int {
	if m.Noise == Gaussian {
		return m.Units
	}
	return 0
}

// networks returns the part of a clone that precedes the dynamics.
func (w *Weights) networks() []float64 { return w.all[:len(w.all)-len(w.First)-len(w.Step)] }

func (w Weights) clone() *Weights {
	w.all = slices.Concat(w.Encoder, w.Decoder, w.LogSD, w.First, w.Step)
	rest := w.all
	for _, part := range []*[]float64{&w.Encoder, &w.Decoder, &w.LogSD, &w.First, &w.Step} {
		*part = take(&rest, len(*part))
	}
	return &w
}

// newGradient returns room for the networks' gradients, with the states' moments as its First and Step.
func (m *Model) newGradient(like Weights) *Weights {
	like.First, like.Step = make([]float64, regression{m.Dims, 1}.size()), make([]float64, regression{m.Dims, m.Dims}.size())
	return like.clone()
}

// Validate checks a model that was read from a file.
func (m *Model) Validate() error {
	if m.Kind == "" || m.Noise == "" || m.Hidden == nil || m.Units < 1 || m.Units != len(m.Centre) {
		return errors.New("the model is incomplete")
	}
	if err := (Options{Kind: m.Kind, Noise: m.Noise, Dims: m.Dims, Hidden: m.Hidden}).Validate(); err != nil {
		return err
	}
	first, step := m.parameterisations()
	want := []int{m.encoder().size(), m.decoder().size(), m.logSDs(), first.size(), step.size(),
		m.Units, m.Units, m.Units, m.Dims, m.Dims * m.Dims}
	for i, part := range [][]float64{m.Encoder, m.Decoder, m.LogSD, m.First, m.Step, m.Centre, m.Gain, m.Pseudocount, m.Origin, m.Axes} {
		if len(part) != want[i] || !finite(part...) {
			return errors.New("the model's weights do not fit its shape")
		}
	}
	if prior := m.dynamics(&m.Weights); !finite(prior.First.LogDet, prior.Step.LogDet) {
		return errors.New("the model's dynamics have no valid covariance")
	}
	return nil
}
