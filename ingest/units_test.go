package ingest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/ingest"
	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

func TestCleanFile(t *testing.T) {
	s := newStudy(t)
	s.data["/general/subject/subject_id"] = hdf5.String("P07")
	r := s.check()
	same(t, r.Subject, "P07")
	same(t, r.Concepts, []recording.Concept{{Name: "café"}, {Name: "face"}, {Name: "tower"}, {Name: "顔"}})
	same(t, r.Trials[3].Stop-r.Trials[3].Onset, recording.Second)
	same(t, r.Choice(), "concepts from stimulus and onsets from start_time in /intervals/trials; spikes from /units/spike_times")
	if r.Numbered || r.Invalid != nil || r.remarks() != "" || r.files != nil {
		t.Errorf("not clean: %+v", r)
	}
}

func TestStoredFormsOfSpikes(t *testing.T) {
	const times, index = "/units/spike_times", "/units/spike_times_index"
	cases{
		"byte-wide index":   func(s *study) { s.data[index] = hdf5.Numbers(ends[uint8](s.trains)) },
		"big-endian index":  func(s *study) { s.data[index] = bigEndian(ends[int16](s.trains)) },
		"float index":       func(s *study) { s.data[index] = hdf5.Numbers(ends[float64](s.trains)).Shaped(1, 4) },
		"float32":           func(s *study) { s.data[times] = hdf5.Numbers(scaled[float32](s.spikes(), 1, 0)) },
		"big-endian":        func(s *study) { s.data[times] = bigEndian(s.spikes()) },
		"compressed":        func(s *study) { s.storage[times] = hdf5.Storage{Chunk: []int{32}, Filters: []int{shuffle}, Gzip: 4} },
		"newest format":     func(s *study) { s.format.Latest = true },
		"silent unit":       func(s *study) { s.setTrains(s.trains[0], nil, s.trains[2], nil) },
		"table named":       func(s *study) { s.opt.Spikes = "/units" },
		"its dataset named": func(s *study) { s.opt.Spikes = times },
		"table elsewhere":   func(s *study) { s.move("/units", "/processing/ecephys/units") },
		"milliseconds": func(s *study) {
			s.data[times], s.opt.TimeUnit, s.opt.OnsetUnit = hdf5.Numbers(scaled[float64](s.spikes(), 1e3, 0)), "ms", "s"
		},
		"wall clock": func(s *study) {
			s.setTrains(each(s.trains, func(_ int, train []float64) []float64 { return scaled[float64](train, 1, 1.7e9) })...)
			s.onsets = scaled[float64](s.onsets, 1, 1.7e9)
			s.data[trials+"start_time"] = hdf5.Numbers(s.onsets)
		},
		"short task in a long recording": func(s *study) {
			s.setTrains(append(s.trains[0], scaled[float64](s.trains[1], 1, 3e5)...), s.trains[2])
		},
		"every unit shuffled": func(s *study) {
			random := rand.New(rand.NewPCG(3, 4))
			for _, train := range s.trains {
				random.Shuffle(len(train), func(i, j int) { train[i], train[j] = train[j], train[i] })
			}
			s.setTrains(s.trains...)
		},
	}.readAlike(t)
}

func TestMendedSpikesAreCounted(t *testing.T) {
	s := newStudy(t)
	s.setTrains(slices.Concat(s.trains[0][20:], s.trains[0][:20]), append(s.trains[1], math.NaN(), math.NaN()), s.trains[2])
	s.data["/units/id"] = hdf5.Numbers([]int64{7, 7, 1<<60 + 1})
	r := s.check()
	same(t, r.ids(), []string{"7", "7", "1152921504606846977"})
	same(t, r.remarks(), "1 unit with spikes out of order, now sorted; 2 NaN spike times dropped")
}

func (s *study) wrapIndex() {
	s.setTrains(randomTrain(rand.New(rand.NewPCG(5, 6)), 65536+40), s.trains[1], s.trains[2])
	index := ends[uint32](s.trains)
	index[0] -= 65536
	s.data["/units/spike_times_index"] = hdf5.Numbers(index)
}

