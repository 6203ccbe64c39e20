package hdf5

import (
	"fmt"
	"slices"
	"sync"

	"neurovenn/ingest/format"
)

const (
	usualPiece = 1 << 17  // values that the library is asked for at once
	cacheBytes = 64 << 20 // bounds the decoded pieces that a vector keeps, unless two are larger
)

// Vector reads stretches of a long numeric dataset, in row-major order. Unless that is one plain block, it is decoded in
// pieces of whole chunks. A piece is kept from the first read that needs part of it until all its values are taken.
type Vector struct {
	storage
	array *Array
	axis  int // the first with an extent above 1, or -1
	width int // values in one step along it
	step  int // from one piece to the next

	mu   sync.Mutex
	kept []*piece // oldest first
}

type piece struct {
	first, unread int
	values        func() ([]float64, error) // decodes them once
}

// Vector returns a reader for a dataset of numbers.
func (a *Array) Vector() (*Vector, error) {
	v := &Vector{array: a, axis: slices.IndexFunc(a.Shape, func(extent int) bool { return extent > 1 })}
	err := a.as(func(c *call) { v.storage = a.locate(c) }, Float, Integer)
	v.width = max(1, elements(a.Shape[v.axis+1:]))
	v.step = max(1, usualPiece/v.width) * v.width
	if v.chunk != nil {
		v.step = min(v.chunk[max(0, v.axis)], max(1, MaxBytes/8/v.width)) * v.width
		isPiece := v.step == elements(v.chunk) && slices.Equal(v.chunk[v.axis+1:], a.Shape[v.axis+1:])
		if !isPiece || !v.byChunk() {
			v.decode, v.step = nil, max(1, usualPiece/v.step)*v.step
		}
	}
	return v, err
}

// Len returns the number of values.
func (v *Vector) Len() int { return v.array.Len() }

// Read fills dst with the values from position start.
func (v *Vector) Read(dst []float64, start int) (err error) {
	a := v.array
	if start < 0 || len(dst) > v.Len()-start {
		return fmt.Errorf("%s: no %d values from position %d among %d", a.name, len(dst), start, v.Len())
	}
	if v.decode != nil && v.chunk == nil {
		raw := format.Bytes(dst)[:len(dst)*a.Size]
		if _, err := a.owner.File.raw.ReadAt(raw, v.offset+int64(start)*int64(a.Size)); err != nil {
			return fmt.Errorf("%s: its values cannot be read from the file: %w", a.name, err)
		}
		v.decode(dst, raw, a.Size)
		return nil
	}
	for len(dst) > 0 && err == nil {
		first := start / v.step * v.step
		size := min(v.step, v.Len()-first)
		n := min(len(dst), first+size-start)
		var values []float64
		if n == size {
			err = v.load(dst[:n], first)
		} else if values, err = v.share(first, size, n).values(); err == nil {
			copy(dst, values[start-first:])
		}
		dst, start = dst[n:], start+n
	}
	return err
}

// load decodes a whole piece.
func (v *Vector) load(dst []float64, first int) error {
	at, count := make([]int, len(v.array.Shape)), slices.Clone(v.array.Shape)
	if v.axis >= 0 {
		at[v.axis], count[v.axis] = first/v.width, len(dst)/v.width
	}
	if v.byChunk() {
		return v.readChunk(v.array, dst, at)
	}
	return v.array.readBlock(dst, at, count)
}

// share returns a piece of which the caller takes only n values.
func (v *Vector) share(first, size, n int) *piece {
	v.mu.Lock()
	defer v.mu.Unlock()
	i := slices.IndexFunc(v.kept, func(p *piece) bool { return p.first == first })
	if i < 0 {
		i, v.kept = len(v.kept), append(v.kept, &piece{first, size, sync.OnceValues(func() ([]float64, error) {
			values := make([]float64, size)
			return values, v.load(values, first)
		})})
	}
	p := v.kept[i]
	if p.unread -= n; p.unread == 0 {
		v.kept = slices.Delete(v.kept, i, i+1)
	} else if len(v.kept) > min(64, max(2, cacheBytes/8/v.step)) {
		v.kept = slices.Delete(v.kept, 0, 1)
	}
	return p
}

// Lines calls visit with stretches of rows that cover a matrix of numbers, and the place of each one's first value.
func (a *Array) Lines(visit func(values []float64, row, column int)) (err error) {
	var s storage
	if err := a.as(func(c *call) { s = a.locate(c) }, Float, Integer); err != nil || a.Len() == 0 {
		return err
	}
	tile := []int{min(a.Shape[0], max(1, usualPiece/a.Shape[1])), min(a.Shape[1], usualPiece)}
	if s.byChunk() {
		tile = s.chunk
	}
	values := make([]float64, elements(tile))
	for row := 0; row < a.Shape[0]; row += tile[0] {
		for column := 0; column < a.Shape[1]; column += tile[1] {
			rows, columns, stride := min(tile[0], a.Shape[0]-row), min(tile[1], a.Shape[1]-column), tile[1]
			if s.byChunk() {
				err = s.readChunk(a, values, []int{row, column})
			} else {
				stride, err = columns, a.readBlock(values, []int{row, column}, []int{rows, columns})
			}
			if err != nil {
				return err
			}
			for i := range rows {
				visit(values[i*stride:][:columns], row+i, column)
			}
		}
	}
	return nil
}
