package sorters

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/sheet"
	"neurovenn/recording"
)

const (
	timesFile, clustersFile, templatesOfFile = "spike_times.npy", "spike_clusters.npy", "spike_templates.npy"
	adjustedFiles, paramsFile                = "spike_*_adj.npy", "params.py"
)

// In the folders that Kilosort writes and Phy curates, spike_times.npy counts samples, at the rate that params.py
// states, and spike_clusters.npy, or before curation spike_templates.npy, gives each spike's unit.
// Synchronising with TPrime adds spike_times_sec_adj.npy, in seconds on the events' clock.
var phy = sorter{name: "Phy or Kilosort", find: findPhy, read: readPhy}

func findPhy(f *folder) (sortings, others []string) {
	if !f.has(timesFile) {
		return nil, nil
	}
	others = f.match(".", clustersFile, templatesOfFile, paramsFile, templatesFile, templateChannelsFile, unwhiteningFile, channelsFile)
	return append(f.match(".", adjustedFiles), timesFile), append(others, f.match(".", phySheets...)...)
}

func readPhy(f *folder, sortings []string) (u *recording.Units, err error) {
	if len(sortings) > 1 && sortings[1] != timesFile {
		return nil, several("its spikes were synchronised twice", sortings[0], sortings[1])
	}
	times, err := needVector(sortings[0], f.array)
	if err != nil {
		return nil, err
	}
	u = &recording.Units{Name: times.Name, Single: times.IsSingle(), Rate: 1}
	if times.Name == timesFile {
		params, textErr := f.text(paramsFile)
		if u.Rate, err = parseRate(params); textErr != nil || err != nil {
			return nil, cmp.Or(textErr, in(paramsFile, err))
		}
	}
	perSpike := map[string]*array{}
	for _, name := range f.match(".", clustersFile, templatesOfFile) {
		if perSpike[name], err = needVector(name, f.array); err != nil {
			return nil, err
		}
	}
	clusters, templates := cmp.Or(perSpike[clustersFile], perSpike[templatesOfFile]), perSpike[templatesOfFile]
	groups, err := regroup(f, times, clusters)
	if err != nil {
		return nil, err
	}
	if u.Trains = groups.Trains(); clusters == nil {
		u.Notes = []string{"there is no " + clustersFile + ", so all spikes are one unit"}
	}
	columns, err := readPhySheets(f, u)
	if err != nil {
		return nil, err
	}
	if templates != nil && templates.Len() == times.Len() { // removing spikes in Phy leaves it longer
		if err := addShapes(f, u.Trains, groups.IDs(), clusters, templates); err != nil {
			u.Notes = append(u.Notes, "the waveforms are left out: "+err.Error())
		}
	}
	if i := slices.IndexFunc(columns, func(c recording.Column) bool { return c.Name == "ch" }); i >= 0 {
		for unit, channel := range columns[i].Labels() {
			u.Trains[unit].Electrode = cmp.Or(u.Trains[unit].Electrode, channel)
		}
	}
	if describe(u, columns...); len(columns) > 0 && columns[0].Name == classified { // so that group=good serves before curation too
		u.Table.Columns = append(u.Table.Columns, recording.Column{Name: curated, Texts: u.Table.Columns[0].Texts})
	}
	return u, nil
}

func regroup(f *folder, times, clusters *array) (*format.Groups, error) {
	switch {
	case clusters == nil && (f.has(templatesFile) || f.match(".", phySheets...) != nil):
		return nil, errors.New(clustersFile + " is missing, so it is unknown whose spikes these are; copy the folder again")
	case clusters == nil:
		one := f.Groups()
		return one, format.Blocks(format.Block, []format.Vector{times}, func(block [][]float64, start int) error {
			return one.Add(start, make([]float64, len(block[0])), block[0])
		})
	case clusters.Len() != times.Len():
		return nil, fmt.Errorf("%s has %d values, but %s has %d; they are not from one sorting",
			clusters.Name, clusters.Len(), times.Name, times.Len())
	}
	groups, err := f.Regroup(times, clusters)
	if errors.Is(err, format.ErrClusters) {
		err = clusters.Errorf("%w", err)
	}
	return groups, err
}

var (
	rateLine = regexp.MustCompile(`(?mi)(?:^|[;\r])[ \t]*sample_rate\b[ \t]*(?::[ \t]*\w+[ \t]*)?([^#;\r\n]*)`)
	// NumPy's numbers get into the file as they print: np.float64(30000.0).
	rateValue = regexp.MustCompile(`^=\s*(?:(?:\w+\.)?float\d*\()?['"]?([\d_.eE+-]+)['"]?\)?\s*$`)
)

