package simd

import "unsafe"

// RisingNanoseconds converts some of the first seconds, each to the whole nanoseconds
// nearest to it, and returns how many. Those rise, and lie within ±2³¹ s.
// It leaves the rest to the caller, which on other processors is all of them.
func RisingNanoseconds[T ~int64](dst []T, seconds []float64) int {
	if dst = dst[:len(seconds)]; !hasAVX2 || len(seconds) < 4 {
		return 0
	}
	return nanoseconds4((*int64)(unsafe.Pointer(&dst[0])), &seconds[0], len(seconds)&^3)
}
