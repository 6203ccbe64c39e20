package ingest

import (
	"math"
	"path"
	"slices"

	"neurovenn/ingest/hdf5"
)

// isSeries reports whether n is an NWB time series, such as an IndexSeries.
func isSeries(n *node) bool {
	return n.is("IndexSeries") || n.peek("data") != nil && (n.peek("timestamps") != nil || n.peek("starting_time") != nil)
}

// readSeries takes each sample of a series for a presentation.
func readSeries(n *node, s settings, report *Report) (*schedule, error) {
	t := tableAt(n)
	codes, err := t.column("data")
	if err != nil {
		return nil, err
	}
	onsets := "timestamps"
	if start := n.peek("starting_time"); start != nil && !t.has(onsets) {
		onsets = "starting_time + i/rate"
		times, err := regularTimes(start, t.rows)
		if err != nil {
			return nil, err
		}
		t.made = map[string]*column{onsets: times}
	}
	plan, err := t.schedule([]string{"data"}, []string{onsets})
	if err != nil || codes.texts != nil {
		return plan, err
	}
	names, pictures, err := codeNames(n)
	if err != nil {
		return nil, err
	}
	if names == nil {
		report.note("%s does not name its images, so its codes are the labels", n.path)
		return plan, nil
	}
	plan.concepts, plan.pictures = "data (named by "+path.Base(names.name)+")", pictures
	for i := range plan.shown {
		p := &plan.shown[i]
		switch code, _ := asNumber(p.label); {
		case isBlank(p.label) || s.excludes(p.label): // dropped later, under this label
		case code >= 0 && code < float64(names.len()) && code == math.Trunc(code):
			p.label = names.texts[int(code)]
		case code == float64(names.len()) && slices.Min(codes.numbers) == 1:
			return nil, n.errorf("data holds the code %s, but %s lists %d images, numbered from 0; the codes seem to count from 1, "+
				"so write them again, or take them for the labels with --table %s --concept data --onset timestamps",
				p.label, names.name, names.len(), shellQuote(n.path))
		default:
			return nil, n.errorf("data holds the code %s, but %s lists %d images, numbered from 0; "+
				"if that code means that nothing was shown, give --exclude=%[1]s", p.label, names.name, names.len())
		}
	}
	return plan, names.checkText()
}

func regularTimes(start *node, samples int) (*column, error) {
	first, err := readColumn(start)
	if err != nil {
		return nil, err
	}
	var rate []float64
	if a, _ := start.object.Attr("rate"); a != nil {
		rate, _ = a.Floats()
	}
	if len(first.numbers) != 1 || len(rate) != 1 || !(rate[0] > 0) {
		return nil, start.errorf("must be one number, with a positive rate as its attribute")
	}
	times := &column{name: start.path, numbers: make([]float64, samples)}
	for i := range times.numbers {
		times.numbers[i] = first.numbers[0] + float64(i)/rate[0]
	}
	return times, nil
}

// codeNames returns the name of each code of an IndexSeries, or nil if it has
// none, and the group that holds the images.
func codeNames(series *node) (*column, []*node, error) {
	order, err := series.find("indexed_images/order_of_images")
	if err != nil {
		return nil, nil, err
	}
	if order != nil {
		names, err := imageNames(order)
		return names, []*node{order.parent()}, err
	}
	// Before NWB 2.5 the codes were frames of an ImageSeries, which may have a file for each.
	files, err := series.find("indexed_timeseries/external_file")
	if files == nil {
		return nil, nil, err
	}
	names, err := readColumn(files)
	if err != nil || len(names.texts) < 2 || !oneFrameEach(files, names.len()) {
		return nil, nil, err
	}
	return names, nil, nil
}

func oneFrameEach(files *node, n int) bool {
	a, _ := files.object.Attr("starting_frame")
	if a == nil {
		return true
	}
	frames, _ := a.Floats()
	for i, frame := range frames {
		if frame != float64(i) {
			return false
		}
	}
	return len(frames) == n
}

// imageNames returns the names, within their group, of the images that order lists.
func imageNames(order *node) (*column, error) {
	a, err := order.array(MaxTrials)
	if err != nil {
		return nil, err
	}
	refs, err := a.Refs()
	if err != nil {
		return nil, err
	}
	byRef := map[hdf5.Ref]string{}
	for _, image := range slices.Backward(order.parent().reachable()) {
		if ref, err := image.object.Ref(); err == nil && image.file == order.file {
			byRef[ref] = image.name()
		}
	}
	names := &column{name: order.path, texts: make([]string, len(refs))}
	for i, ref := range refs {
		if byRef[ref] == "" {
			return nil, order.errorf("entry %d is not an image of its group", i)
		}
		names.texts[i] = cleanLabel(byRef[ref])
	}
	return names, nil
}
