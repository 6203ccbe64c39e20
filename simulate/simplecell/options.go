// Package simplecell grows the receptive field of a simple cell in visual cortex
// by the rule of Eisele and Miller, which adds a blind-source term to Hebb's:
//
//	dw = η·A·(x·y + ε·x·y³) − γ·w
//
// With ε above 0 the cell seeks one source, and with ε below 0 a mixture of
// many. Mixing makes it selective to the direction of motion, as plain Hebbian
// learning does not.
package simplecell

import (
	"slices"

	"neurovenn/option"
)

// Mode says how the rule is applied.
type Mode string

// The modes.
const (
	Averaged Mode = "averaged" // the exact expected update
	Sampled  Mode = "sampled"  // one random frame at a time
)

// Input says what the retina sees.
type Input string

// The inputs. All but Gratings are independent at each site and step.
const (
	Sparse   Input = "sparse" // rare flashes: normal with probability 0.001, else 0
	Laplace  Input = "laplace"
	Gaussian Input = "gaussian"
	Uniform  Input = "uniform"
	Gratings Input = "gratings" // one drifting grating at a time, of any direction and frequency
)

// Arbor is the shape of the patch from which the cell can take inputs.
type Arbor string

// The arbors.
const (
	Oval  Arbor = "oval" // half-axes of 7 and 3 sites, at a random angle
	Round Arbor = "round"
)

// Limits on Options.
const (
	MaxEpsilon = 10
	MaxSteps   = 100_000_000
	MinLimit   = 1.5 // half the weights fall to 0, and the rest must be free to rise by √2
)

// Options says how a cell is trained.
type Options struct {
	Epsilon float64 `json:"epsilon"`
	Mode    Mode    `json:"mode"`
	Input   Input   `json:"input"`
	Arbor   Arbor   `json:"arbor"`
	// Limit caps each weight at this multiple of its mean starting value. 0 sets no cap.
	Limit float64 `json:"limit"`
	// Steps is the number of updates. 0 means 2,000 if averaged and 4 million if sampled.
	Steps int    `json:"steps"`
	Seed  uint64 `json:"seed"`
}

// DefaultOptions returns averaged mixing, with ε = −0.25, of sparse sources in an oval arbor.
func DefaultOptions() Options {
	return Options{Epsilon: -0.25, Mode: Averaged, Input: Sparse, Arbor: Oval}
}

// Validate returns an error that names the first unusable option.
func (o Options) Validate() error {
	switch {
	case o.Mode != Averaged && o.Mode != Sampled:
		return option.Errorf("%s %q must be %s or %s", option.Name("Mode"), o.Mode, Averaged, Sampled)
	case !slices.Contains([]Input{Sparse, Laplace, Gaussian, Uniform, Gratings}, o.Input):
		return option.Errorf("%s %q must be %s, %s, %s, %s or %s",
			option.Name("Input"), o.Input, Sparse, Laplace, Gaussian, Uniform, Gratings)
	case o.Arbor != Oval && o.Arbor != Round:
		return option.Errorf("%s %q must be %s or %s", option.Name("Arbor"), o.Arbor, Oval, Round)
	case o.Limit != 0 && !(o.Limit >= MinLimit && o.Limit <= 1000):
		return option.Errorf("%s is %g, but must be %g to 1000, or 0 for none", option.Name("Limit"), o.Limit, MinLimit)
	case o.Mode == Averaged && (o.Steps < 0 || o.Steps > MaxSteps/100):
		return option.Errorf("%s is %d, but must be 1 to %d in averaged mode", option.Name("Steps"), o.Steps, MaxSteps/100)
	case o.Mode == Sampled && o.Steps != 0 && (o.Steps <= frozenSteps || o.Steps > MaxSteps):
		return option.Errorf("%s is %d, but must be %d to %d in sampled mode, whose first steps only measure the output",
			option.Name("Steps"), o.Steps, frozenSteps+1, MaxSteps)
	}
	return option.Within("Epsilon", o.Epsilon, -MaxEpsilon, MaxEpsilon)
}
