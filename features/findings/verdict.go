package findings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/features/response"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
)

// The verdicts on a pool without a family or a shared region, and on one that could not be analysed while others could.
const (
	NoStructure  assemblies.Verdict = "no_structure" // the study could have shown some
	Underpowered assemblies.Verdict = "underpowered" // it could not
	Failed       assemblies.Verdict = "failed"
)

// Power is what decides whether a pool could have shown structure.
type Power struct {
	Concepts, Pairs, Neurons int
	Cells                    []int   // the neurons that were called for some concept
	ByChance                 float64 // how many of those false calls alone would give
	SmallestP                float64 // that any recording's trials allow; NaN if not known
	SmallestClass            int     // about how many alike neurons would show
	Misaligned               int     // recordings
	GroupsDiffer             bool    // groups of pairs differ in their overlap; the caller sets it
}

const (
	usualAlpha = 0.001
	usualCells = 0.1  // of a human pool's neurons, at the least
	bigClass   = 0.25 // of the concept cells
)

func powerOf(m *population.Model) Power {
	p := Power{Concepts: m.Concepts, Pairs: m.Pairs(), Neurons: len(m.All), SmallestP: math.NaN()}
	p.Misaligned = seq.Count(m.Pool.Recordings, func(r pool.Recording) bool { return r.Misaligned })
	if len(m.Pool.Recordings) > 0 {
		p.SmallestP = slices.Min(seq.Map(m.Pool.Recordings, func(r pool.Recording) float64 { return r.SmallestP }))
	}
	for n, neuron := range m.All {
		if p.ByChance += response.ChanceOfACall(usualAlpha, len(neuron.Seen)); len(neuron.Called) > 0 {
			p.Cells = append(p.Cells, n)
		}
	}
	p.SmallestClass = smallestClass(m, p.expectedCells())
	return p
}

func (p Power) expectedCells() float64 {
	return max(float64(len(p.Cells))-p.ByChance, usualCells*float64(p.Neurons))
}

// smallestClass is about how many neurons a region of three concepts needs to gain its
// penalty, among so many concept cells: n·log(n/chance) − n + chance, as for Poisson counts.
func smallestClass(m *population.Model, cells float64) int {
	const ofThree, allShow = 0.15, 0.6 // of concept cells respond to three concepts, and of those show it clearly
	k := min(3, int(m.MeanShown()+0.5))
	if k == 0 {
		return 1 + int(cells)
	}
	penalty := m.Penalty(slices.MaxFunc(m.Shown, func(a, b assemblies.Set) int { return len(a) - len(b) })[:k])
	chance := cells * ofThree * float64(k+1) / math.Exp(penalty)
	n := math.Ceil(max(assemblies.MinObserved, chance))
	for n*math.Log(n/chance)-n+chance < penalty-math.Log(0.05) {
		n++
	}
	return int(math.Ceil(n / allShow))
}

// judge says how far the diagram can be trusted. The tests of pairs assume no
// model, so they are the check: pairs that they find should lie in a family or a region.
func (a *Analysis) judge(opt pool.Options) {
	const fewPairs = 5 // fewer may be the false discoveries that the tests allow
	associated, outside := a.pairsOutside()
	var reasons []string
	say := func(sentence string) { reasons = append(reasons, sentence) }
	switch a.Alternatives = a.alternatives(); {
	case len(a.Shared())+len(a.Families) == 0:
		var reason string
		a.Verdict, reason = a.Power.explainNothing(associated)
		say(reason)
	case outside >= fewPairs && 2*outside > associated:
		a.Verdict, a.Alternatives = assemblies.NoFit, nil
		say(fmt.Sprintf("Of %s, %s lie in no family or shared region: "+
			"the neurons have structure that the diagram lacks, so read the associations too.",
			english.Count(associated, "associated pair"), english.Grouped(outside)))
	case len(a.Alternatives) > 0:
		a.Verdict = assemblies.Ambiguous
		say("Some regions' concepts were never shown together, so the same neurons may be in both.")
	default:
		a.Verdict = assemblies.Fits
	}
	classed := seq.Filter(a.Power.Cells, func(n int) bool {
		return a.Assignments[n].Family >= 0 || a.Regions[a.Assignments[n].Region].Shared
	})
	if len(classed) > 0 && 2*float64(len(classed)) < float64(len(a.Power.Cells))-a.Power.ByChance {
		say("Most concept cells have patterns of their own, and are in no family or shared region.")
	}
	if a.Intersections.Local {
		say("The recordings show such different concepts that a size counts only the neurons that saw its concepts.")
	}
	switch {
	case a.Power.Pairs > pool.MaxPairs:
		say(fmt.Sprintf("With %s of concepts shown together, which is over %s, "+
			"no pair was tested and no family sought: merge or exclude concepts.",
			english.Count(a.Power.Pairs, "pair"), english.Grouped(pool.MaxPairs)))
	case a.Intersections.Order < opt.MaxOrder():
		say(fmt.Sprintf("The neurons respond to so many concepts that the intersections stop at sets of %d.", a.Intersections.Order))
	}
	a.Reason = strings.Join(reasons, " ")
}

