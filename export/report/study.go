package report

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

const (
	maxPools        = 500 // in the page's plain table of them, as are the recordings
	maxRecordings   = 1000
	recordingsNamed = 8 // in one notice
)

// The kinds of folder.
const (
	studyKind   = "study" // of recordings, or of a bare table
	compareKind = "compare"
	latentsKind = "latents"
)

// Facts are what the page and the program's summary both tell of a folder.
type Facts struct {
	Found  Findings
	Census response.Census // the concept cells, beside those that false calls alone would give
	Areas  []schemas.Area
	Total  totals
}

// ReadFacts returns those of a study whose responses were called in a given way, or with nil those of a bare table.
func ReadFacts(ctx context.Context, tables columnar.Folder, testing *response.Options) (Facts, error) {
	s, err := readStudy(ctx, tables, Run{Settings: Settings{Testing: testing}})
	return s.Facts, err
}

// study is what the small tables say of the whole folder.
type study struct {
	Run
	Facts
	Kind       string
	Accuracies []schemas.Accuracy
	Recordings []recordingRow // the most urgent first
	Pools      []*storedPool  // those on the page, by name
	MadeBy     string         // the version that wrote some of the tables, if it is not this one

	tables columnar.Folder
	pools  map[string]*storedPool // all, by name
	poolOf map[string]*storedPool // by recording
}

type recordingRow struct {
	schemas.Recording
	New bool
}

// Misaligned reports whether the units' activity rises at a lag from the onsets at which no response can come.
func (r recordingRow) Misaligned() bool { return r.Status.Used() && !math.IsNaN(r.OnsetLag) }

// urgency is the place of the first of these that holds.
func (r recordingRow) urgency() int {
	unread := r.Status == schemas.Failed || r.Status == schemas.Busy
	return slices.Index([]bool{unread, r.Status == schemas.Duplicate, r.Status == schemas.Stale, r.Misaligned(), r.New, true}, true)
}

type totals struct {
	Files, Used, New, Blocked, Subjects, Pools int
	Failed, Duplicate, Busy, Stale, Noted      int
	Units, Cells, Trials, Nonselective         int
	Alone, Misaligned                          int     // units that respond to a stimulus alone; recordings
	ChanceAlone                                float64 // what false calls alone would give for Alone
	SeveralStimuli, Similarities               bool
	DroppedSpikes                              int
	Tasks, Repeated, Counted                   int
	NoiseUnits, FilteredUnits, FilteredTrials  int
	BrokenTrials, UnobservedTrials             int
}

func readStudy(ctx context.Context, tables columnar.Folder, run Run) (s *study, err error) {
	s = &study{Run: run, tables: tables, pools: map[string]*storedPool{}, poolOf: map[string]*storedPool{}}
	has := func(file string) bool {
		_, err := tables.Head(file)
		return err == nil
	}
	switch {
	case has(schemas.UnitChanges.File()):
		s.Kind = compareKind
	case has(schemas.Latents.File()):
		s.Kind = latentsKind
		err = columnar.Each(ctx, tables, schemas.LatentRecordings, func(r *schemas.LatentRecording) {
			s.addRecording(recordingRow{Recording: schemas.Recording{
				Recording: r.Recording, Status: r.Status, Message: r.Message, Units: r.Units, Trials: r.Trials, OnsetLag: math.NaN(),
			}})
		})
	default:
		s.Kind = studyKind
		err = cmp.Or(s.readRecordings(ctx), s.countUnits(ctx), s.readFindings(ctx), s.listPools())
	}
	slices.SortStableFunc(s.Recordings, func(a, b recordingRow) int { return a.urgency() - b.urgency() })
	s.Recordings = first(s.Recordings, maxRecordings)
	return s, err
}

// pool returns the pool of that name, adding it if it is new.
func (s *study) pool(name string) *storedPool {
	if s.pools[name] == nil {
		s.pools[name] = &storedPool{Name: shortened(name), concepts: map[string]*concept{}}
	}
	return s.pools[name]
}

func (s *study) readRecordings(ctx context.Context) error {
	var used []schemas.Recording
	subjects, tasks, read := map[string]bool{}, map[string]bool{}, slices.Sorted(slices.Values(s.Read))
	err := columnar.EachIfAny(ctx, s.tables, schemas.Recordings, func(r *schemas.Recording) {
		_, isNew := slices.BinarySearch(read, r.Recording)
		s.addRecording(recordingRow{*r, isNew && r.Status == schemas.OK})
		if !r.Status.Used() {
			return
		}
		p := s.pool(r.Pool)
		s.poolOf[r.Recording], p.RecordingNames = p, append(p.RecordingNames, shortened(r.Recording))
		p.Recordings, p.Count.Units, p.ConceptCells = p.Recordings+1, p.Count.Units+r.Units, p.ConceptCells+r.ConceptCells
		subjects[r.Subject], tasks[r.Task] = true, true
		used = append(used, *r)
	})
	if s.Total.Tasks = len(tasks); !subjects[""] {
		s.Total.Subjects = len(subjects)
	}
	if o := s.Settings.Testing; o != nil {
		s.Census = o.Census(used)
	}
	return err
}

