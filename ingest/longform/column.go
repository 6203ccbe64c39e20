package longform

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/recording"
)

// column holds numbers, or codes for its labels, by recording. A missing value is NaN.
type column struct {
	name   string
	at     int // in the file
	groups *format.Groups
	single atomic.Bool // it is float32 times

	mu    sync.Mutex
	codes map[string]float64 // nil if it holds numbers
	texts []string           // by code
}

func (c *column) isLabel() bool { return c.codes != nil }

func (c *column) code(text string) (float64, error) {
	if text = label.Whole(label.Clean(text)); label.IsBlank(text) {
		return math.NaN(), nil
	}
	if label.Valid(text) != text {
		return 0, fmt.Errorf("%s holds %.40q, which is not UTF-8", c.name, text)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	code, known := c.codes[text]
	if !known {
		if code = float64(len(c.texts)); code == recording.MaxTrials {
			return 0, fmt.Errorf("%s has more than the limit of %d different values", c.name, recording.MaxTrials)
		}
		text = strings.Clone(text) // or it would keep a whole batch in memory
		c.codes[text], c.texts = code, append(c.texts, text)
	}
	return code, nil
}

// batch is some rows on their way to the shelf, from one goroutine.
type batch struct {
	cells []*cells
	block int
}

// cells is a batch's part of a column.
type cells struct {
	*column
	values []float64
	known  map[string]float64 // codes that this goroutine has met
}

const blocksInPart = 1 << 24

func (t *Table) newBatch(part int) *batch {
	b := &batch{block: part * blocksInPart}
	for _, c := range t.columns {
		b.cells = append(b.cells, &cells{column: c, known: map[string]float64{}})
	}
	return b
}

func (c *cells) label(text string) (code float64, err error) {
	code, known := c.known[text]
	if !known {
		code, err = c.code(text)
		c.known[strings.Clone(text)] = code
	}
	return code, err
}

// flush shelves the rows, if there are at least so many.
func (b *batch) flush(least int) error {
	first := b.cells[0]
	if len(first.values) < max(1, least) {
		return nil
	}
	var owners []float64
	if first.name == owner {
		owners = first.values
	} else {
		owners = make([]float64, len(first.values))
	}
	for _, c := range b.cells {
		if (c.name == owner || c.name == unit || c.name == trial) && slices.ContainsFunc(c.values, math.IsNaN) {
			return fmt.Errorf("a row has no %s; give one on every row, or leave the row out", c.name)
		}
		if c.name != owner {
			if err := c.groups.Add(b.block, owners, c.values); err != nil {
				return err
			}
		}
		c.values = c.values[:0]
	}
	b.block++
	return nil
}

// maxBuffer is the most that one column of a record batch or a row group may ask for.
const maxBuffer = 1 << 30

// bounded refuses the sizes that a damaged file claims.
type bounded struct{ memory.GoAllocator }

func (b *bounded) Allocate(size int) []byte {
	if size > maxBuffer {
		panic(fmt.Sprintf("it claims a buffer past the limit of %d MiB", maxBuffer>>20))
	}
	return b.GoAllocator.Allocate(size)
}

func (b *bounded) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	grown := b.Allocate(size)
	copy(grown, old)
	return grown
}

func damaged(cause string) error {
	return fmt.Errorf("the table is cut short or damaged (%.120q); copy or write it again", cause)
}

// guard turns the panics with which Arrow meets a damaged file into errors.
func guard(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Sprint(cause))
	}
}

// schema finds columns whatever their case.
type schema struct{ *arrow.Schema }

func (s schema) columns() (names []string) {
	for _, field := range s.Fields() {
		names = append(names, field.Name)
	}
	return names
}

func (s schema) find(name string) int {
	if exact := slices.Index(s.columns(), name); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(s.columns(), func(own string) bool { return strings.EqualFold(strings.TrimSpace(own), name) })
}

