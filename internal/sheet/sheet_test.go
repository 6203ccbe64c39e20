package sheet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// summary reads a table of names and sizes into one line.
func summary(text string) (string, error) {
	r, err := parseBytes([]byte(text), "concept_1", "size")
	if err != nil {
		return "", err
	}
	var rows []string
	for r.Next() {
		size, err := r.Number(r.Column("size"))
		if err != nil {
			return "", err
		}
		rows = append(rows, fmt.Sprint(r.Text(r.Column("concept_1")), ":", size))
	}
	return strings.Join(rows, " "), r.Err()
}

func TestSavedFormsReadAlike(t *testing.T) {
	for name, text := range map[string]string{
		"clean":      "concept_1,size\ncafé,1.5\n=b,\n",
		"excel":      "\ufeffsep=;\r\nConcept 1;SIZE\r\ncafé;1,5\r\n'=b;\r\n;\r\n",
		"tabs":       "size\tconcept1\n1.5\tcafe\u0301\n\t=b",
		"old mac":    "concept_1,size\rcafé,1.5\r=b,NA\r",
		"title":      "Sizes, \"final\n\nconcept_1 , size,,\n\n café , \"1,5\",,\nconcept_1,size\n=b\n",
		"row labels": ",concept_1,size\n0,café,15e-1\n1,=b,nan\n",
	} {
		if got, err := summary(text); got != "café:1.5 =b:NaN" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestColumnSettlesItsMarks(t *testing.T) {
	for rows, want := range map[string]string{
		",size\na,1.234\nb,7":                "a:1.234 b:7",
		",size\na,\"1,234\"\nb,\"2,000.5\"":  "a:1234 b:2000.5",
		";size\na;1,234\nb;0,5":              "a:1.234 b:0.5",
		";size\na;1,234\nb;12,500":           "a:1.234 b:12.5",
		";size\na;1.234\nb;1.000,5":          "a:1234 b:1000.5",
		";size\na;1.234\nb;0.125":            "a:1.234 b:0.125",
		";size\na;1\u00a0234,5\nb;−2":        "a:1234.5 b:-2",
		"\tsize\na\t1.234\nb\t12.500":        "a:1.234 b:12.5",
		"\tsize\na\t1,234\nb\t1,234,000\n\n": "a:1234 b:1.234e+06",
	} {
		if got, err := summary("concept_1" + rows); got != want {
			t.Errorf("%q: got %q, %v; want %q", rows, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"concept_1;size\na;7\n\nb;1.234":     `line 4: size is "1.234", which could mean 1.234 or 1234; write 1234 or 1.2340`,
		"concept_1,size\na,\"1,234\"":        `line 2: size is "1,234", which could mean`,
		"concept_1;size\na;1,234\nb;7":       "could mean",
		"concept_1;size\na;1.234\nb;0,5":     "could mean",
		"title\nconcept_1,size\na,1,5":       "line 3: 3 cells under a header of 2",
		"concept_1,size\na,many":             `"many", which is not a number`,
		"concept_1,size\na,inf":              "not a number",
		"concept_1,size\na,1.2.3":            "not a number",
		"concept_1,size\n\"a,1\nb,2":         "line 2: a quote",
		"concept_1\tsize\n\"a\t1\nb\t2\n":    "line 2: a quote",
		"concept_1,count\na,1":               "no column named size; it has concept_1, count",
		"concept_1,size,Size\na,1,2":         "two columns are named size",
		"a,1":                                "no header",
		"":                                   "no header",
		"concept_1,size\ncaf\xe9,1":          "UTF-8",
		"PK\x03\x04\x14\x00\x06\x00workbook": "UTF-8",
	} {
		if _, err := summary(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestMissingCellsAreEmptyUnlessQuoted(t *testing.T) {
	got, err := summary("concept_1,size\nNA,1\n\"NA\",2\nNone,3\nn/a,None\nnone,\"NA\"\n")
	if want := ":1 NA:2 :3 none:NaN"; got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// A cut can go unseen only where it leaves a value like the others.
func TestATableThatEndsInMidRowIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, header := range []string{"concept_1,size", "size,concept_1"} {
		text := header
		for i := range 5000 {
			cells := map[string]string{"concept_1": []string{"otter", "tower", "face"}[random.IntN(3)],
				"size": fmt.Sprintf("%.5f", 10*random.Float64()+float64(i))}
			first, second, _ := strings.Cut(header, ",")
			row := "\n" + cells[first] + "," + cells[second]
			for end := 2; end <= len(row) && i%500 == 30; end++ {
				if _, err := summary(text + row[:end]); (err == nil) != (end == len(row)) || err != nil && !strings.Contains(err.Error(), "cut short") {
					t.Errorf("ending in %q of %q gives %v", row[:end], row, err)
				}
			}
			text += row
		}
	}
}

func TestAWholeTableNeedsNoLastLineBreak(t *testing.T) {
	text := "concept_1,size,rt\n" + strings.Repeat("otter,207.433,0.512\n", 30)
	for _, whole := range []string{text + "otter,209.433,0", text + "otter,209.433,", text + "otter,209.433",
		"concept_1,size\n" + strings.Repeat("otter,207.433\n", 30) + "otter,209.5"} {
		if got, err := summary(whole); err != nil || strings.Count(got, "otter:20") != 31 {
			t.Errorf("ending in %q gives %q, %v", whole[len(whole)-15:], got, err)
		}
	}
	if _, err := summary(text + "otter,20"); err == nil || !strings.Contains(err.Error(), "line 32: the file ends") {
		t.Errorf("a cut in a column that is read gives %v", err)
	}
}

// Where a column writes whole numbers without a mark, the last one may be whole too, and the first of its length.
func TestAWholeNumberMayEndATable(t *testing.T) {
	typed, measured := "concept_1,size\notter,5\n", "concept_1,size\n"
	for i := range 30 {
		typed += fmt.Sprintf("otter,%d.25\n", 7*i+6)
		measured += fmt.Sprintf("otter,%d.25\n", 7*i+6)
	}
	if got, err := summary(typed + "cal,210"); err != nil || !strings.HasSuffix(got, "otter:209.25 cal:210") {
		t.Errorf("got %q, %v", got, err)
	}
	for _, cut := range []string{typed + "cal,21", measured + "cal,210"} {
		if _, err := summary(cut); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("ending in %q gives %v", cut[len(cut)-7:], err)
		}
	}
}

func TestOpenRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.csv")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path, "size"); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("concept_1,size\na,1.5\n")
	f.Add("\ufeffsep=;\r\nx\r\nSize;b\r\n1.234;\"a\"\"\"\r\n1 000,5")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseBytes([]byte(text), "size")
		if err != nil {
			return
		}
		for last := 0; r.Next(); last = r.Line() {
			if r.Line() <= last {
				t.Fatalf("line %d follows line %d", r.Line(), last)
			}
			for column := range r.Columns() {
				if x, _ := r.Number(column); math.IsInf(x, 0) {
					t.Fatalf("%q is infinite", r.Text(column))
				}
			}
		}
	})
}

func TestPartsGiveTheRowsAndTheFirstFaultOfTheWhole(t *testing.T) {
	describe := func(readers ...*Reader) (rows []string) {
		for _, r := range readers {
			for r.Next() {
				rows = append(rows, fmt.Sprintf("%d %q %q %t", r.Line(), r.Text(0), r.Text(1), r.Quoted(0)))
			}
			if r.Err() != nil {
				return append(rows, r.Err().Error())
			}
		}
		return rows
	}
	random := rand.New(rand.NewPCG(1, 1))
	lines := []string{"1,2", "", "a,b", "\"x\n\ny\",3", `4,"say ""5"""`, `"6",7`, `8"`, "1,2,3"}
	for range 1000 {
		text := "title\na,b"
		for range random.IntN(12) {
			text += "\n" + lines[min(random.IntN(len(lines)), random.IntN(len(lines)))]
		}
		whole, err := parseBytes([]byte(text), "a")
		if err != nil {
			t.Fatal(err)
		}
		if got, want := describe(whole.Only(whole.Parts(1+random.IntN(9))...)), describe(whole); !slices.Equal(got, want) {
			t.Fatalf("the parts of %q give %q, and the whole %q", text, got, want)
		}
	}
}

// parseBytes opens a table that has these bytes.
func parseBytes(data []byte, required ...string) (*Reader, error) {
	f, err := os.CreateTemp("", "sheet")
	if err != nil {
		return nil, err
	}
	defer os.Remove(f.Name()) //nolint:errcheck // only a temporary file
	if _, err := f.Write(data); err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}
	return Open(f.Name(), required...)
}
