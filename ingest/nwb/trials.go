package nwb

import (
	"cmp"
	"slices"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
	"neurovenn/internal/label"
	"neurovenn/option"
	"neurovenn/recording"
)

const (
	usualTrials  = "/intervals/trials"
	invalidTimes = "/intervals/invalid_times"
)

func (f *file) Trials() (*recording.Trials, error) {
	n, err := f.chooseTrials()
	if err != nil {
		return nil, err
	}
	t := &recording.Trials{Table: tableOf(n)}
	if n.Peek("start_time") == nil && n.Peek("timestamp") != nil { // a table of events
		t.Onset, t.Duration = "timestamp", "duration"
	}
	if isSeries(n) && len(f.Concepts)+len(f.Onsets) == 0 {
		err = f.readSeries(t, n)
	} else if n.HasAttr("colnames") { // datasets named by path need not have the rows of an id beside them
		_, err = t.Table.Find("id")
	}
	return t, err
}

// trialTables returns all that could hold trials.
func (f *file) trialTables() []*hdf5.Node {
	return slices.Concat(f.intervalTables(), f.indexSeries(), f.eventLists())
}

// intervalTables returns the tables that could hold trials.
func (f *file) intervalTables() []*hdf5.Node {
	tables := slices.DeleteFunc(f.Top.Peek("intervals").Reachable(), func(n *hdf5.Node) bool { return n.Path == invalidTimes })
	if old := f.Top.Peek("trials"); old != nil { // before NWB 2.0, and in plain files
		tables = append(tables, old)
	}
	return tables
}

func (f *file) indexSeries() []*hdf5.Node {
	return slices.DeleteFunc(f.Top.Peek("stimulus/presentation").Reachable(), func(n *hdf5.Node) bool { return !n.Is("IndexSeries") })
}

// eventLists returns the tables and series that hold trials only if there are none in the usual places.
func (f *file) eventLists() []*hdf5.Node {
	lists := slices.Concat(f.Top.Peek("events").Reachable(), f.Top.Peek("stimulus/presentation").Reachable(),
		f.Top.Peek("acquisition").Reachable())
	for _, module := range f.Top.Peek("processing").Reachable() {
		lists = append(lists, module.Reachable()...)
	}
	return slices.DeleteFunc(lists, func(n *hdf5.Node) bool {
		isTable := n.HasAttr("colnames") && cmp.Or(n.Peek("start_time"), n.Peek("timestamp")) != nil
		return !isTable && !n.Is("LabeledEvents") && (!n.Is("AnnotationSeries") || !strings.HasPrefix(n.Path, "/stimulus/"))
	})
}

// chooseTrials returns the table or series that holds the trials.
func (f *file) chooseTrials() (*hdf5.Node, error) {
	if f.Table != "" {
		for _, group := range []string{"intervals", "events", "stimulus/presentation"} {
			if found := f.Top.Peek(group).Peek(f.Table); found != nil {
				return found, nil
			}
		}
		return f.Top.Need(f.Table)
	}
	columns := slices.Concat(f.Onsets, f.Concepts)
	if len(f.Onsets) > 0 && !slices.ContainsFunc(columns, func(name string) bool { return !format.IsPath(name) }) {
		onsets, err := f.Top.Need(f.Onsets[0])
		if err != nil {
			return nil, err
		}
		return onsets.Parent(), nil
	}
	// A table fits if it has the columns asked for, or else a customary one.
	misfits := func(n *hdf5.Node) bool {
		return lacks(n, columns) || len(f.Concepts) == 0 && !slices.ContainsFunc(columnsOf(n), format.IsCustomary)
	}
	usual, err := f.Top.Find(usualTrials)
	if err != nil || usual != nil && !misfits(usual) {
		return usual, err
	}
	tables, series := f.intervalTables(), f.indexSeries()
	fitting := slices.DeleteFunc(slices.Clone(tables), misfits)
	if len(columns) == 0 {
		if usual != nil && len(series) > 0 {
			fitting = nil
		}
		fitting = append(fitting, series...)
	}
	if len(fitting) == 0 && usual == nil && f.Unlabelled {
		fitting = slices.DeleteFunc(slices.Clone(tables), func(n *hdf5.Node) bool { return lacks(n, f.Onsets) })
	}
	if len(fitting) == 0 && (usual == nil || !f.Unlabelled) {
		events := f.eventLists()
		tables = append(tables, events...)
		// Beside a table of trials, events that are not said to be stimuli may be triggers or the subject's responses.
		fitting = slices.DeleteFunc(events, func(n *hdf5.Node) bool {
			return misfits(n) && (!isSeries(n) || len(columns) > 0 || usual != nil && !strings.HasPrefix(n.Path, "/stimulus/"))
		})
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return nil, option.Errorf("the trials could be in any of %s; choose one with %s", label.List(hdf5.Paths(fitting), 20), table)
	case usual != nil:
		return usual, nil // reading it will tell what it lacks
	}
	return nil, noTrials(tables, series, columns)
}

