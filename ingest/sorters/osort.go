package sorters

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"neurovenn/internal/label"
	"neurovenn/recording"
)

// OSort has a file for each channel, and counts microseconds. CHANNEL_sorted_new.mat has, for each sign,
// the spikes' clusters, times and waveforms, and the list of the clusters in use; the others are noise.
// Its GUI saves the same after merging, and in final/ after choosing. CHANNEL_cells.mat is made last:
// its matrix spikes has cell, cluster and time.
var osort = sorter{name: "OSort", alone: osortStages, read: readOSort, find: func(f *folder) (_, _ []string) {
	files := f.match(".", osortStages...)
	if f.lists("final") == nil && (files != nil || f.lists(".") != nil) {
		files = append(files, f.match("final", osortStages[2:]...)...)
	}
	return files, nil
}}

var osortStages = []string{"*_sorted_new.mat", "*_sorted_merged.mat", "*_sorted_selected.mat", "A*_cells.mat"}

func osortChannel(file string) (channel string, stage int) {
	stage = slices.IndexFunc(osortStages, func(pattern string) bool { return matches(pattern, path.Base(file)) })
	_, suffix, _ := strings.Cut(osortStages[stage], "*")
	return strings.TrimSuffix(path.Base(file), suffix), stage
}

func readOSort(f *folder, files []string) (*recording.Units, error) {
	files, err := latest(files, osortChannel)
	if err != nil {
		return nil, err
	}
	u, err := f.readChannels(files, 1e6, func(name string) ([]sorting, error) {
		channel, stage := osortChannel(name)
		return readMAT(f.join(name), func(file *matFile) []sorting {
			if stage == len(osortStages)-1 {
				return []sorting{readCells(file, channel)}
			}
			// OSort's later versions keep all spikes as Negative.
			sortings := []sorting{readSign(file, "Negative", channel, "")}
			if file.vector("newTimestampsPositive", false) != nil {
				sortings = append(sortings, readSign(file, "Positive", channel, "_pos"))
			}
			return sortings
		})
	})
	raw := slices.DeleteFunc(slices.Clone(files), func(file string) bool { _, stage := osortChannel(file); return stage >= 2 })
	if err == nil && len(raw) > 0 && len(raw) < len(files) {
		u.Notes = append(u.Notes, "no clusters were chosen in "+label.List(raw, 3)+", so all those in use are read")
	}
	return u, err
}

func readCells(file *matFile, channel string) sorting {
	const mostColumns = 8
	columns, single := file.columns("spikes", true, 3, mostColumns)
	cellOf := map[float64]float64{} // by cluster
	for i, cluster := range columns[1] {
		if cluster > 0 && (i == 0 || cluster != columns[1][i-1]) {
			cellOf[cluster] = columns[0][i]
		}
	}
	s := sorting{channel: channel, classes: columns[0], times: columns[2], single: single, waveforms: map[float64][][]float64{}}
	s.quality = func(cell float64) string { return quality(cell > 0, unassigned) }
	// Each cell's waveform is that of the first part of the task that has one.
	for _, part := range []string{"meanWaveform_learn", "meanWaveform_recog"} {
		clusters, clusterErr := file.field(part, "clust")
		waveforms, err := file.field(part, "m_waveform")
		file.fail(cmp.Or(clusterErr, err))
		for i := range min(len(clusters), len(waveforms)) {
			if len(clusters[i]) != 1 || len(waveforms[i]) < 2 {
				continue
			}
			if cell, isCell := cellOf[clusters[i][0]]; isCell && s.waveforms[cell] == nil {
				s.waveforms[cell] = waveforms[i : i+1]
			}
		}
	}
	return s
}

func readSign(file *matFile, sign, channel, suffix string) sorting {
	s := sorting{channel: channel, suffix: suffix, classes: file.vector("assigned"+sign, true)}
	times, single := file.columns("newTimestamps"+sign, true, 1, 1)
	inUse, merged, scale := file.vector("use"+sign, true), file.vector("use"+sign+"Merged", false), file.vector("scalingFactor", false)
	if s.times, s.single = times[0], single; len(s.classes) != len(s.times) {
		file.fail(fmt.Errorf("assigned%s has %d values, but newTimestamps%[1]s has %[3]d; sort the channel again",
			sign, len(s.classes), len(s.times)))
	}
	// The GUI strikes the cluster that a merge leaves off the list, in place of the one that it empties.
	const noiseCluster = 99999999
	struck := slices.ContainsFunc(merged, func(cluster float64) bool { return slices.Contains(inUse, cluster) })
	s.quality = func(cluster float64) string {
		return quality(slices.Contains(inUse, cluster) || struck && cluster != noiseCluster, noise)
	}
	s.waveforms = file.means("newSpikes"+sign, s.classes)
	for _, waveform := range slices.Concat(slices.Collect(maps.Values(s.waveforms))...) {
		if len(scale) == 1 && scale[0] > 0 { // to volts
			floats.Scale(scale[0], waveform)
		}
	}
	return s
}

func quality(isUnit bool, otherwise string) string {
	if isUnit {
		return sorted
	}
	return otherwise
}