func TestFaultySpikes(t *testing.T) {
	const times, index = "/units/spike_times", "/units/spike_times_index"
	cases{
		"milliseconds": func(s *study) {
			s.data[times] = hdf5.Numbers(scaled[float64](s.spikes(), 1e3, 0))
			s.refused(`/units/spike_times: .*25 hours.*--time-unit`)
		},
		"everything in milliseconds": func(s *study) {
			s.data[times], s.data[trials+"start_time"] = hdf5.Numbers(scaled[float64](s.spikes(), 1e3, 0)),
				hdf5.Numbers(scaled[float64](s.onsets, 1e3, 0))
			s.refused(`hours.*--time-unit`)
		},
		"sparse units through a night": func(s *study) {
			s.setTrains(each(s.trains, func(_ int, train []float64) []float64 { return append(scaled[float64](train, 16, 0), 9*3600) })...)
			s.refused(`9 hours.*--time-unit`)
			s.opt.TimeUnit = "s"
			s.check()
			s.data[times] = hdf5.Numbers(scaled[float64](s.spikes(), 1e3, 0))
			s.refused(`8997 hours.*--time-unit`)
		},
		"whole numbers": func(s *study) {
			s.data[times] = hdf5.Numbers(scaled[int32](s.spikes(), 1, 0))
			s.refused(`whole numbers.*--time-unit`)
		},
		"wall-clock microseconds": func(s *study) {
			s.data[times] = hdf5.Numbers(scaled[uint64](s.spikes(), 1e6, 1.7e15))
			s.refused(`not a possible time.*--time-unit`)
		},
		"infinite": func(s *study) {
			s.setTrains(s.trains[0], append(s.trains[1], math.Inf(1)))
			s.refused(`infinite`)
		},
		"clock restarts": func(s *study) {
			s.setTrains(each(s.trains, func(_ int, train []float64) []float64 { return slices.Concat(train, train) })...)
			s.refused(`clock restarts in 4 of 4 units`)
		},
		"index past the data": func(s *study) {
			s.data[index] = hdf5.Numbers([]uint32{50, 120, 180, 900})
			s.data[trials+"stimulus"] = hdf5.Strings(slices.Repeat([]string{"same"}, 40)...) // structure comes first
			s.refused(`spike_times_index: ends at 900, but its data has 245`)
		},
		"index decreases": func(s *study) {
			s.data[index] = hdf5.Numbers([]uint32{120, 50, 180, 245})
			s.refused(`spike_times_index: decreases from 120 to 50`)
		},
		"index wrapped and still ascends": func(s *study) {
			s.wrapIndex()
			s.refused(`spike_times_index: unit 1 .*wrapped at 65,536`)
		},
		"index wrapped into a filtered unit": func(s *study) {
			s.wrapIndex()
			s.setTrains(append([]float64{0, 90}, 90.5), s.trains[0], s.trains[1])
			s.data[index] = hdf5.Numbers([]uint32{3, 43, 65536 + 113})
			s.opt.Units = []string{"id<2"}
			s.refused(`wrapped at 65,536`)
		},
		"16-bit index": func(s *study) {
			s.wrapIndex()
			s.data[index] = hdf5.Numbers([]uint16{40, 110, 170})
			s.refused(`ends at 170.*wrapped at 65,536`)
		},
		"no index":       func(s *study) { delete(s.data, index); s.refused(`spike_times_index: not in the file`) },
		"fewer ids":      func(s *study) { s.data["/units/id"] = hdf5.Numbers(count(3)); s.refused(`/units/id has 3 rows.* 4`) },
		"no units table": func(s *study) { s.move("/units", ""); s.refused(`no units: the file has no /units`) },
		"empty table":    func(s *study) { s.setTrains(); s.refused(`no units: .* is empty`) },
		"no spikes":      func(s *study) { s.setTrains(nil, nil); s.refused(`none of the units has any spikes`) },
		"claims too many": func(s *study) {
			s.data[times], s.storage[times] = unwritten(1<<40), hdf5.Storage{Chunk: []int{64}}
			s.refused(`claims the shape \[1099511627776\], past the limit`)
		},
		"never written": func(s *study) {
			s.data[times], s.storage[times] = unwritten(len(slices.Concat(s.trains...))), hdf5.Storage{Chunk: []int{64}}
			s.refused(`never written`)
		},
		"missing filter": func(s *study) {
			s.storage[times] = hdf5.Storage{Chunk: []int{64}, Filters: []int{305}}
			s.refused(`/units/spike_times: needs the compression filter 305.*HDF5_PLUGIN_PATH`)
		},
	}.run(t)
}

