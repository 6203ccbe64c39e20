package hdf5

// #include "shim.h"
import "C"

import (
	"fmt"
	"math"
)

// Layout says where a dataset's values are, and whether they can be had. The
// library fills in, without a word, whatever was never written, is past the end
// of external storage, or belongs to a virtual dataset's missing source.
type Layout struct {
	Virtual       bool      // mapped from other datasets
	Unwritten     bool      // some values were never stored
	MissingFilter string    // a filter that this build of the library lacks
	External      []Segment // raw files that hold the values

	chunk   []int
	filters []int // in the order of writing
}

// Segment is the part of a raw file that a dataset uses.
type Segment struct {
	File string // relative to the folder of the HDF5 file, unless absolute
	End  int64  // the least size that the file must have
}

// Layout returns how a dataset is stored.
func (a *Array) Layout() (l Layout, err error) {
	err = do(a.name, func(c *call) { l = a.layout(c) })
	return l, err
}

func (a *Array) layout(c *call) (l Layout) {
	list := c.temp(C.H5Dget_create_plist(a.owner.id))
	switch C.H5Pget_layout(list) {
	case C.H5D_VIRTUAL:
		l.Virtual = true
	case C.H5D_CONTIGUOUS:
		l.External = a.segments(c, list)
		l.Unwritten = a.Len() > 0 && l.External == nil && C.H5Dget_storage_size(a.owner.id) == 0
	case C.H5D_CHUNKED:
		l.chunk, l.Unwritten = a.chunks(c, list)
		l.filters, l.MissingFilter = filters(c, list)
	}
	return l
}

func (a *Array) segments(c *call, list C.hid_t) (segments []Segment) {
	left := min(int64(a.Len()), math.MaxInt64>>20) * int64(C.H5Tget_size(c.temp(C.H5Dget_type(a.owner.id))))
	for i := range C.H5Pget_external_count(list) {
		var name [4096]C.char
		var offset C.int64_t
		var size C.hsize_t
		c.ok(C.nv_external(list, C.uint(i), &name[0], C.size_t(len(name)-1), &offset, &size))
		used := int64(min(size, C.hsize_t(left)))
		left -= used
		segments = append(segments, Segment{C.GoString(&name[0]), int64(offset) + used})
	}
	return segments
}

func (a *Array) chunks(c *call, list C.hid_t) (shape []int, unwritten bool) {
	var dims [C.H5S_MAX_RANK]C.hsize_t
	var stored C.hsize_t
	c.ok(C.H5Pget_chunk(list, C.H5S_MAX_RANK, &dims[0]))
	if a.Len() == 0 || !c.ok(C.H5Dget_num_chunks(a.owner.id, c.temp(C.H5Dget_space(a.owner.id)), &stored)) {
		return nil, false
	}
	grid := make([]int, len(a.Shape))
	for axis, extent := range a.Shape {
		shape = append(shape, max(1, int(dims[axis])))
		grid[axis] = (extent-1)/shape[axis] + 1
	}
	return shape, stored < C.hsize_t(elements(grid))
}

func filters(c *call, list C.hid_t) (ids []int, missing string) {
	for i := range C.H5Pget_nfilters(list) {
		var name [64]C.char
		var flags C.uint
		var parameters C.size_t
		id := C.H5Pget_filter2(list, C.uint(i), &flags, &parameters, nil, C.size_t(len(name)), &name[0], nil)
		ids = append(ids, int(id))
		if c.ok(id) && C.H5Zfilter_avail(id) <= 0 {
			missing = fmt.Sprintf("%d %q", id, C.GoString(&name[0]))
		}
	}
	return ids, missing
}
