package columnar

import (
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"neurovenn/internal/seq"
	"neurovenn/internal/sheet"
)

// csvWriter spells each distinct value of a column about once, since our tables repeat theirs.
type csvWriter struct {
	out     io.Writer
	lines   []byte // that are yet to be written
	columns []speller
}

// speller holds the spellings of a column's texts and of its latest numbers, each with a comma.
type speller struct {
	texts   dictionary
	spelt   [][]byte // by code
	numbers [1 << 10]struct {
		bits uint64
		text []byte
	}
}

func newCSVWriter(out io.Writer, schema *arrow.Schema) *csvWriter {
	names := seq.Map(schema.Fields(), func(field arrow.Field) string { return csvCell(field.Name) })
	return &csvWriter{out, []byte(strings.Join(names, ",") + "\n"), make([]speller, len(names))}
}

func (w *csvWriter) Write(record arrow.Record) error {
	cells := make([]func(row int) []byte, len(w.columns))
	for i, column := range record.Columns() {
		cells[i] = w.columns[i].of(column)
	}
	lines := w.lines
	for row := range int(record.NumRows()) {
		for _, cell := range cells {
			lines = append(lines, cell(row)...)
		}
		lines[len(lines)-1] = '\n'
	}
	w.lines = lines[:0]
	_, err := w.out.Write(lines)
	return err
}

// Close writes the header of a table without rows.
func (w *csvWriter) Close() error {
	_, err := w.out.Write(w.lines)
	return err
}

// of returns the function that spells a row of the column.
func (s *speller) of(column arrow.Array) func(row int) []byte {
	var cell func(row int) []byte
	number := func(row int, bits uint64) []byte {
		slot := &s.numbers[bits*0x9E3779B97F4A7C15>>54]
		if slot.bits != bits || slot.text == nil {
			slot.bits, slot.text = bits, append(append(slot.text[:0], column.ValueStr(row)...), ',')
		}
		return slot.text
	}
	switch column := column.(type) {
	case *array.Int32:
		values := column.Int32Values()
		cell = func(row int) []byte { return number(row, uint64(values[row])) }
	case *array.Float64:
		values := column.Float64Values()
		cell = func(row int) []byte { return number(row, math.Float64bits(values[row])) }
	case *array.String:
		cell = func(row int) []byte {
			code := s.texts.code(column.Value(row))
			if int(code) == len(s.spelt) {
				s.spelt = append(s.spelt, []byte(csvCell(s.texts.values[code])+","))
			}
			return s.spelt[code]
		}
	case *array.Boolean: // in the one spelling that pandas, R and spreadsheets all know
		yes, no := []byte("TRUE,"), []byte("FALSE,")
		cell = func(row int) []byte {
			if column.Value(row) {
				return yes
			}
			return no
		}
	}
	if column.NullN() == 0 {
		return cell
	}
	empty := []byte(",")
	return func(row int) []byte {
		if column.IsNull(row) {
			return empty
		}
		return cell(row)
	}
}

// csvCell quotes text as it needs, and a name such as NA, which would read as missing.
// It puts an apostrophe before text that a spreadsheet would run as a formula.
func csvCell(s string) string {
	if _, err := strconv.ParseInt(s, 10, 64); s != "" && strings.ContainsRune("=+-@\t\r", rune(s[0])) && (err != nil || s[0] != '-') {
		s = "'" + s
	}
	if strings.ContainsAny(s, "\",\r\n") || s != strings.TrimSpace(s) || sheet.IsMissing(s) {
		return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return s
}

// WriteSheet writes rows of text, the first being the header, as a new CSV file.
func WriteSheet(path string, rows [][]string) error {
	disk, err := create(path)
	if err != nil {
		return err
	}
	lines := seq.Map(rows, func(row []string) string { return strings.Join(seq.Map(row, csvCell), ",") + "\n" })
	_, err = disk.WriteString(strings.Join(lines, ""))
	return errors.Join(err, disk.Close())
}
