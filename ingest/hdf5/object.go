package hdf5

// #include "shim.h"
import "C"

import (
	"slices"
	"strings"
	"unsafe"
)

// Object is an open group or dataset.
type Object struct {
	Data *Array // nil unless the object is a dataset

	file *File
	id   C.hid_t
	name string
}

func (o *Object) describe(c *call) {
	if c.err == nil && C.H5Iget_type(o.id) == C.H5I_DATASET {
		o.Data = &Array{owner: o, name: o.name}
		o.Data.describe(c, c.temp(C.H5Dget_type(o.id)), c.temp(C.H5Dget_space(o.id)))
	}
}

// Close releases the object ahead of its file.
func (o *Object) Close() {
	_ = do("", func(*call) { C.H5Oclose(o.id) }) // nothing is written, so nothing can be lost
}

// Members returns the names in a group, in ascending order.
func (o *Object) Members() (names []string, err error) {
	err = do(o.name, func(c *call) {
		if C.H5Iget_type(o.id) != C.H5I_GROUP {
			return
		}
		var text *C.char
		var size C.size_t
		if c.ok(C.nv_members(o.id, &text, &size)) && size > 0 { //nolint:gocritic // cgo's own pointer check
			names = strings.Split(C.GoStringN(text, C.int(size-1)), "\x00")
		}
		C.free(unsafe.Pointer(text))
	})
	slices.Sort(names)
	return names, err
}

// Attr returns the named attribute, or nil if there is none.
func (o *Object) Attr(name string) (a *Array, err error) {
	what := o.name + " attribute " + name
	err = do(what, func(c *call) {
		if exists := C.H5Aexists(o.id, c.text(name)); c.ok(exists) && exists > 0 {
			id := c.temp(C.H5Aopen(o.id, c.text(name), C.H5P_DEFAULT))
			a = &Array{owner: o, name: what, attribute: name}
			a.describe(c, c.temp(C.H5Aget_type(id)), c.temp(C.H5Aget_space(id)))
		}
	})
	return a, err
}

// Ref returns the value that references to the object have.
func (o *Object) Ref() (Ref, error) {
	ref := make([]Ref, 1)
	err := do(o.name, func(c *call) { c.ok(C.H5Rcreate(pointer(ref), o.id, c.text("."), C.H5R_OBJECT, -1)) })
	return ref[0], err
}

// Path returns a path that leads to the object. For an object opened by
// reference the library searches the whole file.
func (o *Object) Path() (path string, err error) {
	err = do(o.name, func(c *call) {
		var text [4096]C.char
		c.ok(C.int(C.H5Iget_name(o.id, &text[0], C.size_t(len(text)))))
		path = C.GoString(&text[0])
	})
	return path, err
}
