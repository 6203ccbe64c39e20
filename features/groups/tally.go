package groups

import (
	"context"
	"iter"
	"maps"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
)

// index looks up the pairs of one pool's concepts.
type index struct {
	groups     []string
	ratings    map[string]map[[2]int]rated // by subject, with "" for all, then by two concepts in ascending order
	categories [][]string                  // by concept
}

// rated is a pair's group, and its score less the mean of all.
type rated struct {
	group int
	score float64
}

// finder returns the way to find a typed name among the true ones:
// exactly, or else apart from spelling, if only one fits. That gives its place, or −1.
func finder(names []string) func(typed string) int {
	exact, loose := seq.Places(names), seq.Group(names, label.Typed)
	return func(typed string) int {
		if _, known := exact[typed]; !known {
			exact[typed] = -1
			if fits := loose[label.Typed(typed)]; len(fits) == 1 {
				exact[typed] = exact[fits[0]]
			}
		}
		return exact[typed]
	}
}

// Unknown returns, in order, the concepts and the subjects that the pairs name and a study lacks.
func (p *Pairs) Unknown(concepts, subjects []string) (otherConcepts, otherSubjects []string) {
	named := slices.Collect(maps.Keys(p.Categories))
	for _, r := range p.Ratings {
		named, otherSubjects = append(named, r.Concept1, r.Concept2), append(otherSubjects, r.Subject)
	}
	without := func(typed, known []string) []string {
		find := finder(known)
		return slices.DeleteFunc(label.Distinct(typed), func(name string) bool { return find(name) >= 0 })
	}
	return without(named, concepts), without(otherSubjects, subjects)
}

func (p *Pairs) index(e Evidence) *index {
	subjects := label.Distinct(seq.Map(e.Neurons, func(n Neuron) string { return n.Subject }))
	findConcept, findSubject := finder(e.Concepts), finder(subjects)
	groups, groupOf := p.grouping()
	x := &index{groups: groups, ratings: map[string]map[[2]int]rated{}}
	mean := seq.Sum(p.Ratings, func(r Rating) float64 { return r.Score / float64(len(p.Ratings)) })
	for _, r := range p.Ratings {
		a, b, subject := findConcept(r.Concept1), findConcept(r.Concept2), r.Subject
		if min(a, b) < 0 || subject != "" && findSubject(subject) < 0 {
			continue
		}
		if subject != "" {
			subject = subjects[findSubject(subject)]
		}
		if x.ratings[subject] == nil {
			x.ratings[subject] = map[[2]int]rated{}
		}
		x.ratings[subject][[2]int{min(a, b), max(a, b)}] = rated{groupOf(r), r.Score - mean}
	}
	if len(p.Categories) > 0 {
		x.categories = make([][]string, len(e.Concepts))
	}
	for concept, categories := range p.Categories {
		if c := findConcept(concept); c >= 0 {
			x.categories[c] = append(x.categories[c], categories...)
		}
	}
	return x
}

// find returns how a subject rated the concepts a < b.
func (x *index) find(subject string, a, b int) (rated, bool) {
	if x.categories != nil {
		first, second := x.categories[a], x.categories[b]
		if slices.ContainsFunc(first, func(category string) bool { return slices.Contains(second, category) }) {
			return rated{}, true
		}
		return rated{group: 1}, len(first) > 0 && len(second) > 0
	}
	r, ok := x.ratings[subject][[2]int{a, b}]
	if !ok {
		r, ok = x.ratings[""][[2]int{a, b}]
	}
	return r, ok
}

// shownPair is a pair at the places i < j among the concepts that a neuron saw.
type shownPair struct {
	rated
	i, j int
}

