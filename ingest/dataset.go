package ingest

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"neurovenn/ingest/hdf5"
)

// attr returns the strings of an attribute, or none.
func (n *node) attr(name string) []string {
	a, err := n.object.Attr(name)
	if a == nil || err != nil {
		return nil
	}
	values, _ := a.Strings()
	for i, v := range values {
		values[i] = strings.TrimSpace(v)
	}
	return values
}

func (n *node) hasAttr(name string) bool {
	a, _ := n.object.Attr(name)
	return a != nil
}

// is reports whether the node is of an NWB type.
func (n *node) is(kind string) bool { return slices.Contains(n.attr("neurodata_type"), kind) }

// array returns a dataset of at most limit values, all of which are truly there.
func (n *node) array(limit int) (*hdf5.Array, error) {
	if n.data == nil || n.data.Class == hdf5.Compound {
		members, _ := n.members()
		return nil, n.errorf("is not one dataset, but holds %s", list(members, 30))
	}
	if n.data.Len() > limit {
		return nil, n.errorf("claims the shape %v, past the limit of %d values", n.data.Shape, limit)
	}
	layout, err := n.data.Layout()
	switch {
	case err != nil:
		return nil, err
	case layout.Virtual:
		return nil, n.errorf("is a virtual dataset, whose missing parts would read as zeros; store its values in the file")
	case layout.MissingFilter != "":
		return nil, n.errorf("needs the compression filter %s, which this HDF5 library lacks; "+
			"point HDF5_PLUGIN_PATH at that plugin, or write the file with gzip", layout.MissingFilter)
	case layout.External != nil && n.stored == "":
		return nil, n.errorf("is reached by reference and kept in external storage; store its values in the file")
	case layout.Unwritten:
		return nil, n.errorf("some of its %d values were never written; write the file again", n.data.Len())
	}
	for _, segment := range layout.External {
		raw, err := n.tree.admit(n.file.folder, segment.File)
		if err != nil {
			return nil, n.errorf("its external storage %w", err)
		}
		if info, err := os.Stat(raw); err != nil || !info.Mode().IsRegular() || info.Size() < segment.End {
			return nil, n.errorf("its external storage %q is cut short; copy it again", segment.File)
		}
	}
	return n.data, nil
}

// deref opens what one of n's references points at. The caller closes its object.
func (n *node) deref(ref hdf5.Ref, i int) (*node, error) {
	name := fmt.Sprintf("%s[%d]", n.path, i)
	object, err := n.file.Deref(ref, name)
	return &node{tree: n.tree, file: n.file, path: name, object: object, data: object.Data}, err
}
