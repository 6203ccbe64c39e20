package decode

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"neurovenn/assemblies"
	"neurovenn/features/response"
	"neurovenn/internal/median"
	"neurovenn/internal/seq"
)

// design is what all the runs of one test share. A class is a concept's place in concepts.
type design struct {
	Options
	across   Across
	neurons  []Neuron
	concepts []int
	eligible []int // the neurons that saw every one of them enough
	sessions []session
	folds    int // of one draw
}

// session is those of a recording's trials that show a class.
type session struct {
	cells    []cell  // in the order of time
	byClass  [][]int // their places
	trials   int
	shuffler *response.Shuffler // of the cells, across trials
}

// cell is what a fold holds out of a class: all the trials of a stimulus,
// or one run of consecutive trials, since these share their drift.
type cell struct {
	concept, class int
	stimulus       string
	trials         []int32
}

func newDesign(recordings []Recording, neurons []Neuron, across Across, o Options) *design {
	d := &design{Options: o, across: across, neurons: neurons}
	d.sessions = seq.Map(recordings, func(r Recording) session { return session{cells: r.cells(across)} })
	d.chooseConcepts()
	for i, all := range d.sessions {
		s := session{byClass: make([][]int, len(d.concepts))}
		var labels [][]int32
		for _, c := range all.cells {
			if class, used := slices.BinarySearch(d.concepts, c.concept); used {
				c.class, s.byClass[class] = class, append(s.byClass[class], len(s.cells))
				s.cells, s.trials, labels = append(s.cells, c), s.trials+len(c.trials), append(labels, []int32{int32(class)})
			}
		}
		if across == Trials {
			s.shuffler = response.NewShuffler(labels, len(d.concepts), o.Shuffles, o.Seed+uint64(i))
		}
		d.sessions[i] = s
	}
	counts := seq.Map(d.eligible, func(n int) int { return len(d.sessions[neurons[n].Session].cells) / len(d.concepts) })
	d.folds = min(median.Of(counts), mostFolds)
	return d
}

func (r Recording) cells(across Across) (cells []cell) {
	type key struct {
		concept  int
		stimulus string
	}
	places := map[key]int{}
	for trial, concept := range r.Concepts {
		k := key{concept: concept}
		if across == Stimuli {
			k.stimulus = r.Stimuli[trial]
		}
		if _, known := places[k]; !known || across == Trials && r.Concepts[trial-1] != concept {
			places[k], cells = len(cells), append(cells, cell{concept: concept, stimulus: k.stimulus})
		}
		cells[places[k]].trials = append(cells[places[k]].trials, int32(trial))
	}
	return slices.DeleteFunc(cells, func(c cell) bool { return c.concept < 0 })
}

// chooseConcepts finds the concepts to tell apart, since every neuron must have two cells of each: one to test, and one to train on.
// Of the concepts in order of how many neurons have that, it takes as many as make neurons × concepts largest.
func (d *design) chooseConcepts() {
	having, cells := map[int][]int{}, map[int]int{}
	for n, neuron := range d.neurons {
		clear(cells)
		for _, c := range d.sessions[neuron.Session].cells {
			if slices.ContainsFunc(c.trials, func(t int32) bool { return !math.IsNaN(float64(neuron.Scores[t])) }) {
				if cells[c.concept]++; cells[c.concept] == 2 {
					having[c.concept] = append(having[c.concept], n)
				}
			}
		}
	}
	order := slices.SortedFunc(maps.Keys(having), func(a, b int) int {
		return cmp.Or(len(having[b])-len(having[a]), having[a][0]-having[b][0], a-b)
	})
	var taken []int
	common := assemblies.All(len(d.neurons))
	for _, concept := range order {
		rest := common.Common(having[concept])
		if len(rest) == 0 {
			continue
		}
		if taken, common = append(taken, concept), rest; len(taken) > 1 && len(taken)*len(common) > len(d.concepts)*len(d.eligible) {
			d.concepts, d.eligible = taken, common
		}
	}
	d.concepts = slices.Sorted(slices.Values(d.concepts))
}

// dealt is a session's cells in the order in which folds hold them out.
type dealt struct {
	trials  []int32 // cell after cell
	cells   []int32 // where each ends in trials
	classes []int32 // where each ends in cells
}

// deal draws the order of each class's cells. The labels are those of a shuffle, unless that is negative.
// Stimuli go by their names and the salts, so that all recordings hold out the same ones, and shuffle them alike.
func (d *design) deal(s *session, shuffle int, salt uint64, random *rand.Rand) *dealt {
	to, order := &dealt{trials: make([]int32, 0, s.trials), cells: make([]int32, 0, len(s.cells))}, slices.Concat(s.byClass...)
	sortByName := func(cells []int, seed func(class int) uint64) {
		hash := func(at int) uint64 { return xxh3.HashStringSeed(s.cells[at].stimulus, seed(s.cells[at].class)) }
		slices.SortStableFunc(cells, func(a, b int) int { return cmp.Compare(hash(a), hash(b)) })
	}
	if d.across == Stimuli && shuffle >= 0 {
		sortByName(order, func(class int) uint64 { return d.Seed<<40 ^ uint64(shuffle)<<20 ^ uint64(class) })
	}
	for _, class := range s.byClass {
		own := order[len(to.cells):][:len(class)]
		if d.across == Stimuli {
			sortByName(own, func(int) uint64 { return salt })
		} else {
			random.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
		}
		for _, at := range own {
			if d.across == Trials && shuffle >= 0 {
				at = int(s.shuffler.Dealt(shuffle)[at])
			}
			trials, turn := s.cells[at].trials, 0
			if len(trials) > 1 {
				turn = random.IntN(len(trials)) // at random, since the last is tested
			}
			to.trials = append(append(to.trials, trials[turn:]...), trials[:turn]...)
			to.cells = append(to.cells, int32(len(to.trials)))
		}
		to.classes = append(to.classes, int32(len(to.cells)))
	}
	return to
}