func lacks(n *hdf5.Node, columns []string) bool {
	return slices.ContainsFunc(columns, func(name string) bool { return !format.IsPath(name) && n.Peek(name) == nil })
}

func noTrials(tables, series []*hdf5.Node, columns []string) error {
	elsewhere := option.Textf("name two datasets with %s and %s, or give a CSV file of onsets and concepts with %s",
		onsets, concepts, trialList)
	if len(tables)+len(series) == 0 {
		return option.Errorf("no trials: the file has no %s, no other table under /intervals or /events, and no IndexSeries; %s",
			usualTrials, elsewhere)
	}
	found := hdf5.Paths(series)
	for _, n := range tables {
		name := n.Path
		if likely := slices.DeleteFunc(columnsOf(n), func(c string) bool { return !format.LabelName.MatchString(c) }); len(likely) > 0 {
			name += " (with " + label.List(likely, 4) + ")"
		}
		found = append(found, name)
	}
	wanted := cmp.Or(strings.Join(columns, " and "), "a customary column of concepts")
	return option.Errorf("no trials: the file has no %s, and no other table has %s; choose with %s and %s from %s, or %s"+
		format.InspectAdvice, usualTrials, wanted, table, concepts, label.List(found, 8), elsewhere)
}

// isSeries reports whether n is an NWB time series, such as an IndexSeries.
func isSeries(n *hdf5.Node) bool {
	return n.Is("IndexSeries") || n.Peek("data") != nil && (n.Peek("timestamps") != nil || n.Peek("starting_time") != nil)
}

// readSeries takes each sample of a series for a presentation.
func (f *file) readSeries(t *recording.Trials, n *hdf5.Node) error {
	t.Concept, t.Onset = "data", "timestamps"
	codes, err := t.Table.Column(t.Concept)
	if err != nil {
		return err
	}
	if start := n.Peek("starting_time"); start != nil && n.Peek(t.Onset) == nil {
		first, err := start.Column()
		rate, times := start.Numbers("rate"), make([]float64, t.Table.Rows())
		if err != nil || len(first.Numbers) != 1 || len(rate) != 1 || !(rate[0] > 0) {
			return cmp.Or(err, start.Errorf("must be one number, with a positive rate as its attribute"))
		}
		for i := range times {
			times[i] = first.Numbers[0] + float64(i)/rate[0]
		}
		t.Onset = "starting_time + i/rate"
		t.Table.Columns = []recording.Column{{Name: t.Onset, Numbers: times}}
	}
	if codes.Texts != nil {
		return nil
	}
	if t.Legend, err = f.codeNames(n); t.Legend == nil {
		t.Notes = append(t.Notes, n.Path+" does not name its images, so its codes are the labels")
	}
	return err
}

// codeNames returns the name of each code of an IndexSeries, or nil if it has none.
func (f *file) codeNames(series *hdf5.Node) (*recording.Column, error) {
	order, err := series.Find("indexed_images/order_of_images")
	if err != nil {
		return nil, err
	}
	if order != nil {
		f.pictures = order.Parent()
		return imageNames(order)
	}
	// Before NWB 2.5 the codes were frames of an ImageSeries, which may have a file for each.
	files, err := series.Find("indexed_timeseries/external_file")
	if files == nil {
		return nil, err
	}
	names, err := files.Column()
	frames := files.Numbers("starting_frame")
	if err != nil || len(names.Texts) < 2 || files.HasAttr("starting_frame") && len(frames) != names.Len() {
		return nil, err
	}
	for i, frame := range frames {
		if frame != float64(i) {
			return nil, nil
		}
	}
	return names, nil
}

// imageNames returns the names, within their group, of the images that order lists.
func imageNames(order *hdf5.Node) (*recording.Column, error) {
	a, err := order.Array(recording.MaxTrials)
	if err != nil {
		return nil, err
	}
	refs, err := a.Refs()
	if err != nil {
		return nil, err
	}
	byRef := map[hdf5.Ref]string{}
	for _, image := range slices.Backward(order.Parent().Reachable()) {
		if image.File == order.File {
			byRef[image.Ref] = image.Name()
		}
	}
	names := &recording.Column{Name: order.Path, Texts: make([]string, len(refs))}
	for i, ref := range refs {
		if byRef[ref] == "" {
			return nil, order.Errorf("entry %d is not an image of its group", i)
		}
		names.Texts[i] = byRef[ref]
	}
	return names, nil
}
