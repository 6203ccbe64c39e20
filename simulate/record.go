package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// The timing of trials.
const (
	lead        = 3 * recording.Second // before the first onset and after the last
	onScreen    = recording.Second
	shortestGap = 1500 * recording.Millisecond // between onsets
	gapJitter   = 500 * recording.Millisecond
)

const (
	neuronsPerElectrode = 2
	lostInSorting       = 0.02 // proportion of the spikes that a later sorting lacks
)

// The trial column that a Pairing adds, and its two values.
const (
	PhaseColumn = "phase"
	Before      = "before"
	After       = "after"
)

// Recorded is one simulated recording with its spikes.
type Recorded struct {
	Name      string // sorts in the order of the recordings
	Recording *recording.Recording
	Trains    [][]recording.Time // each unit's spikes, ascending
	Concepts  []int              // for each of Recording.Concepts, its index into Cohort.Names
	Phases    []string           // for each trial, Before or After; nil without a Pairing
}

// Record simulates recording r, an index of Members. It gives the same one every time.
func (c *Cohort) Record(r int) *Recorded {
	s := &c.Study
	session, sorting := r/s.sortings(), r%s.sortings()
	random := s.stream(trialStream, session, 0)
	rec := &recording.Recording{Subject: numbered("sim", session/recordingsPerSubject, (s.Recordings-1)/recordingsPerSubject)}
	out := &Recorded{Name: numbered("rec", session, s.Recordings-1), Recording: rec, Concepts: c.drawShown(random)}
	lost := 0.0
	if sorting > 0 {
		out.Name, lost = out.Name+numbered("_sort", sorting+1, s.Sortings), lostInSorting
	}
	rec.Concepts = seq.Map(out.Concepts, func(concept int) recording.Concept { return recording.Concept{Name: c.Names[concept]} })
	for range s.phases() {
		rec.Trials = s.appendPhase(rec.Trials, random, len(rec.Concepts))
	}
	if perPhase := len(rec.Trials) / 2; s.Pairing != nil {
		out.Phases = slices.Concat(slices.Repeat([]string{Before}, perPhase), slices.Repeat([]string{After}, perPhase))
	}

	areas := [...]string{"amygdala", "entorhinal cortex", "hippocampus", "parahippocampal cortex"}
	end, losing := rec.Trials[len(rec.Trials)-1].Onset+lead, s.stream(losingStream, r, 0)
	fluctuations := s.drawFluctuations(session, end)
	var spare []recording.Time // the last neuron's memory
	for place, cell := range c.cells[session*s.Units:][:s.Units] {
		// Each piece of a neuron is as easy to call as a whole one.
		n := newNeuron(s.stream(unitStream, cell.first, place), s.Rate*float64(cell.pieces), s.Evoked*math.Sqrt(float64(cell.pieces)))
		if cell.first != session {
			n.random = s.stream(unitStream, session, place)
		}
		n.spikes = spare[:0]
		traits := s.stream(gradedStream, cell.first, place)
		n.background(end, driftSD+s.Drift, fluctuations, traits)
		if s.Fatigue > 0 {
			n.tire(rec.Trials, s.Fatigue)
		}
		if s.Graded > 0 {
			c.respondGraded(n, traits, out)
		}
		c.respond(n, r, len(out.Trains), out)
		spare = n.spikes
		electrode := place / neuronsPerElectrode
		area := areas[s.stream(electrodeStream, session/recordingsPerSubject, electrode).IntN(len(areas))]
		for _, train := range n.sorted(cell.pieces, losing, lost) {
			u := len(out.Trains)
			unit := recording.Unit{Index: u, SourceID: strconv.Itoa(u), Area: area, Electrode: strconv.Itoa(electrode)}
			rec.Units, out.Trains = append(rec.Units, unit), append(out.Trains, train)
		}
	}
	return out
}

