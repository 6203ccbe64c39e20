package lists

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"neurovenn/recording"
)

func TestALargeListGivesEachRecordingItsOwnRows(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "trials.csv"), "Title\nrecording,onset,concept\n"
	for i := range 3000 {
		text += fmt.Sprintf("r%d%s,%d.5,\"NA\"\n%s", i/2%7, []string{"", ".nwb"}[i%3/2], i, strings.Repeat("\n", i%5/4))
	}
	read := func(text string, age time.Duration, name string) string {
		then := time.Now().Add(-age)
		if err := errors.Join(os.WriteFile(path, []byte(text), 0o666), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
		trials, err := List{Path: path, Names: []string{name}}.ReadTrials(name, []string{"onset"}, []string{"onset"})
		if err != nil {
			return err.Error()
		}
		onsets, onsetErr := trials.Table.Column("onset")
		concepts, err := trials.Table.Column("concept")
		return fmt.Sprint(onsets, onsetErr, concepts, err)
	}
	for _, last := range []string{"", "r3,soon,otter\n", ",1,otter\n", "r1,1,a,b\n"} {
		for _, name := range []string{"r0", "r3", "r9"} {
			if whole, indexed := read(text+last, 0, name), read(text+last, time.Hour, name); whole != indexed {
				t.Errorf("%s with %q: got %.200s, want %.200s", name, last, indexed, whole)
			}
		}
	}
}

func TestNearTwinsAreFoundInTheRowsOfOtherRecordings(t *testing.T) {
	for _, recordings := range []int{3, 3000} {
		text := "recording,subject\n"
		for i := range recordings {
			text += fmt.Sprintf("r%d,P1\n", i)
		}
		path, then := typed(t, text+"last,p1\n"), time.Now().Add(-time.Hour)
		if err := os.Chtimes(path, then, then); err != nil {
			t.Fatal(err)
		}
		_, err := List{Path: path, Names: []string{"last"}}.ApplyUnits(&recording.Units{})
		if err == nil || !strings.Contains(err.Error(), `"p1" differs only in case, spacing or a full stop from "P1" on line 2`) {
			t.Errorf("among %d recordings: got %v", recordings, err)
		}
	}
}
