package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"neurovenn/cmd/pipeline/internal/settings"
)

// applied returns the flags that a settings file and a command line set.
func applied(t *testing.T, text string, args ...string) (string, error) {
	dir := t.TempDir()
	path := filepath.Join(dir, "lab.toml")
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Var(new(settings.Span), "window", "")
	flags.Var(new(pathValue), "out", "")
	flags.Float64("alpha", 0, "")
	flags.String("time-unit", "", "")
	flags.StringArray("exclude", nil, "")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	_, err := applyFile(path, flags, new(app).intersectCommand())
	var set []string
	flags.Visit(func(f *pflag.Flag) { set = append(set, f.Name+"="+strings.Replace(f.Value.String(), dir, "HERE", 1)) })
	return strings.Join(set, " "), err
}

func TestSettingsFile(t *testing.T) {
	const want = "alpha=0.01 exclude=[0,blank] out=HERE/results time-unit=ms window=0.2:1"
	for _, text := range []string{
		"alpha = 0.01\nexclude = ['0', 'blank']\nout = 'results'\ntime-unit = 'ms'\nwindow = '0.2:1'\norder = 4\n",
		"\uFEFFAlpha = '0.01'\r\nexclude = [0, 'blank']\r\n\r\nout = './results'\r\ntime_unit = 'ms'\r\nwindow = [0.2, 1]\r\n",
	} {
		if got, err := applied(t, text); err != nil || got != want {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}

func TestCommandLineWins(t *testing.T) {
	got, err := applied(t, "alpha = 0.01\nexclude = ['a']\nout = 'x'", "--exclude", "b", "--out", "y")
	if err != nil || got != "alpha=0.01 exclude=[b] out=y" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestFaultySettingsFiles(t *testing.T) {
	for text, want := range map[string]string{
		"alfa = 0.01":                        `unknown setting "alfa"`,
		"\nwindow = 0.2:1":                   "line 2",
		"window = '0,2:1'":                   "START:END",
		"alpha = [1, 2]":                     "one value",
		"[run]\nalpha = 0.01":                "no [sections]",
		"time-unit = 's'\ntime_unit = 'ms'":  "set twice",
		strings.Repeat("# comment\n", 1<<17): "larger than",
	} {
		if _, err := applied(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzSettingsFile(f *testing.F) {
	f.Add("window = [0.2, 1]\nTime_Unit = 'ms'")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := applied(t, text, "--alpha", "0.5"); !strings.HasPrefix(got, "alpha=0.5") {
			t.Errorf("the file overrode the command line: %s, %v", got, err)
		}
	})
}
