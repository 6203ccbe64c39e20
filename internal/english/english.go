// Package english words numbers and sentences for messages.
package english

import (
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Grouped writes n with commas between thousands.
func Grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// Count writes n of a noun: "1 unit", "5,000 units", "2 families".
func Count(n int, noun string) string { return Grouped(n) + " " + plural(n, noun) }

// Plain is Count without commas, for the messages that tables store.
func Plain(n int, noun string) string { return strconv.Itoa(n) + " " + plural(n, noun) }

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && !strings.ContainsAny(stem[max(0, len(stem)-1):], "aeiou") {
		noun = stem + "ie"
	}
	return noun + "s"
}

// If returns a part of a sentence if it applies, and otherwise nothing.
func If(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}
