package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// table is a set of columns with the same rows: an NWB table, a group of
// datasets, a compound dataset, or columns that were made in memory.
type table struct {
	name  string
	top   *node
	group *node              // nil if no columns come from one
	made  map[string]*column // used where the group has no such column

	rows    int
	counted string // the column that set rows; empty until one has
}

func (t *table) has(name string) bool { return t.made[name] != nil || t.group.peek(name) != nil }

// names returns the columns' names, in the table's own order if it has one.
func (t *table) names() []string {
	var names []string
	if t.group != nil {
		members, _ := t.group.members()
		members = slices.DeleteFunc(slices.Clone(members), func(name string) bool {
			data, isIndex := strings.CutSuffix(name, "_index")
			return isIndex && slices.Contains(members, data) && t.indexes(t.group.peek(name))
		})
		names = slices.DeleteFunc(t.group.attr("colnames"), func(name string) bool { return !slices.Contains(members, name) })
		names = append(names, members...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(names, slices.Sorted(maps.Keys(t.made))...), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// indexes reports whether a dataset named X_index holds the ends of X's rows,
// and is not a column of its own, as stimulus_index often is.
func (t *table) indexes(n *node) bool {
	if n == nil {
		return false
	}
	if n.is("VectorIndex") || n.hasAttr("target") {
		return true
	}
	data := n.peek(strings.TrimSuffix(n.path, "_index"))
	return !n.is("VectorData") && n.data != nil && data != nil && data.data != nil && firstExtent(data) != firstExtent(n)
}

func firstExtent(n *node) int {
	if shape := squeeze(n.data.Shape); len(shape) > 0 {
		return shape[0]
	}
	return 1
}

// index returns the index of a ragged column, or nil if it has none.
func (t *table) index(n *node) (*node, error) {
	index, err := n.find(n.path + "_index")
	if err != nil || !t.indexes(index) {
		return nil, err
	}
	return index, nil
}

// column reads a column or, if name starts with a slash, any dataset with the table's rows.
func (t *table) column(name string) (c *column, err error) {
	var n *node
	if isPath(name) {
		n, err = t.top.need(name)
	} else if t.group != nil {
		n, err = t.group.find(name)
	}
	switch {
	case err != nil:
	case n != nil:
		c, err = t.read(n)
	case t.made[name] != nil:
		c = t.made[name]
	default:
		err = fmt.Errorf("%s has no column %q; it has %s", t.name, name, list(t.names(), 40))
	}
	if err != nil {
		return nil, err
	}
	return c, t.checkRows(c.name, c.rows())
}

func (t *table) read(n *node) (*column, error) {
	c, err := readColumn(n)
	if err != nil {
		return nil, err
	}
	index, err := t.index(n)
	if index == nil {
		return c, err
	}
	if c.ends != nil || n.peek(index.path+"_index") != nil {
		return nil, n.errorf("holds arrays within lists, where labels or times are needed")
	}
	c.ends, err = readIndex(index, c.len())
	c.simplify()
	return c, err
}

// checkRows holds a column to the length of the first.
func (t *table) checkRows(name string, rows int) error {
	if t.counted == "" {
		t.rows, t.counted = rows, name
	}
	if rows != t.rows {
		return fmt.Errorf("%s has %s, but %s has %d; columns of unequal length cannot be matched", name, count(rows, "row"), t.counted, t.rows)
	}
	return nil
}
