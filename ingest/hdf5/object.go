package hdf5

// #include "shim.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"neurovenn/internal/seq"
)

// Ref identifies an object within its file.
type Ref uint64

// refer returns the reference to an object in a file or a group.
func (c *call) refer(in C.hid_t, path string) Ref {
	ref := make([]Ref, 1)
	c.ok(C.H5Rcreate(pointer(ref), in, c.text(path), C.H5R_OBJECT, -1))
	return ref[0]
}

// Deref opens what the i-th of n's references points at.
func (n *Node) Deref(ref Ref, i int) (target *Node, err error) {
	path := fmt.Sprintf("%s[%d]", n.Path, i)
	err = do(path, func(c *call) { target = n.File.openRef(c, ref, path) })
	return target, err
}

// close releases an object from Deref ahead of its file.
func (n *Node) close() {
	_ = do("", func(*call) { C.H5Oclose(n.id) }) // nothing is written, so nothing can be lost
}

// pathOf returns a path to what a reference points at, or "". The library searches the whole file for it.
func (n *Node) pathOf(ref Ref) (path string, err error) {
	err = do(n.Path, func(c *call) {
		var text [4096]C.char
		c.ok(C.int(C.H5Rget_name(n.File.id, C.H5R_OBJECT, pointer([]Ref{ref}), &text[0], C.size_t(len(text)))))
		path = C.GoString(&text[0])
	})
	return path, err
}

// Members returns the names in a group, ascending and without MATLAB's own, or the fields of a compound dataset.
func (n *Node) Members() (names []string, err error) {
	if n == nil {
		return nil, nil
	} else if n.Data != nil {
		return slices.Clone(n.Data.Fields), nil
	}
	err = do(n.Path, func(c *call) {
		if C.H5Iget_type(n.id) != C.H5I_GROUP {
			return
		}
		var text *C.char
		var size C.size_t
		if c.ok(C.nv_members(n.id, &text, &size)) && size > 0 { //nolint:gocritic // cgo's own pointer check
			names = strings.Split(C.GoStringN(text, C.int(size-1)), "\x00")
		}
		C.free(unsafe.Pointer(text))
	})
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == "#refs#" || name == "#subsystem#" }), err
}

// HasAttr reports whether n has an attribute.
func (n *Node) HasAttr(name string) (has bool) {
	if n != nil {
		_ = do("", func(c *call) { has = C.H5Aexists(n.id, c.text(name)) > 0 })
	}
	return has
}

// readAttr returns the values of an attribute, or none if it is not there or cannot be read so.
func readAttr[T any](n *Node, name string, read func(*Array) ([]T, error)) (values []T) {
	if !n.HasAttr(name) {
		return nil
	}
	a := &Array{name: name}
	if do("", func(c *call) {
		a.attribute = c.keep(C.H5Aopen(n.id, c.text(name), C.H5P_DEFAULT))
		a.describe(c, C.H5Aget_space(a.attribute))
	}) == nil {
		values, _ = read(a)
	}
	_ = do("", func(*call) { C.H5Aclose(a.attribute) })
	return values
}

// Attr returns the strings of an attribute, or none.
func (n *Node) Attr(name string) []string {
	return seq.Map(readAttr(n, name, (*Array).Strings), strings.TrimSpace)
}

// Numbers returns the numbers of an attribute, or none.
func (n *Node) Numbers(name string) []float64 { return readAttr(n, name, (*Array).Floats) }

// Referent returns what an attribute refers to, or nil if that has no path.
func (n *Node) Referent(name string) *Node { return n.resolve(readAttr(n, name, (*Array).Refs), 1)[0] }

// Referents returns what each of so many references points at. All are nil unless n is such a dataset.
func (n *Node) Referents(count int) []*Node {
	var refs []Ref
	if n.Holds(Pointer) && n.Data.Len() == count {
		refs, _ = n.Data.Refs()
	}
	return n.resolve(refs, count)
}

// resolve returns count nodes, which are nil unless there are so many references.
func (n *Node) resolve(refs []Ref, count int) []*Node {
	nodes, paths := make([]*Node, count), map[Ref]string{}
	for i := 0; i < count && len(refs) == count; i++ {
		if _, seen := paths[refs[i]]; !seen {
			paths[refs[i]], _ = n.pathOf(refs[i])
		}
		if path := paths[refs[i]]; path != "" {
			nodes[i] = n.File.Top.Peek(path[1:])
		}
	}
	return nodes
}

// Is reports whether the node is of an NWB type.
func (n *Node) Is(kind string) bool { return slices.Contains(n.Attr("neurodata_type"), kind) }
