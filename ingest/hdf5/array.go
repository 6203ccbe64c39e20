package hdf5

// #include "shim.h"
import "C"

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"neurovenn/internal/seq"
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

	owner     *Node
	name      string
	attribute C.hid_t // 0 for a dataset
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

// describe sets the shape and the class.
func (a *Array) describe(c *call, space C.hid_t) *Array {
	var dims [C.H5S_MAX_RANK]C.hsize_t
	rank := C.H5Sget_simple_extent_dims(c.temp(space), &dims[0], nil)
	if !c.ok(rank) {
		return a
	}
	for _, n := range dims[:rank] {
		a.Shape = append(a.Shape, int(min(n, math.MaxInt)))
	}
	if C.H5Sget_simple_extent_type(space) == C.H5S_NULL {
		a.Shape = []int{0}
	}
	t := a.storedType(c)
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
	return a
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

func (a *Array) storedType(c *call) C.hid_t {
	if a.attribute != 0 {
		return c.temp(C.H5Aget_type(a.attribute))
	}
	t := c.temp(C.H5Dget_type(a.owner.id))
	if a.field != "" {
		return c.temp(C.H5Tget_member_type(t, C.uint(C.H5Tget_member_index(t, c.text(a.field)))))
	}
	return t
}

// MaxBytes is the most that is allocated for an array read whole.
const MaxBytes = 1 << 30

// readAll returns every element as the memory type t, each being width values of T.
func readAll[T any](c *call, a *Array, t C.hid_t, width int) []T {
	var element T
	if a.Len() > MaxBytes/max(1, width*int(unsafe.Sizeof(element))) {
		c.fail(fmt.Errorf("claims the shape %v, past the limit of %d MiB", a.Shape, MaxBytes>>20))
	}
	if c.err != nil || a.Len() == 0 {
		return nil
	}
	values := make([]T, a.Len()*width)
	a.read(c, t, pointer(values), nil, nil)
	return values
}

// read fills dst with the block of that first corner and those extents. Without any, it reads all.
func (a *Array) read(c *call, t C.hid_t, dst unsafe.Pointer, at, count []int) {
	var memory, selection C.hid_t = C.H5S_ALL, C.H5S_ALL
	if len(count) > 0 {
		memory, selection = c.space(count), c.temp(C.H5Dget_space(a.owner.id))
		c.ok(C.H5Sselect_hyperslab(selection, C.H5S_SELECT_SET, &extents(at)[0], nil, &extents(count)[0], nil))
	}
	if a.field != "" {
		record := c.temp(C.H5Tcreate(C.H5T_COMPOUND, C.H5Tget_size(t)))
		c.ok(C.H5Tinsert(record, c.text(a.field), 0, t))
		t = record
	}
	if a.attribute != 0 {
		c.ok(C.H5Aread(a.attribute, t, dst))
	} else if c.err == nil {
		c.ok(C.H5Dread(a.owner.id, t, memory, selection, C.H5P_DEFAULT, dst))
	}
}

// as runs f if the array is of one of the classes, the first of which an error names.
func (a *Array) as(f func(c *call), classes ...Class) error {
	if a.Len() == 0 {
		return nil
	}
	if !slices.Contains(classes, a.Class) {
		return fmt.Errorf("%s: holds %v, where %v are needed", a.name, a.Class, classes[0])
	}
	return do(a.name, f)
}

// Floats returns all the numbers in row-major order. Booleans give 0 and 1.
func (a *Array) Floats() (values []float64, err error) {
	err = a.as(func(c *call) { values = readAll[float64](c, a, nativeType[float64](), 1) }, Float, Integer, Bool)
	return values, err
}

// readBlock is read for numbers.
func (a *Array) readBlock(dst []float64, at, count []int) error {
	return a.as(func(c *call) { a.read(c, nativeType[float64](), pointer(dst), at, count) }, Float, Integer)
}

// Ints returns all the integers in row-major order, clipped to the range of int64.
func (a *Array) Ints() (values []int64, err error) {
	err = a.as(func(c *call) { values = readAll[int64](c, a, nativeType[int64](), 1) }, Integer, Bool)
	return values, err
}

// Bytes returns all the numbers as they are stored.
func (a *Array) Bytes() (data []byte, err error) {
	err = a.as(func(c *call) { data = readAll[byte](c, a, a.storedType(c), a.Size) }, Integer, Float, Bool)
	return data, err
}

// Refs returns all the object references.
func (a *Array) Refs() (refs []Ref, err error) {
	err = a.as(func(c *call) { refs = readAll[Ref](c, a, C.H5T_STD_REF_OBJ_g, 1) }, Pointer)
	return refs, err
}

// Strings returns all the strings as stored, or the names of an enumeration's values.
func (a *Array) Strings() (values []string, err error) {
	err = a.as(func(c *call) {
		t := a.storedType(c)
		if a.Class == Text && C.H5Tis_variable_str(t) > 0 {
			t = c.temp(C.H5Tget_native_type(t, C.H5T_DIR_ASCEND))
			if texts := readAll[*C.char](c, a, t, 1); c.err == nil {
				values = seq.Map(texts, func(text *C.char) string { return C.GoString(text) })
				c.ok(C.nv_reclaim(t, c.space([]int{len(texts)}), pointer(texts)))
			}
			return
		}
		names, code := map[string]string{}, make([]byte, a.Size) // of an enumeration, by the bytes of the code
		for i, name := range memberNames(t) {
			c.ok(C.H5Tget_member_value(t, C.uint(i), pointer(code)))
			names[string(code)] = name
		}
		for cell := range slices.Chunk(readAll[byte](c, a, t, a.Size), max(1, a.Size)) {
			if text, _, _ := bytes.Cut(cell, []byte{0}); a.Class == Text {
				values = append(values, string(text))
			} else {
				values = append(values, names[string(cell)])
			}
		}
	}, Text, Enum, Bool)
	return values, err
}

// List returns element i of a dataset of class Sequence, counting in row-major order.
func (a *Array) List(i int) (values []float64, err error) {
	at := make([]int, len(a.Shape))
	for axis, extent := range slices.Backward(a.Shape) {
		at[axis], i = i%extent, i/extent
	}
	err = a.as(func(c *call) {
		t, list := c.temp(C.H5Tvlen_create(nativeType[float64]())), make([]C.hvl_t, 1)
		if a.read(c, t, pointer(list), at, slices.Repeat([]int{1}, len(at))); c.err == nil {
			values = slices.Clone(unsafe.Slice((*float64)(list[0].p), list[0].len))
			c.ok(C.nv_reclaim(t, c.space([]int{1}), pointer(list)))
		}
	}, Sequence)
	return values, err
}
