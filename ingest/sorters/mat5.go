package sorters

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zlib"

	"neurovenn/ingest/format"
)

// A MAT-file of version 5, which MATLAB's save writes by default, is a header and then elements: a tag, with a type and a
// size, and data. A variable is an element, compressed or not, whose data are elements: flags, shape, name and values.
const (
	headerBytes, tagBytes                  = 128, 8
	miMatrix, miCompressed                 = 14, 15
	mxStruct, mxDouble, mxSingle, mxUint64 = 2, 6, 7, 15 // classes, of which those from mxDouble are numbers
	classBits, complexBit                  = 0xff, 0x800

	maxVariables   = 100_000
	maxRatio       = 1032 // that deflate can reach
	maxStructBytes = 64 << 20
)

// miNumbers are the types in which numbers are stored, whatever their class.
var miNumbers = map[uint32]reflect.Type{
	1: reflect.TypeFor[int8](), 2: reflect.TypeFor[uint8](), 3: reflect.TypeFor[int16](), 4: reflect.TypeFor[uint16](),
	5: reflect.TypeFor[int32](), 6: reflect.TypeFor[uint32](), 12: reflect.TypeFor[int64](), 13: reflect.TypeFor[uint64](),
	7: reflect.TypeFor[float32](), 9: reflect.TypeFor[float64](),
}

// errVersion is the error for a file that does not begin as version 5 does.
var errVersion = errors.New("not a MAT-file of version 5")

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is cut short or damaged (%s); copy or download it again", fmt.Sprintf(format, args...))
}

// element is a type and data, from which further elements can be taken in turn.
type element struct {
	kind  uint32
	data  *io.SectionReader
	order binary.ByteOrder
	taken int64 // bytes
	cut   bool  // one that was taken ran past the end
}

func (e *element) next() *element {
	var tag [tagBytes]byte
	_, err := e.data.ReadAt(tag[:], e.taken)
	kind, start, size := e.order.Uint32(tag[:]), e.taken+tagBytes, int64(e.order.Uint32(tag[4:]))
	switch {
	case kind>>16 != 0: // up to four bytes share the tag's eight
		kind, start, size, e.taken = kind&0xffff, start-4, min(4, int64(kind>>16)), start
	case kind == miCompressed:
		e.taken = start + size
	default:
		e.taken = start + (size+7)&^7
	}
	if err != nil || start+size > e.data.Size() {
		kind, size, e.cut = 0, 0, true
	}
	return &element{kind: kind, data: io.NewSectionReader(e.data, start, size), order: e.order}
}

// head returns the first bytes of the data, which are all of a shape or a list of names.
func (e *element) head() []byte {
	data, _ := io.ReadAll(io.NewSectionReader(e.data, 0, 1<<16))
	return data
}

// words returns the head as 32-bit numbers.
func (e *element) words() (words []int) {
	for data := e.head(); len(data) >= 4; data = data[4:] {
		words = append(words, int(e.order.Uint32(data)))
	}
	return words
}

// variable takes what a variable begins with. An object has other things there, which make no name that we ask for.
func (e *element) variable() (flags int, shape []int, name string) {
	flags, shape = append(e.next().words(), 0)[0], e.next().words()
	return flags, shape, string(e.next().head())
}

// numbers returns a variable's values, or nil unless they are real numbers.
func (e *element) numbers(name string) (_ *array, single bool, _ error) {
	flags, shape, _ := e.variable()
	if class := flags & classBits; class < mxDouble || class > mxUint64 || flags&complexBit != 0 {
		return nil, false, nil
	}
	values := e.next()
	a := &array{Name: name, Shape: shape, file: values.data, kind: miNumbers[values.kind], bigEndian: e.order == binary.BigEndian}
	if slices.Contains(shape, 0) {
		return a, false, nil
	} else if a.kind != nil {
		a.size = int(a.kind.Size())
	}
	if a.kind == nil || a.measure() != nil || int64(a.n*a.size) != values.data.Size() {
		return nil, false, damaged("%s claims the shape %v", name, shape)
	}
	return a, flags&classBits == mxSingle, nil
}

// mat5 is an open file. Its variables are read one at a time.
type mat5 struct {
	variables map[string]*element
	atOnce    int64      // a larger variable is inflated as a stream into a temporary file, at half the speed
	buffer    *[]byte    // holds the latest of the others
	files     []*os.File // to close
}

var inflateBuffers = sync.Pool{New: func() any { return new([]byte) }}

