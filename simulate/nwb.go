package simulate

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"neurovenn/ingest/hdf5"
	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// The namespaces of NWB's types.
const (
	core   = "core"
	common = "hdmf-common"
)

// WriteNWB saves a recording and its units' spike trains as an NWB file, which
// replaces any at path. Labels go in the trial column "concept", beside any
// further trialColumns, and each unit's area is the location of its electrode.
// The same arguments give the same bytes with one version of HDF5.
func WriteNWB(path string, rec *recording.Recording, trains [][]recording.Time, trialColumns ...recording.Column) error {
	if len(trains) != len(rec.Units) {
		return fmt.Errorf("%s: %d spike trains for %d units", path, len(trains), len(rec.Units))
	}
	ofTrials, trialsErr := ownColumns(trialColumns, len(rec.Trials), "trials")
	ofUnits, unitsErr := ownColumns(rec.Columns, len(rec.Units), "units")
	if err := errors.Join(trialsErr, unitsErr); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	w, err := hdf5.Create(path)
	if err != nil {
		return err
	}
	f := nwbFile{w, digest(rec, trains)}
	f.header(rec.Subject)
	f.table("/intervals/trials", "TimeIntervals", "Presentations", len(rec.Trials), append(presentations(rec), ofTrials...))
	f.table("/units", "Units", "Simulated units", len(rec.Units), append(f.units(rec, trains), ofUnits...))
	if err := w.Close(); err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", path, err), os.Remove(path))
	}
	return nil
}

// nwbFile writes NWB's typed objects.
type nwbFile struct {
	*hdf5.Writer
	digest string // of the content, from which identifiers are derived
}

func digest(rec *recording.Recording, trains [][]recording.Time) string {
	hash := sha256.New()
	fmt.Fprint(hash, rec.Subject, rec.Concepts, rec.Trials)
	var bytes []byte
	for _, train := range trains {
		bytes = binary.LittleEndian.AppendUint64(bytes[:0], uint64(len(train)))
		for _, t := range train {
			bytes = binary.LittleEndian.AppendUint64(bytes, uint64(t))
		}
		hash.Write(bytes)
	}
	return string(hash.Sum(nil))
}

// uuid returns an identifier in the form of a version 4 UUID, fixed by the content and by name.
func (f nwbFile) uuid(name string) hdf5.Value {
	b := sha256.Sum256([]byte(f.digest + name))
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return hdf5.String(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16]))
}

// describe gives an object its type, and its description if it has one.
func (f nwbFile) describe(path, namespace, kind, description string) {
	f.Attr(path, "namespace", hdf5.String(namespace))
	f.Attr(path, "neurodata_type", hdf5.String(kind))
	f.Attr(path, "object_id", f.uuid(path))
	if description != "" {
		f.Attr(path, "description", hdf5.String(description))
	}
}

func (f nwbFile) group(path, kind, description string) {
	f.Group(path)
	f.describe(path, core, kind, description)
}

func (f nwbFile) vector(path, kind, description string, values hdf5.Value) {
	f.Dataset(path, values)
	f.describe(path, common, kind, description)
}

// column is one of a DynamicTable.
type column struct {
	name, description string
	values            hdf5.Value
	ends              []uint64 // if it is ragged, row i holds its values up to ends[i]
	into              string   // the table whose rows the values are, if they are such
}

func ownColumns(own []recording.Column, rows int, of string) (columns []column, err error) {
	for _, c := range own {
		values, n := hdf5.Numbers(c.Numbers), len(c.Numbers)
		if c.Texts != nil {
			values, n = hdf5.Strings(c.Texts...), len(c.Texts)
		}
		if n != rows {
			return nil, fmt.Errorf("the column %q lacks a value for each of the %d %s", c.Name, rows, of)
		}
		columns = append(columns, column{name: c.Name, description: c.Name, values: values})
	}
	return columns, nil
}

// table writes a DynamicTable.
func (f nwbFile) table(path, kind, description string, rows int, columns []column) {
	f.group(path, kind, description)
	f.vector(path+"/id", "ElementIdentifiers", "", hdf5.Numbers(upTo[int64](rows)))
	var names []string
	for _, c := range columns {
		at := path + "/" + c.name
		if c.into == "" {
			f.vector(at, "VectorData", c.description, c.values)
		} else {
			f.vector(at, "DynamicTableRegion", c.description, c.values)
			f.Attr(at, "table", hdf5.Reference(c.into))
		}
		if c.ends != nil {
			f.vector(at+"_index", "VectorIndex", "Where each row of "+c.name+" ends", hdf5.Numbers(c.ends))
			f.Attr(at+"_index", "target", hdf5.Reference(at))
		}
		names = append(names, c.name)
	}
	f.Attr(path, "colnames", hdf5.Strings(names...))
}

