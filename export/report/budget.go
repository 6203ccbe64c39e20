package report

import (
	"cmp"
	"encoding/json"
	"slices"

	"neurovenn/schemas"
)

// dataRoom bounds the bytes of the extract. With the bounds on the plain HTML
// and on pictures, it keeps a page under 15 MB.
const dataRoom = 7_500_000

// list is a list of which the page holds as many of the first items as it has room for.
type list[T any] struct {
	Items []T `json:"items,omitempty"`
	Total int `json:"total"`
	all   []T
}

func (l *list[T]) add(item T) {
	l.all = append(l.all, item)
	l.Total++
}

// fit fills the lists up to their proportions of the room. Details get all that is left.
func (d *data) fit(room int) error {
	var b budget
	b.left = room - b.cost(d)
	percent, whole := room/100, []*data{d}
	spend(&b, room, d.Dynamics, func(r *dynamics) *list[course] { return &r.Courses })
	spend(&b, 4*percent, whole, func(d *data) *list[row[schemas.GroupChange]] { return &d.Changes.Groups })
	spend(&b, 4*percent, whole, func(d *data) *list[row[schemas.GroupDifference]] { return &d.Changes.Differences })
	spend(&b, room, d.Changes.lists(), func(l *changeList) *list[change] { return &l.Tests })
	spend(&b, 2*percent, whole, func(d *data) *list[row[schemas.Area]] { return &d.Areas })
	spend(&b, 10*percent, d.Pools, func(p *storedPool) *list[*concept] { return &p.Concepts })
	spend(&b, 4*percent, d.Pools, func(p *storedPool) *list[family] { return &p.Families })
	spend(&b, 8*percent, d.Pools, func(p *storedPool) *list[*region] { return &p.Regions })
	spend(&b, 4*percent, d.Pools, func(p *storedPool) *list[row[schemas.GroupOverlap]] { return &p.Groups })
	spend(&b, 4*percent, d.Pools, func(p *storedPool) *list[row[schemas.GroupDifference]] { return &p.Differences })
	spend(&b, 25*percent, d.Pools, func(p *storedPool) *list[*cell] { return &p.Cells })
	spend(&b, 4*percent, d.Pools, func(p *storedPool) *list[[]int] { return &p.Shown })
	spend(&b, 1*percent, d.Pools, func(p *storedPool) *list[*alternative] { return &p.Alternatives })
	spend(&b, 2*percent, d.Pools, func(p *storedPool) *list[nearMiss] { return &p.Closest })
	spend(&b, 2*percent, d.Pools, func(p *storedPool) *list[row[schemas.Accuracy]] { return &p.Decoding })
	spend(&b, 8*percent, d.Pools, func(p *storedPool) *list[*square] { return &p.Similarities })
	spend(&b, 8*percent, d.Pools, func(p *storedPool) *list[*square] { return &p.Confusions })
	spend(&b, b.left*45/100, d.Pools, func(p *storedPool) *list[*pair] { return &p.Pairs })
	spend(&b, b.left/8, d.Pools, func(p *storedPool) *list[triple] { return &p.Triples })
	spend(&b, b.left/5, d.Pools, func(p *storedPool) *list[*cell] { return &p.Others })
	for _, p := range d.Pools {
		for _, c := range p.Cells.Items {
			if c.detail != nil {
				p.Details.all = append(p.Details.all, c.detail)
			}
		}
	}
	spend(&b, room, d.Pools, func(p *storedPool) *list[*detail] { return &p.Details })
	return b.err
}

// budget is the bytes of JSON that the page still has room for.
type budget struct {
	left int
	err  error
}

func (b *budget) cost(item any) int {
	text, err := json.Marshal(item)
	b.err = cmp.Or(b.err, err)
	return len(text) + len(",")
}

// spend fills one list of every owner, so that together they take at most limit
// bytes. The owners take turns, so a large one does not crowd out the small.
func spend[Owner, T any](b *budget, limit int, owners []Owner, of func(Owner) *list[T]) {
	for i, open := 0, slices.Clone(owners); len(open) > 0; i++ {
		open = slices.DeleteFunc(open, func(owner Owner) (closed bool) {
			l := of(owner)
			if i == len(l.all) {
				return true
			}
			if i == 0 {
				b.left -= len(`"items":[]`)
			}
			cost := b.cost(&l.all[i])
			if cost > min(limit, b.left) {
				return true
			}
			l.Items = l.all[:i+1]
			limit, b.left = limit-cost, b.left-cost
			return false
		})
	}
}
