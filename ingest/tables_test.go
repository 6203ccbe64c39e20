package ingest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"neurovenn/ingest"
	"neurovenn/ingest/hdf5"
	"neurovenn/ingest/longform"
	"neurovenn/internal/columnar"
	"neurovenn/recording"
	"neurovenn/schemas"
)

func newSpikeTable(t *testing.T) *sorted {
	s := newSorted(t, "")
	s.write("trials.csv", []byte("onset,concept\n"+s.TrialRows("")))
	s.write("spikes.csv", []byte("Unit,Time\n"+s.SpikeRows("")))
	s.opt.TrialList = s.path("trials.csv")
	return s
}

func TestSpikeTables(t *testing.T) {
	s := newSpikeTable(t)
	s.gives("spikes.csv", s.trains)

	s.write("two.csv", []byte("recording,unit,time\nb,u10,5.5\nb,u9,NA\n"+s.SpikeRows("a,")+s.SpikeRows("b,x")))
	s.refuses("two.csv", `no recording "two", but a, b`)
	s.opt.Name = "a"
	s.gives("two.csv", s.trains)
	s.opt.Name = "b"
	s.gives("two.csv", slices.Concat([][]recording.Time{nil, {5.5e9}}, s.trains))

	// A recording that is written alone reads alike, and is the same whatever else the table held.
	s.write("one.csv", []byte("recording,unit,time\n"+s.SpikeRows("a,")))
	var written []string
	for _, name := range []string{"two.csv", "one.csv"} {
		split, err := longform.Split(s.path(name))
		if err == nil {
			err = split.Recordings[0].Write(s.path("a.arrow"))
		}
		data, _ := os.ReadFile(s.path("a.arrow"))
		if written = append(written, string(data)); err != nil || split.Close() != nil || written[0] != string(data) {
			t.Fatalf("%s: %v, or the bytes differ", name, err)
		}
		s.gives("a.arrow", s.trains)
	}

	const placed = "channel,unit,time,subject,area,quality\n10,1,5.5,p1,CA1,good\n9,2,6.5,p1,CA3,\n" +
		"9,1,7.5,p1,CA3,\n10,2,8.5,p1,CA1,noise\n10,1,9.5,,,\n"
	s.write("placed.csv", []byte(placed+"11,1,0.5,,,\n11,1,999.5,,,\n"))
	rec, _ := s.gives("placed.csv", [][]recording.Time{{7.5e9}, {6.5e9}, {5.5e9, 9.5e9}, {0.5e9, 999.5e9}})
	same(t, []string{rec.Subject, rec.Units[2].SourceID, rec.Units[2].Electrode, rec.Units[2].Area}, []string{"p1", "10_1", "10", "CA1"})
	for _, name := range []string{"ch", "Chan", "channel_id", "ChannelName", "electrode_id"} {
		s.write("spelt.csv", []byte(name+",unit,time\n1,1,0.5\n2,1,5.5\n2,1,6.5\n1,1,999.5\n"))
		s.gives("spelt.csv", [][]recording.Time{{0.5e9, 999.5e9}, {5.5e9, 6.5e9}})
	}
	s.write("probes.csv", []byte("probe,unit,time\n"+s.SpikeRows("a,")+"b,0,5.5\n"))
	s.gives("probes.csv", append(slices.Clone(s.trains), []recording.Time{5.5e9}))

	for content, want := range map[string]string{
		"unit,when\n1,2\n": "no column time, but unit, when", "unit,time\n": "no rows", "unit,time\n1,2\n,3\n": "line 3: there is no unit",
		"channel,unit,time\n1,1,2.5\n2,1,3.5\n3,2,2.5\n4,3,2.5\n": "more than one channel", "unit,time\n1,2.5\n1,3.5\n2": "line 4: .*cut short",
		"probe,ch,unit,time\na,1,1,2.5\na,2,1,3.5\na,3,2,2.5\na,4,3,2.5\n": "more than one channel",

		"unit,time,subject\n1,2.5,a\n2,3.5,b\n": "the subjects a, b",
		"unit,time\n1,soon\n":                   `line 2: time is "soon"`,
	} {
		s.write("bad.csv", []byte(content))
		s.refuses("bad.csv", want)
	}
	s.opt.TrialList = ""
	s.refuses("spikes.csv", "no trials.*TrialList")
}

