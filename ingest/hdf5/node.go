package hdf5

// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// maxHops is the longest chain of links that is followed, as in HDF5 itself.
const maxHops = 16

var errCircular = fmt.Errorf("more than %d links in a row", maxHops)

// Node is a group, a dataset, or a field of a compound dataset. Links are
// followed here and not by the library, so that each can be checked.
type Node struct {
	File *File
	Path string // as reached from the recording's top
	Ref  Ref    // the value that references to it have
	Data *Array // nil for a group

	id       C.hid_t
	children map[string]*Node
}

// openRef opens an object. Each is opened by reference, since H5Oopen ignores a dataset's access properties.
func (f *File) openRef(c *call, ref Ref, path string) *Node {
	n := &Node{File: f, Path: path, Ref: ref, children: map[string]*Node{}}
	if n.id = c.keep(C.nv_dereference(f.id, objectAccess, C.hobj_ref_t(ref))); c.err == nil && C.H5Iget_type(n.id) == C.H5I_DATASET {
		n.Data = (&Array{owner: n, name: path}).describe(c, C.H5Dget_space(n.id))
	}
	return n
}

// SameAs reports whether two paths have led to one object.
func (n *Node) SameAs(other *Node) bool { return n.id == other.id }

// Name returns the last part of the path.
func (n *Node) Name() string { return path.Base(n.Path) }

// Errorf returns an error that begins with the path, and may name options.
func (n *Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.Path, option.Errorf(format, args...))
}

// Paths returns the path of each node.
func Paths(nodes []*Node) []string { return seq.Map(nodes, func(n *Node) string { return n.Path }) }

// Find returns the node at a path, absolute or below n, or nil if there is none.
func (n *Node) Find(name string) (*Node, error) {
	if format.IsPath(name) {
		n = n.File.first
	}
	return n.descend(name, maxHops)
}

// Peek is Find for what is not needed: what cannot be reached is not there.
func (n *Node) Peek(name string) *Node {
	if n == nil {
		return nil
	}
	found, _ := n.Find(name)
	return found
}

// Need is Find for what must be there.
func (n *Node) Need(name string) (*Node, error) {
	found, err := n.Find(name)
	if found != nil || err != nil {
		return found, err
	}
	if !format.IsPath(name) {
		name = path.Join(n.Path, name)
	}
	parent := path.Dir(name)
	for n.Peek(parent) == nil {
		parent = path.Dir(parent)
	}
	members, _ := n.Peek(parent).Members()
	return nil, fmt.Errorf("%s: not in the file; %s holds %s", name, parent, label.List(members, 30))
}

// Parent returns the group through which n was reached.
func (n *Node) Parent() *Node { return n.Peek(path.Dir(n.Path)) }

func (n *Node) descend(name string, hops int) (_ *Node, err error) {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." {
			continue
		}
		parent := n
		if n = parent.children[part]; n != nil {
			continue
		}
		if n, err = parent.child(part, hops); n == nil || err != nil {
			return nil, err
		}
		parent.children[part] = n
	}
	return n, nil
}

func (n *Node) child(name string, hops int) (child *Node, err error) {
	child = &Node{File: n.File, Path: path.Join(n.Path, name), id: n.id, children: map[string]*Node{}}
	if n.Data != nil {
		if !slices.Contains(n.Data.Fields, name) || n.Data.field != "" {
			return nil, nil
		}
		field := &Array{owner: n, name: child.Path, field: name}
		return child, do(child.Path, func(c *call) { child.Data = field.describe(c, C.H5Dget_space(n.id)) })
	}
	to, found, err := n.link(name)
	if !found || err != nil {
		return nil, err
	}
	if to == (link{}) {
		err = do(child.Path, func(c *call) { child = n.File.openRef(c, c.refer(n.id, name), child.Path) })
		return child, err
	}
	target, err := n.follow(to, hops)
	if errors.Is(err, errCircular) && hops < maxHops {
		return nil, err // the first link names itself
	}
	if err != nil {
		return nil, child.Errorf("%w", err)
	}
	child.File, child.Ref, child.id, child.Data = target.File, target.Ref, target.id, target.Data
	return child, nil
}

// link is what a name in a group stands for. A hard link has neither field.
type link struct {
	file   string // the other file, for an external link
	target string // the path that a soft or external link leads to
}

// link returns the link of that name in a group, and whether there is one.
func (n *Node) link(name string) (to link, found bool, err error) {
	err = do(path.Join(n.Path, name), func(c *call) {
		text := c.text(name)
		exists := C.H5Lexists(n.id, text, C.H5P_DEFAULT)
		var kind C.H5L_type_t
		var size C.size_t
		if found = c.ok(exists) && exists > 0; !found || !c.ok(C.nv_link_info(n.id, text, &kind, &size)) || kind == C.H5L_TYPE_HARD {
			return
		}
		value := C.calloc(size+1, 1)
		defer C.free(value)
		file, target := (*C.char)(nil), (*C.char)(value)
		if c.ok(C.H5Lget_val(n.id, text, value, size, C.H5P_DEFAULT)) && kind != C.H5L_TYPE_SOFT {
			c.ok(C.H5Lunpack_elink_val(value, size, nil, &file, &target)) //nolint:gocritic // cgo's own pointer check
		}
		to = link{C.GoString(file), C.GoString(target)}
	})
	return to, found, err
}

// follow returns where a soft or external link in n leads.
func (n *Node) follow(to link, hops int) (*Node, error) {
	if hops == 0 {
		return nil, errCircular
	}
	from := n
	if format.IsPath(to.target) {
		from = n.File.Top
	}
	if name := to.file; name != "" {
		// As HDF5 does, seek beside the file what has moved along with it.
		if _, err := os.Stat(name); err != nil && filepath.IsAbs(name) {
			name = filepath.Base(name)
		}
		other, err := n.File.admit(name)
		if err != nil {
			return nil, err
		}
		file, err := n.File.open(other)
		if err != nil {
			return nil, fmt.Errorf("leads to %q: %w", to.file, err)
		}
		from = file.Top
	}
	target, err := from.descend(to.target, hops-1)
	if target == nil && err == nil {
		err = fmt.Errorf("is a link to %q, which does not exist", to.target)
	}
	return target, err
}

// Reachable returns the members that can be opened.
func (n *Node) Reachable() []*Node {
	names, _ := n.Members()
	return slices.DeleteFunc(seq.Map(names, n.Peek), func(member *Node) bool { return member == nil })
}

// Groups returns n and the groups and compound datasets below it, each once,
// following only hard links, and not looking into those at the given paths.
func (n *Node) Groups(skip ...string) []*Node {
	const most = 20_000
	found, seen := []*Node{n}, map[Ref]bool{}
	for i := 0; i < len(found) && len(found) < most; i++ {
		group := found[i]
		if group.Data != nil || slices.Contains(skip, group.Path) {
			continue
		}
		names, _ := group.Members()
		for _, name := range names {
			if to, _, err := group.link(name); err != nil || to != (link{}) {
				continue
			}
			if c := group.Peek(name); c != nil && (c.Data == nil || c.Data.Class == Compound) && !seen[c.Ref] {
				seen[c.Ref], found = true, append(found, c)
			}
		}
	}
	return found
}
