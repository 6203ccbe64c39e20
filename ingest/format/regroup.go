package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"sync"

	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// Block is how many spikes are best regrouped at a time.
const Block = 1 << 20

// Groups gathers values by an id, such as spike times by cluster, in one pass and in bounded memory.
type Groups struct {
	shelf *Shelf
	mu    sync.Mutex
	byID  map[float64]group
}

// group is the values of one id, as a [Vector].
type group []piece

// piece is what one block holds of one group: n values from a start.
type piece struct {
	block, start, n int
	stored          io.ReaderAt
}

// Groups returns empty groups that last as long as the shelf.
func (s *Shelf) Groups() *Groups { return &Groups{shelf: s, byID: map[float64]group{}} }

// Regroup gathers a vector of times by one of cluster ids, which has the same length.
func (s *Shelf) Regroup(times, clusters Vector) (*Groups, error) {
	g, buffers := s.Groups(), make([][]float64, parallel.Workers(0))
	return g, parallel.For(context.Background(), (times.Len()+Block-1)/Block, len(buffers), func(worker, block int) error {
		start := block * Block
		n := min(Block, times.Len()-start)
		buffers[worker] = slices.Grow(buffers[worker][:0], 2*n)
		ids, values := buffers[worker][:n], buffers[worker][n:2*n]
		if err := cmp.Or(clusters.Read(ids, start), times.Read(values, start)); err != nil {
			return err
		}
		return g.Add(block, ids, values)
	})
}

// ErrClusters is in the chain of an error about the ids themselves.
var ErrClusters = errors.New("holds")

var errTooMany = fmt.Errorf("%w more than the limit of %d clusters", ErrClusters, recording.MaxUnits)

// Add takes a block of values, with the id of each. Goroutines may call it at
// once: a group's values keep their order within a block, and blocks that of their numbers.
func (g *Groups) Add(block int, ids, values []float64) error {
	// A counting sort: each id's count becomes the place of its next value.
	next := counters{other: map[float64]*int32{}}
	var distinct []float64
	for _, id := range ids {
		count := next.of(id)
		switch *count++; {
		case *count > 1:
		case id != math.Trunc(id) || math.Abs(id) > 1<<53:
			return fmt.Errorf("%w %v, which is not a cluster id; those are whole numbers below 2^53", ErrClusters, id)
		case len(distinct) == recording.MaxUnits:
			return errTooMany
		default:
			distinct = append(distinct, id)
		}
	}
	starts, sorted := make([]int, len(distinct)+1), make([]float64, len(ids))
	for i, id := range distinct {
		starts[i+1], *next.of(id) = starts[i]+int(*next.of(id)), int32(starts[i])
	}
	for i, id := range ids {
		at := next.of(id)
		sorted[*at] = values[i]
		*at++
	}
	stored, err := g.shelf.put(Bytes(sorted))
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, id := range distinct {
		g.byID[id] = append(g.byID[id], piece{block, starts[i], starts[i+1] - starts[i], stored})
	}
	if len(g.byID) > recording.MaxUnits {
		return errTooMany
	}
	return TempError(err)
}

// counters has one for each id, and finds those of the usual ids without hashing.
type counters struct {
	small [1 << 16]int32
	other map[float64]*int32
}

func (c *counters) of(id float64) *int32 {
	if small := uint16(int64(id)); float64(small) == id {
		return &c.small[small]
	}
	n := c.other[id]
	if n == nil {
		n = new(int32)
		c.other[id] = n
	}
	return n
}

// IDs returns the ids that have values, in ascending order.
func (g *Groups) IDs() []float64 { return slices.Sorted(maps.Keys(g.byID)) }

// Vector returns the values of one id.
func (g *Groups) Vector(id float64) Vector {
	return group(slices.SortedFunc(slices.Values(g.byID[id]), func(a, b piece) int { return a.block - b.block }))
}

func (g group) Len() int { return seq.Sum(g, func(p piece) int { return p.n }) }

func (g group) Read(dst []float64, start int) error {
	for _, p := range g {
		if n := min(len(dst), p.n-start); n > 0 {
			if _, err := p.stored.ReadAt(Bytes(dst[:n]), 8*int64(p.start+start)); err != nil {
				return TempError(err)
			}
			dst = dst[n:]
		}
		start = max(0, start-p.n)
	}
	return nil
}

// Train returns the values of one id, under that id.
func (g *Groups) Train(id float64) recording.Train {
	return Stretch(label.Of(id, 64), g.Vector(id), 0, g.byID[id].Len())
}

// Trains returns the Train of each of IDs.
func (g *Groups) Trains() []recording.Train { return seq.Map(g.IDs(), g.Train) }

// Shelf keeps data for later: the first 16 MiB in memory, and the rest in a temporary file. Goroutines may use it at once.
type Shelf struct {
	mu            sync.Mutex
	held, written int
	file          *os.File
}

func (s *Shelf) put(data []byte) (_ io.ReaderAt, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held+len(data) <= 16<<20 {
		s.held += len(data)
		return bytes.NewReader(data), nil
	}
	if s.file == nil {
		if s.file, err = TempFile(); err != nil {
			return nil, err
		}
	}
	stored := io.NewSectionReader(s.file, int64(s.written), int64(len(data)))
	n, err := s.file.Write(data)
	s.written += n
	return stored, err
}

// Close frees the temporary file.
func (s *Shelf) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// TempFile returns a file without a name, which goes when it is closed or the process ends.
func TempFile() (*os.File, error) {
	f, err := os.CreateTemp("", "neurovenn-")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}

// TempError says what to do about a temporary file's error, which may be nil.
func TempError(err error) error {
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*os.PathError](err); ok {
		err = named.Err // the message is stored, and exported
	}
	return fmt.Errorf("reading it needs room in the temporary folder; point TMPDIR at one that has some: %w", err)
}
