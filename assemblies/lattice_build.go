package assemblies

import (
	"fmt"
	"slices"

	"neurovenn/internal/seq"
)

// entry is a listed row.
type entry struct {
	set    Set
	size   float64
	weight float64 // 0 if the size is unknown
}

func newLattice(h header, entries []entry) (*lattice, error) {
	l := &lattice{header: h, weighted: h.stated, start: []int32{0}}
	if l.full = CountSubsets(l.concepts, l.order) <= float64(min(max(1<<16, 6*len(entries)), MaxRows)); l.full {
		l.storeAll()
	} else if err := l.storeListed(entries); err != nil {
		return nil, err
	}
	l.down = make([]rowID, len(l.sets)*l.order)
	for d := range l.order {
		l.link(d + 1)
	}
	return l, l.fill(entries)
}

// storeAll numbers every set, in colexicographic order within its level: the sets of concepts below c come first.
func (l *lattice) storeAll() {
	l.sets, l.level[1] = make([]packedSet, 1, int(CountSubsets(l.concepts, l.order))), 1
	for d := range l.order {
		for c := range l.concepts {
			for _, p := range l.sets[l.level[d]:][:int(choose(c, d))] {
				p[d] = uint16(c + 1)
				l.sets = append(l.sets, p)
			}
		}
		l.level[d+2] = rowID(len(l.sets))
	}
	l.stride = (l.concepts + 3) &^ 3 // whole AVX registers
	l.added = seq.Make(l.stride, func(c int) int32 { return int32(c) })
}

// storeListed numbers the listed sets, their subsets and the single concepts, in lexicographic order within each level.
func (l *lattice) storeListed(entries []entry) error {
	var levels [MaxOrder + 1][]packedSet
	stored := map[packedSet]bool{}
	var store func(p packedSet, depth int)
	store = func(p packedSet, depth int) {
		if !stored[p] {
			stored[p], levels[depth] = true, append(levels[depth], p)
			for i := range depth {
				store(pack(slices.Delete(p.unpack(), i, i+1)), depth-1)
			}
		}
	}
	for c := range l.concepts {
		store(pack(Set{c}), 1)
	}
	for _, e := range entries {
		if store(pack(e.set), len(e.set)); len(stored) > MaxRows {
			return errTooLarge
		}
	}
	for d, sets := range levels {
		slices.SortFunc(sets, func(a, b packedSet) int { return slices.Compare(a[:], b[:]) })
		l.sets = append(l.sets, sets...)
		l.level[d+1] = rowID(len(l.sets))
	}
	return nil
}

// link joins the rows of d concepts with those below them, which it finds through the links of the lower levels.
// Either order of the rows meets the sets above a row in the order of the concept that they add.
func (l *lattice) link(d int) {
	counts := make([]int32, l.level[d])
	for r := l.level[d]; r < l.level[d+1]; r++ {
		below := l.below(r)
		for i := range below {
			below[i] = l.find(slices.Delete(l.sets[r].unpack(), i, i+1))
			counts[below[i]]++
		}
	}
	for r := l.level[d-1]; r < l.level[d]; r++ {
		l.start = append(l.start, l.start[r]+max(counts[r], int32(l.stride)))
	}
	more := int(l.start[l.level[d]]) - len(l.up)
	if l.up = slices.Concat(l.up, slices.Repeat([]rowID{noRow}, more)); !l.full {
		l.added = append(l.added, make([]int32, more)...)
	}
	next := slices.Clone(l.start)
	for r := l.level[d]; r < l.level[d+1]; r++ {
		for i, b := range l.below(r) {
			if c := int32(l.sets[r][i]) - 1; l.full {
				l.up[l.start[b]+c] = r
			} else {
				l.up[next[b]], l.added[next[b]] = r, c
				next[b]++
			}
		}
	}
}

// fill sets the sizes and weights, and notes which levels are complete.
func (l *lattice) fill(entries []entry) error {
	l.size, l.weight = make([]float64, len(l.sets)), make([]float64, len(l.sets))
	for r, p := range l.sets {
		if set := p.unpack(); l.tested.Covers(set) {
			l.weight[r] = l.usualWeight[len(set)]
		}
	}
	listed := make([]bool, len(l.sets))
	for _, e := range entries {
		r := l.find(e.set)
		if listed[r] {
			return fmt.Errorf("%s has two rows", describe(e.set, l.names))
		}
		listed[r], l.size[r], l.weight[r] = true, e.size, e.weight
	}
	allTested := l.tested.Covers(All(l.concepts))
	for d := range l.order + 1 {
		weights := l.weight[l.level[d]:l.level[d+1]]
		l.complete[d] = (float64(len(weights)) == choose(l.concepts, d) || allTested) && !slices.Contains(weights, 0)
	}
	return nil
}

// group is concepts that no row ties to the others, and their part of a table.
type group struct {
	members Set // by concept of the part: its number in the whole
	part    *lattice
}

// split returns the groups of concepts that rows other than zero tie together.
// Concepts with no such row are in none. Only a lone group keeps the total.
func (l *lattice) split() []group {
	tied, members := Partition(All(l.concepts)), make([]Set, l.concepts) // the latter, and the entries, by root
	used := make([]bool, l.concepts)
	for r, size := range l.size {
		for i, set := 0, l.sets[r].unpack(); size != 0 && i < len(set); i++ {
			tied.Join(set[0], set[i])
			used[set[i]] = true
		}
	}
	for _, c := range seq.Where(l.concepts, func(c int) bool { return used[c] }) {
		members[tied.Find(c)] = append(members[tied.Find(c)], c)
	}
	roots, entries := seq.Where(l.concepts, func(c int) bool { return members[c] != nil }), make([][]entry, l.concepts)
	if len(roots) == 1 {
		if len(members[0]) == l.concepts {
			return []group{{members[0], l}}
		}
		entries[roots[0]] = []entry{{nil, l.size[totalRow], l.weight[totalRow]}}
	}
	for r := 1; r < len(l.sets); r++ {
		set := l.sets[r].unpack()
		if root := tied.Find(set[0]); members[root].Contains(set) {
			for i, c := range set {
				set[i], _ = slices.BinarySearch(members[root], c)
			}
			entries[root] = append(entries[root], entry{set, l.size[r], l.weight[r]})
		}
	}
	return seq.Map(roots, func(root int) group {
		h := l.header
		h.concepts, h.names = len(members[root]), nil
		h.tested = &Incidence{holders: seq.Pick(l.tested.holders, members[root]), sets: l.tested.sets}
		part, _ := newLattice(h, entries[root]) // distinct rows of a table that was within the limits
		return group{members[root], part}
	})
}