// upTo returns the first n numbers from 0.
func upTo[T int64 | uint64](n int) []T { return seq.Make(n, func(i int) T { return T(i) }) }

func (f nwbFile) header(subject string) {
	epoch := hdf5.ASCII("2000-01-01T00:00:00+00:00") // a fixed date keeps the bytes the same
	f.describe("/", core, "NWBFile", "")
	f.Attr("/", "nwb_version", hdf5.String("2.9.0"))
	f.Dataset("/identifier", f.uuid("identifier"))
	f.Dataset("/session_description", hdf5.String("A screening simulated by neurovenn"))
	f.Dataset("/file_create_date", epoch)
	f.Dataset("/session_start_time", epoch.Shaped())
	f.Dataset("/timestamps_reference_time", epoch.Shaped())
	required := []string{"/acquisition", "/analysis", "/general", "/processing", "/stimulus/presentation", "/stimulus/templates"}
	for _, group := range required {
		f.Group(group)
	}
	if subject != "" {
		f.group("/general/subject", "Subject", "")
		f.Dataset("/general/subject/subject_id", hdf5.String(subject))
		f.Dataset("/general/subject/description", hdf5.String("Simulated"))
	}
}

func presentations(rec *recording.Recording) []column {
	n := len(rec.Trials)
	starts, stops, labels := make([]float64, n), make([]float64, n), make([]string, n)
	for i, trial := range rec.Trials {
		starts[i], stops[i], labels[i] = trial.Onset.Seconds(), trial.Stop.Seconds(), rec.Concepts[trial.Concept].Name
	}
	return []column{
		{name: "start_time", description: "Start, in seconds", values: hdf5.Numbers(starts)},
		{name: "stop_time", description: "End, in seconds", values: hdf5.Numbers(stops)},
		{name: "concept", description: "What was shown", values: hdf5.Strings(labels...)},
	}
}

// units returns the columns of the units, and writes the electrodes that they refer to.
func (f nwbFile) units(rec *recording.Recording, trains [][]recording.Time) []column {
	ends, total := make([]uint64, len(trains)), 0
	for u, train := range trains {
		total += len(train)
		ends[u] = uint64(total)
	}
	times := make([]float64, 0, total)
	for _, train := range trains {
		for _, spike := range train {
			times = append(times, spike.Seconds())
		}
	}
	columns := []column{{name: "spike_times", description: "Spike times, in seconds", values: hdf5.Numbers(times), ends: ends}}
	if slices.ContainsFunc(rec.Units, func(u recording.Unit) bool { return u.Area != "" || u.Electrode != "" }) {
		columns = append(columns, f.electrodes(rec.Units))
	}
	if slices.ContainsFunc(rec.Units, func(u recording.Unit) bool { return u.Observed != nil }) {
		columns = append(columns, observed(rec.Units))
	}
	return columns
}

// electrodes writes each electrode of each area, and returns the column that gives each unit its own.
func (f nwbFile) electrodes(units []recording.Unit) column {
	const (
		device = "/general/devices/simulator"
		shank  = "/general/extracellular_ephys/microwires"
		table  = "/general/extracellular_ephys/electrodes"
	)
	index := map[[2]string]int{}
	rows := seq.Make(len(units), func(i int) int64 { // units have one electrode only if they say so
		return int64(seq.Number(index, [2]string{units[i].Area, cmp.Or(units[i].Electrode, "of unit "+strconv.Itoa(i))}))
	})
	areas := seq.Map(seq.Numbered(index), func(electrode [2]string) string { return electrode[0] })
	f.group(device, "Device", "")
	f.group(shank, "ElectrodeGroup", "Simulated microwires")
	f.Attr(shank, "location", hdf5.String("As given for each electrode"))
	f.SoftLink(shank+"/device", device)
	f.table(table, "ElectrodesTable", "The wires", len(areas), []column{
		{name: "location", description: "Brain area", values: hdf5.Strings(areas...)},
		{name: "group", description: "The electrode's group", values: hdf5.References(slices.Repeat([]string{shank}, len(areas))...)},
		{name: "group_name", description: "The group's name", values: hdf5.Strings(slices.Repeat([]string{"microwires"}, len(areas))...)},
	})
	return column{"electrodes", "The unit's electrode", hdf5.Numbers(rows), upTo[uint64](len(units) + 1)[1:], table}
}

func observed(units []recording.Unit) column {
	const always = 4e9 // seconds: longer than any recording, on any clock
	var edges []float64
	ends := make([]uint64, len(units))
	for u, unit := range units {
		if unit.Observed == nil {
			edges = append(edges, -always, always)
		}
		for _, s := range unit.Observed {
			edges = append(edges, s.Start.Seconds(), s.End.Seconds())
		}
		ends[u] = uint64(len(edges) / 2)
	}
	return column{"obs_intervals", "When the unit was observed", hdf5.Numbers(edges).Shaped(len(edges)/2, 2), ends, ""}
}
