package sorters

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// Verdicts on a cluster. All but the first leave it out, as package ingest knows them.
const sorted, noise, artifact, unassigned = "sorted", "noise", "artifact", "unassigned"

// sorting is the spikes of one channel, or those of one sign on it.
type sorting struct {
	channel        string
	suffix         string // that follows the channel in its units' ids
	classes, times []float64
	single         bool                       // the times are float32
	quality        func(class float64) string // the sorter's or the curator's verdict
	waveforms      map[float64][][]float64    // each class's mean, and then some of its spikes
}

type cluster struct {
	recording.Train
	quality string
	single  bool
	spikes  [3]float64 // the count, the first and the last of its whole sorting
}

// readChannels reads files that each hold a channel, on all cores. The times count rate ticks a second.
func (f *folder) readChannels(files []string, rate float64, read func(file string) ([]sorting, error)) (*recording.Units, error) {
	byFile := make([][]cluster, len(files))
	err := parallel.For(context.Background(), len(files), 0, func(_, i int) error {
		sortings, err := read(files[i])
		if err == nil {
			byFile[i], err = f.shelve(sortings)
		}
		return in(files[i], err)
	})
	u := &recording.Units{Name: label.List(files, 1), Rate: rate}
	quality, fileOf := recording.Column{Name: "quality"}, map[[3]float64]string{}
	for i, clusters := range byFile {
		for _, c := range clusters {
			const tooManyForChance = 20
			if other := cmp.Or(fileOf[c.spikes], files[i]); other != files[i] && c.spikes[0] >= tooManyForChance {
				return nil, option.Errorf("%s and %s sort the same spikes; move one away, or choose files with %s",
					other, files[i], spikes)
			}
			fileOf[c.spikes] = files[i]
			u.Trains, quality.Texts, u.Single = append(u.Trains, c.Train), append(quality.Texts, c.quality), u.Single || c.single
		}
	}
	return describe(u, quality), err
}

// shelve returns the clusters of some sortings, whose spikes need then no longer be in memory.
func (f *folder) shelve(sortings []sorting) (clusters []cluster, err error) {
	for _, s := range sortings {
		groups := f.Groups()
		if err := groups.Add(0, s.classes, s.times); err != nil {
			return nil, err
		}
		for _, class := range groups.IDs() {
			train, n := groups.Train(class), len(s.times)
			train.ID, train.Electrode = s.channel+s.suffix+"_"+train.ID, s.channel
			if w := s.waveforms[class]; w != nil {
				train.Waveform, train.Examples = known(w[0]), w[1:]
			}
			clusters = append(clusters, cluster{train, s.quality(class), s.single, [3]float64{float64(n), s.times[0], s.times[n-1]}})
		}
	}
	return clusters, nil
}

// latest returns one file for each channel: that of the last stage of curation.
func latest(files []string, identify func(file string) (channel string, stage int)) (chosen []string, err error) {
	last, filesOf := map[string]int{}, map[string][]string{}
	for _, file := range files {
		if channel, stage := identify(file); stage > last[channel] {
			last[channel], filesOf[channel] = stage, []string{file}
		} else if stage == last[channel] {
			filesOf[channel] = append(filesOf[channel], file)
		}
	}
	for _, channel := range slices.SortedFunc(maps.Keys(filesOf), label.Compare) {
		if own := filesOf[channel]; len(own) > 1 {
			return nil, option.Errorf("%s and %s could each be the last sorting of %s; move one away, or choose files with %s",
				own[0], own[1], channel, spikes)
		}
		chosen = append(chosen, filesOf[channel][0])
	}
	return chosen, nil
}

// known returns a train's Waveform for one that has been read.
func known(waveform []float64) func() ([]float64, error) {
	return func() ([]float64, error) { return waveform, nil }
}

// describe gives the units their columns, and moves those that the first column rules
// out to the end, so that the others are numbered without gaps.
func describe(u *recording.Units, columns ...recording.Column) *recording.Units {
	isOut := func(i int) bool {
		return len(columns) > 0 && columns[0].Texts != nil && slices.Contains([]string{noise, artifact, unassigned}, columns[0].Texts[i])
	}
	order := append(seq.Where(len(u.Trains), func(i int) bool { return !isOut(i) }), seq.Where(len(u.Trains), isOut)...)
	u.Trains = seq.Pick(u.Trains, order)
	for _, c := range columns {
		carry(u, *c.Take(order))
	}
	return u
}

// carry adds the columns that the units do not have yet.
func carry(u *recording.Units, columns ...recording.Column) {
	u.Table.Name = u.Name
	for _, c := range columns {
		if !slices.Contains(u.Carried, c.Name) {
			u.Table.Columns, u.Carried = append(u.Table.Columns, c), append(u.Carried, c.Name)
		}
	}
}
