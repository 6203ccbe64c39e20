// Package sheet reads CSV tables as people and spreadsheets save them: with
// a byte-order mark, any line ending, commas, semicolons or tabs, decimal
// commas, headers in any case, empty rows, and a title above the header.
package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"neurovenn/option"
)

// MaxBytes is the size of the largest table that is read.
const MaxBytes = 512 << 20

// Reader yields a table's rows one by one. Its errors name the line, and
// leave the file's name to the caller.
type Reader struct {
	header
	rows    *csv.Reader // of the current part
	ahead   []Part
	cells   []string
	missing []bool // of each cell
	width   int    // the row's cells, with the empty ones at its end
	line    int
	above   int // lines of the file before the current part
	err     error
	seen    struct{ lines, bytes int } // how much of the body lies before the line of the last cell asked about
	marks   map[int]marks              // by column, surveyed when a number is first in doubt
	found   map[string]int             // the columns that were asked for
}

// ReadText returns a file of text as UTF-8, with line feeds.
func ReadText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	tooLarge := fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)
	if info.Size() > MaxBytes {
		return "", tooLarge
	}
	var all strings.Builder
	all.Grow(int(info.Size()))
	limited := &io.LimitedReader{R: f, N: MaxBytes + 1} // a pipe has no size
	_, err = io.Copy(&all, transform.NewReader(bufio.NewReaderSize(limited, 1<<16), unicode.BOMOverride(transform.Nop)))
	if limited.N == 0 {
		return "", tooLarge
	}
	return strings.ReplaceAll(strings.ReplaceAll(all.String(), "\r\n", "\n"), "\r", "\n"), err
}

// Open reads the table in a file. Its header is the first line that names all the required columns.
func Open(path string, required ...string) (*Reader, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, errors.New(`the table is not UTF-8 text; save it as "CSV UTF-8"`)
	}
	h, err := findHeader(text, required)
	if err != nil {
		return nil, err
	}
	h.cut = h.findCut()
	return h.Again(), nil
}

// Part is some whole rows of a table.
type Part struct {
	start, end int // in the body
	above      int // lines of the file before it
}

// Compare orders parts as the table has them.
func (p Part) Compare(other Part) int { return p.start - other.start }

func (h header) part(start, end int) Part {
	return Part{start, end, h.line + strings.Count(h.body[:start], "\n")}
}

// Only returns a new reader of some parts of the same table. Several readers can be used at once.
func (h header) Only(parts ...Part) *Reader {
	return &Reader{header: h, rows: splitter("", h.separator), ahead: parts, marks: map[int]marks{}, found: map[string]int{}}
}

// Again returns a reader of the same table, from its first row.
func (h header) Again() *Reader { return h.Only(h.part(0, len(h.body))) }

// Parts cuts the table into up to n parts of about one size.
func (h header) Parts(n int) (parts []Part) {
	for start := 0; start < len(h.body); n-- {
		end := start + (len(h.body)-start)/n
		// A line ends a row if an even number of quotes lies before it.
		for quotes, ended := strings.Count(h.body[start:end], `"`), false; end < len(h.body) && !ended; {
			line, _, _ := strings.Cut(h.body[end:], "\n")
			quotes, end = quotes+strings.Count(line, `"`), min(end+len(line)+1, len(h.body))
			ended = quotes%2 == 0
		}
		parts, start = append(parts, h.part(start, end)), end
	}
	return parts
}

// PartsBy reads a whole table by calling next, and returns the runs of rows that have each text in a column.
func (r *Reader) PartsBy(column int, next func() bool) map[string][]Part {
	parts, row := map[string][]Part{}, r.part(0, 0)
	for next() {
		text := r.Text(column)
		row.end = int(r.rows.InputOffset())
		if own := parts[text]; len(own) > 0 && own[len(own)-1].end == row.start {
			own[len(own)-1].end = row.end
		} else {
			parts[text] = append(own, row)
		}
		row.start, row.above = row.end, row.above+strings.Count(r.body[row.start:row.end], "\n")
	}
	return parts
}