// parseRate finds the last assignment to sample_rate in Python source, which is never run. It returns 0 if there is none.
func parseRate(source string) (rate float64, err error) {
	for _, line := range rateLine.FindAllStringSubmatch(source, -1) {
		value := rateValue.FindStringSubmatch(line[1])
		if value != nil {
			rate, err = strconv.ParseFloat(value[1], 64)
		}
		// No rate that resolves spikes is below 1 kHz, but a line that was cut short is.
		if value == nil || err != nil || rate < 1e3 || rate > 1e9 {
			return 0, fmt.Errorf("%.60q gives no rate; the file is read and never run, "+
				"so write a plain number, as in sample_rate = 30000.0", "sample_rate "+line[1])
		}
	}
	return rate, nil
}

var (
	verdictFiles = []string{"cluster_group.tsv", "cluster_groups.csv"} // Phy's first versions wrote the second
	phySheets    = []string{"cluster_*.tsv", verdictFiles[1]}          // with a row for each cluster

	// holdsVerdicts matches the files without which noise could pass for neurons.
	holdsVerdicts = regexp.MustCompile(`(?i)cluster_group|(^quality|kslabel|_label|unittype|noise|artifact|unsorted)\.`)
)

const curated, classified = "group", "KSLabel"

// readPhySheets returns the columns of all the sheets, with the curator's verdict first, or else Kilosort's.
func readPhySheets(f *folder, u *recording.Units) (columns []recording.Column, _ error) {
	// Of two files with one column, the earlier is the newer. The summary only repeats what Phy showed.
	const summary = "cluster_info.tsv"
	files := slices.DeleteFunc(f.match(".", phySheets[0]), func(file string) bool { return file == summary || file == verdictFiles[0] })
	place := func(name string) int {
		return slices.IndexFunc(columns, func(c recording.Column) bool { return c.Name == name })
	}
	for _, file := range slices.Concat(f.match(".", verdictFiles...), files, f.match(".", summary)) {
		r, err := sheet.Open(f.join(file), "cluster_id")
		if errors.Is(err, sheet.ErrHeader) && file == summary {
			r, err = sheet.Open(f.join(file), "id")
		}
		needed := holdsVerdicts.MatchString(file) || file == summary && place(curated) < 0
		var own []recording.Column
		if err == nil {
			own, err = parseSheet(r, cmp.Or(r.Column("cluster_id")+1, r.Column("id")+1)-1, u.Trains, needed)
		}
		if err == nil && slices.Contains(verdictFiles, file) {
			err = nameVerdicts(own)
		}
		if err != nil && needed {
			return nil, in(file, err)
		} else if err != nil {
			u.Notes, own = append(u.Notes, file+" is left out: "+err.Error()), nil
		}
		for _, c := range own {
			if place(c.Name) < 0 {
				columns = append(columns, c)
			}
		}
	}
	if i := place(curated); i > 0 {
		columns[0], columns[i] = columns[i], columns[0]
	}
	return columns, nil
}

// nameVerdicts finds the verdicts among the columns of cluster_group.tsv, which are Kilosort's until Phy saves it.
func nameVerdicts(columns []recording.Column) error {
	for _, name := range []string{curated, classified} {
		i := slices.IndexFunc(columns, func(c recording.Column) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			continue
		}
		columns[i].Name, columns[i].Texts, columns[i].Numbers = name, columns[i].Labels(), nil
		for unit, verdict := range columns[i].Texts {
			if columns[i].Texts[unit] = strings.ToLower(verdict); verdict != "" && verdict != noise && strings.HasPrefix(noise, verdict) {
				return fmt.Errorf("the group %q seems to be noise cut short; copy the file again", verdict)
			}
		}
		return nil
	}
	return errors.New("it has no column group, so it is unknown which clusters are noise; save it again in Phy")
}

// parseSheet returns a sheet's columns with a value for each train, whose id is in the column key.
// A row without an id says nothing, unless its verdict is needed.
func parseSheet(r *sheet.Reader, key int, trains []recording.Train, needed bool) (columns []recording.Column, _ error) {
	cells, unitOf := make([]*sheet.Cells, len(r.Columns())), map[string]int{}
	for column := range cells {
		cells[column] = r.Cells(column, len(trains))
	}
	for unit, t := range trains {
		unitOf[t.ID] = unit
	}
	for r.Next() {
		id := label.Whole(r.Text(key))
		unit, hasSpikes := unitOf[id] // it may be merged into another, or empty
		if !hasSpikes && needed && !label.IsNumber(id) && (id != "" || r.Text(r.Column(curated)) == noise) {
			return nil, r.Errorf("%.40q is not a cluster id", id)
		}
		if hasSpikes && slices.ContainsFunc(cells, func(c *sheet.Cells) bool { return !c.Take(unit) }) {
			return nil, r.Errorf("cluster %s is listed twice, with different values", id)
		}
	}
	for column, c := range cells {
		if column != key && c.Name != "" {
			columns = append(columns, recording.Column{Name: c.Name, Numbers: c.Numbers, Texts: c.Texts()})
		}
	}
	return columns, r.Err()
}
