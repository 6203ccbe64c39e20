package report

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"neurovenn/features/response"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Quotes are what HTML and addresses make longest.
func TestTheWorstPageIsUnder15MB(t *testing.T) {
	var f fixture
	long, run := strings.Repeat(`"`, 700), defaultRun()
	for i := range 2 * maxRecordings {
		name := fmt.Sprint(long, i)
		f.addRecording(name)
		r := &f.recordings[i]
		r.Pool, r.Subject, r.Message = fmt.Sprint(long, i/2), long, long
		f.Pools = append(f.Pools, schemas.Pool{Pool: r.Pool, Verdict: "no_fit", Message: long})
		for unit := range 10 {
			f.addUnit(schemas.Unit{SourceID: long}, []string{fmt.Sprint(long, unit)}, nil)
		}
		for range 400 {
			f.rasters = append(f.rasters, schemas.Spike{Recording: name, Concept: long + "0"})
		}
		run.Read = append(run.Read, name)
	}
	dir := f.write(t)
	_, extracted := extractOf(t, dir, run, dataRoom)
	page := pageOf(t, dir, run)
	if worst := len(page) - extracted + dataRoom + pictureRoom; extracted > dataRoom || worst >= 15_000_000 {
		t.Errorf("the extract has %d bytes, and a page with a full one would have %d", extracted, worst)
	}
	wantText(t, page, "The 500 with the fewest concept cells are left out", "Another 1,000 are left out")
}

func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if absent, negated := strings.CutPrefix(want, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in %.1500s", want, text)
		}
	}
}

func TestUsersTextMakesNoMarkup(t *testing.T) {
	const attack = `"><script>alert(1)</script><!--`
	var f fixture
	f.addRecording(attack)
	f.recordings[0].Subject, f.recordings[0].Message = attack, attack
	f.addUnit(schemas.Unit{SourceID: attack, Area: attack}, []string{attack}, nil)
	f.recordings = append(f.recordings, schemas.Recording{Recording: attack + "2", Status: schemas.Failed, Message: attack})
	run := defaultRun()
	run.Settings.Excluded, run.Settings.JSON = []string{attack}, fmt.Sprintf(`{"ingest": {"exclude": [%q]}}`, attack)
	page := pageOf(t, f.write(t), run)
	if strings.Count(page, "<script") != 2 || strings.Contains(page, "<!--") || !strings.Contains(page, "&lt;script&gt;alert") {
		t.Error("a name became markup, or was lost")
	}
}

func TestRefreshGivesWhatWriteWould(t *testing.T) {
	dir, earlier, later := crowded().write(t), defaultRun(), defaultRun()
	earlier.Read, later.Written = []string{"small"}, time.Date(2027, 3, 4, 5, 6, 0, 0, time.UTC)
	page := pageOf(t, dir, earlier)
	var refreshed bytes.Buffer
	check(t, Refresh(t.Context(), &refreshed, dir, later, []byte(page)))
	if refreshed.String() != pageOf(t, dir, later) {
		t.Error("the pages differ")
	}
	wantText(t, page, "1 new or changed recording")
	wantText(t, refreshed.String(), "No new recording as of 4 Mar 2027, 05:06 UTC", "!new or changed")
	if Refresh(t.Context(), &refreshed, dir, later, []byte("<p>notes</p>")) == nil {
		t.Error("another page was taken for a report")
	}
}

func TestResultsGiveEachFindingOnceWithItsPool(t *testing.T) {
	var f fixture
	for _, name := range []string{"day1", "day2"} {
		f.addRecording(name)
		f.recordings[len(f.recordings)-1].Pool = name
		f.addUnit(schemas.Unit{Nonselective: true}, nil, []string{"otter"})
		f.Pools = append(f.Pools, schemas.Pool{Pool: name, Verdict: "fits"})
	}
	region := schemas.Region{Pool: "day2", Label: "otter + river", Concepts: 2, Size: 9, Shared: true, Observed: 7, Support: 1,
		Recordings: 1, Subjects: 1}
	f.Regions, f.Families = []schemas.Region{region}, []schemas.Family{region.AsFamily()}
	s, err := readStudy(t.Context(), f.write(t), defaultRun())
	check(t, err)
	wantText(t, s.Results(), "We found 1 shared region.", "region (otter + river in pool day2)", "2 units rose alike", "!largest family",
		"!subject", "!confirmed")
}

