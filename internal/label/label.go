// Package label reads, compares and shows the labels and names that files hold.
package label

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"neurovenn/internal/seq"
)

// Clean trims a label and puts it in Unicode NFC.
func Clean(s string) string { return norm.NFC.String(strings.TrimSpace(s)) }

// Valid marks the bytes of text that are not UTF-8, which no table may hold.
func Valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// IsBlank reports whether a label is empty, or what a table's writer puts for an empty one.
func IsBlank(label string) bool {
	return slices.Contains([]string{"", "nan", "NaN", "n/a", "N/A", "<NA>"}, label)
}

// IsUnknown also takes what writers put for a place that a format requires, when they know none.
func IsUnknown(label string) bool {
	return IsBlank(label) || strings.EqualFold(label, "unknown") || strings.EqualFold(label, "none")
}

// Number parses a label that is a bare, finite number.
func Number(label string) (float64, bool) {
	if strings.Trim(label, "0123456789+-.eE") != "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(label, 64)
	return x, err == nil
}

// IsNumber reports whether a label is a bare, finite number.
func IsNumber(label string) bool {
	_, ok := Number(label)
	return ok
}

// Of writes x as briefly as a float of that many bits allows: 17, not 17.0.
func Of(x float64, bits int) string {
	switch {
	case math.IsNaN(x):
		return ""
	case x == 0:
		return "0"
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

// Whole turns 17.0 or 17,0 into 17, and leaves any other label as it is.
func Whole(label string) string {
	if i := strings.IndexAny(label, ".,"); i > 0 && IsNumber(label[:i]) && slices.Contains([]string{"0", "00"}, label[i+1:]) {
		return label[:i]
	}
	return label
}

// Loose is what a typed label and a file's must share to be the same.
func Loose(label string) string { return cases.Fold().String(Key(label)) }

// Typed is what two spellings of one name in a typed table share: it also
// overlooks the width of letters, and a full stop at the end.
func Typed(label string) string { return Loose(strings.TrimSuffix(norm.NFKC.String(label), ".")) }

// Among returns a test of whether a file's label is one of those typed.
func Among(typed []string) func(label string) bool {
	loose := seq.Set(typed, func(label string) string { return Loose(Clean(label)) })
	return func(label string) bool { return len(loose) > 0 && loose[Loose(label)] }
}

// Distinct returns the labels that are not blank, once each, in ascending order.
func Distinct(labels []string) []string {
	return slices.DeleteFunc(seq.Distinct(labels, func(label string) string { return label }), IsBlank)
}

// List joins the first few names.
func List(names []string, few int) string {
	if len(names) == 0 {
		return "none"
	}
	text := Printable(strings.Join(names[:min(few, len(names))], ", "))
	if len(names) > few {
		text += fmt.Sprintf(" and %d more", len(names)-few)
	}
	return text
}

// Printable keeps a file's text from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return '\uFFFD'
	}, text)
}

// Quote makes one word of text for a POSIX shell.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	if Printable(text) == text {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	// Control characters are spelled out, so that they cannot steer the terminal.
	var b strings.Builder
	for _, c := range []byte(text) {
		if strings.IndexByte(plain, c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, `\%03o`, c)
		}
	}
	return "$'" + b.String() + "'"
}

// Compare orders names as people do, with runs of digits as numbers: CSC2 comes before CSC10.
func Compare(a, b string) int {
	for x, y := a, b; x != "" || y != ""; {
		m, n := digits(x), digits(y)
		order := 0
		if m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(len(p)-len(q), strings.Compare(p, q))
		} else {
			m, n = min(1, len(x)), min(1, len(y))
			order = strings.Compare(x[:m], y[:n])
		}
		if x, y = x[m:], y[n:]; order != 0 {
			return order
		}
	}
	return strings.Compare(a, b)
}

func digits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
