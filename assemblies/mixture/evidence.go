package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"neurovenn/assemblies"
)

// evidence is Data reduced to its hits, and indexed by unit and by concept. A
// group is the units that saw one of Data.Shown.
type evidence struct {
	Data
	*shifts  // of the top grade
	byGrade  [grades]*shifts
	hits     [][]hit   // by unit, in the order of concepts
	postings [][]hit   // by concept, in the order of units
	groupsOf [][]int32 // by concept, the groups that saw it
	members  []float64 // by group, the number of its units
	partners []int     // by concept, how many concepts were shown with it, itself included
	total    int       // hits
}

type hit struct {
	unit, concept int32
	z             float64
	ratio         byStrength // likelihood ratio of the hit, divided by that of a miss
}

func newEvidence(data Data) *evidence {
	e := &evidence{
		Data:     data,
		hits:     make([][]hit, len(data.Units)),
		postings: make([][]hit, data.Concepts),
		groupsOf: make([][]int32, data.Concepts),
		members:  make([]float64, len(data.Shown)),
		partners: make([]int, data.Concepts),
	}
	null := nullShare(data.Units)
	for grade := range e.byGrade {
		e.byGrade[grade] = newShifts(null, math.Pow(gradeGain, float64(grade)))
	}
	e.shifts = e.byGrade[0]
	var hits []hit
	for u, unit := range data.Units {
		e.members[unit.Shown]++
		hits = hits[:0]
		for i, z := range unit.Z {
			if z >= hitZ {
				hits = append(hits, hit{int32(u), int32(data.Shown[unit.Shown][i]), z, *e.ratio(z)})
			}
		}
		temper(hits)
		e.hits[u] = slices.Clone(hits)
		e.total += len(hits)
		for _, h := range hits {
			e.postings[h.concept] = append(e.postings[h.concept], h)
		}
	}
	for group, shown := range data.Shown {
		for _, c := range shown {
			e.groupsOf[c] = append(e.groupsOf[c], int32(group))
		}
	}
	e.countPartners()
	return e
}

// temper caps a unit's ratios so that their product stays finite. It acts only
// on units with dozens of strong responses.
func temper(hits []hit) {
	const maxLog = 600
	logProduct := func(limit float64) (sum float64) {
		for i := range hits {
			sum += math.Log(max(1, min(limit, slices.Max(hits[i].ratio[:]))))
		}
		return sum
	}
	if len(hits) < maxLog/25 { // no ratio reaches e^25
		return
	}
	limit := math.Exp(25)
	for logProduct(limit) > maxLog {
		limit = math.Pow(limit, 0.8)
	}
	for i := range hits {
		for g, ratio := range hits[i].ratio {
			hits[i].ratio[g] = min(ratio, limit)
		}
	}
}

func (e *evidence) countPartners() {
	lastWith := make([]int, e.Concepts)
	for c, groups := range e.groupsOf {
		for _, group := range groups {
			for _, other := range e.Shown[group] {
				if lastWith[other] != c+1 {
					lastWith[other] = c + 1
					e.partners[c]++
				}
			}
			if e.partners[c] == e.Concepts {
				break
			}
		}
	}
}

// together reports whether some unit saw both concepts.
func (e *evidence) together(a, b int) bool {
	return slices.ContainsFunc(e.groupsOf[a], func(group int32) bool { return e.Shown[group].Has(b) })
}

// testable reports whether every two of the concepts were shown together.
// Otherwise nothing could tell their region from two smaller ones.
func (e *evidence) testable(concepts assemblies.Set) bool {
	for i, a := range concepts {
		for _, b := range concepts[i:] {
			if !e.together(a, b) {
				return false
			}
		}
	}
	return len(concepts) > 0
}

// price is the log likelihood that a region must gain: the cost of naming its
// concepts among the testable sets of that size, and of stating its size.
func (e *evidence) price(concepts assemblies.Set) float64 {
	k, partners := len(concepts), 0
	for _, c := range concepts {
		partners = max(partners, e.partners[c])
	}
	name := math.Log(float64(e.Concepts)/float64(k)) + combin.LogGeneralizedBinomial(float64(partners-1), float64(k-1))
	return name + math.Log(float64(len(e.Units)))/2
}
