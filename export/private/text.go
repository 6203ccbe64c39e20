package private

import (
	"encoding/json"
	"regexp"
	"strings"
)

const (
	year, month, day = `(?:19|20)\d\d`, `(?:0[1-9]|1[0-2])`, `(?:0[1-9]|[12]\d|3[01])`
	monthName        = `(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)`
	gap              = `[-_./]`
	folder           = `[^/\\":;\n]*[^/\\":;\s][/\\]+`
)

var (
	dates = regexp.MustCompile(`(^|\D)(?:` + strings.Join([]string{
		year + month + day + `(?:\d{4}|\d{6})?`,
		year + gap + month + gap + day,
		year + `[-./]\d\d?[-./]\d\d?`,
		`\d\d?` + gap + `\d\d?` + gap + year,
		`\d\d?/\d\d?/\d\d`,
		`\d\d?[-_. ]?` + monthName + `[-_. ]?` + year,
		monthName + `[-_. ]+\d\d?,?[-_ ]` + year,
		year + `[-_ ]?` + monthName + `[-_ ]?\d\d?`,
	}, "|") + `)(\D|$)`)
	// Times since 1970 in s, ms, µs or ns, as messages print them.
	clockTimes = regexp.MustCompile(`(^|[^\w.])(?:[1-4]\d{9}(?:\d{3}){0,3}(?:\.\d+)?|[1-4](?:\.\d+)?e\+(?:09|12|15|18))\b`)
	// The groups are what precedes an absolute path, its folders, and its last name.
	paths = regexp.MustCompile(`(^|[\s"'(\[=,;|]|file://)((?:[A-Za-z]:[/\\]+|~\w*/|\\\\+)(?:` + folder + `)*|/+[^\s/\\](?:` + folder + `|/)(?:` + folder + `)*)([^/\\\s":;]*)`)
	// Such a path leads into an NWB file, and not to one.
	withinNWB   = regexp.MustCompile(`^/(?:units|intervals|general|processing|acquisition|stimulus|analysis)/`)
	jsonStrings = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func withoutDates(s string) string {
	for digits(s) >= fewestDigits && dates.MatchString(s) { // neighbours share the character between them
		s = dates.ReplaceAllString(s, "${1}DATE$2")
	}
	return s
}

// A date or a clock time has at least this many digits, as 1e+09 does. Most texts
// have too few, and no slash, and so are spared the patterns.
const fewestDigits = 3

func digits(s string) (n int) {
	for _, c := range []byte(s) {
		if '0' <= c && c <= '9' {
			n++
		}
	}
	return n
}

func isAbsolute(s string) bool {
	at := paths.FindStringSubmatchIndex(s)
	return at != nil && (at[3] == 0 || strings.HasPrefix(s, "file://"))
}

// Text returns a message with each absolute path cut to its last name, and without dates.
func Text(s string) string { return hide(s, "…/$3") }

// hide puts a template in place of each absolute path.
func hide(s, template string) string {
	if digits(s) < fewestDigits && !strings.ContainsAny(s, `/\`) {
		return s
	}
	s = paths.ReplaceAllStringFunc(s, func(path string) string {
		if withinNWB.MatchString(paths.FindStringSubmatch(path)[2]) {
			return path
		}
		return paths.ReplaceAllString(path, "${1}"+template)
	})
	return clockTimes.ReplaceAllString(withoutDates(s), "${1}DATE")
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
