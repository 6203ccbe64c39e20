package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write the reference in docs/commands.md")

func TestManualIsCurrent(t *testing.T) {
	const path, marker = "../../docs/commands.md", "<!-- The rest is generated from the commands by \"make docs\". -->\n"
	page, err := os.ReadFile(path)
	preface, _, found := strings.Cut(string(page), marker)
	if err != nil || !found {
		t.Fatalf("%s lacks its marker (%v)", path, err)
	}
	var want strings.Builder
	want.WriteString(preface + marker)
	describe(&want, (&app{logFormat: "text"}).rootCommand(), map[string]string{})
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want.String() {
		t.Errorf("%s is out of date: run make docs", path)
	}
}

// describe writes a command's section. A long row that an earlier command has is only named.
func describe(page *strings.Builder, cmd *cobra.Command, described map[string]string) {
	if cmd.HasParent() {
		fmt.Fprintf(page, "\n## %s\n\n    %s\n\n", strings.TrimPrefix(cmd.CommandPath(), "pipeline "), strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		if cmd.Long == "" {
			cmd.Long = cmd.Short + "."
		}
		page.WriteString(cmd.Long + "\n")
		if cmd.Example != "" {
			fmt.Fprintf(page, "\n```sh\n%s\n```\n", strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")))
		}
	} else {
		page.WriteString("\n## Every command\n")
	}
	var rows, repeated []string
	var source string
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "0", "[]", "false"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		row := fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(strings.TrimSpace("--"+f.Name+" "+value), "|", `\|`), usage)
		if first := described[row]; first == "run" && f.Name != "out" {
			repeated, source = append(repeated, "`--"+f.Name+"`"), first
		} else if rows = append(rows, row); first == "" {
			described[row] = cmd.Name()
		}
	})
	if len(rows) > 0 {
		page.WriteString("\n| Flag | Meaning |\n|---|---|\n" + strings.Join(rows, ""))
	}
	if len(repeated) > 0 {
		fmt.Fprintf(page, "\nAs for `%s`: %s.\n", source, strings.Join(repeated, ", "))
	}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			describe(page, sub, described)
		}
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
