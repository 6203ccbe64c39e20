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

func readCombinato(f *folder, files []string) (*recording.Units, error) {
	sortings, taken := map[string]*sortCat{}, map[[2]string]string{}
	var unsorted []string
	for _, channel := range channels(f) {
		own, data := sortingsOf(f, channel), f.match(channel, dataFiles)
		if own = slices.DeleteFunc(own, func(file string) bool { return !slices.Contains(files, file) }); len(own) == 0 {
			unsorted = append(unsorted, data[0])
		} else if len(data) > 1 {
			return nil, fmt.Errorf("%s could sort the spikes of %s or of %s; keep one of them in the channel's folder", own[0], data[0], data[1])
		}
		for _, file := range own {
			s := &sortCat{folder: f, file: file, data: data[0]}
			if err := f.readHDF5(file, s.findSign); err != nil {
				return nil, in(file, err)
			}
			if other := taken[[2]string{channel, s.sign}]; other != "" {
				return nil, several(fmt.Sprintf("%s and %s sort the same spikes", other, file), anySign(other), anySign(file))
			}
			sortings[file], taken[[2]string{channel, s.sign}] = s, file
		}
	}
	u, err := f.readChannels(files, 1e3, func(file string) ([]sorting, error) { return sortings[file].read() })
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

// sortCat is a sort_cat.h5, with the file whose spikes it sorts.
type sortCat struct {
	*folder
	file, data, sign string
}

// findSign takes the sign from the file, else from the name of its folder, as Combinato itself did.
func (s *sortCat) findSign(top *hdf5.Node) error {
	for _, word := range append(top.Attr("sign"), strings.Split(path.Base(path.Dir(s.file)), "_")...) {
		if s.sign = word; word == "pos" || word == "neg" {
			return nil
		}
	}
	return errors.New("it does not say whether it sorts the pos or the neg spikes; put it in a folder named sort_pos_LABEL or sort_neg_LABEL")
}

// readHDF5 opens a file for as long as read runs.
func (f *folder) readHDF5(name string, read func(top *hdf5.Node) error) error {
	file, err := hdf5.OpenWithin(f.join(name), cmp.Or(f.root, f.dir))
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	return read(file.Top)
}

func numbers(top *hdf5.Node, name string) (values []float64, single bool, err error) {
	n, err := top.Need(name)
	if err != nil {
		return nil, false, err
	}
	v, err := n.Vector()
	if err != nil {
		return nil, false, err
	} else if v.Len() > recording.MaxUnitSpikes {
		return nil, false, n.Errorf("claims %d values, past the limit of %d spikes on a channel", v.Len(), recording.MaxUnitSpikes)
	}
	values = make([]float64, v.Len())
	return values, n.IsSingle(), v.Read(values, 0)
}

// pairs reads a matrix of two columns as a map from the first to the second.
func pairs(top *hdf5.Node, name string) (map[float64]float64, error) {
	n, err := top.Need(name)
	if err != nil {
		return nil, err
	}
	a, err := n.Array(2 * recording.MaxUnits)
	if err != nil || len(a.Shape) != 2 || a.Shape[1] != 2 {
		return nil, n.Errorf("is no table of two columns; group the classes with css-combine")
	}
	values, err := a.Floats()
	table := map[float64]float64{}
	for pair := range slices.Chunk(values, 2) {
		table[pair[0]] = pair[1]
	}
	return table, err
}

// groups returns the group of each of the channel's spikes, NaN for one that is not in the sorting, and each group's type.
func (s *sortCat) groups(top *hdf5.Node, spikes int) (groups []float64, typeOf map[float64]float64, err error) {
	index, _, indexErr := numbers(top, "index")
	classes, _, classErr := numbers(top, "classes")
	groupOf, groupErr := pairs(top, "groups")
	typeOf, err = pairs(top, "types")
	if err := cmp.Or(indexErr, classErr, groupErr, err); err != nil {
		return nil, nil, err
	}
	if len(index) != len(classes) {
		return nil, nil, fmt.Errorf("index has %d values, but classes has %d", len(index), len(classes))
	}
	groups = slices.Repeat([]float64{math.NaN()}, spikes)
	for i, spike := range index {
		if !(spike >= 0 && spike < float64(spikes)) {
			return nil, nil, fmt.Errorf("it sorts spike %v, but %s has only %d of that sign; "+
				"the spikes were extracted again, so sort them again", spike, s.data, spikes)
		}
		groups[int(spike)] = groupOf[classes[i]] // a class of no group is unassigned
	}
	return groups, typeOf, nil
}

func (s *sortCat) read() ([]sorting, error) {
	channel := strings.TrimSuffix(strings.TrimPrefix(path.Base(s.data), "data_"), ".h5")
	if sub := path.Dir(s.data); sub != "." {
		channel = sub
	}
	result := sorting{channel: channel, suffix: "_" + s.sign}
	var times, groups []float64
	var typeOf map[float64]float64
	var sortErr error
	err := s.readHDF5(s.data, func(data *hdf5.Node) (err error) {
		if times, result.single, err = numbers(data, s.sign+"/times"); err != nil {
			return err
		}
		sortErr = s.readHDF5(s.file, func(top *hdf5.Node) (err error) {
			groups, typeOf, err = s.groups(top, len(times))
			return err
		})
		if n := data.Peek(s.sign + "/spikes"); n != nil && sortErr == nil {
			var m *matrix
			if m, err = hdf5Matrix(n, false); err == nil {
				result.waveforms, err = m.means(groups)
			}
		}
		return err
	})
	if err = cmp.Or(sortErr, in(s.data, err)); err != nil {
		return nil, err
	}
	result.classes, result.times = groups[:0], times[:0]
	for i, group := range groups {
		if !math.IsNaN(group) {
			result.classes, result.times = append(result.classes, group), append(result.times, times[i])
		}
	}
	result.quality = func(group float64) string {
		if group == artifactGroup || group == unassignedGroup {
			return combinatoTypes[group]
		}
		return cmp.Or(combinatoTypes[typeOf[group]], sorted)
	}
	return []sorting{result}, nil
}
