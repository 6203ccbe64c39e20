package sorters

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"neurovenn/internal/label"
	"neurovenn/recording"
)

// wave_clus has a file times_CHANNEL.mat for each channel. Its matrix cluster_class has each spike's
// class and time in milliseconds, and spikes each one's waveform. Class 0 is unassigned.
// Curation adds times_CHANNEL_merge[12].mat or times_manual_CHANNEL.mat, depending on the fork.
var waveClus = sorter{name: "wave_clus", alone: []string{timesFiles}, read: readWaveClus, find: func(f *folder) (_, _ []string) {
	return f.match(".", timesFiles), f.match(".", exportedTypes)
}}

const (
	timesFiles, manual = "times_*.mat", "times_manual_"
	exportedTypes      = "cluster_info.csv" // beside Combinato's export in this form
)

var mergeSuffix = regexp.MustCompile(`_merged?([^A-Za-z]|$)`)

func waveClusChannel(file string) (channel string, stage int) {
	name, isManual := strings.CutPrefix(strings.TrimSuffix(file, ".mat"), manual)
	steps := mergeSuffix.Split(strings.TrimPrefix(name, "times_"), -1)
	if isManual {
		return steps[0], math.MaxInt
	}
	return steps[0], len(steps)
}

func readWaveClus(f *folder, files []string) (*recording.Units, error) {
	files, err := latest(slices.DeleteFunc(slices.Clone(files), func(name string) (unsaved bool) {
		if channel, isManual := strings.CutPrefix(name, manual); isManual && slices.Contains(files, "times_"+channel) {
			_, _ = readMAT(f.join(name), func(file *matFile) []sorting { // reading it will tell of a fault
				m, err := file.matrix("cluster_class")
				unsaved = m == nil && err == nil
				return nil
			})
		}
		return unsaved
	}), waveClusChannel)
	exported, textErr := f.text(exportedTypes)
	if err = cmp.Or(err, textErr); err != nil {
		return nil, err
	}
	return f.readChannels(files, 1e3, func(name string) ([]sorting, error) {
		return readMAT(f.join(name), func(file *matFile) []sorting {
			columns, single := file.columns("cluster_class", true, 2, 3)
			s := sorting{classes: columns[0], times: columns[1], single: single}
			s.channel, _ = waveClusChannel(name)
			verdicts, err := exportedVerdicts(exported, s)
			if strings.HasPrefix(name, manual) {
				verdicts, err = manualVerdicts(s.classes, columns[2]), nil
			}
			file.fail(err)
			s.waveforms, s.quality = file.means("spikes", s.classes), func(class float64) string {
				if class <= 0 {
					return unassigned
				}
				return cmp.Or(verdicts[class], sorted)
			}
			return []sorting{s}
		})
	})
}

// manualVerdicts reads each spike's mark, of which 3 is noise. Such spikes leave a class that has others.
func manualVerdicts(classes, marks []float64) map[float64]string {
	const isNoise = 3
	verdicts := map[float64]string{}
	for i, class := range classes {
		if marks[i] != isNoise {
			verdicts[class] = sorted
		}
	}
	for i, class := range classes {
		if marks[i] == isNoise && verdicts[class] == sorted {
			classes[i] = 0
		} else if marks[i] == isNoise {
			verdicts[class] = noise
		}
	}
	return verdicts
}

// exportedVerdicts finds a channel's row in Combinato's list, which has its number,
// its name, two flags, and then the type of each class from 1.
func exportedVerdicts(list string, s sorting) (map[float64]string, error) {
	if !strings.Contains(list, "ChannelNumber") || len(s.classes) == 0 {
		return nil, nil
	}
	var types []float64
	number, _ := label.Number(s.channel[len(strings.TrimRight(s.channel, "0123456789")):])
	for line := range strings.Lines(list) {
		cells := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(",;\t\"\n", c) })
		if len(cells) < 4 || cells[1] != s.channel && (types != nil || cells[0] != label.Of(number, 64)) {
			continue
		}
		types = nil
		for _, cell := range cells[4:] {
			x, _ := label.Number(strings.TrimSpace(cell))
			types = append(types, x)
		}
	}
	// Earlier versions list the artifacts too, but give them no class.
	classes := slices.Max(s.classes)
	if neurons := slices.DeleteFunc(slices.Clone(types), func(x float64) bool { return x <= 0 }); classes == float64(len(neurons)) {
		types = neurons
	}
	if classes > float64(len(types)) {
		return nil, fmt.Errorf("%s gives the types of %d of its %v classes, so it is unknown which are artifacts; export it again",
			exportedTypes, len(types), classes)
	}
	verdicts := map[float64]string{}
	for i, kind := range types {
		verdicts[float64(i+1)] = combinatoTypes[kind]
	}
	return verdicts, nil
}
