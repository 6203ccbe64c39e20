package sorters

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"testing"
)

// matWriter writes elements in a byte order.
type matWriter struct{ order binary.ByteOrder }

func (w matWriter) encode(values any) []byte {
	data, _ := binary.Append(nil, w.order, values)
	return data
}

// element uses the short form where it can, as MATLAB does.
func (w matWriter) element(kind uint32, values any) []byte {
	data := w.encode(values)
	if n := uint32(len(data)); n > 0 && n <= 4 {
		return slices.Concat(w.encode(n<<16|kind), data, make([]byte, 4-n))
	}
	return slices.Concat(w.encode([]uint32{kind, uint32(len(data))}), data, make([]byte, -len(data)&7))
}

func (w matWriter) variable(name string, flags uint32, shape []int32, values ...[]byte) []byte {
	head := [][]byte{w.element(6, []uint32{flags, 0}), w.element(5, shape), w.element(1, []byte(name))}
	return w.element(miMatrix, slices.Concat(append(head, values...)...))
}

// file holds a = [1 3 5; 2 4 6] and b = 7, doubles stored as integers; c = 1+2i; and s(1).y = [8 9], s(2).y = [], beside a field x.
func (w matWriter) file(compress bool) []byte {
	b := w.variable("b", mxDouble, []int32{1, 1}, w.element(2, []uint8{7}))
	file := slices.Concat(fmt.Appendf(nil, "%-124s", "MATLAB 5.0 MAT-file"), w.encode([]uint16{0x100, 'M'<<8 | 'I'}))
	for _, data := range [][]byte{
		b,
		w.variable("c", mxDouble|complexBit, []int32{1, 1}, w.element(9, 1.0), w.element(9, 2.0)),
		w.variable("s", mxStruct, []int32{1, 2}, w.element(5, int32(4)), w.element(1, []byte("x\x00\x00\x00y\x00\x00\x00")),
			b, w.variable("", mxSingle, []int32{1, 2}, w.element(7, []float32{8, 9})), b, w.element(miMatrix, []byte{})),
		w.variable("a", mxDouble, []int32{2, 3}, w.element(3, []int16{1, 2, 3, 4, 5, 6})),
	} {
		if compress {
			var packed bytes.Buffer
			z := zlib.NewWriter(&packed)
			_, _ = z.Write(data)
			_ = z.Close()
			data = append(w.encode([]uint32{miCompressed, uint32(packed.Len())}), packed.Bytes()...)
		}
		file = append(file, data...)
	}
	return file
}

// readAll returns what a file holds as text, with the first error.
func readAll(data []byte, atOnce int64) (string, error) {
	old, err := newMAT5(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err != nil {
		return "", err
	}
	old.atOnce = atOnce
	f := matFile{variables: old}
	defer f.Close() //nolint:errcheck // only read
	a, _ := f.columns("a", true, 2, 3)
	y, err := f.field("s", "y")
	text := fmt.Sprint(a, f.vector("b", true), f.vector("c", false), y, f.means("a", []float64{1, 1})[1])
	return text, cmp.Or(f.err, err)
}

func TestMAT5InEitherOrderAndHoweverItIsInflated(t *testing.T) {
	const want = "[[1 2] [3 4] [5 6]] [7] [] [[8 9] []] [[1.5 3.5 5.5] [1 3 5] [2 4 6]]"
	for _, w := range []matWriter{{binary.LittleEndian}, {binary.BigEndian}} {
		for _, atOnce := range []int64{0, 1 << 20} {
			for _, compress := range []bool{false, true} {
				data := w.file(compress)
				if got, err := readAll(data, atOnce); err != nil || got != want {
					t.Errorf("%v, %d, %v: got %s, %v", w, atOnce, compress, got, err)
				}
				data[len(data)-1] ^= 1 // in the checksum, if there is one
				if _, err := readAll(data, atOnce); (err != nil) != compress {
					t.Errorf("%v, %d, %v: a flipped bit gave %v", w, atOnce, compress, err)
				}
			}
		}
	}
}

// A sorter saves the waveforms of a channel without spikes as zeros(0, 64).
func TestAMatrixWithoutRowsHasNoMeans(t *testing.T) {
	w := matWriter{binary.LittleEndian}
	data := append(w.file(false), w.variable("spikes", mxDouble, []int32{0, 64}, w.element(9, []float64{}))...)
	variables, err := newMAT5(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err != nil {
		t.Fatal(err)
	}
	f := matFile{variables: variables}
	if means := f.means("spikes", nil); len(means) > 0 || f.err != nil {
		t.Errorf("got %v, %v", means, f.err)
	}
}

// The two ways of inflating agree.
func FuzzMAT5(f *testing.F) {
	for _, compress := range []bool{true, false} {
		f.Add(matWriter{binary.LittleEndian}.file(compress))
		f.Add(matWriter{binary.BigEndian}.file(compress))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		atOnce, err := readAll(data, 1<<30)
		if streamed, streamErr := readAll(data, 0); err == nil && streamErr == nil && streamed != atOnce {
			t.Errorf("got %s and %s", atOnce, streamed)
		}
	})
}
