// Package simulate makes screening studies whose Venn diagram is known: units
// that burst and drift, some of which respond to the concepts of one region,
// or to some of those of one family.
//
// [Study.Draw] settles which unit is in which region. The [Cohort] that it
// returns makes each recording on demand, in memory, and [WriteNWB] saves one.
package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// Study describes an experiment to simulate. Start from DefaultStudy.
type Study struct {
	Recordings int
	Units      int // neurons per recording
	Concepts   int
	Regions    int // 0, and no Families: each responsive unit picks concepts of its own
	Trials     int // per concept in each recording, and in each phase if there is a Pairing

	Responsive float64 // proportion of the units that respond to some concept
	Shown      float64 // proportion of the concepts that one recording shows
	Rate       float64 // median background rate, Hz
	Evoked     float64 // median extra spikes per trial, for a unit of 1 Hz
	Seed       uint64

	Families int     // beside the regions; the concepts are dealt among them
	Breadth  float64 // mean proportion of its family that a neuron responds to
	Crossed  bool    // half of the families cut across the others, so that each concept is in two

	// Graded tuning gives every unit a response of some size to every concept, of this many spikes on average for a unit
	// of 1 Hz. The sizes are alike within a family. A unit's set in Members holds only its all-or-none responses.
	Graded float64
	// SharedNoise is the standard deviation of the changes in log rate that the units of a recording have in common.
	SharedNoise float64

	// Diagram and GivenFamilies, if either is given, replace Regions: units fall in
	// them in proportion to their sizes. A region of no concepts replaces Responsive too.
	Diagram       assemblies.Diagram
	GivenFamilies []assemblies.Family

	// Ways in which one neuron appears as several units. A subject has three recordings, and an electrode two neurons.
	Split     float64 // proportion of the neurons that the sorter cuts into 2 to 4 units of one electrode
	Revisited float64 // proportion of a subject's neurons that are met again in each of its recordings
	Sortings  int     // files made of each recording, the later ones lacking 2% of the spikes; 0 means 1

	// Ways in which time passes for a concept.
	Blocked   bool    // a concept's trials follow one another
	SameOrder bool    // every recording has the same order of trials
	Drift     float64 // standard deviation of the slow change in log rate, beyond the usual 0.25
	Fatigue   float64 // extra spikes with which every unit responds to every concept, until it tires
	Lingering float64 // further spikes that fade over the seconds after a response, as a multiple of its own

	// Names, if given, has one for each concept. The default is plain nouns in themes.
	Names []string

	// Pairing, if given, adds a second phase to each recording.
	Pairing *Pairing
}

// Pairing is an association learnt halfway through each recording. Every
// recording shows both concepts, and repeats all its trials afterwards.
type Pairing struct {
	First, Second int     // concepts
	Share         float64 // of the units that responded to one of them, those that come to respond to both
}

// FindPairing returns the pairing of two concepts typed as "A,B", or nil for "".
func (s Study) FindPairing(typed string, proportion float64) (*Pairing, error) {
	if err := s.Validate(); err != nil || typed == "" {
		return nil, err
	}
	first, second, _ := strings.Cut(typed, ",")
	find := func(name string) int { return slices.Index(s.names(), strings.TrimSpace(name)) }
	s.Pairing = &Pairing{First: find(first), Second: find(second), Share: proportion}
	if min(s.Pairing.First, s.Pairing.Second) < 0 {
		return nil, option.Errorf("%s takes two of the study's concepts, as A,B: %.500s",
			option.Name("Pairing"), strings.Join(s.names(), ", "))
	}
	return s.Pairing, s.Validate()
}

// DefaultStudy returns a study small enough for a demonstration, with regions
// that can be recovered: 1,200 units, 24 concepts and 12 regions.
func DefaultStudy() Study {
	return Study{
		Recordings: 12, Units: 100, Concepts: 24, Regions: 12, Trials: 10,
		Responsive: 0.25, Shown: 1, Rate: 1, Evoked: 4, Breadth: 0.4, Sortings: 1,
	}
}

// Limits on a Study.
const (
	MaxRecordings = 10_000
	MaxUnits      = 2_000_000 // in all
	MaxConcepts   = 10_000
	MaxRegions    = 100_000
	MaxSortings   = 10
	MaxTrials     = 200_000     // in one recording
	MaxSpikes     = 250_000_000 // expected in one recording, which is held in memory
)

