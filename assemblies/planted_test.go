package assemblies_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/assemblies"
)

// planted describes a random diagram, and how its table is measured.
type planted struct {
	concepts, regions, order int     // 30 concepts and order 3 if zero
	density                  float64 // 0.5 if zero
	decades                  float64 // sizes spread over so many powers of ten; if zero, whole from 1 to 20
	noise                    float64
	counting                 bool    // the noise grows with the square root of the size
	stated                   bool    // the rows carry their standard errors
	missing, missingBelow    float64 // the unknown share of the top order, and of the others
	sparse                   bool    // rows of zero are left out
}

func (p planted) draw(seed uint64) (assemblies.Diagram, assemblies.Table) {
	random := rand.New(rand.NewPCG(seed, 7))
	concepts, order := cmp.Or(p.concepts, 30), cmp.Or(p.order, 3)
	var truth assemblies.Diagram
	for seen := map[string]bool{"": true}; len(truth) < p.regions; {
		region := assemblies.Region{Size: float64(1 + random.IntN(20))}
		if p.decades > 0 {
			region.Size = math.Pow(10, p.decades*random.Float64()-1)
		}
		for c := range concepts {
			if random.Float64() < cmp.Or(p.density, 0.5) {
				region.Concepts = append(region.Concepts, c)
			}
		}
		if key := region.Concepts.Key(); !seen[key] {
			seen[key], truth = true, append(truth, region)
		}
	}
	table := truth.Intersections(concepts, order)
	if !p.sparse {
		table = listZeros(table)
	}
	for i := range table.Rows {
		row, deviation, missing := &table.Rows[i], p.noise, p.missingBelow
		if p.counting {
			deviation *= math.Sqrt(1 + row.Size)
		}
		if row.Size += deviation * random.NormFloat64(); p.stated {
			row.StdErr = deviation
		}
		if len(row.Concepts) == order {
			missing = p.missing
		}
		if random.Float64() < missing {
			row.Size = math.NaN()
		}
	}
	return truth, table
}

// listZeros gives every set a row, so that the table needs no tested sets.
func listZeros(table assemblies.Table) assemblies.Table {
	sizes := map[string]float64{}
	for _, row := range table.Rows {
		sizes[row.Concepts.Key()] = row.Size
	}
	everything := assemblies.Diagram{{Concepts: table.Tested[0]}}.Intersections(table.Concepts, table.Order)
	for i, row := range everything.Rows {
		everything.Rows[i].Size = sizes[row.Concepts.Key()]
	}
	everything.Tested = nil
	return everything
}

// score compares diagrams, leaving out the region with no concepts.
func score(truth, found assemblies.Diagram) (f1, sizeError float64) {
	sizes := map[string]float64{}
	for _, r := range truth {
		sizes[r.Concepts.Key()] = r.Size
	}
	isEmpty := func(r assemblies.Region) bool { return len(r.Concepts) == 0 }
	truth, found = slices.DeleteFunc(slices.Clone(truth), isEmpty), slices.DeleteFunc(slices.Clone(found), isEmpty)
	hits := 0.0
	for _, r := range found {
		if size, hit := sizes[r.Concepts.Key()]; hit {
			hits, sizeError = hits+1, max(sizeError, math.Abs(r.Size-size)/size)
		}
	}
	return 2 * hits / float64(len(truth)+len(found)), sizeError
}

func mustRecover(t testing.TB, table assemblies.Table, opt assemblies.Options) assemblies.Recovery {
	t.Helper()
	found, err := assemblies.Recover(t.Context(), table, opt)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// reproduces reports whether a diagram has the sizes in a table's known rows.
func reproduces(d assemblies.Diagram, table assemblies.Table) bool {
	for _, row := range table.Rows {
		size := 0.0
		for _, r := range d {
			if r.Size <= 0 {
				return false
			}
			if r.Concepts.Contains(row.Concepts) {
				size += r.Size
			}
		}
		if math.Abs(size-row.Size) > 1e-7*(1+size) {
			return false
		}
	}
	return true
}
