package ingest_test

import (
	"slices"
	"testing"

	"neurovenn/ingest"
	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

func (r result) places() []string {
	return each(r.Units, func(_ int, u recording.Unit) string { return u.Area + "@" + u.Electrode })
}

func TestUnitsSitOnTheirPeakElectrode(t *testing.T) {
	const electrodes, a, b = "/general/extracellular_ephys/electrodes/", "/general/extracellular_ephys/a", "/general/extracellular_ephys/b"
	refer := func(s *study, column string, groups ...string) {
		s.then(func(w *hdf5.Writer) { w.Dataset(column, hdf5.References(groups...)) })
	}
	probes := func(s *study, ids ...int32) {
		s.then(func(w *hdf5.Writer) { w.Group(a); w.Group(b) })
		s.attr(a, "location", hdf5.String("hippocampus"))
		s.attr(b, "location", hdf5.String("cortex"))
		if ids != nil {
			s.data[electrodes+"id"], s.data[electrodes+"location"] = hdf5.Numbers(ids), hdf5.Strings("CA1", "CA3", "V1", "unknown")
			refer(s, electrodes+"group", a, a, b, b)
		}
	}
	wholeProbes := func(s *study) {
		probes(s, 10, 11, 12, 13)
		s.data["/units/electrodes"], s.data["/units/electrodes_index"] = hdf5.Numbers([]int8{0, 1, 0, 1, 2, 3, 2, 3}),
			hdf5.Numbers([]int8{2, 4, 6, 8})
	}
	peaks := []string{"CA3@11", "CA1@10", "V1@12", "cortex@13"}
	cases{
		"ids that repeat across probes": func(s *study) {
			probes(s, 0, 1, 0, 1)
			s.data["/units/peak_channel_id"] = hdf5.Numbers([]int8{1, 0, 0, 1})
			same(s.t, s.check().places(), []string{"@", "@", "@", "@"})
			refer(s, "/units/electrode_group", a, a, b, b)
			same(s.t, s.check().places(), []string{"CA3@a/1", "CA1@a/0", "V1@b/0", "cortex@b/1"})
		},
		"only a group": func(s *study) {
			probes(s)
			refer(s, "/units/electrode_group", a, b, b, a)
			same(s.t, s.check().places(), []string{"hippocampus@", "cortex@", "cortex@", "hippocampus@"})
		},
		"electrodes with only their group's name": func(s *study) {
			s.data[electrodes+"group_name"] = hdf5.Strings("a", "a", "b", "b")
			s.data["/units/max_electrode"] = hdf5.Numbers([]int8{1, 0, 2, 3})
			same(s.t, s.check().places(), []string{"@1", "@0", "@2", "@3"})
		},
		"a column of peaks": func(s *study) {
			wholeProbes(s)
			s.data["/units/max_electrode"] = hdf5.Numbers([]int8{1, 0, 2, 3})
			same(s.t, s.check().places(), peaks)
		},
		"waveforms by sample and channel": func(s *study) {
			wholeProbes(s)
			s.data["/units/waveform_mean"] = hdf5.Numbers([]float32{0, 0, 1, -5, 0, 2, 0, 0, 7, 1,
				0, 0, 0, 0, -3, 1, 0, 0, 9, 0, 9, 1, 9, 0}).Shaped(4, 3, 2)
			r := s.check()
			same(s.t, r.places(), peaks)
			same(s.t, r.Units[0].Waveform, []float64{0, -5, 2})
		},
		"waveforms with an index": func(s *study) {
			wholeProbes(s)
			s.data["/units/waveform_mean"] = hdf5.Numbers([]float32{0, 1, 0, 5, 0, 7, 0, 1, 3, 0, 1, 0, 0, 0, 0, 2}).Shaped(8, 2)
			s.data["/units/waveform_mean_index"] = s.data["/units/electrodes_index"]
			r := s.check()
			same(s.t, r.places(), peaks)
			same(s.t, r.Units[3].Waveform, []float64{0, 2})
		},
		"names of datasets": func(s *study) { s.channels(); same(s.t, s.check().places(), []string{"@ch1", "@ch1", "@ch2", "@ch2"}) },
	}.run(t)
}

func TestUnitsOfSeveralTables(t *testing.T) {
	s := newStudy(t)
	all := s.trains
	table := func(path string, trains ...[]float64) {
		s.types[path] = "Units"
		s.data[path+"/spike_times"], s.data[path+"/spike_times_index"] = hdf5.Numbers(slices.Concat(trains...)),
			hdf5.Numbers(ends[uint32](trains))
	}
	s.setTrains(all[0])
	table("/processing/ecephys/left", all[1], all[0])
	table("/processing/ecephys/right", all[2], all[3])
	s.data["/processing/ecephys/right/quality"], s.trains = hdf5.Strings("good", "mua"), all
	r := s.check()
	same(t, r.ids(), []string{"0", "left/0", "right/0", "right/1"})
	same(t, r.Columns, []recording.Column{{Name: "quality", Texts: []string{"", "", "good", "mua"}}})
	s.opt.Spikes, s.opt.Units, s.trains = "/processing/ecephys/*", []string{"quality!=good"}, [][]float64{all[1], all[0], all[3]}
	s.check()
}

func TestNoiseIsLeftOutUnlessAskedFor(t *testing.T) {
	m := steady(6, 5, poisson(5))
	m.UnitColumns = []recording.Column{
		{Name: "KSLabel", Texts: []string{"good", "Noise", "mua", "artifact", "good"}},
		{Name: "is_noise", Flags: []bool{false, false, false, false, true}},
		{Name: "best_stimulus_type", Texts: slices.Repeat([]string{"noise"}, 5)},
	}
	r := checked(t, m, ingest.Options{})
	same(t, []any{r.ids(), r.UnitsNoise, r.UnitsFiltered}, []any{[]string{"0", "2"}, 3, 0})
	same(t, checked(t, m, ingest.Options{Units: []string{"KSLabel!=mua"}}).ids(), []string{"0"})
	same(t, checked(t, m, ingest.Options{Units: []string{"KSLabel=good|noise"}}).ids(), []string{"0", "1"})
}
