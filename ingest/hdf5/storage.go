package hdf5

// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
)

// Array returns a dataset of at most limit values, all of which are truly there.
func (n *Node) Array(limit int) (*Array, error) {
	if n.Data == nil || n.Data.Class == Compound {
		members, _ := n.Members()
		return nil, n.Errorf("is not one dataset, but holds %s", label.List(members, 30))
	}
	if n.HasAttr("MATLAB_object_decode") { // a string, categorical or table, whose values are only handles
		return nil, n.Errorf("is a MATLAB %s, which only MATLAB can read; save it as numbers or with cellstr",
			label.List(n.Attr("MATLAB_class"), 1))
	}
	if n.Data.Len() > limit {
		return nil, n.Errorf("claims the shape %v, past the limit of %d values", n.Data.Shape, limit)
	}
	return n.Data, do(n.Path, func(c *call) { n.Data.locate(c) })
}

// storage says where a dataset's values are. Where it is plain (native numbers in one block, or in chunks with gzip
// and shuffle) we ask the library only for the bytes, and decode them outside the lock, so that goroutines truly read at once.
type storage struct {
	decode        format.Decoder // nil unless it is plain
	offset        int64          // of one block in the file
	chunk         []int          // the shape of a chunk, if there are any
	shuffle, gzip uint32         // each filter's bit in a chunk's mask of skipped filters; 0 if unused
}

// locate fails unless all the values can be had. The library fills in, without a word, whatever
// was never written, is past the end of external storage, or belongs to a virtual dataset's missing source.
func (a *Array) locate(c *call) (s storage) {
	id, plain, written := a.owner.id, false, true
	switch list := c.temp(C.H5Dget_create_plist(id)); {
	case C.H5Pget_layout(list) == C.H5D_VIRTUAL:
		c.fail(errors.New("is a virtual dataset, whose missing parts would read as zeros; store its values in the file"))
	case C.H5Pget_layout(list) == C.H5D_CHUNKED:
		plain, written = s.findFilters(c, list), s.findChunks(c, list, a)
	case C.H5Pget_external_count(list) > 0:
		a.checkExternal(c, list)
	case a.Len() > 0:
		size := int(C.H5Dget_storage_size(id))
		s.offset = int64(C.H5Dget_offset(id)) // compact data has no address, which reads as -1
		plain, written = s.offset > 0 && size/max(1, a.Size) == a.Len(), size > 0
	}
	if !written {
		c.fail(fmt.Errorf("some of its %d values were never written; write the file again", a.Len()))
	}
	stored := a.storedType(c)
	for kind, native := range natives {
		if plain && a.field == "" && C.H5Tequal(stored, native) > 0 {
			s.decode = format.Decoders[kind]
		}
	}
	return s
}

// checkExternal fails unless the raw files that hold the values are in the input's folder, and long enough.
func (a *Array) checkExternal(c *call, list C.hid_t) {
	left := min(int64(a.Len()), math.MaxInt64>>20) * int64(C.H5Tget_size(c.temp(C.H5Dget_type(a.owner.id))))
	for i := range C.H5Pget_external_count(list) {
		var text [4096]C.char
		var offset C.int64_t
		var size C.hsize_t
		c.ok(C.nv_external(list, C.uint(i), &text[0], C.size_t(len(text)-1), &offset, &size))
		name, used := C.GoString(&text[0]), int64(min(size, C.hsize_t(left)))
		if raw, err := a.owner.File.admit(name); err != nil {
			c.fail(fmt.Errorf("its external storage %w", err))
		} else if info, err := os.Stat(raw); err != nil || !info.Mode().IsRegular() || info.Size() < int64(offset)+used {
			c.fail(fmt.Errorf("its external storage %q is cut short; copy it again", name))
		}
		left -= used
	}
}

