package sorters

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"codeberg.org/sbinet/npyio/npy"

	"neurovenn/ingest/format"
	"neurovenn/recording"
)

// maxHeader is far above the 10,000 bytes that NumPy itself accepts.
const maxHeader = 1 << 16

// array is numbers, text or records of one size in a file, or one field of those records.
type array struct {
	Name    string
	Shape   []int
	Fortran bool // the first axis varies fastest

	file         *io.SectionReader
	kind         reflect.Type
	descr        string // NumPy's name for the type
	bigEndian    bool
	offset       int64 // of the first value
	size, stride int   // of a value, and from one to the next
	n            int
}

// newArray opens a .npy file. npyio parses its header and type; the values, which it would decode one at a time, are read in bulk.
func newArray(name string, file *io.SectionReader) (*array, error) {
	a := &array{Name: name, file: file}
	if err := a.readHeader(); err != nil {
		return nil, a.Errorf("not a NumPy array that can be read (%.100q); copy it again", err)
	}
	if err := a.measure(); err != nil {
		return nil, err
	}
	return a, nil
}

// measure counts the values, and checks that all are there.
func (a *array) measure() error {
	a.n, a.stride = 1, a.size
	for _, extent := range a.Shape {
		if extent < 0 || extent > 0 && a.n > math.MaxInt/extent {
			return a.Errorf("claims the shape %v", a.Shape)
		}
		a.n *= extent
	}
	if a.size > 0 && int64(a.n) > (a.file.Size()-a.offset)/int64(a.size) {
		return a.Errorf("is cut short: it claims the shape %v, but has %d bytes; copy it again", a.Shape, a.file.Size())
	}
	return nil
}

func (a *array) readHeader() (err error) {
	defer guard(&err)
	var head [12]byte
	if _, err := a.file.ReadAt(head[:], 0); err != nil || head[6] > 1 && binary.LittleEndian.Uint32(head[8:]) > maxHeader {
		return errors.New("no header")
	}
	file := io.NewSectionReader(a.file, 0, a.file.Size())
	r, err := npy.NewReader(asVersion2(file))
	if err != nil {
		return err
	}
	a.offset, _ = file.Seek(0, io.SeekCurrent)
	a.Shape, a.Fortran, a.descr = r.Header.Descr.Shape, r.Header.Descr.Fortran, strings.Trim(r.Header.Descr.Type, `'"`)
	a.kind, a.bigEndian = npy.TypeFrom(a.descr), strings.HasPrefix(a.descr, ">")
	switch a.kind.Kind() {
	case reflect.Interface: // pickled objects have no fixed size
	case reflect.String:
		if a.size, err = strconv.Atoi(strings.TrimLeft(a.descr, "<>|=US")); a.size < 1 || a.size > maxHeader {
			return errors.New("text of no usable width")
		}
		if a.isUnicode() {
			a.size *= 4
		}
	case reflect.Struct:
		for field := range a.kind.Fields() {
			if a.size += int(field.Type.Size()); format.Decoders[field.Type.Kind()] == nil || strings.Contains(a.descr, ">") {
				return errors.New("records of other than little-endian numbers")
			}
		}
	default:
		a.size = int(a.kind.Size())
	}
	return err
}

// asVersion2 lets npyio read version 3, which only says that its header is UTF-8.
func asVersion2(file io.Reader) io.Reader {
	var start [7]byte
	if _, _ = io.ReadFull(file, start[:]); start[6] == 3 {
		start[6] = 2
	}
	return io.MultiReader(bytes.NewReader(start[:]), file)
}

// guard turns the panics with which npyio meets a damaged file into errors.
func guard(err *error) {
	if recover() != nil {
		*err = errors.New("damaged")
	}
}

func (a *array) isUnicode() bool { return strings.Contains(a.descr, "U") }

// Errorf returns an error that begins with the array's name.
func (a *array) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", a.Name, fmt.Errorf(format, args...))
}

// Len returns the number of values.
func (a *array) Len() int { return a.n }

// IsVector reports whether at most one extent is above 1.
func (a *array) IsVector() bool { return a.n <= 1 || slices.Contains(a.Shape, a.n) }

// IsNumeric reports whether [array.Read] applies.
func (a *array) IsNumeric() bool {
	return format.Decoders[a.kind.Kind()] != nil && !strings.HasSuffix(a.descr, "f2")
}

// IsSingle reports whether the values are float32.
func (a *array) IsSingle() bool { return a.kind.Kind() == reflect.Float32 }

// Field returns one field of an array of records.
func (a *array) Field(name string) (*array, error) {
	f := *a
	if a.kind.Kind() == reflect.Struct {
		for field := range a.kind.Fields() {
			if f.kind, f.size = field.Type, int(field.Type.Size()); field.Tag.Get("npy") == name {
				return &f, nil
			}
			f.offset += int64(f.size)
		}
	}
	return nil, a.Errorf("has no field %s", name)
}

