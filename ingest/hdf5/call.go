// Package hdf5 binds the HDF Group's C library, 1.10.5 or later, and reads datasets as columns.
//
// It is safe for concurrent use: one lock guards the library. Failures come
// back as errors, and the library prints nothing. Files are read without file
// locks, and a link to another file is followed only within the input's folder.
package hdf5

// #cgo pkg-config: hdf5
// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"neurovenn/ingest/format"
	"neurovenn/internal/seq"
)

// library guards libhdf5, whose state belongs to the whole process.
var library sync.Mutex

var setUp = sync.OnceFunc(func() {
	C.H5open()
	natives = map[reflect.Kind]C.hid_t{
		reflect.Int8: C.H5T_NATIVE_INT8_g, reflect.Uint8: C.H5T_NATIVE_UINT8_g,
		reflect.Int16: C.H5T_NATIVE_INT16_g, reflect.Uint16: C.H5T_NATIVE_UINT16_g,
		reflect.Int32: C.H5T_NATIVE_INT32_g, reflect.Uint32: C.H5T_NATIVE_UINT32_g,
		reflect.Int64: C.H5T_NATIVE_INT64_g, reflect.Uint64: C.H5T_NATIVE_UINT64_g,
		reflect.Float32: C.H5T_NATIVE_FLOAT_g, reflect.Float64: C.H5T_NATIVE_DOUBLE_g,
	}
	var major, minor, release C.uint
	C.H5get_libversion(&major, &minor, &release)
	version, objectAccess = fmt.Sprintf("%d.%d.%d", major, minor, release), C.nv_object_access()
	C.nv_register_lzf() // if this fails, the filter is reported as missing
})

// What setUp learns or makes.
var (
	version      string
	natives      map[reflect.Kind]C.hid_t // the machine's own types of number
	objectAccess C.hid_t                  // how every object is opened; making such a list takes longer than a look-up does
)

// tooNew matches how the library refuses a structure of a later version than it knows.
var tooNew = regexp.MustCompile(`(?i)(bad|wrong|unknown|unsupported|incorrect|invalid) .*version|version .*(out of bounds|exceeds)`)

// call is one turn at the library. It keeps the first failure, so a run of C
// calls needs one check at its end: later calls on an invalid identifier fail
// harmlessly.
type call struct {
	err      error
	cleanups []func()
}

// do runs f with the library to itself, and names what in any failure.
func do(what string, f func(c *call)) error {
	library.Lock()
	defer library.Unlock()
	// Thread-safe builds keep the error stack, and whether to print it, by thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	setUp()
	C.H5Eset_auto2(C.H5E_DEFAULT, nil, nil)

	var c call
	f(&c)
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	if c.err != nil && what != "" {
		return fmt.Errorf("%s: %w", what, c.err)
	}
	return c.err
}

func (c *call) fail(err error) { c.err = cmp.Or(c.err, err) }

// ok reports whether all is well so far, given the latest C result.
func (c *call) ok(status C.int) bool {
	if status < 0 && c.err == nil {
		var text [512]C.char
		C.nv_last_error(&text[0], C.size_t(len(text)))
		c.err = errors.New("HDF5 library: " + C.GoString(&text[0]))
		if tooNew.MatchString(c.err.Error()) {
			c.err = fmt.Errorf("the file seems to be from a newer HDF5 than this program's %s (%w); "+
				"build it with a later libhdf5, or write the file without libver='latest'", version, c.err)
		}
	}
	return c.err == nil
}

// keep checks an identifier that outlives the call.
func (c *call) keep(id C.hid_t) C.hid_t {
	c.ok(C.int(min(id, 0)))
	return id
}

// temp checks an identifier, and releases it when the call ends.
func (c *call) temp(id C.hid_t) C.hid_t {
	if c.keep(id) >= 0 {
		c.cleanups = append(c.cleanups, func() { c.ok(C.H5Idec_ref(id)) })
	}
	return id
}

// text returns s as a C string that lasts until the call ends.
func (c *call) text(s string) *C.char {
	p := C.CString(s)
	c.cleanups = append(c.cleanups, func() { C.free(unsafe.Pointer(p)) })
	return p
}

func (c *call) space(shape []int) C.hid_t {
	return c.temp(C.H5Screate_simple(C.int(len(shape)), unsafe.SliceData(extents(shape)), nil)) // a scalar if there are no extents
}

func nativeType[T format.Number]() C.hid_t { return natives[reflect.TypeFor[T]().Kind()] }

func pointer[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func extents(shape []int) []C.hsize_t {
	return seq.Map(shape, func(n int) C.hsize_t { return C.hsize_t(n) })
}

// Version returns the version of the C library in use.
func Version() string {
	setUp()
	return version
}
