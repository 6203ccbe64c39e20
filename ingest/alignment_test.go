package ingest

import (
	"math"
	"testing"

	"neurovenn/recording"
	"neurovenn/simulate"
)

func recordings(t *testing.T, edit func(*simulate.Study)) (all []*simulate.Recorded) {
	study := simulate.DefaultStudy()
	study.Recordings, study.Units = 20, 50
	edit(&study)
	cohort, err := study.Draw()
	if err != nil {
		t.Fatal(err)
	}
	for i := range study.Recordings {
		all = append(all, cohort.Record(i))
	}
	return all
}

// lag returns what the check says once the onsets are so many seconds late.
func lag(r *simulate.Recorded, late float64) float64 {
	check := alignment{Spikes: func(unit int) train { return r.Trains[unit] }}
	for _, trial := range r.Recording.Trials {
		check.Onsets, check.Concepts = append(check.Onsets, trial.Onset+recording.Seconds(late)), append(check.Concepts, trial.Concept)
	}
	units := make([]int, len(r.Trains))
	for i := range units {
		units[i] = i
	}
	return check.Lag(units)
}

// About ten units of each recording respond, from 0.18 to 0.35 s after the stimulus.
func TestAShiftIsFoundWithItsSize(t *testing.T) {
	found, tried := 0, 0
	for i, r := range recordings(t, func(s *simulate.Study) { s.Responsive = 0.2 }) {
		if seconds := lag(r, 0); !math.IsNaN(seconds) {
			t.Errorf("sound recording %d has the lag %v", i, seconds)
		}
		for _, late := range []float64{0.4, -0.4, 1.8, -37} {
			latency := lag(r, late) + late
			if tried++; !math.IsNaN(latency) {
				found++
			}
			if latency < 0.1 || latency > 0.5 {
				t.Errorf("recording %d, %v s late, has the latency %v", i, late, latency)
			}
		}
	}
	if 100*found < 90*tried {
		t.Errorf("%d of %d shifts were found", found, tried)
	}
}

func TestNoLagWithoutResponses(t *testing.T) {
	for name, edit := range map[string]func(*simulate.Study){
		"plain":   func(*simulate.Study) {},
		"blocked": func(s *simulate.Study) { s.Blocked, s.Drift = true, 0.6 },
		"shared":  func(s *simulate.Study) { s.SharedNoise = 0.9 },
	} {
		for i, r := range recordings(t, func(s *simulate.Study) { s.Recordings, s.Responsive = 10, 0; edit(s) }) {
			if seconds := lag(r, 0); !math.IsNaN(seconds) {
				t.Errorf("%s recording %d has the lag %v", name, i, seconds)
			}
		}
	}
}

// With few units and trials, chance peaks stand out most.
func TestNoLagInManySmallRecordingsOfNoise(t *testing.T) {
	for i, r := range recordings(t, func(s *simulate.Study) {
		s.Recordings, s.Units, s.Concepts, s.Trials, s.Responsive, s.Regions = 1000, 10, 10, 6, 0, 0
	}) {
		if seconds := lag(r, 0); !math.IsNaN(seconds) {
			t.Errorf("recording %d has the lag %v", i, seconds)
		}
	}
}
