package selective

import (
	"math"
	"math/rand/v2"
	"slices"

	"neurovenn/internal/median"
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

// NewLayout takes each presentation's label and onset, in the order of time.
func (t *Test) NewLayout(labels []int, onsets []recording.Time) *Layout {
	n := len(labels)
	l := &Layout{trials: span{0, n}, runs: 1, onsets: onsets, previous: slices.Repeat([]int32{-1}, n)}
	l.GroupOf, l.first, l.position = make([]int32, n), make([]int32, n), make([]int32, n)
	l.Order, l.stretch, l.row = make([]int32, 0, n), make([]int32, 0, n), make([]int32, 0, n)
	var byLabel [][]int32
	firsts := make([]int32, 0, n)
	for i, label := range labels {
		if i == 0 || onsets[i] != onsets[i-1] {
			firsts = append(firsts, int32(i))
		}
		if label >= len(byLabel) {
			byLabel = append(byLabel, make([][]int32, label+1-len(byLabel))...)
		}
		byLabel[label], l.first[i] = append(byLabel[label], int32(i)), firsts[len(firsts)-1]
	}
	for label, group := range byLabel {
		for _, i := range group {
			l.GroupOf[i], l.position[i], l.Order = int32(len(l.Labels)), int32(len(l.Order)), append(l.Order, i)
		}
		if len(group) > 0 {
			p := placement{span{len(l.Order) - len(group), len(l.Order)}, t.clustering(group, float64(n)), -1}
			l.Labels, l.placements = append(l.Labels, label), append(l.placements, p)
		}
	}
	for _, i := range firsts {
		if i > 0 && labels[i-1] != labels[i] {
			l.previous[l.position[i]], l.runs = l.GroupOf[i-1], l.runs+1
		}
	}
	for g, p := range l.placements {
		// Changes from the baseline do not correlate from trial to trial.
		l.clustered = l.clustered || !t.Blocked && p.clustering > 0
		l.placements[g].predecessor = t.predecessor(l.previous[p.start:p.end])
	}
	if l.joint = len(firsts) < n; l.joint {
		l.Order, l.trials = append(l.Order, firsts...), span{n, n + len(firsts)}
	}
	for _, i := range l.Order {
		stretch := int32((2*int(l.first[i]) + 1) * stretches / (2 * n))
		l.stretch, l.row = append(l.stretch, stretch), append(l.row, stretch*maxTerms)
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

// predecessor returns the group that over the Predictable share of previous are, or −1. A majority holds the median.
func (t *Test) predecessor(previous []int32) int32 {
	sorted := slices.Clone(previous)
	usual := median.Of(sorted)
	same := slices.DeleteFunc(sorted, func(g int32) bool { return g != usual })
	if float64(len(same))/float64(len(previous)) > t.Predictable {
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
