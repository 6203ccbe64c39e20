package analysis

import (
	"fmt"
	"strings"
	"testing"

	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

func decided(subjects, areas []string, pictures ...recording.Concept) (all []*Recording) {
	for i, subject := range subjects {
		result := &Result{Areas: areas[i : i+1], Identity: Identity{Digest: fmt.Sprint(i)}}
		if pictures != nil {
			result.Concepts = pictures[i : i+1]
		}
		all = append(all, &Recording{Row: schemas.Recording{Recording: fmt.Sprint("r", i), Subject: subject, Status: schemas.OK}, Result: result})
	}
	(&Study{Recordings: all, Pool: "all", Spell: func(name option.Name) string { return string(name) }}).compare()
	return all
}

func TestTheRarerSpellingOfASubjectOrAnAreaIsSkipped(t *testing.T) {
	all := decided([]string{"p14", "P14", "P14", "P15", "", "P16"}, []string{"CA1", "CA1", "CA3", "ca1", "CA1", "amygdala"})
	for i, want := range []string{`subject "p14" and the subject "P14" in r1`, "", "", `area "ca1" and the area "CA1" in r1`, "", ""} {
		if r := all[i]; r.skipped() == (want == "") || !strings.Contains(r.Row.Message, want) {
			t.Errorf("r%d is %s: %s", i, r.Row.Status, r.Row.Message)
		}
	}
}

func TestAPictureStoredEitherWayRoundIsOneConcept(t *testing.T) {
	otter := func(image, transposed string) recording.Concept {
		return recording.Concept{Name: "otter", Image: image, Transposed: transposed}
	}
	for _, pictures := range [][]recording.Concept{{otter("xy", "yx"), otter("yx", "xy")}, {otter("xy", ""), otter("yx", "xy")}} {
		if all := decided([]string{"", ""}, []string{"", ""}, pictures...); len(all[0].renamed)+len(all[1].renamed) > 0 {
			t.Errorf("%v are two concepts", pictures)
		}
	}
	if all := decided([]string{"", ""}, []string{"", ""}, otter("xy", "yx"), otter("ab", "ba")); len(all[0].renamed) == 0 {
		t.Error("different pictures are one concept")
	}
}
