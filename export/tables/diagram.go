// Package tables turns results into the rows of the published tables, and reads them back.
package tables

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/features/findings"
	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/schemas"
)

// Diagrams collects the tables of the recover stage, pool by pool.
type Diagrams struct {
	Regions        []schemas.Region
	RegionConcepts []schemas.RegionConcept
	Families       []schemas.Family
	FamilyConcepts []schemas.FamilyConcept
	Alternatives   []schemas.Alternative
	Assignments    []schemas.Assignment
	Pools          []schemas.Pool
}

// AddAnalysis adds the diagram of a pool's neurons.
func (d *Diagrams) AddAnalysis(found *findings.Analysis) {
	p := found.Pool
	for i, f := range found.Families {
		d.addFamily(i, f.Concepts.Names(p.Concepts), f.Shares, schemas.Family{
			Pool: p.Name, Size: f.Size, Low: f.Low, High: f.High, Support: f.Support,
			Observed: f.Observed, QValue: f.QValue, Recordings: f.Recordings, Subjects: subjects(p, f.Subjects),
		})
	}
	for i, r := range found.Regions {
		d.addRegion(i, r.Concepts.Names(p.Concepts), r.Shared, schemas.Region{
			Pool: p.Name, Size: r.Size, Low: r.Low, High: r.High, Support: r.Support,
			Observed: r.Observed, QValue: r.QValue, Recordings: r.Recordings, Subjects: subjects(p, r.Subjects),
		})
	}
	for u, n := range found.NeuronOf {
		a := found.Assignments[n]
		d.Assignments = append(d.Assignments, schemas.Assignment{
			Recording: p.Key(u).Recording, Unit: p.Units[u].Index, Pool: p.Name, Region: a.Region, Probability: a.Probability,
			Family: a.Family, FamilyProbability: a.FamilyProbability,
		})
	}
	d.addAlternatives(p.Name, p.Concepts, found.Alternatives)
	d.Pools = append(d.Pools, schemas.Pool{
		Pool: p.Name, Units: len(found.Assignments), Concepts: len(p.Concepts), Order: found.Intersections.Order, Method: found.Method,
		Residual: found.Residual, Verdict: string(found.Verdict), Message: found.Reason, Shuffles: found.Shuffled.Shuffles,
		ShuffledFamilies: found.ByChance.Families, ShuffledRegions: found.ByChance.Regions, ShuffledPairs: found.ByChance.Pairs,
	})
}

// AddUnshuffled adds a pool that has no shuffle control.
func (d *Diagrams) AddUnshuffled(row schemas.Pool) {
	row.Shuffles, row.ShuffledFamilies, row.ShuffledRegions, row.ShuffledPairs = -1, math.NaN(), math.NaN(), math.NaN()
	d.Pools = append(d.Pools, row)
}

// subjects returns a count of a pool's subjects, or null if they cannot be told apart.
func subjects(p *pool.Pool, n int) int {
	if !p.SubjectsKnown() {
		return -1
	}
	return n
}

// AddRecovered adds a diagram that was recovered from a bare table.
func (d *Diagrams) AddRecovered(pool string, t assemblies.Table, found assemblies.Recovery) {
	families := slices.Clone(found.Families)
	for i, r := range found.Diagram {
		d.addRegion(i, r.Concepts.Names(t.Names), found.Shared[i], withoutUnits(pool, r.Size))
		if found.Shared[i] && len(r.Concepts) > 1 && found.Verdict != assemblies.NoFit {
			all := slices.Repeat([]float64{1}, len(r.Concepts))
			families = append(families, assemblies.Family{Concepts: r.Concepts, Shares: all, Size: r.Size})
		}
	}
	slices.SortStableFunc(families, func(a, b assemblies.Family) int { return cmp.Compare(b.Size, a.Size) })
	for i, f := range families {
		d.addFamily(i, f.Concepts.Names(t.Names), f.Shares, withoutUnits(pool, f.Size).AsFamily())
	}
	d.addAlternatives(pool, t.Names, found.Alternatives)
	units := -1
	for _, row := range t.Rows {
		if len(row.Concepts) == 0 && row.Size >= 0 && row.Size < math.MaxInt32 {
			units = int(math.Round(row.Size))
		}
	}
	d.AddUnshuffled(schemas.Pool{
		Pool: pool, Units: units, Concepts: t.Concepts, Order: t.Order,
		Method: string(found.Method), Residual: found.Residual, Verdict: string(found.Verdict), Message: found.Reason,
	})
}

// AddExact adds the regions of a diagram that has no units behind it.
func (d *Diagrams) AddExact(pool string, concepts []string, diagram assemblies.Diagram) {
	for i, r := range diagram {
		d.addRegion(i, r.Concepts.Names(concepts), true, withoutUnits(pool, r.Size))
	}
}

// withoutUnits is a row in which the columns that need units are null.
func withoutUnits(pool string, size float64) schemas.Region {
	null := math.NaN()
	return schemas.Region{
		Pool: pool, Size: size, Low: null, High: null, Support: null, QValue: null, Observed: -1, Recordings: -1, Subjects: -1,
	}
}

func (d *Diagrams) addRegion(number int, concepts []string, shared bool, row schemas.Region) {
	row.Region, row.Label, row.Concepts, row.Shared = number, strings.Join(concepts, " + "), len(concepts), shared
	d.Regions = append(d.Regions, row)
	for _, name := range concepts {
		d.RegionConcepts = append(d.RegionConcepts, schemas.RegionConcept{Pool: row.Pool, Region: number, Concept: name})
	}
}

func (d *Diagrams) addFamily(number int, concepts []string, shares []float64, row schemas.Family) {
	row.Family, row.Label, row.Concepts = number, strings.Join(concepts, " + "), len(concepts)
	d.Families = append(d.Families, row)
	for i, name := range concepts {
		d.FamilyConcepts = append(d.FamilyConcepts, schemas.FamilyConcept{Pool: row.Pool, Family: number, Concept: name, Share: shares[i]})
	}
}

func (d *Diagrams) addAlternatives(pool string, concepts []string, diagrams []assemblies.Diagram) {
	for i, diagram := range diagrams {
		for j, r := range diagram {
			row := schemas.Alternative{Pool: pool, Diagram: i + 1, Region: j, Size: r.Size}
			if len(r.Concepts) == 0 {
				d.Alternatives = append(d.Alternatives, row)
			}
			for _, row.Concept = range r.Concepts.Names(concepts) {
				d.Alternatives = append(d.Alternatives, row)
			}
		}
	}
}

// Write writes the seven tables.
func (d *Diagrams) Write(out columnar.Folder) error {
	return errors.Join(
		columnar.Write(out, schemas.Regions, d.Regions),
		columnar.Write(out, schemas.RegionConcepts, d.RegionConcepts),
		columnar.Write(out, schemas.Families, d.Families),
		columnar.Write(out, schemas.FamilyConcepts, d.FamilyConcepts),
		columnar.Write(out, schemas.Alternatives, d.Alternatives),
		columnar.Write(out, schemas.Assignments, d.Assignments),
		columnar.Write(out, schemas.Pools, d.Pools))
}
