package ingest

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/text/cases"

	"neurovenn/recording"
)

// nameConcepts turns the trials' labels into the recording's concepts.
func (s *Source) nameConcepts(plan *schedule, trials []recording.Trial, labels []string) error {
	conceptOf, err := s.mapLabels(distinct(labels))
	if err != nil {
		return err
	}
	names := slices.Compact(slices.Sorted(maps.Values(conceptOf)))
	if err := checkCase(names); err != nil {
		return fmt.Errorf("%s: %w", plan.conceptName(), err)
	}
	for i := range trials {
		trials[i].Concept, _ = slices.BinarySearch(names, conceptOf[labels[i]])
	}
	images, numbers := openAlbum(s.tree.top, plan.pictures), 0
	for _, name := range names {
		concept := recording.Concept{Name: name}
		// What the map names is one concept in every recording, whatever pictures showed it.
		if !s.mapped[name] {
			if concept.Image, err = images.digest(name); err != nil {
				return err
			}
			if isNumber(name) {
				numbers++
			}
		}
		s.recording.Concepts = append(s.recording.Concepts, concept)
	}
	// A name or two among numbers, such as "blank", does not make the numbers names.
	s.recording.Numbered = 2*numbers > len(names)
	return nil
}

// mapLabels returns each label's concept. One that the map leaves out is its own concept.
func (s *Source) mapLabels(labels []string) (map[string]string, error) {
	m, err := readConceptMap(s.ConceptMap, s.Name)
	if err != nil {
		return nil, err
	}
	conceptOf := map[string]string{}
	s.mapped = map[string]bool{}
	var unmapped []string
	for _, label := range labels {
		if concept := m.concept(label); concept != "" {
			conceptOf[label], s.mapped[concept] = concept, true
		} else {
			conceptOf[label], unmapped = label, append(unmapped, label)
		}
	}
	if s.ConceptMap == "" || len(unmapped) == 0 {
		return conceptOf, nil
	}
	if numbers := slices.DeleteFunc(slices.Clone(unmapped), func(l string) bool { return !isNumber(l) }); len(s.mapped) > 0 && len(numbers) > 0 {
		return nil, fmt.Errorf("--concept-map %s names some labels but not %s; bare numbers mean other pictures in other files, "+
			"so add them to the map or drop them with --exclude", filepath.Base(s.ConceptMap), list(numbers, 10))
	}
	s.report.LabelsUnmapped = len(unmapped)
	s.report.note("%s not in the concept map, and kept as typed: %s", count(len(unmapped), "label"), list(unmapped, 5))
	return conceptOf, nil
}

var errCase = errors.New("differ only in letter case")

func checkCase(names []string) error {
	fold, seen := cases.Fold(), map[string]string{}
	for _, name := range names {
		key := fold.String(name)
		if other, ok := seen[key]; ok {
			return fmt.Errorf("the labels %q and %q %w; correct them, or say what each means with --concept-map", other, name, errCase)
		}
		seen[key] = name
	}
	return nil
}
