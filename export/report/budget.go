package report

import (
	"encoding/json"
	"slices"
)

// list is the first items of a longer list.
type list[T any] struct {
	Items []T `json:"items,omitempty"`
	Total int `json:"total"`
}

func (l *list[T]) add(item T) {
	l.Items = append(l.Items, item)
	l.Total++
}

// budget is the bytes of JSON that the page still has room for.
type budget struct {
	left int
	err  error
}

// spend cuts one list of every pool, so that together they take at most limit
// bytes. The pools take turns, so a large one does not crowd out the small.
func spend[T any](b *budget, limit int, pools []*pool, of func(*pool) *list[T]) {
	open := slices.Clone(pools)
	for i := 0; len(open) > 0 && b.err == nil; i++ {
		open = slices.DeleteFunc(open, func(p *pool) (closed bool) {
			l := of(p)
			if i == len(l.Items) {
				return true
			}
			text, err := json.Marshal(&l.Items[i])
			if err != nil {
				b.err = err
			}
			cost := len(text) + len(",")
			if cost > min(limit, b.left) {
				l.Items = l.Items[:i]
				return true
			}
			limit, b.left = limit-cost, b.left-cost
			return false
		})
	}
}
