package hdf5

// #include "shim.h"
import "C"

import (
	"cmp"
	"fmt"

	"neurovenn/ingest/format"
	"neurovenn/internal/seq"
)

// Writer builds a new file. Objects are named by absolute paths, and missing
// parent groups are made on the way. After a failure it writes no more, and
// Close returns that failure.
type Writer struct {
	id  C.hid_t
	err error
}

// Format says how a new file is laid out. The zero value is what h5py writes.
type Format struct {
	UserBlock int  // bytes left free at the start: 0, or a power of two from 512
	Latest    bool // use the library's newest structures
}

// Storage says how a dataset is laid out. The zero value is one contiguous block.
type Storage struct {
	Chunk    []int  // the shape of a chunk, which any filter needs
	Filters  []int  // the numbers of those that come before gzip; one that the library lacks is skipped
	Gzip     int    // level, from 1 to 9; 0 for none
	External string // a file, named from the working directory, that takes the raw data
}

// Create starts a file at path, replacing any that is there.
func Create(path string) (*Writer, error) { return CreateAs(path, Format{}) }

// CreateAs is Create with a choice of format.
func CreateAs(path string, as Format) (*Writer, error) {
	var w Writer
	err := do(path, func(c *call) {
		creation := c.temp(C.nv_file_creation())
		c.ok(C.H5Pset_userblock(creation, C.hsize_t(as.UserBlock)))
		w.id = c.keep(C.nv_create_file(c.text(path), creation, c.temp(C.nv_file_access(C.bool(as.Latest)))))
	})
	return &w, err
}

func (w *Writer) do(path string, f func(c *call)) {
	if w.err == nil {
		w.err = do(path, f)
	}
}

// Close finishes the file, and returns the first failure in writing it.
func (w *Writer) Close() error {
	return cmp.Or(w.err, do("", func(c *call) { c.ok(C.H5Fclose(w.id)) }))
}

// Group makes a group.
func (w *Writer) Group(path string) {
	w.do(path, func(c *call) {
		c.temp(C.H5Gcreate2(w.id, c.text(path), c.temp(C.nv_link_creation()), c.temp(C.nv_group_creation()), C.H5P_DEFAULT))
	})
}

// Dataset writes a contiguous dataset.
func (w *Writer) Dataset(path string, v Value) { w.DatasetAs(path, v, Storage{}) }

// DatasetAs is Dataset with a choice of storage.
func (w *Writer) DatasetAs(path string, v Value, s Storage) {
	w.do(path, func(c *call) {
		t, data := v.prepare(c, w.id)
		id := c.temp(C.H5Dcreate2(w.id, c.text(path), t, c.space(v.shape), c.temp(C.nv_link_creation()), s.properties(c), C.H5P_DEFAULT))
		if c.err == nil && len(data) > 0 {
			c.ok(C.H5Dwrite(id, t, C.H5S_ALL, C.H5S_ALL, C.H5P_DEFAULT, pointer(data)))
		}
	})
}

func (s Storage) properties(c *call) C.hid_t {
	list := c.temp(C.nv_dataset_creation())
	if len(s.Chunk) > 0 {
		c.ok(C.H5Pset_chunk(list, C.int(len(s.Chunk)), &extents(s.Chunk)[0]))
	}
	for _, filter := range s.Filters {
		c.ok(C.H5Pset_filter(list, C.H5Z_filter_t(filter), C.H5Z_FLAG_OPTIONAL, 0, nil))
	}
	if s.Gzip > 0 {
		c.ok(C.H5Pset_deflate(list, C.uint(s.Gzip)))
	}
	if s.External != "" {
		c.ok(C.H5Pset_external(list, c.text(s.External), 0, ^C.hsize_t(0)))
	}
	return list
}

