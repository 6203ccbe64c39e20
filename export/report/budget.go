package report

import (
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
func (d *data) fit(room int) {
	left := room - cost(d)
	percent, whole := room/100, []*data{d}
	spend(&left, room, d.Dynamics, func(r *dynamics) *list[course] { return &r.Courses })
	spend(&left, 4*percent, whole, func(d *data) *list[row[schemas.GroupChange]] { return &d.Changes.Groups })
	spend(&left, 4*percent, whole, func(d *data) *list[row[schemas.GroupDifference]] { return &d.Changes.Differences })
	spend(&left, room, d.Changes.lists(), func(l *changeList) *list[change] { return &l.Tests })
	spend(&left, 2*percent, whole, func(d *data) *list[row[schemas.Area]] { return &d.Areas })
	spend(&left, 10*percent, d.Pools, func(p *storedPool) *list[*concept] { return &p.Concepts })
	spend(&left, 4*percent, d.Pools, func(p *storedPool) *list[family] { return &p.Families })
	spend(&left, 8*percent, d.Pools, func(p *storedPool) *list[*region] { return &p.Regions })
	spend(&left, 4*percent, d.Pools, func(p *storedPool) *list[row[schemas.GroupOverlap]] { return &p.Groups })
	spend(&left, 4*percent, d.Pools, func(p *storedPool) *list[row[schemas.GroupDifference]] { return &p.Differences })
	spend(&left, 25*percent, d.Pools, func(p *storedPool) *list[*cell] { return &p.Cells })
	spend(&left, 4*percent, d.Pools, func(p *storedPool) *list[[]int] { return &p.Shown })
	spend(&left, 1*percent, d.Pools, func(p *storedPool) *list[*alternative] { return &p.Alternatives })
	spend(&left, 2*percent, d.Pools, func(p *storedPool) *list[nearMiss] { return &p.Closest })
	spend(&left, 2*percent, d.Pools, func(p *storedPool) *list[row[schemas.Accuracy]] { return &p.Decoding })
	spend(&left, 8*percent, d.Pools, func(p *storedPool) *list[*square] { return &p.Similarities })
	spend(&left, 8*percent, d.Pools, func(p *storedPool) *list[*square] { return &p.Confusions })
	spend(&left, left*45/100, d.Pools, func(p *storedPool) *list[*pair] { return &p.Pairs })
	spend(&left, left/8, d.Pools, func(p *storedPool) *list[triple] { return &p.Triples })
	spend(&left, left/5, d.Pools, func(p *storedPool) *list[*cell] { return &p.Others })
	for _, p := range d.Pools {
		for _, c := range p.Cells.Items {
			if c.detail != nil {
				p.Details.all = append(p.Details.all, c.detail)
			}
		}
	}
	spend(&left, room, d.Pools, func(p *storedPool) *list[*detail] { return &p.Details })
}

// cost returns the bytes that an item takes in a list.
func cost(item any) int {
	text, _ := json.Marshal(item) // any fault comes again when the page is written
	return len(text) + len(",")
}

// spend fills one list of every owner, so that together they take at most limit
// of the bytes that are left. The owners take turns, so a large one does not crowd out the small.
func spend[Owner, T any](left *int, limit int, owners []Owner, of func(Owner) *list[T]) {
	for i, open := 0, slices.Clone(owners); len(open) > 0; i++ {
		open = slices.DeleteFunc(open, func(owner Owner) (closed bool) {
			l := of(owner)
			if i == len(l.all) {
				return true
			}
			if i == 0 {
				*left -= len(`"items":[]`)
			}
			bytes := cost(&l.all[i])
			if bytes > min(limit, *left) {
				return true
			}
			l.Items = l.all[:i+1]
			limit, *left = limit-bytes, *left-bytes
			return false
		})
	}
}
