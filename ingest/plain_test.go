package ingest_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf16"

	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

// channels stores the units two to a channel, and the trials four to a row.
func (s *study) channels() {
	codes := s.number()
	s.move("/", "")
	s.data["/channels/ch1_spike_times"], s.data["/channels/ch1_unit_types"] = sequences(s.trains[:2]...), hdf5.Strings("SU", "A")
	s.data["/channels/ch2_spike_times"], s.data["/channels/ch2_unit_types"] = sequences(s.trains[2:]...), hdf5.Strings("MU", "SU")
	s.data["/trials/onsets"] = hdf5.Numbers(slices.Clone(s.onsets)).Shaped(10, 4)
	s.data["/trials/stimuli"] = hdf5.Numbers(scaled[int64](codes, 1, 0)).Shaped(10, 4)
	s.data["/trials/correct"] = hdf5.Numbers([]int8{1, 1, 0, 1, 1, 1, 1, 1, 1, 1})
	s.opt.Spikes, s.opt.Onsets, s.opt.Concepts = "/channels/*_spike_times", []string{"/trials/onsets"}, []string{"/trials/stimuli"}
}

// flat stores one vector of samples at 32 kHz, and one of cluster ids.
func (s *study) flat(ids ...int32) {
	s.plain()
	var spikes [][2]float64
	for unit, train := range s.trains {
		for _, x := range train {
			spikes = append(spikes, [2]float64{x, float64(ids[unit])})
		}
	}
	slices.SortFunc(spikes, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	s.data["/spike_times"] = hdf5.Numbers(each(spikes, func(_ int, x [2]float64) uint64 { return uint64(x[0] * 32000) })).Shaped(len(spikes),
		1)
	s.data["/spike_clusters"] = hdf5.Numbers(each(spikes, func(_ int, x [2]float64) int32 { return int32(x[1]) }))
	s.data["/onsets"] = hdf5.Numbers(scaled[int64](s.onsets, 32000, 0))
	s.opt.Spikes, s.opt.Clusters, s.opt.TimeUnit = "/spike_times", "/spike_clusters", "32kHz"
}

func TestRaggedLayout(t *testing.T) {
	cases{
		"a unit per element": func(s *study) {
			s.channels()
			s.opt.Units, s.opt.Trials = []string{"unit_types!=A"}, []string{"correct=1"}
			s.trains = slices.Delete(slices.Clone(s.trains), 1, 2)
			s.drop(func(i int) bool { return i/4 == 2 })
			r := s.check()
			same(s.t, r.ids(), []string{"ch1_spike_times[0]", "ch2_spike_times[0]", "ch2_spike_times[1]"})
			same(s.t, r.Columns, []recording.Column{{Name: "unit_types", Texts: []string{"SU", "MU", "SU"}}})
		},
		"a unit per dataset": func(s *study) {
			s.plain()
			for i, train := range s.trains {
				s.data[fmt.Sprintf("/units/u%d/times", i)], s.data[fmt.Sprintf("/units/u%d/snr", i)] = hdf5.Numbers(train), scalar(int8(i))
			}
			s.opt.Spikes = "units/*/times"
			r := s.check()
			same(s.t, r.ids(), []string{"u0/times", "u1/times", "u2/times", "u3/times"})
			same(s.t, r.Columns, []recording.Column{{Name: "snr", Numbers: []float64{0, 1, 2, 3}}})
		},
		"trials in a compound dataset": func(s *study) {
			s.channels()
			s.data["/events"] = records("stimulus", s.labels, "t", s.onsets)
			s.opt.Table, s.opt.Onsets, s.opt.Concepts = "/events", []string{"t"}, nil
			s.check()
		},
		"transposed labels": func(s *study) {
			s.channels()
			s.data["/trials/stimuli"] = s.data["/trials/stimuli"].Shaped(4, 10)
			s.refused(`stimuli has 4 rows, but /trials/onsets has 10`)
		},
		"a matrix of spikes": func(s *study) {
			s.channels()
			s.data["/channels/ch3_spike_times"] = hdf5.Numbers(s.onsets).Shaped(4, 10)
			s.refused(`ch3_spike_times: has the shape \[4 10\]`)
		},
		"too wide a pattern": func(s *study) { s.channels(); s.opt.Spikes = "/channels/*"; s.refused(`ch1_unit_types: holds text`) },
		"no match": func(s *study) {
			s.channels()
			s.opt.Spikes = "/channels/x*"
			s.refused(`matches nothing; /channels holds ch1_`)
		},
		"no --spikes":       func(s *study) { s.channels(); s.opt.Spikes = ""; s.refused(`plain HDF5.*--spikes`) },
		"a table's columns": func(s *study) { s.opt.Spikes = "/units/spike*"; s.refused(`whole table of units`) },
	}.run(t)
}

func TestFlatLayout(t *testing.T) {
	cases{
		"ascending ids": func(s *study) {
			s.flat(21, -1, 100_000, 3)
			s.trains = [][]float64{s.trains[1], s.trains[3], s.trains[0], s.trains[2]}
			same(s.t, s.check().ids(), []string{"-1", "3", "21", "100000"})
		},
		"too many spikes for memory": func(s *study) {
			random := rand.New(rand.NewPCG(7, 8))
			s.trains[0], s.trains[2] = randomTrain(random, 1_200_000), randomTrain(random, 1_000_000)
			s.flat(0, 1, 2, 3)
			s.check()
			s.t.Setenv("TMPDIR", s.path)
			s.refused(`TMPDIR`)
		},
		"no --clusters": func(s *study) { s.flat(0, 1, 2, 3); s.opt.Clusters = ""; s.refused(`--clusters /spike_clusters`) },
		"no --clusters, under other names": func(s *study) {
			s.flat(0, 1, 2, 3)
			s.opt.Clusters = ""
			from := "/spike_clusters"
			for _, name := range []string{"/spike_templates", "/labels", "/unit_index", "/neuronID", "/spike_ids"} {
				s.move(from, name)
				s.refused(`--clusters ` + name)
				from = name
			}
		},
		"no --time-unit": func(s *study) { s.flat(0, 1, 2, 3); s.opt.TimeUnit = ""; s.refused(`whole numbers.*--time-unit`) },
		"fewer ids": func(s *study) {
			s.flat(0, 1, 2, 3)
			s.opt.Clusters = "/onsets"
			s.refused(`has 40 values, but /spike_times has 245`)
		},
		"times as ids": func(s *study) {
			s.flat(0, 1, 2, 3)
			s.data["/spike_clusters"] = hdf5.Numbers(s.spikes())
			s.refused(`not a cluster id`)
			s.data["/spike_clusters"] = hdf5.Numbers(scaled[float64](s.spikes(), 0, math.NaN()))
			s.refused(`holds NaN`)
		},
	}.run(t)
}

// matlab writes a variable as save -v7.3 does.
func matlab(w *hdf5.Writer, path, class string, v hdf5.Value) string {
	w.Dataset(path, v)
	w.Attr(path, "MATLAB_class", fixedStrings(len(class), class).Shaped())
	return path
}

func chars(text string) []uint16 { return utf16.Encode([]rune(text)) }

// cells stores the units, the second of them empty, in a cell array behind MATLAB's header.
func (s *study) cells() {
	s.plain()
	s.move("/", "")
	s.format.UserBlock, s.opt.Spikes, s.trains[1] = 512, "/spikes", nil
	s.then(func(w *hdf5.Writer) {
		matlab(w, "/onsets", "double", hdf5.Numbers(s.onsets).Shaped(1, 40))
		matlab(w, "/spikes", "cell", hdf5.References(each(s.trains, func(i int, train []float64) string {
			path := fmt.Sprint("/#refs#/u", i)
			if train == nil {
				defer w.Attr(path, "MATLAB_empty", scalar[uint8](1))
				return matlab(w, path, "double", hdf5.Numbers([]uint64{0, 1}))
			}
			return matlab(w, path, "double", hdf5.Numbers(train).Shaped(1, len(train)))
		})...).Shaped(4, 1))
	})
}

func TestMatlab(t *testing.T) {
	cases{
		"labels in cells": func(s *study) {
			s.cells()
			s.then(func(w *hdf5.Writer) {
				matlab(w, "/names", "cell", hdf5.References(each(s.labels, func(i int, l string) string {
					return matlab(w, fmt.Sprint("/#refs#/l", i), "char", hdf5.Numbers(chars(l)).Shaped(len(chars(l)), 1))
				})...).Shaped(1, 40))
			})
			same(s.t, s.check().ids(), []string{"spikes[0]", "spikes[1]", "spikes[2]", "spikes[3]"})
		},
		"labels in a char matrix": func(s *study) {
			s.cells()
			matrix := slices.Repeat([]uint16{' '}, 5*40)
			for row, label := range s.labels {
				for i, c := range chars(label) {
					matrix[i*40+row] = c
				}
			}
			s.then(func(w *hdf5.Writer) { matlab(w, "/names", "char", hdf5.Numbers(matrix).Shaped(5, 40)) })
			s.check()
		},
		"labels in a string object": func(s *study) {
			s.cells()
			s.then(func(w *hdf5.Writer) {
				w.Attr(matlab(w, "/names", "string", hdf5.Numbers(count(40))), "MATLAB_object_decode", scalar[int32](3))
			})
			s.refused(`/names: is a MATLAB string.*cellstr`)
		},
	}.run(t)
}
