package compare

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"neurovenn/features/findings"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// fits are the models of each condition, and of both together.
type fits struct {
	before, after, together *population.Model
	opt                     pool.Options
}

// stouffer combines the changes of some responses.
type stouffer struct {
	sum       float64
	responses int
}

// with adds responses, or with a sign of −1 takes them away. Their weight is bounded, so that no neuron decides alone.
func (s stouffer) with(sign int, responses ...*UnitChange) stouffer {
	const most = 3
	for _, u := range responses {
		s = stouffer{s.sum + float64(sign)*min(max(u.Z, -most), most), s.responses + sign}
	}
	return s
}

func (s stouffer) z() float64 { return s.sum / math.Sqrt(float64(s.responses)) }

// direction tells whether a significant change counts, and names it: the estimate must have moved the same way by at least so much.
func direction(z, moved, least float64) (changed bool, kind string) {
	switch {
	case z > 0 && moved >= least:
		return true, string(Grew)
	case z < 0 && moved <= -least:
		return true, string(Shrank)
	}
	return false, string(Unchanged)
}

// overlapChanges tests the pairs of concepts, through the neurons that respond to both. It also marks
// each response in an overlap that would have been found to change without that response's neuron.
func (f fits) overlapChanges(ctx context.Context, units []*UnitChange) ([]schemas.OverlapChange, map[*UnitChange]bool, error) {
	first, err := findings.Intersect(ctx, f.before, f.opt)
	second, secondErr := findings.Intersect(ctx, f.after, f.opt)
	if err := cmp.Or(err, secondErr); err != nil {
		return nil, nil, err
	}
	size := func(pair findings.Pair) float64 { // both conditions' sizes speak of the same neurons
		if first.Local || second.Local {
			return pair.Share * float64(pair.Tested)
		}
		return pair.Share * float64(second.Rows[0].Tested)
	}
	eachPair := func(do func(concepts [2]int, a, b *UnitChange)) { // of one unit's responses
		for i, a := range units {
			for j := i + 1; j < len(units) && units[j].Unit == a.Unit; j++ {
				do([2]int{a.Concept, units[j].Concept}, a, units[j])
			}
		}
	}
	scores, later := map[[2]int]stouffer{}, findings.Pairs(f.after, second)
	eachPair(func(pair [2]int, a, b *UnitChange) { scores[pair] = scores[pair].with(1, a, b) })
	var overlaps []schemas.OverlapChange
	var tested [][2]int
	inOrder := func(a, b findings.Pair) int { return slices.Compare(a.Concepts[:], b.Concepts[:]) }
	for _, was := range findings.Pairs(f.before, first) {
		p, s := f.together.Pool, scores[was.Concepts]
		if at, found := slices.BinarySearchFunc(later, was, inOrder); found && s.responses/2 >= 2 {
			tested = append(tested, was.Concepts)
			overlaps = append(overlaps, schemas.OverlapChange{
				Pool: p.Name, Concept1: p.Concepts[was.Concepts[0]], Concept2: p.Concepts[was.Concepts[1]], Units: s.responses / 2,
				SizeBefore: size(was), SizeAfter: size(later[at]), OverlapBefore: was.Overlap, OverlapAfter: later[at].Overlap,
				Z: s.z(), PValue: twoSided(s.z()), Change: string(Unchanged),
			})
		}
	}
	changed, expected := map[[2]int]bool{}, map[*UnitChange]bool{}
	for i, q := range findings.QValues(seq.Map(overlaps, func(o schemas.OverlapChange) float64 { return o.PValue })) {
		o := &overlaps[i]
		if o.QValue = q; q > f.opt.Level() {
			continue
		}
		changed[tested[i]] = true
		// Stronger responses in the same neurons are no larger an overlap, nor is an intersection that grew less than its assemblies.
		if !(o.Z*(o.OverlapAfter-o.OverlapBefore) < 0) {
			o.Changed, o.Change = direction(o.Z, o.SizeAfter-o.SizeBefore, 1)
		}
	}
	level := f.opt.Level() * float64(len(changed)) / float64(len(overlaps))
	eachPair(func(pair [2]int, a, b *UnitChange) {
		if changed[pair] && twoSided(scores[pair].with(-1, a, b).z()) <= level {
			expected[a], expected[b] = true, true
		}
	})
	return overlaps, expected, nil
}

// familyChanges tests each concept of the families of both conditions together, through the members' responses to it.
func (f fits) familyChanges(units []*UnitChange) (rows []schemas.FamilyChange) {
	p, found := f.together.Pool, f.together.Diagram()
	for i, r := range found.Regions { // a region is a family too
		if r.Score > 0 && len(r.Concepts) > 1 {
			found.Families = append(found.Families, found.RegionAsFamily(i))
		}
	}
	for number, family := range slices.DeleteFunc(found.Families, func(f population.Family) bool { return !(f.Score > 0) }) {
		scores := map[int]stouffer{}
		for _, u := range units {
			if family.Members[f.together.Of[u.Unit]] > 0.5 {
				scores[u.Concept] = scores[u.Concept].with(1, u)
			}
		}
		before, after := f.shares(f.before, family), f.shares(f.after, family)
		for i, concept := range family.Concepts {
			if s := scores[concept]; s.responses >= 2 {
				rows = append(rows, schemas.FamilyChange{
					Pool: p.Name, Family: number, Label: strings.Join(family.Concepts.Names(p.Concepts), " + "),
					Concept: p.Concepts[concept], Units: s.responses, ShareBefore: before[i], ShareAfter: after[i],
					Z: s.z(), PValue: twoSided(s.z()), Change: string(Unchanged),
				})
			}
		}
	}
	for i, q := range findings.QValues(seq.Map(rows, func(r schemas.FamilyChange) float64 { return r.PValue })) {
		r := &rows[i]
		if r.QValue = q; q <= f.opt.Level() {
			r.Changed, r.Change = direction(r.Z, r.ShareAfter-r.ShareBefore, 0.05)
		}
	}
	return rows
}

// shares returns, for each of a family's concepts, the proportion of its members that respond to it in one condition.
func (f fits) shares(m *population.Model, family population.Family) []float64 {
	weights := make([]float64, len(m.All))
	for u, n := range m.Of {
		weights[n] = max(weights[n], family.Members[f.together.Of[u]])
	}
	return seq.Map(family.Concepts, func(c int) float64 {
		var responding, tested float64
		for n, weight := range weights {
			if weight > 0 && m.All[n].Seen.Has(c) {
				responding, tested = responding+weight*m.Responds[n][c], tested+weight
			}
		}
		return responding / tested
	})
}

// evidence is that of one condition on each neuron's first unit, and on the concepts that it saw in both conditions.
func (f fits) evidence(m *population.Model) groups.Evidence {
	e, isNew := groups.NewEvidence(m), seq.IsNew[int]()
	var neurons []groups.Neuron
	for u, n := range f.together.Of {
		if neuron := e.Neurons[m.Of[u]]; isNew(n) {
			neuron.Seen = f.together.Pool.Units[u].Seen
			neurons = append(neurons, neuron)
		}
	}
	e.Neurons = neurons
	return e
}
