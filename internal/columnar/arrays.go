package columnar

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"neurovenn/internal/label"
)

// Texts returns values as an array, with nulls where they are not valid. Without valid, all are.
func Texts(values []string, valid []bool) arrow.Array {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, valid)
	return builder.NewArray()
}

// Flags returns values as an array.
func Flags(values []bool) arrow.Array {
	builder := array.NewBooleanBuilder(memory.DefaultAllocator)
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
	return Texts(values, valid)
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
	buffers := []*memory.Buffer{valid, memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.MakeFromData(array.NewData(kind, len(values), buffers, nil, nulls, 0))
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

var codedText = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}

// Coded returns the text column whose rows are values[code], sharing the codes' memory.
func Coded(codes []int32, values ...string) arrow.Array {
	return array.NewDictionaryArray(codedText, Int32s(codes), Texts(values, nil))
}

// WithCodedText returns schema with its text as dictionary codes.
func WithCodedText(schema *arrow.Schema) *arrow.Schema {
	fields := schema.Fields()
	for i, field := range fields {
		if field.Type.ID() == arrow.STRING {
			fields[i].Type = codedText
		}
	}
	return arrow.NewSchema(fields, nil)
}

// dictionary numbers copies of texts as they arrive. Ours come in runs or in
// cycles, so this is several times faster than hashing every one.
type dictionary struct {
	values []string
	codes  map[string]int32
	last   int32
}

func (d *dictionary) code(text string) int32 {
	for code := d.last; code < min(d.last+2, int32(len(d.values))); code++ {
		if d.values[code] == text {
			d.last = code
			return code
		}
	}
	code, known := d.codes[text]
	if !known {
		if !utf8.ValidString(text) { // messages quote file names and labels, and readers reject a string that is not UTF-8
			return d.code(label.Valid(text))
		}
		if d.codes == nil {
			d.codes = map[string]int32{}
		}
		code, text = int32(len(d.values)), strings.Clone(text)
		d.codes[text], d.values = code, append(d.values, text)
	}
	d.last = code
	return code
}

// column returns the texts of some codes, of which −1 is null.
func (d *dictionary) column(codes []int32) arrow.Array {
	return array.NewDictionaryArray(codedText, viewWithNulls(arrow.PrimitiveTypes.Int32, codes, 0), Texts(d.values, nil))
}

// join returns column i of some records as one array, in which text is coded.
func join(records []arrow.Record, i int) (arrow.Array, error) {
	pieces, rows := make([]arrow.Array, len(records)), 0
	for k, record := range records {
		pieces[k], rows = record.Column(i), rows+int(record.NumRows())
	}
	if kind := pieces[0].DataType().ID(); len(pieces) == 1 && kind != arrow.STRING {
		return pieces[0], nil
	} else if kind != arrow.STRING && kind != arrow.DICTIONARY {
		return array.Concatenate(pieces, memory.DefaultAllocator)
	}
	var texts dictionary
	codes := make([]int32, 0, rows)
	for _, piece := range pieces {
		whole := piece.NullN() == 0
		for row := range piece.Len() {
			if whole || piece.IsValid(row) {
				codes = append(codes, texts.code(piece.ValueStr(row)))
			} else {
				codes = append(codes, -1)
			}
		}
	}
	return texts.column(codes), nil
}
