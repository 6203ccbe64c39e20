package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"unsafe"

	"neurovenn/ingest/hdf5"
)

// flatBlock is how many spikes of the flat layout are regrouped at a time. If
// there are more, they are regrouped into a temporary file.
const flatBlock = 1 << 21

// flat is a vector of times and one of cluster ids, as sorters write them.
type flat struct {
	times, clusters *hdf5.Vector
	block           int

	ids    []float64 // ascending
	starts []int     // of each unit's spikes once regrouped, and their end
	lookup clusterLookup
}

func readFlat(times *node, clusters string) (*population, error) {
	ids, err := times.tree.top.need(clusters)
	if err != nil {
		return nil, fmt.Errorf("--clusters: %w", err)
	}
	f := &flat{block: flatBlock}
	if f.times, err = openVector(times); err != nil {
		return nil, err
	}
	if f.clusters, err = openVector(ids); err != nil {
		return nil, err
	}
	if f.times.Len() != f.clusters.Len() {
		return nil, ids.errorf("has %d values, but %s has %d; --clusters needs one for each spike", f.clusters.Len(), times.path, f.times.Len())
	}
	if err := f.count(); err != nil {
		return nil, ids.errorf("%w", err)
	}
	p := &population{name: times.path}
	var store io.ReaderAt
	for unit, id := range f.ids {
		start, n := f.starts[unit], f.starts[unit+1]-f.starts[unit]
		err := p.add(numberLabel(id, 64), n, func(buffer []float64) ([]float64, error) {
			buffer = slices.Grow(buffer[:0], n)[:n]
			_, err := store.ReadAt(floatBytes(buffer), int64(start)*8)
			return buffer, err
		})
		if err != nil {
			return nil, err
		}
	}
	p.makeTable(&table{name: p.name, top: times.tree.top})
	p.table.made["id"] = &column{name: ids.path, numbers: f.ids}
	store, p.spill, err = f.regroup()
	return p, err
}

func floatBytes(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}

// clusterLookup holds a number for each cluster id. The usual small ids need no hashing.
type clusterLookup struct {
	small [1 << 16]int
	other map[float64]*int
}

func (l *clusterLookup) at(id float64) *int {
	if small := uint16(int64(id)); float64(small) == id {
		return &l.small[small]
	}
	n := l.other[id]
	if n == nil {
		n = new(int)
		l.other[id] = n
	}
	return n
}

// count finds the clusters and their sizes, and leaves each one's unit in the lookup.
func (f *flat) count() error {
	f.lookup.other = map[float64]*int{}
	buffer := make([]float64, min(1<<16, f.clusters.Len()))
	for start := 0; start < f.clusters.Len(); start += len(buffer) {
		ids := buffer[:min(len(buffer), f.clusters.Len()-start)]
		if err := f.clusters.Read(ids, start); err != nil {
			return err
		}
		for _, id := range ids {
			n := f.lookup.at(id)
			if *n++; *n > 1 {
				continue
			}
			if id != math.Trunc(id) || math.Abs(id) > 1<<53 {
				return fmt.Errorf("holds %v, which is not a cluster id; --clusters needs whole numbers below 2^53", id)
			}
			if f.ids = append(f.ids, id); len(f.ids) > MaxUnits {
				return fmt.Errorf("holds more than the limit of %d clusters", MaxUnits)
			}
		}
	}
	slices.Sort(f.ids)
	f.starts = make([]int, len(f.ids)+1)
	for unit, id := range f.ids {
		n := f.lookup.at(id)
		f.starts[unit+1], *n = f.starts[unit]+*n, unit
	}
	return nil
}

// regroup returns the times unit by unit, each unit's in the file's order.
func (f *flat) regroup() (io.ReaderAt, io.Closer, error) {
	b := newRegrouper(f)
	if f.times.Len() <= f.block {
		err := b.sort(0)
		return bytes.NewReader(floatBytes(b.sorted)), nil, err
	}
	spill, err := os.CreateTemp("", "neurovenn-spikes-")
	if err != nil {
		return nil, nil, spillError(err)
	}
	// Without a name, the file goes when the process does, however that ends.
	if err = os.Remove(spill.Name()); err == nil {
		err = b.writeAll(spill)
	}
	if err != nil {
		return nil, nil, errors.Join(err, spill.Close())
	}
	return spill, spill, nil
}

func spillError(err error) error {
	if named, ok := errors.AsType[*os.PathError](err); ok {
		err = named.Err // the message is stored, and handed on
	}
	return fmt.Errorf("regrouping the spikes by unit needs 8 bytes for each in the temporary folder; point TMPDIR at one with room: %w", err)
}

// regrouper is a counting sort of one block of spikes by unit.
type regrouper struct {
	*flat
	values, sorted []float64
	units          []int32
	ends           []int // of each unit in sorted
}

func newRegrouper(f *flat) *regrouper {
	n := min(f.block, f.times.Len())
	return &regrouper{f, make([]float64, n), make([]float64, n), make([]int32, n), make([]int, len(f.ids)+1)}
}

func (r *regrouper) sort(start int) error {
	values := r.values[:min(r.block, r.times.Len()-start)]
	if err := r.clusters.Read(values, start); err != nil {
		return err
	}
	clear(r.ends)
	for i, id := range values {
		unit := *r.lookup.at(id)
		r.units[i] = int32(unit)
		r.ends[unit+1]++
	}
	for unit := range r.ids {
		r.ends[unit+1] += r.ends[unit]
	}
	if err := r.times.Read(values, start); err != nil {
		return err
	}
	for i, x := range values {
		next := &r.ends[r.units[i]]
		r.sorted[*next] = x
		*next++
	}
	return nil
}

func (r *regrouper) writeAll(spill io.WriterAt) error {
	next := slices.Clone(r.starts)
	for start := 0; start < r.times.Len(); start += r.block {
		if err := r.sort(start); err != nil {
			return err
		}
		from := 0
		for unit, to := range r.ends[:len(r.ids)] {
			if _, err := spill.WriteAt(floatBytes(r.sorted[from:to]), int64(next[unit])*8); err != nil {
				return spillError(err)
			}
			next[unit], from = next[unit]+to-from, to
		}
	}
	return nil
}
