package sheet

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"neurovenn/internal/seq"
)

const (
	maxTitleLines  = 200
	maxHeaderBytes = 1 << 20
)

// ErrHeader is in the chain of the error for a table without the required columns.
var ErrHeader = errors.New("header")

// header is the line that names the columns.
type header struct {
	Standard bool // the format says that the decimal mark is a point, and that the columns' names are exact

	typed     []string
	names     []string
	line      int
	separator rune
	body      string // all that follows
	cut       cut
}

// Columns returns the names in the header, in lower case with underscores
// between words: "Concept 1" and "concept1" both give concept_1.
func (h header) Columns() []string { return h.names }

// Column returns the position of the named column, or -1. Of two that could be meant, it takes
// the nearer spelling; if neither is, the reader stops with that fault.
func (r *Reader) Column(name string) int {
	if at, known := r.found[name]; known {
		return at
	}
	found := r.columns(name)
	if exact := slices.Index(r.typed, name); r.Standard && exact >= 0 && !slices.Contains(r.typed[exact+1:], name) {
		found = []int{exact}
	}
	if len(found) > 1 {
		r.Stop(fmt.Errorf("line %d: two columns are named %s; rename or remove one", r.header.line, r.names[found[0]]))
	}
	r.found[name] = r.Need(append(found, -1)[0])
	return r.found[name]
}

// Need returns the position of a column that is to be read. The reader stops if the file ends before that column's last cell does.
func (r *Reader) Need(column int) int {
	if r.SeemsCut() && column >= r.cut.column {
		r.Stop(fmt.Errorf("line %d: the file ends in the middle of this row, so it seems cut short; "+
			"copy it again or, if it is whole, end it with a line break", r.cut.line))
	}
	return column
}

func (h header) columns(name string) []int {
	name = canonical(name)
	spelt := slices.Contains(h.names, name)
	return seq.Where(len(h.names), func(i int) bool { return h.names[i] == name || !spelt && key(h.names[i]) == key(name) })
}

func key(name string) string { return strings.ReplaceAll(name, "_", "") }

// word matches the words of a name. A digit after a letter begins one.
var word = regexp.MustCompile(`\pL+|\p{Nd}+\pL*`)

func canonical(name string) string {
	return strings.Join(word.FindAllString(strings.ToLower(name), -1), "_")
}

// findHeader returns the first line that, split at some separator, names all
// the required columns. That also settles the separator.
func findHeader(text string, required []string) (header, error) {
	separators := []rune{',', ';', '\t'}
	var nearest header
	lacking := required
	for number := 1; number <= maxTitleLines && text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if len(line) > maxHeaderBytes {
			break
		}
		if s, ok := strings.CutPrefix(strings.Trim(line, `"`), "sep="); ok && len(s) == 1 && strings.ContainsAny(s, ",;\t|") {
			separators = []rune{rune(s[0])}
			continue
		}
		for _, separator := range separators {
			cells, err := splitter(line, separator).Read()
			if err != nil {
				cells = nil
			}
			h := header{typed: trimRow(cells), line: number, separator: separator, body: text}
			h.names = seq.Map(h.typed, canonical)
			missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return h.columns(name) != nil })
			if len(missing) == 0 {
				return h, nil
			}
			if len(missing) < len(lacking) {
				nearest, lacking = h, missing
			}
		}
	}
	if nearest.line > 0 {
		return header{}, fmt.Errorf("line %d: the %w has no column named %s; it has %.200s",
			nearest.line, ErrHeader, strings.Join(lacking, " or "), strings.Join(nearest.typed, ", "))
	}
	return header{}, fmt.Errorf("no %w found; add a first line that names the columns %s, separated by commas, semicolons or tabs",
		ErrHeader, strings.Join(required, " and "))
}

// cut is the first cell that a table's last row lacks, wholly or in part. Its line is 0 if there is none.
type cut struct{ line, column int }

// SeemsCut reports whether the table seems to end in the middle of a row, in any column.
func (h header) SeemsCut() bool { return h.cut.line > 0 }

// findCut finds where a table ends in the middle of a row. Some programs save a whole one without
// a last line break, so the last row must also be unlike all those before it.
func (h header) findCut() cut {
	const sampled = 1 << 16
	if strings.HasSuffix(h.body, "\n") {
		return cut{}
	}
	start := max(0, len(h.body)-sampled)
	if start > 0 {
		start += strings.IndexByte(h.body[start:], '\n') + 1
	}
	tail := h.part(start, len(h.body))
	r, fewest, width := h.Only(tail), math.MaxInt, math.MaxInt
	for r.Next() {
		fewest, width = min(fewest, width), r.width
	}
	if r.err != nil || fewest == math.MaxInt { // reading the rows will tell of a fault
		return cut{}
	}
	var ends []string
	for r = h.Only(tail); r.Next(); {
		ends = append(ends, r.Typed(width-1))
	}
	switch {
	case isStump(ends[len(ends)-1], ends[:len(ends)-1]):
		return cut{r.line, width - 1}
	case width < min(fewest, len(h.names)):
		return cut{r.line, width}
	}
	return cut{}
}

// isStump reports whether a column's last cell is the beginning of an earlier name, or is
// a shorter number with a count of digits that no other has, or in a long table few.
func isStump(last string, earlier []string) bool {
	const fewNames, fewNumbers, many, droppedZeros = 4, 20, 1000, 2
	if x, _ := readings(strings.Replace(last, ",", ".", 1)); math.IsNaN(x) {
		return len(earlier) >= fewNames && !slices.Contains(earlier, last) &&
			slices.ContainsFunc(earlier, func(end string) bool { return strings.HasPrefix(end, last) })
	}
	alike, most, padded, longer := 0, 0, false, false
	// A whole number that has lost no digit before the mark is like any other whole number.
	complete := !slices.ContainsFunc(earlier, func(end string) bool { return len(end)-max(0, digits(end)) > len(last) })
	for _, end := range earlier {
		if digits(end) == digits(last) || complete && isWhole(last) && isWhole(end) {
			alike++
		}
		most, longer = max(most, digits(end)), longer || len(end) > len(last)
		padded = padded || digits(end) > 2 && strings.HasSuffix(end, "0")
	}
	if len(earlier) >= many {
		return longer && 20*alike < len(earlier)
	}
	isRound := !padded && digits(last) > 1 && digits(last)+droppedZeros >= most // as 209.5 is written for 209.500
	return len(earlier) >= fewNumbers && longer && alike == 0 && !isRound
}

func isWhole(cell string) bool { return cell != "" && strings.Trim(cell, "0123456789") == "" }

// digits counts those of a number from its decimal mark on, or is minus its length if it has none.
func digits(number string) int {
	if mark := strings.LastIndexAny(number, ".,"); mark >= 0 {
		return len(number) - mark
	}
	return -len(number)
}
