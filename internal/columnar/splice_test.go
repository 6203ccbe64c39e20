package columnar

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"neurovenn/schemas"
)

func TestSplicedFilesReadAsOne(t *testing.T) {
	var want []schemas.Trial
	var pieces []Piece
	for i, n := range []int{3, 0, groupRows + 5, 1} {
		rows, dir := make([]schemas.Trial, n), t.TempDir()
		for j := range rows {
			rows[j] = schemas.Trial{Recording: fmt.Sprint("r", i), Trial: j, Concept: fmt.Sprint(i + j%7), Onset: float64(j) / 3}
		}
		if err := Write(Dir{Path: dir, Meta: Metadata{"of": "a piece"}}, schemas.Trials, rows); err != nil {
			t.Fatal(err)
		}
		piece := Piece{In: Dir{Path: dir}, File: schemas.Trials.File()}
		if want, pieces = append(want, rows...), append(pieces, piece); i == 0 { // once more, but decoded
			piece.Change = MapColumn("none", nil)
			want, pieces = append(want, rows...), append(pieces, piece)
		}
	}
	out := Dir{t.TempDir(), Metadata{"of": "the whole"}}
	err := Copy(t.Context(), out, schemas.Trials.File(), schemas.Trials.Arrow(), pieces...)
	got, readErr := Read(t.Context(), out, schemas.Trials)
	head, headErr := out.Head(schemas.Trials.File())
	if err = errors.Join(err, readErr, headErr); err != nil || !slices.Equal(got, want) || head.Metadata["of"] != "the whole" {
		t.Fatalf("%d of %d rows, with %v: %v", len(got), len(want), head.Metadata, err)
	}

	row := 0
	err = Each(t.Context(), out, schemas.Trials.Only("onset", "concept"), func(got *schemas.Trial) {
		if *got == (schemas.Trial{Concept: want[row].Concept, Onset: want[row].Onset}) {
			row++
		}
	})
	if err != nil || row != len(want) {
		t.Errorf("two columns alone differ at row %d: %v", row, err)
	}

	err = Copy(t.Context(), out, "other", schemas.Trials.Only("trial").Arrow(), pieces...)
	if head, _ := out.Head("other"); err != nil || head.Schema.NumFields() != 1 || head.Rows != int64(len(want)) {
		t.Errorf("other columns gave %v", err)
	}
}
