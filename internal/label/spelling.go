package label

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
)

var (
	pythonRepr = regexp.MustCompile(`^(?:np\.\w+\((.+)\)|[bu]('.*'|".*"))$`)
	pictureExt = regexp.MustCompile(`(?i)^\.(jpe?g|png|bmp|gif|tiff?|webp|svg|p[gp]m)$`)
	storage    = strings.NewReplacer(`\`, "/", "\u200b", "", "\ufeff", "")
	absolute   = regexp.MustCompile(`^(~\w*|\.\.?|[A-Za-z]:|[a-z]+:/)?/+[^\s/]`)
	extension  = regexp.MustCompile(`\.\d?[A-Za-z][A-Za-z\d]{0,4}(#\w+)?$`) // a picture's digest may follow
)

// Key returns a label without what only its storage adds: b'…' around it, the
// kind of its spaces and slashes, a picture's extension, the way a number is written.
func Key(label string) string {
	label = unwrap(label)
	if dot := strings.LastIndexByte(label, '.'); dot > 0 && pictureExt.MatchString(label[dot:]) {
		label = label[:dot]
	}
	label = Whole(label)
	if x, ok := Number(label); ok && strings.ContainsAny(label, ".+") && math.Abs(x) < 1<<53 {
		return Of(x, 64)
	}
	return label
}

// unwrap takes Python's quotes off a label, and evens out its spaces and slashes.
func unwrap(label string) string {
	for m := pythonRepr.FindStringSubmatch(label); m != nil; m = pythonRepr.FindStringSubmatch(label) {
		label = unquote(m[1] + m[2])
	}
	return strings.Join(strings.Fields(storage.Replace(label)), " ")
}

// unquote reads one of Python's string literals, and leaves anything else as it is.
func unquote(text string) string {
	if len(text) < 2 || text[0] != '\'' && text[0] != '"' {
		return text
	}
	inner := text[1 : len(text)-1]
	inGo := strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `"`, `\"`).Replace(inner)
	if plain, err := strconv.Unquote(`"` + inGo + `"`); err == nil && utf8.ValidString(plain) {
		return Clean(plain)
	}
	return inner
}

// Twin is shared by keys that differ only in letter case, in how words are
// parted, or in leading zeros. They are probably one label, but nothing proves it.
func Twin(key string) string {
	runes := []rune(cases.Fold().String(key) + " ") // so that each has a next one
	twin, last, gap := make([]rune, 0, 32), rune(0), false
	for i, r := range runes[:len(runes)-1] {
		switch next := runes[i+1]; {
		case r == ' ', r == '_', r == '-' && unicode.IsLetter(next): // before a digit, it may be a sign
			gap = true
		case r == '0' && unicode.IsDigit(next) && last != '.' && (gap || !unicode.IsDigit(last)):
		case gap && unicode.IsDigit(last) && unicode.IsDigit(r): // 1_12 is not 11_2
			twin, last, gap = append(twin, ' ', r), r, false
		default:
			twin, last, gap = append(twin, r), r, false
		}
	}
	return string(twin)
}

// Difference says how two near twins differ.
func Difference(a, b string) string {
	if strings.EqualFold(Key(a), Key(b)) && Key(a) != Key(b) {
		return "differ only in letter case"
	}
	return "differ only in spelling"
}

// IsPath reports whether a label names a file in a folder: it is absolute, or has a slash
// and ends in a file's extension. AC/DC and morph 10/20/70 are names.
func IsPath(label string) bool {
	if !strings.ContainsAny(label, `/\`) {
		return false
	}
	label = unwrap(label)
	return absolute.MatchString(label) || strings.Contains(label, "/") && extension.MatchString(label)
}

// Base returns a label without its folders, if it is a path.
func Base(label string) string {
	if !IsPath(label) {
		return label
	}
	return path.Base(unwrap(label))
}

// Plain returns the name for two spellings of one key. That is the key, unless it would hide that they are a path.
func Plain(a, b string) string {
	switch {
	case a == b, IsPath(a) && (!IsPath(b) || a < b):
		return a
	case IsPath(b):
		return b
	}
	return Key(b)
}

// Folder returns the folder, with its final slash, that is common to the labels that have one, if most do.
func Folder(labels []string) (folder string) {
	filed := 0
	for _, label := range labels {
		own, _ := path.Split(Key(label))
		if own == "" {
			continue
		}
		if filed++; filed == 1 {
			folder = own
		}
		for !strings.HasPrefix(own, folder) {
			folder, _ = path.Split(folder[:len(folder)-1])
		}
	}
	if 2*filed <= len(labels) {
		return ""
	}
	return folder
}

// Stem returns a label's key below a folder.
func Stem(label, folder string) string { return cmp.Or(strings.TrimPrefix(Key(label), folder), label) }

// Relative returns a label without a folder that is absolute, unless its other folders would then pass for a name.
func Relative(label, folder string) string {
	rest, below := strings.CutPrefix(unwrap(label), folder)
	if below && rest != "" && absolute.MatchString(folder) && (IsPath(rest) || !strings.Contains(rest, "/")) {
		return rest
	}
	return label
}
