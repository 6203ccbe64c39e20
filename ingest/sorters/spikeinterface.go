package sorters

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/internal/sheet"
	"neurovenn/recording"
)

const (
	infoFile, spikesFile, archiveFile = "numpysorting_info.json", "spikes.npy", "sorting_cached.npz"

	analyzerFile   = "spikeinterface_info.json"
	averagesFile   = "extensions/templates/average.npy"
	attributesFile = "recording_info/recording_attributes.json"
	metricsFile    = "extensions/quality_metrics/metrics.csv"
)

// SpikeInterface saves a numpy_folder, the older npz_folder or a bare .npz, and a SortingAnalyzer's binary_folder.
// All count samples, and a folder keeps the units' properties as an array each.
var spikeInterface = sorter{name: "SpikeInterface", find: findSpikeInterface, read: readSpikeInterface, alone: []string{"*.npz"}}

func findSpikeInterface(f *folder) (sortings, others []string) {
	sub := "."
	if f.has(analyzerFile) {
		sub, others = "sorting", []string{averagesFile, attributesFile, metricsFile}
		others = slices.DeleteFunc(others, func(name string) bool { return !f.has(name) })
	}
	if sortings = f.match(sub, infoFile, archiveFile); sortings == nil {
		return nil, nil
	}
	return sortings[:1], slices.Concat(others, f.match(sub, spikesFile), f.match(path.Join(sub, "properties"), "*.npy"))
}

func readSpikeInterface(f *folder, sortings []string) (u *recording.Units, err error) {
	file := sortings[0]
	if path.Base(file) == infoFile {
		u, err = readVector(f, path.Dir(file))
	} else {
		u, err = readArchive(f, file)
		err = in(file, err)
	}
	if err != nil {
		return nil, err
	}
	if u.Table.Name = u.Name; !(u.Rate >= 1 && u.Rate <= 1e9) {
		return nil, fmt.Errorf("%s: %v is no sampling frequency", file, u.Rate)
	}
	if name := path.Base(file); name != infoFile && name != archiveFile {
		return u, nil
	}
	var odd []string
	for _, name := range f.match(path.Join(path.Dir(file), "properties"), "*.npy") {
		if err := addProperty(u, f, name); err != nil && holdsVerdicts.MatchString(path.Base(name)) {
			return nil, err
		} else if err != nil {
			odd = append(odd, strings.TrimSuffix(path.Base(name), ".npy"))
		}
	}
	if odd != nil {
		u.Notes = append(u.Notes, "properties without a number, flag or text for each unit are left out: "+label.List(odd, 5))
	}
	if err := addTemplates(u, f); err != nil {
		u.Notes = append(u.Notes, "the waveforms are left out: "+err.Error())
	}
	if err := addMetrics(u, f); err != nil {
		u.Notes = append(u.Notes, metricsFile+" is left out: "+err.Error())
	}
	return u, nil
}

// addMetrics carries an analyzer's quality metrics, whose first column has the units' ids.
func addMetrics(u *recording.Units, f *folder) error {
	if !f.has(metricsFile) {
		return nil
	}
	r, err := sheet.Open(f.join(metricsFile))
	if err != nil {
		return err
	}
	columns, err := parseSheet(r, 0, u.Trains, false)
	if err != nil {
		return err
	}
	for _, c := range columns {
		if carry(u, c); c.Name == "isi_violations_ratio" {
			c.Name = "isi_violations"
			carry(u, c)
		}
	}
	return nil
}

// addProperty skips one with several values for each unit, such as a location.
func addProperty(u *recording.Units, f *folder, file string) error {
	a, err := f.array(file)
	if a == nil || len(a.Shape) != 1 {
		return err
	}
	if a.Len() != len(u.Trains) {
		return a.Errorf("has %d values, but there are %d units; save the sorting again", a.Len(), len(u.Trains))
	}
	c, err := a.Column(strings.TrimSuffix(path.Base(file), ".npy"))
	if err != nil {
		return err
	}
	if c.Name == "ch" || c.Name == "extremum_channel" {
		for i, channel := range c.Labels() {
			u.Trains[i].Electrode = channel
		}
	}
	carry(u, c)
	return nil
}

// addTemplates gives each unit of an analyzer its mean waveform where that is strongest.
func addTemplates(u *recording.Units, f *folder) error {
	a, err := f.array(averagesFile)
	strongest, readErr := strongestTraces(a)
	if err = cmp.Or(err, readErr); err != nil || strongest == nil || len(strongest) != len(u.Trains) {
		return err
	}
	var attributes struct {
		Channels []id `json:"channel_ids"`
	}
	if f.has(attributesFile) {
		err = readJSON(f, attributesFile, &attributes)
	}
	for i, traces := range strongest {
		if len(traces) == 0 {
			continue
		}
		if u.Trains[i].Waveform = known(traces[0].values); traces[0].channel < len(attributes.Channels) {
			u.Trains[i].Electrode = string(attributes.Channels[traces[0].channel])
		}
	}
	return err
}