// respond makes the neuron of a unit respond on the trials that show a concept of its set, as that is in each phase.
func (c *Cohort) respond(n *neuron, r, unit int, out *Recorded) {
	members, trials := c.Members, out.Recording.Trials
	for phase := range slices.Chunk(trials, len(trials)/c.Study.phases()) {
		for _, concept := range members[r][unit] {
			for _, trial := range phase {
				if out.Concepts[trial.Concept] == concept {
					n.respond(trial.Onset, concept, c.Study.Lingering)
				}
			}
		}
		members = c.MembersAfter
	}
}

// respondGraded makes a neuron respond on every trial. The log of a response's size is the sum
// of the neuron's preference for each family that holds the concept, and of that for the concept itself.
func (c *Cohort) respondGraded(n *neuron, traits *rand.Rand, out *Recorded) {
	const familySD, ownSD = 0.7, 0.4
	logs := seq.Make(c.Study.Concepts, func(int) float64 { return logGain(traits, ownSD) })
	for _, f := range c.Families {
		preference := logGain(traits, familySD)
		for _, concept := range f.Concepts {
			logs[concept] += preference
		}
	}
	mean := c.Study.Graded * math.Sqrt(max(n.rate, 1)) * (1 - n.burst)
	for _, trial := range out.Recording.Trials {
		n.evoke(trial.Onset, mean*math.Exp(logs[out.Concepts[trial.Concept]]+logGain(n.random, trialSD)), n.spread)
	}
}

// drawFluctuations returns a few changes in log rate, by step, which the units of a session share.
func (s *Study) drawFluctuations(session int, end recording.Time) (all [][]float64) {
	const fluctuations = 3
	random := s.stream(noiseStream, session, 0)
	for len(all) < fluctuations && s.SharedNoise > 0 {
		draw := func(int) float64 { return s.SharedNoise / math.Sqrt(fluctuations) * random.NormFloat64() }
		all = append(all, seq.Make(1+int(end.Seconds()/step), draw))
	}
	return all
}

// drawShown returns the concepts of one recording, in order of name.
func (c *Cohort) drawShown(random *rand.Rand) []int {
	shown := random.Perm(c.Study.Concepts)
	if p := c.Study.Pairing; p != nil {
		shown = slices.DeleteFunc(shown, func(concept int) bool { return concept == p.First || concept == p.Second })
		shown = slices.Insert(shown, 0, p.First, p.Second)
	}
	shown = shown[:c.Study.shown()]
	slices.SortFunc(shown, func(a, b int) int { return strings.Compare(c.Names[a], c.Names[b]) })
	return shown
}

// appendPhase adds the trials of one phase.
func (s *Study) appendPhase(trials []recording.Trial, random *rand.Rand, concepts int) []recording.Trial {
	ordering, block := random, 1
	if s.SameOrder {
		ordering = s.stream(orderStream, 0, 0)
	}
	if s.Blocked {
		block = s.Trials
	}
	order := ordering.Perm(concepts * s.Trials / block)
	for k := range concepts * s.Trials {
		i, concept, onset := len(trials), order[k/block]%concepts, lead
		if i > 0 {
			jitter := recording.Time(random.Int64N(int64(gapJitter/tick))) * tick
			onset = trials[i-1].Onset + shortestGap + jitter
		}
		trials = append(trials, recording.Trial{Index: i, SourceRow: i, Concept: concept, Onset: onset, Stop: onset + onScreen})
	}
	return trials
}

// numbered pads i to the width of last, and to at least two digits.
func numbered(prefix string, i, last int) string {
	return fmt.Sprintf("%s%0*d", prefix, max(2, len(strconv.Itoa(last))), i)
}

// WriteNWB saves the recording, with its phases if it has any.
func (r *Recorded) WriteNWB(path string) error {
	if r.Phases == nil {
		return WriteNWB(path, r.Recording, r.Trains)
	}
	return WriteNWB(path, r.Recording, r.Trains, recording.Column{Name: PhaseColumn, Texts: r.Phases})
}