// npyStretch is how many bytes are read at a time, which a core's cache holds.
const npyStretch = 1 << 18

var npyBuffers = sync.Pool{New: func() any { return new([npyStretch]byte) }}

// each calls visit with the bytes of n values from start, a stretch at a time and in the machine's byte order.
func (a *array) each(start, n int, visit func(raw []byte, done, n int)) error {
	if start < 0 || n > a.n-start || a.stride == 0 {
		return a.Errorf("has no %d values from position %d", n, start)
	}
	buffer := npyBuffers.Get().(*[npyStretch]byte)
	defer npyBuffers.Put(buffer)
	word := a.size
	if a.isUnicode() {
		word = 4
	}
	swap := a.bigEndian == (binary.NativeEndian.Uint16([]byte{1, 0}) == 1) && !strings.Contains(a.descr, "S")
	for done, step := 0, npyStretch/a.stride; done < n; done += step {
		raw := buffer[:(min(step, n-done)-1)*a.stride+a.size]
		if _, err := a.file.ReadAt(raw, a.offset+int64(start+done)*int64(a.stride)); err != nil {
			return a.Errorf("its values cannot be read: %w", err)
		}
		for at := 0; swap && at < len(raw); at += word {
			slices.Reverse(raw[at:][:word])
		}
		visit(raw, done, min(step, n-done))
	}
	return nil
}

// Read fills dst with the numbers from position start. Goroutines may call it at once.
func (a *array) Read(dst []float64, start int) error {
	if !a.IsNumeric() {
		return a.Errorf("holds %.40q, where numbers are needed", a.descr)
	}
	decode := format.Decoders[a.kind.Kind()]
	return a.each(start, len(dst), func(raw []byte, done, n int) { decode(dst[done:][:n], raw, a.stride) })
}

// lines calls visit with each run of so many numbers, in turn.
func (a *array) lines(length int, visit func(values []float64, line int)) error {
	return format.Blocks(max(1, npyStretch/8/length)*length, []format.Vector{a}, func(block [][]float64, start int) error {
		for at := 0; at < len(block[0]); at += length {
			visit(block[0][at:][:length], (start+at)/length)
		}
		return nil
	})
}

// Floats returns all the numbers, of which there may be at most limit.
func (a *array) Floats(limit int) ([]float64, error) {
	if a.n > limit {
		return nil, a.Errorf("has the shape %v, past the limit of %d values", a.Shape, limit)
	}
	values := make([]float64, a.n)
	return values, a.Read(values, 0)
}

// Texts calls visit with each of n texts from position start.
func (a *array) Texts(start, n int, visit func(i int, text string)) error {
	if a.kind.Kind() != reflect.String {
		return a.Errorf("holds %.40q, where text is needed", a.descr)
	}
	decoded := map[string]string{}
	return a.each(start, n, func(raw []byte, done, n int) {
		for i := range n {
			value := raw[i*a.stride:][:a.size]
			text, known := decoded[string(value)]
			if !known {
				if text = string(value); a.isUnicode() {
					text = string(unsafe.Slice((*rune)(unsafe.Pointer(&value[0])), a.size/4))
				}
				text = strings.TrimRight(text, "\x00")
				decoded[string(value)] = text
			}
			visit(done+i, text)
		}
	})
}

// Column returns a vector with a value for each unit.
func (a *array) Column(name string) (c recording.Column, err error) {
	if c.Name, c.Single = name, a.IsSingle(); !a.IsVector() || a.n > recording.MaxUnits {
		return c, a.Errorf("has the shape %v, where a value for each unit is needed", a.Shape)
	}
	switch a.kind.Kind() {
	case reflect.String:
		c.Texts = make([]string, a.n)
		return c, a.Texts(0, a.n, func(i int, text string) { c.Texts[i] = text })
	case reflect.Interface:
		if c.Texts, err = a.objects(); err != nil || len(c.Texts) != a.n {
			return c, a.Errorf("holds Python objects other than text; save it with astype(str)")
		}
		return c, nil
	}
	if c.Numbers, err = a.Floats(a.n); a.kind.Kind() == reflect.Bool {
		for _, x := range c.Numbers {
			c.Flags = append(c.Flags, x != 0)
		}
		c.Numbers = nil
	}
	return c, err
}

// objects returns pickled values as text. npyio runs no code to read them.
func (a *array) objects() (texts []string, err error) {
	defer guard(&err)
	const maxBytes = 16 << 20
	var pickled npy.Array
	if err := npy.Read(asVersion2(io.NewSectionReader(a.file, 0, min(a.file.Size(), maxBytes))), &pickled); err != nil {
		return nil, err
	}
	for _, value := range reflect.Indirect(reflect.ValueOf(pickled.Data())).Seq2() {
		switch value := value.Interface().(type) {
		case string, int, float64, bool:
			texts = append(texts, fmt.Sprint(value))
		case nil:
			texts = append(texts, "")
		}
	}
	return texts, nil
}
