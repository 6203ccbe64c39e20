package analysis

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/features/findings"
	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// ingested returns the tables of pools a and b, each of two recordings.
func ingested(t *testing.T) *columnar.Memory {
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
	folder := &columnar.Memory{}
	must(t, columnar.Write(folder, schemas.Recordings, recordings), columnar.Write(folder, schemas.Trials, trials),
		columnar.Write(folder, schemas.Units, units), columnar.Write(folder, schemas.Responses, responses), columnar.Write(folder, schemas.Counts, counts))
	return folder
}

// InMemory is an Output that makes every stage.
type InMemory struct{ *columnar.Memory }

func (m InMemory) Stage(_ string, write func(columnar.Folder) error) error { return write(m.Memory) }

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

func TestOnePoolsTroubleDoesNotStopAnother(t *testing.T) {
	s := Study{Options: pool.Options{Method: "spectral"}}
	folder := ingested(t)
	// The spectral method needs every set, and pool a never shows c6 with c7.
	unseen := func(r schemas.Response) bool {
		return r.Recording+r.Concept == "a1c6" || r.Recording+r.Concept == "a2c7"
	}
	must(t, columnar.Write(folder, schemas.Responses, slices.DeleteFunc(rows(t, folder, schemas.Responses), unseen)))
	must(t, s.Run(t.Context(), InMemory{folder}, Intersect, Recover))
	pools, regions := rows(t, folder, schemas.Pools), rows(t, folder, schemas.Regions)
	if pools[0].Verdict != string(findings.Failed) || pools[0].Message == "" || len(maps.Collect(s.Faults)) != 1 ||
		regions[0].Pool != "b" || regions[0].Label != "c0 + c1" {
		t.Errorf("got %+v and %+v", pools, regions)
	}
	if s = (Study{Options: pool.Options{Method: "none"}}); s.Run(t.Context(), InMemory{folder}, Recover) == nil {
		t.Error("no pool could be analysed, yet that is no error")
	}
}
