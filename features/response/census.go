package response

import (
	"math"

	"neurovenn/schemas"
)

// Census sets the concept cells of a study beside those that false calls alone would give.
type Census struct {
	Units, Cells                 int
	ShuffledCalls, ShuffledTests int
	Chance                       float64 // Σ units · (1 - (1 - false-call rate)^concepts)
}

// Census adds up recordings that were tested with o. Only the permutation test
// keeps to alpha; the others' rate of false calls is that on shuffled labels.
func (o Options) Census(recordings []schemas.Recording) (c Census) {
	for _, r := range recordings {
		c.Units, c.Cells = c.Units+r.Units, c.Cells+r.ConceptCells
		c.ShuffledCalls, c.ShuffledTests = c.ShuffledCalls+r.ShuffledCalls, c.ShuffledTests+r.ShuffledTests
	}
	rate := o.Alpha
	if o.Criterion != Permutation {
		rate = float64(c.ShuffledCalls) / float64(max(c.ShuffledTests, 1))
	}
	for _, r := range recordings {
		c.Chance += float64(r.Units) * ChanceOfACall(rate, r.Concepts)
	}
	return c
}

// FalseCallRate returns the rate of calls on shuffled labels, and its relative standard error.
// One call in a thousand tests is added, so that a small study's rate is not 0.
func (c Census) FalseCallRate() (rate, relativeError float64) {
	calls := float64(c.ShuffledCalls + 1)
	return calls / float64(c.ShuffledTests+1000), 1 / math.Sqrt(calls)
}

// ChanceOfACall returns the chance that false calls at a rate make a concept cell of a unit that saw so many concepts.
func ChanceOfACall(rate float64, concepts int) float64 {
	return 1 - math.Pow(1-rate, float64(concepts))
}

// LikeChance reports whether the cells are within two Poisson deviations of chance.
func (c Census) LikeChance() bool { return float64(c.Cells) <= c.Chance+2*math.Sqrt(c.Chance) }