// findFilters reports whether we can undo them all.
func (s *storage) findFilters(c *call, list C.hid_t) (plain bool) {
	var rawEdges C.uint
	plain = c.ok(C.H5Pget_chunk_opts(list, &rawEdges)) && rawEdges == 0
	for i := range C.H5Pget_nfilters(list) {
		var name [64]C.char
		switch id := C.H5Pget_filter2(list, C.uint(i), nil, nil, nil, C.size_t(len(name)), &name[0], nil); {
		case c.ok(id) && C.H5Zfilter_avail(id) <= 0:
			c.fail(fmt.Errorf("needs the compression filter %d %q, which this HDF5 library lacks; "+
				"point HDF5_PLUGIN_PATH at that plugin, or write the file with gzip", id, C.GoString(&name[0])))
		case id == C.H5Z_FILTER_SHUFFLE && i == 0:
			s.shuffle = 1 << i
		case id == C.H5Z_FILTER_DEFLATE && s.gzip == 0:
			s.gzip = 1 << i
		default:
			plain = false
		}
	}
	return plain
}

// findChunks reports whether all are stored.
func (s *storage) findChunks(c *call, list C.hid_t, a *Array) (written bool) {
	var dims [C.H5S_MAX_RANK]C.hsize_t
	var stored C.hsize_t
	c.ok(C.H5Pget_chunk(list, C.H5S_MAX_RANK, &dims[0]))
	if a.Len() == 0 || !c.ok(C.H5Dget_num_chunks(a.owner.id, c.temp(C.H5Dget_space(a.owner.id)), &stored)) {
		return true
	}
	grid := make([]int, len(a.Shape))
	for axis, extent := range a.Shape {
		s.chunk = append(s.chunk, max(1, int(dims[axis])))
		grid[axis] = (extent-1)/s.chunk[axis] + 1
	}
	return stored >= C.hsize_t(elements(grid))
}

// byChunk reports whether to read with [storage.readChunk]. For small chunks, one call to the library beats one for each.
func (s *storage) byChunk() bool {
	return s.decode != nil && elements(s.chunk) >= 256 && elements(s.chunk) <= MaxBytes/8
}

var chunkBuffers = sync.Pool{New: func() any { return new([]byte) }}

// readChunk decodes the first len(dst) values of the chunk whose first corner is at.
func (s *storage) readChunk(a *Array, dst []float64, at []int) error {
	buffer, whole := chunkBuffers.Get().(*[]byte), elements(s.chunk)*a.Size
	defer chunkBuffers.Put(buffer)
	var data []byte        // as it is stored, after room for it to be inflated
	var skipped C.uint32_t // the filters that its writer left out
	err := do("", func(c *call) {
		var size C.hsize_t
		if c.ok(C.H5Dget_chunk_storage_size(a.owner.id, &extents(at)[0], &size)) && size > 0 && size <= C.hsize_t(16*elements(s.chunk)) {
			*buffer = slices.Grow((*buffer)[:0], whole+int(size))
			data = (*buffer)[whole : whole+int(size)]
			c.ok(C.nv_read_chunk(a.owner.id, &extents(at)[0], &skipped, pointer(data), C.size_t(size)))
		}
	})
	if err == nil && data != nil && s.gzip&^uint32(skipped) != 0 {
		data, err = (*buffer)[:whole], format.Inflate((*buffer)[:whole], data)
	}
	if err == nil && len(data) != whole {
		err = errors.New("wrong size")
	}
	if err != nil {
		return fmt.Errorf("%s: the chunk at %v is damaged: %w", a.name, at, err)
	}
	if s.shuffle&^uint32(skipped) != 0 {
		data = unshuffle(format.Bytes(dst)[:len(dst)*a.Size], data, a.Size)
	}
	s.decode(dst, data, a.Size)
	return nil
}

// unshuffle fills dst with the first values of src, which holds byte 0 of every
// value, then byte 1, and so on.
func unshuffle(dst, src []byte, size int) []byte {
	stride, n := len(src)/size, len(dst)/size
	for b := range size {
		for i, x := range src[b*stride:][:n] {
			dst[i*size+b] = x
		}
	}
	return dst
}
