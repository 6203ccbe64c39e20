package columnar

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"neurovenn/internal/label"
)

func codedText() *arrow.DictionaryType {
	return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
}

// Coded returns the text column whose rows are values[code], sharing the codes' memory.
func Coded(codes []int32, values ...string) arrow.Array {
	return array.NewDictionaryArray(codedText(), Int32s(codes), Texts(values))
}

// WithCodedText returns schema with its text as dictionary codes.
func WithCodedText(schema *arrow.Schema) *arrow.Schema {
	fields := schema.Fields()
	for i, field := range fields {
		if field.Type.ID() == arrow.STRING {
			fields[i].Type = codedText()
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
	// Messages quote file names and labels, and readers reject a string that is not UTF-8.
	if slices.ContainsFunc(d.values, func(text string) bool { return !utf8.ValidString(text) }) {
		valid := &dictionary{}
		for row, code := range codes {
			if code >= 0 {
				codes[row] = valid.code(label.Valid(d.values[code]))
			}
		}
		d = valid
	}
	return array.NewDictionaryArray(codedText(), viewWithNulls(arrow.PrimitiveTypes.Int32, codes, 0), Texts(d.values))
}

// joinTexts returns the pieces of a text column, plain or coded, as one that is coded.
func joinTexts(pieces []arrow.Array, rows int) arrow.Array {
	if len(pieces) == 1 && pieces[0].DataType().ID() == arrow.DICTIONARY {
		return pieces[0]
	}
	var texts dictionary
	codes := make([]int32, 0, rows)
	for _, piece := range pieces {
		values, at := piece, func(row int) int { return row }
		if coded, ok := piece.(*array.Dictionary); ok {
			values, at = coded.Dictionary(), coded.GetValueIndex
		}
		plain, whole := values.(*array.String), piece.NullN() == 0
		for row := range piece.Len() {
			if whole || piece.IsValid(row) {
				codes = append(codes, texts.code(plain.Value(at(row))))
			} else {
				codes = append(codes, -1)
			}
		}
	}
	return texts.column(codes)
}
