package assemblies

import (
	"cmp"
	"math"
	"slices"

	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

const (
	negligible   = 1e-8 // a tableau entry this small is only rounding; true ones are ratios of small whole numbers
	keptPerCount = 32   // the most diagrams of one number of regions that are remembered
)

// enumerate searches the diagrams made of d's patterns and others for the smallest, by branch and bound.
// complete says that no diagram for the table uses any other pattern. The results are those of examine.
func enumerate(l *lattice, d Diagram, others []Set, complete bool, b *budget) (standing, []Diagram) {
	patterns := append(d.patterns(), others...)
	t, whole := newTableau(l, d, patterns, b.part(0.7))
	if t == nil {
		return unproved, []Diagram{d}
	}
	c := census{
		patterns: patterns, budget: b, slack: l.unseenRegions(), fewest: len(d),
		found: map[int][]Diagram{}, seen: map[string]bool{}, required: make([]bool, len(patterns)),
	}
	c.search(t, 0, 0)
	best, ties, larger := c.found[c.fewest][0], c.found[c.fewest][1:], c.found[c.fewest+1]
	if c.slack > 0 { // a diagram of one more region that takes in more units can use up the unseen one, and so tie
		ties = append(ties, seq.Filter(larger, func(other Diagram) bool { return other.total() > best.total()+8*l.tolerance })...)
	}
	// Pivots gather rounding, so check each diagram against the table itself.
	right := func(d Diagram) bool { return l.compare(d).largest <= 100*l.tolerance }
	switch checked := seq.Filter(ties[:min(len(ties), maxAlternatives)], right); {
	case !right(best):
		return unproved, []Diagram{d}
	case len(checked) > 0:
		return tied, append([]Diagram{best}, checked...)
	case len(ties) == 0 && complete && whole && !c.cut && !b.spent() && (c.slack == 0 || len(larger) < keptPerCount):
		return smallest, []Diagram{best}
	}
	return unproved, []Diagram{best}
}

// census collects the diagrams with the fewest regions. Each is a vertex: were
// its columns dependent, sizes could be traded until a region emptied.
type census struct {
	patterns []Set
	budget   *budget
	slack    int // how many regions above the fewest still count
	fewest   int
	found    map[int][]Diagram // by number of regions
	seen     map[string]bool
	required []bool // by pattern
	cut      bool   // some branch was not searched
}

// search finds every vertex that holds the required patterns and few enough
// regions. Any but the tableau's own must lack one of its regions, so it
// branches on the first that is lacking, which makes the earlier ones required.
func (c *census) search(t *tableau, required, depth int) {
	c.note(t, t.size, -1, 0)
	for j, pattern := range t.other { // the neighbouring vertices
		if row, reach := t.blocker(j); row >= 0 && reach > t.tolerance {
			c.note(t, t.column(j), pattern, reach)
		}
	}
	c.budget.spend(300 + 5*len(t.entries))
	branches := seq.Where(len(t.size), func(row int) bool { return t.size[row] > 0 && !c.required[t.basic[row]] })
	// Large regions are the hardest to do without, so they are required soonest.
	slices.SortStableFunc(branches, func(a, b int) int { return cmp.Compare(t.size[b], t.size[a]) })
	var child tableau
	for i := 0; i < len(branches) && required+i <= c.fewest+c.slack; i++ {
		if c.budget.spent() || depth*len(t.entries) > 1<<24 {
			c.cut = true
			break
		}
		child.copyFrom(t)
		c.budget.spend(100 + len(t.entries)/4)
		if child.forbid(branches[i], c.budget) {
			c.search(&child, required+i, depth+1)
		}
		c.required[t.basic[branches[i]]] = true
	}
	for _, row := range branches {
		c.required[t.basic[row]] = false
	}
}

// note remembers the diagram in which a pattern with some column has entered at a size, which may be 0.
func (c *census) note(t *tableau, column []float64, pattern int, size float64) {
	used, sizes := make(Set, 0, 64), make([]float64, 0, 64)
	for i, entry := range column {
		if left := t.size[i] - size*entry; left > t.tolerance {
			used, sizes = append(used, t.basic[i]), append(sizes, left)
		}
	}
	if size > 0 {
		used, sizes = append(used, pattern), append(sizes, size)
	}
	count := len(used)
	if count > c.fewest+c.slack || len(c.found[count]) >= keptPerCount {
		return
	}
	c.budget.spend(60 * count)
	d := diagramOf(seq.Pick(c.patterns, used), sizes)
	if slices.Sort(used); !c.seen[used.Key()] {
		c.seen[used.Key()], c.found[count], c.fewest = true, append(c.found[count], d), min(c.fewest, count)
	}
}

// tableau describes the diagrams for a table, as in the simplex method: the
// sizes of the basic patterns are size − Σ x·column, over the other patterns'
// sizes x. With every x at zero it stands at a vertex.
type tableau struct {
	basic, other []int // patterns, by their place in a list
	size         []float64
	entries      []float64 // the columns, end to end
	tolerance    float64
}

// newTableau stands at d, whose patterns are the first of the list. It
// reports whether it had room and budget for all of them.
func newTableau(l *lattice, d Diagram, patterns []Set, b *budget) (*tableau, bool) {
	// Pivots gather rounding, and a zero mistaken for a region would hide a tie.
	t, whole, basis := &tableau{tolerance: 1000 * l.tolerance}, true, newSolver(l, b)
	var columns [][]float64
	for i, p := range patterns {
		if i >= len(d) && (b.spent() || len(columns)*len(t.basic) > 1<<21) {
			whole = false
			break
		}
		c := basis.column(p)
		switch distance := basis.project(c); {
		case distance > 0 && len(t.basic) < maxRegions:
			basis.add(c, distance, 0)
			t.basic = append(t.basic, i)
		case i < len(d):
			return nil, false
		case distance > 0:
			whole = false
		case c.length > 0:
			basis.back(c.products)
			columns, t.other = append(columns, c.products), append(t.other, i)
		}
		b.spend(len(t.basic) * (20 + len(t.basic)/8))
	}
	t.size, t.entries = basis.sizes, make([]float64, len(columns)*len(t.basic))
	for i, r := range d {
		t.size[i], t.tolerance = r.Size, max(min(t.tolerance, r.Size/1000), l.tolerance)
	}
	for j, column := range columns {
		for i, entry := range column {
			if t.column(j)[i] = entry; math.Abs(entry-math.Round(entry)) < negligible {
				t.column(j)[i] = math.Round(entry)
			}
		}
	}
	return t, whole
}

func (t *tableau) column(j int) []float64 { return t.entries[j*len(t.basic):][:len(t.basic)] }

// copyFrom makes t equal to source, reusing its storage.
func (t *tableau) copyFrom(source *tableau) {
	t.basic, t.other = append(t.basic[:0], source.basic...), append(t.other[:0], source.other...)
	t.size, t.entries = append(t.size[:0], source.size...), append(t.entries[:0], source.entries...)
	t.tolerance = source.tolerance
}

// blocker returns the basic pattern that empties first as other pattern j
// grows, and j's size then. Ties go to the first in the list (Bland's rule).
func (t *tableau) blocker(j int) (row int, reach float64) {
	row, reach = -1, math.Inf(1)
	for i, entry := range t.column(j) {
		if entry > negligible {
			if r := t.size[i] / entry; r < reach || r == reach && t.basic[i] < t.basic[row] {
				row, reach = i, r
			}
		}
	}
	return row, reach
}

// pivot exchanges a basic pattern with another.
func (t *tableau) pivot(row, j int) {
	column := t.column(j)
	pivot := column[row]
	eliminate := func(v []float64) {
		factor := v[row] / pivot
		if factor != 0 {
			simd.Axpy(v, -factor, column)
		}
		v[row] = factor
	}
	eliminate(t.size)
	for i, size := range t.size {
		if size <= t.tolerance {
			t.size[i] = 0
		}
	}
	for k := range t.other {
		if k != j {
			eliminate(t.column(k))
		}
	}
	for i := range column {
		column[i] /= -pivot
	}
	column[row] = 1 / pivot
	t.basic[row], t.other[j] = t.other[j], t.basic[row]
}

// forbid moves to a vertex without the basic pattern in row, and removes that
// pattern for good. It reports whether there is such a vertex.
func (t *tableau) forbid(row int, b *budget) bool {
	pattern := t.basic[row]
	for t.basic[row] == pattern {
		entering := -1
		for j, other := range t.other {
			if t.column(j)[row] > negligible && (entering < 0 || other < t.other[entering]) {
				entering = j
			}
		}
		if entering < 0 || b.spent() {
			return false
		}
		leaving, reach := t.blocker(entering)
		if t.size[row]-reach*t.column(entering)[row] <= t.tolerance {
			leaving = row
		}
		t.pivot(leaving, entering)
		b.spend(100 + 10*len(t.other) + len(t.entries)/2)
	}
	j, last := slices.Index(t.other, pattern), len(t.other)-1
	copy(t.column(j), t.column(last))
	t.other[j] = t.other[last]
	t.other, t.entries = t.other[:last], t.entries[:last*len(t.basic)]
	return true
}
