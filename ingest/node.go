package ingest

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"neurovenn/ingest/hdf5"
)

// maxHops is the longest chain of links that is followed, as in HDF5 itself.
const maxHops = 16

var errCircular = fmt.Errorf("more than %d links in a row", maxHops)

// node is a group, a dataset, or a field of a compound dataset. Links are
// followed here and not by the library, so that each can be checked.
type node struct {
	tree     *tree
	file     *file
	path     string // as reached from the recording's top
	stored   string // within its own file, without links; empty if reached by reference
	object   *hdf5.Object
	data     *hdf5.Array // nil for a group
	children map[string]*node
}

func (n *node) name() string { return path.Base(n.path) }

func (n *node) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.path, fmt.Errorf(format, args...))
}

// find returns the node at a path, absolute or below n, or nil if there is none.
func (n *node) find(name string) (*node, error) {
	if isPath(name) {
		n = n.tree.top
	}
	return n.descend(name, maxHops)
}

// peek is find for what is not needed: what cannot be reached is not there.
func (n *node) peek(name string) *node {
	if n == nil {
		return nil
	}
	found, _ := n.find(name)
	return found
}

// need is find for what must be there.
func (n *node) need(name string) (*node, error) {
	found, err := n.find(name)
	if found != nil || err != nil {
		return found, err
	}
	if !isPath(name) {
		name = path.Join(n.path, name)
	}
	parent := path.Dir(name)
	for n.peek(parent) == nil {
		parent = path.Dir(parent)
	}
	members, _ := n.peek(parent).members()
	return nil, fmt.Errorf("%s: not in the file; %s holds %s", name, parent, list(members, 30))
}

func (n *node) parent() *node { return n.peek(path.Dir(n.path)) }

func (n *node) descend(name string, hops int) (_ *node, err error) {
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
		if parent.children == nil {
			parent.children = map[string]*node{}
		}
		parent.children[part] = n
	}
	return n, nil
}

func (n *node) child(name string, hops int) (_ *node, err error) {
	c := &node{tree: n.tree, file: n.file, path: path.Join(n.path, name), stored: strings.TrimSuffix(n.stored, "/") + "/" + name}
	if n.data != nil || n.stored == "" {
		if n.data == nil || !slices.Contains(n.data.Fields, name) || n.data != n.object.Data {
			return nil, nil
		}
		c.object = n.object
		c.data, err = n.data.Field(name)
		return c, err
	}
	link, found, err := n.file.Link(c.stored)
	if !found || err != nil {
		return nil, err
	}
	if link == (hdf5.Link{}) {
		c.object, err = n.file.Object(c.stored)
		c.data = c.object.Data
		return c, err
	}
	target, err := n.follow(link, hops)
	if errors.Is(err, errCircular) && hops < maxHops {
		return nil, err // the first link names itself
	}
	if err != nil {
		return nil, c.errorf("%w", err)
	}
	c.file, c.stored, c.object, c.data = target.file, target.stored, target.object, target.data
	return c, nil
}

// follow returns where a soft or external link in n leads.
func (n *node) follow(link hdf5.Link, hops int) (*node, error) {
	if hops == 0 {
		return nil, errCircular
	}
	from := n
	if isPath(link.Target) {
		from = n.file.top
	}
	if name := link.File; name != "" {
		// As HDF5 does, seek beside the file what has moved along with it.
		if _, err := os.Stat(name); err != nil && filepath.IsAbs(name) {
			name = filepath.Base(name)
		}
		other, err := n.tree.admit(n.file.folder, name)
		if err != nil {
			return nil, err
		}
		if from, err = n.tree.open(other); err != nil {
			return nil, fmt.Errorf("leads to %q: %w", link.File, err)
		}
	}
	target, err := from.descend(link.Target, hops-1)
	if target == nil && err == nil {
		err = fmt.Errorf("is a link to %q, which does not exist", link.Target)
	}
	return target, err
}

// members returns the names in a group or a compound dataset, without MATLAB's own.
func (n *node) members() ([]string, error) {
	if n.data != nil {
		return slices.Clone(n.data.Fields), nil
	}
	names, err := n.object.Members()
	return slices.DeleteFunc(names, func(name string) bool { return name == "#refs#" || name == "#subsystem#" }), err
}

// reachable returns the members that can be opened.
func (n *node) reachable() (nodes []*node) {
	if n == nil {
		return nil
	}
	names, _ := n.members()
	for _, name := range names {
		if c := n.peek(name); c != nil {
			nodes = append(nodes, c)
		}
	}
	return nodes
}

// groups returns n and the groups and compound datasets below it, each once,
// following only hard links.
func (n *node) groups() []*node {
	const most = 20_000
	found, seen := []*node{n}, map[hdf5.Ref]bool{}
	for i := 0; i < len(found) && len(found) < most; i++ {
		group := found[i]
		if group.data != nil || group.path == "/specifications" {
			continue
		}
		names, _ := group.members()
		for _, name := range names {
			if link, _, err := group.file.Link(path.Join(group.stored, name)); err != nil || link != (hdf5.Link{}) {
				continue
			}
			if c := group.peek(name); c != nil && (c.data == nil || c.data.Class == hdf5.Compound) {
				if ref, err := c.object.Ref(); err == nil && !seen[ref] {
					seen[ref], found = true, append(found, c)
				}
			}
		}
	}
	return found
}