func (s *study) addQuality() {
	s.data["/units/isi_violations"] = hdf5.Numbers([]float32{0.1, 0.9, 0.5, float32(math.NaN())})
	s.data["/units/quality"] = hdf5.Strings("good", "noise", "good ", "mua")
	s.data["/units/curated"] = bools(true, false, false, true)
	s.data["/units/shape"] = enums([]string{"narrow", "wide"}, 1, 1, 0, 1)
	s.data["/units/waveform_mean"] = hdf5.Numbers(count(12)).Shaped(4, 3)
	s.data["/units/amplitudes"], s.data["/units/amplitudes_index"] = hdf5.Numbers(count(4)), hdf5.Numbers([]uint8{0, 2, 2, 4})
	s.types["/units/amplitudes_index"] = "VectorIndex"
}

func TestScalarColumnsAreCarried(t *testing.T) {
	s := newStudy(t)
	s.addQuality()
	s.opt.Units, s.trains = []string{"quality=good"}, [][]float64{s.trains[0], s.trains[2]}
	r := s.check()
	same(t, r.Columns, []recording.Column{
		{Name: "curated", Flags: []bool{true, false}},
		{Name: "isi_violations", Numbers: []float64{float64(float32(0.1)), 0.5}},
		{Name: "quality", Texts: []string{"good", "good"}},
		{Name: "shape", Texts: []string{"wide", "narrow"}},
	})
	same(t, []int{r.Units[1].Index, r.UnitsFiltered}, []int{2, 2})
}

func TestUnitFilters(t *testing.T) {
	s := newStudy(t)
	s.addQuality()
	path := s.write()
	for filter, want := range map[string][]string{
		"isi_violations<0.5": {"0"}, "isi_violations <= 0.5": {"0", "2"}, "isi_violations>0.1": {"2"},
		"isi_violations>=.5": {"2"}, "isi_violations==0.1": {"0"}, "isi_violations!=0.1": {"2", "3"}, "quality=good|noise": {"0", "1", "2"},
		"quality=Good|mua": {"0", "2", "3"}, "quality!='noise'": {"0", "2", "3"},
		"curated=true": {"0", "3"}, "curated=0": {"2"}, "id=1": {"1"}, "shape=narrow": {"2"}, "id>1": {"2", "3"}, "amplitudes=3": {"3"},
	} {
		r, err := read(path, ingest.Options{Units: []string{filter}})
		if err != nil || !slices.Equal(r.ids(), want) {
			t.Errorf("%s: got %+v, %v; want %v", filter, r.Recording, err, want)
		}
	}
	for filter, want := range map[string]string{
		"snr>2":            `no column "snr"; it has .*isi_violations`,
		"quality=perfect":  `no row of /units is left; quality holds 3 values: good, mua, noise`,
		"quality<2":        `holds text`,
		"curated=maybe":    `"maybe" is not one`,
		"waveform_mean<20": `several values per row`,
	} {
		_, err := read(path, ingest.Options{Units: []string{filter}})
		matches(t, err, want)
	}
}