// id names a unit or a channel, by a number or by text.
type id string

func (i *id) UnmarshalJSON(data []byte) error {
	if *i = id(data); data[0] != '"' {
		return nil
	}
	return json.Unmarshal(data, (*string)(i))
}

func readJSON[T any](f *folder, name string, value *T) error {
	text, err := sheet.ReadText(f.join(name))
	if err == nil {
		err = json.Unmarshal([]byte(text), value)
	}
	if err != nil {
		return fmt.Errorf("%s: is cut short or damaged (%w); copy it again", name, err)
	}
	return nil
}

// checkSegments refuses segments, each of which has a clock of its own.
func checkSegments(n float64) error {
	if n != 1 {
		return fmt.Errorf("it has %v segments, each on a clock of its own; save each alone, or join them with concatenate_sortings", n)
	}
	return nil
}

// readVector reads spikes.npy, whose records give a sample and the position of a unit.
func readVector(f *folder, sub string) (*recording.Units, error) {
	var info struct {
		Rate     float64 `json:"sampling_frequency"`
		Units    []id    `json:"unit_ids"`
		Segments float64 `json:"num_segments"`
	}
	if err := readJSON(f, path.Join(sub, infoFile), &info); err != nil {
		return nil, err
	}
	records, err := needVector(path.Join(sub, spikesFile), f.array)
	if err = cmp.Or(checkSegments(info.Segments), err); err != nil {
		return nil, err
	}
	times, timeErr := records.Field("sample_index")
	units, err := records.Field("unit_index")
	if err = cmp.Or(timeErr, err); err != nil {
		return nil, err
	}
	ids, keys := make([]string, len(info.Units)), make([]float64, len(info.Units))
	for i, id := range info.Units {
		ids[i], keys[i] = string(id), float64(i)
	}
	u := &recording.Units{Name: records.Name, Rate: info.Rate}
	u.Trains, err = trains(f, times, units, ids, keys)
	return u, err
}

// readArchive reads an .npz, which labels each spike with its unit's id.
func readArchive(f *folder, file string) (*recording.Units, error) {
	archive, err := zip.OpenReader(f.join(file))
	if err != nil {
		return nil, errors.New("not an .npz archive, or cut short; copy it again")
	}
	defer archive.Close() //nolint:errcheck // only read
	member := func(name string) (*array, error) { return f.arrayIn(archive, name) }
	var arrays [5]*array
	for i, name := range []string{"num_segment", "sampling_frequency", "unit_ids", "spike_indexes_seg0", "spike_labels_seg0"} {
		if arrays[i], err = needVector(name+".npy", member); err != nil {
			return nil, err
		}
	}
	var segments, rate [1]float64
	units, err := arrays[2].Column("unit_ids")
	if err := cmp.Or(arrays[0].Read(segments[:], 0), arrays[1].Read(rate[:], 0), checkSegments(segments[0]), err); err != nil {
		return nil, err
	}
	times, keys := arrays[3], units.Numbers
	var labels format.Vector = arrays[4]
	if units.Texts != nil {
		named := names{arrays[4], map[string]float64{}}
		for i, id := range units.Texts {
			named.keys[id], keys = float64(i+1), append(keys, float64(i+1))
		}
		labels = named
	}
	if labels.Len() != times.Len() || len(keys) != units.Len() {
		return nil, fmt.Errorf("it has %d spikes, but %d labels", times.Len(), labels.Len())
	}
	u := &recording.Units{Name: file, Rate: rate[0]}
	u.Trains, err = trains(f, times, labels, units.Labels(), keys)
	return u, err
}

// names is a vector of texts as numbers, with 0 for an unknown one.
type names struct {
	*array
	keys map[string]float64
}

func (n names) Read(dst []float64, start int) error {
	return n.Texts(start, len(dst), func(i int, text string) { dst[i] = n.keys[text] })
}

// trains returns a train for each unit, given the key by which the labels know it.
func trains(f *folder, times, labels format.Vector, ids []string, keys []float64) (trains []recording.Train, err error) {
	groups, err := f.Regroup(times, labels)
	if err != nil {
		return nil, err
	}
	listed := seq.Places(keys)
	for _, key := range groups.IDs() {
		if _, found := listed[key]; !found || len(listed) < len(keys) {
			return nil, fmt.Errorf("some spikes belong to none or several of the units %s; save the sorting again", label.List(ids, 5))
		}
	}
	for i, key := range keys {
		trains = append(trains, groups.Train(key))
		trains[i].ID = ids[i]
	}
	return trains, nil
}
