package lattice

import "slices"

// Connected reports whether members hang together through pairs that were
// measured together. Nothing in a table supports a region that does not.
func (l *Lattice) Connected(members []int) bool {
	if l.Complete[2] {
		return true
	}
	queue := slices.Clone(members)
	reached := min(1, len(queue))
	for i := 0; i < reached; i++ {
		for j := reached; j < len(queue); j++ {
			if l.measuredTogether(min(queue[i], queue[j]), max(queue[i], queue[j])) {
				queue[reached], queue[j] = queue[j], queue[reached]
				reached++
			}
		}
	}
	return reached == len(queue)
}

func (l *Lattice) measuredTogether(a, b int) bool {
	pair := []int{a, b}
	if _, weight := l.Lookup(pair); weight > 0 {
		return true
	}
	r := l.Find(pair)
	if r == None || l.Order == 2 {
		return false
	}
	above, _, _ := l.Above(r)
	return slices.ContainsFunc(above, func(r Row) bool { return r != None && l.Weight[r] > 0 })
}
