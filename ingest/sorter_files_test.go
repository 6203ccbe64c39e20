package ingest_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
)

// writeFile writes a file, and the folders above it.
func writeFile[T string | []byte](t testing.TB, path string, content T) {
	t.Helper()
	noError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	noError(t, os.WriteFile(path, []byte(content), 0o666))
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func littleEndian[T format.Number](values ...T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// npyFile returns a NumPy file with the given type, such as '<u8', and shape, such as (5, 1).
func npyFile[T format.Number](descr, shape string, fortran bool, values []T) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n",
		descr, map[bool]string{true: "True", false: "False"}[fortran], shape)
	data := littleEndian(values...)
	if strings.Contains(descr, ">") {
		data, _ = binary.Append(nil, binary.BigEndian, values)
	}
	return slices.Concat([]byte("\x93NUMPY\x01\x00"), littleEndian(uint16(len(header))), []byte(header), data)
}

// npyVector returns a NumPy file of one axis.
func npyVector[T format.Number](descr string, values []T) []byte {
	return npyFile("'"+descr+"'", fmt.Sprintf("(%d,)", len(values)), false, values)
}

// matVariable is a MATLAB matrix of doubles, given by its columns, or a struct array, given by its fields.
type matVariable struct {
	Name     string
	Columns  [][]float64
	Fields   []string
	Elements [][]matVariable
}

// matRow returns a variable of one row.
func matRow(name string, values ...float64) matVariable {
	return matVariable{Name: name, Columns: slices.Collect(slices.Chunk(values, 1))}
}

func (v matVariable) shape() (rows, columns int) {
	if len(v.Columns) == 0 {
		return 0, 0
	}
	return len(v.Columns[0]), len(v.Columns)
}

func element(kind uint32, data []byte) []byte {
	return slices.Concat(littleEndian(kind, uint32(len(data))), data, make([]byte, -len(data)&7))
}

func (v matVariable) encode() []byte {
	const int8s, int32s, uint32s, doubles, matrix, structClass, doubleClass, nameBytes = 1, 5, 6, 9, 14, 2, 6, 32
	rows, columns := v.shape()
	class, body := uint32(doubleClass), element(doubles, littleEndian(slices.Concat(v.Columns...)...))
	if v.Fields != nil {
		names := make([]byte, nameBytes*len(v.Fields))
		for i, field := range v.Fields {
			copy(names[i*nameBytes:], field)
		}
		class, rows, columns = structClass, 1, len(v.Elements)
		body = append(littleEndian[uint32](4<<16|int32s, nameBytes), element(int8s, names)...)
		for _, field := range slices.Concat(v.Elements...) {
			body = append(body, field.encode()...)
		}
	}
	return element(matrix, slices.Concat(element(uint32s, littleEndian(class, 0)), element(int32s, littleEndian(int32(rows), int32(columns))),
		element(int8s, []byte(v.Name)), body))
}

// mat5 returns a MAT-file of version 5.
func mat5(compress bool, variables ...matVariable) []byte {
	file := fmt.Appendf(nil, "%-116s%s\x00\x01IM", "MATLAB 5.0 MAT-file", make([]byte, 8))
	for _, v := range variables {
		data := v.encode()
		if compress {
			var packed bytes.Buffer
			w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
			_, _ = w.Write(data)
			_ = w.Close()
			data = append(littleEndian(15, uint32(packed.Len())), packed.Bytes()...)
		}
		file = append(file, data...)
	}
	return file
}

// withString puts a variable of MATLAB's class string before a file's others, and the block of its data after them.
func withString(file []byte) []byte {
	const int8s, uint32s, matrix, opaqueClass = 1, 6, 14, 17
	object := element(matrix, slices.Concat(element(uint32s, littleEndian[uint32](opaqueClass, 0)),
		element(int8s, []byte("note")), element(int8s, []byte("MCOS")), element(int8s, []byte("string")), matRow("", 1, 2).encode()))
	file = slices.Concat(file[:128], object, file[128:])
	copy(file[116:], littleEndian(uint64(len(file))))
	return append(file, matRow("", 0, 1).encode()...)
}

// mat73 writes matrices as a MAT-file of version 7.3.
func mat73(t testing.TB, path string, variables ...matVariable) {
	writeHDF5(t, path, hdf5.Format{UserBlock: 512}, func(w *hdf5.Writer) {
		for _, v := range variables {
			rows, columns := v.shape()
			if rows == 0 {
				w.Dataset("/"+v.Name, hdf5.Numbers([]uint64{0, 0}))
				w.Attr("/"+v.Name, "MATLAB_empty", scalar[uint8](1))
			} else {
				w.DatasetAs("/"+v.Name, hdf5.Numbers(slices.Concat(v.Columns...)).Shaped(columns, rows),
					hdf5.Storage{Chunk: []int{columns, min(rows, 500)}, Gzip: 1})
			}
			w.Attr("/"+v.Name, "MATLAB_class", fixedStrings(6, "double").Shaped())
		}
	})
}

func writeHDF5(t testing.TB, path string, format hdf5.Format, fill func(*hdf5.Writer)) {
	noError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	w, err := hdf5.CreateAs(path, format)
	noError(t, err)
	fill(w)
	noError(t, w.Close())
}
