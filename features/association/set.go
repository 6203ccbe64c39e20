package association

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"neurovenn/assemblies"
)

// SetTest asks whether the concepts of a set share more neurons than they would if each neuron's
// scores were permuted among the concepts that it saw. Its statistic is the kernel, summed over the set's pairs and the neurons.
//
// The neuron that adds most is left out, so that no finding rests on one.
type SetTest struct {
	Terms []Term
	cumulants
	// Among few concepts, two that a neuron ignores look as alike as two that it responds to.
	ignored bool
}

// Term is one neuron's part of a statistic.
type Term struct {
	Neuron int
	Value  float64
}

// Test tests a set of two or more concepts.
func (s *Scores) Test(set assemblies.Set) SetTest { return s.test(set, false) }

// TestByNeuron also lists the terms.
func (s *Scores) TestByNeuron(set assemblies.Set) SetTest { return s.test(set, true) }

func (s *Scores) test(set assemblies.Set, list bool) (t SetTest) {
	var together, byChance, leader float64
	var at []int
	for g, shown := range s.Shown {
		at = at[:0]
		var popularity, squares float64
		for _, c := range set {
			if i, seen := slices.BinarySearch(shown, c); seen {
				own := s.concepts[c].popularity
				at, popularity, squares = append(at, i), popularity+own, squares+own*own
			}
		}
		if len(at) < 2 {
			continue
		}
		k, n := float64(len(at)), float64(len(shown))
		pairs, finite := k*(k-1)/2, 1.0 // the correction for drawing without replacement
		if k > 2 {
			finite = (n - k) * (n - k - 1) / max((n-2)*(n-3), 1)
		}
		members, columns := s.Members[g], s.columns[g]
		for j, neuron := range members {
			var x, xx, q, qq float64
			for _, i := range at {
				score, probability := float64(columns[i*len(members)+j].score), float64(columns[i*len(members)+j].probability)
				x, xx, q, qq = x+score, xx+score*score, q+probability, qq+probability*probability
			}
			h := &s.kernels[neuron]
			term := (x*x-xx)/2 + h.alpha*(k-1)*xx - pairs*h.beta
			if leader = max(leader, term); list {
				t.Terms = append(t.Terms, Term{neuron, term})
			}
			t.statistic, t.variance = t.statistic+term, t.variance+pairs*h.variance*finite
			t.skew += pairs * (h.skew + 2*(k-2)*h.variance*math.Sqrt(h.variance)) * finite * math.Sqrt(finite) // pairs, and triangles
			together += (q*q - qq) * s.weights[neuron]
			byChance += s.meanProducts[neuron] * (popularity*popularity - squares) * s.weights[neuron]
		}
	}
	t.statistic, t.ignored = t.statistic-leader, together <= byChance
	return t
}

// Evidence is −log p.
func (t SetTest) Evidence() float64 { return t.EvidenceWith(0) }

// EvidenceWith is what it would be if the statistic changed by so much.
func (t SetTest) EvidenceWith(change float64) float64 {
	if t.statistic += change; t.ignored {
		return min(t.evidence(), math.Ln2)
	}
	return t.evidence()
}

// kernel is one neuron's term in the statistic of concepts a and b:
//
//	h(a, b) = x(a)·x(b) + α·(x(a)² + x(b)²) − β
//
// With α = 1/(n − 2) for n concepts, every row of h sums to 0. The part of the product
// that either concept has alone is then gone, so a neuron with one response adds nothing,
// not even noise. Three concepts would be left with no h at all, so there α is 0.
type kernel struct {
	alpha, beta    float64
	variance, skew float64 // exact cumulants of h, over all pairs
}

// newKernel takes scores that sum to 0.
func newKernel(x []float64) (k kernel) {
	n := float64(len(x))
	if n < 3 {
		return kernel{beta: -floats.Dot(x, x) / 2}
	}
	if n > 3 {
		k.alpha = 1 / (n - 2)
	}
	var p2, p3, p4, p6 float64 // the sums of powers
	for _, v := range x {
		square := v * v
		p2, p3, p4, p6 = p2+square, p3+square*v, p4+square*square, p6+square*square*square
	}
	// The moments of g = h + β over all a and b, less those where a = b, on which g is (1 + 2α)·x².
	a, same, pairs := k.alpha, 1+2*k.alpha, n*(n-1)
	first := (2*a*n*p2 - same*p2) / pairs
	second := (p2*p2 + 2*a*a*(n*p4+p2*p2) - same*same*p4) / pairs
	third := (p3*p3 + 6*a*p4*p2 + 6*a*a*p3*p3 + 2*a*a*a*(n*p6+3*p4*p2) - same*same*same*p6) / pairs
	k.beta, k.variance, k.skew = first, max(second-first*first, 0), third-3*first*second+2*first*first*first
	return k
}

// cumulants is a statistic whose mean under permutation is 0, with its next two cumulants.
type cumulants struct{ statistic, variance, skew float64 }

// evidence is −log p, from the gamma distribution with those cumulants (Pearson III).
func (c cumulants) evidence() float64 {
	if c.variance < 1e-12 {
		return 0
	}
	skewness := max(c.skew/(c.variance*math.Sqrt(c.variance)), 0.05)
	shape := 4 / (skewness * skewness)
	x := max(0, shape+c.statistic*math.Sqrt(shape/c.variance))
	if p := mathext.GammaIncRegComp(shape, x); p > 1e-250 {
		return -math.Log(p)
	}
	logGamma, _ := math.Lgamma(shape)
	return x - shape*math.Log(x) + logGamma + math.Log(x-shape+1)
}
