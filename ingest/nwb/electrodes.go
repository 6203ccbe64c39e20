package nwb

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/recording"
)

// site is an electrode.
type site struct {
	id, area string
	probe    string // the name of its electrode group
	name     string // its id, after its probe if ids repeat
}

// place gives each unit its electrode, its area and its mean waveform. The area
// is that of its peak electrode, else the table's own, else that of its electrode group.
func place(u *recording.Units, table *hdf5.Node) {
	peaks, err := readWaveforms(u, table)
	if err != nil {
		u.Notes = append(u.Notes, fmt.Sprintf("the waveforms are left out: %v", err))
	}
	groups := table.Peek("electrode_group").Referents(len(u.Trains))
	sites, err := chooseSites(u, table, groups, peaks)
	if err != nil {
		u.Notes = append(u.Notes, fmt.Sprintf("the electrodes are unknown: %v", err))
	}
	own := optionalLabels(&u.Table, "location")
	for i, site := range sites {
		u.Trains[i].Electrode, u.Trains[i].Area = site.name, cmp.Or(site.area, areaOf(own[i], groups[i]))
	}
}

// chooseSites returns the electrode that each unit sits on, where that can be told.
func chooseSites(u *recording.Units, table *hdf5.Node, groups []*hdf5.Node, peaks []peak) ([]site, error) {
	chosen := make([]site, len(u.Trains))
	// A copied table refers to a nameless copy of the electrodes.
	electrodes := cmp.Or(table.Peek("electrodes").Referent("table"), table.Peek("/general/extracellular_ephys/electrodes"))
	if electrodes == nil {
		return chosen, nil
	}
	sites, err := readSites(electrodes)
	if err != nil {
		return chosen, err
	}
	lists, err := listSites(u, table, sites, groups)
	if err != nil {
		return chosen, err
	}
	straddling := 0
	for i, list := range lists {
		if list == nil && peaks[i].channels == len(sites) {
			list = sites
		}
		switch {
		case len(list) == 0:
		case peaks[i].channels >= len(list) && peaks[i].channel < len(list): // a shorter list is padded
			chosen[i] = list[peaks[i].channel]
		case slices.ContainsFunc(list, func(s site) bool { return s.area != list[0].area }):
			straddling++
		default:
			chosen[i] = list[0]
		}
	}
	if straddling > 0 {
		u.Notes = append(u.Notes,
			english.Count(straddling, "unit")+" on electrodes of several areas, with no peak electrode to tell which")
	}
	return chosen, nil
}

// listSites returns the electrodes that each unit may sit on, by the most telling column that the table has.
func listSites(u *recording.Units, table *hdf5.Node, sites []site, groups []*hdf5.Node) ([][]site, error) {
	lists := make([][]site, len(u.Trains))
	columns := []string{"max_electrode", "peak_electrode", "peak_channel_id", "electrodes"}
	at := slices.IndexFunc(columns, func(name string) bool { return table.Peek(name) != nil })
	if at < 0 {
		return lists, nil
	}
	c, err := u.Table.Column(columns[at])
	if err != nil {
		return nil, err
	}
	// The Allen Institute's column holds ids, which each probe may count anew. The others hold row numbers.
	named := map[string][]site{}
	for row, s := range sites {
		key := strconv.Itoa(row)
		if columns[at] == "peak_channel_id" {
			key = s.id
		}
		named[key] = append(named[key], s)
	}
	keys, probes := c.Labels(), probesOf(u, sites, groups)
	for unit := range lists {
		for k, end := c.Row(unit); k < end; k++ {
			found := named[keys[k]]
			if len(found) > 1 && probes[unit] != "" {
				found = slices.DeleteFunc(slices.Clone(found), func(s site) bool { return s.probe != probes[unit] })
			}
			if len(found) > 1 {
				return nil, fmt.Errorf("%s names the electrode %q, which several probes have, and the unit has no electrode_group",
					c.Name, keys[k])
			}
			if len(found) == 0 && keys[k] != "" && keys[k] != "-1" {
				return nil, fmt.Errorf("%s names the electrode %q, which the table of electrodes lacks", c.Name, keys[k])
			}
			lists[unit] = append(lists[unit], found...)
		}
	}
	return lists, nil
}

// probesOf returns the name of each unit's electrode group, else of its first electrode's, else "".
func probesOf(u *recording.Units, sites []site, groups []*hdf5.Node) []string {
	probes := make([]string, len(groups))
	rows, err := u.Table.Find("electrodes")
	for i, group := range groups {
		if group != nil {
			probes[i] = group.Name()
		} else if rows != nil && err == nil && rows.Numbers != nil {
			if k, end := rows.Row(i); k < end && rows.Numbers[k] >= 0 && rows.Numbers[k] < float64(len(sites)) {
				probes[i] = sites[int(rows.Numbers[k])].probe
			}
		}
	}
	return probes
}

