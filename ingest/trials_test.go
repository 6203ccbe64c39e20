package ingest_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"neurovenn/ingest/hdf5"
)

func TestStoredFormsOfTrials(t *testing.T) {
	const onsets, labels = trials + "start_time", trials + "stimulus"
	cases{
		"float32 onsets":     func(s *study) { s.data[onsets] = hdf5.Numbers(scaled[float32](s.onsets, 1, 0)) },
		"fixed-width labels": func(s *study) { s.data[labels] = fixedStrings(5, s.labels...) },
		"padded and decomposed labels": func(s *study) {
			s.data[labels] = hdf5.ASCII(each(s.labels, func(i int, l string) string {
				return strings.Replace(l, "é", "e\u0301", i%2) + strings.Repeat(" ", i%3)
			})...)
		},
		"enumerated labels": func(s *study) {
			codes, names := s.codes(0)
			s.data[labels] = enums(names, scaled[int8](codes, 1, 0)...)
		},
		"paths as labels": func(s *study) {
			s.labels = each(s.labels, func(i int, l string) string { return fmt.Sprintf(`set%d\%s.jpg`, i%2, l) })
			s.data[labels] = hdf5.Strings(s.labels...)
		},
		"out of order": func(s *study) {
			slices.Reverse(s.onsets)
			s.data[onsets] = hdf5.Numbers(s.onsets)
		},
		"a column named like an index": func(s *study) { s.data[labels+"_index"] = hdf5.Numbers(count(40)) },
		"the only table that fits": func(s *study) {
			s.move(trials, "/intervals/pictures/")
			s.data["/intervals/epochs/start_time"] = hdf5.Numbers([]float64{0})
		},
		"a table by its short name": func(s *study) { s.move(trials, "/intervals/pictures/"); s.opt.Table = "pictures" },
		"labels elsewhere":          func(s *study) { s.move(labels, "/analysis/shown"); s.opt.Concepts = []string{"/analysis/shown"} },
		"filter on a phase": func(s *study) {
			s.data[trials+"stim_phase"] = hdf5.Strings(slices.Repeat([]string{"learn", "recog"}, 20)...)
			s.opt.Trials = []string{"stim_phase=learn"}
			s.drop(func(i int) bool { return i%2 == 1 })
		},
		"filter on tags": func(s *study) {
			s.data[trials+"tags"], s.data[trials+"tags_index"] = hdf5.Strings("slow", "blink", "slow"),
				hdf5.Numbers(append([]uint8{2}, slices.Repeat([]uint8{3}, 39)...))
			s.opt.Trials, s.onsets[0] = []string{"tags!=blink"}, math.NaN()
		},
	}.readAlike(t)
}

func TestDroppedTrialsAreCounted(t *testing.T) {
	s := newStudy(t)
	onsets, labels := slices.Clone(s.onsets), slices.Clone(s.labels)
	onsets[0], onsets[1], labels[2], labels[3], labels[4] = math.NaN(), math.NaN(), " ", "nan", "Blank"
	onsets[5], labels[5] = onsets[39], labels[39]
	s.onsets[5], s.labels[5] = onsets[5], labels[5]
	s.data[trials+"start_time"], s.data[trials+"stimulus"] = hdf5.Numbers(onsets), hdf5.Strings(labels...)
	s.opt.Exclude, s.opt.Trials = []string{"blank"}, []string{"id!=6"}
	s.drop(func(i int) bool { return i < 5 || i == 6 || i == 39 })
	same(t, s.check().remarks(),
		"dropped 1 trial by --trials, 1 trial by --exclude, 2 trials without an onset, 2 trials without a label, 1 trial listed twice")
}

func TestSpellingsOfAMissingLabel(t *testing.T) {
	s := newStudy(t)
	copy(s.labels, []string{"N/A", "n/a", "<NA>", "NaN", "Nan"}) // the last is somebody's grandmother
	s.data[trials+"stimulus"] = hdf5.Strings(s.labels...)
	s.drop(func(i int) bool { return i < 4 })
	s.check()
}

func TestNumberedFrames(t *testing.T) {
	s := newStudy(t)
	frames := s.number()
	frames[0], frames[1], s.labels[1], s.onsets[0] = math.NaN(), -1, "-1", math.NaN()
	s.data[trials+"frame"], s.data[trials+"stimulus"] = hdf5.Numbers(frames), hdf5.Strings(slices.Repeat([]string{"natural_scenes"}, 40)...)
	s.move(trials, "/intervals/natural_scenes_presentations/")
	s.refused(`every trial shows "natural_scenes".*--concept.*frame`)
	s.opt.Concepts = []string{"frame"}
	if !s.check().Numbered {
		t.Error("the labels are numbers")
	}
	s.opt.Exclude, s.onsets[1] = []string{"-1.0"}, math.NaN()
	s.check()
}

