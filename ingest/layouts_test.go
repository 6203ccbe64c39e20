package ingest_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"neurovenn/ingest/hdf5"
)

// sorterLayout is one way for a sorter to write a folder.
type sorterLayout struct {
	Name    string
	Spikes  string // a file that it cannot do without
	Channel string // the format of the name of channel n, from 8; empty if units know neither channel nor waveform
	Strays  bool   // some spikes are marked as no unit's
	write   func(s session, t testing.TB, dir string)
}

// firstChannel is the number of a session's first channel, so that 10 follows 9.
const firstChannel = 8

// layouts are all of them.
var layouts = []sorterLayout{
	{"wave_clus", "times_CSC8.mat", "CSC%d", true, session.waveClus5},
	{"wave_clus-7.3", "times_CSC8.mat", "CSC%d", true, session.waveClus73},
	{"osort-cells", "A8_cells.mat", "A%d", false, session.osortCells},
	{"osort-sorted", "A8_sorted_new.mat", "A%d", true, session.osortSorted},
	{"combinato", "CSC8/data_CSC8.h5", "CSC%d", true, session.combinato},
	{"phy", "spike_times.npy", "%d", true, session.phy},
	{"spikeinterface", "spikes.npy", "", true, session.numpyFolder},
	{"spikeinterface-npz", "sorting_cached.npz", "", false, session.npzFolder},
}

// layoutNamed returns one of layouts.
func layoutNamed(name string) sorterLayout {
	return layouts[slices.IndexFunc(layouts, func(l sorterLayout) bool { return l.Name == name })]
}

// writeFile writes a session, with its trials.csv, into a folder.
func (l sorterLayout) Write(t testing.TB, dir string, s session) {
	writeFile(t, filepath.Join(dir, "trials.csv"), "onset,concept\n"+s.TrialRows(""))
	l.write(s, t, dir)
}

func channelFile(dir, format string, channel int) string {
	return filepath.Join(dir, fmt.Sprintf(format, firstChannel+channel))
}

func (s session) waveClus(channel int) []matVariable {
	spikes := s.onChannel(channel)
	return []matVariable{waveforms("spikes", spikes), {Name: "cluster_class", Columns: [][]float64{classes(spikes, 1, 0), times(spikes, 1e3)}}}
}

func (s session) waveClus5(t testing.TB, dir string) {
	for channel := range s.Channels() {
		writeFile(t, channelFile(dir, "times_CSC%d.mat", channel), mat5(channel%2 == 0, s.waveClus(channel)...))
	}
}

func (s session) waveClus73(t testing.TB, dir string) {
	for channel := range s.Channels() {
		mat73(t, channelFile(dir, "times_CSC%d.mat", channel), s.waveClus(channel)...)
	}
}

func (s session) osortCells(t testing.TB, dir string) {
	for channel := range s.Channels() {
		spikes := slices.DeleteFunc(s.onChannel(channel), func(s spike) bool { return s.unit == stray })
		means := matVariable{Name: "meanWaveform_learn", Fields: []string{"clust", "m_waveform"}}
		for cell := perChannel - 1; cell >= 0; cell-- {
			means.Elements = append(means.Elements, []matVariable{matRow("", float64(4000+cell)),
				matRow("", waveformOf(channel*perChannel+cell)...)})
		}
		matrix := matVariable{Name: "spikes", Columns: [][]float64{classes(spikes, 1, 0),
			classes(spikes, 4000, 0), times(spikes, 1e6), times(spikes, 0)}}
		writeFile(t, channelFile(dir, "A%d_cells.mat", channel), mat5(channel%2 == 0, means, matrix))
	}
}

func (s session) osortSorted(t testing.TB, dir string) {
	for channel := range s.Channels() {
		spikes := s.onChannel(channel)
		variables := []matVariable{
			matRow("newTimestampsPositive"), matRow("newTimestampsNegative", times(spikes, 1e6)...), waveforms("newSpikesNegative", spikes),
			matRow("assignedNegative", classes(spikes, 120, 99999999)...), {Name: "useNegative", Columns: [][]float64{{122, 120, 121}}},
		}
		if path := channelFile(dir, "A%d_sorted_new.mat", channel); channel%2 == 0 {
			writeFile(t, path, mat5(channel == 0, variables...))
		} else {
			mat73(t, path, variables...)
		}
	}
}

// combinato puts each unit in two classes, and leaves every other stray spike out of the sorting.
func (s session) combinato(t testing.TB, dir string) {
	for channel := range s.Channels() {
		spikes, sign := s.onChannel(channel), []string{"pos", "neg"}[channel%2]
		var index []uint32
		var class []uint16
		var shapes []float32
		for i, spike := range spikes {
			if spike.unit != stray {
				index, class = append(index, uint32(i)), append(class, uint16(1+2*(spike.unit%perChannel)+i%2))
			} else if i%2 == 0 {
				index, class = append(index, uint32(i)), append(class, uint16(i/2%3*7))
			}
			for _, x := range waveformOf(spike.unit) {
				shapes = append(shapes, float32(x*spike.scale))
			}
		}
		writeHDF5(t, channelFile(dir, "CSC%d/data_CSC%[1]d.h5", channel), hdf5.Format{}, func(w *hdf5.Writer) {
			w.Dataset("/"+sign+"/times", hdf5.Numbers(times(spikes, 1e3)))
			w.Dataset("/"+sign+"/spikes", hdf5.Numbers(shapes).Shaped(len(spikes), waveformSamples))
		})
		writeHDF5(t, channelFile(dir, "CSC%d/sort_"+sign+"_abc/sort_cat.h5", channel), hdf5.Format{}, func(w *hdf5.Writer) {
			w.Attr("/", "sign", fixedStrings(3, sign).Shaped())
			w.Dataset("/index", hdf5.Numbers(index))
			w.Dataset("/classes", hdf5.Numbers(class))
			w.Dataset("/groups", hdf5.Numbers([]int16{0, 0, 1, 1, 2, 1, 3, 2, 4, 2, 5, 4, 6, 4, 7, -1, 14, 3}).Shaped(9, 2))
			w.Dataset("/types", hdf5.Numbers([]int16{-1, -1, 0, 0, 1, 2, 2, 1, 3, -1, 4, 1}).Shaped(6, 2))
		})
	}
}

