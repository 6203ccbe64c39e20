package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"neurovenn/cmd/pipeline/internal/settings"
)

// applyFile sets from a TOML file each flag that the command line left alone, and
// returns its sections. One file serves all commands, so a key is skipped if another below root has it.
func applyFile(path string, flags *pflag.FlagSet, root *cobra.Command) (sections []settings.Section, err error) {
	document, err := readTOML(path)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		items, _ := document[key].([]any)
		for _, item := range items {
			if table, ok := item.(map[string]any); ok && strings.EqualFold(key, "input") {
				section, err := newSection(table, flags, filepath.Dir(path))
				if err != nil {
					return nil, fmt.Errorf("[[input]] %q: %w", section.Match, err)
				}
				sections = append(sections, section)
				delete(document, key)
			}
		}
	}
	top, err := typed(document)
	for _, name := range slices.Sorted(maps.Keys(top)) {
		flag := flags.Lookup(name)
		switch {
		case name == "config", flag == nil && !hasFlag(root, name):
			return nil, fmt.Errorf("unknown setting %q; settings are named like the flags in --help", name)
		case flag != nil && !flag.Changed:
			if err := apply(flags, flag, top[name], filepath.Dir(path)); err != nil {
				return nil, err
			}
		}
	}
	return sections, err
}

// newSection leaves out the choices that the command line makes, since that wins.
func newSection(table map[string]any, commandLine *pflag.FlagSet, folder string) (s settings.Section, err error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	layoutFlags(flags, &s.Layout)
	taskFlag(flags, &s.Layout)
	flags.StringVar(&s.Match, "match", "", "")
	s.Match, _ = table["match"].(string) // for a fault's message
	values, err := typed(table)
	if len(values["match"]) != 1 {
		return s, cmp.Or(err, errors.New(`it needs one match, such as match = "p01/*"`))
	}
	s.Match = values["match"][0]
	for _, name := range slices.Sorted(maps.Keys(values)) {
		flag := flags.Lookup(name)
		switch {
		case flag == nil:
			return s, fmt.Errorf("%q cannot be set in a section, which takes match, task and the flags that say how to read a file; "+
				"settings for all go above the first section", name)
		case commandLine.Changed(name):
			continue
		case strings.Join(values[name], "") == "", name == "onset-shift" && slices.Equal(values[name], []string{"0"}):
			s.Unset = append(s.Unset, name)
		default:
			err = cmp.Or(err, apply(flags, flag, values[name], folder))
		}
	}
	return s, err
}

func apply(flags *pflag.FlagSet, flag *pflag.Flag, words []string, folder string) error {
	if _, isSpan := flag.Value.(*settings.Span); isSpan && len(words) == 2 {
		words = []string{words[0] + ":" + words[1]}
	}
	if _, repeats := flag.Value.(pflag.SliceValue); !repeats && len(words) != 1 {
		return fmt.Errorf("%s takes one value, not %d", flag.Name, len(words))
	}
	for _, word := range words {
		if flag.Value.Type() == pathType && word != "" {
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

// hasFlag reports whether a command or one below it has a flag.
func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.Flag(name) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return hasFlag(sub, name) })
}

const maxSettingsBytes = 1 << 20

// readTOML returns a file's values, which have no common type.
func readTOML(path string) (document map[string]any, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSettingsBytes+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if len(text) > maxSettingsBytes {
		return nil, errors.New("larger than 1 MiB, so not a settings file")
	}
	err = toml.Unmarshal(text, &document)
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := at.Position()
		return nil, fmt.Errorf("line %d: %w (text needs quotes, as in window = \"0.2:1\")", line, err)
	}
	return document, err
}

// typed returns each setting's values, as they would be typed after its flag.
func typed(table map[string]any) (map[string][]string, error) {
	values := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		name := strings.ReplaceAll(strings.ToLower(strings.TrimLeft(key, "-")), "_", "-")
		if _, twice := values[name]; twice {
			return nil, fmt.Errorf("%s is set twice", name)
		}
		items, isList := table[key].([]any)
		if !isList {
			items = []any{table[key]}
		}
		values[name] = nil
		for _, item := range items {
			switch item.(type) {
			case string, bool, int64, float64, toml.LocalDate:
				values[name] = append(values[name], fmt.Sprint(item))
			default:
				return nil, fmt.Errorf("%s must be text, a number or a list of them; the file has no [sections] but [[input]]", key)
			}
		}
	}
	return values, nil
}