// sternberg lays the trials out two to a row, with 0 for a second picture that was not shown.
func (s *study) sternberg() {
	codes := s.number()
	s.move(trials, "")
	s.types[trials] = "TimeIntervals"
	for position := range 2 {
		var ids, times []float64
		for i := position; i < 40; i += 2 {
			if ids, times = append(ids, codes[i]), append(times, s.onsets[i]); i%8 == 1 {
				ids[i/2], times[i/2], s.onsets[i] = 0, 0, math.NaN()
			}
		}
		s.data[fmt.Sprintf("%sloadsEnc%d_PicIDs", trials, position+1)] = hdf5.Numbers(scaled[uint8](ids, 1, 0))
		s.data[fmt.Sprintf("%stimestamps_Encoding%d", trials, position+1)] = hdf5.Numbers(times)
		s.data[fmt.Sprintf("%stimestamps_Encoding%d_end", trials, position+1)] = hdf5.Numbers(scaled[float64](times, 1, 1))
	}
	s.data[trials+"start_time"] = s.data[trials+"timestamps_Encoding1"]
}

func TestSeveralPresentationsPerRow(t *testing.T) {
	inPairs := func(s *study) {
		for _, trial := range s.check().Trials {
			same(s.t, []int{trial.SourceRow, trial.Position}, []int{trial.Index / 2, trial.Index % 2})
		}
	}
	twenty := func(s *study) {
		s.data[trials+"id"] = hdf5.Numbers(count(20))
		delete(s.data, trials+"stop_time")
	}
	cases{
		"pairs of columns": func(s *study) {
			s.sternberg()
			s.opt.Concepts, s.opt.Onsets = []string{"loadsEnc1_PicIDs", "loadsEnc2_PicIDs"}, []string{"timestamps_Encoding1", "timestamps_Encoding2"}
			same(s.t, s.check().TrialsWithoutOnset, 5)
			s.opt.Exclude = []string{"0"}
			inPairs(s)
		},
		"matrices": func(s *study) {
			twenty(s)
			for _, name := range []string{"start_time", "stimulus"} {
				s.data[trials+name] = s.data[trials+name].Shaped(20, 2)
			}
			inPairs(s)
		},
		"ragged columns": func(s *study) {
			twenty(s)
			for _, name := range []string{"start_time_index", "stimulus_index"} {
				s.data[trials+name] = hdf5.Numbers(each(count(20), func(_ int, i int64) int64 { return 2*i + 2 }))
			}
			inPairs(s)
		},
		"two labels for one onset": func(s *study) {
			twenty(s)
			s.data[trials+"start_time"], s.data[trials+"stimulus"] = hdf5.Numbers(s.onsets[:20]), s.data[trials+"stimulus"].Shaped(20, 2)
			s.refused(`2 labels in .* but 1 onset in .*same shape`)
		},
	}.run(t)
}

const series, pictures = "/stimulus/presentation/shown", "/stimulus/templates/pictures"

// indexSeries moves the labels into an IndexSeries, whose images are listed in descending order of name.
func (s *study) indexSeries(pixel uint8) {
	codes, names := s.codes(0)
	slices.Reverse(names)
	delete(s.data, trials+"stimulus")
	s.data[series+"/data"], s.data[series+"/timestamps"] = hdf5.Numbers(scaled[uint32](codes, -1, 3)), hdf5.Numbers(slices.Clone(s.onsets))
	s.types[series], s.types[pictures] = "IndexSeries", "Images"
	for i, name := range names {
		names[i] = pictures + "/" + name
		s.data[names[i]] = hdf5.Numbers([]uint8{0, 1, 2, pixel * uint8(i)}).Shaped(2, 2)
	}
	s.then(func(w *hdf5.Writer) {
		w.Dataset(pictures+"/order_of_images", hdf5.References(names...))
		w.SoftLink(series+"/indexed_images", pictures)
	})
}

func TestIndexSeries(t *testing.T) {
	cases{
		"names from the images": func(s *study) { s.indexSeries(1) },
		"no table at all":       func(s *study) { s.indexSeries(1); s.move(trials, "") },
		"a regular rate": func(s *study) {
			s.indexSeries(1)
			s.onsets = each(s.onsets, func(i int, _ float64) float64 { return 5 + 2*float64(i) })
			delete(s.data, series+"/timestamps")
			s.data[series+"/starting_time"] = scalar(5.0)
			s.attr(series+"/starting_time", "rate", scalar[float32](0.5))
		},
		"frames of an older ImageSeries": func(s *study) {
			s.indexSeries(1)
			s.extras = nil
			s.data[series+"/indexed_timeseries/external_file"] = hdf5.Strings("顔", "tower", "face", "café")
			s.attr(series+"/indexed_timeseries/external_file", "starting_frame", hdf5.Numbers(count(4)))
		},
		"codes without names": func(s *study) {
			s.indexSeries(1)
			s.data[series+"/data"], s.extras = hdf5.Numbers(s.number()), nil
		},
		"a column of references to images": func(s *study) {
			s.indexSeries(1)
			s.then(func(w *hdf5.Writer) {
				w.Dataset(trials+"image", hdf5.References(each(s.labels, func(_ int, l string) string { return pictures + "/" + l })...))
			})
			s.data[series+"/timestamps"] = hdf5.Numbers(count(40))
		},
	}.readAlike(t)
}

