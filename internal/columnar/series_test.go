package columnar_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// Columns come from few choices, so that any of them may repeat from part to part, or change.
func TestTheSeriesOfPartsHoldsEveryRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var series columnar.Series
		var want []schemas.Count
		out := &columnar.Memory{}
		for part := range rapid.IntRange(1, 6).Draw(t, "parts") {
			choice := rapid.SliceOfN(rapid.IntRange(0, 1), 5, 5).Draw(t, "choices")
			rows := make([]schemas.Count, rapid.SampledFrom([]int{0, 9, 9, 9, 20_000}).Draw(t, "rows"))
			for i := range rows {
				rows[i] = schemas.Count{
					Recording: "a", Unit: choice[0], Trial: i, Concept: fmt.Sprint("c", i%3+choice[1]),
					Count: i * choice[2], BaselineCount: i%2*choice[3] - choice[4],
				}
			}
			check(t, series.Write(out, schemas.Counts.Part(fmt.Sprint(part)).File(), columnar.Encode(schemas.Counts, rows)))
			want = append(want, rows...)
		}
		got, err := columnar.Read(t.Context(), out, schemas.Counts)
		if check(t, err); !slices.Equal(got, want) {
			t.Fatalf("read %d rows that differ from the %d written", len(got), len(want))
		}
	})
}
