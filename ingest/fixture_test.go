package ingest_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"neurovenn/ingest"
	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
	"neurovenn/option"
	"neurovenn/recording"
)

const trials = "/intervals/trials/"

// study is a small recording, and the file that it will be written as. Tests
// edit the file, and edit the truth to what the reader should then find.
type study struct {
	trains [][]float64 // ascending, in seconds
	onsets []float64   // NaN where the trial should be dropped
	labels []string

	t       *testing.T
	path    string
	format  hdf5.Format
	data    map[string]hdf5.Value
	storage map[string]hdf5.Storage
	types   map[string]string // neurodata_type by path
	extras  []func(w *hdf5.Writer)
	opt     ingest.Options
}

// newStudy returns four units and 40 trials as usual NWB. Its times are exact in float32 and at 32 kHz.
func newStudy(t *testing.T) *study {
	s := &study{t: t, path: filepath.Join(t.TempDir(), "rec.nwb"), data: map[string]hdf5.Value{}, storage: map[string]hdf5.Storage{}}
	s.types = map[string]string{"/units": "Units", trials: "TimeIntervals"}
	random := rand.New(rand.NewPCG(1, 2))
	var trains [][]float64
	for _, n := range []int{50, 70, 60, 65} {
		trains = append(trains, randomTrain(random, n))
	}
	s.setTrains(trains...)
	for i := range 40 {
		s.onsets = append(s.onsets, 6+2*float64(i)+float64(random.IntN(8))/16)
		s.labels = append(s.labels, []string{"face", "tower", "café", "顔"}[(i+i/4)%4])
	}
	s.data[trials+"id"] = hdf5.Numbers(count(40))
	s.data[trials+"start_time"] = hdf5.Numbers(slices.Clone(s.onsets))
	s.data[trials+"stop_time"] = hdf5.Numbers(scaled[float64](s.onsets, 1, 1))
	s.data[trials+"stimulus"] = hdf5.Strings(slices.Clone(s.labels)...)
	return s
}

func randomTrain(random *rand.Rand, n int) []float64 {
	train := make([]float64, n)
	for i := range train {
		train[i] = float64(max(1, random.IntN(90*256))) / 256
	}
	slices.Sort(train)
	return train
}

func count(n int) []int64 {
	return each(make([]int64, n), func(i int, _ int64) int64 { return int64(i) })
}

func each[T, U any](values []T, f func(int, T) U) []U {
	out := make([]U, len(values))
	for i, v := range values {
		out[i] = f(i, v)
	}
	return out
}

func scaled[T format.Number](values []float64, by, plus float64) []T {
	return each(values, func(_ int, x float64) T { return T(x*by + plus) })
}

func ends[T format.Number](trains [][]float64) []T {
	total := 0
	return each(trains, func(_ int, train []float64) T { total += len(train); return T(total) })
}

func (s *study) spikes() []float64 { return slices.Concat(s.trains...) }

// setTrains stores trains as they are, and expects them sorted and without NaN.
func (s *study) setTrains(trains ...[]float64) {
	s.data["/units/spike_times"] = hdf5.Numbers(slices.Concat(trains...))
	s.data["/units/spike_times_index"] = hdf5.Numbers(ends[uint64](trains))
	s.data["/units/id"] = hdf5.Numbers(count(len(trains)))
	s.trains = each(trains, func(_ int, train []float64) []float64 {
		return slices.DeleteFunc(slices.Sorted(slices.Values(train)), math.IsNaN)
	})
}

// codes numbers the labels from first, and returns the name of each code.
func (s *study) codes(first int) (codes []float64, names []string) {
	names = slices.Compact(slices.Sorted(slices.Values(s.labels)))
	return each(s.labels, func(_ int, l string) float64 { return float64(first + slices.Index(names, l)) }), names
}

// number replaces the labels by their codes from 1, and returns those.
func (s *study) number() []float64 {
	codes, _ := s.codes(1)
	s.labels = each(codes, func(_ int, code float64) string { return fmt.Sprint(code) })
	return codes
}

func (s *study) drop(which func(trial int) bool) {
	for i := range s.onsets {
		if which(i) {
			s.onsets[i] = math.NaN()
		}
	}
}

// move renames all that is below a path, or removes it if to is empty.
func (s *study) move(from, to string) {
	moveKeys(s.data, from, to)
	moveKeys(s.types, from, to)
}

func moveKeys[V any](m map[string]V, from, to string) {
	for path, v := range maps.Clone(m) {
		if rest, ok := strings.CutPrefix(path, from); ok {
			if delete(m, path); to != "" {
				m[to+rest] = v
			}
		}
	}
}

// plain empties the file but for /onsets and /names.
func (s *study) plain() {
	s.move("/", "")
	s.data["/onsets"], s.data["/names"] = hdf5.Numbers(slices.Clone(s.onsets)), hdf5.Strings(s.labels...)
	s.opt.Onsets, s.opt.Concepts = []string{"/onsets"}, []string{"/names"}
}

func (s *study) then(f func(w *hdf5.Writer)) { s.extras = append(s.extras, f) }

func (s *study) attr(path, name string, v hdf5.Value) {
	s.then(func(w *hdf5.Writer) { w.Attr(path, name, v) })
}

