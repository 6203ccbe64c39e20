package report

import (
	"html/template"
	"slices"
	"strconv"
	"strings"
	"time"

	"neurovenn/internal/english"
)

// The most bytes of users' text in one place, which keeps the plain HTML bounded.
const (
	maxName    = 160
	maxMessage = 360
)

// wording are the functions of the templates.
var wording = template.FuncMap{
	"doubtful": Doubtful, "doubtRule": DoubtRule, "share": selective,
	"grouped": english.Grouped, "count": english.Count, "percent": percent, "name": shortName, "message": shortMessage,
	"hundredths": func(share float64) string { return strconv.FormatFloat(100*share, 'g', 4, 64) + "%" },
	"minus":      func(a, b int) int { return a - b },
	"date":       func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
}

// percent gives one decimal, or two significant digits below 1%.
func percent(part, whole int) string {
	share := 100 * float64(part) / float64(max(whole, 1))
	if share < 1 {
		return strconv.FormatFloat(share, 'g', 2, 64) + "%"
	}
	return strconv.FormatFloat(share, 'f', 1, 64) + "%"
}

func shortName(text string) string { return shorten(text, maxName) }

func shortMessage(text string) string { return shorten(text, maxMessage) }

// shorten cuts out the middle, since names tend to differ at their ends.
func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size/2]+"…"+text[len(text)-size/2:], "")
}

var when = english.If

// applying leaves out the parts that are empty.
func applying(parts ...string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