// withoutSilentRows has every pair of 0 and 1 as count and baseline, but for 0 and 0.
func withoutSilentRows() string {
	text := "unit,trial,concept,count,baseline_count\n"
	for trial := range 200 {
		if trial%4 > 0 {
			text += fmt.Sprintf("1,%d,%d,%d,%d\n", trial, trial%3, trial%2, trial%4/2)
		}
	}
	return text
}

// drawnCounts has 90 trials of Poisson counts, of which each run of so many shares its counts. It keeps the rows that keep accepts.
func drawnCounts(units, together int, mean float64, keep func(unit, trial, total int) bool) string {
	random, text, counts, total := rand.New(rand.NewPCG(1, 1)), "unit,trial,concept,count\n", make([]int, units), 0
	for trial := range 90 {
		if trial%together == 0 {
			clear(counts)
			total = 0
			for unit := range counts {
				for at := random.ExpFloat64(); at < mean; at += random.ExpFloat64() {
					counts[unit], total = counts[unit]+1, total+1
				}
			}
		}
		for unit, n := range counts {
			if keep == nil || keep(unit, trial, total) {
				text += fmt.Sprintf("%d,%d,c%d,%d\n", unit, trial, trial%9, n)
			}
		}
	}
	return text
}

// countTable has three units on six trials. Unit 7 lacks trial 30, and unit 10 has no count on trial 10.
const countTable = `unit,trial,concept,count,baseline_count
10,50,b,5,1
10,10,a,,
10,30,a,3,0
7,10,a,0,2
7,20,b,4,1
7,50,b,1,1
8,40,c,2,0
8,60,c,6,3
`

func readCounts(path string, opt ingest.Options) (string, error) {
	checked, err := ingest.Open(path, opt)
	if err != nil {
		return "", err
	}
	defer checked.Close() //nolint:errcheck // only read
	rec, text := checked.Recording(), ""
	for u, unit := range rec.Units {
		trials, counts, baselines, err := checked.Counts(u)
		if err != nil {
			return "", err
		}
		text += unit.SourceID + ":"
		for _, i := range trials {
			text += fmt.Sprint(" ", rec.Trials[i].Index, rec.Concepts[rec.Trials[i].Concept].Name)
		}
		text += fmt.Sprintln("", counts, baselines)
	}
	_, err = checked.Finish()
	return text, err
}

func TestCountTables(t *testing.T) {
	path, oneZero := filepath.Join(t.TempDir(), "counts.csv"), "unit,trial,concept,count\n1,0,c0,0\n"
	for trial := range 60 {
		oneZero += fmt.Sprintf("%d,%d,c%d,1\n", trial%2, trial, trial%3)
	}
	for _, test := range []struct {
		table string
		opt   ingest.Options
		want  string
	}{
		{oneZero, ingest.Options{}, `60 rows have a count of 1 and only 1 a count of 0`},
		{countTable, ingest.Options{TimeUnit: "ms"},
			`^7: 10a 20b 50b \[0 4 1\] \[2 1 1\]\n8: 40c 60c \[2 6\] \[0 3\]\n10: 30a 50b \[3 5\] \[0 1\]\n$`},
		{countTable, ingest.Options{Exclude: []string{"a"}, Units: []string{"source_id!=8"}},
			`^7: 20b 50b \[4 1\] \[1 1\]\n10: 50b \[5\] \[1\]\n$`},
		{regexp.MustCompile(`(?m),[^,\n]*$`).ReplaceAllString(countTable, ""), ingest.Options{}, `^7: 10a 20b 50b \[0 4 1\] \[\]\n`},
		{countTable + "9,10,b,1,1", ingest.Options{}, `trial 10 shows both "a" and "b"`},
		{countTable + "8,40,c,1,1", ingest.Options{}, `unit 8 has two rows for trial 40`},
		{countTable + "9,10,a,1.5,1", ingest.Options{}, `count holds 1.5.*not rates`},
		{countTable + "#REF!,10,a,1,1", ingest.Options{}, `one row has the unit "#REF!"`},
		{countTable + "9,10,a,1,", ingest.Options{}, `1 of 8 counts have no baseline_count`},
		{"unit,trial,concept,count\n1,1,a,2\n1,2,b,1\n2,3,a,4\n", ingest.Options{}, `no count is 0, and 3 pairs`},
		{withoutSilentRows(), ingest.Options{}, `a count and a baseline of 0, and 49 pairs`},
		{drawnCounts(20, 1, 15, func(unit, trial, _ int) bool { return unit > 5 || trial <= 60 }), ingest.Options{}, `^0: 0c0 .* 60c6 \[`},
		{drawnCounts(3, 1, 0.4, func(_, _, total int) bool { return total > 0 }), ingest.Options{}, `no trial is without spikes`},
		{drawnCounts(3, 1, 0.4, func(_, trial, _ int) bool { return trial%4 != 1 }), ingest.Options{}, `^0: 0c0 2c2`},
		{drawnCounts(10, 2, 2, nil), ingest.Options{}, `90 trials, such as 0 and 1, .* share a trial`},
		{countTable, ingest.Options{TrialList: "trials.csv"}, `trials of its own`},
	} {
		writeFile(t, path, test.table)
		got, err := readCounts(path, test.opt)
		if err != nil {
			got = err.Error()
		}
		if !regexp.MustCompile(test.want).MatchString(got) {
			t.Errorf("got %q, want %s", got, test.want)
		}
	}
}

