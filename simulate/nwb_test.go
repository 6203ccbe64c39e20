package simulate

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

func read[T any](t *testing.T, f *hdf5.File, path string, values func(*hdf5.Array) ([]T, error)) []T {
	t.Helper()
	object, err := f.Object(path)
	if err != nil {
		t.Fatal(err)
	}
	got, err := values(object.Data)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestWriteNWBKeepsEverything(t *testing.T) {
	r := draw(t, func(s *Study) { s.Units, s.Pairing = 6, &Pairing{Second: 1} }).Record(4)
	r.Trains[2] = nil
	r.Recording.Units[1].Observed = []recording.Span{{Start: 0, End: 9 * recording.Second}}
	var contents [2][]byte
	var path string
	for i := range contents {
		path = filepath.Join(t.TempDir(), "a.nwb")
		if err := r.WriteNWB(path); err != nil {
			t.Fatal(err)
		}
		contents[i], _ = os.ReadFile(path)
	}
	if !bytes.Equal(contents[0], contents[1]) {
		t.Error("two writes differ")
	}
	f, err := hdf5.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	floats := func(path string) []float64 { return read(t, f, path, (*hdf5.Array).Floats) }
	ints := func(path string) []int64 { return read(t, f, path, (*hdf5.Array).Ints) }
	texts := func(path string) []string { return read(t, f, path, (*hdf5.Array).Strings) }

	times, ends := floats("/units/spike_times"), append([]int64{0}, ints("/units/spike_times_index")...)
	areas, electrodes := texts("/general/extracellular_ephys/electrodes/location"), ints("/units/electrodes")
	for u, train := range r.Trains {
		same := slices.EqualFunc(times[ends[u]:ends[u+1]], train, func(s float64, t recording.Time) bool {
			return recording.Seconds(s) == t
		})
		if !same || areas[electrodes[u]] != r.Recording.Units[u].Area {
			t.Errorf("unit %d has other spikes or another area", u)
		}
	}
	onsets, labels := floats("/intervals/trials/start_time"), texts("/intervals/trials/concept")
	for i, trial := range r.Recording.Trials {
		if recording.Seconds(onsets[i]) != trial.Onset || labels[i] != r.Recording.Concepts[trial.Concept].Name {
			t.Errorf("trial %d is %q at %g", i, labels[i], onsets[i])
		}
	}
	if !slices.Equal(texts("/intervals/trials/"+PhaseColumn), r.Phases) || texts("/general/subject/subject_id")[0] != "sim01" ||
		!slices.Equal(floats("/units/obs_intervals")[2:4], []float64{0, 9}) {
		t.Error("the phases, the subject or the times of observation differ")
	}
}

func TestAFailedWriteLeavesNoFile(t *testing.T) {
	r := draw(t, func(s *Study) { s.Units = 2 }).Record(0)
	path := filepath.Join(t.TempDir(), "a.nwb")
	err := WriteNWB(path, r.Recording, r.Trains, recording.Column{Name: "short", Numbers: []float64{1}})
	if _, missing := os.Stat(path); err == nil || !errors.Is(missing, fs.ErrNotExist) {
		t.Errorf("got %v, and %v for the file", err, missing)
	}
}
