package ingest_test

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"unsafe"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
)

// The types that other writers store, as the datatype messages of the HDF5 file format.

const shuffle = 2 // the filter

// message has a version and a class, the first two bytes of that class's flags, a size and properties.
func message(version, class, flags, moreFlags byte, size int, properties ...[]byte) []byte {
	head := binary.LittleEndian.AppendUint32([]byte{version<<4 | class, flags, moreFlags, 0}, uint32(size))
	return append(head, slices.Concat(properties...)...)
}

func encoded(message []byte, n int, data []byte) hdf5.Value {
	return hdf5.Encoded(append([]byte{3, 0}, message...), n, data) // 3 is the kind of message
}

// numberType takes 0 for little-endian and 1 for big-endian.
func numberType[T int8 | int16 | float32 | float64](order byte) []byte {
	const integer, float, signed, impliedOne = 0, 1, 8, 0x20
	switch size := binary.Size(T(0)); size {
	case 4:
		return message(1, float, impliedOne|order, 31, size, []byte{0, 0, 32, 0, 23, 8, 0, 23, 127, 0, 0, 0})
	case 8:
		return message(1, float, impliedOne|order, 63, size, []byte{0, 0, 64, 0, 52, 11, 0, 52, 0xff, 3, 0, 0})
	default:
		return message(1, integer, signed|order, 0, size, []byte{0, 0, byte(8 * size), 0})
	}
}

func unwritten(n int) hdf5.Value { return encoded(numberType[float64](0), n, nil) }

func bigEndian[T int16 | float64](values []T) hdf5.Value {
	data, _ := binary.Append(nil, binary.BigEndian, values)
	return encoded(numberType[T](1), len(values), data)
}

func padded(text string, width int) []byte {
	return append([]byte(text), make([]byte, width)...)[:width]
}

// fixedStrings are each cut or padded with NUL.
func fixedStrings(width int, values ...string) hdf5.Value {
	const class, padWithNUL = 3, 1
	cells := each(values, func(_ int, text string) []byte { return padded(text, width) })
	return encoded(message(1, class, padWithNUL, 0, width), len(values), slices.Concat(cells...))
}

// enums are of an enumeration whose i-th name has the code i.
func enums(names []string, codes ...int8) hdf5.Value {
	const class = 8
	cells := each(names, func(_ int, name string) []byte { return padded(name, len(name)/8*8+8) })
	numbers := each(names, func(i int, _ string) byte { return byte(i) })
	kind := message(1, class, byte(len(names)), 0, 1, numberType[int8](0), slices.Concat(cells...), numbers)
	return encoded(kind, len(codes), format.Bytes(codes))
}

// bools are as h5py stores them.
func bools(values ...bool) hdf5.Value {
	return enums([]string{"FALSE", "TRUE"}, each(format.Bytes(values), func(_ int, b byte) int8 { return int8(b) })...)
}

// pointedAt keeps from the garbage collector what the library is given only by its address.
var pointedAt [][]byte

func address(data []byte) uint64 {
	pointedAt = append(pointedAt, data)
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(data))))
}

const variableLength = 9 // the class

// sequences are lists of any length.
func sequences[T float32 | float64](lists ...[]T) hdf5.Value {
	cells := each(lists, func(_ int, list []T) [2]uint64 { return [2]uint64{uint64(len(list)), address(format.Bytes(list))} })
	return encoded(message(1, variableLength, 0, 0, 16, numberType[T](0)), len(lists), format.Bytes(cells))
}

// records have a field of variable-length UTF-8 and a field of numbers.
func records(textField string, texts []string, numberField string, numbers []float64) hdf5.Value {
	const class, isString, inUTF8 = 6, 1, 1
	type record struct {
		text   uint64
		number float64
	}
	cells := each(texts, func(i int, text string) record { return record{address(padded(text, len(text)+1)), numbers[i]} })
	kind := message(3, class, 2, 0, 16,
		[]byte(textField), []byte{0, 0}, message(1, variableLength, isString, inUTF8, 8, numberType[int8](0)),
		[]byte(numberField), []byte{0, 8}, numberType[float64](0)) // after each name's NUL is the field's offset
	return encoded(kind, len(cells), format.Bytes(cells))
}

func TestEveryTypeComesBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "types.h5")
	writeHDF5(t, path, hdf5.Format{}, func(w *hdf5.Writer) {
		w.Dataset("/ints", bigEndian([]int16{-1, 2, 3, 4}).Shaped(2, 2))
		w.Dataset("/fixed", fixedStrings(3, "ab", "abc"))
		w.Dataset("/flags", bools(true, false))
		w.Dataset("/kinds", enums([]string{"su", "mu"}, 1, 0))
		w.Dataset("/lists", sequences([]float32{1}, nil, []float32{2, 3}, nil).Shaped(2, 2))
		w.Dataset("/rows", records("a", []string{"x", "顔"}, "b", []float64{1, 2}))
	})
	f, err := hdf5.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close() //nolint:errcheck // only read
	data := func(path string) *hdf5.Array { return f.Top.Peek(path).Data }
	for _, c := range [][2]string{
		{fmt.Sprint(data("/ints").Ints()), "[-1 2 3 4] <nil>"},
		{fmt.Sprint(data("/fixed").Strings()), "[ab abc] <nil>"},
		{fmt.Sprint(data("/flags").Class), "booleans"},
		{fmt.Sprint(data("/flags").Floats()), "[1 0] <nil>"},
		{fmt.Sprint(data("/kinds").Strings()), "[mu su] <nil>"},
		{fmt.Sprint(data("/lists").List(1)), "[] <nil>"},
		{fmt.Sprint(data("/lists").List(2)), "[2 3] <nil>"},
		{fmt.Sprint(data("/rows").Fields), "[a b]"},
		{fmt.Sprint(data("/rows/a").Strings()), "[x 顔] <nil>"},
		{fmt.Sprint(data("/rows/b").Floats()), "[1 2] <nil>"},
	} {
		same(t, c[0], c[1])
	}
}
