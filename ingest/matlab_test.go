package ingest_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"neurovenn/ingest/hdf5"
)

func TestMatlabMatricesKeepTheirRows(t *testing.T) {
	for _, columns := range []int{6, 4} {
		s := newStudy(t)
		s.onsets, s.labels = s.onsets[:6*columns], s.labels[:6*columns]
		codes := s.number()
		s.plain()
		for i, train := range s.trains {
			s.data[fmt.Sprint("/unit", i)] = hdf5.Numbers(train)
		}
		for path, values := range map[string][]float64{"/onsets": s.onsets, "/names": codes} {
			s.data[path] = hdf5.Numbers(each(values, func(i int, _ float64) float64 { return values[i%6*columns+i/6] })).Shaped(columns, 6)
			s.attr(path, "MATLAB_class", hdf5.String("double"))
		}
		s.data["/correct"] = hdf5.Numbers([]float64{1, 0, 1, 1, 1, 1}).Shaped(1, 6)
		s.opt.Spikes, s.opt.Trials = "/unit*", []string{"correct=1"}
		s.drop(func(i int) bool { return i/columns == 1 })
		s.check()
	}
}

func TestCellsOfUnitsByTrials(t *testing.T) {
	// Each trial's cell holds its spikes, those before the first and after the last included.
	cells := func(s *study, relative bool, shape ...int) {
		s.plain()
		paths := make([]string, 4*40)
		for i := range paths {
			unit, trial := i%4, i/4
			if shape[0] == 4 {
				unit, trial = i/40, i%40
			}
			spikes := slices.DeleteFunc(slices.Clone(s.trains[unit]), func(x float64) bool { return min(max(int(x-6)/2, 0), 39) != trial })
			if paths[i] = fmt.Sprint("/#refs#/", i); relative {
				spikes = scaled[float64](spikes, 1, -s.onsets[trial])
			}
			s.data[paths[i]] = hdf5.Numbers(spikes)
		}
		s.then(func(w *hdf5.Writer) { w.Dataset("/spikes", hdf5.References(paths...).Shaped(shape...)) })
		s.opt.Spikes = "/spikes"
	}
	cases{
		"units by trials": func(s *study) { cells(s, false, 40, 4); s.check() },
		"trials by units": func(s *study) { cells(s, false, 4, 40); s.check() },
		"from each onset": func(s *study) { cells(s, true, 40, 4); s.refused(`units by the 40 trials, with times that begin anew`) },
		"channels by units": func(s *study) {
			s.plain()
			s.data["/spikes"], s.opt.Spikes = sequences(s.trains...).Shaped(2, 2), "/spikes"
			s.check()
		},
	}.run(t)
}

func TestAFileFromANewerHDF5SaysSo(t *testing.T) {
	s := newStudy(t)
	data, err := os.ReadFile(s.write())
	s.must(err)
	data[8] = 9 // the superblock's version
	_, err = read(s.beside("newer.nwb", string(data)), s.opt)
	matches(t, err, `from a newer HDF5 than this program's \d`)
}
