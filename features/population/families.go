package population

import (
	"slices"

	"neurovenn/assemblies"
)

// Family is one family of a pool.
type Family struct {
	Concepts assemblies.Set
	Shares   []float64 // by concept: of its neurons, those that respond to it
	Estimate
	Members []Member // the neurons that are more likely in it than not
}

// Member is a neuron of a family.
type Member struct {
	Neuron      int
	Probability float64
}

// families sizes the model's families. A neuron can be in several: the one in which it
// is drawn, and any other to two or more of whose concepts it responds.
//
// Nothing tells a family's narrowest members from neurons of the background with one
// response among its concepts, so the interval reaches further up by those.
func (m *Model) families() []Family {
	type tally struct {
		members, lone [Draws]float64
		draws         []float64 // by neuron, in which it is a member
		responses     []float64 // by place in the family
	}
	tallies, holding := make([]tally, len(m.Families)), make([][]int, m.Concepts)
	for f, class := range m.Families {
		tallies[f].draws, tallies[f].responses = make([]float64, len(m.All)), make([]float64, len(class.Concepts))
		for _, c := range class.Concepts {
			holding[c] = append(holding[c], f)
		}
	}
	var touched []int // a family for each response to it
	for d, patterns := range m.Draws {
		for _, p := range patterns {
			if touched = touched[:0]; p.Family >= 0 {
				touched = append(touched, int(p.Family), int(p.Family))
			}
			for _, c := range p.Concepts {
				touched = append(touched, holding[c]...)
			}
			slices.Sort(touched)
			for i, f := range touched {
				t := &tallies[f]
				switch {
				case i > 0 && touched[i-1] == f:
				case i+1 < len(touched) && touched[i+1] == f:
					t.members[d]++
					t.draws[p.Neuron]++
					for _, c := range p.Concepts {
						if at, in := slices.BinarySearch(m.Families[f].Concepts, c); in && m.All[p.Neuron].Seen.Has(c) {
							t.responses[at]++
						}
					}
				case p.Family < 0 && p.Region < 0:
					t.lone[d]++
				}
			}
		}
	}
	families := make([]Family, len(m.Families))
	for i := range families {
		class, t := &m.Families[i], &tallies[i]
		f := Family{Concepts: class.Concepts, Estimate: m.estimate(class, m.Observed(class.Concepts, 2, false))}
		f.Size, f.Low, _ = Interval(&t.members)
		for d, members := range t.members {
			t.lone[d] += members
		}
		_, _, f.High = Interval(&t.lone)
		tested := make([]float64, len(f.Concepts))
		for n, draws := range t.draws {
			for at := 0; draws > 0 && at < len(tested); at++ {
				if m.All[n].Seen.Has(f.Concepts[at]) {
					tested[at] += draws
				}
			}
			if draws > Draws/2 {
				f.Members = append(f.Members, Member{n, draws / Draws})
			}
		}
		for at, responses := range t.responses {
			f.Shares = append(f.Shares, responses/(tested[at]+1)) // under 1, which marks a region
		}
		families[i] = f
	}
	return families
}