// newMAT5 follows the tags, which must lead exactly to the file's end.
func newMAT5(data *io.SectionReader) (*mat5, error) {
	var header [headerBytes]byte
	_, _ = data.ReadAt(header[:], 0)
	orders := map[string]binary.ByteOrder{"\x00\x01IM": binary.LittleEndian, "\x01\x00MI": binary.BigEndian}
	file := element{data: data, order: orders[string(header[124:])], taken: headerBytes}
	if file.order == nil {
		return nil, errVersion
	}
	f := &mat5{variables: map[string]*element{}, atOnce: 128 << 20, buffer: inflateBuffers.Get().(*[]byte)}
	for count := 1; file.taken < data.Size(); count++ {
		at, v := file.taken, file.next()
		if file.cut {
			return nil, damaged("variable %d runs past its end", count)
		} else if v.kind != miMatrix && v.kind != miCompressed || count > maxVariables {
			return nil, damaged("no variable begins at byte %d", at)
		}
		start, _, _ := v.start()
		if _, _, name := start.variable(); start.cut {
			return nil, damaged("variable %d has no name", count)
		} else if f.variables[name] == nil {
			f.variables[name] = v
		}
	}
	return f, nil
}

// start returns the beginning of a variable's data. If it is compressed, it also returns its whole stream, and the length of that.
func (e *element) start() (start *element, stream io.Reader, length int64) {
	if start = (&element{data: e.data, order: e.order}); e.kind != miCompressed {
		return start, nil, 0
	}
	head, n := make([]byte, 1<<10), 0
	stream, err := zlib.NewReader(io.NewSectionReader(e.data, 0, e.data.Size()))
	if err == nil {
		n, _ = io.ReadFull(stream, head)
	}
	start.data = io.NewSectionReader(bytes.NewReader(head), tagBytes, int64(max(0, n-tagBytes)))
	return start, io.MultiReader(bytes.NewReader(head[:n]), stream), tagBytes + int64(e.order.Uint32(head[4:]))
}

// open returns a variable, inflated, or nil if there is none of that name. It lasts until the next is opened.
func (f *mat5) open(name string) (*element, error) {
	stored := f.variables[name]
	if stored == nil {
		return nil, nil
	}
	v, stream, length := stored.start()
	size, failed := stored.data.Size(), damaged("%s fails its checksum", name)
	switch {
	case stream == nil:
	case length > maxRatio*size:
		return nil, failed
	case length+size > f.atOnce:
		file, n, err := spill(io.LimitReader(stream, length+1), failed)
		if f.files = append(f.files, file); err != nil || n != length {
			return nil, cmp.Or(err, failed)
		}
		v.data = io.NewSectionReader(file, tagBytes, length-tagBytes)
	default:
		*f.buffer = slices.Grow((*f.buffer)[:0], int(length+size))
		inflated, packed := (*f.buffer)[:length], (*f.buffer)[length:length+size]
		if _, err := stored.data.ReadAt(packed, 0); err != nil || format.Inflate(inflated, packed) != nil {
			return nil, failed
		}
		v.data = io.NewSectionReader(bytes.NewReader(inflated), tagBytes, length-tagBytes)
	}
	return v, nil
}

func (f *mat5) Close() error {
	inflateBuffers.Put(f.buffer)
	closeAll(f.files)
	return nil
}

func (f *mat5) matrix(name string) (*matrix, error) {
	v, err := f.open(name)
	if v == nil {
		return nil, err
	}
	a, single, err := v.numbers(name)
	if a == nil || len(a.Shape) != 2 {
		return nil, cmp.Or(err, errNoMatrix)
	}
	lines := func(visit func([]float64, int, int)) error {
		return a.lines(a.Shape[0], func(values []float64, line int) { visit(values, line, 0) })
	}
	return &matrix{rows: a.Shape[0], columns: a.Shape[1], single: single, transposed: true, lines: lines}, nil
}

// field reads a struct, whose values are the width of a name, the fields' names, and then each field of each element as a variable.
func (f *mat5) field(name, field string) (values [][]float64, _ error) {
	v, err := f.open(name)
	if v == nil {
		return nil, err
	}
	flags, _, _ := v.variable()
	if flags&classBits != mxStruct {
		return nil, nil
	}
	width, names := append(v.next().words(), 0)[0], v.next().head()
	fields, total := slices.Collect(slices.Chunk(names, max(1, width))), 0
	for i := 0; v.taken < v.data.Size() && len(fields) > 0; i++ {
		member := v.next()
		if own, _, _ := strings.Cut(string(fields[i%len(fields)]), "\x00"); own != field {
			continue
		}
		a, _, err := member.numbers(name)
		var numbers []float64
		if a != nil && a.Len() > 0 {
			if total += 8 * a.Len(); total > maxStructBytes {
				return nil, nil
			}
			numbers, err = a.Floats(a.Len())
		}
		if values = append(values, numbers); err != nil || 8*len(values) > maxStructBytes {
			return nil, err
		}
	}
	if v.cut {
		return nil, damaged("%s runs past its end", name)
	}
	return values, nil
}
