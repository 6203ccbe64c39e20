package ingest

import (
	"errors"
	"fmt"
	"path/filepath"

	"neurovenn/internal/sheet"
)

// conceptMap gives the concept that each label of one recording belongs to.
type conceptMap struct {
	exact map[string]mapping
	loose map[string]string // by looseLabel; empty where rows in different case disagree
}

type mapping struct {
	concept string
	line    int
	own     bool // its row names the recording, and so overrides rows for all recordings
}

func readConceptMap(path, recording string) (*conceptMap, error) {
	m := &conceptMap{exact: map[string]mapping{}, loose: map[string]string{}}
	if path == "" {
		return m, nil
	}
	if err := m.read(path, recording); err != nil {
		return nil, fmt.Errorf("--concept-map %s: %w", filepath.Base(path), err)
	}
	for label, to := range m.exact {
		key := looseLabel(label)
		if other, seen := m.loose[key]; seen && other != to.concept {
			to.concept = ""
		}
		m.loose[key] = to.concept
	}
	return m, nil
}

func (m *conceptMap) read(path, recording string) error {
	r, err := sheet.Open(path, "label", "concept")
	if err != nil {
		return err
	}
	labels, concepts, owners := r.Column("label"), r.Column("concept"), r.Column("recording")
	rows := 0
	for ; r.Next(); rows++ {
		label, owner := wholeLabel(r.Text(labels)), r.Text(owners)
		to := mapping{concept: r.Text(concepts), line: r.Line(), own: owner != ""}
		earlier, seen := m.exact[label]
		switch {
		case label == "":
			return r.Errorf("the concept %q has no label", to.concept)
		case to.concept == "":
			return r.Errorf("the label %q has no concept; give it one, or drop its trials with --exclude", label)
		case to.own && !namesRecording(owner, recording), earlier.own && !to.own:
		case seen && earlier.own == to.own && earlier.concept != to.concept:
			return r.Errorf("the label %q belongs to %q here, but to %q on line %d", label, to.concept, earlier.concept, earlier.line)
		default:
			m.exact[label] = to
		}
	}
	if rows == 0 && r.Err() == nil {
		return errors.New("it has no rows; add one for each label")
	}
	return r.Err()
}

// concept returns what a label is merged into, or "" if the map does not say.
func (m *conceptMap) concept(label string) string {
	if to, ok := m.exact[wholeLabel(label)]; ok {
		return to.concept
	}
	return m.loose[looseLabel(label)]
}