func readSites(electrodes *hdf5.Node) ([]site, error) {
	t := tableOf(electrodes)
	_, idErr := t.Find("id")
	if _, err := t.Find("location"); cmp.Or(idErr, err) != nil {
		return nil, cmp.Or(idErr, err)
	}
	probes := optionalLabels(&t, "group_name") // first, since it gives the number of rows if the others are missing
	ids, areas := optionalLabels(&t, "id"), optionalLabels(&t, "location")
	repeat := len(label.Distinct(ids)) < len(ids)
	sites := make([]site, t.Rows())
	for i, group := range electrodes.Peek("group").Referents(len(sites)) {
		s := site{id: cmp.Or(ids[i], strconv.Itoa(i)), area: areaOf(areas[i], group), probe: probes[i]}
		if group != nil {
			s.probe = group.Name()
		}
		if s.name = s.id; repeat && ids[i] != "" {
			s.name = cmp.Or(s.probe, "row "+strconv.Itoa(i)) + "/" + s.id
		}
		sites[i] = s
	}
	return sites, nil
}

// optionalLabels returns a label for each row, all empty unless the column can be read and has one in each.
func optionalLabels(t *recording.Table, name string) []string {
	if c, err := t.Find(name); c != nil && err == nil && c.Ends == nil {
		return c.Labels()
	}
	return make([]string, t.Rows())
}

// areaOf returns a location unless that is unknown, and else the location of an electrode group, which may be nil.
func areaOf(location string, group *hdf5.Node) string {
	for _, area := range []string{location, strings.Join(group.Attr("location"), "")} {
		if !label.IsUnknown(area) {
			return area
		}
	}
	return ""
}

// peak is the channel on which a mean waveform is largest, among so many. Without a waveform there are none.
type peak struct{ channel, channels int }

// readWaveforms gives each unit its mean waveform on its peak channel. NWB has
// units × samples, or × samples × channels; with an index, each unit has a row for each channel.
func readWaveforms(u *recording.Units, table *hdf5.Node) ([]peak, error) {
	peaks, names := make([]peak, len(u.Trains)), columnsOf(table)
	at := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "waveform_mean") })
	if at < 0 {
		return peaks, nil
	}
	n := cmp.Or(table.Peek("waveform_mean"), table.Peek(names[at]))
	if !n.Holds(hdf5.Float, hdf5.Integer) || len(n.Data.Shape) < 2 || len(n.Data.Shape) > 3 || n.Data.Len() == 0 {
		return peaks, nil
	}
	// Whole probes make it as large as the spikes, which only an unknown peak is worth.
	if n.Data.Len() > hdf5.MaxValues && (table.Peek("peak_channel_id") != nil || table.Peek("max_electrode") != nil) {
		return peaks, nil
	}
	a, err := n.Array(hdf5.MaxBytes / 4)
	if err != nil {
		return peaks, err
	}
	rows := recording.Column{}
	index, err := indexOf(n)
	if index != nil && len(a.Shape) == 2 {
		rows.Ends, err = offsets(index, a.Shape[0])
	}
	values, vectorErr := a.Vector()
	if err = cmp.Or(err, u.Table.Expect(n.Path, cmp.Or(len(rows.Ends), a.Shape[0])), vectorErr); err != nil {
		return peaks, err
	}
	samples, width := a.Shape[1], a.Len()/a.Shape[0]
	var own []float64
	for i := range peaks {
		start, end := rows.Row(i)
		if (end-start)*width > hdf5.MaxBytes/8 {
			return peaks, n.Errorf("claims the shape %v, past the limit of %d MiB", a.Shape, hdf5.MaxBytes>>20)
		}
		if own, err = format.Stretch("", values, start*width, end*width).Read(own); err != nil {
			return peaks, err
		}
		var waveform []float64
		waveform, peaks[i] = largestChannel(own, samples, len(a.Shape) == 3)
		u.Trains[i].Waveform = func() ([]float64, error) { return waveform, nil }
	}
	return peaks, nil
}

// largestChannel returns the channel with the widest swing. The values run sample by sample if interleaved, else channel by channel.
func largestChannel(values []float64, samples int, interleaved bool) (waveform []float64, p peak) {
	channels, widest, trace := len(values)/samples, 0.0, make([]float64, samples)
	start, step := samples, 1
	if interleaved {
		start, step = 1, channels
	}
	for channel := range channels {
		for k := range trace {
			trace[k] = values[channel*start+k*step]
		}
		if swing := slices.Max(trace) - slices.Min(trace); swing > widest { // padding is flat or NaN
			widest, waveform, p = swing, append(waveform[:0], trace...), peak{channel, channels}
		}
	}
	return waveform, p
}