// Attr gives the object at path a new attribute.
func (w *Writer) Attr(path, name string, v Value) {
	w.do(path+" attribute "+name, func(c *call) {
		t, data := v.prepare(c, w.id)
		object := c.temp(C.H5Oopen(w.id, c.text(path), C.H5P_DEFAULT))
		id := c.temp(C.H5Acreate2(object, c.text(name), t, c.space(v.shape), C.H5P_DEFAULT, C.H5P_DEFAULT))
		if c.err == nil && len(data) > 0 {
			c.ok(C.H5Awrite(id, t, pointer(data)))
		}
	})
}

// SoftLink makes path another name for target.
func (w *Writer) SoftLink(path, target string) {
	w.do(path, func(c *call) {
		c.ok(C.H5Lcreate_soft(c.text(target), w.id, c.text(path), c.temp(C.nv_link_creation()), C.H5P_DEFAULT))
	})
}

// ExternalLink makes path a name for target in another file.
func (w *Writer) ExternalLink(path, file, target string) {
	w.do(path, func(c *call) {
		c.ok(C.H5Lcreate_external(c.text(file), c.text(target), w.id, c.text(path), c.temp(C.nv_link_creation()), C.H5P_DEFAULT))
	})
}

// Value is the content of a dataset or an attribute, ready to be written.
type Value struct {
	count int
	shape []int // empty for a scalar
	// encode returns the element type and the elements as the library takes them.
	encode func(c *call, file C.hid_t) (C.hid_t, []byte)
}

func vector(n int, encode func(*call, C.hid_t) (C.hid_t, []byte)) Value {
	return Value{count: n, shape: []int{n}, encode: encode}
}

// Shaped returns v with another shape, in row-major order. No extents make a scalar.
func (v Value) Shaped(shape ...int) Value {
	v.shape = shape
	return v
}

// Numbers returns a vector of numbers. It does not copy them.
func Numbers[T format.Number](values []T) Value {
	return vector(len(values), func(*call, C.hid_t) (C.hid_t, []byte) { return nativeType[T](), format.Bytes(values) })
}

// Strings returns a vector of variable-length UTF-8 strings.
func Strings(values ...string) Value { return variableStrings(values, C.H5T_CSET_UTF8) }

// ASCII returns a vector of variable-length strings marked as ASCII, as NWB's dates are.
func ASCII(values ...string) Value { return variableStrings(values, C.H5T_CSET_ASCII) }

// String returns one variable-length UTF-8 string.
func String(value string) Value { return Strings(value).Shaped() }

func variableStrings(values []string, encoding C.H5T_cset_t) Value {
	return vector(len(values), func(c *call, _ C.hid_t) (C.hid_t, []byte) {
		t := c.temp(C.H5Tcopy(C.H5T_C_S1_g))
		c.ok(C.H5Tset_size(t, C.H5T_VARIABLE))
		c.ok(C.H5Tset_cset(t, encoding))
		return t, format.Bytes(seq.Map(values, c.text))
	})
}

// References returns a vector of references to objects that are already in the file.
func References(paths ...string) Value {
	return vector(len(paths), func(c *call, file C.hid_t) (C.hid_t, []byte) {
		return C.H5T_STD_REF_OBJ_g, format.Bytes(seq.Map(paths, func(path string) Ref { return c.refer(file, path) }))
	})
}

// Reference returns one reference to an object that is already in the file.
func Reference(path string) Value { return References(path).Shaped() }

// Encoded returns a vector of n elements of any other type, which is given as H5Tencode gives it.
// Without data, they are declared but not written.
func Encoded(datatype []byte, n int, data []byte) Value {
	return vector(n, func(c *call, _ C.hid_t) (C.hid_t, []byte) {
		return c.temp(C.nv_decode_type(pointer(datatype), C.size_t(len(datatype)))), data
	})
}

// prepare is encode for values that must fill their shape.
func (v Value) prepare(c *call, file C.hid_t) (C.hid_t, []byte) {
	if elements(v.shape) != v.count {
		c.fail(fmt.Errorf("%d values do not fill the shape %v", v.count, v.shape))
	}
	return v.encode(c, file)
}