// storedTables returns a count table as Parquet and as Arrow, by extension.
func storedTables(t testing.TB) map[string][]byte {
	var rows []schemas.Count
	for i := range 24 {
		rows = append(rows, schemas.Count{Recording: "r", Unit: i / 8, Trial: i % 8, Concept: fmt.Sprint("c", i%2), Count: i % 5})
	}
	dir, tables := t.TempDir(), map[string][]byte{}
	if err := columnar.Write(columnar.Dir{Path: dir}, schemas.Counts, rows); err != nil {
		t.Fatal(err)
	}
	if err := columnar.Convert(t.Context(), columnar.Dir{Path: dir}, "counts.parquet",
		filepath.Join(dir, "counts.arrow"), columnar.Arrow); err != nil {
		t.Fatal(err)
	}
	for _, extension := range []string{".parquet", ".arrow"} {
		tables[extension], _ = os.ReadFile(filepath.Join(dir, "counts"+extension))
	}
	return tables
}

func TestCutTablesAreRefused(t *testing.T) {
	for extension, whole := range storedTables(t) {
		s := &sorted{T: t, dir: t.TempDir()}
		s.write("t"+extension, whole)
		if got, err := readCounts(s.path("t"+extension), s.opt); err != nil || got[:40] != "0: 0c0 1c1 2c0 3c1 4c0 5c1 6c0 7c1 [0 1 " {
			t.Errorf("%s gives %q, %v", extension, got, err)
		}
		for n := 0; n < len(whole); n += 37 {
			s.write("t"+extension, whole[:n])
			s.refuses("t"+extension, "cut short or damaged")
		}
	}
}

func FuzzCountTable(f *testing.F) {
	f.Add(countTable)
	path := filepath.Join(f.TempDir(), "counts.csv")
	f.Fuzz(func(t *testing.T, text string) {
		writeFile(t, path, text)
		if split, _ := longform.Split(path); split != nil {
			_ = split.Close()
		}
		checked, err := ingest.Open(path, ingest.Options{})
		if err != nil {
			return
		}
		defer checked.Close() //nolint:errcheck // only read
		for u := range checked.Recording().Units {
			if trials, counts, _, _ := checked.Counts(u); !slices.IsSorted(trials) ||
				slices.ContainsFunc(counts, func(n int32) bool { return n < 0 }) {
				t.Errorf("got %v on %v", counts, trials)
			}
		}
	})
}

const unitList = `Recording;Source ID;Subject;Area;Electrode;Neuron;SNR;quality;keep
other;CSC1_1;P2;;;;;;
rec;;P1;hippocampus;;;2,5;;TRUE
rec;CSC8_2;;amygdala;7.0;a;4;;FALSE
rec;CSC9_1;P1;;;1;;noise;
rec;CSC8_0;;;;;;mua;
`

