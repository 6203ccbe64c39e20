package hdf5

// #include "shim.h"
import "C"

import (
	"math"
	"slices"
	"unsafe"
)

// Class is the kind of an array's elements.
type Class int

// The classes that can be read, and Other for the rest.
const (
	Other Class = iota
	Integer
	Float
	Bool     // an enumeration of FALSE and TRUE
	Enum     // any other enumeration
	Text     // strings of fixed or variable length
	Pointer  // object references
	Sequence // lists of numbers, of any length
	Compound
)

func (c Class) String() string {
	return [...]string{"values of an unsupported type", "integers", "floats", "booleans", "names", "text",
		"references", "lists of numbers", "records"}[c]
}

// Array is the content of a dataset, of an attribute, or of one field of a compound dataset.
type Array struct {
	Class  Class
	Size   int      // bytes per element; for a Sequence, per number
	Shape  []int    // empty for a scalar
	Fields []string // of a Compound

	owner     *Object
	name      string
	attribute string
	field     string
}

// Len returns the number of elements that the file claims, at most math.MaxInt.
func (a *Array) Len() int { return elements(a.Shape) }

func elements(shape []int) int {
	if slices.Contains(shape, 0) {
		return 0
	}
	n := 1
	for _, extent := range shape {
		if extent > math.MaxInt/n {
			return math.MaxInt
		}
		n *= extent
	}
	return n
}

func (a *Array) describe(c *call, t, space C.hid_t) {
	var dims [C.H5S_MAX_RANK]C.hsize_t
	rank := C.H5Sget_simple_extent_dims(space, &dims[0], nil)
	if !c.ok(rank) {
		return
	}
	for _, n := range dims[:rank] {
		a.Shape = append(a.Shape, int(min(n, math.MaxInt)))
	}
	if C.H5Sget_simple_extent_type(space) == C.H5S_NULL {
		a.Shape = []int{0}
	}
	a.classify(c, t)
}

func (a *Array) classify(c *call, t C.hid_t) {
	a.Size = int(C.H5Tget_size(t))
	switch C.H5Tget_class(t) {
	case C.H5T_INTEGER:
		a.Class = Integer
	case C.H5T_FLOAT:
		a.Class = Float
	case C.H5T_STRING:
		a.Class = Text
	case C.H5T_ENUM:
		a.Class = Enum
		if slices.Equal(memberNames(t), []string{"FALSE", "TRUE"}) {
			a.Class = Bool
		}
	case C.H5T_REFERENCE:
		if C.H5Tequal(t, C.H5T_STD_REF_OBJ_g) > 0 {
			a.Class = Pointer
		}
	case C.H5T_VLEN:
		base := c.temp(C.H5Tget_super(t))
		if class := C.H5Tget_class(base); class == C.H5T_INTEGER || class == C.H5T_FLOAT {
			a.Class, a.Size = Sequence, int(C.H5Tget_size(base))
		}
	case C.H5T_COMPOUND:
		a.Class, a.Fields = Compound, memberNames(t)
	}
}

func memberNames(t C.hid_t) []string {
	names := make([]string, max(0, C.H5Tget_nmembers(t)))
	for i := range names {
		name := C.H5Tget_member_name(t, C.uint(i))
		names[i] = C.GoString(name)
		C.H5free_memory(unsafe.Pointer(name))
	}
	return names
}

// Field returns one of the Fields of a compound dataset.
func (a *Array) Field(name string) (*Array, error) {
	f := &Array{Shape: a.Shape, owner: a.owner, name: a.name + "/" + name, field: name}
	return f, do(f.name, func(c *call) { f.classify(c, f.storedType(c)) })
}

func (a *Array) openAttribute(c *call) C.hid_t {
	return c.temp(C.H5Aopen(a.owner.id, c.text(a.attribute), C.H5P_DEFAULT))
}

func (a *Array) storedType(c *call) C.hid_t {
	if a.attribute != "" {
		return c.temp(C.H5Aget_type(a.openAttribute(c)))
	}
	t := c.temp(C.H5Dget_type(a.owner.id))
	if a.field != "" {
		return c.temp(C.H5Tget_member_type(t, C.uint(C.H5Tget_member_index(t, c.text(a.field)))))
	}
	return t
}
