package ingest

import (
	"path"
	"slices"
	"unicode/utf16"

	"neurovenn/ingest/hdf5"
)

func (n *node) isMatlab(class string) bool { return slices.Contains(n.attr("MATLAB_class"), class) }

// isMatlabEmpty reports whether n stands for an empty array. Its values are then its extents.
func (n *node) isMatlabEmpty() bool { return n.hasAttr("MATLAB_empty") }

// checkNotMatlabObject refuses a string, categorical or table, whose values are only handles.
func (n *node) checkNotMatlabObject() error {
	if n.hasAttr("MATLAB_object_decode") {
		return n.errorf("is a MATLAB %s, which only MATLAB can read; save it as numbers or with cellstr", list(n.attr("MATLAB_class"), 1))
	}
	return nil
}

// readMatlab reads the arrays whose stored numbers are not their values, and reports whether n is one.
func (c *column) readMatlab(n *node) (bool, error) {
	if err := n.checkNotMatlabObject(); err != nil || n.isMatlabEmpty() {
		return true, err
	}
	if !n.isMatlab("char") {
		c.flags = c.flags || n.isMatlab("logical")
		return false, nil
	}
	codes, err := n.data.Ints()
	if err != nil || len(codes) == 0 {
		return true, err
	}
	// MATLAB stores by column, so each step along the last axis is another string.
	rows := 1
	if len(n.data.Shape) > 1 {
		rows = n.data.Shape[len(n.data.Shape)-1]
	}
	for row := range rows {
		var text []uint16
		for i := row; i < len(codes) && codes[i] != 0; i += rows {
			text = append(text, uint16(codes[i]))
		}
		c.texts = append(c.texts, cleanLabel(string(utf16.Decode(text))))
	}
	return true, nil
}

// readReferences reads a MATLAB cell array as the contents of its cells, and
// any other references as the names of what they point at.
func (c *column) readReferences(n *node) error {
	refs, err := n.data.Refs()
	if err != nil {
		return err
	}
	cells, known := make([]*column, len(refs)), map[hdf5.Ref]*column{}
	for i, ref := range refs {
		if known[ref] == nil {
			if known[ref], err = readCell(n, ref, i); err != nil {
				return err
			}
		}
		cells[i] = known[ref]
	}
	if slices.ContainsFunc(cells, func(cell *column) bool { return cell.texts != nil }) {
		c.texts = make([]string, len(cells))
		for i, cell := range cells {
			if cell.len() > 1 {
				return n.errorf("cell %d holds %d values, where one label is needed", i, cell.len())
			}
			copy(c.texts[i:], cell.labels())
		}
		return nil
	}
	for _, cell := range cells {
		if err := c.addRow(cell.numbers); err != nil {
			return err
		}
	}
	c.simplify()
	return nil
}

func readCell(n *node, ref hdf5.Ref, i int) (*column, error) {
	if ref == 0 {
		return &column{}, nil
	}
	cell, err := n.deref(ref, i)
	if err != nil {
		return nil, err
	}
	defer cell.object.Close()
	if !cell.hasAttr("MATLAB_class") {
		target, err := cell.object.Path()
		return &column{texts: []string{path.Base(target)}}, err
	}
	if cell.data == nil || cell.data.Class == hdf5.Pointer && !cell.isMatlabEmpty() {
		return nil, cell.errorf("is a cell or a struct within a cell; save a flat cell array")
	}
	return readColumn(cell)
}