func TestMethodsFollowTheSettings(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*study)
		want   []string
	}{
		"default": {func(*study) {}, []string{
			"1,200 units from 4 recordings", "neurovenn 1.2.3", "from 0.1 to 1 s", "from −0.5 to 0 s", "permutation test", "p < 0.001",
			"All recordings were pooled", "up to 3 assemblies", "noisy-OR mixture", "1,200 distinct neurons", "needed 3 neurons", "least squares", "!blocks", "!kept if they", "!spectral", "!group of", "!left out 0"}},
		"binwise": {func(s *study) { s.Settings.Testing.Criterion = response.Binwise }, []string{"bins of 100 ms from 0 to 1 s", "!one-sided permutation"}},
		"binwise in its own window": {func(s *study) {
			s.Settings.Testing.Criterion, s.Settings.Testing.Window.End = response.Binwise, 600*recording.Millisecond
		}, []string{"bins of 50 ms from 0.1 to 0.6 s"}},
		"anova in blocks": {func(s *study) {
			s.Settings.Testing.Criterion, s.Settings.Testing.Alpha, s.Total.Blocked = response.ANOVA, 0.05, 2
		}, []string{"counts from 0.2 to 1 s", "p < 0.05", "concepts came in blocks", "so in 2 recordings", "whatever the calls"}},
		"filters": {func(s *study) {
			s.Settings.UnitFilters, s.Settings.Excluded, s.Settings.ConceptMap = []string{"snr>2", "isi<1"}, []string{"blank"}, true
		}, []string{"met snr>2 and isi<1", "labelled blank were excluded", "lookup table", "!Trials were kept"}},
		"left out": {func(s *study) { s.Total.NoiseUnits, s.Total.Failed = 7, 1 }, []string{"left out 1 file that could not be read and 7 units marked as noise", "!copied"}},
		"stimuli": {func(s *study) { s.Total.SeveralStimuli = true },
			[]string{"loss of the best one", "Depth of selectivity", "under 1.5 ms", "as artifacts", "alignment", "same trial"}},
		"dropped spikes":  {func(s *study) { s.Total.DroppedSpikes = 40 }, []string{"left out 40 spike times"}},
		"pairs":           {func(s *study) { s.Settings.Pairs = true }, []string{"group of concept pairs", "jackknife over subjects"}},
		"another version": {func(s *study) { s.MadeBy = "0.1.0" }, []string{"neurovenn 0.1.0", "from 0.1 to 1 s", "!permutation", "!1.2.3"}},
		"neurons":         {func(s *study) { s.Total.Repeated, s.Settings.UnitList = 13, true }, []string{"1,187 distinct neurons", "listed them as one"}},
		"counts alone": {func(s *study) { s.Total.Counted = 1200 },
			[]string{"only counts were at hand", "!Spikes were counted", "!Latency was", "!Sorting quality", "!best one"}},
		"by task":      {func(s *study) { s.Settings.Pooling, s.Total.Pools, s.Total.Tasks = "all", 2, 2 }, []string{"pooled by task (2 pools)"}},
		"by subject":   {func(s *study) { s.Settings.Pooling, s.Total.Pools = "subject", 2 }, []string{"pooled by subject (2 pools)"}},
		"by recording": {func(s *study) { s.Settings.Pooling, s.Total.Pools = "auto", 4 }, []string{"a pool of its own"}},
		"only ingest":  {func(s *study) { s.Settings.Order, s.Settings.Method = 0, "" }, []string{"permutation test", "!were pooled", "!mixture"}},
		"bare table":   {func(s *study) { s.Settings.Testing, s.Pools[0].row.Method = nil, "spectral" }, []string{"by spectral decomposition", "!permutation"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := &study{Run: defaultRun(), Pools: []*storedPool{{Order: 3, row: schemas.Pool{Method: "pursuit+mixture"}}}}
			s.Total = totals{Used: 4, Pools: 1, Units: 1200, Cells: 300}
			c.change(s)
			paragraphs, err := s.Methods()
			if err != nil {
				t.Fatal(err)
			}
			wantText(t, strings.Join(paragraphs, "\n"), c.want...)
		})
	}
}