// Validate returns an error that names the first unusable field.
func (s Study) Validate() error {
	if err := cmp.Or(
		option.Within("Recordings", s.Recordings, 1, MaxRecordings),
		option.Within("Units", s.Units, 1, MaxUnits),
		option.Within("Concepts", s.Concepts, 2, MaxConcepts),
		option.Within("Regions", s.Regions, 0, MaxRegions),
		option.Within("Trials", s.Trials, 2, MaxTrials),
		option.Within("Responsive", s.Responsive, 0, 1),
		option.Within("Shown", s.Shown, 0, 1),
		option.Within("Split", s.Split, 0, 1),
		option.Within("Revisited", s.Revisited, 0, 1),
		option.Within("Sortings", s.Sortings, 0, MaxSortings),
		option.Within("Drift", s.Drift, 0, 1),
		option.Within("Graded", s.Graded, 0, 100),
		option.Within("SharedNoise", s.SharedNoise, 0, 1),
		option.Within("Fatigue", s.Fatigue, 0, 100),
		option.Within("Lingering", s.Lingering, 0, 10),
		option.Within("Rate", s.Rate, 0.01, 100),
		option.Within("Evoked", s.Evoked, 0, 100),
	); err != nil {
		return err
	}
	trials := s.shown() * s.Trials * s.phases()
	switch {
	case s.Recordings*s.Units > MaxUnits:
		return fmt.Errorf("%d recordings of %d units pass the limit of %d units in all", s.Recordings, s.Units, MaxUnits)
	case !s.given() && s.Concepts < 30 && s.Regions > 1<<s.Concepts-2:
		return fmt.Errorf("%d concepts have only %d regions, not %d", s.Concepts, 1<<s.Concepts-2, s.Regions)
	case s.shown() < 2:
		return option.Errorf("%s is %g, which leaves a recording fewer than two of the %d concepts",
			option.Name("Shown"), s.Shown, s.Concepts)
	case trials > MaxTrials:
		return fmt.Errorf("a recording would have %d trials; the limit is %d", trials, MaxTrials)
	case s.expectedSpikes(trials) > MaxSpikes:
		return fmt.Errorf("a recording would have about %.0f spikes; the limit is %d: use fewer units or trials",
			s.expectedSpikes(trials), MaxSpikes)
	}
	return errors.Join(s.validateNames(), s.validateDiagram(), s.validateFamilies(), s.validatePairing())
}

func (s Study) validateNames() error {
	if s.Names != nil && len(s.Names) != s.Concepts {
		return fmt.Errorf("there are %d names for %d concepts", len(s.Names), s.Concepts)
	}
	isNew := seq.IsNew[string]()
	for _, name := range s.Names {
		if key := strings.ToLower(strings.TrimSpace(name)); key == "" || !isNew(key) {
			return fmt.Errorf("the concept name %q is empty or repeated", name)
		}
	}
	return nil
}

func (s Study) validateDiagram() error {
	var total float64
	for _, region := range s.Diagram {
		if !(region.Size >= 0) || math.IsInf(region.Size, 0) {
			return fmt.Errorf("the diagram's region %v has size %g", region.Concepts, region.Size)
		}
		if !region.Concepts.Valid(s.Concepts) {
			return fmt.Errorf("the diagram's region %v is not an ascending set of the %d concepts", region.Concepts, s.Concepts)
		}
		total += region.Size
	}
	for i, f := range s.GivenFamilies {
		if !f.Valid(s.Concepts) {
			return fmt.Errorf("family %d needs a size, ascending concepts below %d, and a probability from 0 to 1 for each", i, s.Concepts)
		}
		total += f.Size
	}
	if s.given() && total == 0 {
		return errors.New("the diagram has no units")
	}
	return nil
}

func (s Study) validateFamilies() error {
	switch rows := s.familyRows(); {
	case s.Families == 0:
		return nil
	case s.given():
		return option.Errorf("%s cannot be added to a diagram that is given", option.Name("Families"))
	case s.Crossed && (s.Families < 4 || rows*(s.Families-rows) > s.Concepts):
		return option.Errorf("with %s, %s must be at least 4, and a quarter of its square at most the %d concepts",
			option.Name("Crossed"), option.Name("Families"), s.Concepts)
	}
	return cmp.Or(option.Within("Families", s.Families, 0, s.Concepts/2), option.Within("Breadth", s.Breadth, 0.01, 1))
}

func (s Study) validatePairing() error {
	switch p := s.Pairing; {
	case p == nil:
		return nil
	case p.First == p.Second || min(p.First, p.Second) < 0 || max(p.First, p.Second) >= s.Concepts:
		return fmt.Errorf("a pairing takes two different concepts from 0 to %d, not %d and %d", s.Concepts-1, p.First, p.Second)
	}
	return option.Within("Share", s.Pairing.Share, 0, 1)
}

func (s Study) given() bool { return s.Diagram != nil || s.GivenFamilies != nil }

func (s Study) sortings() int { return max(s.Sortings, 1) }

// shown returns the number of concepts in a recording.
func (s Study) shown() int { return int(math.Round(s.Shown * float64(s.Concepts))) }

func (s Study) phases() int {
	if s.Pairing != nil {
		return 2
	}
	return 1
}

// expectedSpikes errs high: it takes the mean of a log-normal rate as twice its median.
func (s Study) expectedSpikes(trials int) float64 {
	concepts := themeSize
	for _, region := range s.Diagram {
		concepts = max(concepts, len(region.Concepts))
	}
	for _, f := range s.GivenFamilies {
		concepts = max(concepts, len(f.Concepts))
	}
	if s.Families > 0 {
		concepts = max(concepts, s.Concepts/max(s.Families/2, 1))
	}
	evoking, gain := min(trials, concepts*s.Trials*s.phases()), math.Sqrt(max(s.Rate, 1))
	perTrial := 2*s.Rate*(shortestGap+gapJitter).Seconds() + s.Fatigue + s.Graded*gain
	return float64(s.Units) * (1 + 2*s.Split) * (perTrial*float64(trials) + 2*s.Evoked*(1+s.Lingering)*gain*float64(evoking))
}
