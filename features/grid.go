package features

import (
	"math/bits"
	"slices"

	"neurovenn/features/internal/selective"
	"neurovenn/recording"
)

// The spans in which each trial's spikes are counted.
const (
	inBaseline = iota
	inWindow
	inParts // the first of the default test's parts of the window

	counters = 8
)

// tally holds the counters two to a word, so that a spike costs four additions.
type tally [counters / 2]uint64

// grid cuts the reach of a trial at every edge of a bin or a window, so that
// one look-up tells everything that a spike counts towards.
type grid struct {
	reach    recording.Span
	binEdges []recording.Time
	pieces   []piece
	shift    uint     // (time − reach.Start) >> shift indexes firstIn
	firstIn  []uint16 // the first piece that each cell of time touches
}

type piece struct {
	end  recording.Time // from reach.Start
	bin  int
	adds tally
}

func newGrid(opt Options) grid {
	g := grid{reach: opt.Reach()}
	for t := g.reach.Start; t < g.reach.End; t += opt.Bin {
		g.binEdges = append(g.binEdges, t)
	}
	g.binEdges = append(g.binEdges, g.reach.End)

	parts := selective.Parts(opt.Window)
	spans := append([]recording.Span{inBaseline: opt.Baseline, inWindow: opt.Window}, parts[:]...)
	edges := slices.Clone(g.binEdges)
	for _, s := range spans {
		edges = append(edges, s.Start, s.End)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i, start := range edges[:len(edges)-1] {
		p := piece{end: edges[i+1] - g.reach.Start, bin: int((start - g.reach.Start) / opt.Bin)}
		for k, s := range spans {
			if s.Start <= start && start < s.End {
				p.adds[k/2] |= 1 << (k % 2 * 32)
			}
		}
		g.pieces = append(g.pieces, p)
	}

	// With cells far finer than pieces, a spike is nearly always in its cell's first piece.
	g.shift = uint(bits.Len(uint(g.reach.Length()) / uint(128*len(g.pieces))))
	for start, p := recording.Time(0), 0; start < g.reach.Length(); start += 1 << g.shift {
		for g.pieces[p].end <= start {
			p++
		}
		g.firstIn = append(g.firstIn, uint16(p))
	}
	return g
}

// count adds to bins the spikes within reach of onset, and returns their tally.
// The spikes ascend, and none is before the reach.
func (g *grid) count(spikes []recording.Time, onset recording.Time, bins []int32) tally {
	var t0, t1, t2, t3 uint64
	start, length := onset+g.reach.Start, g.reach.Length()
	pieces, firstIn, shift := g.pieces, g.firstIn, g.shift&63
	for _, spike := range spikes {
		t := spike - start
		if t >= length {
			break
		}
		i := int(firstIn[t>>shift])
		for t >= pieces[i].end {
			i++
		}
		p := &pieces[i]
		bins[p.bin]++
		t0, t1, t2, t3 = t0+p.adds[0], t1+p.adds[1], t2+p.adds[2], t3+p.adds[3]
	}
	return tally{t0, t1, t2, t3}
}

// from returns the spikes at or after t. It is quick when few are skipped.
func from(spikes []recording.Time, t recording.Time) []recording.Time {
	const near = 32
	if len(spikes) > near && spikes[near] < t {
		i, _ := slices.BinarySearch(spikes, t)
		return spikes[i:]
	}
	i := 0
	for i < len(spikes) && spikes[i] < t {
		i++
	}
	return spikes[i:]
}

// histogram adds the spikes in span to cells that divide it equally. It returns
// the spikes from the start of span on, for use with a later one.
func histogram(cells []int32, spikes []recording.Time, span recording.Span) []recording.Time {
	spikes = from(spikes, span.Start)
	for _, t := range spikes {
		if t >= span.End {
			break
		}
		cells[(t-span.Start)*recording.Time(len(cells))/span.Length()]++
	}
	return spikes
}
