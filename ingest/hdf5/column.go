package hdf5

import (
	"fmt"
	"path"
	"slices"
	"unicode/utf16"

	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// MaxValues is the limit on a dataset that does not hold spikes.
const MaxValues = 20_000_000

// Column reads a dataset whole. N×1 and 1×N are vectors, and any other
// array has a row for each step along its first axis, as its writer sees it.
func (n *Node) Column() (*recording.Column, error) {
	a, err := n.Array(MaxValues)
	if err != nil {
		return nil, err
	}
	c := &recording.Column{Name: n.Path, Single: n.IsSingle()}
	switch {
	case n.IsMatlabEmpty():
		return c, nil
	case n.IsMatlab("char"):
		c.Texts, err = n.matlabStrings()
		return c, err
	case a.Class == Text || a.Class == Enum:
		c.Texts, err = a.Strings()
	case a.Class == Pointer:
		err = n.readReferences(c)
	case a.Class == Sequence:
		err = readRows(c, a.Len(), a.List)
	case a.Class == Integer && !n.IsMatlab("logical"):
		if c.Exact, err = a.Ints(); err == nil {
			c.Numbers, err = a.Floats()
		}
	default:
		c.Numbers, err = a.Floats()
	}
	if a.Class == Bool || n.IsMatlab("logical") {
		c.Flags, c.Numbers = seq.Map(c.Numbers, func(x float64) bool { return x != 0 }), nil
	}
	if shape := n.Extents(); len(shape) > 1 && c.Ends == nil && a.Len() > 0 && err == nil {
		if n.HasAttr("MATLAB_class") {
			c = c.Take(reverseAxes(shape))
			slices.Reverse(shape)
		}
		c.Ends = seq.Make(shape[0], func(row int) int { return (row + 1) * (a.Len() / shape[0]) })
	}
	return c, err
}

// readRows fills a column with rows of any length.
func readRows(c *recording.Column, rows int, row func(int) ([]float64, error)) error {
	for i := range rows {
		values, err := row(i)
		if err != nil {
			return err
		}
		if len(c.Numbers)+len(values) > MaxValues {
			return fmt.Errorf("%s: holds more than the limit of %d values", c.Name, MaxValues)
		}
		c.Numbers = append(c.Numbers, values...)
		c.Ends = append(c.Ends, len(c.Numbers))
	}
	c.Simplify()
	return nil
}

// Text returns the one string in a dataset, or "".
func (n *Node) Text() string {
	if n == nil || n.Data == nil || n.Data.Len() > 4096 {
		return ""
	}
	c, err := n.Column()
	if err != nil || c.Len() != 1 {
		return ""
	}
	return c.Labels()[0]
}

// Vector opens a dataset with one number for each spike.
func (n *Node) Vector() (*Vector, error) {
	a, err := n.Array(recording.MaxSpikes)
	switch {
	case err != nil:
		return nil, err
	case n.IsMatlab("char"):
		return nil, n.Errorf("holds text, where numbers are needed")
	case n.IsMatlabEmpty():
		a = &Array{Shape: []int{0}}
	case a.Len() > 0 && len(n.Extents()) > 1:
		return nil, n.Errorf("has the shape %v, where a vector is needed", a.Shape)
	}
	return a.Vector()
}

// Holds reports whether n is a dataset of one of the classes.
func (n *Node) Holds(classes ...Class) bool {
	return n != nil && n.Data != nil && slices.Contains(classes, n.Data.Class)
}

// IsSingle reports whether n holds float32.
func (n *Node) IsSingle() bool { return n.Holds(Float) && n.Data.Size == 4 }

// Extents returns a dataset's shape without the extents of 1.
func (n *Node) Extents() []int {
	return seq.Filter(n.Data.Shape, func(extent int) bool { return extent != 1 })
}

// IsMatlab reports whether n is of a MATLAB class.
func (n *Node) IsMatlab(class string) bool { return slices.Contains(n.Attr("MATLAB_class"), class) }

// IsMatlabEmpty reports whether n stands for an empty array. Its values are then its extents.
func (n *Node) IsMatlabEmpty() bool { return n.HasAttr("MATLAB_empty") }

// matlabStrings reads the rows of a char matrix.
func (n *Node) matlabStrings() (texts []string, err error) {
	codes, err := n.Data.Ints()
	if len(codes) == 0 {
		return nil, err
	}
	// MATLAB stores by column, so each step along the last axis is another string.
	rows := 1
	if len(n.Data.Shape) > 1 {
		rows = n.Data.Shape[len(n.Data.Shape)-1]
	}
	for row := range rows {
		var text []uint16
		for i := row; i < len(codes) && codes[i] != 0; i += rows {
			text = append(text, uint16(codes[i]))
		}
		texts = append(texts, string(utf16.Decode(text)))
	}
	return texts, err
}

// readReferences reads a MATLAB cell array as the contents of its cells, and
// any other references as the names of what they point at.
func (n *Node) readReferences(c *recording.Column) error {
	refs, err := n.Data.Refs()
	if err != nil {
		return err
	}
	cells, known := make([]*recording.Column, len(refs)), map[Ref]*recording.Column{}
	for i, ref := range refs {
		if known[ref] == nil {
			if known[ref], err = readCell(n, ref, i); err != nil {
				return err
			}
		}
		cells[i] = known[ref]
	}
	if slices.ContainsFunc(cells, func(cell *recording.Column) bool { return cell.Texts != nil }) {
		c.Texts = make([]string, len(cells))
		for i, cell := range cells {
			if cell.Len() > 1 {
				return n.Errorf("cell %d holds %d values, where one label is needed", i, cell.Len())
			}
			copy(c.Texts[i:], cell.Labels())
		}
		return nil
	}
	return readRows(c, len(cells), func(i int) ([]float64, error) { return cells[i].Floats() })
}

func readCell(n *Node, ref Ref, i int) (*recording.Column, error) {
	if ref == 0 {
		return &recording.Column{}, nil
	}
	cell, err := n.Deref(ref, i)
	if err != nil {
		return nil, err
	}
	defer cell.close()
	if !cell.HasAttr("MATLAB_class") {
		target, err := n.pathOf(ref)
		return &recording.Column{Texts: []string{path.Base(target)}}, err
	}
	if cell.Data == nil || cell.Data.Class == Pointer && !cell.IsMatlabEmpty() {
		return nil, cell.Errorf("is a cell or a struct within a cell; save a flat cell array")
	}
	return cell.Column()
}

// reverseAxes returns where each value of a stored shape lies, row by row as MATLAB sees them.
func reverseAxes(shape []int) []int {
	return seq.Make(elements(shape), func(i int) (at int) {
		for _, extent := range shape {
			at, i = at*extent+i%extent, i/extent
		}
		return at
	})
}