// add takes the rows of a record, in which column gives the place of each of the batch's.
func (b *batch) add(record arrow.Record, column func(i int) int) error {
	for start := int64(0); start < record.NumRows(); start += format.Block {
		rows := record.NewSlice(start, min(start+format.Block, record.NumRows()))
		for i, c := range b.cells {
			at, n := len(c.values), int(rows.NumRows())
			c.values = slices.Grow(c.values, n)[:at+n]
			if err := c.decode(c.values[at:], rows.Column(column(i))); err != nil {
				return err
			}
		}
		if err := b.flush(format.Block); err != nil {
			return err
		}
	}
	return nil
}

// decode fills dst with an array's numbers, or with the codes of its labels.
func (c *cells) decode(dst []float64, a arrow.Array) (err error) {
	switch a := a.(type) {
	case *array.Dictionary:
		entries := make([]float64, a.Dictionary().Len())
		if err = c.decode(entries, a.Dictionary()); err == nil && len(entries) > 0 {
			numbers(dst, a.Indices())
			for i, entry := range dst {
				if a.NullN() == 0 || a.IsValid(i) {
					dst[i] = entries[int(entry)]
				}
			}
		}
	case interface{ Value(int) string }:
		if !c.isLabel() {
			return fmt.Errorf("%s holds text, where numbers are needed", c.name)
		}
		for i := 0; i < len(dst) && err == nil; i++ {
			dst[i], err = c.label(a.Value(i))
		}
	case *array.Null:
		for i := range dst {
			dst[i] = math.NaN()
		}
	default:
		if !numbers(dst, a) {
			return fmt.Errorf("%s has the type %v; write it as plain numbers", c.name, a.DataType())
		}
		if c.isLabel() {
			err = c.codeNumbers(dst, a)
		} else if c.name == time && a.DataType().ID() == arrow.FLOAT32 {
			c.single.Store(true)
		}
	}
	for i := 0; a.NullN() > 0 && i < len(dst); i++ {
		if a.IsNull(i) {
			dst[i] = math.NaN()
		}
	}
	return err
}

// codeNumbers replaces the numbers that serve as labels by their codes.
func (c *cells) codeNumbers(values []float64, a arrow.Array) (err error) {
	type entry struct{ value, code float64 }
	recent := slices.Repeat([]entry{{value: math.NaN()}}, 1<<13)
	for i, x := range values {
		e := &recent[uint(int64(x))%(1<<13)]
		if e.value != x || math.Abs(x) >= 1<<53 {
			text := a.ValueStr(i) // which is exact for any integer
			if id := a.DataType().ID(); arrow.IsFloating(id) {
				text = label.Of(x, a.DataType().(arrow.FixedWidthDataType).BitWidth())
			}
			if a.IsNull(i) {
				continue
			}
			if e.code, err = c.label(text); err != nil {
				return err
			}
			e.value = x
		}
		values[i] = e.code
	}
	return nil
}

var kinds = map[arrow.Type]reflect.Kind{
	arrow.FLOAT32: reflect.Float32, arrow.FLOAT64: reflect.Float64,
	arrow.INT8: reflect.Int8, arrow.INT16: reflect.Int16, arrow.INT32: reflect.Int32, arrow.INT64: reflect.Int64,
	arrow.UINT8: reflect.Uint8, arrow.UINT16: reflect.Uint16, arrow.UINT32: reflect.Uint32, arrow.UINT64: reflect.Uint64,
}

// numbers fills dst, and reports whether the array holds numbers.
func numbers(dst []float64, a arrow.Array) bool {
	kind, isNumeric := kinds[a.DataType().ID()]
	if isNumeric && len(dst) > 0 {
		size := a.DataType().(arrow.FixedWidthDataType).Bytes()
		format.Decoders[kind](dst, a.Data().Buffers()[1].Bytes()[a.Data().Offset()*size:][:len(dst)*size], size)
	}
	return isNumeric
}
