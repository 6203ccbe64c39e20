package population

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
)

// planted has three groups of neurons, which saw different concepts of six. A twentieth are in each region.
func planted(seed uint64, regions ...assemblies.Set) *pool.Pool {
	random := rand.New(rand.NewPCG(seed, 1))
	p, shown := &pool.Pool{Concepts: make([]string, 6)}, []assemblies.Set{{0, 1, 2, 3, 4, 5}, {0, 1, 3, 5}, {2, 4, 5}}
	for u := range 900 {
		unit, class := pool.Unit{Recording: u, Seen: shown[u%3]}, random.IntN(20)
		for _, c := range unit.Seen {
			z := random.NormFloat64()
			if class < len(regions) && regions[class].Has(c) {
				z += 4
			}
			if unit.Z = append(unit.Z, z); z > pool.CallZ {
				unit.Called = append(unit.Called, c)
			}
		}
		p.Units = append(p.Units, unit)
	}
	return p
}

func searchOf(t *testing.T, regions ...assemblies.Set) *search {
	return newSearch(t.Context(), planted(1, regions...).Neurons(pool.Defaults(), 1), nil, 1)
}

// eachPattern visits every set of responses that a member of a class could have at one level and strength. It gives
// the set's probability, the neuron's likelihood ratio if that set makes it visible, and the chance that it would.
func (m *mixture) eachPattern(c *class, l level, g, n int, visit func(set assemblies.Set, prior, ratio, visible float64)) {
	neuron := m.All[n]
	for mask := range 1 << len(neuron.Seen) {
		var set assemblies.Set
		prior, ratio, hidden, shows := 1.0, 1.0, 1.0, 0.0
		for i, concept := range neuron.Seen {
			p := m.rates[l.step][concept]
			at, own := slices.BinarySearch(c.concepts, concept)
			strength := g
			if own {
				p = l.chance[at]
			}
			if own && c.lower != nil {
				strength = max(g-c.lower[at], 0)
			}
			if mask>>i&1 == 0 {
				prior *= 1 - p
				continue
			}
			if set, prior, ratio = append(set, concept), prior*p, ratio*m.ratios.Ratio(neuron.Z[i])[strength]; own {
				hidden *= 1 - m.ratios.Found[strength]
			}
			if own && neuron.Z[i] >= hitZ {
				shows = 1
			}
		}
		visit(set, prior, shows*ratio, 1-hidden)
	}
}

func TestLikelihoodsMatchASumOverAllPatterns(t *testing.T) {
	s := searchOf(t, assemblies.Set{0, 1, 3}, assemblies.Set{2, 4})
	graded := newRegion(assemblies.Set{0, 1, 3})
	graded.lower = []int{0, 2, 1}
	for _, c := range []*class{graded, newRegion(assemblies.Set{0, 1, 3}), newRegion(assemblies.Set{5}), s.newFamily(assemblies.Set{0, 1, 2, 4}), new(*s.classes[2])} {
		c.levels = slices.Clone(c.levels)
		s.workers[0].evaluate(c, 0)
		got, want, exposure := make([]float64, len(s.All)), make([]float64, len(s.All)), 0.0
		for _, one := range c.cells {
			got[one.index] = one.likelihood / s.silent[one.index]
		}
		for n := range s.All {
			for _, l := range c.levels {
				for g, strength := range s.strength {
					s.eachPattern(c, l, g, n, func(_ assemblies.Set, prior, ratio, visible float64) {
						want[n], exposure = want[n]+l.share*strength*prior*ratio, exposure+l.share*strength*prior*visible
					})
				}
			}
		}
		if !floats.EqualApprox(got, want, 1e-9) || math.Abs(c.exposure-exposure) > 1e-5 || floats.Max(want) < 100 {
			t.Errorf("class %v of kind %d: exposure %g, want %g; likelihoods differ by up to %g", c.concepts, c.kind, c.exposure, exposure, floats.Distance(got, want, math.Inf(1)))
		}
	}
}

func (m *mixture) logLikelihood() (sum float64) {
	mix := make([]float64, len(m.All))
	for _, c := range m.classes {
		if c.weight > 0 {
			sum += keptAlive[c.kind]*math.Log(c.weight) - c.visible()
		}
		for _, one := range c.cells {
			mix[one.index] += c.weight * one.likelihood
		}
	}
	for _, x := range mix {
		sum += math.Log(x)
	}
	return sum
}

