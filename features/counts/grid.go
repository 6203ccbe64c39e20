// Package counts counts spikes around onsets, in whole nanoseconds and half-open spans.
package counts

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"neurovenn/recording"
)

// Grid cuts the reach of a trial at every edge of a bin or a window, so that
// one look-up tells everything that a spike counts towards.
type Grid struct {
	Reach    recording.Span
	BinEdges []recording.Time
	shift    uint             // (time − reach.Start) >> shift indexes firstIn
	firstIn  [gridSize]uint16 // the first piece that each cell of time touches
	pieces   [gridSize]piece  // the last is all that lies past the reach
}

// With cells far finer than pieces, a spike is nearly always in its cell's first piece.
// Tables of a fixed size need no bounds checks.
const gridSize = 1 << 13

type piece struct {
	end  recording.Time // from reach.Start
	bin  int
	adds byteTally
}

// NewGrid returns a grid for at most 8,000 bins of one width, and for spans within reach.
func NewGrid(reach recording.Span, bin recording.Time, spans ...recording.Span) *Grid {
	g := &Grid{Reach: reach, shift: uint(bits.Len64(uint64(reach.Length() / gridSize)))}
	for t := reach.Start; t < reach.End; t += bin {
		g.BinEdges = append(g.BinEdges, t)
	}
	g.BinEdges = append(g.BinEdges, reach.End)

	edges := slices.Clone(g.BinEdges)
	for _, s := range spans {
		edges = append(edges, s.Start, s.End)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i, start := range edges[:len(edges)-1] {
		var adds Tally
		for k, s := range spans {
			if s.Start <= start && start < s.End {
				adds[k] = 1
			}
		}
		g.pieces[i] = piece{edges[i+1] - reach.Start, int((start - reach.Start) / bin), adds.bytes()}
	}
	g.pieces[len(edges)-1] = piece{end: math.MaxInt64, bin: len(g.BinEdges) - 1}
	at := 0
	for cell := range g.firstIn {
		for g.pieces[at].end <= recording.Time(cell)<<g.shift {
			at++
		}
		g.firstIn[cell] = uint16(at)
	}
	return g
}

// From returns the spikes at or after t. It is quick when few are skipped.
func From(spikes []recording.Time, t recording.Time) []recording.Time {
	if len(spikes) > 4 && spikes[4] >= t {
		// The sign bits count those before t, with no branch to mispredict.
		return spikes[-((spikes[0]-t)>>63 + (spikes[1]-t)>>63 + (spikes[2]-t)>>63 + (spikes[3]-t)>>63):]
	}
	step := 8
	for step < len(spikes) && spikes[step] < t {
		spikes, step = spikes[step:], 2*step
	}
	i, _ := slices.BinarySearch(spikes[:min(step, len(spikes))], t)
	return spikes[i:]
}

// Within returns those of the ascending spikes that lie in span. It is quick when few are before its end.
func Within(spikes []recording.Time, span recording.Span) []recording.Time {
	spikes = From(spikes, span.Start)
	return spikes[:len(spikes)-len(From(spikes, span.End))]
}

// Find is [Within] for a span anywhere among the spikes. It starts from where a steady rate would put the span.
func Find(spikes []recording.Time, span recording.Span) []recording.Time {
	if len(spikes) < 2 || span.Start <= spikes[0] {
		return Within(spikes, span)
	}
	last := len(spikes) - 1
	at := int(min(float64(span.Start-spikes[0])/float64(spikes[last]-spikes[0]+1), 1) * float64(last))
	for step := 8; spikes[at] >= span.Start; step *= 2 {
		at = max(at-step, 0)
	}
	return Within(spikes[at:], span)
}

// Histogram adds the spikes in span to cells that divide it equally. It returns
// the spikes from the start of span on, for use with a later one.
func Histogram(cells []int32, spikes []recording.Time, span recording.Span) []recording.Time {
	spikes = From(spikes, span.Start)
	for _, t := range spikes {
		if t >= span.End {
			break
		}
		cells[(t-span.Start)*recording.Time(len(cells))/span.Length()]++
	}
	return spikes
}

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
