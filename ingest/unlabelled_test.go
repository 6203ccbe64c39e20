package ingest_test

import (
	"slices"
	"testing"

	"neurovenn/ingest"
	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

func TestConceptsOptional(t *testing.T) {
	unlabel := func(s *study) {
		s.opt.ConceptsOptional, s.labels = true, slices.Repeat([]string{ingest.Unlabelled}, len(s.labels))
		delete(s.data, trials+"stimulus")
	}
	cases{
		"labels are still read": func(s *study) { s.opt.ConceptsOptional = true },
		"no labels":             unlabel,
		"in another table":      func(s *study) { unlabel(s); s.move(trials, "/intervals/epochs/") },
		"a list with labels":    func(s *study) { s.opt.ConceptsOptional = true; s.list("Onset;Concept", "%[1]v;%[2]s") },
		"a list without":        func(s *study) { unlabel(s); s.list("Day 2\nOnset", "%[1]v") },
	}.readAlike(t)
}

func TestToStopMarksATrialThatOutlastsTheSpikes(t *testing.T) {
	s := newStudy(t)
	stops := scaled[float64](s.onsets, 1, 1)
	stops[39] = 200
	s.data[trials+"stop_time"], s.opt.ToStop = hdf5.Numbers(stops), true
	r := s.check()
	for i, trial := range r.Trials {
		same(t, r.Observed(&r.Units[0], recording.Span{Start: trial.Onset, End: trial.Stop}), i < 39)
	}
}
