package ingest

import (
	"cmp"
	"math"
	"slices"

	"neurovenn/internal/label"
	"neurovenn/internal/median"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// readTrials fills in the recording's trials and concepts.
func (s *Checked) readTrials() error {
	s.blankFillers()
	if err := inTurn(s.selectTrials, s.nameConcepts, s.checkPrecision, s.checkOnsets, s.checkPlaceholders); err != nil {
		return err
	}
	listed := len(s.recording.Trials)
	s.recording.Trials = s.withoutRepeats()
	s.report.TrialsRepeated = listed - len(s.recording.Trials)
	if err := s.checkRestart(); err != nil || s.ConceptsOptional {
		return err
	}
	s.noteCrowding()
	s.noteLaterOnsets()
	switch concepts := s.recording.Concepts; {
	case len(concepts) < 2:
		return option.Errorf("%s: every trial shows %q, and at least two concepts are needed; choose another column with %s from %s",
			s.plan.conceptName(), concepts[0].Name, optConcepts, label.List(s.plan.table.Names(), 40))
	case len(concepts) == len(s.recording.Trials):
		return option.Errorf("%s: none of the %d concepts is shown twice; choose another column with %s, or merge labels with %s",
			s.plan.conceptName(), len(concepts), optConcepts, optConceptMap)
	}
	return nil
}

// selectTrials keeps the presentations that are trials, in order of onset.
func (s *Checked) selectTrials() error {
	rows, err := s.passing(s.plan.table, s.trialFilters)
	if err != nil {
		return err
	}
	plan, r, clock, shift := &s.plan, &s.report, s.onsetClock, recording.Seconds(s.OnsetShift)
	trials := make([]recording.Trial, 0, len(plan.shown))
	for i, p := range plan.shown {
		switch _, passes := slices.BinarySearch(rows, p.row); {
		case !passes:
			r.TrialsFiltered++
		case s.excludes(p.label), len(s.Exclude) > 0 && plan.folder != "" && s.excludes(label.Stem(p.label, plan.folder)):
			r.TrialsExcluded++
		case math.IsNaN(p.onset):
			r.TrialsWithoutOnset++
		case label.IsBlank(p.label):
			r.TrialsWithoutLabel++
		case len(s.Concepts) == 0 && plan.concepts == "trial_type" && eventKind.MatchString(p.label):
			return option.Errorf("%s: %q is a kind of event, and no concept; "+
				"choose the column of what was shown with %s from %s, or drop those rows with %s",
				plan.conceptName(), p.label, optConcepts, label.List(plan.table.Names(), 40), optExclude)
		case !clock.holds(p.onset), !clock.holds(p.onset + s.OnsetShift*clock.rate):
			return clock.impossible(plan.onsetName(), p.onset)
		default:
			onset := clock.time(p.onset) + shift
			trial := recording.Trial{Index: i, SourceRow: p.row, Position: p.position, Onset: onset, Stop: onset}
			if clock.holds(p.stop) {
				trial.Stop = max(onset, clock.time(p.stop)+shift)
			}
			trials = append(trials, trial)
		}
	}
	if len(trials) == 0 {
		return option.Errorf("%s: no trials are left: %s", plan.table.Name, r.droppedTrials())
	}
	if len(s.Exclude) > 0 && r.TrialsExcluded == 0 {
		r.note("%s matches no trial", optExclude)
	}
	slices.SortStableFunc(trials, func(a, b recording.Trial) int { return cmp.Compare(a.Onset, b.Onset) })
	s.recording.Trials = trials
	return nil
}

// blankFillers makes NaN of each onset of 0 or -1 that is not where its trial
// was: other rows have it too, it is out of order, or it is far from the start
// of its own row or from every other onset.
func (s *Checked) blankFillers() {
	plan := &s.plan
	var others []float64
	rows := map[float64][]int{}
	for _, p := range plan.shown {
		if isFiller(p.onset) {
			rows[p.onset] = append(rows[p.onset], p.row)
		} else if !math.IsNaN(p.onset) {
			others = append(others, p.onset)
		}
	}
	if len(rows) == 0 {
		return
	}
	ordered := slices.IsSorted(others)
	slices.Sort(others)
	gaps := intervals(others)
	if len(gaps) == 0 { // there is no clock to hold them to, which is refused
		return
	}
	const farGaps = 3
	far, latest := farGaps*median.Of(gaps), math.Inf(-1)
	starts, _ := readTimes(plan.table, "start_time")
	for i := range plan.shown {
		p := &plan.shown[i]
		if x, shared := p.onset, rows[p.onset]; isFiller(x) {
			next, _ := slices.BinarySearch(others, x)
			alone := (next == 0 || x-others[next-1] > far) && (next == len(others) || others[next]-x > far)
			beforeRow := starts != nil && starts[p.row] > x+s.onsetClock.rate
			if alone || shared[0] != shared[len(shared)-1] || ordered && latest > x || beforeRow {
				p.onset = math.NaN()
			}
		} else if x > latest {
			latest = x
		}
	}
}

// bounce is how long a trigger may go on firing, which is less than a frame of any screen.
const bounce = 5 * ms

// withoutRepeats counts once a concept that is listed twice for one moment.
func (s *Checked) withoutRepeats() (kept []recording.Trial) {
	last := slices.Repeat([]recording.Time{always.Start}, len(s.recording.Concepts))
	for _, t := range s.recording.Trials {
		if t.Onset > last[t.Concept]+bounce {
			last[t.Concept], kept = t.Onset, append(kept, t)
		}
	}
	return kept
}

// readCountedTrials fills in the trials of a source of counts. Their onsets only keep them in order.
func (s *Checked) readCountedTrials() error {
	const apart = 1000 // seconds, which no window spans
	numbers := seq.Map(s.plan.shown, func(p presentation) int { return int(p.onset) })
	for i := range numbers {
		s.plan.shown[i].onset = float64(apart * (i + 1))
	}
	if s.TimeUnit+s.OnsetUnit != "" || s.OnsetShift != 0 {
		s.report.note("a count table has no times, so %s, %s and %s have no effect", optTimeUnit, optOnsetUnit, optOnsetShift)
	}
	s.OnsetShift = 0
	s.report.Onset += " (only their order)"
	s.onsetClock, _ = parseClock(optOnsetUnit, "s")
	if err := s.readTrials(); err != nil {
		return err
	}
	s.recording.Counted, s.recording.NoBaseline = true, !s.units.Baselines
	s.trialOfRow = slices.Repeat([]int32{-1}, len(numbers))
	for i := range s.recording.Trials {
		t := &s.recording.Trials[i]
		t.Index, s.trialOfRow[t.SourceRow] = numbers[t.SourceRow], int32(i)
	}
	return nil
}

// Counts is [Checked.Spikes] for a recording that is Counted. It returns the trials on which a unit was
// observed, as ascending indices into Recording().Trials, with the counts of each. Baselines is nil if it has none.
func (s *Checked) Counts(unit int) (trials, counts, baselines []int32, err error) {
	all, err := s.units.Trains[s.recording.Units[unit].Index].Counts()
	slices.SortFunc(all, func(a, b recording.Count) int { return a.Row - b.Row })
	for _, c := range all {
		if trial := s.trialOfRow[c.Row]; trial >= 0 {
			if trials, counts = append(trials, trial), append(counts, c.Spikes); s.units.Baselines {
				baselines = append(baselines, c.Baseline)
			}
		}
	}
	return trials, counts, baselines, err
}
