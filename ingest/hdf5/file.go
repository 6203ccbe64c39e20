package hdf5

// #include "shim.h"
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
)

// Why a file cannot be opened.
var (
	ErrBusy    = errors.New("HDF5 marks the file as open for writing")
	ErrNotHDF5 = errors.New("not an HDF5 file")
	ErrCut     = errors.New("the file is cut short")
)

// File is a file open for reading.
type File struct {
	id  C.hid_t
	raw *os.File // for reads that need no lock
}

// Open opens a file for reading.
func Open(path string) (*File, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, ErrNotHDF5
	}
	raw, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{raw: raw}
	err = ErrBusy
	if !heldByWriter(raw) {
		err = do("", func(c *call) { f.id = c.keep(C.nv_open_file(c.text(path), c.temp(C.nv_file_access(0)))) })
	}
	if err != nil {
		_ = raw.Close()
		return nil, classify(err)
	}
	return f, nil
}

// classify tells failures to open apart, which the library does only in words.
func classify(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "already open for write"), strings.Contains(text, "unable to lock file") && strings.Contains(strings.ToLower(text), syscall.EWOULDBLOCK.Error()):
		return ErrBusy
	case strings.Contains(text, "signature not found"):
		return ErrNotHDF5
	case strings.Contains(text, "truncated file"):
		return fmt.Errorf("%w (%w)", ErrCut, err)
	}
	return err
}

// heldByWriter reports whether the superblock bears a writer's mark that counts.
// From version 3 it always does. In earlier ones, which h5py and pynwb
// write, old libraries left it set, so it counts only while the writer's lock
// is held.
func heldByWriter(f *os.File) bool {
	var block [21]byte
	// A user block, such as MATLAB's header, moves the superblock to 512, 1024, 2048 and so on.
	for at := int64(0); !bytes.HasPrefix(block[:], []byte("\x89HDF\r\n\x1a\n")); at = max(512, 2*at) {
		if _, err := f.ReadAt(block[:], at); err != nil {
			return false
		}
	}
	version, flags := block[8], block[11]
	if version < 2 {
		flags = block[20]
	}
	if marked := flags&1 != 0; !marked || version >= 3 {
		return marked
	}
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if err == nil {
		_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// Close closes the file, and every object opened in it.
func (f *File) Close() error {
	return errors.Join(do("", func(c *call) { c.ok(C.H5Fclose(f.id)) }), f.raw.Close())
}

// Link is what a name in a group stands for. A hard link has neither field.
type Link struct {
	File   string // the other file, for an external link
	Target string // the path that a soft or external link leads to
}

// Link returns the link at path, whose parent must be a group, and whether there is one.
func (f *File) Link(path string) (link Link, found bool, err error) {
	err = do(path, func(c *call) {
		name := c.text(path)
		if exists := C.H5Lexists(f.id, name, linkAccess); !c.ok(exists) || exists == 0 {
			return
		}
		found = true
		var kind C.H5L_type_t
		var size C.size_t
		if !c.ok(C.nv_link_info(f.id, name, linkAccess, &kind, &size)) || kind == C.H5L_TYPE_HARD {
			return
		}
		value := C.calloc(size+1, 1)
		defer C.free(value)
		if !c.ok(C.H5Lget_val(f.id, name, value, size, linkAccess)) {
			return
		}
		if kind == C.H5L_TYPE_SOFT {
			link.Target = C.GoString((*C.char)(value))
			return
		}
		var file, target *C.char
		c.ok(C.H5Lunpack_elink_val(value, size, nil, &file, &target)) //nolint:gocritic // cgo's own pointer check
		link = Link{C.GoString(file), C.GoString(target)}
	})
	return link, found, err
}

// Object opens the group or dataset at path.
func (f *File) Object(path string) (*Object, error) {
	o := &Object{file: f, name: path}
	return o, do(path, func(c *call) {
		name := c.text(path)
		if o.id = C.H5Oopen(f.id, name, linkAccess); o.id < 0 {
			// A dataset that is open with its external storage opens again only the same way.
			if c.ok(-1); strings.Contains(c.err.Error(), "external file prefix") {
				c.err = nil
				o.id = c.keep(C.H5Dopen2(f.id, name, c.temp(C.nv_dataset_access(1, 0))))
			}
		}
		if o.describe(c); o.Data != nil {
			o.reopen(c, name)
		}
	})
}

// reopen sets a dataset's access properties, which take effect only on opening.
// A vector may be read in parts, so its cache holds a large chunk. Any other
// dataset is read whole, and needs none.
func (o *Object) reopen(c *call, path *C.char) {
	creation := c.temp(C.H5Dget_create_plist(o.id))
	external := min(1, C.H5Pget_external_count(creation))
	if !c.ok(external) || external == 0 && C.H5Pget_layout(creation) != C.H5D_CHUNKED {
		return
	}
	var cache C.size_t
	if slices.Contains(o.Data.Shape, o.Data.Len()) {
		cache = 64 << 20
	}
	c.ok(C.H5Oclose(o.id))
	o.id = c.keep(C.H5Dopen2(o.file.id, path, c.temp(C.nv_dataset_access(external, cache))))
}

// Ref identifies an object within its file.
type Ref uint64

// Deref opens the object that ref points at. Errors call it name.
func (f *File) Deref(ref Ref, name string) (*Object, error) {
	o := &Object{file: f, name: name}
	return o, do(name, func(c *call) {
		o.id = c.keep(C.nv_dereference(f.id, C.hobj_ref_t(ref)))
		o.describe(c)
	})
}
