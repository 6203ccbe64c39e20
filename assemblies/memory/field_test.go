package memory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/assemblies"
)

func TestLargestAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		values := make([]float64, 1+random.IntN(300))
		kinds := 1 + random.IntN(len(values))
		for i := range values {
			values[i] = float64(random.IntN(kinds))
		}
		k := 1 + random.IntN(1+random.IntN(len(values)))
		top := slices.Sorted(slices.Values(values))[len(values)-k:]
		wantEquals, _ := slices.BinarySearch(top, top[0]+0.5)
		if kth, equals := largest(values, assemblies.All(len(values)), k); kth != top[0] || equals != wantEquals {
			t.Fatalf("the %d largest of %v: got %g, %d times", k, values, kth, equals)
		}
	}
}

// Probe's shortcuts must end each cue where the plain network of all the neurons does.
func TestGroupsChangeNoRecall(t *testing.T) {
	const concepts, neurons = 30, 1000
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := assemblies.Diagram{{Size: float64(400 * seed)}}
		for range 25 {
			d = append(d, assemblies.Region{Concepts: choose(random, concepts, 1+random.IntN(12)), Size: float64(1 + random.IntN(20))})
		}
		opt := ProbeOptions{Neurons: neurons, Cue: 0.3, Cues: 3, Seed: seed}
		report, err := Probe(t.Context(), d, concepts, opt)
		if err != nil {
			t.Fatal(err)
		}
		l, _ := scale(d, concepts, opt)
		stored := slices.DeleteFunc(slices.Clone(l.assemblies), func(p Pattern) bool { return p.Neurons == nil })
		network, err := Store(stored, Options{Neurons: neurons})
		if err != nil || network.recurrent.(*factored).grouped() == nil {
			t.Fatal("no groups, or", err)
		}
		for c, o := range report.Concepts {
			cues, want := rand.New(rand.NewPCG(seed, cueStreams+uint64(c))), 0.0
			for i := 0; i < opt.Cues && o.Tested(); i++ {
				state := network.Recall(l.assemblies[c].Part(cues, opt.Cue), o.Neurons)
				want += Correlation(state, l.assemblies[c], neurons) / float64(opt.Cues)
			}
			if o.Tested() && math.Abs(o.Correlation-want) > 1e-12 {
				t.Errorf("seed %d, concept %d: correlation %g, want %g", seed, c, o.Correlation, want)
			}
		}
	}
}

// A confined field must give the report that a field of all neurons and all patterns does.
func TestConfiningTheFieldChangesNoOutcome(t *testing.T) {
	const concepts = 60
	confined, cores := 0, 0
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 1))
		d, regions := assemblies.Diagram{{Size: float64(1000 * (seed % 2))}}, 30<<(seed%3)
		if seed%4 == 2 { // a small core, among too many regions for groups
			d, regions = assemblies.Diagram{{Size: 12000}, {Concepts: assemblies.All(concepts - 9), Size: float64(4 + seed)}}, 400
		}
		for range regions {
			d = append(d, assemblies.Region{Concepts: choose(random, concepts, 1+random.IntN(3)), Size: float64(1 + random.IntN(20))})
		}
		if seed%4 == 0 { // a broad region raises the mean rate until a state excites neurons that it does not reach
			d = append(d, assemblies.Region{Concepts: assemblies.All(concepts / 2), Size: 80})
		}
		if hub := assemblies.All(40); seed == 1 { // 50 and 51 have nothing in common, but both fall into the hub
			d = assemblies.Diagram{{Size: 1000}, {Concepts: hub, Size: 20}, {Concepts: assemblies.Set{55}, Size: 1500}}
			for c := 50; c < 52; c++ {
				d = append(d, assemblies.Region{Concepts: assemblies.Set{c}, Size: 18}, assemblies.Region{Concepts: hub.Flip(c), Size: 1})
			}
		}
		opt := ProbeOptions{Neurons: 3000, Cue: 0.3, Cues: 3, Seed: seed}
		got, err := Probe(t.Context(), d, concepts, opt)
		if err != nil {
			t.Fatal(err)
		}
		l, _ := scale(d, concepts, opt)
		network, _ := Store(l.assemblies, Options{Neurons: l.neurons})
		p := &prober{layout: l, opt: opt, outcomes: make([]Outcome, concepts), settled: make([]Pattern, concepts)}
		w := p.workers(network, l.neurons)[0]
		for _, a := range l.assemblies {
			if w.field.restart(a); w.field.confined() && len(w.field.neurons) < l.neurons/2 {
				confined, cores = confined+1, cores+min(int(w.field.reach.coreSize), 1)
			}
		}
		whole := network.field(0)
		whole.synapses, w.field = w.field.synapses, whole
		for c := range concepts {
			w.cue(c)
		}
		for c, o := range got.Concepts {
			if err := w.link(c); err != nil || fmt.Sprint(o) != fmt.Sprint(p.outcomes[c]) {
				t.Errorf("seed %d, concept %d: got %v, want %v (%v)", seed, c, o, p.outcomes[c], err)
			}
		}
	}
	if confined < 12*concepts || cores < concepts {
		t.Errorf("only %d fields were confined, %d with a core", confined, cores)
	}
}