func splitter(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace, r.LazyQuotes = separator != '\t', separator == '\t' // which needs no quotes, so one may stand for inches
	return r
}

// Next moves to the next row that holds anything. It returns false at the end
// of the table or at a fault, which Err then reports.
func (r *Reader) Next() bool {
	for r.err == nil {
		const strayQuote = `a quote is out of place; put the whole cell in quotes, and write each " in it as ""`
		cells, err := r.rows.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			r.line = r.above + syntax.StartLine
			r.Refuse(strayQuote)
		}
		if errors.Is(err, io.EOF) && len(r.ahead) > 0 {
			p := r.ahead[0]
			r.rows, r.ahead = splitter(r.body[p.start:p.end], r.separator), r.ahead[1:]
			r.above, r.seen.lines, r.seen.bytes = p.above, 0, p.start
			continue
		}
		if err != nil {
			return false
		}
		line, _ := r.rows.FieldPos(0)
		r.line, r.width = r.above+line, len(cells)
		swallowsRows := r.rows.LazyQuotes && slices.ContainsFunc(cells, holdsRows)
		r.cells, r.missing = trimRow(cells), r.missing[:0]
		for column, cell := range r.cells {
			r.missing = append(r.missing, cell == "" || IsMissing(cell) && !r.Quoted(column))
		}
		switch {
		case swallowsRows:
			r.Refuse(strayQuote)
		case len(r.cells) > len(r.names):
			r.Refuse("%d cells under a header of %d; put quotes around a cell that contains %q", len(r.cells), len(r.names), r.separator)
		case slices.Contains(r.missing, false) && !slices.Equal(r.cells, r.typed): // pasted tables repeat their header
			return true
		}
	}
	return false
}

func holdsRows(cell string) bool { return strings.Contains(cell, "\n") && strings.Contains(cell, "\t") }

// trimRow trims each cell, and drops the empty ones at the end.
func trimRow(cells []string) []string {
	for i, c := range cells {
		cells[i] = strings.TrimSpace(c)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// Err returns the fault that stopped Next, if any.
func (r *Reader) Err() error { return r.err }

// Stop makes a fault, unless it is nil, the one that stops Next. The first one stands.
func (r *Reader) Stop(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Refuse stops Next with an error that names the current line.
func (r *Reader) Refuse(format string, args ...any) { r.Stop(r.Errorf(format, args...)) }

// Line returns the line of the file on which the current row starts, from 1.
func (r *Reader) Line() int { return r.line }

// Errorf returns an error that names the current line.
func (r *Reader) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", r.line, option.Errorf(format, args...))
}

// IsMissing reports whether a cell, unless it is in quotes, is what R, Python or a spreadsheet writes for no value.
func IsMissing(cell string) bool {
	switch cell {
	case "NA", "None", "n/a", "N/A", "#N/A", "<NA>", "nan", "NaN", "NULL":
		return true
	}
	return false
}

// Text is [Reader.Typed], but is empty for a cell that is missing.
func (r *Reader) Text(column int) string {
	if column >= 0 && column < len(r.cells) && r.missing[column] {
		return ""
	}
	return r.Typed(column)
}

// Typed returns a cell of the current row, trimmed and in Unicode NFC, without
// the apostrophe that keeps a spreadsheet from taking it for a formula.
// It is empty for a column of -1.
func (r *Reader) Typed(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	cell := r.cells[column]
	if rest := strings.TrimLeft(cell, "'"); len(rest) < len(cell) && rest != "" && strings.ContainsAny(rest[:1], "=+-@\t\n") {
		cell = strings.TrimSpace(cell[1:])
	}
	return norm.NFC.String(cell)
}

// Quoted reports whether a cell of the current row stands in quotes. Cells must be asked about in order.
func (r *Reader) Quoted(column int) bool {
	line, at := r.rows.FieldPos(column)
	for ; r.seen.lines < line-1; r.seen.lines++ {
		r.seen.bytes += strings.IndexByte(r.body[r.seen.bytes:], '\n') + 1
	}
	return strings.HasPrefix(r.body[min(r.seen.bytes+at-1, len(r.body)):], `"`)
}
