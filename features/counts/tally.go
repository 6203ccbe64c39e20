package counts

import "unsafe"

// MaxSpans limits the spans of a Grid.
const MaxSpans = 8

// Tally holds a count for each span.
type Tally [MaxSpans]int32

// words views a tally as two counts to a word. None is negative, so none carries into the next.
func (t *Tally) words() *[MaxSpans / 2]uint64 { return (*[MaxSpans / 2]uint64)(unsafe.Pointer(t)) }

// Add adds other's counts to t's.
func (t *Tally) Add(other *Tally) {
	a, b := t.words(), other.words()
	a[0], a[1], a[2], a[3] = a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]
}

// byteTally is a Tally of at most 255 spikes, with a byte for each count.
type byteTally uint64

func (t *Tally) bytes() byteTally {
	w := t.words()
	return byteTally(w[0] | w[1]<<8 | w[2]<<16 | w[3]<<24)
}

func (t *Tally) addBytes(b byteTally) {
	const low = 0xff<<32 | 0xff
	w := t.words()
	w[0] += uint64(b) & low
	w[1] += uint64(b>>8) & low
	w[2] += uint64(b>>16) & low
	w[3] += uint64(b>>24) & low
}
