package mixture

import (
	"math"

	"neurovenn/assemblies"
)

// class is one component of the mixture: a region, or one rate of the
// background. Only a member with a hit on one of its own concepts is visible as
// such. The others, those that never saw the concepts included, count as silent.
type class struct {
	concepts assemblies.Set // nil for the background
	price    float64
	shape

	cells    []cell     // the units that may be visible members
	views    []view     // the groups that can show one
	exposure float64    // the number of visible members expected at a weight of 1
	exposed  byStrength // the same, had all units one strength
}

// shape is how a region's responses differ from the pool's. The zero value is not at all.
type shape struct {
	tilt   tilt
	grades []int // by concept of the region; nil if all have the top one
}

func (s shape) grade(i int) int {
	if s.grades == nil {
		return 0
	}
	return s.grades[i]
}

// cell ties a unit to a class. Its index is the unit's in class.cells, and the
// class's in model.rows.
type cell struct {
	index int32
	ratio float64 // the unit's likelihood as a member, over that as a silent unit
}

// view is how a class appears to one group.
type view struct {
	group   int32
	seen    int32   // of the region's concepts
	visible float64 // the chance that a member is visible
}

func (c *class) isRegion() bool { return c.concepts != nil }

func (c *class) addView(m *model, group, seen int32, strength, hidden *byStrength) {
	visible := 1 - strength.dot(hidden)
	c.views = append(c.views, view{group, seen, visible})
	c.exposure += m.members[group] * visible
	for g := range hidden {
		c.exposed[g] += m.members[group] * (1 - hidden[g])
	}
}

// workspace is the scratch memory of one goroutine.
type workspace struct {
	*model
	seen     [][grades]int32 // by group, a region's concepts of each grade; zero between calls
	start    []byStrength    // by group
	slot     []int32         // by unit, its position in products plus one; zero between calls
	products []byStrength
	local    localFit
}

func (m *model) newWorkspace() *workspace {
	return &workspace{
		model: m,
		seen:  make([][grades]int32, len(m.Shown)),
		start: make([]byStrength, len(m.Shown)),
		slot:  make([]int32, len(m.Units)),
	}
}

// region builds the class of a set of concepts. A unit's likelihood ratio is
// Σ_g strength(g) Π_c ratio(g, c), over those of the concepts that it saw. The
// terms of each cell's sum stay in w.products until the next call.
func (w *workspace) region(concepts assemblies.Set) *class {
	return w.shapedRegion(concepts, shape{})
}

func (w *workspace) shapedRegion(concepts assemblies.Set, s shape) *class {
	r := &class{concepts: concepts, price: w.price(concepts), shape: s}
	w.addViews(r)
	w.products = w.products[:0]
	most := 0
	for _, c := range concepts {
		most += len(w.postings[c])
	}
	r.cells = make([]cell, 0, min(most, len(w.Units)))
	for at, c := range concepts {
		grade := s.grade(at)
		for i := range w.postings[c] {
			h := &w.postings[c][i]
			if w.slot[h.unit] == 0 {
				r.cells = append(r.cells, cell{index: h.unit})
				w.products = append(w.products, w.start[w.group[h.unit]])
				w.slot[h.unit] = int32(len(r.cells))
			}
			product, ratio := &w.products[w.slot[h.unit]-1], &h.ratio
			if grade > 0 {
				ratio = w.byGrade[grade].ratio(h.z)
			}
			for g := range product {
				product[g] *= ratio[g]
			}
		}
	}
	for i := range r.cells {
		w.slot[r.cells[i].index] = 0
		for _, term := range &w.products[i] {
			r.cells[i].ratio += term
		}
	}
	return r
}

// addViews finds the groups that saw any of a region's concepts, and leaves in
// w.start the terms of a unit that missed them all.
func (w *workspace) addViews(r *class) {
	var groups []int32
	var none [grades]int32
	for i, c := range r.concepts {
		for _, group := range w.groupsOf[c] {
			if w.seen[group] == none {
				groups = append(groups, group)
			}
			w.seen[group][r.grade(i)]++
		}
	}
	var hidden, start byStrength
	strength, last, seen := w.strength.tilted(r.tilt.slope), none, int32(0)
	for _, group := range groups {
		if w.seen[group] != last {
			last, seen, hidden, start = w.seen[group], 0, byStrength{1, 1, 1, 1, 1}, strength
			for grade, n := range last {
				seen += n
				for g := range hidden {
					hidden[g] *= math.Pow(1-w.byGrade[grade].found[g], float64(n))
					start[g] *= math.Pow(w.byGrade[grade].miss[g], float64(n))
				}
			}
		}
		r.addView(w.model, group, seen, &strength, &hidden)
		w.start[group], w.seen[group] = start, none
	}
}
