package nwb

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
	"neurovenn/internal/label"
	"neurovenn/recording"
)

// tableOf returns a group or a compound dataset as a table. Any dataset with
// the same rows is a column of it too, under its path.
func tableOf(n *hdf5.Node) recording.Table {
	return recording.Table{Name: n.Path, Stored: store{top: n, group: n}}
}

type store struct {
	top, group *hdf5.Node // without a group, there are no columns but those named by path
	nested     bool       // another table refers to this one, so its own references are not followed
}

func (s store) Names() []string { return columnsOf(s.group) }

func (s store) Column(name string) (_ *recording.Column, err error) {
	var n *hdf5.Node
	if format.IsPath(name) {
		n, err = s.top.Need(name)
	} else if s.group != nil {
		n, err = s.group.Find(name)
	}
	if n == nil || err != nil {
		return nil, err
	}
	c, err := decoded(n, s.nested)
	if err != nil {
		return nil, err
	}
	index, err := indexOf(n)
	if index == nil {
		return c, err
	}
	if c.Ends != nil || n.Peek(index.Path+"_index") != nil {
		return nil, n.Errorf("holds arrays within lists, where labels or times are needed")
	}
	c.Ends, err = offsets(index, c.Len())
	c.Simplify()
	return c, err
}

// columnsOf returns the names of a table's columns, in its own order if it has one.
func columnsOf(n *hdf5.Node) (names []string) {
	members, _ := n.Members()
	for _, name := range append(n.Attr("colnames"), members...) {
		data, indexes := strings.CutSuffix(name, "_index")
		indexes = indexes && slices.Contains(members, data) && isIndex(n.Peek(name))
		data, isLegend := strings.CutSuffix(name, "_elements")
		isLegend = isLegend && n.Peek(data).HasAttr("elements")
		if !indexes && !isLegend && name != "meanings_tables" && slices.Contains(members, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// isIndex reports whether a dataset named X_index holds the ends of X's rows,
// and is not a column of its own, as stimulus_index often is.
func isIndex(n *hdf5.Node) bool {
	if n == nil || n.Is("VectorIndex") || n.HasAttr("target") {
		return n != nil
	}
	data := n.Peek(strings.TrimSuffix(n.Path, "_index"))
	if n.Is("VectorData") || n.Data == nil || data == nil || data.Data == nil {
		return false
	}
	return append(data.Extents(), 1)[0] != append(n.Extents(), 1)[0]
}

// indexOf returns the index of a ragged column, or nil if it has none.
func indexOf(n *hdf5.Node) (*hdf5.Node, error) {
	index, err := n.Find(n.Path + "_index")
	if err != nil || !isIndex(index) {
		return nil, err
	}
	return index, nil
}

// offsets reads the ends of the rows of a ragged column, whose data has total values.
func offsets(n *hdf5.Node, total int) ([]int, error) {
	c, err := n.Column()
	if err != nil {
		return nil, err
	}
	if c.Texts != nil || c.Ends != nil {
		return nil, n.Errorf("is not a vector of offsets")
	}
	ends, last := make([]int, c.Len()), 0.0
	for i, x := range c.Numbers {
		switch {
		case x != math.Trunc(x):
			return nil, n.Errorf("entry %d is %v, which is not an offset", i, x)
		case x < last && x >= 0 && x < indexWrap && total >= indexWrap:
			return nil, n.Errorf("falls from %.0f to %.0f at entry %d: %s", last, x, i, wrapAdvice)
		case x < last:
			return nil, n.Errorf("decreases from %.0f to %.0f at entry %d, so rows cannot be told apart; write the file again", last, x, i)
		}
		ends[i], last = int(min(x, recording.MaxSpikes)), x
	}
	if short := total - int(min(last, recording.MaxSpikes+1)); short != 0 {
		advice := "write the file again"
		if short > 0 && short%indexWrap == 0 {
			advice = wrapAdvice
		}
		return nil, n.Errorf("ends at %.0f, but its data has %d values; %s", last, total, advice)
	}
	return ends, nil
}

// Some old writers kept an index in 16 bits for too long.
const (
	indexWrap  = 1 << 16
	wrapAdvice = "the index has wrapped at 65,536, as with some old NWB writers; write the file again with a current one"
)

// legendOf returns the names that a column's codes stand for, from 0, or nil if its numbers are no codes.
func legendOf(n *hdf5.Node, nested bool) (*recording.Column, error) {
	switch {
	case n.Data == nil: // a categorical, as pandas and AnnData have it
		return n.Peek("categories").Column()
	case !n.Holds(hdf5.Integer):
	case n.Is("EnumData") || n.HasAttr("elements"):
		elements := cmp.Or(n.Referent("elements"), n.Peek(n.Path+"_elements"))
		if elements == nil {
			return nil, n.Errorf("holds codes, but their elements are not in the file")
		}
		return elements.Column()
	case n.HasAttr("labels") || n.HasAttr("vocabulary"): // LabeledEvents, and EnumData's forerunner
		if names := append(n.Attr("labels"), n.Attr("vocabulary")...); len(names) > 0 {
			return &recording.Column{Name: "its labels", Texts: names}, nil
		}
	case n.HasAttr("table") && !nested:
		if table := n.Referent("table"); table != nil && !strings.Contains(n.Name(), "electrode") && table.Name() != "electrodes" {
			return rowNames(table), nil
		}
	}
	return nil, nil
}

// rowNames returns the column of text that best names a table's rows, else their ids, else nil.
func rowNames(n *hdf5.Node) (best *recording.Column) {
	bestRank := 0
	for _, name := range columnsOf(n) {
		c, err := store{n, n, true}.Column(name)
		if err != nil || c == nil || c.Ends != nil || c.Texts == nil && name != "id" && !format.IsCustomary(name) {
			continue
		}
		rank := 1
		for weight, holds := range []bool{name != "id", format.LabelName.MatchString(name), format.IsCustomary(name), c.Texts != nil,
			len(label.Distinct(c.Labels())) == c.Len()} {
			if holds {
				rank += 1 << weight
			}
		}
		if rank > bestRank {
			best, bestRank = c, rank
		}
	}
	return best
}

// decoded reads a column, with names in place of codes. A negative code names nothing.
func decoded(n *hdf5.Node, nested bool) (*recording.Column, error) {
	codes := n
	if n.Data == nil && n.Peek("codes") != nil && n.Peek("categories") != nil {
		codes = n.Peek("codes")
	}
	c, err := codes.Column()
	if err != nil {
		return nil, err
	}
	legend, err := legendOf(n, nested)
	if err != nil {
		return nil, err
	}
	if legend == nil {
		return withMeanings(n, c)
	}
	names, named := legend.Labels(), &recording.Column{Name: n.Path, Ends: c.Ends, Texts: make([]string, len(c.Numbers))}
	for i, code := range c.Numbers {
		if !(code < float64(len(names))) {
			return nil, n.Errorf("holds the code %v, but %s lists %d names, numbered from 0; write the file again",
				code, legend.Name, len(names))
		}
		if code >= 0 {
			named.Texts[i] = names[int(code)]
		}
	}
	return named, nil
}

// withMeanings gives the numbers of a column of events the names in its MeaningsTable, and blanks the filter_values, which are no events.
func withMeanings(n *hdf5.Node, c *recording.Column) (*recording.Column, error) {
	meanings := n.Parent().Peek("meanings_tables/" + n.Name() + "_meanings")
	if n.HasAttr("meanings") {
		meanings = n.Referent("meanings")
	}
	names := map[string]string{}
	if meanings.Peek("value") != nil && meanings.Peek("meaning") != nil && c.Texts == nil {
		table := tableOf(meanings)
		values, valueErr := table.Column("value")
		texts, err := table.Column("meaning")
		if err = cmp.Or(valueErr, err); err != nil {
			return nil, err
		}
		for i, text := range texts.Labels()[:min(texts.Len(), values.Len())] {
			names[values.Take([]int{i}).Labels()[0]] = text
		}
		if len(label.Distinct(texts.Labels())) < len(names) { // they describe the codes, and do not tell them apart
			clear(names)
		}
	}
	filtered := recording.Column{Numbers: n.Numbers("filter_values")}
	for _, value := range append(filtered.Labels(), n.Attr("filter_values")...) {
		names[value] = ""
	}
	if len(names) == 0 {
		return c, nil
	}
	named := &recording.Column{Name: c.Name, Ends: c.Ends, Texts: c.Labels()}
	for i, value := range named.Texts {
		if name, known := names[value]; known {
			named.Texts[i] = name
		}
	}
	return named, nil
}
