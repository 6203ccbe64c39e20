package ingest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

func cleanLabel(s string) string { return norm.NFC.String(strings.TrimSpace(s)) }

// isBlank reports whether a label is empty, or what a table's writer puts for an empty one.
func isBlank(label string) bool {
	return slices.Contains([]string{"", "nan", "NaN", "n/a", "N/A", "<NA>"}, label)
}

// asNumber parses a label that is a bare, finite number.
func asNumber(label string) (float64, bool) {
	if strings.Trim(label, "0123456789+-.eE") != "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(label, 64)
	return x, err == nil
}

func isNumber(label string) bool {
	_, ok := asNumber(label)
	return ok
}

// numberLabel writes x as briefly as a float of that many bits allows: 17, not 17.0.
func numberLabel(x float64, bits int) string {
	switch {
	case math.IsNaN(x):
		return ""
	case x == 0:
		return "0"
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

// wholeLabel turns 17.0 or 17,0 into 17, and leaves any other label as it is.
func wholeLabel(label string) string {
	if i := strings.IndexAny(label, ".,"); i > 0 && isNumber(label[:i]) && slices.Contains([]string{"0", "00"}, label[i+1:]) {
		return label[:i]
	}
	return label
}

// looseLabel is what a typed label and a file's must share to be the same.
func looseLabel(label string) string { return cases.Fold().String(wholeLabel(label)) }

func sameLabel(a, b string) bool { return strings.EqualFold(wholeLabel(a), wholeLabel(b)) }

// distinct returns the labels that are not blank, once each, in ascending order.
func distinct(labels []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(labels))), isBlank)
}

// list joins the first few names.
func list(names []string, few int) string {
	if len(names) == 0 {
		return "none"
	}
	text := printable(strings.Join(names[:min(few, len(names))], ", "))
	if len(names) > few {
		text += fmt.Sprintf(" and %d more", len(names)-few)
	}
	return text
}

// printable keeps a file's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return '\uFFFD'
	}, text)
}

// count writes a number with its noun.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
