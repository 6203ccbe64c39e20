package counts

import (
	"math"
	"math/bits"
	"slices"

	"neurovenn/recording"
)

// A pause of more reaches than this ends a run, which bounds its table.
const longestPause = 16

// Schedule counts spikes in some trials. It holds scratch space, so each goroutine needs its own.
//
// It goes spike by spike and by look-ups, since a loop over each trial's few
// spikes would end where the processor cannot foresee. Sign bits stand in for branches.
type Schedule struct {
	grid *Grid
	runs []*run
}

// run is trials whose reaches do not overlap, so that a spike counts in at most one.
type run struct {
	span   recording.Span // from the first reach to the last
	trials []runTrial     // and one more, which starts at the end
	shift  uint           // (time − span.Start) >> shift indexes cells
	cells  []cell
}

// cell is a stretch of time, with the first trial to start after it begins.
type cell struct {
	start, gap recording.Time // the gap is from the start of the trial before
	trial      int
}

type runTrial struct {
	start      recording.Time // of its reach
	sum        byteTally      // of a batch, up to its last spike in this trial
	tally, row int32          // where its tally lies, and its bins
}

// NewSchedule takes the trials' ascending onsets, and each one's row of bins.
func NewSchedule(g *Grid, onsets []recording.Time, rows []int32) *Schedule {
	s := &Schedule{grid: g}
	runOf, ended := make([]*run, len(onsets)), 0 // so many trials' reaches are over
	var free []*run                              // those that the next trial may join, in order of their ends
	for i, onset := range onsets {
		reach := g.Reach.Shift(onset)
		for ; onsets[ended]+g.Reach.End <= reach.Start; ended++ {
			free = append(free, runOf[ended])
		}
		if n := len(free); n == 0 || uint64(reach.Start-free[n-1].span.End)/longestPause > uint64(reach.Length()) {
			free = []*run{{span: reach, trials: make([]runTrial, 0, len(onsets)>>len(s.runs)+1)}} // the first often takes all
			s.runs = append(s.runs, free[0])
		}
		r := free[len(free)-1]
		runOf[i], r.span.End, free = r, reach.End, free[:len(free)-1]
		r.trials = append(r.trials, runTrial{start: reach.Start, tally: int32(i), row: rows[i] * int32(len(g.BinEdges))})
	}
	for _, r := range s.runs {
		r.index(g.Reach.Length())
	}
	return s
}

// index cuts a run into cells no longer than a reach, so that at most one trial starts in each.
func (r *run) index(reach recording.Time) {
	r.trials, r.shift = append(r.trials, runTrial{start: r.span.End}), uint(bits.Len64(uint64(reach))-1)
	r.cells = make([]cell, (r.span.Length()-1)>>r.shift+1)
	next := 1
	for i := range r.cells {
		if r.trials[next].start <= r.span.Start+recording.Time(i)<<r.shift {
			next++
		}
		r.cells[i] = cell{r.trials[next].start, r.trials[next].start - r.trials[next-1].start, next}
	}
}

// Count adds ascending spikes to the trials' tallies, and to bins. Each row
// of those has one more at its end, for the spikes between trials.
func (s *Schedule) Count(tallies []Tally, bins []int32, spikes []recording.Time) {
	for _, r := range s.runs {
		spikes = From(spikes, r.span.Start)
		for batch := range slices.Chunk(Within(spikes, r.span), math.MaxUint8) {
			r.add(s.grid, bins, batch)
			first, _ := r.locate(batch[0])
			last, _ := r.locate(batch[len(batch)-1])
			var before byteTally
			for i := first; i <= last; i++ { // the differences between running sums go to the tallies
				t := &r.trials[i]
				sum := max(t.sum, before)
				tallies[t.tally].addBytes(sum - before)
				t.sum, before = 0, sum
			}
		}
	}
}

// locate returns the last trial whose reach has started at t, and the time since.
func (r *run) locate(t recording.Time) (trial int, offset recording.Time) {
	c := &r.cells[(t-r.span.Start)>>(r.shift&63)]
	t -= c.start
	return c.trial + int(t>>63), t + t>>63&c.gap
}

// add counts a batch in its bins, and leaves a running sum with each trial that has any of it.
func (r *run) add(g *Grid, bins []int32, batch []recording.Time) {
	var sum byteTally
	for _, t := range batch {
		i, offset := r.locate(t)
		late := int(offset>>(g.shift&63)) - (gridSize - 1)
		at := uint(g.firstIn[uint(gridSize-1+late&(late>>63))%gridSize])
		for offset >= g.pieces[at%gridSize].end {
			at++
		}
		p, trial := &g.pieces[at%gridSize], &r.trials[i]
		sum += p.adds
		trial.sum = sum
		bins[int(trial.row)+p.bin]++
	}
}