func TestImagesAreKnownByTheirPixels(t *testing.T) {
	a, b := newStudy(t), newStudy(t)
	a.indexSeries(1)
	b.indexSeries(2)
	b.data[pictures+"/tower"] = hdf5.Numbers([]float32{0, 1, 2, 1}).Shaped(2, 2)
	b.data[trials+"stimulus"] = hdf5.Strings(b.labels...) // a table's labels find their images too
	other := b.check().Concepts
	for i, c := range a.check().Concepts {
		if alike := c.Name == "顔" || c.Name == "tower"; c.Image == "" || other[i].Image == "" || (c.Image == other[i].Image) != alike {
			t.Errorf("%s: digests %q and %q", c.Name, c.Image, other[i].Image)
		}
	}
}

func TestFaultyTrials(t *testing.T) {
	const onsets, labels = trials + "start_time", trials + "stimulus"
	relabel := func(s *study, f func(int, string) string) { s.data[labels] = hdf5.Strings(each(s.labels, f)...) }
	cases{
		"none":          func(s *study) { s.move(trials, ""); s.refused(`no trials.*--trial-list`) },
		"nor any units": func(s *study) { s.move("/", "/x/"); s.move("/x/units", ""); s.refused(`no units.*no trials either`) },
		"unequal columns": func(s *study) {
			s.data[labels] = hdf5.Strings(s.labels[:37]...)
			s.refused(`stimulus has 37 rows, but .* has 40`)
		},
		"two candidates": func(s *study) {
			s.data[trials+"ImageName"] = s.data[labels]
			s.refused(`ImageName, stimulus; choose one with --concept`)
		},
		"no candidate": func(s *study) { s.move(labels, trials+"what"); s.refused(`--concept from .*what`) },
		"no such column": func(s *study) {
			s.opt.Concepts = []string{"pic"}
			s.refused(`--concept: .* no column "pic"; it has .*stimulus`)
		},
		"no such table": func(s *study) {
			s.opt.Table = "/intervals/x"
			s.refused(`/intervals/x: not in the file; /intervals holds trials`)
		},
		"text as onsets": func(s *study) { s.opt.Onsets = []string{"stimulus"}; s.refused(`--onset: .*holds text`) },
		"all excluded":   func(s *study) { s.opt.Exclude = s.labels; s.refused(`no trials are left: 40 trials by --exclude`) },
		"equal onsets":   func(s *study) { s.data[onsets] = hdf5.Numbers(make([]float64, 40)); s.refused(`all equal.*--onset`) },
		"onsets too close": func(s *study) {
			s.data[onsets] = hdf5.Numbers(scaled[float64](s.onsets, 1e-3, 9))
			s.refused(`milliseconds apart.*--onset-unit`)
		},
		"seconds read in the spikes' unit": func(s *study) {
			s.data["/units/spike_times"], s.opt.TimeUnit = hdf5.Numbers(scaled[float64](s.spikes(), 1e3, 0)), "ms"
			s.data[onsets] = hdf5.Numbers(scaled[float64](s.onsets, 10, 0))
			s.refused(`milliseconds apart when read as ms.*--onset-unit`)
		},
		"letter case": func(s *study) {
			relabel(s, func(i int, l string) string { return strings.Replace(l, "é", "É", i%2) })
			s.refused(`"cafÉ" and "café" differ only in letter case`)
		},
		"Latin-1": func(s *study) {
			relabel(s, func(_ int, l string) string { return strings.Replace(l, "é", "\xe9", 1) })
			s.refused(`neither ASCII nor UTF-8`)
		},
		"nothing twice": func(s *study) {
			relabel(s, func(i int, l string) string { return fmt.Sprint(l, i) })
			s.refused(`none of the 40 concepts is shown twice`)
		},
		"two tables fit": func(s *study) {
			s.data["/intervals/b/stimulus"] = s.data[labels]
			s.move(trials, "/intervals/a/")
			s.refused(`/intervals/a, /intervals/b; choose one with --table`)
		},
		"codes from 1": func(s *study) {
			s.indexSeries(1)
			s.data[series+"/data"] = hdf5.Numbers(s.number())
			s.refused(`code 4, but .* lists 4 images, numbered from 0; the codes seem to count from 1`)
			s.opt.Table, s.opt.Concepts, s.opt.Onsets = series, []string{"data"}, []string{"timestamps"}
			s.check()
		},
	}.run(t)
}
