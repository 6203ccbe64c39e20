package sorters

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"neurovenn/ingest/hdf5"
	"neurovenn/internal/label"
	"neurovenn/recording"
)

const dataFiles, sortFile = "data_*.h5", "sort_cat.h5"

// Combinato has a folder for each channel. There data_CHANNEL.h5 holds the times, in milliseconds, and the
// waveforms of the spikes of either sign. sort_SIGN_LABEL/sort_cat.h5 sorts some of those of one sign:
// index says which, classes gives each a class, groups each class a group, and types each group a type.
// A group is a unit.
var combinato = sorter{name: "Combinato", find: findCombinato, read: readCombinato}

// channels returns the folders that hold a channel's spikes. One with trials of its own is a recording itself.
func channels(f *folder) []string {
	return slices.DeleteFunc(append(f.subfolders("."), "."), func(sub string) bool {
		return f.match(sub, dataFiles) == nil || sub != "." && f.lists(sub) != nil
	})
}

func sortingsOf(f *folder, channel string) (files []string) {
	for _, sub := range append(f.subfolders(channel), channel) {
		if sub == channel || f.match(sub, dataFiles) == nil {
			files = append(files, f.match(sub, sortFile)...)
		}
	}
	return files
}

func findCombinato(f *folder) (sortings, data []string) {
	for _, channel := range channels(f) {
		sortings, data = append(sortings, sortingsOf(f, channel)...), append(data, f.match(channel, dataFiles)...)
	}
	return sortings, data
}

// spikeSet is the spikes of one sign in a channel's file.
type spikeSet struct{ file, sign string }

func readCombinato(f *folder, files []string) (*recording.Units, error) {
	setOf, fileOf := map[string]spikeSet{}, map[spikeSet]string{}
	var unsorted []string
	for _, channel := range channels(f) {
		own, data := sortingsOf(f, channel), f.match(channel, dataFiles)
		if own = slices.DeleteFunc(own, func(file string) bool { return !slices.Contains(files, file) }); len(own) == 0 {
			unsorted = append(unsorted, data[0])
		} else if len(data) > 1 {
			return nil, fmt.Errorf("%s could sort the spikes of %s or of %s; keep one of them in the channel's folder",
				own[0], data[0], data[1])
		}
		for _, file := range own {
			sign, err := signOf(f, file)
			if err != nil {
				return nil, in(file, err)
			}
			if other := fileOf[spikeSet{data[0], sign}]; other != "" {
				return nil, several(fmt.Sprintf("%s and %s sort the same spikes", other, file), anySign(other), anySign(file))
			}
			setOf[file], fileOf[spikeSet{data[0], sign}] = spikeSet{data[0], sign}, file
		}
	}
	u, err := f.readChannels(files, 1e3, func(file string) ([]sorting, error) { return readSortCat(f, file, setOf[file]) })
	if err == nil && unsorted != nil {
		u.Notes = append(u.Notes, "no sorting of "+label.List(unsorted, 3))
	}
	return u, err
}

// anySign returns a pattern for the sortings that have the same label as one.
func anySign(file string) string {
	return strings.NewReplacer("_pos_", "_???_", "_neg_", "_???_").Replace(path.Base(path.Dir(file)))
}

// Two groups are no units, whatever their type.
const artifactGroup, unassignedGroup = -1, 0

var combinatoTypes = map[float64]string{-1: artifact, 0: unassigned, 1: "multi-unit", 2: "single-unit"}

// signOf takes a sorting's sign from its file, else from the name of its folder, as Combinato itself did.
func signOf(f *folder, file string) (string, error) {
	h := f.openH5(file)
	defer h.close()
	for _, word := range append(h.top.Attr("sign"), strings.Split(path.Base(path.Dir(file)), "_")...) {
		if word == "pos" || word == "neg" {
			return word, h.err
		}
	}
	return "", cmp.Or(h.err, errors.New("it does not say whether it sorts the pos or the neg spikes; "+
		"put it in a folder named sort_pos_LABEL or sort_neg_LABEL"))
}

