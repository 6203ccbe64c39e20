package columnar

import (
	"bytes"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// Texts returns values as an array.
func Texts(values []string) arrow.Array {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return builder.NewArray()
}

// MapText returns a text column with change applied to each run of equal values.
// It returns the column itself if nothing changes, or if it holds no text.
func MapText(column arrow.Array, change func(string) string) arrow.Array {
	text, ok := column.(*array.String)
	if !ok {
		return column
	}
	values, valid, same := make([]string, text.Len()), make([]bool, text.Len()), true
	for row := range values {
		if valid[row] = text.IsValid(row); !valid[row] {
			continue
		}
		if row > 0 && valid[row-1] && text.Value(row) == text.Value(row-1) {
			values[row] = values[row-1]
		} else {
			values[row] = change(text.Value(row))
			same = same && values[row] == text.Value(row)
		}
	}
	if same {
		return column
	}
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, valid)
	return builder.NewArray()
}

// MapNumbers is like [MapText] for a column of floats, in which NaN is null.
func MapNumbers(column arrow.Array, change func(row int, x float64) float64) arrow.Array {
	numbers, ok := column.(*array.Float64)
	if !ok {
		return column
	}
	changed := make([]float64, numbers.Len())
	for row := range changed {
		if changed[row] = math.NaN(); numbers.IsValid(row) {
			changed[row] = change(row, numbers.Value(row))
		}
	}
	return Numbers(changed)
}

// Numbers returns values as an array that shares their memory, and in which NaN is null.
func Numbers(values []float64) arrow.Array {
	return viewWithNulls(arrow.PrimitiveTypes.Float64, values, math.Inf(-1))
}

// Int32s returns values as an array that shares their memory.
func Int32s(values []int32) arrow.Array { return view(arrow.PrimitiveTypes.Int32, values, nil, 0) }

// Float64s returns values as an array that shares their memory.
func Float64s(values []float64) arrow.Array {
	return view(arrow.PrimitiveTypes.Float64, values, nil, 0)
}

type number interface{ int32 | float64 }

// view wraps values as an array without copying them.
func view[T number](kind arrow.DataType, values []T, valid *memory.Buffer, nulls int) arrow.Array {
	return array.MakeFromData(array.NewData(kind, len(values), []*memory.Buffer{valid, memory.NewBufferBytes(arrow.GetBytes(values))}, nil, nulls, 0))
}

// viewWithNulls takes NaN, and whatever is below least, for null.
func viewWithNulls[T number](kind arrow.DataType, values []T, least T) arrow.Array {
	valid, nulls := bytes.Repeat([]byte{0xff}, (len(values)+7)/8), 0
	for row, value := range values {
		if value < least || math.IsNaN(float64(value)) {
			bitutil.ClearBit(valid, row)
			nulls++
		}
	}
	return view(kind, values, memory.NewBufferBytes(valid), nulls)
}