func (s *study) addRecording(r recordingRow) {
	s.Recordings = append(s.Recordings, r)
	t := &s.Total
	t.Files++
	t.Used += oneIf(r.Status.Used())
	t.Failed += oneIf(r.Status == schemas.Failed)
	t.Duplicate += oneIf(r.Status == schemas.Duplicate)
	t.Busy += oneIf(r.Status == schemas.Busy)
	t.Stale += oneIf(r.Status == schemas.Stale)
	t.Noted += oneIf(r.Status.Used() && r.Message != "")
	t.Misaligned += oneIf(r.Misaligned())
	t.New += oneIf(r.New)
	t.Blocked += oneIf(r.Blocked)
	t.Units, t.Cells, t.Trials = t.Units+r.Units, t.Cells+r.ConceptCells, t.Trials+r.Trials
	t.NoiseUnits, t.FilteredUnits = t.NoiseUnits+max(r.NoiseUnits, 0), t.FilteredUnits+r.FilteredUnits
	t.DroppedSpikes += r.NaNSpikes + max(r.FillerSpikes, 0)
	t.FilteredTrials += r.FilteredTrials + r.ExcludedTrials
	t.BrokenTrials += r.NaNOnsets + r.EmptyLabels + r.RepeatedTrials
	t.UnobservedTrials += r.UnobservedTrials
}

func (s *study) countUnits(ctx context.Context) error {
	t, uncalled := &s.Total, map[unitKey]int{} // with the stimuli that each was tested for
	units := schemas.Units.Only("recording", "unit", "spikes", "repeated", "nonselective", "concepts", "single_stimuli")
	err := cmp.Or(
		columnar.EachIfAny(ctx, s.tables, units, func(u *schemas.Unit) {
			if u.Concepts == 0 && u.SingleStimuli >= 0 {
				t.Alone += min(u.SingleStimuli, 1)
				uncalled[unitKey{shortened(u.Recording), u.Unit}] = 0
			}
			t.SeveralStimuli = t.SeveralStimuli || u.SingleStimuli >= 0
			t.Nonselective += oneIf(u.Nonselective)
			t.Repeated, t.Counted = t.Repeated+oneIf(u.Repeated), t.Counted+oneIf(u.Spikes < 0)
		}),
		columnar.EachIfAny(ctx, s.tables, schemas.StimulusResponses.Only("recording", "unit"), func(r *schemas.StimulusResponse) {
			key := unitKey{shortened(r.Recording), r.Unit}
			if n, counts := uncalled[key]; counts {
				uncalled[key] = n + 1
			}
		}))
	if o := s.Settings.Testing; o != nil {
		for _, stimuli := range slices.Sorted(maps.Values(uncalled)) {
			t.ChanceAlone += response.ChanceOfACall(o.Alpha, stimuli)
		}
	}
	return err
}

// listPools keeps those with the most concept cells, and words their verdicts.
func (s *study) listPools() error {
	if s.Total.Pools = len(s.pools); s.Total.Files+s.Total.Pools == 0 {
		return errors.New("the folder holds neither recordings nor a diagram to report on")
	}
	s.Pools = first(slices.SortedFunc(maps.Values(s.pools), func(a, b *storedPool) int {
		return cmp.Or(b.ConceptCells-a.ConceptCells, cmp.Compare(a.Name, b.Name))
	}), maxPools)
	slices.SortFunc(s.Pools, func(a, b *storedPool) int { return cmp.Compare(a.Name, b.Name) })
	for _, p := range s.Pools {
		p.Neurons, p.Order = cmp.Or(p.row.Units, -1), cmp.Or(max(p.row.Order, 0), s.Settings.Order)
		p.judge()
		p.advise(s.Total.Pools == 1)
	}
	for _, file := range []string{schemas.Counts.File(), schemas.Associations.File(), schemas.Pools.File()} {
		if head, _ := s.tables.Head(file); cmp.Or(head.Metadata[schemas.VersionKey], s.Version) != s.Version {
			s.MadeBy = head.Metadata[schemas.VersionKey]
		}
	}
	similarities, _ := s.tables.Head(schemas.Similarities.File())
	s.Total.Similarities = similarities.Rows > 0
	return nil
}

// Skipped returns the first recordings that are not in the tables.
func (s *study) Skipped() []recordingRow {
	return first(s.Recordings, min(s.Total.Files-s.Total.Used, recordingsNamed))
}

// Cautions returns the first warnings.
func (s *study) Cautions() []string {
	if more := len(s.Warnings) - recordingsNamed; more > 0 {
		return append(slices.Clone(s.Warnings[:recordingsNamed]), "There are "+english.Grouped(more)+" more such warnings.")
	}
	return s.Warnings
}

// Misaligned returns the first recordings whose clocks seem to disagree.
func (s *study) Misaligned() []recordingRow {
	return first(seq.Filter(s.Recordings, recordingRow.Misaligned), recordingsNamed)
}

// Newest returns the first recordings that the latest ingest read.
func (s *study) Newest() []recordingRow {
	return first(seq.Filter(s.Recordings, func(r recordingRow) bool { return r.New }), recordingsNamed)
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// trueFirst orders two conditions.
func trueFirst(a, b bool) int { return oneIf(b) - oneIf(a) }
