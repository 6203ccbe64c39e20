package private

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"neurovenn/internal/label"
)

const (
	day, month = `(?:0?[1-9]|[12]\d|3[01])`, `(?:0?[1-9]|1[0-2])`
	dd, mm     = `(?:0[1-9]|[12]\d|3[01])`, `(?:0[1-9]|1[0-2])`
	year, yy   = `(?:19|20)\d\d`, `\d\d`
	named      = `(?i:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|m(?:ä|ae)rz?|apr(?:il)?|ma[iy]|jun[ei]?|jul[iy]?|aug(?:ust)?|` +
		`sept?(?:ember)?|o[ck]t(?:ober)?|(?:nov|de[cz])(?:ember)?)`
	nth, space = day + `(?:st|nd|rd|th)?`, `[-_./, ]{0,2}`
)

// orders returns the pattern of a date that starts with its year, its day or its month.
func orders(y, m, d, gap string) string {
	return strings.Join([]string{y + gap + m + gap + d, d + gap + m + gap + y, m + gap + d + gap + y}, "|")
}

func apart(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(^|\D)(?:` + strings.Join(patterns, "|") + `)(\D|$)`)
}

var (
	// These have a whole year or a month in words between two numbers, and so are nothing but dates.
	sureDates = apart(orders(year, month, day, `[-_./ ]`), orders(year, mm, dd, ""), year+mm+dd+`(?:\d\d){2,3}`,
		orders(year, named, nth, space), nth+space+named+space+yy)
	// These may as well be an id or a morph's weights. More numbers go with them, since any three may be the date.
	likelyDates = apart(`(?:`+orders(yy, month, day, `[-_./ ]`)+`)(?:[-_./]\d\d?)*`, orders(yy, mm, dd, ""), orders(yy, named, nth, space))
	// Times since 1970 in s, ms, µs or ns, as messages print them.
	clockTimes  = regexp.MustCompile(`(^|[^\w.])(?:[1-4]\d{9}(?:\d{3}){0,3}(?:\.\d+)?|[1-4](?:\.\d+)?e\+(?:09|12|15|18))(\W|$)`)
	withinNWB   = regexp.MustCompile(`\B/(?:units|intervals|general)(?:/\w+)*`)
	firstClause = regexp.MustCompile(`^.*?(?:: |["=])`) // no folder on Windows or macOS has a colon
	jsonStrings = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func mask(s string, patterns ...*regexp.Regexp) string {
	isDigest := len(s) >= 16 && strings.Trim(s, "0123456789abcdef") == ""
	for _, pattern := range patterns {
		for !isDigest && strings.ContainsAny(s, "0123456789") && pattern.MatchString(s) { // neighbours share the character between them
			s = pattern.ReplaceAllString(s, "${1}DATE$2")
		}
	}
	return s
}

// Label returns a concept's name without the folders of a path, and without what is surely a date.
func Label(name string) string {
	if label.IsNumber(name) {
		return name
	}
	return mask(label.Base(name), sureDates)
}

// undated returns the name of a recording or a subject without anything that may be a date.
func undated(name string) string { return mask(name, sureDates, likelyDates) }

// shield stands for the slashes of a text that are known to follow no label's folder.
var shield, unshield = strings.NewReplacer("/", "\x00", `\`, "\x01"), strings.NewReplacer("\x00", "/", "\x01", `\`)

// beforePaths ends a text before its first path. A message may hold only the start of one, so not even its last name is safe.
func beforePaths(text string) string {
	text = withinNWB.ReplaceAllStringFunc(text, shield.Replace)
	if slash := strings.IndexAny(text, `/\`); slash >= 0 {
		// A relative path may hold spaces, and so begin anywhere after the words that introduce it.
		if text = text[:slash]; !strings.HasSuffix(text, " ") && !strings.HasSuffix(text, `"`) {
			text = firstClause.FindString(text)
		}
		text += "…"
	}
	return unshield.Replace(text)
}

// cell returns a text of a unit column that a file brought.
func cell(text string) string {
	switch {
	case label.IsPath(text) || slices.ContainsFunc(strings.Fields(text), label.IsPath):
		return "PATH"
	case strings.Contains(text, "/"): // as a spreadsheet saves a date
		return undated(text)
	}
	return Label(text)
}

// inJSON changes each string of a JSON text.
func inJSON(text string, change func(string) string) string {
	return jsonStrings.ReplaceAllStringFunc(text, func(literal string) string {
		var s string
		if json.Unmarshal([]byte(literal), &s) != nil || change(s) == s {
			return literal
		}
		changed, _ := json.Marshal(change(s))
		return string(changed)
	})
}
