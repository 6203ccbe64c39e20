package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	maxTitleLines  = 200
	maxHeaderBytes = 1 << 20
)

// header is the line that names the columns.
type header struct {
	typed     []string
	names     []string
	line      int
	separator rune
	body      string // all that follows
}

// Columns returns the names in the header, in lower case with underscores
// between words: "Concept 1" and "concept1" both give concept_1.
func (h header) Columns() []string { return h.names }

// Column returns the position of the named column, or -1.
func (h header) Column(name string) int {
	return slices.IndexFunc(h.names, func(n string) bool { return key(n) == key(canonical(name)) })
}

func key(name string) string { return strings.ReplaceAll(name, "_", "") }

func canonical(name string) string {
	var b strings.Builder
	var last rune
	gap := false
	for _, c := range strings.ToLower(name) {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			gap = true
			continue
		}
		if last != 0 && (gap || unicode.IsDigit(c) && !unicode.IsDigit(last)) {
			b.WriteByte('_')
		}
		b.WriteRune(c)
		last, gap = c, false
	}
	return b.String()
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
			h := splitHeader(line, separator)
			h.line, h.body = number, text
			missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return h.Column(name) >= 0 })
			if len(missing) == 0 {
				return h, h.checkDistinct()
			}
			if len(missing) < len(lacking) {
				nearest, lacking = h, missing
			}
		}
	}
	if nearest.line > 0 {
		return header{}, fmt.Errorf("line %d: the header has no column named %s; it has %.200s",
			nearest.line, strings.Join(lacking, " or "), strings.Join(nearest.typed, ", "))
	}
	return header{}, fmt.Errorf("no header found; add a first line that names the columns %s, separated by commas, semicolons or tabs",
		strings.Join(required, " and "))
}

func splitHeader(line string, separator rune) header {
	cells, err := splitter(line, separator).Read()
	if err != nil {
		return header{}
	}
	h := header{typed: trimRow(cells), separator: separator}
	for _, cell := range h.typed {
		h.names = append(h.names, canonical(cell))
	}
	return h
}

func (h header) checkDistinct() error {
	seen := map[string]bool{}
	for _, name := range h.names {
		if name != "" && seen[key(name)] {
			return fmt.Errorf("line %d: two columns are named %s; rename or remove one", h.line, name)
		}
		seen[key(name)] = true
	}
	return nil
}
