package response

import (
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/recording"
)

const gap = 250 * recording.Millisecond

func trialsOf(labels []int) []recording.Trial {
	trials := make([]recording.Trial, len(labels))
	for i, label := range labels {
		trials[i] = recording.Trial{Concept: label, Onset: recording.Time(i) * gap}
	}
	return trials
}

func shuffled(random *rand.Rand, concepts, repeats int) []int {
	labels := random.Perm(concepts * repeats)
	for i := range labels {
		labels[i] %= concepts
	}
	return labels
}

func TestRandomOrdersPass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range [][3]int{{2, 10, 300}, {2, 200, 100}, {3, 30, 300}, {9, 70, 100}, {40, 8, 100}, {100, 2, 100}, {10, 3, 300}, {3000, 3, 2}} {
		concepts, repeats, orders := c[0], c[1], c[2]
		for range orders {
			var rounds []int // every concept once, then again
			for range repeats {
				rounds = append(rounds, random.Perm(concepts)...)
			}
			for i, labels := range [][]int{shuffled(random, concepts, repeats), rounds} {
				trials := trialsOf(labels)
				if blocked(trials, concepts) {
					t.Fatalf("blocks found in %v", labels)
				}
				// In rounds of a few concepts, the next really can be foreseen.
				if s, ok := predictable(trials, concepts, recording.Second); ok && (i == 0 || concepts > 3) {
					t.Fatalf("%+v found in %v", s, labels)
				}
			}
		}
	}
}

func TestBlocksAreFoundAtAnyScale(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	runs := func(labels []int, length int) (out []int) {
		for _, label := range labels {
			out = append(out, slices.Repeat([]int{label}, length)...)
		}
		return out
	}
	secondHalf := shuffled(random, 20, 8)
	for i := range secondHalf {
		secondHalf[i] += 20
	}
	for name, labels := range map[string][]int{
		"whole blocks":     runs(random.Perm(40), 8),
		"two short blocks": runs([]int{0, 1}, 4),
		"runs of five":     runs(shuffled(random, 10, 4), 5),
		"two sets in turn": append(shuffled(random, 20, 8), secondHalf...),
	} {
		if !blocked(trialsOf(labels), slices.Max(labels)+1) {
			t.Errorf("%s: not found", name)
		}
	}
}

// Priming studies repeat the category on half of the trials.
func TestShortRunsAreNoBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 100 {
		labels := shuffled(random, 10, 100)
		for i := 1; i < len(labels); i++ {
			if random.IntN(2) == 0 {
				labels[i] = labels[i-1]
			}
		}
		if blocked(trialsOf(labels), 10) {
			t.Fatalf("blocks found in %v", labels)
		}
	}
}

func TestSuccessionsAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var onePair []int
	for _, label := range shuffled(random, 30, 10) {
		if onePair = append(onePair, label); label == 7 {
			onePair = append(onePair, 30)
		}
	}
	for name, labels := range map[string][]int{
		"alternation":      slices.Repeat([]int{0, 1}, 30),
		"a cycle":          slices.Repeat(random.Perm(8), 10),
		"a list run twice": slices.Repeat(random.Perm(200), 2),
		"one pair, always": onePair,
		"a short cycle":    slices.Repeat(random.Perm(6), 6),
	} {
		trials, concepts := trialsOf(labels), slices.Max(labels)+1
		if s, ok := predictable(trials, concepts, recording.Second); !ok || s.gap != gap {
			t.Errorf("%s: got %+v, %v", name, s, ok)
		}
		if s, ok := predictable(trials, concepts, gap); ok {
			t.Errorf("%s: %+v is out of reach", name, s)
		}
	}
}
