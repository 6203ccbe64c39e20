package settings

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

// ApplyFile sets from a TOML file each flag that the command line left alone.
// One file serves all commands, so a key is skipped if it is among others.
func ApplyFile(path string, flags *pflag.FlagSet, others []string) error {
	values, err := readFile(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		flag := flags.Lookup(name)
		switch {
		case name == "config", flag == nil && !slices.Contains(others, name):
			return fmt.Errorf("%s: unknown setting %q; settings are named like the flags in --help", path, name)
		case flag != nil && !flag.Changed:
			if err := apply(flags, flag, values[name], filepath.Dir(path)); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return nil
}

func apply(flags *pflag.FlagSet, flag *pflag.Flag, words []string, folder string) error {
	if _, isSpan := flag.Value.(*Span); isSpan && len(words) == 2 {
		words = []string{words[0] + ":" + words[1]}
	}
	if _, repeats := flag.Value.(pflag.SliceValue); !repeats && len(words) != 1 {
		return fmt.Errorf("%s takes one value, not %d", flag.Name, len(words))
	}
	for _, word := range words {
		if flag.Value.Type() == PathType && word != "" {
			if rest, ok := strings.CutPrefix(word, "~/"); ok {
				word = filepath.Join(os.Getenv("HOME"), rest)
			} else if !filepath.IsAbs(word) {
				word = filepath.Join(folder, word)
			}
		}
		if err := flags.Set(flag.Name, word); err != nil {
			return err
		}
	}
	return nil
}

func readFile(path string) (map[string][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, errors.New("larger than 1 MiB, so not a settings file")
	}
	return parse(text)
}

// parse returns each setting's values as they would be typed after its flag.
func parse(text []byte) (map[string][]string, error) {
	var document map[string]any // TOML's values have no common type
	if err := toml.Unmarshal(text, &document); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			return nil, fmt.Errorf("line %d: %w (text needs quotes, as in window = \"0.2:1\")", line, err)
		}
		return nil, err
	}
	values := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		name := strings.ReplaceAll(strings.ToLower(strings.TrimLeft(key, "-")), "_", "-")
		if _, twice := values[name]; twice {
			return nil, fmt.Errorf("%s is set twice", name)
		}
		items, isList := document[key].([]any)
		if !isList {
			items = []any{document[key]}
		}
		values[name] = nil
		for _, item := range items {
			switch item.(type) {
			case string, bool, int64, float64:
				values[name] = append(values[name], fmt.Sprint(item))
			default:
				return nil, fmt.Errorf("%s must be text, a number or a list of them; the file has no [sections]", key)
			}
		}
	}
	return values, nil
}