// phy numbers the templates backwards, and whitens them so that they peak on another channel.
func (s session) phy(t testing.TB, dir string) {
	spikes, units, channels := s.spikes(0, len(s.Trains)), len(s.Trains), s.Channels()+1
	templates, unwhitening, names := make([]float32, (units+1)*waveformSamples*channels), make([]float64, channels*channels), []int32{}
	for unit := range units {
		for i, x := range waveformOf(unit) {
			templates[units-1-unit+(units+1)*(i+waveformSamples*(unit/perChannel))] = float32(x / 4)
			templates[units-1-unit+(units+1)*(i+waveformSamples*(channels-1))] = float32(x / 2)
		}
	}
	for channel := range channels {
		unwhitening[channel*channels+channel], names = 4, append(names, int32(firstChannel+channel))
	}
	unwhitening[len(unwhitening)-1] = 1
	column := fmt.Sprintf("(%d, 1)", len(spikes))
	for file, content := range map[string][]byte{
		"spike_times.npy":       npyFile("'<u8'", column, true, ofSpikes(spikes, func(s spike) uint64 { return uint64(s.sample) })),
		"spike_clusters.npy":    npyVector("<i4", ofSpikes(spikes, func(s spike) int32 { return int32(2*s.unit + 2) })),
		"spike_templates.npy":   npyFile("'>u2'", column, false, ofSpikes(spikes, func(s spike) uint16 { return uint16(units - 1 - s.unit) })),
		"templates.npy":         npyFile("'<f4'", fmt.Sprintf("(%d, %d, %d)", units+1, waveformSamples, channels), true, templates),
		"whitening_mat_inv.npy": npyFile("'<f8'", fmt.Sprintf("(%d, %[1]d)", channels), false, unwhitening),
		"channel_map.npy":       npyVector("<i4", names),
		"params.py":             []byte("dat_path = 'raw.bin'\nsample_rate = 30000.\nhp_filtered = False"),
		"cluster_group.tsv":     []byte("cluster_id\tgroup\r\n0\tnoise\r\n2\tgood\r\n4\tmua\r\n5\tgood\r\n"),
	} {
		writeFile(t, filepath.Join(dir, file), content)
	}
}

func texts(width int, values ...string) []byte {
	codes := make([]int32, width*len(values))
	for i, value := range values {
		copy(codes[i*width:], []rune(value))
	}
	return npyFile(fmt.Sprintf("'<U%d'", width), fmt.Sprintf("(%d,)", len(values)), false, codes)
}

func (s session) numpyFolder(t testing.TB, dir string) {
	spikes, units := s.spikes(0, len(s.Trains)), len(s.Trains)
	var records []int64
	for _, spike := range spikes {
		records = append(records, spike.sample, int64((spike.unit+units+1)%(units+1)), 0)
	}
	var ids []string
	for unit := range units + 1 {
		ids = append(ids, fmt.Sprint(100-unit))
	}
	const fields = "[('sample_index', '<i8'), ('unit_index', '<i8'), ('segment_index', '<i8')]"
	writeFile(t, filepath.Join(dir, "spikes.npy"), npyFile(fields, fmt.Sprintf("(%d,)", len(spikes)), false, records))
	writeFile(t, filepath.Join(dir, "numpysorting_info.json"),
		`{"sampling_frequency": 30000.0, "unit_ids": [`+strings.Join(ids, ", ")+`], "num_segments": 1}`)
	writeFile(t, filepath.Join(dir, "properties/quality.npy"), texts(5, append(slices.Repeat([]string{"good"}, units), "noise")...))
}

func (s session) npzFolder(t testing.TB, dir string) {
	spikes := slices.DeleteFunc(s.spikes(0, len(s.Trains)), func(s spike) bool { return s.unit == stray })
	var ids, labels []string
	for unit := range s.Trains {
		ids = append(ids, fmt.Sprint("ü", unit))
	}
	for _, spike := range spikes {
		labels = append(labels, ids[spike.unit])
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i, content := range [][]byte{
		texts(4, ids...), npyVector("<i8", []int64{1}), npyVector("<f8", []float64{sampleRate}),
		npyVector("<i8", ofSpikes(spikes, func(s spike) int64 { return s.sample })), texts(4, labels...),
	} {
		member, err := w.Create([]string{"unit_ids", "num_segment", "sampling_frequency", "spike_indexes_seg0", "spike_labels_seg0"}[i] + ".npy")
		noError(t, err)
		_, err = member.Write(content)
		noError(t, err)
	}
	noError(t, w.Close())
	writeFile(t, filepath.Join(dir, "sorting_cached.npz"), archive.Bytes())
}
