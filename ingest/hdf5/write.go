package hdf5

// #include "shim.h"
import "C"

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"neurovenn/ingest/format"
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
	Chunk    []int // the shape of a chunk, which any filter needs
	Shuffle  bool
	Gzip     int    // level, from 1 to 9; 0 for none
	Filter   int    // the number of a further filter, which is skipped if the library lacks it
	External string // a file, named from the working directory, that takes the raw data
	Empty    bool   // declare the dataset, but write none of its values
}

// Create starts a file at path, replacing any that is there.
func Create(path string) (*Writer, error) { return CreateAs(path, Format{}) }

// CreateAs is Create with a choice of format.
func CreateAs(path string, as Format) (*Writer, error) {
	var w Writer
	err := do(path, func(c *call) {
		var latest C.int
		if as.Latest {
			latest = 1
		}
		creation := c.temp(C.nv_file_creation())
		c.ok(C.H5Pset_userblock(creation, C.hsize_t(as.UserBlock)))
		w.id = c.keep(C.nv_create_file(c.text(path), creation, c.temp(C.nv_file_access(latest))))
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
		if s.Empty {
			v.count = elements(v.shape)
		}
		memory, stored, space, data := v.prepare(c, w.id)
		creation := s.properties(c)
		if c.err != nil {
			return
		}
		id := c.temp(C.H5Dcreate2(w.id, c.text(path), stored, space, c.temp(C.nv_link_creation()), creation, C.H5P_DEFAULT))
		if v.count > 0 && !s.Empty {
			c.ok(C.H5Dwrite(id, memory, C.H5S_ALL, C.H5S_ALL, C.H5P_DEFAULT, data))
		}
	})
}

func (s Storage) properties(c *call) C.hid_t {
	list := c.temp(C.nv_dataset_creation())
	if len(s.Chunk) > 0 {
		c.ok(C.H5Pset_chunk(list, C.int(len(s.Chunk)), &extents(s.Chunk)[0]))
	}
	if s.Shuffle {
		c.ok(C.H5Pset_shuffle(list))
	}
	if s.Gzip > 0 {
		c.ok(C.H5Pset_deflate(list, C.uint(s.Gzip)))
	}
	if s.Filter != 0 {
		c.ok(C.H5Pset_filter(list, C.H5Z_filter_t(s.Filter), C.H5Z_FLAG_OPTIONAL, 0, nil))
	}
	if s.External != "" {
		c.ok(C.H5Pset_external(list, c.text(s.External), 0, ^C.hsize_t(0)))
	}
	return list
}

// Attr gives the object at path a new attribute.
func (w *Writer) Attr(path, name string, v Value) {
	w.do(path+" attribute "+name, func(c *call) {
		memory, stored, space, data := v.prepare(c, w.id)
		if c.err != nil {
			return
		}
		object := c.temp(C.H5Oopen(w.id, c.text(path), C.H5P_DEFAULT))
		id := c.temp(C.H5Acreate2(object, c.text(name), stored, space, C.H5P_DEFAULT, C.H5P_DEFAULT))
		if v.count > 0 {
			c.ok(C.H5Awrite(id, memory, data))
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

// Number is a type that HDF5 stores as it is.
type Number = format.Number

// Value is the content of a dataset or an attribute, ready to be written.
type Value struct {
	count     int
	shape     []int // empty for a scalar
	bigEndian bool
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

// BigEndian returns numbers that are stored with their most significant byte first.
func (v Value) BigEndian() Value {
	v.bigEndian = true
	return v
}

// Numbers returns a vector of numbers. It does not copy them.
func Numbers[T Number](values []T) Value {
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
		texts := make([]*C.char, len(values))
		for i, s := range values {
			texts[i] = c.text(s)
		}
		return t, format.Bytes(texts)
	})
}

// FixedStrings returns a vector of strings, each cut or padded with NUL to width bytes.
func FixedStrings(width int, values ...string) Value {
	return vector(len(values), func(c *call, _ C.hid_t) (C.hid_t, []byte) {
		t := c.temp(C.H5Tcopy(C.H5T_C_S1_g))
		c.ok(C.H5Tset_size(t, C.size_t(width)))
		c.ok(C.H5Tset_strpad(t, C.H5T_STR_NULLPAD))
		data := make([]byte, width*len(values))
		for i, s := range values {
			copy(data[i*width:][:width], s)
		}
		return t, data
	})
}

// Enums returns a vector of an enumeration whose i-th name has the code i.
func Enums(names []string, codes ...int8) Value { return enums(names, format.Bytes(codes)) }

func enums(names []string, codes []byte) Value {
	return vector(len(codes), func(c *call, _ C.hid_t) (C.hid_t, []byte) {
		t := c.temp(C.H5Tenum_create(nativeType[int8]()))
		for i, name := range names {
			c.ok(C.H5Tenum_insert(t, c.text(name), pointer([]int8{int8(i)})))
		}
		return t, codes
	})
}

// Bools returns a vector of booleans, as h5py stores them.
func Bools(values ...bool) Value { return enums([]string{"FALSE", "TRUE"}, format.Bytes(values)) }

// References returns a vector of references to objects that are already in the file.
func References(paths ...string) Value {
	return vector(len(paths), func(c *call, file C.hid_t) (C.hid_t, []byte) {
		refs := make([]Ref, len(paths))
		for i, path := range paths {
			refs[i] = c.refer(file, path)
		}
		return C.H5T_STD_REF_OBJ_g, format.Bytes(refs)
	})
}

// Reference returns one reference to an object that is already in the file.
func Reference(path string) Value { return References(path).Shaped() }

// Sequences returns a vector whose elements are lists of numbers of any length.
func Sequences[T Number](lists ...[]T) Value {
	return vector(len(lists), func(c *call, _ C.hid_t) (C.hid_t, []byte) {
		elements := make([]C.hvl_t, len(lists))
		for i, list := range lists {
			p := C.CBytes(format.Bytes(list))
			c.later(func() { C.free(p) })
			elements[i] = C.hvl_t{len: C.size_t(len(list)), p: p}
		}
		return c.temp(C.H5Tvlen_create(nativeType[T]())), format.Bytes(elements)
	})
}

// Records returns a vector of a compound type, from one vector for each named field.
func Records(names []string, fields ...Value) Value {
	n := fields[0].count
	return vector(n, func(c *call, file C.hid_t) (C.hid_t, []byte) {
		t, width := c.temp(C.H5Tcreate(C.H5T_COMPOUND, 1)), 0
		rows := make([][]byte, n)
		for i, field := range fields {
			member, data := field.encode(c, file)
			size := int(C.H5Tget_size(member))
			c.ok(C.H5Tset_size(t, C.size_t(width+size)))
			c.ok(C.H5Tinsert(t, c.text(names[i]), C.size_t(width), member))
			width += size
			for row := range rows {
				rows[row] = append(rows[row], data[row*size:][:size]...)
			}
		}
		return t, slices.Concat(rows...)
	})
}

// prepare returns what writing v takes: its types in memory and in the file, its dataspace and its data.
func (v Value) prepare(c *call, file C.hid_t) (memory, stored, space C.hid_t, data unsafe.Pointer) {
	if elements(v.shape) != v.count {
		c.fail(fmt.Errorf("%d values do not fill the shape %v", v.count, v.shape))
	}
	memory, content := v.encode(c, file)
	stored = c.temp(C.H5Tcopy(memory))
	if v.bigEndian {
		c.ok(C.H5Tset_order(stored, C.H5T_ORDER_BE))
	}
	return memory, stored, c.space(v.shape), pointer(content)
}
