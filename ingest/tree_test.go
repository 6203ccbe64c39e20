package ingest_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"neurovenn/ingest"
	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

// split leaves the units in a file at the given path from the recording, behind a link.
func (s *study) split(link string) string {
	root := filepath.Dir(s.path)
	s.path = filepath.Join(root, "night", "rec.nwb")
	other := newStudy(s.t)
	other.path = filepath.Join(root, "night", link)
	s.must(errors.Join(os.MkdirAll(filepath.Dir(s.path), 0o700), os.MkdirAll(filepath.Dir(other.path), 0o700)))
	s.move("/units", "")
	s.then(func(w *hdf5.Writer) { w.ExternalLink("/units", link, "/units") })
	return other.write()
}

// external keeps the spikes in a raw file, and leaves the working directory elsewhere.
func (s *study) external(name string) {
	s.t.Chdir(filepath.Dir(s.path))
	s.storage["/units/spike_times"] = hdf5.Storage{External: name}
	s.write()
	s.t.Chdir(s.t.TempDir())
}

func TestLinks(t *testing.T) {
	cases{
		"soft": func(s *study) {
			s.move(trials+"stimulus", "/analysis/labels")
			s.then(func(w *hdf5.Writer) {
				w.SoftLink("/analysis/again", "labels")
				w.SoftLink(trials+"stimulus", "/analysis/again")
			})
			s.check()
		},
		"circular": func(s *study) {
			s.move("/units", "")
			s.then(func(w *hdf5.Writer) { w.SoftLink("/units", "/units") })
			s.refused(`^/units: more than 16 links`)
		},
		"broken, but not needed": func(s *study) {
			s.then(func(w *hdf5.Writer) {
				w.ExternalLink("/acquisition/raw", "absent.nwb", "/raw")
				w.ExternalLink("/units/waveforms", "absent.nwb", "/raw")
			})
			s.check()
		},
		"external": func(s *study) {
			other := s.split("sorted/units.h5")
			same(s.t, s.check().files, []string{other})
		},
		"broken and needed": func(s *study) {
			s.must(os.Remove(s.split("units.h5")))
			s.refused(`/units: leads to the file "units.h5", which is missing`)
		},
		"outside the folder": func(s *study) {
			other := s.split("../units.h5")
			s.refused(`/units: leads to "../units.h5", outside.*--root`)
			s.opt.Root = filepath.Dir(other)
			s.check()
		},
		"outside through a symbolic link": func(s *study) {
			other := s.split("units.h5")
			s.must(errors.Join(os.Remove(other), os.Symlink(newStudy(s.t).write(), other)))
			s.refused(`outside`)
		},
		"external storage": func(s *study) {
			s.external("spikes.raw")
			r, err := read(s.path, s.opt)
			s.must(err)
			same(s.t, r.trains[3], each(s.trains[3], nanoseconds))
			s.must(os.Truncate(r.files[0], 8*244))
			_, err = read(s.path, s.opt)
			matches(s.t, err, `"spikes.raw" is cut short`)
		},
		"external storage outside": func(s *study) {
			s.external(filepath.Join(s.t.TempDir(), "spikes.raw"))
			_, err := read(s.path, s.opt)
			matches(s.t, err, `/units/spike_times: its external storage leads to .* outside`)
		},
	}.run(t)
}

func TestWhatIsNotARecording(t *testing.T) {
	s := newStudy(t)
	whole, err := os.ReadFile(s.write())
	s.must(err)
	for content, want := range map[string]string{
		"":                           `it is empty`,
		string(whole[:len(whole)/2]): `cut short`,
		"onset,concept\n1,a\n":       `not an HDF5 file: it begins with "onset,concept`,
		"MATLAB 5.0 MAT-file":        `-v7.3`,
		"version https://git-lfs.github.com/spec/v1": `git lfs pull`,
	} {
		_, err := ingest.Open(s.beside("other.nwb", content), s.opt)
		matches(t, err, want)
	}
	_, err = ingest.Open(filepath.Dir(s.beside(".zgroup", "{}")), s.opt)
	matches(t, err, `Zarr store`)

	s.move("/", "")
	s.data["/nwb_version"] = hdf5.String("NWB-1.0.6")
	s.refused(`NWB 1.0.6.*convert it`)
}

// A copy of a file that is being written bears the writer's mark.
func TestBusy(t *testing.T) {
	for _, latest := range []bool{false, true} {
		s := newStudy(t)
		s.format.Latest = latest
		var mark []byte
		s.then(func(*hdf5.Writer) { mark, _ = os.ReadFile(s.path) })
		content, err := os.ReadFile(s.write())
		s.must(err)
		if content[8] < 2 {
			content[20] = mark[20]
		} else {
			copy(content, mark[:48]) // the whole superblock, for its checksum
		}
		path := s.beside("copy.nwb", string(content))
		if !latest {
			if _, err := read(path, s.opt); errors.Is(err, ingest.ErrBusy) {
				t.Error("in an old superblock, the mark alone may be a leftover")
			}
			writer, err := os.Open(path)
			s.must(err)
			t.Cleanup(func() { s.must(writer.Close()) })
			s.must(syscall.Flock(int(writer.Fd()), syscall.LOCK_EX))
		}
		if _, err := ingest.Open(path, s.opt); !errors.Is(err, ingest.ErrBusy) {
			t.Errorf("newest format %v: got %v", latest, err)
		}
	}
}

func TestInputIsNeitherLockedNorChanged(t *testing.T) {
	s := newStudy(t)
	before, err := os.ReadFile(s.write())
	s.must(err)
	holder, err := os.Open(s.path)
	s.must(err)
	s.must(syscall.Flock(int(holder.Fd()), syscall.LOCK_EX))
	_, err = read(s.path, s.opt)
	s.must(errors.Join(err, holder.Close()))
	if after, _ := os.ReadFile(s.path); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestUnitsAreReadInParallel(t *testing.T) {
	s, random := newStudy(t), rand.New(rand.NewPCG(9, 10))
	s.setTrains(each(count(60), func(int, int64) []float64 { return randomTrain(random, random.IntN(3000)) })...)
	s.storage["/units/spike_times"] = hdf5.Storage{Chunk: []int{2048}, Filters: []int{shuffle}, Gzip: 1}
	source, err := ingest.Open(s.write(), s.opt)
	s.must(err)
	var readers sync.WaitGroup
	for first := range 4 {
		readers.Go(func() {
			var train []recording.Time
			for unit := first; unit < len(s.trains); unit += 4 {
				train, _ = source.Spikes(unit, train)
				same(t, train, each(s.trains[unit], nanoseconds))
			}
		})
	}
	readers.Wait()
	_, err = source.Finish()
	s.must(errors.Join(err, source.Close()))
}
