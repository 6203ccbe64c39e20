package report

import (
	"context"
	"errors"

	"neurovenn/schemas"
)

func (r *reader) readRegions(ctx context.Context) error {
	type key struct {
		pool   string
		region int
	}
	concepts, units := map[key][]int{}, map[key]int{}
	return errors.Join(
		scan(ctx, r.dir, schemas.RegionConcepts, func(row *schemas.RegionConcept) {
			if p, k := r.byName[row.Pool], (key{row.Pool, row.Region}); p != nil {
				concepts[k] = append(concepts[k], p.concept(row.Concept).ID)
			}
		}),
		scan(ctx, r.dir, schemas.Assignments, func(row *schemas.Assignment) {
			k := key{row.Pool, row.Region}
			units[k]++
			u := r.unit(row.Recording, row.Unit)
			u.Region, u.Probability, u.member = row.Region, rounded(row.Probability), len(concepts[k]) > 0
		}),
		scan(ctx, r.dir, schemas.Regions, func(row *schemas.Region) {
			if p, k := r.byName[row.Pool], (key{row.Pool, row.Region}); p != nil {
				p.Regions.add(region{
					ID: row.Region, Concepts: append([]int{}, concepts[k]...), Size: size(row.Size), Low: size(row.Low), High: size(row.High),
					Shared: row.Shared, Support: rounded(row.Support), Units: units[k], Recordings: row.Recordings, Subjects: row.Subjects,
				})
			}
		}))
}

func (r *reader) readAlternatives(ctx context.Context) error {
	var last schemas.Alternative
	return scan(ctx, r.dir, schemas.Alternatives, func(row *schemas.Alternative) {
		p := r.byName[row.Pool]
		if p == nil {
			return
		}
		if row.Pool != last.Pool || row.Diagram != last.Diagram || row.Region != last.Region {
			p.Alternatives.add(alternative{Diagram: row.Diagram, Concepts: []int{}, Size: size(row.Size)})
		}
		if last = *row; row.Concept != "" {
			a := &p.Alternatives.Items[len(p.Alternatives.Items)-1]
			a.Concepts = append(a.Concepts, p.concept(row.Concept).ID)
		}
	})
}

func (r *reader) readOverlaps(ctx context.Context) error {
	return errors.Join(
		scan(ctx, r.dir, schemas.Intersections.Numbered(2), func(row *schemas.Intersection) {
			if p := r.byName[row.Pool]; p != nil && row.Concepts[0] != "" && row.Concepts[1] == "" {
				c := p.concept(row.Concepts[0])
				c.Size, c.Low, c.High = size(row.Size), size(row.Low), size(row.High)
			}
		}),
		scan(ctx, r.dir, schemas.Associations, func(row *schemas.Association) {
			p := r.byName[row.Pool]
			if p == nil {
				return
			}
			p.PairsTested, p.Associated = p.PairsTested+1, p.Associated+oneIf(row.Associated)
			if row.Observed > 0 || row.Overlap > 0 {
				p.Pairs.add(pair{
					A: p.concept(row.Concept1).ID, B: p.concept(row.Concept2).ID, Observed: row.Observed,
					Expected: rounded(row.Expected), Overlap: rounded(row.Overlap), Q: rounded(row.QValue), Associated: row.Associated,
				})
			}
		}))
}