func readSortCat(f *folder, file string, set spikeSet) ([]sorting, error) {
	data, sort := f.openH5(set.file), f.openH5(file)
	defer data.close()
	defer sort.close()
	times, index, classes := data.vector(set.sign+"/times"), sort.vector("index"), sort.vector("classes")
	groupOf, typeOf := sort.pairs("groups"), sort.pairs("types")
	if err := cmp.Or(in(set.file, data.err), sort.err); err != nil {
		return nil, err
	}
	if len(index) != len(classes) {
		return nil, fmt.Errorf("index has %d values, but classes has %d", len(index), len(classes))
	}
	groups := slices.Repeat([]float64{math.NaN()}, len(times)) // NaN for a spike that is not in the sorting
	for i, spike := range index {
		if !(spike >= 0 && spike < float64(len(times))) {
			return nil, fmt.Errorf("it sorts spike %v, but %s has only %d of that sign; "+
				"the spikes were extracted again, so sort them again", spike, set.file, len(times))
		}
		groups[int(spike)] = groupOf[classes[i]] // a class of no group is unassigned
	}
	s := sorting{channel: path.Dir(set.file), suffix: "_" + set.sign, single: data.top.Peek(set.sign + "/times").IsSingle()}
	if s.channel == "." {
		s.channel = strings.TrimSuffix(strings.TrimPrefix(set.file, "data_"), ".h5")
	}
	if n := data.top.Peek(set.sign + "/spikes"); n != nil {
		var m *matrix
		if m, data.err = hdf5Matrix(n, false); data.err == nil {
			s.waveforms, data.err = m.means(groups)
		}
	}
	s.classes, s.times = groups[:0], times[:0]
	for i, group := range groups {
		if !math.IsNaN(group) {
			s.classes, s.times = append(s.classes, group), append(s.times, times[i])
		}
	}
	s.quality = func(group float64) string {
		if group == artifactGroup || group == unassignedGroup {
			return combinatoTypes[group]
		}
		return cmp.Or(combinatoTypes[typeOf[group]], sorted)
	}
	return []sorting{s}, in(set.file, data.err)
}

// h5 is one of Combinato's files. After its first error it reads nothing.
type h5 struct {
	top *hdf5.Node // nil if it cannot be opened
	err error
}

func (f *folder) openH5(name string) *h5 {
	file, err := hdf5.OpenWithin(f.join(name), cmp.Or(f.root, f.dir))
	if err != nil {
		return &h5{err: err}
	}
	return &h5{top: file.Top}
}

func (h *h5) close() {
	if h.top != nil {
		_ = h.top.File.Close() // it was only read
	}
}

func (h *h5) need(name string) (n *hdf5.Node, ok bool) {
	if h.err == nil {
		n, h.err = h.top.Need(name)
	}
	return n, h.err == nil
}

func (h *h5) vector(name string) (values []float64) {
	n, ok := h.need(name)
	if !ok {
		return nil
	}
	v, err := n.Vector()
	if h.err = err; err == nil && v.Len() > recording.MaxUnitSpikes {
		h.err = n.Errorf("claims %d values, past the limit of %d spikes on a channel", v.Len(), recording.MaxUnitSpikes)
	} else if err == nil {
		values = make([]float64, v.Len())
		h.err = v.Read(values, 0)
	}
	return values
}

// pairs reads a matrix of two columns as a map from the first to the second.
func (h *h5) pairs(name string) map[float64]float64 {
	var values []float64
	if n, ok := h.need(name); ok {
		if a, err := n.Array(2 * recording.MaxUnits); err != nil || len(a.Shape) != 2 || a.Shape[1] != 2 {
			h.err = n.Errorf("is no table of two columns; group the classes with css-combine")
		} else {
			values, h.err = a.Floats()
		}
	}
	table := map[float64]float64{}
	for pair := range slices.Chunk(values, 2) {
		table[pair[0]] = pair[1]
	}
	return table
}