func TestAMoveGainsWhatItSays(t *testing.T) {
	s := searchOf(t, assemblies.Set{0, 1, 3}, assemblies.Set{2, 4})
	w := s.workers[0]
	part := w.prepare(newRegion(assemblies.Set{0, 1, 3, 4}))
	for i, try := range []func() move{
		func() move { return w.try(part) },
		func() move { return w.try(w.prepare(newRegion(assemblies.Set{2, 4}))) },
		func() move { return w.try(w.prepare(newRegion(assemblies.Set{0, 1, 3})), part) },
		func() move { return w.without(s.of(region)[0]) },
	} {
		before, mv := s.logLikelihood(), try()
		s.apply(mv)
		// A move on some neurons is a lower bound, and one on all is exact.
		if gain := s.logLikelihood() - before; gain < mv.gain-0.5 || gain > mv.gain+0.5+0.15*max(gain, 0) || i > 0 && math.Abs(gain) < 3 {
			t.Errorf("move %d gains %.2f, and says %.2f", i, gain, mv.gain)
		}
		s.fitWeights()
	}
}

func TestDrawnPatternsMatchTheirPosterior(t *testing.T) {
	const g, draws = 1, 20000
	s := searchOf(t, assemblies.Set{0, 1, 3})
	f := s.workers[0].prepare(s.newFamily(assemblies.Set{0, 1, 3, 5}))
	f.weight, s.classes = 0.05, append(s.classes, f)
	s.fitWeights()
	c := &chain{sampler: newSampler(s.mixture, 0, false), random: rand.New(rand.NewPCG(1, 1)), chances: make([]float64, s.Concepts)}
	for _, one := range []cell{f.cells[0], f.cells[len(f.cells)/2], f.cells[len(f.cells)-1]} {
		n, want, total := int(one.index), map[string]float64{}, 0.0
		for _, l := range f.levels {
			s.eachPattern(f, l, g, n, func(set assemblies.Set, prior, ratio, _ float64) {
				want[set.Key()], total = want[set.Key()]+l.share*prior*ratio, total+l.share*prior*ratio
			})
		}
		for range draws {
			want[c.visibleMember(n, &c.options[n][len(c.options[n])-1], g).Concepts.Key()] -= total / draws
		}
		for key, off := range want {
			if math.Abs(off/total) > 0.015 {
				t.Errorf("neuron %d: the pattern %v is off by %.3f", n, []byte(key), off/total)
			}
		}
	}
}

// The chains start apart, so Gelman and Rubin's statistic is near 1 only if they have forgotten that.
func TestChainsConverge(t *testing.T) {
	var statistics []float64
	for seed := range uint64(10) {
		m, err := Fit(t.Context(), planted(seed, assemblies.Set{0, 1}, assemblies.Set{0, 1, 3}, assemblies.Set{2, 4}, assemblies.Set{5}), pool.Options{Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range m.Regions {
			const length = Draws / Chains / 2 // each chain is split, so that a trend shows too
			var means, variances []float64
			for half := range slices.Chunk(r.Sizes[:], length) {
				means, variances = append(means, stat.Mean(half, nil)), append(variances, stat.Variance(half, nil))
			}
			statistics = append(statistics, math.Sqrt(float64(length-1)/length+stat.Variance(means, nil)/stat.Mean(variances, nil)))
		}
	}
	if t.Log(stat.Mean(statistics, nil), floats.Max(statistics)); len(statistics) < 30 || stat.Mean(statistics, nil) > 1.1 {
		t.Errorf("R-hat is %.2f", statistics)
	}
}

func TestAClassMustRecurInMoreThanHalfOfTheResamples(t *testing.T) {
	m := &Model{Neurons: planted(1).Neurons(pool.Defaults(), 1)}
	for resamples, want := range map[int]float64{pool.Resamples / 2: math.Inf(-1), pool.Resamples/2 + 1: 9} {
		c := Class{Score: 9, Support: support(func(b int) bool { return b < resamples })}
		if got := m.estimate(&c, assemblies.All(20)).Score; got != want {
			t.Errorf("in %d resamples: the score is %g, want %g", resamples, got, want)
		}
	}
}
