package selective

import (
	"math"
	"math/rand/v2"
	"slices"

	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// Layout is the order of the presentations on which a unit was observed; those with one onset are one trial.
// Those with one label form a group, and a presentation's position is its place in Order.
type Layout struct {
	Labels  []int   // by group, ascending
	Order   []int32 // the presentations, group after group; if the layout is joint, the first of each trial follows
	Stimuli []int   // by presentation; nil unless a response must generalise over them

	placements []placement // by group
	joint      bool        // some trial has several concepts
	trials     span        // where each trial stands once
	runs       int         // of one concept
	clustered  bool        // serial correlation matters
	basis      basis       // for all the trials

	// By presentation:
	GroupOf  []int32
	onsets   []recording.Time
	first    []int32 // of its trial, which stands for the trial
	position []int32

	// By position:
	stretch  []int32 // of time
	row      []int32 // where that stretch's row starts in a basis
	previous []int32 // the group shown before, or −1 if none other was
}

// span is a range of positions.
type span struct{ start, end int }

// placement is how a group's trials lie among the others.
type placement struct {
	span
	clustering  float64 // how many more of them are near each of them than by chance
	predecessor int32   // the group that most of them follow, or −1
}

// NewLayout takes each presentation's label, which is below count, and its onset, in the order of time.
func (t *Test) NewLayout(labels []int, count int, onsets []recording.Time) *Layout {
	n := len(labels)
	l := &Layout{trials: span{0, n}, runs: 1, onsets: onsets, previous: slices.Repeat([]int32{-1}, n)}
	l.Order, l.GroupOf, l.first, l.position = make([]int32, n), make([]int32, n), make([]int32, n), make([]int32, n)
	sizes := make([]int, count)
	for _, label := range labels {
		sizes[label]++
	}
	groupFor, end := make([]int32, len(sizes)), 0
	for label, size := range sizes {
		if groupFor[label] = int32(len(l.Labels)); size > 0 {
			l.Labels, l.placements, end = append(l.Labels, label), append(l.placements, placement{span: span{end, end}}), end+size
		}
	}
	firsts := make([]int32, 0, n)
	for i, label := range labels {
		p := &l.placements[groupFor[label]]
		l.GroupOf[i], l.position[i], l.Order[p.end], p.end = groupFor[label], int32(p.end), int32(i), p.end+1
		if i > 0 && onsets[i] == onsets[i-1] {
			l.first[i] = l.first[i-1]
			continue
		}
		l.first[i], firsts = int32(i), append(firsts, int32(i))
		if i > 0 && labels[i-1] != labels[i] {
			l.previous[l.position[i]], l.runs = l.GroupOf[i-1], l.runs+1
		}
	}
	for g := range l.placements {
		p := &l.placements[g]
		p.clustering, p.predecessor = t.clustering(l.Group(l.Order, g), float64(n)), t.predecessor(l.previous[p.start:p.end])
		// Changes from the baseline do not correlate from trial to trial.
		l.clustered = l.clustered || !t.Blocked && p.clustering > 0
	}
	if l.joint = len(firsts) < n; l.joint {
		l.Order, l.trials = append(l.Order, firsts...), span{n, n + len(firsts)}
	}
	l.stretch, l.row = make([]int32, len(l.Order)), make([]int32, len(l.Order))
	for at, i := range l.Order {
		l.stretch[at] = int32((2*int(l.first[i]) + 1) * stretches / (2 * n))
		l.row[at] = l.stretch[at] * maxTerms
	}
	l.basis.fit(t, l, []span{l.trials}, l.runs)
	return l
}

// clustering returns how many more of the ascending trials are near each of them
// than if they were drawn at random from all, or 0 if that is within chance.
func (t *Test) clustering(trials []int32, all float64) float64 {
	var pairs, first int
	for i, trial := range trials {
		for int(trial-trials[first]) > t.Near {
			first++
		}
		pairs += i - first
	}
	n := float64(len(trials))
	chance := n * (n - 1) / 2 * min(1, 2*float64(t.Near)/all)
	if excess := float64(pairs) - chance; excess > t.ClusteredZ*math.Sqrt(chance+1) {
		return 2 * excess / n
	}
	return 0
}

// predecessor returns the group that over the Predictable proportion of previous are, or −1.
// Pairing off unequal ones leaves the majority, if there is one (Boyer and Moore's vote).
func (t *Test) predecessor(previous []int32) (usual int32) {
	lead := 0
	for _, g := range previous {
		if lead == 0 {
			usual = g
		}
		if lead--; g == usual {
			lead += 2
		}
	}
	if same := seq.Count(previous, func(g int32) bool { return g == usual }); float64(same)/float64(len(previous)) > t.Predictable {
		return usual
	}
	return -1
}

// Group returns the presentations that the g-th group has in order, which is the layout's own or a shuffle of it.
func (l *Layout) Group(order []int32, g int) []int32 {
	return order[l.placements[g].start:l.placements[g].end]
}

// Shuffle returns Order with the trials dealt at random.
func (l *Layout) Shuffle(random *rand.Rand) []int32 {
	order := slices.Clone(l.Order)
	trials, dealt := l.Order[l.trials.start:], order[l.trials.start:]
	random.Shuffle(len(dealt), func(i, j int) { dealt[i], dealt[j] = dealt[j], dealt[i] })
	for at, shown := range l.Order[:l.trials.start] {
		i, _ := slices.BinarySearch(trials, l.first[shown])
		order[at] = dealt[i]
	}
	return order
}
