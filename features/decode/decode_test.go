package decode_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/features/decode"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/schemas"
)

// study describes neurons whose scores are a sum of normal terms, with these standard deviations beside a noise of 1.
type study struct {
	recordings, neurons        int // the neurons of each
	concepts, stimuli, repeats int // the stimuli of each concept, and the trials of each stimulus
	byConcept, byStimulus      float64
	shared                     float64 // by all the neurons of a trial
}

func (s study) draw(random *rand.Rand) (recordings []decode.Recording, neurons []decode.Neuron) {
	normal := func(n int, spread float64) (x []float64) {
		for range n {
			x = append(x, spread*random.NormFloat64())
		}
		return x
	}
	for r := range s.recordings {
		var rec decode.Recording
		order := random.Perm(s.concepts * s.stimuli * s.repeats)
		for i := range order {
			order[i] /= s.repeats
			rec.Concepts, rec.Stimuli = append(rec.Concepts, order[i]/s.stimuli), append(rec.Stimuli, fmt.Sprint("picture", order[i]))
		}
		shared := normal(len(order), s.shared)
		for range s.neurons {
			n := decode.Neuron{Origin: groups.Origin{Recording: fmt.Sprint(r)}, Session: r}
			concept, stimulus := normal(s.concepts, s.byConcept), normal(s.concepts*s.stimuli, s.byStimulus)
			for trial, shown := range order {
				n.Scores = append(n.Scores, float32(5+concept[shown/s.stimuli]+stimulus[shown]+shared[trial]+random.NormFloat64()))
			}
			neurons = append(neurons, n)
		}
		recordings = append(recordings, rec)
	}
	return recordings, neurons
}

// named is a pool that has enough names for every test.
var named = &pool.Pool{Concepts: strings.Split("abcdefghijkl", "")}

func (s study) decode(t testing.TB, random *rand.Rand, o decode.Options) []schemas.Accuracy {
	t.Helper()
	recordings, neurons := s.draw(random)
	results, _, err := decode.Decode(t.Context(), named, recordings, neurons, o)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// With many trials the classifier nears Bayes' rule, which for two concepts is right with the probability Φ(d′/2).
func TestAccuracyIsThatOfTheIdealObserver(t *testing.T) {
	recordings, neurons := study{recordings: 8, neurons: 2, concepts: 2, stimuli: 1, repeats: 1000}.draw(rand.New(rand.NewPCG(1, 1)))
	const step = 0.5
	for _, n := range neurons {
		for trial, concept := range recordings[n.Session].Concepts {
			n.Scores[trial] += step * float32(concept)
		}
	}
	results, confusions, err := decode.Decode(t.Context(), named, recordings, neurons, decode.Options{Shuffles: 9})
	if err != nil || len(results) != 1 {
		t.Fatal(results, err)
	}
	r, want := results[0], distuv.UnitNormal.CDF(step*math.Sqrt(float64(len(neurons)))/2)
	if math.Abs(r.Accuracy-want) > 0.015 || r.PValue != 0.1 || math.Abs((confusions[0].Proportion+confusions[3].Proportion)/2-r.Accuracy) > 1e-9 ||
		math.Abs(confusions[0].Proportion+confusions[1].Proportion-1) > 1e-9 {
		t.Errorf("got %+v, want the accuracy %.3f", r, want)
	}
}

func TestNothingIsDecodedFromNothing(t *testing.T) {
	const studies = 60
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		study
		across int
	}{
		"shared noise":                  {study{recordings: 2, neurons: 8, concepts: 6, stimuli: 1, repeats: 8, shared: 1}, 0},
		"picture cells, across stimuli": {study{recordings: 2, neurons: 8, concepts: 6, stimuli: 3, repeats: 4, byStimulus: 2}, 1},
	} {
		accuracy, significant := 0.0, 0
		for range studies {
			r := c.decode(t, random, decode.Options{Shuffles: 19})[c.across]
			if accuracy += r.Accuracy / studies; r.PValue <= 0.05 {
				significant++
			}
		}
		t.Logf("%s: the accuracy is %.3f, and %d of %d studies are significant", name, accuracy, significant, studies)
		if math.Abs(accuracy-1.0/6) > 0.025 || significant > 8 { // 3 are expected
			t.Errorf("%s is decoded", name)
		}
	}
}

func TestDriftIsNotDecodedFromRepeats(t *testing.T) {
	const studies, concepts, runs = 40, 8, 5
	random, significant := rand.New(rand.NewPCG(1, 9)), 0
	for range studies {
		var rec decode.Recording
		for _, run := range random.Perm(concepts * runs) {
			rec.Concepts = append(rec.Concepts, run/runs, run/runs)
		}
		rec.Stimuli = make([]string, len(rec.Concepts))
		neurons := make([]decode.Neuron, 60)
		for n := range neurons {
			walk := 0.0
			for range rec.Concepts {
				walk += 0.4 * random.NormFloat64()
				neurons[n].Scores = append(neurons[n].Scores, float32(walk+random.NormFloat64()))
			}
		}
		results, _, err := decode.Decode(t.Context(), named, []decode.Recording{rec}, neurons, decode.Options{Shuffles: 19})
		if err != nil {
			t.Fatal(err)
		}
		if results[0].PValue <= 0.05 {
			significant++
		}
	}
	if significant > 6 { // 2 are expected
		t.Errorf("%d of %d studies are significant", significant, studies)
	}
}