func TestAreas(t *testing.T) {
	const electrodes = "/general/extracellular_ephys/electrodes"
	areas := func(s *study, want ...string) result {
		s.data[electrodes+"/location"], s.data[electrodes+"/id"] = hdf5.Strings("CA1", "EC", "amygdala"), hdf5.Numbers([]int32{2, 1, 0})
		r := s.check()
		same(s.t, each(r.Units, func(_ int, u recording.Unit) string { return u.Area }), want)
		return r
	}
	cases{
		"row numbers, not ids": func(s *study) {
			s.data["/units/electrodes"] = hdf5.Numbers([]int64{2, 0, 0, 1})
			s.attr("/units/electrodes", "table", hdf5.Reference(electrodes))
			areas(s, "amygdala", "CA1", "CA1", "EC")
		},
		"with an index": func(s *study) {
			s.data["/units/electrodes"], s.data["/units/electrodes_index"] = hdf5.Numbers([]int64{2, 0, 1, 0}), hdf5.Numbers([]uint8{2, 2, 3, 4})
			s.attr("/units/electrodes_index", "target", hdf5.Reference("/units/electrodes"))
			same(s.t, len(areas(s, "", "", "EC", "CA1").Notes), 1) // the first may be in either
		},
		"another table": func(s *study) {
			s.data["/units/electrodes"], s.data["/scratch/sites/location"] = hdf5.Numbers([]int64{0, 0, 1, 1}), hdf5.Strings("V1", "V2")
			s.attr("/units/electrodes", "table", hdf5.Reference("/scratch/sites"))
			areas(s, "V1", "V1", "V2", "V2")
		},
		"peak channel": func(s *study) {
			s.data["/units/peak_channel_id"] = hdf5.Numbers([]int64{2, 0, 0, 1})
			s.opt.Units, s.trains = []string{"area!=amygdala"}, [][]float64{s.trains[0], s.trains[3]}
			areas(s, "CA1", "EC")
		},
		"no such electrode": func(s *study) {
			s.data["/units/electrodes"] = hdf5.Numbers([]int64{1, 2, 3, 3})
			same(s.t, len(areas(s, "", "", "", "").Notes), 1)
		},
	}.run(t)
}

func TestUnobservedTrials(t *testing.T) {
	observe := func(s *study, index []uint8, bounds ...float64) {
		s.data["/units/obs_intervals"], s.data["/units/obs_intervals_index"] = hdf5.Numbers(bounds).Shaped(len(bounds)/2, 2), hdf5.Numbers(index)
		s.types["/units/obs_intervals_index"] = "VectorIndex"
	}
	cases{
		"obs_intervals": func(s *study) {
			s.setTrains(s.trains[0], s.trains[1], s.trains[2], nil)
			observe(s, []uint8{1, 3, 3, 3}, 0, 81.45, 30, math.Inf(1), 0, 30)
			r := s.check()
			same(s.t, r.missing(0), []int{38, 39})
			same(s.t, r.missing(1), nil) // its intervals touch
			same(s.t, r.missing(2), nil) // it has none, but it fired
			same(s.t, len(r.missing(3)), 40)
		},
		"invalid_times": func(s *study) {
			s.data["/intervals/invalid_times/start_time"] = hdf5.Numbers([]float64{s.onsets[9], s.onsets[7] + 0.5})
			s.data["/intervals/invalid_times/stop_time"] = hdf5.Numbers([]float64{s.onsets[9], s.onsets[7] + 0.6})
			r := s.check()
			same(s.t, r.missing(2), []int{7, 9})
			same(s.t, r.TrialsUnobserved, 2)
		},
		"never observed": func(s *study) {
			observe(s, []uint8{1, 2, 3, 4}, 0, 1, 0, 1, 0, 1, 0, 1)
			s.refused(`obs_intervals.*--baseline`)
		},
		"not an interval": func(s *study) { observe(s, []uint8{1, 1, 1, 1}, 9, math.NaN()); s.refused(`obs_intervals: 9 to NaN`) },
		"a few trials outside the spikes": func(s *study) {
			dense := each(count(7400), func(i int, _ int64) float64 { return s.onsets[1] + float64(i)/100 })
			dense = slices.DeleteFunc(dense, func(x float64) bool { return x > s.onsets[37]+0.95 })
			s.setTrains(dense[:100], dense[100:])
			r := s.check()
			same(s.t, r.missing(0), []int{0, 1, 38, 39}) // 1 lacks its baseline; 37 is short by a plausible 50 ms
			same(s.t, r.TrialsUnobserved, 4)
		},
		"sparse units begin late": func(s *study) {
			s.setTrains(scaled[float64](s.onsets[1:], 1, 0.25))
			same(s.t, s.check().missing(0), []int{0})
		},
		"most trials outside the spikes": func(s *study) {
			s.data[trials+"start_time"] = hdf5.Numbers(scaled[float64](s.onsets, 1, 60))
			s.refused(`2\d of 40 trials lie outside the span of the spikes.*--onset-unit`)
		},
	}.run(t)
}