func (a *Analysis) pairsOutside() (associated, outside int) {
	sets := seq.Map(a.Families, func(f population.Family) assemblies.Set { return f.Concepts })
	families := assemblies.NewIncidence(a.Power.Concepts, sets, nil)
	pairs := seq.Filter(a.Associations, func(pair Association) bool { return pair.Associated })
	return len(pairs), seq.Count(pairs, func(pair Association) bool { return !families.Covers(pair.Concepts[:]) })
}

// explainNothing says whether a pool without a family or a shared region could have shown any, and what would help.
func (p Power) explainNothing(associated int) (assemblies.Verdict, string) {
	const more = "Record more neurons, or pool recordings that show the same concepts."
	selective := float64(len(p.Cells)) > p.ByChance+2*math.Sqrt(p.ByChance)
	switch {
	case p.Misaligned > 0:
		return Underpowered, fmt.Sprintf("In %s the onsets seem to be on another clock than the spikes, "+
			"so responses would be missed. Mend that first.",
			english.Count(p.Misaligned, "recording"))
	case associated > 0:
		return Underpowered, fmt.Sprintf("Some concepts share neurons (%s), but too few for a family or a shared region. %s",
			english.Count(associated, "associated pair"), more)
	case p.GroupsDiffer:
		return Underpowered, "The groups of pairs differ in their overlap, " +
			"but no one set of concepts has enough neurons to be a family or a shared region. " + more
	case !selective && p.SmallestP > usualAlpha:
		return Underpowered, fmt.Sprintf("With so few trials no p-value can fall below %.2g, "+
			"so not even a clear response could show. Show each concept more often, or show more concepts.", p.SmallestP)
	case float64(p.SmallestClass) > bigClass*p.expectedCells():
		return Underpowered, fmt.Sprintf("There is too little to tell: "+
			"a family or a shared region would need about %d concept cells that are alike, among %s. %s",
			p.SmallestClass, english.Count(p.Neurons, "neuron"), more)
	case !selective:
		return NoStructure, fmt.Sprintf("There are no more concept cells than false calls give, "+
			"though %d that are alike would have shown. Check the onsets, the labels and the response window.", p.SmallestClass)
	}
	return NoStructure, fmt.Sprintf("The concept cells have patterns of their own. "+
		"A class of about %d that respond to the same concepts would have shown; "+
		"a smaller or looser one needs more neurons.", p.SmallestClass)
}

// alternatives returns diagrams that no recording could tell from this one.
//
// If no concept of A∖B was shown with one of B∖A, then one neuron in A∪B and one
// in A∩B look, in every recording, like one in A and one in B. Moving all of the
// smaller region that way makes no more regions, if A∩B is one already.
func (a *Analysis) alternatives() (diagrams []assemblies.Diagram) {
	const most = 5
	shared := seq.Map(a.Shared(), func(r population.Region) assemblies.Region {
		return assemblies.Region{Concepts: r.Concepts, Size: r.Size}
	})
	for i, larger := range shared {
		for j := i + 1; j < len(shared) && len(diagrams) < most; j++ {
			smaller := shared[j]
			onlyLarger, onlySmaller := larger.Concepts.Minus(smaller.Concepts), smaller.Concepts.Minus(larger.Concepts)
			together := func(shown assemblies.Set) bool {
				return slices.ContainsFunc(onlyLarger, shown.Has) && slices.ContainsFunc(onlySmaller, shown.Has)
			}
			if len(onlyLarger) == 0 || len(onlySmaller) == 0 || slices.ContainsFunc(a.Intersections.Tested, together) {
				continue
			}
			common := larger.Concepts.Common(smaller.Concepts)
			k := slices.IndexFunc(shared, func(r assemblies.Region) bool { return slices.Equal(r.Concepts, common) })
			if k < 0 && len(common) > 0 {
				continue
			}
			diagram := slices.Clone(shared)
			diagram[i].Size -= smaller.Size
			diagram[j].Concepts = larger.Concepts.Union(smaller.Concepts)
			if k >= 0 {
				diagram[k].Size += smaller.Size
			}
			diagrams = append(diagrams, slices.DeleteFunc(diagram, func(r assemblies.Region) bool { return r.Size <= 0 }))
		}
	}
	return diagrams
}