func TestConceptCellsGeneraliseAndPictureCellsDoNot(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 3)), study{recordings: 6, neurons: 20, concepts: 12, stimuli: 4, repeats: 6}
	concept, picture := s, s
	concept.byConcept, picture.byStimulus = 0.5, 1.5
	if r := concept.decode(t, random, decode.Options{Shuffles: 19}); r[1].Across != string(decode.Stimuli) || r[1].Low < 0.7 || r[1].PValue > 0.05 {
		t.Errorf("concept cells across stimuli: %+v", r[1].Accuracy)
	}
	if r := picture.decode(t, random, decode.Options{Shuffles: 19}); r[0].Accuracy < 0.7 || r[1].Accuracy > 0.2 {
		t.Errorf("picture cells give %+v across trials, and %+v across stimuli", r[0].Accuracy, r[1].Accuracy)
	}
}

func TestIntervalsCoverTheMeanAccuracyOfOtherStudies(t *testing.T) {
	const studies = 80
	random := rand.New(rand.NewPCG(1, 4))
	for _, c := range []struct{ recordings, neurons, drawn int }{{8, 6, 0}, {8, 8, 24}, {1, 40, 0}} {
		s := study{recordings: c.recordings, neurons: c.neurons, concepts: 6, stimuli: 1, repeats: 8, byConcept: 0.35, shared: 0.3}
		var all []schemas.Accuracy
		mean := 0.0
		for range studies {
			e := s.decode(t, random, decode.Options{Neurons: c.drawn, Shuffles: 1})[0]
			all, mean = append(all, e), mean+e.Accuracy/studies
		}
		missed := len(slices.DeleteFunc(all, func(e schemas.Accuracy) bool { return e.Low <= mean && mean <= e.High }))
		if t.Logf("%+v: %d of %d intervals miss %.3f", c, missed, studies, mean); missed > 9 { // 4 are expected
			t.Errorf("%+v: too many miss", c)
		}
	}
}

func TestWhatTakesPart(t *testing.T) {
	recordings, neurons := study{recordings: 4, neurons: 10, concepts: 6, stimuli: 1, repeats: 6, byConcept: 1}.draw(rand.New(rand.NewPCG(1, 5)))
	for trial, concept := range recordings[3].Concepts { // one recording shows two other concepts
		if concept >= 4 {
			recordings[3].Concepts[trial] += 2
		}
	}
	for n := range neurons {
		neurons[n].Area = []string{"A", "A", "A", "B"}[n%4]
	}
	for trial := range neurons[0].Scores[:30] { // one neuron is lost, and one misses a trial
		neurons[0].Scores[trial], neurons[1].Scores[0] = float32(math.NaN()), float32(math.NaN())
	}
	var first []schemas.Accuracy
	var confused []schemas.Confusion
	for jobs := 1; jobs <= 3; jobs++ {
		results, confusions, err := decode.Decode(t.Context(), named, recordings, neurons, decode.Options{Neurons: 15, Shuffles: 9, Jobs: jobs})
		if err != nil || len(results) != 2 || jobs > 1 && (!slices.Equal(results, first) || !slices.Equal(confusions, confused)) {
			t.Fatalf("%d jobs: %+v, %v", jobs, results, err)
		}
		first, confused = results, confusions
	}
	if all, a := first[0], first[1]; all.Available != 29 || all.Concepts != 6 || a.Area != "A" || a.Neurons != 15 || !(a.Accuracy > 0.7) {
		t.Errorf("got %+v", first)
	}
}

func TestSimilaritiesArePairwiseCorrelations(t *testing.T) {
	const concepts = 7
	random := rand.New(rand.NewPCG(1, 6))
	neurons := []pool.Unit{{Seen: []int{0, 1, 2}, Rate: []float64{0.1, 0.1, 0.1}}, {Seen: []int{0, 1}, Rate: []float64{1, 2}}}
	for n := range 45 {
		tuning := pool.Unit{Seen: [][]int{{0, 1, 2, 3}, {1, 2, 3, 4, 5}, {0, 5, 6}}[n/20]}
		for range tuning.Seen {
			tuning.Rate = append(tuning.Rate, float64(n)+random.ExpFloat64())
		}
		neurons = append(neurons, tuning)
	}
	var want []schemas.Similarity
	for a := range concepts {
		for b := a + 1; b < concepts; b++ {
			var x, y []float64
			for _, n := range neurons[2:] {
				mean, spread := stat.MeanStdDev(n.Rate, nil)
				if i, j := slices.Index(n.Seen, a), slices.Index(n.Seen, b); min(i, j) >= 0 {
					x, y = append(x, (n.Rate[i]-mean)/spread), append(y, (n.Rate[j]-mean)/spread)
				}
			}
			if len(x) >= decode.MinNeurons {
				want = append(want, schemas.Similarity{Concept1: named.Concepts[a], Concept2: named.Concepts[b], Neurons: len(x), Similarity: stat.Correlation(x, y, nil)})
			}
		}
	}
	got := slices.Collect(decode.Similarities(&pool.Pool{Concepts: named.Concepts, Units: neurons}, "", random.Perm(len(neurons))))
	if len(want) != 13 || !slices.EqualFunc(got, want, func(g, w schemas.Similarity) bool {
		return g.Concept1 == w.Concept1 && g.Concept2 == w.Concept2 && g.Neurons == w.Neurons && math.Abs(g.Similarity-w.Similarity) < 1e-9
	}) {
		t.Errorf("got %v, want %v", got, want)
	}
}