func TestUnitList(t *testing.T) {
	s := newSorted(t, "wave_clus")
	list := func(text string) { s.write("units.csv", []byte(text)) }
	list(unitList)
	s.opt = ingest.Options{Name: "rec", UnitList: s.path("units.csv")}
	rec, _, _, err := readWhole(s.dir, s.opt)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, u := range rec.Units {
		got = append(got, fmt.Sprintf("%d %.3s %s %s", u.Index, u.Area, u.Electrode, u.Neuron))
	}
	want := []string{"0 hip CSC8 ", "1 amy 7 a", "2 hip CSC8 ", "4 hip CSC9 ", "5 hip CSC9 ", "6 hip CSC10 ", "7 hip CSC10 ", "8 hip CSC8 "}
	if !slices.Equal(got, want) || rec.Subject != "P1" || rec.Columns[0].Texts[0] != "sorted" ||
		!slices.Equal(rec.Columns[1].Numbers[:3], []float64{2.5, 4, 2.5}) {
		t.Errorf("got %q of %s, with %v", got, rec.Subject, rec.Columns)
	}
	for _, filter := range []string{"SNR>3", "area=amygdala", "keep=false", "neuron=a"} {
		s.opt.Units = []string{filter}
		s.gives("", s.trains[1:2])
	}
	s.opt.Units = []string{"grade!=bad"}
	list("recording,unit,grade\nother,0,bad\n")
	if rec, _ := s.gives("", s.trains); len(rec.Columns) != 1 {
		t.Errorf("got %v", rec.Columns)
	}
	s.opt.Units = nil
	for text, want := range map[string]string{
		"recording,source_id,area\nrec,CSC8_9,x":     `line 2: no unit has the source_id "CSC8_9"`,
		"recording,unit,area\nrec,11,x":              `line 2: unit is "11", but is a position from 0 to 10`,
		"recording,unit,source_id\nrec,0,CSC8_2":     `unit 0 has the source_id "CSC8_1"`,
		"recording,unit,area\nrec,0,x\nrec,0,y":      `line 3: an earlier row gives another area`,
		"recording,unit,subject\nrec,0,P1\nrec,1,P2": `line 3: an earlier row gives another subject`,
		"recording,unit,neuron\nrec,,a":              `a neuron needs a unit`,
		"recording,unit,area\nrec,0,x\n,1,y":         `line 3: the recording is empty`,
		"session,unit,area\nrec,0,x":                 `no header found.* recording`,
	} {
		list(text)
		s.refuses("", "UnitList units.csv: .*"+want)
	}
}

func TestLetterCaseDoesNotMakeAnotherUnitColumn(t *testing.T) {
	for _, inFile := range []bool{false, true} {
		for _, header := range []string{"snr", "SNR"} {
			for _, filter := range []string{"snr>3", "SNR>3"} {
				s := newStudy(t)
				want := []float64{5}
				if inFile {
					s.data["/units/snr"], want = hdf5.Numbers([]float64{9, 1, 1, 4}), []float64{5, 4}
				}
				list := s.beside("units.csv", "recording,unit,"+header+"\nrec,0,2\nrec,1,5\n")
				r, err := read(s.write(), ingest.Options{UnitList: list, Units: []string{filter}, Measured: []string{"snr"}})
				s.must(err)
				same(t, r.Columns, []recording.Column{{Name: "snr", Numbers: want}})
			}
		}
	}
}

func TestAUnitListCannotConfuseATablesUnits(t *testing.T) {
	s := newSpikeTable(t)
	s.write("units.csv", []byte("recording,unit,area\nspikes,1,x\n"))
	s.opt.UnitList = s.path("units.csv")
	s.gives("spikes.csv", s.trains)
	s.write("spikes.csv", []byte("unit,time\n"+s.SpikeRows("1")))
	s.refuses("spikes.csv", "head the list's column source_id")
}

func FuzzUnitList(f *testing.F) {
	f.Add(unitList)
	f.Add("recording,unit,snr,source_id\nrec,0,NA,0\nrec,1,x,")
	path := filepath.Join(f.TempDir(), "units.csv")
	spikes := []float64{0.5, 2.5, 4.5, 6.5, 8.5, 10.5}
	f.Fuzz(func(t *testing.T, text string) {
		writeFile(t, path, text)
		checked, err := ingest.Check(&recording.Memory{
			Trains: [][]float64{spikes, spikes}, Onsets: []float64{2, 4, 6, 8}, Concepts: []string{"a", "b", "b", "a"},
			UnitColumns: []recording.Column{{Name: "snr", Numbers: []float64{1, math.NaN()}}, {Name: "keep", Flags: []bool{true, false}}},
		}, ingest.Options{Name: "rec", UnitList: path})
		if err != nil {
			return
		}
		for _, c := range checked.Recording().Columns {
			if c.Len() != len(checked.Recording().Units) {
				t.Errorf("got %+v", c)
			}
		}
	})
}
