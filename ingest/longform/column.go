package longform

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/internal/sheet"
	"neurovenn/recording"
)

// column holds numbers, or codes for its labels, by recording. A missing number is NaN, and a missing label has the code 0.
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
func (c *column) isKey() bool   { return c.name == owner || c.name == unit }

func (c *column) code(text string) (float64, error) {
	if text = label.Whole(label.Clean(text)); label.IsBlank(text) {
		return 0, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch _, known := c.codes[text]; {
	case known:
	case !utf8.ValidString(text):
		return 0, fmt.Errorf("%s holds %.40q, which is not UTF-8", c.name, text)
	case len(c.texts) > recording.MaxTrials:
		return 0, fmt.Errorf("%s has more than the limit of %d different values", c.name, recording.MaxTrials)
	default:
		c.codes[text], c.texts = float64(len(c.texts)), append(c.texts, text)
	}
	return c.codes[text], nil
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

// scan gives each part of a file's rows a batch to fill, on all cores.
func (t *Table) scan(parts int, fill func(part int, b *batch) error) error {
	const blocksInPart = 1 << 24
	return parallel.For(context.Background(), parts, 0, func(_, part int) error {
		b := &batch{block: part * blocksInPart}
		b.cells = seq.Map(t.columns, func(c *column) *cells { return &cells{column: c, known: map[string]float64{}} })
		if err := fill(part, b); err != nil {
			return err
		}
		return b.flush(1)
	})
}

func (c *cells) label(text string) (code float64, err error) {
	code, known := c.known[text]
	if !known {
		text = strings.Clone(text) // or it would keep a whole record in memory
		code, err = c.code(text)
		c.known[text] = code
	}
	return code, err
}

// flush shelves the rows, if there are at least so many.
func (b *batch) flush(least int) error {
	if len(b.cells[0].values) < least {
		return nil
	}
	owners := make([]float64, len(b.cells[0].values))
	for _, c := range b.cells {
		if c.isKey() && slices.Contains(c.values, 0) || c.name == trial && slices.ContainsFunc(c.values, math.IsNaN) {
			return fmt.Errorf("a row has no %s; give one on every row, or leave the row out", c.name)
		}
		if c.name == owner {
			copy(owners, c.values)
		} else if err := c.groups.Add(b.block, owners, c.values); err != nil {
			return err
		}
		c.values = c.values[:0]
	}
	b.block++
	return nil
}

// addRow takes the current row of a CSV file.
func (b *batch) addRow(r *sheet.Reader) (err error) {
	for _, c := range b.cells {
		var value float64
		if !c.isLabel() {
			value, err = r.Number(c.at)
		} else if text := r.Text(c.at); text == "" && c.isKey() {
			err = r.Errorf("there is no %s; give one on every row, or leave the row out", c.name)
		} else {
			value, err = c.label(text)
		}
		if err != nil {
			return err
		}
		c.values = append(c.values, value)
	}
	return b.flush(format.Block)
}

// addRecord takes the rows of a record, in which column gives the place of each of the batch's.
func (b *batch) addRecord(record arrow.Record, column func(i int) int) error {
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
	case *array.Null:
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
	missing := math.NaN()
	if c.isLabel() {
		missing = 0
	}
	for i := 0; a.NullN() > 0 && i < len(dst); i++ {
		if a.IsNull(i) || a.DataType().ID() == arrow.NULL {
			dst[i] = missing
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
		if (e.value != x || math.Abs(x) >= 1<<53) && a.IsValid(i) {
			text := a.ValueStr(i) // which is exact for any integer
			if arrow.IsFloating(a.DataType().ID()) {
				text = label.Of(x, a.DataType().(arrow.FixedWidthDataType).BitWidth())
			}
			e.value = x
			if e.code, err = c.label(text); err != nil {
				return err
			}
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
