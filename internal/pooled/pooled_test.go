package pooled

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// ingested returns the tables of pools a and b, each of two recordings. In the
// second of b, one z-score is raised by nudge.
func ingested(t *testing.T, nudge float64) *columnar.Memory {
	var recordings []schemas.Recording
	var trials []schemas.Trial
	var units []schemas.Unit
	var responses []schemas.Response
	var counts []schemas.Count
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"a1", "a2", "b1", "b2"} {
		recordings = append(recordings, schemas.Recording{Recording: name, Subject: name, Pool: name[:1], Status: schemas.OK})
		for c := range 8 {
			trials = append(trials, schemas.Trial{Recording: name, Trial: c, Concept: fmt.Sprint("c", c)})
		}
		for u := range 40 {
			units = append(units, schemas.Unit{Recording: name, Unit: u})
			for c := range 8 {
				r := schemas.Response{Recording: name, Unit: u, Concept: fmt.Sprint("c", c), Z: random.NormFloat64(), Latency: math.NaN()}
				if r.Responsive = u < 10 && c < 2; r.Responsive {
					r.Z += 7
				}
				responses, counts = append(responses, r), append(counts, schemas.Count{Recording: name, Unit: u, Trial: c, Concept: r.Concept, Count: random.IntN(9)})
			}
		}
	}
	responses[len(responses)-1].Z += nudge
	folder := &columnar.Memory{}
	must(t, columnar.Write(folder, schemas.Recordings, recordings), columnar.Write(folder, schemas.Trials, trials),
		columnar.Write(folder, schemas.Units, units), columnar.Write(folder, schemas.Responses, responses), columnar.Write(folder, schemas.Counts, counts))
	return folder
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func rows[Row any](t *testing.T, folder columnar.Folder, table schemas.Table[Row]) []Row {
	all, err := columnar.Read(t.Context(), folder, table)
	must(t, err)
	return all
}

type mapMemo struct{ values sync.Map }

func (m *mapMemo) Load(key string) []byte {
	value, _ := m.values.Load(key)
	kept, _ := value.([]byte)
	return kept
}

func (m *mapMemo) Store(key string, value []byte) { m.values.Store(key, value) }

// analyse returns the pools whose models were fitted, and all results as text.
func analyse(t *testing.T, memo Memo, nudge float64, options pool.Options) (fitted, results string) {
	s, folder := Study{Memo: memo}, ingested(t, nudge)
	must(t, s.Intersect(t.Context(), folder, options))
	must(t, s.Recover(t.Context(), folder, options))
	for i, model := range s.models {
		if model != nil {
			fitted += s.pools[i].Name
		}
	}
	return fitted, fmt.Sprint(rows(t, folder, schemas.Intersections), rows(t, folder, schemas.Associations), rows(t, folder, schemas.Sparseness),
		rows(t, folder, schemas.Areas), rows(t, folder, schemas.Regions), rows(t, folder, schemas.Families), rows(t, folder, schemas.FamilyConcepts),
		rows(t, folder, schemas.Assignments), rows(t, folder, schemas.Pools))
}

func TestOnlyAPoolThatChangedIsFittedAgain(t *testing.T) {
	memo := &mapMemo{}
	for _, night := range []struct {
		nudge   float64
		options pool.Options
		want    string
	}{
		{0, pool.Options{}, "ab"},
		{0, pool.Options{Jobs: 3}, ""},
		{1e-9, pool.Options{}, "b"},
		{0, pool.Options{Seed: 1}, "ab"},
	} {
		fitted, got := analyse(t, memo, night.nudge, night.options)
		if _, want := analyse(t, nil, night.nudge, night.options); fitted != night.want || got != want || !strings.Contains(got, "c0 + c1") {
			t.Errorf("%+v: fitted %q, and the results equal fresh ones: %t", night, fitted, got == want)
		}
	}
}

func TestOnePoolsTroubleDoesNotStopAnother(t *testing.T) {
	var s Study
	folder := ingested(t, 0)
	// The spectral method needs every set, and pool a never shows c6 with c7.
	unseen := func(r schemas.Response) bool {
		return r.Recording+r.Concept == "a1c6" || r.Recording+r.Concept == "a2c7"
	}
	must(t, columnar.Write(folder, schemas.Responses, slices.DeleteFunc(rows(t, folder, schemas.Responses), unseen)))
	must(t, s.Intersect(t.Context(), folder, pool.Options{Method: "spectral"}))
	must(t, s.Recover(t.Context(), folder, pool.Options{Method: "spectral"}))
	pools, regions := rows(t, folder, schemas.Pools), rows(t, folder, schemas.Regions)
	if pools[0].Verdict != Failed || pools[0].Message == "" || len(s.Faults) != 1 || regions[0].Pool != "b" || regions[0].Label != "c0 + c1" {
		t.Errorf("got %+v and %+v", pools, regions)
	}
	if new(Study).Recover(t.Context(), folder, pool.Options{Method: "none"}) == nil {
		t.Error("no pool could be analysed, yet that is no error")
	}
}