// cohorts yields the neurons that saw the same concepts and have the same ratings, and the pairs that count for them, if any do.
func (x *index) cohorts(e Evidence, neurons []int) iter.Seq2[[]int, []shownPair] {
	key := func(n int) [2]string {
		if subject := e.Neurons[n].Subject; x.ratings[subject] != nil {
			return [2]string{subject, e.Neurons[n].Seen.Key()}
		}
		return [2]string{"", e.Neurons[n].Seen.Key()}
	}
	return func(yield func([]int, []shownPair) bool) {
		var pairs []shownPair
		for _, cohort := range partition(neurons, key) {
			seen, subject := e.Neurons[cohort[0]].Seen, key(cohort[0])[0]
			pairs = pairs[:0]
			for j, b := range seen {
				for i, a := range seen[:j] {
					if r, ok := x.find(subject, a, b); ok {
						pairs = append(pairs, shownPair{r, i, j})
					}
				}
			}
			if len(pairs) > 0 && !yield(cohort, pairs) {
				return
			}
		}
	}
}

// samples returns those of the neurons that saw a pair which counts for their subject.
func (x *index) samples(e Evidence) []Sample {
	var informative []int
	for cohort := range x.cohorts(e, assemblies.All(len(e.Neurons))) {
		informative = append(informative, cohort...)
	}
	slices.Sort(informative)
	return Samples(informative, func(n int) Origin { return e.Neurons[n].Origin })
}

// tally holds the intersections of a group of pairs, as y, and their mean sizes, as n.
type tally struct {
	name                string
	byReplicate, byPair []sums
	pairs               [][2]int // parallel to byPair
	places              map[[2]int]int
	subjects            map[string]bool
}

func newTally(name string, s Sample) *tally {
	return &tally{name: name, byReplicate: make([]sums, s.Replicates), places: map[[2]int]int{}, subjects: map[string]bool{}}
}

// place returns where a pair is in byPair, and makes room for a new one.
func (t *tally) place(pair [2]int) int {
	if _, known := t.places[pair]; !known {
		t.places[pair], t.pairs, t.byPair = len(t.pairs), append(t.pairs, pair), append(t.byPair, sums{})
	}
	return t.places[pair]
}

// tallies returns those of the groups that have a pair which the sample saw.
func (x *index) tallies(ctx context.Context, e Evidence, s Sample) []*tally {
	all := seq.Map(x.groups, func(name string) *tally { return newTally(name, s) })
	replicateOf := func(n int) int { return s.Replicate[place(s.Neurons, n)] }
	for cohort, pairs := range x.cohorts(e, s.Neurons) {
		seen, places, shown := e.Neurons[cohort[0]].Seen, make([]int, len(pairs)), make([]bool, len(all))
		for at, p := range pairs {
			places[at], shown[p.group] = all[p.group].place([2]int{seen[p.i], seen[p.j]}), true
		}
		for g, t := range all {
			for i := 0; shown[g] && i < len(cohort); i++ {
				t.subjects[e.Neurons[cohort[i]].Subject] = true
			}
		}
		for _, neurons := range partition(cohort, replicateOf) {
			if ctx.Err() != nil {
				return nil
			}
			overlap, r := e.overlaps(neurons), replicateOf(neurons[0])
			for at, p := range pairs {
				shared, size := overlap(p.i, p.j)
				t, cell := all[p.group], sums{shared, size, p.score * shared, p.score * size, p.score * p.score * size}
				t.byPair[places[at]], t.byReplicate[r] = t.byPair[places[at]].plus(cell, 1), t.byReplicate[r].plus(cell, 1)
			}
		}
	}
	return slices.DeleteFunc(all, func(t *tally) bool { return len(t.pairs) == 0 })
}

// merged returns the tally of all the groups. A pair that subjects scored differently is in several of those.
func merged(groups []*tally, s Sample) *tally {
	all := newTally(Trend, s)
	for _, t := range groups {
		for r, own := range t.byReplicate {
			all.byReplicate[r] = all.byReplicate[r].plus(own, 1)
		}
		for i, pair := range t.pairs {
			at := all.place(pair)
			all.byPair[at] = all.byPair[at].plus(t.byPair[i], 1)
		}
	}
	return all
}
