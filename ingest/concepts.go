package ingest

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// nameConcepts turns the trials' labels into the recording's concepts.
func (s *Checked) nameConcepts() error {
	labels := seq.Map(s.recording.Trials, func(t recording.Trial) string { return s.plan.shown[t.Index].label })
	conceptOf, err := s.mapLabels(label.Distinct(labels))
	if err != nil {
		return err
	}
	names, places := slices.Compact(slices.Sorted(maps.Values(conceptOf))), map[string]int{}
	for spelling, name := range conceptOf {
		places[spelling] = sort.SearchStrings(names, name)
	}
	for i, spelling := range labels {
		s.recording.Trials[i].Concept = places[spelling]
	}
	folder, twins, numbers := label.Folder(names), map[string]string{}, 0
	for _, name := range names {
		stem := label.Stem(name, folder)
		twin := label.Twin(stem)
		if s.typed && !s.mapped[name] { // perhaps with a full stop or in wide letters
			twin = label.Twin(label.Typed(stem))
		}
		if other, seen := twins[twin]; seen {
			return s.twinsError(other, name)
		}
		twins[twin], numbers = name, numbers+bit(!s.mapped[name] && label.IsNumber(stem))
		s.recording.Concepts = append(s.recording.Concepts, recording.Concept{Name: name})
	}
	// A name or two among numbers, such as "blank", does not make the numbers names.
	s.recording.Numbered = 2*numbers > len(names)
	s.nameStimuli()
	return s.identifyPictures(places)
}

// identifyPictures gives each concept the digest of its picture, and refuses
// spellings of one label that seem to be different things. It takes the concept of each spelling.
func (s *Checked) identifyPictures(places map[string]int) (err error) {
	album, _ := s.source.(recording.Album)
	first, namesakes := map[string]string{}, map[string]int{}
	for _, concept := range s.recording.Concepts {
		namesakes[label.Key(label.Base(concept.Name))]++
	}
	for _, spelling := range slices.Sorted(maps.Keys(places)) {
		c := &s.recording.Concepts[places[spelling]]
		if s.mapped[c.Name] { // one concept in every recording, whatever pictures showed it
			continue
		}
		image, transposed, titles := "", "", []string{spelling}
		if file := label.Base(spelling); file != spelling && namesakes[label.Key(file)] == 1 {
			titles = append(titles, file, label.Key(file))
		}
		for ; album != nil && image == "" && len(titles) > 0; titles = titles[1:] {
			if image, transposed, err = album.Picture(titles[0]); err != nil {
				return err
			}
		}
		x, _ := label.Number(c.Name) // 1.1 and 1.10 may be the first and the tenth of a kind
		if other, seen := first[c.Name]; seen && (x != math.Trunc(x) || image != "" && c.Image != "" && image != c.Image) {
			return s.twinsError(other, spelling)
		}
		first[c.Name], c.Image, c.Transposed = spelling, cmp.Or(c.Image, image), cmp.Or(c.Transposed, transposed)
	}
	return nil
}

var errTwins = errors.New("correct them")

func (s *Checked) twinsError(a, b string) error {
	return option.Errorf("%s: the labels %q and %q %s; %w, or say what each means with %s",
		s.plan.conceptName(), a, b, label.Difference(a, b), errTwins, optConceptMap)
}

// mapLabels returns each label's concept. One that the map leaves out is its own
// concept, which goes by its plain form if it is stored in several ways.
func (s *Checked) mapLabels(labels []string) (map[string]string, error) {
	m, err := s.list(optConceptMap).ReadConceptMap()
	if err != nil {
		return nil, err
	}
	conceptOf, spellings := map[string]string{}, map[string]string{}
	s.mapped = map[string]bool{}
	var unmapped, numbers []string
	for _, l := range labels {
		stem := label.Stem(l, s.plan.folder)
		if concept := cmp.Or(m.Concept(l), m.Concept(stem)); concept != "" {
			conceptOf[l], s.mapped[concept] = concept, true
			continue
		}
		spellings[label.Key(l)] = label.Plain(cmp.Or(spellings[label.Key(l)], l), l)
		if unmapped = append(unmapped, l); label.IsNumber(stem) {
			numbers = append(numbers, l)
		}
	}
	for i, l := range unmapped {
		conceptOf[l], unmapped[i] = spellings[label.Key(l)], spellings[label.Key(l)]
	}
	if s.ConceptMap == "" || len(unmapped) == 0 {
		return conceptOf, nil
	}
	if len(s.mapped) > 0 && len(numbers) > 0 {
		return nil, option.Errorf("%s %s names some labels but not %s; bare numbers mean other pictures in other files, "+
			"so add them to the map or drop them with %s", optConceptMap, filepath.Base(s.ConceptMap), label.List(numbers, 10), optExclude)
	}
	s.report.LabelsUnmapped = len(unmapped)
	s.report.note("%s not in the concept map, and kept as typed: %s", english.Plain(len(unmapped), "label"), label.List(unmapped, 5))
	return conceptOf, nil
}

// nameStimuli lists the stimuli of each concept, if a column or the concept map names any.
// Spellings of one name are one stimulus, since a concept map also serves to correct them.
func (s *Checked) nameStimuli() {
	r, named, anyName := &s.recording, map[recording.Stimulus]int{}, false
	shown := seq.Map(r.Trials, func(t recording.Trial) recording.Stimulus {
		stimulus := recording.Stimulus{Name: s.plan.shown[t.Index].stimulus, Concept: t.Concept}
		if stimulus.Name == "" && s.mapped[r.Concepts[t.Concept].Name] {
			stimulus.Name = s.plan.shown[t.Index].label
		}
		named[stimulus], anyName = 0, anyName || stimulus.Name != ""
		return stimulus
	})
	if !anyName {
		return
	}
	byConcept := func(a, b recording.Stimulus) int { return cmp.Or(a.Concept-b.Concept, strings.Compare(a.Name, b.Name)) }
	places := map[recording.Stimulus]int{}
	for _, stimulus := range slices.SortedFunc(maps.Keys(named), byConcept) {
		name := cmp.Or(stimulus.Name, r.Concepts[stimulus.Concept].Name)
		twin := recording.Stimulus{Name: label.Twin(name), Concept: stimulus.Concept}
		if _, known := places[twin]; !known {
			places[twin], r.Stimuli = len(r.Stimuli), append(r.Stimuli, recording.Stimulus{Name: name, Concept: stimulus.Concept})
		}
		named[stimulus] = places[twin]
	}
	for i, stimulus := range shown {
		r.Trials[i].Stimulus = named[stimulus]
	}
}
