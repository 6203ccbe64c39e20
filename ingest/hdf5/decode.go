package hdf5

// #include "shim.h"
import "C"

import (
	"encoding/binary"
	"unsafe"
)

// decoder converts, in place, the stored values packed at the start of a slice's memory.
type decoder func([]float64)

// decoderFor returns the decoder of a stored type, or nil if it is not a native one.
func decoderFor(t C.hid_t) decoder {
	for native, decode := range map[C.hid_t]decoder{
		nativeType[float64](): func([]float64) {},
		nativeType[float32](): widen[float32],
		nativeType[int64]():   widen[int64],
		nativeType[uint64]():  widen[uint64],
		nativeType[int32]():   widen[int32],
		nativeType[uint32]():  widen[uint32],
		nativeType[int16]():   widen[int16],
		nativeType[uint16]():  widen[uint16],
	} {
		if C.H5Tequal(t, native) > 0 {
			return decode
		}
	}
	return nil
}

// widen works backwards, so that no value is overwritten before it is read.
func widen[T Number](values []float64) {
	packed := unsafe.Slice((*T)(pointer(values)), len(values))
	for i := len(values) - 1; i >= 0; i-- {
		values[i] = float64(packed[i])
	}
}

// unshuffle fills dst with the first values of src, which holds byte 0 of every
// value, then byte 1, and so on.
func unshuffle(dst, src []byte, size int) {
	stride, n, done := len(src)/size, len(dst)/size, 0
	if size == 8 {
		done = n &^ 7
		transpose8(dst[:done*8], src, stride)
	}
	for b := range size {
		for i, x := range src[b*stride:][done:n] {
			dst[(done+i)*size+b] = x
		}
	}
}

// transpose8 unshuffles eight 8-byte values at a time, as an 8×8 byte matrix
// whose off-diagonal blocks of 4, 2 and 1 are swapped in turn.
func transpose8(dst, src []byte, stride int) {
	swap := func(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
		t := (a>>shift ^ b) & mask
		return a ^ t<<shift, b ^ t
	}
	const by4, by2, by1 = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
	le := binary.LittleEndian
	for i := 0; len(dst) >= 64; i, dst = i+8, dst[64:] {
		r0, r4 := swap(le.Uint64(src[i:]), le.Uint64(src[i+4*stride:]), 32, by4)
		r1, r5 := swap(le.Uint64(src[i+stride:]), le.Uint64(src[i+5*stride:]), 32, by4)
		r2, r6 := swap(le.Uint64(src[i+2*stride:]), le.Uint64(src[i+6*stride:]), 32, by4)
		r3, r7 := swap(le.Uint64(src[i+3*stride:]), le.Uint64(src[i+7*stride:]), 32, by4)
		r0, r2 = swap(r0, r2, 16, by2)
		r1, r3 = swap(r1, r3, 16, by2)
		r4, r6 = swap(r4, r6, 16, by2)
		r5, r7 = swap(r5, r7, 16, by2)
		r0, r1 = swap(r0, r1, 8, by1)
		r2, r3 = swap(r2, r3, 8, by1)
		r4, r5 = swap(r4, r5, 8, by1)
		r6, r7 = swap(r6, r7, 8, by1)
		le.PutUint64(dst[0:], r0)
		le.PutUint64(dst[8:], r1)
		le.PutUint64(dst[16:], r2)
		le.PutUint64(dst[24:], r3)
		le.PutUint64(dst[32:], r4)
		le.PutUint64(dst[40:], r5)
		le.PutUint64(dst[48:], r6)
		le.PutUint64(dst[56:], r7)
	}
}
