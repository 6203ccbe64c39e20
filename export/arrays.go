package export

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

func codedText() *arrow.DictionaryType {
	return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
}

// coded returns a text column as dictionary codes. Our text comes in long runs,
// so this is several times faster than Parquet's hashing of every value.
func coded(column *array.String) arrow.Array {
	indices := array.NewInt32Builder(memory.DefaultAllocator)
	indices.Reserve(column.Len())
	codes, values := map[string]int{}, []string{}
	for row, code := 0, -1; row < column.Len(); row++ {
		if column.IsNull(row) {
			indices.AppendNull()
			continue
		}
		if text := column.Value(row); code < 0 || text != values[code] {
			if code = number(codes, text); code == len(values) {
				values = append(values, text)
			}
		}
		indices.UnsafeAppend(int32(code))
	}
	return array.NewDictionaryArray(codedText(), indices.NewArray(), texts(values))
}

func texts(values []string) arrow.Array {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return builder.NewArray()
}

func int32s(values []int32) arrow.Array {
	return view(arrow.PrimitiveTypes.Int32, len(values), arrow.Int32Traits.CastToBytes(values))
}

func float64s(values []float64) arrow.Array {
	return view(arrow.PrimitiveTypes.Float64, len(values), arrow.Float64Traits.CastToBytes(values))
}

// view wraps n values as an array without copying them.
func view(kind arrow.DataType, n int, bytes []byte) arrow.Array {
	return array.MakeFromData(array.NewData(kind, n, []*memory.Buffer{nil, memory.NewBufferBytes(bytes)}, nil, 0, 0))
}

func withCodedText(schema *arrow.Schema) *arrow.Schema {
	fields := schema.Fields()
	for i, field := range fields {
		if field.Type.ID() == arrow.STRING {
			fields[i].Type = codedText()
		}
	}
	return arrow.NewSchema(fields, nil)
}