func (s *study) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// beside writes a text file next to the recording.
func (s *study) beside(name, text string) string {
	path := filepath.Join(filepath.Dir(s.path), name)
	s.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s *study) write() string {
	s.t.Helper()
	w, err := hdf5.CreateAs(s.path, s.format)
	s.must(err)
	for _, path := range slices.Sorted(maps.Keys(s.data)) {
		w.DatasetAs(path, s.data[path], s.storage[path])
	}
	for _, f := range s.extras {
		f(w)
	}
	if len(s.types) > 0 {
		w.Attr("/", "nwb_version", hdf5.String("2.8.0"))
	}
	for path, kind := range s.types {
		w.Attr(path, "neurodata_type", hdf5.String(kind))
		if kind == "Units" || kind == "TimeIntervals" {
			w.Attr(path, "colnames", hdf5.Strings(s.columns(path)...))
		}
	}
	s.must(w.Close())
	return s.path
}

func (s *study) columns(table string) (names []string) {
	for _, path := range slices.Sorted(maps.Keys(s.data)) {
		if name, ok := strings.CutPrefix(path, strings.TrimSuffix(table, "/")+"/"); ok && name != "id" {
			names = append(names, name)
		}
	}
	return names
}

// result is all that the reader gives.
type result struct {
	*recording.Recording
	ingest.Report
	trains [][]recording.Time
	files  []string
}

func read(path string, opt ingest.Options) (result, error) { return drain(ingest.Open(path, opt)) }

func drain(source *ingest.Checked, fault error) (r result, err error) {
	if fault != nil {
		return r, fault
	}
	defer func() { err = cmp.Or(err, source.Close()) }()
	r.Recording, r.files = source.Recording(), source.Files()
	for unit := range r.Units {
		train, err := source.Spikes(unit, nil)
		if err != nil {
			return r, err
		}
		r.trains = append(r.trains, train)
	}
	r.Report, err = source.Finish()
	return r, err
}

func nanoseconds(_ int, seconds float64) recording.Time {
	whole, fraction := math.Modf(seconds)
	return recording.Time(whole)*1e9 + recording.Time(math.Round(fraction*1e9))
}

// check writes and reads the file, and compares spikes and trials with the truth.
func (s *study) check() result {
	s.t.Helper()
	r, err := read(s.write(), s.opt)
	s.must(err)
	if len(r.trains) != len(s.trains) {
		s.t.Fatalf("%d units, want %d", len(r.trains), len(s.trains))
	}
	for unit, train := range s.trains {
		if want := each(train, nanoseconds); !slices.Equal(r.trains[unit], want) {
			s.t.Errorf("unit %d: spikes %.80s, want %.80s", unit, fmt.Sprint(r.trains[unit]), fmt.Sprint(want))
		}
	}
	got, want := map[int]string{}, map[int]string{}
	for _, trial := range r.Trials {
		got[trial.Index] = fmt.Sprint(r.Concepts[trial.Concept].Name, "@", trial.Onset)
	}
	for i, onset := range s.onsets {
		if !math.IsNaN(onset) {
			want[i] = fmt.Sprint(s.labels[i], "@", nanoseconds(0, onset))
		}
	}
	same(s.t, got, want)
	if !slices.IsSortedFunc(r.Trials, func(a, b recording.Trial) int { return cmp.Compare(a.Onset, b.Onset) }) {
		s.t.Error("the trials are not in order of onset")
	}
	return r
}

// missing lists the trials, by index, on which a unit was not observed.
func (r result) missing(unit int) (indexes []int) {
	for _, trial := range r.Trials {
		if !r.Observed(&r.Units[unit], recording.Span{Start: -5e8, End: 1e9}.Shift(trial.Onset)) {
			indexes = append(indexes, trial.Index)
		}
	}
	return indexes
}

func (r result) ids() []string {
	return each(r.Units, func(_ int, u recording.Unit) string { return u.SourceID })
}

// refused writes the file, and expects an error that matches pattern.
func (s *study) refused(pattern string) {
	s.t.Helper()
	_, err := read(s.write(), s.opt)
	matches(s.t, err, pattern)
	// The message is stored in tables that are exported.
	if folder := filepath.Dir(s.path); err != nil && strings.Contains(err.Error(), folder) {
		s.t.Errorf("the error names the folder: %v", err)
	}
}

func matches(t *testing.T, err error, pattern string) {
	t.Helper()
	if err == nil || !regexp.MustCompile(pattern).MatchString(option.Spell(err, ingest.Flag)) {
		t.Errorf("got the error %v, want /%s/", err, pattern)
	}
}

// same compares by printed form.
func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// cases are named edits of a fresh study.
type cases map[string]func(s *study)

func (c cases) run(t *testing.T) {
	for name, test := range c {
		t.Run(name, func(t *testing.T) { test(newStudy(t)) })
	}
}

// readAlike runs each case, and then checks the file against the truth.
func (c cases) readAlike(t *testing.T) {
	for name, edit := range c {
		t.Run(name, func(t *testing.T) {
			s := newStudy(t)
			edit(s)
			s.check()
		})
	}
}

func (r result) remarks() string { return r.Remarks().Spell(ingest.Flag) }

func scalar[T format.Number](value T) hdf5.Value { return hdf5.Numbers([]T{value}).Shaped() }
