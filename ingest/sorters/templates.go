package sorters

import (
	"cmp"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/recording"
)

const (
	keptTraces   = 16      // that are kept of a template; a spike reaches no further
	maxTemplates = 1 << 25 // values that are kept, and pairs of template and channel
)

// trace is a template's waveform on one channel.
type trace struct {
	channel int
	values  []float64
}

// strongestTraces returns the traces with most energy of each template, strongest first, given an
// array of templates by samples by channels. It returns nil for any other array.
func strongestTraces(a *array) ([][]trace, error) {
	if a == nil || len(a.Shape) != 3 || a.Len() == 0 || !a.IsNumeric() {
		return nil, nil
	}
	templates, samples, channels := a.Shape[0], a.Shape[1], a.Shape[2]
	if templates > recording.MaxUnits || templates*max(channels, samples*keptTraces) > maxTemplates {
		return nil, nil
	}
	// Either order of storage has runs of one sample, along which trace numbers step by one.
	run, number := channels, func(template, channel int) int { return template*channels + channel }
	if a.Fortran {
		run, number = templates, func(template, channel int) int { return channel*templates + template }
	}
	each := func(visit func(values []float64, firstTrace, sample int)) error {
		return a.lines(run, func(values []float64, line int) { visit(values, line/samples*run, line%samples) })
	}
	energy := make([]float64, templates*channels)
	if err := each(func(values []float64, first, _ int) {
		sums := energy[first:][:len(values)]
		for i, x := range values {
			sums[i] += x * x
		}
	}); err != nil {
		return nil, err
	}
	type wanted struct {
		at     int // in its run
		values []float64
	}
	strongest, byRun := make([][]trace, templates), make([][]wanted, len(energy)/run)
	for template := range strongest {
		var active []int
		for channel := range channels {
			if energy[number(template, channel)] > 0 {
				active = append(active, channel)
			}
		}
		slices.SortStableFunc(active, func(p, q int) int { return cmp.Compare(energy[number(template, q)], energy[number(template, p)]) })
		for _, channel := range active[:min(keptTraces, len(active))] {
			t, n := trace{channel, make([]float64, samples)}, number(template, channel)
			strongest[template], byRun[n/run] = append(strongest[template], t), append(byRun[n/run], wanted{n % run, t.values})
		}
	}
	return strongest, each(func(values []float64, first, sample int) {
		for _, w := range byRun[first/run] {
			w.values[sample] = values[w.at]
		}
	})
}

const (
	templatesFile        = "templates.npy"
	templateChannelsFile = "template_ind.npy" // of sparse templates
	unwhiteningFile      = "whitening_mat_inv.npy"
	channelsFile         = "channel_map.npy"
	maxSmallArray        = 1 << 24
)

// addShapes gives each train the waveform and the peak channel of the template that found most of its spikes.
func addShapes(f *folder, trains []recording.Train, ids []float64, clusters, templateOf *array) error {
	templates, err := f.array(templatesFile)
	strongest, readErr := strongestTraces(templates)
	if err = cmp.Or(err, readErr); err != nil || strongest == nil {
		return err
	}
	channelOf, sparseErr := readMatrix(f, templateChannelsFile, func(rows, columns int) bool {
		return rows == templates.Shape[0] && columns == templates.Shape[2]
	})
	unwhitening, whiteErr := readMatrix(f, unwhiteningFile, func(rows, columns int) bool { return rows == columns })
	names, err := readMatrix(f, channelsFile, func(_, columns int) bool { return columns == 1 })
	if err = cmp.Or(sparseErr, whiteErr, err); err != nil {
		return err
	}
	main := ids
	if clusters != templateOf {
		if main, err = mainTemplates(ids, clusters, templateOf); err != nil {
			return err
		}
	}
	for i, template := range main {
		if !(template >= 0 && int(template) < len(strongest)) {
			continue
		}
		var traces []trace
		for _, t := range strongest[int(template)] {
			if channelOf != nil { // the templates are sparse
				t.channel = int(channelOf.At(int(template), t.channel))
			}
			if t.channel >= 0 && (unwhitening == nil || t.channel < height(unwhitening)) {
				traces = append(traces, t)
			}
		}
		if peak := largestTrace(traces, unwhitening); peak.values != nil {
			trains[i].Electrode, trains[i].Waveform = strconv.Itoa(peak.channel), known(peak.values)
			if names != nil && peak.channel < height(names) {
				trains[i].Electrode = label.Of(names.At(peak.channel, 0), 64)
			}
		}
	}
	return nil
}

// mainTemplates returns each cluster's template by Boyer and Moore's vote, which
// finds the one that has a majority of its spikes if any has.
func mainTemplates(ids []float64, clusters, templates *array) (main []float64, err error) {
	const most = 1 << 16 // Phy numbers its clusters from 0
	leader, lead := make([]float64, most), make([]int, most)
	err = format.Blocks(format.Block/32, []format.Vector{clusters, templates}, func(block [][]float64, _ int) error {
		for i, id := range block[0] {
			switch cluster, template := int(id), block[1][i]; {
			case id < 0 || id >= most:
			case lead[cluster] == 0 || leader[cluster] == template:
				leader[cluster] = template
				lead[cluster]++
			default:
				lead[cluster]--
			}
		}
		return nil
	})
	main = slices.Repeat([]float64{-1}, len(ids))
	for i, id := range ids {
		if id >= 0 && id < most {
			main[i] = leader[int(id)]
		}
	}
	return main, err
}

// readMatrix returns an array of at most two axes if its shape fits, and else nil.
func readMatrix(f *folder, name string, fits func(rows, columns int) bool) (mat.Matrix, error) {
	a, err := f.array(name)
	if a == nil || a.Len() == 0 {
		return nil, err
	}
	rows, columns := a.Len(), 1
	if !a.IsVector() || len(a.Shape) == 2 && !fits(rows, 1) {
		rows, columns = a.Shape[0], a.Len()/a.Shape[0]
	}
	values, err := a.Floats(maxSmallArray)
	switch {
	case err != nil || !fits(rows, columns):
		return nil, err
	case a.Fortran:
		return mat.NewDense(columns, rows, values).T(), nil
	}
	return mat.NewDense(rows, columns, values), nil
}

// largestTrace undoes the whitening, unless that is nil, and returns the trace with the widest swing.
func largestTrace(traces []trace, unwhitening mat.Matrix) (largest trace) {
	widest := 0.0
	for _, to := range traces {
		if unwhitening != nil {
			to.values = make([]float64, len(to.values))
			for _, from := range traces {
				floats.AddScaled(to.values, unwhitening.At(from.channel, to.channel), from.values)
			}
		}
		if swing := floats.Max(to.values) - floats.Min(to.values); swing > widest {
			widest, largest = swing, to
		}
	}
	return largest
}

func height(m mat.Matrix) int {
	rows, _ := m.Dims()
	return rows
}
